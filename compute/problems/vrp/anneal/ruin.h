/* The first half of a trial: takes strings of stops off the routes that pass near a random stop, as in Christiaens and
 * Vanden Berghe's "Slack induction by string removals" (2020). Now and then it also makes a change that insertions could
 * not: it exchanges two routes' vehicles or their tails, or reverses part of one. */
#pragma once

#include "compute/problems/vrp/anneal/drafts.h"

#define PAR(i) (t->round->annealing.P[i])
enum { MOST_TAKEN_UP = 12, LONGEST_DROPPED_ROUTE = 32 };

/* Keeps the cuts in order. They may overlap. A trial that needs too many is given up later. */
TEAM_FUNCTION void add_cut(trial *t, int32_t from, int count)
{
    cut *cuts = t->own->cuts;
    int at = t->cut_count++;
    t->removed += count;
    if (at >= MOST_CUTS)
        return;
    BY_LEADER(for (; at > 0 && cuts[at - 1].from > from; at--) cuts[at] = cuts[at - 1]; cuts[at].from = from;
              cuts[at].to = from + count);
}

/* Whether a cut comes within `margin` positions of the spot. */
TEAM_FUNCTION bool is_cut(const trial *t, int32_t spot, int margin)
{
    bool found = false;
    for (int i = 0; i < WM_MIN(t->cut_count, MOST_CUTS); i++)
        found |= (spot >= t->own->cuts[i].from - margin) & (spot < t->own->cuts[i].to + margin);
    return found;
}

/* Cuts stops in a row, and the rest of their shipments. Some trials leave the rest where a stop has no followers. */
TEAM_FUNCTION void cut_run(trial *t, int32_t from, int count, bool frees_leaves)
{
    add_cut(t, from, count);
    const int32_t *rows = rows_of(t, t->shared->routes + slot_of(from)) + position_of(from);
    for (int i = 0; USES(t, WM_USES_SHIPMENTS) && i < count && t->cut_count <= MOST_CUTS; i++) {
        const wm_site *site = site_of(t, rows[i]);
        if (frees_leaves && site->followers == 0)
            continue;
        for (int row = site->root; row != WM_NO_STOP; row = site_of(t, row)->next_in_shipment)
            if (!is_cut(t, *spot_of(t, row), 0))
                add_cut(t, *spot_of(t, row), 1);
    }
}

/* Cuts a string of up to `longest` stops round a spot. Half the time it is split, and spares some in its middle. */
TEAM_FUNCTION void cut_string(trial *t, int32_t spot, float longest, bool frees_leaves)
{
    const int position = position_of(spot), count = t->shared->routes[slot_of(spot)].count;
    const int length = 1 + (int)(random_share(t) * WM_MIN(longest, (float)count));
    int spared = 0;
    if (length > 1 && length < count && random_share(t) < PAR(2))
        spared = random_share(t) < PAR(3) ? count - length : 1 + random_below(t, WM_MIN(count - length, (int)PAR(4)));
    const int span = length + spared, lowest = WM_MAX(position - span + 1, 1), highest = WM_MIN(position, count - span + 1);
    const int32_t from = spot_at(slot_of(spot), lowest + random_below(t, highest - lowest + 1));
    const int head = spared ? 1 + random_below(t, length - 1) : length;
    cut_run(t, from, head, frees_leaves);
    if (spared)
        cut_run(t, from + head + spared, length - head, frees_leaves);
}

TEAM_FUNCTION void add_waiting(trial *t, int row, int slot)
{
    const int at = t->waiting_count++;
    if (at < MOST_WAITING)
        BY_LEADER(t->own->waiting[at].row = row; t->own->waiting[at].slot = slot);
}

/* Gives an unserved shipment another chance. */
TEAM_FUNCTION void take_up(trial *t, int root)
{
    for (int i = 0; i < t->waiting_count; i++)
        if (t->own->waiting[i].row == root)
            return;
    add_waiting(t, root, ANY_SLOT);
    count_unserved(t, root, -1);
    for (int row = root; row != WM_NO_STOP; row = site_of(t, row)->next_in_shipment)
        t->removed++;
}

