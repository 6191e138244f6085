/* Formulas of time: their values, and how far they let a step go. */
#include "compute/formula/schedule.h"
#include "tests/support/solve.h"

#include <math.h>
#include <string.h>

TestSuite(schedule, .timeout = 120);

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { MOST_FORMULAS = 4, MOST_STEPS = 20000 };

static wm_status try_compile(const char *const *texts, const wm_schedule **schedule, wm_error *err)
{
    wm_timed_formula formulas[MOST_FORMULAS];
    size_t count = 0;
    for (; texts[count]; count++)
        formulas[count] = (wm_timed_formula){texts[count], "sides", count == 0 ? "held of left" : "flux of top"};
    wm_arena scratch = {0};
    const wm_status status = wm_schedule_compile(schedule, formulas, count, NULL, &scratch, test_arena(), err);
    wm_arena_free(&scratch);
    return status;
}

static wm_schedule_reader *reader_of(const char *const *texts, double end)
{
    wm_error err;
    const wm_schedule *schedule = NULL;
    wm_schedule_reader *reader = NULL;
    cr_assert_eq(try_compile(texts, &schedule, &err), WM_OK, "%s", err.detail);
    cr_assert_eq(wm_schedule_open(&reader, schedule, end, test_arena(), &err), WM_OK);
    return reader;
}

static double first_value(wm_schedule_reader *reader, double time)
{
    wm_error err;
    double values[MOST_FORMULAS];
    cr_assert_eq(wm_schedule_values(reader, time, values, &err), WM_OK, "%s", err.detail);
    return values[0];
}

/* What a stepper sees of the first formula if it asks for steps of one length, and samples only their ends. */
typedef struct {
    size_t steps, jumps;
    double least, greatest, integral; /* the last by the trapezium rule */
} journey;

static journey travel(const char *const *texts, double end, double step, double tolerance)
{
    wm_schedule_reader *reader = reader_of(texts, end);
    journey seen = {.least = INFINITY, .greatest = -INFINITY};
    for (double time = 0; time < end; seen.steps++) {
        const double to = fmin(time + step, end);
        const wm_schedule_stop stop = wm_schedule_reach(reader, time, to, tolerance);
        cr_assert(stop.time <= to && (stop.time > time || (stop.time == time && stop.jumps)), "%s at %.17g", *texts,
                  time);
        cr_assert_lt(seen.steps, MOST_STEPS, "%s is only at %g", *texts, time);
        const double before = first_value(reader, time), after = first_value(reader, stop.time);
        seen.least = fmin(seen.least, fmin(before, after));
        seen.greatest = fmax(seen.greatest, fmax(before, after));
        seen.integral += (before + after) / 2 * (stop.time - time);
        seen.jumps += stop.jumps;
        time = stop.jumps ? nextafter(stop.time, INFINITY) : stop.time;
    }
    return seen;
}

Test(schedule, gives_each_formula_its_value)
{
    wm_schedule_reader *reader = reader_of(TEXTS("100*sin(pi*time/40)", "time^2/3", "7", "time"), 100);
    wm_error err;
    double values[4];
    cr_assert_eq(wm_schedule_values(reader, 6, values, &err), WM_OK);
    cr_assert_float_eq(values[0], 100 * sin(M_PI * 6 / 40), 1e-13);
    cr_assert(values[1] == 12 && values[2] == 7 && values[3] == 6);
}

