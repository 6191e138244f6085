/* A depth-first search for the route that serves most of some stops, whatever it costs. Annealing then improves it. */
#include "compute/problems/vrp/search/rescue.h"

#include <string.h>

/* Work is counted in stops that are tried as the next one. */
enum { LONGEST_ROUTE = 256, ROUTE_WORK = 20000, WORK_FOR_A_STOP = 300, ALL_WORK = 10000000 };

typedef struct {
    wm_slot slot;
    int required; /* how many of its stops are */
    int32_t stops[LONGEST_ROUTE];
} found_route;

typedef struct {
    const wm_vrp_instance *instance;
    bool *is_taken; /* by row: it is served, or on `path` */
    int32_t *idle;  /* vehicles of each type */
    int32_t *candidates;
    int candidate_count;
    int32_t path[LONGEST_ROUTE];
    found_route best;
    int work_left, all_work_left;
} rescuer;

/* The stops of a route so far. */
typedef struct {
    int required, owed; /* the second are of shipments that it has begun */
    int break_after;
} tally;

static void try_ending(rescuer *r, wm_drive drive, tally so_far)
{
    const wm_vrp_model *model = &r->instance->model;
    wm_drive_home(model, model->uses, &drive);
    if (!drive.is_legal)
        return;
    r->best.slot =
        (wm_slot){drive.type, drive.stops, so_far.break_after, (float)drive.distance, drive.cost, drive.duration};
    r->best.required = so_far.required;
    memcpy(r->best.stops, r->path, (size_t)drive.stops * sizeof *r->path);
    if (drive.stops == r->candidate_count)
        r->work_left = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): a level for each stop, and one for the break
static void extend(rescuer *r, const wm_drive *drive, tally so_far)
{
    const wm_vrp_model *model = &r->instance->model;
    const wm_vehicle_type *type = model->types + drive->type;
    if (!drive->is_legal || drive->distance == INFINITY || !wm_is_within(drive->distance, type->max_distance) ||
        !wm_is_within(drive->now, drive->has_rested ? type->latest : fmin(type->latest, type->break_latest)) ||
        !wm_is_within(drive->busy, type->max_duration))
        return;
    if (so_far.owed == 0 && so_far.required > r->best.required)
        try_ending(r, *drive, so_far);
    for (int i = 0; i < r->candidate_count && r->work_left > 0 && drive->stops < LONGEST_ROUTE; i++) {
        const int row = r->candidates[i];
        const wm_vrp_stop *stop = model->stops + row;
        r->work_left--;
        r->all_work_left--;
        if (r->is_taken[row] || (stop->after != WM_NO_STOP && !r->is_taken[stop->after]))
            continue;
        wm_drive longer = *drive;
        wm_drive_to(model, model->uses, &longer, row);
        const int begun = stop->after == WM_NO_STOP ? wm_shipment_size(model->stops, row) : 0;
        r->path[drive->stops] = row;
        r->is_taken[row] = true;
        extend(r, &longer,
               (tally){so_far.required + (stop->prize == INFINITY), so_far.owed + begun - 1, so_far.break_after});
        r->is_taken[row] = false;
    }
    if (!drive->has_rested && type->break_latest < INFINITY) {
        wm_drive rested = *drive;
        wm_drive_rest(model, &rested);
        extend(r, &rested, (tally){so_far.required, so_far.owed, drive->stops});
    }
}

/* Gives an idle vehicle some of the candidates. False if it finds no route with a required one. */
static bool add_route(rescuer *r, wm_solution *solution)
{
    const wm_vrp_model *model = &r->instance->model;
    r->best.slot.count = r->best.required = 0;
    for (int type = 0; type < model->type_count && r->best.slot.count < r->candidate_count && r->all_work_left > 0;
         type++) {
        const wm_drive start = wm_drive_begin(model, type);
        r->work_left = ROUTE_WORK + WORK_FOR_A_STOP * r->candidate_count;
        r->all_work_left--;
        if (r->idle[type] > 0)
            extend(r, &start, (tally){.break_after = WM_NO_BREAK});
    }
    if (r->best.required == 0)
        return false;
    r->idle[r->best.slot.type]--;
    solution->routes[solution->route_count++] = r->best.slot;
    for (int i = 0; i < r->best.slot.count; i++)
        r->is_taken[solution->stops[solution->served++] = r->best.stops[i]] = true;
    return true;
}

