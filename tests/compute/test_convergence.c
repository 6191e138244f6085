/* An iterative solver that succeeds has the answer, unless a limit in the request stopped it, and then it warns. */
#include "compute/grid/limits.h"
#include "compute/problems/cavity/lid.h"
#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <string.h>

TestSuite(convergence, .timeout = 300);

static const char *const methods[] = {"multigrid", "jacobi"};

/* Zero on the edge. The five-point formula only scales a product of sines, so `shape` is the exact answer. */
typedef struct {
    size_t rows, columns;
    double *shape, *source;
} hill;

static hill make_hill(size_t rows, size_t columns, double height)
{
    const hill h = {rows, columns, zeros(rows * columns), zeros(rows * columns)};
    const double down = M_PI / (double)(rows - 1), across = M_PI / (double)(columns - 1);
    for (size_t y = 1; y < rows - 1; y++) {
        for (size_t x = 1; x < columns - 1; x++) {
            h.shape[y * columns + x] = height * sin(down * (double)y) * sin(across * (double)x);
            h.source[y * columns + x] =
                4 * (pow(sin(down / 2), 2) + pow(sin(across / 2), 2)) * h.shape[y * columns + x];
        }
    }
    return h;
}

static wm_value source_of(hill h)
{
    return matrix(h.source, h.rows, h.columns);
}

/* The edge at `offset`, and the free cells at `guess`. */
static wm_value level_grid(hill h, double offset, double guess)
{
    double *grid = zeros(h.rows * h.columns);
    for (size_t i = 0; i < h.rows * h.columns; i++)
        grid[i] = h.shape[i] == 0 ? offset : guess;
    return matrix(grid, h.rows, h.columns);
}

static double error_of(const wm_record *got, hill h, double offset)
{
    double worst = 0;
    for (size_t i = 0; i < h.rows * h.columns; i++)
        worst = fmax(worst, fabs(reals(got, "grid")[i] - offset - h.shape[i]));
    return worst;
}

static void assert_converged(const wm_record *got)
{
    cr_assert(output(got, "converged")->boolean);
    cr_assert_str_empty(warnings_of(got));
}

static void assert_warned(const wm_record *got, const char *warnings)
{
    cr_assert_not(output(got, "converged")->boolean);
    cr_assert_str_eq(warnings_of(got), warnings);
}

Test(convergence, an_offset_moves_the_answer_and_does_not_hide_a_weak_source)
{
    static const double offsets[] = {0, 300, -101325, 1e9};
    const hill h = make_hill(13, 17, 1e-3);
    for (size_t i = 0; i < 4 * WM_COUNT(offsets); i++) {
        const double offset = offsets[i / 4], roundings = i % 2 ? 13 * 17 : 4;
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve(d, "poisson",
                                         FIELDS({"grid", level_grid(h, offset, i & 2 ? offset : 0)},
                                                {"source", source_of(h)}, {"method", wm_text(methods[i % 2])}));
            assert_converged(got);
            cr_assert_leq(error_of(got, h, offset), 5e-7 * 1e-3 + roundings * DBL_EPSILON * fabs(offset),
                          "%s, %s, offset %g", d->name, methods[i % 2], offset);
        }
    }
}

/* The grid is large enough for its range to be sampled, and for rounding to drown the norm of a smooth error. */
Test(convergence, multigrid_is_right_to_rounding_on_a_large_grid_and_no_slower_for_an_offset)
{
    const hill h = make_hill(150, 201, 1);
    FOR_EACH_DEVICE (d) {
        const int64_t plain = output(solve(d, "poisson", FIELDS({"source", source_of(h)})), "iterations")->integer;
        for (int huge = 0; huge < 2; huge++) {
            const double offset = huge ? 1e12 : 1e5;
            const wm_record *got =
                solve(d, "poisson", FIELDS({"grid", level_grid(h, offset, offset)}, {"source", source_of(h)}));
            assert_converged(got);
            cr_assert_leq(error_of(got, h, offset), 5e-7 + 4 * DBL_EPSILON * offset, "%s", d->name);
            cr_assert_leq(output(got, "iterations")->integer, plain, "%s", d->name);
        }
    }
}

Test(convergence, a_small_residual_at_the_cap_is_not_taken_for_the_answer)
{
    const hill h = make_hill(33, 33, 1e-3);
    for (int method = 0; method < 2; method++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve(d, "poisson",
                      FIELDS({"grid", level_grid(h, 101325, 101325)}, {"source", source_of(h)},
                             {"method", wm_text(methods[method])}, {"max_iterations", wm_integer(1)}));
            cr_assert(output(got, "residual")->real < 1e-8 && error_of(got, h, 101325) > 1e-6 * 1e-3);
            assert_warned(got, "not_converged max_iterations");
        }
    }
}

/* Release 0.1.0 filled in a cap of 100000. A lower one stands for it here, to keep the runs short. */
Test(convergence, a_cap_that_the_request_did_not_give_is_ignored)
{
    const struct wm_entry cap = {"max_iterations", wm_integer(100)};
    const hill h = make_hill(20, 20, 1);
    const wm_record *got = solve_stored("poisson", FIELDS({"source", source_of(h)}, {"method", wm_text("jacobi")}),
                                        FIELDS(cap, {"tolerance", wm_real(1e-8)}, {"spacing", wm_real(1)}));
    assert_converged(got);
    cr_assert_leq(error_of(got, h, 0), 5e-7);
    assert_converged(solve_stored("cavity", FIELDS({"geometry", wm_text("box")}, {"scale", wm_integer(1)}),
                                  FIELDS(cap, {"tolerance", wm_real(1e-10)})));
}

