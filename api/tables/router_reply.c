#include "api/tables/router_reply.h"

#include <string.h>

enum { DURATIONS, DISTANCES, SOURCES, DESTINATIONS, CODE, METADATA, MEMBER_COUNT };

static const char *const members[MEMBER_COUNT] = {"durations",    "distances", "sources",
                                                  "destinations", "code",      "metadata"};

static size_t index_of(wm_span name)
{
    size_t index = 0;
    while (index < MEMBER_COUNT && !wm_span_is(name, members[index]))
        index++;
    return index;
}

bool wm_router_reply_has(wm_span name)
{
    return index_of(name) < MEMBER_COUNT;
}

/* Adds a waypoint's latitude and longitude, if it has them. */
static wm_status gather_waypoint(wm_json *json, wm_buffer *locations, wm_error *err)
{
    static const wm_field location = {"location", .kind = WM_ARRAY};
    if (wm_json_peek(json) != '{')
        return wm_json_skip(json, NULL, err);
    for (size_t count = 0;;) {
        wm_span name;
        wm_reading position = {0};
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            return WM_OK;
        WM_TRY(wm_span_is(name, "location") ? wm_json_value(json, &location, &position, err)
                                            : wm_json_skip(json, NULL, err));
        const wm_array *lon_lat = &position.value.array;
        if (position.value.kind == WM_ARRAY && wm_array_count(lon_lat) == 2)
            wm_buffer_append(locations, (double[]){wm_array_get(lon_lat, 1), wm_array_get(lon_lat, 0)},
                             2 * sizeof(double));
    }
}

static wm_status read_locations(wm_json list, wm_array *array, wm_error *err)
{
    *array = (wm_array){0};
    if (!list.at)
        return WM_OK;
    wm_buffer locations = {.meter = list.arena->meter};
    wm_status status = WM_OK;
    bool more = true;
    for (size_t count = 0; status == WM_OK && more;) {
        status = wm_json_item(&list, &count, &more, err);
        if (status == WM_OK && more)
            status = gather_waypoint(&list, &locations, err);
    }
    if (status != WM_OK) {
        wm_buffer_free(&locations);
        return status;
    }
    *array = (wm_array){WM_FLOAT64, 2, {locations.size / (2 * sizeof(double)), 2}, NULL};
    array->data = wm_arena_adopt(list.arena, &locations, err);
    return array->data ? WM_OK : WM_UNAVAILABLE;
}

static wm_status take_locations(const wm_table_reader *reader, const wm_json *places, wm_error *err)
{
    wm_array sources, destinations;
    WM_TRY(read_locations(places[SOURCES], &sources, err));
    WM_TRY(read_locations(places[DESTINATIONS], &destinations, err));
    if (sources.data && destinations.data &&
        (!wm_array_same_shape(&sources, &destinations) ||
         memcmp(sources.data, destinations.data, wm_array_bytes(&sources)) != 0))
        return wm_table_refuse(reader, err,
                               "is a router's reply whose sources are not its destinations in the same order; ask the "
                               "router for the table of all the places");
    const wm_value *matrix = &reader->reading->value;
    if (sources.data && matrix->kind == WM_ARRAY && sources.shape[0] == matrix->array.shape[0])
        return wm_readings_add(&reader->reading->extras, (wm_reading){"locations", wm_array_value(sources)},
                               reader->arena, err);
    return WM_OK;
}

wm_status wm_router_reply_read(const wm_table_reader *reader, wm_json *json, wm_error *err)
{
    wm_json places[MEMBER_COUNT] = {0};
    for (size_t count = 0;;) {
        wm_span name, value;
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            break;
        const wm_json start = *json;
        const size_t index = index_of(name);
        WM_TRY(wm_json_skip(json, &value, err));
        if (index == CODE && !wm_span_is(value, "\"Ok\""))
            return wm_table_refuse(reader, err, "is a router's reply that failed, with the code %.*s", WM_QUOTE(value));
        if (index < MEMBER_COUNT && !wm_span_is(value, "null"))
            places[index] = start;
    }
    const size_t taken = places[DURATIONS].at ? DURATIONS : DISTANCES;
    if (!places[taken].at)
        return wm_table_refuse(reader, err, "is a router's reply with neither durations nor distances");
    WM_TRY(wm_json_value(&places[taken], reader->field, reader->reading, err));
    const wm_value *matrix = &reader->reading->value;
    if (matrix->kind != WM_ARRAY || matrix->array.rank != 2 || matrix->array.shape[0] != matrix->array.shape[1])
        return wm_table_refuse(reader, err,
                               "is a router's reply whose %s are not a square matrix; ask the router for the table of "
                               "all the places",
                               members[taken]);
    WM_TRY(take_locations(reader, places, err));
    WM_TRY(wm_reading_report_column(reader->reading, reader->field->name, members[taken], reader->arena, err));
    return wm_table_set_aside(reader, err, "%s of a router's reply: its %s are used, in its own units",
                              taken == DURATIONS && places[DISTANCES].at ? "the distances" : "the rest",
                              members[taken]);
}
