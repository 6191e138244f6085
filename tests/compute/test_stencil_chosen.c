/* Steps that are chosen, against closed forms. Each field must be within 10 tolerances of the largest size it reaches.
 */
#include "tests/support/rules.h"

#include <math.h>

TestSuite(stencil_chosen, .timeout = 300);

enum { CELLS = 16 };

/* The wave that fits the ring of cells once, and its frequency there. */
#define WAVENUMBER (2 * M_PI / CELLS)
#define FREQUENCY (2 * sin(WAVENUMBER / 2))

/* The rule has the field `u`, and two formulas for it: `exact`, and `size`. Neither takes a step, so they owe nothing
 * to what is tested. Returns how many steps were taken. */
static int64_t check_on(const device *on, const char *rule, double t_end, double tolerance)
{
    const wm_record *got = solve(
        on, "stencil",
        FIELDS(RULE(rule), SHAPE(CELLS), MODE("wrap"), T_END(t_end), TOLERANCE(tolerance), OUTPUTS("u,exact,size")));
    const double error = worst_error(&output(got, "grids.u")->array, reals(got, "grids.exact"));
    cr_expect_leq(error, 10 * tolerance * reals(got, "grids.size")[0], "%s: off by %g at a tolerance of %g: %s",
                  on->name, error, tolerance, rule);
    cr_assert_eq(last_total(got, "time"), t_end);
    return output(got, "steps")->integer;
}

/* At the loosest tolerance, the default, and a tight one. The default must take no more than so many steps. */
static void check(const char *rule, double t_end, int64_t most_steps)
{
    check_on(cpu(), rule, t_end, 1e-2);
    const int64_t steps = check_on(cpu(), rule, t_end, 1e-4);
    cr_assert_leq(steps, most_steps, "%lld steps: %s", (long long)steps, rule);
    check_on(cpu(), rule, t_end, 1e-7);
}

static const char *wave(void)
{
    return formatted("u' = v; v' = laplacian(u); u = sin(k*x); v = 0; k = %.17g\n"
                     "exact := sin(k*x)*cos(%.17g*time); size := 1",
                     WAVENUMBER, FREQUENCY);
}

Test(stencil_chosen, a_wave_keeps_its_phase_at_any_tolerance_and_for_a_thousand_periods)
{
    const double period = 2 * M_PI / FREQUENCY;
    FOR_EACH_DEVICE (d)
        check_on(d, wave(), 1.3 * period, 1e-4);
    check_on(cpu(), wave(), 3.3 * period, 1e-12);
    check_on(cpu(), wave(), 1000.3 * period, 1e-2);
}

Test(stencil_chosen, advection_on_a_large_offset_and_heat_long_after_its_ripples)
{
    for (int decades = 0; decades <= 9; decades += 3)
        check(formatted("u' = -ddx(u); u = size + sin(k*x); k = %.17g\n"
                        "exact := size + sin(k*x - sin(k)*time); size = 1e%d",
                        WAVENUMBER, decades),
              100, 300);
    const char *heat = formatted("u' = laplacian(u); u = sin(k*x) + (-1)^x; k = %.17g\n"
                                 "exact := sin(k*x)*exp(-%.17g^2*time) + (-1)^x*exp(-4*time); size := 2",
                                 WAVENUMBER, FREQUENCY);
    check(heat, 3, 60);
    check(heat, 500, 800);
}

Test(stencil_chosen, brief_pulses_and_switches_in_time)
{
    check("u' = exp(-((time - 37.7)/1e-4)^2); u = 0; exact := 1e-4*sqrt(pi); size := exact", 100, 1500);
    check("u' = 1e4*exp(-((time - 37.7)/1e-4)^2); u = 1; exact := 1 + sqrt(pi); size := exact", 100, 200);
    check("u' = x*(time > 37.5 && time < 37.5 + 2^-20); u = 0; exact := x*2^-20; size := 15*2^-20", 100, 50);
    check("u' = time % 1 < 0.3; u = 0; exact := 6; size := 6", 20, 100);
    check("u' = 1e9*exp(-1e9*time); u = 0; exact := 1; size := 1", 1000, 100);
}

