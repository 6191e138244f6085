/* Uploaded files, in either store. */
#include "tests/server/rows.h"
#include "tests/server/stored.h"
#include "tests/support/raw.h"

#include <signal.h>
#include <string.h>

TestSuite(data, .fini = server_finish, .timeout = 200);

enum { MB_OF_CELLS = 1 << 17 };

static const words ONE_WORKER = WORDS("--device=cpu", "--threads=1");

static double stored_bytes(void)
{
    return number(get("/v1/usage"), "owners.0.stored_bytes");
}

Test(data, the_id_is_the_files_sha_256)
{
    server_start(ONE_WORKER);
    const reply r = post_data(wm_span_of("abc"));
    assert_status(r, 201);
    cr_assert_str_eq(string(r, "id"),
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"); /* FIPS 180 */
    cr_assert_str_eq(header(r, "Location"), string(r, "href"));
    cr_assert_eq(number(get(string(r, "href")), "bytes"), 3);

    const reply again = post_data(wm_span_of("abc"));
    assert_status(again, 200);
    cr_assert_geq(strcmp(string(again, "expires_at"), string(r, "expires_at")), 0);
    assert_status(delete_path(string(r, "href")), 204);
    assert_error(get(string(r, "href")), 404, "not_found");
    EVENTUALLY(count_stored_files() == 0);
}

/* Around the sizes of PostgreSQL's chunks and of the batches in which a body is written. */
Test(data, a_file_of_any_size_outlasts_a_kill)
{
    static const size_t sizes[] = {
        1, MB_OF_CELLS - 16, MB_OF_CELLS - 15, 2 * MB_OF_CELLS - 16, 2 * MB_OF_CELLS - 15, 900000};
    const char *hrefs[WM_COUNT(sizes)];
    server_start(ONE_WORKER);
    for (size_t i = 0; i < WM_COUNT(sizes); i++)
        hrefs[i] = upload(counting_npy(sizes[i], 0, 3));
    server_stop(SIGKILL);
    server_start(ONE_WORKER);
    for (size_t i = 0; i < WM_COUNT(sizes); i++)
        cr_assert_eq(sum_of(submit_sum(hrefs[i], "")), counting_sum(sizes[i], 3));
}

Test(data, a_table_reads_as_it_would_if_it_were_sent)
{
    static const char *const STOPS = "\xEF\xBB\xBFStop;x;y\r\nÅ;0;0\r\nB;3,0;0\r\nC;3;4\r\n";
    server_start(ONE_WORKER);
    const reply sent = post("/v1/run/tsp?wait=60&rename=Stop:name", STOPS);
    const reply named =
        post(text("/v1/run/tsp?wait=60&rename=Stop:name&coordinates=%s", upload(wm_span_of(STOPS))), "");
    assert_status(named, 200);
    cr_assert_eq(number(named, "result.length"), 12);
    cr_assert(cJSON_Compare(member(sent, "result"), member(named, "result"), true));

    const reply again = post(text("/v1/run/tsp?wait=60&coordinates=%s", string(named, "tables.stops.href")), "");
    assert_status(again, 200);
    cr_assert_eq(number(again, "result.length"), 12);
}

Test(data, what_is_not_a_bare_file_is_refused_and_nothing_is_kept)
{
    server_start(ONE_WORKER);
    const wm_span file = counting_npy(5 * MB_OF_CELLS, 0, 0);
    assert_error(post_data(wm_span_of("")), 422, "invalid_input");
    assert_error(request_bytes("POST", "/v1/data", file, WORDS("Content-Encoding: gzip")), 422, "invalid_input");
    assert_error(request_bytes("POST", "/v1/data", file, WORDS("Content-Type: multipart/form-data; boundary=x")), 422,
                 "invalid_input");
    cr_assert_null(member(get("/v1/data"), "data.0"));
    EVENTUALLY(count_stored_files() == 0);
}

Test(data, an_upload_that_breaks_off_leaves_nothing)
{
    server_start(ONE_WORKER);
    const wm_span file = counting_npy(20 * MB_OF_CELLS, 0, 0);
    const int client = raw_request("POST", "/v1/data", file.size);
    cr_assert(raw_send(client, (wm_span){file.data, file.size / 2}));
    EVENTUALLY(count_stored_files() == 1);
    cr_assert_null(member(get("/v1/data"), "data.0"));
    close(client);
    EVENTUALLY(count_stored_files() == 0);
}

Test(data, a_file_may_be_larger_than_the_servers_memory)
{
    server_start(WORDS("--device=cpu", "--max-memory=16M"));
    const wm_span file = counting_npy(40 * MB_OF_CELLS, 0, 0);
    cr_assert_eq(number(post_data(file), "bytes"), (double)file.size);
}

Test(data, it_counts_against_the_disk_once_however_many_jobs_use_it)
{
    server_start(WORDS("--device=cpu", "--threads=1", "--max-disk=50M"));
    const char *href = upload(counting_npy(1, 30 * MB_OF_CELLS, 0)), *endless = start_endless(""), *ids[4];
    for (size_t i = 0; i < WM_COUNT(ids); i++)
        ids[i] = submit_sum(href, "");
    cr_assert_float_eq(stored_bytes(), 30 << 20, 1 << 18);
    assert_error(post_data(counting_npy(30 * MB_OF_CELLS, 0, 1)), 503, "unavailable");
    assert_error(post_data(counting_npy(60 * MB_OF_CELLS, 0, 1)), 422, "exceeds_limit");

    assert_status(delete_path(href), 204);
    assert_error(post(text("/v1/run/scan?values=%s", href), ""), 404, "not_found");
    cr_assert_gt(stored_bytes(), 30 << 20, "jobs still need it");
    cancel(endless);
    for (size_t i = 0; i < WM_COUNT(ids); i++)
        cr_assert_eq(sum_of(ids[i]), counting_sum(30 * MB_OF_CELLS, 0));
    EVENTUALLY(count_stored_files() == 0 && stored_bytes() < 1 << 18);
    EVENTUALLY(post_data(counting_npy(30 * MB_OF_CELLS, 0, 1)).status == 201);
}

Test(data, one_who_fills_the_disk_leaves_another_their_share)
{
    server_start(WORDS("--device=cpu", "--max-disk=5M", write_tokens(WORDS("ada", "bob"))));
    act_as("ada");
    upload(counting_npy(4 * MB_OF_CELLS, 0, 0));
    act_as("bob");
    upload(counting_npy(2 * MB_OF_CELLS, 0, 0));
    const reply r = post_data(counting_npy(MB_OF_CELLS, 0, 0));
    assert_error(r, 503, "unavailable");
    cr_assert_not_null(strstr(string(r, "detail"), "your share"));
}

Test(data, to_another_owner_it_is_as_if_it_were_not_there)
{
    server_start(WORDS("--device=cpu", "--admin=root", write_tokens(WORDS("ada", "bob", "root"))));
    const wm_span file = counting_npy(100, 0, 0);
    const char *href = text("/v1/data/%064d", 0);
    act_as("ada");
    const char *absent = string(post(text("/v1/run/scan?values=%s", href), ""), "detail");
    href = upload(file);
    const char *id = submit_sum(href, "");
    for (words stranger = WORDS("bob", "root"); *stranger; stranger++) {
        act_as(*stranger);
        assert_error(get(href), 404, "not_found");
        assert_error(delete_path(href), 404, "not_found");
        cr_assert_null(member(get("/v1/data"), "data.0"));
        const reply r = post(text("/v1/run/scan?values=%s", href), "");
        assert_error(r, 404, "not_found");
        cr_assert_eq(strlen(string(r, "detail")), strlen(absent));
        assert_error(post(text("/v1/run/scan?values=%s", result_of(id)), ""), 404, "not_found");
        assert_status(post_data(file), 201);
        assert_status(delete_path(href), 204);
    }
    act_as("ada");
    cr_assert_eq(sum_of(submit_sum(href, "")), counting_sum(100, 0));
}

Test(data, a_damaged_file_is_never_solved_and_sending_it_again_mends_it)
{
    const wm_span file = counting_npy(MB_OF_CELLS, 0, 0.125);
    server_start(ONE_WORKER);
    const char *href = upload(file);
    server_stop(SIGTERM);
    damage_stored((wm_span){file.data + 4096, 16});
    server_start(ONE_WORKER);
    const reply r = post(text("/v1/run/scan?wait=60&values=%s", href), "");
    assert_error(r, 500, "internal");
    cr_assert_not_null(strstr(string(r, "detail"), "damaged"));
    upload(file);
    cr_assert_eq(sum_of(submit_sum(href, "")), counting_sum(MB_OF_CELLS, 0.125));
}

Test(data, it_expires_unless_a_job_needs_it)
{
    server_start(WORDS("--device=cpu", "--threads=1", "--keep=2"));
    const char *endless = start_endless(""), *needed = upload(counting_npy(30 * MB_OF_CELLS, 0, 0));
    const char *id = submit_sum(needed, ""), *idle = upload(counting_npy(MB_OF_CELLS, 0, 1));
    EVENTUALLY(get(idle).status == 404 && count_stored_files() == 1);
    cancel(endless);
    cr_assert_eq(sum_of(id), counting_sum(30 * MB_OF_CELLS, 0));
    EVENTUALLY(count_stored_files() == 0);
}

Test(data, a_large_npy_body_makes_a_job_that_outlasts_a_kill_and_is_not_listed_as_data)
{
    server_start(ONE_WORKER);
    const char *endless = start_endless("");
    const reply r = request_bytes("POST", "/v1/run/scan?wait=0", counting_npy(17 * MB_OF_CELLS, 0, 0), NULL);
    assert_status(r, 202);
    cr_assert_null(member(get("/v1/data"), "data.0"));
    server_stop(SIGKILL);
    server_start(ONE_WORKER);
    cancel(endless);
    cr_assert_eq(sum_of(string(r, "id")), counting_sum(17 * MB_OF_CELLS, 0));
    EVENTUALLY(count_stored_files() == 0);

    assert_error(request_bytes("POST", "/v1/run/scan?op=none", counting_npy(17 * MB_OF_CELLS, 0, 0), NULL), 422,
                 "invalid_input");
    EVENTUALLY(count_stored_files() == 0);
}
