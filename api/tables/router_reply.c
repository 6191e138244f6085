#include "api/tables/router_reply.h"

#include "compute/core/words.h"
#include "compute/routing/metric.h"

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

static wm_status read_matrix(const wm_table_reader *reader, wm_json *places, size_t member, wm_reading *reading,
                             wm_error *err)
{
    WM_TRY(wm_json_value(&places[member], reader->field, reading, err));
    const wm_value *matrix = &reading->value;
    if (matrix->kind != WM_ARRAY || matrix->array.rank != 2 || matrix->array.shape[0] != matrix->array.shape[1])
        return wm_table_refuse(reader, err,
                               "is a router's reply whose %s are not a square matrix; ask the router for the table of "
                               "all the places",
                               members[member]);
    return WM_OK;
}

static wm_status take_one(const wm_table_reader *reader, wm_json *places, wm_error *err)
{
    const size_t taken = places[DURATIONS].at ? DURATIONS : DISTANCES;
    WM_TRY(read_matrix(reader, places, taken, reader->reading, err));
    WM_TRY(wm_reading_report_column(reader->reading, reader->field->name, members[taken], reader->arena, err));
    return wm_table_set_aside(reader, err, "%s of a router's reply: its %s are used, in its own units",
                              taken == DURATIONS && places[DISTANCES].at ? "the distances" : "the rest",
                              members[taken]);
}

/* Moves to the value of the object's member of that name. `at` is then NULL if it has none, or is not an object. */
static wm_status enter_member(wm_json *json, const char *wanted, wm_error *err)
{
    for (size_t count = 0; json->at && (count > 0 || wm_json_peek(json) == '{');) {
        wm_span name;
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            break;
        if (wm_span_is(name, wanted))
            return WM_OK;
        WM_TRY(wm_json_skip(json, NULL, err));
    }
    json->at = NULL;
    return WM_OK;
}

/* OSRM gives metres. So does openrouteservice, unless the query that its metadata repeats asked for other `units`. */
static wm_status count_units_per_km(const wm_table_reader *reader, wm_json metadata, double *per_km, wm_error *err)
{
    wm_span unit = wm_span_of("\"m\"");
    WM_TRY(enter_member(&metadata, "query", err));
    WM_TRY(enter_member(&metadata, "units", err));
    if (metadata.at)
        WM_TRY(wm_json_skip(&metadata, &unit, err));
    *per_km = wm_word_is_among(unit, WM_CHOICES("\"m\"", "null")) ? 1000
              : wm_span_is(unit, "\"km\"")                        ? 1
              : wm_span_is(unit, "\"mi\"")                        ? 1 / 1.609344
                                                                  : 0;
    if (*per_km == 0)
        return wm_table_refuse(reader, err, "is a router's reply whose units are %.*s, and not m, km or mi",
                               WM_QUOTE(unit));
    return WM_OK;
}

/* Reads one of the matrices in minutes or kilometres. The report's header states that unit. */
static wm_status convert_matrix(const wm_table_reader *reader, wm_json *places, size_t member, wm_reading *reading,
                                wm_error *err)
{
    double divisor = 60;
    if (member == DISTANCES)
        WM_TRY(count_units_per_km(reader, places[METADATA], &divisor, err));
    reading->name = members[member];
    WM_TRY(read_matrix(reader, places, member, reading, err));
    WM_TRY(wm_array_convert(&reading->value.array, WM_FLOAT64, reader->arena, err));
    double *cells = reading->value.array.data;
    for (size_t i = 0, count = wm_array_count(&reading->value.array); i < count; i++)
        cells[i] = cells[i] < WM_FORBIDDEN_FROM ? cells[i] / divisor : cells[i];
    WM_TRY(wm_reading_report_column(reading, members[member],
                                    member == DISTANCES ? "distances (km)" : "durations (min)", reader->arena, err));
    return wm_reading_set_aside(reading, reader->arena, err,
                                "the units of a router's reply: its %s are converted to %s", members[member],
                                member == DISTANCES ? "kilometres" : "minutes");
}

/* The reading becomes the field's own matrix, or else the one that is there. A second is left among its extras. */
static wm_status take_both(const wm_table_reader *reader, wm_json *places, wm_error *err)
{
    const size_t own = index_of(wm_span_of(reader->field->name)), other = own == DURATIONS ? DISTANCES : DURATIONS;
    WM_TRY(convert_matrix(reader, places, places[own].at ? own : other, reader->reading, err));
    if (!places[own].at || !places[other].at)
        return WM_OK;
    wm_reading second = {0};
    WM_TRY(convert_matrix(reader, places, other, &second, err));
    return wm_readings_add(&reader->reading->extras, second, reader->arena, err);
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
    if (!places[DURATIONS].at && !places[DISTANCES].at)
        return wm_table_refuse(reader, err, "is a router's reply with neither durations nor distances");
    WM_TRY(reader->field->flags & WM_ROUTER_FILLS_BOTH ? take_both(reader, places, err)
                                                       : take_one(reader, places, err));
    return take_locations(reader, places, err);
}
