/* Cuts the tiles, and carries sums from one to the next in a fixed order, for either device. */
#include "compute/problems/scan/tiles.h"

#include "compute/core/sum.h"
#include "compute/problems/scan/overflow.h"

/* A segment's end comes after its values and all earlier ends. */
static wm_status cut_tiles(wm_run *run, wm_segments *s, int64_t size, wm_error *err)
{
    const int64_t items = s->count + s->segments;
    wm_cut *cuts = NULL;
    s->tiles = WM_CEIL_DIV(items, size);
    WM_TRY_ALLOC(&run->arena, cuts, s->tiles + 1, err);
    for (int64_t tile = 0, low = 0; tile <= s->tiles; tile++) {
        const int64_t before = WM_MIN(tile * size, items);
        for (int64_t high = WM_MIN(low + size, s->segments); low < high;) {
            const int64_t middle = (low + high) / 2;
            if (wm_segment_end(s, middle) + middle < before)
                low = middle + 1;
            else
                high = middle;
        }
        cuts[tile] = (wm_cut){before - low, low};
    }
    s->cuts = cuts;
    return WM_OK;
}

/* Turns each tile's carry-out into its carry-in. A sum may cross any number of tiles, so it is compensated.
 */
static void carry(const wm_segments *s)
{
    wm_item open = wm_neutral(s->fold, s->whole);
    wm_sum sum = {0};
    for (int64_t tile = 0; tile < s->tiles; tile++) {
        const wm_item own = s->carries[tile];
        const bool ends = s->cuts[tile + 1].segment > s->cuts[tile].segment;
        s->carries[tile] = open;
        if (s->fold == WM_SUM && !s->whole) {
            sum = ends ? (wm_sum){0} : sum;
            wm_sum_add(&sum, own.real);
            open.real = wm_sum_value(sum);
        } else {
            open = ends ? own : wm_combine(s->fold, s->whole, open, own);
        }
    }
}

static void complete_reductions(const wm_segments *s, wm_item *results)
{
    for (int64_t tile = 0; tile < s->tiles; tile++) {
        const int64_t first = s->cuts[tile].segment;
        if (s->cuts[tile + 1].segment > first)
            results[first] = wm_combine(s->fold, s->whole, s->carries[tile], results[first]);
    }
}

wm_status wm_segments_run(wm_run *run, wm_segments s, const wm_array *results, wm_error *err)
{
    const wm_segment_ops *host_ops = WM_SIMD_PICK(run->simd, wm_segment_tiles);
    const wm_segment_ops *ops = WM_OPS(run, *host_ops, wm_segment_cuda);
    if (wm_array_count(results) == 0)
        return WM_OK;
    WM_TRY(cut_tiles(run, &s, ops->tile_items, err));
    WM_TRY_ALLOC(&run->arena, s.carries, s.tiles, err);
    if (s.fold == WM_SUM && s.whole)
        WM_TRY_ALLOC(&run->arena, s.large, s.tiles, err);
    const size_t carry_bytes = (size_t)s.tiles * sizeof(wm_item);

    wm_segments there = s;
    there.values = wm_run_put(run, s.values, (size_t)s.count * sizeof(wm_item), err);
    there.offsets = s.offsets ? wm_run_put(run, s.offsets, (size_t)(s.segments + 1) * sizeof *s.offsets, err) : NULL;
    there.cuts = wm_run_put(run, s.cuts, (size_t)(s.tiles + 1) * sizeof *s.cuts, err);
    there.carries = wm_run_mirror(run, s.carries, carry_bytes, err);
    if (!there.values || !there.offsets != !s.offsets || !there.cuts || !there.carries)
        return err->status;

    WM_TRY(ops->summarise(run, &there, err));
    WM_TRY(wm_run_copy_out(run, s.carries, there.carries, carry_bytes, err));
    carry(&s);
    if (s.mode != WM_REDUCE) {
        WM_TRY(wm_run_copy_in(run, there.carries, s.carries, carry_bytes, err));
        WM_TRY(ops->scan(run, &there, err));
    }
    if (s.large && !ops->fills_large)
        WM_TRY(host_ops->mark_large(run, &s, err));
    if (s.mode == WM_REDUCE) {
        WM_TRY(wm_run_fetch(run, results, err));
        complete_reductions(&s, results->data);
    }
    return s.large ? wm_segments_check_fit(run, &s, err) : WM_OK;
}
