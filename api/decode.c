#include "api/decode.h"

#include "api/formats/json.h"
#include "api/formats/multipart.h"
#include "api/formats/npy.h"
#include "api/formats/tsplib.h"
#include "api/formats/words.h"
#include "api/options.h"

#include <string.h>

typedef struct {
    const wm_field *fields;
    wm_readings *readings;
    wm_arena *arena;
    const char *file_metric; /* a TSPLIB file's, which the request may override */
} decoder;

static const wm_field *visible_field(const wm_field *fields, const char *name)
{
    const wm_field *field = fields ? wm_fields_find(fields, name) : NULL;
    return field && !(field->flags & WM_HIDDEN) ? field : NULL;
}

static wm_status find_body_field(const decoder *d, const char *name, const wm_field **field, wm_error *err)
{
    *field = visible_field(d->fields, name);
    if (*field)
        return WM_OK;
    if (visible_field(wm_run_option_fields, name))
        return wm_fail(err, WM_INVALID_INPUT, name, "is a job option; put it in the query string");
    wm_fields_refuse(d->fields, NULL, name, err);
    return WM_INVALID_INPUT;
}

static wm_status add(decoder *d, const wm_reading *reading, wm_error *err)
{
    if (reading->value.kind == WM_ABSENT)
        return WM_OK;
    if (wm_readings_find(d->readings, reading->name))
        return wm_fail(err, WM_INVALID_INPUT, reading->name, "is given twice");
    d->readings->items[d->readings->count++] = *reading;
    return WM_OK;
}

static wm_status read_json(decoder *d, const wm_field *field, wm_span text, wm_reading *reading, wm_error *err)
{
    wm_json json = wm_json_open(text, d->arena);
    wm_status status = wm_json_value(&json, field, reading, err);
    if (status == WM_OK)
        status = wm_json_close(&json, err);
    if (status == WM_MALFORMED) {
        const wm_error inner = *err;
        wm_error_set(err, status, field->name, "%s", inner.detail);
    }
    return status;
}

static wm_status read_tsplib(decoder *d, const wm_field *field, wm_span text, wm_reading *reading, wm_error *err)
{
    wm_tsplib file = {0};
    WM_TRY(wm_tsplib_read(text, field->name, d->arena, &file, err));
    *reading = (wm_reading){.name = file.metric ? "coordinates" : "distances", .value = wm_array_value(file.array)};
    d->file_metric = file.metric;
    return WM_OK;
}

static wm_status refuse_file(const wm_field *field, wm_span text, wm_error *err)
{
    if (memchr(text.data, '=', text.size < 32 ? text.size : 32))
        return wm_fail(err, WM_MALFORMED, NULL,
                       "the body is a URL-encoded form, from byte 0; send JSON, or with curl use -F in place of -d");
    return wm_fail(err, WM_MALFORMED, field->name, "is not JSON%s NPY, from byte 0 ('%.*s'); CSV is not supported yet",
                   field->flags & WM_TSPLIB ? ", TSPLIB or" : " or", (int)(text.size < 16 ? text.size : 16), text.data);
}

/* One field's value, from a part, a parameter or a whole body. The form is told from the bytes. */
static wm_status read_content(decoder *d, const wm_field *field, wm_span bytes, wm_reading *reading, wm_error *err)
{
    if (wm_npy_detect(bytes))
        return wm_npy_read(bytes, field->name, d->arena, reading, err);
    const wm_span text = wm_span_trim(wm_skip_mark(bytes));
    double number = 0;
    bool boolean = false;
    if (wm_span_starts(text, "[") || wm_span_starts(text, "{") || wm_span_starts(text, "\"") ||
        wm_span_is(text, "null"))
        return read_json(d, field, bytes, reading, err);
    if (field->kind == WM_BOOLEAN && wm_word_boolean(text, &boolean)) {
        reading->value = wm_boolean(boolean);
    } else if (field->kind != WM_TEXT && wm_word_number(text, &number)) {
        reading->value = wm_real(number);
    } else if (field->kind == WM_ARRAY) {
        const bool is_tsplib = (field->flags & WM_TSPLIB) && wm_tsplib_detect(text);
        return is_tsplib ? read_tsplib(d, field, bytes, reading, err) : refuse_file(field, text, err);
    } else if (memchr(text.data, '\0', text.size)) {
        return wm_fail(err, WM_INVALID_INPUT, field->name, "holds a zero byte");
    } else {
        reading->value = wm_text(wm_arena_text(d->arena, text, err));
        return reading->value.text ? WM_OK : WM_UNAVAILABLE;
    }
    return WM_OK;
}

