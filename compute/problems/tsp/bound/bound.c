/* The ascent runs on a sparse graph, on the run's device. Between its phases the host takes a tree over all pairs,
 * which gives a true bound and the edges that the sparse graph lacked. So no bound rests on the device's work. */
#include "compute/problems/tsp/bound/bound.h"

#include "compute/problems/tsp/bound/assignment.h"
#include "compute/problems/tsp/bound/movers.h"
#include "compute/problems/tsp/cost_scale.h"

#include <stdlib.h>
#include <string.h>

enum { CLIMBED_CANDIDATES = 5, BRIDGES_EACH = 3, SLICE_LINKS = 4 << 20 };

/* The schedule at an effort of 1. Rates are shares of a stride. */
enum { PHASES = 4, SPARE_PHASES = 8, PHASE_STEPS = 40 };
static const double FIRST_RATE = 0.2, LAST_RATE = 0.002;

static const wm_climb_ops *ops_of(const wm_run *run)
{
    return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_climb_cpu), wm_climb_cuda);
}

static wm_status open_climb(wm_climb *climb, wm_run *run, const wm_graph *graph, size_t most_edges, wm_error *err)
{
    const size_t vertices = (size_t)graph->space.vertices;
    wm_one_tree *t = &climb->tree;
    int32_t *active;
    WM_TRY_ALLOC(&run->arena, active, vertices, err);
    *t = (wm_one_tree){.vertices = (int)vertices, .parts = graph->parts, .pinned = WM_NO_EDGE};
    for (int v = 0; v <= graph->hub; v++)
        if (graph->need[v])
            active[t->active_count++] = v;
    t->active = (int32_t *)wm_run_put(run, active, (size_t)t->active_count * sizeof *active, err);
    t->part = (int32_t *)wm_run_put(run, graph->part, vertices * sizeof *graph->part, err);
    t->need = (int8_t *)wm_run_put(run, graph->need, vertices * sizeof *graph->need, err);
    t->excess = wm_run_zeros(run, 2 * vertices, sizeof *t->excess, err);
    if (!t->active || !t->part || !t->need || !t->excess)
        return err->status;
    WM_TRY_RUN_ALLOC(run, climb->movers, 2 * vertices, err);
    WM_TRY_RUN_ALLOC(run, t->edges, most_edges, err);
    WM_TRY_RUN_ALLOC(run, t->links, most_edges, err);
    WM_TRY_RUN_ALLOC(run, t->penalty, vertices, err);
    WM_TRY_RUN_ALLOC(run, t->chosen, vertices + 1, err);
    WM_TRY_RUN_ALLOC(run, t->least, vertices + 2, err);
    WM_TRY_RUN_ALLOC(run, t->leader, vertices, err);
    WM_TRY_RUN_ALLOC(run, t->label, vertices, err);
    if (ops_of(run)->lists_links) {
        WM_TRY_RUN_ALLOC(run, t->rest, most_edges, err);
        WM_TRY_RUN_ALLOC(run, t->across, most_edges, err);
    }
    WM_TRY_RUN_ALLOC(run, t->found, 1, err);
    return WM_OK;
}

wm_status wm_bound_open(wm_bound_finder *finder, wm_run *run, wm_nearest *nearest, wm_error *err)
{
    const size_t vertices = (size_t)nearest->graph->space.vertices,
                 most_edges = vertices * (CLIMBED_CANDIDATES + 1 + BRIDGES_EACH);
    WM_TRY_ALLOC(&run->arena, finder->penalty, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->best_penalty, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->edges, most_edges, err);
    WM_TRY_ALLOC(&run->arena, finder->assigned, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->islands, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->links, most_edges, err);
    WM_TRY_ALLOC(&run->arena, finder->movers, 2 * vertices, err);
    WM_TRY(wm_full_tree_open(&finder->tree, nearest, &run->arena, err));
    WM_TRY(wm_candidates_open(&finder->candidates, (int)vertices, &run->arena, err));
    return open_climb(&finder->climb, run, nearest->graph, most_edges, err);
}

static wm_status send_graph(wm_bound_finder *f, wm_run *run, wm_error *err)
{
    wm_one_tree *t = &f->climb.tree;
    const int count =
        f->bridges + wm_candidates_edges(&f->candidates, &f->tree, CLIMBED_CANDIDATES, f->edges + f->bridges);
    t->link_count = t->spoke_count = 0;
    for (int i = 0; i < count; i++) {
        const wm_edge e = f->edges[i];
        f->links[e.v == t->vertices - 1 ? count - ++t->spoke_count : t->link_count++] =
            (wm_tree_link){wm_key_of(e.cost, i), e.u, e.v};
    }
    t->spokes = t->links + t->link_count;
    WM_TRY(wm_run_copy_in(run, (wm_edge *)t->edges, f->edges, (size_t)count * sizeof *f->edges, err));
    return wm_run_copy_in(run, t->links, f->links, (size_t)count * sizeof *f->links, err);
}

