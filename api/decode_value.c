#include "api/decode_value.h"

#include "api/formats/gzip.h"
#include "api/formats/npy.h"
#include "api/formats/npz.h"
#include "api/formats/unicode.h"
#include "api/formats/unsupported.h"
#include "api/images/image.h"
#include "api/tables/csv.h"
#include "api/tables/esri.h"
#include "api/tables/json_table.h"
#include "api/tables/npz_table.h"
#include "api/tables/other_columns.h"
#include "compute/core/common.h"
#include "compute/core/group.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The field's own reader that recognises the content, or NULL. */
static const wm_reader *own_reader(const wm_field *field, wm_content content)
{
    for (const wm_reader *const *reader = field ? field->readers : NULL; reader && *reader; reader++)
        if ((*reader)->is_binary == content.is_binary && (*reader)->recognises(content.text))
            return *reader;
    return NULL;
}

/* Whether text for the field is a file with a row on each line. */
static bool takes_rows(const wm_field *field)
{
    return field->kind == WM_ARRAY || field->kind == WM_TABLE;
}

/* The format, if the bytes are an image and the field takes one. */
static const wm_image_format *image_format(const wm_field *field, wm_span bytes)
{
    return field && wm_image_suits(field) ? wm_image_format_of(bytes) : NULL;
}

static bool is_binary(const wm_field *field, wm_span bytes)
{
    if (field && field->kind == WM_GROUP)
        return wm_npz_detect(bytes);
    if (field && (field->flags & WM_OTHER_COLUMNS) && wm_npz_detect(bytes))
        return true;
    return wm_npy_detect(bytes) || image_format(field, bytes) ||
           own_reader(field, (wm_content){bytes, bytes, .is_binary = true});
}

wm_content wm_content_of(const wm_field *field, wm_span bytes)
{
    const bool binary = is_binary(field, bytes);
    return (wm_content){bytes, binary ? bytes : wm_span_trim(wm_skip_mark(bytes)), binary};
}

wm_status wm_content_unpack(wm_decoder *d, const wm_field *field, wm_span bytes, wm_content *content, wm_error *err)
{
    if (wm_gzip_detect(bytes))
        WM_TRY(wm_gzip_inflate(&bytes, &d->inflation_room, d->poller, d->arena, err));
    if (!is_binary(field, bytes)) {
        if (field && (takes_rows(field) || (field->flags & (WM_LIST | WM_LONG_TEXT))))
            WM_TRY(wm_unsupported_refuse(field, bytes, err));
        WM_TRY(wm_unicode_to_utf8(&bytes, d->poller, d->arena, err));
    }
    *content = wm_content_of(field, bytes);
    return WM_OK;
}

static wm_table_reader table_reader(const wm_decoder *d, const wm_field *field, wm_reading *reading)
{
    return (wm_table_reader){field, d->body.header, d->body.decimal, d->renames, d->arena, reading, d->poller};
}

static bool is_given(const wm_decoder *d, const char *name)
{
    for (const wm_reference *other = d->references ? *d->references : NULL; other; other = other->next)
        if (strcmp(other->field.name, name) == 0)
            return true;
    return wm_readings_find(d->readings, name) != NULL;
}

/* Sets `*taken` if the text is an href, which then stands for the field. */
static wm_status take_href(wm_decoder *d, const wm_field *field, wm_span text, bool bare, bool *taken, wm_error *err)
{
    wm_href href;
    *taken = d->references && wm_href_suits(field) && wm_href_parse(text, &href);
    if (!*taken)
        return d->references && wm_href_suits(field) ? wm_href_refuse_url(field, text, err) : WM_OK;
    if (is_given(d, field->name))
        return wm_fail(err, WM_INVALID_INPUT, field->name, "is given twice");
    wm_reference *reference;
    WM_TRY_ALLOC(d->arena, reference, 1, err);
    *reference = (wm_reference){*field, href, bare, *d->references};
    *d->references = reference;
    return WM_OK;
}

