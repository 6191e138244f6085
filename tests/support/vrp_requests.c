#include "tests/support/vrp_requests.h"

#include "api/input.h"
#include "api/options.h"
#include "compute/problems/vrp/input/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static wm_status check(void *input, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    wm_day day;
    return wm_vrp_read_day(input, &day, test_arena(), err);
}

static const wm_problem reading_only = {"vrp", .inputs = wm_vrp_inputs, .adopt = wm_vrp_adopt, .check = check};

static char *keep(char *text)
{
    char *kept = wm_arena_text(test_arena(), wm_span_of(text), &(wm_error){0});
    free(text);
    return kept;
}

static char *form_of(vrp_request request)
{
    const char *parts[][2] = {{"stops", request.stops},
                              {"fleet", request.fleet},
                              {"distances", request.distances},
                              {"durations", request.durations}};
    char *body;
    size_t size;
    FILE *out = open_memstream(&body, &size);
    for (size_t i = 0; i < WM_COUNT(parts); i++)
        if (parts[i][1])
            fprintf(out, "--cut\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n", parts[i][0],
                    parts[i][1]);
    fputs("--cut--\r\n", out);
    fclose(out);
    return keep(body);
}

static void append(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

/* The input goes through its stored form, as a job's does. */
static wm_status read_input(vrp_request request, wm_vrp_input *in, wm_day *day, wm_error *err)
{
    wm_arena *arena = test_arena();
    wm_parameter items[8];
    wm_query query = {items};
    for (wm_span rest = wm_span_of(request.options ? request.options : ""); rest.size > 0;) {
        wm_span value = wm_span_split(&rest, '&');
        const char *name = wm_arena_text(arena, wm_span_split(&value, '='), err);
        items[query.count++] = (wm_parameter){name, value};
    }
    wm_input_body body = {wm_span_of(form_of(request)), "multipart/form-data; boundary=cut", .most_bytes = 1 << 26};
    wm_record input;
    WM_TRY(wm_options_read_for_tables(query, &body, arena, err));
    WM_TRY(wm_decode_input(&reading_only, query, body, &input, &(wm_cost){0}, arena, err));
    wm_buffer stored = {0};
    wm_record_write(&input, append, &stored);
    const size_t size = stored.size;
    WM_TRY(wm_record_read(&input, (wm_span){wm_arena_adopt(arena, &stored, err), size}, arena, err));
    WM_TRY(wm_fields_from_record(wm_vrp_inputs, &input, in, arena, err));
    return wm_vrp_read_day(in, day, arena, err);
}

wm_status try_read_day(vrp_request request, wm_day *day, wm_error *err)
{
    wm_vrp_input in;
    return read_input(request, &in, day, err);
}

static void put(FILE *out, const char *name, double value, double usual)
{
    if (value != usual)
        fprintf(out, " %s %.10g", name, value);
}

static void put_row(FILE *out, const wm_day *day, const char *before, int row)
{
    if (row == WM_NO_STOP || day->names.count)
        fprintf(out, "%s%s", before, row == WM_NO_STOP ? "anywhere" : day->names.items[row]);
    else
        fprintf(out, "%s#%d", before, row);
}

static void describe_stop(FILE *out, const wm_day *day, int row)
{
    const wm_vrp_stop *stop = &day->stops[row];
    put_row(out, day, "<", row);
    if (day->points)
        fprintf(out, " %g,%g", day->points[row].x, day->points[row].y);
    fputs(stop->is_depot ? " is_depot" : "", out);
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
        put(out, (WM_CHOICES("load", "load_2", "load_3"))[kind], stop->load[kind], 0);
        put(out, (WM_CHOICES("pickup", "pickup_2", "pickup_3"))[kind], stop->pickup[kind], 0);
    }
    put(out, "service", stop->service, 0);
    put(out, "earliest", stop->earliest, 0);
    put(out, "latest", stop->latest, INFINITY);
    put(out, "prize", stop->prize, INFINITY);
    if (stop->after != WM_NO_STOP)
        put_row(out, day, " after ", stop->after);
    for (int type = 0; stop->skills && type < day->type_count; type++)
        fprintf(out, "%s%d", type ? "" : " suits ", day->has_skills[stop->skills * day->type_count + type]);
    fputs("> ", out);
}

