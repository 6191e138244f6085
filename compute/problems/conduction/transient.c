/* Follows a part in time by the formulas of bdf.h. Each step is one solve, which starts from an extrapolation and so
 * takes few iterations. */
#include "compute/problems/conduction/transient.h"

#include "compute/core/times.h"
#include "compute/problems/conduction/bdf.h"
#include "compute/problems/conduction/converge.h"
#include "compute/run/checkpoint.h"

#include <float.h>
#include <string.h>

/* Each step may make an error of this share of the tolerance, and less once there have been so many, since errors in
 * the slowest modes add up. Its solve may leave a share of that. */
static const double STEP_SHARE = 0.2, MANY_STEPS = 300, SOLVE_SHARE = 0.1;

/* Nothing can be measured against a range or a flow that is 0, as at a uniform start. So the range is taken to be at
 * least one share of the widest so far, and another of the change that the boundaries could bring about. */
static const double NEGLIGIBLE_SHARE = 1e-6, POSSIBLE_CHANGE_SHARE = 1e-10;

/* No formula may change by more than this share of its range during a first step. */
static const double STEEP_SHARE = 0.01;

enum { MOST_FORCED_STEPS = 500 };

typedef struct {
    wm_part_system *system;
    wm_bdf_state at;
    double *arrays[WM_PAST_STEPS + 1]; /* the past values, and last the step's own */
    wm_schedule_reader *schedule;      /* may be NULL */
    double *formulas;                  /* their values, and room for as many more */
    double t_end;
    const double *times;
    double *history;
} stepper;

static wm_status set_time(stepper *s, double time, wm_error *err)
{
    if (!s->schedule)
        return WM_OK;
    WM_TRY(wm_schedule_values(s->schedule, time, s->formulas, err));
    return wm_part_set_amounts(s->system, s->formulas, err);
}

/* Points the passes at the latest `count` values, or as many as there are, and returns how many that is. The others
 * have weights of 0, and are not read. */
static int use_past(stepper *s, int count)
{
    wm_part_pass *pass = &s->system->pass;
    count = WM_MIN(count, s->at.past_count);
    for (int step = 0; step < WM_PAST_STEPS; step++)
        pass->past[step] = s->arrays[step < count ? step : 0];
    pass->part.values = s->arrays[WM_PAST_STEPS];
    return count;
}

/* The rate is the slope at `time` of the polynomial through the new value and the latest `order` past ones. */
static wm_status solve_step(stepper *s, double time, int order, wm_accuracy accuracy, wm_error *err)
{
    wm_part_pass *pass = &s->system->pass;
    wm_bdf_weights(&s->at, use_past(s, order + 1), time, 1, pass->weights[0]);
    wm_bdf_weights(&s->at, order, time, 1, pass->weights[1]);
    pass->shift = 0;
    for (int j = 0; j < order; j++) {
        pass->weights[1][j] /= s->at.times[j] - time;
        pass->shift += 1 / (time - s->at.times[j]);
    }
    WM_TRY(set_time(s, time, err));
    WM_TRY(WM_PASS(s->system, predict, 5e-9, NULL, err));
    return wm_part_converge(s->system, accuracy, err);
}

static double step_share(const stepper *s)
{
    const double share =
        STEP_SHARE * s->system->in->tolerance.real * fmax(fmin(MANY_STEPS / (s->at.steps + 1), 1), 1e-2);
    return fmax(share, 1e-13);
}

static double range_floor(const wm_bdf_state *at)
{
    return fmax(at->least_range, at->highest + at->negated_lowest);
}

/* Flows count as nothing when over the whole job they would carry next to nothing. */
static double flow_floor(const stepper *s, double range)
{
    return NEGLIGIBLE_SHARE * range * fmin(s->system->all_ties, s->system->survey.sums[WM_ALL_CAPACITY] / s->t_end);
}

