#include "tests/support/fits.h"

#include <math.h>
#include <string.h>

wm_value table_of(size_t rows, const wm_column *columns)
{
    size_t width = 0;
    while (columns[width].name)
        width++;
    wm_column *kept = wm_arena_alloc(test_arena(), width, sizeof *kept, &(wm_error){0});
    for (size_t i = 0; i < width; i++) {
        kept[i] = columns[i];
        if (wm_column_is_text(&kept[i]))
            kept[i].texts.count = rows;
        else
            kept[i].numbers = vector(copy_of(columns[i].numbers.data, rows), rows).array;
    }
    return wm_table_value((wm_table){rows, width, kept});
}

wm_value unknowns_of(const bounded *unknowns)
{
    size_t count = 0;
    while (unknowns[count].name)
        count++;
    const char **names = wm_arena_alloc(test_arena(), count, sizeof *names, &(wm_error){0});
    double *lows = zeros(count), *highs = zeros(count), *each = zeros(count);
    for (size_t i = 0; i < count; i++) {
        names[i] = unknowns[i].name;
        lows[i] = unknowns[i].low;
        highs[i] = unknowns[i].high;
        each[i] = unknowns[i].each;
    }
    return TABLE(count, WORDS("name", names), NUMBERS("low", lows), NUMBERS("high", highs), NUMBERS("each", each));
}

double *even_times(double first, double last, size_t count)
{
    double *times = zeros(count);
    for (size_t i = 0; i < count; i++)
        times[i] = first + (last - first) * (double)i / (double)WM_MAX(count - 1, 1);
    return times;
}

/* Box and Muller's transform. */
double *normal_noise(size_t count, uint64_t seed)
{
    double *shares = noise(2 * count, seed);
    for (size_t i = 0; i < count; i++)
        shares[i] = sqrt(-2 * log(1 - shares[2 * i])) * cos(2 * M_PI * shares[2 * i + 1]);
    return shares;
}

static double deviation_at(const closed_form *form, size_t point)
{
    return form->deviations ? form->deviations[point] : 1;
}

double *simulated(const closed_form *form, double size, uint64_t seed)
{
    double *values = normal_noise(form->points, seed);
    for (size_t i = 0; i < form->points; i++)
        values[i] = form->value(form->truth, form->times[i], i) + size * deviation_at(form, i) * values[i];
    return values;
}

/* By Gauss and Jordan's elimination, in place. The matrix must be positive definite. */
static void invert(double *matrix, size_t n)
{
    for (size_t k = 0; k < n; k++) {
        const double pivot = matrix[k * n + k];
        matrix[k * n + k] = 1;
        for (size_t j = 0; j < n; j++)
            matrix[k * n + j] /= pivot;
        for (size_t i = 0; i < n; i++) {
            const double factor = i == k ? 0 : matrix[i * n + k];
            matrix[i * n + k] -= factor;
            for (size_t j = 0; j < n; j++)
                matrix[i * n + j] -= factor * matrix[k * n + j];
        }
    }
}

/* Takes one step, and returns the sum of squares before it. `inverse` gets that of JᵀJ. */
static double take_newton_step(const closed_form *form, const double *observed, double *constants, double *inverse)
{
    const size_t n = form->constants;
    double *slopes = zeros(n), *descent = zeros(n), rss = 0;
    memset(inverse, 0, n * n * sizeof *inverse);
    for (size_t i = 0; i < form->points; i++) {
        const double residual = (observed[i] - form->value(constants, form->times[i], i)) / deviation_at(form, i);
        rss += residual * residual;
        for (size_t j = 0; j < n; j++) {
            const double value = constants[j], nudge = 1e-6 * form->truth[j];
            constants[j] = value + nudge;
            slopes[j] = form->value(constants, form->times[i], i);
            constants[j] = value - nudge;
            slopes[j] = (slopes[j] - form->value(constants, form->times[i], i)) / (2 * nudge) / deviation_at(form, i);
            constants[j] = value;
            descent[j] += slopes[j] * residual;
        }
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++)
                inverse[j * n + k] += slopes[j] * slopes[k];
    }
    invert(inverse, n);
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
            constants[j] += inverse[j * n + k] * descent[k];
    return rss;
}

void assert_optimum(const wm_record *result, const closed_form *form, const double *observed, const char *context)
{
    const size_t n = form->constants;
    double *best = copy_of(form->truth, n), *inverse = zeros(n * n), rss = 0;
    for (int step = 0; step < 15; step++)
        rss = take_newton_step(form, observed, best, inverse);
    cr_assert_eq(output(result, "estimates")->table.rows, n, "%s", context);
    cr_assert_eq((size_t)output(result, "points")->integer, form->points, "%s", context);
    cr_assert_float_eq(output(result, "rss")->real / rss, 1, 1e-5, "%s: rss is %g, not %g", context,
                       output(result, "rss")->real, rss);
    const double variance = form->deviations ? 1 : rss / (double)(form->points - n);
    const double *values = column_in(result, "estimates", "value"),
                 *errors = column_in(result, "estimates", "std_error");
    for (size_t j = 0; j < n; j++) {
        const double error = sqrt(variance * inverse[j * n + j]);
        cr_assert(fabs(values[j] - best[j]) < 2e-3 * error && fabs(errors[j] / error - 1) < 1e-3,
                  "%s: estimate %zu is %.9g ± %g, not %.9g ± %g", context, j, values[j], errors[j], best[j], error);
        for (size_t k = 0; k < n; k++)
            if (!(fabs(reals(result, "correlation")[j * n + k] -
                       inverse[j * n + k] / sqrt(inverse[j * n + j]) / sqrt(inverse[k * n + k])) < 1e-3))
                cr_assert_fail("%s: the correlation of %zu and %zu", context, j, k);
    }
    cr_assert_str_eq(warnings_of(result), "", "%s: %s", context, warnings_of(result));
}

static const wm_column *find_column(const wm_record *result, const char *table, const char *name)
{
    const wm_column *column = wm_table_column(&output(result, table)->table, name);
    cr_assert_not_null(column, "%s has no column %s", table, name);
    return column;
}

const double *column_in(const wm_record *result, const char *table, const char *name)
{
    return find_column(result, table, name)->numbers.data;
}

const char *const *texts_in(const wm_record *result, const char *table, const char *name)
{
    return find_column(result, table, name)->texts.items;
}

void assert_warns(const wm_record *result, const char *code, const char *words)
{
    const char *all = "";
    for (size_t i = 0; i < wm_result_warning_count(result); i++) {
        const wm_warning warning = wm_result_warning(result, i);
        if (strcmp(warning.code, code) == 0 && strstr(warning.detail, words))
            return;
        all = formatted("%s [%s] %s", all, warning.code, warning.detail);
    }
    cr_assert_fail("no warning %s says \"%s\":%s", code, words, all);
}
