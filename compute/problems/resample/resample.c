/* A grid resized, or bent into a disc. */
#include "compute/grid/sides.h"
#include "compute/problems/resample/resampling.h"
#include "compute/run/problem.h"

#include <math.h>

enum { RESIZE, DISC };
enum { NEAREST, LINEAR, AREA };
enum { LONGEST_GIVEN = 1 << 20 };

typedef struct {
    wm_value grid, mapping, rows, columns, method, fill;
} input;

typedef struct {
    wm_value grid;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, grid, WM_ARRAY), .flags = WM_MAIN | WM_REQUIRED | WM_KEEP_FLOAT32, .ranks = WM_RANK(2),
     .help = "the source"},
    {WM_FIELD(input, mapping, WM_TEXT), WM_PRESET(RESIZE), .choices = WM_CHOICES("resize", "disc"),
     .help = "resize covers the same rectangle; disc makes each row a spoke, clockwise from the right"},
    {WM_FIELD(input, rows, WM_INTEGER), WM_RANGE(1, LONGEST_GIVEN),
     .help = "of the output; if left out, in proportion to columns, or for a disc equal to it"},
    {WM_FIELD(input, columns, WM_INTEGER), WM_RANGE(1, LONGEST_GIVEN),
     .help = "of the output, likewise; a disc with neither is twice as wide as the source"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(LINEAR), .choices = WM_CHOICES("nearest", "linear", "area"),
     .help = "area keeps the mean, and is the one for shrinking; a disc takes only linear"},
    {WM_FIELD(input, fill, WM_REAL), WM_PRESET(0), .help = "the value outside the disc"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2),
     .help = "the result: float32 if the grid came as that, and else float64"},
    {0},
};

static size_t side_of(const input *in, int axis)
{
    const wm_value *own = axis ? &in->columns : &in->rows, *other = axis ? &in->rows : &in->columns;
    const size_t *shape = in->grid.array.shape;
    if (own->given)
        return (size_t)own->integer;
    if (in->mapping.choice == DISC)
        return other->given ? (size_t)other->integer : 2 * shape[1];
    return WM_MAX((2 * (size_t)other->integer * shape[axis] + shape[!axis]) / (2 * shape[!axis]), 1);
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    const wm_array *grid = &in->grid.array;
    const bool disc = in->mapping.choice == DISC;
    WM_TRY(wm_check_sides(grid, "grid", err));
    if (!disc && !in->rows.given && !in->columns.given)
        return wm_fail(err, WM_INVALID_INPUT, "rows", "is required to resize, unless columns is given");
    if (disc && in->method.choice != LINEAR)
        return wm_fail(err, WM_INVALID_INPUT, "method", "must be linear for a disc, not %s", in->method.text);
    if (disc && grid->dtype == WM_FLOAT32 && isinf((float)in->fill.real))
        return wm_fail(err, WM_INVALID_INPUT, "fill", "is %g, which the grid's float32 cannot hold", in->fill.real);
    for (int axis = 0; axis < 2; axis++)
        if (side_of(in, axis) > WM_LONGEST_SIDE)
            return wm_fail(err, WM_EXCEEDS_LIMIT, axis ? "columns" : "rows", "would be %zu; give it a smaller value",
                           side_of(in, axis));

    const double rows = (double)side_of(in, 0), columns = (double)side_of(in, 1);
    const double source = (double)wm_array_count(grid);
    cost->host_bytes = cost->stored_bytes = (source + rows * columns) * (double)wm_dtype_size(grid->dtype);
    if (!disc) {
        cost->host_bytes += (rows + columns) * sizeof(wm_footprint);
        cost->device_bytes = 8 * fmin(rows * (double)grid->shape[1], columns * (double)grid->shape[0]);
    }
    cost->cpu_s = source * 0.7e-9 + rows * columns * 3e-9;
    cost->cpu_speedup = 4;
    cost->gpu = (wm_gpu_cost){.work_s = cost->cpu_s / 100, .float64_share = disc ? 0.4 : 0.05, .memory_share = 0.5};
    return WM_OK;
}

/* Places are exact fractions, so nothing drifts along an axis. */
static wm_footprint footprint_of(int method, int64_t from, int64_t to, int64_t index)
{
    if (method == AREA) {
        const int64_t begin = index * from, end = begin + from, first = begin / to, last = (end - 1) / to;
        return (wm_footprint){(int)first, (int)(last - first + 1),
                              (double)(WM_MIN((first + 1) * to, end) - begin) / (double)from, (double)to / (double)from,
                              (double)(end - last * to) / (double)from};
    }
    const int64_t centre = (2 * index + 1) * from, whole = 2 * to;
    const int64_t place =
        method == NEAREST ? centre - centre % whole : WM_MIN(WM_MAX(centre - to, 0), (from - 1) * whole);
    const int64_t past = place % whole;
    return (wm_footprint){(int)(place / whole), past > 0 ? 2 : 1, (double)(whole - past) / (double)whole, 0,
                          (double)past / (double)whole};
}

static wm_status make_footprints(wm_run *run, int method, wm_resampling *job, wm_error *err)
{
    for (int axis = 0; axis < 2; axis++) {
        wm_footprint *footprints = NULL;
        WM_TRY_ALLOC(&run->arena, footprints, job->to[axis], err);
        for (int i = 0; i < job->to[axis]; i++)
            footprints[i] = footprint_of(method, job->from[axis], job->to[axis], i);
        job->footprints[axis] = footprints;
    }
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    const wm_array *grid = &in->grid.array, shape = {grid->dtype, 2, {side_of(in, 0), side_of(in, 1)}};
    wm_resampling job = {.from = {(int)grid->shape[0], (int)grid->shape[1]},
                         .to = {(int)shape.shape[0], (int)shape.shape[1]},
                         .single = grid->dtype == WM_FLOAT32,
                         .source = wm_run_input(run, grid, err),
                         .target = wm_run_result(run, &((output *)results)->grid, shape, err),
                         .fill = in->fill.real};
    if (!job.source || !job.target)
        return err->status;

    const wm_mapping_ops *ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_disc), wm_disc_cuda);
    if (in->mapping.choice == RESIZE) {
        ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_resize), wm_resize_cuda);
        WM_TRY(make_footprints(run, in->method.choice, &job, err));
    }
    if (in->mapping.choice == RESIZE && in->fill.real != 0)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "fill", "is used only by the mapping disc, not by resize"));
    return ops->fill(run, &job, err);
}

const wm_problem wm_resample = {
    .name = "resample",
    .summary = "A grid resized, or bent into a disc",
    .example = "{\"grid\": [[0,1],[2,3]], \"rows\": 4}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
};