Test(stencil_chosen, brief_pulses_that_cells_meet_at_times_of_their_own)
{
    static const char beam[] =
        "u' = 1000*exp(-(x - 1000*(time - 37.7))^2); u = 1; exact := 1 + sqrt(pi); size := exact";
    check(beam, 100, 400);
    if (the_gpu())
        check_on(the_gpu(), beam, 100, 1e-2);
    check("u' = exp(-x^2 - ((time - 37.7)/0.01)^2); u = 0; exact := exp(-x^2)*0.01*sqrt(pi); size := 0.01*sqrt(pi)",
          100, 1500);
    check("u' = u < 5 && time > 37.7 + x && time < 37.71 + x; u = 0; exact := 0.01; size := exact", 100, 1500);
    check("u' = 100*sin(time + x) + 50*exp(-(x - 100*(time - 7.7))^2); u = 0\n"
          "exact := 100*(cos(x) - cos(time + x)) + sqrt(pi)/2; size := 200",
          100, 400);
}

/* Interval arithmetic finds peaks in these that are not there. */
Test(stencil_chosen, the_search_for_pulses_is_not_held_up_by_loose_bounds)
{
    check("u' = 1 + abs(sin(time + x)^2 + cos(time + x)^2 - 1); u = 0; exact := time; size := time", 20, 100);
    check("u' = x*exp(time) > 8*exp(time); u = 0; exact := time*(x > 8); size := time", 2, 50);
}

Test(stencil_chosen, thresholds_on_a_field)
{
    check("u' = piecewise(3, u > 1, 1); u = x/17; exact := 4 + 3*x/17; size := 7", 2, 300);
    check("u' = -(u > 0); u = x/15; exact := 0; size := 1", 2, 300);
    check("u' = c > 1000.5; u = 0; c' = 1; c = 0; exact := 0.5; size := exact", 1001, 150);
    check("u' = a; a' = 1e-20 + (c > 1); c' = 1; u = 1e-30; a = 0; c = 0; exact := 2; size := exact", 3, 200);
}

Test(stencil_chosen, narrow_bands_of_a_fields_values)
{
    check("u' = c > 50.3 && c < 50.31; u = 0; c' = 1; c = 0; exact := 0.01; size := exact", 100, 300);
    check("u' = abs(c - 37.7) < 2^-10; u = 0; c' = time; c = 0; exact := sqrt(2*(37.7 + 2^-10)) - sqrt(2*(37.7 - "
          "2^-10))\n"
          "size := exact",
          20, 300);
    check("u' = exp(-((c - 37.7)/0.01)^2); u = 0; c' = 1; c = x; exact := 0.01*sqrt(pi); size := exact", 100, 3000);
    check("u' = max(0, 1 - 100*abs(c - 37.7)); u = 0; c' = 1; c = 0; exact := 0.01; size := exact", 100, 300);

    check("u' = abs(a + b - 50.305) < 0.005; u = 0; a' = 0.5; b' = 0.5; a = 0; b = 0; exact := 0.01; size := exact",
          100, 300);

    /* Latent heat. An error made within the band grows fivefold as the cell leaves it. */
    check("u' = 1/piecewise(5, u > 50.3 && u < 50.35, 1); u = 0; exact := time - 0.2; size := exact", 100, 300);

    /* A faint one, which matters only at the tightest tolerance. */
    check("u' = 1/piecewise(1.05, u > 50.3 && u < 50.35, 1); u = 0; exact := time - 0.0025; size := exact", 100, 300);
}

/* Each band has an area of 0.01, and is far narrower than a step. */
static const char *const bands[] = {
    "# > 50.3 && # < 50.31",
    "(# > 50.3) - (# > 50.31)",
    "(tanh(1e4*(# - 50.3)) - tanh(1e4*(# - 50.31)))/2",
    "1/(1 + exp(1e4*(50.3 - #))) - 1/(1 + exp(1e4*(50.31 - #)))",
    "1 - tanh(200*(# - 50.3))^2",
    "min(1, max(0, 1e4*(# - 50.3))) - min(1, max(0, 1e4*(# - 50.31)))",
    "-min(0, 100*abs(# - 50.3) - 1)",
    "exp(-pi*(100*(# - 50.3))^2)",
    "2^(-pi/ln(2)*(100*(# - 50.3))^2)",
    "1e4/pi/(1 + (1e6*(# - 50.3))^2)",
};

