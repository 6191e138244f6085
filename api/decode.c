#include "api/decode.h"

#include "api/formats/gzip.h"
#include "api/formats/json.h"
#include "api/formats/multipart.h"
#include "api/formats/npy.h"
#include "api/formats/tsplib.h"
#include "api/formats/unicode.h"
#include "api/formats/unsupported.h"
#include "api/formats/words.h"
#include "api/options.h"
#include "api/tables/csv.h"
#include "api/tables/esri.h"
#include "api/tables/json_table.h"
#include "compute/core/common.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct {
    const wm_field *fields;
    wm_readings *readings;
    wm_arena *arena;
    wm_reading implied; /* by a file, for a field that the request may override; its name is NULL if there is none */
    wm_input_body body;
    size_t inflation_room;
    wm_renames *renames; /* may be NULL */
    wm_poller *poller;   /* may be NULL */
} decoder;

/* The bytes of one value. Finding `text` takes a pass over any white space, so it is done once. */
typedef struct {
    wm_span bytes;
    wm_span text; /* without a byte order mark, or white space at either end */
} content;

static content content_of(wm_span bytes)
{
    return (content){bytes, wm_span_trim(wm_skip_mark(bytes))};
}

static wm_table_reader reader_for(const decoder *d, const wm_field *field, wm_reading *reading)
{
    return (wm_table_reader){field, d->body.header, d->body.decimal, d->renames, d->arena, reading, d->poller};
}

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
    wm_readings_add(d->readings, *reading);
    return WM_OK;
}

static wm_status read_json_value(decoder *d, const wm_field *field, wm_json *json, wm_reading *reading, wm_error *err)
{
    const wm_table_reader reader = reader_for(d, field, reading);
    return wm_json_table_detect(field, *json) ? wm_json_table_read(&reader, json, err)
                                              : wm_json_value(json, field, reading, err);
}

static wm_status read_json(decoder *d, const wm_field *field, wm_span text, wm_reading *reading, wm_error *err)
{
    wm_json json = wm_json_open(text, d->poller, d->arena);
    wm_status status = read_json_value(d, field, &json, reading, err);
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
    WM_TRY(wm_tsplib_read(text, field->name, d->poller, d->arena, &file, err));
    *reading = file.data;
    d->implied = file.implied;
    return WM_OK;
}

/* Text with a row on each line. */
static wm_status read_rows(decoder *d, const wm_field *field, content value, wm_reading *reading, wm_error *err)
{
    const wm_table_reader reader = reader_for(d, field, reading);
    const wm_span bytes = value.bytes, text = value.text;
    WM_TRY(wm_unsupported_refuse(field->name, text, err));
    if (memchr(bytes.data, '\0', WM_MIN(bytes.size, 4096)))
        return wm_fail(err, WM_MALFORMED, field->name, "is neither NPY nor text: it has a zero byte");
    return wm_esri_detect(text) ? wm_esri_read(&reader, bytes, err) : wm_csv_read(&reader, bytes, err);
}

/* Whether to read the text as JSON. A first quote or bracket is not enough, since CSV may begin with a quoted cell or
 * with a unit in brackets. */
static bool is_json(const wm_field *field, wm_span text)
{
    if (wm_span_starts(text, "{") || wm_span_is(text, "null"))
        return true;
    if (field->kind != WM_ARRAY || !wm_span_starts(text, "["))
        return wm_span_starts(text, "[") || (field->kind != WM_ARRAY && wm_span_starts(text, "\""));
    return text.size < 2 || !isalpha((unsigned char)text.data[1]) || text.data[text.size - 1] == ']';
}

static bool has_separator(wm_span text)
{
    return !wm_is_one_line(text) || memchr(text.data, ',', text.size) || memchr(text.data, ';', text.size) ||
           memchr(text.data, '\t', text.size);
}

/* Whether text such as 0,5 could be one number with a decimal comma as well as a list of two. */
static bool may_have_decimal_comma(wm_span text)
{
    double number = 0;
    wm_span after = text;
    const wm_span before = wm_span_split(&after, ',');
    for (size_t i = 0; i < before.size; i++)
        if (!isdigit((unsigned char)before.data[i]))
            return false;
    return after.size > 0 && isdigit((unsigned char)after.data[0]) && !memchr(after.data, '.', after.size) &&
           wm_word_number(after, &number);
}

/* Reads several numbers for a WM_LIST field. */
static wm_status read_list(decoder *d, const wm_field *field, content value, wm_reading *reading, wm_error *err)
{
    const wm_span text = value.text;
    const int shown = (int)WM_MIN(text.size, 40);
    wm_field list = *field;
    list.ranks = WM_RANK(1);
    if (may_have_decimal_comma(text))
        return wm_fail(err, WM_INVALID_INPUT, field->name,
                       "%.*s may be one number or two; use a decimal point, or for a list write [%.*s]", shown,
                       text.data, shown, text.data);
    return read_rows(d, &list, value, reading, err);
}

