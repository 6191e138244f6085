#include "compute/grid/pass.h"

/* A tile is at least this much work, so that handing it to a thread costs little. */
static const double LEAST_TILE_S = 20e-6;

wm_box wm_row_of(size_t count, double item_s, wm_totals *totals)
{
    return (wm_box){{{(int)count, 1, 1}}, item_s, totals};
}

wm_status wm_totals_collect(wm_run *run, const wm_totals *tiles, size_t count, wm_totals *totals, wm_error *err)
{
    const wm_run_mark mark = wm_run_take_mark(run);
    wm_totals *on_host = wm_run_host_mirror(run, &(wm_host_room){0}, tiles, count * sizeof *tiles, err);
    if (!on_host)
        return WM_UNAVAILABLE;
    WM_TRY(wm_run_copy_out(run, on_host, tiles, count * sizeof *tiles, err));
    *totals = wm_no_totals();
    for (size_t tile = 0; tile < count; tile++) {
        for (int i = 0; i < WM_TOTALS; i++) {
            totals->sums[i] += on_host[tile].sums[i];
            wm_note_most(totals, i, on_host[tile].most[i]);
        }
    }
    return wm_run_release(run, mark, WM_OK, err);
}

typedef struct {
    wm_pass_tile *tile;
    const void *arguments;
    wm_place size;
    size_t tile_items;
    wm_totals *totals;
} tiling;

static void take_tile(void *context, size_t index, int thread)
{
    const tiling *t = context;
    const size_t first = index * t->tile_items, end = WM_MIN(first + t->tile_items, wm_place_count(t->size));
    const wm_totals totals = t->tile(t->arguments, t->size, first, end);
    if (t->totals)
        t->totals[index] = totals;
}

wm_status wm_pass_on_cpu(wm_run *run, wm_pass_tile *tile, const void *arguments, wm_box box, wm_error *err)
{
    const size_t count = wm_place_count(box.size), least = 1 + (size_t)(LEAST_TILE_S / box.item_s);
    tiling t = {tile, arguments, box.size, WM_MAX(least, WM_CEIL_DIV(count, WM_MOST_TILES))};
    const size_t tiles = WM_CEIL_DIV(count, t.tile_items);
    const wm_run_mark mark = wm_run_take_mark(run);
    if (box.totals)
        WM_TRY_ALLOC(&run->arena, t.totals, tiles, err);
    WM_TRY(wm_run_loop(run, run->max_threads, (wm_loop){take_tile, &t, tiles, box.item_s * (double)count}, err));
    return wm_run_release(run, mark, box.totals ? wm_totals_collect(run, t.totals, tiles, box.totals, err) : WM_OK,
                          err);
}
