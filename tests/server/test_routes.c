/* What each route answers. */
#include "server/http/routes.h"
#include "tests/support/server.h"

#include <string.h>

static void start(void)
{
    server_start(NULL);
}

TestSuite(routes, .init = start, .fini = server_finish, .timeout = 120);

static const char *const PLATE = "{\"grid\": [[0,8,0,0],[0,0,0,4],[0,0,0,0]], \"max_iterations\": 1}";

Test(routes, a_quick_job_is_answered_in_one_request_and_can_be_read_again)
{
    const reply r = post("/v1/run/tsp?wait=60", TRIANGLE);
    assert_status(r, 200);
    cr_assert(number(r, "result.length") == 17 && number(r, "progress") == 1 && number(r, "attempts") == 1);
    cr_assert(number(r, "input.distances.shape.1") == 3 && number(r, "input.effort") == 1);
    cr_assert_str_eq(string(r, "status"), "succeeded");
    cr_assert_lt(strcmp(string(r, "finished_at"), string(r, "expires_at")), 0);
    cr_assert_str_eq(job(string(r, "id")).body.data, r.body.data);
    assert_status(get(string(r, "arrays.tour.href")), 200);
}

Test(routes, every_problems_example_runs)
{
    const reply list = get("/v1/problems");
    cr_assert_geq(cJSON_GetArraySize(member(list, "problems")), 5);
    for (int i = 0; i < cJSON_GetArraySize(member(list, "problems")); i++) {
        const char *name = string(list, text("problems.%d.name", i));
        const reply about = get(text("/v1/problems/%s", name));
        char *example = cJSON_Print(member(about, "example"));
        const reply r = post(text("/v1/run/%s?wait=100&device=cpu", name), example);
        cJSON_free(example);
        assert_status(r, 200);
        const cJSON *output = NULL;
        cJSON_ArrayForEach (output, member(r, "result"))
            cr_assert(cJSON_HasObjectItem(member(about, "output.properties"), output->string), "%s lacks %s", name,
                      output->string);
    }
}

Test(routes, an_array_comes_in_each_format)
{
    const reply r = post("/v1/run/poisson?wait=60&inline=11&method=jacobi", PLATE);
    const char *result = text("/v1/jobs/%s/result", string(r, "id"));
    cr_assert_null(member(r, "result.grid"));
    cr_assert_eq(number(get(result), "grid.1.1"), 2);
    cr_assert_str_eq(get(text("%s/grid.json", result)).body.data, "[[0,8,0,0],[0,2,1,4],[0,0,0,0]]");
    cr_assert_str_eq(get(text("%s/grid.csv", result)).body.data, "0,8,0,0\n0,2,1,4\n0,0,0,0\n");
    assert_error(get(text("%s/psi.csv", result)), 404, "not_found");

    const reply file = get(text("%s/grid.npy", result));
    const reply again =
        request_bytes("POST", "/v1/run/poisson?max_iterations=1&method=jacobi", file.body, WORDS("Accept: text/csv"));
    cr_assert_str_eq(again.body.data, "0,8,0,0\n0,2.25,1.5,4\n0,0,0,0\n");
    assert_status(get(header(again, "Content-Location")), 200);
}

Test(routes, a_slow_job_is_polled_cancelled_and_deleted)
{
    const reply accepted = post("/v1/run/cavity?wait=0.05&device=cpu", ENDLESS);
    assert_status(accepted, 202);
    const char *path = header(accepted, "Location"), *id = string(accepted, "id");
    cr_assert_not_null(header(accepted, "Retry-After"));
    EVENTUALLY(member(get(path), "live.iterations") && number(get(path), "progress") > 0);
    assert_error(get(text("%s/result?wait=0.05", path)), 409, "not_ready");

    for (int again = 0; again < 2; again++)
        cr_assert_str_eq(string(post(text("%s/cancel", path), ""), "status"), "cancelled");
    assert_error(get(text("%s/result", path)), 410, "cancelled");
    assert_status(request_bytes("DELETE", path, (wm_span){0}, NULL), 204);
    assert_error(job(id), 404, "not_found");
}

