/* The direct sum on the CPU, with each pair once. Tiles meet in rounds in which each has one partner, so threads never
 * share a tile, and every body's sum has one order. */
#include "compute/cpu/parallel.h"
#include "compute/cpu/simd.h"
#include "compute/problems/nbody/bodies.h"

#include <string.h>

enum { TILE = 256, SLICE_MEETINGS = 256 };

typedef int64_t quad_mask __attribute__((vector_size(32), may_alias));

typedef struct {
    const wm_run *run;
    wm_bodies b;
    int tiles, round;
    int first; /* of the round's meetings that are still to come. This and `round` are 0 between evaluations */
} tournament;

/* What a tile's bodies gain. Its rows are not a whole number of pages apart, which would confuse loads with stores. */
typedef double tile_field[WM_FIELD_PARTS][TILE + 8];

WM_INLINE void gaps_to(const wm_bodies *b, const wm_point_mass *own, int j, wm_quad *d)
{
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++)
        d[axis] = WM_QUAD_AT(b->x + axis * b->pitch + j) - own->x[axis];
}

/* 1 / r between a body and the four from `j`; 0 where r is. */
WM_INLINE void invert(const wm_bodies *b, const wm_point_mass *own, int j, double *inverses)
{
    wm_quad d[WM_AXES], root;
    gaps_to(b, own, j, d);
    const wm_quad squared = (d[0] * d[0] + b->softening_squared) + (d[1] * d[1] + d[2] * d[2]);
    wm_quad_root(&root, &squared);
    WM_QUAD_AT(inverses) = (wm_quad)((quad_mask)(1 / root) & (squared > 0));
}

WM_INLINE void add_pairs(const wm_bodies *b, const wm_point_mass *own, int j, const double *inverses, wm_quad *sums,
                         tile_field theirs, int at)
{
    wm_quad d[WM_AXES];
    gaps_to(b, own, j, d);
    const wm_quad inverse = WM_QUAD_AT(inverses), square = inverse * inverse;
    const wm_quad depth = WM_QUAD_AT(b->mass + j) * inverse, their_depth = own->mass * inverse;
    const wm_quad pull = depth * square, their_pull = their_depth * square;
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++) {
        sums[axis] += pull * d[axis];
        WM_QUAD_AT(&theirs[axis][at]) -= their_pull * d[axis];
    }
    sums[WM_DEPTH] += depth;
    WM_QUAD_AT(&theirs[WM_DEPTH][at]) += their_depth;
}

/* A root and a division take long, so those of the next body are begun while this one's sums are made. */
static void meet(const wm_bodies *shared, int first_tile, int second_tile)
{
    const wm_bodies b = *shared;
    const int start = second_tile * TILE, count = WM_MIN(TILE, b.count - start), padded = WM_ROUND_UP(count, 4);
    const int first = first_tile * TILE, end = WM_MIN(first + TILE, start + count - 1);
    _Alignas(64) tile_field theirs;
    _Alignas(64) double inverses[TILE];
    wm_point_mass next = wm_body_at(&b, (size_t)first);
    for (int at = 0; at < padded; at += 4) {
        invert(&b, &next, start + at, inverses + at);
        for (int part = 0; part < WM_FIELD_PARTS; part++)
            WM_QUAD_AT(&theirs[part][at]) = (wm_quad){0};
    }
    for (int i = first; i < end; i++) {
        const wm_point_mass own = next;
        const int later = WM_MAX(i + 1 - start, 0);
        next = wm_body_at(&b, (size_t)i + 1);
        const quad_mask lanes = {0, 1, 2, 3};
        *(quad_mask *)(inverses + (later & ~3)) &= lanes >= later % 4;
        *(quad_mask *)(inverses + padded - 4) &= lanes < count - (padded - 4);
        wm_quad sums[WM_FIELD_PARTS] = {0};
        for (int at = later & ~3; at < padded; at += 4) {
            add_pairs(&b, &own, start + at, inverses + at, sums, theirs, at);
            invert(&b, &next, start + at, inverses + at);
        }
        for (size_t part = 0; part < WM_FIELD_PARTS; part++)
            b.field[part * b.pitch + (size_t)i] += WM_QUAD_SUM(sums[part]);
    }
    for (size_t part = 0; part < WM_FIELD_PARTS; part++)
        for (int at = 0; at < count; at++)
            b.field[part * b.pitch + (size_t)(start + at)] += theirs[part][at];
}

/* In round r, tiles meet whose numbers add up to r, modulo their count. */
static void take_meeting(void *context, size_t index, int thread)
{
    const tournament *t = context;
    const int tile = t->first + (int)index, partner = (t->round - tile + t->tiles) % t->tiles;
    if (tile <= partner && !wm_run_stopping(t->run))
        meet(&t->b, tile, partner);
}

static wm_status open_direct(wm_run *run, const wm_bodies *bodies, void **work, wm_error *err)
{
    tournament *t = NULL;
    WM_TRY_ALLOC(&run->arena, t, 1, err);
    *t = (tournament){run, *bodies, WM_CEIL_DIV(bodies->count, TILE)};
    *work = t;
    return WM_OK;
}

static wm_status evaluate(wm_run *run, void *work, const wm_field_stage *stage, wm_error *err)
{
    tournament *t = work;
    if (t->round == 0 && t->first == 0)
        memset(t->b.field, 0, WM_FIELD_PARTS * t->b.pitch * sizeof(double));
    if (t->tiles == 1) {
        meet(&t->b, 0, 0);
        return wm_run_check_stop(run, err);
    }
    while (t->round < t->tiles) {
        const int left = t->tiles - t->first, threads = wm_run_threads(run, left * (TILE * TILE * 0.5e-9));
        const int count = WM_MIN(left, SLICE_MEETINGS * threads);
        wm_parallel_for(threads, (size_t)count, take_meeting, t);
        t->round += count == left;
        t->first = count == left ? 0 : t->first + count;
        WM_TRY(wm_field_checkpoint(run, stage, (double)t->round / t->tiles, err));
    }
    t->round = 0;
    return WM_OK;
}

static void list_state(void *work, wm_state_pass *pass)
{
    tournament *t = work;
    WM_STATE_VALUE(pass, t->round);
    WM_STATE_VALUE(pass, t->first);
}

const wm_gravity_ops WM_SIMD_NAME(wm_direct) = {open_direct, evaluate, list_state, wm_move_cpu};
