/* Conduction in time. */
#include "tests/support/parts.h"
#include "tests/support/resume.h"

#include <math.h>
#include <string.h>

TestSuite(conduction_time, .timeout = 300);

/* FORMULA(name, text, expression) defines a formula, with the same in C. */
#define FORMULA(name, text, expression)  \
    static double name##_at(double time) \
    {                                    \
        return expression;               \
    }                                    \
    static const formula name = {text, name##_at}

FORMULA(wave, "100*sin(pi*time/40)", 100 * sin(M_PI * time / 40));
FORMULA(swing, "10 + 5*cos(2*time)", 10 + 5 * cos(2 * time));
FORMULA(ramp, "time^2/3", pow(time, 2) / 3);
FORMULA(fade, "8*exp(-time)", 8 * exp(-time));
FORMULA(pulse, "piecewise(6000, time > 41.3 && time < 41.31, 0)", time > 41.3 && time < 41.31 ? 6000 : 0);
FORMULA(on_at_1, "piecewise(7, time >= 1, 2)", time >= 1 ? 7 : 2);
FORMULA(on_after_1, "piecewise(7, time > 1, 2)", time > 1 ? 7 : 2);
FORMULA(on_after_0, "piecewise(7, time > 0, 2)", time > 0 ? 7 : 2);

/* The published value is 0.08 m along the bar, at 32 s. */
Test(conduction_time, nafems_t3)
{
    const part bar = {uniform_grid((extent){200, 1}, 35),
                      .capacity = wm_real(7200 * 440.5),
                      .spacing = {0.1 / 200},
                      .sides = {[LEFT] = HELD(0), [RIGHT] = HELD(0, .formula = &wave)},
                      .times = LIST(32),
                      .initial = wm_real(0),
                      .tolerance = 1e-6};
    const double *field = reals(solve(cpu(), "conduction", request_for(&bar)), "field");
    cr_assert_float_eq((field[159] + field[160]) / 2, 36.60, 0.01);
}

/* In an insulated box these are exact on the grid. The finest is gone at once, and must stay so. */
static double cosines(size_t cell, double time)
{
    static const double waves[][3] = {{1, 0, 0}, {0, 2, 1}, {6, 3, 2}}, sizes[] = {7, 4, 3}, steps[] = {0.1, 0.2, 0.5};
    const size_t at[] = {cell % 7, cell / 7 % 4, cell / 28};
    double sum = 0;
    for (size_t i = 0; i < WM_COUNT(waves); i++) {
        double mode = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double angle = M_PI * waves[i][axis] / sizes[axis];
            const double rate = 3.0 / 8 * pow(2 * sin(angle / 2) / steps[axis], 2);
            mode *= cos(angle * ((double)at[axis] + 0.5)) * exp(-rate * time);
        }
        sum += mode;
    }
    return sum;
}

Test(conduction_time, cosines_decay_at_their_own_rates)
{
    enum { CELLS = 7 * 4 * 3, SAMPLES = 5 };
    const extent size = {7, 4, 3};
    for (int digits = 2; digits <= 8; digits += 3) {
        const double offset = digits == 5 ? 1e6 : 0;
        const part box = {uniform_grid(size, 3),
                          .capacity = wm_real(8),
                          .spacing = {0.1, 0.2, 0.5},
                          .times = LIST(0, 0.01, 0.05, 0.4, 900),
                          .initial = uniform_grid(size, 0),
                          .tolerance = pow(10, -digits),
                          .spares_emulator = true};
        answer exact = {true, memset(zeros(CELLS), true, CELLS), .history = zeros(SAMPLES * CELLS),
                        .flows = zeros(SIDES), .range = 3};
        for (size_t i = 0; i < SAMPLES * CELLS; i++)
            exact.history[i] = offset + cosines(i % CELLS, cells_of(box.times)[i / CELLS]);
        memcpy(cells_of(box.initial), exact.history, CELLS * sizeof(double));
        exact.field = exact.history + (SAMPLES - 1) * CELLS;
        check_part(&box, &exact, formatted("tolerance %g", box.tolerance));
    }
}

Test(conduction_time, everything_may_change_in_time)
{
    for (int rank = 2; rank <= 3; rank++) {
        const extent size = rank == 2 ? (extent){9, 6} : (extent){5, 4, 3};
        const part p = {patches(size, LIST(0.1, 0.3, 0.4, 0.1), 1),
                        MATERIALS(HELD(0, .formula = &swing), SOLID(40, .capacity = 0.1),
                                  LAYERED(0.2, 1, 0.5, .capacity = 3, .formula = &fade),
                                  SOLID(0, .capacity = 2, .amount = 1.5), FLUID(4, 0, .formula = &ramp)),
                        .spacing = {0.25, 0.3, 0.2},
                        .sides = {[LEFT] = HELD(0, .formula = &ramp),
                                  [TOP] = FLUX(0, .formula = &fade),
                                  [RIGHT] = FLUID(2, 0, .formula = &swing)},
                        .times = LIST(0, 0.5, 2),
                        .initial = random_grid(size, 0, 9, 2),
                        .tolerance = rank == 2 ? 1e-6 : 1e-4,
                        .flux = true,
                        .spares_emulator = true};
        CHECK_PART(p);
    }
}

