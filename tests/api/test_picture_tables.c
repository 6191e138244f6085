/* What `fit` puts in the pictures of its results. */
#include "tests/support/solve.h"

#include <math.h>

TestSuite(picture_tables, .timeout = 120);

#define TEXTS(name, each, ...)                                                                                      \
    {                                                                                                               \
        name, .texts = {(const char *[]){__VA_ARGS__}, WM_COUNT(((const char *[]){__VA_ARGS__}))}, .repeat = (each) \
    }
#define NUMBERS(name, ...)                                                   \
    {                                                                        \
        name,                                                                \
        {                                                                    \
            WM_FLOAT64, 1, {WM_COUNT(((double[]){__VA_ARGS__}))}, (double[]) \
            {                                                                \
                __VA_ARGS__                                                  \
            }                                                                \
        }                                                                    \
    }

/* The first curve lacks the quantity that the second has first. */
static const wm_column fitted[] = {TEXTS("curve", 1, "rat", "rat", "dog", "dog"), TEXTS("name", 1, "B", "B", "A", "B"),
                                   NUMBERS("time", 1, 3, 2, 5), NUMBERS("observed", 11, 13, 12, 15),
                                   NUMBERS("fitted", 21, 23, 22, 25)};

/* Views, with a series that has no readings, and a time at which the model has no value. */
static const wm_column smooth[] = {TEXTS("curve", 4, "rat", "dog"), TEXTS("name", 2, "A", "B"), NUMBERS("time", 0, 2.5),
                                   NUMBERS("fitted", 1, 2, 3, 4, 5, 6, NAN, 8)};

static const wm_column estimates[] = {TEXTS("name", 1, "k", "A"), TEXTS("curve", 1, "", "dog")};

static wm_picture picture_of(const char *name, bool with_smooth)
{
    struct wm_entry entries[] = {{"estimates", wm_table_value((wm_table){2, WM_COUNT(estimates), estimates})},
                                 {"rss", wm_real(3e-9)},
                                 {"points", wm_integer(4)},
                                 {"correlation", matrix(zeros(4), 2, 2)},
                                 {"fitted", wm_table_value((wm_table){4, WM_COUNT(fitted), fitted})},
                                 {"smooth", wm_table_value((wm_table){8, WM_COUNT(smooth), smooth})}};
    const wm_record result = {WM_COUNT(entries) - !with_smooth, entries};
    wm_picture picture;
    wm_error err;
    cr_assert_eq(wm_problem_picture(wm_problem_find("fit"), &result, name, &picture, test_arena(), &err), WM_OK, "%s",
                 err.detail);
    return picture;
}

static void assert_points(wm_picture_points points, size_t count, const double *x, const double *y)
{
    cr_assert_eq(points.count, count);
    for (size_t i = 0; i < count; i++)
        cr_assert(points.x[i] == x[i] && points.y[i] == y[i], "point %zu is (%g, %g)", i, points.x[i], points.y[i]);
}

Test(picture_tables, each_series_has_its_readings_and_a_line_through_both_tables)
{
    const wm_picture p = picture_of("fitted", true);
    cr_assert_str_eq(p.title, "fit: rss 3e-09, 4 points, 2 unknowns");
    cr_assert(p.series_count == 3 && p.curve_labels.count == 2 && p.line_labels.count == 2);
    for (size_t i = 0; i < 3; i++) {
        cr_assert_str_eq(p.curve_labels.items[p.series[i].curve], i == 0 ? "rat" : "dog");
        cr_assert_str_eq(p.line_labels.items[p.series[i].quantity], i == 1 ? "A" : "B");
    }
    assert_points(p.series[0].measured, 2, (double[]){1, 3}, (double[]){11, 13});
    assert_points(p.series[0].line, 4, (double[]){0, 1, 2.5, 3}, (double[]){3, 21, 4, 23});
    assert_points(p.series[1].line, 3, (double[]){0, 2, 2.5}, (double[]){5, 22, 6});
    assert_points(p.series[2].line, 2, (double[]){2.5, 5}, (double[]){8, 25});
}

Test(picture_tables, without_closer_times_the_line_joins_the_fitted_values)
{
    assert_points(picture_of("fitted", false).series[0].line, 2, (double[]){1, 3}, (double[]){21, 23});
}

Test(picture_tables, correlations_have_a_fixed_scale_and_the_names_of_the_estimates)
{
    const wm_picture p = picture_of("correlation", true);
    cr_assert(p.kind == WM_PICTURE_MAP && p.signed_colours && p.colour_limit == 1);
    cr_assert_str_eq(p.x.names.items[0], "k");
    cr_assert_str_eq(p.y.names.items[1], "A, dog");
}
