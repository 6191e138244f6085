/* Laying out a network's cells, and building its coarser levels from them. */
#include "compute/grid/network/coarsening.h"
#include "compute/grid/network/grouping.h"
#include "compute/grid/network/network.h"

#include <assert.h>

/* What the levels of nodes take in all but the most ragged networks. */
static const double NODE_BYTES_FOR_A_CELL = 44, FIXED_NODE_BYTES = 64 << 10;

/* Lower, and there are fewer nodes but more iterations. The time is about the same from a fifth to a tenth. */
static const float LEAST_STRENGTH = 1 / 7.0F;

enum { NODE_VECTORS = 5, MOST_SUM_TILES = 4096 };

static wm_cell_level lay_out(wm_place size, const bool wraps[3])
{
    enum { PAGE_SLOTS = 1024, STAGGER = 48 };
    wm_cell_level cells = {size, size, {wraps[0], wraps[1], wraps[2]}};
    for (int axis = 0; axis < 3; axis++)
        cells.extent.along[axis] += wraps[axis] && size.along[axis] % 2 == 1;
    cells.pitch = WM_ROUND_UP((cells.extent.along[0] + 1) / 2, WM_SLICE);
    const size_t used =
        (size_t)cells.pitch * (size_t)cells.extent.along[1] * (size_t)cells.extent.along[2] + 2 * WM_SLICE;

    /* A sweep reads some twenty streams, which would fight over the cache's sets if they were whole pages apart. */
    const size_t half = used < 8 * PAGE_SLOTS ? used : WM_ROUND_UP(used, PAGE_SLOTS) + STAGGER;
    cells.half = half < INT32_MAX / 2 ? (int)half : 0;
    return cells;
}

static size_t array_count(const wm_cell_level *cells, bool has_capacity)
{
    return 9 + (size_t)(cells->extent.along[1] > 1) + has_capacity;
}

static size_t row_count(const wm_cell_level *cells)
{
    return (size_t)cells->extent.along[1] * (size_t)cells->extent.along[2];
}

static double node_bytes(wm_place size)
{
    return NODE_BYTES_FOR_A_CELL * (double)wm_place_count(size) + FIXED_NODE_BYTES;
}

/* Totals, and the sums of running sums, which are there for a pass at a time. */
static double passing_bytes(wm_place size)
{
    return fmin((double)wm_place_count(size), WM_MOST_TILES) * sizeof(wm_totals) + MOST_SUM_TILES * sizeof(uint32_t);
}

double wm_network_bytes(wm_place size, const bool wraps[3], bool has_capacity)
{
    const wm_cell_level cells = lay_out(size, wraps);
    const size_t floats =
        array_count(&cells, has_capacity) * wm_cell_slots(&cells) + (wraps[0] ? row_count(&cells) : 0);
    return (double)(floats * sizeof(float)) + node_bytes(size) + wm_bottom_bytes(wm_place_count(size)) +
           passing_bytes(size);
}

double wm_network_host_bytes(wm_place size)
{
    return wm_bottom_bytes(wm_place_count(size)) + passing_bytes(size) + 0.05 * (double)wm_place_count(size) + 4096;
}

static const wm_coarsening_passes *passes_of(const wm_run *run)
{
    return WM_OPS(run, wm_coarsening_on_cpu, wm_coarsening_on_gpu);
}

wm_status wm_network_open(wm_network *network, wm_run *run, wm_place size, const bool wraps[3], bool has_capacity,
                          const wm_cost *cost, wm_error *err)
{
    *network = (wm_network){lay_out(size, wraps), run, *cost, node_bytes(size), .depth = -1};
    wm_cell_level *cells = &network->cells;
    if (cells->half == 0)
        return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "the grid has too many cells");
    const size_t slots = wm_cell_slots(cells);
    float *next = wm_run_zeros(run, array_count(cells, has_capacity) * slots + (wraps[0] ? row_count(cells) : 0),
                               sizeof *next, err);
    if (!next)
        return err->status;
    float **arrays[] = {&cells->links[0],
                        cells->extent.along[1] > 1 ? &cells->links[1] : NULL,
                        &cells->links[2],
                        &cells->tie,
                        has_capacity ? &cells->capacity : NULL,
                        &cells->inverse,
                        &cells->residual,
                        &cells->estimate,
                        &cells->direction,
                        &cells->correction};
    for (size_t i = 0; i < WM_COUNT(arrays); i++) {
        if (arrays[i]) {
            *arrays[i] = next;
            next += slots;
        }
    }
    cells->parent = (int *)next;
    cells->wrap_links = wraps[0] ? next + slots : NULL;
    return WM_OK;
}

