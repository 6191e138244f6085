#include "tests/support/models.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wm_value column_of(const char *name, const double *values, size_t count)
{
    wm_column *column = wm_arena_alloc(test_arena(), 1, sizeof *column, &(wm_error){0});
    *column = (wm_column){name, vector(values, count).array};
    return wm_table_value((wm_table){count, 1, column});
}

const char *formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        cr_assert_fail("there is no memory");
    va_end(arguments);
    const char *kept = wm_arena_text(test_arena(), wm_span_of(text), &(wm_error){0});
    free(text);
    return kept;
}

const char *repeated(const char *line, int count)
{
    wm_buffer text = {0};
    for (int i = 0; i < count; i++) {
        for (const char *c = line; *c; c++) {
            char number[16];
            snprintf(number, sizeof number, "%d", *c == '@' ? i + 1 : i);
            wm_buffer_text(&text, *c == '#' || *c == '@' ? number : (char[]){*c, 0});
        }
    }
    wm_buffer_append(&text, "", 1);
    return wm_arena_adopt(test_arena(), &text, &(wm_error){0});
}

const device *compiling(const device *on, wm_compiling when)
{
    device *told = wm_arena_alloc(test_arena(), 1, sizeof *told, &(wm_error){0});
    *told = *on;
    told->compiling = when;
    return told;
}

double value_at_one(const char *model, const char *name)
{
    return reals(solve(cpu(), "ode", FIELDS(MODEL(model), T_END(1), OUTPUTS(name), {"tolerance", wm_real(1e-10)})),
                 "final")[0];
}

void assert_accurate(const wm_record *result, void (*exact)(double time, double *outputs), double tolerance,
                     const char *context)
{
    const wm_array *values = &output(result, "values")->array;
    const size_t samples = values->shape[1], width = values->shape[2];
    double *expected = zeros(width), *peaks = zeros(width), *errors = zeros(width);
    for (size_t sample = 0; sample < samples; sample++) {
        exact(reals(result, "times")[sample], expected);
        for (size_t i = 0; i < width; i++) {
            peaks[i] = fmax(peaks[i], fabs(expected[i]));
            errors[i] = fmax(errors[i], fabs(wm_array_get(values, sample * width + i) - expected[i]));
        }
    }
    for (size_t i = 0; i < width; i++)
        cr_assert_leq(errors[i], 100 * tolerance * peaks[i], "%s at %g: output %zu is out by %g of %g", context,
                      tolerance, i, errors[i], peaks[i]);
}

void assert_same_bits(const wm_record *a, const wm_record *b, const char *name, const char *context)
{
    const wm_array *first = &output(a, name)->array, *second = &output(b, name)->array;
    cr_assert(wm_array_same_shape(first, second), "%s: %s has another shape", context, name);
    cr_assert(memcmp(first->data, second->data, wm_array_bytes(first)) == 0, "%s: %s differs", context, name);
}

void assert_bad_model(const char *model, const char *words)
{
    assert_fails(cpu(), "ode", FIELDS(MODEL(model), T_END(1)), WM_INVALID_INPUT, "model", words);
}
