/* One set's course from start to end, as a state machine. The model's programs do the arithmetic, for many lanes at
 * once. After each, this decides for one lane which is next, and moves numbers in and out. A step that needs nothing
 * more asks for the next step itself, and does not come here.
 *
 * Both devices use it, and NVRTC compiles it with a constant layout, so that the frame becomes registers. */
#pragma once

#include "compute/core/atomic.h"
#include "compute/formula/random.h"
#include "compute/integrator/search.h"

#ifdef __CUDACC_RTC__
#define WM_FOR_EACH_ITEM(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#else
#define WM_FOR_EACH_ITEM(i, count) for (int i = 0; i < (count); i++)
#endif

/* A guess at a state's size stands if the errors that it let through are within tolerance of this share of the largest
 * size that the state then reached. */
#define WM_ODE_EXCUSED_SHARE 1e-2
#define WM_ODE_MOST_EXCESS 1e-24

enum { WM_ODE_MOST_ROUNDS = 10000, WM_ODE_FIRST_PATIENCE = 40 };

WM_SHARED bool wm_is_finite(double x)
{
    return x - x == 0;
}

WM_SHARED wm_ode_schedule wm_schedule_of(const wm_ode_job *job, unsigned long long set)
{
    const wm_ode_schedule common = {(set - job->first_set) * (unsigned)job->samples, 0, job->samples};
    return job->schedules ? job->schedules[set] : common;
}

WM_SHARED void wm_lane_begin_pass(wm_ode_lane lane)
{
    const wm_ode_job *job = lane.job;
    const unsigned long long set = (unsigned long long)WM_SLOT(WM_AT_SET);
    WM_FOR_EACH_ITEM (i, lane.at->columns)
        WM_SLOT(lane.at->column + i) = job->columns[i][set];
    WM_FOR_EACH_ITEM (i, 2 * lane.at->draws)
        WM_SLOT(lane.at->random + i) = wm_random_share(job->draw_keys[i / 2], 2 * set + i % 2);
    WM_SLOT(WM_AT_TIME) = job->t_start;
    WM_SLOT(WM_AT_STOP) = WM_SLOT(WM_AT_LATEST) = job->t_end;
    WM_SLOT(WM_AT_DUE) = job->times[wm_schedule_of(job, set).first_time];
    WM_SLOT(WM_AT_STEP) = WM_SLOT(WM_AT_SAMPLE) = WM_SLOT(WM_AT_STEPS) = WM_SLOT(WM_AT_STALLS) = 0;
    WM_SLOT(WM_AT_LAST_ERROR) = WM_SLOT(WM_AT_GROWTH) = WM_SLOT(WM_AT_VOTES) = WM_SLOT(WM_AT_CROSSING) = 0;
    WM_SLOT(WM_AT_QUICK_EVENTS) = 0;
    WM_SLOT(WM_AT_LAST_EVENT) = -1e300;
    WM_SLOT(WM_AT_PATIENCE) = WM_ODE_FIRST_PATIENCE;
    WM_SCRATCH(WM_AT_METHOD) = lane.at->method == WM_ODE_ONLY_IMPLICIT ? WM_ODE_IMPLICIT : WM_ODE_EXPLICIT;
    WM_SLOT(WM_AT_WANT) = WM_ODE_START;
}

/* Gives an idle lane the next set. Returns false if there is none. */
WM_SHARED bool wm_lane_take_set(wm_ode_lane lane)
{
    const wm_ode_job *job = lane.job;
    const unsigned long long set = WM_ATOMIC_ADD(&job->counters->next_set, 1ULL);
    if (set >= job->end_set)
        return false;
    WM_SLOT(WM_AT_SET) = (double)set;
    WM_SLOT(WM_AT_PASS) = 0;
    WM_FOR_EACH_ITEM (i, lane.at->unscaled)
        WM_SLOT(lane.at->guess + i) = 0;
    wm_lane_begin_pass(lane);
    return true;
}

