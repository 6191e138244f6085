/* The abelian sandpile: a grid stabilised, a heap on an empty plane, or the identity of a grid's sandpile group. */
#include "compute/grid/multigrid.h"
#include "compute/problems/sandpile/heaps.h"
#include "compute/problems/sandpile/stabilise.h"
#include "compute/run/problem.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { LONGEST_SIDE = 16384 };

static const double MOST_GRAINS = 0x1p36;

typedef struct {
    wm_value grid, grains, identity, rows, columns, odometer;
} input;

typedef struct {
    wm_value grid, topplings, odometer;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .dtype = WM_INT64, WM_AT_LEAST(0),
     .help = "grains in each cell, at most 2^36 in all; those that cross an edge are lost"},
    {WM_FIELD(input, grains, WM_INTEGER), WM_RANGE(0, 1 << 30),
     .help = "in place of grid: this many on one cell of an empty, unbounded plane"},
    {WM_FIELD(input, identity, WM_BOOLEAN), WM_PRESET(false),
     .help = "in place of grid: the identity of the sandpile group of rows by columns"},
    {WM_FIELD(input, rows, WM_INTEGER), WM_RANGE(1, LONGEST_SIDE), .help = "of the identity"},
    {WM_FIELD(input, columns, WM_INTEGER), WM_RANGE(1, LONGEST_SIDE), .help = "of the identity; as rows if left out"},
    {WM_FIELD(input, odometer, WM_BOOLEAN), WM_PRESET(false),
     .help = "also return how often each cell toppled; not with identity"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .dtype = WM_UINT8,
     .help = "the stable heights, 0 to 3; for grains, the least square round the source that holds them all"},
    {WM_FIELD(output, topplings, WM_INTEGER), .help = "the odometer's sum; absent for the identity"},
    {WM_FIELD(output, odometer, WM_ARRAY), .ranks = WM_RANK(2), .dtype = WM_INT64,
     .help = "how often each cell toppled; only on request"},
    {0},
};

static wm_pile_kind kind_of(const input *in)
{
    return in->grid.given ? WM_PILE_GRID : in->grains.given ? WM_PILE_HEAP : WM_PILE_IDENTITY;
}

/* `run` is NULL before there is a job. */
static bool has_mirror(wm_run *run, const wm_array *grid, bool across)
{
    const size_t rows = grid->shape[0], columns = grid->shape[1];
    const int64_t *cells = grid->data;
    for (size_t y = 0; y < rows && (!run || y % 64 < 63 || wm_run_yield(run, &(wm_error){0}) == WM_OK); y++)
        for (size_t x = 0; x < columns; x++)
            if (cells[y * columns + x] != cells[across ? y * columns + columns - 1 - x : (rows - 1 - y) * columns + x])
                return false;
    return true;
}

/* A heap's radius is under 0.37 times the root of its grains, and falls further short of that as it grows. */
static wm_pile_axis axis_of(wm_run *run, const input *in, bool across)
{
    if (in->grid.given)
        return wm_pile_axis_of((int)in->grid.array.shape[across], has_mirror(run, &in->grid.array, across));
    if (in->grains.given)
        return wm_pile_axis_of(2 * (int)(0.37 * sqrt((double)in->grains.integer) + 4) + 1, true);
    return wm_pile_axis_of((int)(across && in->columns.given ? in->columns : in->rows).integer, true);
}

static wm_status check_choice(const input *in, wm_error *err)
{
    const int chosen = in->grid.given + in->grains.given + in->identity.boolean;
    if (chosen == 0)
        return wm_fail(err, WM_INVALID_INPUT, "grid", "is required, unless grains is given or identity is true");
    if (chosen > 1)
        return wm_fail(err, WM_INVALID_INPUT, in->grains.given ? "grains" : "identity",
                       "give only one of grid, grains and identity");
    if (!in->identity.boolean && (in->rows.given || in->columns.given))
        return wm_fail(err, WM_INVALID_INPUT, in->rows.given ? "rows" : "columns", "goes only with identity");
    if (in->identity.boolean && !in->rows.given)
        return wm_fail(err, WM_INVALID_INPUT, "rows", "is required with identity");
    if (in->identity.boolean && in->odometer.boolean)
        return wm_fail(err, WM_INVALID_INPUT, "odometer", "the identity has none");
    return WM_OK;
}

