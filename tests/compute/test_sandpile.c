#include "compute/cuda/stream.h"
#include "compute/problems/sandpile/topple.h"
#include "tests/support/solve.h"

#include <string.h>

TestSuite(sandpile, .timeout = 300);

typedef struct {
    int rows, columns;
    int64_t *heights, *odometer;
} plain;

static plain new_plain(int rows, int columns)
{
    const size_t cells = (size_t)rows * (size_t)columns;
    return (plain){rows, columns, (int64_t *)zeros(cells), (int64_t *)zeros(cells)};
}

static plain random_plain(int rows, int columns, int below, uint64_t seed)
{
    const plain p = new_plain(rows, columns);
    const double *shares = noise((size_t)rows * (size_t)columns, seed);
    for (int i = 0; i < rows * columns; i++)
        p.heights[i] = (int64_t)(shares[i] * below);
    return p;
}

/* The reference: topples whatever is unstable, in reading order, until nothing is. */
static plain stabilised(plain start)
{
    const plain p = new_plain(start.rows, start.columns);
    const int cells = p.rows * p.columns;
    memcpy(p.heights, start.heights, (size_t)cells * sizeof *p.heights);
    for (int first = 0, end = cells; first < end;) {
        int next_first = cells, next_end = 0;
        for (int i = first; i < end; i++) {
            const int64_t times = p.heights[i] / 4;
            if (times == 0)
                continue;
            p.heights[i] -= 4 * times;
            p.odometer[i] += times;
            const int x = i % p.columns,
                      around[] = {i - p.columns, x > 0 ? i - 1 : -1, x + 1 < p.columns ? i + 1 : -1, i + p.columns};
            for (size_t k = 0; k < WM_COUNT(around); k++)
                if (around[k] >= 0 && around[k] < cells)
                    p.heights[around[k]] += times;
            next_first = WM_MIN(next_first, WM_MAX(i - p.columns, 0));
            next_end = WM_MIN(i + p.columns + 1, cells);
        }
        first = next_first;
        end = next_end;
    }
    return p;
}

static wm_value value_of(plain p)
{
    return wm_array_value((wm_array){WM_INT64, 2, {(size_t)p.rows, (size_t)p.columns}, p.heights});
}

/* The result must be `expected` less a border of empty cells. */
static void assert_result(const device *d, const wm_record *result, plain expected, int border)
{
    const wm_array *grid = &output(result, "grid")->array;
    const wm_value *odometer = wm_record_find(result, "odometer");
    const int rows = expected.rows - 2 * border, columns = expected.columns - 2 * border;
    cr_assert(grid->dtype == WM_UINT8 && (int)grid->shape[0] == rows && (int)grid->shape[1] == columns);
    int64_t topplings = 0;
    int wrong = 0;
    for (int i = 0; i < rows * columns; i++) {
        const int at = (i / columns + border) * expected.columns + i % columns + border;
        wrong += ((const uint8_t *)grid->data)[i] != expected.heights[at];
        wrong += odometer && ((const int64_t *)odometer->array.data)[i] != expected.odometer[at];
        topplings += expected.odometer[at];
    }
    cr_assert_eq(wrong, 0, "%s, %d by %d: %d values differ", d->name, rows, columns, wrong);
    if (odometer)
        cr_assert_eq(output(result, "topplings")->integer, topplings);
}

static void assert_stabilises(plain start)
{
    const plain expected = stabilised(start);
    FOR_EACH_DEVICE (d)
        assert_result(d, solve(d, "sandpile", FIELDS({"grid", value_of(start)}, {"odometer", wm_boolean(true)})),
                      expected, 0);
}

enum { DOWN = 1, ACROSS = 2, DIAGONAL = 4 };

static plain mirrored(plain p, int mirrors)
{
    for (int y = 0; y < p.rows; y++) {
        for (int x = 0; x < p.columns; x++) {
            const int row = mirrors & DOWN ? WM_MIN(y, p.rows - 1 - y) : y;
            const int column = mirrors & ACROSS ? WM_MIN(x, p.columns - 1 - x) : x;
            const bool swapped = (mirrors & DIAGONAL) && row > column;
            p.heights[y * p.columns + x] = p.heights[swapped ? column * p.columns + row : row * p.columns + column];
        }
    }
    return p;
}

