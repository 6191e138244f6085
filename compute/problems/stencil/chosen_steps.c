/* Steps that are chosen to meet a tolerance, by Dormand and Prince's 5(4) pair.
 *
 * The tolerance is on the error at the end, and a wave keeps every error that it is given. So a step may spend only its
 * share of the whole span. Stability needs no rule of its own: a step that is too long makes the finest ripples grow,
 * and the estimate of the error sees them long before they matter. */
#include "compute/problems/stencil/stage_passes.h"

#include <float.h>

/* The estimate is of the fourth-order solution, and the fifth-order one that is kept is several times better. */
static const double SHARES_OF_THE_SPAN = 4;

/* No step's share is less, or none could pass a kink. Where cells switch at times of their own, some do in every step,
 * and each cell only now and then. The estimate can be fifty times too small there. */
static const double LEAST_SHARE = 1e-5, LEAST_SHARE_WITH_SWITCHES = 0.02;

/* With this weight the second estimate (stage_passes.h) keeps to that factor at a kink. In smooth stretches it is the
 * larger of the two only for errors below about 1e-11. */
static const double KINK_WEIGHT = 2e-4;

/* A step may also spend this share of what it adds to a field's size. Those add up to no more than the size, and they
 * let a field that starts from nothing rise quickly through the values that are too small to matter. */
static const double SHARE_OF_GROWTH = 0.1;

/* As shares of the span. A field that is still zero has no size to judge an error by, until a step is very short. */
static const double FIRST_LENGTH = 1e-4, LONGEST_LENGTH = 1. / 32;
static const double LENGTH_FROM_ZERO = 1e-9, LENGTH_FROM_ZERO_WITH_SWITCHES = 32 * DBL_EPSILON;

/* A field that has fallen far below its largest size is allowed errors as large as itself, which could turn its sign
 * and make it blow up. So steps lengthen only slowly once an error is this share of the field as it is. */
static const double COARSE_ERROR = 1e-3, SLOW_LENGTHENING = 1.2;

/* A step too short to move the time on is taken all the same, while its error is small beside its field. At a
 * jump it is, and at a pole it is not. A field whose slope has leapt by a large factor in one step is only now coming
 * to its size, so for a share of the span after that it may have any error. */
static const double FORCED_ERROR = 1e-7, LEAP = 1000, SHARE_AFTER_LEAP = 1e-6;
enum { MOST_FORCED_STEPS = 20000, TRIES_BETWEEN_ROUNDINGS = 16 };

/* A pulse in a formula of neighbours is slight if it can change a field by no more than so many times the share of a
 * step with switches. That is the whole tolerance, unless the fields swing to and fro. */
static const double SLIGHT_SHARES = 50;

static const double STAGE_TIMES[WM_STAGES] = {1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1};

typedef struct {
    double length, last_excess, fastest_rate;
    int64_t tries, forced_steps, was_rejected;
    double sizes[WM_MOST_GRIDS];    /* the largest that each field has been */
    double steepest[WM_MOST_GRIDS]; /* of its slopes at the last step's end */
    double leapt_at[WM_MOST_GRIDS];
    double rounding[WM_MOST_GRIDS]; /* how large the terms of its slope were, when that was last looked at */
} controller;

typedef struct {
    wm_stencil_job *job;
    const wm_stage_passes *passes;
    double span;
    controller at;
    wm_engine slope_engine, rounding_engine, pulse_engine;
    wm_schedule_reader *schedule; /* may be NULL */
    void *slopes[WM_KEPT_SLOPES][WM_MOST_GRIDS];
    void *stage[WM_MOST_GRIDS];
} stepper;

static wm_status take_sums(stepper *s, wm_pass *pass, int field, double length, wm_totals *totals, wm_error *err)
{
    wm_pass_arguments arguments = {s->job->grids[field], .stage = s->stage[field], length,
                                   s->job->rule->has_switches ? KINK_WEIGHT : 0};
    for (int i = 0; i < WM_KEPT_SLOPES; i++)
        arguments.slopes[i] = s->slopes[i][field];
    return pass(s->job->run, &arguments, wm_row_of((size_t)s->job->plan.all_cells, 2e-9, totals), err);
}

