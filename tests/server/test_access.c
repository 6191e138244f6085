/* Who may ask, from where, and under which address. */
#include "server/store/store.h"
#include "tests/support/server.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

TestSuite(access, .fini = server_finish, .timeout = 120);

static reply as(const char *secret, const char *method, const char *path, const char *body)
{
    return request_bytes(method, path, body ? wm_span_of(body) : (wm_span){0},
                         WORDS(text("Authorization: Bearer %s", secret), "Idempotency-Key: k"));
}

static reply solve_with(words headers)
{
    return request_bytes("POST", "/v1/run/tsp?wait=60", wm_span_of(TRIANGLE), headers);
}

static void start_with_tokens(wm_span file)
{
    server_start(WORDS("--device=cpu", text("--token-file=%s", write_file("tokens", file))));
}

static int count_jobs(const char *secret, const char *query)
{
    return cJSON_GetArraySize(member(as(secret, "GET", text("/v1/jobs?%s", query), NULL), "jobs"));
}

Test(access, a_token_is_needed_and_never_logged)
{
    server_start(WORDS("--device=cpu", "WARPMILLD_TOKEN=open:sesame"));
    const reply bare = post("/v1/run/tsp", TRIANGLE);
    assert_error(bare, 401, "unauthorized");
    cr_assert_str_eq(header(bare, "WWW-Authenticate"), "Bearer");
    for (words wrong = WORDS("open:sesam", "open:sesame2", "sesame", "OPEN:SESAME", ""); *wrong; wrong++)
        assert_error(as(*wrong, "GET", "/metrics", NULL), 401, "unauthorized");
    assert_error(get("/v1/nothing?token=open:sesame"), 401, "unauthorized");
    assert_status(solve_with(WORDS("authorization: bearer  open:sesame", "Origin: https://other.example")), 200);
    assert_status(get("/readyz"), 200);
    assert_status(get("/openapi.yaml"), 200);
    cr_assert_eq(server_stop(SIGTERM), 0);
    cr_assert(strstr(server_log(), "/v1/nothing") && !strstr(server_log(), "sesam"), "%s", server_log());
}

Test(access, owners_see_only_their_own_jobs_and_keep_them_under_a_new_secret)
{
    start_with_tokens(wm_span_of("\xEF\xBB\xBF# the lab\r\nada : one\r\n\r\nbob:two \r\nthree\r\nfour"));
    const char *ids[] = {string(as("one", "POST", "/v1/run/tsp?wait=60", TRIANGLE), "id"),
                         string(as("two", "POST", "/v1/run/cavity?wait=0", ENDLESS), "id"),
                         string(as("three", "POST", "/v1/run/tsp?wait=60", TRIANGLE), "id")};
    static const char *const routes[][2] = {
        {"GET", "?wait=9"}, {"GET", "/result"}, {"GET", "/result/tour.npy"}, {"POST", "/cancel"}, {"DELETE", ""}};
    for (size_t i = 0; i < WM_COUNT(ids) * WM_COUNT(routes); i++) {
        const char *const *route = routes[i / WM_COUNT(ids)];
        assert_error(as("four", route[0], text("/v1/jobs/%s%s", ids[i % WM_COUNT(ids)], route[1]), NULL), 404,
                     "not_found");
    }
    EVENTUALLY(count_jobs("two", "status=running") == 1);
    cr_assert(count_jobs("four", "") == 0 && count_jobs("one", "status=running") == 0 && count_jobs("three", "") == 1);
    cr_assert_str_neq(string(as("four", "POST", "/v1/run/cavity?wait=0", ENDLESS), "id"), ids[1]);
    server_stop(SIGKILL);

    static const char utf16[] = "\xFF\xFE"
                                "a\0d\0a\0:\0n\0e\0w\0\r\0\n\0";
    start_with_tokens((wm_span){utf16, sizeof utf16 - 1});
    assert_error(as("one", "GET", "/v1/jobs", NULL), 401, "unauthorized");
    cr_assert_str_eq(string(as("new", "POST", "/v1/run/tsp", TRIANGLE), "id"), ids[0]);
    cr_assert_eq(count_jobs("new", "status=succeeded"), 1);
}

Test(access, a_bad_token_file_stops_the_server_without_quoting_a_secret)
{
    static const char *const cases[][2] = {
        {"# nobody yet\n", "holds no token"},
        {"ada:hush\nbob:hush\n", "line 2: the secret is already that of ada"},
        {"\nada hush\n", "line 2: a secret must be one word"},
        {"ada:\n", "line 1: a secret must be"},
        {":hush\n", "line 1: an owner's name"},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        server_spawn(WORDS(text("--token-file=%s", write_file("tokens", wm_span_of(cases[c][0])))));
        cr_assert(server_wait() == 1 && strstr(server_log(), cases[c][1]) && !strstr(server_log(), "hush"), "%s",
                  server_log());
    }
}

