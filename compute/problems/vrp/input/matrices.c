#include "compute/problems/vrp/input/matrices.h"

#include "compute/core/labels.h"
#include "compute/core/words.h"
#include "compute/problems/vrp/input/sheet.h"
#include "compute/routing/matrix.h"
#include "compute/routing/places.h"

static const char *const matrix_fields[] = {"distances", "durations"};

/* It takes the place of a column of the same name. */
static wm_status put_column(wm_table *table, wm_column column, wm_arena *arena, wm_error *err)
{
    wm_column *columns;
    size_t width = 0;
    WM_TRY_ALLOC(arena, columns, table->width + 1, err);
    for (size_t i = 0; i < table->width; i++)
        if (strcmp(table->columns[i].name, column.name) != 0)
            columns[width++] = table->columns[i];
    columns[width++] = column;
    *table = (wm_table){table->rows, width, columns};
    return WM_OK;
}

static wm_status put_coordinate(wm_table *table, int column, const wm_array *locations, wm_arena *arena, wm_error *err)
{
    double *cells;
    WM_TRY_ALLOC(arena, cells, table->rows, err);
    for (size_t row = 0; row < table->rows; row++)
        cells[row] = wm_array_get(locations, 2 * row + (column == WM_STOP_LON));
    return put_column(table, (wm_column){wm_vrp_stop_columns[column].name, {WM_FLOAT64, 1, {table->rows}, cells}},
                      arena, err);
}

/* NaN if the stop has no coordinates. */
static double km_between(const wm_sheet *stops, size_t row, const wm_array *locations, size_t location)
{
    const wm_point stop = {wm_sheet_number(stops, WM_STOP_LAT, row, NAN),
                           wm_sheet_number(stops, WM_STOP_LON, row, NAN)};
    const wm_point place = {wm_array_get(locations, 2 * location), wm_array_get(locations, 2 * location + 1)};
    return wm_metric_distance((wm_metric){2, WM_HAVERSINE, WM_UNROUNDED}, stop, place);
}

/* A router moves each place to the nearest road, which may be far, and may be beside another stop. So the location that
 * is farthest from its own row is refused only if it is much nearer another row, whose own location is far off too. */
static wm_status check_order(const wm_sheet *stops, const char *field, const wm_array *locations, wm_error *err)
{
    size_t worst = 0;
    double worst_km = 0;
    for (size_t row = 0; row < stops->rows; row++) {
        const double km = km_between(stops, row, locations, row);
        worst = km > worst_km ? row : worst;
        worst_km = fmax(km, worst_km);
    }
    for (size_t row = 0; worst_km > 0.5 && row < stops->rows; row++) {
        const double km = km_between(stops, row, locations, worst);
        if (km < worst_km / 10 && km_between(stops, row, locations, row) > fmax(10 * km, 0.25))
            return wm_fail(err, WM_INVALID_INPUT, field,
                           "is a router's reply in another order than stops: its place %zu is %.1f km from row %zu of "
                           "stops, and lies at row %zu; ask the router for the places in the table's order",
                           worst + 1, worst_km, wm_sheet_line(stops, worst), wm_sheet_line(stops, row));
    }
    return WM_OK;
}

wm_status wm_vrp_take_router_locations(wm_reading *stops, const wm_readings *readings, wm_arena *arena, wm_error *err)
{
    for (size_t i = 0; i < WM_COUNT(matrix_fields); i++) {
        const wm_reading *matrix = wm_readings_find(readings, matrix_fields[i]);
        const wm_reading *found = matrix ? wm_readings_find(&matrix->extras, "locations") : NULL;
        const wm_sheet sheet = wm_sheet_of_reading(stops, wm_vrp_stop_columns);
        if (!found || found->value.array.shape[0] != sheet.rows || sheet.columns[WM_STOP_X])
            continue;
        if (sheet.columns[WM_STOP_LAT]) {
            WM_TRY(check_order(&sheet, matrix->name, &found->value.array, err));
            continue;
        }
        WM_TRY(put_coordinate(&stops->value.table, WM_STOP_LAT, &found->value.array, arena, err));
        WM_TRY(put_coordinate(&stops->value.table, WM_STOP_LON, &found->value.array, arena, err));
    }
    return WM_OK;
}

/* If the labels are the numbers from 0 or from 1 in any order, gives the place of each number among them. Otherwise
 * `*order` is NULL. */
