/* Replies that carry a job or its result. Whatever is large, or on disk, is read and encoded off the event loop. */
#include "api/formats/array_text.h"
#include "api/formats/npy.h"
#include "api/formats/png.h"
#include "api/formats/table_text.h"
#include "api/formats/vti.h"
#include "compute/core/common.h"
#include "server/http/routes.h"

#include <stdlib.h>
#include <string.h>

enum { VTI_BUFFER_BYTES = 1 << 17 };

/* Owned by the response, when that sends an array straight from the stored bytes. */
typedef struct {
    wm_loaded loaded;
    wm_npy_header header;
    wm_vti_file vti;
} result;

static void free_result(void *context)
{
    wm_loaded_release(&((result *)context)->loaded);
    free(context);
}

wm_status wm_request_succeeded(wm_request *r)
{
    const wm_job_info *job = &r->job.row.info;
    if (!wm_job_ended(job->status))
        return wm_fail(&r->error, WM_NOT_READY, NULL, "the job is still %s; poll it, or ask with a longer wait",
                       wm_job_status_names[job->status]);
    r->error = job->error;
    return job->status == WM_JOB_SUCCEEDED ? WM_OK : job->error.status;
}

/* With the cells of those arrays that have no more than `most_cells`. */
static wm_status load(wm_request *r, wm_loaded *loaded, size_t most_cells)
{
    WM_TRY(wm_store_load(r->http->store, &r->job.row, wm_job_ref_result(&r->job), loaded, &r->error));
    loaded->most_bytes = r->most_work_bytes;
    loaded->arena.meter = &r->budget.meter;
    return wm_store_fetch_up_to(r->http->store, loaded, most_cells, &r->error);
}

/* Runs a step that loads the result, wherever that is best done. */
static wm_status with_result(wm_request *r, wm_request_step *step)
{
    const wm_blob *payload = &r->job.row.payload;
    if (wm_blob_is_file(payload) || r->format == WM_AS_PNG)
        return wm_request_work(r, 0, step); /* it may need only a small part of the file */
    if (wm_job_ref_result(&r->job) && payload->bytes <= WM_EVENT_LOOP_BYTES)
        return step(r);
    return wm_request_defer(r, r->http->lookups, step);
}