/* It has enough cells for several levels, and steps short and long enough to use few of those and all. */
Test(conduction_time, arrays_of_everything_on_periodic_axes)
{
    const extent size = {3, 45};
    const part p = {painted(patches(size, LIST(0.1, 0.5), 3), LIST(0, 1, 1e4)),
                    .source = random_grid(size, 0, 0.01, 4),
                    .capacity = random_grid(size, 0.1, 10, 5),
                    .sides = {[LEFT] = PERIODIC, [TOP] = PERIODIC},
                    .times = LIST(0.5, 200),
                    .initial = random_grid(size, 0, 1, 6),
                    .flux = true,
                    .spares_emulator = true};
    CHECK_PART(p);
}

/* As in gravel among clay. Multigrid takes a hundred times as long if a node has cells of both. */
Test(conduction_time, islands_that_conduct_well_and_store_little)
{
    const part p = {patches((extent){12, 10}, LIST(0.7), 1),
                    MATERIALS(SOLID(1, .capacity = 1000), SOLID(1e6, .capacity = 1)),
                    .sides = {HELD(1)},
                    .times = LIST(0, 1000),
                    .initial = wm_real(0),
                    .spares_emulator = true};
    const int64_t iterations = iterations_of(CHECK_PART(p));
    cr_assert_lt(iterations, 1500, "%d", (int)iterations);
}

/* The emulator can afford this one's few steps at the usual tolerance. Its wrap is odd, so it uses a level of nodes. */
Test(conduction_time, a_brief_and_gentle_job)
{
    const extent size = {5, 4, 3};
    const part p = {patches(size, LIST(0.1, 0.4), 1),
                    MATERIALS(HELD(0, .formula = &swing), SOLID(2, .capacity = 3, .formula = &fade),
                              LAYERED(1, 0.5, 2, .capacity = 1)),
                    .sides = {[LEFT] = FLUID(2, 0, .formula = &ramp), [TOP] = FLUX(5), [FRONT] = PERIODIC},
                    .times = LIST(0, 0.004, 0.01),
                    .initial = random_grid(size, 0, 9, 2),
                    .flux = true};
    CHECK_PART(p);
}

Test(conduction_time, a_short_pulse_is_not_stepped_over)
{
    part p = {uniform_grid((extent){4, 3}, 0), MATERIALS(SOLID(1, .capacity = 5, .formula = &pulse)),
              .times = LIST(0, 41, 42, 100),   .initial = wm_real(20),
              .jumps = LIST(41.3, 41.31),      .spares_emulator = true};
    cr_assert_float_eq(reals(CHECK_PART(p), "field")[5], 32, 0.012);

    p.materials = &SOLID(1, .capacity = 50);
    const medium kinds[] = {HELD(0, .formula = &pulse), FLUX(0, .formula = &pulse), FLUID(2, 0, .formula = &pulse)};
    for (size_t i = 0; i < WM_COUNT(kinds); i++) {
        p.sides[LEFT] = kinds[i];
        check_part(&p, NULL, formatted("kind %zu", i));
    }
}

/* Held cells and the flows show the formula's value at that very time. */
Test(conduction_time, a_jump_may_be_at_the_start_at_a_sample_or_at_the_end)
{
    const formula *const formulas[] = {&on_at_1, &on_after_1, &on_after_0};
    for (size_t i = 0; i < 2 * WM_COUNT(formulas); i++) {
        const part p = {matrix((const double[]){0, 1, 1, 1, 1, 1}, 2, 3),
                        MATERIALS(HELD(0, .formula = formulas[i / 2]), SOLID(1, .capacity = 1)),
                        .sides = {[RIGHT] = FLUID(1, 0)},
                        .times = i % 2 ? LIST(0, 1, 1.5) : LIST(0, 1),
                        .initial = wm_real(0),
                        .spares_emulator = true};
        check_part(&p, NULL, formatted("%s, case %zu", formulas[i / 2]->text, i));
    }
}

Test(conduction_time, times_may_repeat_or_be_only_0)
{
    const extent size = {4, 3};
    part p = {patches(size, LIST(0.2), 7),
              MATERIALS(HELD(0, .formula = &swing), SOLID(1, .capacity = 1)),
              .sides = {[TOP] = FLUX(3)},
              .times = LIST(0),
              .initial = random_grid(size, 0, 1, 8),
              .flux = true};
    CHECK_PART(p);
    p.spares_emulator = true;
    p.times = LIST(0, 0);
    CHECK_PART(p);
    p.times = LIST(0, 0, 1e-9, 0.3, 0.3, 0.3, 1, 1);
    CHECK_PART(p);
}

