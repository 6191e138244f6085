/* The promised accuracy, against closed forms and published values. */
#include "tests/support/models.h"

#include <math.h>

TestSuite(ode, .timeout = 600);

static const char *const methods[] = {"auto", "explicit", "implicit"};

typedef struct {
    const char *model, *outputs;
    double t_end;
    void (*exact)(double time, double *outputs);
    bool is_stiff;
} known;

static const wm_record *solve_known(const device *on, const known *k, const char *method, double tolerance)
{
    const wm_record *result =
        solve(on, "ode",
              FIELDS(MODEL(k->model), OUTPUTS(k->outputs), T_END(k->t_end), {"samples", wm_integer(47)},
                     {"method", wm_text(method)}, {"tolerance", wm_real(tolerance)}));
    assert_accurate(result, k->exact, tolerance, formatted("%s, %s, %.60s", on->name, method, k->model));
    return result;
}

/* Every method at a loose, the default and a tight tolerance on the CPU, and `auto` on each device. */
static void assert_solves(known k)
{
    for (size_t m = 0; m < WM_COUNT(methods); m++) {
        if (k.is_stiff && m == 1)
            continue;
        for (int digits = 2; digits <= 10; digits += 4)
            solve_known(cpu(), &k, methods[m], pow(10, -digits));
    }
    FOR_EACH_DEVICE (d)
        solve_known(compiling(d, WM_COMPILE_NEVER), &k, "auto", 1e-4);
}

static void mixture(double t, double *y)
{
    y[0] = exp(-2 * t);
    y[1] = 2 * (exp(-t) - exp(-2 * t));
    y[2] = 1 / (1 + 4 * exp(-t));
    y[3] = sin(t) - cos(t) + exp(-t);
}

Test(ode, smooth_models_meet_their_closed_forms)
{
    assert_solves((known){"A -> B; 2*A; B -> ; B; A = 1; B = 0; n' = n*(1 - n); n = 0.2; f' = 2*sin(time) - f; f = 0",
                          "A,B,n,f", 6, mixture});
}

static void sine(double t, double *y)
{
    y[0] = sin(t);
}

/* Its Jacobian has nothing on its diagonal, so the implicit method's fixed order of pivots is at its worst. */
Test(ode, errors_do_not_pile_up_over_a_hundred_periods)
{
    assert_solves((known){"x' = v; v' = -x; x = 0; v = 1", "x", 200 * M_PI, sine});
}

Test(ode, a_stiff_state_is_right_between_steps)
{
    assert_solves((known){"x' = 1e8*(sin(time) - x) + cos(time); x = 0", "x", 20, sine, true});
}

static void tiny_and_huge(double t, double *y)
{
    y[0] = 1e-30 / (1 + 2e9 * t);
    y[1] = (1e-30 - y[0]) / 2;
    y[2] = 1e-45 * sin(3e9 * t);
    y[3] = 1e25 * exp(-1e8 * t);
}

Test(ode, units_do_not_matter)
{
    assert_solves(
        (known){"2 A -> B; 1e39*A^2; A = 1e-30; B = 0; r' = 3e-36*cos(3e9*time); r = 0; h' = -1e8*h; h = 1e25",
                "A,B,r,h", 1e-8, tiny_and_huge});
}

static void poisson_tail(double t, double *y)
{
    y[0] = exp(-t) * t;
    y[1] = exp(-t) * pow(t, 39) / tgamma(40);
}

/* The last link never passes 1e-35, and is made of what the others held while they were far below their own peaks. */
Test(ode, the_far_end_of_a_cascade_is_right_in_its_own_terms)
{
    assert_solves((known){formatted("x0 = 1\n%s", repeated("x# -> x@; x#; x@ = 0\n", 40)), "x1,x39", 2, poisson_tail});
}

static void tank(double t, double *y)
{
    y[0] = t < 2 ? (1 - t / 2) * (1 - t / 2) : 0;
}

static void relapse(double t, double *y)
{
    y[0] = exp(t * t - 10 * t);
}

/* Its trough is 1e-11 of its start. */
Test(ode, a_state_grows_again_from_a_deep_trough)
{
    const known infection = {"s' = 1; s = 0; v' = (2*s - 10)*v; v = 1", "v", 10, relapse};
    for (size_t m = 0; m < WM_COUNT(methods); m++)
        solve_known(cpu(), &infection, methods[m], 1e-6);
}

static void decay(double t, double *y)
{
    y[0] = exp(-t);
}

/* Each of a, b and c is 1, as a difference of large numbers. They are exact, so none of that excuses an error. */
Test(ode, differences_of_large_numbers_do_not_loosen_the_steps)
{
    assert_solves((known){"g' = 0; g = 1024; a := g + 1 - g; b := g + 3 - (g + 2); c := a*b; x' = -c*c*c*x; x = 1", "x",
                          10, decay});
}

static void late_cascade(double t, double *y)
{
    const double since = fmax(t - 1, 0);
    y[0] = since * since / 2;
    y[1] = pow(since, 4) / 24;
}