static wm_status order_by_number(wm_texts labels, const size_t **order, wm_arena *arena, wm_error *err)
{
    size_t *places;
    WM_TRY_ALLOC(arena, places, labels.count + 1, err);
    memset(places, 0xFF, (labels.count + 1) * sizeof *places);
    *order = NULL;
    for (size_t i = 0; i < labels.count; i++) {
        double number = 0;
        if (!wm_word_number(wm_span_of(labels.items[i]), &number) || !(number >= 0 && number <= (double)labels.count) ||
            number != floor(number) || places[(size_t)number] != SIZE_MAX)
            return WM_OK;
        places[(size_t)number] = i;
    }
    *order = places[0] == SIZE_MAX ? places + 1 : places[labels.count] == SIZE_MAX ? places : NULL;
    return WM_OK;
}

static wm_status reorder(wm_reading *matrix, const size_t *order, wm_arena *arena, wm_error *err)
{
    wm_array *array = &matrix->value.array;
    const size_t n = array->shape[0];
    const double *from = array->data;
    WM_TRY(wm_array_alloc(array, arena, err));
    double *to = array->data;
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            *to++ = from[order[row] * n + order[column]];
    return wm_reading_set_aside(matrix, arena, err, "the order of its places, for that of the same labels in stops");
}

/* A matrix has an order of its own, which is that of the stops unless both have real names. A list of pairs has none,
 * so its places must be the stops' names or their numbers. */
static wm_status put_in_order(wm_reading *stops, wm_reading *matrix, bool was_list, wm_arena *arena, wm_error *err)
{
    const wm_texts names = wm_places_names(&stops->value.table), labels = matrix->row_labels;
    const size_t *order = NULL;
    const char *stray = NULL;
    if (labels.count != stops->value.table.rows)
        return WM_OK;
    if (names.count) {
        const wm_status status = wm_labels_match(names, labels, &order, &stray, arena, err);
        if (!stray)
            return status == WM_OK && order ? reorder(matrix, order, arena, err) : status;
    }
    if (wm_labels_only_count(labels))
        return WM_OK;
    WM_TRY(order_by_number(labels, &order, arena, err));
    if (order)
        return reorder(matrix, order, arena, err);
    if (!was_list && names.count == 0)
        return put_column(&stops->value.table, (wm_column){"name", .texts = labels}, arena, err);
    if (!was_list && wm_labels_only_count(names))
        return WM_OK;
    if (!stray)
        return wm_fail(err, WM_INVALID_INPUT, matrix->name,
                       "names places such as \"%.60s\", but the stops have no names; give them a column name",
                       labels.items[0]);
    return wm_fail(err, WM_INVALID_INPUT, matrix->name,
                   "must have the same names as stops, each once, but \"%.60s\" is missing or repeated; correct the "
                   "names%s",
                   stray, was_list ? "" : ", or take the labels out of the matrix if its order is the same");
}

static wm_status adopt_matrix(wm_reading *stops, wm_reading *matrix, const char *noun, wm_arena *arena, wm_error *err)
{
    const bool was_list = matrix->value.kind == WM_TABLE;
    const size_t rows = stops->value.table.rows;
    wm_array *array = &matrix->value.array;
    if (!was_list && (matrix->value.kind != WM_ARRAY || array->rank != 2))
        return WM_OK;
    if (!was_list)
        WM_TRY(wm_array_convert(array, WM_FLOAT64, arena, err));
    WM_TRY(wm_matrix_complete(matrix, WM_VRP_MOST_MATRIX_ROWS, arena, err));
    WM_TRY(wm_matrix_check(array, matrix->name, noun, err));
    if (array->shape[0] > WM_VRP_MOST_MATRIX_ROWS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, matrix->name, "has %zu places; the most is %d", array->shape[0],
                       WM_VRP_MOST_MATRIX_ROWS);
    if (array->shape[0] != rows)
        return wm_fail(err, WM_INVALID_INPUT, matrix->name, "has %zu places, but stops has %zu rows, depots included",
                       array->shape[0], rows);
    return put_in_order(stops, matrix, was_list, arena, err);
}

wm_status wm_vrp_adopt_matrices(wm_reading *stops, const wm_readings *readings, wm_arena *arena, wm_error *err)
{
    for (size_t i = 0; i < WM_COUNT(matrix_fields); i++) {
        wm_reading *matrix = wm_readings_find(readings, matrix_fields[i]);
        if (matrix)
            WM_TRY(adopt_matrix(stops, matrix, i == 0 ? "distance" : "duration", arena, err));
    }
    return WM_OK;
}
