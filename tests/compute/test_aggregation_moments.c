/* Curves alone, where filaments lose monomers: the shortcut through the moments and the head of the distribution. */
#include "compute/problems/aggregation/bin.h"
#include "tests/support/kinetics.h"

#include <math.h>
#include <string.h>

TestSuite(aggregation_moments, .timeout = 300);

enum { SAMPLES = 21 };

typedef struct {
    constants k;
    wm_value start;
    double t_end;
} request;

static const wm_record *solve_request(const request *r, const char *keep, double tolerance)
{
    return solve(cpu(), "aggregation",
                 FIELDS(CONSTANT_FIELDS(&r->k), {"concentrations", r->start}, {"t_end", wm_real(r->t_end)},
                        {"samples", wm_integer(SAMPLES)}, {"keep", wm_text(keep)}, {"tolerance", wm_real(tolerance)}));
}

/* A set that the shortcut gives up has the bits of one whose distribution is kept. */
static bool were_resolved(const wm_record *curves, const wm_record *kept)
{
    bool same = output(curves, "steps")->integer == output(kept, "steps")->integer;
    for (int s = 0; s < SAMPLES; s++)
        same &= reals(curves, "number")[s] == reals(kept, "number")[s];
    return same;
}

/* The worst error of the curves, by the measures that `tolerance` bounds. */
static double error_of(const wm_record *got, const double *number, const double *mass, double total)
{
    double peak_number = 0, peak_mass = 0, worst = 0;
    for (int s = 0; s < SAMPLES; s++) {
        peak_number = fmax(peak_number, number[s]);
        peak_mass = fmax(peak_mass, mass[s]);
        cr_assert(isfinite(reals(got, "number")[s] + reals(got, "mass")[s] + reals(got, "monomer")[s]));
        worst = fmax(worst, fabs(reals(got, "number")[s] - number[s]) / fmax(peak_number, 1e-300));
        worst = fmax(worst, fabs(reals(got, "mass")[s] - mass[s]) / fmax(peak_mass, 1e-300));
        worst = fmax(worst, fabs(reals(got, "monomer")[s] + mass[s] - total) / total);
    }
    return worst;
}

Test(aggregation_moments, a_bins_matrices_are_sums_over_its_lengths)
{
    static const int widths[] = {WM_BIN_TERMS, WM_BIN_TERMS + 1, 33, 1000};
    for (size_t i = 0; i < WM_COUNT(widths); i++) {
        const int first = 40, last = first + widths[i] - 1;
        const wm_bin bin = wm_bin_of(first, widths[i]);
        for (int l = 0; l < WM_BIN_TERMS; l++) {
            double *c = zeros((size_t)last + 2), so_far = 0;
            for (int j = first; j <= last; j++)
                c[j] = wm_bin_at(&bin, j).of[l] / widths[i];
            wm_bin_sums sums = {0}, growing = {0}, shrinking = {0}, breaking = {0};
            for (int j = first; j <= last; j++) {
                const wm_bin_sums q = wm_bin_at(&bin, j);
                so_far += c[j];
                wm_bin_add(&sums, c[j], &q);
                wm_bin_add(&growing, c[j - 1] - c[j], &q);
                wm_bin_add(&shrinking, c[j + 1] - c[j], &q);
                wm_bin_add(&breaking, -(j - 1) * c[j] - 2 * so_far, &q);
            }
            for (int k = 0; k < WM_BIN_TERMS; k++) {
                cr_assert_float_eq(sums.of[k], k == l, 1e-12);
                cr_assert_float_eq(bin.growing.columns[l].of[k], growing.of[k], 1e-11);
                cr_assert_float_eq(bin.shrinking.columns[l].of[k], shrinking.of[k], 1e-11);
                cr_assert_float_eq(bin.breaking.columns[l].of[k], breaking.of[k], 1e-9);
            }
        }
    }
}

/* With loss alone, each seed loses a Poisson number of monomers. A broad start is smooth enough for the coarse grid,
 * and seeds of one length are not. */