Test(convergence, jacobi_goes_on_for_as_long_as_the_answer_takes)
{
    const hill h = make_hill(170, 170, 1);
    const wm_record *got = solve(cpu(), "poisson", FIELDS({"source", source_of(h)}, {"method", wm_text("jacobi")}));
    assert_converged(got);
    cr_assert_gt(output(got, "iterations")->integer, 100000);
    cr_assert_leq(error_of(got, h, 0), 5e-7);
}

Test(convergence, a_rod_whose_residual_only_rounding_holds_up_succeeds)
{
    enum { LENGTH = 60001, CELLS = 3 * LENGTH };
    double *source = zeros(CELLS), *parabola = zeros(CELLS);
    for (int i = 0; i < CELLS; i++) {
        const double x = i % LENGTH / (LENGTH - 1.0);
        source[i] = 0.7;
        parabola[i] = 0.35 * x * (1 - x);
    }
    const struct wm_entry rod = {"source", matrix(source, 3, LENGTH)}, sides = {"insulated", wm_text("top,bottom")},
                          spacing = {"spacing", wm_real(1 / (LENGTH - 1.0))};
    const wm_record *got = solve(cpu(), "poisson", FIELDS(rod, sides, spacing));
    assert_converged(got);
    cr_assert_gt(output(got, "residual")->real, 1e-8);
    cr_assert_leq(worst_error(&output(got, "grid")->array, parabola), 5e-7 * 0.35 / 4);
    assert_warned(solve(cpu(), "poisson", FIELDS(rod, sides, spacing, {"tolerance", wm_real(1e-8)})),
                  "not_converged tolerance");
}

/* From a rough guess, Jacobi's iterates end by alternating between two grids, so the residual never becomes 0. */
Test(convergence, a_tolerance_out_of_reach_ends_at_the_answer_with_a_warning)
{
    const struct wm_entry tolerance = {"tolerance", wm_real(1e-30)};
    const hill h = make_hill(12, 15, 1);
    double *guess = zeros(h.rows * h.columns);
    for (size_t i = 0; i < h.rows * h.columns; i++)
        guess[i] = h.shape[i] == 0 ? 0 : i % 2 ? 5 : -5;
    FOR_EACH_DEVICE (d) {
        for (int method = 0; method < 2; method++) {
            const wm_record *got = solve(d, "poisson",
                                         FIELDS({"grid", matrix(guess, h.rows, h.columns)}, {"source", source_of(h)},
                                                {"method", wm_text(methods[method])}, tolerance));
            assert_warned(got, "not_converged tolerance");
            cr_assert_leq(error_of(got, h, 0), 1e-13, "%s, %s", d->name, methods[method]);
        }
        assert_warned(solve(d, "cavity", FIELDS({"geometry", wm_text("lid")}, {"scale", wm_integer(1)}, tolerance)),
                      "not_converged tolerance");
    }
    const wm_record *box =
        solve(cpu(), "cavity",
              FIELDS({"geometry", wm_text("box")}, {"scale", wm_integer(2)}, {"reynolds", wm_real(2)}, tolerance));
    assert_warned(box, "not_converged tolerance");
    cr_assert_lt(output(box, "residual")->real, 1e-14);
}

Test(convergence, multigrid_fails_on_values_too_small_for_it)
{
    const hill small = make_hill(9, 9, 1e-288);
    FOR_EACH_DEVICE (d) {
        cr_assert_leq(error_of(solve(d, "poisson", FIELDS({"source", source_of(small)})), small, 0), 5e-7 * 1e-288);
        assert_fails(d, "poisson", FIELDS({"source", source_of(make_hill(9, 9, 1e-305))}), WM_DIVERGED, "", "rescale");
        assert_fails(d, "poisson", FIELDS({"source", source_of(make_hill(9, 9, 1e-312))}), WM_DIVERGED, "", "rescale");
    }
}

Test(convergence, a_tolerance_of_zero_with_no_cap_takes_100000_iterations)
{
    const wm_record *got = solve(
        cpu(), "poisson",
        FIELDS({"source", source_of(make_hill(3, 3, 1))}, {"method", wm_text("jacobi")}, {"tolerance", wm_real(0)}));
    cr_assert_eq(output(got, "iterations")->integer, 100000);
}

Test(convergence, a_cap_warns_only_if_it_cuts_the_cavity_short)
{
    static const char *const geometries[] = {"box", "lid"};
    for (int i = 0; i < 2; i++) {
        const struct wm_entry geometry = {"geometry", wm_text(geometries[i])}, scale = {"scale", wm_integer(1)};
        assert_warned(solve(cpu(), "cavity", FIELDS(geometry, scale, {"max_iterations", wm_integer(1)})),
                      "not_converged max_iterations");
        assert_converged(solve(cpu(), "cavity", FIELDS(geometry, scale, {"max_iterations", wm_integer(9000)})));
    }
}

/* No request that passes the checks is known to stall, so the solver is given a flow far too fast for its grid. */
Test(convergence, a_lid_that_finds_no_solution_fails_whatever_the_limits)
{
    for (int given = 0; given < 2; given++) {
        wm_iteration_limits limits = {wm_real(1e-10), wm_integer(5000)};
        limits.tolerance.given = limits.max_iterations.given = given;
        wm_run run = {.simd = cpu()->simd, .max_threads = 1};
        wm_relax_outcome outcome;
        wm_value converged;
        wm_error err;
        cr_assert_eq(wm_lid(&run, 32, 1e6, wm_limits_goal(limits, 0), &outcome, &err), WM_OK, "%s", err.detail);
        cr_assert_eq(wm_limits_judge(&run, limits, &outcome, "slow down", &converged, &err), WM_NOT_CONVERGED);
        cr_assert_not_null(strstr(err.detail, "slow down"));
        wm_arena_free(&run.arena);
    }
}
