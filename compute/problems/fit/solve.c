/* The driver: the search, then one more look at the best for its errors and its curves. */
#include "compute/problems/fit/solve.h"

#include "compute/problems/fit/linear.h"
#include "compute/problems/fit/results.h"
#include "compute/problems/fit/warnings.h"

enum { MOST_ESTIMATES = 4096, MOST_TRIALS = 1 << 24 };

/* The model at one choice of the unknowns. */
typedef struct {
    double *fitted;    /* for each point; NaN in a curve that failed */
    double *triangles; /* may be NULL */
    size_t failed_curve;
    wm_ode_failure failure; /* of the first that failed, from `failed_curve` as it was on */
} evaluation;

wm_status wm_fit_problem_of(wm_fit_problem *problem, const wm_fit_input *in, wm_arena *arena, wm_error *err)
{
    const wm_fit_product *product = in->compiled.product;
    wm_fit_problem *p = problem;
    *p = (wm_fit_problem){&product->plan, .conditions = product->conditions.count, (size_t)in->starts.integer,
                          (uint64_t)in->seed.integer, in->t_start.real};
    WM_TRY(wm_fit_unknowns_of(&p->unknowns, in, err));
    WM_TRY(wm_fit_data_of(&p->data, in, arena, err));
    const size_t estimates = wm_fit_vector_size(&p->unknowns, p->data.curve_count);
    if (estimates > MOST_ESTIMATES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "unknowns", "come to %zu estimates over %zu curves, and may come to %d",
                       estimates, p->data.curve_count, MOST_ESTIMATES);
    if (p->starts * p->data.curve_count > MOST_TRIALS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "starts", "times the %zu curves may be at most %d", p->data.curve_count,
                       MOST_TRIALS);
    return WM_OK;
}

static wm_status integrate(wm_run *run, const wm_fit_problem *p, const wm_fit_best *best, evaluation *e, wm_error *err)
{
    const wm_fit_data *data = &p->data;
    wm_fit_batch *batch;
    WM_TRY(wm_fit_batch_open(run, &batch, p, wm_fit_room_for(p, 1), best->outcome.accuracy, err));
    wm_fit_batch_add(batch, 0, data->curve_count, best->values, best->norms);
    WM_TRY(wm_fit_batch_run(run, batch, NULL, run->progress, err));
    WM_TRY(wm_fit_batch_fetch_values(run, batch, e->fitted, err));
    if (e->triangles)
        memcpy(e->triangles, wm_fit_batch_triangle(batch, 0),
               data->curve_count * wm_fit_triangle_size(p) * sizeof(double));
    for (size_t c = data->curve_count; c-- > 0;) {
        const wm_fit_curve *curve = &data->curves[c];
        const wm_ode_failure failure = wm_fit_batch_failure(batch, c);
        for (size_t i = curve->first_point + curve->points; i-- > curve->first_point;) {
            const wm_fit_point point = data->points[i];
            const wm_ode_failure at_point = {data->times[curve->first_time + point.sample], WM_ODE_BAD_OUTPUT,
                                             (int)point.output};
            e->fitted[i] = failure.cause == WM_ODE_SUCCEEDED ? e->fitted[i] : NAN;
            if (!isfinite(e->fitted[i]) && (int64_t)c >= best->outcome.failed_curve) {
                e->failed_curve = c;
                e->failure = failure.cause == WM_ODE_SUCCEEDED ? at_point : failure;
            }
        }
    }
    return WM_OK;
}

static wm_status evaluate(wm_run *run, const wm_fit_problem *p, const wm_fit_best *best, evaluation *e, wm_error *err)
{
    WM_TRY_ALLOC(&run->arena, e->fitted, p->data.point_count, err);
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, integrate(run, p, best, e, err), err);
}

static wm_status refuse_failure(const wm_fit_problem *p, const evaluation *e, wm_error *err)
{
    char cause[200] = "is too far from the data, or too steep, for their difference to be squared";
    if (e->failure.cause != WM_ODE_SUCCEEDED)
        wm_ode_describe_failure(p->plan, e->failure, cause, sizeof cause);
    const bool names_curve = p->data.curve_count > 1 && e->failure.cause != WM_ODE_SUCCEEDED;
    return wm_fail(err, WM_NOT_CONVERGED, "unknowns",
                   "the model fails at every start, so check the bounds. At the first, %s%.60s %s",
                   names_curve ? "the curve " : "it", names_curve ? p->data.curves[e->failed_curve].name : "", cause);
}

