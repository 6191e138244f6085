#include "api/documents.h"

#include "api/formats/array_text.h"
#include "api/formats/date.h"
#include "api/formats/json_writer.h"
#include "api/formats/table_text.h"
#include "api/formats/vti.h"
#include "api/status.h"
#include "compute/core/group.h"
#include "compute/core/reading.h"
#include "compute/run/problem.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

wm_link wm_job_link(const char *prefix, const char *id)
{
    wm_link path;
    wm_text_copy(path.text, WM_PREFIX_BYTES, prefix);
    wm_text_copy(stpcpy(strchr(path.text, 0), "/v1/jobs/"), WM_ID_BYTES, id);
    return path;
}

void wm_document_error(wm_buffer *out, const wm_error *error, const char *job_id)
{
    wm_buffer_text(out, "{");
    wm_json_put_text(out, "title", wm_status_title(error->status));
    wm_json_put_integer(out, "status", wm_http_status(error->status));
    wm_json_put_text(out, "code", wm_status_code(error->status));
    if (*error->field)
        wm_json_put_text(out, "field", error->field);
    wm_json_put_text(out, "detail", error->detail);
    if (job_id)
        wm_json_put_text(out, "job", job_id);
    wm_buffer_text(out, "}");
}

static void put_shape(wm_buffer *out, const wm_array *array)
{
    wm_json_put_raw(out, "shape", "[");
    for (int axis = 0; axis < array->rank; axis++)
        wm_json_put_integer(out, NULL, (int64_t)array->shape[axis]);
    wm_buffer_text(out, "]");
}

static void put_understood(wm_buffer *out, const wm_understood *file)
{
    if (file->column_count) {
        wm_json_put_raw(out, "columns", "{");
        for (size_t i = 0; i < file->column_count; i++)
            wm_json_put_text(out, file->columns[i].ours, file->columns[i].theirs);
        wm_buffer_text(out, "}");
    }
    wm_json_put_raw(out, "set_aside", "[");
    for (size_t i = 0; i < file->note_count; i++)
        wm_json_put_text(out, NULL, file->set_aside[i]);
    wm_buffer_text(out, "]");
}

/* Describes an input's array or table, without its cells. */
static void put_outline(wm_buffer *out, const char *name, const wm_value *value)
{
    wm_json_put_raw(out, name, "{");
    if (value->kind == WM_TABLE)
        put_shape(out, &(wm_array){.rank = 2, .shape = {value->table.rows, value->table.width}});
    else
        put_shape(out, &value->array);
    if (value->understood)
        put_understood(out, value->understood);
    wm_buffer_text(out, "}");
}

/* A model may take megabytes, and a job's input is repeated in every document about it. */
static void put_text_size(wm_buffer *out, const char *name, const char *text)
{
    int64_t lines = 0;
    for (wm_span rest = wm_span_of(text); rest.size > 0; lines++)
        wm_span_split(&rest, '\n');
    wm_json_put_raw(out, name, "{");
    wm_json_put_integer(out, "lines", lines);
    wm_json_put_integer(out, "bytes", (int64_t)strlen(text));
    wm_buffer_text(out, "}");
}

static bool has_cells(const wm_value *value)
{
    return value->kind == WM_ARRAY || value->kind == WM_TABLE;
}

void wm_document_input(wm_buffer *out, const wm_record *input)
{
    wm_buffer_text(out, "{");
    for (const struct wm_entry *entry = input->entries; entry < input->entries + input->count; entry++) {
        if (entry->value.hidden)
            continue;
        if (has_cells(&entry->value))
            put_outline(out, entry->name, &entry->value);
        else if (entry->value.is_long)
            put_text_size(out, entry->name, entry->value.text);
        else
            wm_json_put_value(out, entry->name, &entry->value);
    }
    wm_buffer_text(out, "}");
}

static bool is_shown_array(const wm_value *value)
{
    return value->kind == WM_ARRAY && !value->hidden;
}

void wm_document_result(wm_buffer *out, const wm_record *result, size_t inline_limit)
{
    const struct wm_entry *end = result->entries + result->count;
    wm_buffer_text(out, "{");
    for (const struct wm_entry *entry = result->entries; entry < end; entry++)
        if (!entry->value.hidden && !has_cells(&entry->value))
            wm_json_put_value(out, entry->name, &entry->value);
    for (const struct wm_entry *entry = result->entries; entry < end; entry++) {
        if (is_shown_array(&entry->value) && wm_array_count(&entry->value.array) <= inline_limit) {
            wm_json_put_name(out, entry->name);
            wm_array_write_json(out, &entry->value.array, (wm_interrupt){0});
        } else if (entry->value.kind == WM_TABLE && wm_table_cells(&entry->value.table) <= inline_limit) {
            wm_json_put_name(out, entry->name);
            wm_table_write_json(out, &entry->value.table, (wm_interrupt){0});
        }
    }
    wm_buffer_text(out, "}");
}

