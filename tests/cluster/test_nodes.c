/* Several real servers on one database. */
#include "tests/cluster/database.h"
#include "tests/server/stored.h"
#include "tests/support/raw.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

TestSuite(nodes, .fini = cluster_finish, .timeout = 200);

enum { API, OTHER_API, WORKER, OTHER_WORKER };

Test(nodes, any_api_node_answers_for_any_job)
{
    start_node(OTHER_API, "api", NULL);
    start_node(API, "api", NULL);
    const char *waiting = submit("tsp", TRIANGLE);
    cr_assert(has_status(waiting, "queued") && !member(get("/v1/devices"), "devices.0"));
    cr_assert_str_eq(string(job(waiting), "waiting_for"), "a worker: none is running");
    cr_assert_str_eq(string(get("/v1/jobs"), "jobs.0.waiting_for"), "a worker: none is running");
    start_node(WORKER, "worker", NULL);
    assert_error(job(waiting), 404, "not_found");
    assert_status(get("/readyz"), 200);

    server_select(OTHER_API);
    cr_assert_eq(number(ended(waiting), "result.length"), 17);
    const char *id = submit("cavity", ENDLESS);
    const int poll = raw_request("GET", text("/v1/jobs/%s?wait=150", id), 0);
    server_select(API);
    EVENTUALLY(member(job(id), "live.iterations") && number(job(id), "progress") > 0);
    const double before = number(job(id), "live.iterations");
    cr_assert_gt(number(get(text("/v1/jobs/%s?wait=1.5", id)), "live.iterations"), before);
    EVENTUALLY(number(get("/v1/devices"), "devices.0.busy") == 1);
    cr_assert_str_eq(string(cancel(id), "status"), "cancelled");
    cr_assert_not_null(strstr(raw_read(poll), "\"status\":\"cancelled\""));
    close(poll);

    server_select(WORKER);
    EVENTUALLY(metric("warpmill_streams_busy{device=\"cpu\"}") == 0);
    cr_assert_eq(metric("warpmill_jobs_total{problem=\"tsp\",status=\"succeeded\"}"), 1);
}

Test(nodes, a_chain_may_be_sent_through_any_nodes_and_run_by_others)
{
    enum { CELLS = 300000 };
    start_node(OTHER_API, "api", NULL);
    const char *href = upload(counting_npy(1, CELLS, 1));
    start_node(API, "api", NULL);
    const char *first = submit_copy(href, "");
    const char *dropped = submit_sum(href, "label=x");
    server_select(OTHER_API);
    const char *last = submit_sum(result_of(first), ""), *orphan = submit_sum(result_of(dropped), "");
    assert_status(delete_path(href), 204);
    cr_assert_eq(number(delete_path("/v1/jobs?label=x"), "count"), 1);
    cr_assert_str_eq(string(ended(orphan), "error.code"), "dependency_failed"); /* with no worker there */

    start_node(WORKER, "worker", NULL);
    start_node(OTHER_WORKER, "worker", NULL);
    server_select(API);
    cr_assert_eq(sum_of(last), counting_sum(CELLS, 1));
}

/* The database loses the cells, so the second job can have them only from the node's memory. */
Test(nodes, a_node_fetches_a_file_once)
{
    enum { CELLS = 300000 };
    start_node(WORKER, "all", NULL);
    const char *href = upload(counting_npy(CELLS, 0, 1));
    sum_of(submit_sum(href, ""));
    sql("UPDATE warpmill.chunks SET bytes = ''");
    cr_assert_eq(sum_of(submit_sum(href, "")), counting_sum(CELLS, 1));
}

Test(nodes, the_limits_and_the_queues_depth_are_of_all_nodes_together)
{
    const words limits = WORDS("--max-queue=3", "--max-disk=1M");
    start_node(OTHER_API, "api", limits);
    const char *large = submit("cavity", LARGE);
    start_node(API, "api", limits);
    const reply full = post("/v1/run/cavity?wait=0", LARGE);
    assert_error(full, 503, "unavailable");
    cr_assert_not_null(strstr(string(full, "detail"), "--max-disk"));
    submit("tsp", TRIANGLE);
    submit("tsp", TRIANGLE);
    server_select(OTHER_API);
    assert_error(post("/v1/run/tsp", TRIANGLE), 429, "queue_full");
    EVENTUALLY(metric("warpmill_queue_depth") == 3);
    assert_status(request_bytes("DELETE", text("/v1/jobs/%s", large), (wm_span){0}, NULL), 204);
    submit("cavity", LARGE);
}

typedef struct {
    int node;
    const char *ids[30];
} retrier;

static void *send_keys(void *argument)
{
    retrier *r = argument;
    server_select(r->node);
    for (size_t key = 0; key < WM_COUNT(r->ids); key++)
        r->ids[key] = string(
            request_bytes("POST", "/v1/run/tsp?wait=0", wm_span_of(TRIANGLE), WORDS(text("Idempotency-Key: %zu", key))),
            "id");
    return NULL;
}