static wm_status send_job_with(wm_request *r, const wm_record *record)
{
    wm_buffer body = wm_reply_buffer(r);
    wm_document_job(&body, &r->job.row.info, record, (size_t)r->options.inline_limit.integer,
                    r->http->settings->prefix);
    wm_buffer_text(&body, "\n");
    WM_TRY(wm_reply_body(r, "application/json", &body));
    if (r->accepted) {
        wm_reply_header(r, MHD_HTTP_HEADER_LOCATION, wm_request_job_link(r).text);
        wm_reply_header(r, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    }
    return wm_reply_send(r, r->accepted ? MHD_HTTP_ACCEPTED : MHD_HTTP_OK);
}

static wm_status encode_job(wm_request *r)
{
    wm_loaded loaded = {0};
    wm_status status = load(r, &loaded, (size_t)r->options.inline_limit.integer);
    if (status == WM_OK)
        status = send_job_with(r, &loaded.record);
    wm_loaded_release(&loaded);
    return status;
}

wm_status wm_send_job(wm_request *r)
{
    return r->job.row.info.status == WM_JOB_SUCCEEDED ? with_result(r, encode_job) : send_job_with(r, NULL);
}

wm_status wm_send_accepted(wm_request *r)
{
    r->accepted = true;
    return wm_send_job(r);
}

/* For a reply that has no job document to hold them: the codes of the result's warnings, each once. */
typedef struct {
    char text[128];
} warning_codes;

static warning_codes codes_of(const wm_record *record)
{
    warning_codes codes = {""};
    for (size_t i = 0; i < wm_result_warning_count(record); i++) {
        const char *code = wm_result_warning(record, i).code;
        const size_t used = strlen(codes.text);
        if (!strstr(codes.text, code))
            snprintf(codes.text + used, sizeof codes.text - used, "%s%s", used ? "," : "", code);
    }
    return codes;
}

static wm_status send_with_warnings(wm_request *r, const warning_codes *codes)
{
    if (*codes->text)
        wm_reply_header(r, "Warpmill-Warnings", codes->text);
    return wm_reply_send(r, MHD_HTTP_OK);
}

static wm_status encode_result(wm_request *r)
{
    wm_loaded loaded = {0};
    wm_buffer body = wm_reply_buffer(r);
    const wm_status status = load(r, &loaded, SIZE_MAX);
    warning_codes codes = {""};
    if (status == WM_OK) {
        wm_document_result(&body, &loaded.record, SIZE_MAX);
        wm_buffer_text(&body, "\n");
        codes = codes_of(&loaded.record);
    }
    wm_loaded_release(&loaded);
    WM_TRY(status);
    WM_TRY(wm_reply_body(r, "application/json", &body));
    return send_with_warnings(r, &codes);
}

wm_status wm_send_result(wm_request *r)
{
    WM_TRY(wm_request_succeeded(r));
    return with_result(r, encode_result);
}

static wm_status find_output(wm_request *r, const wm_record *record, const struct wm_entry **found)
{
    char names[200] = "";
    size_t used = 0;
    for (const struct wm_entry *entry = record->entries; entry < record->entries + record->count; entry++) {
        if ((entry->value.kind != WM_ARRAY && entry->value.kind != WM_TABLE) || entry->value.hidden)
            continue;
        *found = entry;
        if (r->array ? strcmp(entry->name, r->array) == 0 : entry->value.main)
            return WM_OK;
        if (used < sizeof names)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", entry->name);
    }
    return wm_fail(&r->error, WM_NOT_FOUND, NULL, "the result has no array or table %.60s; it has %s",
                   r->array ? r->array : "to return", names);
}

/* On success the response owns `held`. */
static wm_status respond_with_npy(wm_request *r, result *held, const wm_array *array)
{
    held->header = wm_npy_header_of(array);
    const struct MHD_IoVec pieces[] = {{held->header.bytes, held->header.size}, {array->data, wm_array_bytes(array)}};
    r->response = MHD_create_response_from_iovec(pieces, 2, free_result, held);
    if (!r->response)
        return wm_fail_memory(&r->error);
    r->reply_bytes = pieces[0].iov_len + pieces[1].iov_len;
    wm_reply_header(r, MHD_HTTP_HEADER_CONTENT_TYPE, wm_formats[WM_AS_NPY].media_type);
    return WM_OK;
}

static ssize_t read_vti(void *context, uint64_t position, char *to, size_t room)
{
    const size_t size = wm_vti_read(&((const result *)context)->vti, position, to, room);
    return size > 0 ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
}

/* On success the response owns `held`. Scalars are sent with no copy, and the other forms through a small buffer. */
static wm_status respond_with_vti(wm_request *r, result *held, const struct wm_entry *entry)
{
    const wm_vti_file *file = &held->vti;
    const size_t longest_list = WM_MAX(entry->value.array.shape[0], (size_t)WM_MAX_RANK); /* of `times` and `spacing` */
    WM_TRY(wm_store_fetch_up_to(r->http->store, &held->loaded, longest_list, &r->error));
    WM_TRY(wm_vti_describe(&held->loaded.record, entry, &held->vti, &held->loaded.arena, &r->error));
    WM_TRY(wm_store_fetch(r->http->store, &held->loaded, &file->values, &r->error));
    const struct MHD_IoVec pieces[] = {{file->head.data, file->head.size},
                                       {&file->block_bytes, sizeof file->block_bytes},
                                       {file->values.data, file->block_bytes},
                                       {file->tail.data, file->tail.size}};
    r->response =
        file->form == WM_VTI_SCALARS
            ? MHD_create_response_from_iovec(pieces, WM_COUNT(pieces), free_result, held)
            : MHD_create_response_from_callback(wm_vti_bytes(file), VTI_BUFFER_BYTES, read_vti, held, free_result);
    if (!r->response)
        return wm_fail_memory(&r->error);
    r->reply_bytes = wm_vti_bytes(file);
    wm_reply_header(r, MHD_HTTP_HEADER_CONTENT_TYPE, wm_formats[WM_AS_VTI].media_type);
    return WM_OK;
}

static wm_status respond_with_text(wm_request *r, const wm_array *array)
{
    wm_buffer body = wm_reply_buffer(r);
    (r->format == WM_AS_CSV ? wm_array_write_csv : wm_array_write_json)(&body, array, wm_request_interrupt(r));
    return wm_reply_body(r, wm_formats[r->format].media_type, &body);
}

static wm_status respond_with_picture(wm_request *r, wm_loaded *loaded, const char *name)
{
    const wm_problem *problem = wm_problem_find(r->job.row.info.problem);
    if (!problem)
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "this server cannot draw the problem %s",
                       r->job.row.info.problem);
    WM_TRY(wm_store_fetch_up_to(r->http->store, loaded, SIZE_MAX, &r->error)); /* it may draw on any array */
    wm_picture picture;
    WM_TRY(wm_problem_picture(problem, &loaded->record, name, &picture, &loaded->arena, &r->error));
    wm_buffer body = wm_reply_buffer(r);
    WM_TRY(wm_png_write(&body, &picture, wm_request_interrupt(r), &loaded->arena, &r->error));
    return wm_reply_body(r, wm_formats[WM_AS_PNG].media_type, &body);
}

