/* What lasts when the process does not. */
#include "tests/server/data_folder.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

TestSuite(recovery, .fini = server_finish, .timeout = 200);

#define ONE_WORKER WORDS("--device=cpu", "--threads=1")

Test(recovery, results_and_waiting_jobs_survive_a_kill)
{
    server_start(ONE_WORKER);
    const reply small = post("/v1/run/tsp?wait=60", TRIANGLE), large = post("/v1/run/cavity?wait=100", LARGE);
    const wm_span psi = get(string(large, "arrays.psi.href")).body;
    const char *running = start_endless("priority=-1");
    const reply waiting =
        request_bytes("POST", "/v1/run/poisson?wait=0&max_iterations=3000&tolerance=0&method=jacobi", psi, NULL);
    assert_status(waiting, 202);
    cr_assert_eq(server_stop(SIGKILL), 128 + SIGKILL);

    server_start(ONE_WORKER);
    cr_assert_str_eq(job(string(small, "id")).body.data, small.body.data);
    cr_assert(strcmp(job(string(large, "id")).body.data, large.body.data) == 0);
    cr_assert_eq(number(ended(string(waiting, "id")), "result.iterations"), 3000);
    EVENTUALLY(has_status(running, "running"));
    cr_assert_eq(number(job(running), "attempts"), 2);
    EVENTUALLY(count_payload_files() == 2);
}

Test(recovery, three_crashes_fail_a_job_and_a_clean_stop_costs_nothing)
{
    server_start(ONE_WORKER);
    const char *id = start_endless("");
    static const int signals[] = {SIGTERM, SIGKILL, SIGINT, SIGKILL, SIGKILL}, attempts[] = {1, 1, 2, 2, 3};
    for (size_t i = 0; i < WM_COUNT(signals); i++) {
        EVENTUALLY(has_status(id, "running"));
        cr_assert_eq(number(job(id), "attempts"), attempts[i]);
        cr_assert_eq(server_stop(signals[i]), signals[i] == SIGKILL ? 128 + SIGKILL : 0, "%s", server_log());
        server_start(ONE_WORKER);
    }
    cr_assert_str_eq(string(ended(id), "error.code"), "internal");
}

Test(recovery, a_key_survives_a_kill)
{
    server_start(ONE_WORKER);
    const reply first =
        request_bytes("POST", "/v1/run/cavity?wait=0", wm_span_of(ENDLESS), WORDS("Idempotency-Key: k"));
    server_stop(SIGKILL);
    server_start(ONE_WORKER);
    const reply again =
        request_bytes("POST", "/v1/run/cavity?wait=0", wm_span_of(ENDLESS), WORDS("Idempotency-Key: k"));
    cr_assert_str_eq(string(again, "id"), string(first, "id"));
}

Test(recovery, a_damaged_file_is_an_error_and_never_an_answer)
{
    server_start(ONE_WORKER);
    const char *id = string(post("/v1/run/cavity?wait=100", LARGE), "id");
    server_stop(SIGTERM);
    FILE *file = fopen(server_file(text("data/payloads/%s.result", id)), "r+e");
    cr_assert(file && fseek(file, 100000, SEEK_SET) == 0 && fputs("damage", file) >= 0 && fclose(file) == 0);
    server_start(ONE_WORKER);
    assert_error(get(text("/v1/jobs/%s/result/psi.npy", id)), 500, "internal");
}

Test(recovery, expired_jobs_take_their_files_with_them)
{
    server_start(WORDS("--device=cpu", "--keep=1s"));
    const char *id = string(post("/v1/run/cavity?wait=100&inline=0", LARGE), "id");
    EVENTUALLY(job(id).status == 404 && count_payload_files() == 0);
}

/* A request also meets such a row when its twin is stored between its looks at memory and at the store. */
Test(recovery, a_key_is_not_answered_with_an_unfinished_row_that_has_no_live_job)
{
    server_start(ONE_WORKER);
    const words key = WORDS("Idempotency-Key: k");
    assert_status(request_bytes("POST", "/v1/run/tsp?wait=60", wm_span_of(TRIANGLE), key), 200);
    change_database("UPDATE jobs SET status = 'queued', finished_us = 0, durable = 0");
    cr_assert_eq(number(request_bytes("POST", "/v1/run/tsp?wait=60", wm_span_of(TRIANGLE), key), "result.length"), 17);
}

/* Of all that a server on another host does over NFS, only its lock on the regular file shows here. */
Test(recovery, a_folder_that_another_host_has_locked_is_left_alone)
{
    server_start(ONE_WORKER);
    const int lock = open(server_file("data/lock"), O_RDWR | O_CLOEXEC);
    cr_assert(lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0);
    server_stop(SIGTERM);
    cr_assert_eq(flock(lock, LOCK_EX | LOCK_NB), 0);
    server_spawn(ONE_WORKER);
    cr_assert(server_wait() == 1 && strstr(server_log(), "another server is using"));
    close(lock);
}

Test(recovery, a_folder_from_a_newer_release_is_left_alone)
{
    server_start(ONE_WORKER);
    server_stop(SIGTERM);
    change_database("PRAGMA user_version = 1000");
    server_spawn(ONE_WORKER);
    cr_assert(server_wait() == 1 && strstr(server_log(), "from a newer warpmill"));
}

#if WM_EMULATED
Test(recovery, a_job_that_keeps_faulting_the_gpu_fails_and_the_server_goes_on)
{
    server_start(WORDS("EMULATOR_FAULT_AT=3"));
    const char *id = submit("cavity?device=cuda", ENDLESS);
    EVENTUALLY(has_status(id, "failed"));
    cr_assert_str_eq(string(job(id), "error.code"), "device_fault");
    cr_assert_eq(number(job(id), "attempts"), 3);
    EVENTUALLY(post("/v1/run/aggregation-rates?device=cuda&wait=60", "[1, 2]").status == 200);
}
#endif
