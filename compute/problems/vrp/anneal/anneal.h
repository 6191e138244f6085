/* Simulated annealing of one group, by ruin and recreate. The including file has `lanes` and COMPILED_USES, and
 * defines:
 *
 *   TEAMS                    how many teams work on the group
 *   first_to_accept(accepts) the number of the first team that does, or TEAMS. Every team calls it
 *   group_sync()             after which each team sees what the others wrote
 *   is_abandoned(context)    whether the work is no longer wanted
 *
 * Most trials are rejected. So the teams make the next few at once, each as if all before it will be. The first that is
 * accepted counts, and those after it are made again. That gives the very plan that one team would reach. */
#pragma once

#include "compute/problems/vrp/anneal/group.h"
#include "compute/problems/vrp/anneal/recreate.h"
#include "compute/problems/vrp/anneal/ruin.h"

enum { TRIALS_IN_A_BATCH = 64 }; /* after each batch, unserved stops grow more urgent */

/* A draw from the exponential distribution. The logarithm is a rough one of our own, for the same bits everywhere. */
TEAM_FUNCTION float random_exponential(trial *t)
{
    const int32_t bits = bits_of(1 - random_share(t));
    const float fraction = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return 0.6931F * ((float)(127 - (bits >> 23)) - fraction - 0.346F * fraction * (1 - fraction));
}

TEAM_FUNCTION bool is_unchanged(const trial *t, const route *draft, const route *current)
{
    if (draft->count != current->count || draft->type != current->type)
        return false;
    uint32_t differs = 0;
    for (int done = 0; done < draft->count; done += LANES) {
        const int count = draft->count - done;
        const ints same = load_ints(rows_of(t, current) + 1 + done, count);
        differs |= lane_bits((load_ints(rows_of(t, draft) + 1 + done, count) != same) & (lane_numbers() < count));
    }
    return !differs;
}

/* Judges a finished trial again, by the exact figures of the routes that it changed. */
TEAM_FUNCTION bool holds_exactly(trial *t)
{
    for (int i = 0; i < t->draft_count; i++) {
        const int slot = t->own->slot_of_draft[i];
        const route *draft = t->own->drafts + i, *current = t->shared->routes + slot;
        t->change -= draft->cost - current->cost;
        if (is_unchanged(t, draft, current))
            continue;
        const wm_slot before = t->round->slots[t->group.first_slot + slot], after = drive_exactly(t, draft);
        t->was_misjudged = after.cost == INFINITY;
        if (t->was_misjudged)
            return false;
        BY_LEADER ()
            t->own->driven[i] = after;
        t->changed |= only(slot);
        t->change += after.cost - before.cost + t->round->annealing.surcharge * (after.distance - before.distance);
        if (USES(t, WM_USES_DURATIONS))
            t->change += (after.count ? long_route_cost(t, after.duration) : 0) -
                         (before.count ? long_route_cost(t, before.duration) : 0);
    }
    return t->changed && !is_rejected(t);
}

/* While the first plan is built, trial `number` is for the group's stop of that number, counting from the last. */
TEAM_FUNCTION bool take_up_next(trial *t, int number)
{
    const int row = t->round->order[t->group.first + t->group.count - 1 - number];
    if (slot_of(*spot_of(t, row)) != UNSERVED || site_of(t, row)->after != WM_NO_STOP)
        return false;
    take_up(t, row);
    return true;
}

/* Whether the trial is accepted. Where single precision has misled it, it is made again with exact checks. */
TEAM_FUNCTION bool make_trial(trial *t, int number)
{
    const wm_annealing *annealing = &t->round->annealing;
    for (t->checks_exactly = false;; t->checks_exactly = true) {
        uint64_t state = t->seed + (uint64_t)number;
        t->random = wm_random_next(&state);
        t->top = t->pool;
        t->draft_count = t->cut_count = t->waiting_count = t->left_count = t->removed = 0;
        t->drafted = t->changed = 0;
        t->twins = t->shared->twins;
        t->shortfall = 0;
        t->change = 0;
        t->was_misjudged = false;
        t->allowance = annealing->is_building ? INFINITY : annealing->temperature * random_exponential(t);
        t->opens_route = false;
        if ((annealing->is_building ? take_up_next(t, number) : ruin(t)) && recreate(t) && holds_exactly(t))
            return true;
        if (!t->was_misjudged || t->checks_exactly)
            return false;
    }
}

TEAM_FUNCTION void raise_urgency(const trial *t)
{
    FOR_SHARE (i, t->shared->unserved_count)
        t->round->urgency[t->round->unserved[t->group.first + i]]++;
}

TEAM_FUNCTION void anneal_group(const wm_vrp_round *round, int index, int team_number, group_memory *shared,
                                team_memory *own, const void *context)
{
    trial t = {round, round->groups[index], round->annealing.seed + ((uint64_t)index << 32), shared, own};
    t.pool = t.group.first_cell + (2 + team_number) * wm_pool_cells(t.group.count);
    if (team_number == 0)
        load_group(&t);
    group_sync();
    for (int batch = 0; batch < t.group.trials && !is_abandoned(context); batch += TRIALS_IN_A_BATCH) {
        const int end = WM_MIN(batch + TRIALS_IN_A_BATCH, t.group.trials);
        for (int next = batch; next < end;) {
            const int first = first_to_accept(next + team_number < end && make_trial(&t, next + team_number));
            if (first == team_number)
                accept(&t);
            next += WM_MIN(first + 1, TEAMS);
            group_sync();
        }
        if (round->annealing.raises_urgency && team_number == 0)
            raise_urgency(&t);
        group_sync();
    }
    if (team_number == 0)
        store_group(&t);
    group_sync();
}
