/* A round of trials against one frozen tour: what its driver and the two devices share.
 *
 * A trial changes nothing that another can see, and its random numbers come from the seed and its own number. So a
 * round gives the same winners however its trials are shared out. Edges weigh their cost and their ends' penalties,
 * which changes no tour's rank, and makes partial gains a far better guide. */
#pragma once

#include "compute/problems/tsp/local/shapes.h"
#include "compute/problems/tsp/nearest.h"
#include "compute/routing/random.h"

enum { WM_CHOICES_EACH = 12, WM_KICK_CUTS = 4, WM_MOST_PIECES = 256, WM_GPU_ROUND_TRIALS = 4096 };

#define WM_FIXED_LEG (INT64_MIN / 4) /* the weight of a fixed edge: no move that removes it can gain */

typedef struct {
    int32_t *vertex;   /* at each position */
    int32_t *position; /* of each vertex */
    int64_t *leg;      /* the weight from each position to the next */
} wm_cycle;

/* An edge that a winner adds. The leg from position p has two ends: 2p, where it starts, and 2p + 1. */
typedef struct {
    int64_t weight;
    int32_t ends[2], vertices[2];
} wm_join;

typedef struct {
    int64_t gain;
    int32_t trial, first_join, join_count;
} wm_winner;

typedef struct {
    int32_t winners, joins;
} wm_round_counts;

/* A run of the old tour, and where it goes in the new one. It may pass the old tour's last position. */
typedef struct {
    int32_t first, step, offset, length;
    int64_t link; /* the weight from its end to the next run */
} wm_stretch;

typedef enum {
    WM_DESCENT,     /* a Lin-Kernighan move from a given vertex */
    WM_RANDOM_KICK, /* a double bridge along a random walk, and moves that repair it */
    WM_AIMED_KICK,  /* the same, but it cuts the longer tour edge at each of four given vertices */
} wm_trial_kind;

/* On the device. */
typedef struct {
    wm_space space;
    const int64_t *penalty;
    const wm_near *choices; /* WM_CHOICES_EACH for each vertex, lightest first; unused ones weigh WM_UNWANTED */
    const wm_shape *shapes;
    wm_cycle tour;
    uint8_t *owners; /* `owner_pitch` zeros for each team, which each trial leaves as it found them */
    size_t owner_pitch;
    int teams;

    int trials;
    wm_trial_kind kind;
    const int32_t *starts; /* one vertex for each descent, or WM_KICK_CUTS for each aimed kick */
    uint64_t seed;         /* of a round of random kicks */

    wm_round_counts *counts; /* starts at zero */
    wm_winner *winners;      /* in any order */
    wm_join *joins;
} wm_round;

typedef struct {
    wm_cycle from, to;
    int vertices, count;
    const wm_stretch *stretches;
} wm_rewrite;

/* On a GPU these only queue the work. */
typedef struct {
    wm_status (*run_trials)(wm_run *run, const wm_round *round, wm_error *err);
    wm_status (*rewrite)(wm_run *run, const wm_rewrite *rewrite, wm_error *err);
    int widened_trials; /* a device with warps to spare takes wider rounds, of up to this many trials; 0 for none */
} wm_round_ops;

WM_SIMD_DECLARE(wm_round_ops, wm_round_cpu);
extern const wm_round_ops wm_round_cuda;

WM_SHARED int64_t wm_leg_weight(const wm_space *space, const int64_t *penalty, int u, int v)
{
    return wm_space_cost(space, u, v) + penalty[u] + penalty[v];
}

/* `i` is from -count to twice count less 1. */
WM_SHARED int wm_wrapped(int i, int count)
{
    return i + (i < 0 ? count : 0) - (i >= count ? count : 0);
}

/* Copies the `i`th vertex of a stretch. */
WM_SHARED void wm_rewrite_vertex(const wm_rewrite *r, const wm_stretch *s, int i)
{
    const int from = wm_wrapped(s->first + i * s->step, r->vertices), to = s->offset + i, vertex = r->from.vertex[from];
    r->to.vertex[to] = vertex;
    r->to.position[vertex] = to;
    r->to.leg[to] = i == s->length - 1 ? s->link : r->from.leg[wm_wrapped(from - (s->step < 0), r->vertices)];
}
