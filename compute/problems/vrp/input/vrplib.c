#include "compute/problems/vrp/input/vrplib.h"

#include "compute/core/words.h"
#include "compute/problems/vrp/input/vrplib_fleet.h"

/* Types that say nothing which the file's sections do not. The reader of the fleet obeys OVRP. */
static const char *const plain_types[] = {"VRP",    "CVRP",    "ACVRP",   "DCVRP",    "VRPTW", "CVRPTW",  "OVRP",
                                          "OVRPTW", "HVRP",    "HFVRP",   "HFVRPTW",  "MDVRP", "MDVRPTW", "PCVRP",
                                          "PCCVRP", "PC-CVRP", "PCVRPTW", "PC-VRPTW", "PDP",   "PDPTW",   NULL};

/* In these, the last two values of a row of PICKUP_AND_DELIVERY_SECTION are amounts, and not the numbers of nodes. */
static const char *const types_with_amounts[] = {"VRPSPD", "VRPSPDTW", "VRPMPD", "VRPMPDTW", "MVRPB", NULL};

static wm_status check_keywords(const wm_vrplib *v, wm_error *err)
{
    const wm_tsplib_file *file = v->file;
    const wm_span type = file->settings[WM_VRPLIB_TYPE];
    const bool is_site_dependent = wm_span_starts(type, "SDVRP") && wm_vrplib_has(v, WM_VRPLIB_ALLOWED_CLIENTS);
    if (wm_word_is_among(type, WM_CHOICES("TSP", "ATSP")))
        return wm_vrplib_refuse(err, "is a TSPLIB file of TYPE %.*s; send it to the problem tsp", WM_QUOTE(type));
    if (type.size && !wm_word_is_among(type, plain_types) && !wm_word_is_among(type, types_with_amounts) &&
        !is_site_dependent)
        return wm_vrplib_refuse(err, "is a VRPLIB file of TYPE %.*s, whose rules are not supported%s", WM_QUOTE(type),
                                wm_span_starts(type, "VRPB") ? ": every delivery would have to precede every pickup"
                                                             : "");
    if (file->unknown_is_setting && file->unknown.size)
        return wm_vrplib_refuse(err, "has the keyword %.*s, which is not supported, and may change the problem",
                                WM_QUOTE(file->unknown));
    return wm_tsplib_check_words(file, err);
}

static wm_status read_section(wm_vrplib *v, int section, size_t least, size_t most, int column, wm_error *err)
{
    wm_array rows;
    if (!wm_vrplib_has(v, section))
        return WM_OK;
    if (v->stops.columns[column].name)
        return wm_vrplib_refuse(err, "has a %s, and another keyword that gives each %s too; keep one",
                                wm_vrplib_keywords.sections[section], wm_vrp_stop_columns[column].name);
    WM_TRY(wm_vrplib_rows(v, section, v->stops.rows, least, most, &rows, err));
    return wm_vrplib_fill(v, &rows, rows.shape[1], &v->stops, column, err);
}

/* Nodes are numbered from 1, unless the first row of a section is numbered 0. */
static size_t find_first_node(const wm_tsplib_file *file)
{
    for (int section = 0; section < WM_VRPLIB_WEIGHTS; section++)
        if (file->numbers[section].size)
            return *(const double *)file->numbers[section].data != 0;
    return 1;
}

static wm_status read_distances(wm_vrplib *v, wm_error *err)
{
    const wm_span type = v->file->settings[WM_VRPLIB_WEIGHT_TYPE];
    const bool has_weights = wm_vrplib_has(v, WM_VRPLIB_WEIGHTS);
    const bool has_coordinates = wm_vrplib_has(v, WM_VRPLIB_COORDINATES);
    if (type.size && !wm_word_is_among(type, WM_CHOICES("EUC_2D", "EXACT_2D", "EXPLICIT")))
        return wm_vrplib_refuse(err, "has the EDGE_WEIGHT_TYPE %.*s; only EUC_2D, EXACT_2D and EXPLICIT are supported",
                                WM_QUOTE(type));
    if (type.size && has_weights != wm_span_is(type, "EXPLICIT"))
        return wm_vrplib_refuse(err, "has the EDGE_WEIGHT_TYPE %.*s, but %s EDGE_WEIGHT_SECTION", WM_QUOTE(type),
                                has_weights ? "also an" : "no");
    if (!has_weights && !has_coordinates)
        return wm_vrplib_refuse(err, "is a VRPLIB file with no NODE_COORD_SECTION");
    WM_TRY(read_section(v, has_coordinates ? WM_VRPLIB_COORDINATES : WM_VRPLIB_DISPLAY, 2, 2, WM_STOP_X, err));
    if (has_weights) {
        wm_array matrix;
        WM_TRY(wm_tsplib_matrix(v->file, WM_VRPLIB_WEIGHTS, v->file->settings[WM_VRPLIB_WEIGHT_FORMAT], v->stops.rows,
                                &matrix, v->arena, err));
        return wm_instance_offer(v->reading, "distances", wm_array_value(matrix), v->arena, err);
    }
    const bool has_windows = wm_vrplib_has(v, WM_VRPLIB_WINDOWS) || wm_vrplib_has(v, WM_VRPLIB_PAIRS);
    const char *rounding = wm_span_is(type, "EXACT_2D") ? "none" : has_windows ? "tenths" : "nearest";
    return wm_instance_offer(v->reading, "rounding", wm_text(rounding), v->arena, err);
}