static const char *null_if_empty(const char *text)
{
    return *text ? text : NULL;
}

static void put_date(wm_buffer *out, const char *name, int64_t us)
{
    const wm_date date = wm_date_of(us);
    wm_json_put_text(out, name, null_if_empty(date.text));
}

/* A flag that is false is left out. */
static void put_flag(wm_buffer *out, const char *name, bool flag)
{
    if (flag)
        wm_json_put_raw(out, name, "true");
}

static void put_href(wm_buffer *out, const wm_link *job, const char *output, const char *ending)
{
    enum { OUTPUT_BYTES = 80 };
    char href[sizeof job->text + sizeof "/result/.npy" + OUTPUT_BYTES];
    char *name = stpcpy(stpcpy(href, job->text), "/result/");
    wm_text_copy(name, OUTPUT_BYTES, output);
    stpcpy(strchr(name, 0), ending);
    wm_json_put_text(out, "href", href);
}

static void put_array_links(wm_buffer *out, const wm_link *job, const wm_record *result)
{
    wm_json_put_raw(out, "arrays", "{");
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (!is_shown_array(&entry->value))
            continue;
        wm_json_put_raw(out, entry->name, "{");
        put_shape(out, &entry->value.array);
        wm_json_put_text(out, "dtype", wm_dtype_name(entry->value.array.dtype));
        put_href(out, job, entry->name, ".npy");
        put_flag(out, "main", entry->value.main);
        put_flag(out, "vti", wm_vti_form_of(result, entry) != WM_VTI_NONE);
        put_flag(out, "animation", wm_group_is_frames(entry->name));
        const struct wm_entry *first = wm_record_find_shared(result, &entry->value.array);
        if (first != entry && first->value.main && strchr(entry->name, '.'))
            wm_json_put_text(out, "same_as", first->name);
        wm_buffer_text(out, "}");
    }
    wm_buffer_text(out, "}");
}

static void put_table_links(wm_buffer *out, const wm_link *job, const char *problem_name, const wm_record *result)
{
    wm_json_put_raw(out, "tables", "{");
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (entry->value.kind != WM_TABLE)
            continue;
        const wm_problem *problem = wm_problem_find(problem_name);
        const wm_table *table = &entry->value.table;
        wm_json_put_raw(out, entry->name, "{");
        wm_json_put_integer(out, "rows", (int64_t)table->rows);
        wm_json_put_raw(out, "columns", "[");
        for (size_t i = 0; i < table->width; i++)
            wm_json_put_text(out, NULL, table->columns[i].name);
        wm_buffer_text(out, "]");
        put_href(out, job, entry->name, ".csv");
        put_flag(out, "main", entry->value.main);
        put_flag(out, "picture", wm_problem_table_is(problem, entry, WM_PICTURED));
        put_flag(out, "summary", wm_problem_table_is(problem, entry, WM_SUMMARY));
        wm_buffer_text(out, "}");
    }
    wm_buffer_text(out, "}");
}

static void put_warnings(wm_buffer *out, const wm_record *result)
{
    wm_json_put_raw(out, "warnings", "[");
    for (size_t i = 0; i < wm_result_warning_count(result); i++) {
        const wm_warning warning = wm_result_warning(result, i);
        wm_json_put_raw(out, NULL, "{");
        wm_json_put_text(out, "code", warning.code);
        wm_json_put_text(out, "detail", warning.detail);
        wm_json_put_text(out, "field", warning.field);
        wm_buffer_text(out, "}");
    }
    wm_buffer_text(out, "]");
}

static void put_times(wm_buffer *out, const wm_job_info *job)
{
    put_date(out, "created_at", job->created_us);
    put_date(out, "started_at", job->started_us);
    put_date(out, "finished_at", job->finished_us);
    put_date(out, "expires_at", job->expires_us);
    if (job->started_us) {
        wm_json_put_raw(out, "timing", "{");
        wm_json_put_number(out, "queued_s", (double)(job->started_us - job->created_us) / 1e6);
        wm_json_put_number(out, "run_s", (double)(int64_t)(job->run_s * 1e7) / 1e7);
        wm_buffer_text(out, "}");
    }
}

static void put_live(wm_buffer *out, const wm_progress *progress)
{
    wm_json_put_raw(out, "live", "{");
    for (int i = 0; i < WM_MAX_LIVE && progress->live[i].name; i++)
        wm_json_put_number(out, progress->live[i].name, progress->live[i].value);
    wm_buffer_text(out, "}");
}

