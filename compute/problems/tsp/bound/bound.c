/* The ascent runs on a sparse graph, on the run's device. Between its phases the host takes a tree over all pairs,
 * which gives a true bound and the edges that the sparse graph lacked. So no bound rests on the device's work. */
#include "compute/problems/tsp/bound/bound.h"

#include "compute/problems/tsp/bound/first_duals.h"
#include "compute/problems/tsp/cost_scale.h"

#include <stdlib.h>
#include <string.h>

enum { ASCENT_CANDIDATES = 5, CLUSTER_EDGES_EACH = 3, SLICE_LINKS = 4 << 20 };

/* The schedule at an effort of 1. A rate multiplies each dual variable's own step size. */
enum { PHASES = 4, SPARE_PHASES = 8, PHASE_STEPS = 40 };
static const double FIRST_RATE = 0.2, LAST_RATE = 0.002;

static const wm_subgradient_ops *ops_of(const wm_run *run)
{
    return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_subgradient_cpu), wm_subgradient_cuda);
}

static wm_status open_ascent(wm_subgradient *ascent, wm_run *run, const wm_graph *graph, size_t most_edges,
                             wm_error *err)
{
    const size_t vertices = (size_t)graph->space.vertices;
    wm_one_tree *t = &ascent->tree;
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
    WM_TRY_RUN_ALLOC(run, ascent->duals, 2 * vertices, err);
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
                 most_edges = vertices * (ASCENT_CANDIDATES + 1 + CLUSTER_EDGES_EACH);
    WM_TRY_ALLOC(&run->arena, finder->penalty, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->best_penalty, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->edges, most_edges, err);
    WM_TRY_ALLOC(&run->arena, finder->assigned, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->remote_clusters, vertices, err);
    WM_TRY_ALLOC(&run->arena, finder->links, most_edges, err);
    WM_TRY_ALLOC(&run->arena, finder->duals, 2 * vertices, err);
    WM_TRY(wm_full_tree_open(&finder->tree, nearest, &run->arena, err));
    WM_TRY(wm_candidates_open(&finder->candidates, (int)vertices, &run->arena, err));
    return open_ascent(&finder->ascent, run, nearest->graph, most_edges, err);
}