Test(conduction_time, nothing_may_change_or_be_solid)
{
    const part still = {random_grid((extent){5, 4}, 1, 9, 9), .capacity = wm_real(1), .sides = {HELD(0.1)},
                        .times = LIST(1e6), .initial = wm_real(0.1)};
    cr_assert_eq(flow_from(CHECK_PART(still), "left"), 0);
    const part held = {uniform_grid((extent){2, 2}, 0), MATERIALS(HELD(0, .formula = &ramp)), .times = LIST(0, 3),
                       .initial = wm_real(0)};
    CHECK_PART(held);
}

/* The slowest mode decays as exp(-time / 10), to a ten-thousandth. Its flow must still be right to a share of itself.
 */
Test(conduction_time, flows_after_a_long_decay)
{
    part slab = {uniform_grid((extent){5, 2}, 1), .capacity = wm_real(1),  .sides = {[LEFT] = HELD(20)},
                 .times = LIST(0, 30, 60, 90),    .initial = wm_real(500), .spares_emulator = true};
    const double flow = flow_from(CHECK_PART(slab), "left");
    cr_assert(flow < -0.01 && flow > -0.1, "%g", flow);

    slab.sides[RIGHT] = FLUID(1e-3, 30);
    slab.times = LIST(1e12);
    CHECK_PART(slab);
}

/* An insulated part keeps all that a flux brings, which is the formula's integral. */
Test(conduction_time, a_flux_may_be_very_brief_or_start_from_a_spike)
{
    const struct {
        formula flux;
        double integral;
    } cases[] = {{{"1e8*exp(-1e8*time)"}, 1},
                 {{"piecewise(1e9*exp(1e9*(1 - time)), time > 1, 0)"}, 1},
                 {{"piecewise(1e15, time < 1e-15, 0) + sin(9*time)"}, 1 + (1 - cos(18)) / 9},
                 {{"1/sqrt(time + 1e-20)"}, 2 * sqrt(2)}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const part p = {uniform_grid((extent){2, 1}, 1), .capacity = wm_real(1),
                        .sides = {FLUX(0, .formula = &cases[i].flux)}, .times = LIST(2), .initial = wm_real(0)};
        const double *field = reals(solve(cpu(), "conduction", request_for(&p)), "field");
        cr_assert_float_eq((field[0] + field[1]) / cases[i].integral, 1, 5e-4, "%s", cases[i].flux.text);
        assert_resumes(cpu(), "conduction", request_for(&p), 7, 10);
    }
}

/* Each gives up at once, and says where. */
Test(conduction_time, a_formula_that_blows_up_is_a_failure)
{
    static const struct {
        formula blowing_up;
        wm_status status;
        const char *field, *words;
    } cases[] = {{{"1/(1 - time)"}, WM_NOT_CONVERGED, "tolerance", "at time 0.9999"},
                 {{"1/(1 - time)^2"}, WM_NOT_CONVERGED, "tolerance", "at time 0.9999"},
                 {{"tan(time)"}, WM_NOT_CONVERGED, "tolerance", "at time 1.5707"},
                 {{"sqrt(1 - time)"}, WM_INVALID_INPUT, "sides", "held of left has no value at time 1"},
                 {{"1/time"}, WM_INVALID_INPUT, "sides", "held of left is infinite"},
                 {{"exp(1000*time)"}, WM_INVALID_INPUT, "sides", "held of left is infinite"}};
    device impatient = *cpu();
    impatient.cancels_after = 200000;
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const part p = {uniform_grid((extent){3, 2}, 1), .capacity = wm_real(1),
                        .sides = {HELD(0, .formula = &cases[i].blowing_up)}, .times = LIST(2), .initial = wm_real(0)};
        assert_fails(&impatient, "conduction", request_for(&p), cases[i].status, cases[i].field, cases[i].words);
    }
}

Test(conduction_time, it_resumes_after_any_step)
{
    const extent size = {12, 9};
    const part p = {
        patches(size, LIST(0.1, 0.5), 10),
        MATERIALS(HELD(0, .formula = &on_at_1), SOLID(1, .capacity = 1, .formula = &fade), SOLID(100, .capacity = 2)),
        .sides = {[LEFT] = PERIODIC, [TOP] = FLUID(1, 0, .formula = &swing)},
        .times = LIST(0, 0.5, 1, 3),
        .initial = random_grid(size, 0, 1, 11),
        .tolerance = 1e-3,
        .flux = true};
    const part brief = {uniform_grid((extent){4, 3}, 1), .capacity = wm_real(1), .sides = {FLUX(1)},
                        .times = LIST(0, 0.001, 0.003),  .initial = wm_real(0),  .tolerance = 1e-1};
    assert_resumes(devices(), "conduction", request_for(&p), 1, 50);
    FOR_EACH_DEVICE (d)
        if (d->stream)
            assert_resumes(d, "conduction", request_for(&brief), 5, 2);
}