static wm_status read_text(decoder *d, const wm_field *field, content value, wm_reading *reading, wm_error *err)
{
    const wm_span text = value.text;
    double number = 0;
    bool boolean = false;
    const bool is_rename =
        field->kind == WM_TEXT && memchr(text.data, ':', text.size); /* a rename such as [lat]:lat is not JSON */
    if (is_json(field, text) && !is_rename)
        return read_json(d, field, value.bytes, reading, err);
    if (field->kind == WM_ARRAY) {
        const bool is_tsplib = (field->flags & WM_OWN_FORMAT) && wm_tsplib_detect(text);
        return is_tsplib ? read_tsplib(d, field, value.bytes, reading, err) : read_rows(d, field, value, reading, err);
    }
    if (field->kind == WM_BOOLEAN && wm_word_boolean(text, &boolean)) {
        reading->value = wm_boolean(boolean);
    } else if (field->kind != WM_TEXT && wm_word_number(text, &number) &&
               (isfinite(number) || !(field->flags & WM_NAMED))) {
        reading->value = wm_real(number);
    } else if ((field->flags & WM_LIST) && has_separator(text)) {
        return read_list(d, field, value, reading, err);
    } else if (memchr(text.data, '\0', text.size)) {
        return wm_fail(err, WM_INVALID_INPUT, field->name, "holds a zero byte");
    } else {
        reading->value = wm_text(wm_arena_text(d->arena, text, err));
        return reading->value.text ? WM_OK : WM_UNAVAILABLE;
    }
    return WM_OK;
}

/* Inflates a gzip file, and converts text to UTF-8. */
static wm_status inflate_and_transcode(decoder *d, const wm_field *field, wm_span *bytes, wm_error *err)
{
    if (wm_gzip_detect(*bytes))
        WM_TRY(wm_gzip_inflate(bytes, &d->inflation_room, d->poller, d->arena, err));
    if (wm_npy_detect(*bytes))
        return WM_OK;
    if (field && (field->kind == WM_ARRAY || (field->flags & WM_LIST)))
        WM_TRY(wm_unsupported_refuse(field->name, *bytes, err));
    return wm_unicode_to_utf8(bytes, d->poller, d->arena, err);
}

/* One field's value, from a part, a parameter or a whole body. The form is told from the bytes. */
static wm_status add_content(decoder *d, const wm_field *field, content value, bool bare, wm_error *err)
{
    wm_reading reading = {.name = field->name, .bare = bare};
    WM_TRY(wm_npy_detect(value.bytes) ? wm_npy_read(value.bytes, field, d->poller, d->arena, &reading, err)
                                      : read_text(d, field, value, &reading, err));
    return add(d, &reading, err);
}

/* In a query string a plus sign means a space, so 1e+5 arrives as "1e 5". */
static wm_status restore_plus_signs(wm_span *value, wm_arena *arena, wm_error *err)
{
    char *text = wm_arena_text(arena, *value, err);
    for (size_t i = 1; text && i < value->size; i++)
        if (text[i] == ' ' && i > 1 && strchr("eE", text[i - 1]) && strchr("0123456789.", text[i - 2]))
            text[i] = '+';
    value->data = text;
    return text ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_decode_query(wm_query query, const wm_field *fields, const wm_field *others, wm_readings *readings,
                          wm_arena *arena, wm_error *err)
{
    decoder d = {fields, readings, arena, .body.header = WM_HEADER_ABSENT};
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
            WM_TRY(add_content(&d, field, content_of(value), false, err));
    }
    return WM_OK;
}

static wm_status read_object(decoder *d, wm_span body, wm_error *err)
{
    wm_json json = wm_json_open(body, d->poller, d->arena);
    for (size_t count = 0;;) {
        wm_span member;
        const wm_field *field = NULL;
        WM_TRY(wm_json_member(&json, &count, &member, err));
        if (!member.data)
            return wm_json_close(&json, err);
        const char *name = wm_arena_text(d->arena, member, err);
        if (!name)
            return WM_UNAVAILABLE;
        WM_TRY(find_body_field(d, name, &field, err));
        wm_reading reading = {.name = field->name};
        WM_TRY(read_json_value(d, field, &json, &reading, err));
        WM_TRY(add(d, &reading, err));
    }
}

/* A JSON object is either the request's fields or a table for the main field. Fields are tried first, so that the usual
 * request is read only once. */
static wm_status read_fields_or_table(decoder *d, wm_span body, wm_error *err)
{
    const size_t before = d->readings->count;
    const wm_status status = read_object(d, body, err);
    if (status != WM_INVALID_INPUT || !wm_json_table_is_body(d->fields, wm_json_open(body, d->poller, d->arena)))
        return status;
    d->readings->count = before;
    return add_content(d, wm_fields_main(d->fields), content_of(body), true, err);
}