/* The trace of `e` makes the guesses at the sizes of a, b and c useless. */
Test(ode, a_cascade_may_start_late_and_from_nothing)
{
    assert_solves((known){"e' = -e; e = 1e-60; x' = 1; x = 0; a' = max(x - 1, 0); b' = a; c' = b; a = 0; b = 0; c = 0",
                          "a,c", 3, late_cascade});
}

Test(ode, a_tank_drains_to_nothing_and_stays_there)
{
    assert_solves((known){"h' = -sqrt(h); h = 1", "h", 3, tank});
}

static void switched(double t, double *y)
{
    y[0] = fmax(1 - t, 0);
    y[1] = 1e6 * fmax(t - 1.5, 0);
    y[2] = fmin(fmax(t - 2, 0), 0.002);
    y[3] = t > 0.5 ? (t - 0.5) * (t - 0.5) / 2 : 0;
}

Test(ode, conditions_on_the_states_are_followed)
{
    assert_solves((known){"c' = 1; c = 0; a' = piecewise(-1, a > 0, 0); a = 1; b' = piecewise(1e6, c > 1.5, 0); b = 0\n"
                          "w' = piecewise(1, c > 2 && c < 2.002, 0); w = 0; k' = max(c - 0.5, 0); k = 0",
                          "a,b,w,k", 3, switched});
}

/* Runs the model for 500 values of `a` from 50 to 55, so that what happens there falls on every part of a step. It must
 * end with `u` at 2. */
static void assert_reaches_two_wherever_it_falls(const char *slope)
{
    enum { SETS = 500 };
    double *places = zeros(SETS);
    for (size_t i = 0; i < SETS; i++)
        places[i] = 50 + (double)i / 100;
    for (size_t m = 1; m < WM_COUNT(methods); m++) {
        const double *u = reals(solve(cpu(), "ode",
                                      FIELDS(MODEL(formatted("u' = %s; u = 1; c' = 1; c = 0; a = 0", slope)),
                                             OUTPUTS("u"), T_END(100), {"parameters", column_of("a", places, SETS)},
                                             {"method", wm_text(methods[m])}, {"tolerance", wm_real(1e-8)})),
                                "final");
        for (size_t i = 0; i < SETS; i++)
            cr_assert_float_eq(u[i], 2, 2 * 100 * 1e-8, "%s, a = %g: %s gives %.9f", methods[m], places[i], slope,
                               u[i]);
    }
}

Test(ode, a_corner_in_the_states_may_fall_anywhere_in_a_step)
{
    assert_reaches_two_wherever_it_falls("2*max(0, c - a)/(100 - a)^2");
    assert_reaches_two_wherever_it_falls("-2*min(0, c - a)/a^2");
    assert_reaches_two_wherever_it_falls("2*abs(c - a)/(a^2 + (100 - a)^2)");
}

/* Each is a hundredth as long as the longest step. */
Test(ode, brief_windows_in_the_states_are_not_stepped_over)
{
    static const char *const windows[] = {
        "100*(abs(c - a) < 0.005)",
        "100*((c - a)^2 < 0.005^2)",
        "100*(cos(2*pi*(c - a)/100) > cos(2*pi*0.005/100))",
        "100*(sin(2*pi*(c - a - 25)/100) < -cos(2*pi*0.005/100))",
        "100*max(0, 1 - 100*abs(c - a))",
        "5000*(abs(c - a) - 2*abs(c - a - 0.01) + abs(c - a - 0.02))",
        "100*(min(1, max(0, 100*(c - a))) - min(1, max(0, 100*(c - a) - 1)))",
    };
    for (size_t i = 0; i < WM_COUNT(windows); i++)
        assert_reaches_two_wherever_it_falls(windows[i]);
    assert_reaches_two_wherever_it_falls("exp(-pi*(c - a)^2)");
}

/* x is a sine, which is above the level for 0.02 of its period of 2 pi. */
Test(ode, a_peak_that_only_just_passes_a_threshold)
{
    enum { SETS = 100 };
    double *phases = zeros(SETS);
    for (size_t i = 0; i < SETS; i++)
        phases[i] = (double)i / SETS;
    for (size_t m = 1; m < WM_COUNT(methods); m++) {
        const double *final =
            reals(solve(cpu(), "ode",
                        FIELDS(MODEL("x' = v; v' = -x; x = sin(a); v = cos(a); a = 0; level = cos(0.01)\n"
                                     "dwell' = x > level; dwell = 0; dose' = max(0, x - level); dose = 0"),
                               OUTPUTS("dwell,dose"), T_END(20 * M_PI), {"parameters", column_of("a", phases, SETS)},
                               {"method", wm_text(methods[m])}, {"keep", wm_text("final")})),
                  "final");
        const double dose = 20 * (sin(0.01) - 0.01 * cos(0.01));
        for (size_t i = 0; i < SETS; i++) {
            /* So near a peak, an error of 1e-6 in x moves both by a few hundredths. A peak that is missed is a tenth.
             */
            cr_assert_float_eq(final[2 * i], 0.2, 0.05 * 0.2, "%s, set %zu: %g", methods[m], i, final[2 * i]);
            cr_assert_float_eq(final[2 * i + 1], dose, 0.08 * dose, "%s, set %zu: %g", methods[m], i, final[2 * i + 1]);
        }
    }
}

