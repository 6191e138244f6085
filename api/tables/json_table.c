#include "api/tables/json_table.h"

#include "api/tables/geojson.h"
#include "api/tables/header_name.h"
#include "api/tables/json_rows.h"
#include "api/tables/router_reply.h"

#include <string.h>

bool wm_json_table_detect(const wm_field *field, wm_json json)
{
    const char first = wm_json_peek(&json);
    if ((field->kind != WM_TABLE && (field->kind != WM_ARRAY || !field->columns)) || (first != '[' && first != '{'))
        return false;
    json.at++;
    if (first == '[' && wm_json_peek(&json) != '{')
        return false;
    json.at += first == '[';
    return wm_json_peek(&json) != '}'; /* R writes a missing value as {} */
}

/* What the names of an object's members show. */
typedef struct {
    bool is_geojson, is_router_reply;
    bool has_field;  /* other than one that a router's reply or GeoJSON has too */
    bool has_column; /* a list that is named as one of the table's columns */
} members;

static bool names_column(const wm_field *columns, wm_span name)
{
    const wm_header_name header = wm_header_name_of(name);
    while (columns->name && wm_header_name_fit(&header, columns) == 0)
        columns++;
    return columns->name;
}

/* Whatever is wrong with the JSON is left for its reader to find. `fields` may be NULL. */
static members scan_members(const wm_field *fields, const wm_field *table, wm_json json)
{
    members seen = {0};
    wm_error ignored;
    wm_span name, value;
    for (size_t count = 0; wm_json_member(&json, &count, &name, &ignored) == WM_OK && name.data;) {
        const char first = wm_json_peek(&json);
        for (const wm_field *field = fields; field && field->name; field++)
            seen.has_field |= wm_span_is(name, field->name) && !wm_router_reply_has(name) &&
                              !(seen.is_geojson && wm_span_is(name, "coordinates"));
        seen.has_column |= names_column(table->columns, name) && first == '[';
        seen.is_router_reply |=
            (table->flags & WM_MATRIX) && wm_router_reply_has(name) && !wm_span_is(name, "distances");
        if (seen.has_field || wm_json_skip(&json, &value, &ignored) != WM_OK)
            break;
        seen.is_geojson |= wm_span_is(name, "type") && wm_geojson_is_type(value);
    }
    return seen;
}

bool wm_json_table_is_body(const wm_field *fields, wm_json json)
{
    const wm_field *main = wm_fields_main(fields);
    if (!main || !main->columns)
        return false;
    const members seen = scan_members(fields, main, json);
    return !seen.has_field && (seen.is_geojson || seen.is_router_reply || seen.has_column);
}

static wm_status gather_objects(wm_json_rows *records, wm_json *json, wm_error *err)
{
    for (size_t count = 0;; records->rows++) {
        bool more = false;
        WM_TRY(wm_json_item(json, &count, &more, err));
        if (!more)
            return WM_OK;
        if (wm_json_peek(json) != '{' && json->at < json->end)
            return wm_table_refuse(records->reader, err, "row %zu is not an object, as those before it are", count);
        WM_TRY(wm_json_rows_take_object(records, json, records->rows, err));
    }
}

static wm_status gather_column(wm_json_rows *records, wm_json *json, size_t column, size_t *count, wm_error *err)
{
    for (*count = 0;;) {
        bool more = false;
        WM_TRY(wm_json_item(json, count, &more, err));
        if (!more)
            return WM_OK;
        WM_TRY(wm_json_rows_take(records, json, *count - 1, column, err));
    }
}

static wm_status gather_lists(wm_json_rows *records, wm_json *json, wm_error *err)
{
    wm_span first_list = {0};
    for (size_t count = 0;;) {
        wm_span name;
        size_t column = 0, rows = 0;
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            break;
        WM_TRY(wm_json_rows_column(records, name, &column, err));
        if (wm_json_peek(json) != '[') {
            WM_TRY(wm_json_rows_take(records, json, WM_EVERY_ROW, column, err));
            continue;
        }
        WM_TRY(gather_column(records, json, column, &rows, err));
        if (first_list.data && rows != records->rows)
            return wm_table_refuse(records->reader, err, "the column %.*s has %zu values, but %.*s has %zu",
                                   WM_QUOTE(name), rows, WM_QUOTE(first_list), records->rows);
        first_list = first_list.data ? first_list : name;
        records->rows = rows;
    }
    records->rows = first_list.data ? records->rows : 1;
    return WM_OK;
}

wm_status wm_json_table_read(const wm_table_reader *reader, wm_json *json, wm_error *err)
{
    const bool is_object = wm_json_peek(json) == '{';
    const bool may_be_special = is_object && !(reader->field->flags & WM_OTHER_COLUMNS);
    const members seen = may_be_special ? scan_members(NULL, reader->field, *json) : (members){0};
    if (seen.is_geojson)
        return wm_geojson_read(reader, json, err);
    if (seen.is_router_reply && !seen.has_column)
        return wm_router_reply_read(reader, json, err);
    wm_json_rows records = wm_json_rows_open(reader, "row");
    return wm_json_rows_close(&records, (is_object ? gather_lists : gather_objects)(&records, json, err), err);
}