static const char *band_of(const char *band, const char *of)
{
    for (const char *mark; (mark = strchr(band, '#'));)
        band = formatted("%.*s%s%s", (int)(mark - band), band, of, mark + 1);
    return band;
}

/* Each of these goes up by one in a unit of time. The two cells of the difference go up a thousand times as fast. */
Test(stencil_chosen, bands_of_every_shape_in_neighbours_and_differences)
{
    static const char *const crossers[] = {"c", "(time + x)", "c[1]", "(c[1] + c[-1])/2", "(-1)^x*(g - g[1])"};
    for (size_t i = 0; i < WM_COUNT(bands); i++)
        for (size_t k = 0; k < WM_COUNT(crossers); k++)
            check_on(cpu(),
                     formatted("u' = %s; u = 1; c' = 1; c = 0; g' = 1000 + (-1)^x/2; g = 0; exact := 1.01; size := 1",
                               band_of(bands[i], formatted("(%s)", crossers[k]))),
                     100, 1e-5);
    if (the_gpu())
        check_on(the_gpu(), "u' = abs(c[1] - 50.5) < 0.25; u = 0; c' = 1; c = 0; exact := 0.5; size := exact", 100,
                 1e-2);
}

/* Such a rule has pulses in some cell at every step, as neighbours that are all but equal change places. A square
 * wave's total is kept, and it comes round the ring with no new peak or trough. */
Test(stencil_chosen, a_slope_limiter_does_not_stop_at_every_pulse)
{
    const wm_record *got = solve(
        cpu(), "stencil",
        FIELDS(RULE("a := u - u[0,-1]; b := a[0,1]; face := u + (a*b > 0)*((a > 0) - (a < 0))*min(abs(a), abs(b))/2\n"
                    "u' = face[0,-1] - face; u = 1 + (abs(x - 20) < 10)*(y + 1)/64; m := sum(u); least := min(u)"),
               SHAPE(64, 64), MODE("wrap"), T_END(64)));
    cr_assert_float_eq(last_total(got, "m"), 64 * 64 + 19 * 32.5, 1e-8);
    cr_assert_geq(last_total(got, "least"), 1 - 1e-3);
    cr_assert_leq(output(got, "steps")->integer, 400);
}

Test(stencil_chosen, fields_whose_neighbours_make_bands_count_twice_among_the_grids)
{
    const char *each = "a@' = 1 + (abs(a@[1] - 5) < 1); a@ = 0\n";
    const wm_record *got = solve(cpu(), "stencil", FIELDS(RULE(repeated(each, 32)), SHAPE(3), T_END(10)));
    cr_assert_float_eq(reals(got, "grids.a32")[0], 11, 11e-3);
    assert_fails(cpu(), "stencil", FIELDS(RULE(repeated(each, 33)), SHAPE(3), T_END(10)), WM_EXCEEDS_LIMIT, "rule",
                 "give dt");
}

/* The pair's own estimate of the error is zero for a kink at 0.42 of a step, and some of these are met there. */
Test(stencil_chosen, a_kink_anywhere_in_a_step)
{
    for (int i = 0; i < 600; i++)
        check_on(cpu(),
                 formatted("u' = max(0, c - a); u = 1; c' = 1; c = 0; a = 1 + %d/9600; exact := 1 + (time - a)^2/2\n"
                           "size := exact",
                           i),
                 2, 1e-7);
}

/* Beyond a constant edge nothing moves, so there the difference grows as the last cell does. */
Test(stencil_chosen, a_band_at_a_constant_edge)
{
    const wm_record *got = solve(cpu(), "stencil",
                                 FIELDS(RULE("u' = abs(c - c[1] - 50.305) < 0.005; u = 0; c' = 1; c = 1"), SHAPE(3),
                                        MODE("constant"), {"cval", wm_real(1)}, T_END(100)));
    for (size_t cell = 0; cell < 3; cell++)
        cr_assert_float_eq(reals(got, "grids.u")[cell], cell == 2 ? 0.01 : 0, 1e-5);
}

