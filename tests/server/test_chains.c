/* Jobs that name each other's results, and labels, in either store. */
#include "tests/server/rows.h"
#include "tests/server/stored.h"

#include <signal.h>
#include <string.h>

TestSuite(chains, .fini = server_finish, .timeout = 200);

enum { CELLS = 1 << 18 };

static const words ONE_WORKER = WORDS("--device=cpu", "--threads=1");

static void assert_dependency_failed(const char *id, const char *source)
{
    const reply r = ended(id);
    cr_assert_str_eq(string(r, "error.code"), "dependency_failed");
    cr_assert_not_null(member(r, "error.field"));
    cr_assert_not_null(strstr(string(r, "error.detail"), source));
}

Test(chains, one_that_waits_outlasts_a_kill)
{
    server_start(ONE_WORKER);
    const char *endless = start_endless(""), *href = upload(counting_npy(1, CELLS, 1));
    const char *first = submit_copy(href, ""), *second = submit_copy(result_of(first), "");
    const char *last = submit_sum(result_of(second), "");
    assert_status(delete_path(href), 204);
    server_stop(SIGKILL);

    server_start(ONE_WORKER);
    cr_assert(has_status(last, "queued"));
    cr_assert_not_null(strstr(string(job(last), "waiting_for"), second));
    cancel(endless);
    cr_assert_eq(sum_of(last), counting_sum(CELLS, 1));
    EVENTUALLY(count_stored_files() == 2);
}

Test(chains, a_job_waits_for_all_that_it_names)
{
    server_start(ONE_WORKER);
    const char *endless = start_endless(""), *grid = upload(counting_npy(512, 512, 0));
    const char *image = submit_copy(grid, "");
    const char *kernel = submit(text("resample?grid=%s&rows=1&columns=1&method=area", grid), "");
    const char *id = submit(
        "convolve", text("{\"grid\": \"%s/grid.npy\", \"kernel\": \"%s/grid\"}", result_of(image), result_of(kernel)));
    const char *mean = submit(text("resample?grid=%s&rows=1&columns=1&method=area", result_of(id)), "");
    cancel(endless);
    const double cell = counting_sum(CELLS, 0) / CELLS;
    cr_assert_float_eq(number(ended(mean), "result.grid.0.0"), cell * cell, 1e-3);
}

Test(chains, a_cancel_or_a_delete_passes_down_link_by_link)
{
    server_start(ONE_WORKER);
    start_endless("");
    const char *href = upload(counting_npy(1, CELLS, 1));
    for (int deletes = 0; deletes < 2; deletes++) {
        const char *first = submit_copy(href, ""), *second = submit_copy(result_of(first), "");
        const char *last = submit_sum(result_of(second), "");
        assert_status(deletes ? delete_path(text("/v1/jobs/%s", first)) : cancel(first), deletes ? 204 : 200);
        assert_dependency_failed(second, first);
        assert_dependency_failed(last, second);
        assert_error(post(text("/v1/run/scan?values=%s", result_of(second)), ""), 422, "dependency_failed");
    }
}

Test(chains, a_job_is_checked_when_its_input_exists_but_a_misspelt_output_at_once)
{
    server_start(ONE_WORKER);
    const char *endless = start_endless(""), *row = submit_copy(upload(counting_npy(1, CELLS, 1)), "");
    assert_error(post(text("/v1/run/scan?values=%s/gird", result_of(row)), ""), 404, "not_found");
    const char *id = submit(text("poisson?grid=%s&fixed=%s", result_of(row), result_of(row)), "");
    cancel(endless);
    cr_assert_str_eq(string(ended(id), "error.code"), "invalid_input");
    cr_assert_eq(number(job(id), "attempts"), 0);
}

Test(chains, a_result_that_is_deleted_stays_for_the_job_that_needs_it)
{
    server_start(ONE_WORKER);
    const char *href = upload(counting_npy(1, CELLS, 1)), *first = submit_copy(href, "");
    ended(first);
    const char *endless = start_endless(""), *last = submit_copy(result_of(first), "");
    assert_status(delete_path(href), 204);
    assert_status(delete_path(text("/v1/jobs/%s", first)), 204);
    assert_error(job(first), 404, "not_found");
    cr_assert_null(member(get("/v1/jobs?status=succeeded"), "jobs.0"));
    server_stop(SIGTERM);

    server_start(ONE_WORKER);
    cancel(endless);
    cr_assert_eq(sum_of(submit_sum(result_of(last), "")), counting_sum(CELLS, 1));
    EVENTUALLY(count_stored_files() == 1);
}

