/* Tables and warnings in results, from either store. */
#include "compute/core/memory.h"
#include "tests/support/server.h"

#include <string.h>

static void start(void)
{
    server_start(NULL);
}

TestSuite(result_tables, .init = start, .fini = server_finish, .timeout = 120);

static const char *result_file(reply job_reply, const char *name)
{
    const reply r = get(text("/v1/jobs/%s/result/%s", string(job_reply, "id"), name));
    assert_status(r, 200);
    return r.body.data;
}

Test(result_tables, a_route_comes_as_json_and_as_csv_that_no_spreadsheet_runs)
{
    const reply r = post("/v1/run/tsp?wait=60&start=%3D1%2B1", "name,x,y\n\"Å \"\"b\"\"; c\",3,0\n=1+1,0,0\n,3,4\n");
    assert_status(r, 200);
    cr_assert(number(r, "tables.stops.rows") == 4 && number(r, "result.stops.distance.3") == 12);
    cr_assert_str_eq(string(r, "tables.stops.columns.2"), "name");
    cr_assert_str_eq(get(string(r, "tables.stops.href")).body.data,
                     "\xEF\xBB\xBForder,city,name,leg,distance,x,y\n1,1,'=1+1,0,0,0,0\n2,0,\"Å \"\"b\"\"; c\",3,3,3,0\n"
                     "3,2,,4,7,3,4\n4,1,'=1+1,5,12,0,0\n");
    cr_assert_not_null(strstr(result_file(r, "stops.json"), "\"name\":[\"=1+1\",\"Å \\\"b\\\"; c\",null,\"=1+1\"]"));
    cr_assert_null(member(get(text("/v1/jobs/%s?inline=27", string(r, "id"))), "result.stops"));
    for (const char *const *name = WORDS("stops.geojson", "stops.npy", "stops.png", "tour.geojson"); *name; name++)
        assert_error(get(text("/v1/jobs/%s/result/%s", string(r, "id"), *name)), 404, "not_found");
}

Test(result_tables, a_route_on_the_globe_comes_as_geojson_that_can_be_sent_again)
{
    const reply r = post("/v1/run/tsp?wait=60&closed=false", "name,lat,lon\nA,0,10\nB,0,11\nC,0,13\n");
    const reply drawn = get(text("/v1/jobs/%s/result/stops.geojson", string(r, "id")));
    cr_assert(number(drawn, "features.1.geometry.coordinates.0") == 11 &&
              number(drawn, "features.3.geometry.coordinates.2.0") == 13);
    cr_assert_str_eq(string(drawn, "features.2.properties.name"), "C");
    const reply again = post("/v1/run/tsp?wait=60&closed=false", drawn.body.data);
    cr_assert_eq(number(again, "result.length"), number(r, "result.length"));
    cr_assert_str_eq(string(again, "result.names.2"), "C");
}

/* Large enough that PostgreSQL keeps each column, and each array that one shares, in chunks of its own. */
Test(result_tables, a_large_table_has_all_its_cells)
{
    const reply r = post("/v1/run/aggregation?wait=60&inline=0&device=cpu",
                         "{\"monomer\": 1, \"k_n\": [0, 1], \"max_length\": 4, \"t_end\": 1, \"samples\": 20001}");
    cr_assert_eq(number(r, "tables.series.rows"), 40002);
    const reply series = get(text("/v1/jobs/%s/result/series.json", string(r, "id")));
    cr_assert(number(series, "set.20001") == 1 && number(series, "time.40001") == 1 &&
              number(series, "monomer.20000") == 1);
    cr_assert_float_eq(number(series, "monomer.40001"), 1.0 / 3, 1e-3); /* m' = -2 m^2 */

    wm_buffer line = {0};
    for (int i = 0; i < 9000; i++)
        wm_buffer_text(&line, text("%d,0\n", 9000 - i));
    wm_buffer_append(&line, "", 1);
    const reply route = post("/v1/run/tsp?wait=60&start=0&end=8999&effort=0.001&device=cpu", line.data);
    wm_buffer_free(&line);
    cr_assert_eq(number(job(string(route, "id")), "result.stops.x.8999"), 1);
    cr_assert_not_null(strstr(result_file(route, "stops.csv"), "\n9000,8999,,"));
}

Test(result_tables, warnings_are_in_the_job_and_on_a_bare_array)
{
    const char *path = "/v1/run/poisson?wait=60&method=jacobi&max_iterations=1", *plate = "9,9,9,9\n0,0,0,0\n0,0,0,0\n";
    const reply r = post(path, plate);
    cr_assert_str_eq(string(r, "warnings.0.code"), "not_converged");
    cr_assert_str_eq(string(r, "warnings.0.field"), "max_iterations");
    const reply bare = request_bytes("POST", path, wm_span_of(plate), WORDS("Accept: text/csv"));
    cr_assert_str_eq(header(bare, "Warpmill-Warnings"), "not_converged");
    cr_assert_str_eq(header(get(text("%s/result", header(bare, "Content-Location"))), "Warpmill-Warnings"),
                     "not_converged");
    cr_assert_null(header(request_bytes("POST", "/v1/run/poisson", wm_span_of(plate), WORDS("Accept: text/csv")),
                          "Warpmill-Warnings"));
}

Test(result_tables, a_body_that_curl_may_have_stripped_of_line_ends_is_refused)
{
    const char *path = "/v1/run/scan?wait=60";
    const wm_span joined = wm_span_of("1,23,4");
    cr_assert_not_null(strstr(string(post(path, joined.data), "detail"), "--data-binary"));
    assert_error(request_bytes("POST", path, joined, WORDS("Content-Type: text/csv", "User-Agent: curl/8.5.0")), 422,
                 "invalid_input");
    assert_error(request_bytes("POST", path, wm_span_of("1234"), WORDS("Content-Type: text/csv")), 422,
                 "invalid_input");
    cr_assert_eq(number(request_bytes("POST", path, joined, WORDS("Content-Type: text/csv")), "result.values.0"), 28);
    cr_assert_eq(number(post(path, "1,23,4\n"), "result.values.0"), 28);
}
