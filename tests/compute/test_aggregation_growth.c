/* Requests that leave out `max_length`. A job starts with little room if it keeps a long history or has many sets, so
 * those are how these tests bring about several rounds. */
#include "compute/problems/aggregation/model.h"
#include "tests/support/kinetics.h"

#include <math.h>
#include <string.h>

TestSuite(aggregation_growth, .timeout = 300);

/* Plays the server: it grants memory up to a limit, and watches the progress. */
typedef struct {
    double limit_bytes; /* 0 for none */
    wm_status refusal;
    int grants;
    double fraction;
    wm_record input, result;
    wm_error err;
} owner;

static wm_status reserve(void *context, const wm_cost *cost, wm_error *err)
{
    owner *o = context;
    if (o->limit_bytes > 0 && cost->host_bytes + cost->device_bytes > o->limit_bytes)
        return wm_fail(err, o->refusal, NULL, "refused");
    o->grants++;
    return WM_OK;
}

static double report(void *context, const wm_progress *progress)
{
    owner *o = context;
    cr_assert(progress->fraction >= o->fraction && progress->fraction <= 1, "%g after %g", progress->fraction,
              o->fraction);
    o->fraction = progress->fraction;
    return 0;
}

static owner *accept_job(const struct wm_entry *fields)
{
    owner *o = wm_arena_zeros(test_arena(), 1, sizeof *o, &(wm_error){0});
    o->input = input_of("aggregation", fields);
    return o;
}

static wm_status run_job(const device *on, owner *o)
{
    wm_run run = {*test_arena(),
                  on->stream,
                  on->simd,
                  .max_threads = on->threads,
                  .hooks = {.report = report, .reserve = reserve},
                  .owner = o};
    const wm_status status = wm_problem_solve(wm_problem_find("aggregation"), &run, &o->input, &o->result, &o->err);
    *test_arena() = run.arena;
    return status;
}

/* Each round asks for memory once, and so does the cutting of distributions to their last length. */
static const wm_record *solve_in_rounds(const device *on, int least_grants, const struct wm_entry *fields)
{
    owner *o = accept_job(fields);
    cr_assert_eq(run_job(on, o), WM_OK, "%s: %s", on->name, o->err.detail);
    cr_assert_geq(o->grants, least_grants, "%s: too few rounds to test anything", on->name);
    cr_assert(!output(&o->result, "truncated")->boolean && wm_result_warning_count(&o->result) == 0);
    return &o->result;
}

static size_t lengths_of(const wm_record *got)
{
    return output(got, "final")->array.shape[1];
}

static void assert_all_mass_is_in_final(const wm_record *got, size_t set, double total)
{
    double mass = 0;
    for (size_t j = 1; j <= lengths_of(got); j++)
        mass += (double)j * reals(got, "final")[set * lengths_of(got) + j - 1];
    cr_assert_float_eq(mass / total, 1, 1e-4);
}

/* Each set ends in another round, and the furthest reaches 600 ± 25. A trace of `k_off` keeps the moments from closing
 * and telling the length beforehand. */
Test(aggregation_growth, the_seeds_of_a_sweep_outgrow_their_input)
{
    const double monomer[] = {15, 0.1, 60};
    for (size_t method = 0; method < 2; method++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got = solve_in_rounds(
                d, 4,
                FIELDS({"concentrations", start_of(grown, &(seeds){1, 0.1, 7, 0}, 7)}, {"monomer", vector(monomer, 3)},
                       {"k_plus", wm_real(1)}, {"k_off", wm_real(1e-12)}, {"t_end", wm_real(30)},
                       {"samples", wm_integer(1500)}, {"keep", wm_text("all")}, {"method", wm_text(METHODS[method])}));
            cr_assert(lengths_of(got) > 700 && lengths_of(got) < 1000, "%zu", lengths_of(got));
            for (size_t set = 0; set < 3; set++) {
                assert_follows(d, got, set, grown, &(seeds){monomer[set], 0.1, 7, 1}, 1e-4);
                assert_all_mass_is_in_final(got, set, monomer[set] + 0.7);
            }
        }
    }
}

Test(aggregation_growth, a_set_that_had_a_block_goes_on_with_the_whole_grid)
{
    const seeds s = {20, 0.1, 7700, 1};
    FOR_EACH_DEVICE (d) {
        const wm_record *got = solve_in_rounds(
            d, 3,
            FIELDS({"concentrations", start_of(grown, &s, 7850)}, {"k_plus", wm_real(1)}, {"k_off", wm_real(1e-12)},
                   {"t_end", wm_real(30)}, {"samples", wm_integer(300)}, {"keep", wm_text("all")}));
        assert_follows(d, got, 0, grown, &s, 1e-4);
        assert_all_mass_is_in_final(got, 0, 790);
    }
}