TEAM_FUNCTION int random_stop(trial *t)
{
    return t->round->order[t->group.first + random_below(t, t->group.count)];
}

/* Goes outwards from a random stop. A route gives one string, unless it is long and passes by again. */
TEAM_FUNCTION void choose_cuts(trial *t)
{
    const wm_vrp_round *round = t->round;
    const float longest = WM_MIN(PAR(1), round->annealing.mean_stops);
    const int strings = 1 + (int)(random_share(t) * (4 * PAR(0) / (1 + longest) - 1));
    const bool frees_leaves = USES(t, WM_USES_SHIPMENTS) && random_share(t) * round->annealing.mean_shipment >= PAR(12);
    bool drops_route = round->annealing.drops_routes && random_below(t, 32) == 0;
    const int unserved = t->shared->unserved_count;
    int seed = random_stop(t), most_taken_up = 0;
    if (unserved > 0) {
        const int root = round->unserved[t->group.first + random_below(t, unserved)], way = random_below(t, 4);
        most_taken_up = 1 + random_below(t, MOST_TAKEN_UP);
        if (way < 2 && site_of(t, root)->required)
            take_up(t, root);
        t->opens_route = round->annealing.has_prizes && random_share(t) < PAR(9) && t->shared->empty;
        if (t->opens_route || (way == 0 && round->annealing.presses))
            seed = root;
        if (t->opens_route)
            most_taken_up *= 3;
    }
    const int32_t *neighbours = round->tables.neighbours + (size_t)seed * (size_t)round->tables.neighbours_each;
    uint64_t ruined = 0;
    for (int i = -1, made = 0; (made < strings || t->opens_route) && i <= round->tables.neighbours_each; i++) {
        const bool is_past_list = i == round->tables.neighbours_each;
        if (is_past_list && (made > 0 || t->opens_route))
            break;
        const int row = i < 0 ? seed : is_past_list ? random_stop(t) : neighbours[i];
        if ((unsigned)(round->rank[row] - t->group.first) >= (unsigned)t->group.count)
            continue;
        const int32_t spot = *spot_of(t, row);
        const int slot = slot_of(spot);
        if (slot == UNSERVED) {
            if (t->waiting_count < most_taken_up)
                take_up(t, site_of(t, row)->root);
            continue;
        }
        const int count = t->shared->routes[slot].count;
        if (made == strings || (t->opens_route && made > 0))
            continue;
        if (ruined >> slot & 1 && (count < (int)PAR(5) || is_cut(t, spot, (int)PAR(6))))
            continue;
        if (drops_route && count <= LONGEST_DROPPED_ROUTE)
            add_cut(t, spot_at(slot, 1), count);
        else
            cut_string(t, spot, frees_leaves ? longest : longest / round->annealing.mean_shipment, frees_leaves);
        drops_route = false;
        ruined |= only(slot);
        made++;
    }
}

/* Lists a stop that was cut, unless it comes back with its shipment's root. */
TEAM_FUNCTION void list_removed(trial *t, int row, int slot)
{
    const int after = USES(t, WM_USES_SHIPMENTS) ? site_of(t, row)->after : WM_NO_STOP;
    if (after == WM_NO_STOP)
        add_waiting(t, row, ANY_SLOT);
    else if (!is_cut(t, *spot_of(t, after), 0))
        add_waiting(t, row, slot);
}

/* Drafts the route that cut number `*next` is in, without the stops of its cuts, and moves `*next` past those. Each cut's
 * gap in the draft goes in `keys`, while there is room. */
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
            BY_LEADER(count_load(t, r, rows[position], -1));
        }
        BY_LEADER(r->count -= to - from; t->own->keys[*gap_count % MOST_WAITING] = spot_at(slot, written - 1));
        ++*gap_count;
        const float shortcut = join(t, r, written - 1, rows[from - 1], current->first + to);
        BY_LEADER(r->distance = r->count ? r->distance + (shortcut - saved) : 0);
    }
    copy_cells(t, r->first + written, current->first + read, current->count + 2 - read);
    return settle(t, r);
}