static wm_status add_content(decoder *d, const wm_field *field, wm_span bytes, bool bare, wm_error *err)
{
    wm_reading reading = {.name = field->name, .bare = bare};
    WM_TRY(read_content(d, field, bytes, &reading, err));
    return add(d, &reading, err);
}

/* In a query string a plus sign means a space, so 1e+5 arrives as "1e 5". */
static wm_status restore_plus_signs(wm_span *value, wm_arena *arena, wm_error *err)
{
    char *text = wm_arena_text(arena, *value, err);
    for (size_t i = 1; text && i < value->size; i++)
        if (text[i] == ' ' && (text[i - 1] == 'e' || text[i - 1] == 'E'))
            text[i] = '+';
    value->data = text;
    return text ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_decode_query(wm_query query, const wm_field *fields, const wm_field *others, wm_readings *readings,
                          wm_arena *arena, wm_error *err)
{
    decoder d = {fields, readings, arena, NULL};
    for (size_t i = 0; i < query.count; i++) {
        const char *name = query.items[i].name;
        wm_span value = query.items[i].value;
        const wm_field *field = visible_field(fields, name);
        if (!field && visible_field(others, name))
            continue;
        if (!field)
            return wm_fields_refuse(fields, others, name, err);
        if (field->kind != WM_TEXT && memchr(value.data, ' ', value.size))
            WM_TRY(restore_plus_signs(&value, arena, err));
        if (value.size > 0) /* a template's unset variable, as in `cursor=`, is a parameter left out */
            WM_TRY(add_content(&d, field, value, false, err));
    }
    return WM_OK;
}

static wm_status read_object(decoder *d, wm_span body, wm_error *err)
{
    wm_json json = wm_json_open(body, d->arena);
    for (;;) {
        const char *name = NULL;
        const wm_field *field = NULL;
        WM_TRY(wm_json_member(&json, &name, err));
        if (!name)
            return wm_json_close(&json, err);
        WM_TRY(find_body_field(d, name, &field, err));
        wm_reading reading = {.name = field->name};
        WM_TRY(wm_json_value(&json, field, &reading, err));
        WM_TRY(add(d, &reading, err));
    }
}

static wm_status read_parts(decoder *d, wm_span body, const char *content_type, wm_error *err)
{
    wm_multipart parts;
    WM_TRY(wm_multipart_open(&parts, body, content_type, err));
    for (;;) {
        wm_part part;
        WM_TRY(wm_multipart_next(&parts, &part, err));
        if (!part.name.data)
            return WM_OK;
        const wm_field *field = NULL;
        const char *name = wm_arena_text(d->arena, part.name, err);
        if (!name)
            return WM_UNAVAILABLE;
        WM_TRY(find_body_field(d, name, &field, err));
        if (part.content.size == 0 && field->kind == WM_ARRAY)
            return wm_fail(err, WM_INVALID_INPUT, field->name, "is an empty file");
        if (part.content.size > 0) /* a form's blank input is a field left out */
            WM_TRY(add_content(d, field, part.content, false, err));
    }
}

wm_status wm_decode_body(wm_span body, const char *content_type, const wm_field *fields, wm_readings *readings,
                         wm_arena *arena, wm_error *err)
{
    decoder d = {fields, readings, arena, NULL};
    const wm_span text = wm_span_trim(wm_skip_mark(body));
    const wm_field *main = wm_fields_main(fields);
    if (wm_multipart_detect(content_type))
        WM_TRY(read_parts(&d, body, content_type, err));
    else if (text.size > 0 && (text.data[0] == '{' || !main))
        WM_TRY(read_object(&d, body, err));
    else if (text.size > 0)
        WM_TRY(add_content(&d, main, body, true, err));

    if (d.file_metric && !wm_readings_find(readings, "metric"))
        return add(&d, &(wm_reading){.name = "metric", .value = wm_text(d.file_metric)}, err);
    return WM_OK;
}
