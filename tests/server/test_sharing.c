/* Several owners on one server: administrators, usage, and reading the token file again. */
#include "tests/support/raw.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

TestSuite(sharing, .fini = server_finish, .timeout = 120);

/* Each owner's secret is their initial. */
#define STAFF "ada:a\nroot:r\n"
static const char *const EVERYONE = STAFF "bob:b\nRoot:R\nro:o\n";

static void start(const char *tokens)
{
    server_start(WORDS("--device=cpu", "--threads=1", "--admin=nobody, root", "--token=plain",
                       text("--token-file=%s", write_file("tokens", wm_span_of(tokens)))));
}

static reply as(const char *secret, const char *method, const char *path)
{
    return request_bytes(method, path, (wm_span){0}, WORDS(text("Authorization: Bearer %s", secret)));
}

static reply run_as(const char *secret, const char *problem_and_query, const char *body)
{
    return request_bytes("POST", text("/v1/run/%s", problem_and_query), wm_span_of(body),
                         WORDS(text("Authorization: Bearer %s", secret)));
}

static const char *solve_as(const char *secret)
{
    return string(run_as(secret, "tsp?wait=60", TRIANGLE), "id");
}

static const char *start_endless_as(const char *secret)
{
    return string(run_as(secret, "cavity?wait=0", ENDLESS), "id");
}

static reply look_as(const char *secret, const char *id)
{
    return as(secret, "GET", text("/v1/jobs/%s", id));
}

/* The owner of each job or row, joined by spaces, with a dash for none. */
static const char *owners_in(reply r, const char *list)
{
    assert_status(r, 200);
    const char *names = "";
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, member(r, list)) {
        const cJSON *owner = cJSON_GetObjectItem(item, "owner");
        names = text("%s%s%s", names, *names ? " " : "", cJSON_IsNull(owner) ? "-" : cJSON_GetStringValue(owner));
    }
    return names;
}

static const char *listed(const char *secret, const char *query)
{
    return owners_in(as(secret, "GET", text("/v1/jobs?%s", query)), "jobs");
}

/* Returns the line that the server logs for it. */
static const char *reload(void)
{
    const size_t before = strlen(server_log());
    const char *line = NULL;
    server_signal(SIGHUP);
    EVENTUALLY((line = strstr(server_log() + before, "reload: ")) && strchr(line, '\n'));
    return text("%.*s", (int)strcspn(line, "\n"), line);
}

static const char *reload_with(const char *tokens)
{
    write_file("tokens", wm_span_of(tokens));
    return reload();
}

Test(sharing, an_administrator_reads_cancels_and_deletes_any_job)
{
    start(EVERYONE);
    cr_assert(strstr(server_log(), "--admin names nobody, who has no token") && !strstr(server_log(), "names root"));
    const char *done = solve_as("a"), *endless = start_endless_as("b");
    for (words stranger = WORDS("b", "R", "o", "plain"); *stranger; stranger++)
        assert_error(look_as(*stranger, done), 404, "not_found");
    cr_assert_str_eq(string(look_as("r", done), "owner"), "ada");
    cr_assert_eq(number(as("r", "GET", text("/v1/jobs/%s/result", done)), "length"), 17);
    assert_status(as("r", "GET", text("/v1/jobs/%s/result/tour.npy", done)), 200);
    assert_status(as("r", "POST", text("/v1/jobs/%s/cancel", endless)), 200);
    cr_assert_str_eq(string(look_as("b", endless), "status"), "cancelled");
    assert_status(as("r", "DELETE", text("/v1/jobs/%s", done)), 204);
    assert_error(look_as("a", done), 404, "not_found");
    EVENTUALLY(strstr(server_log(), "\"caller\":\"root\",\"method\":\"DELETE\""));
}

Test(sharing, an_administrator_has_only_their_own_idempotency_keys)
{
    start(EVERYONE);
    for (words owner = WORDS("ada", "root"); *owner; owner++) {
        const words headers = WORDS(text("Authorization: Bearer %c", **owner), "Idempotency-Key: k");
        cr_assert_str_eq(string(request_bytes("POST", "/v1/run/tsp?wait=60", wm_span_of(TRIANGLE), headers), "owner"),
                         *owner);
    }
}