static wm_status send_graph(wm_bound_finder *f, wm_run *run, wm_error *err)
{
    wm_one_tree *t = &f->ascent.tree;
    const int count = f->cluster_edges +
                      wm_candidates_edges(&f->candidates, &f->tree, ASCENT_CANDIDATES, f->edges + f->cluster_edges);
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

static wm_status run_phase(wm_bound_finder *f, wm_tsp_progress *progress, wm_error *err)
{
    wm_run *run = progress->run;
    wm_subgradient *ascent = &f->ascent;
    WM_TRY(send_graph(f, run, err));
    while (f->schedule.steps_left > 0 && !progress->timed_out) {
        ascent->steps = WM_MIN(f->schedule.steps_left, SLICE_LINKS / (ascent->tree.link_count + 1));
        WM_TRY(ops_of(run)->ascend(run, ascent, err));
        for (int step = 0; step < ascent->steps; step++)
            ascent->rate *= ascent->decay;
        f->schedule.steps_left -= ascent->steps;
        WM_TRY(wm_tsp_checkpoint(progress, err));
    }
    return wm_run_copy_out(run, f->penalty, ascent->tree.penalty, (size_t)ascent->tree.vertices * sizeof *f->penalty,
                           err);
}

/* Keeps an edge between clusters in the sparse graph. Such edges are seldom candidates, but without them a cluster's
 * penalties would grow with nothing to stop them. */
static void keep_cluster_edge(wm_bound_finder *f, wm_edge edge)
{
    const int vertices = f->ascent.tree.vertices;
    if (edge.v < vertices - 1 && f->remote_clusters[edge.u] != f->remote_clusters[edge.v] &&
        f->cluster_edges < CLUSTER_EDGES_EACH * vertices)
        f->edges[f->cluster_edges++] = edge;
}

static void drop_repeated_cluster_edges(wm_bound_finder *f)
{
    int kept = 0;
    qsort(f->edges, (size_t)f->cluster_edges, sizeof *f->edges, wm_edges_compare);
    for (int i = 0; i < f->cluster_edges; i++)
        if (kept == 0 || wm_edges_compare(f->edges + i, f->edges + kept - 1) != 0)
            f->edges[kept++] = f->edges[i];
    f->cluster_edges = kept;
}

/* Takes the tree just built as the best so far. */
static wm_status accept(wm_bound_finder *f, wm_tsp_progress *progress, wm_error *err)
{
    const wm_graph *graph = f->tree.nearest->graph;
    WM_TRY(wm_candidates_rank(&f->candidates, progress->run, &f->tree, err));
    memcpy(f->best_penalty, f->penalty, (size_t)graph->space.vertices * sizeof *f->penalty);
    progress->bound = fmax(progress->bound, wm_cost_scale_bound(&graph->space.scale, f->tree.bound));
    return wm_tsp_report(progress, err);
}

/* Sends the present penalties to the device, with no momentum. */
static wm_status send_duals(wm_bound_finder *f, wm_run *run, wm_error *err)
{
    wm_subgradient *ascent = &f->ascent;
    for (int v = 0; v < ascent->tree.vertices; v++)
        f->duals[v].offset = f->penalty[v];
    WM_TRY(wm_run_copy_in(run, ascent->duals, f->duals, (size_t)ascent->dual_count * sizeof *f->duals, err));
    return wm_run_copy_in(run, ascent->tree.penalty, f->penalty, (size_t)ascent->tree.vertices * sizeof *f->penalty,
                          err);
}

static wm_status start(wm_bound_finder *f, wm_tsp_progress *progress, wm_error *err)
{
    wm_run *run = progress->run;
    const wm_graph *graph = f->tree.nearest->graph;
    memset(f->penalty, 0, (size_t)graph->space.vertices * sizeof *f->penalty);
    if (graph->space.matrix)
        WM_TRY(wm_assignment_penalties(run, graph, f->penalty, f->assigned, err));
    WM_TRY(wm_candidates_start(&f->candidates, run, f->tree.nearest, err));
    WM_TRY(wm_full_tree_build(&f->tree, run, f->penalty, err));
    WM_TRY(wm_duals_choose(&f->tree, f->duals, &f->ascent.dual_count, f->remote_clusters, &run->arena, err));
    f->cluster_edges = 0;
    for (int v = 0; v < graph->hub; v++) {
        const wm_candidate_list *list = f->candidates.lists + v;
        for (int i = 0; i < list->count; i++)
            keep_cluster_edge(f, wm_edge_of(v, list->items[i].vertex, list->items[i].cost));
    }
    WM_TRY(accept(f, progress, err));
    return send_duals(f, run, err);
}

/* A phase fails if the edges that the sparse graph lacked take away what it gained. Those that join clusters are then
 * kept, and it is tried again from where it began. */
static wm_status try_phase(wm_bound_finder *f, wm_tsp_progress *progress, bool *failed, wm_error *err)
{
    const int64_t before = f->tree.bound;
    WM_TRY(run_phase(f, progress, err));
    WM_TRY(wm_full_tree_build(&f->tree, progress->run, f->penalty, err));
    for (int i = 0; i < f->tree.edge_count; i++)
        keep_cluster_edge(f, f->tree.edges[i]);
    *failed = f->tree.bound < before;
    if (*failed) {
        memcpy(f->penalty, f->best_penalty, (size_t)f->ascent.tree.vertices * sizeof *f->penalty);
        WM_TRY(wm_full_tree_build(&f->tree, progress->run, f->penalty, err));
        return send_duals(f, progress->run, err);
    }
    return accept(f, progress, err);
}

wm_status wm_bound_start(wm_bound_finder *f, wm_tsp_progress *progress, double effort, wm_error *err)
{
    const int steps = (int)(PHASE_STEPS * fmin(fmax(sqrt(effort), 0.5), 4));
    WM_TRY(start(f, progress, err));
    f->ascent.rate = (float)FIRST_RATE;
    f->ascent.decay = (float)pow(LAST_RATE / FIRST_RATE, 1.0 / (PHASES * steps));
    f->schedule = (wm_bound_schedule){PHASES, SPARE_PHASES, steps, f->tree.bound};
    return WM_OK;
}

/* A phase that fails, or that adds a large share of all that has been gained, does not use up the schedule. */
wm_status wm_bound_raise(wm_bound_finder *f, wm_tsp_progress *progress, wm_error *err)
{
    wm_bound_schedule *s = &f->schedule;
    while (s->in_phase || (s->phases_left > 0 && !wm_tsp_may_stop(progress, progress->length))) {
        if (!s->in_phase) {
            drop_repeated_cluster_edges(f);
            s->in_phase = true;
            s->steps_left = s->phase_steps;
            s->rate = f->ascent.rate;
        }
        const int64_t first = s->first_bound, before = f->tree.bound;
        bool failed = false;
        WM_TRY(try_phase(f, progress, &failed, err));
        s->in_phase = false;
        const bool far_to_go = before > first && f->tree.bound - before > (f->tree.bound - first) / 12;
        if (((failed && s->phases_left > 1) || far_to_go) && s->spare_phases-- > 0)
            f->ascent.rate = failed ? 0.7F * s->rate : s->rate;
        else
            s->phases_left--;
    }
    return WM_OK;
}

void wm_bound_list_findings(wm_bound_finder *f, wm_state_pass *pass)
{
    const size_t vertices = (size_t)f->ascent.tree.vertices;
    WM_STATE_VALUE(pass, f->ascent.dual_count);
    wm_state_host(pass, f->duals, (size_t)f->ascent.dual_count * sizeof *f->duals);
    wm_state_host(pass, f->penalty, vertices * sizeof *f->penalty);
    wm_state_host(pass, f->candidates.lists, vertices * sizeof *f->candidates.lists);
}

/* Checkpoints are made within a phase, which reads only the edges and the bound of the tree before it. */
void wm_bound_list_ascent(wm_bound_finder *f, wm_state_pass *pass)
{
    const size_t vertices = (size_t)f->ascent.tree.vertices;
    wm_subgradient *ascent = &f->ascent;
    WM_STATE_VALUE(pass, f->schedule);
    WM_STATE_VALUE(pass, f->tree.bound);
    WM_STATE_VALUE(pass, f->tree.edge_count);
    WM_STATE_VALUE(pass, f->cluster_edges);
    WM_STATE_VALUE(pass, ascent->rate);
    WM_STATE_VALUE(pass, ascent->decay);
    wm_state_host(pass, f->tree.edges, (size_t)f->tree.edge_count * sizeof *f->tree.edges);
    wm_state_host(pass, f->edges, (size_t)f->cluster_edges * sizeof *f->edges);
    wm_state_host(pass, f->best_penalty, vertices * sizeof *f->best_penalty);
    wm_state_host(pass, f->remote_clusters, (vertices - 1) * sizeof *f->remote_clusters);
    wm_state_host(pass, f->assigned, (size_t)f->tree.nearest->graph->space.way_out * sizeof *f->assigned);
    wm_state_memory(pass, ascent->duals, (size_t)ascent->dual_count * sizeof *ascent->duals);
    wm_state_memory(pass, ascent->tree.penalty, vertices * sizeof *ascent->tree.penalty);
}