void wm_document_job(wm_buffer *out, const wm_job_info *job, const wm_record *result, size_t inline_limit,
                     const char *prefix)
{
    enum { USUAL_BYTES = 2048 }; /* spares a small document from growing in steps */
    wm_buffer_reserve(out, USUAL_BYTES);
    wm_buffer_text(out, "{");
    wm_json_put_text(out, "id", job->id);
    wm_json_put_text(out, "owner", null_if_empty(job->owner));
    wm_json_put_text(out, "label", null_if_empty(job->label));
    wm_json_put_text(out, "problem", job->problem);
    wm_json_put_text(out, "status", wm_job_status_names[job->status]);
    if (job->status == WM_JOB_QUEUED && job->error.status != WM_OK)
        wm_json_put_text(out, "waiting_for", job->error.detail);
    wm_json_put_number(out, "progress", job->progress.fraction);
    wm_json_put_text(out, "device", null_if_empty(job->device));
    wm_json_put_integer(out, "attempts", job->attempts);
    wm_json_put_integer(out, "priority", job->priority);
    put_times(out, job);
    if (job->status == WM_JOB_RUNNING && job->progress.live[0].name)
        put_live(out, &job->progress);
    wm_json_put_name(out, "input");
    wm_buffer_append(out, job->input_json, strcspn(job->input_json, "\n"));
    put_flag(out, "request_kept", wm_job_kept_request(job));
    if (job->status == WM_JOB_FAILED) {
        wm_json_put_name(out, "error");
        wm_document_error(out, &job->error, NULL);
    }
    if (result) {
        const wm_link link = wm_job_link(prefix, job->id);
        put_warnings(out, result);
        put_array_links(out, &link, result);
        put_table_links(out, &link, job->problem, result);
        wm_json_put_name(out, "result");
        wm_document_result(out, result, inline_limit);
    }
    wm_buffer_text(out, "}");
}

wm_link wm_data_link(const char *prefix, const char *id)
{
    wm_link link;
    snprintf(link.text, sizeof link.text, "%s/v1/data/%s", prefix, id);
    return link;
}

void wm_document_data(wm_buffer *out, const wm_data_info *data, const char *prefix)
{
    wm_buffer_text(out, "{");
    wm_json_put_text(out, "id", data->id);
    wm_json_put_text(out, "href", wm_data_link(prefix, data->id).text);
    wm_json_put_integer(out, "bytes", data->bytes);
    put_date(out, "expires_at", data->expires_us);
    wm_buffer_text(out, "}");
}

void wm_document_count(wm_buffer *out, size_t count)
{
    wm_buffer_text(out, "{");
    wm_json_put_integer(out, "count", (int64_t)count);
    wm_buffer_text(out, "}");
}

void wm_document_page_start(wm_buffer *out, const char *list)
{
    wm_buffer_text(out, "{");
    wm_json_put_raw(out, list, "[");
}

void wm_document_page_item(wm_buffer *out)
{
    wm_json_put_name(out, NULL);
}

void wm_document_page_end(wm_buffer *out, const char *next)
{
    wm_buffer_text(out, "]");
    wm_json_put_text(out, "next", next);
    wm_buffer_text(out, "}");
}

void wm_document_usage(wm_buffer *out, const wm_usage *usages, size_t count)
{
    wm_document_page_start(out, "owners");
    for (const wm_usage *usage = usages; usage < usages + count; usage++) {
        wm_json_put_raw(out, NULL, "{");
        wm_json_put_text(out, "owner", null_if_empty(usage->owner));
        wm_json_put_integer(out, "queued", usage->queued);
        wm_json_put_integer(out, "running", usage->running);
        wm_json_put_integer(out, "jobs", usage->jobs);
        wm_json_put_number(out, "run_s", round(usage->run_s * 1e6) / 1e6);
        wm_json_put_integer(out, "stored_bytes", (int64_t)usage->stored_bytes);
        wm_buffer_text(out, "}");
    }
    wm_buffer_text(out, "]}");
}

void wm_document_devices(wm_buffer *out, const wm_device_info *devices, size_t count)
{
    wm_document_page_start(out, "devices");
    for (const wm_device_info *device = devices; device < devices + count; device++) {
        wm_json_put_raw(out, NULL, "{");
        wm_json_put_text(out, "id", device->id);
        wm_json_put_text(out, "name", device->name);
        wm_json_put_integer(out, "streams", device->streams);
        wm_json_put_integer(out, "busy", device->busy);
        wm_json_put_number(out, "memory_total", device->memory_total);
        wm_json_put_number(out, "memory_used", device->memory_used);
        wm_buffer_text(out, "}");
    }
    wm_buffer_text(out, "]}");
}