static wm_status check_grid(const wm_array *grid, int64_t *highest, wm_error *err)
{
    if (wm_array_count(grid) == 0 || WM_MAX(grid->shape[0], grid->shape[1]) > LONGEST_SIDE)
        return wm_fail(err, WM_INVALID_INPUT, "grid", "must have sides from 1 to %d, not %s", LONGEST_SIDE,
                       wm_array_shape_phrase(grid).text);
    const int64_t *cells = grid->data;
    double grains = 0;
    for (size_t i = 0, count = wm_array_count(grid); i < count; i++) {
        grains += (double)cells[i];
        *highest = WM_MAX(*highest, cells[i]);
    }
    if (grains > MOST_GRAINS)
        return wm_fail(err, WM_INVALID_INPUT, "grid", "holds %.15g grains, and may hold at most 2^36", grains);
    return WM_OK;
}

/* The most cells from its middle that a single heap covers in a guess. */
enum { HEAP_CELLS = 16 };

/* For multigrid on a box round the heaps, and the pile's whole rows beside it. */
static void add_heap_bytes(int rows, int columns, int pile_columns, wm_cost *cost)
{
    cost->host_bytes += 8.0 * rows * (2.0 * columns + pile_columns + 2);
    cost->device_bytes += wm_multigrid_bytes((size_t)rows, (size_t)columns);
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    int64_t highest = 0;
    WM_TRY(check_choice(in, err));
    if (in->grid.given)
        WM_TRY(check_grid(&in->grid.array, &highest, err));

    const wm_pile_axis y = axis_of(NULL, in, false), x = axis_of(NULL, in, true);
    const double cells = (double)y.full * x.full, kept = (double)y.kept * x.kept;
    const double sweeps = in->grid.given && highest <= 3 ? 0 : (double)wm_usual_sweeps(y, x, kind_of(in));

    /* The guess and the list of unstable cells are the host's on any device. Its arrays have a ring round them. */
    const double ringed = (y.kept + 3.0) * (x.kept + 3.0);
    cost->host_bytes = cost->stored_bytes = cells * (1 + 8 * in->grid.given + 8 * in->odometer.boolean);
    cost->host_bytes += ringed * WM_STABILISE_BYTES;
    cost->device_bytes = ringed;
    if (highest > WM_HEAP_GRAINS / 2) {
        add_heap_bytes(y.full + 2, x.full + 2, x.kept, cost);
    } else if (in->grains.given) {
        const int side = WM_MIN(2 * (wm_heaps_margin((double)in->grains.integer) + HEAP_CELLS), x.full + 2);
        add_heap_bytes(side, side, x.kept, cost);
    }
    cost->cpu_s = kept * (40e-9 + sweeps * 12e-12 + (highest > WM_HEAP_GRAINS ? 150e-9 : 0));
    cost->cpu_speedup = 2;
    cost->gpu = (wm_gpu_cost){.fixed_s = 5e-3 + kept * 15e-9, .span_s = sweeps * 4e-6, .work_s = kept * sweeps * 1e-13};
    return WM_OK;
}

typedef struct {
    const wm_pile *pile;
    const int64_t *given;
    uint8_t *grid;
    int64_t *odometer;
    int top, left, columns; /* of the output, in the whole pile */
    _Atomic int64_t topplings;
} exchange;

