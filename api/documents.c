#include "api/documents.h"

#include "api/formats/array_text.h"
#include "api/formats/date.h"
#include "api/formats/table_text.h"
#include "api/formats/vti.h"
#include "api/status.h"
#include "api/tree.h"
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

static void add_error(wm_tree *tree, cJSON *to, const wm_error *error)
{
    wm_tree_text(tree, to, "title", wm_status_title(error->status));
    wm_tree_number(tree, to, "status", wm_http_status(error->status));
    wm_tree_text(tree, to, "code", wm_status_code(error->status));
    if (*error->field)
        wm_tree_text(tree, to, "field", error->field);
    wm_tree_text(tree, to, "detail", error->detail);
}

void wm_document_error(wm_buffer *out, const wm_error *error, const char *job_id)
{
    wm_tree tree = wm_tree_open();
    add_error(&tree, tree.root, error);
    if (job_id)
        wm_tree_text(&tree, tree.root, "job", job_id);
    wm_tree_write(&tree, out);
}

static cJSON *add_shape(wm_tree *tree, cJSON *parent, const char *name, const wm_array *array)
{
    cJSON *about = wm_tree_object(tree, parent, name), *shape = wm_tree_list(tree, about, "shape");
    for (int axis = 0; axis < array->rank; axis++)
        wm_tree_number(tree, shape, NULL, (double)array->shape[axis]);
    return about;
}

static void add_understood(wm_tree *tree, cJSON *about, const wm_understood *file)
{
    if (!file)
        return;
    cJSON *columns = file->column_count ? wm_tree_object(tree, about, "columns") : NULL;
    for (size_t i = 0; i < file->column_count; i++)
        wm_tree_text(tree, columns, file->columns[i].ours, file->columns[i].theirs);
    cJSON *notes = wm_tree_list(tree, about, "set_aside");
    for (size_t i = 0; i < file->note_count; i++)
        wm_tree_text(tree, notes, NULL, file->set_aside[i]);
}

static void add_table_shape(wm_tree *tree, const char *name, const wm_value *value)
{
    const wm_array shape = {.rank = 2, .shape = {value->table.rows, value->table.width}};
    add_understood(tree, add_shape(tree, tree->root, name, &shape), value->understood);
}

/* A model may take megabytes, and a job's input is repeated in every document about it. */
static void add_text_size(wm_tree *tree, cJSON *about, const char *text)
{
    size_t lines = 0;
    for (wm_span rest = wm_span_of(text); rest.size > 0; lines++)
        wm_span_split(&rest, '\n');
    wm_tree_number(tree, about, "lines", (double)lines);
    wm_tree_number(tree, about, "bytes", (double)strlen(text));
}

static void write_scalars(wm_buffer *out, const wm_record *record, bool with_shapes)
{
    wm_tree tree = wm_tree_open();
    for (const struct wm_entry *entry = record->entries; entry < record->entries + record->count; entry++) {
        if (entry->value.hidden || (entry->value.kind == WM_TABLE && !with_shapes))
            continue;
        if (entry->value.kind == WM_TABLE)
            add_table_shape(&tree, entry->name, &entry->value);
        else if (entry->value.is_long && with_shapes)
            add_text_size(&tree, wm_tree_object(&tree, tree.root, entry->name), entry->value.text);
        else if (entry->value.kind != WM_ARRAY)
            wm_tree_value(&tree, tree.root, entry->name, &entry->value);
        else if (with_shapes)
            add_understood(&tree, add_shape(&tree, tree.root, entry->name, &entry->value.array),
                           entry->value.understood);
    }
    wm_tree_write(&tree, out);
}

void wm_document_input(wm_buffer *out, const wm_record *input)
{
    write_scalars(out, input, true);
}

/* Reopens the object that `out` ends with, for one more member whose value the caller writes before closing it. This is
 * how bulk numbers bypass cJSON. Names are identifiers, joined by a dot in a group, and need no escaping. */
static void reopen_for(wm_buffer *out, const char *name)
{
    if (out->failed)
        return;
    out->size--;
    wm_buffer_text(out, out->data[out->size - 1] == '{' ? "\"" : ",\"");
    wm_buffer_text(out, name);
    wm_buffer_text(out, "\":");
}

static bool is_shown_array(const wm_value *value)
{
    return value->kind == WM_ARRAY && !value->hidden;
}

void wm_document_result(wm_buffer *out, const wm_record *result, size_t inline_limit)
{
    write_scalars(out, result, false);
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (is_shown_array(&entry->value) && wm_array_count(&entry->value.array) <= inline_limit) {
            reopen_for(out, entry->name);
            wm_array_write_json(out, &entry->value.array, (wm_interrupt){0});
            wm_buffer_text(out, "}");
        } else if (entry->value.kind == WM_TABLE && wm_table_cells(&entry->value.table) <= inline_limit) {
            reopen_for(out, entry->name);
            wm_table_write_json(out, &entry->value.table, (wm_interrupt){0});
            wm_buffer_text(out, "}");
        }
    }
}

