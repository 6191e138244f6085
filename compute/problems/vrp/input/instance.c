#include "compute/problems/vrp/input/instance.h"

#include "compute/core/words.h"
#include "compute/routing/places.h"

/* The extra that holds the offers, as its members. They are not extras themselves, which would fill fields unasked. */
static const char OFFERS[] = "instance";

double *wm_instance_numbers(wm_instance_table *table, int column, wm_arena *arena, wm_error *err)
{
    wm_column *made = &table->columns[column];
    if (made->name)
        return made->numbers.data;
    double *cells = wm_arena_alloc(arena, table->rows, sizeof *cells, err);
    for (size_t row = 0; cells && row < table->rows; row++)
        cells[row] = NAN;
    if (cells)
        *made = (wm_column){table->declared[column].name, {WM_FLOAT64, 1, {table->rows}, cells}};
    return cells;
}

const char **wm_instance_texts(wm_instance_table *table, int column, wm_arena *arena, wm_error *err)
{
    wm_column *made = &table->columns[column];
    if (made->name)
        return (const char **)made->texts.items;
    const char **cells = wm_arena_alloc(arena, table->rows, sizeof *cells, err);
    for (size_t row = 0; cells && row < table->rows; row++)
        cells[row] = "";
    if (cells)
        *made = (wm_column){table->declared[column].name, .texts = {cells, table->rows}};
    return cells;
}

wm_status wm_instance_number_stops(wm_instance_table *stops, size_t first, wm_arena *arena, wm_error *err)
{
    wm_column *names = &stops->columns[WM_STOP_NAME];
    names->name = stops->declared[WM_STOP_NAME].name;
    return wm_places_number(first, stops->rows, &names->texts, arena, err);
}

wm_status wm_instance_close(const wm_instance_table *table, wm_value *value, wm_arena *arena, wm_error *err)
{
    wm_column *columns;
    size_t width = 0;
    WM_TRY_ALLOC(arena, columns, WM_MAX_COLUMNS, err);
    for (size_t i = 0; i < WM_MAX_COLUMNS; i++)
        if (table->columns[i].name)
            columns[width++] = table->columns[i];
    *value = wm_table_value((wm_table){table->rows, width, columns});
    return WM_OK;
}

wm_status wm_instance_pair_stops(wm_instance_table *stops, const double *partners, size_t stride, size_t first,
                                 wm_arena *arena, wm_error *err)
{
    const char **after = wm_instance_texts(stops, WM_STOP_AFTER, arena, err);
    const char *const *names = stops->columns[WM_STOP_NAME].texts.items;
    double *loads = stops->columns[WM_STOP_LOAD].numbers.data;
    if (!after)
        return WM_UNAVAILABLE;
    for (size_t row = 0; row < stops->rows; row++) {
        const double *own = partners + row * stride, other = own[0] + own[1] - (double)first;
        const bool is_delivery = own[0] != 0;
        if (own[0] == 0 && own[1] == 0 && loads[row] == 0)
            continue;
        const bool is_row =
            (own[0] == 0) != (own[1] == 0) && other >= 0 && other < (double)stops->rows && other == floor(other);
        const size_t partner = is_row ? (size_t)other : row;
        if (partner == row || partners[partner * stride + is_delivery] != (double)(first + row) ||
            loads[partner] != -loads[row] || (is_delivery && loads[row] > 0))
            return wm_fail(err, WM_INVALID_INPUT, "stops",
                           "the node %s is not one of a pickup and a delivery that name each other, and whose demands "
                           "are an amount and minus that amount",
                           names[row]);
        after[row] = is_delivery ? names[partner] : "";
    }
    for (size_t row = 0; row < stops->rows; row++)
        loads[row] = *after[row] ? fabs(loads[row]) : 0;
    return WM_OK;
}

wm_status wm_instance_offer(wm_reading *stops, const char *field, wm_value value, wm_arena *arena, wm_error *err)
{
    if (!wm_readings_find(&stops->extras, OFFERS))
        WM_TRY(wm_readings_add(&stops->extras, (wm_reading){OFFERS}, arena, err));
    return wm_readings_add(&wm_readings_find(&stops->extras, OFFERS)->members, (wm_reading){field, value}, arena, err);
}

wm_status wm_instance_fill_fields(wm_reading *stops, wm_readings *readings, wm_arena *arena, wm_error *err)
{
    const wm_reading *offers = wm_readings_find(&stops->extras, OFFERS);
    const bool has_fleet = wm_readings_find(readings, "fleet");
    const bool has_matrix = wm_readings_find(readings, "distances") || wm_readings_find(readings, "durations");
    for (const wm_reading_node *node = offers ? offers->members.first : NULL; node; node = node->next) {
        const wm_span field = wm_span_of(node->reading.name);
        const bool is_replaced =
            wm_readings_find(readings, field.data) ||
            (has_fleet && wm_word_is_among(field, WM_CHOICES("vehicles", "capacity", "file_fleet"))) ||
            (has_matrix && wm_span_is(field, "rounding"));
        if (!is_replaced)
            WM_TRY(wm_readings_add(readings, node->reading, arena, err));
    }
    if (!offers || !has_fleet)
        return WM_OK;
    return wm_reading_set_aside(stops, arena, err, "the file's vehicles and their limits, for those of fleet");
}
