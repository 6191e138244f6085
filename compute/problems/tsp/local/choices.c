/* A vertex's choices are its best candidates. Those all lie in its own cluster, so they could never change the order of
 * the clusters. Therefore the ends of the tour's long legs, its gates, may also choose the nearest other gates. */
#include "compute/problems/tsp/local/choices.h"

static const double LONG_STRIDES = 3; /* by which a long leg outweighs an end's lightest choice */

static void add_choice(wm_near *choices, wm_near choice)
{
    for (int i = 0; i < WM_CHOICES_EACH; i++)
        if (choices[i].vertex == choice.vertex && choices[i].weight != WM_UNWANTED)
            return;
    int at = WM_CHOICES_EACH - 1;
    for (; at > 0 && choices[at - 1].weight > choice.weight; at--)
        choices[at] = choices[at - 1];
    choices[at] = choice;
}

/* An asymmetric move has half as many ways to go on, so it is given more candidates. */
static int usual_count(const wm_graph *graph)
{
    return graph->space.way_out ? 7 : 5;
}

static void list_candidates(const wm_bound_finder *bound, int v, wm_near *choices)
{
    const wm_graph *graph = bound->tree.nearest->graph;
    const wm_candidate_list *list = bound->candidates.lists + v;
    for (int i = 0; i < WM_CHOICES_EACH; i++)
        choices[i] = (wm_near){WM_UNWANTED, 0};
    for (const wm_candidate *c = list->items; c < list->items + WM_MIN(list->count, usual_count(graph)); c++)
        add_choice(choices, (wm_near){wm_leg_weight(&graph->space, bound->penalty, v, c->vertex), c->vertex});
}

static bool is_long_at(const wm_bound_finder *bound, const wm_near *choices, int v, int64_t weight)
{
    return (double)(weight - choices[(size_t)v * WM_CHOICES_EACH].weight) > LONG_STRIDES * bound->movers[v].stride;
}

void wm_choices_list(wm_run *run, const wm_bound_finder *bound, const int32_t *cycle, wm_near *choices, bool *is_gate)
{
    wm_nearest *nearest = bound->tree.nearest;
    const wm_graph *graph = nearest->graph;
    for (int v = 0; v <= graph->hub; v++) {
        list_candidates(bound, v, choices + (size_t)v * WM_CHOICES_EACH);
        nearest->penalty[v] = WM_UNWANTED;
        nearest->label[v] = graph->part[v];
    }
    for (int i = 0; i <= graph->hub; i++) {
        const int u = cycle[i], v = cycle[i < graph->hub ? i + 1 : 0];
        if (wm_graph_is_fixed(graph, u, v))
            continue;
        const int64_t weight = wm_leg_weight(&graph->space, bound->penalty, u, v);
        if (is_long_at(bound, choices, u, weight) || is_long_at(bound, choices, v, weight)) {
            nearest->penalty[u] = bound->penalty[u];
            nearest->penalty[v] = bound->penalty[v];
        }
    }
    for (int v = 0; v <= graph->hub; v++)
        is_gate[v] = nearest->penalty[v] != WM_UNWANTED;
    wm_nearest_refresh(nearest);
    for (int v = 0; v < graph->hub && wm_loop_goes_on(run, (size_t)v); v++) {
        wm_near found[WM_CHOICES_EACH];
        for (int i = wm_nearest_find(nearest, v, INT64_MAX, WM_CHOICES_EACH - usual_count(graph), found); i-- > 0;)
            add_choice(choices + (size_t)v * WM_CHOICES_EACH,
                       (wm_near){wm_leg_weight(&graph->space, bound->penalty, v, found[i].vertex), found[i].vertex});
    }
}
