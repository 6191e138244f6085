/* The nodes that wait, and the free slots of the pool. The nodes themselves stay on the device.
 *
 * The least bound goes first, which raises the bound of the whole search. Nodes that are dived into go before any of
 * those, latest first: a dive finds tours, and needs few slots. */
#pragma once

#include "compute/run/checkpoint.h"

#include <stdint.h>

typedef struct {
    int64_t bound;
    int32_t slot, depth;
} wm_open_node;

typedef struct {
    int capacity;
    wm_open_node *nodes; /* a heap from the start, and a stack of dives from the end */
    int heaped, stacked;
    int32_t *freed;
    int freed_count, used; /* slots from `used` on have never been taken */
} wm_frontier;

wm_status wm_frontier_open(wm_frontier *frontier, int most_slots, wm_arena *arena, wm_error *err);

/* Empties it, for a pool of `capacity` slots. */
void wm_frontier_reset(wm_frontier *frontier, int capacity);

static inline int wm_frontier_room(const wm_frontier *frontier)
{
    return frontier->capacity - frontier->used + frontier->freed_count;
}

static inline int wm_frontier_size(const wm_frontier *frontier)
{
    return frontier->heaped + frontier->stacked;
}

int wm_frontier_take_slot(wm_frontier *frontier);
void wm_frontier_free_slot(wm_frontier *frontier, int slot);

/* Once half the pool waits in order of bound, every node is a dive. */
void wm_frontier_push(wm_frontier *frontier, wm_open_node node, bool dive);
wm_open_node wm_frontier_pop(wm_frontier *frontier);

/* INT64_MAX if none waits. */
int64_t wm_frontier_least_bound(const wm_frontier *frontier);

/* Lists it for a checkpoint. */
void wm_frontier_list(wm_frontier *frontier, wm_state_pass *pass);
