/* Real processes that die, freeze and come back, while clients go on. */
#include "compute/core/memory.h"
#include "tests/cluster/database.h"
#include "tests/support/raw.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

TestSuite(outages, .fini = cluster_finish, .timeout = 300);

enum { API, OTHER_API, FIRST_WORKER, NODES = FIRST_WORKER + 3 };
enum { JOBS = 2000, CLIENTS = 8, SHARE = JOBS / 10, LEASE_S = 2 };

static struct {
    _Atomic int next, allowed, done; /* the test lets the jobs out in shares, so that some meet each fault */
    _Atomic int unavailable, unanswered;
    const char *ids[JOBS];
} work;

/* As a client behind a load balancer does: it tries the other node after a 503, or no answer. */
static reply insist(int *node, const char *method, const char *path, const char *body, words headers)
{
    for (;; usleep(20000)) {
        server_select(*node);
        const reply r = request_bytes(method, path, body ? wm_span_of(body) : (wm_span){0}, headers);
        if (r.status != 0 && r.status != 503)
            return r;
        ++*(r.status ? &work.unavailable : &work.unanswered);
        *node = API + OTHER_API - *node;
    }
}

/* Job n scans n + 1, n + 2, ... One in 50 is so long that its input and result are files. */
static int length_of(int n)
{
    return n % 50 == 0 ? 10000 : 1 + n % 7;
}

static const char *body_of(int n)
{
    wm_buffer values = {0};
    for (int k = 1; k <= length_of(n); k++) {
        char number[16];
        snprintf(number, sizeof number, "%s%d", k > 1 ? "," : "", n + k);
        wm_buffer_text(&values, number);
    }
    const char *body = text("{\"mode\": \"inclusive\", \"values\": [%.*s]}", (int)values.size, values.data);
    wm_buffer_free(&values);
    return body;
}

static void check_sums(reply r, int n)
{
    cr_assert_str_eq(string(r, "status"), "succeeded", "%.500s", r.body.data);
    const cJSON *sum = NULL;
    int k = 0, right = 0;
    cJSON_ArrayForEach (sum, member(r, "result.values")) {
        k++;
        right += sum->valuedouble == k * (n + (k + 1) / 2.0);
    }
    cr_assert(k == length_of(n) && right == k, "job %d: %.500s", n, r.body.data);
}

/* Half the jobs are waited for in their POST. The others are polled, at the node that did not take them. */
static void *be_a_client(void *unused)
{
    for (int n = 0; (n = work.next++) < JOBS; work.done++) {
        while (n >= work.allowed)
            usleep(5000);
        int node = n / 2 % 2;
        reply r = insist(&node, "POST", n % 2 ? "/v1/run/scan?wait=0" : "/v1/run/scan?wait=100", body_of(n),
                         WORDS(text("Idempotency-Key: %d", n)));
        cr_assert(r.status == 200 || r.status == 202, "job %d: %.500s", n, r.body.data);
        work.ids[n] = string(r, "id");
        node = API + OTHER_API - node;
        while (r.status == 202 || cJSON_IsNull(member(r, "finished_at")))
            r = insist(&node, "GET", text("/v1/jobs/%s?wait=100", work.ids[n]), NULL, NULL);
        check_sums(r, n);
    }
    return NULL;
}

static void start(int node)
{
    start_node(node, node < FIRST_WORKER ? "api" : "worker", WORDS(text("--lease=%d", LEASE_S), "--log=jobs"));
}

/* Returns in the midst of the next share, which meets the fault as it strikes. One more follows while it lasts. */
static void let_jobs_out(void)
{
    const int begun = work.allowed;
    work.allowed += SHARE;
    EVENTUALLY(work.done >= begun + CLIENTS);
}

/* The worker whose lease the job is under, from the port in its holder's name. */
static int worker_of(const char *id)
{
    const char *holder = sql(text("SELECT holder FROM warpmill.jobs WHERE id = '%s'", id));
    int node = FIRST_WORKER;
    for (server_select(node); !strstr(holder, text(":%d ", server_port())); server_select(node))
        cr_assert_lt(++node, NODES, "%s", holder);
    return node;
}

static void await_attempt(const char *id, int attempt)
{
    server_select(API);
    EVENTUALLY(number(job(id), "attempts") == attempt && has_status(id, "running"));
}

/* An endless job shows which worker to strike in mid-job, and that the job goes on elsewhere. */
static const char *start_witness(void)
{
    server_select(API);
    return start_endless("");
}

static void cancel_at_api(const char *id)
{
    server_select(API);
    cr_assert_str_eq(string(post(text("/v1/jobs/%s/cancel", id), ""), "status"), "cancelled");
}

static void kill_a_worker(void)
{
    const char *id = start_witness();
    const int victim = worker_of(id);
    let_jobs_out();
    server_stop(SIGKILL);
    work.allowed += SHARE;
    await_attempt(id, 2);
    cancel_at_api(id);
    start(victim);
}

static void freeze_a_worker(void)
{
    const char *id = start_witness();
    const int victim = worker_of(id);
    let_jobs_out();
    server_signal(SIGSTOP);
    work.allowed += SHARE;
    await_attempt(id, 2);
    server_select(victim);
    server_signal(SIGCONT);
    EVENTUALLY(strstr(server_log(), text("job %s is no longer this node's", id)));
    EVENTUALLY(metric("warpmill_streams_busy{device=\"cpu\"}") == 0);
    cr_assert_neq(worker_of(id), victim);
    await_attempt(id, 2);
    cancel_at_api(id);
}