static wm_status judge_step(stepper *s, double time, wm_bdf_verdict *v, wm_error *err)
{
    const wm_bdf_state *at = &s->at;
    *v = (wm_bdf_verdict){{at->order, at->order - 1, at->order + 1}};
    use_past(s, at->order + 2);
    for (int i = 0; i < 3; i++) {
        const int count = WM_MIN(v->orders[i] + 1, at->past_count);
        wm_bdf_weights(at, count, time, (time - at->times[0]) / (time - at->times[count - 1]),
                       s->system->pass.weights[i]);
    }
    wm_totals found;
    WM_TRY(WM_PASS(s->system, judge, 8e-9, &found, err));

    v->range = wm_range_of(&found);
    const double range = fmax(v->range, range_floor(at)), error = fmax(found.most[WM_LARGEST], 0);
    const double flow = fmax(wm_part_flow(s->system, &found), flow_floor(s, range));
    const double flow_error = fmin(found.sums[WM_TIED_ERROR], found.sums[WM_STORED_ERROR]);
    const double scale = flow_error > 0 ? fmin(range, flow * (error / flow_error)) : range;
    v->allowed = fmax(step_share(s) * scale, fmax(64 * wm_part_rounding(s->system, &found), DBL_MIN));
    for (int i = 0; i < 3; i++) {
        const bool is_judged =
            i == 0 || (v->orders[i] >= 1 && v->orders[i] <= WM_HIGHEST_ORDER && v->orders[i] < at->past_count);
        v->excesses[i] = is_judged ? fmax(found.most[WM_LARGEST + i], 0) / v->allowed : INFINITY;
    }
    return WM_OK;
}

/* Takes the samples up to `time` from the polynomial through the past values. */
static wm_status record(stepper *s, double time, int order, wm_error *err)
{
    wm_bdf_state *at = &s->at;
    wm_part_pass *pass = &s->system->pass;
    for (; at->recorded < (double)s->system->in->samples.integer && s->times[(size_t)at->recorded] <= time;
         at->recorded++) {
        const double when = s->times[(size_t)at->recorded];
        wm_totals found;
        wm_bdf_weights(at, use_past(s, order + 1), when, 1, pass->weights[0]);
        pass->out = s->history + (size_t)at->recorded * s->system->layout.cells;
        WM_TRY(set_time(s, when, err));
        WM_TRY(WM_PASS(s->system, sample, 4e-9, &found, err));
        at->highest = fmax(at->highest, found.most[WM_HIGHEST_VALUE]);
        at->negated_lowest = fmax(at->negated_lowest, found.most[WM_NEGATED_LOWEST]);
    }
    return WM_OK;
}

/* Makes the step's values the latest of the past. */
static void accept(stepper *s, double time)
{
    wm_bdf_state *at = &s->at;
    double *latest = s->arrays[WM_PAST_STEPS];
    memmove(s->arrays + 1, s->arrays, WM_PAST_STEPS * sizeof *s->arrays);
    memmove(at->times + 1, at->times, (WM_PAST_STEPS - 1) * sizeof *at->times);
    s->arrays[0] = latest;
    at->times[0] = time;
    at->past_count = WM_MIN(at->past_count + 1, WM_PAST_STEPS);
    at->steps++;
}

/* After a jump the past says nothing of what is to come. */
static wm_status start_again(stepper *s, double time, wm_error *err)
{
    wm_bdf_state *at = &s->at;
    at->times[0] = at->started = time;
    at->past_count = at->order = 1;
    at->steps_alike = 0;
    at->length = at->first_length;
    return record(s, time, 0, err);
}

/* A first step sees the formulas only at its end, and would miss one that has died away by then. So it is cut until
 * none changes much. */
static wm_status limit_first_step(stepper *s, double least_length, wm_error *err)
{
    const size_t count = s->system->conditions->formula_count;
    const double now = s->at.times[0], *least, *greatest;
    double *at_start = s->formulas + count;
    wm_schedule_extremes(s->schedule, &least, &greatest);
    WM_TRY(wm_schedule_values(s->schedule, fmin(now + least_length, s->t_end), at_start, err));
    for (size_t i = 0; i < count && s->at.length > least_length;) {
        if (i == 0)
            WM_TRY(wm_schedule_values(s->schedule, fmin(now + s->at.length, s->t_end), s->formulas, err));
        const bool is_steep = fabs(s->formulas[i] - at_start[i]) > STEEP_SHARE * (greatest[i] - least[i]);
        s->at.length /= is_steep ? 8 : 1;
        i = is_steep ? 0 : i + 1;
    }
    return WM_OK;
}

/* The step's end: its length ahead, unless the schedule or the job ends it sooner. A step just short of such an end is
 * halved, so that no sliver is left. */
