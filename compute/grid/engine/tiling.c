/* Every depth and width is tried against a model of their cost, in cycles for each cache line of cells. */
#include "compute/grid/engine/tiling.h"

#include "compute/core/cost.h"
#include "compute/grid/engine/row_batch.h"

#include <unistd.h>

enum {
    LEAST_SCRATCH_BYTES = 192 << 10,
    MOST_SCRATCH_BYTES = 1 << 20,
    WIDEST_TRIPS = 64,
    CELLS_FOR_A_THREAD = 16384,
    MOST_FETCHED_LINES = 16
};

static const double OPERATION_CYCLES = 0.4, SECOND_CACHE_CYCLES = 1, MEMORY_CYCLES = 12, COPY_CYCLES = 3;
static const double ROW_CYCLES = 30, COPIED_ROW_CYCLES = 150, CALL_CYCLES = 100;

/* A tile cannot be paused, so it is cut short along WM_Z at about this. */
static const double LONGEST_TILE_CYCLES = 5e7;

typedef struct {
    wm_tiling_need need;
    double operations;
    size_t first_cache_bytes, scratch_bytes; /* what a batch and a tile may fill */
} search;

/* An odd count of lines spreads things that are so far apart over the cache's sets. */
static size_t odd_lines(size_t bytes)
{
    return (WM_CEIL_DIV(bytes, WM_LINE_BYTES) | 1) * WM_LINE_BYTES;
}

/* How many cells along the axis a tile needs when it has so many steps still to take. */
static int extent(const wm_tiling *t, const wm_tiling_need *need, int axis, int steps)
{
    const wm_axis *a = &need->domain->axes[axis];
    const int overlapped = t->sides[axis] + 2 * steps * need->program->reach[axis];
    const bool is_bounded = a->border != WM_WRAP || wm_tiling_spans(t, need->domain, axis);
    return is_bounded ? WM_MIN(overlapped, a->side) : overlapped;
}

static size_t row_bytes(const wm_tiling *t, const wm_tiling_need *need, int steps)
{
    return WM_ROUND_UP((size_t)extent(t, need, WM_X, steps) * wm_program_cell_bytes(need->program), need->trip_bytes);
}

/* Into tiles of about one size, none longer than `longest`. Totals need whole segments. */
static void cut_axis(wm_tiling *t, const wm_tiling_need *need, int axis, int longest)
{
    const int cells = wm_axis_cells(&need->domain->axes[axis]);
    const int grain = axis == WM_X && need->program->totals > 0 ? WM_SEGMENT_CELLS : 1;
    const int count = WM_CEIL_DIV(cells, WM_MAX(longest / grain, 1) * grain);
    t->sides[axis] = WM_MIN(WM_ROUND_UP(WM_CEIL_DIV(cells, count), grain), cells);
    t->counts[axis] = WM_CEIL_DIV(cells, t->sides[axis]);
}

static void lay_out(wm_tiling *t, const wm_tiling_need *need, size_t first_cache_bytes)
{
    const wm_cell_program *program = need->program;
    const int reach = program->reach[WM_Z], held = program->source_count - program->fields;
    t->pitch_bytes = odd_lines(row_bytes(t, need, t->depth - 1) + 2 * (size_t)WM_LINE_BYTES);
    t->plane_bytes =
        odd_lines(t->pitch_bytes * (size_t)(extent(t, need, WM_Y, t->depth - 1) + 2 * program->reach[WM_Y]));
    t->slab_bytes = odd_lines(t->plane_bytes * (size_t)wm_program_results(program));
    t->held_slab_bytes = held > 0 ? odd_lines(t->plane_bytes * (size_t)held) : 0;
    const int fitting = (int)(first_cache_bytes / (t->slab_bytes + t->held_slab_bytes)) - 2 * reach - 1;
    t->batch = WM_MAX(WM_MIN(WM_MIN(fitting, WM_MOST_BATCH), wm_axis_cells(&need->domain->axes[WM_Z])), 1);
    t->slabs = t->batch + (program->fields > 0 ? 2 * reach * t->depth + 2 : 0);
    t->held_slabs = t->batch + reach * (t->depth + 1);
}

/* Whether the grids themselves stay in the second cache. */
static bool is_cached(const search *s)
{
    const wm_cell_program *program = s->need.program;
    const double grid_bytes = (double)wm_domain_cells(s->need.domain) * (double)wm_program_cell_bytes(program);
    return grid_bytes * (program->source_count + program->stored) < (double)s->scratch_bytes;
}

/* Of one pass over one tile. */
static double tile_cycles(const wm_tiling *t, const search *s)
{
    const wm_tiling_need *need = &s->need;
    const wm_cell_program *program = need->program;
    const int held = program->source_count - program->fields, reach = program->reach[WM_Z];
    const double lines = (double)row_bytes(t, need, t->depth - 1) / WM_LINE_BYTES;
    const bool fits = (t->slab_bytes + t->held_slab_bytes) * (size_t)(t->batch + 2 * reach + 1) <= s->first_cache_bytes;
    const double fetched = program->fields * (fits ? 4.0 * reach / t->batch : 2 * reach + 3) + held;
    const double line = s->operations * OPERATION_CYCLES + fetched * SECOND_CACHE_CYCLES;
    double cycles = 0;
    for (int left = 0; left < t->depth; left++) {
        const double row = ROW_CYCLES + (double)row_bytes(t, need, left) / WM_LINE_BYTES * line;
        cycles += extent(t, need, WM_Z, left) * (extent(t, need, WM_Y, left) * row + CALL_CYCLES / t->batch);
    }

    const double copied_rows =
        (double)program->source_count * extent(t, need, WM_Z, t->depth) * extent(t, need, WM_Y, t->depth) +
        (double)wm_program_results(program) * t->sides[WM_Z] * t->sides[WM_Y];
    return cycles + copied_rows * (COPIED_ROW_CYCLES + lines * (is_cached(s) ? COPY_CYCLES : MEMORY_CYCLES));
}

