/* A cancelled run must end as cancelled wherever it is, and must never use work that it has abandoned. */
#include "tests/support/parts.h"
#include "tests/support/rules.h"
#include "tests/support/vrp_days.h"

TestSuite(stopping, .timeout = 300);

static void assert_cancels(const device *on, const char *problem, const struct wm_entry *fields, int most_questions)
{
    device cancelling = *on;
    for (cancelling.cancels_after = 1; cancelling.cancels_after <= most_questions;
         cancelling.cancels_after += 1 + cancelling.cancels_after / 2)
        assert_fails(&cancelling, problem, fields, WM_CANCELLED, "", "stopped");
}

/* The pixel takes every one of its iterations, and the direct sum's first evaluation is of 5 billion pairs. */
Test(stopping, inside_one_pixel_and_one_evaluation)
{
    FOR_EACH_DEVICE (d) {
        for (int method = 0; method < 2; method++)
            assert_cancels(d, "mandelbrot",
                           FIELDS({"center_re", wm_real(-0.75)}, {"center_im", wm_real(1e-10)},
                                  {"columns", wm_integer(1)}, {"max_iterations", wm_integer(1000000000)},
                                  {"method", wm_text(method ? "subdivide" : "exact")}),
                           12);
    }
    const wm_value positions = matrix(noise(300000, 1), 100000, 3);
    assert_cancels(cpu(), "nbody", FIELDS({"positions", positions}, {"method", wm_text("direct")}), 2);
    assert_cancels(cpu(), "nbody", FIELDS({"positions", positions}, {"theta", wm_real(0.02)}), 80);
}

Test(stopping, between_steps_tiles_and_levels)
{
    const wm_value positions = matrix(noise(120, 1), 40, 3), grid = matrix(noise(12000, 2), 120, 100);
    FOR_EACH_DEVICE (d) {
        for (int tree = 0; tree < 2; tree++)
            assert_cancels(d, "nbody",
                           FIELDS({"positions", positions}, {"softening", wm_real(1)}, {"dt", wm_real(1e-3)},
                                  {"steps", wm_integer(1000000000)},
                                  {"method", wm_text(tree ? "barnes_hut" : "direct")}),
                           5);
        assert_cancels(d, "convolve", FIELDS({"grid", grid}, {"steps", wm_integer(10000000)}), 3);
        assert_cancels(d, "sandpile", FIELDS({"grains", wm_integer(100000)}), 200);
    }
    assert_cancels(cpu(), "scan", FIELDS({"values", vector(noise(500000, 3), 500000)}, {"mode", wm_text("inclusive")}),
                   15);
    assert_cancels(cpu(), "resample", FIELDS({"grid", grid}, {"mapping", wm_text("disc")}), 10);
}

/* Each job is one task, which subnormal numbers could stretch to seconds. It is cancelled only if it asks from within.
 */
Test(stopping, inside_one_tile_one_footprint_and_one_convolution)
{
    enum { SIDE = 2048, CELLS = SIDE * SIDE };
    const double *cells = noise(CELLS, 1);
    device one = *cpu();
    one.threads = 1;
    assert_cancels(&one, "convolve", FIELDS({"grid", matrix(cells, 96, 400)}, {"kernel", matrix(cells, 63, 63)}), 20);
    for (size_t rows = 1; rows <= CELLS; rows *= SIDE)
        assert_cancels(&one, "resample",
                       FIELDS({"grid", matrix(cells, rows, CELLS / rows)}, {"method", wm_text("area")},
                              {"rows", wm_integer(1)}, {"columns", wm_integer(1)}),
                       12);
    assert_cancels(&one, "aggregation-rates",
                   FIELDS({"concentrations", vector(cells, 1 << 18)}, {"k_plus", wm_real(1)}), 400);
    one.cancels_after = 560; /* past the questions of the 512 tiles */
    assert_fails(&one, "aggregation-rates", FIELDS({"concentrations", vector(cells, 1 << 18)}, {"k_join", wm_real(1)}),
                 WM_CANCELLED, "", "stopped");
}

/* Cancels at one question after another, or at ever fewer of them, until the job ends first. */
static void assert_cancels_anywhere(const device *on, const part *p, bool is_thorough)
{
    const struct wm_entry *request = request_for(p);
    device cancelling = *on;
    wm_status status = WM_CANCELLED;
    for (int after = 1; status == WM_CANCELLED; after += is_thorough ? 1 + after / 100 : after) {
        cancelling.cancels_after = after;
        status = try_solve(&cancelling, "conduction", request, &(wm_record){0}, &(wm_error){0});
    }
    cr_assert(status == WM_OK && cancelling.cancels_after > 30, "%s: status %d after %d questions", on->name, status,
              cancelling.cancels_after);
}

