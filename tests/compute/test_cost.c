/* `device=auto` against the timings of docs/reference/performance.md, which were measured on an H100 beside 16 threads.
 */
#include "tests/support/fits.h"
#include "tests/support/rules.h"
#include "tests/support/vrp_days.h"

#include <math.h>
#include <sys/mman.h>

TestSuite(cost, .timeout = 120);

/* From NVIDIA's data sheets. */
static const wm_gpu_speed T4 = {40, 2, 320e9}, RTX_4090 = {128, 2, 1008e9};

/* Zeros that take no memory. */
static wm_value blank(size_t rows, size_t columns)
{
    const double *data = mmap(NULL, rows * columns * sizeof *data, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(data, MAP_FAILED);
    return rows == 1 ? vector(data, columns) : matrix(data, rows, columns);
}

static wm_cost jacobi(void)
{
    return cost_of("poisson", FIELDS({"grid", blank(4096, 4096)}, {"method", wm_text("jacobi")},
                                     {"tolerance", wm_real(0)}, {"max_iterations", wm_integer(2000)}));
}

static wm_cost sweep(size_t sets)
{
    double *k_minus = zeros(sets);
    for (size_t i = 0; i < sets; i++)
        k_minus[i] = 2e-7 + 2e-7 * (double)i / (double)(sets - 1);
    return cost_of("aggregation", FIELDS({"k_n", wm_real(2e-5)}, {"k_plus", wm_real(5e4)}, {"k_off", wm_real(1e-3)},
                                         {"k_minus", vector(k_minus, sets)}, {"monomer", wm_real(5e-6)},
                                         {"max_length", wm_integer(9000)}, {"t_end", wm_real(86400)}));
}

static wm_cost route(size_t points, const char *method)
{
    return cost_of("tsp",
                   FIELDS({"coordinates", matrix(noise(2 * points, 1), points, 2)}, {"method", wm_text(method)}));
}

static wm_cost gravity(size_t bodies, const char *method, int steps)
{
    return cost_of("nbody", FIELDS({"positions", blank(bodies, 3)}, {"method", wm_text(method)},
                                   {"steps", wm_integer(steps)}, {"dt", wm_real(1e-5)}));
}

static wm_cost blur(size_t side, int steps)
{
    return cost_of("convolve",
                   FIELDS({"grid", blank(4096, 4096)}, {"kernel", matrix(noise(side * side, 1), side, side)},
                          {"steps", wm_integer(steps)}));
}

static wm_cost random_pile(size_t side)
{
    double *heights = noise(side * side, 1);
    for (size_t i = 0; i < side * side; i++)
        heights[i] = floor(8 * heights[i]);
    return cost_of("sandpile", FIELDS({"grid", matrix(heights, side, side)}, {"odometer", wm_boolean(false)}));
}

static wm_cost sample(size_t side)
{
    const wm_array cube = {
        WM_FLOAT64, 3, {side, side, side}, copy_of(noise(side * side * side, 1), side * side * side)};
    return cost_of("conduction", FIELDS({"conductivity", {WM_ARRAY, .array = cube}}, {"effective", wm_text("x")}));
}

static wm_cost fleet(int stops, double effort)
{
    vrp_day *day = random_vrp_day(stops, WITH_LOAD, 1);
    day->effort = effort;
    return cost_of("vrp", vrp_fields(day));
}

static wm_cost lorenz(size_t sets)
{
    return cost_of("ode", FIELDS(MODEL("x' = 10*(y - x); y' = x*(rho - z) - y; z' = x*y - 8/3*z; x = 1; y = 0; z = 0"),
                                 T_END(10), {"keep", wm_text("final")},
                                 {"parameters", column_of("rho", noise(sets, 1), sets)}));
}

static wm_cost five_wells(int starts)
{
    enum { TIMES = 61, ROWS = 5 * TIMES };
    double *times = zeros(ROWS), *totals = zeros(ROWS);
    for (int row = 0; row < ROWS; row++) {
        const int well = row / TIMES;
        times[row] = 600.0 * (row % TIMES);
        totals[row] = 1.5 + 0.5 * well;
    }
    const char *model = "number' = kn*monomer^2 + k2*monomer^2*mass\n"
                        "mass' = 2*kp*monomer*number\n"
                        "monomer := total - mass\n"
                        "signal := baseline + 1000*mass\n"
                        "number = 0; mass = 0; total = 1; baseline = 0\n"
                        "kn = 1e-7; k2 = 1e-7; kp = 0.05\n";
    const wm_value data =
        TABLE(ROWS, NUMBERS("time", times), NUMBERS("total", totals), NUMBERS("signal", noise(ROWS, 1)));
    return cost_of("fit", FIELDS(MODEL(model), {"data", data}, STARTS(starts),
                                 UNKNOWNS({"kn", 1e-11, 1e-6}, {"k2", 1e-9, 1e-5}, {"baseline", 0, 2000})));
}

Test(cost, the_choice_is_within_a_quarter_of_the_faster_device_on_every_measured_job)
{
    const struct {
        double gpu_s, cpu_s;
        wm_cost cost;
    } rows[] = {
        {0.055, 0.75, jacobi()},
        {0.031, 0.16, cost_of("poisson", FIELDS({"source", blank(4096, 4096)}))},
        {0.069, 0.82,
         cost_of("cavity", FIELDS({"geometry", wm_text("box")}, {"scale", wm_integer(64)}, {"reynolds", wm_real(2)},
                                  {"tolerance", wm_real(0)}, {"max_iterations", wm_integer(3000)}))},
        {0.039, 0.17,
         cost_of("cavity",
                 FIELDS({"geometry", wm_text("lid")}, {"scale", wm_integer(32)}, {"reynolds", wm_real(1000)}))},
        {0.47, 1.6, sweep(1056)},
        {0.55, 0.60,
         cost_of("aggregation",
                 FIELDS({"monomer", wm_real(3e-6)}, {"k_n", wm_real(3e-4)}, {"k_plus", wm_real(3e6)},
                        {"k_2", wm_real(1e2)}, {"max_length", wm_integer(1000000)}, {"t_end", wm_real(1e5)}))},
        {0.054, 0.026, sweep(8)},
        {0.13, 0.44, cost_of("sandpile", FIELDS({"identity", wm_boolean(true)}, {"rows", wm_integer(4096)}))},
        {0.24, 1.5, cost_of("sandpile", FIELDS({"grains", wm_integer(1 << 24)}))},
        {0.42, 2.9, random_pile(2048)},
        {0.057, 1.5, blur(3, 1000)},
        {0.046, 0.99, blur(15, 50)},
        {0.084, 2.0, gravity(4000000, "barnes_hut", 0)},
        {0.052, 1.6, gravity(65536, "direct", 4)},
        {0.12, 0.71, gravity(256, "direct", 10000)},
        {0.017, 0.16,
         cost_of("mandelbrot", FIELDS({"columns", wm_integer(4096)}, {"max_iterations", wm_integer(3000)}))},
        {3.0, 3.2, route(170, "exact")},
        {0.37, 0.43, route(10000, "heuristic")},
        {3.9, 5.3, route(100000, "heuristic")},
        {2.6e-3, 0.9e-3,
         cost_of("aggregation-rates", FIELDS({"concentrations", blank(256, 9000)}, {"k_plus", wm_real(10)}))},
        {8.7e-3, 2.2e-3,
         cost_of("resample",
                 FIELDS({"grid", blank(4096, 4096)}, {"method", wm_text("area")}, {"rows", wm_integer(1000)}))},
        {12e-3, 11.5e-3,
         cost_of("resample",
                 FIELDS({"grid", blank(1440, 1024)}, {"mapping", wm_text("disc")}, {"rows", wm_integer(4096)}))},
        {9.7e-3, 3.7e-3, cost_of("scan", FIELDS({"values", blank(1, 9000000)}, {"mode", wm_text("inclusive")}))},
        {8.9e-3, 6.5e-3, sample(32)},
        {0.016, 0.022, sample(64)},
        {0.034, 0.13, sample(128)},
        {0.56, 0.057, fleet(1000, 0.2)},
        {0.93, 0.32, fleet(10000, 0.3)},
        {3.1, 5.1, fleet(99999, 0.3)},
        {0.9e-3, 0.2e-3, lorenz(64)},
        {0.015, 0.25, lorenz(1000000)},
        {0.89, 6.2e-3, five_wells(64)},
        {1.3, 0.15, five_wells(4096)},
    };
    for (size_t i = 0; i < WM_COUNT(rows); i++) {
        const double chosen_s =
            wm_cost_favours_gpu(&rows[i].cost, wm_reference_gpu, 16) ? rows[i].gpu_s : rows[i].cpu_s;
        cr_expect_leq(chosen_s, 1.25 * fmin(rows[i].gpu_s, rows[i].cpu_s), "row %zu", i);
    }
}

static wm_cost unbounded_sweep(size_t sets)
{
    double *k_minus = zeros(sets);
    for (size_t set = 0; set < sets; set++)
        k_minus[set] = 3e-7;
    return cost_of("aggregation",
                   FIELDS({"k_n", wm_real(2e-5)}, {"k_plus", wm_real(5e4)}, {"k_off", wm_real(1e-3)},
                          {"k_minus", vector(k_minus, sets)}, {"monomer", wm_real(5e-6)}, {"t_end", wm_real(86400)}));
}

/* These are two of the measured jobs above, whose filaments reach about 9000. */
Test(cost, a_sweep_that_leaves_out_max_length_is_judged_by_the_lengths_that_it_will_reach)
{
    const wm_cost few = unbounded_sweep(8), many = unbounded_sweep(1056);
    cr_assert_not(wm_cost_favours_gpu(&few, wm_reference_gpu, 16));
    cr_assert(wm_cost_favours_gpu(&many, wm_reference_gpu, 16));
    cr_assert(many.cpu_s > sweep(1056).cpu_s / 3 && many.cpu_s < 3 * sweep(1056).cpu_s, "%g", many.cpu_s);
}

/* A square of side n needs about 3.7 n^2 iterations of Jacobi's method to reach 1e-8. */
Test(cost, a_run_with_no_cap_costs_the_iterations_that_it_will_need)
{
    const struct wm_entry grid = {"grid", blank(1000, 1000)}, method = {"method", wm_text("jacobi")};
    const double capped_s =
        cost_of("poisson", FIELDS(grid, method, {"tolerance", wm_real(0)}, {"max_iterations", wm_real(3.7e6)})).cpu_s;
    cr_assert_float_eq(cost_of("poisson", FIELDS(grid, method)).cpu_s / capped_s, 1, 0.1);
    cr_assert_lt(cost_of("poisson", FIELDS(grid, method, {"tolerance", wm_real(1e-300)})).cpu_s, 3 * capped_s);
}

Test(cost, few_threads_lose_what_many_would_win)
{
    const wm_cost small_sweep = sweep(8), proof = route(170, "exact");
    cr_assert(wm_cost_favours_gpu(&small_sweep, wm_reference_gpu, 2));
    cr_assert(wm_cost_favours_gpu(&proof, wm_reference_gpu, 2));
}

/* Direct gravity takes about 25 float64 operations for a pair, and a T4 does 0.13e12 in a second: 4 s for this job,
 * where 16 threads took 1.6 s. The tree sums in float32, and a sandpile has only bits. */
Test(cost, a_card_that_is_slow_at_float64_gets_only_what_it_is_good_at)
{
    const wm_cost direct = gravity(65536, "direct", 4), tree = gravity(4000000, "barnes_hut", 0),
                  pile = random_pile(2048);
    cr_assert_not(wm_cost_favours_gpu(&direct, T4, 16));
    cr_assert(wm_cost_favours_gpu(&direct, T4, 1) && wm_cost_favours_gpu(&direct, RTX_4090, 16));
    cr_assert(wm_cost_favours_gpu(&tree, T4, 16) && wm_cost_favours_gpu(&pile, T4, 16));
}

Test(cost, a_job_that_is_all_copying_stays_on_the_cpu_however_few_its_threads)
{
    const wm_cost scan = cost_of("scan", FIELDS({"values", blank(1, 9000000)}, {"mode", wm_text("inclusive")}));
    for (int threads = 1; threads <= 64; threads++)
        cr_assert_not(wm_cost_favours_gpu(&scan, wm_reference_gpu, threads), "%d threads", threads);
}

static wm_cost heat_rule(double side, int64_t steps)
{
    return cost_of("stencil", FIELDS(RULE("next u = u + 0.2*laplacian(u); u = x"), SHAPE(side, side), STEPS(steps)));
}

/* Jacobi's rule does the work of the measured job of poisson. */
Test(cost, a_rule_costs_its_cells_and_steps_and_a_gpu_gets_only_large_ones)
{
    const wm_cost large = heat_rule(4096, 2000), narrow = heat_rule(16, 1000000);
    const wm_cost one_pass = cost_of("stencil", FIELDS(RULE("m := sum(grid)"), {"grid", blank(1, 9000000)}));
    cr_assert(large.cpu_s > jacobi().cpu_s / 3 && large.cpu_s < 3 * jacobi().cpu_s, "%g and %g", large.cpu_s,
              jacobi().cpu_s);
    cr_assert_float_eq(heat_rule(8192, 20000).cpu_s / large.cpu_s, 40, 2);
    cr_assert(wm_cost_favours_gpu(&large, wm_reference_gpu, 16));
    cr_assert_not(wm_cost_favours_gpu(&narrow, wm_reference_gpu, 16));
    cr_assert_not(wm_cost_favours_gpu(&one_pass, wm_reference_gpu, 16));
}
