/* Events, and conditions on time. */
#include "tests/support/models.h"

#include <math.h>

TestSuite(ode_events, .timeout = 300);

static void spiking(double t, double *y)
{
    y[1] = floor(t / M_LN2);
    y[0] = 2 - 2 * exp(-(t - y[1] * M_LN2));
}

static void dosed(double t, double *y)
{
    const double doses = floor(t / 8);
    y[0] = exp(-0.1 * (t - 8 * doses)) * (1 - exp(-0.8 * (doses + 1))) / (1 - exp(-0.8));
}

Test(ode_events, events_fire_each_time_their_condition_turns_true)
{
    FOR_EACH_DEVICE (d) {
        for (int is_implicit = 0; is_implicit < 2; is_implicit++) {
            const struct wm_entry method = {"method", wm_text(is_implicit ? "implicit" : "explicit")};
            assert_accurate(solve(d, "ode",
                                  FIELDS(MODEL("v' = 2 - v; v = 0; n = 0; at (v > 1): v = 0, n = n + 1"),
                                         OUTPUTS("v,n"), T_END(5), method)),
                            spiking, 1e-6, d->name);
            assert_accurate(
                solve(d, "ode", FIELDS(MODEL("x' = -0.1*x; x = 1; at (time % 8 < 1): x = x + 1"), T_END(100), method)),
                dosed, 1e-6, d->name);
        }
    }
}

Test(ode_events, an_output_at_an_events_time_is_after_it_if_its_condition_holds_there)
{
    static const struct {
        const char *events;
        double x[3];
    } cases[] = {
        {"at (time >= 1): x = 5", {1, 5, 5}},
        {"at (time > 1): x = 5", {1, 1, 5}},
        {"at (time >= 2): x = 5", {1, 1, 5}},
        {"at (time > 0): x = 5", {1, 5, 5}},
        {"at (time == 1): x = 5", {1, 5, 5}},
        {"at (time >= 0): x = 5", {1, 1, 1}},
        {"at (time >= 0), t0=false: x = 5", {5, 5, 5}},
        {"at (time > 0.5): x = y, y = x; at (time > 1.5): x = 10*x + y", {1, 2, 21}},
        {"at (y > 2): x = y + 1; at (time >= 1): y = 7", {1, 8, 8}},
        {"at (time > y/4): x = x + 1, y = y + 3", {1, 2, 3}},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *result =
                solve(d, "ode", FIELDS(MODEL(formatted("x' = 0; x = 1; y = 2; %s", cases[i].events)), TIMES(0, 1, 2)));
            cr_expect_eq(worst_error(&output(result, "values")->array, cases[i].x), 0, "%s: %s", d->name,
                         cases[i].events);
        }
    }
}

Test(ode_events, nothing_brief_is_stepped_over)
{
    const struct {
        const char *model;
        double x;
    } cases[] = {
        {"x' = piecewise(1e9, time > 0.3 && time < 0.3 + 1e-9, 0)", 1},
        {"x' = piecewise(1e7, time % 0.3 > 0.2 && time % 0.3 < 0.2 + 1e-7, 0)", 3},
        {"x' = piecewise(1e7, time - floor(4*time)/4 < 1e-7, 0)", 4},
        {"x' = piecewise(1, sin(50*time) > 1 - 1e-8, 0)", 8 * 2 * acos(1 - 1e-8) / 50},
        {"x' = piecewise(1, time*time - time + 0.25 < 1e-8, 0)", 2e-4},
        {"x' = piecewise(1, exp(-((time - 0.7)/1e-6)^2) > 0.5, 0)", 2e-6 * sqrt(M_LN2)},
        {"x' = max(0, 1e6 - 1e12*abs(time - 0.55))", 1},
        {"x' = exp(-((time - 0.6)/0.01)^2)", 0.01 * sqrt(M_PI)},
        {"x' = piecewise(1, sqrt(time - 0.5) > 0.5, 0)", 0.25},
        {"c' = 1; c = 0; at (c > 0.45 && c < 0.45 + 1e-9): x = x + 1", 1},
        {"h' = v; v' = -4; h = 0; v = 2; at (h > 0.499999): x = x + 1", 1},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        cr_expect_float_eq(value_at_one(formatted("x = 0; %s", cases[i].model), "x"), cases[i].x, 1e-6 * cases[i].x,
                           "%s", cases[i].model);
}

Test(ode_events, a_condition_that_intervals_cannot_settle_costs_only_time)
{
    cr_expect_eq(value_at_one("a' = -a; b' = -b; a = 1; b = 1; n = 0; at (a > b): n = n + 1", "n"), 0);
    cr_expect_float_eq(value_at_one("x = 0; x' = piecewise(5, abs(time - 0.5) > abs(0.5 - time), 1)", "x"), 1, 1e-12);
}

Test(ode_events, events_that_never_settle_fail)
{
    const char *models[] = {"x' = 0; x = 0; at (time > 1): x = 1; at (x > 0.5): x = -1; at (x < -0.5): x = 1",
                            "h' = v; v' = -9.8; h = 1; v = 0; at (h < 0): v = -0.8*v",
                            "h' = v; v' = -9.8; h = 1; v = 0; at (h < 0): v = -0.1*v"};
    for (size_t i = 0; i < WM_COUNT(models); i++)
        FOR_EACH_DEVICE (d)
            assert_fails(d, "ode", FIELDS(MODEL(models[i]), T_END(10)), WM_DIVERGED, "", "the events never settle");
}