Test(sandpile, random_grids_match_plain_toppling)
{
    static const int shapes[][2] = {{1, 1}, {1, 90},  {90, 1},  {2, 700}, {5, 5},
                                    {6, 7}, {16, 17}, {33, 48}, {49, 65}, {300, 9}};
    for (size_t i = 0; i < WM_COUNT(shapes); i++)
        assert_stabilises(random_plain(shapes[i][0], shapes[i][1], 10, i));
}

Test(sandpile, mirrors_of_every_kind_change_nothing)
{
    for (int mirrors = 1; mirrors < 8; mirrors++) {
        for (int side = 34; side <= 35 && (mirrors < DIAGONAL || mirrors == DIAGONAL || mirrors == 7); side++) {
            const plain p =
                mirrored(random_plain(side, mirrors & DIAGONAL ? side : side + 7, 9, (uint64_t)mirrors), mirrors);
            assert_stabilises(p);
            p.heights[p.columns + 2]++;
            assert_stabilises(p);
        }
    }
}

Test(sandpile, heaps_beyond_32_bits_on_and_off_mirrors)
{
    for (int mirrors = 0; mirrors < 4; mirrors++) {
        const plain p = random_plain(20 + mirrors % 2, 27 + mirrors / 2, 4, 3);
        p.heights[0] = 1LL << 31;
        p.heights[(p.rows - 1) / 2 * p.columns + 12] = (1LL << 33) + 1;
        assert_stabilises(mirrored(p, mirrors));
    }
}

Test(sandpile, avalanches_that_outgrow_their_boxes)
{
    const plain level = new_plain(150, 170), winding = new_plain(81, 90);
    for (int i = 0; i < level.rows * level.columns; i++)
        level.heights[i] = 3;
    level.heights[9 * level.columns + 140] = 4;
    assert_stabilises(level);

    for (int y = 0; y < winding.rows; y++)
        for (int x = 0; x < winding.columns; x++)
            winding.heights[y * winding.columns + x] =
                y % 2 == 0 || x == (y % 4 == 1 ? winding.columns - 1 : 0) ? 3 : 0;
    winding.heights[0] = 4;
    assert_stabilises(winding);
}

Test(sandpile, grains_are_cropped_to_the_least_square)
{
    static const int counts[] = {0, 3, 4, 15, 16, 63, 64, 1000, 12345};
    for (size_t i = 0; i < WM_COUNT(counts); i++) {
        const plain start = new_plain(91, 91);
        start.heights[91 * 91 / 2] = counts[i];
        const plain expected = stabilised(start);
        int first = 0;
        while (first < 91 * 91 / 2 && expected.heights[first] == 0)
            first++;
        FOR_EACH_DEVICE (d)
            assert_result(
                d, solve(d, "sandpile", FIELDS({"grains", wm_integer(counts[i])}, {"odometer", wm_boolean(true)})),
                expected, first / 91);
    }
}

Test(sandpile, identities_match_their_definition)
{
    static const int shapes[][2] = {{1, 1}, {2, 2}, {3, 3}, {1, 12}, {4, 61}, {64, 64}, {67, 67}, {45, 70}};
    for (size_t i = 0; i < WM_COUNT(shapes); i++) {
        plain p = new_plain(shapes[i][0], shapes[i][1]);
        for (int twice = 0; twice < 2; twice++) {
            for (int at = 0; at < p.rows * p.columns; at++)
                p.heights[at] = 6 - p.heights[at];
            p = stabilised(p);
        }
        FOR_EACH_DEVICE (d) {
            const wm_record *result = solve(d, "sandpile",
                                            FIELDS({"identity", wm_boolean(true)}, {"rows", wm_integer(p.rows)},
                                                   {"columns", wm_integer(p.columns)}));
            assert_result(d, result, p, 0);
            cr_assert_null(wm_record_find(result, "topplings"));
        }
    }
}

/* Busy squares on a quiet ground, on the seams of a GPU's tiles, the folds and bands of a CPU's, and the edges. They
 * settle at different times, so tiles come to rest and wake. */
