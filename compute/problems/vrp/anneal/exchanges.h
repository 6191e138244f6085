/* Changes that no series of insertions would make. A trial may make one between its ruin and its recreation, while the
 * routes have slack. Each returns false if the trial must be given up. */
#pragma once

#include "compute/problems/vrp/anneal/drafts.h"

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
    FOR_SHARE (i, a.count)
        rows[first + 1 + i] = rows[a.cell + i * a.step];
    FOR_SHARE (i, b.count)
        rows[first + 1 + a.count + i] = rows[b.cell + i * b.step];
    BY_LEADER () {
        r->first = first;
        r->count = a.count + b.count;
    }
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
        FOR_SHARE (k, (int)(high - low + 1) / 2) {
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
    EACH_SLOT (slot, others)
        if (route_in(t, (int)slot)->type != a->type && random_below(t, ++found) == 0)
            chosen = (int)slot;
    if (found == 0)
        return true;
    b = t->drafted >> chosen & 1 ? route_in(t, chosen) : begin_draft(t, chosen);
    if (!b)
        return false;
    const int type = a->type;
    BY_LEADER () {
        a->type = b->type;
        b->type = type;
    }
    return rebuild(t, a) && rebuild(t, b);
}