static void kill_an_api_node(void)
{
    let_jobs_out();
    server_select(OTHER_API);
    server_stop(SIGKILL);
    work.allowed += SHARE;
    EVENTUALLY(work.unanswered > 0);
    start(OTHER_API);
}

static void await_readiness(int nodes, long status)
{
    for (int node = 0; node < nodes; node++) {
        server_select(node);
        EVENTUALLY(get("/readyz").status == status);
        assert_status(get("/healthz"), 200);
    }
}

/* It is away for longer than a lease, and that must cost a running job no attempt. */
static void crash_the_database(postgres *database)
{
    const char *id = start_witness();
    server_select(API);
    EVENTUALLY(number(job(id), "progress") > 0);
    sql("CHECKPOINT"); /* a claim is not synced */
    let_jobs_out();
    postgres_stop(database, SIGQUIT);
    work.allowed += SHARE;
    await_readiness(NODES, 503);
    EVENTUALLY(work.unavailable > 0);
    server_select(API);
    assert_error(job(id), 503, "unavailable");
    assert_error(post("/v1/run/tsp", TRIANGLE), 503, "unavailable");
    sleep(LEASE_S);
    postgres_start(database);
    await_readiness(NODES, 200);
    server_select(API);
    const reply later = get(text("/v1/jobs/%s?wait=2.5", id));
    cr_assert(number(later, "attempts") == 1 && strcmp(string(later, "status"), "running") == 0, "%s", later.body.data);
    cancel_at_api(id);
}

Test(outages, two_thousand_jobs_get_their_answers_through_every_fault)
{
    postgres *database = own_postgres();
    for (int node = 0; node < NODES; node++)
        start(node);
    pthread_t clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        pthread_create(&clients[i], NULL, be_a_client, NULL);
    kill_a_worker();
    freeze_a_worker();
    kill_an_api_node();
    crash_the_database(database);
    work.allowed = JOBS;
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i], NULL);

    /* Each answer that was given is still the job's, and no retry made a second job. */
    server_select(API);
    for (int n = 0; n < JOBS; n++)
        check_sums(job(work.ids[n]), n);
    cr_assert_str_eq(sql("SELECT count(*) FROM warpmill.jobs WHERE problem = 'scan'"), text("%d", JOBS));
    EVENTUALLY(metric("warpmill_queue_depth") == 0);
}

Test(outages, a_database_that_hangs_gives_503_and_holds_nothing_else_up)
{
    postgres *database = own_postgres();
    start_node(OTHER_API, "api", WORDS("--store-timeout=1"));
    start_node(API, "all", WORDS("--store-timeout=1"));
    const char *running = start_endless(""), *waiting = submit("cavity", LARGE);
    const int poll = raw_request("GET", text("/v1/jobs/%s?wait=200&inline=0", waiting), 0);
    EVENTUALLY(metric("warpmill_requests_waiting") == 1 && has_status(waiting, "queued"));
    postgres_signal_all(database, SIGSTOP);

    /* More than there are threads or sessions to wait in. */
    int stuck[40];
    for (size_t i = 0; i < WM_COUNT(stuck); i++)
        stuck[i] = raw_request("GET", "/v1/jobs", 0);
    assert_status(get("/metrics"), 200);
    for (size_t i = 0; i < WM_COUNT(stuck); i++) {
        cr_assert_not_null(strstr(raw_read(stuck[i]), "HTTP/1.1 503"));
        close(stuck[i]);
    }
    const reply refused = post("/v1/run/tsp", TRIANGLE);
    assert_error(refused, 503, "unavailable");
    cr_assert_not_null(header(refused, "Retry-After"));
    await_readiness(2, 503);
    cr_assert_eq(server_stop(SIGTERM), 0);

    postgres_signal_all(database, SIGCONT);
    await_readiness(1, 200);
    cr_assert_eq(number(job(running), "attempts"), 1);
    cancel_at_api(running);
    cr_assert_not_null(strstr(raw_read(poll), "\"status\":\"succeeded\""));
    close(poll);
}

/* The sessions that are open turn read-only, as on a primary that has been demoted, while new ones may write. */
Test(outages, a_node_finds_the_new_primary_after_a_switchover)
{
    own_postgres();
    start_node(API, "all", NULL);
    assert_status(post("/v1/run/tsp?wait=60", TRIANGLE), 200);
    sql("ALTER ROLE test SET default_transaction_read_only = off");
    sql("ALTER SYSTEM SET default_transaction_read_only = on");
    const char *switched = sql("SELECT now() FROM pg_reload_conf()");
    const char *count_old = text("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'warpmilld' AND "
                                 "backend_start < '%s' AND query ~ '^(LISTEN|SELECT$)'",
                                 switched);
    EVENTUALLY(strcmp(sql(count_old), "0") == 0); /* the listener, which never writes, has moved too */
    EVENTUALLY(post("/v1/run/tsp?wait=60", TRIANGLE).status == 200);
    await_readiness(1, 200);
}
