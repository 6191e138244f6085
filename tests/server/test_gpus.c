/* GPUs that are shared with other programs, come late, or are unlike an H100. The emulator plays them. */
#include "compute/core/clock.h"
#include "tests/server/own_card.h"
#include "tests/support/raw.h"

#include <signal.h>
#include <string.h>

TestSuite(gpus, .fini = server_finish, .timeout = 200);

#if WM_EMULATED
/* Quick on the emulator. It takes over 2 MB of the card, and a triangle's tour far less. */
static const char *const GRID = "{\"geometry\": \"box\", \"scale\": 12, \"max_iterations\": 1}";

static wm_span solve_grid(const char *device)
{
    const reply r = post(text("/v1/run/cavity?wait=100&inline=0&device=%s", device), GRID);
    assert_status(r, 200);
    return get(string(r, "arrays.psi.href")).body;
}

static void check_memory_is_kept_and_then_returned(const char *pools)
{
    server_start(WORDS(own_card(), pools));
    const wm_span expected = solve_grid("cpu");
    const char *endless = start_endless("device=cuda");
    size_t allocations[2];
    for (int i = 0; i < 2; i++) {
        const wm_span got = solve_grid("cuda");
        allocations[i] = GET(slow_allocations);
        cr_assert_gt(GET(held_bytes), 2 * MB);
        cr_assert(got.size == expected.size && memcmp(got.data, expected.data, got.size) == 0);
    }
    /* The first job's psi stays on the card for a while, so the second one's needs a place of its own. */
    cr_assert_leq(allocations[1], allocations[0] + 1, "the second job did not reuse the first one's memory");

    EVENTUALLY(GET(held_bytes) < MB); /* a small job that goes on does not pin a large one's memory */
    cr_assert(has_status(endless, "running"));
    assert_status(post(text("/v1/jobs/%s/cancel", endless), ""), 200);
    EVENTUALLY(GET(held_bytes) == 0);
}

Test(gpus, memory_is_kept_between_jobs_and_given_back_when_idle)
{
    check_memory_is_kept_and_then_returned("EMULATOR_POOLS=1");
}

Test(gpus, so_it_is_on_a_vgpu_that_has_no_memory_pools)
{
    check_memory_is_kept_and_then_returned("EMULATOR_POOLS=0");
    cr_assert_gt(GET(slow_allocations), 4);
}

Test(gpus, spare_blocks_of_the_wrong_size_make_way_for_a_job)
{
    server_start(WORDS(own_card(), "EMULATOR_POOLS=0"));
    solve_grid("cuda");
    SET(neighbour_bytes, CARD_BYTES - GET(held_bytes));
    const reply r = post("/v1/run/cavity?wait=100&inline=0&device=cuda",
                         "{\"geometry\": \"box\", \"scale\": 6, \"max_iterations\": 1}");
    assert_status(r, 200);
    cr_assert_eq(number(r, "attempts"), 1);
}

Test(gpus, a_job_waits_for_another_programs_memory_and_holds_up_no_smaller_one)
{
    own_card();
    SET(neighbour_bytes, CARD_BYTES - MB);
    server_start(WORDS(own_card()));
    const char *id = submit("cavity?device=cuda", GRID);
    EVENTUALLY(strstr(server_log(), text("job %s waits for", id)));
    cr_assert_not_null(strstr(string(job(id), "waiting_for"), "where other programs leave"));

    /* Longer than smaller jobs may pass one that waits for the server's own memory. */
    for (const double until_s = wm_clock_s() + 6; wm_clock_s() < until_s; usleep(500000))
        assert_status(post("/v1/run/tsp?device=cuda&wait=20", TRIANGLE), 200);
    cr_assert(has_status(id, "queued"));
    SET(neighbour_bytes, 0);
    cr_assert_str_eq(string(ended(id), "status"), "succeeded");
    cr_assert_eq(number(job(id), "attempts"), 1);
}

Test(gpus, memory_that_is_taken_as_a_job_starts_costs_it_no_attempt)
{
    server_start(WORDS(own_card()));
    SET(ambush_bytes, CARD_BYTES - MB);
    const char *id = submit("cavity?device=cuda", GRID);
    EVENTUALLY(strstr(server_log(), text("job %s waits for", id)));
    cr_assert_eq(GET(ambush_bytes), 0);
    SET(neighbour_bytes, 0);
    cr_assert_str_eq(string(ended(id), "status"), "succeeded");
    cr_assert_eq(number(job(id), "attempts"), 1);
}

