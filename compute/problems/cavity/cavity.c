/* Steady flow through a square box, as stream function and vorticity. The geometry is that of EPCC's CFD exercise. The
 * relaxation works on p = psi and z = -vorticity; arrays are [y][x], with row 0 the floor. */
#include "compute/core/problem.h"
#include "compute/cpu/parallel.h"
#include "compute/grid/relax.h"

#include <math.h>
#include <string.h>

typedef struct {
    wm_value geometry, scale, reynolds, tolerance, max_iterations;
} input;

typedef struct {
    wm_value psi, vorticity, u, v, iterations, residual, converged;
} output;

static const wm_field inputs[] = {
    {WM_FIELD(input, geometry, WM_TEXT), .flags = WM_REQUIRED, .choices = WM_CHOICES("box"),
     .planned_choices = WM_CHOICES("lid"), .help = "box: in by a gap in the right wall, out by one in the floor"},
    {WM_FIELD(input, scale, WM_INTEGER), WM_PRESET(4), WM_RANGE(1, 1024),
     .help = "32 times this many inner points each way"},
    {WM_FIELD(input, reynolds, WM_REAL), WM_RANGE(0, 10000),
     .help = "Reynolds number, stable to 3.7; without it the flow is potential"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_PRESET(1e-10), WM_RANGE(0, 1),
     .help = "relative size of a step at which to stop; 0 never stops early"},
    {WM_FIELD(input, max_iterations, WM_INTEGER), WM_PRESET(100000), WM_RANGE(1, 1e9),
     .help = "iterations after which to stop regardless"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, psi, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .help = "stream function, indexed [y][x]"},
    {WM_FIELD(output, vorticity, WM_ARRAY), .ranks = WM_RANK(2), .help = "vorticity"},
    {WM_FIELD(output, u, WM_ARRAY), .ranks = WM_RANK(2), .help = "velocity along x; 0 on the walls"},
    {WM_FIELD(output, v, WM_ARRAY), .ranks = WM_RANK(2), .help = "velocity along y; 0 on the walls"},
    {WM_FIELD(output, iterations, WM_INTEGER), .help = "steps taken"},
    {WM_FIELD(output, residual, WM_REAL), .help = "the last step's 2-norm, over that of the start"},
    {WM_FIELD(output, converged, WM_BOOLEAN), .help = "whether residual is at most tolerance"},
    {0},
};

static size_t side_of(const input *in)
{
    return 32 * (size_t)in->scale.integer + 2;
}

static wm_stencil stencil_of(const input *in)
{
    return in->reynolds.given ? WM_STENCIL_VISCOUS : WM_STENCIL_LAPLACE;
}

static wm_relax_goal goal_of(const input *in)
{
    return (wm_relax_goal){.max_iterations = in->max_iterations.integer, .tolerance = in->tolerance.real};
}

static wm_status check(void *values, wm_cost *cost, wm_error *err)
{
    const input *in = values;
    const size_t side = side_of(in);
    const double array_bytes = (double)(side * side * sizeof(double));
    cost->io_bytes = (in->reynolds.given ? 5 : 4) * array_bytes;
    cost->work_bytes = (in->reynolds.given ? 3 : 1) * array_bytes;
    cost->cpu_s = wm_relax_cpu_s(stencil_of(in), side, side, goal_of(in));
    return WM_OK;
}

/* The arrays of the result, made from the relaxed p and z. */
typedef struct {
    const wm_run *run;
    size_t side;
    const double *p, *z; /* z is NULL for potential flow */
    double *vorticity, *u, *v;
} flow;

/* The start is built in two of the result's arrays, which are free until the end. */
static void write_start_row(void *context, size_t y, int thread)
{
    const flow *f = context;
    const size_t side = f->side, last = side - 1;
    const double scale = (double)(side - 2) / 32;
    double *p = f->u + y * side, *z = f->v + y * side;
    if (wm_run_stopping(f->run))
        return;
    for (size_t x = 0; x < side; x++)
        p[x] = z[x] = 0;
    for (size_t x = 1; y == 0 && x < last; x++)
        p[x] = fmin(fmax((double)x - 10 * scale, 0), 5 * scale);
    if (y > 0 && y < last)
        p[last] = fmin(fmax(20 * scale - (double)y, 0), 5 * scale);
}

