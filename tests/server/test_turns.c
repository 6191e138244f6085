/* How owners share a server: turns, pauses, memory and the limits. */
#include "tests/support/server.h"

#include <math.h>
#include <signal.h>
#include <string.h>

TestSuite(turns, .fini = server_finish, .timeout = 200);
TestSuite(equal_time, .fini = server_finish, .timeout = 200);

/* Too long for the tiny lane. */
static const char *const SHORT = "{\"geometry\": \"box\", \"scale\": 2, \"tolerance\": 0, \"max_iterations\": 2000}";

static const char *const OWNERS[] = {"ada", "bob", "cyd", "dee", "eve", NULL};

static double run_s(const char *id)
{
    const cJSON *seconds = member(job(id), "timing.run_s");
    return seconds ? seconds->valuedouble : 0;
}

static double progress(const char *id)
{
    return number(job(id), "progress");
}

static double total_run_s(const char *owner, const char *const *ids, int count)
{
    double sum = 0;
    act_as(owner);
    for (int i = 0; i < count; i++)
        sum += run_s(ids[i]);
    return sum;
}

/* The first owner has many urgent jobs, and each other has `each` that are not. */
static void assert_equal_time(int owners, int each, const char *device)
{
    enum { MANY = 6 };
    const char *ids[WM_COUNT(OWNERS)][MANY];
    double before[WM_COUNT(OWNERS)], least = INFINITY, most = 0;
    for (int owner = 0; owner < owners; owner++) {
        act_as(OWNERS[owner]);
        for (int i = 0; i < (owner == 0 ? MANY : each); i++)
            ids[owner][i] = submit(text("cavity?device=%s&priority=%d", device, owner == 0 ? 100 : -100), ENDLESS);
        EVENTUALLY(has_status(ids[owner][0], "running"));
        sleep(owner == 0 ? 2 : 0); /* which must cost it nothing later */
    }
    for (int owner = 0; owner < owners; owner++)
        before[owner] = total_run_s(OWNERS[owner], ids[owner], owner == 0 ? MANY : each);
    sleep(10);
    for (int owner = 0; owner < owners; owner++) {
        const double gain_s = total_run_s(OWNERS[owner], ids[owner], owner == 0 ? MANY : each) - before[owner];
        least = fmin(least, gain_s);
        most = fmax(most, gain_s);
    }
    cr_assert_lt(most, 1.5 * least, "one owner had %g s, and another %g s", most, least);
}

Test(equal_time, owners_take_turns_at_one_thread)
{
    server_start(WORDS("--device=cpu", "--threads=1", write_tokens(OWNERS)));
    assert_equal_time(2, 1, "cpu");
}

Test(equal_time, three_owners_share_two_threads)
{
    server_start(WORDS("--device=cpu", "--threads=2", write_tokens(OWNERS)));
    assert_equal_time(3, 2, "cpu");
}

Test(equal_time, owners_share_a_gpu_however_many_jobs_each_has)
{
    server_start(WORDS("--streams=3", write_tokens(OWNERS)));
    act_as("ada");
    require_gpu();
    assert_equal_time(2, 1, "cuda:0");
}

Test(turns, every_owner_gets_on_though_there_are_more_of_them_than_slots)
{
    server_start(WORDS("--device=cpu", "--threads=1", write_tokens(OWNERS)));
    const char *ids[WM_COUNT(OWNERS)];
    for (int owner = 0; OWNERS[owner]; owner++) {
        act_as(OWNERS[owner]);
        ids[owner] = start_endless("");
    }
    for (int owner = 0; OWNERS[owner]; owner++) {
        act_as(OWNERS[owner]);
        const double before = progress(ids[owner]);
        EVENTUALLY(progress(ids[owner]) > before && run_s(ids[owner]) > 1.5);
        cr_assert(has_status(ids[owner], "running") && number(job(ids[owner]), "attempts") == 1);
    }
}

Test(turns, a_paused_job_stands_still_and_so_does_its_timeout)
{
    server_start(WORDS("--device=cpu", "--threads=1"));
    const char *paused = start_endless("timeout=4"), *equal = submit("cavity", ENDLESS);
    const char *urgent = start_endless("priority=1");
    EVENTUALLY(run_s(urgent) > 1.5);
    const double before = progress(paused), before_s = run_s(paused);
    EVENTUALLY(run_s(urgent) > 5);
    cr_assert(has_status(paused, "running") && progress(paused) == before && run_s(paused) == before_s);
    cr_assert_eq(number(get("/v1/devices"), "devices.0.busy"), 1);
    cancel(urgent);
    EVENTUALLY(progress(paused) > before);
    cr_assert(has_status(equal, "queued"));
    const reply end = ended(paused);
    cr_assert(!strcmp(string(end, "error.code"), "timeout") && number(end, "attempts") == 1);
    cr_assert(number(end, "timing.run_s") > 3 && number(end, "timing.run_s") < 7);
}