Test(chains, a_key_finds_its_job_though_the_input_has_gone)
{
    server_start(ONE_WORKER);
    const char *href = upload(counting_npy(100, 0, 1)), *path = text("/v1/run/scan?wait=60&values=%s", href);
    const words key = WORDS("Idempotency-Key: sum");
    const char *id = string(request_bytes("POST", path, (wm_span){0}, key), "id");
    delete_path(href);
    cr_assert_str_eq(string(request_bytes("POST", path, (wm_span){0}, key), "id"), id);
    cr_assert_str_eq(string(get("/v1/jobs?key=sum"), "jobs.0.id"), id);
    const char *other = text("/v1/run/scan?values=%s", upload(counting_npy(100, 0, 2)));
    assert_error(request_bytes("POST", other, (wm_span){0}, key), 422, "key_reused");
}

Test(chains, many_at_once_each_give_their_own_answer)
{
    enum { CHAINS = 40 };
    const char *ids[CHAINS];
    server_start(WORDS("--device=cpu", "--threads=2"));
    for (size_t i = 0; i < WM_COUNT(ids); i++) {
        const char *href = upload(counting_npy(1, 9000, (double)i)), *first = submit_copy(href, "label=x");
        ids[i] = submit_sum(result_of(first), "");
        delete_path(href);
    }
    for (size_t i = 0; i < WM_COUNT(ids); i++)
        cr_assert_eq(sum_of(ids[i]), counting_sum(9000, (double)i));
    cr_assert_eq(number(delete_path("/v1/jobs?label=x"), "count"), CHAINS);
    EVENTUALLY(count_stored_files() == 0);
}

Test(chains, a_label_cancels_and_deletes_only_the_callers_jobs_that_have_it)
{
    static const char *const LABEL = "label=a%25_%27%22%C3%85"; /* not a pattern, nor SQL, nor JSON */
    server_start(WORDS("--device=cpu", "--threads=1", "--admin=ada", write_tokens(WORDS("ada", "bob"))));
    act_as("bob");
    const char *his = submit(text("tsp?%s", LABEL), TRIANGLE);
    ended(his);
    act_as("ada");
    start_endless("");
    const char *done = submit(text("tsp?%s", LABEL), TRIANGLE), *href = upload(counting_npy(1, CELLS, 1));
    cr_assert_str_eq(string(ended(done), "label"), "a%_'\"Å");
    const char *first = submit_copy(href, LABEL), *last = submit_sum(result_of(first), LABEL);
    const char *other = submit_copy(href, "label=a");

    assert_error(post("/v1/jobs/cancel", ""), 422, "invalid_input");
    assert_error(delete_path("/v1/jobs"), 422, "invalid_input");
    assert_error(delete_path("/v1/jobs?label="), 422, "invalid_input");
    cr_assert_eq(number(post(text("/v1/jobs/cancel?%s", LABEL), ""), "count"), 2);
    cr_assert(has_status(first, "cancelled") && has_status(last, "cancelled") && has_status(done, "succeeded"));
    cr_assert_eq(cJSON_GetArraySize(member(get(text("/v1/jobs?%s", LABEL)), "jobs")), 3);
    cr_assert_eq(number(delete_path(text("/v1/jobs?%s", LABEL)), "count"), 3);
    cr_assert_null(member(get(text("/v1/jobs?%s", LABEL)), "jobs.0"));
    cr_assert(has_status(other, "queued"));
    cr_assert_eq(job(his).status, 200);
}

Test(chains, keep_for_shortens_a_jobs_stay_and_never_lengthens_it)
{
    server_start(WORDS("--device=cpu", "--keep=1000"));
    assert_error(post("/v1/run/tsp?keep_for=1001", TRIANGLE), 422, "invalid_input");
    const char *kept = submit("tsp", TRIANGLE), *brief = submit("cavity?keep_for=1", LARGE);
    ended(kept);
    ended(brief);
    server_stop(SIGTERM);
    server_start(WORDS("--device=cpu", "--keep=1")); /* or nothing would expire for a minute */
    EVENTUALLY(job(brief).status == 404 && count_stored_files() == 0);
    cr_assert(has_status(kept, "succeeded"));
}
