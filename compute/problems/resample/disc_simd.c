/* The disc on the CPU, in tiles, so that the source cells that one needs stay in cache. Where the output allows, a
 * tile's angles and radii also serve the tile across the diagonal. */
#include "compute/cpu/simd.h"
#include "compute/problems/resample/disc.h"

#include <string.h>

enum { TILE = 32, BATCH_ROWS = 4, BATCH = BATCH_ROWS * TILE };

typedef struct {
    const wm_run *run;
    const wm_resampling *job;
    int tiles[2], paired; /* tiles whose row and column are both below `paired` go in pairs */
} drawing;

typedef struct {
    double rows[TILE * TILE], columns[TILE * TILE];
} places;

typedef struct {
    int rows[2][BATCH], column[BATCH];
} batch;

WM_INLINE void load_pairs(const wm_resampling *job, const batch *b, void *above, void *below, size_t size, size_t step)
{
    const size_t pitch = (size_t)job->from[1] * size;
    WM_UNROLL
    for (size_t i = 0; i < BATCH; i++) {
        const char *column = (const char *)job->source + (unsigned)b->column[i] * size;
        __asm__("" : "+r"(column)); /* vectorising these addresses costs more than it saves */
        for (int k = 0; k < 2; k++) {
            const char *from = column + (unsigned)b->rows[k][i] * pitch;
            char *to = (char *)(k ? below : above) + 2 * i * size;
            memcpy(to, from, size + step * size);
            if (step == 0)
                memcpy(to + size, from, size);
        }
    }
}

/* If `flips`, it flips the batch's rows first. */
WM_INLINE void load_corners(const wm_resampling *job, batch *b, bool flips, void *above, void *below, size_t size)
{
    for (int k = 0; flips && k < 2; k++)
        for (int i = 0; i < BATCH; i++)
            b->rows[k][i] = wm_flipped_row(job, b->rows[k][i]);
    if (wm_column_step(job))
        load_pairs(job, b, above, below, size, 1);
    else
        load_pairs(job, b, above, below, size, 0);
}

/* Defines a function that gives the values of a batch of a tile's rows, plain and then flipped. It has several loops,
 * so that all but the loads vectorise, and many of those are under way at once. */
#define INTERPOLATE(name, type)                                                                           \
    WM_INLINE void name(const wm_resampling *job, bool turned, const double *rows, const double *columns, \
                        type *values)                                                                     \
    {                                                                                                     \
        batch b;                                                                                          \
        type down[BATCH], across[BATCH], above[BATCH][2], below[BATCH][2];                                \
        for (int i = 0; i < BATCH; i++) {                                                                 \
            const wm_corners c = wm_corners_of(job, turned, (wm_polar){rows[i], columns[i]});             \
            b.rows[0][i] = c.upper;                                                                       \
            b.rows[1][i] = c.lower;                                                                       \
            b.column[i] = c.column;                                                                       \
            down[i] = (type)c.down;                                                                       \
            across[i] = (type)c.across;                                                                   \
        }                                                                                                 \
        for (int flipped = 0; flipped < 2; flipped++, values += BATCH) {                                  \
            load_corners(job, &b, flipped, above, below, sizeof(type));                                   \
            for (int i = 0; i < BATCH; i++) {                                                             \
                const type mean = WM_BILINEAR(above[i], below[i], down[i], across[i]);                    \
                values[i] = across[i] < 0 ? (type)job->fill : mean;                                       \
            }                                                                                             \
        }                                                                                                 \
    }

INTERPOLATE(interpolate_floats, float)
INTERPOLATE(interpolate_doubles, double)

/* Draws the batch whose first row is `top`, and its flipped image. If its first cell is outside the disc, all are. */
WM_INLINE void draw_batch(const wm_resampling *job, bool turned, int top, int left, const places *tile, bool single)
{
    const int rows = WM_MIN(wm_half_side(job, 0) - top, BATCH_ROWS),
              columns = WM_MIN(wm_half_side(job, 1) - left, TILE);
    const int at = top % TILE * TILE;
    float floats[2 * BATCH];
    double doubles[2 * BATCH];
    void *values = single ? (void *)floats : doubles;
    if (tile->columns[at] < 0)
        for (int i = 0; i < 2 * BATCH; i++)
            wm_cell_set(values, i, job->fill, single);
    else if (single)
        interpolate_floats(job, turned, tile->rows + at, tile->columns + at, floats);
    else
        interpolate_doubles(job, turned, tile->rows + at, tile->columns + at, doubles);

    for (int flipped = 1; flipped >= 0; flipped--) {
        for (int y = 0; y < rows; y++) {
            const ptrdiff_t to = wm_image_cell(job, turned, flipped, top + y, left), from = flipped * BATCH + y * TILE;
            for (int x = 0; turned && x < columns; x++)
                wm_cell_set(job->target, to - x, wm_cell_get(values, from + x, single), single);
            for (int x = 0; !turned && x < columns; x++)
                wm_cell_set(job->target, to + x, wm_cell_get(values, from + x, single), single);
        }
    }
}

static void draw_tile(const wm_resampling *shared, int top, int left, const places *tile)
{
    const wm_resampling job = *shared;
    for (int turned = 1; turned >= 0; turned--) {
        for (int y = top; y < WM_MIN(top + TILE, wm_half_side(&job, 0)); y += BATCH_ROWS) {
            if (job.single)
                draw_batch(&job, turned, y, left, tile, true);
            else
                draw_batch(&job, turned, y, left, tile, false);
        }
    }
}

static void draw_tiles(void *context, size_t index, int thread)
{
    const drawing *d = context;
    const wm_resampling job = *d->job;
    const int down = (int)(index / (size_t)d->tiles[1]), across = (int)(index % (size_t)d->tiles[1]);
    const bool paired = down != across && WM_MAX(down, across) < d->paired;
    if ((paired && down > across) || wm_run_stopping(d->run))
        return;
    places tiles[2];
    const bool outside = wm_polar_at(&job, down * TILE, across * TILE).column < 0;
    for (int i = 0; i < TILE * TILE; i++) {
        const wm_polar polar =
            outside ? (wm_polar){0, -1} : wm_polar_at(&job, down * TILE + i / TILE, across * TILE + i % TILE);
        tiles[0].rows[i] = polar.row;
        tiles[0].columns[i] = polar.column;
    }
    for (int y = 0; paired && y < TILE; y++) {
        for (int x = 0; x < TILE; x++) {
            tiles[1].rows[y * TILE + x] = job.from[0] / 4.0 - tiles[0].rows[x * TILE + y];
            tiles[1].columns[y * TILE + x] = tiles[0].columns[x * TILE + y];
        }
    }
    draw_tile(&job, down * TILE, across * TILE, &tiles[0]);
    if (paired)
        draw_tile(&job, across * TILE, down * TILE, &tiles[1]);
}

static wm_status draw(wm_run *run, const wm_resampling *job, wm_error *err)
{
    drawing d = {run, job, {WM_CEIL_DIV(wm_half_side(job, 0), TILE), WM_CEIL_DIV(wm_half_side(job, 1), TILE)}};
    d.paired = job->to[0] % 2 == job->to[1] % 2 ? WM_MIN(d.tiles[0], d.tiles[1]) : 0;
    const size_t tiles = (size_t)d.tiles[0] * (size_t)d.tiles[1];
    return wm_run_loop(run, run->max_threads, (wm_loop){draw_tiles, &d, tiles, 3e-9 * job->to[0] * job->to[1]}, err);
}

const wm_mapping_ops WM_SIMD_NAME(wm_disc) = {draw};
