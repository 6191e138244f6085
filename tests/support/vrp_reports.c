#include "tests/support/vrp_reports.h"

#include "api/formats/table_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *cleared(size_t count, size_t size)
{
    return zeros(count * size / sizeof(double) + 1);
}

hand_day *road_day(int stops, int types)
{
    const size_t rows = (size_t)stops + 1;
    hand_day *d = cleared(1, sizeof *d);
    d->stops = cleared(rows, sizeof *d->stops);
    d->points = cleared(rows, sizeof *d->points);
    d->names = cleared(rows, sizeof *d->names);
    d->types = cleared((size_t)types, sizeof *d->types);
    d->has_skills = memset(cleared(2, (size_t)types), 1, (size_t)types);
    char(*letters)[2] = cleared(rows, 2);
    for (int i = 0; i <= stops; i++) {
        d->stops[i] = (wm_vrp_stop){.latest = INFINITY,
                                    .prize = INFINITY,
                                    .is_depot = i == 0,
                                    .after = WM_NO_STOP,
                                    .root = i,
                                    .next_in_shipment = WM_NO_STOP};
        d->points[i].x = 10 * i;
        letters[i][0] = (char)('a' + (i + 25) % 26);
        d->names[i] = i == 0 ? "depot" : letters[i];
    }
    for (int i = 0; i < types; i++)
        d->types[i] = (wm_vehicle_type){i == 0 ? "van" : "truck", .count = 1,
                                        .max_stops = INT32_MAX,   .capacity = {INFINITY, INFINITY, INFINITY},
                                        .latest = INFINITY,       .max_duration = INFINITY,
                                        .max_distance = INFINITY, .break_latest = INFINITY,
                                        .distance_cost = 1};
    d->day =
        (wm_day){stops + 1, d->stops,      {d->names, rows}, types,     d->types,
                 2,         d->has_skills, d->points,        .pace = 1, .missing_skills = cleared(2, sizeof(wm_span))};
    return d;
}

double *use_matrix(hand_day *d)
{
    const size_t rows = (size_t)d->day.rows;
    double *cells = zeros(rows * rows);
    for (size_t i = 0; i < rows * rows; i++)
        cells[i] = fabs(d->points[i / rows].x - d->points[i % rows].x);
    d->day.distances = cells;
    d->day.points = NULL;
    return cells;
}

void join_stops(hand_day *d, int source, int stop)
{
    int last = source;
    while (d->stops[last].next_in_shipment != WM_NO_STOP)
        last = d->stops[last].next_in_shipment;
    d->stops[last].next_in_shipment = stop;
    d->stops[stop].after = source;
    d->stops[stop].root = d->stops[source].root;
}

wm_vrp_plan plan_from(const char *text)
{
    wm_vrp_plan plan = {0, cleared(strlen(text), sizeof *plan.routes), cleared(strlen(text), sizeof *plan.stops)};
    wm_vrp_route *route = plan.routes;
    for (int32_t used = 0; *text; text += strspn(text, " |:B")) {
        char *end;
        const int32_t number = (int32_t)strtol(text, &end, 10);
        if (*end == ':') {
            route = &plan.routes[plan.route_count++];
            *route = (wm_vrp_route){number, used, 0, WM_NO_BREAK};
        } else {
            plan.stops[used++] = number;
            route->count++;
        }
        text = end;
        if (text[strspn(text, " :")] == 'B')
            route->break_after = route->count;
    }
    return plan;
}

static void append(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

/* Returns the size of the stored result. */
static size_t store_and_load(wm_vrp_output *out)
{
    wm_error err;
    wm_record made = {0}, loaded = {0};
    wm_buffer stored = {0};
    cr_assert_eq(wm_fields_to_record(wm_vrp_outputs, out, &made, test_arena(), &err), WM_OK);
    wm_record_write(&made, append, &stored);
    const wm_span bytes = {memcpy(cleared(stored.size, 1), stored.data, stored.size), stored.size};
    wm_buffer_free(&stored);
    cr_assert_eq(wm_record_read(&loaded, bytes, test_arena(), &err), WM_OK, "%s", err.detail);
    cr_assert_eq(wm_fields_from_record(wm_vrp_outputs, &loaded, out, test_arena(), &err), WM_OK);
    return bytes.size;
}

/* Holds each report to its estimate of memory, too. */
static plan_report run_on(const hand_day *d, const wm_vrp_plan *plan, bool allow_unserved)
{
    plan_report r = {.warning = ""};
    wm_run run = {.max_threads = 1};
    cr_assert_eq(wm_run_begin(&run, &r.err), WM_OK);
    r.status = plan ? wm_vrp_report(&run, &d->day, plan, allow_unserved, false, &r.out, &r.err)
                    : wm_vrp_refuse_hopeless(&run, &d->day, &r.err);
    r.status = wm_run_end(&run, r.status, &r.err);
    cr_assert_leq((double)run.usage.peak_host_bytes, wm_vrp_output_bytes(&d->day));
    if (plan && r.status == WM_OK)
        cr_assert_leq((double)store_and_load(&r.out), wm_vrp_output_bytes(&d->day));
    if (run.warnings.count > 0)
        r.warning = wm_arena_text(test_arena(), wm_span_of(run.warnings.texts[2]), &r.err);
    wm_arena_free(&run.arena);
    return r;
}

plan_report report_on(const hand_day *d, wm_vrp_plan plan, bool allow_unserved)
{
    return run_on(d, &plan, allow_unserved);
}

plan_report hopelessness_of(const hand_day *d)
{
    return run_on(d, NULL, false);
}

const char *csv_of(const wm_value *table)
{
    wm_buffer text = {0};
    wm_error err;
    cr_assert_eq(table->kind, WM_TABLE);
    wm_table_write_csv(&text, &table->table, (wm_interrupt){0});
    wm_buffer_append(&text, "", 1);
    return wm_arena_adopt(test_arena(), &text, &err);
}
