/* The wavefront. Level 0 is the grid as it is read, and level t is the grid after t steps. Each round loads a batch of
 * slabs, and lets every level in turn compute what that makes possible.
 *
 * A slab is reused as soon as nothing needs it, and the one that was freed last is taken first. So a step writes over
 * slabs that it has just read, which are in the first cache. */
#include "compute/grid/engine/tile.h"

#include "compute/core/atomic.h"

#include <limits.h>

enum { RING = WM_BATCH_WINDOW, MOST_SLABS = WM_MOST_BATCH + 16 * WM_DEEPEST_PASS + 2, MOST_AHEAD = 2048 };

typedef struct {
    int next, end;                /* the slabs that it has yet to compute */
    int kept;                     /* the first that it still holds */
    int first_row, end_row;       /* the rows that it computes */
    size_t first_byte, row_bytes; /* and where they are in a plane */
    char *slabs[RING];
} level;

typedef struct {
    wm_tile tile;
    int depth, reach;
    level levels[WM_DEEPEST_PASS + 1];
    char *free_slabs[MOST_SLABS];
    int free_count;
    const char *outside; /* the slab beyond an edge whose border is WM_CONSTANT */

    char *held;                /* a ring of slabs, which has those beyond the grid's edges too */
    int first_held, next_held; /* the first that was loaded, and the first that has yet to be */
    wm_row_batch batch;

    /* What this round fetches. Each step takes an even share, so that memory keeps up with it. */
    const char *ahead[MOST_AHEAD];
    int ahead_count, ahead_share, ahead_begun;
} wavefront;

static char **slab_of(level *l, int z)
{
    return &l->slabs[(unsigned)z % RING];
}

static char *held_slab(const wavefront *w, int z)
{
    const wm_tiling *tiling = &w->tile.pass->tiling;
    return w->held + (size_t)((z - w->first_held) % tiling->held_slabs) * tiling->held_slab_bytes;
}

static void begin(wavefront *w, char *scratch)
{
    const wm_tiling *tiling = &w->tile.pass->tiling;
    w->depth = w->tile.cells->depth;
    w->reach = w->tile.program->reach[WM_Z];
    for (int t = 0; t <= w->depth; t++) {
        level *l = &w->levels[t];
        wm_tile_range(&w->tile, WM_Z, w->depth - t, &l->next, &l->end);
        wm_tile_range(&w->tile, WM_Y, w->depth - t, &l->first_row, &l->end_row);
        l->kept = l->next;
        if (t > 0)
            wm_tile_span(&w->tile, w->depth - t, l->first_row, &l->first_byte, &l->row_bytes);
    }
    for (w->free_count = 0; w->free_count < tiling->slabs; w->free_count++)
        w->free_slabs[w->free_count] = scratch + (size_t)w->free_count * tiling->slab_bytes;
    w->held = scratch + (size_t)tiling->slabs * tiling->slab_bytes;
    w->first_held = w->next_held = w->levels[1].next - w->reach;
    w->batch.frame = scratch + wm_tiling_scratch_bytes(tiling);

    const wm_axis *axis = &w->tile.cells->domain.axes[WM_Z];
    const bool passes_edge = w->first_held < 0 || w->levels[1].end + w->reach > axis->side;
    w->ahead_count = w->ahead_share = w->ahead_begun = 0;
    w->outside = NULL;
    if (w->tile.program->fields > 0 && axis->border == WM_CONSTANT && passes_edge) {
        w->outside = w->free_slabs[--w->free_count];
        wm_tile_fill_outside(&w->tile, w->free_slabs[w->free_count]);
    }
}

static void load(wavefront *w, int front)
{
    const wm_cell_program *program = w->tile.program;
    const int held = program->source_count - program->fields;
    for (level *l = &w->levels[0]; program->fields > 0 && l->next < WM_MIN(front, l->end); l->next++) {
        *slab_of(l, l->next) = w->free_slabs[--w->free_count];
        wm_tile_load(&w->tile, *slab_of(l, l->next), l->next, 0, program->fields);
    }
    for (; held > 0 && w->next_held < WM_MIN(front, w->levels[1].end + w->reach); w->next_held++)
        wm_tile_load(&w->tile, held_slab(w, w->next_held), w->next_held, program->fields, held);
}

/* What the steps fetch as they go: where this round's results will be written, and what the next round loads. In a
 * tile's last round, that is the first of the `following` tile, which may be NULL. */
static void list_ahead(wavefront *w, int front, const wm_tile *following)
{
    const level *last = &w->levels[w->depth];
    const char **end = w->ahead, **limit = w->ahead + MOST_AHEAD;
    for (int z = last->next; z < WM_MIN(front - w->depth * w->reach, last->end); z++)
        end = wm_tile_list_memory(&w->tile, z, true, end, limit);
    const bool moves_on = following && front - w->depth * w->reach >= last->end;
    const wm_tile *tile = moves_on ? following : &w->tile;
    int from = 0, to = 0;
    wm_tile_range(tile, WM_Z, w->depth, &from, &to);
    front = moves_on ? from : front;
    for (int z = WM_MAX(front, from); z < WM_MIN(front + tile->pass->tiling.batch, to); z++)
        end = wm_tile_list_memory(tile, z, false, end, limit);
    w->ahead_count = (int)(end - w->ahead);
    w->ahead_share = WM_CEIL_DIV(w->ahead_count, w->depth);
    w->ahead_begun = 0;
}