static wm_schedule_stop choose_end(const stepper *s, double least_length)
{
    const double now = s->at.times[0], length = fmax(s->at.length, least_length);
    wm_schedule_stop stop = {fmin(now + 1.5 * length, s->t_end)};
    if (s->schedule)
        stop = wm_schedule_reach(s->schedule, now, stop.time, step_share(s));
    if (stop.time <= now + 1.05 * length)
        return stop;
    return (wm_schedule_stop){stop.jumps || stop.time == s->t_end ? now + (stop.time - now) / 2 : now + length};
}

static wm_status try_step(stepper *s, wm_error *err)
{
    wm_bdf_state *at = &s->at;
    const double now = at->times[0], least_length = fmax(32 * DBL_EPSILON * now, 1e-25 * s->t_end);
    if (s->schedule && at->past_count == 1)
        WM_TRY(limit_first_step(s, least_length, err));
    const wm_schedule_stop stop = choose_end(s, least_length);
    const double time = stop.time, length = time - now;
    if (length == 0)
        return start_again(s, nextafter(now, INFINITY), err);

    /* Only the last step's flows are returned, so only there must the solve get them right. */
    const int order = at->order;
    const double share = SOLVE_SHARE * step_share(s);
    wm_accuracy accuracy = {.in_values = SOLVE_SHARE * at->allowed, .in_flows = INFINITY};
    if (at->past_count == 1)
        accuracy = (wm_accuracy){.range_share = share, .in_values = share * range_floor(at), .in_flows = INFINITY};
    if (time == s->t_end) {
        accuracy.flow_share = s->system->in->tolerance.real;
        accuracy.in_flows = accuracy.flow_share * flow_floor(s, range_floor(at));
    }
    wm_bdf_verdict v;
    WM_TRY(solve_step(s, time, order, accuracy, err));
    WM_TRY(judge_step(s, time, &v, err));

    const bool passes = v.excesses[0] <= 1, is_accepted = passes || length <= 2 * least_length;
    at->forced_steps = passes ? 0 : at->forced_steps + is_accepted;

    /* Just after a start, such errors are in modes that die at once. Later ones come from a formula, and stay. */
    const bool is_lost = !passes && is_accepted && now - at->started > 2 * MOST_FORCED_STEPS * least_length &&
                         v.excesses[0] * v.allowed > s->system->in->tolerance.real * fmax(v.range, range_floor(at));
    if (is_lost || at->forced_steps > MOST_FORCED_STEPS)
        return wm_fail(
            err, WM_NOT_CONVERGED, "tolerance",
            "cannot be kept at time %.15g, even by the shortest steps; a formula may grow without bound there", now);
    if (is_accepted && at->past_count == 1)
        at->first_length = fmin(length * wm_bdf_growth(at, &v, 0), 1e-6 * s->t_end);
    wm_bdf_plan_next(at, &v, length, is_accepted);
    at->allowed = is_accepted ? v.allowed : fmin(v.allowed, at->allowed);
    if (!is_accepted)
        return WM_OK;
    at->least_range = fmax(at->least_range, NEGLIGIBLE_SHARE * v.range);
    accept(s, time);
    WM_TRY(record(s, time, order, err));
    return stop.jumps && time < s->t_end ? start_again(s, nextafter(time, INFINITY), err) : WM_OK;
}

/* One implicit step over the whole span, with the formulas at each of their extremes, shows how much can change. */
static wm_status find_least_range(stepper *s, wm_error *err)
{
    const double *extremes[2] = {NULL, NULL};
    if (s->schedule)
        wm_schedule_extremes(s->schedule, &extremes[0], &extremes[1]);
    s->system->pass.shift = 1 / s->t_end;
    for (int i = 0; i < (s->schedule ? 2 : 1); i++) {
        double change = 0;
        WM_TRY(wm_part_set_amounts(s->system, extremes[i], err));
        WM_TRY(WM_PASS(s->system, start_in_time, 2e-9, NULL, err));
        WM_TRY(wm_part_estimate_error(s->system, &change, err));
        s->at.assumed_range = fmax(s->at.assumed_range, POSSIBLE_CHANGE_SHARE * change);
    }
    return WM_OK;
}