Test(nodes, one_key_sent_to_two_nodes_at_once_makes_one_job)
{
    start_node(API, "api", NULL);
    start_node(OTHER_API, "api", NULL);
    pthread_t threads[6];
    retrier retriers[6];
    for (int i = 0; i < 6; i++) {
        retriers[i].node = i % 2;
        pthread_create(&threads[i], NULL, send_keys, &retriers[i]);
    }
    for (int i = 0; i < 6; i++) {
        pthread_join(threads[i], NULL);
        for (size_t key = 0; key < WM_COUNT(retriers->ids); key++)
            cr_assert_str_eq(retriers[i].ids[key], retriers[0].ids[key]);
    }
    cr_assert_str_eq(sql("SELECT count(*) FROM warpmill.jobs"), "30");
}

Test(nodes, a_job_waits_for_the_worker_that_can_hold_it)
{
    const char *large = "{\"geometry\": \"box\", \"scale\": 16, \"tolerance\": 0, \"max_iterations\": 1}";
    start_node(API, "api", NULL);
    const char *id = submit("cavity", large);
    start_node(WORKER, "worker", WORDS("--max-memory=4M"));
    server_select(API);
    EVENTUALLY(member(get("/v1/devices"), "devices.0"));
    assert_error(post("/v1/run/cavity", large), 422, "exceeds_limit");
    assert_error(post("/v1/run/tsp?device=cuda", TRIANGLE), 422, "no_device");
    assert_status(post("/v1/run/cavity?wait=100&inline=0", LARGE), 200);
    cr_assert(has_status(id, "queued"));
    start_node(OTHER_WORKER, "worker", NULL);
    server_select(API);
    cr_assert_str_eq(string(ended(id), "status"), "succeeded");
}

#if WM_EMULATED
Test(nodes, a_gpus_jobs_go_to_the_worker_that_has_one_and_wait_while_it_restarts)
{
    start_node(WORKER, "worker", NULL);
    start_node(OTHER_WORKER, "worker", WORDS("--device=cuda"));
    start_node(API, "api", NULL);
    const char *id = submit("cavity", endless_at_scale(8));
    EVENTUALLY(has_status(id, "running"));
    cr_assert_str_eq(string(job(id), "device"), "cuda:0");
    assert_status(cancel(id), 200);
    assert_error(post("/v1/run/tsp?device=cuda:1", TRIANGLE), 422, "no_device");

    server_select(OTHER_WORKER);
    cr_assert_eq(server_stop(SIGTERM), 0);
    server_select(API);
    id = submit("tsp?device=cuda", TRIANGLE);
    const char *either = submit("cavity", endless_at_scale(8));
    EVENTUALLY(has_status(either, "running"));
    cr_assert_str_eq(string(job(either), "device"), "cpu");
    cr_assert(has_status(id, "queued"));
    start_node(OTHER_WORKER, "worker", WORDS("--device=cuda"));
    server_select(API);
    cr_assert_str_eq(string(ended(id), "device"), "cuda:0");
}

Test(nodes, an_api_node_knows_that_a_workers_gpu_is_slow)
{
    start_node(WORKER, "worker", WORDS("--device=cuda", "EMULATOR_FLOAT64_RATIO=64"));
    start_node(API, "api", NULL);
    const char *id = submit("cavity", endless_at_scale(8));
    EVENTUALLY(has_status(id, "running"));
    cr_assert_str_eq(string(job(id), "device"), "cpu");
}

Test(nodes, a_job_that_keeps_faulting_a_workers_gpu_fails)
{
    start_node(WORKER, "worker", WORDS("--device=cuda", "EMULATOR_FAULT_AT=3"));
    start_node(API, "api", NULL);
    const reply r = ended(submit("cavity?device=cuda", ENDLESS));
    cr_assert(strcmp(string(r, "error.code"), "device_fault") == 0 && number(r, "attempts") == 3);
}
#endif

/* The lease outlasts the test, so it is not by waiting that the job comes back. */
Test(nodes, a_worker_that_comes_back_takes_up_its_jobs_and_a_clean_stop_costs_no_attempt)
{
    start_node(API, "api", NULL);
    const char *id = submit("cavity", ENDLESS);
    static const int signals[] = {SIGTERM, SIGKILL, SIGKILL, SIGKILL}, attempts[] = {1, 1, 2, 3};
    for (size_t i = 0; i < WM_COUNT(signals); i++) {
        start_node(WORKER, "worker", WORDS("--lease=1h"));
        server_select(API);
        EVENTUALLY(has_status(id, "running"));
        cr_assert_eq(number(job(id), "attempts"), attempts[i]);
        server_select(WORKER);
        server_stop(signals[i]);
    }
    start_node(WORKER, "worker", NULL);
    server_select(API);
    cr_assert_str_eq(string(ended(id), "error.code"), "internal");

    id = start_endless("");
    server_select(WORKER);
    server_stop(SIGKILL);
    server_select(API);
    cr_assert_str_eq(string(cancel(id), "status"), "cancelled", "a dead worker need not agree");
}

