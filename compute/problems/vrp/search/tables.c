#include "compute/problems/vrp/search/tables.h"

#include "compute/routing/neighbours.h"

#include <stdatomic.h>

enum { NEIGHBOURS = 32, MOST_DEPOTS_MEASURED = 16, MATRIX_TILE = 32, TOLL = 100 };

/* Limits are wider by this part of the numbers that are added up to them, which covers what single precision loses. */
static const double MARGIN = 4e-6;

wm_status wm_vrp_make_instance(wm_run *run, const wm_day *day, wm_vrp_instance *instance, wm_error *err)
{
    const int count = wm_vrp_count_stops(day), each = WM_MIN(NEIGHBOURS, count - 1);
    int32_t *stops, *neighbours;
    WM_TRY_ALLOC(&run->arena, stops, count, err);
    for (int row = 0, listed = 0; row < day->rows; row++)
        if (!day->stops[row].is_depot)
            stops[listed++] = row;
    neighbours = wm_arena_zeros(&run->arena, (size_t)day->rows * (size_t)each, sizeof *neighbours, err);
    if (!neighbours)
        return WM_UNAVAILABLE;
    *instance = (wm_vrp_instance){day, .count = count, stops, neighbours, each};
    WM_TRY(wm_vrp_make_model(day, &instance->model, &run->arena, err));
    const wm_places places = {day->rows, day->distances, day->points, day->metric};
    return wm_find_neighbours(run, &places, stops, count, each, neighbours, err);
}

/* Where the tables' coordinates and times count from, and the sizes that their errors go with. */
typedef struct {
    wm_point centre;
    double origin, usual_distance, usual_time;
} frame;

static wm_way way_from_a_depot(const wm_vrp_model *model, int row)
{
    wm_way nearest = {WM_FORBIDDEN_FROM, WM_FORBIDDEN_FROM};
    for (int type = 0; type < WM_MIN(model->type_count, MOST_DEPOTS_MEASURED); type++) {
        const wm_way way = wm_way_between(model, model->types[type].start, row);
        nearest = way.distance < nearest.distance ? way : nearest;
    }
    return nearest;
}

static double first_time_named(const wm_vrp_instance *instance)
{
    double first = INFINITY;
    for (int i = 0; i < instance->count; i++) {
        const wm_vrp_stop *stop = instance->day->stops + instance->stops[i];
        first = fmin(first, stop->earliest > 0 ? stop->earliest : INFINITY);
    }
    for (int type = 0; type < instance->day->type_count; type++)
        first = fmin(first, instance->day->types[type].earliest > 0 ? instance->day->types[type].earliest : INFINITY);
    for (int i = 0; i < instance->count && first < INFINITY; i++)
        first = fmin(first, instance->day->stops[instance->stops[i]].latest);
    return first < INFINITY ? first : 0;
}

/* From medians over a sample, so that one stop in the wrong country costs the others no digits. */
static frame frame_of(const wm_vrp_instance *instance)
{
    enum { SAMPLE = 63, X = 0, Y, Z, DISTANCE, TIME, MEASURES };
    const wm_vrp_model *model = &instance->model;
    double sample[MEASURES][SAMPLE];
    for (int i = 0; i < SAMPLE; i++) {
        const int row = instance->stops[i * instance->count / SAMPLE];
        const wm_point p = model->places ? model->places[row] : (wm_point){0};
        const wm_way way = way_from_a_depot(model, row);
        const bool is_direct = way.distance < WM_FORBIDDEN_FROM;
        const double measures[] = {p.x, p.y, p.z, is_direct ? way.distance : 0, is_direct ? way.time : 0};
        for (int m = 0; m < MEASURES; m++)
            sample[m][i] = measures[m];
    }
    for (int m = 0; m < MEASURES; m++)
        wm_sort_reals(sample[m], SAMPLE);
    const int middle = SAMPLE / 2;
    return (frame){{sample[X][middle], sample[Y][middle], sample[Z][middle]},
                   first_time_named(instance),
                   sample[DISTANCE][middle],
                   sample[TIME][middle]};
}