static wm_status respond_with_table(wm_request *r, wm_loaded *loaded, const struct wm_entry *entry)
{
    const wm_table *table = &entry->value.table;
    const bool has_places = wm_table_has_places(table);
    const bool has_picture = wm_problem_table_is(wm_problem_find(r->job.row.info.problem), entry, WM_PICTURED);
    if (r->format == WM_AS_PNG && has_picture)
        return respond_with_picture(r, loaded, entry->name);
    if (r->format != WM_AS_JSON && r->format != WM_AS_CSV && !(r->format == WM_AS_GEOJSON && has_places))
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "%s is a table %s comes as %s", entry->name,
                       r->format == WM_AS_GEOJSON ? "without latitudes, which" : "that",
                       has_picture && has_places ? ".json, .csv, .geojson or .png"
                       : has_picture             ? ".json, .csv or .png"
                       : has_places              ? ".json, .csv or .geojson"
                                                 : ".json or .csv");
    WM_TRY(wm_store_fetch_table(r->http->store, loaded, table, &r->error));
    wm_buffer body = wm_reply_buffer(r);
    if (r->format == WM_AS_CSV) {
        wm_table_write_csv(&body, table, wm_request_interrupt(r));
        return wm_reply_body(r, "text/csv; charset=utf-8", &body);
    }
    (r->format == WM_AS_JSON ? wm_table_write_json : wm_table_write_geojson)(&body, table, wm_request_interrupt(r));
    return wm_reply_body(r, wm_formats[r->format].media_type, &body);
}

static wm_status respond_with_output(wm_request *r, result *held, warning_codes *codes)
{
    const struct wm_entry *entry = NULL;
    WM_TRY(load(r, &held->loaded, 0));
    WM_TRY(find_output(r, &held->loaded.record, &entry));
    *codes = codes_of(&held->loaded.record);
    if (entry->value.kind == WM_TABLE)
        return respond_with_table(r, &held->loaded, entry);
    if (r->format == WM_AS_GEOJSON)
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "%s is an array, which comes as .json, .npy, .csv or .png",
                       entry->name);
    if (r->format == WM_AS_PNG)
        return respond_with_picture(r, &held->loaded, entry->name);
    if (r->format == WM_AS_VTI)
        return respond_with_vti(r, held, entry);
    WM_TRY(wm_store_fetch(r->http->store, &held->loaded, &entry->value.array, &r->error));
    return r->format == WM_AS_NPY ? respond_with_npy(r, held, &entry->value.array)
                                  : respond_with_text(r, &entry->value.array);
}

static wm_status encode_array(wm_request *r)
{
    result *held = calloc(1, sizeof *held);
    if (!held)
        return wm_fail_memory(&r->error);
    warning_codes codes = {""};
    const wm_status status = respond_with_output(r, held, &codes);
    if (status != WM_OK || (r->format != WM_AS_NPY && r->format != WM_AS_VTI))
        free_result(held);
    WM_TRY(status);
    if (!r->array)
        wm_reply_header(r, MHD_HTTP_HEADER_CONTENT_LOCATION, wm_request_job_link(r).text);
    return send_with_warnings(r, &codes);
}

wm_status wm_send_array(wm_request *r)
{
    WM_TRY(wm_request_succeeded(r));
    return with_result(r, encode_array);
}
