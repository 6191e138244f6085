#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <string.h>

TestSuite(scan, .timeout = 300);

static const char *const ops[] = {"sum", "min", "max"}, *const modes[] = {"reduce", "inclusive", "exclusive"};
enum { SUM, LEAST, MOST };
enum { REDUCE, INCLUSIVE, EXCLUSIVE };

static wm_value integers(const int64_t *data, size_t count)
{
    return wm_array_value((wm_array){WM_INT64, 1, {count}, (void *)data});
}

/* The reference: a segment at a time. The values are whole, so any order gives the same. */
static double *scanned(const double *values, const int64_t *offsets, size_t segments, int op, int mode, bool reverse,
                       double initial)
{
    double *out = zeros((size_t)offsets[segments] + segments);
    for (size_t k = 0; k < segments; k++) {
        double running = initial;
        for (int64_t i = offsets[k]; i < offsets[k + 1]; i++) {
            const int64_t at = reverse ? offsets[k] + offsets[k + 1] - 1 - i : i;
            const double before = running;
            running = op == SUM     ? running + values[at]
                      : op == LEAST ? fmin(running, values[at])
                                    : fmax(running, values[at]);
            if (mode != REDUCE)
                out[at] = mode == INCLUSIVE ? running : before;
        }
        if (mode == REDUCE)
            out[k] = running;
    }
    return out;
}

static void assert_scans(const int64_t *offsets, size_t segments, size_t row_length)
{
    const size_t count = (size_t)offsets[segments];
    double *values = noise(count, 1);
    for (size_t i = 0; i < count; i++)
        values[i] = floor(2e6 * values[i]) - 1e6;
    for (int i = 0; i < 18; i++) {
        const int op = i % 3, mode = i / 3 % 3;
        const bool reverse = i >= 9;
        const wm_dtype dtype = (i + row_length) % 2 ? WM_INT64 : WM_FLOAT64;
        const double initial = op == SUM ? 7 : op == LEAST ? 999000 : -999000;
        const double *expected = scanned(values, offsets, segments, op, mode, reverse, initial);
        const wm_value given =
            with_dtype(row_length ? matrix(values, segments, row_length) : vector(values, count), dtype);
        FOR_EACH_DEVICE (d) {
            const wm_array *result =
                &output(solve(d, "scan",
                              FIELDS({"values", given},
                                     {"offsets", row_length ? (wm_value){0} : integers(offsets, segments + 1)},
                                     {"op", wm_text(ops[op])}, {"mode", wm_text(modes[mode])},
                                     {"reverse", wm_boolean(reverse)}, {"initial", wm_real(initial)})),
                        "values")
                     ->array;
            cr_assert(result->dtype == dtype && (mode == REDUCE ? wm_array_count(result) == segments
                                                                : wm_array_same_shape(result, &given.array)));
            cr_assert_eq(worst_error(result, expected), 0, "%s, %s %s, reverse %d", d->name, ops[op], modes[mode],
                         reverse);
        }
    }
}

/* Runs of equal segments, as a count and a length. Some end just before, on and after a tile of either device. */
Test(scan, segments_of_any_lengths)
{
    static const int runs[][2] = {{1, 1791}, {1, 1792}, {1, 510}, {2, 0},   {1, 4095}, {4200, 0},
                                  {1, 9000}, {300, 1},  {20, 16}, {20, 17}, {1, 3},    {2, 0}};
    int64_t *offsets = (int64_t *)zeros(5000);
    size_t segments = 0;
    for (size_t i = 0; i < WM_COUNT(runs); i++)
        for (int k = 0; k < runs[i][0]; k++, segments++)
            offsets[segments + 1] = offsets[segments] + runs[i][1];
    assert_scans(offsets, segments, 0);
    assert_scans((const int64_t[]){0, 0, 0}, 2, 0);
    assert_scans((const int64_t[]){0}, 0, 0);
}

Test(scan, rows_are_segments)
{
    int64_t offsets[601];
    for (int64_t k = 0; k <= 600; k++)
        offsets[k] = 7 * k;
    assert_scans(offsets, 600, 7);
}