Test(gpus, a_driver_that_is_not_ready_at_the_start_is_tried_again)
{
    static const size_t passing_errors[] = {46, 802, 803};
    own_card();
    for (size_t i = 0; i < WM_COUNT(passing_errors); i++) {
        SET(start_error, passing_errors[i]);
        server_start(WORDS(own_card()));
        assert_error(post("/v1/run/tsp?device=cuda", TRIANGLE), 422, "no_device");
        SET(start_error, 0);
        EVENTUALLY(post("/v1/run/tsp?device=cuda&wait=60", TRIANGLE).status == 200);
        cr_assert_eq(server_stop(SIGTERM), 0);
    }
}

Test(gpus, a_job_outlasts_a_start_without_its_gpu)
{
    server_start(WORDS(own_card(), "--streams=1"));
    const char *blocker = start_endless("device=cuda"), *id = submit("tsp?device=cuda", TRIANGLE);
    cr_assert_eq(server_stop(SIGTERM), 0);

    SET(start_error, 100); /* no device: not a passing error, so only the waiting jobs make the server look again */
    server_start(WORDS(own_card(), "--streams=1"));
    cr_assert(has_status(id, "queued") && strstr(string(job(id), "waiting_for"), "a GPU: there is no cuda"));
    assert_status(post(text("/v1/jobs/%s/cancel", blocker), ""), 200);
    SET(start_error, 0);
    EVENTUALLY(has_status(id, "succeeded"));
    cr_assert_eq(number(job(id), "result.length"), 17);
}

/* Where `auto` runs an endless job on a box of that scale. */
static const char *device_for_scale(int scale)
{
    const char *id = submit("cavity", endless_at_scale(scale));
    EVENTUALLY(has_status(id, "running"));
    return string(job(id), "device");
}

/* The emulated GPU has two multiprocessors, which are worth about four threads on a large grid. */
Test(gpus, auto_weighs_the_threads_and_the_speed_of_float64)
{
    static const struct {
        const char *threads, *ratio, *device;
    } cases[] = {
        {"--threads=1", "EMULATOR_FLOAT64_RATIO=2", "cuda:0"},
        {"--threads=16", "EMULATOR_FLOAT64_RATIO=2", "cpu"},
        {"--threads=1", "EMULATOR_FLOAT64_RATIO=64", "cpu"},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        server_start(WORDS(cases[c].threads, cases[c].ratio, text("--data-dir=%s", server_file(text("data-%zu", c)))));
        cr_assert_str_eq(device_for_scale(16), cases[c].device, "case %zu", c);
        server_stop(SIGKILL);
    }
}

Test(gpus, auto_waits_for_a_fast_gpu_and_leaves_a_slow_one_idle)
{
    server_start(WORDS("EMULATOR_DEVICES=2", "EMULATOR_FLOAT64_RATIO=64", "--threads=1", "--streams=1"));
    cr_assert_str_eq(device_for_scale(8), "cuda:0");
    const char *second = submit("cavity", endless_at_scale(8));
    cr_assert_str_eq(string(post("/v1/run/tsp?device=cuda&wait=60", TRIANGLE), "device"), "cuda:1");
    cr_assert(has_status(second, "queued"));
}

/* A request that never ends holds the old process open for a second, in which another client comes. */
Test(gpus, a_client_that_comes_during_a_restart_is_served_by_the_new_process)
{
    server_start(WORDS("--threads=16"));
    const int early = raw_open("GET /healthz HTTP/1.1\r\n");
    EVENTUALLY(metric("warpmill_connections") >= 2);
    server_signal(SIGUSR1);
    EVENTUALLY(strstr(server_log(), "stopping"));
    usleep(200000);
    const int late = raw_open("GET /readyz HTTP/1.1\r\nHost: localhost\r\n");
    EVENTUALLY(strstr(server_log(), "starting afresh"));
    cr_assert(raw_send(late, wm_span_of("\r\n")));
    cr_assert_not_null(strstr(raw_read(late), "HTTP/1.1 200"));
    close(early);
    close(late);
}

/* With 16 threads there are four event loops. */
Test(gpus, a_restart_keeps_the_port_however_many_event_loops_there_are)
{
    server_start(WORDS("--port=0", "--threads=16", "EMULATOR_FAULT_AT=3"));
    const char *id = submit("cavity?device=cuda", ENDLESS);
    EVENTUALLY(has_status(id, "failed"));
    cr_assert_eq(number(job(id), "attempts"), 3);
}
#endif
