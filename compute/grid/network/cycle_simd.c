/* The cycle on the CPU.
 *
 * Consecutive steps on the cells go through the grid together, each a slab behind the last, so the grid crosses the
 * memory bus once for them all. A slab is one or more planes. Threads take strips of slabs that narrow with each step,
 * and then fill the wedges between; the last axis is treated as a ring, whether it wraps or not. Large planes are taken
 * in bands of rows, which also lag a row with each step. Totals are kept by slab, so threads change no bits. */
#include "compute/cpu/simd.h"
#include "compute/cpu/subnormals.h"
#include "compute/grid/network/cell_steps.h"
#include "compute/grid/network/node_steps.h"

enum {
    LEAST_SLAB_SLOTS = 2048,
    BAND_SLOTS = 4096,
    SUMMED_SLOTS = 1024, /* of each colour, that are added up in float32 */
    UNSUMMED_TILE = 256,
    LARGE_LEVEL = 1 << 20
};

typedef struct {
    int first, end;
} range;

WM_INLINE void sweep_run(int op, int colour, const wm_cell_sweep *sweep, int y, int z, range slots, bool is_plain,
                         wm_lane_totals *lanes)
{
    if (!wm_cell_op_takes(op, colour))
        return;
    const wm_cell_run run = wm_cell_run_at(&sweep->cells, colour, y, z);
    for (int index = slots.first; index < slots.end; index += WM_FLOAT_LANES)
        wm_cell_step(op, colour, (wm_cell_lanes){sweep, &run, index, run.first + index, is_plain}, lanes);
}

/* Rows beyond the last begin again at the first. */
WM_INLINE void sweep_rows_as(int op, const wm_cell_sweep *sweep, range planes, range rows, bool is_plain,
                             wm_totals *totals)
{
    const int pitch = sweep->cells.pitch, height = sweep->cells.extent.along[1];
    wm_lane_totals lanes = {0};
    int summed = 0;
    for (int z = planes.first; z < planes.end; z++) {
        for (int row = rows.first; row < rows.end; row++) {
            for (int first = 0; first < pitch; first += SUMMED_SLOTS) {
                const range slots = {first, WM_MIN(first + SUMMED_SLOTS, pitch)};
                const int y = row < height ? row : row - height;
                sweep_run(op, WM_RED, sweep, y, z, slots, is_plain, &lanes);
                sweep_run(op, WM_BLACK, sweep, y, z, slots, is_plain, &lanes);
                if (wm_cell_op_keeps_totals(op) && (summed += slots.end - first) >= SUMMED_SLOTS) {
                    const wm_lane_totals taken = lanes;
                    wm_take_lanes(totals, &taken);
                    lanes = (wm_lane_totals){0};
                    summed = 0;
                }
            }
        }
    }
    const wm_lane_totals taken = lanes;
    if (wm_cell_op_keeps_totals(op))
        wm_take_lanes(totals, &taken);
}

#define DEFINE_CELL_SWEEP(op)                                                                        \
    static void sweep_##op(const wm_cell_sweep *shared, range planes, range rows, wm_totals *totals) \
    {                                                                                                \
        const wm_cell_sweep sweep = *shared;                                                         \
        if (sweep.cells.links[1] && !sweep.cells.capacity && !sweep.cells.wraps[0])                  \
            sweep_rows_as(op, &sweep, planes, rows, true, totals);                                   \
        else                                                                                         \
            sweep_rows_as(op, &sweep, planes, rows, false, totals);                                  \
    }
WM_CELL_STEPS(DEFINE_CELL_SWEEP)

#define LIST_SWEEP(op) sweep_##op,
static void (*const cell_sweeps[])(const wm_cell_sweep *, range, range, wm_totals *) = {WM_CELL_STEPS(LIST_SWEEP)};

typedef struct {
    const wm_run *run;
    const wm_cell_sweep *sweep;
    const wm_cell_op *ops;
    int count, slab_planes, slabs, bands, strips;
    wm_totals *totals; /* for each slab */
} wavefront;