/* The same for the next value of a JSON text, which it passes over if so. */
static wm_status take_json_href(wm_decoder *d, const wm_field *field, wm_json *json, bool *taken, wm_error *err)
{
    wm_json ahead = *json;
    wm_span text;
    *taken = false;
    if (!d->references || !wm_href_suits(field) || wm_json_peek(&ahead) != '"')
        return WM_OK;
    const wm_status status = wm_json_string(&ahead, &text, err);
    if (status != WM_OK) /* the field's own reader takes longer strings, and says what else is wrong */
        return status == WM_UNAVAILABLE ? status : WM_OK;
    WM_TRY(take_href(d, field, text, false, taken, err));
    *json = *taken ? ahead : *json;
    return WM_OK;
}

static wm_status add(wm_decoder *d, const wm_reading *reading, wm_error *err)
{
    if (reading->value.kind == WM_ABSENT)
        return WM_OK;
    const wm_field *group = wm_group_of(d->fields, reading->name);
    if (group)
        return wm_group_add_reading(group, d->readings, *reading, d->arena, err);
    if (is_given(d, reading->name))
        return wm_fail(err, WM_INVALID_INPUT, reading->name, "is given twice");
    return wm_readings_add(d->readings, *reading, d->arena, err);
}

static wm_status refuse_group(const wm_field *group, wm_error *err)
{
    return wm_fail(err, WM_INVALID_INPUT, group->name,
                   "must be a JSON object of arrays or an NPZ file; send one array as %s.NAME", group->name);
}

static wm_status read_json_value(wm_decoder *d, const wm_field *field, wm_json *json, wm_reading *reading,
                                 wm_error *err)
{
    const wm_table_reader reader = table_reader(d, field, reading);
    bool is_href = false;
    WM_TRY(take_json_href(d, field, json, &is_href, err));
    if (is_href)
        return WM_OK;
    return wm_json_table_detect(field, *json) ? wm_json_table_read(&reader, json, err)
                                              : wm_json_value(json, field, reading, err);
}

/* Adds each member of a JSON object to the group. */
static wm_status add_json_members(wm_decoder *d, const wm_field *group, wm_json *json, wm_error *err)
{
    bool is_href = false;
    WM_TRY(take_json_href(d, group, json, &is_href, err));
    if (is_href)
        return WM_OK;
    if (wm_json_peek(json) == 'n') /* null */
        return wm_json_skip(json, NULL, err);
    if (wm_json_peek(json) != '{')
        return refuse_group(group, err);
    for (size_t count = 0;;) {
        wm_span name;
        wm_field field;
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            return WM_OK;
        WM_TRY(wm_group_member_field(group, name, &field, d->arena, err));
        wm_reading reading = {.name = field.name};
        WM_TRY(read_json_value(d, &field, json, &reading, err));
        WM_TRY(add(d, &reading, err));
    }
}

static wm_status add_npz_members(wm_decoder *d, const wm_field *group, wm_span file, wm_error *err)
{
    wm_npz npz;
    WM_TRY(wm_npz_open(&npz, file, group->name, err));
    for (;;) {
        wm_npz_member member;
        wm_field field;
        WM_TRY(wm_npz_next(&npz, &member, &d->inflation_room, d->poller, d->arena, err));
        if (!member.name.data)
            return WM_OK;
        WM_TRY(wm_group_member_field(group, member.name, &field, d->arena, err));
        wm_reading reading = {.name = field.name};
        WM_TRY(wm_npy_read(member.npy, &field, d->poller, d->arena, &reading, err));
        WM_TRY(add(d, &reading, err));
    }
}

wm_status wm_decode_json_value(wm_decoder *d, const wm_field *field, wm_json *json, wm_error *err)
{
    if (field->kind == WM_GROUP)
        return add_json_members(d, field, json, err);
    wm_reading reading = {.name = field->name};
    WM_TRY(read_json_value(d, field, json, &reading, err));
    return add(d, &reading, err);
}

