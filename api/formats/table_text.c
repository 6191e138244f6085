#include "api/formats/table_text.h"

#include "api/formats/array_text.h"
#include "compute/core/number.h"
#include "compute/core/words.h"

#include <cjson/cJSON.h>
#include <limits.h>
#include <math.h>
#include <string.h>

static void write_json_text(wm_buffer *out, const char *text)
{
    const size_t room = 6 * strlen(text) + 8; /* each byte may become \u00XX, and cJSON asks for 5 to spare */
    char *to = room <= INT_MAX ? wm_buffer_reserve(out, room) : NULL;
    cJSON item = {.type = cJSON_String, .valuestring = (char *)text};
    if (to && cJSON_PrintPreallocated(&item, to, (int)room, false))
        out->size += strlen(to);
    else
        out->failed = true;
}

static bool starts_formula(const char *text)
{
    return *text && strchr("=+-@\t\r", *text);
}

/* Semicolons and tabs are quoted too, since a spreadsheet in another locale splits at those. */
static void write_csv_text(wm_buffer *out, const char *text)
{
    const bool quoted = strpbrk(text, "\",;\t\r\n");
    wm_buffer_append(out, "\"", quoted);
    wm_buffer_append(out, "'", starts_formula(text));
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        wm_buffer_append(out, text, (size_t)(quote - text));
        wm_buffer_text(out, "\"\"");
    }
    wm_buffer_text(out, text);
    wm_buffer_append(out, "\"", quoted);
}

static void write_cell(wm_buffer *out, const wm_column *column, size_t row, bool json)
{
    const size_t index = wm_column_index(column, row);
    const bool is_text = wm_column_is_text(column);
    if (is_text ? !*column->texts.items[index] : !isfinite(wm_array_get(&column->numbers, index))) {
        wm_buffer_text(out, json ? "null" : "");
    } else if (is_text) {
        (json ? write_json_text : write_csv_text)(out, column->texts.items[index]);
    } else {
        char *to = wm_buffer_reserve(out, WM_NUMBER_BYTES + 1);
        if (to)
            out->size = (size_t)(wm_array_write_cell(to, &column->numbers, index, json) - out->data);
    }
}

/* Asked before each row. */
static bool may_continue(wm_buffer *out, const wm_table *table, wm_poller *poller)
{
    out->failed |= wm_poll(poller, 4 * table->width);
    return !out->failed;
}

void wm_table_write_json(wm_buffer *out, const wm_table *table, wm_interrupt interrupt)
{
    wm_poller poller = {interrupt};
    wm_buffer_text(out, "{");
    for (size_t i = 0; i < table->width; i++) {
        wm_buffer_append(out, ",", i > 0);
        write_json_text(out, table->columns[i].name);
        wm_buffer_text(out, ":[");
        for (size_t row = 0; row < table->rows && may_continue(out, table, &poller); row++) {
            wm_buffer_append(out, ",", row > 0);
            write_cell(out, &table->columns[i], row, true);
        }
        wm_buffer_text(out, "]");
    }
    wm_buffer_text(out, "}");
}

static bool is_ascii(const char *text)
{
    return text[wm_ascii_length(wm_span_of(text))] == '\0';
}

static bool is_all_ascii(const wm_table *table)
{
    for (const wm_column *column = table->columns; column < table->columns + table->width; column++) {
        if (!is_ascii(column->name))
            return false;
        for (size_t i = 0; i < column->texts.count; i++)
            if (!is_ascii(column->texts.items[i]))
                return false;
    }
    return true;
}

void wm_table_write_csv(wm_buffer *out, const wm_table *table, wm_interrupt interrupt)
{
    wm_poller poller = {interrupt};
    /* Without a byte order mark, Excel takes UTF-8 for the local code page. */
    wm_buffer_text(out, is_all_ascii(table) ? "" : "\xEF\xBB\xBF");
    for (size_t i = 0; i < table->width; i++) {
        wm_buffer_append(out, ",", i > 0);
        write_csv_text(out, table->columns[i].name);
    }
    wm_buffer_text(out, "\n");
    for (size_t row = 0; row < table->rows && may_continue(out, table, &poller); row++) {
        for (size_t i = 0; i < table->width; i++) {
            wm_buffer_append(out, ",", i > 0);
            write_cell(out, &table->columns[i], row, false);
        }
        wm_buffer_text(out, "\n");
    }
}

bool wm_table_has_places(const wm_table *table)
{
    return wm_table_column(table, "lat") && wm_table_column(table, "lon");
}

static void write_position(wm_buffer *out, const wm_column *lat, const wm_column *lon, size_t row)
{
    wm_buffer_text(out, "[");
    write_cell(out, lon, row, true);
    wm_buffer_text(out, ",");
    write_cell(out, lat, row, true);
    wm_buffer_text(out, "]");
}

void wm_table_write_geojson(wm_buffer *out, const wm_table *table, wm_interrupt interrupt)
{
    wm_poller poller = {interrupt};
    const wm_column *lat = wm_table_column(table, "lat"), *lon = wm_table_column(table, "lon");
    wm_buffer_text(out, "{\"type\":\"FeatureCollection\",\"features\":[");
    for (size_t row = 0; row < table->rows && may_continue(out, table, &poller); row++) {
        wm_buffer_append(out, ",", row > 0);
        wm_buffer_text(out, "\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"Point\",\"coordinates\":");
        write_position(out, lat, lon, row);
        wm_buffer_text(out, "},\"properties\":{");
        size_t written = 0;
        for (const wm_column *column = table->columns; column < table->columns + table->width; column++) {
            if (column == lat || column == lon)
                continue;
            wm_buffer_append(out, ",", written++ > 0);
            write_json_text(out, column->name);
            wm_buffer_text(out, ":");
            write_cell(out, column, row, true);
        }
        wm_buffer_text(out, "}}");
    }
    if (table->rows > 1) {
        wm_buffer_text(out, ",\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"LineString\",\"coordinates\":[");
        for (size_t row = 0; row < table->rows && may_continue(out, table, &poller); row++) {
            wm_buffer_append(out, ",", row > 0);
            write_position(out, lat, lon, row);
        }
        wm_buffer_text(out, "]},\"properties\":{}}");
    }
    wm_buffer_text(out, "]}\n");
}