/* Each pass of its set-up makes the indices that the next one follows. */
Test(stopping, at_each_stage_of_conduction)
{
    static const formula ramp = {"time"};
    const wm_value image = patches((extent){24, 20}, LIST(0.5), 1);
    const part sample = {image, MATERIALS(SOLID(1), SOLID(1000)), .effective = "all", .tolerance = 0.1, .flux = true};
    const part warming = {uniform_grid((extent){5, 3}, 1),
                          .capacity = wm_real(1),
                          .sides = {HELD(0, .formula = &ramp), [TOP] = PERIODIC},
                          .times = LIST(0, 1e-3),
                          .initial = random_grid((extent){5, 3}, 0, 1, 2),
                          .tolerance = 0.1};
    assert_cancels_anywhere(cpu(), &sample, true);
    assert_cancels_anywhere(cpu(), &warming, true);
    FOR_EACH_DEVICE (d)
        if (d->stream)
            assert_cancels_anywhere(d, &sample, false);
}

/* A day that is enumerated, one that begins with savings, and one that begins with insertions and has a matrix. */
Test(stopping, at_each_stage_of_vrp)
{
    vrp_day *days[] = {random_vrp_day(6, WITH_MIXED_FLEET | WITH_BALANCE, 1), random_vrp_day(300, WITH_LOAD, 1),
                       random_vrp_day(60, WITH_PAIRS | WITH_MATRICES | WITH_FEW_VEHICLES, 1)};
    for (size_t i = 0; i < WM_COUNT(days); i++) {
        days[i]->effort = 0.0005;
        const struct wm_entry *request = vrp_fields(days[i]);
        device cancelling = *cpu();
        wm_status status = WM_CANCELLED;
        for (int after = 1; status == WM_CANCELLED; after += 1 + after / 10) {
            cancelling.cancels_after = after;
            status = try_solve(&cancelling, "vrp", request, &(wm_record){0}, &(wm_error){0});
        }
        cr_assert(status == WM_OK && cancelling.cancels_after > 3, "%s: status %d after %d questions", days[i]->label,
                  status, cancelling.cancels_after);
    }
    days[1]->effort = 1e6;
    assert_cancels(cpu(), "vrp", vrp_fields(days[1]), 100);
}

Test(stopping, at_each_stage_of_a_rule)
{
    const struct wm_entry shape = SHAPE(9, 40),
                          slope = RULE("u' = laplacian(u) + exp(-(x - time)^2); u = y; m := sum(u)");
    FOR_EACH_DEVICE (d) {
        const int questions = d->stream ? 12 : 100;
        assert_cancels(d, "stencil", FIELDS(RULE("next u = u[1, 1]; u = x"), shape, STEPS(1000000000000)), questions);
        assert_cancels(d, "stencil", FIELDS(slope, shape, T_END(1e6), DT(0.1), FRAMES(1000)), questions);
        assert_cancels(d, "stencil", FIELDS(slope, shape, T_END(1e9)), questions);
    }

    /* One pass, of a billion sines. */
    assert_cancels(cpu(), "stencil",
                   FIELDS(RULE(formatted("m := sum(0%s)", repeated(" + sin(x + #)", 100))), SHAPE(1e7)), 5);
}

static wm_status ending;

static wm_status accept_all(void *input, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return WM_OK;
}

static wm_status end_without_asking(wm_run *run, const void *input, void *output, wm_error *err)
{
    return ending == WM_OK ? WM_OK : wm_fail(err, ending, NULL, "made from abandoned work");
}

static wm_status timed_out(void *owner)
{
    return WM_TIMEOUT;
}

Test(stopping, overrides_whatever_the_solver_returns_but_a_fault_of_the_device)
{
    static const wm_field none[] = {{0}};
    const wm_problem careless = {.inputs = none, .outputs = none, .check = accept_all, .solve = end_without_asking};
    const wm_status cases[][2] = {{WM_OK, WM_TIMEOUT}, {WM_DIVERGED, WM_TIMEOUT}, {WM_DEVICE_FAULT, WM_DEVICE_FAULT}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        ending = cases[i][0];
        wm_run run = {.max_threads = 1, .hooks.stopping = timed_out};
        wm_error err;
        cr_assert_eq(wm_problem_solve(&careless, &run, &(wm_record){0}, &(wm_record){0}, &err), cases[i][1]);
        cr_assert_eq(err.status, cases[i][1]);
        wm_arena_free(&run.arena);
    }
}