/* Stops of a draft, read forwards or backwards from a cell. */
typedef struct {
    int cell, count, step;
} piece;

TEAM_FUNCTION piece head_of(const route *r, int gap, bool is_reversed)
{
    const piece head = {r->first + (is_reversed ? gap : 1), gap, is_reversed ? -1 : 1};
    return head;
}

TEAM_FUNCTION piece tail_of(const route *r, int gap, bool is_reversed)
{
    const piece tail = {r->first + (is_reversed ? r->count : gap + 1), r->count - gap, is_reversed ? -1 : 1};
    return tail;
}

/* Gives a draft new cells, with the rows of two pieces. */
TEAM_FUNCTION bool splice(trial *t, route *r, piece a, piece b)
{
    const int first = take_cells(t, a.count + b.count);
    if (first < 0)
        return false;
    int32_t *rows = t->round->cell_rows;
    FOR_SHARE(i, a.count)
    rows[first + 1 + i] = rows[a.cell + i * a.step];
    FOR_SHARE(i, b.count)
    rows[first + 1 + a.count + i] = rows[b.cell + i * b.step];
    BY_LEADER(r->first = first; r->count = a.count + b.count);
    return true;
}

/* The moves 2-opt* between two drafts and 2-opt within one, at two of the gaps that the cuts left. */
TEAM_SUBROUTINE bool cross_over(trial *t, int32_t one, int32_t other)
{
    route *a = route_in(t, slot_of(one)), *b = route_in(t, slot_of(other));
    const int i = position_of(one), j = position_of(other);
    if (a == b) {
        if (!t->round->annealing.reverses)
            return true;
        int32_t *low = rows_of(t, a) + WM_MIN(i, j) + 1, *high = rows_of(t, a) + WM_MAX(i, j);
        FOR_SHARE(k, (int)(high - low + 1) / 2)
        {
            const int32_t row = low[k];
            low[k] = high[-k];
            high[-k] = row;
        }
        return rebuild(t, a);
    }
    const bool turns = t->round->annealing.reverses && random_below(t, 2);
    const piece kept_by_a = head_of(a, i, false), given = tail_of(a, i, turns);
    const piece head = head_of(b, j, turns), tail = tail_of(b, j, false);
    return splice(t, a, kept_by_a, turns ? head : tail) && splice(t, b, turns ? given : head, turns ? tail : given) &&
           rebuild(t, a) && rebuild(t, b);
}

/* Exchanges a draft's vehicle with that of another draft, or of an empty slot. */
TEAM_SUBROUTINE bool exchange_vehicles(trial *t)
{
    route *a = t->own->drafts + random_below(t, t->draft_count), *b = NULL;
    const uint64_t others = random_below(t, 2) ? t->drafted : t->shared->empty & ~t->twins;
    int found = 0, chosen = 0;
    EACH_SLOT(slot, others)
    if (route_in(t, (int)slot)->type != a->type && random_below(t, ++found) == 0)
        chosen = (int)slot;
    if (found == 0)
        return true;
    b = t->drafted >> chosen & 1 ? route_in(t, chosen) : begin_draft(t, chosen);
    if (!b)
        return false;
    const int type = a->type;
    BY_LEADER(a->type = b->type; b->type = type);
    return rebuild(t, a) && rebuild(t, b);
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
    const float draw = random_share(t);
    if (draw < PAR(7) && gaps > 1 && gaps <= MOST_WAITING && !USES(t, WM_USES_SHIPMENTS)) {
        const int one = random_below(t, gaps), other = (one + 1 + random_below(t, gaps - 1)) % gaps;
        return cross_over(t, t->own->keys[one], t->own->keys[other]);
    }
    return draw < 0.9F || t->round->model.type_count == 1 || t->draft_count == 0 || exchange_vehicles(t);
}