/* Only the floor and the right wall are not zero, and Thom's formula makes z there -2 p. */
static double start_norm(const double *p, size_t side, bool viscous)
{
    double sum = 0;
    for (size_t k = 1; k < side - 1; k++)
        sum += p[k] * p[k] + p[k * side + side - 1] * p[k * side + side - 1];
    return sqrt(viscous ? 5 * sum : sum);
}

static void write_result_row(void *context, size_t y, int thread)
{
    const flow *f = context;
    const size_t side = f->side, last = side - 1;
    const double *p = f->p + y * side;
    double *vorticity = f->vorticity + y * side, *u = f->u + y * side, *v = f->v + y * side;
    if (wm_run_stopping(f->run))
        return;
    vorticity[0] = vorticity[last] = u[0] = u[last] = v[0] = v[last] = 0;
    if (y == 0 || y == last) {
        const double *inside = y == 0 ? p + side : p - side;
        for (size_t x = 1; x < last; x++) {
            u[x] = v[x] = 0;
            vorticity[x] = f->z ? 0 - WM_WALL_VORTICITY(inside[x], p[x]) : 0;
        }
        return;
    }
    for (size_t x = 1; x < last; x++) {
        u[x] = ((p + side)[x] - (p - side)[x]) / 2;
        v[x] = (p[x - 1] - p[x + 1]) / 2;
        vorticity[x] = f->z ? 0 - f->z[y * side + x] : 0;
    }
    if (f->z) {
        vorticity[0] = 0 - WM_WALL_VORTICITY(p[1], p[0]);
        vorticity[last] = 0 - WM_WALL_VORTICITY(p[last - 1], p[last]);
    }
}

static wm_status for_each_row(wm_run *run, flow *f, wm_task *task, wm_error *err)
{
    wm_parallel_for(wm_parallel_threads(run, 1e-9 * (double)(f->side * f->side)), f->side, task, f);
    return wm_run_report(run, (wm_progress){0}, err);
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const size_t side = side_of(in);
    wm_array shape = {WM_FLOAT64, 2, {side, side}, NULL};
    flow f = {run, side, .vorticity = wm_run_output(run, &out->vorticity, shape, err),
              .u = wm_run_output(run, &out->u, shape, err), .v = wm_run_output(run, &out->v, shape, err)};
    if (!f.vorticity || !f.u || !f.v)
        return WM_UNAVAILABLE;
    WM_TRY(for_each_row(run, &f, write_start_row, err));

    const wm_relax_problem problem = {
        .stencil = stencil_of(in),
        .rows = side,
        .columns = side,
        .start = {f.u, f.v},
        .advection = in->reynolds.real / (double)in->scale.integer / 16,
        .may_flush = true,
    };
    wm_relax_goal goal = goal_of(in);
    goal.reference = start_norm(f.u, side, in->reynolds.given);
    wm_relax_outcome outcome;
    WM_TRY(wm_relax(run, &problem, goal, &outcome, err));
    if (!isfinite(outcome.residual))
        return wm_fail(err, WM_DIVERGED, "reynolds",
                       "the steps blew up within %lld iterations; keep reynolds to 3.7 or less, at any scale",
                       (long long)outcome.iterations);

    f.p = outcome.fields[0];
    f.z = outcome.fields[1];
    WM_TRY(for_each_row(run, &f, write_result_row, err));
    shape.data = (void *)f.p;
    out->psi = wm_array_value(shape);
    out->iterations = wm_integer(outcome.iterations);
    out->residual = wm_real(outcome.residual);
    out->converged = wm_boolean(outcome.residual <= in->tolerance.real);
    return WM_OK;
}

static wm_status picture(const void *results, const char *name, wm_picture *p, wm_arena *arena, wm_error *err)
{
    p->x.label = "x";
    p->y.label = "y";
    p->y_upwards = true;
    p->signed_colours = strcmp(name, "psi") != 0;
    return WM_OK;
}

const wm_problem wm_cavity = {
    .name = "cavity",
    .summary = "Steady incompressible flow in a square",
    .example = "{\"geometry\": \"box\", \"scale\": 2, \"reynolds\": 2, \"max_iterations\": 1000}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = picture,
};
