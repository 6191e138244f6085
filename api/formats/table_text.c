#include "api/formats/table_text.h"

#include "api/formats/array_text.h"
#include "compute/core/number.h"
#include "compute/core/picture_routes.h"
#include "compute/core/words.h"

#include <cjson/cJSON.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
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

/* A table of places that is being written as GeoJSON. */
typedef struct {
    wm_buffer *out;
    const wm_table *table;
    const wm_column *lat, *lon;
    const wm_column *vehicle; /* NULL unless the table is a fleet's plan */
    wm_poller poller;
} geojson;

static void write_position(const geojson *g, size_t row)
{
    wm_buffer_text(g->out, "[");
    write_cell(g->out, g->lon, row, true);
    wm_buffer_text(g->out, ",");
    write_cell(g->out, g->lat, row, true);
    wm_buffer_text(g->out, "]");
}

static void write_point(const geojson *g, size_t row)
{
    wm_buffer_text(g->out, "\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"Point\",\"coordinates\":");
    write_position(g, row);
    wm_buffer_text(g->out, "},\"properties\":{");
    size_t written = 0;
    for (const wm_column *column = g->table->columns; column < g->table->columns + g->table->width; column++) {
        if (!g->vehicle && (column == g->lat || column == g->lon))
            continue;
        wm_buffer_append(g->out, ",", written++ > 0);
        write_json_text(g->out, column->name);
        wm_buffer_text(g->out, ":");
        write_cell(g->out, column, row, true);
    }
    wm_buffer_text(g->out, "}}");
}

/* Viewers that follow the simplestyle convention draw a line in the colour of its `stroke`. */
static void write_line(geojson *g, size_t first, size_t end, size_t route)
{
    wm_buffer_text(g->out, ",\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"LineString\",\"coordinates\":[");
    for (size_t row = first; row < end && may_continue(g->out, g->table, &g->poller); row++) {
        wm_buffer_append(g->out, ",", row > first);
        write_position(g, row);
    }
    wm_buffer_text(g->out, "]},\"properties\":{");
    if (g->vehicle) {
        const wm_colour colour = wm_route_colour(route);
        char stroke[24];
        snprintf(stroke, sizeof stroke, ",\"stroke\":\"#%02x%02x%02x\"", colour.red, colour.green, colour.blue);
        wm_buffer_text(g->out, "\"vehicle\":");
        write_cell(g->out, g->vehicle, first, true);
        wm_buffer_text(g->out, stroke);
    }
    wm_buffer_text(g->out, "}}");
}

static const char *vehicle_of(const geojson *g, size_t row)
{
    return g->vehicle ? g->vehicle->texts.items[wm_column_index(g->vehicle, row)] : "";
}

void wm_table_write_geojson(wm_buffer *out, const wm_table *table, wm_interrupt interrupt)
{
    const wm_column *vehicle = wm_table_column(table, "vehicle");
    geojson g = {out,
                 table,
                 wm_table_column(table, "lat"),
                 wm_table_column(table, "lon"),
                 vehicle && wm_column_is_text(vehicle) ? vehicle : NULL,
                 {interrupt}};
    wm_buffer_text(out, "{\"type\":\"FeatureCollection\",\"features\":[");
    for (size_t row = 0; row < table->rows && may_continue(out, table, &g.poller); row++) {
        wm_buffer_append(out, ",", row > 0);
        write_point(&g, row);
    }
    for (size_t first = 0, end = 0, route = 0; first < table->rows && !out->failed; first = end, route++) {
        while (end < table->rows && strcmp(vehicle_of(&g, end), vehicle_of(&g, first)) == 0)
            end++;
        if (end - first > 1)
            write_line(&g, first, end, route);
    }
    wm_buffer_text(out, "]}\n");
}
