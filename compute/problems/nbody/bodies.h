/* Bodies as both devices hold them, and the formulas that they share.
 *
 * Lengths and masses are scaled by powers of two, which changes no digit, so that no units overflow. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/checkpoint.h"

#include <math.h>

enum { WM_AXES = 3, WM_DEPTH = 3, WM_FIELD_PARTS = 4, WM_BODY_PADDING = 4 };

typedef struct {
    double x[WM_AXES], mass;
} wm_point_mass;

/* Each array has `pitch` places for each of its parts, and is in the memory of the run's device. */
typedef struct {
    int count;
    size_t pitch; /* an odd multiple of WM_BODY_PADDING, so that the parts fall in different cache sets */
    double *x, *v;
    const double *mass;
    double *field; /* the sums of m d / r^3 along each axis; then as part WM_DEPTH, that of m / r */
    double softening_squared, theta;
    double to_acceleration, half_dt, drift; /* from the field; and from a velocity to a step in `x` */
    bool *lost;                             /* set once a position is not finite */
} wm_bodies;

/* What an evaluation of the field is within: the state that it offers between its slices, and its share of the job. */
typedef struct {
    const wm_state *state;
    double from, to;
} wm_field_stage;

/* `done` is the share of the evaluation. */
static inline wm_status wm_field_checkpoint(wm_run *run, const wm_field_stage *stage, double done, wm_error *err)
{
    const wm_progress progress = {stage->from + (stage->to - stage->from) * done};
    return wm_run_checkpoint(run, stage->state, progress, err);
}

/* What each device supplies for each method. `work` is its own, and lives in the run. */
typedef struct {
    wm_status (*open)(wm_run *run, const wm_bodies *bodies, void **work, wm_error *err);

    /* Fills the field, or goes on filling it if `list` has restored an evaluation in progress. */
    wm_status (*evaluate)(wm_run *run, void *work, const wm_field_stage *stage, wm_error *err);

    /* The method's own part of the state, beside the bodies and their field. */
    void (*list)(void *work, wm_state_pass *pass);

    /* A kick of half a step, and if `drifts` then a drift of a whole one. */
    wm_status (*move)(wm_run *run, const wm_bodies *bodies, bool drifts, wm_error *err);

    /* Optional, for up to `most_leaping` bodies: takes whole steps by itself. */
    wm_status (*leap)(wm_run *run, void *work, int64_t steps, wm_error *err);
    int most_leaping;
} wm_gravity_ops;

WM_SIMD_DECLARE(wm_gravity_ops, wm_direct);
WM_SIMD_DECLARE(wm_gravity_ops, wm_tree);
extern const wm_gravity_ops wm_direct_cuda, wm_tree_cuda;

wm_status wm_move_cpu(wm_run *run, const wm_bodies *bodies, bool drifts, wm_error *err);
wm_status wm_move_cuda(wm_run *run, const wm_bodies *bodies, bool drifts, wm_error *err);

/* `at` is a body's place in any axis. */
WM_SHARED void wm_body_move(const wm_bodies *b, size_t at, bool drifts)
{
    b->v[at] += b->field[at] * b->to_acceleration * b->half_dt;
    if (!drifts)
        return;
    b->x[at] += b->v[at] * b->drift;
    if (!isfinite(b->x[at]))
        *b->lost = true;
}

WM_SHARED wm_point_mass wm_body_at(const wm_bodies *b, size_t i)
{
    const wm_point_mass body = {{b->x[i], b->x[b->pitch + i], b->x[2 * b->pitch + i]}, b->mass[i]};
    return body;
}

/* 1 / r, or 0 for a pair that is coincident and unsoftened. */
WM_SHARED double wm_inverse_distance(double squared)
{
#ifdef __CUDA_ARCH__
    return squared > 0 ? rsqrt(squared) : 0;
#else
    return squared > 0 ? 1 / sqrt(squared) : 0;
#endif
}

/* A GPU fuses, since it has no twin whose bits it must match. */
#ifdef __CUDA_ARCH__
#define WM_MUL_ADD(a, b, c) fma(static_cast<decltype((a) * (b))>(a), b, c)
#else
#define WM_MUL_ADD(a, b, c) ((a) * (b) + (c))
#endif

/* Adds the field of a point mass at `from`, as felt at `x`. */
WM_SHARED void wm_add_point(const double *from, double mass, const double *x, double softening_squared, double *field)
{
    const double d[] = {from[0] - x[0], from[1] - x[1], from[2] - x[2]};
    const double inverse =
        wm_inverse_distance(WM_MUL_ADD(d[0], d[0], WM_MUL_ADD(d[1], d[1], WM_MUL_ADD(d[2], d[2], softening_squared))));
    const double depth = mass * inverse, pull = depth * inverse * inverse;
    WM_UNROLL
    for (int axis = 0; axis < WM_AXES; axis++)
        field[axis] = WM_MUL_ADD(pull, d[axis], field[axis]);
    field[WM_DEPTH] += depth;
}