/* Once A is spent, its rounding errors cross the corner again and again. */
Test(ode, a_guard_against_negative_values_costs_few_steps)
{
    const wm_record *result = solve(
        cpu(), "ode", FIELDS(MODEL("A -> B; 1e6*max(A, 0); B -> C; max(B, 0); A = 1; B = 0; C = 0"), T_END(1000)));
    cr_assert_float_eq(reals(result, "final")[2], 1, 1e-4);
    cr_assert_lt(output(result, "steps")->integer, 1000);
}

static void step_at_950(double t, double *y)
{
    y[0] = t > 950;
}

Test(ode, a_transient_may_be_faster_than_the_times_last_bit)
{
    assert_solves((known){"x' = 1e14*(u - x); x = 0; u = 0; at (time > 950): u = 1", "x", 2000, step_at_950, true});
}

Test(ode, robertson_meets_the_published_values_in_few_steps)
{
    /* At 1e11, from the Test Set for IVP Solvers (University of Bari). */
    static const double published[] = {2.083340149701255e-8, 8.333360770334713e-14, 0.999999979166505};
    FOR_EACH_DEVICE (d) {
        const wm_record *result =
            solve(d, "ode",
                  FIELDS(MODEL("A -> B; 0.04*A; 2 B -> B + C; 3e7*B^2; B + C -> A + C; 1e4*B*C; A = 1; B = 0; C = 0"),
                         TIMES(1e11)));
        for (int i = 0; i < 3; i++)
            cr_expect_float_eq(reals(result, "final")[i], published[i], 1e-3 * published[i], "%s, state %d", d->name,
                               i);
        cr_expect_lt(output(result, "steps")->integer, 1000);
    }
}

/* The first is stiff only after a while, and the second only at first. */
Test(ode, auto_changes_method_both_ways)
{
    const char *late = "x' = k*(cos(time) - x); x = 1; k = 1; at (time > 1): k = 1e9";
    const char *early = "z' = -k*z; z = 1; k = 1e9; at (time > 1): k = 0; x' = v; v' = -x; x = 1; v = 0";
    int64_t steps[3];
    cr_expect_lt(output(solve(cpu(), "ode", FIELDS(MODEL(late), T_END(10))), "steps")->integer, 1000);
    for (size_t m = 0; m < 3; m += 2)
        steps[m] =
            output(solve(cpu(), "ode", FIELDS(MODEL(early), T_END(300), {"method", wm_text(methods[m])})), "steps")
                ->integer;
    cr_expect_gt(steps[0], 3 * steps[2] / 2, "the explicit method takes more steps, each far cheaper");
}

enum { CELLS = 800 };

static void cosine_mode(double t, double *y)
{
    const double rate = 4e5 * pow(sin(M_PI / 2 / CELLS), 2);
    y[0] = 2 + cos(M_PI * 0.5 / CELLS) * exp(-rate * t);
    y[1] = 4 - y[0];
}

/* Its steps call the slopes and the linear algebra, where a small model's hold them. */
Test(ode, a_large_stiff_model_is_right_on_every_device)
{
    const known rod = {formatted("%s%s", repeated("x# -> x@; 1e5*(x# - x@)\n", CELLS - 1),
                                 repeated("x# = 2 + cos(pi*(# + 0.5)/800)\n", CELLS)),
                       "x0,x799", 1, cosine_mode};
    const wm_record *reference = solve_known(cpu(), &rod, "auto", 1e-6);
    FOR_EACH_DEVICE (d)
        assert_same_bits(solve_known(d, &rod, "auto", 1e-6), reference, "values", d->name);
}

static void hyperbola(double t, double *y)
{
    y[0] = 1 / (1 + t);
}

Test(ode, a_dense_jacobian_is_factorised_or_if_too_large_done_without)
{
    const char *line = "x#' = -x#*mean; x# = 1\n";
    assert_solves(
        (known){formatted("mean := (0%s)/50\n%s", repeated(" + x#", 50), repeated(line, 50)), "x7", 1, hyperbola});
    const known huge = {formatted("mean := (0%s)/1300\n%s", repeated(" + x#", 1300), repeated(line, 1300)), "x7", 1,
                        hyperbola};
    solve_known(cpu(), &huge, "auto", 1e-6);
    assert_fails(cpu(), "ode", FIELDS(MODEL(huge.model), T_END(1), {"method", wm_text("implicit")}), WM_EXCEEDS_LIMIT,
                 "model", "implicit");
}

Test(ode, what_has_no_source_stays_exactly_zero)
{
    for (size_t m = 0; m < WM_COUNT(methods); m++) {
        const char *model = "seed + A -> 2 seed; 50*seed*A; A -> B; 300*A - 100*B; seed = 0; A = 1; B = 0";
        const wm_record *result =
            solve(cpu(), "ode", FIELDS(MODEL(model), T_END(10), OUTPUTS("seed"), {"method", wm_text(methods[m])}));
        cr_expect_eq(worst_error(&output(result, "values")->array, zeros(101)), 0, "%s", methods[m]);
    }
}