static void add_date(wm_tree *tree, const char *name, int64_t us)
{
    const wm_date date = wm_date_of(us);
    wm_tree_add(tree, tree->root, name, *date.text ? cJSON_CreateString(date.text) : cJSON_CreateNull());
}

static void add_array_links(wm_tree *tree, wm_link path, const wm_record *result)
{
    cJSON *arrays = wm_tree_object(tree, tree->root, "arrays");
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (!is_shown_array(&entry->value))
            continue;
        char href[sizeof path.text + 80];
        snprintf(href, sizeof href, "%s/result/%s.npy", path.text, entry->name);
        cJSON *about = add_shape(tree, arrays, entry->name, &entry->value.array);
        wm_tree_text(tree, about, "dtype", wm_dtype_name(entry->value.array.dtype));
        wm_tree_add(tree, about, "href", cJSON_CreateString(href));
        if (entry->value.main)
            wm_tree_add(tree, about, "main", cJSON_CreateTrue());
        if (wm_vti_form_of(result, entry) != WM_VTI_NONE)
            wm_tree_add(tree, about, "vti", cJSON_CreateTrue());
        if (wm_group_is_frames(entry->name))
            wm_tree_add(tree, about, "animation", cJSON_CreateTrue());
        const struct wm_entry *first = wm_record_find_shared(result, &entry->value.array);
        if (first != entry && first->value.main && strchr(entry->name, '.'))
            wm_tree_text(tree, about, "same_as", first->name);
    }
}

static void add_table_links(wm_tree *tree, wm_link path, const wm_problem *problem, const wm_record *result)
{
    cJSON *tables = wm_tree_object(tree, tree->root, "tables");
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (entry->value.kind != WM_TABLE)
            continue;
        const wm_table *table = &entry->value.table;
        char href[sizeof path.text + 80];
        snprintf(href, sizeof href, "%s/result/%s.csv", path.text, entry->name);
        cJSON *about = wm_tree_object(tree, tables, entry->name);
        wm_tree_number(tree, about, "rows", (double)table->rows);
        cJSON *names = wm_tree_list(tree, about, "columns");
        for (size_t i = 0; i < table->width; i++)
            wm_tree_text(tree, names, NULL, table->columns[i].name);
        wm_tree_add(tree, about, "href", cJSON_CreateString(href));
        if (entry->value.main)
            wm_tree_add(tree, about, "main", cJSON_CreateTrue());
        if (wm_problem_table_is(problem, entry, WM_PICTURED))
            wm_tree_add(tree, about, "picture", cJSON_CreateTrue());
        if (wm_problem_table_is(problem, entry, WM_SUMMARY))
            wm_tree_add(tree, about, "summary", cJSON_CreateTrue());
    }
}

static void add_warnings(wm_tree *tree, const wm_record *result)
{
    cJSON *list = wm_tree_list(tree, tree->root, "warnings");
    for (size_t i = 0; i < wm_result_warning_count(result); i++) {
        const wm_warning warning = wm_result_warning(result, i);
        cJSON *item = wm_tree_object(tree, list, NULL);
        wm_tree_text(tree, item, "code", warning.code);
        wm_tree_text(tree, item, "detail", warning.detail);
        wm_tree_text(tree, item, "field", warning.field);
    }
}

static void add_course(wm_tree *tree, const wm_job_info *job)
{
    add_date(tree, "created_at", job->created_us);
    add_date(tree, "started_at", job->started_us);
    add_date(tree, "finished_at", job->finished_us);
    add_date(tree, "expires_at", job->expires_us);
    if (job->started_us) {
        cJSON *timing = wm_tree_object(tree, tree->root, "timing");
        wm_tree_number(tree, timing, "queued_s", (double)(job->started_us - job->created_us) / 1e6);
        wm_tree_number(tree, timing, "run_s", (double)(int64_t)(job->run_s * 1e7) / 1e7);
    }
    if (job->status == WM_JOB_RUNNING && job->progress.live[0].name) {
        cJSON *live = wm_tree_object(tree, tree->root, "live");
        for (int i = 0; i < WM_MAX_LIVE && job->progress.live[i].name; i++)
            wm_tree_number(tree, live, job->progress.live[i].name, job->progress.live[i].value);
    }
}