Test(aggregation_moments, seeds_shrink_away_by_the_shortcut_or_without_it)
{
    enum { LONGEST = 1500 };
    for (int is_broad = 0; is_broad < 2; is_broad++) {
        double *c = zeros(LONGEST), number[SAMPLES] = {0}, mass[SAMPLES] = {0};
        for (int j = 3; j <= LONGEST; j++)
            c[j - 1] = is_broad ? exp(-j / 100.0) : j == LONGEST;
        const request r = {
            {.k_off = 0.5, .saturation = 1, .n_c = 3, .n_2 = 2}, vector(c, LONGEST), is_broad ? 400 : 2000};
        for (int s = 0; s < SAMPLES; s++) {
            double survive = 0, monomers_lost = 0;
            for (int j = 3; j <= LONGEST; j++) {
                const double share = poisson_share(j - 3, r.t_end * s / (SAMPLES - 1));
                survive += share;
                monomers_lost += (j - 3) * share;
                number[s] += c[j - 1] * survive;
                mass[s] += c[j - 1] * (j * survive - monomers_lost);
            }
        }
        const wm_record *got = solve_request(&r, "none", 1e-5);
        cr_assert_leq(error_of(got, number, mass, mass[0]), 1e-5);
        cr_assert_lt(number[SAMPLES - 1], 0.05 * number[0]);
        cr_assert_eq(were_resolved(got, solve_request(&r, "final", 1e-5)), !is_broad);
    }
}

enum { PLAIN_LENGTHS = 1400 };

/* The master equation as the manual has it, without joining. Element j is length j, and element 1 the monomer. */
static void plain_rates(const constants *k, const double *c, double *rates)
{
    const double m = c[1];
    double longer = 0, mass = 0;
    for (size_t j = PLAIN_LENGTHS; j >= k->n_c; j--) {
        rates[j] = 2 * k->k_plus * m * ((j > k->n_c ? c[j - 1] : 0) - c[j]) + 2 * k->k_off * (c[j + 1] - c[j]) +
                   k->k_minus * (2 * longer - (double)(j - 1) * c[j]);
        longer += c[j];
        mass += (double)j * c[j];
    }
    rates[k->n_c] += k->k_n * pow(m, (double)k->n_c);
    rates[WM_MAX(k->n_c, k->n_2)] +=
        k->k_2 * mass * pow(m, (double)k->n_2) / (1 + pow(m / k->saturation, (double)k->n_2));
    rates[1] = 0;
    for (size_t j = k->n_c; j <= PLAIN_LENGTHS; j++)
        rates[1] -= (double)j * rates[j];
}

/* The classical Runge-Kutta method from a monomer of 1, in steps of 1. */
static void integrate_plainly(const constants *k, int steps_per_sample, double *number, double *mass)
{
    double c[PLAIN_LENGTHS + 2] = {0, 1}, at[PLAIN_LENGTHS + 2] = {0}, rates[PLAIN_LENGTHS + 2] = {0};
    double sum[PLAIN_LENGTHS + 2];
    for (int s = 1; s < SAMPLES; s++) {
        for (int step = 0; step < steps_per_sample; step++) {
            memcpy(at, c, sizeof c);
            memcpy(sum, c, sizeof c);
            for (int stage = 0; stage < 4; stage++) {
                plain_rates(k, at, rates);
                for (int j = 1; j <= PLAIN_LENGTHS; j++) {
                    at[j] = c[j] + rates[j] / (stage < 2 ? 2 : 1);
                    sum[j] += rates[j] / (stage % 3 ? 3 : 6);
                }
            }
            memcpy(c, sum, sizeof c);
        }
        for (int j = 2; j <= PLAIN_LENGTHS; j++) {
            number[s] += c[j];
            mass[s] += j * c[j];
        }
    }
    cr_assert_lt(c[PLAIN_LENGTHS], 1e-12 * number[SAMPLES - 1], "the reference needs more lengths");
}