static wm_status read_parts(decoder *d, wm_span body, const char *content_type, wm_error *err)
{
    wm_multipart parts;
    WM_TRY(wm_multipart_open(&parts, body, content_type, d->poller, err));
    for (;;) {
        wm_multipart_part part;
        WM_TRY(wm_multipart_next(&parts, &part, err));
        if (!part.name.data)
            return WM_OK;
        const wm_field *field = NULL;
        const char *name = wm_arena_text(d->arena, part.name, err);
        if (!name)
            return WM_UNAVAILABLE;
        WM_TRY(find_body_field(d, name, &field, err));
        WM_TRY(inflate_and_transcode(d, field, &part.content, err));
        if (part.content.size == 0 && field->kind == WM_ARRAY && !part.no_file_chosen)
            return wm_fail(err, WM_INVALID_INPUT, field->name, "is an empty file");
        if (part.content.size > 0) /* a form's blank input, or one with no file chosen, is a field left out */
            WM_TRY(add_content(d, field, content_of(part.content), false, err));
    }
}

/* What `curl -d name=value` sends. */
static bool is_form(wm_span text)
{
    size_t size = 0;
    while (size < text.size && (isalnum((unsigned char)text.data[size]) || text.data[size] == '_'))
        size++;
    return size > 0 && wm_span_starts(wm_span_from(text, size), "=") && wm_is_one_line(text);
}

/* `curl -d @file` strips line ends, which joins a column into one number, and each row's last cell to the next row's
 * first. No reader could tell, so such a body is not read. */
static wm_status check_line_ends(const decoder *d, const wm_field *main, content value, wm_error *err)
{
    const wm_span text = value.text;
    double number = 0;
    if (wm_npy_detect(value.bytes) || is_json(main, text) || !wm_is_one_line(value.bytes) ||
        !(d->body.from_curl || wm_word_number(text, &number)))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, main->name,
                   "the body has no line ends, which curl -d strips; send a file by --data-binary. If it really is one "
                   "line, end it with a newline, or send it as a JSON list");
}

static wm_status read_whole(decoder *d, wm_span bytes, wm_error *err)
{
    const wm_field *main = wm_fields_main(d->fields);
    const bool was_compressed = d->body.gzipped || wm_gzip_detect(bytes);
    WM_TRY(inflate_and_transcode(d, main, &bytes, err));
    const content value = content_of(bytes);
    const wm_span text = value.text;
    if (text.size == 0)
        return WM_OK;
    if (is_form(text))
        return wm_fail(err, WM_MALFORMED, NULL,
                       "the body is a URL-encoded form, from byte 0; send JSON, or with curl use -F in place of -d");
    if (text.data[0] == '{' || !main)
        return read_fields_or_table(d, bytes, err);
    if (!was_compressed)
        WM_TRY(check_line_ends(d, main, value, err));
    return add_content(d, main, value, true, err);
}

static wm_status read_body(decoder *d, wm_error *err)
{
    wm_span bytes = d->body.bytes;
    if (d->body.gzipped)
        WM_TRY(wm_gzip_inflate(&bytes, &d->inflation_room, d->poller, d->arena, err));
    if (wm_multipart_detect(d->body.content_type))
        return read_parts(d, bytes, d->body.content_type, err);
    return read_whole(d, bytes, err);
}

wm_status wm_decode_body(wm_input_body body, const wm_field *fields, wm_readings *readings, wm_arena *arena,
                         wm_error *err)
{
    wm_renames renames;
    WM_TRY(wm_renames_read(body.rename, &renames, err));
    wm_poller poller = {body.interrupt};
    decoder d = {
        fields,           readings, arena, .body = body, .inflation_room = body.most_bytes, .renames = &renames,
        .poller = &poller};
    const wm_status status = read_body(&d, err);
    WM_TRY(wm_poll_status(&poller, 0, err)); /* an interrupted reader may have taken the text to end early */
    if (status == WM_TOO_LARGE)
        return wm_fail(err, status, NULL, "the body inflates to more than %zu bytes, the limit (--max-body)",
                       body.most_bytes);
    WM_TRY(status);
    WM_TRY(wm_renames_check_used(&renames, err));
    if (d.implied.name && !wm_readings_find(readings, d.implied.name))
        wm_readings_add(readings, d.implied);
    return WM_OK;
}

bool wm_decode_may_inflate(wm_input_body body)
{
    return body.gzipped || memmem(body.bytes.data, body.bytes.size, "\x1F\x8B", 2);
}

wm_status wm_decode_input(const wm_problem *problem, wm_query query, wm_input_body body, wm_record *input,
                          wm_cost *cost, wm_arena *arena, wm_error *err)
{
    wm_readings readings;
    readings.count = 0;
    WM_TRY(wm_decode_query(query, problem->inputs, wm_run_option_fields, &readings, arena, err));
    WM_TRY(wm_decode_body(body, problem->inputs, &readings, arena, err));
    return wm_problem_accept(problem, &readings, input, cost, arena, err);
}