static wm_status read_json(wm_decoder *d, const wm_field *field, wm_span text, wm_reading *reading, wm_error *err)
{
    wm_json json = wm_json_open(text, d->poller, d->arena);
    wm_status status = field->kind == WM_GROUP ? add_json_members(d, field, &json, err)
                                               : read_json_value(d, field, &json, reading, err);
    if (status == WM_OK)
        status = wm_json_close(&json, err);
    if (status == WM_MALFORMED) {
        const wm_error inner = *err;
        wm_error_set(err, status, field->name, "%s", inner.detail);
    }
    return status;
}

/* Text with a row on each line. */
static wm_status read_rows(wm_decoder *d, const wm_field *field, wm_content value, wm_reading *reading, wm_error *err)
{
    const wm_table_reader reader = table_reader(d, field, reading);
    const wm_span bytes = value.bytes, text = value.text;
    WM_TRY(wm_unsupported_refuse(field, text, err));
    if (memchr(bytes.data, '\0', WM_MIN(bytes.size, 4096)))
        return wm_fail(err, WM_MALFORMED, field->name, "is neither NPY nor text: it has a zero byte");
    return field->kind != WM_TABLE && wm_esri_detect(text) ? wm_esri_read(&reader, bytes, err)
                                                           : wm_csv_read(&reader, bytes, err);
}