wm_status wm_fit_solve(wm_run *run, const void *input, void *output, wm_error *err)
{
    wm_fit_output *out = output;
    wm_fit_problem p;
    wm_fit_best best;
    wm_fit_uncertainty uncertainty;
    evaluation at_points = {0}, between = {0};
    WM_TRY(wm_fit_problem_of(&p, input, &run->arena, err));
    WM_TRY(wm_fit_search(run, &p, &best, err));
    WM_TRY_ALLOC(&run->arena, at_points.triangles, p.data.curve_count * wm_fit_triangle_size(&p), err);
    WM_TRY(evaluate(run, &p, &best, &at_points, err));
    if (best.outcome.failed_curve >= 0 || at_points.failure.cause != WM_ODE_SUCCEEDED)
        return refuse_failure(&p, &at_points, err);
    if (!best.outcome.has_converged && !best.outcome.any_converged)
        return wm_fail(
            err, WM_NOT_CONVERGED, "unknowns",
            "no start settled: each was still creeping, or ran into values at which the model fails; check the bounds");
    WM_TRY(wm_fit_uncertainty_of(&uncertainty, &p, &best, at_points.triangles, &run->arena, err));
    WM_TRY(wm_fit_write_estimates(run, &uncertainty, out, err));
    const wm_fit_product *product = ((const wm_fit_input *)input)->compiled.product;
    WM_TRY(wm_fit_write_legend(run, &p.data, product->conditions, &out->legend, err));
    out->column_labels = ((const wm_fit_input *)input)->column_labels;
    if (*product->plan.time_unit)
        out->time_unit = wm_text(product->plan.time_unit);
    WM_TRY(wm_fit_warn(run, &uncertainty, err));
    WM_TRY(wm_fit_write_points(run, &p, at_points.fitted, true, &out->fitted, err));
    WM_TRY(wm_fit_fill_in_times(&p, &run->arena, err));
    WM_TRY(evaluate(run, &p, &best, &between, err));
    return wm_fit_write_points(run, &p, between.fitted, false, &out->smooth, err);
}

/* The stored tables have each row's texts in full. */
static double text_bytes(const wm_fit_problem *p)
{
    size_t curve_bytes = 0, name_bytes = 0;
    for (size_t i = 0; i < p->data.curve_count; i++)
        curve_bytes = WM_MAX(curve_bytes, strlen(p->data.curves[i].name));
    for (size_t i = 0; i < p->plan->output_names.count; i++)
        name_bytes = WM_MAX(name_bytes, strlen(p->plan->output_names.items[i]));
    for (int j = 0; j < p->unknowns.count; j++)
        name_bytes = WM_MAX(name_bytes, strlen(p->unknowns.items[j].name));
    return (double)(curve_bytes + name_bytes) + 32;
}

void wm_fit_add_cost(const wm_fit_problem *problem, wm_cost *cost)
{
    const wm_fit_problem *p = problem;
    wm_fit_problem filled = *p;
    filled.data = wm_fit_filled_in_counts(p);
    const wm_fit_room last_room = wm_fit_room_for(&filled, 1);
    const double estimates = (double)wm_fit_vector_size(&p->unknowns, p->data.curve_count),
                 curves = (double)p->data.curve_count;
    const double rows = (double)(p->data.point_count + filled.data.point_count) + estimates;
    wm_cost last = {0};
    wm_fit_search_add_cost(p, cost);
    wm_fit_batch_add_cost(&filled, last_room, &last);
    cost->device_bytes = fmax(cost->device_bytes, last.device_bytes);
    cost->host_bytes +=
        8 * estimates * (estimates + p->unknowns.count + 12) + rows * (40 + sizeof(wm_fit_point) + 8) +
        16 * (double)wm_fit_linear_scratch(&p->unknowns, p->data.curve_count) + 8 * (double)last_room.values +
        curves * (2 * sizeof(wm_fit_curve) + 8 * (double)p->conditions + text_bytes(p) + 2 * WM_ALIGNMENT);
    cost->stored_bytes += 8 * estimates * estimates + rows * (32 + text_bytes(p));
}