static plain patchwork(int rows, int columns, int mirrors)
{
    const plain p = random_plain(rows, columns, 3, 5);
    const int places[][3] = {{0, 0, 9},      {224, 480, 14},          {0, 480, 6},       {224, 0, 7},
                             {416, 600, 10}, {rows / 2, rows / 2, 8}, {rows, columns, 8}};
    for (size_t i = 0; i < WM_COUNT(places); i++)
        for (int y = WM_MAX(places[i][0] - places[i][2], 0); y < WM_MIN(places[i][0] + places[i][2], rows); y++)
            for (int x = WM_MAX(places[i][1] - places[i][2], 0); x < WM_MIN(places[i][1] + places[i][2], columns); x++)
                p.heights[y * columns + x] += 3;
    for (int x = 0; x < WM_MIN(columns, 700); x++) /* a fuse, which burns into a tile that has rested */
        p.heights[101 * columns + x] = x == 102 ? 4 : 3;
    return mirrored(p, mirrors);
}

/* Sweeps alone, to the very end, since the driver would leave sparse work to its list. */
static void assert_sweeps(const device *d, plain start, plain expected, bool diagonal)
{
    const size_t cells = (size_t)start.rows * (size_t)start.columns;
    wm_pile_patch patch = {start.rows, start.columns, .diagonal = diagonal, .cells = (uint8_t *)zeros(cells / 8 + 1),
                           .first_row = (uint32_t *)zeros((size_t)start.columns)};
    for (size_t i = 0; i < cells; i++)
        patch.cells[i] = (uint8_t)start.heights[i];
    wm_error err;
    wm_run run = {.stream = d->stream, .simd = d->simd, .max_threads = d->threads};
    const wm_sweep_ops *ops = wm_sweep_ops_for(&run);
    void *work = NULL;
    cr_assert(!run.stream || wm_stream_begin(run.stream, &err) == WM_OK);
    cr_assert_eq(ops->open(&run, patch.rows, patch.columns, &work, &err), WM_OK);
    cr_assert_eq(ops->sweep(&(wm_pile_job){&run, &err}, work, &patch), WM_OK);
    cr_assert(!run.stream || wm_stream_end(run.stream, &err) == WM_OK);
    wm_arena_free(&run.arena);
    int wrong = 0;
    for (size_t i = 0; i < cells; i++)
        wrong += (patch.cells[i] & 3) != expected.heights[i] ||
                 ((int)i < start.columns && patch.first_row[i] != expected.odometer[i]);
    cr_assert_eq(wrong, 0, "%s: %d cells differ", d->name, wrong);
}

Test(sandpile, sweeps_cross_tiles_folds_and_bands)
{
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        const plain start = diagonal ? patchwork(1030, 1030, DIAGONAL) : patchwork(1030, 1000, 0);
        for (int i = 0; i < start.rows * start.columns; i++)
            if ((i / start.columns + i % start.columns) % 2 == 0 && start.heights[i] > 3)
                start.heights[i] = 3;
        const plain expected = stabilised(start);
        FOR_EACH_DEVICE (d)
            if (!diagonal || !d->stream)
                assert_sweeps(d, start, expected, diagonal);
    }
}

Test(sandpile, a_wide_grid_with_busy_and_quiet_parts)
{
    assert_stabilises(patchwork(270, 560, 0));
}

Test(sandpile, bad_input_names_its_field)
{
    const wm_value yes = wm_boolean(true), three = wm_integer(3), grid = matrix((const double[]){4}, 1, 1);
    const struct {
        const struct wm_entry *fields;
        const char *field, *words;
    } cases[] = {
        {FIELDS({"identity", wm_boolean(false)}), "grid", "is required"},
        {FIELDS({"grid", grid}, {"grains", three}), "grains", "only one"},
        {FIELDS({"grid", grid}, {"identity", yes}), "identity", "only one"},
        {FIELDS({"grains", three}, {"columns", three}), "columns", "only with identity"},
        {FIELDS({"identity", yes}, {"columns", three}), "rows", "is required"},
        {FIELDS({"identity", yes}, {"rows", three}, {"odometer", yes}), "odometer", "has none"},
        {FIELDS({"grid", matrix((const double[]){1, 2.5}, 1, 2)}), "grid",
         "column 2 is 2.5; every value must be a whole"},
        {FIELDS({"grid", matrix((const double[]){1e300}, 1, 1)}), "grid", "below 2^53"},
        {FIELDS({"grid", matrix((const double[]){0x1p36, 1}, 1, 2)}), "grid", "68719476737 grains"},
        {FIELDS({"grid", matrix(zeros(16385), 1, 16385)}), "grid", "sides from 1 to 16384"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_fails(cpu(), "sandpile", cases[i].fields, WM_INVALID_INPUT, cases[i].field, cases[i].words);
}
