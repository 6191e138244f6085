#include "api/input.h"

#include "api/decode_value.h"
#include "api/formats/table_text.h"
#include "api/options.h"
#include "compute/core/group.h"

#include <stdlib.h>
#include <string.h>

wm_status wm_input_read(wm_input_request *request, const wm_problem *problem, wm_query query, wm_input_body body,
                        wm_arena *arena, wm_error *err)
{
    wm_decoder *d = &request->decoder;
    request->problem = problem;
    request->references = NULL;
    request->readings = (wm_readings){0};
    request->poller = (wm_poller){body.interrupt};
    *d = (wm_decoder){problem->inputs,  &request->readings,  arena, body, body.most_bytes, &request->renames,
                      &request->poller, &request->references};
    WM_TRY(wm_decoder_read_query(d, query, wm_run_option_fields, err));
    WM_TRY(wm_renames_read(body.rename, &request->renames, err));
    return wm_decoder_conclude(d, wm_decoder_read_body(d, err), err);
}

static wm_status add_to_outline(const wm_input_request *request, const wm_reading *reading, wm_record *outline,
                                wm_error *err)
{
    const wm_field *field = wm_fields_find(request->problem->inputs, reading->name);
    wm_value value = reading->value;
    if (field && !wm_href_suits(field) && !(field->flags & WM_NAMED))
        WM_TRY(wm_field_check(field, reading, &value, request->decoder.arena, err));
    value.is_long = field && (field->flags & WM_LONG_TEXT) && value.kind == WM_TEXT;
    return wm_record_add(outline, reading->name, value, request->decoder.arena, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct wm_entry *)a)->name, ((const struct wm_entry *)b)->name);
}

wm_status wm_input_outline(const wm_input_request *request, wm_record *outline, wm_error *err)
{
    wm_arena *arena = request->decoder.arena;
    *outline = (wm_record){0};
    for (const wm_reading_node *node = request->readings.first; node; node = node->next) {
        for (const wm_reading_node *member = node->reading.members.first; member; member = member->next)
            WM_TRY(add_to_outline(request, &member->reading, outline, err));
        if (!node->reading.members.first)
            WM_TRY(add_to_outline(request, &node->reading, outline, err));
    }
    for (const wm_reference *reference = request->references; reference; reference = reference->next) {
        const char *path = wm_arena_text(arena, wm_span_of(wm_href_path_of(&reference->href).text), err);
        if (!path)
            return WM_UNAVAILABLE;
        WM_TRY(wm_record_add(outline, reference->field.name, wm_text(path), arena, err));
    }
    if (outline->count > 1)
        qsort(outline->entries, outline->count, sizeof *outline->entries, compare_names);
    return WM_OK;
}

/* The decoder for what an href names, where another href is only text. */
static wm_decoder *target_decoder(wm_input_request *request)
{
    request->decoder.references = NULL;
    return &request->decoder;
}

wm_reading *wm_input_find_array(const wm_input_request *request, const wm_reference *reference)
{
    const wm_field *group = wm_group_of(request->problem->inputs, reference->field.name);
    const wm_reading *members = group ? wm_readings_find(&request->readings, group->name) : NULL;
    wm_reading *reading = wm_readings_find(members ? &members->members : &request->readings, reference->field.name);
    return reading && reading->value.kind == WM_ARRAY ? reading : NULL;
}

/* Skips the search for NaN. Only fields that refuse NaN make it, so an array that was accepted before has none. */
static void mark_finite(wm_input_request *request, const wm_reference *reference)
{
    wm_reading *reading = wm_input_find_array(request, reference);
    if (reading)
        reading->is_finite = true;
}

static wm_status read_file(wm_decoder *d, const wm_reference *reference, wm_span file, wm_error *err)
{
    wm_content content;
    WM_TRY(wm_content_unpack(d, &reference->field, file, &content, err));
    if (content.bytes.size == 0)
        return wm_fail(err, WM_INVALID_INPUT, reference->field.name, "is an empty file");
    return wm_decode_content(d, &reference->field, content, reference->bare, err);
}

wm_status wm_input_read_file(wm_input_request *request, const wm_reference *reference, wm_span file, bool was_checked,
                             wm_error *err)
{
    wm_decoder *d = target_decoder(request);
    WM_TRY(wm_decoder_conclude(d, read_file(d, reference, file, err), err));
    if (was_checked)
        mark_finite(request, reference);
    return WM_OK;
}

/* As JSON, which keeps every name as it is; or as CSV for a field that has no columns to match. The options for reading
 * CSV are about the user's own files. A field that takes any columns needs no text. */
static wm_status read_table(wm_decoder *d, const wm_reference *reference, const wm_table *table, wm_error *err)
{
    if (reference->field.flags & WM_OTHER_COLUMNS)
        return wm_decode_table(d, &reference->field, table, reference->bare, err);
    wm_buffer text = {.meter = d->arena->meter};
    (reference->field.columns ? wm_table_write_json : wm_table_write_csv)(&text, table, d->body.interrupt);
    const size_t size = text.size;
    const char *bytes = wm_arena_adopt(d->arena, &text, err);
    if (!bytes)
        return WM_UNAVAILABLE;
    wm_decoder ours = *d;
    ours.body.header = WM_HEADER_PRESENT;
    ours.body.decimal = '.';
    return read_file(&ours, reference, (wm_span){bytes, size}, err);
}

/* No array of a result holds NaN, so none is searched for it. */
wm_status wm_input_read_output(wm_input_request *request, const wm_reference *reference, const wm_value *output,
                               wm_error *err)
{
    wm_decoder *d = target_decoder(request);
    if (output->kind == WM_TABLE)
        return wm_decoder_conclude(d, read_table(d, reference, &output->table, err), err);
    WM_TRY(wm_decoder_conclude(d, wm_decode_array(d, &reference->field, &output->array, reference->bare, err), err));
    mark_finite(request, reference);
    return WM_OK;
}

wm_status wm_input_accept(wm_input_request *request, wm_record *input, wm_cost *cost, wm_error *err)
{
    const wm_decoder *d = &request->decoder;
    WM_TRY(wm_renames_check_used(&request->renames, err));
    return wm_problem_accept(request->problem, &request->readings, input, cost, d->body.interrupt, d->arena, err);
}

wm_status wm_decode_input(const wm_problem *problem, wm_query query, wm_input_body body, wm_record *input,
                          wm_cost *cost, wm_arena *arena, wm_error *err)
{
    wm_input_request request;
    WM_TRY(wm_input_read(&request, problem, query, body, arena, err));
    if (request.references)
        return wm_fail(err, WM_NOT_FOUND, request.references->field.name, "is an href, and there is no store here");
    return wm_input_accept(&request, input, cost, err);
}
