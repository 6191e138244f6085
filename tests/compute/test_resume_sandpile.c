/* A sandpile that is stopped and restored gives the bytes of one that is left alone. */
#include "tests/support/resume.h"

TestSuite(resume_sandpile, .timeout = 600);

/* At every chance, and then at one in several, so that a life also goes on from one stage to the next. */
static void assert_pile_resumes(const struct wm_entry *fields)
{
    FOR_EACH_DEVICE (d) {
        assert_resumes(d, "sandpile", fields, 1, 10);
        assert_resumes(d, "sandpile", fields, 5, 2);
    }
}

static int64_t *random_heights(size_t count, double below)
{
    int64_t *heights = (int64_t *)zeros(count);
    const double *shares = noise(count, 7);
    for (size_t i = 0; i < count; i++)
        heights[i] = (int64_t)(shares[i] * below);
    return heights;
}

static wm_value grid_of(int64_t *heights, size_t rows, size_t columns)
{
    return wm_array_value((wm_array){WM_INT64, 2, {rows, columns}, heights});
}

Test(resume_sandpile, a_heap_with_and_without_its_odometer)
{
    for (int odometer = 0; odometer < 2; odometer++)
        assert_pile_resumes(FIELDS({"grains", wm_integer(30000 + odometer)}, {"odometer", wm_boolean(odometer)}));
}

/* An odd side has its mirror through a cell, and an even one beside a cell. A square is swept as a triangle. */
Test(resume_sandpile, an_identity_with_each_kind_of_mirror)
{
    static const int sides[][2] = {{120, 120}, {121, 121}, {110, 131}, {131, 110}};
    for (size_t i = 0; i < WM_COUNT(sides); i++)
        assert_pile_resumes(FIELDS({"identity", wm_boolean(true)}, {"rows", wm_integer(sides[i][0])},
                                   {"columns", wm_integer(sides[i][1])}));
}

/* The lower one only just avalanches, which makes guesses fail and be tried again. */
Test(resume_sandpile, a_grid_with_no_symmetry)
{
    enum { ROWS = 75, COLUMNS = 90 };
    static const double tops[] = {5.3, 9};
    for (size_t i = 0; i < WM_COUNT(tops); i++)
        assert_pile_resumes(FIELDS({"grid", grid_of(random_heights((size_t)ROWS * COLUMNS, tops[i]), ROWS, COLUMNS)},
                                   {"odometer", wm_boolean(true)}));
}

Test(resume_sandpile, within_the_multigrid_that_corrects_a_guess_near_heaps)
{
    enum { ROWS = 60, COLUMNS = 70 };
    int64_t *heights = random_heights((size_t)ROWS * COLUMNS, 3);
    heights[10 * COLUMNS + 12] = 5000;
    heights[45 * COLUMNS + 60] = 3000;
    assert_pile_resumes(FIELDS({"grid", grid_of(heights, ROWS, COLUMNS)}, {"odometer", wm_boolean(true)}));
}
