#include "compute/problems/sandpile/stabilise.h"

#include "compute/problems/sandpile/heaps.h"
#include "compute/problems/sandpile/scale.h"
#include "compute/problems/sandpile/topple.h"

#include <math.h>
#include <stdatomic.h>

enum { MOST_LEVELS = 16, LEAST_SHRUNK_SIDE = 6 };

/* Patterns that a small pile has no room for make a large one denser, so a stretched odometer tends to be too high: by
 * about this many times what it was a level down. */
static const double overshoot_growth[] = {[WM_PILE_GRID] = 3.7, [WM_PILE_HEAP] = 3.7, [WM_PILE_IDENTITY] = 2.7};

/* A margin is taken off a guess to be safe: this share of the toppled region's side. Sweeps are about in proportion to
 * it. A guess that is still too high is seldom so by much, so the second try takes less, and later ones more. */
static const double MARGIN_SHARE = 0.3, SECOND_MARGIN = 0.6, LATER_MARGINS = 3;

/* The margin tapers off within this share of the side from a sink, where a step would pile up grains, to a small one.
 */
static const double TAPER_SHARE = 0.125, LEAST_STEP = 2, STEP_SHARE = 0.1, MOST_STEP = 12;

/* Of a pile's time, what goes on the smaller ones. */
static const double COARSER_SHARE = 0.15;

typedef struct {
    wm_pile pile;
    double *overshoot; /* of the stretched guess, where it was too high; until the pile is stable, that guess itself */
    double toppled;    /* the share of its cells that have toppled */
} level;

typedef struct {
    wm_pile_job *job;
    wm_pile_kind kind;
    wm_toppler toppler;
    uint32_t *guessed; /* the low bits of each cell's odometer before it was toppled */
    level *now;
    double margin, *tapers;
    atomic_size_t count;
} climb;

static double taper(const wm_pile *pile, wm_pile_axis axis, int index)
{
    const int distance = WM_MIN(axis.kept - index, axis.edge == WM_EDGE_SINK ? index + 1 : axis.kept);
    const double short_of = fmax(1 - distance / (TAPER_SHARE * WM_MIN(pile->y.full, pile->x.full)), 0);
    return 1 - short_of * short_of;
}

static void lower_band(void *context, int top, int bottom, int thread)
{
    const climb *c = context;
    const wm_pile *pile = &c->now->pile;
    const double margin = c->margin, step = fmin(LEAST_STEP + STEP_SHARE * margin, MOST_STEP);
    const double least = c->kind == WM_PILE_IDENTITY ? -INFINITY : 0;
    for (int y = top; y < bottom; y++) {
        const double down = taper(pile, pile->y, y);
        double *restrict odometer = pile->odometer + y * pile->pitch;
        for (int x = 0; x < pile->x.kept; x++) {
            /* Adding this rounds to a whole number, in a way that vectorises. */
            const double whole = (odometer[x] - step - margin * WM_MIN(down, c->tapers[x]) + 0x1.8p52) - 0x1.8p52;
            odometer[x] = WM_MAX(whole, least);
        }
    }
}

static void mirror_band(void *context, int top, int bottom, int thread)
{
    const wm_pile *pile = context;
    for (int x = top + 1; x < pile->x.kept; x++)
        for (int y = top; y < WM_MIN(bottom, x); y++)
            pile->odometer[y * pile->pitch + x] = pile->odometer[x * pile->pitch + y];
}

static void note_band(void *context, int top, int bottom, int thread)
{
    const climb *c = context;
    const wm_pile *pile = &c->now->pile;
    for (ptrdiff_t y = top, columns = pile->x.kept; y < bottom; y++)
        for (ptrdiff_t x = 0; x < columns; x++)
            c->guessed[y * columns + x] = (uint32_t)(int64_t)pile->odometer[y * pile->pitch + x];
}

/* Counts the cells that the guess had toppled and that have not toppled since. */
static void doubt_band(void *context, int top, int bottom, int thread)
{
    climb *c = context;
    const wm_pile *pile = &c->now->pile;
    const bool floored = c->kind != WM_PILE_IDENTITY;
    size_t count = 0;
    for (ptrdiff_t y = top, columns = pile->x.kept; y < bottom; y++) {
        for (ptrdiff_t x = 0; x < columns; x++) {
            const int64_t times = (int64_t)pile->odometer[y * pile->pitch + x];
            count += (uint32_t)times == c->guessed[y * columns + x] && (times != 0 || !floored);
        }
    }
    c->count += count;
}

/* Lowers the odometer, which the heights do not yet include, and topples from there until the answer is proven. */
static wm_status settle(climb *c)
{
    wm_pile *pile = &c->now->pile;
    const wm_pile_box whole = wm_pile_whole(pile);
    const bool diagonal = wm_pile_is_diagonal(pile, whole);
    for (int x = 0; x < pile->x.kept; x++)
        c->tapers[x] = taper(pile, pile->x, x);
    for (int tries = 0;; c->margin *= tries++ ? LATER_MARGINS : SECOND_MARGIN) {
        WM_TRY(wm_pile_each_band(c->job, whole, lower_band, c));
        if (diagonal)
            WM_TRY(wm_pile_each_band(c->job, whole, mirror_band, pile));
        WM_TRY(wm_pile_apply(c->job, pile, 1));
        WM_TRY(wm_untopple(c->job, &c->toppler, pile));
        WM_TRY(wm_pile_each_band(c->job, whole, note_band, c));
        WM_TRY(wm_topple(c->job, &c->toppler, pile));
        c->count = 0;
        WM_TRY(wm_pile_each_band(c->job, whole, doubt_band, c));
        if (c->count == 0)
            return WM_OK;
        WM_TRY(wm_pile_apply(c->job, pile, -1));
    }
}

