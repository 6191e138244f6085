/* Iterates a list of pixels in blocks of steps, with no test inside a block: an orbit that has escaped stays out, so it
 * shows at the block's end, and those few repeat the block with a test at every step. Between blocks the list is
 * compacted, so lanes stay full however uneven the counts are. */
#include "compute/core/clock.h"
#include "compute/cpu/simd.h"
#include "compute/problems/mandelbrot/orbits.h"

/* As many vectors as hide a step's latency and fit the registers. */
enum { UNTESTED_VECTORS = 6, TESTED_VECTORS = 3, FIRST_STEPS = 12 };

/* Steps of all pixels together between looks at the clock. A short list costs as much as one of the second length. */
enum { POLL_STEPS = 1 << 20, LEAST_COSTED_PIXELS = 32 };

WM_INLINE void step(wm_vec *x, wm_vec *y, wm_vec a, wm_vec b)
{
#ifdef WM_HAS_FUSED
    /* Doubling is exact, so fusing it changes no bit. */
    const wm_vec product = *x * *y;
    *x = (*x * *x - *y * *y) + a;
    *y = wm_vec_fused(product, (wm_vec){0} + 2, b);
#else
    WM_ORBIT_STEP(wm_vec, *x, *y, a, b);
#endif
}

static void step_untested(wm_orbits *o, int steps)
{
    const wm_orbit_list *l = &o->live;
    for (int at = 0; at < l->count; at += UNTESTED_VECTORS * WM_LANES) {
        wm_vec x[UNTESTED_VECTORS], y[UNTESTED_VECTORS];
        WM_UNROLL
        for (int v = 0; v < UNTESTED_VECTORS; v++) {
            x[v] = WM_VEC_AT(l->x + at + v * WM_LANES);
            y[v] = WM_VEC_AT(l->y + at + v * WM_LANES);
        }
        for (int s = 0; s < steps; s++) {
            __asm__("" ::: "memory"); /* `a` and `b` stay in memory, and leave the registers to the orbits */
            WM_UNROLL
            for (int v = 0; v < UNTESTED_VECTORS; v++)
                step(&x[v], &y[v], WM_VEC_AT(l->a + at + v * WM_LANES), WM_VEC_AT(l->b + at + v * WM_LANES));
        }
        WM_UNROLL
        for (int v = 0; v < UNTESTED_VECTORS; v++) {
            WM_VEC_AT(o->next_x + at + v * WM_LANES) = x[v];
            WM_VEC_AT(o->next_y + at + v * WM_LANES) = y[v];
        }
    }
}

/* Takes the steps after the first `done`, and writes each pixel's count so far. One that escapes ends out of range. */
static void step_tested(const wm_view *view, const wm_orbit_list *l, uint32_t done, int steps, double *to_x,
                        double *to_y)
{
    for (int at = 0; at < l->count; at += TESTED_VECTORS * WM_LANES) {
        wm_vec x[TESTED_VECTORS], y[TESTED_VECTORS];
        wm_ivec within[TESTED_VECTORS], taken[TESTED_VECTORS];
        WM_UNROLL
        for (int v = 0; v < TESTED_VECTORS; v++) {
            x[v] = WM_VEC_AT(l->x + at + v * WM_LANES);
            y[v] = WM_VEC_AT(l->y + at + v * WM_LANES);
            within[v] = (taken[v] = (wm_ivec){0}) - 1;
        }
        for (int s = 0; s < steps; s++) {
            WM_UNROLL
            for (int v = 0; v < TESTED_VECTORS; v++) {
                step(&x[v], &y[v], WM_VEC_AT(l->a + at + v * WM_LANES), WM_VEC_AT(l->b + at + v * WM_LANES));
                within[v] &= WM_ORBIT_SIZE(x[v], y[v]) <= 4;
                taken[v] -= within[v];
            }
        }
        int64_t counts[TESTED_VECTORS * WM_LANES];
        WM_UNROLL
        for (int v = 0; v < TESTED_VECTORS; v++) {
            WM_VEC_AT(to_x + at + v * WM_LANES) = (wm_vec)((wm_ivec)x[v] | ~within[v]);
            WM_VEC_AT(to_y + at + v * WM_LANES) = y[v];
            *(wm_ivec *)(counts + v * WM_LANES) = (taken[v] + done + 1) & ~within[v];
        }
        for (int i = 0; i < WM_MIN(l->count - at, TESTED_VECTORS * WM_LANES); i++)
            view->counts[l->pixels[at + i]] = (uint32_t)counts[i];
    }
}

