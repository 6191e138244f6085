/* A grid convolved with a small kernel, many times over, with the edge rule applied anew at each step. */
#include "compute/grid/sides.h"
#include "compute/problems/convolve/filter.h"
#include "compute/run/checkpoint.h"
#include "compute/run/problem.h"

#include <float.h>
#include <math.h>

typedef struct {
    wm_value grid, kernel, mode, cval, steps;
} input;

typedef struct {
    wm_value grid;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, grid, WM_ARRAY), .flags = WM_MAIN | WM_REQUIRED | WM_KEEP_FLOAT32, .ranks = WM_RANK(2),
     .help = "the values to convolve"},
    {WM_FIELD(input, kernel, WM_ARRAY), .ranks = WM_RANK(2),
     .help = "weights, with sides of 1 to 63; flipped, and not normalised; the mean of 3 by 3 if left out"},
    {WM_FIELD(input, mode, WM_TEXT), WM_PRESET(WM_REFLECT), .choices = WM_CHOICES(WM_BORDER_NAMES),
     .help = "what lies beyond the edge, as in scipy.ndimage"},
    {WM_FIELD(input, cval, WM_REAL), WM_PRESET(0), .help = "the value beyond the edge, for the mode constant"},
    {WM_FIELD(input, steps, WM_INTEGER), WM_PRESET(1), WM_RANGE(1, 1e7), .help = "how many times to convolve"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2),
     .help = "the result: float32 if the grid came as that, and else float64"},
    {0},
};

static wm_array kernel_of(const input *in)
{
    static const double mean[] = {1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9};
    return in->kernel.given ? in->kernel.array : (wm_array){WM_FLOAT64, 2, {3, 3}, (void *)mean};
}

static double outside_of(const input *in)
{
    return in->mode.choice == WM_CONSTANT ? in->cval.real : 0;
}

static double largest_weight(const wm_array *kernel)
{
    double largest = 0;
    for (size_t i = 0; i < wm_array_count(kernel); i++)
        largest = fmax(largest, fabs(wm_array_get(kernel, i)));
    return largest;
}

/* A float32 grid is convolved in float64 if float32 cannot hold the other numbers well. */
static bool is_single(const input *in)
{
    const wm_array kernel = kernel_of(in);
    const double largest = largest_weight(&kernel);
    return in->grid.array.dtype == WM_FLOAT32 && largest > 1e-20 && largest < 1e20 && fabs(outside_of(in)) <= FLT_MAX;
}

/* Whether subnormal numbers, at which some processors are very slow, may be taken for 0. In a single step that must be
 * far within the promised error, which some large value ensures. Only a large kernel repays the search for one. */
static bool may_flush(const input *in)
{
    enum { LEAST_WEIGHTS = 49 };
    const wm_array *grid = &in->grid.array, kernel = kernel_of(in);
    const double weight = largest_weight(&kernel), enough = (is_single(in) ? 1e-25 : 1e-280) / fmin(weight, 1);
    if (in->steps.integer > 1 || wm_array_count(&kernel) < LEAST_WEIGHTS)
        return in->steps.integer > 1 && weight > 1e-200;
    for (size_t i = 0; i < wm_array_count(grid); i++)
        if (fabs(wm_array_get(grid, i)) > enough)
            return weight > 1e-200;
    return false;
}

/* A weight in the kernel, in its runs, and in the device's layout of those. */
enum { WEIGHT_BYTES = 128 };

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    const wm_array *grid = &in->grid.array, kernel = kernel_of(in);
    WM_TRY(wm_check_sides(grid, "grid", err));
    if (wm_array_count(&kernel) == 0 || WM_MAX(kernel.shape[0], kernel.shape[1]) > WM_LONGEST_KERNEL)
        return wm_fail(err, WM_INVALID_INPUT, "kernel", "must have sides from 1 to %d, not %s", WM_LONGEST_KERNEL,
                       wm_array_shape_phrase(&kernel).text);

    const double cells = (double)wm_array_count(grid), bytes = cells * (is_single(in) ? 4 : 8);
    const double products = (double)in->steps.integer * (double)(wm_array_count(&kernel) + 2);
    cost->host_bytes = cost->stored_bytes = 2 * (double)wm_array_bytes(grid) + (double)wm_array_bytes(&kernel);
    cost->host_bytes += bytes > (double)wm_array_bytes(grid) ? 2 * bytes : 0;
    cost->host_bytes += WEIGHT_BYTES * (double)wm_array_count(&kernel);
    cost->device_bytes = bytes + wm_filter_scratch_bytes(grid->shape[0], bytes);
    cost->cpu_s = products * (bytes + 1000) * 9e-12 + bytes * 3e-10;
    cost->cpu_speedup = fmin(cells / 20000, 30);
    cost->gpu = (wm_gpu_cost){.span_s = (double)in->steps.integer * 1e-6 + products * 2e-8,
                              .work_s = products * bytes * 2.5e-14,
                              .float64_share = is_single(in) ? 0 : 0.4,
                              .memory_share = 0.3};
    return WM_OK;
}