static wm_status climb_phase(wm_bound_finder *f, wm_watch *watch, wm_error *err)
{
    wm_run *run = watch->run;
    wm_climb *climb = &f->climb;
    WM_TRY(send_graph(f, run, err));
    while (f->schedule.steps_left > 0 && !watch->timed_out) {
        climb->steps = WM_MIN(f->schedule.steps_left, SLICE_LINKS / (climb->tree.link_count + 1));
        WM_TRY(ops_of(run)->climb(run, climb, err));
        for (int step = 0; step < climb->steps; step++)
            climb->rate *= climb->decay;
        f->schedule.steps_left -= climb->steps;
        WM_TRY(wm_watch_checkpoint(watch, err));
    }
    return wm_run_copy_out(run, f->penalty, climb->tree.penalty, (size_t)climb->tree.vertices * sizeof *f->penalty,
                           err);
}

/* Edges between clusters seldom rank among the candidates, but without them nothing holds a cluster back. */
static void keep_bridge(wm_bound_finder *f, wm_edge edge)
{
    const int vertices = f->climb.tree.vertices;
    if (edge.v < vertices - 1 && f->islands[edge.u] != f->islands[edge.v] && f->bridges < BRIDGES_EACH * vertices)
        f->edges[f->bridges++] = edge;
}

static void drop_repeated_bridges(wm_bound_finder *f)
{
    int kept = 0;
    qsort(f->edges, (size_t)f->bridges, sizeof *f->edges, wm_edges_compare);
    for (int i = 0; i < f->bridges; i++)
        if (kept == 0 || wm_edges_compare(f->edges + i, f->edges + kept - 1) != 0)
            f->edges[kept++] = f->edges[i];
    f->bridges = kept;
}

/* Takes the tree just built as the best so far. */
static wm_status accept(wm_bound_finder *f, wm_watch *watch, wm_error *err)
{
    const wm_graph *graph = f->tree.nearest->graph;
    WM_TRY(wm_candidates_rank(&f->candidates, watch->run, &f->tree, err));
    memcpy(f->best_penalty, f->penalty, (size_t)graph->space.vertices * sizeof *f->penalty);
    watch->bound = fmax(watch->bound, wm_cost_scale_bound(&graph->space.scale, f->tree.bound));
    return wm_watch_report(watch, err);
}

/* Sets the climb at rest at the present penalties. */
static wm_status send_movers(wm_bound_finder *f, wm_run *run, wm_error *err)
{
    wm_climb *climb = &f->climb;
    for (int v = 0; v < climb->tree.vertices; v++)
        f->movers[v].offset = f->penalty[v];
    WM_TRY(wm_run_copy_in(run, climb->movers, f->movers, (size_t)climb->mover_count * sizeof *f->movers, err));
    return wm_run_copy_in(run, climb->tree.penalty, f->penalty, (size_t)climb->tree.vertices * sizeof *f->penalty, err);
}

static wm_status start(wm_bound_finder *f, wm_watch *watch, wm_error *err)
{
    wm_run *run = watch->run;
    const wm_graph *graph = f->tree.nearest->graph;
    memset(f->penalty, 0, (size_t)graph->space.vertices * sizeof *f->penalty);
    if (graph->space.matrix)
        WM_TRY(wm_assignment_penalties(run, graph, f->penalty, f->assigned, err));
    WM_TRY(wm_candidates_start(&f->candidates, run, f->tree.nearest, err));
    WM_TRY(wm_full_tree_build(&f->tree, run, f->penalty, err));
    WM_TRY(wm_movers_choose(&f->tree, f->movers, &f->climb.mover_count, f->islands, &run->arena, err));
    f->bridges = 0;
    for (int v = 0; v < graph->hub; v++) {
        const wm_candidate_list *list = f->candidates.lists + v;
        for (int i = 0; i < list->count; i++)
            keep_bridge(f, wm_edge_of(v, list->items[i].vertex, list->items[i].cost));
    }
    WM_TRY(accept(f, watch, err));
    return send_movers(f, run, err);
}

