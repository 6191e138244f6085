#include "compute/problems/scan/overflow.h"

__extension__ typedef __int128 exact_sum;

enum { TILES_BETWEEN_REPORTS = 256 };

static bool fits(exact_sum sum)
{
    return sum == (int64_t)sum;
}

static wm_status fail_at(const char *what, int64_t index, exact_sum sum, wm_error *err)
{
    return wm_fail(err, WM_DIVERGED, "values",
                   "the sum %s %lld is about %.3g, which overflows int64; subtract an offset from the values, or send "
                   "them as float64",
                   what, (long long)index + 1, (double)sum);
}

/* Adds the scan's values from `begin` to `end`, all of one segment, and checks the results that belong to them. */
static wm_status add_run(const wm_segments *s, int64_t begin, int64_t end, exact_sum *open, wm_error *err)
{
    exact_sum sum = *open;
    for (int64_t at = begin; s->mode == WM_REDUCE && at < end; at++)
        sum += s->values[at].whole;
    for (int64_t index = begin; s->mode != WM_REDUCE && index < end; index++) {
        const int64_t at = wm_value_place(s, index);
        const exact_sum before = sum;
        sum += s->values[at].whole;
        const exact_sum result = s->mode == WM_INCLUSIVE ? sum : before;
        if (!fits(result))
            return fail_at("at value", at, result, err);
    }
    *open = sum;
    return WM_OK;
}

/* `open` is the sum of the open segment, with the initial value: before the tile, and then after it. */
static wm_status add_tile(const wm_segments *s, int64_t tile, exact_sum *open, wm_error *err)
{
    const wm_cut from = s->cuts[tile], to = s->cuts[tile + 1];
    int64_t begin = from.value;
    for (int64_t segment = from.segment; segment < to.segment; segment++) {
        const int64_t end = wm_segment_end(s, segment);
        WM_TRY(add_run(s, begin, end, open, err));
        if (s->mode == WM_REDUCE && !fits(*open))
            return fail_at("of segment", segment, *open, err);
        *open = s->initial.whole;
        begin = end;
    }
    return add_run(s, begin, to.value, open, err);
}

/* A tile of small values cannot overflow a sum that enters it below 2^62. Only the other tiles are added again. */
wm_status wm_segments_check_fit(wm_run *run, const wm_segments *s, wm_error *err)
{
    const exact_sum safe = (exact_sum)1 << 62;
    exact_sum open = s->initial.whole;
    for (int64_t tile = 0; tile < s->tiles; tile++) {
        if (s->large[tile] || open >= safe || open <= -safe)
            WM_TRY(add_tile(s, tile, &open, err));
        else if (tile + 1 < s->tiles)
            open = wm_combine(WM_SUM, true, s->initial, s->carries[tile + 1]).whole;
        if (tile % TILES_BETWEEN_REPORTS == TILES_BETWEEN_REPORTS - 1)
            WM_TRY(wm_run_report(run, (wm_progress){1}, err));
    }
    return WM_OK;
}