static wm_status fail_overflow(const input *in, wm_error *err)
{
    return wm_fail(err, WM_DIVERGED, NULL, "the values overflowed %s; scale down the kernel or the grid",
                   wm_dtype_name(in->grid.array.dtype));
}

typedef struct {
    wm_pass_plan *plan;
    size_t grid_bytes;
} passing;

/* The CPU's cut of a small grid depends on the threads. If it has changed, the pass in progress begins again. */
static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    const passing *p = context;
    wm_pass_plan *plan = p->plan;
    int64_t parts = plan->parts;
    WM_STATE_VALUE(pass, parts);
    WM_STATE_VALUE(pass, plan->passes_done);
    WM_STATE_VALUE(pass, plan->parts_done);
    if (plan->passes_done > 0)
        wm_state_memory(pass, plan->grids[(plan->passes_done + 1) % 2], p->grid_bytes);
    if (plan->parts_done > 0)
        wm_state_memory(pass, plan->grids[plan->passes_done % 2], p->grid_bytes);
    if (parts != plan->parts)
        plan->parts_done = 0;
    return WM_OK;
}

static wm_progress progress(const wm_pass_plan *plan)
{
    const double steps = (double)WM_MIN(plan->passes_done * plan->depth, plan->steps);
    const double begun = wm_pass_steps(plan, plan->passes_done) * (double)plan->parts_done / (double)plan->parts;
    return (wm_progress){(steps + begun) / (double)plan->steps, {{"steps", steps}}};
}

/* The last pass writes `result`. */
static wm_status convolve(wm_run *run, const input *in, const wm_convolution *filter, const wm_array *grid,
                          wm_value *result, wm_error *err)
{
    const wm_filter_ops *ops = WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_filter_tiles), wm_filter_cuda);
    const size_t bytes = wm_array_bytes(grid);
    wm_pass_plan plan = {.steps = in->steps.integer};
    void *work = NULL;
    WM_TRY(ops->open(run, filter, &plan, &work, err));
    plan.passes = WM_CEIL_DIV(plan.steps, plan.depth);
    const int64_t last = (plan.passes - 1) % 2;
    plan.start = wm_run_input(run, grid, err);
    plan.grids[last] = wm_run_result(run, result, *grid, err);
    plan.grids[!last] = wm_run_alloc(run, plan.passes > 1 ? bytes : 0, 1, err);
    if (!plan.start || !plan.grids[0] || !plan.grids[1])
        return err->status;

    const wm_state state = {list_state, &(passing){&plan, bytes}};
    WM_TRY(wm_run_restore(run, &state, err));
    while (plan.passes_done < plan.passes) {
        WM_TRY(ops->advance(run, work, &plan, err));
        if (plan.overflowed)
            return fail_overflow(in, err);
        WM_TRY(wm_run_checkpoint(run, &state, progress(&plan), err));
    }
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const wm_array kernel = kernel_of(in);
    wm_array grid = in->grid.array;
    wm_convolution filter = {.sides = {(int)grid.shape[0], (int)grid.shape[1]},
                             .border = (wm_border)in->mode.choice,
                             .single = is_single(in),
                             .may_flush = !run->stream && may_flush(in)};
    WM_TRY(wm_filter_plan(&filter, &kernel, outside_of(in), &run->arena, err));
    if (!filter.single)
        WM_TRY(wm_array_convert(&grid, WM_FLOAT64, &run->arena, err));
    WM_TRY(convolve(run, in, &filter, &grid, &out->grid, err));
    if (in->cval.real != 0 && in->mode.choice != WM_CONSTANT)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "cval", "is used only by the mode constant, not by %s",
                           in->mode.text));
    if (grid.dtype != in->grid.array.dtype)
        WM_TRY(wm_run_fetch(run, &out->grid.array, err));
    return wm_array_convert(&out->grid.array, in->grid.array.dtype, &run->arena, err);
}

const wm_problem wm_convolve = {
    .name = "convolve",
    .summary = "A grid convolved with a small kernel, once or many times: a blur, a derivative or a diffusion",
    .example = "{\"grid\": [[0,0,0],[0,16,0],[0,0,0]], \"kernel\": [[0,0.25,0],[0.25,0,0.25],[0,0.25,0]], "
               "\"mode\": \"constant\", \"steps\": 2}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
};