static float widened(double limit, double others)
{
    return limit == INFINITY ? WM_NO_LIMIT : (float)(limit + MARGIN * (fabs(limit) + others));
}

static void fill_sites(const wm_vrp_instance *instance, const frame *f, wm_site *sites)
{
    const wm_vrp_model *model = &instance->model;
    const double scale = model->uses & WM_USES_GLOBE ? WM_HAVERSINE_KM : 1;
    for (int row = 0; row < model->rows; row++) {
        const wm_vrp_stop *stop = model->stops + row;
        const wm_point p = model->places ? model->places[row] : f->centre;
        wm_site *site = sites + row;
        *site = (wm_site){
            .x = (float)((p.x - f->centre.x) * scale),
            .y = (float)((p.y - f->centre.y) * scale),
            .z = (float)((p.z - f->centre.z) * scale),
            .earliest = (float)(stop->earliest - f->origin),
            .latest = widened(stop->latest - f->origin, f->usual_time),
            .service = (float)stop->service,
            .remoteness = (float)way_from_a_depot(model, row).distance,
            .skills = stop->skills,
            .after = stop->after,
            .root = stop->root,
            .next_in_shipment = stop->next_in_shipment,
        };
        for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
            site->load[kind] = (float)stop->load[kind];
            site->pickup[kind] = (float)stop->pickup[kind];
        }
    }
    for (int i = 0; i < instance->count; i++) {
        const wm_vrp_stop *stop = model->stops + instance->stops[i];
        sites[stop->root].required += stop->prize == INFINITY;
        sites[stop->root].prize += stop->prize == INFINITY ? 0 : (float)stop->prize;
        if (stop->after != WM_NO_STOP)
            sites[stop->after].followers++;
    }
}

static wm_vehicle vehicle_of(const wm_vehicle_type *type, const frame *f)
{
    return (wm_vehicle){
        .distance_cost = (float)type->distance_cost,
        .fixed_cost = (float)type->fixed_cost,
        .time_cost = (float)type->time_cost,
        .capacity = {widened(type->capacity[0], 0), widened(type->capacity[1], 0), widened(type->capacity[2], 0)},
        .earliest = (float)(type->earliest - f->origin),
        .latest = widened(type->latest - f->origin, f->usual_time),
        .max_duration = widened(fmin(type->max_duration, fmax(type->latest - type->earliest, 0)), f->usual_time),
        .max_distance = widened(type->max_distance, f->usual_distance),
        .break_duration = (float)type->break_duration,
        .break_earliest = (float)(type->break_earliest - f->origin),
        .break_latest = widened(type->break_latest - f->origin, f->usual_time),
        .start = type->start,
        .end = type->end,
        .max_stops = type->max_stops,
    };
}

typedef struct {
    const wm_vrp_model *model;
    wm_two_ways *cells;
    double toll; /* the length that a forbidden way is given */
    atomic_bool has_forbidden_ways;
} matrix_job;

/* A band of rows, in tiles, since half of what it reads lies down a column. */
static void fill_band(void *context, size_t band, int thread)
{
    matrix_job *job = context;
    bool has_forbidden_ways = false;
    const int n = job->model->rows, top = (int)band * MATRIX_TILE;
    for (int left = 0; left < n; left += MATRIX_TILE) {
        for (int row = top; row < WM_MIN(top + MATRIX_TILE, n); row++) {
            for (int column = left; column < WM_MIN(left + MATRIX_TILE, n); column++) {
                const wm_way to = wm_way_between(job->model, column, row),
                             from = wm_way_between(job->model, row, column);
                const bool goes_to = to.distance < INFINITY, goes_from = from.distance < INFINITY;
                has_forbidden_ways |= !goes_to;
                job->cells[(size_t)row * (size_t)n + (size_t)column] = (wm_two_ways){
                    (float)(goes_to ? to.distance : job->toll), (float)(goes_from ? from.distance : job->toll),
                    (float)(goes_to ? to.time : 0), (float)(goes_from ? from.time : 0)};
            }
        }
    }
    if (has_forbidden_ways)
        job->has_forbidden_ways = true;
}

