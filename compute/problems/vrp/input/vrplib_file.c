#include "compute/problems/vrp/input/vrplib_file.h"

#include "compute/core/words.h"

/* In the order of the two enums. */
const wm_tsplib_keywords wm_vrplib_keywords = {
    "VRPLIB",
    .settings = WM_CHOICES("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "SERVICE_TIME", "VEHICLES",
                           "CAPACITY", "DISTANCE", "VEHICLES_MAX_DISTANCE", "VEHICLES_MAX_DURATION",
                           "VEHICLES_FIXED_COST", "VEHICLES_UNIT_DISTANCE_COST"),
    .sections = WM_CHOICES(
        "NODE_COORD_SECTION", "DISPLAY_DATA_SECTION", "DEMAND_SECTION", "LINEHAUL_SECTION", "BACKHAUL_SECTION",
        "TIME_WINDOW_SECTION", "SERVICE_TIME_SECTION", "PRIZE_SECTION", "RELEASE_TIME_SECTION",
        "PICKUP_AND_DELIVERY_SECTION", "EDGE_WEIGHT_SECTION", "DEPOT_SECTION", "CAPACITY_SECTION",
        "VEHICLES_DEPOT_SECTION", "VEHICLES_MAX_DISTANCE_SECTION", "VEHICLES_MAX_DURATION_SECTION",
        "VEHICLES_FIXED_COST_SECTION", "VEHICLES_UNIT_DISTANCE_COST_SECTION", "VEHICLES_ALLOWED_CLIENTS_SECTION"),
    .remarks = WM_CHOICES("NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "BEST_KNOWN"),
};

wm_status wm_vrplib_number(const wm_vrplib *v, int setting, double *number, wm_error *err)
{
    const wm_span value = v->file->settings[setting];
    *number = NAN;
    if (value.data && !(wm_word_number(value, number) && *number >= 0 && isfinite(*number)))
        return wm_vrplib_refuse(err, "has the %s '%.*s', which is not a number from 0",
                                wm_vrplib_keywords.settings[setting], WM_QUOTE(value));
    return WM_OK;
}

static wm_status find_row(int section, double number, size_t first, size_t count, size_t *row, wm_error *err)
{
    if (!(number >= (double)first && number < (double)(first + count)) || number != floor(number))
        return wm_vrplib_refuse(err, "%s has %.15g where it needs a whole number from %zu to %zu",
                                wm_vrplib_keywords.sections[section], number, first, first + count - 1);
    *row = (size_t)number - first;
    return WM_OK;
}

wm_status wm_vrplib_node(const wm_vrplib *v, int section, double number, size_t *row, wm_error *err)
{
    return find_row(section, number, v->first_node, v->stops.rows, row, err);
}

wm_status wm_vrplib_rows(const wm_vrplib *v, int section, size_t count, size_t least, size_t most, wm_array *rows,
                         wm_error *err)
{
    const char *name = wm_vrplib_keywords.sections[section];
    const double *numbers = (const double *)v->file->numbers[section].data;
    const size_t total = v->file->numbers[section].size / sizeof *numbers, width = total / count - 1;
    const bool of_vehicles = section >= WM_VRPLIB_CAPACITIES;
    if (total % count != 0 || total / count < least + 1 || width > most)
        return wm_vrplib_refuse(err, "%s has %zu values, but %s %zu needs %zu", name, total,
                                of_vehicles ? "VEHICLES" : "DIMENSION", count, count * (least + 1));
    *rows = (wm_array){WM_FLOAT64, 2, {count, width}, NULL};
    WM_TRY(wm_array_alloc(rows, v->arena, err));
    bool *seen = wm_arena_zeros(v->arena, count, sizeof *seen, err);
    if (!seen)
        return WM_UNAVAILABLE;
    for (const double *line = numbers; line < numbers + total; line += width + 1) {
        size_t row = 0;
        WM_TRY(find_row(section, line[0], of_vehicles ? numbers[0] != 0 : v->first_node, count, &row, err));
        if (seen[row])
            return wm_vrplib_refuse(err, "%s has two rows numbered %.0f", name, line[0]);
        seen[row] = true;
        for (size_t i = 0; i < width; i++) {
            if (isnan(line[i + 1]))
                return wm_vrplib_refuse(err, "%s has NaN in the row numbered %.0f", name, line[0]);
            ((double *)rows->data)[row * width + i] = line[i + 1];
        }
    }
    return WM_OK;
}

wm_status wm_vrplib_fill(const wm_vrplib *v, const wm_array *rows, size_t width, wm_instance_table *table, int column,
                         wm_error *err)
{
    for (size_t i = 0; i < width; i++) {
        double *cells = wm_instance_numbers(table, column + (int)i, v->arena, err);
        if (!cells)
            return WM_UNAVAILABLE;
        for (size_t row = 0; row < table->rows; row++)
            cells[row] = ((const double *)rows->data)[row * rows->shape[1] + i];
    }
    return WM_OK;
}
