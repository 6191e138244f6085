/* Tiles of a segmented scan on the CPU. A short tile also keeps a running sum within the promised error. */
#include "compute/cpu/parallel.h"
#include "compute/cpu/simd.h"
#include "compute/problems/scan/segments.h"

enum { TILE_ITEMS = WM_MOST_TILE_ITEMS, TASK_TILES = 16, GROUP = 16, VECTORS = GROUP / WM_LANES };
enum { AHEAD = 512 }; /* values to fetch early, since the processor does not look past a branch that it has got wrong */

typedef uint64_t unsigned_lanes __attribute__((vector_size(WM_LANES * 8)));

WM_INLINE wm_ivec choose(wm_ivec mask, wm_ivec yes, wm_ivec no)
{
    return (yes & mask) | (no & ~mask);
}

/* The lanes hold the items' bits. */
WM_INLINE wm_ivec combine_lanes(wm_fold fold, bool whole, wm_ivec a, wm_ivec b)
{
    if (fold == WM_SUM && whole)
        return (wm_ivec)((unsigned_lanes)a + (unsigned_lanes)b);
    if (fold == WM_SUM)
        return (wm_ivec)((wm_vec)a + (wm_vec)b);
    if (whole)
        return choose(fold == WM_LEAST ? a < b : a > b, a, b);
    return choose(fold == WM_LEAST ? (wm_vec)a < (wm_vec)b : (wm_vec)a > (wm_vec)b, a, b);
}

/* Folds a group's partial results pairwise, in the same order at every vector width. They stay in a vector: through
 * memory, a short segment's time would go on a load that waits for narrower stores. */
WM_INLINE wm_item fold_places(wm_fold fold, bool whole, wm_ivec *sums)
{
    WM_UNROLL
    for (int half = VECTORS / 2; half > 0; half /= 2)
        for (int v = 0; v < half; v++)
            sums[v] = combine_lanes(fold, whole, sums[v], sums[v + half]);
    WM_UNROLL
    for (int half = WM_LANES / 2; half > 0; half /= 2) {
        wm_ivec across = {0};
        WM_UNROLL
        for (int i = 0; i < WM_LANES; i++)
            across[i] = sums[0][i ^ half];
        sums[0] = combine_lanes(fold, whole, sums[0], across);
    }
    return (wm_item){.whole = sums[0][0]};
}

/* Adding WM_SMALL_WHOLE to a small integer leaves its higher bits clear, so one OR shows whether any was large. */
WM_INLINE void note_sizes(unsigned_lanes *sizes, wm_ivec values)
{
    *sizes |= (unsigned_lanes)values + WM_SMALL_WHOLE;
}

WM_INLINE bool has_large(const unsigned_lanes *sizes)
{
    uint64_t bits = 0;
    for (int lane = 0; lane < WM_LANES; lane++)
        bits |= (*sizes)[lane];
    return bits >= 2 * WM_SMALL_WHOLE;
}

/* Values from `begin` to `end` of the array. The last group is masked, so that a short segment costs no branch. The
 * compiler drops the work on `sizes` where the caller does not read them. */
WM_INLINE wm_item fold_run(const wm_segments *s, wm_fold fold, bool whole, int64_t begin, int64_t end,
                           unsigned_lanes *sizes)
{
    static const int64_t masks[2 * GROUP] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    const wm_ivec none = (wm_ivec){0} + wm_neutral(fold, whole).whole;
    const wm_item *at = s->values + begin, *stop = s->values + end;
    wm_ivec sums[VECTORS];
    WM_UNROLL
    for (int v = 0; v < VECTORS; v++)
        sums[v] = none;
    __builtin_prefetch(at + AHEAD);
    for (; stop - at > GROUP; at += GROUP) {
        __builtin_prefetch(at + AHEAD + GROUP / 2);
        __builtin_prefetch(at + AHEAD + GROUP);
        WM_UNROLL
        for (int v = 0; v < VECTORS; v++) {
            sums[v] = combine_lanes(fold, whole, sums[v], ((const wm_ivec *)at)[v]);
            note_sizes(sizes, ((const wm_ivec *)at)[v]);
        }
    }
    const int64_t rest = stop - at;
    wm_item last[GROUP];
    if (s->values + s->count - at < GROUP) {
        for (int i = 0; i < GROUP; i++)
            last[i] = i < rest ? at[i] : (wm_item){0};
        at = last;
    }
    WM_UNROLL
    for (int v = 0; v < VECTORS; v++) {
        const wm_ivec values = choose(((const wm_ivec *)(masks + GROUP - rest))[v], ((const wm_ivec *)at)[v], none);
        sums[v] = combine_lanes(fold, whole, sums[v], values);
        note_sizes(sizes, values);
    }
    return fold_places(fold, whole, sums);
}

