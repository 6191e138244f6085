/* Owners and long jobs, across several workers. */
#include "tests/cluster/database.h"

#include <math.h>
#include <signal.h>
#include <string.h>

TestSuite(shares, .fini = cluster_finish, .timeout = 200);

static const char *const OWNERS[] = {"ada", "bob", "cyd", NULL};

enum { API, FIRST_WORKER, SECOND_WORKER };

static void start_api_and_workers(int workers)
{
    for (int i = 0; i < workers; i++)
        start_node(FIRST_WORKER + i, "worker", NULL);
    start_node(API, "api", WORDS(write_tokens(OWNERS)));
}

static double used_s(const char *owner)
{
    act_as(owner);
    return number(get("/v1/usage"), "owners.0.run_s");
}

static void assert_equal_time(int owners, unsigned seconds, double tolerance)
{
    double before[WM_COUNT(OWNERS)], least = INFINITY, most = 0;
    sleep(2);
    for (int i = 0; i < owners; i++)
        before[i] = used_s(OWNERS[i]);
    sleep(seconds);
    for (int i = 0; i < owners; i++) {
        const double gain_s = used_s(OWNERS[i]) - before[i];
        least = fmin(least, gain_s);
        most = fmax(most, gain_s);
    }
    cr_assert_lt(most, (1 + tolerance) * least, "one owner had %g s, and another %g s", most, least);
}

/* Their jobs differ in number, length and priority. A timeout gives a job its length. On a busy machine a reading
 * of usage can be a second or two old, so the span must be long beside that. */
Test(shares, three_owners_who_flood_two_workers_get_equal_time)
{
    static const struct {
        int count, priority;
        double length_s;
    } floods[] = {{10, 100, 1000}, {90, 0, 1}, {400, -100, 0.2}};
    start_api_and_workers(2);
    for (int owner = 2; owner >= 0; owner--) {
        act_as(OWNERS[owner]);
        for (int i = 0; i < floods[owner].count; i++)
            submit(text("cavity?priority=%d&timeout=%g", floods[owner].priority, floods[owner].length_s), ENDLESS);
    }
    assert_equal_time(3, 60, 0.1);
}

/* Were each worker shared by itself, the single job would have a quarter. */
Test(shares, a_single_job_has_one_worker_while_another_owners_many_have_the_other)
{
    start_api_and_workers(2);
    act_as("ada");
    for (int i = 0; i < 6; i++)
        submit("cavity", ENDLESS);
    act_as("bob");
    start_endless("");
    assert_equal_time(2, 10, 0.25);
}

/* If no job moved, one would have twice what the others have. */
Test(shares, three_single_jobs_take_turns_at_having_a_worker_alone)
{
    start_api_and_workers(2);
    for (int owner = 0; owner < 3; owner++) {
        act_as(OWNERS[owner]);
        start_endless("");
    }
    assert_equal_time(3, 30, 0.4);
}

static double progress(const char *id)
{
    return number(job(id), "progress");
}

Test(shares, a_worker_that_is_stopped_hands_its_job_on_with_its_progress)
{
    start_api_and_workers(1);
    act_as("ada");
    const char *id = start_endless("");
    EVENTUALLY(number(job(id), "timing.run_s") > 1 && progress(id) > 0);
    start_node(SECOND_WORKER, "worker", NULL);
    server_select(API);
    const double before = progress(id);
    server_select(FIRST_WORKER);
    cr_assert_eq(server_stop(SIGTERM), 0);
    server_select(API);
    const double handed_on = progress(id);
    cr_assert_geq(handed_on, before);
    for (int tries = 0; progress(id) == handed_on; usleep(10000))
        cr_assert_lt(++tries, 3000);
    cr_assert(progress(id) > handed_on && number(job(id), "attempts") == 1);
}

Test(shares, a_paused_job_moves_to_a_worker_that_has_room)
{
    start_api_and_workers(1);
    act_as("ada");
    const char *paused = start_endless("");
    EVENTUALLY(number(job(paused), "timing.run_s") > 2.5);
    const char *urgent = start_endless("priority=1");
    EVENTUALLY(number(job(urgent), "timing.run_s") > 1);
    const double before_s = number(job(paused), "timing.run_s");
    start_node(SECOND_WORKER, "worker", NULL);
    server_select(API);
    EVENTUALLY(number(job(paused), "timing.run_s") > before_s + 3);
    cr_assert_str_eq(sql("SELECT count(DISTINCT holder) FROM warpmill.jobs WHERE lease <> 0"), "2");
    cr_assert_eq(number(job(paused), "attempts"), 1);
}

Test(shares, a_worker_without_a_token_file_learns_who_has_no_token)
{
    start_api_and_workers(1);
    act_as("bob");
    const char *id = start_endless("");
    write_tokens(WORDS("ada"));
    server_signal(SIGHUP);
    EVENTUALLY(strcmp(sql("SELECT status FROM warpmill.jobs"), "queued") == 0);
    cr_assert_eq(server_stop(SIGTERM), 0);
    sleep(2);
    cr_assert_str_eq(sql("SELECT status FROM warpmill.jobs"), "queued", "with no API node, the last list stands");
    start_node(API, "api", WORDS(write_tokens(OWNERS)));
    EVENTUALLY(has_status(id, "running"));
}
