/* A run of `nbody` that has not kept its energy fails. */
#include "tests/support/solve.h"

#include <math.h>

TestSuite(nbody_energy, .timeout = 300);

static const char *const methods[] = {"direct", "barnes_hut"};

/* Two unit masses at x = 1 and its mirror image through the origin, moving across at `speed`. */
static double reference_error(double speed, double dt, int steps)
{
    double x[] = {1, 0}, v[] = {0, speed};
    for (int kick = 0; kick < 2 * steps; kick++) {
        const double cube = pow(x[0] * x[0] + x[1] * x[1], 1.5);
        for (int axis = 0; axis < 2; axis++) {
            v[axis] -= dt / 2 * x[axis] / (4 * cube);
            x[axis] += kick % 2 ? 0 : dt * v[axis];
        }
    }
    const double energy = v[0] * v[0] + v[1] * v[1] - 0.5 / sqrt(x[0] * x[0] + x[1] * x[1]);
    return fabs(energy - (speed * speed - 0.5)) / (speed * speed + 0.5);
}

#define PAIR(speed, dt, steps)                                                                      \
    {"positions", matrix((const double[]){-1, 0, 1, 0}, 2, 2)},                                     \
        {"velocities", matrix((const double[]){0, -(speed), 0, speed}, 2, 2)}, {"dt", wm_real(dt)}, \
    {                                                                                               \
        "steps", wm_integer(steps)                                                                  \
    }

Test(nbody_energy, a_close_encounter_fails_with_advice_that_works)
{
    cr_assert_gt(reference_error(0.03, 0.01, 300), 1);
    FOR_EACH_DEVICE (d) {
        assert_fails(d, "nbody", FIELDS(PAIR(0.03, 0.01, 300)), WM_DIVERGED, "", "smaller dt, or some softening");
        cr_assert_str_empty(warnings_of(solve(d, "nbody", FIELDS(PAIR(0.03, 0.01, 300), {"softening", wm_real(0.2)}))));
    }
}

Test(nbody_energy, the_share_is_a_tenth_unless_it_is_given)
{
    const double small = reference_error(0.3, 0.6, 3), large = reference_error(0.3, 1, 3);
    cr_assert(small < 0.1 && large > 0.1);
    for (int m = 0; m < 2; m++) {
        const struct wm_entry method = {"method", wm_text(methods[m])};
        FOR_EACH_DEVICE (d) {
            solve(d, "nbody", FIELDS(PAIR(0.3, 0.6, 3), method));
            solve(d, "nbody", FIELDS(PAIR(0.3, 1, 3), method, {"max_energy_error", wm_real(1.01 * large)}));
            assert_fails(d, "nbody", FIELDS(PAIR(0.3, 1, 3), method), WM_DIVERGED, "", "allows 0.1;");
            assert_fails(d, "nbody", FIELDS(PAIR(0.3, 0.6, 3), method, {"max_energy_error", wm_real(0.99 * small)}),
                         WM_DIVERGED, "", "max_energy_error");
        }
    }
}

Test(nbody_energy, a_total_of_zero_is_no_reason_to_fail)
{
    const wm_record *got = solve(cpu(), "nbody", FIELDS(PAIR(sqrt(0.5), 0.05, 100)));
    cr_assert(fabs(output(got, "initial_energy")->real) < 1e-15 && fabs(output(got, "energy")->real) > 1e-9);
}

Test(nbody_energy, a_job_stored_before_the_field_existed_gets_its_default)
{
    cr_assert_str_empty(warnings_of(solve_stored("nbody", FIELDS(PAIR(0.3, 0.6, 3)), FIELDS({"theta", wm_real(0.5)}))));
}

/* The direct sum shows that the steps keep the energy within the share, so only the tree's error breaks it. */
Test(nbody_energy, the_trees_own_error_warns_and_does_not_fail)
{
    const struct wm_entry positions = {"positions", matrix(noise(1800, 1), 600, 3)}, g = {"g", wm_real(1e-6)},
                          velocities = {"velocities", matrix(noise(1800, 2), 600, 3)}, dt = {"dt", wm_real(0.004)},
                          steps = {"steps", wm_integer(12)}, softening = {"softening", wm_real(0.1)},
                          share = {"max_energy_error", wm_real(1e-10)};
    cr_assert_str_empty(
        warnings_of(solve(cpu(), "nbody", FIELDS(positions, g, velocities, dt, steps, softening, share))));
    FOR_EACH_DEVICE (d)
        cr_assert_str_eq(warnings_of(solve(d, "nbody",
                                           FIELDS(positions, g, velocities, dt, steps, softening, share,
                                                  {"method", wm_text("barnes_hut")}, {"theta", wm_real(1)}))),
                         "no_effect max_energy_error", "%s", d->name);
}
