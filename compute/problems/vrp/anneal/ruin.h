/* The first half of a trial: drafts the routes without the stops that are cut, and lists those as waiting. */
#pragma once

#include "compute/problems/vrp/anneal/cuts.h"
#include "compute/problems/vrp/anneal/exchanges.h"

/* Of every hundred trials. */
enum { CROSSING_TRIALS = 15, VEHICLE_TRIALS = 10 };

/* Lists a stop that was cut, unless it comes back with its shipment's root. */
TEAM_FUNCTION void list_removed(trial *t, int row, int slot)
{
    const int after = USES(t, WM_USES_SHIPMENTS) ? site_of(t, row)->after : WM_NO_STOP;
    if (after == WM_NO_STOP)
        add_waiting(t, row, ANY_SLOT);
    else if (!is_cut(t, *spot_of(t, after), 0))
        add_waiting(t, row, slot);
}

/* Drafts the route that cut number `*next` is in, without the stops of its cuts, and moves `*next` past those. Each
 * cut's gap in the draft goes in `gaps`, while there is room. */
TEAM_FUNCTION bool draft_without_cuts(trial *t, int *next, int *gap_count)
{
    const cut *cuts = t->own->cuts;
    const int slot = slot_of(cuts[*next].from);
    const route *current = t->shared->routes + slot;
    route *r = begin_draft(t, slot);
    if (!r)
        return false;
    const int32_t *rows = rows_of(t, current);
    const float *legs = column_of(t, current, WM_LEG);
    int read = 0, written = 0;
    while (*next < t->cut_count && slot_of(cuts[*next].from) == slot) {
        const int from = position_of(cuts[*next].from);
        int32_t end = cuts[*next].to;
        for (++*next; *next < t->cut_count && cuts[*next].from <= end; ++*next)
            end = WM_MAX(end, cuts[*next].to);
        const int to = position_of(end);
        copy_cells(t, r->first + written, current->first + read, from - read);
        written += from - read;
        read = to;
        float saved = legs[from - 1];
        for (int position = from; position < to; position++) {
            saved += legs[position];
            list_removed(t, rows[position], slot);
            BY_LEADER ()
                count_load(t, r, rows[position], -1);
        }
        BY_LEADER () {
            r->count -= to - from;
            t->own->gaps[*gap_count % MOST_WAITING] = spot_at(slot, written - 1);
        }
        ++*gap_count;
        const float shortcut = join(t, r, written - 1, rows[from - 1], current->first + to);
        BY_LEADER ()
            r->distance = r->count ? r->distance + (shortcut - saved) : 0;
    }
    copy_cells(t, r->first + written, current->first + read, current->count + 2 - read);
    return settle(t, r);
}

/* False if the trial must be given up, as when a shortcut is a forbidden way. */
TEAM_FUNCTION bool ruin(trial *t)
{
    choose_cuts(t);
    if (t->cut_count > MOST_CUTS)
        return false;
    int gaps = 0;
    for (int next = 0; next < t->cut_count;)
        if (!draft_without_cuts(t, &next, &gaps))
            return false;
    if (t->waiting_count > MOST_WAITING)
        return false;
    const int draw = random_below(t, 100);
    if (draw < CROSSING_TRIALS && gaps > 1 && gaps <= MOST_WAITING && !USES(t, WM_USES_SHIPMENTS)) {
        const int one = random_below(t, gaps), other = (one + 1 + random_below(t, gaps - 1)) % gaps;
        return cross_over(t, t->own->gaps[one], t->own->gaps[other]);
    }
    return draw < 100 - VEHICLE_TRIALS || t->round->model.type_count == 1 || t->draft_count == 0 ||
           exchange_vehicles(t);
}
