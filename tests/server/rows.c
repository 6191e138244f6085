#include "tests/server/rows.h"

#include "compute/core/clock.h"

#include <stdlib.h>

wm_store *store;
wm_error store_error;
wm_arena store_arena;

static int64_t keep_us;

void open_store(double keep_s)
{
    keep_us = (int64_t)(keep_s * 1e6);
    wm_store_close(store);
    store = NULL;
    MUST(store_url() ? wm_store_connect(&store, store_url(), keep_s, 60, &store_error)
                     : wm_store_open(&store, server_file("data"), keep_s, &store_error));
}

void close_store(void)
{
    wm_store_close(store);
    wm_arena_free(&store_arena);
    server_finish();
}

wm_row new_row(void)
{
    wm_row row = {.info = {.problem = "scan", .input_json = "{}"},
                  .wanted_device = "auto",
                  .demand = {WM_NEEDS_CPU, WM_ANY_GPU},
                  .durable = true};
    MUST(wm_store_name(store, &row, &store_error));
    return row;
}

wm_row ended_as(wm_row row, wm_job_status status)
{
    row.info.status = status;
    row.info.finished_us = wm_date_us();
    row.info.expires_us = row.info.finished_us + keep_us;
    row.payload = (wm_blob){0};
    if (status != WM_JOB_SUCCEEDED)
        row.info.error = (wm_error){WM_TIMEOUT, "timeout", "timeout: it's \xc3\xbc\x62\x65r"};
    return row;
}

/* The counting array lies between others and a long text, so that a mistake in its place would show. */
const char *give_payload(wm_row *row, size_t cells, int first)
{
    wm_array array = {WM_INT32, 1, {cells}};
    MUST(wm_array_alloc(&array, &store_arena, &store_error));
    for (size_t i = 0; i < cells; i++)
        ((int32_t *)array.data)[i] = first + (int32_t)i;
    struct wm_entry entries[] = {{"title", wm_text(text("%*d", (int)WM_MIN(cells, 20000), first))},
                                 {"cells", wm_array_value(array)},
                                 {"pair", wm_array_value((wm_array){WM_INT32, 1, {2}, (int32_t[]){first, -first}})}};
    const wm_record record = {sizeof entries / sizeof *entries, entries};
    char *contents = NULL;
    const wm_blob_source source = {row->info.id, wm_job_ended(row->info.status) ? "result" : "input", &record};
    MUST(wm_store_write(store, source, &row->payload, &contents, &store_error));
    const char *kept =
        contents ? wm_arena_text(&store_arena, (wm_span){contents, row->payload.bytes}, &store_error) : NULL;
    free(contents);
    return kept;
}

void assert_payload(const wm_row *row, size_t cells, int first)
{
    wm_loaded loaded = {0};
    MUST(wm_store_load(store, row, NULL, &loaded, &store_error));
    const wm_array *array = &wm_record_find(&loaded.record, "cells")->array;
    cr_assert_eq(array->shape[0], cells);
    cr_assert_eq(strtol(wm_record_find(&loaded.record, "title")->text, NULL, 10), first);
    MUST(wm_store_fetch_up_to(store, &loaded, 2, &store_error));
    cr_assert_eq(wm_array_get(&wm_record_find(&loaded.record, "pair")->array, 1), -first);
    MUST(wm_store_fetch(store, &loaded, array, &store_error));
    size_t right = 0;
    for (size_t i = 0; i < cells; i++)
        right += ((const int32_t *)array->data)[i] == first + (int32_t)i;
    cr_assert_eq(right, cells);
    wm_loaded_release(&loaded);
}

bool commit_row(wm_row row, const char *contents, bool is_new)
{
    wm_change change = {row, contents, is_new, .gives_up_lease = !wm_job_ended(row.info.status)};
    MUST(wm_store_commit(store, &change, 1, true, &store_error));
    return !change.refused;
}

wm_row find_row(const char *id)
{
    wm_row row;
    MUST(wm_store_find(store, id, &row, &store_arena, &store_error));
    return row;
}

void expire_all(void)
{
    for (bool more = true; more;)
        MUST(wm_store_expire(store, &more, &store_error));
}