Test(scan, integers_never_pass_through_a_double)
{
    const int64_t values[] = {(1LL << 62) + 1, 2, 1LL << 62, (1LL << 62) - 1}, offsets[] = {0, 2, 4, 4};
    const int64_t expected[][3] = {
        {(1LL << 62) + 3, INT64_MAX, 0}, {2, (1LL << 62) - 1, INT64_MAX}, {(1LL << 62) + 1, 1LL << 62, INT64_MIN}};
    FOR_EACH_DEVICE (d)
        for (int op = 0; op < 3; op++)
            cr_assert_eq(memcmp(output(solve(d, "scan",
                                             FIELDS({"values", integers(values, 4)}, {"offsets", integers(offsets, 4)},
                                                    {"op", wm_text(ops[op])})),
                                       "values")
                                    ->array.data,
                                expected[op], sizeof expected[op]),
                         0);
}

/* Compares with a plain loop in 128 bits. Returns whether every result fits, and so the job had to succeed. */
static bool assert_exact_or_diverged(const int64_t *values, const int64_t *offsets, size_t segments, int mode,
                                     bool reverse, int64_t initial)
{
    const size_t count = (size_t)offsets[segments];
    int64_t *expected = (int64_t *)zeros(count + segments);
    bool fit = true;
    for (size_t k = 0; k < segments; k++) {
        __extension__ __int128 sum = initial;
        for (int64_t i = offsets[k]; i < offsets[k + 1]; i++) {
            const int64_t at = reverse ? offsets[k] + offsets[k + 1] - 1 - i : i;
            sum += mode == EXCLUSIVE ? 0 : values[at];
            if (mode != REDUCE)
                fit &= (expected[at] = (int64_t)sum) == sum;
            sum += mode == EXCLUSIVE ? values[at] : 0;
        }
        if (mode == REDUCE)
            fit &= (expected[k] = (int64_t)sum) == sum;
    }
    const struct wm_entry *fields =
        FIELDS({"values", integers(values, count)}, {"offsets", integers(offsets, segments + 1)},
               {"mode", wm_text(modes[mode])}, {"reverse", wm_boolean(reverse)}, {"initial", wm_real((double)initial)});
    FOR_EACH_DEVICE (d) {
        if (!fit)
            assert_fails(d, "scan", fields, WM_DIVERGED, "values", "overflows int64");
        else
            cr_assert_eq(memcmp(output(solve(d, "scan", fields), "values")->array.data, expected,
                                (mode == REDUCE ? segments : count) * sizeof *expected),
                         0, "%s, %s", d->name, modes[mode]);
    }
    return fit;
}

