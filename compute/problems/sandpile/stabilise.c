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

/* What is being done to the present level. It is lowered between the first two, and reviewed after the last. */
typedef enum { GUESSING, UNTOPPLING, TOPPLING } phase;

typedef struct {
    wm_pile_job *job;
    wm_pile_kind kind;
    wm_toppler toppler;
    level levels[MOST_LEVELS]; /* the finest first */
    level *now;
    phase phase;
    int tries;         /* at this level, that have failed */
    uint32_t *guessed; /* the low bits of each cell's odometer before it was toppled */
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

/* Lowers the odometer, which the heights do not yet include, and topples from there until the answer is proven. A
 * restored level has been lowered already. */
static wm_status settle(climb *c)
{
    wm_pile *pile = &c->now->pile;
    const wm_pile_box whole = wm_pile_whole(pile);
    bool diagonal = false;
    WM_TRY(wm_pile_is_diagonal(c->job, pile, whole, &diagonal));
    for (int x = 0; x < pile->x.kept; x++)
        c->tapers[x] = taper(pile, pile->x, x);
    for (;; c->margin *= c->tries++ ? LATER_MARGINS : SECOND_MARGIN) {
        if (c->phase == GUESSING) {
            WM_TRY(wm_pile_each_band(c->job, whole, lower_band, c));
            if (diagonal)
                WM_TRY(wm_pile_each_band(c->job, whole, mirror_band, pile));
            c->phase = UNTOPPLING;
        }
        WM_TRY(wm_pile_apply(c->job, pile, 1));
        if (c->phase == UNTOPPLING) {
            WM_TRY(wm_untopple(c->job, &c->toppler, pile));
            WM_TRY(wm_pile_each_band(c->job, whole, note_band, c));
            c->phase = TOPPLING;
        }
        WM_TRY(wm_topple(c->job, &c->toppler, pile));
        c->phase = GUESSING;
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

/* One level is enough: the present one, or the coarser one while it is being guessed from. Its heights are not listed,
 * since they are those that it began with and what its odometer has added. Nor is the order of the work, which cannot
 * change the answer. */
static wm_status list_climb(void *context, wm_state_pass *pass, wm_error *err)
{
    climb *c = context;
    ptrdiff_t depth = c->now - c->levels;
    WM_STATE_VALUE(pass, c->job->sweeps);
    WM_STATE_VALUE(pass, c->job->level);
    WM_STATE_VALUE(pass, depth);
    c->now = c->levels + depth;
    WM_STATE_VALUE(pass, c->phase);
    WM_STATE_VALUE(pass, c->tries);
    WM_STATE_VALUE(pass, c->margin);
    level *l = c->now + (c->phase == GUESSING);
    WM_STATE_VALUE(pass, l->toppled);
    wm_pile_list_array(pass, &l->pile, l->pile.odometer);
    if (l->overshoot)
        wm_pile_list_array(pass, &l->pile, l->overshoot);
    if (c->phase == TOPPLING)
        wm_state_host(pass, c->guessed, (size_t)l->pile.y.kept * (size_t)l->pile.x.kept * sizeof *c->guessed);
    return WM_OK;
}

static void enter_level(climb *c, level *l)
{
    wm_pile_job *job = c->job;
    const double depth = (double)(l - c->levels);
    c->now = l;
    c->tries = 0;
    job->level.from = pow(COARSER_SHARE, depth + 1);
    job->level.to = pow(COARSER_SHARE, depth);
    job->level.began = job->sweeps;
    job->level.usual = wm_usual_sweeps(l->pile.y, l->pile.x, c->kind);
}

/* From the coarsest level, or from where a checkpoint was made, to the finest. */
static wm_status climb_levels(climb *c, level *coarsest)
{
    wm_pile_job *job = c->job;
    if (wm_run_is_resuming(job->run)) {
        WM_TRY(wm_run_restore(job->run, job->stage, job->err));
        if (c->phase == GUESSING)
            WM_TRY(wm_pile_apply(job, &c->now[1].pile, 1));
    } else {
        enter_level(c, coarsest);
    }
    for (;;) {
        if (c->phase == GUESSING && c->now < coarsest)
            WM_TRY(guess(c, c->now + 1));
        WM_TRY(settle(c));
        if (c->now == c->levels)
            return WM_OK;
        WM_TRY(review(c));
        enter_level(c, c->now - 1);
        WM_TRY(wm_pile_checkpoint(job));
    }
}

wm_status wm_stabilise(wm_pile_job *job, const wm_pile *pile, wm_pile_kind kind)
{
    climb c = {job, kind, .levels = {{*pile}}, .margin = 1};
    level *last = c.now = c.levels;
    WM_TRY(wm_toppler_open(job, &c.toppler, pile));
    WM_TRY_ALLOC(&job->run->arena, c.guessed, (size_t)pile->y.kept * (size_t)pile->x.kept, job->err);
    WM_TRY_ALLOC(&job->run->arena, c.tapers, pile->x.kept, job->err);
    for (; WM_MIN(last->pile.y.full, last->pile.x.full) >= LEAST_SHRUNK_SIDE; last++)
        WM_TRY(shrink(&c, &last->pile, last + 1));

    const wm_state stage = {list_climb, &c};
    job->stage = &stage;
    const wm_status status = climb_levels(&c, last);
    job->stage = NULL;
    return status;
}