/* A first quote or bracket is not enough, since CSV may begin with a quoted cell or with a unit in brackets. */
bool wm_content_is_json(const wm_field *field, wm_content content)
{
    const wm_span text = content.text;
    if (field->flags & WM_LONG_TEXT)
        return false;
    if (wm_span_starts(text, "{") || wm_span_is(text, "null"))
        return true;
    if (!takes_rows(field) || !wm_span_starts(text, "["))
        return wm_span_starts(text, "[") || (!takes_rows(field) && wm_span_starts(text, "\""));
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

static wm_status read_in_brackets(wm_decoder *d, const wm_field *field, wm_span text, wm_reading *reading,
                                  wm_error *err)
{
    char *list;
    WM_TRY_ALLOC(d->arena, list, text.size + 2, err);
    list[0] = '[';
    memcpy(list + 1, text.data, text.size);
    list[text.size + 1] = ']';
    return read_json(d, field, (wm_span){list, text.size + 2}, reading, err);
}

/* Reads several numbers for a WM_LIST field. Between whole numbers a comma is never a decimal mark. */
static wm_status read_list(wm_decoder *d, const wm_field *field, wm_content value, wm_reading *reading, wm_error *err)
{
    const wm_span text = value.text;
    const int shown = (int)WM_MIN(text.size, 40);
    wm_field list = *field;
    list.ranks = WM_RANK(1);
    if (may_have_decimal_comma(text) && field->dtype == WM_INT64)
        return read_in_brackets(d, field, text, reading, err);
    if (may_have_decimal_comma(text))
        return wm_fail(err, WM_INVALID_INPUT, field->name,
                       "%.*s may be one number or two; use a decimal point, or for a list write [%.*s]", shown,
                       text.data, shown, text.data);
    return read_rows(d, &list, value, reading, err);
}

static wm_status keep_text(const wm_decoder *d, wm_span text, wm_reading *reading, wm_error *err)
{
    if (memchr(text.data, '\0', text.size))
        return wm_fail(err, WM_INVALID_INPUT, reading->name, "holds a zero byte");
    reading->value = wm_text(wm_arena_text(d->arena, text, err));
    return reading->value.text ? WM_OK : WM_UNAVAILABLE;
}

static wm_status read_text(wm_decoder *d, const wm_field *field, wm_content value, wm_reading *reading, wm_error *err)
{
    const wm_span text = value.text;
    double number = 0;
    bool boolean = false;
    const bool is_rename =
        field->kind == WM_TEXT && memchr(text.data, ':', text.size); /* a rename such as [lat]:lat is not JSON */
    if (wm_content_is_json(field, value) && !is_rename)
        return read_json(d, field, value.bytes, reading, err);
    if (takes_rows(field) && !((field->flags & WM_OR_NUMBER) && wm_word_number(text, &number)))
        return read_rows(d, field, value, reading, err);
    if (field->kind == WM_GROUP)
        return refuse_group(field, err);
    if (field->flags & WM_LONG_TEXT) /* not trimmed, so that messages count its lines rightly */
        return keep_text(d, value.bytes, reading, err);
    if (field->kind == WM_BOOLEAN && wm_word_boolean(text, &boolean)) {
        reading->value = wm_boolean(boolean);
    } else if (field->kind != WM_TEXT && wm_word_number(text, &number) &&
               (isfinite(number) || !(field->flags & WM_NAMED))) {
        reading->value = wm_real(number);
    } else if ((field->flags & WM_LIST) && has_separator(text)) {
        return read_list(d, field, value, reading, err);
    } else {
        return keep_text(d, text, reading, err);
    }
    return WM_OK;
}

static wm_status read_binary_table(wm_decoder *d, const wm_field *field, wm_span file, wm_reading *reading,
                                   wm_error *err)
{
    const wm_table_reader reader = table_reader(d, field, reading);
    if (wm_npz_detect(file))
        return wm_npz_table_read(&reader, file, &d->inflation_room, err);
    return wm_table_refuse(&reader, err, "is an NPY array, not a table with named columns; send CSV with a header%s",
                           field->flags & WM_OTHER_COLUMNS ? ", or an NPZ file with a vector for each column" : "");
}

wm_status wm_decode_content(wm_decoder *d, const wm_field *field, wm_content content, bool bare, wm_error *err)
{
    wm_reading reading = {.name = field->name, .bare = bare};
    bool is_href = false;
    WM_TRY(take_href(d, field, content.text, bare, &is_href, err));
    if (is_href)
        return WM_OK;
    const wm_reader *own = own_reader(field, content);
    const wm_image_format *image = image_format(field, content.bytes);
    if (field->flags & WM_VERBATIM)
        WM_TRY(keep_text(d, content.bytes, &reading, err));
    else if (own)
        WM_TRY(own->read(own->is_binary ? content.bytes : wm_skip_mark(content.bytes), &reading, d->poller, d->arena,
                         err));
    else if (image)
        WM_TRY(image->read(&(wm_image_reader){field, &d->inflation_room, d->arena, &reading, d->poller}, content.bytes,
                           err));
    else if (content.is_binary && field->kind == WM_GROUP)
        WM_TRY(add_npz_members(d, field, content.bytes, err));
    else if (content.is_binary && field->kind == WM_TABLE)
        WM_TRY(read_binary_table(d, field, content.bytes, &reading, err));
    else if (content.is_binary)
        WM_TRY(wm_npy_read(content.bytes, field, d->poller, d->arena, &reading, err));
    else
        WM_TRY(read_text(d, field, content, &reading, err));
    return add(d, &reading, err);
}

wm_status wm_decode_array(wm_decoder *d, const wm_field *field, const wm_array *array, bool bare, wm_error *err)
{
    wm_reading reading = {.name = field->name, .bare = bare};
    const wm_npy_header header = wm_npy_header_of(array);
    const wm_span cells = {array->data, wm_array_bytes(array)};
    wm_npy_layout layout;
    if (field->kind == WM_GROUP)
        return refuse_group(field, err);
    WM_TRY(wm_npy_describe((wm_span){header.bytes, header.size}, header.size + cells.size, field->name, &layout, err));
    WM_TRY(wm_npy_convert(layout, cells, field, d->poller, d->arena, &reading, err));
    return add(d, &reading, err);
}

wm_status wm_decode_table(wm_decoder *d, const wm_field *field, const wm_table *table, bool bare, wm_error *err)
{
    wm_reading reading = {.name = field->name, .bare = bare};
    const wm_table_reader reader = table_reader(d, field, &reading);
    WM_TRY(wm_other_columns_take(&reader, table, err));
    return add(d, &reading, err);
}
