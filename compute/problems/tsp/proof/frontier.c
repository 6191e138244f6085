#include "compute/problems/tsp/proof/frontier.h"

#include "compute/core/common.h"

wm_status wm_frontier_open(wm_frontier *frontier, int most_slots, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, frontier->nodes, most_slots, err);
    WM_TRY_ALLOC(arena, frontier->freed, most_slots, err);
    return WM_OK;
}

void wm_frontier_reset(wm_frontier *frontier, int capacity)
{
    *frontier = (wm_frontier){capacity, frontier->nodes, .freed = frontier->freed};
}

int wm_frontier_take_slot(wm_frontier *frontier)
{
    return frontier->freed_count ? frontier->freed[--frontier->freed_count] : frontier->used++;
}

void wm_frontier_free_slot(wm_frontier *frontier, int slot)
{
    frontier->freed[frontier->freed_count++] = slot;
}

static bool precedes(wm_open_node a, wm_open_node b)
{
    return a.bound < b.bound || (a.bound == b.bound && a.depth > b.depth);
}

void wm_frontier_push(wm_frontier *frontier, wm_open_node node, bool dive)
{
    if (dive || frontier->heaped >= frontier->capacity / 2) {
        frontier->nodes[frontier->capacity - ++frontier->stacked] = node;
        return;
    }
    int at = frontier->heaped++;
    for (; at > 0 && precedes(node, frontier->nodes[(at - 1) / 2]); at = (at - 1) / 2)
        frontier->nodes[at] = frontier->nodes[(at - 1) / 2];
    frontier->nodes[at] = node;
}

wm_open_node wm_frontier_pop(wm_frontier *frontier)
{
    wm_open_node *nodes = frontier->nodes;
    if (frontier->stacked)
        return nodes[frontier->capacity - frontier->stacked--];
    const wm_open_node first = nodes[0], last = nodes[--frontier->heaped];
    int at = 0;
    for (int child = 1; child < frontier->heaped; at = child, child = 2 * at + 1) {
        child += child + 1 < frontier->heaped && precedes(nodes[child + 1], nodes[child]);
        if (!precedes(nodes[child], last))
            break;
        nodes[at] = nodes[child];
    }
    nodes[at] = last;
    return first;
}

int64_t wm_frontier_least_bound(const wm_frontier *frontier)
{
    int64_t least = frontier->heaped ? frontier->nodes[0].bound : INT64_MAX;
    for (int i = frontier->capacity - frontier->stacked; i < frontier->capacity; i++)
        least = WM_MIN(least, frontier->nodes[i].bound);
    return least;
}

void wm_frontier_list(wm_frontier *frontier, wm_state_pass *pass)
{
    WM_STATE_VALUE(pass, frontier->capacity);
    WM_STATE_VALUE(pass, frontier->heaped);
    WM_STATE_VALUE(pass, frontier->stacked);
    WM_STATE_VALUE(pass, frontier->freed_count);
    WM_STATE_VALUE(pass, frontier->used);
    wm_open_node *stack = frontier->nodes + frontier->capacity - frontier->stacked;
    wm_state_host(pass, frontier->nodes, (size_t)frontier->heaped * sizeof *frontier->nodes);
    wm_state_host(pass, stack, (size_t)frontier->stacked * sizeof *stack);
    wm_state_host(pass, frontier->freed, (size_t)frontier->freed_count * sizeof *frontier->freed);
}
