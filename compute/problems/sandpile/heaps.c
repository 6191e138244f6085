#include "compute/problems/sandpile/heaps.h"

#include "compute/grid/multigrid.h"
#include "compute/problems/sandpile/scale.h"

#include <math.h>

typedef struct {
    wm_pile_box box;
    double peak;
} found_heaps;

typedef struct {
    const wm_pile *pile;
    found_heaps *found; /* by each thread */
} search;

static double height_after(const wm_pile *pile, int y, int x)
{
    const ptrdiff_t at = y * pile->pitch + x;
    return pile->heights[at] + wm_pile_gain(pile->odometer + at, pile->pitch);
}

static void search_band(void *context, int top, int bottom, int thread)
{
    const search *s = context;
    found_heaps found = s->found[thread];
    for (int y = top; y < bottom; y++) {
        for (int x = 0; x < s->pile->x.kept; x++) {
            const double size = fabs(height_after(s->pile, y, x));
            if (size > WM_HEAP_GRAINS) {
                wm_pile_box_add(&found.box, (wm_pile_box){y, x, y + 1, x + 1});
                found.peak = WM_MAX(found.peak, size);
            }
        }
    }
    s->found[thread] = found;
}

static wm_status find_heaps(wm_pile_job *job, const wm_pile *pile, found_heaps *all)
{
    search s = {pile};
    *all = (found_heaps){wm_pile_no_box(), 0};
    const int threads = WM_MIN(job->run->max_threads, WM_CEIL_DIV(pile->y.kept, WM_BAND_ROWS));
    WM_TRY_ALLOC(&job->run->arena, s.found, threads, job->err);
    for (int thread = 0; thread < threads; thread++)
        s.found[thread] = *all;
    wm_pile_reflect(pile);
    WM_TRY(wm_pile_each_band(job, wm_pile_whole(pile), search_band, &s));
    for (int thread = 0; thread < threads; thread++) {
        wm_pile_box_add(&all->box, s.found[thread].box);
        all->peak = WM_MAX(all->peak, s.found[thread].peak);
    }
    return WM_OK;
}

/* Multigrid's rows or columns: those of the box, and a held one at each end. It has mirrors only through cells, so at
 * the other kind it takes both halves. */
typedef struct {
    int first, count;
    bool insulated;
} span;

static span span_of(wm_pile_axis axis, int begin, int end)
{
    const wm_pile_edge edge = begin == 0 ? axis.edge : WM_EDGE_SINK;
    const int first = edge == WM_EDGE_THROUGH ? 0 : edge == WM_EDGE_BESIDE ? -end - 1 : begin - 1;
    return (span){first, end + 1 - first, edge == WM_EDGE_THROUGH};
}

static wm_status correct_box(wm_pile_job *job, const wm_pile *coarse, const wm_pile *fine, found_heaps heaps)
{
    const wm_pile_box box = heaps.box;
    const span down = span_of(fine->y, box.top, box.bottom), across = span_of(fine->x, box.left, box.right);
    double *density = NULL, *excess = wm_arena_zeros(&job->run->arena, (size_t)down.count * (size_t)across.count,
                                                     sizeof *excess, job->err);
    const wm_pile rows = {.y.kept = box.bottom, .x = fine->x, .pitch = fine->pitch};
    if (!excess)
        return WM_UNAVAILABLE;
    WM_TRY(wm_pile_new_array(job, &rows, &density));
    WM_TRY(wm_pile_stretch(job, coarse, coarse->heights, 1, fine, density, box));
    for (ptrdiff_t i = !down.insulated; i + 1 < down.count; i++) {
        if (i % WM_BAND_ROWS == 0)
            WM_TRY(wm_run_yield(job->run, job->err));
        for (int j = !across.insulated; j + 1 < across.count; j++) {
            const int y = wm_pile_fold(fine->y, down.first + (int)i), x = wm_pile_fold(fine->x, across.first + j);
            excess[i * across.count + j] = height_after(fine, y, x) - density[y * fine->pitch + x];
        }
    }

    const wm_relax_problem problem = {.rows = (size_t)down.count,
                                      .columns = (size_t)across.count,
                                      .source = excess,
                                      .source_factor = 1,
                                      .outer = job->stage};
    const wm_relax_goal goal = {.max_iterations = 20,
                                .tolerance = fmax(1 / (heaps.peak * WM_MIN(down.count, across.count)), 1e-14)};
    wm_relax_outcome outcome;
    WM_TRY(wm_multigrid(job->run, &problem, down.insulated * WM_TOP | across.insulated * WM_LEFT, goal, &outcome,
                        job->err));
    for (ptrdiff_t y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            fine->odometer[y * fine->pitch + x] +=
                outcome.fields[0][(y - down.first) * across.count + x - across.first];
    return WM_OK;
}

/* The error falls with the square of the distance. This far out it is small beside the radius of the heap's spread. */
int wm_heaps_margin(double grains)
{
    return 4 + (int)(1.5 * sqrt(sqrt(grains)));
}

wm_status wm_heaps_correct(wm_pile_job *job, const wm_pile *coarse, const wm_pile *fine)
{
    found_heaps heaps;
    WM_TRY(find_heaps(job, fine, &heaps));
    if (heaps.peak == 0)
        return WM_OK;

    heaps.box = wm_pile_around(fine, heaps.box, wm_heaps_margin(heaps.peak));

    /* Multigrid's memory goes when it is done, and its progress is not the job's. */
    wm_run *run = job->run;
    const wm_run_mark mark = wm_run_take_mark(run);
    run->holds_progress = true;
    const wm_status status = correct_box(job, coarse, fine, heaps);
    run->holds_progress = false;
    return wm_run_release(run, mark, status, job->err);
}