/* The rows of a band for the step that lags so far. They depend on the step only through its lag behind the last. */
static range rows_of(const wavefront *w, int band, int lag)
{
    const int height = w->sweep->cells.extent.along[1];
    if (w->bands == 1)
        return (range){0, height};
    return (range){band == 0 ? lag : (int)((int64_t)height * band / w->bands) - lag,
                   band == w->bands - 1 ? height + lag : (int)((int64_t)height * (band + 1) / w->bands) - lag};
}

/* Each step takes `narrowing` fewer slabs at both ends than the one before. */
static void sweep_slabs(const wavefront *w, range slabs, int narrowing)
{
    const unsigned mode = wm_subnormals_flush();
    for (int band = 0; band < w->bands; band++) {
        for (int front = slabs.first; front < slabs.end + 2 * w->count && !wm_run_stopping(w->run); front++) {
            for (int lag = 0, at = front; lag < w->count; lag++, at--) {
                if (at < slabs.first + narrowing * lag || at >= slabs.end - narrowing * lag)
                    continue;
                const int slab = (at + w->slabs) % w->slabs, first = slab * w->slab_planes;
                const range planes = {first, WM_MIN(first + w->slab_planes, w->sweep->cells.extent.along[2])};
                cell_sweeps[w->ops[lag]](w->sweep, planes, rows_of(w, band, lag), w->totals ? w->totals + slab : NULL);
            }
        }
    }
    wm_float_mode_set(mode);
}

static int strip_start(const wavefront *w, size_t strip)
{
    return (int)((size_t)w->slabs * strip / (size_t)w->strips);
}

static void sweep_strip(void *context, size_t strip, int thread)
{
    sweep_slabs(context, (range){strip_start(context, strip), strip_start(context, strip + 1)}, 1);
}

static void fill_wedge(void *context, size_t strip, int thread)
{
    sweep_slabs(context, (range){strip_start(context, strip), strip_start(context, strip)}, -1);
}

static wm_status sweep_together(wm_run *run, wavefront *w, wm_error *err)
{
    const size_t slots = wm_cell_slots(&w->sweep->cells);
    const int threads = wm_run_threads(run, 0.4e-9 * (double)slots * w->count);
    w->strips = WM_MIN(threads, w->count == 1 ? w->slabs : w->slabs / (2 * w->count));
    wm_parallel_for(w->strips, (size_t)w->strips, sweep_strip, w);
    if (w->count > 1)
        wm_parallel_for(w->strips, (size_t)w->strips, fill_wedge, w);
    return slots > LARGE_LEVEL ? wm_run_yield(run, err) : wm_run_check_stop(run, err);
}

static wm_status sweep_cells(wm_run *run, const wm_cell_sweep *sweep, const wm_cell_op *ops, int count,
                             wm_totals *totals, wm_error *err)
{
    const wm_cell_level *cells = &sweep->cells;
    const int height = cells->extent.along[1], planes = cells->extent.along[2], plane_slots = cells->pitch * height;
    wavefront w = {run, sweep, ops, count};
    w.slab_planes = WM_MAX(WM_CEIL_DIV(LEAST_SLAB_SLOTS, plane_slots), WM_CEIL_DIV(planes, WM_MOST_TILES));
    w.slabs = WM_CEIL_DIV(planes, w.slab_planes);
    w.bands = WM_MAX(WM_MIN(plane_slots / BAND_SLOTS, height / (4 * count)), 1);
    w.count = w.slabs >= 2 * count ? count : 1;

    const wm_run_mark mark = wm_run_take_mark(run);
    if (totals)
        WM_TRY_ALLOC(&run->arena, w.totals, w.slabs, err);
    for (int slab = 0; totals && slab < w.slabs; slab++)
        w.totals[slab] = wm_no_totals();
    for (; w.ops < ops + count; w.ops += w.count)
        WM_TRY(sweep_together(run, &w, err));
    return wm_run_release(run, mark, totals ? wm_totals_collect(run, w.totals, (size_t)w.slabs, totals, err) : WM_OK,
                          err);
}

