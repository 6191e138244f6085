/* Things go wrong around the server, and nothing that it has acknowledged is lost. */
#include "tests/faults/allocations.h"
#include "tests/support/raw.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

TestSuite(faults, .fini = server_finish, .timeout = 300);

enum { MOST_JOBS = 4000 };

typedef struct {
    pthread_t thread;
    const char *query;
    int side; /* of the grid */
    _Atomic int count;
    const char *ids[MOST_JOBS];
    _Atomic bool stop;
} client;

/* A grid that holds `value` everywhere is already solved. `side` is a power of two. */
static const char *flat_grid(int side, int value)
{
    const char *row = text("%d", value);
    for (int size = 1; size < side; size *= 2)
        row = text("%s,%s", row, row);
    const char *grid = text("%s\n", row);
    for (int size = 1; size < side; size *= 2)
        grid = text("%s%s", grid, grid);
    return grid;
}

static void *submit_grids(void *argument)
{
    client *c = argument;
    for (; !c->stop && c->count < MOST_JOBS; usleep(2000)) {
        const reply r = post(text("/v1/run/poisson?inline=0&%s", c->query), flat_grid(c->side, c->count + 1));
        if (r.status != 0)
            c->ids[c->count++] = string(r, "id");
    }
    return NULL;
}

Test(faults, kills_under_load_lose_no_job_whose_id_was_given)
{
    static client clients[] = {{.query = "wait=0", .side = 4},
                               {.query = "wait=60", .side = 4},
                               {.query = "wait=0", .side = 128},
                               {.query = "wait=60", .side = 128}};
    server_start(WORDS("--device=cpu"));
    for (size_t i = 0; i < WM_COUNT(clients); i++)
        pthread_create(&clients[i].thread, NULL, submit_grids, &clients[i]);
    for (int round = 0; round < 12; round++) {
        const int before = clients[3].count;
        EVENTUALLY(clients[3].count > before + 1);
        usleep((unsigned)round * 1700);
        server_stop(SIGKILL);
        server_start(WORDS("--device=cpu"));
    }
    for (client *c = clients; c < clients + WM_COUNT(clients); c++) {
        c->stop = true;
        pthread_join(c->thread, NULL);
    }
    for (const client *c = clients; c < clients + WM_COUNT(clients); c++) {
        cr_assert_gt(c->count, 0);
        for (int i = 0; i < c->count; i++) {
            const reply r = get(text("/v1/jobs/%s/result/grid.csv?wait=60", c->ids[i]));
            assert_status(r, 200);
            cr_assert(strcmp(r.body.data, flat_grid(c->side, i + 1)) == 0, "%.100s", r.body.data);
        }
    }
}

/* A write past this offset of any file fails, as on a full disk. */
static void limit_files_to(rlim_t bytes)
{
    cr_assert_eq(prlimit(server_pid(), RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}, NULL), 0);
}

Test(faults, a_full_disk_refuses_new_jobs_and_keeps_the_old)
{
    server_start(WORDS("--device=cpu", "--threads=1"));
    const reply done = post("/v1/run/cavity?wait=100", LARGE);
    const char *running = start_endless(""), *waiting = submit("cavity", LARGE);
    limit_files_to(1);
    for (words query = WORDS("tsp", "tsp?wait=0"); *query; query++)
        assert_error(post(text("/v1/run/%s", *query), TRIANGLE), 503, "unavailable");
    assert_error(post("/v1/run/poisson", flat_grid(128, 1)), 503, "unavailable");
    assert_error(get("/readyz"), 503, "unavailable");
    cr_assert(strcmp(job(string(done, "id")).body.data, done.body.data) == 0);

    limit_files_to(RLIM_INFINITY);
    EVENTUALLY(get("/readyz").status == 200);
    assert_status(post(text("/v1/jobs/%s/cancel", running), ""), 200);
    cr_assert_eq(number(ended(waiting), "result.iterations"), 500);
    cr_assert_eq(cJSON_GetArraySize(member(get("/v1/jobs"), "jobs")), 3);
}

Test(faults, a_result_waits_for_room_on_the_disk)
{
    const char *wide = "{\"geometry\": \"box\", \"scale\": 16, \"max_iterations\": 1}";
    server_start(WORDS("--device=cpu", "--threads=1"));
    limit_files_to(2 << 20);
    const reply accepted = post("/v1/run/cavity?wait=1", wide);
    assert_status(accepted, 202);
    const char *id = string(accepted, "id");
    EVENTUALLY(strstr(server_log(), "waits to store its result"));
    limit_files_to(RLIM_INFINITY);
    const reply r = ended(id);
    cr_assert(number(r, "result.iterations") == 1 && number(r, "attempts") == 1);
}

