/* Counting on the GPU, from flat queues and with no child launches.
 *
 * A level's rectangles are one list, and the pixels that they need another. A thread takes a pixel for a round of
 * steps, and between rounds the list is compacted; so warps stay full however uneven the counts are, and no kernel runs
 * long. */
#include "compute/cuda/select.cuh"

extern "C" {
#include "compute/problems/mandelbrot/counting.h"
}

namespace
{

constexpr int THREADS = 256, UNTESTED_STEPS = 12, FIRST_STEPS = 60, MOST_STEPS = 1 << 19;
constexpr double LEAST_ROUND_STEPS = 2e8, MOST_ROUND_STEPS = 2e10; /* of all its pixels together */

enum source { EVERY_PIXEL, LATTICE, RECTANGLES };

/* A rectangle is named by its first corner, as a pixel. */
struct level {
    wm_view view;
    int side;
    const uint32_t *rectangles;
};

struct orbit_round {
    level of;
    source pixels;
    size_t first;      /* of the source's pixels, which has slot 0 */
    wm_selection live; /* of slots */
    uint32_t *places;
    double2 *orbits;
    uint32_t done, steps;
};

__device__ __forceinline__ wm_rectangle rectangle_of(const level &l, uint32_t corner)
{
    return wm_rectangle_at(&l.view, static_cast<int>(corner / l.view.columns),
                           static_cast<int>(corner % l.view.columns), l.side);
}

__device__ __forceinline__ bool find_pixel(const orbit_round &r, size_t index, int &row, int &column)
{
    const int each = wm_inner_pixels(r.of.side);
    if (r.pixels == LATTICE)
        return wm_lattice_pixel(&r.of.view, index, &row, &column);
    if (r.pixels == RECTANGLES)
        return wm_inner_pixel(rectangle_of(r.of, r.of.rectangles[index / each]), r.of.side,
                              static_cast<int>(index % each), &row, &column);
    row = static_cast<int>(static_cast<uint32_t>(index) / r.of.view.columns);
    column = static_cast<int>(static_cast<uint32_t>(index) % r.of.view.columns);
    return true;
}

/* WM_ORBIT_STEP. Doubling is exact, so fusing it changes no bit. */
__device__ __forceinline__ double2 next_point(double2 z, double a, double b)
{
    return make_double2((z.x * z.x - z.y * z.y) + a, fma(2.0, z.x * z.y, b));
}

/* Returns whether the orbit goes on. One that comes back to where the round began never escapes. Steps go in blocks
 * with no test, which is a third of their work, and an orbit that has escaped repeats its last block. */
__device__ __forceinline__ bool follow(const orbit_round &r, double a, double b, double2 &z, uint32_t *count)
{
    const double2 seen = z;
    const uint32_t untested_steps = WM_ORBIT_SIZE(a, b) <= WM_LARGEST_SAFE_SIZE ? r.steps : 0;
    uint32_t step = 0;
    for (; step < untested_steps; step += UNTESTED_STEPS) {
        double2 ahead = z;
        WM_UNROLL
        for (int i = 0; i < UNTESTED_STEPS; i++)
            ahead = next_point(ahead, a, b);
        if (!(WM_ORBIT_SIZE(ahead.x, ahead.y) <= 4))
            break;
        z = ahead;
        if (z.x == seen.x && z.y == seen.y)
            return false;
    }
    while (step++ < r.steps) {
        z = next_point(z, a, b);
        if (WM_ORBIT_SIZE(z.x, z.y) > 4) {
            *count = r.done + step <= r.of.view.limit ? r.done + step : 0;
            return false;
        }
        if (z.x == seen.x && z.y == seen.y)
            return false;
    }
    return true;
}

template <bool FIRST>
__global__ void iterate(const __grid_constant__ orbit_round r)
{
    const wm_view &view = r.of.view;
    for (uint32_t i = wm_thread_index(); i < r.live.count; i += wm_thread_count()) {
        const uint32_t slot = FIRST ? i : r.live.items[i];
        int row = FIRST ? 0 : static_cast<int>(r.places[slot] / view.columns);
        int column = FIRST ? 0 : static_cast<int>(r.places[slot] % view.columns);
        bool goes_on = !FIRST || find_pixel(r, r.first + i, row, column);
        const uint32_t pixel = wm_view_pixel(&view, row, column);
        const double a = wm_view_re(&view, column), b = wm_view_im(&view, row);
        if (FIRST && goes_on) {
            view.counts[pixel] = 0;
            goes_on = !wm_surely_inside(a, b);
        }
        double2 z = FIRST ? make_double2(0, 0) : r.orbits[slot];
        goes_on = goes_on && follow(r, a, b, z, view.counts + pixel);
        r.live.keeps[i] = goes_on;
        if (goes_on)
            r.orbits[slot] = z;
        if (FIRST) {
            r.live.items[i] = i;
            r.places[slot] = pixel;
        }
    }
}

struct judging {
    level of; /* its rectangles are the parents, or null for the lattice's */
    wm_selection open;
};

/* A warp takes a rectangle, and fills it or keeps it. */
__global__ void judge(const __grid_constant__ judging j)
{
    const wm_view &view = j.of.view;
    const int lane = wm_lane_index(), side = j.of.side, across = wm_rectangles_along(view.columns, side);
    for (uint32_t i = wm_thread_index() / WM_WARP; i < j.open.count; i += wm_thread_count() / WM_WARP) {
        const int index = static_cast<int>(i);
        const wm_rectangle parent = j.of.rectangles ? rectangle_of(j.of, j.of.rectangles[i / 4]) : wm_rectangle{};
        const wm_rectangle r =
            j.of.rectangles
                ? wm_rectangle_at(&view, parent.top + index / 2 % 2 * side, parent.left + index % 2 * side, side)
                : wm_rectangle_at(&view, index / across * side, index % across * side, side);
        bool open = !wm_rectangle_is_all_border(r);
        if (open) {
            const uint32_t count = view.counts[wm_view_pixel(&view, r.top, r.left)];
            open = __ballot_sync(WM_ALL_LANES, !wm_border_is_uniform(&view, r, lane, WM_WARP)) != 0 ||
                   !wm_may_fill(&view, r, count);
            for (int k = lane; !open && k < (r.bottom - r.top - 1) * side; k += WM_WARP) {
                const int x = r.left + 1 + (k & (side - 1));
                if (x < r.right)
                    view.counts[wm_view_pixel(&view, r.top + 1 + (k >> (__ffs(side) - 1)), x)] = count;
            }
        }
        if (lane == 0) {
            j.open.items[i] = wm_view_pixel(&view, r.top, r.left);
            j.open.keeps[i] = open;
        }
    }
}

/* Short rounds keep warps full, but each costs a wait and a pass over the list. */
uint32_t round_steps(const orbit_round &r)
{
    const double wanted = WM_MIN(WM_MAX(LEAST_ROUND_STEPS / r.live.count, r.done / 4.0), r.done);
    const double most = WM_MIN(WM_MIN(MOST_ROUND_STEPS / r.live.count, MOST_STEPS), r.of.view.limit - r.done);
    return WM_ROUND_UP(static_cast<uint32_t>(WM_MIN(WM_MAX(wanted, FIRST_STEPS), most)), UNTESTED_STEPS);
}

struct counting {
    orbit_round r; /* between rounds, its `first` and `done` say where the next begins */
    size_t slots;
    int depth;             /* of the rectangles whose pixels are being counted, or -1 */
    wm_selection lists[2]; /* of those that are open, at even and at odd depths */
};

void list_selection(wm_state_pass *pass, wm_selection &list)
{
    WM_STATE_VALUE(pass, list.count);
    wm_state_memory(pass, list.items, list.count * sizeof *list.items);
}

wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    counting &c = *static_cast<counting *>(context);
    orbit_round &r = c.r;
    WM_STATE_VALUE(pass, c.depth);
    WM_STATE_VALUE(pass, r.first);
    WM_STATE_VALUE(pass, r.done);
    if (c.depth >= 0)
        list_selection(pass, c.lists[c.depth % 2]);
    if (r.done > 0) {
        list_selection(pass, r.live);
        wm_state_memory(pass, r.places, c.slots * sizeof *r.places);
        wm_state_memory(pass, r.orbits, c.slots * sizeof *r.orbits);
    }
    const wm_view &view = r.of.view;
    const size_t pixels = static_cast<size_t>(view.rows) * view.columns;
    const size_t begun = r.pixels == EVERY_PIXEL ? WM_MIN(r.first + WM_MOST_ORBITS, pixels) : pixels;
    wm_state_memory(pass, view.counts, begun * sizeof *view.counts);
    return WM_OK;
}