static wm_status start_at_zero(stepper *s, double least_range, wm_error *err)
{
    s->at = (wm_bdf_state){.past_count = 1,
                           .order = 1,
                           .assumed_range = s->at.assumed_range,
                           .least_range = least_range,
                           .highest = -INFINITY,
                           .negated_lowest = -INFINITY};
    s->at.length = s->at.first_length = 1e-6 * s->t_end;
    s->system->pass.part.values = s->arrays[0];
    WM_TRY(wm_part_set_amounts(s->system, NULL, err));
    WM_TRY(WM_PASS(s->system, start_in_time, 2e-9, NULL, err));
    return record(s, 0, 0, err);
}

/* Where a formula's extreme is very brief, even that share of it may be more than all that happened. The errors were
 * then measured against too much, so the job is done once more. */
static wm_status restart_if_range_overestimated(stepper *s, wm_error *err)
{
    const double assumed = s->at.assumed_range;
    if (!s->schedule || s->at.times[0] < s->t_end || assumed <= fmax(s->at.highest, s->at.negated_lowest))
        return WM_OK;
    s->at.assumed_range = 0;
    return start_at_zero(s, POSSIBLE_CHANGE_SHARE * assumed, err);
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    stepper *s = context;
    const size_t bytes = s->system->layout.cells * sizeof(double);
    WM_STATE_VALUE(pass, s->at);
    WM_STATE_VALUE(pass, s->system->history);
    for (int step = 0; step < WM_MIN(s->at.past_count, WM_PAST_STEPS); step++)
        wm_state_memory(pass, s->arrays[step], bytes);
    wm_state_memory(pass, s->history, (size_t)fmin(s->at.recorded, (double)s->system->in->samples.integer) * bytes);
    return WM_OK;
}

static wm_status open_stepper(stepper *s, wm_part_system *system, wm_conduction_output *out, wm_error *err)
{
    wm_run *run = system->run;
    const wm_conduction_input *in = system->in;
    const size_t samples = (size_t)in->samples.integer;
    *s = (stepper){system, .t_end = in->t_end.real};

    const wm_array *shape = &system->layout.shape;
    const wm_array all = {WM_FLOAT64, shape->rank + 1, {samples, shape->shape[0], shape->shape[1], shape->shape[2]}};
    double *times = wm_run_output(run, &out->times, (wm_array){WM_FLOAT64, 1, {samples}}, err);
    if (!times || !(s->history = wm_run_result(run, &out->history, all, err)))
        return err->status;
    wm_times_fill(times, samples, &in->times, 0, s->t_end);
    s->times = times;
    s->arrays[0] = system->pass.part.values;
    for (int step = 1; step <= WM_PAST_STEPS; step++)
        WM_TRY_RUN_ALLOC(run, s->arrays[step], system->layout.cells, err);
    if (!system->conditions->schedule)
        return WM_OK;
    WM_TRY_ALLOC(&run->arena, s->formulas, 2 * system->conditions->formula_count, err);
    WM_TRY(wm_schedule_open(&s->schedule, system->conditions->schedule, s->t_end, &run->arena, err));
    return wm_schedule_values(s->schedule, 0, s->formulas, err); /* no step asks, but they must be finite there too */
}

wm_status wm_part_follow(wm_part_system *system, wm_conduction_output *out, wm_error *err)
{
    stepper s;
    wm_totals ties;
    WM_TRY(open_stepper(&s, system, out, err));
    WM_TRY(wm_part_connect(system, WM_NOT_DRIVEN, &ties, err));
    WM_TRY(wm_network_coarsen(&system->network, err));
    if (system->survey.sums[WM_ALL_CAPACITY] > 0)
        system->pass.offset = system->survey.most[WM_HIGHEST_VALUE] / 2 - system->survey.most[WM_NEGATED_LOWEST] / 2;
    if (s.t_end > 0)
        WM_TRY(find_least_range(&s, err));
    WM_TRY(start_at_zero(&s, s.at.assumed_range, err));

    const wm_state state = {list_state, &s};
    WM_TRY(wm_run_restore(system->run, &state, err));
    while (s.at.times[0] < s.t_end) {
        WM_TRY(try_step(&s, err));
        WM_TRY(restart_if_range_overestimated(&s, err));
        const wm_progress progress = {
            s.at.times[0] / s.t_end,
            {{"time", s.at.times[0]}, {"steps", s.at.steps}, {"iterations", (double)system->history.iterations}}};
        WM_TRY(wm_run_checkpoint(system->run, &state, progress, err));
    }
    system->pass.part.values = s.arrays[0];
    WM_TRY(set_time(&s, s.t_end, err));
    return wm_network_renew(&system->network, err);
}
