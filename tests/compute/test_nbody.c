#include "tests/support/solve.h"

#include <math.h>
#include <string.h>

TestSuite(nbody, .timeout = 300);

typedef struct {
    size_t count, axes;
    double *x, *masses;
    double g, softening;
} cloud;

/* Dense in the middle, and thin far out. */
static cloud cluster(size_t count, size_t axes, uint64_t seed)
{
    const cloud c = {count, axes, noise(count * axes, seed), noise(count, seed + 1), 1, 0};
    const double *shares = noise(count, seed + 2);
    for (size_t i = 0; i < count * axes; i++)
        c.x[i] = (c.x[i] - 0.5) * shares[i / axes] / (1.01 - shares[i / axes]);
    return c;
}

/* The reference. Gives the sum of the sizes of the acceleration's terms. */
static double field_at(cloud c, size_t i, long double *acceleration, long double *potential)
{
    long double sizes = *potential = acceleration[0] = acceleration[1] = acceleration[2] = 0;
    for (size_t j = 0; j < c.count; j++) {
        long double gap[3] = {0}, squared = 0;
        for (size_t k = 0; k < c.axes; k++) {
            gap[k] = (long double)c.x[j * c.axes + k] - c.x[i * c.axes + k];
            squared += gap[k] * gap[k];
        }
        const long double r = sqrtl(squared + (long double)c.softening * c.softening),
                          depth = j == i || r == 0 ? 0 : c.g * (c.masses[j] / r);
        for (size_t k = 0; depth > 0 && k < 3; k++)
            acceleration[k] += depth * gap[k] / (r * r);
        sizes += depth > 0 ? depth * sqrtl(squared) / (r * r) : 0;
        *potential -= depth;
    }
    return (double)sizes;
}

/* A negative theta asks for the direct sum. */
static void assert_field(cloud c, double theta, const char *name)
{
    long double(*exact)[4] = (void *)zeros(8 * c.count);
    double *sizes = zeros(c.count), *errors = zeros(c.count), *depth_errors = zeros(c.count);
    for (size_t i = 0; i < c.count; i++)
        sizes[i] = field_at(c, i, exact[i], &exact[i][3]);
    const void *first = NULL;
    FOR_EACH_DEVICE (d) {
        const wm_record *result =
            solve(d, "nbody",
                  FIELDS({"positions", matrix(c.x, c.count, c.axes)}, {"masses", vector(c.masses, c.count)},
                         {"g", wm_real(c.g)}, {"softening", wm_real(c.softening)},
                         {"method", wm_text(theta < 0 ? "direct" : "barnes_hut")}, {"theta", wm_real(fabs(theta))}));
        const double *a = reals(result, "accelerations"), *potential = reals(result, "potential");
        for (size_t i = 0; i < c.count; i++) {
            long double off = 0, size = 0;
            for (size_t k = 0; k < c.axes; k++) {
                off = hypotl(off, a[i * c.axes + k] - exact[i][k]);
                size = hypotl(size, exact[i][k]);
            }
            errors[i] = off == 0 ? 0 : (double)(off / (theta < 0 ? sizes[i] : size));
            depth_errors[i] = potential[i] == exact[i][3] ? 0 : (double)fabsl(potential[i] / exact[i][3] - 1);
        }
        wm_sort_reals(errors, c.count);
        wm_sort_reals(depth_errors, c.count);
        const size_t high = theta < 0 ? c.count - 1 : c.count * 99 / 100;
        const double square = theta * theta;
        cr_assert(theta < 0 ? errors[high] <= 1e-12 && depth_errors[high] <= 1e-12
                            : errors[c.count / 2] < 0.006 * square + 1e-5 && errors[high] < 0.05 * square + 1e-4 &&
                                  depth_errors[high] < 0.01 * square + 1e-5,
                  "%s, %s, %zu bodies, theta %g: %g, %g, %g", d->name, name, c.count, theta, errors[c.count / 2],
                  errors[high], depth_errors[high]);
        first = first ? first : a;
        cr_assert(d->stream || memcmp(first, (const void *)a, c.count * c.axes * sizeof *a) == 0, "%s, %s: other bits",
                  d->name, name);
    }
}