static wm_status find_slopes(stepper *s, double time, void *const *fields, int slot, wm_error *err)
{
    return wm_stencil_take(s->job, &s->slope_engine, &s->job->rule->step,
                           (wm_stencil_pass){time, 1, fields, s->slopes[slot]}, err);
}

/* Terms that overflow say nothing of rounding. */
static wm_status measure_rounding(stepper *s, double end, wm_error *err)
{
    wm_stencil_job *job = s->job;
    job->scalars[WM_SCALAR_UNTIL] = end;
    WM_TRY(wm_stencil_take(job, &s->rounding_engine, &job->rule->rounding, (wm_stencil_pass){job->time, 1}, err));
    WM_TRY(wm_stencil_collect(job, &s->rounding_engine, s->at.rounding, err));
    for (int field = 0; field < job->rule->field_count; field++)
        s->at.rounding[field] = isfinite(s->at.rounding[field]) ? s->at.rounding[field] : 0;
    return WM_OK;
}

static wm_status take_stages(stepper *s, double end, wm_error *err)
{
    const wm_stage_passes *p = s->passes;
    wm_pass *const stages[WM_STAGES] = {p->second_stage, p->third_stage, p->fourth_stage,
                                        p->fifth_stage,  p->sixth_stage, p->step_end};
    const double now = s->job->time, length = end - now;
    wm_stencil_spares(s->job, s->stage);
    for (int stage = 0; stage < WM_STAGES; stage++) {
        for (int field = 0; field < s->job->rule->field_count; field++)
            WM_TRY(take_sums(s, stages[stage], field, length, NULL, err));
        WM_TRY(find_slopes(s, STAGE_TIMES[stage] == 1 ? end : now + STAGE_TIMES[stage] * length, s->stage,
                           stage + 1 < WM_STAGES ? stage + 1 : 1, err));
    }
    return WM_OK;
}

typedef struct {
    double excess; /* the worst field's error, over what it is allowed */
    int worst;
    double coarseness;   /* the greatest error, as a share of its field's present size */
    double fastest_rate; /* at which any field swings */
    bool is_slight;      /* every error is small beside its field */
    double sizes[WM_MOST_GRIDS], steepest[WM_MOST_GRIDS], leapt_at[WM_MOST_GRIDS];
} verdict;

static double share_with_switches(const stepper *s, double fastest_rate)
{
    return fmin(LEAST_SHARE_WITH_SWITCHES, 1 / (fastest_rate * s->span));
}

static double share_of_tolerance(const stepper *s, double length, double fastest_rate)
{
    const double least = s->job->rule->has_switches ? share_with_switches(s, fastest_rate) : 0;
    return fmax(SHARES_OF_THE_SPAN * length / s->span, fmax(least, LEAST_SHARE));
}

/* Whether the step is a field's first from zero, and is as short as that need be. If its slope is already falling, it
 * is past the beginning. */
static bool is_beginning(const stepper *s, int field, double length, const wm_totals *totals)
{
    const double longest = s->job->rule->has_switches ? LENGTH_FROM_ZERO_WITH_SWITCHES : LENGTH_FROM_ZERO;
    return s->at.sizes[field] == 0 && length <= longest * s->span &&
           totals->most[WM_MOST_VALUE] <= length * totals->most[WM_MOST_SLOPE];
}