/* A state that starts at 0 has its first errors judged by a guess at its size. If that proves to have been too large,
 * or may be why the set has failed, the set is begun again with smaller guesses. */
WM_SHARED bool wm_lane_revises_guesses(wm_ode_lane lane, bool has_failed)
{
    const wm_ode_layout *at = lane.at;
    const double pass = WM_SLOT(WM_AT_PASS);
    const double allowed = has_failed && pass == 0 ? 0 : lane.job->tolerance * WM_ODE_EXCUSED_SHARE;
    bool revises = false;
    double excess = has_failed ? WM_ODE_LEAST_SHARE : 1;
    WM_FOR_EACH_ITEM (i, at->unscaled) {
        const double peak = WM_MAX(fabs(WM_SLOT(at->value + i)), WM_SLOT(at->peak + i)), guess = WM_SLOT(at->guess + i);
        const bool is_blamed = WM_SLOT(at->excused + i) > allowed * peak;
        revises |= is_blamed;
        excess = is_blamed && peak < excess * guess ? WM_MAX(peak / guess, WM_ODE_MOST_EXCESS) : excess;
        WM_SLOT(at->peak + i) = peak;
    }

    /* A state that stays tiny is fed by others while they are tiny too, so every guess falls as far as the worst must.
     */
    WM_FOR_EACH_ITEM (i, at->unscaled) {
        const double guess = WM_SLOT(at->guess + i), seen = WM_ODE_LEAST_SHARE * WM_SLOT(at->peak + i);
        WM_SLOT(at->guess + i) =
            pass + 1 == WM_ODE_MOST_PASSES ? 0 : excess * (seen > 0 && seen < guess ? seen : guess);
    }
    return revises;
}

WM_SHARED void wm_lane_end(wm_ode_lane lane, wm_ode_cause cause, int culprit, double time)
{
    wm_ode_counters *counters = lane.job->counters;
    WM_ATOMIC_ADD(&counters->steps, (unsigned long long)WM_SLOT(WM_AT_STEPS));
    if (cause != WM_ODE_OUT_OF_STEPS && wm_lane_revises_guesses(lane, cause != WM_ODE_SUCCEEDED)) {
        WM_SLOT(WM_AT_PASS) += 1;
        wm_lane_begin_pass(lane);
        return;
    }
    if (cause != WM_ODE_SUCCEEDED) {
        const wm_ode_failure failure = {time, (int)cause, culprit};
        const unsigned long long set = (unsigned long long)WM_SLOT(WM_AT_SET);
        lane.job->failures[set] = failure;
        wm_atomic_lower(&counters->first_failed, set);
        WM_ATOMIC_ADD(&counters->failed, 1ULL);
    }
    WM_ATOMIC_ADD(&counters->finished, 1ULL);
    WM_SLOT(WM_AT_WANT) = WM_ODE_IDLE;
}

/* The first of `count` slots from `first` that is not finite, or -1. */
WM_SHARED int wm_lane_find_bad(wm_ode_lane lane, int first, int count)
{
    int bad = -1;
    WM_FOR_EACH_ITEM (i, count)
        bad = bad < 0 && !wm_is_finite(WM_SLOT(first + i)) ? i : bad;
    return bad;
}

/* What is to be done about a set after a program: go on, or end for this cause. */
typedef struct {
    bool ends;
    wm_ode_cause cause;
    int culprit;
    double time;
} wm_ode_verdict;

WM_SHARED wm_ode_verdict wm_lane_verdict(wm_ode_lane lane, wm_ode_cause cause, int culprit)
{
    const wm_ode_verdict verdict = {culprit >= 0, culprit >= 0 ? cause : WM_ODE_SUCCEEDED, culprit,
                                    WM_SLOT(WM_AT_TIME)};
    return verdict;
}

