/* Each stop begins as a route. Two routes' ends are joined, those first that save most beside going back to the depot
 * in between. Only neighbours are considered, so that is repeated among the ends that are left. */
#include "compute/problems/vrp/search/savings.h"

#include "compute/routing/neighbours.h"

#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURS = 16, MOST_PASSES = 6 };

typedef struct {
    float saving;
    int32_t one, other;
} join;

/* A stop. All but its links mean something only while it is an end of its route. */
typedef struct {
    int32_t links[2]; /* the second is WM_NO_STOP at an end */
    int32_t far_end, count;
    double load[WM_LOAD_KINDS];
} link;

typedef struct {
    const wm_vrp_instance *instance;
    link *stops; /* by row */
    int32_t *ends, *neighbours;
    join *joins;
} builder;

bool wm_savings_suit(const wm_day *day)
{
    const unsigned harmless = WM_USES_ROUNDING | WM_USES_GLOBE | WM_USES_MORE_LOADS;
    return day->type_count == 1 && day->types[0].start == day->types[0].end && !(wm_vrp_uses(day) & ~harmless);
}

static int by_saving(const void *a, const void *b)
{
    const join *p = a, *q = b;
    return p->saving != q->saving ? (p->saving < q->saving) - (p->saving > q->saving)
           : p->one != q->one     ? p->one - q->one
                                  : p->other - q->other;
}

static bool can_join(const builder *b, int one, int other)
{
    const link *p = b->stops + one, *q = b->stops + other;
    bool fits = p->links[1] == WM_NO_STOP && q->links[1] == WM_NO_STOP && p->far_end != other;
    for (int kind = 0; kind < WM_LOAD_KINDS && fits; kind++) /* with no tolerance, which the drive may need */
        fits = p->load[kind] + q->load[kind] <= b->instance->day->types[0].capacity[kind];
    return fits;
}

static void make_join(builder *b, int one, int other)
{
    link *p = b->stops + one, *q = b->stops + other, whole = {.count = p->count + q->count};
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        whole.load[kind] = p->load[kind] + q->load[kind];
    p->links[p->links[0] != WM_NO_STOP] = other;
    q->links[q->links[0] != WM_NO_STOP] = one;
    const int32_t ends[] = {p->far_end, q->far_end};
    for (int i = 0; i < 2; i++) {
        link *end = b->stops + ends[i];
        end->far_end = ends[1 - i];
        end->count = whole.count;
        memcpy(end->load, whole.load, sizeof whole.load);
    }
}

/* Sets `joined` if it made any join. Nearly full routes are left out, so that the others can find each other. */
static wm_status join_ends(wm_run *run, builder *b, bool is_first, bool *joined, wm_error *err)
{
    const wm_vrp_instance *instance = b->instance;
    const wm_vehicle_type *type = instance->day->types;
    int count = 0;
    for (int i = 0; i < instance->count; i++) {
        const link *stop = b->stops + instance->stops[i];
        if (stop->links[1] == WM_NO_STOP && (is_first || stop->load[0] <= 0.9 * type->capacity[0]))
            b->ends[count++] = instance->stops[i];
    }
    const int each = WM_MAX(WM_MIN(NEIGHBOURS, count - 1), 0);
    const wm_places places = {instance->day->rows, NULL, instance->day->points, instance->day->metric};
    if (!is_first)
        WM_TRY(wm_find_neighbours(run, &places, b->ends, count, each, b->neighbours, err));
    size_t listed = 0;
    for (int i = 0; i < count; i++) {
        const int one = b->ends[i];
        const int32_t *near =
            is_first ? instance->neighbours + one * instance->neighbours_each : b->neighbours + one * each;
        const double home = wm_way_between(&instance->model, one, type->start).distance;
        for (int k = 0; k < each; k++) {
            const double saving = home + wm_way_between(&instance->model, type->start, near[k]).distance -
                                  wm_way_between(&instance->model, one, near[k]).distance;
            if (can_join(b, one, near[k]))
                b->joins[listed++] = (join){(float)saving, one, near[k]};
        }
    }
    WM_TRY(wm_run_yield(run, err));
    qsort(b->joins, listed, sizeof *b->joins, by_saving);
    for (const join *j = b->joins; j < b->joins + listed; j++)
        if (can_join(b, j->one, j->other))
            make_join(b, j->one, j->other);
    *joined = listed > 0;
    return wm_run_yield(run, err);
}

static int by_count(const void *a, const void *b, void *stops)
{
    const int32_t p = *(const int32_t *)a, q = *(const int32_t *)b;
    const int more = ((const link *)stops)[q].count - ((const link *)stops)[p].count;
    return more ? more : p - q;
}

static void list_routes(const builder *b, wm_solution *solution)
{
    const wm_vrp_instance *instance = b->instance;
    const wm_vrp_model *model = &instance->model;
    int count = 0, unserved = instance->count;
    for (int i = 0; i < instance->count; i++) {
        const int row = instance->stops[i];
        if (b->stops[row].links[1] == WM_NO_STOP && b->stops[row].far_end >= row)
            b->ends[count++] = row;
    }
    qsort_r(b->ends, (size_t)count, sizeof *b->ends, by_count, b->stops);
    for (int i = 0; i < count; i++) {
        int32_t *stops = solution->stops + solution->served;
        wm_drive drive = wm_drive_begin(model, 0);
        for (int row = b->ends[i], before = WM_NO_STOP; row != WM_NO_STOP;) {
            stops[drive.stops] = row;
            wm_drive_to(model, model->uses, &drive, row);
            const int next = b->stops[row].links[b->stops[row].links[0] == before];
            before = row;
            row = next;
        }
        wm_drive_home(model, model->uses, &drive);
        if (drive.is_legal && solution->route_count < model->types[0].count) {
            solution->routes[solution->route_count++] =
                (wm_slot){0, drive.stops, WM_NO_BREAK, (float)drive.distance, drive.cost};
            solution->served += drive.stops;
        } else {
            unserved -= drive.stops;
            memmove(solution->stops + unserved, stops, (size_t)drive.stops * sizeof *stops);
        }
    }
    wm_solution_score(instance, solution);
}

static wm_status build(wm_run *run, const wm_vrp_instance *instance, wm_solution *solution, wm_error *err)
{
    builder b = {instance};
    const int rows = instance->day->rows;
    WM_TRY_ALLOC(&run->arena, b.stops, rows, err);
    WM_TRY_ALLOC(&run->arena, b.ends, rows, err);
    WM_TRY_ALLOC(&run->arena, b.neighbours, rows * NEIGHBOURS, err);
    WM_TRY_ALLOC(&run->arena, b.joins, rows * NEIGHBOURS, err);
    for (int row = 0; row < rows; row++) {
        b.stops[row] = (link){{WM_NO_STOP, WM_NO_STOP}, row, 1};
        memcpy(b.stops[row].load, instance->day->stops[row].load, sizeof b.stops[row].load);
    }
    bool joined = true;
    for (int pass = 0; pass < MOST_PASSES && joined; pass++)
        WM_TRY(join_ends(run, &b, pass == 0, &joined, err));
    list_routes(&b, solution);
    return WM_OK;
}

wm_status wm_build_by_savings(wm_run *run, const wm_vrp_instance *instance, wm_solution *solution, wm_error *err)
{
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, build(run, instance, solution, err), err);
}

double wm_savings_bytes(const wm_day *day)
{
    const double each = sizeof(link) + sizeof(int32_t) + NEIGHBOURS * (sizeof(int32_t) + sizeof(join));
    return wm_savings_suit(day) ? day->rows * each : 0;
}
