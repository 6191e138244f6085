/* Finds each field's bytes in a request: in its query string, and in a JSON object, a form or one bare file. */
#include "api/decode.h"

#include "api/decode_value.h"
#include "api/formats/gzip.h"
#include "api/formats/multipart.h"
#include "api/images/image.h"
#include "api/options.h"
#include "api/tables/json_table.h"
#include "compute/core/group.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <string.h>

static const wm_field *visible_field(const wm_field *fields, const char *name)
{
    const wm_field *field = fields ? wm_fields_find(fields, name) : NULL;
    return field && !(field->flags & WM_HIDDEN) ? field : NULL;
}

/* `*field` is NULL if the request may give no field of that name, and no member of a group. */
static wm_status find_field(const wm_decoder *d, const char *name, const wm_field **field, wm_error *err)
{
    const wm_field *group = wm_group_of(d->fields, name);
    *field = visible_field(d->fields, name);
    if (!group || (group->flags & WM_HIDDEN))
        return WM_OK;
    wm_field *member;
    WM_TRY_ALLOC(d->arena, member, 1, err);
    *field = member;
    return wm_group_member_field(group, wm_span_of(name + strlen(group->name) + 1), member, d->arena, err);
}

static wm_status find_body_field(const wm_decoder *d, const char *name, const wm_field **field, wm_error *err)
{
    WM_TRY(find_field(d, name, field, err));
    if (*field)
        return WM_OK;
    if (visible_field(wm_run_option_fields, name))
        return wm_fail(err, WM_INVALID_INPUT, name, "is a job option; put it in the query string");
    wm_fields_refuse(d->fields, NULL, name, err);
    return WM_INVALID_INPUT;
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

/* The options that say how to read tables are for files, and not for a list in the query. */
wm_status wm_decoder_read_query(wm_decoder *whole, wm_query query, const wm_field *others, wm_error *err)
{
    const wm_field *fields = whole->fields;
    wm_arena *arena = whole->arena;
    wm_decoder d = {fields, whole->readings, arena, .body.header = WM_HEADER_ABSENT, .references = whole->references};
    for (size_t i = 0; i < query.count; i++) {
        const char *name = query.items[i].name;
        wm_span value = query.items[i].value;
        const wm_field *field = NULL;
        WM_TRY(find_field(&d, name, &field, err));
        if (!field && others && (visible_field(others, name) || wm_group_of(others, name)))
            continue;
        if (!field)
            return wm_fields_refuse(fields, others, name, err);
        if (field->kind != WM_TEXT && memchr(value.data, ' ', value.size))
            WM_TRY(restore_plus_signs(&value, arena, err));
        if (value.size > 0) /* a template's unset variable, as in `cursor=`, is a parameter left out */
            WM_TRY(wm_decode_content(&d, field, wm_content_of(field, value), false, err));
    }
    return WM_OK;
}

wm_status wm_decode_query(wm_query query, const wm_field *fields, const wm_field *others, wm_readings *readings,
                          wm_arena *arena, wm_error *err)
{
    return wm_decoder_read_query(&(wm_decoder){fields, readings, arena}, query, others, err);
}

static wm_status read_object(wm_decoder *d, wm_span body, wm_error *err)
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
        WM_TRY(wm_decode_json_value(d, field, &json, err));
    }
}

/* A JSON object is either the request's fields or a table for the main field. Fields are tried first, so that the usual
 * request is read only once. */
static wm_status read_fields_or_table(wm_decoder *d, wm_content body, wm_error *err)
{
    const wm_readings before = *d->readings;
    wm_reference *references_before = d->references ? *d->references : NULL;
    const wm_status status = read_object(d, body.bytes, err);
    if (status != WM_INVALID_INPUT || !wm_json_table_is_body(d->fields, wm_json_open(body.bytes, d->poller, d->arena)))
        return status;
    *d->readings = before;
    if (d->references)
        *d->references = references_before;
    return wm_decode_content(d, wm_fields_main(d->fields), body, true, err);
}

static wm_status read_parts(wm_decoder *d, wm_span body, const char *content_type, wm_error *err)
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
        wm_content content;
        WM_TRY(wm_content_unpack(d, field, part.content, &content, err));
        const bool has_cells = field->kind == WM_ARRAY || field->kind == WM_TABLE || field->kind == WM_GROUP;
        if (content.bytes.size == 0 && has_cells && !part.no_file_chosen)
            return wm_fail(err, WM_INVALID_INPUT, field->name, "is an empty file");
        if (content.bytes.size > 0) /* a form's blank input, or one with no file chosen, is a field left out */
            WM_TRY(wm_decode_content(d, field, content, false, err));
    }
}