Test(schedule, refuses_all_but_one_expression_of_time)
{
    static const char *const cases[][2] = {
        {"sin(omega*time)", "held of left is \"sin(omega*time)\"; at character 5: omega is not known"},
        {"2*t", "t is not known"},
        {"heaviside(time)", "no function called heaviside"},
        {"sin(time, 2)", "sin takes 1 argument"},
        {"time*normal(0, 1)", "normal draws a random number"},
        {"time; k = 2", "not \";\""},
        {"time\nk = 2", "the line ends"},
        {"k = time", "not \"=\""},
        {"time +", "the formula ends"},
        {"", "the formula ends"},
        {"time // 2", "\"//\" has no meaning"},
        {"#REF!", "\"#\" has no meaning"},
        {"0,5*time", "decimal point"},
        {"time**2", "written with ^"},
        {"20°C", "no units"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        wm_error err;
        const wm_schedule *schedule = NULL;
        cr_assert_eq(try_compile(TEXTS(cases[i][0]), &schedule, &err), WM_INVALID_INPUT, "%s", cases[i][0]);
        cr_expect_str_eq(err.field, "sides");
        cr_expect(strstr(err.detail, cases[i][1]), "%s", err.detail);
    }
}

Test(schedule, limits_the_length_of_all_formulas_together)
{
    static char spacious[20000] = "time";
    memset(spacious + 4, ' ', sizeof spacious - 5);
    wm_error err;
    const wm_schedule *schedule = NULL;
    cr_assert_eq(try_compile(TEXTS(spacious), &schedule, &err), WM_OK);
    cr_assert_eq(try_compile(TEXTS(spacious, spacious), &schedule, &err), WM_EXCEEDS_LIMIT);
    cr_assert(strstr(err.detail, "flux of top"), "%s", err.detail);
    for (char *end = spacious + 4; end < spacious + 8000;)
        end = stpcpy(end, "%time*3");
    cr_assert_eq(try_compile(TEXTS(spacious), &schedule, &err), WM_EXCEEDS_LIMIT);
    cr_assert(strstr(err.detail, "too long to search"), "%s", err.detail);
}

Test(schedule, names_a_formula_that_has_no_value)
{
    static const char *const faulty[] = {"sqrt(5 - time)", "piecewise(1, time < 5)"};
    for (size_t i = 0; i < WM_COUNT(faulty); i++) {
        wm_schedule_reader *reader = reader_of(TEXTS("time", faulty[i]), 10);
        wm_error err;
        double values[2], time = 0;
        for (int steps = 0; wm_schedule_values(reader, time, values, &err) == WM_OK; steps++) {
            cr_assert(steps < 10 && time < 10);
            const wm_schedule_stop stop = wm_schedule_reach(reader, time, 10, 1e-4);
            time = stop.jumps ? nextafter(stop.time, INFINITY) : stop.time;
        }
        cr_assert(err.status == WM_INVALID_INPUT && strstr(err.detail, "flux of top has no value at time"), "%s",
                  err.detail);
    }
}

Test(schedule, stops_at_the_last_double_before_a_jump)
{
    const struct {
        const char *text;
        double last;
    } cases[] = {
        {"time < 41.3", nextafter(41.3, 0)},
        {"time <= 41.3", 41.3},
        {"time > 0", 0},
        {"time == 7", nextafter(7, 0)},
        {"floor(time/4)", nextafter(4, 0)},
        {"ceil(time)", 0},
        {"time % 2.5", nextafter(2.5, 0)},
        {"(time - 5)/abs(time - 5)", nextafter(5, 0)},
        {"sin(time) + 1e-9*(time > 3)", 3},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        wm_schedule_reader *reader = reader_of(TEXTS(cases[i].text), 100);
        wm_schedule_stop stop = {0};
        for (int steps = 0; steps < 20 && !stop.jumps; steps++)
            stop = wm_schedule_reach(reader, stop.time, 100, 1e-4);
        cr_expect(stop.jumps && stop.time == cases[i].last, "%s stops at %.17g", cases[i].text, stop.time);
    }
}

/* Between jumps these are straight lines, so the trapezium rule is exact if no jump is missed. */
Test(schedule, finds_every_pulse_however_brief)
{
    const struct {
        const char *text;
        size_t jumps;
        double integral;
    } cases[] = {
        {"piecewise(6000, time > 41.3 && time < 41.31, 0)", 2, 60},
        {"1e8*(41.3 < time < 41.30000001)", 2, 1},
        {"1e6*(abs(time - 77) < 1e-6)", 2, 2},
        {"1e4*((time + 1) % 10 < 1e-4)", 20, 10},
        {"(time + 0.5) - floor(time + 0.5)", 100, 50},
        {"sin(time) > 0.999999", 32, 32 * acos(0.999999)},
        {"time*time - 100*time + 2499.9999 < 0", 2, 0.02},
        {"piecewise(floor(time), time < 2.5, 0)", 3, 2},
        {"(time < 0.0025)*(time % 0.001 < 0.0002)", 5, 0.0006},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const journey seen = travel(TEXTS(cases[i].text), 100, 100, 1e-4);
        cr_expect_float_eq(seen.integral, cases[i].integral, 1e-5 * cases[i].integral, "%s gives %.17g", cases[i].text,
                           seen.integral);
        /* Where the time appears twice, rounding can make a condition flicker as it changes. */
        if (!strstr(cases[i].text, "time*time"))
            cr_expect(seen.jumps == cases[i].jumps && seen.steps <= 2 * seen.jumps, "%s: %zu jumps in %zu steps",
                      cases[i].text, seen.jumps, seen.steps);
    }
}

Test(schedule, makes_a_step_end_on_a_narrow_smooth_pulse)
{
    /* Each has a peak of 1 at time 41. */
    static const char *const pulses[] = {"exp(-((time - 41)/0.01)^2)", "exp(-((time - 41)/1e-7)^2)",
                                         "1/(1 + ((time - 41)/0.001)^2)", "max(0, 1 - abs(time - 41)/0.01)",
                                         "(tanh((time - 40.99)*1e3) - tanh((time - 41.01)*1e3))/2"};
    static const double steps[] = {100, 82, 41.01, 7.3, 0.5};
    for (size_t i = 0; i < WM_COUNT(pulses); i++) {
        for (size_t k = 0; k < WM_COUNT(steps); k++) {
            const journey seen = travel(TEXTS(pulses[i], "sin(time/20)"), 100, steps[k], 1e-4);
            cr_expect_gt(seen.greatest, 0.3, "%s in steps of %g shows %g", pulses[i], steps[k], seen.greatest);
            cr_expect_lt((double)seen.steps, 100 / steps[k] + 8, "%s takes %zu steps", pulses[i], seen.steps);
        }
    }
}

Test(schedule, sees_a_pulse_on_any_background)
{
    static const char *const cases[] = {"1e9 + exp(-((time - 41)/0.01)^2)", "10*time + exp(-(time - 41)^2)",
                                        "time*(1 + 0.01*exp(-((time - 41)/0.01)^2))"};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_schedule_stop stop = wm_schedule_reach(reader_of(TEXTS(cases[i]), 100), 0, 100, 1e-5);
        cr_expect(!stop.jumps && fabs(stop.time - 41) < (i == 1 ? 0.5 : 0.01), "%s stops at %g", cases[i], stop.time);
    }
}