WM_INLINE void copy_orbit(wm_orbit_list *to, int place, const wm_orbit_list *from, int index)
{
    to->a[place] = from->a[index];
    to->b[place] = from->b[index];
    to->x[place] = from->x[index];
    to->y[place] = from->y[index];
    to->pixels[place] = from->pixels[index];
}

WM_INLINE bool has_escaped(const wm_orbits *o, int i)
{
    return !(WM_ORBIT_SIZE(o->next_x[i], o->next_y[i]) <= 4);
}

/* An orbit that is where it has been before goes round for ever. */
WM_INLINE bool has_ended(const wm_orbits *o, int i)
{
    return (int)has_escaped(o, i) | ((o->next_x[i] == o->seen_x[i]) & (o->next_y[i] == o->seen_y[i]));
}

/* From the end, so that the last orbit can take the place of one that has ended. */
static void compact(wm_orbits *o)
{
    wm_orbit_list *l = &o->live;
    int32_t ended[WM_LIST_ROOM], found = 0;
    for (int i = 0, count = l->count; i < count; i++)
        ended[i] = has_ended(o, i);
    for (int i = 0, count = l->count; i < count; i++) {
        const int32_t joins = ended[i];
        ended[found] = i;
        found += joins;
    }
    for (o->escaping.count = 0; found > 0;) {
        const int i = ended[--found], last = --l->count;
        copy_orbit(&o->escaping, o->escaping.count, l, i);
        o->escaping.count += has_escaped(o, i);
        copy_orbit(l, i, l, last);
        o->next_x[i] = o->next_x[last];
        o->next_y[i] = o->next_y[last];
        o->seen_x[i] = o->seen_x[last];
        o->seen_y[i] = o->seen_y[last];
    }
}

/* Longer as the orbits grow older, and with many factors, so that a block's end meets most periods soon. */
static int block_steps(uint32_t done)
{
    return done == 0 ? FIRST_STEPS : done < 400 ? 24 : done < 3000 ? 60 : done < 50000 ? 120 : 840;
}

static void take_block(const wm_view *view, wm_orbits *o, int steps)
{
    wm_orbit_list *l = &o->live;
    if (o->tested)
        step_tested(view, l, o->done, steps, o->next_x, o->next_y);
    else
        step_untested(o, steps);
    compact(o);
    if (!o->tested)
        step_tested(view, &o->escaping, o->done, steps, o->escaping.x, o->escaping.y);
    for (int i = 0; i < l->count; i++) {
        l->x[i] = o->next_x[i];
        l->y[i] = o->next_y[i];
    }
    if (o->done == 0) {
        bool tested = false;
        for (int i = 0; i < l->count; i++)
            tested |= WM_ORBIT_SIZE(l->a[i], l->b[i]) > WM_LARGEST_SAFE_SIZE;
        o->tested = tested;
    }
    o->done += (uint32_t)steps;
    if (o->done < o->next_look)
        return;
    for (int i = 0; i < l->count; i++) {
        o->seen_x[i] = l->x[i];
        o->seen_y[i] = l->y[i];
    }
    o->next_look = o->done + o->done / 2;
}

static void follow(const wm_run *run, const wm_view *view, wm_orbits *o, double until_s)
{
    wm_orbit_list *l = &o->live;
    if (o->done == 0) {
        for (int i = 0; i < l->count; i++)
            l->x[i] = l->y[i] = o->seen_x[i] = o->seen_y[i] = 0;
        o->tested = true;
        o->next_look = 0;
    }
    for (int unpolled = 0; o->done < view->limit && l->count > 0;) {
        if (unpolled >= POLL_STEPS && (wm_clock_s() > until_s || wm_run_stopping(run)))
            return;
        const int steps = (int)WM_MIN((uint32_t)block_steps(o->done), view->limit - o->done);
        unpolled = (unpolled < POLL_STEPS ? unpolled : 0) + steps * WM_MAX(l->count, LEAST_COSTED_PIXELS);
        take_block(view, o, steps);
    }
    l->count = 0;
    o->done = 0;
}

const wm_orbit_code WM_SIMD_NAME(wm_orbit_vectors) = {follow};