/* Asks for more memory if the levels have outgrown the estimate. */
static wm_status make_room(wm_network *network, double bytes, wm_error *err)
{
    if (bytes > network->spare_bytes) {
        const double more = bytes - network->spare_bytes + 0.25 * node_bytes(network->cells.size);
        network->cost.device_bytes += more;
        network->spare_bytes += more;
        WM_TRY(wm_run_reserve(network->run, &network->cost, err));
    }
    network->spare_bytes -= bytes;
    return WM_OK;
}

/* Points `array` at so many zeroed words. */
#define TRY_WORDS(network, array, count, err)                                   \
    do {                                                                        \
        WM_TRY(make_room(network, 4.0 * (double)(count) + 512, err));           \
        if (!((array) = wm_run_zeros((network)->run, (size_t)(count), 4, err))) \
            return (err)->status;                                               \
    } while (0)

/* Zeroed scratch memory. The cells' inverses and vectors lie together and are idle until the first solve, so they serve
 * if they are enough. The last vector, which has the marks, is left alone. */
static wm_status borrow(wm_network *network, size_t words, void **scratch, wm_error *err)
{
    *scratch = network->cells.inverse;
    if (words > (size_t)(network->cells.correction - network->cells.inverse))
        TRY_WORDS(network, *scratch, words, err);
    return WM_OK;
}

static wm_status give_back(const wm_network *network, size_t words, void *scratch, wm_error *err)
{
    return scratch == network->cells.inverse ? wm_run_clear(network->run, scratch, words * sizeof(float), err) : WM_OK;
}

/* Replaces each count with `*total` plus those before it, and adds them all to `*total`. */
static wm_status sum_counts(wm_run *run, uint32_t *counts, int count, uint32_t *total, wm_error *err)
{
    uint32_t sums[MOST_SUM_TILES];
    wm_coarsening a = {.counts = counts, .count = count, .tile = WM_MAX(WM_CEIL_DIV(count, MOST_SUM_TILES), 32)};
    const size_t tiles = (size_t)WM_CEIL_DIV(count, a.tile);
    const wm_box box = wm_row_of(tiles, 1e-9 * a.tile, NULL);
    const wm_run_mark mark = wm_run_take_mark(run);
    if (!(a.tile_counts = wm_run_mirror(run, sums, tiles * sizeof *sums, err)))
        return err->status;
    WM_TRY(passes_of(run)->count_tile(run, &a, box, err));
    WM_TRY(wm_run_copy_out(run, sums, a.tile_counts, tiles * sizeof *sums, err));
    for (size_t tile = 0; tile < tiles; tile++) {
        const uint32_t sum = sums[tile];
        sums[tile] = *total;
        *total += sum;
    }
    WM_TRY(wm_run_copy_in(run, a.tile_counts, sums, tiles * sizeof *sums, err));
    return wm_run_release(run, mark, passes_of(run)->sum_tile(run, &a, box, err), err);
}

/* Halves the lattice along whichever axis has the strongest links, so thin layers are coarsened in their plane until
 * they are thin no longer. It does that twice, and a third time if the three axes are alike. Each halving doubles the
 * links along the other axes; and since a long node is a poor one, an axis must be stronger still to be halved again.
 */
static void shape_blocks(wm_node_level *level, wm_place finer_extent, double strengths[3])
{
    level->extent = finer_extent;
    double first_claim = 0;
    for (int halving = 0; halving < 3; halving++) {
        int best = -1;
        double best_claim = -1;
        for (int axis = 0; axis < 3; axis++) {
            const double claim = strengths[axis] / (1 << level->halvings[axis]);
            if (level->extent.along[axis] > 1 && claim > best_claim) {
                best = axis;
                best_claim = claim;
            }
        }
        if (best < 0 || (halving == 2 && (level->halvings[best] > 0 || best_claim < first_claim / 3)))
            return;
        first_claim = fmax(best_claim, first_claim);
        level->halvings[best]++;
        level->extent.along[best] = (level->extent.along[best] + 1) / 2;
        strengths[best] /= 2;
    }
}