Test(schedule, is_not_fooled_by_whole_periods)
{
    static const double periods[] = {0.5, 1, 1.5, 2, 16, 100.5};
    for (size_t i = 0; i < WM_COUNT(periods); i++) {
        const journey seen = travel(TEXTS("sin(2*pi*time)"), 201, periods[i], 1e-4);
        cr_expect(seen.greatest > 0.9 && seen.least < -0.9 && seen.steps >= 300, "steps of %g", periods[i]);
    }
}

Test(schedule, does_not_throttle_ordinary_formulas)
{
    static const char *const ordinary[] = {"100*sin(pi*time/40)",
                                           "3*time + 2",
                                           "time^2/3",
                                           "time^7",
                                           "8*exp(-time)",
                                           "exp(time/10)",
                                           "sqrt(time)",
                                           "time^0.3",
                                           "ln(1 + time)",
                                           "abs(time - 33.3)",
                                           "min(time, 20)",
                                           "max(0, sin(time/5))",
                                           "sin(time/7)^2",
                                           "time/(1 + time)",
                                           "time*exp(-time/9)",
                                           "exp(-time/30)*sin(time/3)",
                                           "exp(-1/time)",
                                           "1e6 + cos(time/4)",
                                           "sin(time/9)^2 + cos(time/8)^2",
                                           "piecewise(time, time < 10.5, 10.5)"};
    enum { MOST_TURNS = 12 }; /* the peaks and troughs of any one, each of which may cost a step */
    static const double tolerances[] = {1e-2, 1e-4, 1e-10};
    for (size_t i = 0; i < WM_COUNT(ordinary); i++) {
        for (size_t k = 0; k < WM_COUNT(tolerances); k++) {
            const journey seen = travel(TEXTS(ordinary[i]), 100, 1, tolerances[k]);
            cr_expect_leq(seen.steps, 100 + MOST_TURNS, "%s takes %zu steps at %g", ordinary[i], seen.steps,
                          tolerances[k]);
        }
    }
}