/* Samples before an event's time come first, then the events, then the samples at that time. */
WM_SHARED void wm_lane_go_on(wm_ode_lane lane)
{
    const double due = WM_SLOT(WM_AT_DUE), time = WM_SLOT(WM_AT_TIME);
    const bool is_unsettled = lane.at->events > 0 && WM_SCRATCH(WM_AT_IS_UNSETTLED) != 0;
    if (due < time || (due == time && !is_unsettled))
        WM_SLOT(WM_AT_WANT) = WM_ODE_SAMPLE;
    else if (is_unsettled)
        WM_SLOT(WM_AT_WANT) = WM_ODE_EVENTS;
    else
        WM_SLOT(WM_AT_WANT) = WM_SCRATCH(WM_AT_IS_STALE) != 0 ? (double)WM_ODE_RESTART : WM_SCRATCH(WM_AT_METHOD);
}

WM_SHARED void wm_lane_mark_jump(wm_ode_lane lane, bool may_jump)
{
    WM_SCRATCH(WM_AT_IS_UNSETTLED) = WM_SCRATCH(WM_AT_IS_STALE) = may_jump;
    WM_SCRATCH(WM_AT_ROUNDS) = 0;
}

/* The steps have become too short to move the time. A state is blowing up if it would double within a few thousand such
 * steps. Otherwise the one to blame is the first that the last attempt could not compute, or else the fastest. */
WM_SHARED wm_ode_verdict wm_lane_blame_stall(wm_ode_lane lane)
{
    const wm_ode_layout *at = lane.at;
    int fastest = 0;
    double highest_rate = 0;
    WM_FOR_EACH_ITEM (i, at->model_states) {
        const double rate = fabs(WM_SLOT(at->slope + i) / WM_MAX(fabs(WM_SLOT(at->value + i)), WM_SLOT(at->peak + i)));
        const bool is_faster = rate > highest_rate && WM_SLOT(at->peak + i) > 0;
        fastest = is_faster ? i : fastest;
        highest_rate = is_faster ? rate : highest_rate;
    }
    const int bad = wm_lane_find_bad(lane, at->change, at->states);
    if (highest_rate * WM_MAX(fabs(WM_SLOT(WM_AT_TIME)), 1e-250) > 1e10)
        return wm_lane_verdict(lane, WM_ODE_BLOWS_UP, fastest);
    return wm_lane_verdict(lane, bad >= 0 ? WM_ODE_BAD_SLOPE : WM_ODE_STUCK, bad >= 0 ? bad : fastest);
}

/* A state can reach 0 in a finite time, as a draining tank does, and have no slope beyond it. No step can then land on
 * 0, so one that is falling and is already far smaller than its errors is put there. Returns whether any was. */
WM_SHARED bool wm_lane_empties_states(wm_ode_lane lane)
{
    const wm_ode_layout *at = lane.at;
    bool empties = false;
    WM_FOR_EACH_ITEM (i, at->model_states) {
        const double value = WM_SLOT(at->value + i),
                     negligible = lane.job->tolerance * WM_ODE_LEAST_SHARE * WM_SLOT(at->peak + i);
        const bool is_spent = value > 0 && value <= negligible && WM_SLOT(at->slope + i) < 0;
        WM_SLOT(at->value + i) = is_spent ? 0 : value;
        empties |= is_spent;
    }
    WM_SLOT(WM_AT_STEP) = empties ? 0 : WM_SLOT(WM_AT_STEP);
    return empties;
}