/* Each runs well onto the plateau, and loses so many nuclei that no bound would be met by ignoring them. */
Test(aggregation_moments, curves_are_those_of_the_plain_master_equation)
{
    static const constants cases[] = {
        {8e-6, 0, 0.4, 0.15, 0, 1, 2, 2},
        {3e-6, 3e-4, 0.4, 0.1, 0, 0.7, 3, 9},
        {3e-7, 2e-5, 0.4, 0.12, 2e-5, 2, 2, 1},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const request r = {cases[i], vector((const double[]){1}, 1), 200 * (SAMPLES - 1)};
        double number[SAMPLES] = {0}, mass[SAMPLES] = {0};
        integrate_plainly(&r.k, 200, number, mass);
        for (int digits = 3; digits <= 6; digits++) {
            const double tolerance = pow(10, -digits);
            const wm_record *got = solve_request(&r, "none", tolerance);
            cr_assert_leq(error_of(got, number, mass, 1), tolerance, "case %zu to %d digits", i, digits);
            if (digits == 4)
                cr_assert_not(were_resolved(got, solve_request(&r, "final", tolerance)), "case %zu", i);
        }
    }
}

static double between(double least, double most, double share)
{
    return least * pow(most / least, share);
}

/* Filaments gain one monomer in a unit of time at first, and grow to some hundreds. Joining is slow to resolve, so
 * those sets are few and small. */
static request random_request(uint64_t seed)
{
    const bool joins = seed % 8 == 1;
    const double *u = noise(14, seed), length = joins ? 120 : between(300, 600, u[0]), slow = 1 / (length * length);
    const size_t seed_length = u[1] < 0.35 && !joins ? (size_t)between(30, 1500, u[2]) : 1;
    double *start = zeros(seed_length);
    start[seed_length - 1] = 0.1 / (double)seed_length;
    start[0] = 1;
    const constants k = {.k_n = slow * between(1e-3, 1, u[3]),
                         .k_2 = u[4] < 0.5 ? slow * between(0.1, 3, u[5]) : 0,
                         .k_plus = 0.5,
                         .k_off = seed_length > 1 ? between(0.03, 3, u[6]) : between(1e-4, 0.45, sqrt(u[6])),
                         .k_minus = u[7] < 0.5 ? slow * between(0.01, 1, u[8]) : 0,
                         .saturation = between(0.5, 5, u[9]),
                         .n_c = 2 + (size_t)(3 * u[10]),
                         .n_2 = 1 + (size_t)(10 * u[11]),
                         .k_join = joins ? between(1e-4, 3e-2, u[12]) : 0};
    return (request){k, vector(start, seed_length), length * between(3, joins ? 5 : 300, u[13])};
}

Test(aggregation_moments, random_sets_keep_the_promise_on_both_sides_of_giving_up)
{
    enum { SETS = 40 };
    int resolved = 0, joined_by_shortcut = 0;
    for (uint64_t seed = 1; seed <= SETS; seed++) {
        const request r = random_request(seed);
        const double tolerance = seed % 4 == 0 ? 1e-5 : 1e-4;
        const wm_record *got = solve_request(&r, "none", tolerance), *kept = solve_request(&r, "final", tolerance);
        resolved += were_resolved(got, kept);
        joined_by_shortcut += r.k.k_join > 0 && !were_resolved(got, kept);
        const double *mass = reals(kept, "mass"), half_time = *reals(kept, "half_time");
        cr_assert_leq(error_of(got, reals(kept, "number"), mass, 1 + mass[0]), tolerance, "seed %d", (int)seed);
        cr_assert_float_eq(*reals(got, "half_time") / half_time, 1, 10 * tolerance, "seed %d", (int)seed);
    }
    cr_assert(resolved >= 4 && resolved <= SETS / 2 && joined_by_shortcut >= 2, "%d, %d", resolved, joined_by_shortcut);
}

