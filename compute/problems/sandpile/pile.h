/* A sandpile on the host. Of a grid that is its own mirror image, only the half from the middle onwards is kept.
 *
 * Heights and odometers are whole numbers far below 2^53, so doubles hold them exactly. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/checkpoint.h"

/* What lies before the first row or column. After the last there is always a sink. */
typedef enum {
    WM_EDGE_SINK,
    WM_EDGE_THROUGH, /* a mirror through the first cell, so the second cell again */
    WM_EDGE_BESIDE,  /* a mirror beside the first cell, so that cell itself */
} wm_pile_edge;

typedef struct {
    int full, kept;
    wm_pile_edge edge;
} wm_pile_axis;

/* Each array points at the first kept cell, and has a ring of one cell round it. */
typedef struct {
    wm_pile_axis y, x;
    ptrdiff_t pitch;
    double *heights; /* the ring is minus infinity, and swallows grains */
    double *odometer;
} wm_pile;

typedef struct {
    int top, left, bottom, right; /* the last two are just outside */
} wm_pile_box;

/* What every stage of one job needs. */
typedef struct {
    wm_run *run;
    wm_error *err;
    int64_t sweeps;
    struct {
        double from, to;      /* the job's progress at its start and end */
        int64_t began, usual; /* the sweeps before it, and about how many it takes */
    } level;
    const wm_state *stage; /* the innermost that is open */
} wm_pile_job;

/* Reports progress, and offers a checkpoint of the open stages. Call it only after work that the checkpoint would keep,
 * so that a job gets on however often it is stopped. Fails once the job must stop. */
wm_status wm_pile_checkpoint(const wm_pile_job *job);

wm_pile_axis wm_pile_axis_of(int full, bool mirrored);

/* The kept cell that stands for one that is `index` from the first kept; and the same, counted in the whole grid. */
static inline int wm_pile_fold(wm_pile_axis axis, int index)
{
    return index >= 0 ? index : -index - (axis.edge == WM_EDGE_BESIDE);
}

static inline int wm_pile_kept(wm_pile_axis axis, int full_index)
{
    return wm_pile_fold(axis, full_index - (axis.full - axis.kept));
}

static inline wm_pile_box wm_pile_whole(const wm_pile *pile)
{
    const wm_pile_box box = {0, 0, pile->y.kept, pile->x.kept};
    return box;
}

static inline wm_pile_box wm_pile_no_box(void)
{
    const wm_pile_box box = {INT32_MAX, INT32_MAX, 0, 0};
    return box;
}

static inline void wm_pile_box_add(wm_pile_box *box, wm_pile_box other)
{
    box->top = WM_MIN(box->top, other.top);
    box->left = WM_MIN(box->left, other.left);
    box->bottom = WM_MAX(box->bottom, other.bottom);
    box->right = WM_MAX(box->right, other.right);
}

/* The box and `margin` round it, within the pile. It starts on an even row and column. */
wm_pile_box wm_pile_around(const wm_pile *pile, wm_pile_box box, int margin);

/* Its arrays start as zeros. */
wm_status wm_pile_open(wm_pile_job *job, wm_pile *pile, wm_pile_axis y, wm_pile_axis x);
wm_status wm_pile_new_array(wm_pile_job *job, const wm_pile *pile, double **array);

/* Lists such an array for a checkpoint. */
void wm_pile_list_array(wm_state_pass *pass, const wm_pile *pile, double *array);

enum { WM_BAND_ROWS = 16 };

/* Runs `work` over bands of the rows from `top` to `bottom`, on the job's threads. */
typedef void wm_band_work(void *context, int top, int bottom, int thread);
wm_status wm_pile_each_band(wm_pile_job *job, wm_pile_box box, wm_band_work *work, void *context);

/* Fills the odometer's ring where it is a mirror, as wm_pile_gain needs. */
void wm_pile_reflect(const wm_pile *pile);

/* The grains that a cell gains if every cell topples as often as its odometer says. */
static inline double wm_pile_gain(const double *odometer, ptrdiff_t pitch)
{
    return (odometer[-pitch] + odometer[pitch]) + (odometer[-1] + odometer[1]) - 4 * odometer[0];
}

/* Adds `sign` times those gains to the heights. */
wm_status wm_pile_apply(wm_pile_job *job, const wm_pile *pile, double sign);

/* Whether the box and its heights stay the same when rows and columns are exchanged. */
wm_status wm_pile_is_diagonal(wm_pile_job *job, const wm_pile *pile, wm_pile_box box, bool *is_diagonal);