Test(access, a_server_that_others_can_reach_makes_a_token_once)
{
    server_start(WORDS("--device=cpu", "--host=0.0.0.0"));
    const char *printed = strstr(server_log(), "Bearer ");
    cr_assert_not_null(printed);
    const char *secret = text("%.48s", printed + strlen("Bearer "));
    assert_error(get("/v1/jobs"), 401, "unauthorized");
    assert_status(as(secret, "POST", "/v1/run/tsp?wait=60", TRIANGLE), 200);
    server_stop(SIGKILL);
    server_start(WORDS("--device=cpu", "--host=0.0.0.0"));
    cr_assert(count_jobs(secret, "") == 1 && !strstr(server_log(), secret));
}

Test(access, another_sites_page_cannot_drive_an_open_server)
{
    server_start(WORDS("--device=cpu"));
    for (words foreign =
             WORDS("Origin: https://other.example", "Origin: null", "Origin: http://127.0.0.1:1", "Host: other.example",
                   "Host: localhost.other.example", "Host: 127.0.0.1.other.example", "Host: 0.0.0.0");
         *foreign; foreign++)
        assert_error(solve_with(WORDS(*foreign)), 403, "forbidden");
    assert_error(solve_with(WORDS("Host: other.example", "Origin: http://other.example")), 403, "forbidden");
    cr_assert_eq(cJSON_GetArraySize(member(get("/v1/jobs"), "jobs")), 0);
    assert_status(solve_with(WORDS("Host: LocalHost:9000", "Origin: http://localhost:9000")), 200);
    assert_status(solve_with(WORDS("Host: [::1]:8080")), 200);
}

Test(access, listed_origins_get_cors_even_on_errors)
{
    server_start(WORDS("--device=cpu", "--token=secret", "--allow-origin=https://a.example/",
                       "--allow-origin=https://b.example:443, http://c.example"));
    for (words origin = WORDS("https://a.example", "https://b.example", "http://c.example"); *origin; origin++) {
        const char *line = text("Origin: %s", *origin);
        const reply preflight =
            request_bytes("OPTIONS", "/v1/run/tsp", (wm_span){0}, WORDS(line, "Access-Control-Request-Method: POST"));
        assert_status(preflight, 204);
        cr_assert_not_null(strstr(header(preflight, "Access-Control-Allow-Headers"), "Authorization"));
        const reply refused = solve_with(WORDS(line));
        assert_status(refused, 401);
        cr_assert_str_eq(header(refused, "Access-Control-Allow-Origin"), *origin);
        cr_assert_not_null(strstr(header(refused, "Access-Control-Expose-Headers"), "Location"));
    }
    const reply other = request_bytes("OPTIONS", "/v1/run/tsp", (wm_span){0},
                                      WORDS("Origin: http://a.example", "Access-Control-Request-Method: POST"));
    cr_assert(other.status == 403 && !header(other, "Access-Control-Allow-Origin"));
}

Test(access, behind_a_proxy_links_have_its_prefix)
{
    server_start(WORDS("--device=cpu", "--public-url=https://lab.example/gpu/mill/"));
    assert_status(solve_with(WORDS("Host: lab.example")), 200);
    const reply r = solve_with(WORDS("Origin: https://lab.example"));
    const char *link = string(r, "arrays.tour.href");
    cr_assert_str_eq(link, text("/gpu/mill/v1/jobs/%s/result/tour.npy", string(r, "id")));
    assert_status(get(link), 200);
    assert_status(get(link + strlen("/gpu/mill")), 200);
    assert_status(get("/gpu/millv1/jobs"), 404);
    const reply accepted = post("/gpu/mill/v1/run/tsp?wait=0", TRIANGLE);
    cr_assert_str_eq(header(accepted, "Location"), text("/gpu/mill/v1/jobs/%s", string(accepted, "id")));
    cr_assert_not_null(strstr(get("/openapi.yaml").body.data, "- url: https://lab.example/gpu/mill\n"));
}

Test(access, a_prefix_is_no_way_round_the_token)
{
    server_start(WORDS("--device=cpu", "--public-url=https://lab.example/mill", "--token=secret"));
    assert_error(get("/mill/v1/jobs"), 401, "unauthorized");
    assert_error(get("/mill/%6detrics/"), 401, "unauthorized");
}

Test(access, the_data_folder_is_private_and_has_one_server)
{
    cr_assert(mkdir(server_file("data"), 0) == 0 && chmod(server_file("data"), 0755) == 0);
    server_start(WORDS("--device=cpu"));
    const char *id = string(post("/v1/run/cavity?wait=100&inline=0", LARGE), "id");
    for (words name = WORDS(".", "jobs.sqlite", "jobs.sqlite-wal", "payloads", text("payloads/%s.result", id)); *name;
         name++) {
        struct stat about;
        cr_assert(stat(server_file(text("data/%s", *name)), &about) == 0 && (about.st_mode & 077) == 0, "%s", *name);
    }
    wm_store *second = NULL;
    wm_error err;
    cr_assert_eq(wm_store_open(&second, server_file("data"), 1, &err), WM_UNAVAILABLE);
    cr_assert_not_null(strstr(err.detail, "another server"));
}