Test(faults, a_client_that_hangs_up_frees_its_connection_and_can_come_back_for_its_job)
{
    server_start(WORDS("--device=cpu"));
    const int poster = raw_open(text("POST /v1/run/cavity?wait=300 HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: "
                                     "k\r\nContent-Length: %zu\r\n\r\n%s",
                                     strlen(ENDLESS), ENDLESS));
    const int uploader = raw_request("POST", "/v1/run/tsp", 1 << 20);
    cr_assert(raw_send(uploader, wm_span_of(text("%*s", 1 << 19, TRIANGLE))));
    EVENTUALLY(member(get("/v1/jobs?status=running"), "jobs.0") && metric("warpmill_request_memory_bytes") > 0);
    close(poster);
    /* The server is held still, so that it learns of a last byte and of the hang-up in one event. */
    EVENTUALLY(metric("warpmill_request_memory_bytes") == (1 << 19) - (64 << 10));
    server_signal(SIGSTOP);
    cr_assert_gt(waitpid(server_pid(), NULL, WUNTRACED), 0);
    cr_assert(raw_send(uploader, wm_span_of(" ")));
    close(uploader);
    server_signal(SIGCONT);
    EVENTUALLY(metric("warpmill_connections") == 1 && metric("warpmill_request_memory_bytes") == 0);

    const reply again =
        request_bytes("POST", "/v1/run/cavity?wait=0", wm_span_of(ENDLESS), WORDS("Idempotency-Key: k"));
    cr_assert_str_eq(string(again, "status"), "running");
    cr_assert_eq(cJSON_GetArraySize(member(get("/v1/jobs"), "jobs")), 1);
}

Test(faults, sigterm_answers_those_who_wait_and_their_jobs_go_on_after_it)
{
    server_start(WORDS("--device=cpu", "--threads=1"));
    const char *running = start_endless("");
    const int poller = raw_request("GET", text("/v1/jobs/%s?wait=300", running), 0);
    const int poster = raw_request("POST", "/v1/run/cavity?wait=300", strlen(LARGE)), idler = raw_open("GET /");
    cr_assert(raw_send(poster, wm_span_of(LARGE)));
    EVENTUALLY(metric("warpmill_requests_waiting") == 2);
    cr_assert_eq(server_stop(SIGTERM), 0, "%s", server_log());
    cr_assert_not_null(strstr(raw_read(poller), "HTTP/1.1 200"));
    const char *accepted = raw_read(poster), *id = strstr(accepted, "{\"id\":\"");
    cr_assert(strstr(accepted, "HTTP/1.1 202") && id && raw_closed(idler), "%s", accepted);

    server_start(WORDS("--device=cpu", "--threads=1"));
    cancel(running);
    cr_assert_eq(number(ended(text("%.38s", id + 7)), "result.iterations"), 500);
}

#if WM_EMULATED
static countdowns *start_with_countdowns(void)
{
    countdowns *counts = map_countdowns(server_file("countdowns"));
    cr_assert_not_null(counts);
    server_start(WORDS("--streams=1", text(COUNTDOWNS_VARIABLE "=%s", server_file("countdowns"))));
    return counts;
}

typedef struct {
    const char *method, *path, *body, *header;
    bool varies; /* from one good reply to the next */
} exchange;

static reply make(exchange e)
{
    return request_bytes(e.method, e.path, e.body ? wm_span_of(e.body) : (wm_span){0}, WORDS(e.header));
}

/* Makes each of the exchange's allocations fail in turn. A reply is then right, a 503, or missing. */
static void fail_each(_Atomic long *count, exchange e)
{
    const reply good = make(e);
    assert_status(good, 200);
    long failures = 0;
    for (long n = 1, left = 0; left <= 0; n++) {
        *count = n;
        const reply r = make(e);
        left = atomic_exchange(count, 0);
        failures += left <= 0;
        if (r.status == 0 || r.status == 503)
            continue;
        cr_assert_eq(r.status, 200, "%s, allocation %ld: %s", e.path, n, r.body.data);
        cr_assert(e.varies || (r.body.size == good.body.size && memcmp(r.body.data, good.body.data, r.body.size) == 0),
                  "%s, allocation %ld: %.300s", e.path, n, r.body.data);
    }
    cr_assert_gt(failures, 0, "%s", e.path);
}

/* A job that meets a failed allocation is solved again, so the examples that take long are cut down. */
static char *small_example(const char *problem)
{
    static const struct {
        const char *field;
        double value;
    } smaller[] = {{"columns", 16}, {"grains", 16}, {"scale", 1}};
    if (strcmp(problem, "stencil") == 0)
        return strdup(
            "{\"rule\": \"next u = u[1]*k; u = x; k = 1/(1 + x); m := sum(u)\", \"shape\": 5, \"frames\": 2}");
    const cJSON *example = member(get(text("/v1/problems/%s", problem)), "example");
    for (cJSON *field = example->child; field; field = field->next)
        for (size_t i = 0; i < WM_COUNT(smaller); i++)
            if (strcmp(field->string, smaller[i].field) == 0)
                cJSON_SetNumberValue(field, smaller[i].value);
    return cJSON_PrintUnformatted(example);
}