static void read_band(void *context, int top, int bottom, int thread)
{
    const exchange *e = context;
    const wm_pile *pile = e->pile;
    for (ptrdiff_t y = top; y < bottom; y++) {
        const int64_t *row = e->given + (pile->y.full - pile->y.kept + y + 1) * pile->x.full - pile->x.kept;
        for (int x = 0; x < pile->x.kept; x++)
            pile->heights[y * pile->pitch + x] = (double)row[x];
    }
}

static void write_band(void *context, int top, int bottom, int thread)
{
    exchange *e = context;
    const wm_pile pile = *e->pile;
    const int columns = e->columns, left = e->left;
    int64_t topplings = 0;
    for (ptrdiff_t y = top; y < bottom; y++) {
        const ptrdiff_t row = wm_pile_kept(pile.y, e->top + (int)y) * pile.pitch;
        uint8_t *grid = e->grid + y * columns;
        int64_t *odometer = e->odometer ? e->odometer + y * columns : NULL;
        for (int x = 0; x < columns; x++) {
            const ptrdiff_t at = row + wm_pile_kept(pile.x, left + x);
            const int64_t times = (int64_t)pile.odometer[at];
            grid[x] = (uint8_t)(int)pile.heights[at];
            topplings += times;
            if (odometer)
                odometer[x] = times;
        }
    }
    e->topplings += topplings;
}

/* The empty rows at each side of a heap's pile. Its last row with grains is the one after its last that toppled. */
static int border_of(const wm_pile *pile)
{
    for (int y = pile->y.kept - 1; y >= 0; y--)
        for (int x = 0; x < pile->x.kept; x++)
            if (pile->odometer[y * pile->pitch + x] > 0)
                return pile->y.kept - 2 - y;
    return pile->y.kept - 1;
}

static wm_status write_outputs(wm_pile_job *job, const input *in, const wm_pile *pile, output *out)
{
    const int border = in->grains.given ? border_of(pile) : 0;
    if (border < 0)
        return wm_fail(job->err, WM_INTERNAL, NULL, "the heap spread further than was allowed for");
    const int rows = pile->y.full - 2 * border, columns = pile->x.full - 2 * border;
    wm_array shape = {WM_UINT8, 2, {(size_t)rows, (size_t)columns}};
    exchange e = {pile, .grid = wm_run_output(job->run, &out->grid, shape, job->err), .top = border, .left = border,
                  .columns = columns};
    shape.dtype = WM_INT64;
    if (!e.grid || (in->odometer.boolean && !(e.odometer = wm_run_output(job->run, &out->odometer, shape, job->err))))
        return WM_UNAVAILABLE;
    WM_TRY(wm_pile_each_band(job, (wm_pile_box){0, 0, rows, columns}, write_band, &e));
    if (!in->identity.boolean)
        out->topplings = wm_integer(e.topplings);
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    wm_pile_job job = {run, err};
    wm_pile pile;
    WM_TRY(wm_pile_open(&job, &pile, axis_of(run, in, false), axis_of(run, in, true)));
    if (in->grid.given)
        WM_TRY(wm_pile_each_band(&job, wm_pile_whole(&pile), read_band, &(exchange){&pile, in->grid.array.data}));
    else if (in->grains.given)
        pile.heights[0] = (double)in->grains.integer;
    WM_TRY(wm_stabilise(&job, &pile, kind_of(in)));
    return write_outputs(&job, in, &pile, results);
}

static wm_status picture(const void *results, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    static const wm_colour colours[] = {{255, 255, 255}, {253, 196, 62}, {208, 62, 92}, {37, 30, 104}};
    if (strcmp(name, "grid") == 0)
        *picture = (wm_picture){.kind = WM_PICTURE_CELLS,
                                .values = ((const output *)results)->grid.array,
                                .palette = {colours, WM_COUNT(colours)}};
    return WM_OK;
}

const wm_problem wm_sandpile = {
    .name = "sandpile",
    .summary = "The abelian sandpile, exactly: a grid stabilised, a heap on a plane, or a grid's identity",
    .example = "{\"grains\": 30000}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = picture,
};