/* Of a step with so many threads, which wait for each other at the end of a pass. */
static double step_cycles(const wm_tiling *t, const search *s, int threads)
{
    const double tiles = (double)t->counts[WM_Z] * t->counts[WM_Y] * t->counts[WM_X];
    return ceil(tiles / threads) * tile_cycles(t, s) / t->depth;
}

/* Cuts the grid along WM_Z, so that no tile takes long and every thread has some. */
static void cut_length(wm_tiling *t, const search *s)
{
    const int length = wm_axis_cells(&s->need.domain->axes[WM_Z]), threads = s->need.threads;
    cut_axis(t, &s->need, WM_Z, length);
    const double across = (double)t->counts[WM_Y] * t->counts[WM_X], cycles = tile_cycles(t, s);
    const double each_thread = threads > 1 && cycles * across > 1e7 * threads ? 4 : 1;
    const double pieces = ceil(fmax(each_thread * threads / across, cycles / LONGEST_TILE_CYCLES));
    cut_axis(t, &s->need, WM_Z, (int)ceil(length / pieces));
}

/* The tallest tile of this depth and width that fits the cache, and of which one slab does not take long. */
static bool shape_tile(wm_tiling *t, const search *s, int width)
{
    const wm_tiling_need *need = &s->need;
    cut_axis(t, need, WM_X, width);
    for (int height = wm_axis_cells(&need->domain->axes[WM_Y]); height > 0;) {
        cut_axis(t, need, WM_Y, height);
        lay_out(t, need, s->first_cache_bytes);
        const double slab_cycles = (double)t->plane_bytes / WM_LINE_BYTES * s->operations * OPERATION_CYCLES * t->depth;
        const double share =
            fmin((double)s->scratch_bytes / (double)wm_tiling_scratch_bytes(t), LONGEST_TILE_CYCLES / slab_cycles);
        if (share >= 1) {
            cut_length(t, s);
            return true;
        }
        height = (int)(t->sides[WM_Y] * fmin(1.5 * share, 0.9));
    }
    return false;
}

/* One row of one trip, or of one segment, one step deep. It is what is left when nothing fits the cache. */
static wm_tiling least_tiling(const wm_tiling_need *need)
{
    wm_tiling t = {.depth = 1};
    cut_axis(&t, need, WM_X, (int)(WM_LONGEST_TRIP / wm_program_cell_bytes(need->program)));
    cut_axis(&t, need, WM_Y, 1);
    lay_out(&t, need, 0);
    return t;
}

/* So many eighths of a cache. */
static size_t cache_bytes(int level, int eighths, long least, long most)
{
    const long bytes = sysconf(level) / 8 * eighths;
    return (size_t)WM_MIN(WM_MAX(bytes, least), most);
}

/* A program that does not step gains little from a large tile. */
static long most_scratch_bytes(const wm_cell_program *program)
{
    return program->fields > 0 ? MOST_SCRATCH_BYTES : LEAST_SCRATCH_BYTES;
}

wm_tiling wm_tiling_choose(wm_tiling_need need)
{
    const wm_cell_program *program = need.program;
    const search s = {need, wm_program_operations(program), cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 7, 20 << 10, 64 << 10),
                      cache_bytes(_SC_LEVEL2_CACHE_SIZE, 6, LEAST_SCRATCH_BYTES, most_scratch_bytes(program))};
    wm_tiling best = least_tiling(&need);
    double least = INFINITY;
    cut_length(&best, &s);
    for (int depth = 1; depth <= need.most_depth; depth += 1 + depth / 6) {
        for (int trips = 1; trips <= WIDEST_TRIPS; trips += 1 + trips / 12) {
            const int row = trips * (int)(WM_LONGEST_TRIP / wm_program_cell_bytes(program));
            const bool spans = row >= wm_axis_cells(&need.domain->axes[WM_X]);
            const int width = spans ? row : row - 2 * (depth - 1) * program->reach[WM_X];
            wm_tiling t = {depth};
            const double cycles = width > 0 && shape_tile(&t, &s, width) ? step_cycles(&t, &s, need.threads) : INFINITY;
            best = cycles < least ? t : best;
            least = fmin(least, cycles);
            if (spans)
                break;
        }
    }
    const double moved = (program->source_count + program->stored) * 1.2 * (double)need.trip_bytes / WM_LINE_BYTES;
    best.fetched_lines = is_cached(&s) ? 0 : (int)fmin(ceil(moved / best.depth), MOST_FETCHED_LINES);
    best.cycles = step_cycles(&best, &s, 1);
    return best;
}

double wm_tiling_most_scratch_bytes(const wm_cell_program *program, const wm_domain *domain)
{
    const wm_tiling least = least_tiling(&(wm_tiling_need){program, domain, WM_LONGEST_TRIP});
    return fmax((double)wm_tiling_scratch_bytes(&least), (double)most_scratch_bytes(program));
}

int wm_tiling_most_threads(const wm_domain *domain)
{
    return (int)WM_MIN(1 + wm_domain_cells(domain) / CELLS_FOR_A_THREAD, WM_MOST_SCRATCH_THREADS);
}