Test(schedule, makes_progress_where_intervals_can_settle_nothing)
{
    static const char *const hard[] = {
        "sin(time)*2 < sin(time) + sin(time)", "5 + time*(exp(time/50)*exp(-time/50) - 1)",
        "sin(time)*sin(time) - sin(time)*sin(time) > 0", "atan(tan(time/7))", "sin(time/9)^2 + cos(time/9)^2"};
    for (size_t i = 0; i < WM_COUNT(hard); i++)
        cr_expect_leq(travel(TEXTS(hard[i]), 100, 10, 1e-6).steps, 2000, "%s", hard[i]);
    const char *const with_peak =
        "sin(time/9)^2 + cos(time/9)^2 + (tanh((time - 41)*1e3) - tanh((time - 41.01)*1e3))/2";
    cr_expect_gt(travel(TEXTS(with_peak), 100, 10, 1e-10).greatest, 1.3);
    const char *const with_pulse = "(sin(time)*2 < sin(time) + sin(time)) || (time > 41.3 && time < 41.31)";
    cr_assert_float_eq(travel(TEXTS(with_pulse), 100, 100, 1e-4).integral, 0.01, 1e-12);
}

Test(schedule, finds_the_size_of_each_formula)
{
    const struct {
        const char *text;
        double least, greatest;
    } cases[] = {
        {"5", 5, 5},
        {"3 - time", -97, 3},
        {"sin(2*pi*time*0.16)", -1, 1},
        {"piecewise(6000, time > 41.3 && time < 41.31, 0)", 0, 6000},
        {"-7*((time + 0.3) % 1 < 1e-6)", -7, 0},
        {"2 + 9*exp(-((time - 41)/1e-5)^2)", 2, 11},
        {"sqrt(50 - time)", 0, sqrt(50)},
        {"sqrt(-1 - time)", 0, 0},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const double *least = NULL, *greatest = NULL, slack = 0.02 * (cases[i].greatest - cases[i].least);
        wm_schedule_extremes(reader_of(TEXTS("time", cases[i].text), 100), &least, &greatest);
        cr_expect(fabs(least[1] - cases[i].least) <= slack && fabs(greatest[1] - cases[i].greatest) <= slack,
                  "%s is from %g to %g", cases[i].text, least[1], greatest[1]);
    }
}

Test(schedule, reads_a_span_of_no_length)
{
    wm_schedule_reader *reader = reader_of(TEXTS("cos(time)"), 0);
    const double *least = NULL, *greatest = NULL;
    wm_schedule_extremes(reader, &least, &greatest);
    cr_assert(*least == 1 && *greatest == 1);
}

static bool count_bytes(void *total, size_t bytes)
{
    *(size_t *)total += bytes;
    return true;
}

Test(schedule, opens_within_the_bytes_that_it_states)
{
    wm_error err;
    const wm_schedule *schedule = NULL;
    wm_schedule_reader *reader = NULL;
    cr_assert_eq(try_compile(TEXTS("exp(-time)*sin(time) + floor(time)", "time"), &schedule, &err), WM_OK);
    size_t taken = 0;
    wm_arena arena = {.meter = &(wm_meter){count_bytes, &taken}};
    cr_assert_eq(wm_schedule_open(&reader, schedule, 10, &arena, &err), WM_OK);
    cr_assert_leq(taken, wm_schedule_reader_bytes(schedule));
    wm_arena_free(&arena);
}