Test(scan, a_sum_of_integers_fails_only_if_a_result_does_not_fit)
{
    const struct {
        int64_t values[4], initial;
        bool fits[3], fits_reversed[3]; /* in each mode */
    } cases[] = {
        {{INT64_MAX, 0, 0, 1}, 0, {false, false, true}, {false, false, true}},
        {{INT64_MIN, -1, 1, 0}, 0, {true, false, false}, {true, true, true}},
        {{INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN}, 0, {true, false, false}, {true, false, false}},
        {{INT64_MIN, INT64_MIN, 0, 0}, 0, {false, false, false}, {false, false, true}}, /* wraps round to 0 */
        {{INT64_MAX - 5, 0, 0, 0}, 5, {true, true, true}, {true, true, true}},
        {{INT64_MAX - 5, 0, 0, 0}, 6, {false, false, false}, {false, false, true}},
        {{INT64_MAX, 1, 0, 0}, -1, {true, true, true}, {true, true, true}},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        for (int kind = 0; kind < 6; kind++)
            cr_assert_eq(assert_exact_or_diverged(cases[i].values, (const int64_t[]){0, 4}, 1, kind % 3, kind >= 3,
                                                  cases[i].initial),
                         (kind >= 3 ? cases[i].fits_reversed : cases[i].fits)[kind % 3], "case %zu, kind %d", i, kind);
}

/* No tile overflows by itself here: 2^15 values of -2^48 reach INT64_MIN exactly. */
Test(scan, an_overflow_is_found_across_tiles_and_undone_across_them)
{
    enum { FULL = 1 << 15, COUNT = FULL + 12000 };
    int64_t *values = (int64_t *)zeros(COUNT);
    for (int i = 0; i < COUNT; i++)
        values[i] = i < FULL + 6000 ? -(1LL << 48) : 1LL << 48;
    for (int mode = 0; mode < 3; mode++) {
        cr_assert(assert_exact_or_diverged(values, (const int64_t[]){0, 7, 7, FULL + 7, COUNT}, 4, mode, mode == 1, 0));
        cr_assert_eq(assert_exact_or_diverged(values, (const int64_t[]){0, 7, FULL + 8, COUNT}, 3, mode, mode == 1, 0),
                     mode == EXCLUSIVE);
        cr_assert_eq(assert_exact_or_diverged(values, (const int64_t[]){0, COUNT}, 1, mode, false, 0), mode == REDUCE);
    }
}

Test(scan, one_large_value_is_seen_wherever_it_lies)
{
    enum { COUNT = 4200 };
    static const int places[] = {0, 15, 16, 1791, 1792, 4095, 4096, COUNT - 1};
    for (size_t i = 0; i < WM_COUNT(places); i++) {
        int64_t *values = (int64_t *)zeros(COUNT);
        values[places[i]] = INT64_MAX;
        for (int kind = 0; kind < 3; kind++)
            cr_assert_not(assert_exact_or_diverged(values, (const int64_t[]){0, COUNT}, 1, kind > 0, kind > 1, 1));
    }
}

Test(scan, sums_keep_their_digits_beside_huge_values_and_over_many)
{
    enum { COUNT = 300001 };
    double *values = zeros(COUNT);
    for (int i = 0; i < COUNT; i++)
        values[i] = i < 2 || i == COUNT - 1 ? 1e30 : 0.1;
    const double *first = NULL;
    FOR_EACH_DEVICE (d) {
        const double *sums = reals(
            solve(d, "scan",
                  FIELDS({"values", vector(values, COUNT)}, {"offsets", integers((const int64_t[]){0, 2, COUNT}, 3)},
                         {"mode", wm_text("exclusive")})),
            "values");
        int i = 3;
        while (i < COUNT && fabs(sums[i] / (0.1 * (i - 2)) - 1) < 1e-12)
            i++;
        cr_assert(sums[2] == 0 && i == COUNT, "%s: sum %d", d->name, i);
        first = first ? first : sums;
        cr_assert(d->stream || memcmp((const void *)first, (const void *)sums, COUNT * sizeof *sums) == 0);
        assert_fails(d, "scan", FIELDS({"values", vector((const double[]){DBL_MAX, DBL_MAX}, 2)}), WM_DIVERGED, "",
                     "overflowed");
    }
}

Test(scan, bad_input_names_its_field)
{
    const wm_value three = integers((const int64_t[]){1, 2, 3}, 3);
    const struct {
        wm_value offsets;
        const char *words;
    } cases[] = {
        {integers((const int64_t[]){1, 3}, 2), "start with 0"},
        {integers((const int64_t[]){0}, 0), "start with 0"},
        {integers((const int64_t[]){0, 5, 3}, 3), "value 3 is 3 after 5"},
        {integers((const int64_t[]){0, 2}, 2), "number of values, 3, not 2"},
        {vector((const double[]){0, 1.5, 3}, 3), "whole number"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_fails(cpu(), "scan", FIELDS({"values", three}, {"offsets", cases[i].offsets}), WM_INVALID_INPUT,
                     "offsets", cases[i].words);
    assert_fails(cpu(), "scan", FIELDS({"values", matrix(zeros(4), 2, 2)}, {"offsets", three}), WM_INVALID_INPUT,
                 "offsets", "only with 1-D");
    assert_fails(cpu(), "scan", FIELDS({"values", three}, {"initial", wm_real(0.5)}), WM_INVALID_INPUT, "initial",
                 "whole number");
}
