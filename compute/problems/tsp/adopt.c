#include "compute/problems/tsp/adopt.h"

#include "compute/core/labels.h"
#include "compute/routing/matrix.h"
#include "compute/routing/places.h"

#include <string.h>

static bool is_grid(const wm_reading *reading)
{
    return reading && reading->value.kind == WM_ARRAY && reading->value.array.rank == 2;
}

/* A table says what it is by its columns. A bare array is places if a metric comes with it, or if it is shaped like
 * points and not like a matrix. */
static bool holds_places(const wm_reading *reading, wm_readings *readings)
{
    if (reading->value.kind == WM_TABLE)
        return !wm_table_column(&reading->value.table, "from");
    if (!reading->bare || !is_grid(reading) || wm_readings_find(&reading->extras, "locations") ||
        !wm_labels_only_count(reading->column_labels) || wm_readings_find(readings, "coordinates"))
        return false;
    const size_t rows = reading->value.array.shape[0], columns = reading->value.array.shape[1];
    return wm_readings_find(readings, "metric") || (rows != columns && (columns == 2 || columns == 3));
}

static wm_status default_to_globe(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    if (wm_readings_find(readings, "metric"))
        return WM_OK;
    return wm_readings_add(readings, (wm_reading){"metric", wm_text("haversine")}, arena, err);
}

static wm_status adopt_places(wm_reading *places, wm_readings *readings, wm_arena *arena, wm_error *err)
{
    if (places->value.kind != WM_TABLE)
        return is_grid(places) ? wm_places_take_numbering(places, arena, err) : WM_OK;
    const wm_reading *metric = wm_readings_find(readings, "metric");
    const wm_value given = metric ? metric->value : (wm_value){0};
    const char *name = given.kind == WM_TEXT                             ? given.text
                       : given.kind == WM_TEXTS && given.texts.count > 0 ? given.texts.items[0]
                                                                         : "";
    bool on_globe = strcmp(name, "haversine") == 0; /* in TSPLIB's geo, x is the latitude */
    if (metric && !on_globe && places->has_other_form && wm_table_column(&places->value.table, "lat"))
        return wm_fail(err, WM_INVALID_INPUT, places->name,
                       "has both latitudes and x and y, and the metric %.20s may be meant for either; choose with the "
                       "option rename, as in rename=x:x",
                       name);
    WM_TRY(wm_places_to_array(places, &on_globe, arena, err));
    return on_globe ? default_to_globe(readings, arena, err) : WM_OK;
}

static wm_status adopt_matrix(wm_reading *matrix, wm_readings *readings, wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_matrix_complete(matrix, WM_TSP_MOST_ROWS, arena, err));
    const wm_reading *locations = wm_readings_find(&matrix->extras, "locations"); /* from a router's reply */
    if (!locations || wm_readings_find(readings, "coordinates"))
        return WM_OK;
    WM_TRY(wm_readings_add(readings, (wm_reading){"coordinates", locations->value}, arena, err));
    return default_to_globe(readings, arena, err);
}

/* The places will be put in the matrix's order if both name the same cities. Otherwise the order of both is the same,
 * and whichever has real names gives them. */
static wm_status choose_names(const wm_reading *matrix, const wm_reading *places, wm_texts *names, wm_arena *arena,
                              wm_error *err)
{
    const wm_texts none = {0}, first = matrix ? matrix->row_labels : none, second = places ? places->row_labels : none;
    const size_t *order = NULL;
    const char *stray = NULL;
    *names = first.count ? first : second;
    if (first.count != second.count || !wm_labels_only_count(first))
        return WM_OK;
    const wm_status status = wm_labels_match(first, second, &order, &stray, arena, err);
    *names = stray ? second : first;
    return stray ? WM_OK : status;
}

wm_status wm_tsp_adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    wm_reading *matrix = wm_readings_find(readings, "distances");
    if (matrix && holds_places(matrix, readings)) {
        if (wm_readings_find(readings, "coordinates"))
            return wm_fail(err, WM_INVALID_INPUT, "distances", "is a list of places, and so is coordinates; give one");
        matrix->name = "coordinates";
        matrix = NULL;
    }
    wm_reading *places = wm_readings_find(readings, "coordinates");
    if (places)
        WM_TRY(adopt_places(places, readings, arena, err));
    if (matrix)
        WM_TRY(adopt_matrix(matrix, readings, arena, err));
    wm_texts names = {0};
    WM_TRY(choose_names(matrix, places, &names, arena, err));
    if (names.count)
        WM_TRY(wm_readings_add(readings, (wm_reading){"labels", {.kind = WM_TEXTS, .texts = names}}, arena, err));
    for (const char *const *end = WM_CHOICES("start", "end"); *end; end++) {
        wm_reading *pick = wm_readings_find(readings, *end);
        if (pick)
            WM_TRY(wm_places_look_up(pick, names, err));
    }
    return WM_OK;
}
