/* One set's integration, written once for a team: the CPU threads or the CUDA blocks that share the set. Before it
 * includes this, a device defines `wm_team`, with the members `job`, `space`, `memory` and `control`, and these:
 *
 *     wm_team_perform(team, orders)         every run does the tasks
 *     wm_team_link(team, vector)            the scans of links.h, each of which returns its totals
 *     wm_team_link_factor(team)
 *     wm_team_link_solve(team, group)
 *     wm_team_measures(team)
 *     wm_team_join(team, joining)           fills `joining->rates`
 *     wm_team_sync(team)                    each then sees what all have written
 *     WM_TEAM_FOR(team, i, begin, end)      a loop that the team shares
 *     WM_TEAM_DECIDE(statement)             changes the control, while no run reads it
 */
#pragma once

#include "compute/problems/aggregation/joining.h"
#include "compute/problems/aggregation/links.h"
#include "compute/problems/aggregation/tasks.h"

WM_DEVICE wm_orders wm_orders_of(unsigned tasks)
{
    const wm_orders orders = {tasks, NULL, -INFINITY, NULL, {0, 0}, 0};
    return orders;
}

WM_DEVICE wm_occupied_lengths wm_extent_of(wm_window window)
{
    const wm_occupied_lengths extent = {window.bottom, window.top};
    return extent;
}

/* The state's own sums replace those that the steps have added up. */
WM_DEVICE void wm_step_link_state(wm_team *team)
{
    wm_control *c = team->control;
    const wm_sums sums = wm_team_link(team, c->state);
    WM_TEAM_DECIDE((c->now.number = sums.number, c->now.mass = sums.mass));
}

WM_DEVICE double *wm_step_row(const wm_sweep *job, const wm_control *c, int row)
{
    return job->distributions + ((size_t)c->set.index * (size_t)job->rows + (size_t)row) * (size_t)job->lengths;
}

/* Lays the start, or the state, over the window that is planned. The state passes through a plain vector. If the
 * window does not fit, the set is parked halfway, with that vector in its last row, which no sample has filled yet. */
WM_DEVICE void wm_step_move(wm_team *team)
{
    const wm_sweep *job = team->job;
    wm_control *c = team->control;
    const bool loading = c->phase == WM_LOADING, moving = c->phase == WM_MOVING;
    wm_team_sync(team);
    WM_TEAM_DECIDE(if (!moving) wm_control_plan_window(c, team->space->tiling); c->blend.count = 0);
    const bool parks = c->next_window.top > job->lengths;
    double *last_row = job->rows > 0 ? wm_step_row(job, c, job->rows - 1) : NULL;
    wm_orders orders = wm_orders_of(WM_TASK_EXPORT);
    orders.exported = moving && !parks ? team->memory /* the first stage's vector */ : last_row;
    orders.imported = loading ? job->start : orders.exported;
    orders.known = loading ? job->occupied : wm_extent_of(c->window);
    orders.vector = c->state;
    if (moving && orders.exported)
        wm_team_perform(team, &orders);
    wm_team_sync(team);
    if (parks) {
        WM_TEAM_DECIDE(c->phase = WM_PARKED);
        return;
    }
    WM_TEAM_DECIDE(
        (c->window = c->next_window, c->first_known = false, c->phase = loading ? WM_SAMPLING : WM_STEPPING));
    orders.tasks = WM_TASK_IMPORT;
    wm_team_perform(team, &orders);
    wm_step_link_state(team);
}

/* Does `orders`, and adds to them the import of the planned stage's rates of joining. */
WM_DEVICE void wm_step_join(wm_team *team, wm_orders *orders)
{
    const wm_control *c = team->control;
    const wm_joining joining =
        wm_joining_in(team->memory + team->space->joining, team->job->roots, &c->set.kinetics, c->window.top);
    orders->tasks |= WM_TASK_EXPORT;
    orders->exported = joining.rates;
    wm_team_perform(team, orders);
    WM_TEAM_FOR (team, i, 0, c->window.bottom - 1)
        joining.rates[i] = 0;
    wm_team_sync(team);
    wm_team_join(team, &joining);
    orders->tasks = WM_TASK_IMPORT;
    orders->imported = joining.rates;
    orders->known = wm_extent_of(c->window);
    orders->vector = wm_control_vector(c, c->blend.count);
}

WM_DEVICE void wm_step_note_stage(const wm_sweep *job, wm_control *c, int stage, wm_sums own, wm_sums border)
{
    c->released = -own.mass / (1 + border.mass);
    c->d_monomer[stage] = c->released;
    c->d_number[stage] = own.number + c->released * border.number;
    wm_control_plan_stage(job, c, stage + 1);
}