WM_SHARED wm_ode_verdict wm_lane_after_step(wm_ode_lane lane)
{
    const double stalls = WM_SLOT(WM_AT_STALLS), time = WM_SLOT(WM_AT_TIME), before = WM_SCRATCH(WM_AT_BEFORE);
    if (stalls > WM_ODE_MOST_STALLS && (WM_SLOT(WM_AT_GROWTH) == 0 || stalls > 2 * WM_ODE_MOST_STALLS))
        return wm_lane_blame_stall(lane);
    if (WM_SLOT(WM_AT_STEPS) > lane.job->step_limit)
        return wm_lane_verdict(lane, WM_ODE_OUT_OF_STEPS, 0);
    const bool is_implicit = WM_SCRATCH(WM_AT_METHOD) == WM_ODE_IMPLICIT;
    if (lane.at->method == WM_ODE_AUTO &&
        WM_SLOT(WM_AT_VOTES) >= (is_implicit ? WM_SLOT(WM_AT_PATIENCE) : (double)WM_ODE_VOTES_FOR_IMPLICIT)) {
        WM_SCRATCH(WM_AT_METHOD) = is_implicit ? WM_ODE_EXPLICIT : WM_ODE_IMPLICIT;
        WM_SLOT(WM_AT_PATIENCE) *= is_implicit ? 2 : 1;
        WM_SLOT(WM_AT_VOTES) = 0;
    }
    const bool may_trigger = lane.at->has_state_triggers && WM_SCRATCH(WM_AT_IS_STEADY) == 0;
    const bool empties = stalls > WM_ODE_REVIEWED_STALLS && time == before && wm_lane_empties_states(lane);
    wm_lane_mark_jump(lane, time >= WM_SLOT(WM_AT_STOP) || (may_trigger && time == before) || empties);
    if (may_trigger && time > before)
        wm_search_begin(lane, WM_ODE_FIND_EVENT, before, time);
    else
        wm_lane_go_on(lane);
    return wm_lane_verdict(lane, WM_ODE_SUCCEEDED, -1);
}

WM_SHARED wm_ode_verdict wm_lane_after_sample(wm_ode_lane lane)
{
    const wm_ode_job *job = lane.job;
    const wm_ode_layout *at = lane.at;
    const int bad = job->keeps_bad_outputs ? -1 : wm_lane_find_bad(lane, at->output, at->outputs);
    wm_ode_verdict verdict = wm_lane_verdict(lane, WM_ODE_BAD_OUTPUT, bad);
    verdict.time = WM_SLOT(WM_AT_DUE);
    const unsigned long long set = (unsigned long long)(long long)WM_SLOT(WM_AT_SET);
    const int sample = (int)WM_SLOT(WM_AT_SAMPLE);
    const wm_ode_schedule schedule = wm_schedule_of(job, set);
    if (job->values) {
        double *row = job->values + (schedule.first_row + (unsigned)sample) * (unsigned)at->outputs;
        WM_FOR_EACH_ITEM (i, at->outputs)
            row[i] = WM_SLOT(at->output + i);
    }
    if (sample + 1 == schedule.samples) {
        WM_FOR_EACH_ITEM (i, at->outputs)
            if (job->final)
                job->final[set * (unsigned)at->outputs + (unsigned)i] = WM_SLOT(at->output + i);
        verdict.ends = true;
    } else {
        WM_SLOT(WM_AT_SAMPLE) = sample + 1;
        WM_SLOT(WM_AT_DUE) = job->times[schedule.first_time + sample + 1];
        wm_lane_go_on(lane);
    }
    return verdict;
}

/* Events never settle if they keep triggering each other at one time, or if they come ever faster, as a bouncing ball's
 * do. */