static wm_status judge(stepper *s, double length, verdict *v, wm_error *err)
{
    const int fields = s->job->rule->field_count;
    double errors[WM_MOST_GRIDS];
    bool is_excused[WM_MOST_GRIDS];
    *v = (verdict){.is_slight = true};
    for (int field = 0; field < fields; field++) {
        wm_totals totals;
        WM_TRY(take_sums(s, s->passes->measure_step, field, length, &totals, err));
        v->sizes[field] = fmax(s->at.sizes[field], totals.most[WM_MOST_VALUE]);
        errors[field] =
            isinf(totals.most[WM_MOST_ERROR] + totals.most[WM_MOST_VALUE]) ? NAN : totals.most[WM_MOST_ERROR];
        is_excused[field] = errors[field] == 0 || is_beginning(s, field, length, &totals);
        v->steepest[field] = totals.most[WM_MOST_SLOPE];
        v->leapt_at[field] = v->steepest[field] > LEAP * s->at.steepest[field] ? s->job->time : s->at.leapt_at[field];
        v->coarseness = fmax(v->coarseness, errors[field] / totals.most[WM_MOST_VALUE]);

        /* How fast it swings. One that is growing from nothing has changed no faster than the time so far. */
        const double rate = v->steepest[field] / v->sizes[field];
        v->fastest_rate = fmax(v->fastest_rate, rate * (s->job->time + length) > 10 ? rate : 0);
    }
    const double tolerance = s->job->in->tolerance.real, share = share_of_tolerance(s, length, v->fastest_rate);
    for (int field = 0; field < fields; field++) {
        const double growth = v->sizes[field] - s->at.sizes[field];
        const double rounding = DBL_EPSILON * length * s->at.rounding[field] + 16 * DBL_TRUE_MIN * fmax(length, 1);
        const double allowed = tolerance * fmax(share * v->sizes[field], SHARE_OF_GROWTH * growth) + rounding;
        const double excess = isnan(errors[field]) ? INFINITY : is_excused[field] ? 0 : errors[field] / allowed;
        const bool has_just_leapt = s->job->time - v->leapt_at[field] < SHARE_AFTER_LEAP * s->span;
        v->is_slight &= errors[field] <= (has_just_leapt ? DBL_MAX : FORCED_ERROR * v->sizes[field]);
        v->worst = excess > v->excess ? field : v->worst;
        v->excess = fmax(v->excess, excess);
    }
    return WM_OK;
}

/* The last step's excess has a say too, which keeps the length steady at the limit of stability. A step that something
 * else cut short says nothing against the length that was wanted. */
static void accept(stepper *s, double end, const verdict *v)
{
    wm_stencil_job *job = s->job;
    const double length = end - job->time, excess = fmax(v->excess, 1e-10);
    const double most =
        fmin(fmax(pow(COARSE_ERROR / v->coarseness, 0.2), SLOW_LENGTHENING), s->at.was_rejected ? 1 : 5);
    const double factor = fmin(0.9 * pow(excess, -0.2) * pow(s->at.last_excess, 0.05), most);
    const bool was_cut = length < 0.99 * s->at.length && excess < 0.5;
    s->at.length = fmax(length * fmax(factor, 0.2), was_cut ? s->at.length : 0);
    s->at.last_excess = fmin(fmax(excess, 1e-4), 1);
    s->at.was_rejected = false;
    s->at.fastest_rate = v->fastest_rate;
    for (int field = 0; field < job->rule->field_count; field++) {
        void *first = s->slopes[0][field];
        s->slopes[0][field] = s->slopes[1][field];
        s->slopes[1][field] = first;
        s->at.sizes[field] = v->sizes[field];
        s->at.steepest[field] = v->steepest[field];
        s->at.leapt_at[field] = v->leapt_at[field];
    }
    wm_stencil_flip(job);
    job->time = end;
    job->step++;
}

static wm_status stop_at_pulse(stepper *s, double *end, wm_error *err)
{
    wm_stencil_job *job = s->job;
    const double length = *end - job->time, share = SLIGHT_SHARES * share_with_switches(s, s->at.fastest_rate);
    wm_stencil_spares(job, s->stage);
    for (int i = 0; i < job->rule->ahead_count; i++)
        WM_TRY(take_sums(s, s->passes->move_ahead, job->rule->ahead_fields[i], length, NULL, err));
    job->scalars[WM_SCALAR_AHEAD] = length;
    for (int field = 0; field < job->rule->field_count; field++)
        job->scalars[WM_FIRST_SLIGHT_SCALAR + field] = share * job->in->tolerance.real * s->at.sizes[field];
    return wm_stencil_stop_at_pulse(job, &s->pulse_engine, end, err);
}

