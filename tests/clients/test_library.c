/* The client library's own interface. Its retries and files are tested through the command. */
#include "tests/support/server.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <warpmill.h>

static warpmill_client *client;
static warpmill_request *request;
static warpmill_job *held;

static void start(void)
{
    server_start(WORDS("--device=cpu", "--token=secret"));
    client = warpmill_open(text("127.0.0.1:%d/", server_port()), "secret\n");
    cr_assert_not_null(client);
}

static void finish(void)
{
    warpmill_job_free(held);
    warpmill_request_free(request);
    warpmill_close(client);
    server_finish();
}

TestSuite(library, .init = start, .fini = finish, .timeout = 120);

Test(library, arrays_and_numbers_keep_their_shape_and_bits)
{
    double grid[3][5];
    for (int i = 0; i < 15; i++)
        grid[i / 5][i % 5] = 1.0 / (i + 3);
    request = warpmill_request_new("poisson");
    warpmill_request_array(request, NULL, &grid[0][0], 2, (const size_t[]){3, 5});
    warpmill_request_array(request, "source", &grid[0][0], 2, (const size_t[]){3, 5});
    warpmill_request_number(request, "max_iterations", 0);
    warpmill_request_number(request, "spacing", 0.1 + 0.2);
    cr_assert_eq(warpmill_run(client, request, &held), WARPMILL_OK, "%s", warpmill_last_error(client)->detail);
    cr_assert_not_null(strstr(warpmill_job_json(held), "\"spacing\":0.30000000000000004"));
    cr_assert(warpmill_job_number(held, "converged") == 0 && isnan(warpmill_job_number(held, "nonesuch")));

    warpmill_array got;
    cr_assert_eq(warpmill_read_array(client, held, NULL, &got), WARPMILL_OK);
    cr_assert(got.rank == 2 && got.shape[0] == 3 && got.shape[1] == 5 && got.count == 15);
    cr_assert_str_eq(got.dtype, "float64");
    cr_assert_arr_eq(got.data, grid, sizeof grid);
    free(got.data);
}

Test(library, a_submitted_job_is_awaited_by_its_id)
{
    warpmill_job *first = NULL;
    request = warpmill_request_new("tsp");
    warpmill_request_bytes(request, NULL, TRIANGLE, strlen(TRIANGLE));
    cr_assert_eq(warpmill_submit(client, request, &first), WARPMILL_OK);
    cr_assert_eq(warpmill_wait(client, warpmill_job_id(first), INFINITY, &held), WARPMILL_OK);
    warpmill_job_free(first);
    cr_assert(warpmill_job_number(held, "length") == 17 && warpmill_job_progress(held) == 1);
    cr_assert_str_eq(warpmill_job_text(held, "metric"), "matrix");
    cr_assert(strcmp(warpmill_job_array(held, 0), "tour") == 0 && !warpmill_job_array(held, 1));

    warpmill_array tour;
    cr_assert_eq(warpmill_read_array(client, held, "route", &tour), WARPMILL_BAD_INPUT);
    cr_assert_eq(warpmill_read_array(client, held, "tour", &tour), WARPMILL_OK);
    cr_assert_str_eq(tour.dtype, "int32");
    cr_assert_arr_eq(tour.data, ((int32_t[]){0, 1, 2}), 3 * sizeof(int32_t));
    free(tour.data);
}

Test(library, warnings_are_read_by_index)
{
    warpmill_warning warning;
    request = warpmill_request_new("poisson");
    warpmill_request_text(request, "grid", "[[9, 9, 9], [0, 0, 0], [0, 0, 0]]");
    warpmill_request_number(request, "max_iterations", 0);
    cr_assert_eq(warpmill_run(client, request, &held), WARPMILL_OK);
    cr_assert(warpmill_job_warning(held, 0, &warning));
    cr_assert_str_eq(warning.code, "not_converged");
    cr_assert_str_eq(warning.field, "max_iterations");
    cr_assert_not_null(strstr(warning.detail, "residual"));
    cr_assert(!warpmill_job_warning(held, 1, &warning) && !warpmill_job_warning(held, SIZE_MAX, &warning));
}

Test(library, tables_are_listed_apart_from_arrays)
{
    request = warpmill_request_new("tsp");
    warpmill_request_bytes(request, NULL, TRIANGLE, strlen(TRIANGLE));
    cr_assert_eq(warpmill_run(client, request, &held), WARPMILL_OK);
    cr_assert(strcmp(warpmill_job_table(held, 0), "stops") == 0 && !warpmill_job_table(held, 1));
    cr_assert_str_eq(warpmill_job_main_output(held), "tour");
    cr_assert_eq(warpmill_save_table(client, held, "stops", "csv", "/dev/null"), WARPMILL_OK);
    cr_assert_eq(warpmill_save_table(client, held, "stops", "npy", "/dev/null"), WARPMILL_BAD_INPUT);
}

Test(library, an_error_has_its_code_and_field)
{
    const warpmill_error *error = warpmill_last_error(client);
    cr_assert_eq(warpmill_run(client, NULL, &held), WARPMILL_SYSTEM);
    request = warpmill_request_new("tsp");
    warpmill_request_text(request, "distances", "[[0, -1], [1, 0]]");
    cr_assert_eq(warpmill_run(client, request, &held), WARPMILL_BAD_INPUT);
    cr_assert(!held && error->http_status == 422 && strcmp(error->code, "invalid_input") == 0);
    cr_assert_str_eq(error->field, "distances");

    warpmill_request_array(request, "coordinates", &(double){0}, 2, (const size_t[]){SIZE_MAX / 4, 2});
    cr_assert_eq(warpmill_submit(client, request, &held), WARPMILL_BAD_INPUT);
    cr_assert(error->http_status == 0 && strcmp(error->field, "coordinates") == 0);
}

