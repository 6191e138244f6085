/* -laplacian(u) = source on a rectangle, by multigrid or by Jacobi's method. */
#include "compute/grid/laplace.h"
#include "compute/grid/limits.h"
#include "compute/grid/multigrid.h"
#include "compute/grid/strip_solver.h"
#include "compute/problems/poisson/unused.h"

#include <float.h>
#include <math.h>

enum { MULTIGRID, JACOBI };

/* The error allowed, as a share of the answer's range. By default it is 5e-7, so that two answers agree to 1e-6. */
static const double ERROR_PER_TOLERANCE = 50;

typedef struct {
    wm_value grid, source, fixed, insulated, spacing, method, tolerance, max_iterations;
} input;

typedef struct {
    wm_value grid, iterations, residual, converged, spacing;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, grid, WM_ARRAY), .flags = WM_MAIN | WM_ALIGNED, .ranks = WM_RANK(2),
     .help = "held values and first guess, at least 3 by 3; zeros if only source is given"},
    {WM_FIELD(input, source, WM_ARRAY), .flags = WM_ALIGNED, .ranks = WM_RANK(2),
     .help = "right-hand side, shaped as grid"},
    {WM_FIELD(input, fixed, WM_ARRAY), .flags = WM_ALIGNED, .ranks = WM_RANK(2), .dtype = WM_BOOL,
     .help = "true or non-zero holds the cell at its value in grid"},
    {WM_FIELD(input, insulated, WM_TEXT), .flags = WM_WORDS,
     .help = "sides that nothing flows across: any of top, bottom, left and right, in a list or joined by commas"},
    {WM_FIELD(input, spacing, WM_REAL), WM_PRESET(1), WM_ABOVE(0), .help = "distance between cells"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(MULTIGRID), .choices = WM_CHOICES("multigrid", "jacobi"),
     .help = "multigrid takes about ten iterations at any size; jacobi is the textbook loop, to the bit"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_PRESET(1e-8), WM_RANGE(0, 1),
     .help = "relative residual to reach, with an error under 50 times this share of the answer's range; 0 never stops "
             "early"},
    {WM_FIELD(input, max_iterations, WM_INTEGER), WM_RANGE(0, 1e9),
     .help =
         "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .help = "the solution"},
    {WM_FIELD(output, iterations, WM_INTEGER), .help = "iterations taken"},
    {WM_FIELD(output, residual, WM_REAL), .help = "the residual's 2-norm, over that of the grid with free cells zero"},
    {WM_FIELD(output, converged, WM_BOOLEAN),
     .help = "false if max_iterations cut the run short, or the tolerance given is out of reach"},
    {WM_FIELD(output, spacing, WM_REAL), .flags = WM_HIDDEN},
    {0},
};

static const wm_array *shape_of(const input *in)
{
    return in->grid.given ? &in->grid.array : &in->source.array;
}

static const wm_relax_stencil *stencil_of(const input *in)
{
    return in->source.given || in->fixed.given ? &wm_poisson_stencil : &wm_laplace_stencil;
}

static wm_iteration_limits limits_of(const input *in)
{
    return (wm_iteration_limits){in->tolerance, in->max_iterations};
}

static wm_relax_goal goal_of(const input *in)
{
    return wm_limits_goal(limits_of(in), ERROR_PER_TOLERANCE);
}

static wm_status check_shape(const wm_value *value, const char *name, const wm_array *shape, wm_error *err)
{
    if (!value->given || wm_array_same_shape(&value->array, shape))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, name, "must be %s like the grid, not %s", wm_array_shape_phrase(shape).text,
                   wm_array_shape_phrase(&value->array).text);
}

/* In the order of WM_TOP and the rest. */
static wm_status read_sides(const input *in, unsigned *sides, wm_error *err)
{
    static const char *const names[] = {"top", "bottom", "left", "right"};
    *sides = 0;
    for (wm_span rest = wm_span_of(in->insulated.given ? in->insulated.text : ""); rest.size > 0;) {
        const wm_span name = wm_span_trim(wm_span_split(&rest, ','));
        size_t side = 0;
        while (side < WM_COUNT(names) && !wm_span_is(name, names[side]))
            side++;
        if (side == WM_COUNT(names))
            return wm_fail(err, WM_INVALID_INPUT, "insulated",
                           "\"%.*s\" is not a side; give any of top, bottom, left and right, joined by commas",
                           (int)WM_MIN(name.size, 40), name.data);
        *sides |= 1U << side;
    }
    return WM_OK;
}

static bool holds_a_cell(const wm_value *fixed)
{
    const uint8_t *cells = fixed->array.data;
    for (size_t i = 0, count = fixed->given ? wm_array_count(&fixed->array) : 0; i < count; i++)
        if (cells[i])
            return true;
    return false;
}