/* A part is the same share of the red tiles as of the black, so in every step a thread has about the same region of the
 * grid, which stays in its cache. */
typedef struct {
    wm_node_sweep sweep;
    wm_node_range nodes;
    int tile, parts;
} node_loop;

WM_INLINE void sweep_tile_as(int op, const wm_node_sweep *sweep, range nodes, int tile)
{
    wm_lane_totals lanes = {0};
    for (int node = nodes.first; node < nodes.end; node += WM_FLOAT_LANES)
        wm_node_step_at(op, sweep, node, &lanes);
    if (op != WM_NODES_APPLY)
        return;
    const wm_lane_totals taken = lanes;
    wm_totals totals = wm_no_totals();
    wm_take_lanes(&totals, &taken);
    for (int i = 0; i < WM_NODE_SUMS; i++)
        sweep->level.tile_sums[tile * WM_NODE_SUMS + i] = totals.sums[i];
}

WM_INLINE void sweep_part_as(int op, const node_loop *loop, int part)
{
    const wm_node_sweep sweep = loop->sweep;
    const wm_node_range nodes = loop->nodes;
    const int bounds[3] = {0, (sweep.level.reds - nodes.first) / loop->tile,
                           WM_CEIL_DIV(nodes.end - nodes.first, loop->tile)};
    const unsigned mode = wm_subnormals_flush();
    for (int colour = WM_RED; colour <= WM_BLACK; colour++) {
        const int64_t count = bounds[colour + 1] - bounds[colour];
        const int end = bounds[colour] + (int)(count * (part + 1) / loop->parts);
        for (int tile = bounds[colour] + (int)(count * part / loop->parts); tile < end; tile++) {
            const int first = nodes.first + tile * loop->tile;
            sweep_tile_as(op, &sweep, (range){first, WM_MIN(first + loop->tile, nodes.end)}, tile);
        }
    }
    wm_float_mode_set(mode);
}

#define DEFINE_NODE_SWEEP(op)                                   \
    static void sweep_##op(void *loop, size_t part, int thread) \
    {                                                           \
        sweep_part_as(op, loop, (int)part);                     \
    }
WM_NODE_STEPS(DEFINE_NODE_SWEEP)

static wm_task *const node_sweeps[] = {WM_NODE_STEPS(LIST_SWEEP)};

static wm_status sweep_nodes(wm_run *run, const wm_node_program *on_host, const wm_node_program *program, int count,
                             wm_error *err)
{
    for (const wm_node_step *step = program->steps; step < program->steps + count; step++) {
        const wm_node_level *level = &program->levels[step->level];
        node_loop loop = {wm_node_sweep_of(program, *step), wm_nodes_taken(level, step->op),
                          wm_node_tile(level->count)};
        const int nodes = loop.nodes.end - loop.nodes.first, tiles = WM_CEIL_DIV(nodes, loop.tile);
        if (step->op == WM_NODES_WEIGH) {
            double sums[WM_NODE_SUMS] = {0};
            for (int i = 0; i < tiles * WM_NODE_SUMS; i++)
                sums[i % WM_NODE_SUMS] += level->tile_sums[i];
            wm_node_weigh(level->krylov, step->turn, sums);
            continue;
        }
        const int threads = wm_run_threads(run, 4e-9 * level->count);
        loop.tile = step->op == WM_NODES_APPLY ? loop.tile : UNSUMMED_TILE;
        loop.parts = threads * (nodes > LARGE_LEVEL ? 4 : 1);
        wm_parallel_for(threads, (size_t)loop.parts, node_sweeps[step->op], &loop);
        if (nodes > LARGE_LEVEL)
            WM_TRY(wm_run_yield(run, err));
    }
    return WM_OK;
}

const wm_cycle_ops WM_SIMD_NAME(wm_cycle_on_cpu) = {sweep_cells, sweep_nodes};