/* Without a DEPOT_SECTION, the first node is the depot. */
static wm_status read_depots(wm_vrplib *v, wm_error *err)
{
    const double *numbers = (const double *)v->file->numbers[WM_VRPLIB_DEPOTS].data;
    size_t count = v->file->numbers[WM_VRPLIB_DEPOTS].size / sizeof *numbers;
    count -= count > 0 && numbers[count - 1] == -1;
    int64_t *rows = wm_arena_zeros(v->arena, WM_MAX(count, 1), sizeof *rows, err);
    if (!rows)
        return WM_UNAVAILABLE;
    for (size_t i = 0, row = 0; i < count; i++) {
        WM_TRY(wm_vrplib_node(v, WM_VRPLIB_DEPOTS, numbers[i], &row, err));
        rows[i] = (int64_t)row;
    }
    v->depots = (wm_array){WM_INT64, 1, {WM_MAX(count, 1)}, rows};
    return wm_instance_offer(v->reading, "file_depots", wm_array_value(v->depots), v->arena, err);
}

/* A row has a demand, a window, a service time, and two more values. */
static wm_status read_pairs(wm_vrplib *v, wm_error *err)
{
    enum { DEMAND, EARLIEST, LATEST, SERVICE, PICKUP, DELIVERY, WIDTH };
    const bool has_amounts = wm_word_is_among(v->file->settings[WM_VRPLIB_TYPE], types_with_amounts);
    const int columns[][2] = {{has_amounts ? DELIVERY : DEMAND, WM_STOP_LOAD},
                              {EARLIEST, WM_STOP_EARLIEST},
                              {LATEST, WM_STOP_LATEST},
                              {SERVICE, WM_STOP_SERVICE},
                              {PICKUP, WM_STOP_PICKUP}};
    wm_array rows;
    WM_TRY(wm_vrplib_rows(v, WM_VRPLIB_PAIRS, v->stops.rows, WIDTH, WIDTH, &rows, err));
    for (size_t i = 0; i < WM_COUNT(columns) - !has_amounts; i++) {
        wm_array shifted = rows;
        shifted.data = (double *)rows.data + columns[i][0];
        WM_TRY(wm_vrplib_fill(v, &shifted, 1, &v->stops, columns[i][1], err));
    }
    if (has_amounts)
        return WM_OK;
    return wm_instance_pair_stops(&v->stops, (const double *)rows.data + PICKUP, WIDTH, v->first_node, v->arena, err);
}

/* SERVICE_TIME is that of every node but the depots. */
static wm_status read_service_time(wm_vrplib *v, wm_error *err)
{
    double service = 0;
    WM_TRY(wm_vrplib_number(v, WM_VRPLIB_SERVICE_TIME, &service, err));
    if (!(service > 0))
        return WM_OK;
    if (v->stops.columns[WM_STOP_SERVICE].name)
        return wm_vrplib_refuse(err, "has a SERVICE_TIME, and a section that gives service times too; keep one");
    double *cells = wm_instance_numbers(&v->stops, WM_STOP_SERVICE, v->arena, err);
    if (!cells)
        return WM_UNAVAILABLE;
    for (size_t row = 0; row < v->stops.rows; row++)
        cells[row] = service;
    for (size_t i = 0; i < v->depots.shape[0]; i++)
        cells[((const int64_t *)v->depots.data)[i]] = 0;
    return WM_OK;
}