/* A box of the new level's blocks, each of which takes so long for each of its members. */
static wm_box blocks_of(const wm_coarsening *a, double member_s)
{
    const double members =
        a->finer.count ? (double)a->finer.count / (double)wm_place_count(a->level.extent) : wm_member_count(&a->level);
    return (wm_box){a->level.extent, 20e-9 + member_s * members};
}

static wm_status group(wm_network *network, wm_coarsening *a, wm_error *err)
{
    wm_run *run = network->run;
    if (a->finer.count == 0)
        return passes_of(run)->group_cells(run, a, blocks_of(a, 20e-9), err);
    const size_t words = (size_t)a->finer.count * sizeof *a->groups / sizeof(float);
    WM_TRY(borrow(network, words, (void **)&a->groups, err));
    WM_TRY(passes_of(run)->place_nodes(run, a, blocks_of(a, 1e-9), err));
    WM_TRY(passes_of(run)->choose_host(run, a, wm_row_of((size_t)a->finer.count, 20e-9, NULL), err));
    WM_TRY(passes_of(run)->follow_host(run, a, wm_row_of((size_t)a->finer.count, 1e-9, NULL), err));
    WM_TRY(passes_of(run)->group_nodes(run, a, blocks_of(a, 80e-9), err));
    return give_back(network, words, a->groups, err);
}

/* Numbers the groups, and gives the level all its arrays but its lists. */
static wm_status open_nodes(wm_network *network, wm_coarsening *a, wm_error *err)
{
    wm_node_level *level = &a->level;
    const int blocks = wm_blocks_of_colour(level->extent);
    uint32_t total = WM_SLICE;
    WM_TRY(sum_counts(network->run, level->firsts, blocks, &total, err));
    level->reds = (int)(total = WM_ROUND_UP(total, WM_SLICE));
    WM_TRY(sum_counts(network->run, level->firsts + blocks, blocks, &total, err));
    level->count = (int)WM_ROUND_UP(total, WM_SLICE);

    const size_t count = (size_t)level->count, slices = count / WM_SLICE;
    const size_t numbers = WM_KRYLOV_NUMBERS + WM_NODE_SUMS * WM_CEIL_DIV(count, (size_t)wm_node_tile(level->count));
    float *next;
    TRY_WORDS(network, next,
              (NODE_VECTORS + 3 + (network->cells.capacity != NULL)) * count + 2 * numbers + 5 * slices + 3, err);
    float **arrays[] = {&level->residual, &level->smoothed, &level->answers[0], &level->answers[1],
                        &level->applied,  &level->tie,      &level->inverse,    &level->capacity};
    for (size_t i = 0; i < WM_COUNT(arrays) - !network->cells.capacity; i++, next += count)
        *arrays[i] = next;
    level->parent = (int *)next;
    level->krylov = (double *)(level->parent + count);
    level->tile_sums = level->krylov + WM_KRYLOV_NUMBERS;
    level->starts = (uint32_t *)(level->krylov + numbers);
    level->child_starts = level->starts + 2 * slices + 1;
    a->loose.starts = level->child_starts + slices + 1;
    return WM_OK;
}

static wm_status clear_vectors(wm_run *run, const wm_node_level *level, wm_error *err)
{
    return wm_run_clear(run, level->residual, NODE_VECTORS * (size_t)level->count * sizeof(float), err);
}

/* `entries` gets the length of the level's lists of links, together. */
static wm_status fill_lists(wm_network *network, wm_coarsening *a, size_t *entries, wm_error *err)
{
    wm_run *run = network->run;
    const wm_coarsening_passes *passes = passes_of(run);
    wm_node_level *level = &a->level;
    const int slices = level->count / WM_SLICE;
    uint32_t room = 0, children = 0, links = 0;
    WM_TRY(passes->size_slice(run, a, wm_row_of((size_t)slices, 10e-9, NULL), err));
    WM_TRY(sum_counts(run, a->loose.starts, 2 * slices + 1, &room, err));
    WM_TRY(sum_counts(run, level->child_starts, slices + 1, &children, err));
    TRY_WORDS(network, level->children, (size_t)children * WM_SLICE + 1, err);
    const size_t loose_entries = (size_t)room * WM_SLICE;
    WM_TRY(borrow(network, 2 * loose_entries, (void **)&a->loose.to, err));
    a->loose.conductance = (float *)(a->loose.to + loose_entries);
    WM_TRY(a->finer.count ? passes->join_nodes(run, a, blocks_of(a, 60e-9), err)
                          : passes->join_cells(run, a, blocks_of(a, 20e-9), err));

    WM_TRY(passes->trim_slice(run, a, wm_row_of((size_t)slices, 20e-9, NULL), err));
    WM_TRY(sum_counts(run, level->starts, 2 * slices + 1, &links, err));
    *entries = (size_t)links * WM_SLICE;
    TRY_WORDS(network, level->to, 2 * *entries + 1, err);
    level->conductance = (float *)(level->to + *entries);
    WM_TRY(passes->pack_node(run, a, wm_row_of((size_t)level->count, 15e-9, NULL), err));
    return give_back(network, 2 * loose_entries, a->loose.to, err);
}