static void keep_band(void *context, int top, int bottom, int thread)
{
    const level *l = context;
    for (ptrdiff_t at = top * l->pile.pitch; at < bottom * l->pile.pitch; at++)
        l->overshoot[at] = l->pile.odometer[at];
}

static wm_status guess(climb *c, const level *coarse)
{
    level *l = c->now;
    const wm_pile *from = &coarse->pile, *pile = &l->pile;
    const wm_pile_box whole = wm_pile_whole(pile);
    const double area = wm_pile_ratio(pile->y, from->y) * wm_pile_ratio(pile->x, from->x);
    WM_TRY(wm_pile_stretch(c->job, from, from->odometer, area, pile, pile->odometer, whole));
    if (c->kind != WM_PILE_IDENTITY)
        WM_TRY(wm_heaps_correct(c->job, from, pile));
    if (l->overshoot)
        WM_TRY(wm_pile_each_band(c->job, whole, keep_band, l));
    if (coarse->overshoot)
        WM_TRY(
            wm_pile_stretch(c->job, from, coarse->overshoot, -overshoot_growth[c->kind], pile, pile->odometer, whole));
    const double side = sqrt(coarse->toppled * pile->y.full * pile->x.full);
    c->margin = 1 + MARGIN_SHARE * fmin(side, WM_MIN(pile->y.full, pile->x.full));
    return WM_OK;
}

static void review_band(void *context, int top, int bottom, int thread)
{
    climb *c = context;
    const level *l = c->now;
    size_t toppled = 0;
    for (int y = top; y < bottom; y++) {
        for (ptrdiff_t at = y * l->pile.pitch, end = at + l->pile.x.kept; at < end; at++) {
            toppled += l->pile.odometer[at] != 0;
            l->overshoot[at] = WM_MAX(l->overshoot[at] - l->pile.odometer[at], 0);
        }
    }
    c->count += toppled;
}

static wm_status review(climb *c)
{
    level *l = c->now;
    c->count = 0;
    WM_TRY(wm_pile_each_band(c->job, wm_pile_whole(&l->pile), review_band, c));
    l->toppled = (double)c->count / l->pile.y.kept / l->pile.x.kept;
    return WM_OK;
}

/* A heap must stay on a cell, so its pile keeps an odd side. */
static wm_pile_axis halved(wm_pile_axis axis, wm_pile_kind kind)
{
    return wm_pile_axis_of(axis.full / 2 | (kind == WM_PILE_HEAP), axis.edge != WM_EDGE_SINK);
}

static wm_status shrink(climb *c, const wm_pile *fine, level *coarse)
{
    wm_pile *pile = &coarse->pile;
    WM_TRY(wm_pile_open(c->job, pile, halved(fine->y, c->kind), halved(fine->x, c->kind)));
    if (c->kind == WM_PILE_HEAP)
        pile->heights[0] = round(fine->heights[0] / pow(wm_pile_ratio(fine->x, pile->x), 2));
    else if (c->kind == WM_PILE_GRID)
        WM_TRY(wm_pile_shrink(c->job, fine, pile));
    return wm_pile_new_array(c->job, pile, &coarse->overshoot);
}

int64_t wm_usual_sweeps(wm_pile_axis y, wm_pile_axis x, wm_pile_kind kind)
{
    return (int64_t)WM_MIN(y.full, x.full) * (kind == WM_PILE_IDENTITY ? 4 : 20);
}

wm_status wm_stabilise(wm_pile_job *job, const wm_pile *pile, wm_pile_kind kind)
{
    climb c = {job, kind, .margin = 1};
    level levels[MOST_LEVELS] = {{*pile}};
    int last = 0;
    WM_TRY(wm_toppler_open(job, &c.toppler, pile));
    WM_TRY_ALLOC(&job->run->arena, c.guessed, (size_t)pile->y.kept * (size_t)pile->x.kept, job->err);
    WM_TRY_ALLOC(&job->run->arena, c.tapers, pile->x.kept, job->err);
    for (; WM_MIN(levels[last].pile.y.full, levels[last].pile.x.full) >= LEAST_SHRUNK_SIDE; last++)
        WM_TRY(shrink(&c, &levels[last].pile, &levels[last + 1]));

    for (int i = last; i >= 0; i--) {
        c.now = &levels[i];
        job->level.from = pow(COARSER_SHARE, i + 1);
        job->level.to = pow(COARSER_SHARE, i);
        job->level.began = job->sweeps;
        job->level.usual = wm_usual_sweeps(c.now->pile.y, c.now->pile.x, kind);
        if (i < last)
            WM_TRY(guess(&c, &levels[i + 1]));
        WM_TRY(settle(&c));
        if (i > 0)
            WM_TRY(review(&c));
    }
    return WM_OK;
}