Test(turns, a_paused_job_can_be_cancelled)
{
    server_start(WORDS("--device=cpu", "--threads=1"));
    const char *paused = start_endless(""), *urgent = start_endless("priority=1");
    EVENTUALLY(run_s(urgent) > 0.5);
    cancel(paused);
    cr_assert(has_status(paused, "cancelled") && has_status(urgent, "running"));
}

/* Only one job of this scale fits in 100 MB. */
enum { LARGE_SCALE = 36 };

Test(turns, a_job_gives_up_its_memory_to_another_owner_and_goes_on_afterwards)
{
    server_start(WORDS("--device=cpu", "--threads=2", "--max-memory=100M", write_tokens(OWNERS)));
    act_as("ada");
    const char *first = submit("cavity", endless_at_scale(LARGE_SCALE));
    EVENTUALLY(progress(first) > 0);
    const double before = progress(first);
    act_as("bob");
    const char *second = submit("cavity", endless_at_scale(LARGE_SCALE));
    EVENTUALLY(progress(second) > 0);
    cr_assert_leq(number(get("/v1/devices"), "devices.0.memory_used"), 100 << 20);
    cancel(second);
    act_as("ada");
    const double evicted_at = progress(first);
    cr_assert(has_status(first, "running") && evicted_at >= before);
    EVENTUALLY(progress(first) > evicted_at);
    cr_assert_eq(number(job(first), "attempts"), 1);
}

Test(turns, jobs_that_passed_a_large_one_make_way_once_it_can_run)
{
    server_start(WORDS("--device=cpu", "--threads=4", "--max-memory=100M"));
    const char *first = submit("cavity", endless_at_scale(32)),
               *large = submit("cavity", endless_at_scale(LARGE_SCALE));
    const char *passer = submit("cavity", endless_at_scale(32));
    EVENTUALLY(progress(passer) > 0);
    cr_assert(has_status(large, "queued"));
    cancel(first);
    EVENTUALLY(progress(large) > 0);
    cr_assert(has_status(passer, "running"));
    cancel(passer);
    cr_assert(has_status(passer, "cancelled"));
}

static int count_accepted(const char *body, long refusal)
{
    for (int count = 0;; count++) {
        const reply r = post("/v1/run/cavity?wait=0&inline=0", body);
        cr_assert_lt(count, 100);
        if (r.status >= 300) {
            assert_status(r, refusal);
            return count;
        }
    }
}

Test(turns, a_full_queue_refuses_only_those_who_have_their_share)
{
    server_start(WORDS("--device=cpu", "--threads=1", "--max-queue=6", write_tokens(OWNERS)));
    act_as("ada");
    start_endless("");
    cr_assert_eq(count_accepted(ENDLESS, 429), 6);
    act_as("bob");
    start_endless("");
    cr_assert_eq(count_accepted(ENDLESS, 429), 3);
    act_as("cyd");
    assert_status(post("/v1/run/tsp?wait=60", TRIANGLE), 200);
    start_endless("");
    cr_assert_eq(count_accepted(ENDLESS, 429), 2);
}

Test(turns, a_full_store_refuses_only_those_who_have_their_share)
{
    server_start(WORDS("--device=cpu", "--threads=1", "--max-disk=20M", write_tokens(OWNERS)));
    act_as("ada");
    const int alone = count_accepted(endless_at_scale(6), 503);
    act_as("bob");
    const int beside = count_accepted(endless_at_scale(6), 503);
    cr_assert(alone > 8 && abs(2 * beside - alone) <= 2, "%d alone, and %d beside those", alone, beside);
    act_as("ada");
    cr_assert_eq(count_accepted(endless_at_scale(6), 503), 0);
}

Test(turns, an_owner_without_a_token_has_nothing_run_and_loses_nothing)
{
    const char *const *flags = WORDS("--device=cpu", "--threads=1", "--admin=ada", write_tokens(OWNERS));
    server_start(flags);
    act_as("bob");
    const char *begun = start_endless(""), *waiting = submit("cavity", SHORT);
    EVENTUALLY(progress(begun) > 0);
    const double before = progress(begun);
    write_tokens(WORDS("ada"));
    server_signal(SIGHUP);
    act_as("ada");
    EVENTUALLY(has_status(begun, "queued"));
    cr_assert(progress(begun) >= before && strstr(string(job(begun), "waiting_for"), "token"));
    cancel(begun);

    cr_assert_eq(server_stop(SIGTERM), 0);
    server_start(flags);
    assert_status(post("/v1/run/cavity?wait=100", SHORT), 200);
    cr_assert(has_status(waiting, "queued") && number(job(waiting), "attempts") == 0);
    write_tokens(OWNERS);
    server_signal(SIGHUP);
    cr_assert_str_eq(string(ended(waiting), "status"), "succeeded");
}
