/* An aggregation job that is stopped and restored gives the bytes of one that is left alone. */
#include "compute/run/checkpoint.h"
#include "tests/support/kinetics.h"
#include "tests/support/resume.h"

TestSuite(resume_aggregation, .timeout = 600);

static const char *const ALL_METHODS[] = {"auto", "explicit", "implicit"};

#define EVERY_PROCESS(join)                                                                         \
    {"k_n", wm_real(1e-3)}, {"k_2", wm_real(1e-3)}, {"k_plus", wm_real(20)}, {"k_off", wm_real(2)}, \
        {"k_minus", wm_real(1e-2)},                                                                 \
    {                                                                                               \
        "k_join", wm_real(join)                                                                     \
    }

/* The filaments reach N, so the result has a warning too. */
Test(resume_aggregation, each_method_with_and_without_joining)
{
    for (size_t method = 0; method < WM_COUNT(ALL_METHODS); method++)
        for (int joins = 0; joins < 2; joins++)
            FOR_EACH_DEVICE (d)
                assert_resumes(d, "aggregation",
                               FIELDS({"monomer", wm_real(1)}, EVERY_PROCESS(5 * joins), {"t_end", wm_real(12)},
                                      {"max_length", wm_integer(150)}, {"keep", wm_text("all")},
                                      {"method", wm_text(ALL_METHODS[method])}),
                               1, 3);
}

/* On the CPU, a life with few threads takes over the sets that one with many had in progress. */
Test(resume_aggregation, a_sweep_whatever_it_keeps)
{
    static const char *const keeps[] = {"none", "final", "all"};
    const wm_value monomer = vector((const double[]){1, 0.3, 2, 0.5, 1.5, 0.1, 1.2}, 7);
    for (size_t keep = 0; keep < WM_COUNT(keeps); keep++)
        FOR_EACH_DEVICE (d)
            assert_resumes(d, "aggregation",
                           FIELDS({"monomer", monomer}, EVERY_PROCESS(0), {"t_end", wm_real(12)},
                                  {"max_length", wm_integer(200)}, {"keep", wm_text(keeps[keep])}),
                           1 + (int)keep % 2, 2);
}

/* The sets that lose monomers do not close, and are integrated after the others. */
Test(resume_aggregation, among_sets_whose_moments_close_and_after_them)
{
    enum { SETS = 200 };
    double *k_off = zeros(SETS);
    k_off[3] = k_off[SETS - 2] = 2;
    for (int bounded = 0; bounded < 2; bounded++)
        FOR_EACH_DEVICE (d)
            assert_resumes(d, "aggregation",
                           FIELDS({"monomer", vector(noise(SETS, 1), SETS)}, {"k_n", wm_real(1e-3)},
                                  {"k_plus", wm_real(20)}, {"k_off", vector(k_off, SETS)}, {"t_end", wm_real(5)},
                                  {"max_length", bounded ? wm_integer(1000) : (wm_value){0}},
                                  {"keep", wm_text("none")}),
                           1, SETS / 16);
}

/* Most sets take the shortcut for a loss of monomers. One closes, and one is too short for it and is integrated. */
Test(resume_aggregation, among_sets_whose_moments_are_open_and_after_them)
{
    const double k_plus[] = {900, 800, 5, 700, 600, 900}, k_off[] = {1, 30, 1, 0, 0.1, 3};
    FOR_EACH_DEVICE (d)
        assert_resumes(d, "aggregation",
                       FIELDS({"monomer", wm_real(1)}, {"k_n", wm_real(1e-4)}, {"k_plus", vector(k_plus, 6)},
                              {"k_off", vector(k_off, 6)}, {"t_end", wm_real(5)}, {"keep", wm_text("none")}),
                       1, 3);
}

/* A long history starts with little room, and each set ends in another round. */
#define GROWING_SWEEP(keep, samples)                                                                                 \
    {"concentrations", start_of(grown, &(seeds){1, 0.1, 7, 0}, 7)}, {"monomer", vector((double[]){15, 0.1, 60}, 3)}, \
        {"k_plus", wm_real(1)}, {"k_off", wm_real(1e-12)}, {"t_end", wm_real(30)}, {"samples", wm_integer(samples)}, \
    {                                                                                                                \
        "keep", wm_text(keep)                                                                                        \
    }

Test(resume_aggregation, within_the_rounds_of_growth)
{
    FOR_EACH_DEVICE (d)
        assert_resumes(d, "aggregation", FIELDS(GROWING_SWEEP("all", 1500)), 17, 3);
}