Test(sharing, only_an_administrator_lists_the_jobs_of_others)
{
    start(EVERYONE);
    for (words secret = WORDS("a", "plain", "r", "a", "b"); *secret; secret++)
        solve_as(*secret);
    as("b", "POST", text("/v1/jobs/%s/cancel", start_endless_as("b")));
    cr_assert_str_eq(listed("r", ""), "root");
    cr_assert_str_eq(listed("r", "owner=ada"), "ada ada");
    cr_assert_str_eq(listed("r", "owner=Ada"), "");
    cr_assert_str_eq(listed("r", "owner=:"), "-");
    cr_assert_str_eq(listed("r", "owner=*"), "bob bob ada root - ada");
    cr_assert_str_eq(listed("r", "owner=*&status=cancelled"), "bob");
    cr_assert_str_eq(listed("r", "owner=ada&status=cancelled"), "");

    const char *cursor = string(as("r", "GET", "/v1/jobs?owner=*&limit=3"), "next");
    cr_assert_str_eq(listed("r", text("owner=*&cursor=%s", cursor)), "root - ada");
    cr_assert_str_eq(listed("a", text("owner=ada&cursor=%s", cursor)), "ada");
    cr_assert_str_eq(listed("b", text("cursor=%s", cursor)), "");
    for (words other = WORDS("bob", "Ada", "*", ":", "nobody"); *other; other++)
        assert_error(as("a", "GET", text("/v1/jobs?owner=%s", *other)), 403, "forbidden");
    assert_error(as("plain", "GET", "/v1/jobs?owner=*"), 403, "forbidden");
    for (words wrong = WORDS("owner=ada&owner=bob", "owner=ada%00x", "owners=ada"); *wrong; wrong++)
        assert_error(as("r", "GET", text("/v1/jobs?%s", *wrong)), 422, "invalid_input");
}

Test(sharing, a_name_is_only_text)
{
    const words names = WORDS("12", "null", "\"ada\"", "[lab", "{x}", "1e 5", "Zoë, O'Hare", "a&owner=*", "%");
    const char *tokens = STAFF;
    for (int i = 0; names[i]; i++)
        tokens = text("%s%s:s%d\n", tokens, names[i], i);
    start(tokens);
    solve_as("a");
    for (int i = 0; names[i]; i++) {
        const char *query = "owner=";
        for (const char *at = names[i]; *at; at++)
            query = text("%s%%%02X", query, (unsigned char)*at);
        solve_as(text("s%d", i));
        cr_assert_str_eq(listed("r", query), names[i]);
        cr_assert_str_eq(owners_in(as(text("s%d", i), "GET", "/v1/usage"), "owners"), names[i]);
    }
}

Test(sharing, usage_adds_up_each_owners_jobs_and_always_has_the_caller)
{
    start(EVERYONE);
    const reply large = run_as("R", "cavity?wait=100&inline=0", LARGE), small = look_as("R", solve_as("R"));
    solve_as("plain");
    const char *running = start_endless_as("b");
    EVENTUALLY(number(look_as("b", running), "progress") > 0);
    start_endless_as("b");
    start_endless_as("b");

    const double ran_s = number(look_as("b", running), "timing.run_s");
    const reply all = as("r", "GET", "/v1/usage");
    cr_assert_str_eq(owners_in(all, "owners"), "- Root bob root");
    cr_assert(number(all, "owners.1.jobs") == 2 && number(all, "owners.1.queued") == 0);
    cr_assert_lt(fabs(number(all, "owners.1.run_s") - number(large, "timing.run_s") - number(small, "timing.run_s")),
                 2e-6);
    const double psi_bytes = 8 * number(large, "arrays.psi.shape.0") * number(large, "arrays.psi.shape.1");
    cr_assert_gt(number(all, "owners.1.stored_bytes"), psi_bytes);
    cr_assert(number(all, "owners.2.jobs") == 3 && number(all, "owners.2.queued") == 2 &&
                  number(all, "owners.2.running") == 1,
              "%s", all.body.data);
    const double rounding_s = 2e-6; /* the sum is given to the microsecond */
    cr_assert(number(all, "owners.2.run_s") >= ran_s - rounding_s &&
                  number(all, "owners.2.run_s") <= number(look_as("b", running), "timing.run_s") + rounding_s,
              "%s", all.body.data);

    cr_assert_str_eq(owners_in(as("b", "GET", "/v1/usage"), "owners"), "bob");
    cr_assert_str_eq(owners_in(as("plain", "GET", "/v1/usage"), "owners"), "-");
    cr_assert_str_eq(as("a", "GET", "/v1/usage").body.data,
                     "{\"owners\":[{\"owner\":\"ada\",\"queued\":0,\"running\":0,\"jobs\":0,\"run_s\":0,"
                     "\"stored_bytes\":0}]}\n");
    as("R", "DELETE", text("/v1/jobs/%s", string(large, "id")));
    cr_assert_lt(number(as("R", "GET", "/v1/usage"), "owners.0.stored_bytes"), psi_bytes);
}

static const char *head_of(const char *secret, const char *method_and_path, size_t body_bytes)
{
    return text("%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n",
                method_and_path, secret, body_bytes);
}