Test(nodes, nodes_that_start_together_make_one_schema_and_leave_a_newer_one_alone)
{
    for (int node = 0; node < 6; node++) {
        server_select(node);
        server_spawn(WORDS("--role=api"));
    }
    for (int node = 0; node < 6; node++) {
        server_select(node);
        EVENTUALLY(strstr(server_log(), "listening on"));
    }
    cr_assert_str_eq(sql("SELECT string_agg(version::text, ' ') FROM warpmill.format"), "2");
    sql("UPDATE warpmill.format SET version = 1000");
    server_select(6);
    server_spawn(NULL);
    cr_assert(server_wait() == 1 && strstr(server_log(), "from a newer warpmill"));
}

Test(nodes, a_node_that_others_can_reach_makes_no_token_of_its_own)
{
    server_spawn(WORDS("--host=0.0.0.0", "--role=api"));
    cr_assert(server_wait() == 1 && strstr(server_log(), "--token-file"), "%s", server_log());
}

Test(nodes, a_database_that_cannot_be_used_is_named_at_the_start)
{
    const char *const mistakes[][2] = {
        {text("%s&host=%s", store_url(), server_file("nowhere")), "No such file or directory"},
        {text("%s&dbname=absent", store_url()), "\"absent\" does not exist"},
        {text("%s&user=idle", store_url()), "permission denied"},
        {text("%s&options=-c%%20default_transaction_read_only%%3Don", store_url()), "read-only"},
    };
    sql("CREATE ROLE idle LOGIN");
    for (size_t i = 0; i < WM_COUNT(mistakes); i++) {
        server_spawn(WORDS(text("--store=%s", mistakes[i][0])));
        cr_assert(server_wait() == 1 && strstr(server_log(), mistakes[i][1]), "%s", server_log());
    }
}

Test(nodes, a_password_is_never_shown)
{
    const char *good = database_url(GUARDED_ROLE ":sesame%40sesame");
    sql("CREATE ROLE " GUARDED_ROLE
        " LOGIN PASSWORD 'sesame@sesame'; CREATE SCHEMA warpmill AUTHORIZATION " GUARDED_ROLE);
    const char *const mistakes[][3] = {
        {text("--store=%s", database_url(GUARDED_ROLE ":sesame")), "password authentication failed"},
        {text("--store=%s", database_url(GUARDED_ROLE ":sesame@sesame")), "write @ as %40"},
        {text("--store=%s", database_url(GUARDED_ROLE ":sesame/sesame")), "write @ as %40"},
        {text("--store=%s", database_url(GUARDED_ROLE ":sesame%zz")), "malformed"},
        {text("--store=%s&password=a&sesame", store_url()), "malformed"},
        {"--store=postgresql://" GUARDED_ROLE ":sesame/postgres?host=/nonexistent", "port is not a number"},
        {"--role", "needs a value", text("--store=%s", good)},
        {"--store=password=sesame", "like postgresql://"},
        {text("--%s", good), "must follow its flag"},
    };
    for (size_t i = 0; i < WM_COUNT(mistakes); i++) {
        server_spawn(WORDS(mistakes[i][0], mistakes[i][2]));
        cr_assert(server_wait() != 0 && strstr(server_log(), mistakes[i][1]) && !strstr(server_log(), "sesame"), "%s",
                  server_log());
    }

    start_node(API, "all", WORDS(text("--store=%s", good)));
    assert_status(post("/v1/run/tsp?wait=60", TRIANGLE), 200);
    sql("ALTER ROLE " GUARDED_ROLE " PASSWORD 'changed'");
    sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" GUARDED_ROLE "'");
    EVENTUALLY(strstr(server_log(), "password authentication failed") && get("/readyz").status == 503);
    const char *told = text("%s%s", get("/readyz").body.data, post("/v1/run/tsp", TRIANGLE).body.data);
    cr_assert(!strstr(told, GUARDED_ROLE) && !strstr(told, "sesame") && !strstr(server_log(), "sesame"), "%s", told);
}

/* A poll reads no large array, and a download only its own; so neither needs memory for the whole result. */
Test(nodes, an_api_node_holds_only_the_array_that_it_sends)
{
    start_node(WORKER, "worker", NULL);
    start_node(API, "api", WORDS("--max-memory=3M"));
    const reply r = post("/v1/run/cavity?wait=100", "{\"geometry\": \"box\", \"scale\": 16, \"max_iterations\": 1}");
    assert_status(r, 200);
    const double bytes = 8 * number(r, "arrays.psi.shape.0") * number(r, "arrays.psi.shape.1");
    cr_assert_eq(get(string(r, "arrays.psi.href")).body.size, bytes + 128);
    const reply whole = get(text("/v1/jobs/%s/result/psi.png", string(r, "id")));
    assert_error(whole, 422, "exceeds_limit");
    EVENTUALLY(metric("warpmill_request_memory_bytes") == 0);
}
