/* The covariance is worked out twice, with a damping just above the Jacobian's own error and with twice that. An
 * estimate that the data fix hardly notices. One that can move without changing the model is held only by the damping,
 * and its variance falls to a quarter. */
#include "compute/problems/fit/uncertainty.h"

#include "compute/problems/fit/linear.h"
#include "compute/problems/fit/student.h"

static const double ERROR_MARGIN = 30, LEAST_DAMPING = 1e-11, MOST_VARIANCE_RATIO = 1.1;

/* Nor is an estimate fixed if its error is so many times its own size and the width of its bounds. Nor are two that are
 * so closely correlated, if both errors are larger than the estimates and one is so many times as large. */
static const double MOST_ERROR = 2, PARTNER_CORRELATION = 0.999;

/* One whose whole range moves the model by less than this share of a point's noise is held still. The others' errors
 * would otherwise allow for its going far beyond its bounds. */
static const double INERT_SHARE = 0.03, HOLDING_DAMPING = 1e6;

static const double AGREEMENT = 1e-3;

static const wm_fit_unknown *unknown_at(const wm_fit_problem *p, size_t place)
{
    return &p->unknowns.items[wm_fit_unknown_at(&p->unknowns, p->data.curve_count, place)];
}

double wm_fit_correlation(const wm_fit_uncertainty *uncertainty, size_t a, size_t b)
{
    const wm_fit_unknowns *u = &uncertainty->problem->unknowns;
    const size_t each = (size_t)u->each, count = (size_t)u->count;
    const size_t first = each > 0 && a / each == b / each ? 0 : each;
    const double product =
        wm_dot(uncertainty->rows + a * count + first, uncertainty->rows + b * count + first, (int)(count - first));
    return a == b ? 1 : fmax(fmin(product, 1), -1);
}

bool wm_fit_start_agrees(const wm_fit_uncertainty *uncertainty, size_t start, double more)
{
    const wm_fit_data *data = &uncertainty->problem->data;
    const double error = 30 * uncertainty->best->outcome.end_error * wm_fit_size_of(data, 0, data->curve_count);
    return uncertainty->best->end_rss[start] <= uncertainty->rss * (1 + AGREEMENT) + more + error * error;
}

/* As the length of a vector of weighted residuals. */
static double model_error(const wm_fit_uncertainty *u)
{
    return u->best->outcome.accuracy.value_error * wm_fit_size_of(&u->problem->data, 0, u->problem->data.curve_count);
}

/* The second part of the damping stands for an unknown whose whole range changes the model by less than its error. */
static void find_damping(const wm_fit_uncertainty *u, const wm_fit_linear *linear, double *damping)
{
    const wm_fit_problem *p = u->problem;
    const wm_fit_accuracy accuracy = u->best->outcome.accuracy;
    const double share = fmax(ERROR_MARGIN * accuracy.slope_error, LEAST_DAMPING);
    const double error = model_error(u);
    wm_fit_linear_norms(linear, damping);
    for (size_t i = 0; i < u->count; i++) {
        const wm_fit_unknown *unknown = unknown_at(p, i);
        const double range = (unknown->high - unknown->low) / wm_fit_unit(unknown, u->best->values[i]);
        const double noise = p->plan->has_sensitivities ? error / range : error / accuracy.nudge;
        const bool is_inert = damping[i] * range < INERT_SHARE * sqrt(u->variance);
        damping[i] = (is_inert ? HOLDING_DAMPING : share) * damping[i] + noise + 1e-100;
    }
}

static void find_errors(wm_fit_uncertainty *u, const wm_fit_linear *linear, double *damping)
{
    const int width = u->problem->unknowns.count;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < u->count; i++)
            damping[i] *= pass == 0 ? 2 : 0.5;
        wm_fit_linear_factorise(linear, damping, NULL);
        for (size_t i = 0; i < u->count; i++) {
            double *row = u->rows + i * (size_t)width;
            wm_fit_linear_inverse_row(linear, i, row);
            (pass == 0 ? u->errors : u->spreads)[i] = wm_dot(row, row, width);
        }
    }
    for (size_t i = 0; i < u->count; i++) {
        const double damped = u->errors[i], variance = u->spreads[i], undamped = variance + (variance - damped) / 3;
        const double unit = wm_fit_unit(unknown_at(u->problem, i), u->best->values[i]);
        for (int j = 0; j < width; j++)
            u->rows[i * (size_t)width + (size_t)j] /= sqrt(variance);
        u->spreads[i] = unit * sqrt(variance);
        u->errors[i] = variance <= MOST_VARIANCE_RATIO * damped ? unit * sqrt(undamped * u->variance) : NAN;
    }
}

static void drop_vast_errors(wm_fit_uncertainty *u, bool *is_vast)
{
    const double *values = u->best->values;
    for (size_t i = 0; i < u->count; i++) {
        const wm_fit_unknown *unknown = unknown_at(u->problem, i);
        is_vast[i] = u->errors[i] > MOST_ERROR * fmax(unknown->high - unknown->low, fabs(values[i]));
    }
    for (size_t i = 0; i < u->count; i++) {
        const bool may_slide = is_vast[i] || unknown_at(u->problem, i)->low >= 0;
        for (size_t j = 0; may_slide && u->errors[i] > MOST_ERROR * fabs(values[i]) && j < u->count; j++)
            if (j != i && u->errors[j] > fabs(values[j]) && fabs(wm_fit_correlation(u, i, j)) > PARTNER_CORRELATION)
                is_vast[i] = is_vast[j] = true;
    }
    for (size_t i = 0; i < u->count; i++)
        u->errors[i] = is_vast[i] ? NAN : u->errors[i];
}

wm_status wm_fit_uncertainty_of(wm_fit_uncertainty *uncertainty, const wm_fit_problem *problem, const wm_fit_best *best,
                                const double *triangles, wm_arena *arena, wm_error *err)
{
    wm_fit_uncertainty *u = uncertainty;
    const wm_fit_data *data = &problem->data;
    wm_fit_linear linear = {&problem->unknowns, data->curve_count, triangles};
    *u = (wm_fit_uncertainty){problem, best, wm_fit_vector_size(linear.unknowns, linear.curves),
                              wm_fit_linear_rss(&linear)};
    double *damping;
    bool *is_vast;
    WM_TRY_ALLOC(arena, linear.scratch, wm_fit_linear_scratch(linear.unknowns, linear.curves), err);
    WM_TRY_ALLOC(arena, u->rows, u->count * (size_t)problem->unknowns.count, err);
    WM_TRY_ALLOC(arena, u->errors, u->count, err);
    WM_TRY_ALLOC(arena, u->spreads, u->count, err);
    WM_TRY_ALLOC(arena, damping, u->count, err);
    WM_TRY_ALLOC(arena, is_vast, u->count, err);

    /* Residuals smaller than the model's own error say nothing. Where only some points have deviations, the others
     * count as if theirs were 1, which may be far too small. */
    const double error = model_error(u);
    const bool has_freedom = data->point_count > u->count;
    const double stated = data->scale * data->scale,
                 seen = has_freedom ? fmax(u->rss / (double)(data->point_count - u->count), error * error) : NAN;
    u->variance = data->deviation_count == data->point_count ? stated
                  : data->deviation_count > 0                ? fmax(stated, seen)
                                                             : seen;
    u->t_quantile = has_freedom ? wm_student_quantile(data->point_count - u->count) : NAN;
    find_damping(u, &linear, damping);
    find_errors(u, &linear, damping);
    drop_vast_errors(u, is_vast);
    return WM_OK;
}