static void describe_type(FILE *out, const wm_day *day, const wm_vehicle_type *type)
{
    fprintf(out, type->is_numbered ? "[%s x%d" : "[%s", type->name, type->count);
    put_row(out, day, " ", type->start);
    put_row(out, day, ">", type->end);
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        put(out, (WM_CHOICES("capacity", "capacity_2", "capacity_3"))[kind], type->capacity[kind], INFINITY);
    put(out, "earliest", type->earliest, 0);
    put(out, "latest", type->latest, INFINITY);
    put(out, "max_duration", type->max_duration, INFINITY);
    put(out, "max_distance", type->max_distance, INFINITY);
    put(out, "max_stops", type->max_stops, day->rows);
    put(out, "break_duration", type->break_duration, 0);
    put(out, "break_earliest", type->break_earliest, 0);
    put(out, "break_latest", type->break_latest, INFINITY);
    put(out, "fixed_cost", type->fixed_cost, 0);
    put(out, "distance_cost", type->distance_cost, 1);
    put(out, "time_cost", type->time_cost, 0);
    fputs("] ", out);
}

static void describe_matrix(FILE *out, const char *name, const double *cells, int n)
{
    for (int i = 0; cells && i < n * n; i++)
        fprintf(out, "%s%g", i == 0 ? name : i % n ? "," : ";", cells[i] < WM_FORBIDDEN_FROM ? cells[i] : INFINITY);
}

static char *describe(const wm_vrp_input *in, const wm_day *day)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int row = 0; row < day->rows; row++)
        describe_stop(out, day, row);
    for (int type = 0; type < day->type_count; type++)
        describe_type(out, day, &day->types[type]);
    describe_matrix(out, " distances ", day->distances, day->rows);
    describe_matrix(out, " durations ", day->durations, day->rows);
    put(out, "pace", day->pace, 1);
    fprintf(out, "%s%s%s%s", day->metric.norm == WM_HAVERSINE ? " globe" : "",
            day->metric.rounding == WM_NEAREST ? " nearest" : "",
            day->metric.rounding == WM_DOWN_TO_TENTHS ? " tenths" : "", day->has_clock_times ? " clock" : "");
    wm_run run = {0};
    wm_error err;
    cr_assert_eq(wm_vrp_warn_of_input(&run, in, day, &err), WM_OK);
    for (size_t i = 0; i < run.warnings.count; i++)
        fprintf(out, " %s %s", run.warnings.texts[3 * i], run.warnings.texts[3 * i + 2]);
    wm_arena_free(&run.arena);
    fclose(out);
    return keep(text);
}

void expect_days(const vrp_request *requests, size_t count)
{
    for (const vrp_request *request = requests; request < requests + count; request++) {
        wm_vrp_input in;
        wm_day day;
        wm_error err;
        wm_span parts = wm_span_of(request->expected);
        const bool is_refused = read_input(*request, &in, &day, &err) != WM_OK;
        const char *got = is_refused ? err.detail : describe(&in, &day);
        cr_expect_eq(is_refused, wm_span_starts(parts, "refused: "), "%s\nexpected %s\ngot %s", request->stops,
                     request->expected, got);
        for (parts = wm_span_from(parts, wm_span_starts(parts, "refused: ") ? 9 : 0); parts.size > 0;) {
            const wm_span part = wm_span_split(&parts, '|'), words = wm_span_from(part, part.data[0] == '!');
            cr_expect((memmem(got, strlen(got), words.data, words.size) != NULL) == (words.size == part.size),
                      "%s\nexpected %.*s\ngot %s", request->stops, (int)part.size, part.data, got);
        }
    }
}
