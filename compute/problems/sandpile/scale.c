#include "compute/problems/sandpile/scale.h"

#include <math.h>

enum { STRETCH_TAPS = 4, SHRINK_TAPS = 6 };

/* The cells along one axis that a cell of the other pile is made from. */
typedef struct {
    int cells[SHRINK_TAPS];
    double weights[SHRINK_TAPS];
} taps;

typedef taps taps_maker(wm_pile_axis from, wm_pile_axis to, int index);

double wm_pile_ratio(wm_pile_axis fine, wm_pile_axis coarse)
{
    return (fine.full + 1.0) / (coarse.full + 1.0);
}

/* Where a kept cell of `to` lies along `from`, whose sinks are at 0 and at one more than its cells. */
static double place_in(wm_pile_axis from, wm_pile_axis to, int index)
{
    return (to.full - to.kept + index + 1) * wm_pile_ratio(from, to);
}

/* A cubic B-spline, whose second differences are those of the coarse cells, smoothed. Beyond a sink the field goes on
 * as its own negative. */
static taps stretch_taps(wm_pile_axis from, wm_pile_axis to, int index)
{
    const double place = place_in(from, to, index), t = place - floor(place), s = 1 - t;
    taps made = {
        .weights = {s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6, t * t * t / 6}};
    for (int i = 0, sink = from.full + 1; i < STRETCH_TAPS; i++) {
        const int node = (int)place - 1 + i, inside = node < 0 ? -node : node > sink ? 2 * sink - node : node;
        const bool on_sink = inside == 0 || inside == sink;
        made.weights[i] *= on_sink ? 0 : inside == node ? 1 : -1;
        made.cells[i] = on_sink ? 0 : wm_pile_kept(from, inside - 1);
    }
    return made;
}

/* The share of a hat, from -1 to 1, that lies before `t`. */
static double hat_before(double t)
{
    const double outside = fmax(1 - fabs(t), 0);
    return t < 0 ? outside * outside / 2 : 1 - outside * outside / 2;
}

/* A coarse cell's hat, integrated over each fine cell. That keeps a heap's grains and centre, and a level grid level.
 */
static taps shrink_taps(wm_pile_axis from, wm_pile_axis to, int index)
{
    const double place = place_in(from, to, index), ratio = wm_pile_ratio(from, to);
    taps made;
    for (int i = 0; i < SHRINK_TAPS; i++) {
        const int node = (int)place - 2 + i;
        made.weights[i] = hat_before((node + 0.5 - place) / ratio) - hat_before((node - 0.5 - place) / ratio);
        made.cells[i] = wm_pile_kept(from, WM_MIN(WM_MAX(node, 1), from.full) - 1);
    }
    return made;
}

typedef struct {
    const wm_pile *source, *target;
    const double *from;
    double *to, factor;
    wm_pile_box box;
    taps_maker *make;
    taps *across;
    double *rows; /* one of the source's for each thread */
} transfer;

static inline __attribute__((always_inline)) void add_row(const transfer *t, int y, int count, int thread)
{
    const taps down = t->make(t->source->y, t->target->y, y);
    const double *from[SHRINK_TAPS];
    double *restrict row = t->rows + thread * t->source->pitch, *restrict to = t->to + y * t->target->pitch;
    for (int i = 0; i < count; i++)
        from[i] = t->from + down.cells[i] * t->source->pitch;
    for (int x = 0, end = t->source->x.kept; x < end; x++) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += down.weights[i] * from[i][x];
        row[x] = t->factor * sum;
    }
    for (int x = t->box.left; x < t->box.right; x++) {
        const taps *across = &t->across[x];
        double sum = to[x];
        for (int i = 0; i < count; i++)
            sum += across->weights[i] * row[across->cells[i]];
        to[x] = sum;
    }
}

static wm_status carry(wm_pile_job *job, transfer t, wm_band_work *work)
{
    wm_arena *arena = &job->run->arena;
    const wm_run_mark mark = wm_run_take_mark(job->run);
    const int threads = WM_MIN(job->run->max_threads, WM_CEIL_DIV(t.box.bottom - t.box.top, WM_BAND_ROWS));
    WM_TRY_ALLOC(arena, t.across, t.box.right, job->err);
    WM_TRY_ALLOC(arena, t.rows, threads * t.source->pitch, job->err);
    for (int x = t.box.left; x < t.box.right; x++)
        t.across[x] = t.make(t.source->x, t.target->x, x);
    return wm_run_release(job->run, mark, wm_pile_each_band(job, t.box, work, &t), job->err);
}

static void stretch_band(void *context, int top, int bottom, int thread)
{
    for (int y = top; y < bottom; y++)
        add_row(context, y, STRETCH_TAPS, thread);
}

wm_status wm_pile_stretch(wm_pile_job *job, const wm_pile *coarse, const double *from, double factor,
                          const wm_pile *fine, double *to, wm_pile_box box)
{
    return carry(job, (transfer){coarse, fine, from, to, factor, box, stretch_taps}, stretch_band);
}

/* The same for the same cell, and otherwise as good as random. */
static unsigned jitter(int y, int x)
{
    const unsigned mixed = ((unsigned)y << 16 | (unsigned)x) * 0x9E3779B1U;
    return (mixed ^ mixed >> 15) * 0x85EBCA6BU >> 30;
}

/* Averaging alone would mislead: calm heights settle into denser patterns than rough ones, and a dense grid does
 * nothing at all until some cell is unstable. So each coarse cell leans towards one of its fine cells, and is unstable
 * if that one is. What this and rounding take from a cell goes to the next. */
static void shrink_band(void *context, int top, int bottom, int thread)
{
    const transfer *t = context;
    for (int y = top; y < bottom; y++) {
        add_row(t, y, SHRINK_TAPS, thread);
        const taps down = shrink_taps(t->source->y, t->target->y, y);
        double *heights = t->to + y * t->target->pitch, owed = 0;
        for (int x = 0; x < t->box.right; x++) {
            const unsigned which = jitter(y, x);
            const double sample =
                t->from[down.cells[2 + which / 2] * t->source->pitch + t->across[x].cells[2 + which % 2]];
            const double mean = heights[x], wanted = mean + owed, lean = WM_MIN(WM_MAX(sample - mean, -1), 1);
            const double least = sample > 3 && owed > -4 ? 4 : 0,
                         most = sample <= 3 && mean < 3.001 && owed < 4 ? 3 : INFINITY;
            heights[x] = (double)(int64_t)(WM_MIN(WM_MAX(wanted + lean, least), most) + 0.5);
            owed = wanted - heights[x];
        }
    }
}

wm_status wm_pile_shrink(wm_pile_job *job, const wm_pile *fine, const wm_pile *coarse)
{
    return carry(job, (transfer){fine, coarse, fine->heights, coarse->heights, 1, wm_pile_whole(coarse), shrink_taps},
                 shrink_band);
}