/* A phase fails if the edges that the sparse graph lacked take away what it gained. Those that join clusters are then
 * kept, and it is tried again from where it began. */
static wm_status try_phase(wm_bound_finder *f, wm_watch *watch, bool *failed, wm_error *err)
{
    const int64_t before = f->tree.bound;
    WM_TRY(climb_phase(f, watch, err));
    WM_TRY(wm_full_tree_build(&f->tree, watch->run, f->penalty, err));
    for (int i = 0; i < f->tree.edge_count; i++)
        keep_bridge(f, f->tree.edges[i]);
    *failed = f->tree.bound < before;
    if (*failed) {
        memcpy(f->penalty, f->best_penalty, (size_t)f->climb.tree.vertices * sizeof *f->penalty);
        WM_TRY(wm_full_tree_build(&f->tree, watch->run, f->penalty, err));
        return send_movers(f, watch->run, err);
    }
    return accept(f, watch, err);
}

wm_status wm_bound_start(wm_bound_finder *f, wm_watch *watch, double effort, wm_error *err)
{
    const int steps = (int)(PHASE_STEPS * fmin(fmax(sqrt(effort), 0.5), 4));
    WM_TRY(start(f, watch, err));
    f->climb.rate = (float)FIRST_RATE;
    f->climb.decay = (float)pow(LAST_RATE / FIRST_RATE, 1.0 / (PHASES * steps));
    f->schedule = (wm_bound_schedule){PHASES, SPARE_PHASES, steps, f->tree.bound};
    return WM_OK;
}

/* A phase that fails, or that adds a large share of all that has been gained, does not use up the schedule. */
wm_status wm_bound_raise(wm_bound_finder *f, wm_watch *watch, wm_error *err)
{
    wm_bound_schedule *s = &f->schedule;
    while (s->in_phase || (s->phases_left > 0 && !wm_watch_has_ended(watch, watch->length))) {
        if (!s->in_phase) {
            drop_repeated_bridges(f);
            s->in_phase = true;
            s->steps_left = s->phase_steps;
            s->rate = f->climb.rate;
        }
        const int64_t first = s->first_bound, before = f->tree.bound;
        bool failed = false;
        WM_TRY(try_phase(f, watch, &failed, err));
        s->in_phase = false;
        const bool far_to_go = before > first && f->tree.bound - before > (f->tree.bound - first) / 12;
        if (((failed && s->phases_left > 1) || far_to_go) && s->spare_phases-- > 0)
            f->climb.rate = failed ? 0.7F * s->rate : s->rate;
        else
            s->phases_left--;
    }
    return WM_OK;
}

void wm_bound_list_findings(wm_bound_finder *f, wm_state_pass *pass)
{
    const size_t vertices = (size_t)f->climb.tree.vertices;
    WM_STATE_VALUE(pass, f->climb.mover_count);
    wm_state_host(pass, f->movers, (size_t)f->climb.mover_count * sizeof *f->movers);
    wm_state_host(pass, f->penalty, vertices * sizeof *f->penalty);
    wm_state_host(pass, f->candidates.lists, vertices * sizeof *f->candidates.lists);
}

/* Checkpoints are made within a phase, which reads only the edges and the bound of the tree before it. */
void wm_bound_list_ascent(wm_bound_finder *f, wm_state_pass *pass)
{
    const size_t vertices = (size_t)f->climb.tree.vertices;
    wm_climb *climb = &f->climb;
    WM_STATE_VALUE(pass, f->schedule);
    WM_STATE_VALUE(pass, f->tree.bound);
    WM_STATE_VALUE(pass, f->tree.edge_count);
    WM_STATE_VALUE(pass, f->bridges);
    WM_STATE_VALUE(pass, climb->rate);
    WM_STATE_VALUE(pass, climb->decay);
    wm_state_host(pass, f->tree.edges, (size_t)f->tree.edge_count * sizeof *f->tree.edges);
    wm_state_host(pass, f->edges, (size_t)f->bridges * sizeof *f->edges);
    wm_state_host(pass, f->best_penalty, vertices * sizeof *f->best_penalty);
    wm_state_host(pass, f->islands, (vertices - 1) * sizeof *f->islands);
    wm_state_host(pass, f->assigned, (size_t)f->tree.nearest->graph->space.way_out * sizeof *f->assigned);
    wm_state_memory(pass, climb->movers, (size_t)climb->mover_count * sizeof *climb->movers);
    wm_state_memory(pass, climb->tree.penalty, vertices * sizeof *climb->tree.penalty);
}