/* Each is a higher power of the time than the one before, so a step's error is as large as the field at first. */
Test(stencil_chosen, chains_of_fields_that_start_at_zero)
{
    const char *chain = formatted("%su' = a6; u = 0; a0 = 0; size := exact", repeated("a@' = a#; a@ = 0\n", 6));
    check(formatted("%s; a0' = 1; exact := time^8/40320", chain), 2, 600);
    check(formatted("%s; a0' = c > 1; c' = 1; c = 0; exact := (time - 1)^8/40320", chain), 3, 1000);
    check("u' = max(time - 0.5, 0)^5; u = 0; exact := (time - 0.5)^6/6; size := exact", 1, 300);
    check("u' = sqrt(time); u = 0; exact := time^1.5/1.5; size := exact", 1, 150);
}

Test(stencil_chosen, fields_that_are_only_rounding_noise_do_not_shorten_the_steps)
{
    static const char *const noises[] = {"(u + 0.1) - u - 0.1", "sin(u)^2 + cos(u)^2 - 1", "max(0, u/3*3 - u)",
                                         "tanh(u*0.1*10 - u)", "ln(3/u*u/3)"};
    for (size_t i = 0; i < WM_COUNT(noises); i++)
        check(
            formatted("u' = 1; u = 1 + x; e' = %s; f' = e; e = 0; f = 0; exact := 1 + x + time; size := 19", noises[i]),
            3, 100);
}

/* The product's factors cancel, but its rounding is far less than the product of their sizes would suggest. */
Test(stencil_chosen, rounding_excuses_no_more_than_it_must)
{
    check("u' = -u*(c - 1e8)*(c - 1e8)*9; c' = 1; u = 1; c = 1e8; exact := exp(-3*time^3); size := 1", 1, 100);
    check("u' = min(v, 1e30); v' = -u; u = 1; v = 0; exact := cos(time); size := 1", 200, 1000);
}

Test(stencil_chosen, a_field_that_falls_by_many_decades_does_not_turn_and_blow_up)
{
    check("a' = -a^2; u' = a^2; a = 1e12; u = 0; exact := 1e12; size := exact", 1000, 400);
}

Test(stencil_chosen, frames_fall_on_their_exact_times_on_every_device)
{
    const struct wm_entry *fields = FIELDS(RULE("u' = -u; u = 1 + x; m := max(u)"), SHAPE(3), T_END(3), FRAMES(4));
    const wm_record *first = solve(cpu(), "stencil", fields);
    for (size_t frame = 0; frame < 4; frame++) {
        cr_assert_eq(wm_array_get(totals_of(first, "time"), frame), (double)frame);
        cr_assert_float_eq(reals(first, "frames.u")[3 * frame + 2], 3 * exp(-(double)frame), 3e-3);
        cr_assert_eq(wm_array_get(totals_of(first, "m"), frame), reals(first, "frames.u")[3 * frame + 2]);
    }
    FOR_EACH_BACK_END(d)
    assert_same_bits(first, solve(d, "stencil", fields), "frames.u", d->name);
}

Test(stencil_chosen, blow_ups_and_nans_are_named_with_their_times)
{
    static const char *const cases[][2] = {
        {"u' = u^2; u = 1/(1.25 + x)", "at time 1.2"},  {"u' = 1/(0.75 - time); u = 100", "at time 0.75"},
        {"u' = 1/(0.75 - c); u = 100", "at time 0.75"}, {"u' = 1/abs(c - 1.5); u = 0", "at time 1.5"},
        {"u' = tan(time); u = 0", "at time 1.5708"},    {"u' = sqrt(0.5 - c); u = 0", "NaN or an infinity"},
        {"u' = ln(u); u = x", "in step 1, at time 0"},  {"u' = 1e3*u; u = 1e300", "at time 0.00"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const struct wm_entry *fields = FIELDS(RULE(formatted("c' = 1; c = 0; %s", cases[i][0])), SHAPE(3), T_END(2));
        assert_fails(cpu(), "stencil", fields, WM_DIVERGED, "", cases[i][1]);
        assert_fails(cpu(), "stencil", fields, WM_DIVERGED, "", "u ");
    }
}