static wm_status build_level(wm_network *network, wm_coarsening *a, size_t *entries, wm_error *err)
{
    wm_run *run = network->run;
    const bool is_first = a->finer.count == 0;
    TRY_WORDS(network, a->level.firsts, 2 * (size_t)wm_blocks_of_colour(a->level.extent), err);
    WM_TRY(group(network, a, err));
    WM_TRY(open_nodes(network, a, err));
    WM_TRY(is_first ? passes_of(run)->number_cells(run, a, blocks_of(a, 5e-9), err)
                    : passes_of(run)->number_nodes(run, a, blocks_of(a, 30e-9), err));
    WM_TRY(fill_lists(network, a, entries, err));
    WM_TRY(clear_vectors(run, &a->level, err));
    return is_first ? WM_OK : clear_vectors(run, &a->finer, err);
}

wm_status wm_network_coarsen(wm_network *network, wm_error *err)
{
    enum { LAST_STRICT_LEVEL = 20 };
    wm_run *run = network->run;
    wm_coarsening a = {network->cells, .least_strength = LEAST_STRENGTH};
    wm_totals axes;
    WM_TRY(passes_of(run)->weigh_axes(run, &a, wm_row_of(wm_cell_slots(&a.cells) / WM_AXIS_SAMPLE, 5e-9, &axes), err));

    size_t entries = 0;
    do {
        assert(network->level_count < WM_MOST_NODE_LEVELS);
        a.finer = a.level;
        a.level = (wm_node_level){0};
        shape_blocks(&a.level, a.finer.count ? a.finer.extent : a.cells.extent, axes.sums);
        WM_TRY(build_level(network, &a, &entries, err));
        network->levels[network->level_count++] = a.level;

        /* A level that hardly shrank lowers the strength that the next asks of a link. In the end any link will do, and
         * then each round of merging at least halves the nodes of a block. */
        if (a.finer.count && 3 * (int64_t)a.level.count > 2 * (int64_t)a.finer.count)
            a.least_strength /= 2;
        if (network->level_count >= LAST_STRICT_LEVEL)
            a.least_strength = -1;
    } while (a.level.count > wm_bottom_most_nodes(wm_place_count(a.cells.size)));
    return wm_bottom_open(&network->bottom, run, &network->levels[network->level_count - 1], entries, err);
}

static wm_status carry_marks(const wm_network *network, wm_pass *pass, int level, wm_error *err)
{
    const wm_node_level *above = &network->levels[level];
    wm_coarsening a = {.level = *above};
    a.finer.parent = level > 0 ? above[-1].parent : network->cells.parent;
    a.counts = level > 0 ? (wm_word *)above[-1].residual : wm_cell_marks(&network->cells);
    return pass(network->run, &a,
                wm_row_of(level > 0 ? (size_t)above[-1].count : wm_cell_slots(&network->cells), 1e-9, NULL), err);
}

/* No node is in two pieces, and a member has no parent only if it has no links, so the levels show what is connected.
 */
wm_status wm_network_spread_marks(wm_network *network, wm_error *err)
{
    wm_run *run = network->run;
    for (int level = 0; level < network->level_count; level++)
        WM_TRY(carry_marks(network, passes_of(run)->raise_marks, level, err));
    WM_TRY(wm_bottom_spread_marks(&network->bottom, run, err));
    for (int level = network->level_count - 1; level >= 0; level--) {
        const wm_node_level *nodes = &network->levels[level];
        WM_TRY(carry_marks(network, passes_of(run)->lower_marks, level, err));
        WM_TRY(wm_run_clear(run, nodes->residual, (size_t)nodes->count * sizeof(float), err));
    }
    return WM_OK;
}
