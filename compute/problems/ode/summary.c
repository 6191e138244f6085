#include "compute/problems/ode/summary.h"

#include <math.h>
#include <string.h>

enum { MOST_LEVELS = 6 };

static const size_t BATCH_BYTES = 96 << 20, MOST_BATCH_ROWS = 1 << 18;
static const double CPU_VALUE_S = 3e-9, GPU_VALUE_S = 3e-11;

const double wm_quantile_shares[WM_QUANTILES] = {0.025, 0.25, 0.5, 0.75, 0.975};

struct wm_summary {
    const wm_summary_ops *ops;
    size_t columns;
    double *levels[MOST_LEVELS]; /* on the run's device */
    size_t held[MOST_LEVELS];    /* rows, fewer than a chunk between batches */
    size_t added;
    double *totals;
    uint32_t *order, *order_there;
    double *sums, *sums_there; /* of each chunk */
};

/* A power of two of chunks, so that no level has rows left over unless sets fail. */
size_t wm_summary_batch(size_t rows, size_t columns)
{
    size_t batch = WM_CHUNK_ROWS;
    while (batch < MOST_BATCH_ROWS && 2 * batch * columns * sizeof(double) <= BATCH_BYTES)
        batch *= 2;
    return WM_MIN(batch, rows);
}

/* The most rows that each level holds. */
static void measure_levels(size_t rows, size_t columns, size_t *room)
{
    size_t arriving = wm_summary_batch(rows, columns);
    for (int level = 0; level < MOST_LEVELS; level++) {
        room[level] = WM_MIN(WM_CHUNK_ROWS - 1 + arriving, rows);
        arriving = room[level] / WM_CHUNK_ROWS * (WM_CHUNK_ROWS / WM_THINNING);
        rows = rows / WM_CHUNK_ROWS * (WM_CHUNK_ROWS / WM_THINNING);
    }
}

void wm_summary_add_cost(size_t rows, size_t columns, wm_cost *cost)
{
    size_t room[MOST_LEVELS];
    measure_levels(rows, columns, room);
    const double row_bytes = 8 * (double)columns, chunks = ceil((double)room[0] / WM_CHUNK_ROWS);
    const double shared_bytes = 4 * (double)room[0] + chunks * row_bytes,
                 results_bytes = (1 + WM_QUANTILES) * row_bytes;
    for (int level = 0; level < MOST_LEVELS; level++) {
        cost->device_bytes += (double)room[level] * row_bytes;
        cost->host_bytes += (double)WM_MIN(room[level], WM_CHUNK_ROWS) * row_bytes;
    }
    const double tasks = chunks * ceil((double)columns / WM_SORTED_COLUMNS);
    cost->device_bytes += shared_bytes + wm_cost_scratch_bytes(8.0 * WM_SORTED_COLUMNS * WM_CHUNK_ROWS, tasks);
    cost->host_bytes += shared_bytes + results_bytes + row_bytes;
    cost->stored_bytes += results_bytes;
    cost->cpu_s += (double)rows * (double)columns * CPU_VALUE_S;
    cost->gpu.work_s += (double)rows * (double)columns * GPU_VALUE_S;
}

wm_status wm_summary_open(wm_run *run, wm_summary **summary, size_t rows, size_t columns, wm_error *err)
{
    size_t room[MOST_LEVELS];
    measure_levels(rows, columns, room);
    wm_summary *s = *summary = wm_arena_zeros(&run->arena, 1, sizeof *s, err);
    if (!s || !(s->totals = wm_arena_zeros(&run->arena, columns, sizeof *s->totals, err)))
        return WM_UNAVAILABLE;
    s->ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_summary_cpu), wm_summary_cuda);
    s->columns = columns;
    for (int level = 0; level < MOST_LEVELS && room[level] > 0; level++)
        WM_TRY_RUN_ALLOC(run, s->levels[level], room[level] * columns, err);
    const size_t sums = WM_CEIL_DIV(room[0], WM_CHUNK_ROWS) * columns;
    WM_TRY_ALLOC(&run->arena, s->order, room[0], err);
    WM_TRY_ALLOC(&run->arena, s->sums, sums, err);
    s->order_there = wm_run_mirror(run, s->order, room[0] * sizeof *s->order, err);
    s->sums_there = wm_run_mirror(run, s->sums, sums * sizeof *s->sums, err);
    return s->order_there && s->sums_there ? WM_OK : err->status;
}

double *wm_summary_next_rows(const wm_summary *summary)
{
    return summary->levels[0] + summary->held[0] * summary->columns;
}

void wm_summary_list_state(wm_summary *summary, wm_state_pass *pass)
{
    WM_STATE_VALUE(pass, summary->held);
    WM_STATE_VALUE(pass, summary->added);
    wm_state_host(pass, summary->totals, summary->columns * sizeof(double));
    for (int level = 0; level < MOST_LEVELS; level++)
        if (summary->held[level] > 0)
            wm_state_memory(pass, summary->levels[level], summary->held[level] * summary->columns * sizeof(double));
}