/* Points the batch at what the level's next slabs read. */
static void list_sources(wavefront *w, level *before, int first, int count)
{
    const wm_cell_program *program = w->tile.program;
    const wm_axis *axis = &w->tile.cells->domain.axes[WM_Z];
    const int from = first - w->reach, slabs = program->fields > 0 ? count + 2 * w->reach : 0;
    for (int i = 0; i < slabs; i++)
        w->batch.fields[i] = *slab_of(before, from + i);
    for (int i = 0; (from < 0 || from + slabs > axis->side) && i < slabs; i++)
        if (!wm_axis_has(axis, from + i))
            w->batch.fields[i] = axis->border == WM_CONSTANT
                                     ? w->outside
                                     : *slab_of(before, wm_border_cell(axis->border, axis->side, from + i));
    if (program->source_count == program->fields)
        return;
    const wm_tiling *tiling = &w->tile.pass->tiling;
    const char *slab = held_slab(w, from), *end = w->held + (size_t)tiling->held_slabs * tiling->held_slab_bytes;
    for (int i = 0; i < count + 2 * w->reach; i++) {
        w->batch.held[i] = slab;
        slab = slab + tiling->held_slab_bytes < end ? slab + tiling->held_slab_bytes : w->held;
    }
}

/* Gives the level's next slabs their memory. Each is the last to need one slab of the level before, whose memory the
 * next then has. */
static void list_results(wavefront *w, level *before, level *l, int count)
{
    const int first = l->next, freeing = w->tile.program->fields > 0 ? before->kept + w->reach : INT_MAX;
    const int reach = w->reach;
    char *freed = NULL;
    for (int z = first; z < first + count; z++) {
        w->batch.results[z - first] = *slab_of(l, z) = freed ? freed : w->free_slabs[--w->free_count];
        freed = z >= freeing ? *slab_of(before, z - reach) : NULL;
    }
    l->next += count;
    if (freed) {
        w->free_slabs[w->free_count++] = freed;
        before->kept = l->next - reach;
    }
    while (freeing < INT_MAX && l->next == l->end && before->kept < before->next)
        w->free_slabs[w->free_count++] = *slab_of(before, before->kept++);
}

/* The code also judges cells that are of no use, which may be anything. So the tile's own are looked at again. */
static void note_failures(const wavefront *w, int t, int first, int count)
{
    const wm_tile_side *side = &w->tile.sides[WM_Z];
    const wm_cell_pass *cells = w->tile.cells;
    for (int z = WM_MAX(first, side->begin); z < WM_MIN(first + count, side->end); z++) {
        const int result = wm_tile_find_failure(&w->tile, w->batch.results[z - first]);
        if (result >= 0)
            wm_atomic_lower(cells->failure, (cells->step + (unsigned)t - 1) * WM_FAILURE_STEP + (unsigned)result);
    }
}

static void step(wavefront *w, int t, int count)
{
    const wm_tile_pass *pass = w->tile.pass;
    level *before = &w->levels[t - 1], *l = &w->levels[t];
    wm_row_batch *batch = &w->batch;
    const int first = l->next;
    list_sources(w, before, first, count);
    list_results(w, before, l, count);
    batch->slabs = (size_t)count;
    batch->rows = (size_t)(l->end_row - l->first_row);
    batch->first_byte = l->first_byte;
    batch->row_bytes = l->row_bytes;
    batch->pool = pass->pools + (size_t)(t - 1) * pass->pool_stride;
    batch->ahead = w->ahead + w->ahead_begun;
    w->ahead_begun = WM_MIN(t * w->ahead_share, w->ahead_count);
    batch->end_ahead = w->ahead + w->ahead_begun;
    if (pass->rows.run(batch, &pass->rows))
        note_failures(w, t, first, count);
    if (t < w->depth) {
        wm_tile_renew_ghosts(&w->tile, batch->results, batch->slabs, l->first_row, l->end_row);
        return;
    }
    for (int i = 0; i < count; i++) {
        wm_tile_store(&w->tile, batch->results[i], first + i);
        w->free_slabs[w->free_count++] = batch->results[i];
    }
}

static void take_tile(wavefront *w, const wm_tile *following)
{
    const wm_tiling *tiling = &w->tile.pass->tiling;
    const level *last = &w->levels[w->depth];
    for (int front = w->first_held; last->next < last->end;) {
        front += tiling->batch;
        load(w, front);
        if (tiling->fetched_lines > 0)
            list_ahead(w, front, following);
        for (int t = 1; t <= w->depth; t++) {
            const int count = WM_MIN(front - t * w->reach, w->levels[t].end) - w->levels[t].next;
            if (count > 0)
                step(w, t, count);
        }
    }
}

void wm_tiles_take(const wm_tile_pass *pass, size_t first, size_t end, char *scratch)
{
    wavefront w;
    memset(w.levels, 0, (size_t)(pass->engine->pass.depth + 1) * sizeof *w.levels);
    wm_tile following;
    wm_tile_place(&following, pass, first);
    for (size_t next = first + 1; next <= end; next++) {
        w.tile = following;
        if (next < end)
            wm_tile_place(&following, pass, next);
        begin(&w, scratch);
        take_tile(&w, next < end ? &following : NULL);
    }
}