/* Replaces a pointer to so many things on the host, unless it is NULL, with one to them where the run computes. */
#define PUT(pointer, count)                                                                                 \
    do {                                                                                                    \
        if ((pointer) && !((pointer) = wm_run_put(run, pointer, (size_t)(count) * sizeof *(pointer), err))) \
            return err->status;                                                                             \
    } while (0)

static wm_status put_on_device(wm_run *run, const wm_day *day, wm_vrp_model *model, wm_vrp_tables *tables,
                               wm_error *err)
{
    const size_t rows = (size_t)day->rows, types = (size_t)day->type_count;
    PUT(model->stops, rows);
    PUT(model->cargo, rows);
    PUT(model->types, types);
    PUT(model->has_skills, (size_t)day->skill_sets * types);
    PUT(model->places, rows);
    PUT(model->distances, rows * rows);
    PUT(model->durations, rows * rows);
    PUT(tables->sites, rows);
    PUT(tables->vehicles, types);
    PUT(tables->matrix, rows * rows);
    PUT(tables->neighbours, rows * (size_t)tables->neighbours_each);
    return WM_OK;
}

wm_status wm_vrp_put_tables(wm_run *run, const wm_vrp_instance *instance, wm_vrp_round *round, wm_error *err)
{
    const wm_day *day = instance->day;
    const frame f = frame_of(instance);
    wm_site *sites;
    wm_vehicle *vehicles;
    WM_TRY_ALLOC(&run->arena, sites, day->rows, err);
    WM_TRY_ALLOC(&run->arena, vehicles, day->type_count, err);
    fill_sites(instance, &f, sites);
    for (int type = 0; type < day->type_count; type++)
        vehicles[type] = vehicle_of(day->types + type, &f);
    matrix_job matrix = {&instance->model, NULL, TOLL * (f.usual_distance > 0 ? f.usual_distance : 1)};
    if (day->distances) {
        const size_t rows = (size_t)day->rows;
        WM_TRY_ALLOC(&run->arena, matrix.cells, rows * rows, err);
        const wm_loop bands = {fill_band, &matrix, WM_CEIL_DIV(rows, MATRIX_TILE), 1e-8 * (double)(rows * rows)};
        WM_TRY(wm_run_loop(run, run->max_threads, bands, err));
    }
    const bool in_tenths = day->metric.rounding == WM_DOWN_TO_TENTHS;
    round->model = instance->model;
    round->tables = (wm_vrp_tables){
        .sites = sites,
        .vehicles = vehicles,
        .matrix = matrix.cells,
        .has_forbidden_ways = matrix.has_forbidden_ways,
        .neighbours = instance->neighbours,
        .neighbours_each = instance->neighbours_each,
        .pace = (float)day->pace,
        .units = in_tenths ? 10 : 1,
        .half_unit = in_tenths ? 0 : 0.5F,
        .unit = in_tenths ? 0.1F : 1,
    };
    return put_on_device(run, day, &round->model, &round->tables, err);
}

double wm_vrp_tables_bytes(const wm_day *day)
{
    const double rows = day->rows;
    return rows * (sizeof(wm_site) + sizeof(wm_cargo) + sizeof(wm_point) + (NEIGHBOURS + 1) * sizeof(int32_t)) +
           day->type_count * (double)sizeof(wm_vehicle) + (day->distances ? rows * rows * sizeof(wm_two_ways) : 0) +
           wm_neighbours_bytes(day->rows);
}