/* Progress goes from `from` to `to`. */
wm_status count_pixels(wm_run *run, counting &c, size_t count, double from, double to, wm_error *err)
{
    orbit_round &r = c.r;
    const wm_state state = {list_state, &c, nullptr};
    while (r.first < count) {
        const uint32_t batch = static_cast<uint32_t>(WM_MIN(count - r.first, WM_MOST_ORBITS));
        if (r.done == 0)
            r.live.count = batch;
        r.steps = round_steps(r);
        WM_TRY(wm_launch(run->stream, r.done == 0 ? iterate<true> : iterate<false>,
                         {WM_CEIL_DIV(r.live.count, THREADS), THREADS}, r, err));
        r.done += r.steps;
        if (r.done < r.of.view.limit)
            WM_TRY(wm_selection_compact(run->stream, &r.live, err));
        if (r.done >= r.of.view.limit || r.live.count == 0) {
            r.first += batch;
            r.done = 0;
        }
        const double share = static_cast<double>(r.first) / static_cast<double>(count);
        WM_TRY(wm_run_checkpoint(run, &state, {from + (to - from) * share}, err));
    }
    r.first = 0;
    return WM_OK;
}

size_t count_rectangles(const wm_view *view, int side)
{
    return static_cast<size_t>(wm_rectangles_along(view->rows, side)) * wm_rectangles_along(view->columns, side);
}