Test(nbody, both_methods_at_awkward_sizes)
{
    static const size_t counts[] = {1, 2, 3, 5, 13, 33, 97, 256, 257, 771};
    for (size_t i = 0; i < WM_COUNT(counts); i++) {
        cloud c = cluster(counts[i], 2 + i % 2, i);
        c.softening = i % 3 ? 0 : 0.05;
        assert_field(c, -1, "plain");
        assert_field(c, 0.4, "plain");
    }
}

Test(nbody, the_trees_error_follows_theta)
{
    static const double thetas[] = {0, 0.03, 0.2, 1};
    for (size_t i = 0; i < WM_COUNT(thetas); i++)
        assert_field(cluster(1500, 3, 7), thetas[i], "plain");
}

/* In a plane the forces from all sides nearly cancel, and the errors of flat cells do not. */
Test(nbody, an_even_sheet_keeps_the_promised_error)
{
    assert_field((cloud){3000, 2, noise(6000, 1), noise(3000, 2), 1, 0}, 1, "sheet");
}

static const char *const hardships[] = {"far from the origin", "tiny",     "huge",      "outliers", "binaries", "heaps",
                                        "soft heaps",          "massless", "in a line", "halving"};

static void make_hard(cloud *c, size_t hardship)
{
    for (size_t i = 0; i < 3 * c->count; i++) {
        const size_t body = i / 3;
        const double x = c->x[i], partner = c->x[i - 3 * (body % 2)], heap = body < 300 ? c->x[i % 3] : x;
        const double choices[] = {
            x + 1e8, x * 1e-120, x * 1e150,     body < 2 ? -1e40 * x : x, partner + 1e-11 * (double)(i % 6), heap,
            heap,    x,          i % 3 ? 0 : x, ldexp(x, -(int)body / 2)};
        c->x[i] = choices[hardship];
        c->masses[body] *= hardship == 7 ? c->x[3 * body] > 0 : hardship == 2 ? 1e40 : 1;
    }
    c->g = hardship == 1 ? 1e-100 : 1;
    c->softening = hardship == 6 ? 0.01 : 0;
}

Test(nbody, hard_clouds)
{
    for (size_t hardship = 0; hardship < WM_COUNT(hardships); hardship++) {
        cloud c = cluster(600, 3, 11);
        make_hard(&c, hardship);
        assert_field(c, -1, hardships[hardship]);
        assert_field(c, 0.5, hardships[hardship]);
    }
}

/* Seen from the innermost bodies, the outer ones are too far for float32, and powers of their gaps overflow float64. */
Test(nbody, bodies_over_a_hundred_decades)
{
    const cloud c = {1500, 3, noise(4500, 3), noise(1500, 4), 1, 0};
    for (size_t i = 0; i < 3 * c.count; i++)
        c.x[i] = (c.x[i] - 0.5) * pow(10, 47 - floor((double)i / 3) * 94 / (double)c.count);
    assert_field(c, 0.5, "decades");
}

/* A massless cloud's field is all from three heavy bodies far off. Its tide is a few millionths of that. */
Test(nbody, a_small_cloud_feels_the_tide_of_distant_bodies)
{
    const cloud c = {203, 3, noise(609, 5), zeros(203), 1, 0};
    for (size_t i = 0; i < 9; i++) {
        c.x[600 + i] = (c.x[600 + i] - 0.3) * 1e6;
        c.masses[200 + i / 3] = 1;
    }
    const wm_record *result =
        solve(cpu(), "nbody",
              FIELDS({"positions", matrix(c.x, c.count, 3)}, {"masses", vector(c.masses, c.count)}, {"g", wm_real(1)},
                     {"method", wm_text("barnes_hut")}, {"theta", wm_real(0.05)}));
    for (size_t i = 0; i < 200; i++) {
        long double exact[3], potential;
        const double size = field_at(c, i, exact, &potential);
        for (size_t k = 0; k < 3; k++)
            cr_assert_float_eq(reals(result, "accelerations")[3 * i + k], (double)exact[k], 1e-9 * size);
        cr_assert_float_eq(reals(result, "potential")[i], (double)potential, -1e-9 * (double)potential);
    }
}

