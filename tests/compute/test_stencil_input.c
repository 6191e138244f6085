/* What `stencil` refuses, and that it does so before a rule can take much time or memory. */
#include "tests/support/rules.h"

#include <string.h>

TestSuite(stencil_input, .timeout = 300);

static void assert_refuses(const struct wm_entry *fields, const char *field, const char *words)
{
    assert_fails(cpu(), "stencil", fields, WM_INVALID_INPUT, field, words);
}

static void assert_bad_rule(const char *rule, const char *words)
{
    assert_refuses(FIELDS(RULE(rule), {"grids.u", matrix(zeros(6), 2, 3)}), "rule", words);
}

Test(stencil_input, a_bad_rule_is_refused_at_its_line_and_column)
{
    static const char *const cases[][2] = {
        {"decay = 0.5\n// halves\nnext u = u*decya",
         "line 3, column 12: decya has no value; the nearest name is decay"},
        {"next u = u[0, 9]", "line 1, column 15: an offset must be a whole number from -8 to 8"},
        {"next u = u[0.5, 0]", "line 1, column 12: an offset must be a whole number"},
        {"next u = u[x, 0]", "line 1, column 12: expected a whole number"},
        {"next u = u[1]", "line 1, column 11: the grid has 2 axes"},
        {"next u = u[1, 1, 1, 1]", "takes 2 offsets, not 4"},
        {"next u = u[1, 1", "the rule ends"},
        {"a := u[0, 8]\nnext u = ddx(a)", "line 2, column 10: with the neighbours in its own formula this reaches 9"},
        {"next u = u + z", "line 1, column 14: z has no value, since the grid has only two axes"},
        {"next u = ddz(u)", "line 1, column 10: ddz needs a grid of 3 axes"},
        {"next u = laplacian(u, u)", "line 1, column 10: laplacian takes 1 argument, not 2"},
        {"m := mean(u)\nw := u - m\nnext u = w", "line 3, column 10: w comes from a total"},
        {"next u = u - mean(u)", "line 1, column 14: a total over the grid is only reported"},
        {"k = sum(u); next u = k", "line 1, column 5: a total over the grid is only reported"},
        {"u' = step", "line 1, column 6: step counts steps"},
        {"next u = v\nv' = u", "line 2, column 1: a rule's fields evolve either by next or by '"},
        {"next u = u; next v = u", "v has no value at the start; send it as grids.v"},
        {"next u = u + uniform(0, 1)", "line 1, column 14: uniform is drawn once for each cell"},
        {"p := q[0, 1]; q := p\nnext u = p", "depends on itself"},
        {"u[0, 0] = 1", "line 1, column 2: a formula gives every cell its value"},
        {"next u = u\nat (time > 1): u = 0", "line 2, column 1: a rule has no reactions or events"},
        {"u -> v; 1", "line 1, column 1: a rule has no reactions or events"},
        {"u := 1", "u is sent as a grid, so it cannot have a := formula"},
        {"next u = u & 1", "for both, write &&"},
        {"next u = u > 0 or u < -1", "for either, write ||"},
        {"next u = where(u, 1, 0)", "no function called where; write piecewise"},
        {"next u = laplace(u)", "no function called laplace; write laplacian"},
        {"next u = u + dt", "dt has no value; a request's fields are not names"},
        {"var := mean(u)", "line 1, column 1: var is a word of the language"},
        {"function sum(a) a end", "line 1, column 10: there is already a function called sum"},
        {"step := sum(u)", "may not be step"},
        {"k = 2*u", "the rule computes nothing"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_bad_rule(cases[i][0], cases[i][1]);
}

Test(stencil_input, bad_fields_are_refused_by_name)
{
    const struct wm_entry next = RULE("next u = u"), slope = RULE("u' = -u"), grid = {"grid", matrix(zeros(6), 2, 3)};
    const struct wm_entry started = RULE("next u = u*rate; u = 0; rate = 1"), end = T_END(1);
    const struct {
        const struct wm_entry *fields;
        const char *field, *words;
    } cases[] = {
        {FIELDS(started), "shape", "is required"},
        {FIELDS(started, SHAPE(2, 2, 2, 2)), "shape", "1 to 3 numbers"},
        {FIELDS(started, SHAPE(2, 2.5)), "shape", "whole number"},
        {FIELDS(next, grid, SHAPE(3, 2)), "shape", "all grids have one shape"},
        {FIELDS(next, grid, {"grids.k", vector(zeros(6), 6)}), "grids.k", "all grids have one shape"},
        {FIELDS(next, grid, {"grids.u", grid.value}), "grids.u", "is sent twice"},
        {FIELDS(next, grid, {"grids.time", grid.value}), "grids.time", "a word of the language"},
        {FIELDS(started, {"grids.rade", grid.value}), "grids.rade", "the nearest is rate"},
        {FIELDS(next, grid, MODE("wrap,wrap,wrap")), "mode", "has 3 words"},
        {FIELDS(next, grid, MODE("wrap,periodic")), "mode", "periodic"},
        {FIELDS(next, grid, OUTPUTS("w")), "outputs", "no field, grid or := name"},
        {FIELDS(next, grid, OUTPUTS("u,u")), "outputs", "has u twice"},
        {FIELDS(next, grid, end), "t_end", "a rule of next takes steps"},
        {FIELDS(next, grid, FRAMES(1)), "frames", "0 or at least 2"},
        {FIELDS(next, grid, STEPS(3), FRAMES(5)), "frames", "may be at most 4"},
        {FIELDS(slope, grid), "t_end", "is required"},
        {FIELDS(slope, grid, end, DT(0.3)), "dt", "a whole number of times"},
        {FIELDS(slope, grid, end, DT(0.25), STEPS(5)), "steps", "is for a rule of next"},
        {FIELDS(next, grid, IN_FLOAT32, {"cval", wm_real(1e39)}), "cval", "float32"},
        {FIELDS(RULE("next u = 1e39*u"), grid, IN_FLOAT32), "rule", "line 1, column 10: this number is too large"},
        {FIELDS(next, {"grid", vector((const double[]){1e39}, 1)}, IN_FLOAT32), "grid", "too large for float32"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_refuses(cases[i].fields, cases[i].field, cases[i].words);
    assert_fails(cpu(), "stencil", FIELDS(started, SHAPE(1e6, 1e6, 1e6)), WM_EXCEEDS_LIMIT, "shape", "2^40 cells");
    assert_fails(cpu(), "stencil", FIELDS(slope, grid, end, DT(1e-13)), WM_EXCEEDS_LIMIT, "dt", "the most is 10^12");
}

Test(stencil_input, a_rule_may_have_64_grids_and_64_totals_and_no_more)
{
    const char *fields = repeated("next u# = u#[1] + #; u# = x\n", 64), *totals = repeated("t@ := max(x + t#)\n", 63);
    const wm_record *got =
        solve(cpu(), "stencil", FIELDS(RULE(formatted("%s%st0 := sum(u63)", fields, totals)), SHAPE(2)));
    cr_assert(last_total(got, "t0") == 128 && last_total(got, "t63") == 128 + 63);
    assert_refuses(FIELDS(RULE(formatted("%snext v = 1; v = 1", fields)), SHAPE(2)), "rule", "at most 64 fields");
    assert_refuses(FIELDS(RULE(formatted("%sm := sum(k); k = x", fields)), SHAPE(2)), "rule", "k is one more");
    assert_bad_rule(repeated("t# := sum(u + #)\n", 65), "line 65, column 8: a rule may have at most 64 totals");
    assert_bad_rule(formatted("next u = v; v = 0%s", repeated(" + normal(0, 1)", 33)), "at most 32 draws");
}

Test(stencil_input, a_rule_that_is_too_deep_or_too_long_is_refused)
{
    assert_bad_rule(formatted("next u = %su", repeated("laplacian(", 10000)), "nested at most 200 deep");
    const char *terms = repeated(" + sin(u + #)", 26000);
    assert_bad_rule(
        formatted("long := 0%s; short := sin(u) + u[1, 0]; next u = 0*long%s", terms, repeated(" + short[0, 1]", 500)),
        "written out for each neighbour");
    assert_fails(cpu(), "stencil", FIELDS(RULE(formatted("u = x; u' = 0%s", terms)), SHAPE(2), T_END(1)),
                 WM_EXCEEDS_LIMIT, "rule", "too long for its steps to be chosen");
    assert_fails(cpu(), "stencil",
                 FIELDS(RULE(formatted("u = x; u' = 0%s", repeated(" + sin(#*time + x)", 3000))), SHAPE(2), T_END(1)),
                 WM_EXCEEDS_LIMIT, "rule", "too long for its steps to be chosen");
}

static bool take_all_but_one(void *countdown, size_t bytes)
{
    return --*(long *)countdown != 0;
}

/* Each try has a comment of its own, so that none finds its rule in the cache. */
static wm_status try_with_failure(const char *rule, double dt, long n, long *left, double *total)
{
    const wm_problem *stencil = wm_problem_find("stencil");
    const wm_meter meter = {take_all_but_one, left};
    wm_arena arena = {.meter = &meter};
    wm_run run = {.simd = wm_simd_best(), .max_threads = 1, .arena.meter = &meter};
    wm_error err;
    wm_readings readings = {0};
    wm_record input, result;
    const struct wm_entry *fields = FIELDS(RULE(formatted("%s // %ld", rule, n)), SHAPE(3, 4), T_END(1), FRAMES(2),
                                           OUTPUTS("u,w"), TOLERANCE(1e-2), {dt > 0 ? "dt" : NULL, wm_real(dt)});
    for (; fields->name; fields++)
        cr_assert_eq(wm_readings_add(&readings, (wm_reading){fields->name, fields->value}, test_arena(), &err), WM_OK);
    *left = n;
    wm_status status = wm_problem_accept(stencil, &readings, &input, &(wm_cost){0}, (wm_interrupt){0}, &arena, &err);
    status = status == WM_OK ? wm_problem_solve(stencil, &run, &input, &result, &err) : status;
    *total = status == WM_OK ? last_total(&result, "m") : 0;
    cr_assert(status == WM_OK || status == WM_UNAVAILABLE, "allocation %ld: %s", n, err.detail);
    wm_arena_free(&run.arena);
    wm_arena_free(&arena);
    return status;
}

Test(stencil_input, any_allocation_may_fail_while_a_rule_is_compiled_and_run)
{
    static const char rule[] = "u' = laplacian(k*u)/9 + sin(time) + exp(-(x - time)^2); u = uniform(0, 1); k = 1 + y\n"
                               "w := u/max(u); m := sum(w)";
    for (int has_dt = 0; has_dt < 2; has_dt++) {
        long left = 0, failures = 0;
        double expected = 0, total = 0;
        cr_assert_eq(try_with_failure(rule, 0.25 * has_dt, 0, &left, &expected), WM_OK);
        for (long n = 1; left <= 0; n++) {
            const bool has_failed = try_with_failure(rule, 0.25 * has_dt, n, &left, &total) != WM_OK;
            cr_assert(has_failed || total == expected, "allocation %ld", n);
            failures += has_failed;
        }
        cr_assert_gt(failures, 50);
    }
}