Test(aggregation_growth, filaments_join_from_monomer_alone)
{
    for (size_t method = 0; method < 2; method++) {
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve_in_rounds(d, 3,
                                FIELDS({"monomer", wm_real(1)}, {"k_n", wm_real(1)}, {"k_plus", wm_real(1)},
                                       {"k_join", wm_real(1)}, {"t_end", wm_real(6)}, {"samples", wm_integer(2000)},
                                       {"keep", wm_text("all")}, {"method", wm_text(METHODS[method])}));
            assert_follows(d, got, 0, coagulated, NULL, 1e-4);
            assert_all_mass_is_in_final(got, 0, 1);
        }
    }
}

/* Only the last set grows. The others that lose monomers fill the slots, and the rest close. With few sets it is
 * parked, and with very many it starts again. */
Test(aggregation_growth, curves_alone_are_right_whether_a_set_resumes_or_starts_again)
{
    static const size_t counts[] = {100, 40000};
    for (size_t i = 0; i < WM_COUNT(counts); i++) {
        const size_t sets = counts[i];
        double *k_plus = zeros(sets), *k_off = zeros(sets);
        for (size_t set = sets - 100; set < sets; set++)
            k_off[set] = 1e-12;
        k_plus[sets - 1] = 1;
        const seeds s = {70, 0.1, 7, 1};
        FOR_EACH_DEVICE (d) {
            const wm_record *got =
                solve_in_rounds(d, 2,
                                FIELDS({"concentrations", start_of(grown, &s, 7)}, {"k_plus", vector(k_plus, sets)},
                                       {"k_off", vector(k_off, sets)}, {"t_end", wm_real(20)},
                                       {"samples", wm_integer(5)}, {"keep", wm_text("none")}));
            for (size_t place = 0; place < 5 * sets; place++) {
                const double expected = place / 5 == sets - 1 ? grown(5.0 * (double)(place % 5), 1, &s) : 70;
                cr_assert_leq(fabs(reals(got, "monomer")[place] - expected), 70e-4, "%s at %zu", d->name, place);
            }
        }
    }
}

#define EVERY_PROCESS(keep)                                                                                 \
    {"monomer", vector((double[]){1, 3, 0.2}, 3)}, {"k_n", wm_real(1e-4)}, {"k_2", wm_real(1e-3)},          \
        {"k_plus", wm_real(20)}, {"k_off", wm_real(2)}, {"k_minus", wm_real(1e-4)},                         \
        {"k_join", vector((double[]){0, 0, 5}, 3)}, {"t_end", wm_real(300)}, {"samples", wm_integer(1000)}, \
    {                                                                                                       \
        "keep", wm_text(keep)                                                                               \
    }

Test(aggregation_growth, on_the_cpu_rounds_change_no_bits_and_repeat_no_step)
{
    const wm_record *roomy =
        solve(cpu(), "aggregation", FIELDS(EVERY_PROCESS("final"), {"max_length", wm_integer(50000)}));
    FOR_EACH_DEVICE (d) {
        if (d->stream)
            continue;
        const wm_record *got = solve_in_rounds(d, 4, FIELDS(EVERY_PROCESS("all")));
        const size_t n = lengths_of(got);
        cr_assert_eq(output(got, "steps")->integer, output(roomy, "steps")->integer);
        cr_assert_arr_eq(reals(got, "mass"), reals(roomy, "mass"), 3000 * sizeof(double));
        for (size_t set = 0; set < 3; set++)
            cr_assert_arr_eq(reals(got, "final") + set * n, reals(roomy, "final") + set * 50000, n * sizeof(double));
    }
}

Test(aggregation_growth, the_n_that_a_job_came_to_would_not_truncate_it)
{
    const int64_t n = (int64_t)lengths_of(solve(cpu(), "aggregation", FIELDS(EVERY_PROCESS("final"))));
    for (int64_t divisor = 1; divisor <= 4; divisor += 3) {
        const wm_record *got =
            solve(cpu(), "aggregation", FIELDS(EVERY_PROCESS("final"), {"max_length", wm_integer(n / divisor)}));
        cr_assert_eq(output(got, "truncated")->boolean, divisor > 1);
    }
}