Test(routes, a_job_that_fails_answers_with_its_error)
{
    const reply r = post("/v1/run/cavity?wait=60&timeout=0.1&device=cpu", ENDLESS);
    assert_error(r, 422, "timeout");
    cr_assert_str_eq(string(job(string(r, "job")), "error.code"), "timeout");
    assert_error(post("/v1/run/cavity?wait=60&device=cpu", "{\"geometry\": \"box\", \"scale\": 1, \"reynolds\": 100}"),
                 422, "diverged");
}

Test(routes, an_array_is_never_replaced_by_a_job_document)
{
    const reply r = request_bytes("POST", "/v1/run/cavity?wait=0.05&device=cpu", wm_span_of(ENDLESS),
                                  WORDS("Accept: application/x-npy"));
    assert_error(r, 409, "not_ready");
    cr_assert_str_eq(string(get(header(r, "Location")), "id"), string(r, "job"));
}

Test(routes, a_grid_comes_as_a_vti_file_with_the_bytes_of_its_npy)
{
    const reply r = ended(submit("cavity", LARGE));
    const size_t bytes = 8 * (size_t)(number(r, "arrays.psi.shape.0") * number(r, "arrays.psi.shape.1"));
    const wm_span npy = get(string(r, "arrays.psi.href")).body;
    const reply file = get(text("/v1/jobs/%s/result/psi.vti", string(r, "id")));
    cr_assert(cJSON_IsTrue(member(r, "arrays.psi.vti")));
    cr_assert_str_eq(header(file, "Content-Type"), "application/x-vti");
    const char *appended = strstr(file.body.data, "\n_") + 2;
    cr_assert_arr_eq(appended, &(uint64_t){bytes}, 8);
    cr_assert_arr_eq(appended + 8, npy.data + npy.size - bytes, bytes);
    cr_assert_str_eq(appended + 8 + bytes, "\n  </AppendedData>\n</VTKFile>\n");

    const reply direct = request_bytes("POST", "/v1/run/poisson", wm_span_of("1,2,3\n4,5,6\n7,8,9\n1,2,3\n"),
                                       WORDS("Accept: application/x-vti"));
    cr_assert_not_null(strstr(direct.body.data, "WholeExtent=\"0 3 0 4 0 0\""), "%s", direct.body.data);

    const reply route = post("/v1/run/tsp?wait=60", TRIANGLE);
    cr_assert_null(member(route, "arrays.tour.vti"));
    for (words name = WORDS("tour.vti", "stops.vti"); *name; name++)
        assert_error(get(text("/v1/jobs/%s/result/%s", string(route, "id"), *name)), 404, "not_found");
}

Test(routes, the_list_is_paged_newest_first_and_filtered)
{
    const char *ids[5];
    for (int i = 0; i < 5; i++)
        ids[i] = string(post("/v1/run/tsp?wait=60", TRIANGLE), "id");
    const char *endless = start_endless("device=cpu");
    const reply first = get("/v1/jobs?problem=tsp&limit=3");
    const reply second = get(text("/v1/jobs?problem=tsp&limit=3&cursor=%s", string(first, "next")));
    for (int i = 0; i < 5; i++)
        cr_assert_str_eq(string(i < 3 ? first : second, text("jobs.%d.id", i % 3)), ids[4 - i]);
    cr_assert(cJSON_IsNull(member(second, "next")) && !member(second, "jobs.2") && !member(first, "jobs.0.result"));
    const reply running = get("/v1/jobs?status=running");
    cr_assert(strcmp(string(running, "jobs.0.id"), endless) == 0 && !member(running, "jobs.1"));
}