/* Many sets start with little room too. Here the rows are only for parking in. */
Test(resume_aggregation, growth_that_keeps_no_distribution)
{
    enum { SETS = 100 };
    double *k_plus = zeros(SETS);
    k_plus[1] = k_plus[SETS - 1] = 1;
    FOR_EACH_DEVICE (d)
        assert_resumes(d, "aggregation",
                       FIELDS({"concentrations", start_of(grown, &(seeds){70, 0.1, 7, 1}, 7)},
                              {"k_plus", vector(k_plus, SETS)}, {"k_off", wm_real(1e-12)}, {"t_end", wm_real(20)},
                              {"samples", wm_integer(5)}, {"keep", wm_text("none")}),
                       1, 5);
}

/* The set has all the threads or the whole grid, and each step is taken a stage at a time. */
Test(resume_aggregation, within_a_step_over_a_long_window)
{
    enum { LENGTHS = 66000 };
    const wm_value start = vector(noise(LENGTHS, 2), LENGTHS);
    for (size_t method = 0; method < WM_COUNT(METHODS); method++)
        FOR_EACH_DEVICE (d)
            assert_resumes(d, "aggregation",
                           FIELDS({"concentrations", start}, {"max_length", wm_integer(LENGTHS)}, {"k_off", wm_real(1)},
                                  {"k_minus", wm_real(1e-6)}, {"t_end", wm_real(0.004)}, {"samples", wm_integer(2)},
                                  {"method", wm_text(METHODS[method])}),
                           d->stream ? 1 : 2, d->stream ? 1 : 3);
}

/* Plays a server that has only as much memory free as the job has been granted, and keeps every checkpoint. */
typedef struct {
    double granted_bytes;
    wm_buffer checkpoint;
} tight_server;

static wm_status refuse_growth(void *owner, const wm_cost *cost, wm_error *err)
{
    tight_server *server = owner;
    const double before = server->granted_bytes, asked = cost->host_bytes + cost->device_bytes;
    server->granted_bytes = WM_MAX(before, asked);
    return asked > before ? wm_fail(err, WM_UNAVAILABLE, NULL, "not free just now") : WM_OK;
}

static bool always(void *owner)
{
    return true;
}

static wm_status append_to(void *buffer, wm_span piece, wm_error *err)
{
    wm_buffer_append(buffer, piece.data, piece.size);
    return WM_OK;
}

static wm_status keep_checkpoint(void *owner, const wm_checkpoint *checkpoint, wm_error *err)
{
    tight_server *server = owner;
    server->checkpoint.size = 0;
    return wm_checkpoint_write(checkpoint, append_to, &server->checkpoint, err);
}

static wm_status refuse_for_ever(void *owner, const wm_cost *cost, wm_error *err)
{
    return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "too much");
}

/* Runs one life from the server's checkpoint. The caller frees the run's arena. */
static wm_status live(const device *on, tight_server *server, wm_run *run, wm_record *result)
{
    const wm_record input = input_of("aggregation", FIELDS(GROWING_SWEEP("all", 1500)));
    wm_buffer saved = server->checkpoint;
    server->checkpoint = (wm_buffer){0};
    *run = (wm_run){.stream = on->stream,
                    .simd = on->simd,
                    .max_threads = on->threads,
                    .saved = {saved.data, saved.size},
                    .hooks = run->hooks,
                    .owner = server};
    const wm_status status = wm_problem_solve(wm_problem_find("aggregation"), run, &input, result, &(wm_error){0});
    if (server->checkpoint.size == 0)
        server->checkpoint = saved;
    else
        wm_buffer_free(&saved);
    return status;
}

Test(resume_aggregation, a_job_that_must_wait_to_grow_goes_on_from_where_it_was)
{
    FOR_EACH_DEVICE (d) {
        const wm_record *expected = solve(d, "aggregation", FIELDS(GROWING_SWEEP("all", 1500)));
        tight_server server = {0};
        wm_run run = {.hooks = {.reserve = refuse_growth, .wants_checkpoint = always, .save = keep_checkpoint}};
        wm_record got;
        int waits = 0;
        for (; live(d, &server, &run, &got) == WM_UNAVAILABLE; waits++) {
            cr_assert(waits < 20 && (waits == 0 || server.checkpoint.size > 0), "%s", d->name);
            wm_arena_free(&run.arena);
        }
        cr_assert_geq(waits, 3, "%s", d->name);
        cr_assert_eq(output(&got, "steps")->integer, output(expected, "steps")->integer);
        cr_assert_arr_eq(reals(&got, "history"), reals(expected, "history"),
                         wm_array_count(&output(expected, "history")->array) * sizeof(double));
        wm_arena_free(&run.arena);

        /* A restored job asks for its memory again, and where that can never be had, it may begin anew with less. */
        run.hooks.reserve = refuse_for_ever;
        cr_assert(live(d, &server, &run, &got) == WM_EXCEEDS_LIMIT && run.saved_is_unusable, "%s", d->name);
        wm_arena_free(&run.arena);
        wm_buffer_free(&server.checkpoint);
    }
}
