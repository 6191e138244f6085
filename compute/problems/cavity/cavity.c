/* Steady flow in a square, as stream function and vorticity: the fields, their checks, and the choice of solver. The
 * box is that of EPCC's CFD exercise. Solvers work on p = psi and z = -vorticity, in grid units. */
#include "compute/core/common.h"
#include "compute/grid/limits.h"
#include "compute/grid/strip_solver.h"
#include "compute/problems/cavity/flow.h"
#include "compute/problems/cavity/flow_picture.h"
#include "compute/problems/cavity/lid.h"
#include "compute/problems/cavity/viscous.h"

#include <math.h>

enum { BOX, LID };
enum { LARGEST_LID_SCALE = 128, REYNOLDS_PER_SCALE = 500, LID_REYNOLDS = 100 };

/* The error allowed in the box's psi, as a share of its range. By default it is 1e-6. */
static const double ERROR_PER_TOLERANCE = 1e4;

typedef struct {
    wm_value geometry, scale, reynolds, tolerance, max_iterations;
} input;

typedef wm_cavity_output output;

static const wm_field inputs[] = {
    {WM_FIELD(input, geometry, WM_TEXT), .flags = WM_REQUIRED, .choices = WM_CHOICES("box", "lid"),
     .help = "box: in by a gap in the right wall, out by one in the floor; lid: the unit square, with its top sliding"},
    {WM_FIELD(input, scale, WM_INTEGER), WM_PRESET(4), WM_RANGE(1, 1024),
     .help = "the grid has about 32 times this many points each way; lid takes up to 128"},
    {WM_FIELD(input, reynolds, WM_REAL), WM_RANGE(0, 10000),
     .help = "box: stable to 3.7, and potential flow if left out; lid: up to 500 times scale, and 100 if left out"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_PRESET(1e-10), WM_RANGE(0, 1),
     .help = "relative size of a step at which to stop; 0 never stops early"},
    {WM_FIELD(input, max_iterations, WM_INTEGER), WM_RANGE(1, 1e9),
     .help =
         "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, psi, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .help = "stream function, indexed [y][x]"},
    {WM_FIELD(output, vorticity, WM_ARRAY), .ranks = WM_RANK(2), .help = "vorticity"},
    {WM_FIELD(output, u, WM_ARRAY), .ranks = WM_RANK(2), .help = "velocity along x; 0 on the walls, and 1 on the lid"},
    {WM_FIELD(output, v, WM_ARRAY), .ranks = WM_RANK(2), .help = "velocity along y; 0 on the walls"},
    {WM_FIELD(output, iterations, WM_INTEGER), .help = "steps taken; for lid, Newton's on the finest grid"},
    {WM_FIELD(output, residual, WM_REAL), .help = "a step's 2-norm, over that of the start"},
    {WM_FIELD(output, converged, WM_BOOLEAN),
     .help = "false if max_iterations cut the run short, or the tolerance given is out of reach"},
    {0},
};

static size_t side_of(const input *in)
{
    return 32 * (size_t)in->scale.integer + (in->geometry.choice == LID ? 1 : 2);
}

static const wm_relax_stencil *stencil_of(const input *in)
{
    return in->reynolds.given ? &wm_viscous_stencil : &wm_laplace_stencil;
}

static wm_iteration_limits limits_of(const input *in)
{
    return (wm_iteration_limits){in->tolerance, in->max_iterations};
}

static wm_relax_goal goal_of(const input *in)
{
    return wm_limits_goal(limits_of(in), ERROR_PER_TOLERANCE);
}

static wm_status check_lid(input *in, wm_cost *cost, wm_error *err)
{
    if (!in->reynolds.given)
        in->reynolds = wm_real(LID_REYNOLDS);
    if (in->scale.integer > LARGEST_LID_SCALE)
        return wm_fail(err, WM_INVALID_INPUT, "scale", "must be at most %d for lid, not %lld", LARGEST_LID_SCALE,
                       (long long)in->scale.integer);
    if (in->reynolds.real > REYNOLDS_PER_SCALE * (double)in->scale.integer)
        return wm_fail(err, WM_INVALID_INPUT, "reynolds",
                       "%g is too fast a flow for this grid; it needs a scale of at least %.0f", in->reynolds.real,
                       ceil(in->reynolds.real / REYNOLDS_PER_SCALE));
    const double points = (double)(side_of(in) * side_of(in));
    cost->host_bytes = cost->stored_bytes = 5 * 8 * points;
    wm_lid_add_bytes((int)side_of(in) - 1, in->reynolds.real, cost);
    const double difficulty = 1 + in->reynolds.real / 1000;
    cost->cpu_s = 5e-3 + points * 0.4e-6 * difficulty;
    cost->cpu_speedup = fmin(points / 5e4, 3.5);
    cost->gpu = (wm_gpu_cost){.fixed_s = 0.005 * difficulty,
                              .span_s = 0.005 * difficulty,
                              .work_s = points * 8e-9 * difficulty,
                              .float64_share = 0.05,
                              .memory_share = 0.5};
    return WM_OK;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    input *in = values;
    if (in->geometry.choice == LID)
        return check_lid(in, cost, err);
    const size_t side = side_of(in);
    const double array_bytes = (double)(side * side * sizeof(double));
    cost->host_bytes = cost->stored_bytes = (in->reynolds.given ? 5 : 4) * array_bytes;
    cost->device_bytes =
        (in->reynolds.given ? 2 : 1) * array_bytes + wm_relax_scratch_bytes(stencil_of(in), side, side);
    wm_relax_estimate(stencil_of(in), side, side, goal_of(in), cost);
    return WM_OK;
}

static wm_status relax_box(wm_run *run, const input *in, wm_flow *flow, wm_relax_outcome *outcome, wm_error *err)
{
    WM_TRY(wm_flow_write_box_start(run, flow, err));
    const wm_relax_problem problem = {
        .stencil = stencil_of(in),
        .rows = wm_rows_count(flow->strip->held),
        .columns = flow->side,
        .start = {flow->u, flow->v},
        .parameter = in->reynolds.real / (double)in->scale.integer / 16,
        .may_flush = true,
        .strip = flow->strip,
    };
    wm_relax_goal goal = goal_of(in);
    goal.reference = wm_flow_box_start_norm(flow->side, in->reynolds.given);
    WM_TRY(wm_relax(run, &problem, goal, outcome, err));
    if (!isfinite(outcome->residual))
        return wm_fail(err, WM_DIVERGED, "reynolds",
                       "the steps blew up within %lld iterations; keep reynolds to 3.7 or less, at any scale, or use "
                       "the geometry lid",
                       (long long)outcome->iterations);
    return WM_OK;
}

static wm_status solve_strip(wm_run *run, const wm_strip *strip, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    wm_cavity_output *out = results;
    const size_t side = side_of(in);
    const wm_array shape = {WM_FLOAT64, 2, {wm_rows_count(strip->held), side}, NULL};
    wm_flow flow = {run,
                    strip,
                    side,
                    in->geometry.choice == LID,
                    .vorticity = wm_run_output(run, &out->vorticity, shape, err),
                    .u = wm_run_output(run, &out->u, shape, err),
                    .v = wm_run_output(run, &out->v, shape, err)};
    if (!flow.vorticity || !flow.u || !flow.v)
        return WM_UNAVAILABLE;
    wm_relax_outcome outcome;
    WM_TRY(flow.has_lid ? wm_lid(run, (int)side - 1, in->reynolds.real, goal_of(in), &outcome, err)
                        : relax_box(run, in, &flow, &outcome, err));
    WM_TRY(wm_limits_judge(run, limits_of(in), &outcome,
                           flow.has_lid ? "try a lower reynolds, or a larger scale"
                                        : "the flow does not settle, so try a lower reynolds, or the geometry lid",
                           &out->converged, err));
    flow.p = (double *)outcome.fields[0];
    flow.z = outcome.fields[1];
    out->psi = wm_array_value(shape);
    out->psi.array.data = flow.p;
    if (flow.has_lid) /* whose psi is then scaled in place */
        WM_TRY(wm_run_fetch(run, &out->psi.array, err));
    WM_TRY(wm_flow_write_result(run, &flow, err));
    wm_value *const arrays[] = {&out->psi, &out->vorticity, &out->u, &out->v};
    for (size_t i = 0; i < WM_COUNT(arrays); i++)
        arrays[i]->array = wm_strip_own_part(strip, arrays[i]->array);
    out->iterations = wm_integer(outcome.iterations);
    out->residual = wm_real(outcome.residual);
    return WM_OK;
}

static wm_strip_plan plan_strips(const void *values)
{
    return wm_strip_plan_relaxation(side_of(values));
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const wm_strip whole = wm_strip_whole(plan_strips(values));
    return solve_strip(run, &whole, values, results, err);
}

static wm_status check_for_strips(const void *values, wm_error *err)
{
    const input *in = values;
    if (in->geometry.choice != BOX)
        return wm_fail(err, WM_INVALID_INPUT, "geometry", "must be box; lid does not run in strips");
    return WM_OK;
}

const wm_problem wm_cavity = {
    .name = "cavity",
    .summary = "Steady incompressible flow in a square: through a box, or under a sliding lid",
    .example = "{\"geometry\": \"lid\", \"scale\": 2, \"reynolds\": 400}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = wm_flow_picture,
};

const wm_strip_solver wm_cavity_strips = {&wm_cavity, check_for_strips, plan_strips, solve_strip};
