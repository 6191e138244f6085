#include "tests/support/solve.h"

#include <math.h>

TestSuite(cavity, .timeout = 300);

enum { POTENTIAL = -1 };

typedef struct {
    size_t side;
    double *p, *z;
    double reynolds, scale, first_size, residual;
} box;

static void set_walls(const box *b)
{
    const size_t n = b->side, last = n - 1;
    for (size_t k = 1; k < last && b->reynolds != POTENTIAL; k++) {
        b->z[k] = 2 * (b->p[n + k] - b->p[k]);
        b->z[last * n + k] = 2 * (b->p[(last - 1) * n + k] - b->p[last * n + k]);
        b->z[k * n] = 2 * (b->p[k * n + 1] - b->p[k * n]);
        b->z[k * n + last] = 2 * (b->p[k * n + last - 1] - b->p[k * n + last]);
    }
}

static box start_box(int scale, double reynolds)
{
    const size_t n = 32 * (size_t)scale + 2;
    box b = {n, zeros(n * n), zeros(n * n), reynolds, scale};
    for (size_t k = 1; k < n - 1; k++) {
        b.p[k] = fmin(fmax((double)k - 10 * scale, 0), 5 * scale);
        b.p[k * n + n - 1] = fmin(fmax(20 * scale - (double)k, 0), 5 * scale);
    }
    set_walls(&b);
    for (size_t i = 0; i < n * n; i++)
        b.first_size = hypot(b.first_size, hypot(b.p[i], b.z[i]));
    return b;
}

static void step(box *b)
{
    const size_t n = b->side;
    const double *p = copy_of(b->p, n * n), *z = copy_of(b->z, n * n), r = fmax(b->reynolds, 0) / b->scale;
    double sum = 0;
    for (size_t y = 1; y < n - 1; y++) {
        for (size_t i = y * n + 1; i < y * n + n - 1; i++) {
            const double carried =
                (p[i + n] - p[i - n]) * (z[i + 1] - z[i - 1]) - (p[i + 1] - p[i - 1]) * (z[i + n] - z[i - n]);
            b->p[i] = (p[i - 1] + p[i + 1] + p[i - n] + p[i + n] - z[i]) / 4;
            b->z[i] = (z[i - 1] + z[i + 1] + z[i - n] + z[i + n]) / 4 - r / 16 * carried;
            sum += pow(b->p[i] - p[i], 2) + pow(b->z[i] - z[i], 2);
        }
    }
    set_walls(b);
    b->residual = sqrt(sum) / b->first_size;
}

static void assert_is_box(const device *on, const box *b, int iterations, int max_iterations, double tolerance)
{
    const wm_record *got =
        solve(on, "cavity",
              FIELDS({"geometry", wm_text("box")}, {"scale", wm_real(b->scale)},
                     {"reynolds", b->reynolds == POTENTIAL ? (wm_value){0} : wm_real(b->reynolds)},
                     {"max_iterations", wm_integer(max_iterations)}, {"tolerance", wm_real(tolerance)}));
    cr_assert_eq(output(got, "iterations")->integer, iterations, "%s", on->name);
    cr_assert_float_eq(output(got, "residual")->real / b->residual, 1, 1e-9, "%s", on->name);
    cr_assert_eq(output(got, "converged")->boolean, b->residual <= tolerance);

    const size_t n = b->side;
    const double *psi = reals(got, "psi"), *vorticity = reals(got, "vorticity"), *u = reals(got, "u"),
                 *v = reals(got, "v");
    double error = 0;
    for (size_t i = 0; i < n * n; i++) {
        const bool inside = i / n % (n - 1) != 0 && i % n % (n - 1) != 0;
        error = fmax(error, fabs(psi[i] - b->p[i]) + fabs(vorticity[i] + b->z[i]));
        error = fmax(error, fabs(u[i] - (inside ? (b->p[i + n] - b->p[i - n]) / 2 : 0)));
        error = fmax(error, fabs(v[i] - (inside ? (b->p[i - 1] - b->p[i + 1]) / 2 : 0)));
    }
    cr_assert_leq(error, 1e-12, "%s, scale %g, reynolds %g, %d iterations", on->name, b->scale, b->reynolds,
                  iterations);
}

Test(cavity, every_device_follows_the_plain_loop)
{
    static const int cases[][2] = {{1, 1}, {1, 2}, {1, 101}, {2, 37}, {5, 21}, {9, 12}, {13, 15}};
    static const double flows[] = {POTENTIAL, 0, 3};
    for (size_t i = 0; i < WM_COUNT(cases) * WM_COUNT(flows); i++) {
        const int iterations = cases[i / WM_COUNT(flows)][1];
        box b = start_box(cases[i / WM_COUNT(flows)][0], flows[i % WM_COUNT(flows)]);
        for (int k = 0; k < iterations; k++)
            step(&b);
        FOR_EACH_DEVICE (d)
            assert_is_box(d, &b, iterations, iterations, 0);
    }
}

/* Only here has the flow had time to reach the far walls of a grid of several strips and bands. */
Test(cavity, a_long_run_on_the_cpu_follows_the_plain_loop)
{
    box b = start_box(9, 2);
    for (int k = 0; k < 150; k++)
        step(&b);
    assert_is_box(cpu(), &b, 150, 150, 0);
}

Test(cavity, the_first_hundredth_step_within_the_tolerance_ends_the_run)
{
    box b = start_box(1, 2);
    int iterations = 0;
    do
        step(&b);
    while (++iterations % 100 != 0 || b.residual > 3e-4);
    cr_assert_gt(iterations, 100);
    FOR_EACH_DEVICE (d)
        assert_is_box(d, &b, iterations, 100000, 3e-4);
}

Test(cavity, a_flow_that_blows_up_fails_at_once_and_says_why)
{
    FOR_EACH_DEVICE (d)
        assert_fails(d, "cavity",
                     FIELDS({"geometry", wm_text("box")}, {"scale", wm_integer(1)}, {"reynolds", wm_real(50)},
                            {"max_iterations", wm_real(1e9)}, {"tolerance", wm_real(0)}),
                     WM_DIVERGED, "reynolds", "3.7");
}

Test(cavity, bad_input_names_its_field)
{
    assert_fails(cpu(), "cavity", FIELDS({"scale", wm_integer(1)}), WM_INVALID_INPUT, "geometry", "required");
    assert_fails(cpu(), "cavity", FIELDS({"geometry", wm_text("lid")}, {"scale", wm_integer(129)}), WM_INVALID_INPUT,
                 "scale", "at most 128");
    assert_fails(cpu(), "cavity", FIELDS({"geometry", wm_text("lid")}, {"reynolds", wm_real(3200)}), WM_INVALID_INPUT,
                 "reynolds", "at least 7");
}
