/* Past each limit lies a quick refusal that names it, and the server goes on. */
#include "tests/server/data_folder.h"
#include "tests/support/raw.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

TestSuite(limits, .fini = server_finish, .timeout = 200);

enum { MEGABYTE = 1 << 20 };

static wm_span padded_triangle(int bytes)
{
    return wm_span_of(text("%*s", bytes, TRIANGLE));
}

static reply solve(wm_span body, words headers)
{
    return request_bytes("POST", "/v1/run/tsp?wait=60", body, headers);
}

static wm_span gzipped(wm_span bytes)
{
    static unsigned char packed[64 << 10];
    z_stream z = {
        .next_in = (Bytef *)bytes.data, .avail_in = (uInt)bytes.size, .next_out = packed, .avail_out = sizeof packed};
    cr_assert_eq(deflateInit2(&z, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    cr_assert_eq(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (wm_span){(const char *)packed, z.total_out};
}

static void assert_refusal(reply r, long status, const char *code, const char *flag)
{
    assert_error(r, status, code);
    cr_assert_not_null(strstr(string(r, "detail"), flag), "%s", r.body.data);
    cr_assert_eq(header(r, "Retry-After") != NULL, status == 503);
}

Test(limits, a_body_is_measured_however_it_comes)
{
    server_start(WORDS("--device=cpu", "--max-body=1M"));
    const wm_span most = padded_triangle(MEGABYTE), over = padded_triangle(MEGABYTE + 1);
    for (words way = WORDS("Expect:", "Expect: 100-continue", "Transfer-Encoding: chunked"); *way; way++) {
        cr_assert_eq(number(solve(most, WORDS(*way)), "result.length"), 17);
        assert_refusal(solve(over, WORDS(*way)), 413, "too_large", "--max-body");
    }
    cr_assert_eq(number(solve(gzipped(most), WORDS("Content-Encoding: gzip")), "result.length"), 17);
    assert_refusal(solve(gzipped(over), WORDS("Content-Encoding: gzip")), 413, "too_large", "--max-body");
    const int boaster = raw_request("POST", "/v1/run/tsp", (size_t)1 << 40);
    cr_assert_not_null(strstr(raw_read(boaster), "too_large"));
    close(boaster);
}

Test(limits, uploads_in_flight_share_the_memory_and_claims_cost_none)
{
    server_start(WORDS("--device=cpu", "--max-memory=8M"));
    const wm_span body = padded_triangle(5 * MEGABYTE);
    const int first = raw_request("POST", "/v1/run/tsp?wait=60", body.size);
    assert_status(solve(body, NULL), 200);

    cr_assert(raw_send(first, (wm_span){body.data, body.size - 1}));
    EVENTUALLY(metric("warpmill_request_memory_bytes") > 4.9 * MEGABYTE);
    assert_refusal(solve(body, NULL), 503, "unavailable", "--max-memory");
    assert_refusal(solve(body, WORDS("Transfer-Encoding: chunked")), 503, "unavailable", "--max-memory");
    assert_status(post("/v1/run/tsp?wait=60", TRIANGLE), 200);

    cr_assert(raw_send(first, wm_span_from(body, body.size - 1)));
    cr_assert_not_null(strstr(raw_read(first), "\"length\":17"));
    close(first);
    assert_status(solve(body, NULL), 200);
    EVENTUALLY(metric("warpmill_request_memory_bytes") == 0);
}

Test(limits, what_a_body_or_a_result_swells_to_counts_as_memory)
{
    server_start(WORDS("--device=cpu", "--max-memory=8M"));
    assert_refusal(solve(padded_triangle(9 * MEGABYTE), NULL), 422, "exceeds_limit", "--max-memory");
    assert_refusal(solve(gzipped(padded_triangle(9 * MEGABYTE)), NULL), 422, "exceeds_limit", "--max-memory");

    /* Two bytes of text make eight of array. */
    char *ones = (char *)text("%*s", 3 * MEGABYTE, "");
    for (char *at = ones; *at; at += 2)
        at[0] = '1', at[1] = '\n';
    assert_refusal(post("/v1/run/aggregation-rates", ones), 422, "exceeds_limit", "--max-memory");
    EVENTUALLY(metric("warpmill_request_memory_bytes") == 0);
}

Test(limits, a_running_job_leaves_uploads_a_quarter)
{
    server_start(WORDS("--device=cpu", "--max-memory=16M"));
    const char *id =
        submit("cavity", "{\"geometry\": \"box\", \"scale\": 16, \"tolerance\": 0, \"max_iterations\": 1e9}");
    EVENTUALLY(has_status(id, "running"));
    cr_assert_gt(metric("warpmill_memory_used_bytes{device=\"cpu\"}"), 10 * MEGABYTE);
    assert_status(solve(padded_triangle(3 * MEGABYTE), NULL), 200);
    assert_refusal(solve(padded_triangle(11 * MEGABYTE), NULL), 503, "unavailable", "--max-memory");
}

Test(limits, the_store_keeps_within_its_size_even_across_a_restart)
{
    const words flags = WORDS("--device=cpu", "--max-disk=2M");
    server_start(flags);
    assert_refusal(post("/v1/run/cavity", "{\"geometry\": \"box\", \"scale\": 10}"), 422, "exceeds_limit",
                   "--max-disk");
    const char *last = NULL;
    for (reply r; (r = post("/v1/run/cavity?wait=100&inline=0", LARGE)).status == 200; last = string(r, "id"))
        cr_assert_leq(metric("warpmill_disk_used_bytes"), 2 * MEGABYTE);
    cr_assert_gt(metric("warpmill_disk_used_bytes"), MEGABYTE);
    server_stop(SIGKILL);
    server_start(flags);
    assert_refusal(post("/v1/run/cavity", LARGE), 503, "unavailable", "--max-disk");
    assert_status(request_bytes("DELETE", text("/v1/jobs/%s", last), (wm_span){0}, NULL), 204);
    assert_status(post("/v1/run/cavity?wait=100&inline=0", LARGE), 200);
}

static off_t database_bytes_once_stopped(void)
{
    struct stat about = {0};
    cr_assert(server_stop(SIGTERM) == 0 && stat(server_file("data/jobs.sqlite"), &about) == 0);
    return about.st_size;
}

Test(limits, expired_rows_give_their_room_back_to_the_disk)
{
    server_start(WORDS("--device=cpu"));
    for (int i = 0; i < 200; i++)
        assert_status(post("/v1/run/cavity?wait=60&inline=0",
                           "{\"geometry\": \"box\", \"scale\": 1, \"reynolds\": 1, \"max_iterations\": 1}"),
                      200);
    cr_assert_gt(database_bytes_once_stopped(), 6 * MEGABYTE);
    change_database("UPDATE jobs SET expires_us = 1");
    server_start(WORDS("--device=cpu", "--keep=0.001"));
    EVENTUALLY(metric("warpmill_disk_used_bytes") < MEGABYTE);
    usleep(500000);
    cr_assert_lt(database_bytes_once_stopped(), 5 * MEGABYTE);
}

Test(limits, waiting_clients_leave_room_for_others)
{
    server_start(WORDS("--device=cpu", "--max-connections=16"));
    const char *path = text("/v1/jobs/%s?wait=100", start_endless(""));
    int waiting[14];
    for (size_t i = 0; i < WM_COUNT(waiting); i++)
        waiting[i] = raw_request("GET", path, 0);
    EVENTUALLY(strstr(get("/metrics").body.data, "\nwarpmill_requests_waiting 14\n"));
    assert_refusal(get(path), 503, "unavailable", "--max-connections");
    EVENTUALLY(post("/v1/run/tsp", TRIANGLE).status == 200);
    for (size_t i = 0; i < WM_COUNT(waiting); i++)
        close(waiting[i]);
}

Test(limits, a_connection_too_many_is_told_so)
{
    server_start(WORDS("--device=cpu", "--max-connections=8"));
    int clients[8];
    for (size_t i = 0; i < WM_COUNT(clients); i++)
        clients[i] = raw_request("POST", "/v1/run/tsp", 1);
    EVENTUALLY(get("/v1/jobs").status == 503);
    assert_refusal(post("/v1/run/tsp", TRIANGLE), 503, "unavailable", "--max-connections");
    assert_status(get("/healthz"), 200);
    for (size_t i = 0; i < WM_COUNT(clients); i++)
        close(clients[i]);
    EVENTUALLY(get("/v1/jobs").status == 200);
}

Test(limits, idle_connections_make_way_when_it_is_crowded)
{
    server_start(WORDS("--device=cpu", "--max-connections=32", "--client-timeout=1h"));
    const int uploading = raw_request("POST", "/v1/run/tsp", 1), idle = raw_open("");
    for (int i = 0; i < 28; i++)
        raw_open("");
    EVENTUALLY(raw_closed(idle));
    cr_assert_not(raw_closed(uploading));
}

Test(limits, a_client_that_trickles_is_dropped_and_one_that_is_only_slow_is_not)
{
    server_start(WORDS("--device=cpu", "--client-timeout=2"));
    const wm_span body = padded_triangle(40 * 1000);
    const int silent = raw_open(""), in_headers = raw_open("GET /healthz HTTP/1.1\r\nX: ");
    const int in_body = raw_request("POST", "/v1/run/tsp", 1000),
              slow = raw_request("POST", "/v1/run/tsp?wait=60", body.size);
    const int polling = raw_request("GET", text("/v1/jobs/%s?wait=4", start_endless("")), 0);
    for (size_t sent = 0; sent < body.size; sent += 1000, usleep(100000)) {
        raw_send(in_headers, wm_span_of("x"));
        raw_send(in_body, wm_span_of(" "));
        cr_assert(raw_send(slow, (wm_span){body.data + sent, 1000}));
    }
    cr_assert(raw_closed(silent) && raw_closed(in_headers) && raw_closed(in_body));
    cr_assert_not_null(strstr(raw_read(slow), "\"length\":17"));
    cr_assert_not_null(strstr(raw_read(polling), "\"running\""));
}