#define AMYLOID                                                                                           \
    {"monomer", wm_real(3e-6)}, {"k_n", wm_real(3e-4)}, {"k_2", wm_real(1e4)}, {"keep", wm_text("none")}, \
    {                                                                                                     \
        "samples", wm_integer(SAMPLES)                                                                    \
    }

/* The sets close, take the shortcut, or never grow and are integrated. The third would outgrow the largest N. */
Test(aggregation_moments, a_mixed_sweep_gives_each_set_its_own_curves)
{
    const double k_plus[] = {3e6, 3e6, 3e12, 3e6, 3e6}, k_off[] = {0, 0.01, 1, 20, 1};
    const struct wm_entry end = {"t_end", wm_real(1e6)};
    FOR_EACH_DEVICE (d) {
        const wm_record *got =
            solve(d, "aggregation", FIELDS(AMYLOID, end, {"k_plus", vector(k_plus, 5)}, {"k_off", vector(k_off, 5)}));
        for (size_t set = 0; set < 5; set++) {
            const wm_record *alone =
                solve(d, "aggregation",
                      FIELDS(AMYLOID, end, {"k_plus", wm_real(k_plus[set])}, {"k_off", wm_real(k_off[set])}));
            const double left = reals(got, "monomer")[(set + 1) * SAMPLES - 1];
            cr_assert_float_eq(left, fmin(k_off[set] / k_plus[set], 3e-6), 3e-10, "%s, set %zu", d->name, set);
            if (k_off[set] < 20)
                cr_assert_arr_eq(reals(got, "number") + set * SAMPLES, reals(alone, "number"),
                                 SAMPLES * sizeof(double));
        }
        cr_assert_gt(reals(got, "mean_length")[3 * SAMPLES - 1], 4194304);
    }
}

/* On the plateau each filament gains and loses two million monomers, and gets nowhere by it. */
Test(aggregation_moments, the_shortcut_is_taken_only_if_max_length_is_out_of_reach)
{
    const struct wm_entry k_plus = {"k_plus", wm_real(3e6)}, k_off = {"k_off", wm_real(1)},
                          end = {"t_end", wm_real(1e6)};
    const wm_record *unlimited = solve(cpu(), "aggregation", FIELDS(AMYLOID, k_plus, k_off, end));
    const wm_record *roomy =
        solve(cpu(), "aggregation", FIELDS(AMYLOID, k_plus, k_off, end, {"max_length", wm_integer(200000)}));
    const wm_record *cramped =
        solve(cpu(), "aggregation", FIELDS(AMYLOID, k_plus, k_off, end, {"max_length", wm_integer(1200)}));
    cr_assert_arr_eq(reals(roomy, "mass"), reals(unlimited, "mass"), SAMPLES * sizeof(double));
    cr_assert_str_eq(warnings_of(roomy), "");
    cr_assert_str_eq(warnings_of(cramped), "truncated max_length");
    cr_assert_gt(*reals(cramped, "half_time"), 2 * *reals(roomy, "half_time"));
}

Test(aggregation_moments, a_sweep_by_the_shortcut_is_priced_for_the_host_and_can_be_cancelled)
{
    enum { SETS = 2000 };
    const struct wm_entry *fields =
        FIELDS(AMYLOID, {"k_plus", wm_real(3e6)}, {"k_off", vector(noise(SETS, 1), SETS)}, {"t_end", wm_real(10800)});
    const wm_cost cost = cost_of("aggregation", fields);
    cr_assert(cost.cpu_s > 2e-4 * SETS && cost.cpu_s < 1e-2 * SETS, "%g", cost.cpu_s);
    cr_assert_not(wm_cost_favours_gpu(&cost, wm_reference_gpu, 1));

    device cancelling = *cpu();
    cancelling.cancels_after = 30;
    wm_record result;
    cr_assert_eq(try_solve(&cancelling, "aggregation", fields, &result, &(wm_error){0}), WM_CANCELLED);
}
