/* Input that makes no difference to the answer gets a warning, and input that does make one gets none. */
#include "tests/support/rules.h"

TestSuite(no_effect, .timeout = 300);

enum {
    ROWS = 5,
    COLUMNS = 6,
    NONE = -1,
    TOP = 2,
    LEFT = 2 * COLUMNS,
    INSIDE = 2 * COLUMNS + 3,
    LAST = ROWS * COLUMNS - 2
};

/* Zeros, but for that cell. */
static wm_value one_at(int cell)
{
    if (cell == NONE)
        return (wm_value){0};
    double *cells = zeros((size_t)ROWS * COLUMNS);
    cells[cell] = 1;
    return matrix(cells, ROWS, COLUMNS);
}

Test(no_effect, the_arrays_of_poisson)
{
    const struct {
        int grid, source, fixed;
        const char *insulated, *warnings;
    } cases[] = {
        {TOP, LAST, NONE, "", "no_effect source"},
        {TOP, LAST, NONE, "bottom", ""},
        {TOP, LEFT, NONE, "right", "no_effect source"},
        {TOP, LEFT, NONE, "left", ""},
        {TOP, INSIDE, NONE, "", ""},
        {TOP, INSIDE, INSIDE, "", "no_effect source"},
        {TOP, INSIDE, INSIDE - 1, "", ""},
        {INSIDE, NONE, NONE, "", "no_effect grid"},
        {INSIDE, NONE, INSIDE, "", ""},
        {INSIDE, INSIDE, NONE, "", ""},
        {INSIDE, TOP, NONE, "", "no_effect source, no_effect grid"},
        {TOP, NONE, NONE, "", ""},
        {TOP, NONE, NONE, "top", "no_effect grid"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        for (int jacobi = 0; jacobi <= !*cases[i].insulated; jacobi++) {
            FOR_EACH_DEVICE (d) {
                const wm_record *got =
                    solve(d, "poisson",
                          FIELDS({"grid", one_at(cases[i].grid)}, {"source", one_at(cases[i].source)},
                                 {"fixed", one_at(cases[i].fixed)}, {"insulated", wm_text(cases[i].insulated)},
                                 {"method", wm_text(jacobi ? "jacobi" : "multigrid")}));
                cr_assert_str_eq(warnings_of(got), cases[i].warnings, "%s, case %zu: %s", d->name, i, warnings_of(got));
            }
        }
    }
}

Test(no_effect, a_setting_that_the_rest_of_the_request_does_not_use)
{
    const struct wm_entry grid = {"grid", one_at(TOP)}, values = {"values", one_at(TOP)},
                          rows = {"rows", wm_integer(4)},
                          bodies = {"positions", matrix((const double[]){0, 0, 1, 0}, 2, 2)};
    const struct wm_entry reverse = {"reverse", wm_boolean(true)}, theta = {"theta", wm_real(0.3)},
                          dt = {"dt", wm_real(0.01)}, share = {"max_energy_error", wm_real(0.5)};
    const struct {
        const char *problem;
        const struct wm_entry *fields;
        const char *warnings;
    } cases[] = {
        {"poisson", FIELDS(grid, {"spacing", wm_real(2)}), "no_effect spacing"},
        {"poisson", FIELDS(grid, {"spacing", wm_real(1)}), ""},
        {"poisson", FIELDS(grid, {"spacing", wm_real(2)}, {"source", one_at(INSIDE)}), ""},
        {"scan", FIELDS(values, reverse), "no_effect reverse"},
        {"scan", FIELDS(values, reverse, {"mode", wm_text("exclusive")}), ""},
        {"convolve", FIELDS(grid, {"cval", wm_real(3)}), "no_effect cval"},
        {"convolve", FIELDS(grid, {"cval", wm_real(3)}, {"mode", wm_text("constant")}), ""},
        {"resample", FIELDS(grid, rows, {"fill", wm_real(3)}), "no_effect fill"},
        {"resample", FIELDS(grid, rows, {"fill", wm_real(3)}, {"mapping", wm_text("disc")}), ""},
        {"nbody", FIELDS(bodies, theta, dt, share), "no_effect theta, no_effect dt, no_effect max_energy_error"},
        {"nbody", FIELDS(bodies, theta, dt, share, {"steps", wm_integer(1)}, {"method", wm_text("barnes_hut")}), ""},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        cr_assert_str_eq(warnings_of(solve(cpu(), cases[i].problem, cases[i].fields)), cases[i].warnings, "case %zu",
                         i);
}

Test(no_effect, the_fields_and_grids_of_a_rule)
{
    const struct wm_entry grid = {"grid", one_at(TOP)}, other = {"grids.k", one_at(TOP)}, cval = {"cval", wm_real(3)};
    const struct wm_entry still = RULE("a := grid"), next = RULE("next u = u[0, 1]"), slope = RULE("u' = -u");
    const struct {
        const struct wm_entry *fields;
        const char *warnings;
    } cases[] = {
        {FIELDS(still, grid, STEPS(1)), ""},
        {FIELDS(still, grid, STEPS(2)), "no_effect steps"},
        {FIELDS(still, grid, T_END(1)), "no_effect t_end"},
        {FIELDS(still, grid, FRAMES(2)), "no_effect frames"},
        {FIELDS(RULE("a := k"), grid, other), "no_effect grid"},
        {FIELDS(next, grid, other), "no_effect grids.k"},
        {FIELDS(next, grid, other, OUTPUTS("k")), ""},
        {FIELDS(next, grid, cval), "no_effect cval"},
        {FIELDS(next, grid, cval, MODE("wrap,constant")), ""},
        {FIELDS(RULE("next u = f; f = 2*u"), grid), "no_effect rule"},
        {FIELDS(RULE("next u = f; f = sin(time)"), grid), "no_effect rule"},
        {FIELDS(RULE("next u = first + f; first = u; f = x"), grid), ""},
        {FIELDS(RULE("next u = old; next old = u; old = f; f = 2*u"), grid), ""},
        {FIELDS(slope, grid, T_END(1), TOLERANCE(1e-3)), ""},
        {FIELDS(slope, grid, T_END(1), TOLERANCE(1e-3), DT(0.5)), "no_effect tolerance"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        cr_assert_str_eq(warnings_of(solve(cpu(), "stencil", cases[i].fields)), cases[i].warnings, "case %zu", i);
}
