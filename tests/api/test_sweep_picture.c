/* Pictures of the sets of a sweep. */
#include "api/picture/panels.h"
#include "compute/core/picture_sets.h"
#include "tests/support/pixels.h"

#include <math.h>

TestSuite(sweep_picture, .timeout = 120);

static const char *const QUANTITY = "mass";

/* Each set is a level line, as high as `heights` says. */
static wm_picture_sets level_sets(const double *heights, size_t count, const wm_swept_constant *constants, size_t width)
{
    double *values = zeros(2 * count);
    for (size_t i = 0; i < 2 * count; i++)
        values[i] = heights[i / 2];
    return (wm_picture_sets){count, 2, {&QUANTITY, 1}, values, constants, width, "set"};
}

static wm_picture lines_of(wm_picture_sets sets)
{
    wm_picture picture = {.title = "sweep", .x.label = "time"};
    cr_assert_eq(wm_picture_sets_as_lines(&picture, &sets, test_arena(), &(wm_error){0}), WM_OK);
    return picture;
}

/* From the top of the plot, as a share of its height. */
static double depth_of(const wm_canvas *canvas, wm_colour colour)
{
    const wm_canvas_box plot = find_plot(canvas), line = find(canvas, colour, plot);
    cr_assert_gt(line.right - line.left, 700);
    return ((line.top + line.bottom) / 2.0 - plot.top) / (plot.bottom - plot.top);
}

Test(sweep_picture, a_legend_gives_what_differs_between_a_few_sets)
{
    const double k[] = {2e-7, 1.00001, 1.00002}, same[] = {5, 5, 5}, long_values[] = {1, 2, 3};
    const wm_swept_constant constants[] = {
        {"same", NULL, same}, {"k", "M", k}, {"a_constant_whose_name_leaves_no_room_for_it", NULL, long_values}};
    wm_picture_sets sets = level_sets(k, 3, constants, 2);
    sets.names = (wm_texts){(const char *[]){"", "", "high"}, 3};
    const wm_picture picture = lines_of(sets);
    cr_expect_str_eq(picture.curve_labels.items[0], "k = 2e-7 M");
    cr_expect_str_eq(picture.curve_labels.items[1], "k = 1.00001 M");
    cr_expect_str_eq(picture.curve_labels.items[2], "high: k = 1.00002 M");
    sets.constant_count = 3;
    sets.numbers = (int64_t[]){4, 5, 6};
    cr_expect_str_eq(lines_of(sets).curve_labels.items[0], "set 4: k = 2e-7 M");
}

Test(sweep_picture, five_concentrations_among_many_sets_all_show)
{
    enum { SETS = 5 * 101 };
    double *dose = zeros(SETS), *scatter = zeros(SETS), *heights = zeros(SETS);
    for (size_t set = 0; set < SETS; set++) {
        dose[set] = 4 - (double)(set % 5);
        scatter[set] = floor((double)set / 5) / 200 - 0.25;
        heights[set] = dose[set] + scatter[set];
    }
    const wm_swept_constant constants[] = {{"scatter", NULL, scatter}, {"dose", NULL, dose}};
    const wm_picture picture = lines_of(level_sets(heights, SETS, constants, 2));
    cr_assert_eq(picture.curve_labels.count, 5);
    cr_expect_str_eq(picture.curve_labels.items[3], "dose = 3");
    cr_expect_float_eq(picture.bands[10 + 6], 3 - 0.125, 1e-12, "its lower quartile");
    const wm_canvas canvas = draw(picture);
    for (size_t i = 0; i < 5; i++)
        cr_expect_float_eq(depth_of(&canvas, wm_panels_colour(i)), 0.5 + (2 - (double)i) / 4.475 / 1.08, 0.01);
}

Test(sweep_picture, one_constant_has_a_colour_bar_until_the_sets_are_too_many)
{
    double *k = zeros(WM_MOST_COLOURED_SETS + 1), *heights = zeros(WM_MOST_COLOURED_SETS + 1);
    for (size_t set = 0; set <= WM_MOST_COLOURED_SETS; set++) {
        heights[set] = (double)set;
        k[set] = pow(10, -(double)set / 10);
    }
    const wm_swept_constant constant = {"k", "1/s", k};
    const wm_picture picture = lines_of(level_sets(heights, 21, &constant, 1));
    cr_expect_str_eq(picture.colour_label, "k (1/s)");
    /* The middle set has the middle colour only if the bar is logarithmic. */
    const wm_canvas canvas = draw(picture);
    cr_expect_float_eq(depth_of(&canvas, wm_palette_colour(WM_PALETTE_RISING, 0.5)), 0.5, 0.01);

    const wm_picture many = lines_of(level_sets(heights, WM_MOST_COLOURED_SETS + 1, &constant, 1));
    cr_assert(many.bands && many.values.shape[0] == 1);
    cr_expect_eq(wm_array_get(&many.values, 0), 50);
    cr_expect_str_eq(many.title, "sweep, 101 sets");
}

Test(sweep_picture, the_legend_of_a_fit_gives_each_curves_conditions)
{
    const wm_column data[] = {{"curve", .texts = {(const char *[]){"B2", "B2", "B3", "B3"}, 4}},
                              {"time", {WM_FLOAT64, 1, {4}, (double[]){1, 2, 1, 2}}},
                              {"dose", {WM_FLOAT64, 1, {4}, (double[]){1, 1, 2.5, 2.5}}},
                              {"x", {WM_FLOAT64, 1, {4}, (double[]){2, 4.1, 5, 9.9}}}};
    const wm_column unknowns[] = {{"name", .texts = {(const char *[]){"k"}, 1}},
                                  {"low", {WM_FLOAT64, 1, {1}, (double[]){0.1}}},
                                  {"high", {WM_FLOAT64, 1, {1}, (double[]){10}}}};
    const wm_record *result = solve(cpu(), "fit",
                                    FIELDS({"model", wm_text("x' = k*dose; x = 0; k = 1; dose = 1")},
                                           {"data", wm_table_value((wm_table){4, WM_COUNT(data), data})},
                                           {"unknowns", wm_table_value((wm_table){1, WM_COUNT(unknowns), unknowns})}));
    wm_picture picture;
    cr_assert_eq(wm_problem_picture(wm_problem_find("fit"), result, "fitted", &picture, test_arena(), &(wm_error){0}),
                 WM_OK);
    cr_expect_str_eq(picture.curve_labels.items[1], "B3: dose = 2.5");
}

Test(sweep_picture, half_times_are_drawn_against_the_monomer_without_those_that_never_came)
{
    const wm_record *result =
        solve(cpu(), "aggregation",
              FIELDS({"monomer", vector((const double[]){1e-4, 1e-9, 1e-6, 1e-5}, 4)}, {"k_n", wm_real(0.5)},
                     {"k_plus", wm_real(1e5)}, {"t_end", wm_real(1e4)}, {"keep", wm_text("none")}));
    wm_picture picture;
    cr_assert_eq(
        wm_problem_picture(wm_problem_find("aggregation"), result, "half_time", &picture, test_arena(), &(wm_error){0}),
        WM_OK);
    cr_expect_str_eq(picture.x.label, "initial_monomer (M)");
    cr_assert_eq(picture.values.shape[1], 3);
    cr_expect_arr_eq(picture.x_values, ((double[]){1e-6, 1e-5, 1e-4}), 3 * sizeof(double));

    /* A power law is a straight line, which passes through the middle of the plot. */
    const wm_canvas canvas = draw(picture);
    const wm_canvas_box plot = find_plot(&canvas);
    cr_expect(is(&canvas, (plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2, wm_panels_colour(0)));
}