Test(routes, a_key_names_one_job_until_it_is_freed)
{
    words key = WORDS("Idempotency-Key: k");
    const char *id = string(request_bytes("POST", "/v1/run/tsp?wait=60", wm_span_of(TRIANGLE), key), "id");
    const wm_span same_fields = wm_span_of("[[0, 2.0, 9], [2, 0, 6], [9, 6, 0]]");
    cr_assert_str_eq(string(request_bytes("POST", "/v1/run/tsp?effort=1&priority=3", same_fields, key), "id"), id);
    assert_error(request_bytes("POST", "/v1/run/tsp?effort=2", same_fields, key), 422, "key_reused");
    assert_status(request_bytes("DELETE", text("/v1/jobs/%s", id), (wm_span){0}, NULL), 204);
    assert_status(request_bytes("POST", "/v1/run/tsp?effort=2&wait=60", same_fields, key), 200);
}

Test(routes, names_that_only_label_a_picture_make_no_difference_to_a_key)
{
    words key = WORDS("Idempotency-Key: bodies");
    const wm_span named = wm_span_of("name,x,y\nSun,0,0\nEarth,1,0\n"), plain = wm_span_of("x,y\n0,0\n1,0\n");
    const char *id = string(request_bytes("POST", "/v1/run/nbody?wait=60", plain, key), "id");
    cr_assert_str_eq(string(request_bytes("POST", "/v1/run/nbody?wait=60", named, key), "id"), id);
}

Test(routes, refusals_make_no_job)
{
    const reply ragged = post("/v1/run/tsp", "{\"distances\": [[0, 1], [1]]}"), wrong = get("/v1/run/tsp");
    assert_error(ragged, 422, "invalid_input");
    cr_assert_str_eq(string(ragged, "field"), "distances");
    assert_error(wrong, 405, "method_not_allowed");
    cr_assert_str_eq(header(wrong, "Allow"), "POST");
    assert_error(post("/v1/run/tsp", "{"), 400, "malformed");
    assert_error(post("/v1/run/tsp?device=cuda:99", TRIANGLE), 422, "no_device");
    assert_error(post("/v1/run/tsp?priority=101", TRIANGLE), 422, "invalid_input");
    cr_assert_not_null(strstr(string(post("/v1/run/poison", "{}"), "detail"), "did you mean poisson"));
    cr_assert_not_null(strstr(string(get("/%0A%FF"), "detail"), "/??"));
    cr_assert_null(member(get("/v1/jobs"), "jobs.0"));
}

Test(routes, the_server_describes_itself)
{
    assert_status(get("/readyz"), 200);
    cr_assert_not_null(strstr(get("/openapi.yaml").body.data, "openapi: 3.1"));
    cr_assert_gt(number(get("/v1/devices"), "devices.0.memory_total"), 0);
}

/* The description spells out an output's name and ending, and leaves out the web page. */
Test(routes, every_route_of_the_api_is_described)
{
    const char *description = get("/openapi.yaml").body.data;
    for (const wm_route *route = wm_routes; route->method; route++) {
        if (!wm_span_starts(wm_span_of(route->pattern), "/v1/") || route->first == wm_route_run)
            continue;
        const char *path = route->first == wm_route_array ? "/v1/jobs/{id}/result/{array}.{format}" : route->pattern;
        const char *item = strstr(description, text("\n  %s:\n", path));
        cr_assert_not_null(item, "%s", path);
        const char *operation = strcasestr(item, text("\n    %s:\n", route->method));
        cr_assert(operation && operation < strstr(item + 1, "\n  /"), "%s %s", route->method, path);
    }
}

Test(routes, a_header_that_is_a_list_may_come_in_several_lines)
{
    const wm_span body = wm_span_of(TRIANGLE);
    assert_status(
        request_bytes("POST", "/v1/run/tsp", body, WORDS("Prefer: handling=lenient", "prefer: respond-async")), 202);
    assert_status(request_bytes("POST", "/v1/run/tsp", body, WORDS("Prefer: respond-async", "Prefer: wait=60")), 200);
    const reply r =
        request_bytes("POST", "/v1/run/tsp", body, WORDS("Accept: text/csv;q=0.5", "Accept: application/x-npy"));
    cr_assert_str_eq(header(r, "Content-Type"), "application/x-npy");
}