/* Sorts, and adds the chunks' sums to the totals in their order. */
static wm_status sort_and_sum(wm_run *run, wm_summary *s, wm_chunk_sort sort, wm_error *err)
{
    const size_t count = WM_CEIL_DIV(sort.count, WM_CHUNK_ROWS) * s->columns;
    sort.sums = s->sums_there;
    WM_TRY(s->ops->sort(run, &sort, err));
    WM_TRY(wm_run_copy_out(run, s->sums, s->sums_there, count * sizeof *s->sums, err));
    for (size_t i = 0; i < count; i++)
        s->totals[i % s->columns] += s->sums[i];
    return WM_OK;
}

/* The rows that fill no chunk move to the level's front. The columns have nothing to do with each other, so sorting
 * them on the way does no harm. */
static wm_chunk_sort leftovers_of(const wm_summary *s, int level, const uint32_t *order, size_t first)
{
    return (wm_chunk_sort){s->levels[level],
                           order ? order + first : NULL,
                           (uint32_t)first,
                           (uint32_t)(s->held[level] - first),
                           (uint32_t)s->columns,
                           0,
                           1,
                           s->levels[level]};
}

static wm_status thin_level(wm_run *run, wm_summary *s, int level, const uint32_t *order, wm_error *err)
{
    const size_t whole = s->held[level] / WM_CHUNK_ROWS * WM_CHUNK_ROWS;
    if (whole > 0) {
        /* Eight values have two in the middle, and the levels take them in turn. */
        const wm_chunk_sort sort = {s->levels[level],
                                    order,
                                    0,
                                    (uint32_t)whole,
                                    (uint32_t)s->columns,
                                    WM_THINNING / 2 - (uint32_t)level % 2,
                                    WM_THINNING,
                                    s->levels[level + 1] + s->held[level + 1] * s->columns};
        WM_TRY(level == 0 ? sort_and_sum(run, s, sort, err) : s->ops->sort(run, &sort, err));
        s->held[level + 1] += whole / WM_THINNING;
    }
    const wm_chunk_sort rest = leftovers_of(s, level, order, whole);
    s->held[level] = rest.count;
    return rest.count > 0 && (whole > 0 || order) ? s->ops->sort(run, &rest, err) : WM_OK;
}

wm_status wm_summary_add(wm_run *run, wm_summary *summary, size_t rows, const wm_ode_failure *failures, wm_error *err)
{
    wm_summary *s = summary;
    const size_t before = s->held[0];
    s->held[0] = failures ? 0 : before + rows;
    for (size_t row = 0; failures && row < before + rows; row++)
        if (row < before || failures[row - before].cause == WM_ODE_SUCCEEDED)
            s->order[s->held[0]++] = (uint32_t)row;
    s->added += s->held[0] - before;
    if (failures && s->held[0] > 0)
        WM_TRY(wm_run_copy_in(run, s->order_there, s->order, s->held[0] * sizeof *s->order, err));
    for (int level = 0; level + 1 < MOST_LEVELS; level++)
        WM_TRY(thin_level(run, s, level, level == 0 && failures ? s->order_there : NULL, err));
    return WM_OK;
}

/* Walks up one column of all the levels together. A quantile lies between two ranks, as NumPy's does. */
static void find_quantiles(const wm_summary *s, const double *const *levels, size_t column, double *quantiles)
{
    size_t taken[MOST_LEVELS] = {0}, passed = 0;
    double value = 0;
    for (int q = 0; q < WM_QUANTILES; q++) {
        const double rank = wm_quantile_shares[q] * (double)(s->added - 1);
        double next = 0;
        for (int least = 0;; value = next, taken[least]++, passed += (size_t)1 << 3 * least) {
            least = -1;
            for (int level = 0; level < MOST_LEVELS; level++) {
                if (taken[level] < s->held[level] &&
                    (least < 0 || levels[level][taken[level] * s->columns + column] < next)) {
                    least = level;
                    next = levels[level][taken[level] * s->columns + column];
                }
            }
            if (least < 0 || (double)passed > rank)
                break;
        }
        const bool is_between = (double)passed < rank + 1;
        quantiles[(size_t)q * s->columns + column] = is_between ? value + (rank - floor(rank)) * (next - value) : value;
    }
}

wm_status wm_summary_finish(wm_run *run, wm_summary *summary, size_t samples, wm_value *mean, wm_value *quantiles,
                            wm_error *err)
{
    wm_summary *s = summary;
    const double *levels[MOST_LEVELS] = {0};
    for (int level = 0; level < MOST_LEVELS; level++) {
        const wm_chunk_sort sort = leftovers_of(s, level, NULL, 0);
        if (sort.count == 0)
            continue;
        WM_TRY(level == 0 ? sort_and_sum(run, s, sort, err) : s->ops->sort(run, &sort, err));
        if (!(levels[level] =
                  wm_run_to_host(run, s->levels[level], wm_flat(s->held[level] * s->columns * sizeof(double)), err)))
            return err->status;
    }
    const size_t width = s->columns / samples;
    double *means = wm_run_output(run, mean, (wm_array){WM_FLOAT64, 2, {samples, width}}, err);
    double *points = wm_run_output(run, quantiles, (wm_array){WM_FLOAT64, 3, {WM_QUANTILES, samples, width}}, err);
    for (size_t column = 0; means && points && column < s->columns; column++) {
        means[column] = s->totals[column] / (double)s->added;
        find_quantiles(s, levels, column, points);
        WM_TRY(column % 256 == 255 ? wm_run_yield(run, err) : WM_OK);
    }
    return means && points ? WM_OK : WM_UNAVAILABLE;
}