Test(aggregation_growth, distributions_are_no_shorter_than_the_input_or_a_nucleus)
{
    const struct wm_entry t = {"t_end", wm_real(1)};
    FOR_EACH_DEVICE (d) {
        const wm_value start = start_of(grown, &(seeds){1, 0.1, 7, 0}, 700);
        cr_assert_eq(lengths_of(solve(d, "aggregation", FIELDS({"concentrations", start}, {"k_plus", wm_real(1)}, t))),
                     700);
        const wm_record *still = solve(d, "aggregation", FIELDS({"monomer", wm_real(3)}, {"n_c", wm_integer(5)}, t));
        cr_assert_eq(lengths_of(still), 5);
        cr_assert_arr_eq(reals(still, "final"), ((double[]){3, 0, 0, 0, 0}), 5 * sizeof(double));
    }
}

/* The mean length reaches a billion. Following it would take memory, and none may be had. */
Test(aggregation_growth, moments_close_at_any_length_and_with_joining)
{
    const double times[] = {0.5, 3, 1e3, 1e6, 1e9};
    FOR_EACH_DEVICE (d) {
        const wm_record *got =
            solve_in_rounds(d, 0,
                            FIELDS({"monomer", wm_real(1)}, {"k_n", wm_real(1)}, {"k_plus", wm_real(1)},
                                   {"k_join", wm_real(1)}, {"times", vector(times, 5)}, {"keep", wm_text("none")}));
        for (size_t i = 0; i < WM_COUNT(times); i++) {
            const double monomer = coagulated(times[i], 1, NULL);
            cr_assert_float_eq(reals(got, "monomer")[i], monomer, 1e-4);
            cr_assert_float_eq(reals(got, "number")[i] / (1 / (1 + times[i]) - monomer), 1, 1e-4, "at %g", times[i]);
        }
        cr_assert_float_eq(*reals(got, "half_time"), sqrt(2) - 1, 1e-4);
    }
}

Test(aggregation_growth, filaments_that_outgrow_the_largest_n_fail_the_job)
{
    const seeds far = {1, 1e-8, 7, 1e8}, near_the_end = {1, 1e-3, 0.9 * WM_MAX_LENGTHS - 20.6, 1e3};
    const struct wm_entry t = {"t_end", wm_real(1)};
    assert_fails(cpu(), "aggregation",
                 FIELDS({"concentrations", start_of(grown, &far, 7)}, {"k_plus", wm_real(1e8)}, t), WM_EXCEEDS_LIMIT,
                 "keep", "set keep to none");

    /* With a loss of monomers, no `keep` is sure to help. */
    const size_t length = (size_t)near_the_end.length;
    double *c = zeros(length);
    c[0] = near_the_end.monomer;
    c[length - 1] = near_the_end.amount;
    FOR_EACH_DEVICE (d)
        assert_fails(d, "aggregation",
                     FIELDS({"concentrations", vector(c, length)}, {"k_plus", wm_real(1e3)}, {"k_off", wm_real(1)}, t),
                     WM_EXCEEDS_LIMIT, "", "outgrow 4194304 lengths");
}

/* The history takes 6.7 MB, and the room that would be chosen freely takes over 8. */
Test(aggregation_growth, a_job_makes_do_with_the_memory_there_is_but_returns_a_passing_refusal)
{
    static const struct {
        double limit_bytes;
        wm_status refusal, end;
    } cases[] = {{8e6, WM_EXCEEDS_LIMIT, WM_OK},
                 {8e6, WM_UNAVAILABLE, WM_UNAVAILABLE},
                 {5e6, WM_EXCEEDS_LIMIT, WM_EXCEEDS_LIMIT}};
    const seeds s = {60, 0.1, 7, 1};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        owner *o = accept_job(FIELDS({"concentrations", start_of(grown, &s, 7)}, {"k_plus", wm_real(1)},
                                     {"t_end", wm_real(30)}, {"samples", wm_integer(1000)}, {"keep", wm_text("all")}));
        o->limit_bytes = cases[i].limit_bytes;
        o->refusal = cases[i].refusal;
        cr_assert_eq(run_job(cpu(), o), cases[i].end, "case %zu", i);
        if (cases[i].end == WM_OK)
            assert_follows(cpu(), &o->result, 0, grown, &s, 1e-4);
    }
}

Test(aggregation_growth, a_max_length_that_release_0_1_0_filled_in_is_no_limit)
{
    const seeds s = {6, 0.1, 7, 1};
    owner *o = accept_job(FIELDS({"concentrations", start_of(grown, &s, 12)}, {"k_plus", wm_real(1)},
                                 {"t_end", wm_real(30)}, {"keep", wm_text("all")}));
    cr_assert_eq(wm_record_add(&o->input, "max_length", wm_integer(12), test_arena(), &o->err), WM_OK);
    cr_assert_eq(run_job(cpu(), o), WM_OK);
    assert_follows(cpu(), &o->result, 0, grown, &s, 1e-4);
    assert_all_mass_is_in_final(&o->result, 0, 6.7);
}
