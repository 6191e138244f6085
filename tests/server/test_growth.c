/* Jobs that take more memory as they run: `aggregation` without `max_length`. */
#include "tests/emulator/card.h"
#include "tests/support/server.h"
#include "tests/support/shared_file.h"

#include <math.h>
#include <signal.h>
#include <string.h>

TestSuite(growth, .fini = server_finish, .timeout = 200);

enum { MEGABYTE = 1 << 20 };

static const char *const USED = "warpmill_memory_used_bytes{device=\"cpu\"}";

/* The seeds gain 1000 monomers for each of `monomer`, so a row of the history then takes about 10 kB. The monomer ends
 * at e^-8 of its start. */
static const char *seeds(const char *monomer, int samples, const char *more)
{
    return text(
        "{\"concentrations\": [0, 0, 1e-3], \"monomer\": %s, \"k_plus\": 1000, \"t_end\": 4, \"samples\": %d, %s}",
        monomer, samples, more);
}

static reply run(const char *query, const char *body)
{
    return post(text("/v1/run/aggregation?wait=100&inline=0&%s", query), body);
}

static void assert_keep_is_the_cure(reply r, const char *limit)
{
    assert_error(r, 422, "exceeds_limit");
    cr_assert_str_eq(string(r, "field"), "keep");
    cr_assert_not_null(strstr(string(r, "detail"), limit), "%s", r.body.data);
}

static void assert_monomer_is_right(reply done, int samples)
{
    cr_assert_str_eq(string(done, "status"), "succeeded", "%s", done.body.data);
    const reply curves = get(text("/v1/jobs/%s/result/monomer.json", string(done, "id")));
    cr_assert_float_eq(number(curves, text("0.%d", samples - 1)), exp(-8), 1e-4);
}

Test(growth, what_outgrows_the_memory_fails_and_names_keep_only_if_that_is_the_cure)
{
    server_start(WORDS("--device=cpu", "--max-memory=12M"));
    assert_keep_is_the_cure(run("", seeds("1", 2000, "\"keep\": \"all\", \"k_off\": 1e-9")), "--max-memory");
    assert_monomer_is_right(run("", seeds("1", 2000, "\"keep\": \"final\", \"k_off\": 1e-9")), 2000);
    assert_keep_is_the_cure(run("", seeds("500", 2, "\"keep\": \"final\"")), "--max-memory");

    const reply hopeless = run("", "{\"concentrations\": [0, 0, 1], \"k_join\": 1, \"k_off\": 1e-9, \"t_end\": 1e6}");
    assert_error(hopeless, 422, "exceeds_limit");
    cr_assert_null(strstr(hopeless.body.data, "keep"), "%s", hopeless.body.data);
    EVENTUALLY(metric(USED) == 0);
}

Test(growth, a_history_that_is_too_large_from_the_start_is_refused_by_the_same_words)
{
    server_start(WORDS("--device=cpu", "--max-memory=12M"));
    const reply r = run("", seeds("1", 2000, "\"keep\": \"all\", \"max_length\": 2000"));
    assert_keep_is_the_cure(r, "--max-memory");
    cr_assert_null(member(r, "job"));
}

/* The cavity holds over 10 MB. The other job starts with under 5, and grows to over 10. */
Test(growth, a_job_that_grows_into_memory_which_another_holds_waits_for_it_and_loses_no_attempt)
{
    server_start(WORDS("--device=cpu", "--max-memory=20M", "--threads=2"));
    const char *holder = submit("cavity", endless_at_scale(16));
    EVENTUALLY(metric(USED) > 10 * MEGABYTE);
    const double held = metric(USED);
    const char *id = submit("aggregation", seeds("1", 1000, "\"keep\": \"all\", \"k_off\": 1e-9"));
    EVENTUALLY(strstr(server_log(), text("job %s has grown", id)));
    EVENTUALLY(has_status(id, "queued"));
    cr_assert_gt(number(job(id), "progress"), 0);

    usleep(700000);
    cr_assert_null(strstr(strstr(server_log(), "has grown") + 1, "has grown"), "it ran again in vain");
    cr_assert(has_status(holder, "running") && metric(USED) == held);
    assert_status(post(text("/v1/jobs/%s/cancel", holder), ""), 200);
    assert_monomer_is_right(ended(id), 1000);
    cr_assert_eq(number(job(id), "attempts"), 1);
    EVENTUALLY(metric(USED) == 0);
}

Test(growth, jobs_that_grow_side_by_side_all_end_within_the_limit)
{
    server_start(WORDS("--device=cpu", "--max-memory=20M", "--threads=4"));
    const char *ids[4];
    for (size_t i = 0; i < WM_COUNT(ids); i++)
        ids[i] = submit("aggregation", seeds("1", 1000, "\"keep\": \"all\", \"k_off\": 1e-9"));
    for (size_t i = 0; i < WM_COUNT(ids); i++) {
        cr_assert_leq(metric(USED), 20 * MEGABYTE);
        assert_monomer_is_right(ended(ids[i]), 1000);
    }
}

Test(growth, a_result_that_outgrows_the_disk_is_not_stored)
{
    server_start(WORDS("--device=cpu", "--max-disk=8M"));
    assert_keep_is_the_cure(run("", seeds("1", 1000, "\"keep\": \"all\"")), "--max-disk");
    assert_monomer_is_right(run("", seeds("1", 600, "\"keep\": \"all\"")), 600);
}

#if WM_EMULATED
/* The emulated card has 2 GB. */
Test(growth, what_outgrows_the_gpu_fails_there)
{
    server_start(WORDS("--max-memory=16G"));
    assert_keep_is_the_cure(run("device=cuda", seeds("50", 10000, "\"keep\": \"all\"")), "on the GPU");
    assert_monomer_is_right(run("device=cuda", seeds("1", 600, "\"keep\": \"all\"")), 600);
}

/* The emulated card is too slow to be chosen, so the job is accepted while there is none, and judged beside an H100. */
Test(growth, with_auto_what_outgrows_the_gpu_moves_to_the_cpu)
{
    emulated_card *card = map_shared_file(server_file("card"), sizeof *card);
    cr_assert_not_null(card);
    const words flags = WORDS(text(CARD_VARIABLE "=%s", server_file("card")), "--max-memory=16G", "--threads=1");
    __atomic_store_n(&card->start_error, 100, __ATOMIC_SEQ_CST);
    server_start(flags);
    start_endless("device=cpu");
    const char *id = submit("aggregation", seeds("3000", 101, "\"keep\": \"all\", \"method\": \"explicit\""));
    cr_assert_eq(server_stop(SIGTERM), 0);

    __atomic_store_n(&card->start_error, 0, __ATOMIC_SEQ_CST);
    server_start(flags);
    EVENTUALLY(strstr(server_log(), text("job %s has grown", id)));
    usleep(300000);
    cr_assert(has_status(id, "queued"), "it should wait for the CPU's only thread: %s", job(id).body.data);
}
#endif