static wm_status check_sides(const input *in, wm_error *err)
{
    unsigned sides = 0;
    WM_TRY(read_sides(in, &sides, err));
    if (sides && in->method.choice == JACOBI)
        return wm_fail(err, WM_INVALID_INPUT, "insulated", "needs the method multigrid, not jacobi");
    if (sides == (WM_TOP | WM_BOTTOM | WM_LEFT | WM_RIGHT) && !holds_a_cell(&in->fixed))
        return wm_fail(
            err, WM_INVALID_INPUT, "insulated",
            "with all four sides insulated, any constant can be added to the answer; hold one cell with fixed");
    return WM_OK;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    if (!in->grid.given && !in->source.given)
        return wm_fail(err, WM_INVALID_INPUT, "grid", "is required unless source is given");
    const wm_array *shape = shape_of(in);
    if (shape->shape[0] < 3 || shape->shape[1] < 3)
        return wm_fail(err, WM_INVALID_INPUT, in->grid.given ? "grid" : "source", "must be at least 3 by 3, not %s",
                       wm_array_shape_phrase(shape).text);
    WM_TRY(check_shape(&in->source, "source", shape, err));
    WM_TRY(check_shape(&in->fixed, "fixed", shape, err));
    if (in->source.given && !isfinite(in->spacing.real * in->spacing.real))
        return wm_fail(err, WM_INVALID_INPUT, "spacing", "is too large: its square overflows float64");
    if (in->source.given && in->spacing.real * in->spacing.real < DBL_MIN)
        return wm_fail(err, WM_INVALID_INPUT, "spacing", "is too small: its square underflows float64");

    WM_TRY(check_sides(in, err));
    if (WM_MAX(shape->shape[0], shape->shape[1]) > 1 << 28)
        return wm_fail(err, WM_EXCEEDS_LIMIT, in->grid.given ? "grid" : "source",
                       "may have sides of at most 2^28 cells");

    const double cells = (double)wm_array_count(shape);
    cost->host_bytes = cost->stored_bytes = cells * (16 + 8 * in->source.given + in->fixed.given);
    if (in->method.choice == JACOBI) {
        cost->device_bytes = cells * 8 + wm_relax_scratch_bytes(stencil_of(in), shape->shape[0], shape->shape[1]);
        wm_relax_estimate(stencil_of(in), shape->shape[0], shape->shape[1], goal_of(in), cost);
    } else {
        cost->device_bytes = wm_multigrid_bytes(shape->shape[0], shape->shape[1]);
        const double cycles = fmin((double)goal_of(in).max_iterations, 8);
        cost->cpu_s = (cost->device_bytes * 0.2e-9 + 1e-5) * (2 + cycles);
        cost->cpu_speedup = fmin(cells / 1e5, 5);
        cost->gpu = (wm_gpu_cost){
            .fixed_s = cycles * 3e-4, .work_s = cycles * cells * 0.12e-9, .float64_share = 0.03, .memory_share = 0.7};
    }
    return WM_OK;
}

static wm_status solve_strip(wm_run *run, const wm_strip *strip, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    wm_array grid = *shape_of(in);
    if (!in->grid.given && in->method.choice == MULTIGRID) {
        grid.data = NULL;
    } else if (!in->grid.given) {
        grid.data = wm_arena_zeros(&run->arena, wm_array_count(&grid), sizeof(double), err);
        if (!grid.data)
            return WM_UNAVAILABLE;
    }
    const wm_relax_problem problem = {
        .stencil = stencil_of(in),
        .rows = grid.shape[0],
        .columns = grid.shape[1],
        .start = {grid.data},
        .source = in->source.given ? in->source.array.data : NULL,
        .source_factor = in->source.given ? in->spacing.real * in->spacing.real : 0,
        .fixed = in->fixed.given ? in->fixed.array.data : NULL,
        .strip = strip,
    };
    wm_relax_outcome outcome;
    unsigned sides = 0;
    WM_TRY(read_sides(in, &sides, err));
    WM_TRY(in->method.choice == JACOBI ? wm_relax(run, &problem, goal_of(in), &outcome, err)
                                       : wm_multigrid(run, &problem, sides, goal_of(in), &outcome, err));
    if (!isfinite(outcome.residual))
        return wm_fail(err, WM_DIVERGED, NULL, "the values overflowed float64; rescale the grid and the source");

    grid.data = (void *)outcome.fields[0];
    out->grid = wm_array_value(wm_strip_own_part(strip, grid));
    out->spacing = wm_real(in->spacing.real);
    out->iterations = wm_integer(outcome.iterations);
    out->residual = wm_real(outcome.residual);
    WM_TRY(wm_limits_judge(run, limits_of(in), &outcome,
                           "try a larger tolerance or a coarser grid, or hold more cells with fixed", &out->converged,
                           err));
    if (!in->source.given && in->spacing.real != 1)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "spacing", "only scales source, and none was given"));
    return wm_poisson_warn_of_unused(run, &problem, sides, &outcome, err);
}

static wm_strip_plan plan_strips(const void *values)
{
    return wm_strip_plan_relaxation(shape_of(values)->shape[0]);
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const wm_strip whole = wm_strip_whole(plan_strips(values));
    return solve_strip(run, &whole, values, results, err);
}

static wm_status check_for_strips(const void *values, wm_error *err)
{
    const input *in = values;
    if (in->method.choice != JACOBI)
        return wm_fail(err, WM_INVALID_INPUT, "method", "must be jacobi; multigrid%s does not run in strips",
                       in->method.given ? "" : ", the default,");
    return WM_OK;
}

static wm_status picture(const void *results, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const output *out = results;
    picture->contours.field = out->grid.array.data;
    picture->colour_label = "solution";
    if (out->spacing.kind != WM_REAL || out->spacing.real == 1)
        return WM_OK;
    const size_t *shape = out->grid.array.shape;
    picture->x = (wm_picture_axis){"x", 0, fmin((double)(shape[1] - 1) * out->spacing.real, DBL_MAX / 2)};
    picture->y = (wm_picture_axis){"y", 0, fmin((double)(shape[0] - 1) * out->spacing.real, DBL_MAX / 2)};
    picture->square_cells = true;
    return WM_OK;
}

const wm_problem wm_poisson = {
    .name = "poisson",
    .summary = "Poisson's equation on a rectangle: a potential, a steady temperature or a pressure",
    .example = "{\"grid\": [[100,100,100,100],[0,0,0,0],[0,0,0,0],[0,0,0,0]], \"tolerance\": 1e-10}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = picture,
};

const wm_strip_solver wm_poisson_strips = {&wm_poisson, check_for_strips, plan_strips, solve_strip};