Test(nbody, steps_are_kick_drift_kick_and_frames_are_kept)
{
    enum { COUNT = 110, STEPS = 5, VALUES = 3 * COUNT };
    const double dt = -0.01, *start_v = noise(VALUES, 3);
    cloud c = cluster(COUNT, 3, 5);
    c.softening = 0.1;
    const double *start = copy_of(c.x, VALUES);
    double *v = copy_of(start_v, VALUES), *frames = zeros(3 * VALUES), energies[STEPS + 1] = {0};
    for (size_t step = 0; step <= STEPS; step++) {
        if (step % 2 == 0)
            memcpy(frames + step / 2 * VALUES, c.x, VALUES * sizeof *frames);
        for (size_t i = 0; i < COUNT; i++) {
            long double a[3], potential = 0;
            field_at(c, i, a, &potential);
            for (size_t k = 0; k < 3; k++) {
                v[3 * i + k] += step > 0 ? (double)a[k] * dt / 2 : 0;
                energies[step] += c.masses[i] * (v[3 * i + k] * v[3 * i + k] + (double)potential / 3) / 2;
                v[3 * i + k] += step < STEPS ? (double)a[k] * dt / 2 : 0;
            }
        }
        for (size_t i = 0; step < STEPS && i < VALUES; i++)
            c.x[i] += v[i] * dt;
    }
    for (int tree = 0; tree < 2; tree++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *r =
                solve(d, "nbody",
                      FIELDS({"positions", matrix(start, COUNT, 3)}, {"velocities", matrix(start_v, COUNT, 3)},
                             {"masses", vector(c.masses, COUNT)}, {"softening", wm_real(0.1)}, {"dt", wm_real(dt)},
                             {"steps", wm_integer(STEPS)}, {"save_every", wm_integer(2)}, {"theta", wm_real(0.05)},
                             {"method", wm_text(tree ? "barnes_hut" : "auto")}));
            const double slack = tree ? 1e-4 : 1e-12, size = fabs(energies[0]);
            cr_assert(output(r, "positions")->main && output(r, "trajectory")->array.shape[0] == 3);
            cr_assert(worst_error(&output(r, "positions")->array, c.x) < slack &&
                      worst_error(&output(r, "velocities")->array, v) < slack);
            cr_assert_lt(worst_error(&output(r, "trajectory")->array, frames), slack);
            cr_assert_lt(
                worst_error(&output(r, "energies")->array, (const double[]){energies[0], energies[2], energies[4]}),
                slack * size);
            cr_assert_float_eq(output(r, "initial_energy")->real, energies[0], slack * size);
            cr_assert_float_eq(output(r, "energy")->real, energies[STEPS], slack * size);
        }
    }
}

Test(nbody, overflow_and_bad_input)
{
    const wm_value two = matrix((const double[]){0, 0, 1, 0}, 2, 2),
                   fast = matrix((const double[]){1e150, 0, 0, 0}, 2, 2);
    for (int tree = 0; tree < 2; tree++)
        FOR_EACH_DEVICE (d)
            assert_fails(d, "nbody",
                         FIELDS({"positions", two}, {"velocities", fast}, {"dt", wm_real(1e200)},
                                {"steps", wm_integer(1000000000)}, {"method", wm_text(tree ? "barnes_hut" : "direct")}),
                         WM_DIVERGED, "", "a position overflowed");
    assert_fails(cpu(), "nbody", FIELDS({"positions", matrix(zeros(4), 1, 4)}), WM_INVALID_INPUT, "positions",
                 "2 or 3 columns");
    assert_fails(cpu(), "nbody", FIELDS({"positions", two}, {"masses", vector(zeros(3), 3)}), WM_INVALID_INPUT,
                 "masses", "each of the 2 bodies, not 3");
    assert_fails(cpu(), "nbody", FIELDS({"positions", two}, {"velocities", matrix(zeros(6), 2, 3)}), WM_INVALID_INPUT,
                 "velocities", "2 by 2");
    assert_fails(cpu(), "nbody", FIELDS({"positions", two}, {"steps", wm_integer(1)}), WM_INVALID_INPUT, "dt",
                 "is required");
    assert_fails(cpu(), "nbody", FIELDS({"positions", two}, {"dt", wm_real(0)}), WM_INVALID_INPUT, "dt", "not be 0");
}