/* Goes down a level: judges so many rectangles, and lists those that stay open. */
wm_status descend(wm_run *run, counting &c, size_t count, wm_error *err)
{
    c.depth++;
    c.r.of.side = WM_ROOT_SIDE >> c.depth;
    wm_selection &open = c.lists[c.depth % 2];
    open.count = static_cast<uint32_t>(count);
    if (count == 0)
        return WM_OK;
    WM_TRY(wm_launch(run->stream, judge, {WM_CEIL_DIV(count, THREADS / WM_WARP), THREADS}, judging{c.r.of, open}, err));
    return wm_selection_compact(run->stream, &open, err);
}

wm_status subdivide(wm_run *run, counting &c, wm_error *err)
{
    orbit_round &r = c.r;
    if (c.depth < 0) {
        WM_TRY(count_pixels(run, c, wm_lattice_pixels(&r.of.view), 0, 0.2, err));
        WM_TRY(descend(run, c, count_rectangles(&r.of.view, WM_ROOT_SIDE), err));
    }
    r.pixels = RECTANGLES;
    for (;;) {
        const wm_selection &open = c.lists[c.depth % 2];
        const size_t count = open.count;
        r.of.side = WM_ROOT_SIDE >> c.depth;
        r.of.rectangles = open.items;
        WM_TRY(count_pixels(run, c, count * wm_inner_pixels(r.of.side), 0.2 * (c.depth + 1), 0.2 * (c.depth + 2), err));
        if (r.of.side == WM_LEAF_SIDE)
            return WM_OK;
        WM_TRY(descend(run, c, 4 * count, err));
    }
}

wm_status count(wm_run *run, const wm_view *view, bool subdivides, wm_error *err)
{
    counting c = {{{*view, WM_ROOT_SIDE}, subdivides ? LATTICE : EVERY_PIXEL},
                  wm_orbit_slots(view->rows, view->columns, subdivides),
                  -1};
    WM_TRY(wm_selection_open(run->stream, &c.r.live, c.slots, err));
    WM_TRY_RUN_ALLOC(run, c.r.places, c.slots, err);
    WM_TRY_RUN_ALLOC(run, c.r.orbits, c.slots, err);
    for (int i = 0; subdivides && i < 2; i++)
        WM_TRY(wm_selection_open(run->stream, &c.lists[i], 4 * count_rectangles(view, 2 * WM_LEAF_SIDE), err));
    const wm_state state = {list_state, &c, nullptr};
    WM_TRY(wm_run_restore(run, &state, err));
    return subdivides ? subdivide(run, c, err)
                      : count_pixels(run, c, static_cast<size_t>(view->rows) * view->columns, 0, 1, err);
}

} // namespace

const wm_counting_ops wm_counting_cuda = {count};
