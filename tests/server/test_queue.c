/* The order in which jobs run, and where. */
#include "tests/support/server.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

TestSuite(queue, .fini = server_finish, .timeout = 200);

/* Too long for the tiny lane. */
static const char *const SHORT = "{\"geometry\": \"box\", \"scale\": 2, \"tolerance\": 0, \"max_iterations\": 2000}";

Test(queue, urgent_jobs_go_first_and_equals_in_order)
{
    server_start(WORDS("--device=cpu", "--threads=1"));
    const char *blocker = start_endless(""), *ids[4];
    static const int priorities[] = {-1, 0, 5, 0}, order[] = {2, 1, 3, 0};
    for (int i = 0; i < 4; i++)
        ids[i] = submit(text("cavity?priority=%d", priorities[i]), ENDLESS);
    for (int i = 0; i < 4; i++) {
        cancel(blocker);
        blocker = ids[order[i]];
        EVENTUALLY(has_status(blocker, "running"));
    }
}

Test(queue, a_tiny_job_passes_a_full_set_of_workers_and_a_full_queue_refuses)
{
    server_start(WORDS("--device=cpu", "--threads=1", "--max-queue=2"));
    start_endless("");
    const char *waiting = submit("cavity", SHORT);
    assert_status(post("/v1/run/tsp?wait=60", TRIANGLE), 200);
    submit("cavity", SHORT);
    assert_error(post("/v1/run/cavity", SHORT), 429, "queue_full");
    assert_status(get("/readyz"), 200);
    cancel(waiting);
    submit("cavity", SHORT);
}

Test(queue, a_job_waits_for_memory_and_one_that_could_never_fit_is_refused)
{
    server_start(WORDS("--device=cpu", "--threads=3", "--max-memory=100M"));
    const char *large = "{\"geometry\": \"box\", \"scale\": 36, \"tolerance\": 0, \"max_iterations\": 1e9}";
    const char *first = submit("cavity", large), *second = submit("cavity", large);
    assert_status(post("/v1/run/cavity?wait=100", SHORT), 200);
    cr_assert(has_status(first, "running") && has_status(second, "queued"));
    cancel(first);
    EVENTUALLY(has_status(second, "running"));
    assert_error(post("/v1/run/cavity", "{\"geometry\": \"box\", \"scale\": 100}"), 422, "exceeds_limit");
}

Test(queue, each_stream_runs_a_job_and_the_rest_wait)
{
    server_start(WORDS("--streams=3"));
    require_gpu();
    const char *ids[3];
    for (int i = 0; i < 3; i++)
        ids[i] = start_endless("device=cuda:0");
    const char *fourth =
        submit("cavity?device=cuda:0", "{\"geometry\": \"box\", \"scale\": 1, \"max_iterations\": 30}");
    cr_assert(has_status(fourth, "queued") && number(get("/v1/devices"), "devices.0.busy") == 3);
    for (int i = 0; i < 3; i++)
        EVENTUALLY(number(job(ids[i]), "progress") > 0);
    cancel(ids[1]);

    const reply on_gpu = ended(fourth);
    const reply on_cpu =
        post("/v1/run/cavity?device=cpu&wait=60", "{\"geometry\": \"box\", \"scale\": 1, \"max_iterations\": 30}");
    cr_assert_str_eq(string(on_gpu, "device"), "cuda:0");
    cr_assert(cJSON_Compare(member(on_gpu, "result.psi"), member(on_cpu, "result.psi"), true));
    cancel(ids[0]);
    cancel(ids[2]);
    cr_assert_eq(number(get("/v1/devices"), "devices.0.memory_used"), 0);
}

Test(queue, auto_keeps_small_jobs_off_the_gpu)
{
    server_start(WORDS("--threads=1"));
    require_gpu();
    cr_assert_str_eq(string(post("/v1/run/tsp?wait=60", TRIANGLE), "device"), "cpu");
    cr_assert_str_eq(string(job(start_endless("")), "device"), "cpu"); /* long, but only one block's work */
    const char *large = submit("cavity", endless_at_scale(8));
    EVENTUALLY(has_status(large, "running"));
    cr_assert_str_eq(string(job(large), "device"), "cuda:0");
}

#if WM_EMULATED
Test(queue, a_job_goes_to_the_gpu_that_it_names)
{
    server_start(WORDS("EMULATOR_DEVICES=2", "--streams=1"));
    start_endless("device=cuda:1");
    const char *second = submit("tsp?device=cuda:1", TRIANGLE);
    cr_assert_str_eq(string(post("/v1/run/tsp?device=cuda&wait=60", TRIANGLE), "device"), "cuda:0");
    cr_assert(has_status(second, "queued"));
}

Test(queue, a_missing_gpu_is_never_passed_over_in_silence)
{
    server_spawn(WORDS("EMULATOR_DEVICES=0", "--device=cuda"));
    cr_assert(server_wait() == 1 && strstr(server_log(), "there is no GPU"));
    server_start(WORDS("EMULATOR_DEVICES=0"));
    cr_assert_not_null(strstr(server_log(), "no GPU"));
    assert_error(post("/v1/run/tsp?device=cuda", TRIANGLE), 422, "no_device");
}
#endif

/* A triangle's length tells whose job it is. */
static void *solve_triangles(void *client)
{
    for (int side = 1000 * *(int *)client, last = side + 40; side < last; side++) {
        const reply r = post("/v1/run/tsp?wait=60", text("[[0,%d,1],[%d,0,1],[1,1,0]]", side, side));
        cr_assert_eq(number(r, "result.length"), side + 2);
    }
    return NULL;
}

static void *retry_with_one_key(void *id)
{
    *(const char **)id = string(
        request_bytes("POST", "/v1/run/cavity?device=cpu", wm_span_of(SHORT), WORDS("Idempotency-Key: k")), "id");
    return NULL;
}

Test(queue, clients_at_once_each_get_their_own_answers_and_one_key_makes_one_job)
{
    server_start(NULL);
    enum { CLIENTS = 8 };
    pthread_t solvers[CLIENTS], retriers[CLIENTS];
    int clients[CLIENTS];
    const char *ids[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = i;
        pthread_create(&solvers[i], NULL, solve_triangles, &clients[i]);
        pthread_create(&retriers[i], NULL, retry_with_one_key, &ids[i]);
    }
    for (int i = 0; i < CLIENTS; i++) {
        pthread_join(solvers[i], NULL);
        pthread_join(retriers[i], NULL);
        cr_assert_str_eq(ids[i], ids[0]);
    }
    cr_assert_eq(cJSON_GetArraySize(member(get("/v1/jobs?limit=1000"), "jobs")), CLIENTS * 40 + 1);
}
