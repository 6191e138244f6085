#include "compute/problems/vrp/input/vrplib_fleet.h"

#include "compute/core/words.h"

/* What a file may give for all its vehicles in a setting, or for each in a section. */
static const struct {
    int setting, section, column;
    size_t most_values;
} properties[] = {
    {WM_VRPLIB_CAPACITY, WM_VRPLIB_CAPACITIES, WM_FLEET_CAPACITY, WM_LOAD_KINDS},
    {WM_VRPLIB_MAX_DISTANCE, WM_VRPLIB_MAX_DISTANCES, WM_FLEET_MAX_DISTANCE, 1},
    {WM_VRPLIB_MAX_DURATION, WM_VRPLIB_MAX_DURATIONS, WM_FLEET_MAX_DURATION, 1},
    {WM_VRPLIB_FIXED_COST, WM_VRPLIB_FIXED_COSTS, WM_FLEET_FIXED_COST, 1},
    {WM_VRPLIB_DISTANCE_COST, WM_VRPLIB_DISTANCE_COSTS, WM_FLEET_DISTANCE_COST, 1},
};

/* Gives every row the number, or leaves it its own if that is less. */
static wm_status set_all(const wm_vrplib *v, wm_instance_table *fleet, int column, double number, wm_error *err)
{
    double *cells = wm_instance_numbers(fleet, column, v->arena, err);
    for (size_t row = 0; cells && row < fleet->rows; row++)
        cells[row] = fmin(cells[row], number);
    return cells ? WM_OK : WM_UNAVAILABLE;
}

static wm_status read_properties(const wm_vrplib *v, wm_instance_table *fleet, wm_error *err)
{
    for (size_t i = 0; i < WM_COUNT(properties); i++) {
        double number = 0;
        wm_array rows;
        WM_TRY(wm_vrplib_number(v, properties[i].setting, &number, err));
        if (wm_vrplib_has(v, properties[i].section)) {
            WM_TRY(wm_vrplib_rows(v, properties[i].section, fleet->rows, 1, properties[i].most_values, &rows, err));
            WM_TRY(wm_vrplib_fill(v, &rows, rows.shape[1], fleet, properties[i].column, err));
        } else if (!isnan(number)) {
            WM_TRY(set_all(v, fleet, properties[i].column, number, err));
        }
    }
    for (int kind = 1; kind < WM_LOAD_KINDS && fleet->columns[WM_FLEET_CAPACITY].name; kind++)
        if ((v->stops.columns[WM_STOP_LOAD + kind].name || v->stops.columns[WM_STOP_PICKUP + kind].name) &&
            !fleet->columns[WM_FLEET_CAPACITY + kind].name)
            return wm_vrplib_refuse(err, "has several demands for each node, but not a capacity for each of them in a "
                                         "CAPACITY_SECTION");
    /* The published limits count the service times too. 0 is no limit. */
    double longest = 0;
    WM_TRY(wm_vrplib_number(v, WM_VRPLIB_DISTANCE, &longest, err));
    const int limited = v->stops.columns[WM_STOP_SERVICE].name ? WM_FLEET_MAX_DURATION : WM_FLEET_MAX_DISTANCE;
    return longest > 0 ? set_all(v, fleet, limited, longest, err) : WM_OK;
}

static wm_status read_ends(const wm_vrplib *v, bool is_listed, wm_instance_table *fleet, wm_error *err)
{
    const bool has_section = wm_vrplib_has(v, WM_VRPLIB_VEHICLE_DEPOTS);
    const bool is_open = wm_word_is_among(v->file->settings[WM_VRPLIB_TYPE], WM_CHOICES("OVRP", "OVRPTW"));
    wm_array nodes = {0};
    if (has_section)
        WM_TRY(wm_vrplib_rows(v, WM_VRPLIB_VEHICLE_DEPOTS, fleet->rows, 1, 1, &nodes, err));
    const char **starts = wm_instance_texts(fleet, WM_FLEET_START, v->arena, err);
    const char **ends = wm_instance_texts(fleet, WM_FLEET_END, v->arena, err);
    if (!starts || !ends)
        return WM_UNAVAILABLE;
    for (size_t row = 0; row < fleet->rows; row++) {
        size_t depot = (size_t)((const int64_t *)v->depots.data)[is_listed ? 0 : row];
        if (has_section)
            WM_TRY(wm_vrplib_node(v, WM_VRPLIB_VEHICLE_DEPOTS, wm_array_get(&nodes, row), &depot, err));
        starts[row] = v->stops.columns[WM_STOP_NAME].texts.items[depot];
        ends[row] = is_open ? "anywhere" : "";
    }
    return WM_OK;
}

/* Each line has a vehicle's number, and then those of the nodes that it may serve. They become its skills, and each
 * node asks for its own number. */