static void fail_each_of_every_problem(_Atomic long *count, const char *device)
{
    const reply problems = get("/v1/problems");
    for (int i = 0; member(problems, text("problems.%d", i)); i++) {
        const char *name = string(problems, text("problems.%d.name", i));
        char *example = small_example(name);
        fail_each(count, (exchange){"POST", text("/v1/run/%s?device=%s", name, device), example, "Accept: text/csv"});
        free(example);
    }
}

Test(faults, any_host_allocation_may_fail_while_a_job_is_solved)
{
    countdowns *counts = start_with_countdowns();
    fail_each_of_every_problem(&counts->host, "cpu");
    cr_assert_null(member(get("/v1/jobs?status=failed"), "jobs.0"));
    fail_each(&counts->host, (exchange){"POST", "/v1/run/poisson?device=cuda", flat_grid(4, 1), "Accept: text/csv"});
    fail_each(&counts->host,
              (exchange){"POST", "/v1/run/poisson?device=cpu", flat_grid(128, 1), "Accept: application/x-npy"});
    fail_each(&counts->host,
              (exchange){"POST", "/v1/run/tsp", ";A;B;C\nA;0;2;9\nB;2;0;6\nC;9;6;0\n", "Accept: image/png"});
    fail_each(&counts->host, (exchange){"POST", "/v1/run/tsp?wait=60",
                                        "--B\nContent-Disposition: form-data; name=coordinates\n\n0,0\n3,0\n3,4\n--B--",
                                        "Content-Type: multipart/form-data; boundary=B", true});
}

Test(faults, any_host_allocation_may_fail_while_a_job_is_read)
{
    countdowns *counts = start_with_countdowns();
    const exchange keyed = {"POST", "/v1/run/tsp?wait=60", TRIANGLE, "Idempotency-Key: k"};
    const char *path = text("/v1/jobs/%s", string(make(keyed), "id"));
    fail_each(&counts->host, keyed);
    for (words each = WORDS(path, text("%s/result", path), "/v1/jobs?problem=tsp", "/v1/problems/tsp"); *each; each++)
        fail_each(&counts->host, (exchange){"GET", *each});
    fail_each(&counts->host, (exchange){"GET", "/metrics", .varies = true});
}

Test(faults, any_device_allocation_may_fail)
{
    fail_each_of_every_problem(&start_with_countdowns()->device, "cuda");
    cr_assert_null(member(get("/v1/jobs?status=failed"), "jobs.0"));
}

Test(faults, a_job_is_tried_again_when_memory_is_short_and_that_costs_no_attempt)
{
    countdowns *counts = start_with_countdowns();
    const char *blocker = start_endless("device=cuda"), *id = submit("tsp?device=cuda", TRIANGLE);
    EVENTUALLY(member(job(blocker), "live")); /* it has all its memory */
    counts->device = 1;
    assert_status(post(text("/v1/jobs/%s/cancel", blocker), ""), 200);
    const reply r = ended(id);
    cr_assert(number(r, "result.length") == 17 && number(r, "attempts") == 1);
    cr_assert_not_null(strstr(server_log(), text("job %s waits to be tried again", id)));

    for (long n = 1, left = 0; left <= 0; n++) {
        counts->host = n;
        const reply accepted = post("/v1/run/tsp?wait=0", TRIANGLE);
        if (accepted.status == 202)
            ended(string(accepted, "id"));
        left = atomic_exchange(&counts->host, 0);
        if (accepted.status == 202)
            cr_assert_eq(number(ended(string(accepted, "id")), "result.length"), 17);
    }
}

Test(faults, a_sticky_error_fails_only_the_job_that_causes_it)
{
    const char *flow = "{\"geometry\": \"box\", \"scale\": 1, \"tolerance\": 0, \"max_iterations\": 3000}";
    server_start(WORDS("--streams=3", "EMULATOR_FAULT_IN=evaluation")); /* the kernels of aggregation-rates */
    const char *innocent[] = {submit("cavity?device=cuda", flow), submit("cavity?device=cuda", flow)};
    const char *guilty = submit("aggregation-rates?device=cuda&priority=1", "[1, 2]");
    EVENTUALLY(has_status(guilty, "failed"));
    reply expected;
    EVENTUALLY(
        (expected = request_bytes("POST", "/v1/run/cavity?device=cpu", wm_span_of(flow), WORDS("Accept: text/csv")))
            .status == 200);
    for (size_t i = 0; i < WM_COUNT(innocent); i++) {
        EVENTUALLY(has_status(innocent[i], "succeeded"));
        cr_assert_eq(number(job(innocent[i]), "attempts"), 1);
        cr_assert(strcmp(get(text("/v1/jobs/%s/result/psi.csv", innocent[i])).body.data, expected.body.data) == 0);
    }
    cr_assert_str_eq(string(job(guilty), "error.code"), "device_fault");
    cr_assert_not_null(strstr(server_log(), text("job %s, attempt 1: ", innocent[0])), "it met the fault");
    cr_assert_eq(number(job(guilty), "attempts"), 3);
}
#endif
