/* What lasts when the process does not. */
#include "tests/server/data_folder.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>

TestSuite(recovery, .fini = server_finish, .timeout = 200);

#define ONE_WORKER WORDS("--device=cpu", "--threads=1")

Test(recovery, results_and_waiting_jobs_survive_a_kill)
{
    server_start(ONE_WORKER);
    const reply small = post("/v1/run/tsp?wait=60", TRIANGLE), large = post("/v1/run/cavity?wait=100", LARGE);
    const wm_span psi = get(string(large, "arrays.psi.href")).body;
    const char *running = start_endless("");
    const reply waiting =
        request_bytes("POST", "/v1/run/poisson?wait=0&max_iterations=3000&tolerance=0&method=jacobi", psi, NULL);
    assert_status(waiting, 202);
    cr_assert_eq(server_stop(SIGKILL), 128 + SIGKILL);

    server_start(ONE_WORKER);
    cr_assert_str_eq(job(string(small, "id")).body.data, small.body.data);
    cr_assert(strcmp(job(string(large, "id")).body.data, large.body.data) == 0);
    EVENTUALLY(has_status(running, "running"));
    cr_assert_eq(number(job(running), "attempts"), 2);
    cancel(running);
    cr_assert_eq(number(ended(string(waiting, "id")), "result.iterations"), 3000);
    EVENTUALLY(count_stored_files() == 2);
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
    EVENTUALLY(job(id).status == 404 && count_stored_files() == 0);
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

Test(recovery, files_without_their_database_are_left_alone)
{
    server_start(ONE_WORKER);
    const char *id = string(post("/v1/run/cavity?wait=100", LARGE), "id");
    server_stop(SIGTERM);
    cr_assert_eq(rename(server_file("data/jobs.sqlite"), server_file("backup")), 0);
    for (int loss = 0; loss < 3; loss++) {
        if (loss == 1)
            write_file("data/jobs.sqlite", wm_span_of(""));
        if (loss == 2)
            change_database("PRAGMA journal_mode = WAL");
        server_spawn(ONE_WORKER);
        cr_assert(server_wait() == 1 && strstr(server_log(), "missing or empty"), "%s", server_log());
    }
    cr_assert_eq(rename(server_file("backup"), server_file("data/jobs.sqlite")), 0);
    server_start(ONE_WORKER);
    assert_status(get(text("/v1/jobs/%s/result/psi.npy", id)), 200);
}

Test(recovery, a_job_that_this_start_has_no_memory_for_waits_and_can_be_cancelled)
{
    server_start(ONE_WORKER);
    const char *blocker = start_endless(""), *kept = submit("cavity", LARGE), *dropped = submit("cavity", LARGE);
    server_stop(SIGTERM);
    server_start(WORDS("--device=cpu", "--threads=1", "--max-memory=512k"));
    EVENTUALLY(has_status(blocker, "running"));
    cr_assert_not_null(strstr(string(job(kept), "waiting_for"), "--max-memory"));
    cr_assert_not_null(strstr(string(get("/v1/jobs?status=queued"), "jobs.0.waiting_for"), "more memory"));
    cr_assert_str_eq(string(cancel(dropped), "status"), "cancelled");
    cancel(blocker);
    server_stop(SIGTERM);
    server_start(ONE_WORKER);
    const reply r = ended(kept);
    cr_assert(number(r, "result.iterations") == 500 && number(r, "attempts") == 1 && !member(r, "waiting_for"));
}

/* Takes all the room that is left, as another program might. */
static void fill_disk(void)
{
    static const char page[4096];
    const int file = open(server_file("data/filler"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    while (write(file, page, sizeof page) > 0)
        continue;
    close(file);
}

static void unmount_and_finish(void)
{
    if (server_pid() > 0)
        cr_expect_eq(server_stop(SIGTERM), 0);
    umount2(server_file("data"), MNT_DETACH);
    server_finish();
}

Test(recovery, on_a_full_disk_the_server_starts_and_jobs_can_be_read_and_deleted, .fini = unmount_and_finish)
{
    enum { JOBS = 100 };
    cr_assert_eq(mkdir(server_file("data"), 0700), 0);
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", server_file("data"), "tmpfs", 0, "size=16m") != 0)
        cr_skip_test("it may not mount a small disk");
    server_start(ONE_WORKER);
    const char *ids[JOBS];
    for (int i = 0; i < JOBS; i++)
        ids[i] = string(post("/v1/run/tsp?wait=60", TRIANGLE), "id");
    const char *large = string(post("/v1/run/cavity?wait=100&inline=0", LARGE), "id");
    start_endless("");
    server_stop(SIGTERM);
    fill_disk();

    server_start(ONE_WORKER);
    assert_status(get(text("/v1/jobs/%s/result/psi.npy", large)), 200);
    assert_error(post("/v1/run/tsp?wait=60", TRIANGLE), 503, "unavailable");
    for (int i = 0; i < JOBS; i++) {
        cr_assert_eq(number(job(ids[i]), "result.length"), 17);
        assert_status(request_bytes("DELETE", text("/v1/jobs/%s", ids[i]), (wm_span){0}, NULL), 204);
        fill_disk();
    }
    assert_status(request_bytes("DELETE", text("/v1/jobs/%s", large), (wm_span){0}, NULL), 204);
    cr_assert_eq(count_stored_files(), 0);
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