static wm_status read_allowed_clients(wm_vrplib *v, wm_instance_table *fleet, wm_error *err)
{
    const char **skills = wm_instance_texts(fleet, WM_FLEET_SKILLS, v->arena, err);
    if (!skills)
        return WM_UNAVAILABLE;
    wm_span rest = v->file->sections[WM_VRPLIB_ALLOWED_CLIENTS];
    size_t row = 0;
    for (double number = 0; wm_word_number(wm_tsplib_next_word(&rest), &number); row++) {
        if (row == fleet->rows || number != (double)(row + 1))
            break;
        const wm_span nodes = wm_tsplib_rest_of_line(&rest);
        if (!(skills[row] = wm_arena_text(v->arena, wm_span_trim(nodes), err)))
            return WM_UNAVAILABLE;
    }
    if (row != fleet->rows || wm_span_trim(rest).size)
        return wm_vrplib_refuse(err, "VEHICLES_ALLOWED_CLIENTS_SECTION must have a line for each vehicle from 1 to %zu",
                                fleet->rows);
    const char **asked = wm_instance_texts(&v->stops, WM_STOP_SKILLS, v->arena, err);
    if (!asked)
        return WM_UNAVAILABLE;
    memcpy(asked, v->stops.columns[WM_STOP_NAME].texts.items, v->stops.rows * sizeof *asked);
    for (size_t i = 0; i < v->depots.shape[0]; i++)
        asked[((const int64_t *)v->depots.data)[i]] = "";
    return WM_OK;
}

static bool are_alike(const wm_instance_table *fleet, size_t a, size_t b)
{
    for (const wm_column *column = fleet->columns; column < fleet->columns + WM_FLEET_COLUMNS; column++) {
        if (!column->name || column == &fleet->columns[WM_FLEET_COUNT])
            continue;
        if (wm_column_is_text(column) ? strcmp(column->texts.items[a], column->texts.items[b]) != 0
                                      : wm_array_get(&column->numbers, a) != wm_array_get(&column->numbers, b))
            return false;
    }
    return true;
}

/* Makes each run of alike vehicles one row, since the search is quicker with few types. */
static void merge_alike(wm_instance_table *fleet)
{
    double *counts = fleet->columns[WM_FLEET_COUNT].numbers.data;
    size_t kept = 1;
    for (size_t row = 1; row < fleet->rows; row++) {
        if (are_alike(fleet, kept - 1, row)) {
            counts[kept - 1] += counts[row];
            continue;
        }
        for (wm_column *column = fleet->columns; column < fleet->columns + WM_FLEET_COLUMNS; column++) {
            if (column->name && wm_column_is_text(column))
                ((const char **)column->texts.items)[kept] = column->texts.items[row];
            else if (column->name)
                ((double *)column->numbers.data)[kept] = wm_array_get(&column->numbers, row);
        }
        kept++;
    }
    fleet->rows = kept;
    for (wm_column *column = fleet->columns; column < fleet->columns + WM_FLEET_COLUMNS; column++)
        *(wm_column_is_text(column) ? &column->texts.count : &column->numbers.shape[0]) = kept;
}

/* If the file lists its vehicles, the table starts with a row for each, and otherwise with one for each depot. */
wm_status wm_vrplib_read_fleet(wm_vrplib *v, wm_error *err)
{
    bool is_listed = false;
    size_t listed_numbers = 0, vehicles = 0;
    for (int section = WM_VRPLIB_CAPACITIES; section < WM_VRPLIB_SECTION_COUNT; section++) {
        is_listed |= wm_vrplib_has(v, section);
        listed_numbers += v->file->numbers[section].size / sizeof(double);
    }
    if (is_listed || v->file->settings[WM_VRPLIB_VEHICLES].data)
        WM_TRY(wm_tsplib_count(v->file, WM_VRPLIB_VEHICLES, "vehicles", &vehicles, err));
    if (vehicles && v->depots.shape[0] > 1 && !wm_vrplib_has(v, WM_VRPLIB_VEHICLE_DEPOTS))
        return wm_vrplib_refuse(err,
                                "has several depots and a number of VEHICLES, but no VEHICLES_DEPOT_SECTION to say "
                                "where each is");
    if (is_listed && vehicles > listed_numbers) /* so that memory follows what is really there */
        return wm_vrplib_refuse(err, "has %zu VEHICLES, but its sections list fewer", vehicles);
    wm_instance_table fleet = {wm_vrp_fleet_columns, is_listed ? vehicles : v->depots.shape[0]};
    WM_TRY(set_all(v, &fleet, WM_FLEET_COUNT, is_listed ? 1 : vehicles ? (double)vehicles : INFINITY, err));
    WM_TRY(read_properties(v, &fleet, err));
    WM_TRY(read_ends(v, is_listed, &fleet, err));
    if (wm_vrplib_has(v, WM_VRPLIB_ALLOWED_CLIENTS))
        WM_TRY(read_allowed_clients(v, &fleet, err));
    merge_alike(&fleet);

    const double *capacity = fleet.columns[WM_FLEET_CAPACITY].numbers.data;
    if (fleet.rows == 1 && vehicles)
        WM_TRY(wm_instance_offer(v->reading, "vehicles", wm_real((double)vehicles), v->arena, err));
    if (fleet.rows == 1 && capacity && isfinite(*capacity))
        WM_TRY(wm_instance_offer(v->reading, "capacity", wm_real(*capacity), v->arena, err));
    wm_value table;
    WM_TRY(wm_instance_close(&fleet, &table, v->arena, err));
    return wm_instance_offer(v->reading, "file_fleet", table, v->arena, err);
}