/* A reduction is never reversed. */
WM_INLINE void summarise_tile(const wm_segments *s, wm_fold fold, bool whole, int64_t tile)
{
    const wm_cut from = s->cuts[tile], to = s->cuts[tile + 1];
    unsigned_lanes sizes = {0};
    int64_t begin = from.value;
    for (int64_t segment = from.segment; s->mode == WM_REDUCE && segment < to.segment; segment++) {
        const int64_t end = wm_segment_end(s, segment);
        s->results[segment] = wm_combine(fold, whole, s->initial, fold_run(s, fold, whole, begin, end, &sizes));
        begin = end;
    }
    if (to.segment > from.segment)
        begin = wm_segment_end(s, to.segment - 1);
    s->carries[tile] = s->reversed ? fold_run(s, fold, whole, s->count - to.value, s->count - begin, &sizes)
                                   : fold_run(s, fold, whole, begin, to.value, &sizes);
    if (fold == WM_SUM && whole && s->mode == WM_REDUCE)
        s->large[tile] = has_large(&sizes);
}

WM_INLINE void scan_tile(const wm_segments *s, wm_fold fold, bool whole, int64_t tile)
{
    const wm_cut from = s->cuts[tile], to = s->cuts[tile + 1];
    const int64_t stride = s->reversed ? -1 : 1;
    wm_item running = wm_combine(fold, whole, s->initial, s->carries[tile]);
    int64_t at = wm_value_place(s, from.value);
    for (int64_t segment = from.segment; segment <= to.segment; segment++, running = s->initial) {
        const int64_t end = wm_value_place(s, segment < to.segment ? wm_segment_end(s, segment) : to.value);
        for (; s->mode == WM_INCLUSIVE && at != end; at += stride)
            s->results[at] = running = wm_combine(fold, whole, running, s->values[at]);
        for (; at != end; at += stride) {
            const wm_item value = s->values[at];
            s->results[at] = running;
            running = wm_combine(fold, whole, running, value);
        }
    }
}

static void mark_tile(const wm_segments *s, int64_t tile)
{
    const int64_t from = s->cuts[tile].value, to = s->cuts[tile + 1].value;
    unsigned_lanes sizes = {0};
    fold_run(s, WM_SUM, true, s->reversed ? s->count - to : from, s->reversed ? s->count - from : to, &sizes);
    s->large[tile] = has_large(&sizes);
}

typedef struct {
    const wm_run *run;
    const wm_segments *s;
    bool scans;
} pass;

WM_INLINE void take_tiles(const pass *p, wm_fold fold, bool whole, size_t task)
{
    const wm_segments s = *p->s;
    for (int64_t tile = (int64_t)task * TASK_TILES; tile < WM_MIN((int64_t)(task + 1) * TASK_TILES, s.tiles); tile++) {
        if (p->scans)
            scan_tile(&s, fold, whole, tile);
        else
            summarise_tile(&s, fold, whole, tile);
        if (fold == WM_SUM && whole && p->scans)
            mark_tile(&s, tile);
    }
}

static void run_task(void *context, size_t task, int thread)
{
    const pass *p = context;
    if (wm_run_stopping(p->run))
        return;
    WM_UNROLL
    for (int kind = 0; kind < 6; kind++)
        if (kind / 2 == (int)p->s->fold && kind % 2 == p->s->whole)
            take_tiles(p, (wm_fold)(kind / 2), kind % 2, task);
}

static wm_status run_pass(wm_run *run, const wm_segments *s, bool scans, wm_error *err)
{
    const wm_loop tiles = {run_task, &(pass){run, s, scans}, (size_t)WM_CEIL_DIV(s->tiles, TASK_TILES),
                           (double)(s->count + 4 * s->segments) * 0.7e-9};
    WM_TRY(wm_run_loop(run, run->max_threads, tiles, err));
    return wm_run_report(run, (wm_progress){scans ? 1 : 0.5}, err);
}

static wm_status summarise(wm_run *run, const wm_segments *s, wm_error *err)
{
    return run_pass(run, s, false, err);
}

static wm_status scan(wm_run *run, const wm_segments *s, wm_error *err)
{
    return run_pass(run, s, true, err);
}

static void mark_task(void *context, size_t task, int thread)
{
    const pass *p = context;
    const int64_t end = wm_run_stopping(p->run) ? 0 : WM_MIN((int64_t)(task + 1) * TASK_TILES, p->s->tiles);
    for (int64_t tile = (int64_t)task * TASK_TILES; tile < end; tile++)
        mark_tile(p->s, tile);
}

static wm_status mark_large(wm_run *run, const wm_segments *s, wm_error *err)
{
    wm_parallel_for(wm_run_threads_to_move(run, (size_t)s->count * sizeof(wm_item)),
                    (size_t)WM_CEIL_DIV(s->tiles, TASK_TILES), mark_task, &(pass){run, s});
    return wm_run_report(run, (wm_progress){1}, err);
}

const wm_segment_ops WM_SIMD_NAME(wm_segment_tiles) = {summarise, scan, TILE_ITEMS, true, mark_large};
