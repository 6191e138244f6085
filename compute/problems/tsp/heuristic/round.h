/* A round of trials: what improve.c and the two devices share.
 *
 * A trial (trial.h) tries one move or kick on a private view of the tour, and reports an improvement if the result is
 * no longer. The tour itself is frozen during the round; afterwards the host applies the improvements (splice.h). A
 * trial's random numbers come from the seed and its own number, so a round gives the same result however its trials are
 * shared out.
 *
 * An edge weighs its cost plus its ends' penalties. That adds the same to every tour, but makes the gain of a partial
 * move a far better guide. */
#pragma once

#include "compute/problems/tsp/graph.h"
#include "compute/routing/random.h"

enum { WM_MOST_NEIGHBOURS = 12, WM_KICK_CUTS = 4, WM_MOST_PIECES = 256, WM_GPU_ROUND_TRIALS = 4096 };

#define WM_FIXED_LEG (INT64_MIN / 4) /* the weight of a fixed edge: no move that removes it can gain */

/* The types of sequential k-opt moves.
 *
 * A move of k cuts removes the edges (t0, t1), (t2, t3) and so on, and adds (t1, t2), (t3, t4) and at last one back to
 * t0. Going round the tour from t1 and away from t0, each new cut falls somewhere among the earlier ones, and faces one
 * way or the other. That is the move's type. It alone decides whether the move leaves one cycle, so that is looked up
 * in a table. */
enum { WM_MOST_CUTS = 5, WM_MOVE_TYPES = 1 + 2 + 8 + 48 + 384 };

typedef struct {
    uint8_t cuts, cycles;
    uint16_t first_child; /* the types with one more cut follow it, by wm_move_type_child */
    struct {
        uint8_t from, to; /* as indices of t */
        bool forwards;
    } segments[WM_MOST_CUTS]; /* of the new tour, in order, if it is one cycle */
} wm_move_type;

/* Type 0 is that of the first cut alone. `rank` counts the cuts, other than the first, that come before the new one.
 * It is `ahead` if its second vertex follows its first. */
WM_SHARED int wm_move_type_child(const wm_move_type *type, int rank, int ahead)
{
    return type->first_child + 2 * rank + ahead;
}

void wm_move_types_list(wm_move_type move_types[WM_MOVE_TYPES]);

/* A tour, as arrays. A leg is the tour edge from one position to the next. */
typedef struct {
    int32_t *vertex;   /* at each position */
    int32_t *position; /* of each vertex */
    int64_t *leg;      /* the weight from each position to the next */
} wm_cycle;

/* An edge that an improvement adds, and the ends of the removed legs that it joins. The leg from position p has the
 * ends 2p, where it starts, and 2p + 1. */
typedef struct {
    int64_t weight;
    int32_t ends[2], vertices[2];
} wm_added_edge;

typedef struct {
    int64_t gain;
    int32_t trial, first_added, added_count;
} wm_improvement;

typedef struct {
    int32_t improvements, added_edges;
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
    const wm_near *neighbours; /* WM_MOST_NEIGHBOURS for each vertex, lightest first; unused ones weigh WM_UNWANTED */
    const wm_move_type *move_types;
    wm_cycle tour;
    uint8_t *owners; /* for each team, `owner_pitch` zeros: see trial_tour.h. A trial leaves them zero */
    size_t owner_pitch;
    int teams;

    int trials;
    wm_trial_kind kind;
    const int32_t *starts; /* one vertex for each descent, or WM_KICK_CUTS for each aimed kick */
    uint64_t seed;         /* of a round of random kicks */

    wm_round_counts *counts;      /* starts at zero */
    wm_improvement *improvements; /* in any order */
    wm_added_edge *added_edges;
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