/* From this many lengths, a whole step with joining would keep the solve too long from pausing. */
enum { WM_LONG_WINDOW = 1 << 16 };

WM_DEVICE void wm_step_try(wm_team *team)
{
    wm_control *c = team->control;
    const bool implicit = wm_control_is_implicit(c), is_begun = c->stages_done > 0;
    const int first = is_begun ? c->stages_done : c->first_known, stages = wm_method_of(c->method)->stages;
    wm_sums border = {c->border_number, c->border_mass};
    WM_TEAM_DECIDE(c->stages_done = 0; wm_control_plan_stage(team->job, c, first));
    if (implicit && !is_begun) {
        const wm_orders orders = wm_orders_of(WM_TASK_MAP);
        wm_team_perform(team, &orders);
        wm_team_link_factor(team);
    }
    for (int stage = first; stage < stages; stage++) {
        wm_orders orders = wm_orders_of(!implicit ? 0 : stage == 0 ? WM_TASK_FACTOR : WM_TASK_SOLVE);
        if (c->set.kinetics.k_join > 0)
            wm_step_join(team, &orders);
        orders.tasks |= WM_TASK_STAGE;
        wm_team_perform(team, &orders);
        if (implicit && stage == 0)
            border = wm_team_link_solve(team, WM_OF_BORDER);
        const wm_sums own =
            implicit ? wm_team_link_solve(team, WM_OF_STAGE) : wm_team_link(team, wm_control_vector(c, stage));
        WM_TEAM_DECIDE(wm_step_note_stage(team->job, c, stage, own, border));
        if (wm_window_cells(c->window) >= WM_LONG_WINDOW) {
            WM_TEAM_DECIDE(
                (c->stages_done = stage + 1, c->border_number = border.number, c->border_mass = border.mass));
            return;
        }
    }
    const wm_orders orders = wm_orders_of(WM_TASK_MEASURE | (implicit ? WM_TASK_SOLVE : 0));
    wm_team_perform(team, &orders);
    const wm_measures measures = wm_team_measures(team);
    WM_TEAM_DECIDE(wm_control_judge(team->job, c, &measures);
                   if (c->phase == WM_STEPPING) wm_control_plan_window(c, team->space->tiling));
}

WM_DEVICE void wm_step_write_distribution(wm_team *team)
{
    const wm_sweep *job = team->job;
    wm_control *c = team->control;
    const int sample = c->sampled, shortest = WM_MAX(c->window.bottom, c->set.kinetics.n_c);
    wm_orders orders = wm_orders_of(WM_TASK_EXPORT);
    orders.exported = wm_step_row(job, c, sample - job->first_kept);
    orders.least = 0;
    WM_TEAM_DECIDE(c->blend.count = wm_control_weights(c, job->times[sample], c->blend.along));
    wm_team_perform(team, &orders);
    WM_TEAM_FOR (team, i, 0, shortest - 1)
        orders.exported[i] = i == 0 ? wm_control_sample(job, c, sample).monomer : 0;
    WM_TEAM_FOR (team, i, c->window.top, job->lengths)
        orders.exported[i] = 0;
}

/* Writes the step's samples, as far as the next whole distribution; after the last, goes on to the next step. */
WM_DEVICE void wm_step_sample(wm_team *team)
{
    const wm_sweep *job = team->job;
    wm_control *c = team->control;
    const int kept = WM_MAX(c->sampled, job->first_kept), end = WM_MIN(kept + 1, c->reached);
    WM_TEAM_FOR (team, sample, c->sampled, end)
        wm_control_write_sample(job, c, sample);
    if (kept < end) {
        WM_TEAM_DECIDE(c->sampled = kept);
        wm_step_write_distribution(team);
    }
    const bool stepped = c->h > 0, last = end == c->reached;
    WM_TEAM_DECIDE(c->sampled = end; if (last) wm_control_commit(job, c);
                   if (c->phase == WM_STEPPING) wm_control_plan_window(c, team->space->tiling));
    if (last && stepped && c->phase == WM_STEPPING)
        wm_step_link_state(team);
}

WM_DEVICE bool wm_step_is_busy(const wm_control *c)
{
    return c->phase != WM_IDLE && c->phase != WM_FINISHED && c->phase != WM_PARKED && c->phase != WM_OVERFLOWED;
}

/* Does one piece of work, of a size that the window bounds. The set must be busy. */
WM_DEVICE void wm_step(wm_team *team)
{
    if (team->control->phase == WM_STEPPING)
        wm_step_try(team);
    else if (team->control->phase == WM_SAMPLING)
        wm_step_sample(team);
    else
        wm_step_move(team);
}
