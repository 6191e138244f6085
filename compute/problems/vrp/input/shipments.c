#include "compute/problems/vrp/input/shipments.h"

enum { UNSEEN = -1, ON_PATH = -2 }; /* in `root`, until that is known */

/* The row at which every vehicle starts, or WM_NO_STOP. */
static int32_t common_start(const wm_day *day)
{
    for (int i = 1; i < day->type_count; i++)
        if (day->types[i].start != day->types->start)
            return WM_NO_STOP;
    return day->types->start;
}

static wm_status check_source(const wm_sheet *sheet, const wm_vrp_stop *stops, size_t row, wm_error *err)
{
    const size_t source = (size_t)stops[row].after;
    const char *name = wm_sheet_text(sheet, WM_STOP_AFTER, row);
    if (stops[row].is_depot)
        return wm_sheet_refuse(sheet, WM_STOP_AFTER, row, err,
                               "is \"%.60s\", but that row is a depot, which cannot come after a stop", name);
    if (stops[source].is_depot)
        return wm_sheet_refuse(sheet, WM_STOP_AFTER, row, err,
                               "is \"%.60s\", which is a depot; to collect a load there, add a stop at the same place, "
                               "or to keep this stop for that depot's vehicles, use skills",
                               name);
    for (int kind = 0; kind < WM_LOAD_KINDS && source != row; kind++)
        if (stops[source].load[kind] > 0)
            return wm_sheet_refuse(sheet, WM_STOP_LOAD + kind, source, err,
                                   "is %.15g, but row %zu collects its load at \"%.60s\", which may then have no load "
                                   "of its own; leave it blank, or make that delivery a row of its own",
                                   stops[source].load[kind], wm_sheet_line(sheet, row), name);
    return WM_OK;
}

/* Climbs from the row to a stop whose root is known, and then lists each stop on the way directly behind its `after`.
 * During the climb, `next_in_shipment` leads back down. */
static wm_status join_shipment(const wm_sheet *sheet, wm_vrp_stop *stops, int32_t row, wm_error *err)
{
    int32_t below = WM_NO_STOP;
    for (; stops[row].root == UNSEEN; below = row, row = stops[row].after) {
        stops[row].root = ON_PATH;
        stops[row].next_in_shipment = below;
    }
    if (stops[row].root == ON_PATH)
        return wm_sheet_refuse(sheet, WM_STOP_AFTER, (size_t)row, err,
                               "is \"%.60s\", which %s, so no order could serve them",
                               wm_sheet_text(sheet, WM_STOP_AFTER, (size_t)row),
                               stops[row].after == row ? "is that row itself" : "must in turn come after that row");
    while (below != WM_NO_STOP) {
        wm_vrp_stop *stop = &stops[below], *source = &stops[stop->after];
        const int32_t next = stop->next_in_shipment;
        stop->root = source->root;
        stop->next_in_shipment = source->next_in_shipment;
        source->next_in_shipment = below;
        below = next;
    }
    return WM_OK;
}

wm_status wm_vrp_read_shipments(const wm_sheet *sheet, const wm_name_index *names, wm_vrp_stop *stops,
                                const wm_day *day, wm_error *err)
{
    const int32_t start = common_start(day);
    for (size_t row = 0; row < sheet->rows; row++) {
        wm_vrp_stop *stop = &stops[row];
        WM_TRY(wm_name_index_look_up(names, sheet, WM_STOP_AFTER, row, &stop->after, err));
        stop->after = stop->after == start ? WM_NO_STOP : stop->after; /* loads come from there anyway */
        if (stop->after != WM_NO_STOP)
            WM_TRY(check_source(sheet, stops, row, err));
        stop->root = stop->after == WM_NO_STOP ? (int32_t)row : UNSEEN;
        stop->next_in_shipment = WM_NO_STOP;
    }
    for (int32_t row = 0; row < day->rows; row++)
        WM_TRY(join_shipment(sheet, stops, row, err));
    return WM_OK;
}