/* What `curl -d name=value` sends. A model may begin with k=1 too, so there the name must be that of a field. */
static bool is_form(const wm_field *fields, const wm_field *main, wm_span text)
{
    wm_span name = {text.data, 0};
    while (name.size < text.size && (isalnum((unsigned char)text.data[name.size]) || text.data[name.size] == '_'))
        name.size++;
    if (name.size == 0 || !wm_span_starts(wm_span_from(text, name.size), "=") || !wm_is_one_line(text))
        return false;
    while (fields->name && !wm_span_is(name, fields->name))
        fields++;
    return fields->name || !main || !(main->flags & WM_LONG_TEXT);
}

/* `curl -d @file` strips line ends, which joins a column into one number, and each row's last cell to the next row's
 * first, and makes the rest of a model part of its first comment. No reader could tell, so such a body is not read. */
static wm_status check_line_ends(const wm_decoder *d, const wm_field *main, wm_content value, wm_error *err)
{
    double number = 0;
    if (wm_content_is_json(main, value) || !wm_is_one_line(value.bytes) ||
        !(d->body.from_curl || wm_word_number(value.text, &number)))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, main->name,
                   "the body has no line ends, which curl -d strips; send a file by --data-binary. If it really is one "
                   "line, end it with a newline, or send it as a JSON %s",
                   main->flags & WM_LONG_TEXT ? "object's member" : "list");
}

static wm_status read_whole(wm_decoder *d, wm_span bytes, wm_error *err)
{
    const wm_field *main = wm_fields_main(d->fields);
    const bool was_compressed = d->body.gzipped || wm_gzip_detect(bytes);
    wm_content value;
    WM_TRY(wm_content_unpack(d, main, bytes, &value, err));
    if (main && value.is_binary)
        return wm_decode_content(d, main, value, true, err);
    const wm_span text = value.text;
    if (text.size == 0)
        return WM_OK;
    if (is_form(d->fields, main, text))
        return wm_fail(err, WM_MALFORMED, NULL,
                       "the body is a URL-encoded form, from byte 0; send JSON, or with curl use -F in place of -d");
    if (text.data[0] == '{' || !main)
        return read_fields_or_table(d, value, err);
    if (!was_compressed && !wm_href_parse(text, &(wm_href){0}))
        WM_TRY(check_line_ends(d, main, value, err));
    return wm_decode_content(d, main, value, true, err);
}

wm_status wm_decoder_read_body(wm_decoder *d, wm_error *err)
{
    wm_span bytes = d->body.bytes;
    if (d->body.gzipped)
        WM_TRY(wm_gzip_inflate(&bytes, &d->inflation_room, d->poller, d->arena, err));
    if (wm_multipart_detect(d->body.content_type))
        return read_parts(d, bytes, d->body.content_type, err);
    return read_whole(d, bytes, err);
}

wm_status wm_decoder_conclude(const wm_decoder *d, wm_status status, wm_error *err)
{
    WM_TRY(wm_poll_status(d->poller, 0, err)); /* an interrupted reader may have taken the text to end early */
    if (status != WM_TOO_LARGE)
        return status;
    const wm_error cause = *err;
    if (*cause.field) /* an image, whose size is known without unpacking it */
        return wm_fail(err, status, cause.field, "%s; a request's files may unpack to %zu, the limit (--max-body)",
                       cause.detail + strlen(cause.field) + strlen(": "), d->body.most_bytes);
    return wm_fail(err, status, NULL, "the body inflates to more than %zu bytes, the limit (--max-body)",
                   d->body.most_bytes);
}

wm_status wm_decode_body(wm_input_body body, const wm_field *fields, wm_readings *readings, wm_arena *arena,
                         wm_error *err)
{
    wm_renames renames;
    WM_TRY(wm_renames_read(body.rename, &renames, err));
    wm_poller poller = {body.interrupt};
    wm_decoder d = {fields, readings, arena, body, body.most_bytes, &renames, &poller};
    WM_TRY(wm_decoder_conclude(&d, wm_decoder_read_body(&d, err), err));
    return wm_renames_check_used(&renames, err);
}

/* Every signature of a compressed file or an image has a byte that is not in printable ASCII, nor a tab or a line end.
 */
static bool is_plain_text(wm_span bytes)
{
    unsigned char others = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        const unsigned char c = (unsigned char)bytes.data[i];
        others |= (c > '~') | ((c < ' ') & (c != '\t') & (c != '\n') & (c != '\r'));
    }
    return !others;
}

bool wm_decode_may_inflate(wm_input_body body)
{
    const wm_span bytes = body.bytes;
    return body.gzipped ||
           (!is_plain_text(bytes) && (memmem(bytes.data, bytes.size, "\x1F\x8B", 2) ||
                                      memmem(bytes.data, bytes.size, "PK\3\4", 4) || wm_image_may_be_in(bytes)));
}

bool wm_decode_may_be_slow(const wm_problem *problem, wm_input_body body)
{
    return problem->prepare || wm_decode_may_inflate(body);
}