static void assert_answered(int client, int status)
{
    const char *answer = raw_read(client);
    cr_assert(wm_span_starts(wm_span_of(answer), text("HTTP/1.1 %d ", status)), "%s", answer);
}

Test(sharing, a_revoked_token_stops_working_on_open_connections_and_others_go_on)
{
    start(STAFF "bob:b\ncyd:c\n");
    const char *ids[] = {start_endless_as("a"), start_endless_as("b")};
    const int polls[] = {raw_open(head_of("a", text("GET /v1/jobs/%s?wait=100", ids[0]), 0)),
                         raw_open(head_of("b", text("GET /v1/jobs/%s?wait=100", ids[1]), 0))};
    const int uploads[] = {raw_open(head_of("a", "POST /v1/run/tsp?wait=60", strlen(TRIANGLE))),
                           raw_open(head_of("b", "POST /v1/run/tsp?wait=60", strlen(TRIANGLE))),
                           raw_open(head_of("c", "POST /v1/run/tsp?wait=60", strlen(TRIANGLE)))};
    const int idle = raw_open(head_of("b", "GET /v1/jobs", 0));
    assert_answered(idle, 200);
    EVENTUALLY(strstr(as("r", "GET", "/metrics").body.data, "\nwarpmill_requests_waiting 2\n"));

    cr_assert_not_null(strstr(reload_with(STAFF "dan:c\n"), "tokens now in force: 4"));
    cr_assert(raw_send(idle, wm_span_of(head_of("b", "GET /v1/jobs", 0))));
    assert_answered(idle, 401);
    close(idle);
    for (size_t i = 0; i < WM_COUNT(uploads); i++) {
        cr_assert(raw_send(uploads[i], wm_span_of(TRIANGLE)));
        assert_answered(uploads[i], i == 0 ? 200 : 401);
        close(uploads[i]);
    }
    for (size_t i = 0; i < WM_COUNT(polls); i++) {
        cr_assert_str_eq(string(as("r", "POST", text("/v1/jobs/%s/cancel", ids[i])), "status"), "cancelled");
        assert_answered(polls[i], i == 0 ? 200 : 401);
        close(polls[i]);
    }
    cr_assert_str_eq(listed("r", "owner=*&problem=tsp"), "ada");
    cr_assert_str_eq(owners_in(as("c", "GET", "/v1/usage"), "owners"), "dan");
}

Test(sharing, a_token_file_that_cannot_be_used_leaves_the_old_tokens)
{
    static const char *const cases[][2] = {
        {"", "holds no token"},
        {"# nobody\n", "holds no token"},
        {"cyd:hush\nbob hush\n", "line 2: a secret must be one word"},
        {"cyd:hush\n*:x\n", "line 2: an owner cannot be named *"},
    };
    start(EVERYONE);
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        const char *line = reload_with(cases[c][0]);
        cr_assert(strstr(line, "kept the old tokens") && strstr(line, cases[c][1]), "%s", line);
    }
    cr_assert(unlink(server_file("tokens")) == 0 && strstr(reload(), "No such file"));
    cr_assert(mkfifo(server_file("tokens"), 0600) == 0 && strstr(reload(), "not a regular file"));
    assert_status(as("r", "GET", "/v1/jobs?owner=*"), 200);
    assert_error(as("hush", "GET", "/v1/jobs"), 401, "unauthorized");
    assert_error(get("/v1/jobs"), 401, "unauthorized");
    cr_assert_null(strstr(server_log(), "hush"));
}

Test(sharing, a_server_with_nothing_to_reload_says_so_and_goes_on)
{
    server_start(WORDS("--device=cpu"));
    cr_assert_not_null(strstr(reload(), "there is no --token-file"));
    cr_assert(cJSON_IsNull(member(ended(submit("tsp", TRIANGLE)), "owner")));
}

static void *solve_until(void *done)
{
    while (!*(_Atomic bool *)done)
        cr_assert_str_eq(string(run_as("a", "tsp?wait=60", TRIANGLE), "owner"), "ada");
    return NULL;
}

Test(sharing, requests_go_on_through_many_reloads)
{
    start(EVERYONE);
    _Atomic bool done = false;
    pthread_t clients[3];
    for (size_t i = 0; i < WM_COUNT(clients); i++)
        cr_assert_eq(pthread_create(&clients[i], NULL, solve_until, (void *)&done), 0);
    for (int round = 0; round < 30; round++) {
        reload_with(round % 2 ? EVERYONE : STAFF);
        assert_status(as("b", "GET", "/v1/usage"), round % 2 ? 200 : 401);
    }
    done = true;
    for (size_t i = 0; i < WM_COUNT(clients); i++)
        pthread_join(clients[i], NULL);
}