void wm_document_job(wm_buffer *out, const wm_job_info *job, const wm_record *result, size_t inline_limit,
                     const char *prefix)
{
    wm_tree tree = wm_tree_open();
    wm_tree_text(&tree, tree.root, "id", job->id);
    wm_tree_text(&tree, tree.root, "owner", *job->owner ? job->owner : NULL);
    wm_tree_text(&tree, tree.root, "label", *job->label ? job->label : NULL);
    wm_tree_text(&tree, tree.root, "problem", job->problem);
    wm_tree_text(&tree, tree.root, "status", wm_job_status_names[job->status]);
    if (job->status == WM_JOB_QUEUED && job->error.status != WM_OK)
        wm_tree_text(&tree, tree.root, "waiting_for", job->error.detail);
    wm_tree_number(&tree, tree.root, "progress", job->progress.fraction);
    wm_tree_text(&tree, tree.root, "device", *job->device ? job->device : NULL);
    wm_tree_number(&tree, tree.root, "attempts", job->attempts);
    wm_tree_number(&tree, tree.root, "priority", job->priority);
    add_course(&tree, job);
    cJSON *input = wm_tree_add(&tree, tree.root, "input", cJSON_CreateRaw(job->input_json));
    if (input && wm_job_kept_request(job)) {
        *strchr(input->valuestring, '\n') = '\0';
        wm_tree_add(&tree, tree.root, "request_kept", cJSON_CreateTrue());
    }
    if (job->status == WM_JOB_FAILED)
        add_error(&tree, wm_tree_object(&tree, tree.root, "error"), &job->error);
    if (result) {
        add_warnings(&tree, result);
        add_array_links(&tree, wm_job_link(prefix, job->id), result);
        add_table_links(&tree, wm_job_link(prefix, job->id), wm_problem_find(job->problem), result);
    }
    wm_tree_write(&tree, out);
    if (result) {
        reopen_for(out, "result");
        wm_document_result(out, result, inline_limit);
        wm_buffer_text(out, "}");
    }
}

wm_link wm_data_link(const char *prefix, const char *id)
{
    wm_link link;
    snprintf(link.text, sizeof link.text, "%s/v1/data/%s", prefix, id);
    return link;
}

void wm_document_data(wm_buffer *out, const wm_data_info *data, const char *prefix)
{
    wm_tree tree = wm_tree_open();
    wm_tree_text(&tree, tree.root, "id", data->id);
    wm_tree_add(&tree, tree.root, "href", cJSON_CreateString(wm_data_link(prefix, data->id).text));
    wm_tree_value(&tree, tree.root, "bytes", &(wm_value){.kind = WM_INTEGER, .integer = data->bytes});
    add_date(&tree, "expires_at", data->expires_us);
    wm_tree_write(&tree, out);
}

void wm_document_count(wm_buffer *out, size_t count)
{
    wm_tree tree = wm_tree_open();
    wm_tree_value(&tree, tree.root, "count", &(wm_value){.kind = WM_INTEGER, .integer = (int64_t)count});
    wm_tree_write(&tree, out);
}

void wm_document_page_start(wm_buffer *out, const char *list)
{
    wm_buffer_text(out, "{\"");
    wm_buffer_text(out, list);
    wm_buffer_text(out, "\":[");
}

void wm_document_page_item(wm_buffer *out)
{
    if (!out->failed && out->data[out->size - 1] != '[')
        wm_buffer_text(out, ",");
}

void wm_document_page_end(wm_buffer *out, const char *next)
{
    wm_buffer_text(out, next ? "],\"next\":\"" : "],\"next\":null");
    wm_buffer_text(out, next ? next : "");
    wm_buffer_text(out, next ? "\"}" : "}");
}

void wm_document_usage(wm_buffer *out, const wm_usage *usages, size_t count)
{
    wm_tree tree = wm_tree_open();
    cJSON *list = wm_tree_list(&tree, tree.root, "owners");
    for (const wm_usage *usage = usages; usage < usages + count; usage++) {
        cJSON *item = wm_tree_object(&tree, list, NULL);
        wm_tree_text(&tree, item, "owner", *usage->owner ? usage->owner : NULL);
        wm_tree_value(&tree, item, "queued", &(wm_value){.kind = WM_INTEGER, .integer = usage->queued});
        wm_tree_value(&tree, item, "running", &(wm_value){.kind = WM_INTEGER, .integer = usage->running});
        wm_tree_value(&tree, item, "jobs", &(wm_value){.kind = WM_INTEGER, .integer = usage->jobs});
        wm_tree_number(&tree, item, "run_s", round(usage->run_s * 1e6) / 1e6);
        wm_tree_value(&tree, item, "stored_bytes",
                      &(wm_value){.kind = WM_INTEGER, .integer = (int64_t)usage->stored_bytes});
    }
    wm_tree_write(&tree, out);
}

void wm_document_devices(wm_buffer *out, const wm_device_info *devices, size_t count)
{
    wm_tree tree = wm_tree_open();
    cJSON *list = wm_tree_list(&tree, tree.root, "devices");
    for (const wm_device_info *device = devices; device < devices + count; device++) {
        cJSON *item = wm_tree_object(&tree, list, NULL);
        wm_tree_text(&tree, item, "id", device->id);
        wm_tree_text(&tree, item, "name", device->name);
        wm_tree_number(&tree, item, "streams", device->streams);
        wm_tree_number(&tree, item, "busy", device->busy);
        wm_tree_number(&tree, item, "memory_total", device->memory_total);
        wm_tree_number(&tree, item, "memory_used", device->memory_used);
    }
    wm_tree_write(&tree, out);
}