/* In the published files, a prize of 0 marks a stop that is required. */
static wm_status read_prizes(wm_vrplib *v, wm_error *err)
{
    WM_TRY(read_section(v, WM_VRPLIB_PRIZES, 1, 1, WM_STOP_PRIZE, err));
    double *prizes = v->stops.columns[WM_STOP_PRIZE].numbers.data;
    for (size_t row = 0; prizes && row < v->stops.rows; row++)
        prizes[row] = prizes[row] == 0 ? NAN : prizes[row];
    return WM_OK;
}

static wm_status check_release_times(const wm_vrplib *v, wm_error *err)
{
    wm_array times;
    if (!wm_vrplib_has(v, WM_VRPLIB_RELEASE_TIMES))
        return WM_OK;
    WM_TRY(wm_vrplib_rows(v, WM_VRPLIB_RELEASE_TIMES, v->stops.rows, 1, 1, &times, err));
    for (size_t row = 0; row < v->stops.rows; row++)
        if (wm_array_get(&times, row) != 0)
            return wm_vrplib_refuse(err,
                                    "has a RELEASE_TIME_SECTION, and release times other than 0 are not supported");
    return WM_OK;
}

static wm_status read_nodes(wm_vrplib *v, wm_error *err)
{
    WM_TRY(wm_instance_number_stops(&v->stops, v->first_node, v->arena, err));
    if (wm_vrplib_has(v, WM_VRPLIB_PAIRS))
        WM_TRY(read_pairs(v, err));
    WM_TRY(read_section(v, WM_VRPLIB_DEMANDS, 1, WM_LOAD_KINDS, WM_STOP_LOAD, err));
    WM_TRY(read_section(v, WM_VRPLIB_LINEHAULS, 1, WM_LOAD_KINDS, WM_STOP_LOAD, err));
    WM_TRY(read_section(v, WM_VRPLIB_BACKHAULS, 1, WM_LOAD_KINDS, WM_STOP_PICKUP, err));
    WM_TRY(read_section(v, WM_VRPLIB_WINDOWS, 2, 2, WM_STOP_EARLIEST, err));
    WM_TRY(read_section(v, WM_VRPLIB_SERVICE_TIMES, 1, 1, WM_STOP_SERVICE, err));
    WM_TRY(read_service_time(v, err));
    WM_TRY(read_prizes(v, err));
    /* A file that was cut short between two sections would otherwise be an easier problem. */
    if (v->file->settings[WM_VRPLIB_CAPACITY].data && !v->stops.columns[WM_STOP_LOAD].name &&
        !v->stops.columns[WM_STOP_PICKUP].name)
        return wm_vrplib_refuse(err, "has a CAPACITY but no DEMAND_SECTION");
    const wm_span type = v->file->settings[WM_VRPLIB_TYPE];
    if (type.size > 2 && wm_span_is(wm_span_from(type, type.size - 2), "TW") && !v->stops.columns[WM_STOP_LATEST].name)
        return wm_vrplib_refuse(err, "is of TYPE %.*s, but has no TIME_WINDOW_SECTION", WM_QUOTE(type));
    return check_release_times(v, err);
}

static wm_status shape(wm_tsplib_file *file, wm_reading *reading, wm_arena *arena, wm_error *err)
{
    wm_vrplib v = {file, reading, arena, {wm_vrp_stop_columns}, find_first_node(file)};
    WM_TRY(check_keywords(&v, err));
    WM_TRY(wm_tsplib_count(file, WM_VRPLIB_DIMENSION, "nodes", &v.stops.rows, err));
    WM_TRY(read_distances(&v, err)); /* which shows that the file has as many nodes as it claims */
    WM_TRY(read_depots(&v, err));
    WM_TRY(read_nodes(&v, err));
    WM_TRY(wm_vrplib_read_fleet(&v, err));
    return wm_instance_close(&v.stops, &reading->value, arena, err);
}

static bool recognises(wm_span text)
{
    return wm_tsplib_recognises(&wm_vrplib_keywords, text);
}

static wm_status read_file(wm_span text, wm_reading *reading, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    return wm_tsplib_read(&wm_vrplib_keywords, shape, text, reading, poller, arena, err);
}

const wm_reader wm_vrplib_reader = {
    .name = "VRPLIB",
    .media_types = WM_CHOICES("text/plain"),
    .endings = WM_CHOICES(".vrp"),
    .recognises = recognises,
    .read = read_file,
};
