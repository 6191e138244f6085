#include "compute/problems/sandpile/unstable.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { SLICE_CELLS = 1 << 20, RUN_CELLS = 16 };

INLINE int highest(wm_height_range range, int y, int x)
{
    return range == WM_SWEEPABLE ? 3 + 4 * ((y + x) & 1) : 3;
}

INLINE bool is_out(wm_height_range range, double height, int y, int x)
{
    return range == WM_NOT_NEGATIVE ? height < 0 : height > highest(range, y, x);
}

INLINE size_t after(const wm_unstable *list, size_t index)
{
    return index + 1 == list->room ? 0 : index + 1;
}

/* Whether a cell joins is as good as random, so this writes it regardless and does not branch. */
INLINE void add_if(wm_unstable *list, bool joins, int y, int x)
{
    list->places[list->tail] = (wm_pile_cell){(uint16_t)y, (uint16_t)x};
    list->tail += joins;
    if (list->tail == list->room)
        list->tail = 0;
}

size_t wm_unstable_count(const wm_unstable *list)
{
    return list->tail - list->head + (list->tail < list->head ? list->room : 0);
}

/* The sign bit of a difference tells which side of a limit a height is on, in a loop that vectorises. */
INLINE bool any_is_out(wm_height_range range, const double *heights, int count)
{
    uint64_t signs = 0;
    for (int i = 0; i < count; i++) {
        const double within = range == WM_NOT_NEGATIVE ? heights[i] : 3 - heights[i];
        uint64_t bits = 0;
        memcpy(&bits, &within, sizeof bits);
        signs |= bits;
    }
    return signs >> 63;
}

INLINE void find_in_row(wm_unstable *shared, wm_height_range range, const double *heights, int y, int left, int right)
{
    wm_unstable list = *shared;
    for (int from = left; from < right; from += RUN_CELLS)
        if (from + RUN_CELLS > right || any_is_out(range, heights + from, RUN_CELLS))
            for (int x = from; x < WM_MIN(from + RUN_CELLS, right); x++)
                add_if(&list, is_out(range, heights[x], y, x), y, x);
    *shared = list;
}

wm_status wm_unstable_find(wm_pile_job *job, wm_unstable *list, const wm_pile *pile, wm_pile_box box, bool negative)
{
    list->head = list->tail = 0;
    list->range = negative ? WM_NOT_NEGATIVE : WM_STABLE;
    for (int y = box.top; y < box.bottom; y++) {
        if (negative)
            find_in_row(list, WM_NOT_NEGATIVE, pile->heights + y * pile->pitch, y, box.left, box.right);
        else
            find_in_row(list, WM_STABLE, pile->heights + y * pile->pitch, y, box.left, box.right);
        if (y % 256 == 255)
            WM_TRY(wm_run_yield(job->run, job->err));
    }
    return WM_OK;
}

wm_status wm_unstable_narrow(wm_pile_job *job, wm_unstable *list, const wm_pile *pile)
{
    wm_unstable kept = *list;
    kept.range = WM_SWEEPABLE;
    kept.tail = kept.head;
    for (size_t i = kept.head; i != list->tail; i = after(&kept, i)) {
        const wm_pile_cell p = kept.places[i];
        add_if(&kept, is_out(WM_SWEEPABLE, pile->heights[p.y * pile->pitch + p.x], p.y, p.x), p.y, p.x);
        if (i % SLICE_CELLS == SLICE_CELLS - 1)
            WM_TRY(wm_run_yield(job->run, job->err));
    }
    *list = kept;
    return WM_OK;
}

INLINE void give(wm_unstable *list, wm_height_range range, const wm_pile *pile, int y, int x, double grains)
{
    double *height = &pile->heights[y * pile->pitch + x];
    const bool was_out = is_out(range, *height, y, x);
    *height += grains;
    add_if(list, is_out(range, *height, y, x) > was_out, y, x);
}

/* The cell topples as few times as bring it into range, so the end does not depend on the order. */
INLINE void topple_first(wm_unstable *list, wm_height_range range, const wm_pile *pile)
{
    const int y = list->places[list->head].y, x = list->places[list->head].x;
    const ptrdiff_t at = y * pile->pitch + x;
    const int64_t height = (int64_t)pile->heights[at];
    const double times = (double)((range == WM_NOT_NEGATIVE ? height : height + 3 - highest(range, y, x)) >> 2);
    list->head = after(list, list->head);
    wm_pile_box_add(&list->reached, (wm_pile_box){y, x, y + 1, x + 1});
    pile->heights[at] -= 4 * times;
    pile->odometer[at] += times;
    give(list, range, pile, y == 0 && pile->y.edge == WM_EDGE_BESIDE ? 0 : y - 1, x,
         y == 1 && pile->y.edge == WM_EDGE_THROUGH ? 2 * times : times);
    give(list, range, pile, y, x == 0 && pile->x.edge == WM_EDGE_BESIDE ? 0 : x - 1,
         x == 1 && pile->x.edge == WM_EDGE_THROUGH ? 2 * times : times);
    give(list, range, pile, y, x + 1, times);
    give(list, range, pile, y + 1, x, times);
}

INLINE void topple_slice(wm_unstable *shared, wm_height_range range, wm_pile pile, size_t most)
{
    wm_unstable list = *shared;
    for (int i = 0; i < SLICE_CELLS && list.head != list.tail && wm_unstable_count(&list) <= most; i++)
        topple_first(&list, range, &pile);
    *shared = list;
}

wm_status wm_unstable_topple(wm_pile_job *job, wm_unstable *list, const wm_pile *pile, size_t most)
{
    while (list->head != list->tail && wm_unstable_count(list) <= most) {
        if (list->range == WM_NOT_NEGATIVE)
            topple_slice(list, WM_NOT_NEGATIVE, *pile, most);
        else if (list->range == WM_SWEEPABLE)
            topple_slice(list, WM_SWEEPABLE, *pile, most);
        else
            topple_slice(list, WM_STABLE, *pile, most);
        WM_TRY(wm_pile_checkpoint(job));
    }
    return WM_OK;
}

wm_status wm_unstable_box(wm_pile_job *job, const wm_unstable *list, wm_pile_box *around)
{
    wm_pile_box box = wm_pile_no_box();
    for (size_t i = list->head; i != list->tail; i = after(list, i)) {
        const wm_pile_cell p = list->places[i];
        wm_pile_box_add(&box, (wm_pile_box){p.y, p.x, p.y + 1, p.x + 1});
        if (i % SLICE_CELLS == SLICE_CELLS - 1)
            WM_TRY(wm_run_yield(job->run, job->err));
    }
    *around = box;
    return WM_OK;
}