/* One try at a step, which ends at `stop` or before. */
static wm_status try_step(stepper *s, double stop, wm_error *err)
{
    wm_stencil_job *job = s->job;
    const double now = job->time, shortest = fmax(16 * DBL_EPSILON * now, 1e-30 * s->span);
    s->at.length = fmax(fmin(s->at.length, LONGEST_LENGTH * s->span), shortest);
    double end = now + 1.01 * s->at.length >= stop ? stop : now + s->at.length;
    if (s->schedule)
        end = wm_schedule_reach(s->schedule, now, end, job->in->tolerance.real).time;
    if (end == now) { /* something jumps here */
        job->time = nextafter(now, INFINITY);
        return find_slopes(s, job->time, NULL, 0, err);
    }
    if (job->rule->pulses.cells.totals > 0)
        WM_TRY(stop_at_pulse(s, &end, err));
    verdict v;
    if (s->at.tries++ % TRIES_BETWEEN_ROUNDINGS == 0 || s->at.was_rejected)
        WM_TRY(measure_rounding(s, end, err));
    WM_TRY(take_stages(s, end, err));
    WM_TRY(judge(s, end - now, &v, err));
    const bool is_forced = v.excess > 1 && s->at.length <= shortest;
    s->at.forced_steps = is_forced ? s->at.forced_steps + 1 : s->at.length > 100 * shortest ? 0 : s->at.forced_steps;
    if (is_forced && (!v.is_slight || s->at.forced_steps > MOST_FORCED_STEPS))
        return wm_fail(err, WM_DIVERGED, NULL, "%.60s %s in step %lld, at time %.6g", job->rule->grids[v.worst].name,
                       isinf(v.excess) ? "gets a NaN or an infinity" : "blows up", (long long)job->step + 1, now);
    if (v.excess <= 1 || is_forced) {
        accept(s, end, &v);
    } else {
        s->at.length = (end - now) * fmax(0.9 * pow(v.excess, -0.25), 0.1);
        s->at.was_rejected = true;
    }
    return WM_OK;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    stepper *s = context;
    WM_STATE_VALUE(pass, s->at);
    return wm_stencil_list_state(s->job, pass, err);
}

static wm_status open_stepper(stepper *s, wm_stencil_job *job, wm_error *err)
{
    const wm_rule *rule = job->rule;
    *s = (stepper){job, WM_OPS(job->run, *WM_SIMD_PICK(job->run->simd, wm_stages_on_cpu), wm_stages_on_gpu),
                   job->in->t_end.real};
    s->at = (controller){FIRST_LENGTH * s->span, 1};
    WM_TRY(wm_stencil_open_engine(job, &s->slope_engine, &rule->step, 1, WM_EXPECTED_SLOPES, err));
    WM_TRY(wm_stencil_open_engine(job, &s->rounding_engine, &rule->rounding, 1, 1, err));
    if (rule->pulses.cells.totals > 0)
        WM_TRY(wm_stencil_open_engine(job, &s->pulse_engine, &rule->pulses, 1, (double)WM_EXPECTED_SLOPES / WM_STAGES,
                                      err));
    if (rule->schedule)
        WM_TRY(wm_schedule_open(&s->schedule, rule->schedule, s->span, &job->run->arena, err));
    for (int field = 0; field < rule->field_count; field++) {
        wm_totals totals;
        for (int i = 0; i < WM_KEPT_SLOPES; i++)
            if (!(s->slopes[i][field] = wm_run_alloc(job->run, job->grid_bytes, 1, err)))
                return err->status;
        WM_TRY(take_sums(s, s->passes->measure_start, field, 0, &totals, err));
        s->at.sizes[field] = totals.most[WM_MOST_VALUE];
    }
    return WM_OK;
}

wm_status wm_stencil_take_chosen_steps(wm_stencil_job *job, wm_error *err)
{
    const wm_stencil_plan *plan = &job->plan;
    stepper s;
    const wm_state state = {list_state, &s};
    WM_TRY(open_stepper(&s, job, err));
    WM_TRY(wm_run_restore(job->run, &state, err));
    WM_TRY(find_slopes(&s, job->time, NULL, 0, err));
    while (job->moments_done < plan->moments) {
        const bool is_last = job->moments_done + 1 == plan->moments;
        const double stop = is_last ? s.span : s.span * (double)job->moments_done / (double)(plan->frames - 1);
        WM_TRY(job->time < stop ? try_step(&s, stop, err) : wm_stencil_report(job, err));
        const wm_progress progress = {job->time / s.span, {{"steps", (double)job->step}, {"time", job->time}}};
        WM_TRY(wm_run_checkpoint(job->run, job->moments_done < plan->moments ? &state : NULL, progress, err));
    }
    return WM_OK;
}