WM_SHARED wm_ode_verdict wm_lane_after_events(wm_ode_lane lane)
{
    const double time = WM_SLOT(WM_AT_TIME), rounds = WM_SCRATCH(WM_AT_ROUNDS);
    const bool fired = WM_SCRATCH(WM_AT_FIRED) != 0;
    if (fired && rounds == 0 && lane.at->has_state_triggers) {
        const double gap = time - WM_SLOT(WM_AT_LAST_EVENT);
        const bool is_quick = gap <= 1e-10 * (time - lane.job->t_start) || gap <= 1e-13 * fabs(time);
        WM_SLOT(WM_AT_QUICK_EVENTS) = is_quick ? WM_SLOT(WM_AT_QUICK_EVENTS) + 1 : 0;
        WM_SLOT(WM_AT_LAST_EVENT) = time;
    }
    WM_SCRATCH(WM_AT_ROUNDS) = rounds + 1;
    WM_SCRATCH(WM_AT_IS_UNSETTLED) = fired;
    wm_lane_go_on(lane);
    const bool gives_up =
        rounds > WM_ODE_MOST_ROUNDS + lane.at->events || WM_SLOT(WM_AT_QUICK_EVENTS) > lane.at->events;
    return wm_lane_verdict(lane, WM_ODE_UNSETTLED, gives_up ? 0 : -1);
}

WM_SHARED wm_ode_verdict wm_lane_after_restart(wm_ode_lane lane)
{
    const wm_ode_layout *at = lane.at;
    WM_SCRATCH(WM_AT_IS_STALE) = 0;
    if (at->has_time_switches)
        wm_search_begin(lane, WM_ODE_FIND_SWITCH, WM_SLOT(WM_AT_TIME), lane.job->t_end);
    else
        wm_lane_go_on(lane);
    const int bad_value = wm_lane_find_bad(lane, at->value, at->states);
    return bad_value >= 0 ? wm_lane_verdict(lane, WM_ODE_BAD_VALUE, bad_value)
                          : wm_lane_verdict(lane, WM_ODE_BAD_SLOPE, wm_lane_find_bad(lane, at->slope, at->states));
}

WM_SHARED void wm_lane_after_probe(wm_ode_lane lane, int program)
{
    const wm_search_result result = wm_search_go_on(lane, program == WM_ODE_FIND_SWITCH);
    if (result == WM_STILL_SEARCHING)
        return;
    if (program == WM_ODE_FIND_SWITCH) {
        WM_SLOT(WM_AT_STOP) = result == WM_CHANGE_FOUND ? WM_SCRATCH(WM_AT_LIMIT) : WM_SCRATCH(WM_AT_CLEAR);
        WM_SLOT(WM_AT_LATEST) = WM_SCRATCH(WM_AT_CLEAR);
    }
    if (program == WM_ODE_FIND_EVENT && result == WM_CHANGE_FOUND)
        WM_SLOT(WM_AT_WANT) = WM_ODE_MOVE;
    else
        wm_lane_go_on(lane);
}

/* Call it for each lane that wanted the program, once that has run. */
WM_SHARED void wm_lane_after(wm_ode_lane lane, int program)
{
    wm_ode_verdict verdict = wm_lane_verdict(lane, WM_ODE_SUCCEEDED, -1);
    if (program == WM_ODE_REVIEW) {
        verdict = wm_lane_after_step(lane);
    } else if (program == WM_ODE_SAMPLE) {
        verdict = wm_lane_after_sample(lane);
    } else if (program == WM_ODE_EVENTS) {
        verdict = wm_lane_after_events(lane);
    } else if (program == WM_ODE_RESTART) {
        verdict = wm_lane_after_restart(lane);
    } else if (program == WM_ODE_FIND_EVENT || program == WM_ODE_FIND_SWITCH) {
        wm_lane_after_probe(lane, program);
    } else {
        if (program == WM_ODE_MOVE)
            WM_SLOT(WM_AT_TIME) = WM_SCRATCH(WM_AT_LIMIT);
        WM_FOR_EACH_ITEM (i, program == WM_ODE_START ? lane.at->drawn_values : 0)
            lane.job->drawn[(unsigned)i * lane.job->sets + (unsigned long long)WM_SLOT(WM_AT_SET)] =
                WM_SLOT(lane.at->drawn + i);
        wm_lane_mark_jump(lane, true);
        wm_lane_go_on(lane);
    }
    if (verdict.ends)
        wm_lane_end(lane, verdict.cause, verdict.culprit, verdict.time);
}