static void count_reports(void *context, const warpmill_job *job)
{
    *(int *)context += strcmp(warpmill_job_status(job), "running") == 0;
}

static bool has_had_two(void *context)
{
    return *(int *)context >= 2;
}

Test(library, hooks_watch_a_run_and_stop_it)
{
    int reports = 0;
    warpmill_on_progress(client, count_reports, &reports);
    warpmill_should_stop(client, has_had_two, &reports);
    request = warpmill_request_new("cavity");
    warpmill_request_bytes(request, NULL, ENDLESS, strlen(ENDLESS));
    cr_assert_eq(warpmill_run(client, request, &held), WARPMILL_INTERRUPTED);
    cr_assert_str_eq(warpmill_job_status(held), "cancelled");
}

Test(library, an_uploaded_array_feeds_a_chain)
{
    char *href = NULL;
    warpmill_job *first = NULL;
    cr_assert_eq(warpmill_upload_array(client, (const double[]){1, 2, 3, 4, 5, 6}, 2, (const size_t[]){2, 3}, &href),
                 WARPMILL_OK);
    request = warpmill_request_new("convolve");
    warpmill_request_href(request, NULL, href);
    warpmill_request_array(request, "kernel", &(double){2}, 2, (const size_t[]){1, 1});
    cr_assert_eq(warpmill_submit(client, request, &first), WARPMILL_OK, "%s", warpmill_last_error(client)->detail);
    cr_assert_eq(warpmill_delete_data(client, href), WARPMILL_OK);
    cr_assert_eq(warpmill_delete_data(client, href), WARPMILL_BAD_INPUT);
    warpmill_request_free(request);
    free(href);

    request = warpmill_request_new("convolve");
    warpmill_request_result(request, NULL, warpmill_job_id(first), NULL);
    warpmill_request_text(request, "kernel", "[[10]]");
    warpmill_job_free(first);
    cr_assert_eq(warpmill_run(client, request, &held), WARPMILL_OK, "%s", warpmill_last_error(client)->detail);
    cr_assert(!warpmill_job_label(held) && !warpmill_job_waiting_for(held));
    warpmill_array got;
    cr_assert_eq(warpmill_read_array(client, held, NULL, &got), WARPMILL_OK);
    cr_assert_arr_eq(got.data, ((double[]){20, 40, 60, 80, 100, 120}), 6 * sizeof(double));
    free(got.data);
}

Test(library, an_href_is_the_sha_256_of_the_bytes)
{
    static const char expected[] = "/v1/data/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    char *href = NULL; /* the digest of "abc" is the example in FIPS 180 */
    cr_assert_eq(warpmill_upload_bytes(client, "abc", 3, &href), WARPMILL_OK);
    cr_assert_str_eq(href, expected);
    free(href);
    cr_assert_eq(warpmill_upload_file(client, write_file("abc", wm_span_of("abc")), &href), WARPMILL_OK);
    cr_assert_str_eq(href, expected);
    free(href);
    cr_assert(warpmill_upload_bytes(client, NULL, 0, &href) == WARPMILL_BAD_INPUT && !href);
    cr_assert_eq(warpmill_upload_array(client, &(double){0}, 2, (const size_t[]){SIZE_MAX / 4, 2}, &href),
                 WARPMILL_BAD_INPUT);

    request = warpmill_request_new("poisson");
    warpmill_request_href(request, "source", href); /* as left by an upload that failed */
    cr_assert_eq(warpmill_submit(client, request, &held), WARPMILL_BAD_INPUT);
    cr_assert_str_eq(warpmill_last_error(client)->field, "source");
}

Test(library, a_label_cancels_and_deletes_a_waiting_chain)
{
    static const char label[] = "run 7 & more";
    size_t count = 0;
    warpmill_job *first = NULL;
    request = warpmill_request_new("cavity");
    warpmill_request_bytes(request, NULL, ENDLESS, strlen(ENDLESS));
    warpmill_request_text(request, "label", label);
    cr_assert_eq(warpmill_submit(client, request, &first), WARPMILL_OK);
    warpmill_request_free(request);
    request = warpmill_request_new("poisson");
    warpmill_request_result(request, "source", warpmill_job_id(first), "vorticity");
    warpmill_request_text(request, "label", label);
    cr_assert_eq(warpmill_submit(client, request, &held), WARPMILL_OK, "%s", warpmill_last_error(client)->detail);
    cr_assert_str_eq(warpmill_job_label(held), label);
    cr_assert_not_null(strstr(warpmill_job_waiting_for(held), warpmill_job_id(first)));
    warpmill_job_free(first);

    cr_assert_eq(warpmill_delete_labelled(client, "", &count), WARPMILL_BAD_INPUT);
    cr_assert(warpmill_delete_labelled(client, "run 7 ", &count) == WARPMILL_OK && count == 0);
    cr_assert(warpmill_cancel_labelled(client, label, &count) == WARPMILL_OK && count == 2);
    cr_assert(warpmill_delete_labelled(client, label, &count) == WARPMILL_OK && count == 2);
    cr_assert_eq(warpmill_find(client, warpmill_job_id(held), &first), WARPMILL_BAD_INPUT);
}