static void begin_adding(rescuer *r, const wm_solution *solution)
{
    const wm_day *day = r->instance->day;
    r->all_work_left = ALL_WORK;
    memset(r->is_taken, 0, (size_t)day->rows * sizeof *r->is_taken);
    for (int i = 0; i < solution->served; i++)
        r->is_taken[solution->stops[i]] = true;
    for (int type = 0; type < day->type_count; type++)
        r->idle[type] = day->types[type].count;
    for (int i = 0; i < solution->route_count; i++)
        r->idle[solution->routes[i].type]--;
}

/* Returns their number. */
static int list_unserved(const rescuer *r, int32_t *rows)
{
    int count = 0;
    for (int i = 0; i < r->instance->count; i++)
        if (!r->is_taken[r->instance->stops[i]])
            rows[count++] = r->instance->stops[i];
    return count;
}

static void end_adding(const rescuer *r, wm_solution *solution)
{
    list_unserved(r, solution->stops + solution->served);
    wm_solution_score(r->instance, solution);
}

static wm_status serve_shipments_alone(wm_run *run, rescuer *r, wm_solution *solution, wm_error *err)
{
    const wm_vrp_stop *stops = r->instance->day->stops;
    begin_adding(r, solution);
    for (int i = 0; i < r->instance->count && r->all_work_left > 0; i++) {
        const int root = r->instance->stops[i];
        if (r->is_taken[root] || stops[root].after != WM_NO_STOP || wm_shipment_size(stops, root) > LONGEST_ROUTE)
            continue;
        r->candidate_count = 0;
        for (int row = root; row != WM_NO_STOP; row = stops[row].next_in_shipment)
            r->candidates[r->candidate_count++] = row;
        add_route(r, solution);
        WM_TRY(wm_run_yield(run, err));
    }
    end_adding(r, solution);
    return WM_OK;
}

/* Whether a forbidden way keeps some vehicle from going straight to an unserved required stop, and on to its end. */
static bool lacks_direct_way(const wm_vrp_instance *instance, const wm_solution *solution)
{
    const wm_vrp_model *model = &instance->model;
    for (const int32_t *row = solution->stops + solution->served; row < solution->stops + instance->count; row++)
        for (const wm_vehicle_type *type = model->types; type < model->types + model->type_count; type++)
            if (model->stops[*row].prize == INFINITY &&
                wm_way_between(model, type->start, *row).distance + wm_way_between(model, *row, type->end).distance ==
                    INFINITY)
                return true;
    return false;
}

/* The stops that lead to the others may be on short routes of their own, so this starts again with none served. */
static wm_status plan_afresh(wm_run *run, rescuer *r, wm_solution *solution, wm_error *err)
{
    wm_solution fresh;
    WM_TRY(wm_solution_open(r->instance, &fresh, &run->arena, err));
    begin_adding(r, &fresh);
    do {
        WM_TRY(wm_run_yield(run, err));
        r->candidate_count = list_unserved(r, r->candidates);
    } while (add_route(r, &fresh));
    end_adding(r, &fresh);
    if (fresh.missing < solution->missing)
        wm_solution_copy(r->instance, solution, &fresh);
    return WM_OK;
}

static wm_status rescue(wm_run *run, const wm_vrp_instance *instance, wm_solution *solution, bool may_start_afresh,
                        wm_error *err)
{
    rescuer r = {instance};
    WM_TRY_ALLOC(&run->arena, r.is_taken, instance->day->rows, err);
    WM_TRY_ALLOC(&run->arena, r.idle, instance->day->type_count, err);
    WM_TRY_ALLOC(&run->arena, r.candidates, LONGEST_ROUTE, err);
    if (may_start_afresh && instance->count <= LONGEST_ROUTE && lacks_direct_way(instance, solution))
        WM_TRY(plan_afresh(run, &r, solution, err));
    return serve_shipments_alone(run, &r, solution, err);
}

wm_status wm_rescue_unserved(wm_run *run, const wm_vrp_instance *instance, wm_solution *solution, bool may_start_afresh,
                             wm_error *err)
{
    if (solution->missing == 0)
        return WM_OK;
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, rescue(run, instance, solution, may_start_afresh, err), err);
}

double wm_rescue_bytes(const wm_day *day)
{
    return day->rows + day->type_count * (double)sizeof(int32_t) +
           LONGEST_ROUTE * (sizeof(wm_slot) + 2 * sizeof(int32_t));
}
