/* There is no absolute tolerance. Each state's error is judged against that state's own size, so units do not matter.
 * docs/problems/ode.md gives the rules, and this file their constants. */
#include "compute/integrator/control.h"

#include "compute/integrator/corners.h"

#include <float.h>

/* Errors add up, so after about this many steps of the typical length the tolerance falls as one over the count. */
static const double UNTIGHTENED_TIME = 12, MOST_TIGHTENING = 1e-4, LEAST_TOLERANCE = 1e-14;

static const double ROUNDING = 16 * DBL_EPSILON; /* of a slope, as a share of its terms */
static const double SMALLEST = 1e-290, LARGEST = 1e300;

/* A state is followed down to this share of its peak. An infection or a population may grow again from that low. */
static const double DEEPEST_TROUGH = 1e-10;

/* An error up to this many times the tolerance is still small enough, so a guess gets no blame for it. */
static const double UNBLAMED = 4;

/* A sensitivity may be so many times less accurate than a state. Its error is judged against its own peak, or may be as
 * large as its state's. */
static const double SENSITIVITY_SLACK = 10;

/* In its first steps a very fast state jumps from 0 to its steady value. Unless a sample shows them, its errors there
 * count only as far as they outlast the step. */
static const double SETTLING_STEPS = 6;

/* A source that sets in late rises in stairs of its last bit, and no step can follow what that feeds from nothing. So
 * in a step under this share of the time gone by, a state that beats its peak by this factor has its error excused. */
static const double ONSET_STEP = 1e-10, ONSET_GROWTH = 1.001;

/* As shares of the whole time: the longest step where the time or a state may bring a smooth pulse, and the longest
 * across a switch. */
static const double MOST_DRIVEN_STEP = 1.0 / 64, MOST_SWITCHING_STEP = 1e-4;

/* A step under this share of the whole time may be too short to change the last bit of a state. */
static const double ROUNDED_AWAY_STEP = 1e-9;

/* A corner in mid-step causes an error of about this share of the step's length, times what it hides of the slope. */
static const double HIDDEN_SHARE = 0.03;

/* A step that is as many times the typical one, over the fastest rate, is being held back by stiffness. */
static const double STIFF = 20, MOST_STIFF_PRODUCT = 2.5, LEAST_STEPS_LEFT = 40;

/* Logarithms to base 2 of factors on the step. */
static const double SAFETY = -0.15, MOST_GROWTH = 3, MOST_SHRINKING = -3.3, SWITCH_SHRINKING = -2;

#define NUMBER(x) wm_constant(g, x)
#define KEPT(slot) wm_ode_slot(b, WM_AT_##slot)

wm_status wm_ode_attempt_begin(const wm_ode_builder *b, int program, wm_ode_attempt *attempt)
{
    wm_dag *g = b->dag;
    const int states = b->at->states;
    wm_ode_attempt *a = attempt;
    *a = (wm_ode_attempt){program, KEPT(TIME), .has_switched = WM_ZERO};
    wm_expr **arrays[] = {&a->start,   &a->start_slopes, &a->finish,     &a->finish_slopes, &a->errors,
                          &a->damping, &a->point_gaps,   &a->slope_gaps, &a->spreads,       &a->allowed};
    for (size_t i = 0; i < WM_COUNT(arrays); i++)
        if (!(*arrays[i] = wm_arena_zeros(b->arena, states + 1, sizeof(wm_expr), b->err)))
            return WM_UNAVAILABLE;
    WM_TRY_ALLOC(b->arena, a->curves, states, b->err);
    for (int i = 0; i < states; i++) {
        a->start[i] = wm_ode_slot(b, b->at->value + i);
        a->start_slopes[i] = wm_ode_slot(b, b->at->slope + i);
    }
    a->start_slopes[states] = b->analysis->has_state_switches ? wm_ode_slot(b, b->at->slope + states) : WM_ZERO;

    /* A step stretches a little to reach the stop. Its length is what the time really moves by, unless that is nothing:
     * a transient too fast for the time's last bit can still be followed. */
    const wm_expr reaches = wm_at_most(g, KEPT(STOP), wm_add(g, a->time, wm_scaled(g, 1.05, KEPT(STEP))));
    a->end = wm_select(g, reaches, KEPT(STOP), wm_add(g, a->time, KEPT(STEP)));
    const wm_expr span = wm_sub(g, a->end, a->time);
    a->length = wm_select(g, wm_less(g, WM_ZERO, span), span, KEPT(STEP));
    return WM_OK;
}

static wm_expr time_of_stage(const wm_ode_builder *b, const wm_ode_attempt *a, double theta)
{
    wm_dag *g = b->dag;
    const wm_expr time = theta > 1 - 1e-9 ? a->end : wm_add(g, a->time, wm_scaled(g, theta, a->length));
    return b->at->has_time_switches ? wm_min(g, time, KEPT(LATEST)) : time;
}

void wm_ode_attempt_evaluate(const wm_ode_builder *b, wm_ode_attempt *attempt, double theta, const wm_expr *states,
                             wm_expr *slopes)
{
    wm_dag *g = b->dag;
    const int count = b->at->states;
    wm_ode_evaluate(b, time_of_stage(b, attempt, theta), states, slopes);
    if (!b->analysis->has_state_switches)
        return;
    const wm_expr *first = attempt->start_slopes;
    attempt->has_switched =
        wm_or(g, attempt->has_switched, wm_less(g, WM_ZERO, wm_abs(g, wm_sub(g, slopes[count], first[count]))));
    for (int i = 0; i < count; i++)
        attempt->spreads[i] = wm_max(g, wm_abs(g, wm_sub(g, slopes[i], first[i])), attempt->spreads[i]);
}

/* A method's stages can fall on both sides of a switch in a way that never gets past it. Euler's step does. */
void wm_ode_attempt_finish(const wm_ode_builder *b, wm_ode_attempt *attempt)
{
    wm_dag *g = b->dag;
    attempt->is_euler = attempt->has_switched;
    for (int i = 0; i < b->at->states; i++) {
        wm_ode_interpolant *curve = &attempt->curves[i];
        curve->change =
            wm_select(g, attempt->is_euler, wm_mul(g, attempt->length, attempt->start_slopes[i]), curve->change);
        attempt->finish[i] = wm_add(g, curve->origin, curve->change);
    }
    wm_ode_attempt_evaluate(b, attempt, 1, attempt->finish, attempt->finish_slopes);
}

void wm_ode_attempt_bend(const wm_ode_builder *b, wm_ode_attempt *attempt, int state, const wm_expr *bend)
{
    for (int k = 0; k < 3; k++)
        attempt->curves[state].bend[k] = wm_select(b->dag, attempt->is_euler, WM_ZERO, bend[k]);
}

typedef struct {
    wm_expr ratio; /* the worst error over what is allowed; NaN if anything was not finite */
    wm_expr point_gap, slope_gap;
    wm_expr *excused; /* for each unscaled state: its error, if only the guess at its size allows that */
} verdict;

static wm_expr whole_time(wm_dag *g)
{
    return wm_sub(g, wm_uniform(g, WM_ODE_T_END), wm_uniform(g, WM_ODE_T_START));
}

static wm_expr tightened_tolerance(const wm_ode_builder *b)
{
    wm_dag *g = b->dag;
    const wm_expr elapsed = wm_mul(g, wm_add(g, KEPT(STEPS), WM_ONE), wm_uniform(g, WM_ODE_TYPICAL_STEP));
    const wm_expr share = wm_min(g, wm_scaled(g, UNTIGHTENED_TIME, wm_unary(g, ROUGH_INVERSE, elapsed)), WM_ONE);
    return wm_max(g, wm_mul(g, wm_uniform(g, WM_ODE_TOLERANCE), wm_max(g, share, NUMBER(MOST_TIGHTENING))),
                  NUMBER(LEAST_TOLERANCE));
}

/* The method's estimate knows nothing of a jump in the slopes, so a step across one is held to what the jump could do.
 */
static verdict judge(const wm_ode_builder *b, const wm_ode_attempt *a, const wm_expr *sizes, wm_expr *excused)
{
    wm_dag *g = b->dag;
    const wm_expr tolerance = wm_uniform(g, WM_ODE_TOLERANCE), tightened = tightened_tolerance(b);
    verdict v = {WM_ZERO, WM_ZERO, WM_ZERO, excused};
    wm_expr total = WM_ZERO;
    const wm_expr is_unseen = b->at->has_state_triggers ? WM_ZERO : wm_less(g, a->end, KEPT(DUE));
    const wm_expr is_settling = wm_and(g, is_unseen, wm_less(g, KEPT(STEPS), NUMBER(SETTLING_STEPS)));
    const wm_expr inverse_length = wm_div(g, WM_ONE, a->length);
    const wm_expr elapsed = wm_sub(g, a->time, wm_uniform(g, WM_ODE_T_START));
    const wm_expr is_onset = wm_and(g, wm_less(g, a->length, wm_scaled(g, ONSET_STEP, elapsed)),
                                    wm_less(g, KEPT(PASS), NUMBER(WM_ODE_MOST_PASSES)));
    const wm_expr onset_slack = wm_select(g, is_onset, NUMBER(1e3), WM_ZERO);
    for (int i = 0; i < b->at->states; i++) {
        const wm_expr size = wm_abs(g, a->start[i]), peak = wm_max(g, size, wm_ode_slot(b, b->at->peak + i));
        wm_ode_put(b, b->at->peak + i, peak); /* any lane's next step would do the same */
        const wm_expr least = wm_max(g, wm_scaled(g, DEEPEST_TROUGH, peak), size), new_size = wm_abs(g, a->finish[i]);
        const wm_expr noise = wm_add(g, wm_mul(g, wm_scaled(g, ROUNDING, a->damping[i]), sizes[i]), NUMBER(SMALLEST));
        const wm_expr smooth = wm_add(g, wm_mul(g, tightened, wm_max(g, new_size, least)), noise);
        const wm_expr rough = wm_add(g, wm_mul(g, tolerance, wm_max(g, new_size, peak)), noise);
        wm_expr allowed =
            i < b->at->model_states
                ? wm_select(g, a->has_switched, rough, smooth)
                : wm_scaled(g, SENSITIVITY_SLACK, wm_max(g, rough, a->allowed[b->system->variables[i].parent]));
        const wm_expr of_jump = wm_mul(g, wm_scaled(g, 0.5, a->length), a->spreads[i]);
        const wm_expr error = wm_select(g, a->has_switched, wm_add(g, a->errors[i], of_jump), a->errors[i]);
        if (i < b->at->unscaled) {
            const wm_expr lasting =
                a->program == WM_ODE_EXPLICIT
                    ? error
                    : wm_select(g, is_settling, wm_mul(g, error, wm_mul(g, a->damping[i], inverse_length)), error);
            excused[i] = wm_select(g, wm_less(g, wm_scaled(g, UNBLAMED, allowed), error), lasting, WM_ZERO);
            allowed = wm_max(g, allowed, wm_mul(g, tolerance, wm_ode_slot(b, b->at->guess + i)));
            const wm_expr is_rising = wm_less(g, wm_scaled(g, ONSET_GROWTH, peak), new_size);
            allowed = wm_max(g, wm_select(g, is_rising, wm_mul(g, onset_slack, error), WM_ZERO), allowed);
        }
        a->allowed[i] = allowed;
        const wm_expr weight = wm_unary(g, ROUGH_INVERSE, wm_min(g, allowed, NUMBER(LARGEST))),
                      ratio = wm_mul(g, error, weight);
        v.ratio = i == 0 ? ratio : wm_max(g, v.ratio, ratio);
        total = wm_add(g, total, a->program == WM_ODE_IMPLICIT ? wm_add(g, error, a->finish_slopes[i]) : error);
        v.point_gap = wm_max(g, wm_times(g, wm_abs(g, a->point_gaps[i]), weight), v.point_gap);
        v.slope_gap = wm_max(g, wm_times(g, wm_abs(g, a->slope_gaps[i]), weight), v.slope_gap);
    }
    const wm_expr across = wm_div(g, a->length, wm_scaled(g, MOST_SWITCHING_STEP, whole_time(g)));
    v.ratio = wm_select(g, a->has_switched, wm_max(g, v.ratio, across), v.ratio);

    /* Where rounding hides the switch from ever shorter steps, the search for it ends with one that is taken anyway. */
    const wm_expr share = wm_unary(g, ROUGH_EXP2, wm_add(g, KEPT(CROSSING), NUMBER(WM_LOG_OF_ONE - 100)));
    const wm_expr gives_up = wm_and(g, a->has_switched, wm_at_most(g, a->length, wm_mul(g, share, whole_time(g))));
    v.ratio = wm_add(g, wm_select(g, gives_up, NUMBER(0.5), v.ratio), wm_sub(g, total, total));
    return v;
}

/* A proportional-integral controller, in logarithms. */
static void choose_length(const wm_ode_builder *b, const wm_ode_attempt *a, wm_expr ratio, wm_expr is_good,
                          wm_expr accepts)
{
    wm_dag *g = b->dag;
    const double memory = a->program == WM_ODE_EXPLICIT ? 0.04 : 0.02;
    const wm_expr error = wm_sub(g, wm_unary(g, ROUGH_LOG2, ratio), NUMBER(WM_LOG_OF_ONE));
    const wm_expr carried = wm_add(g, wm_scaled(g, memory, KEPT(LAST_ERROR)), NUMBER(SAFETY));
    const wm_expr growth = wm_min(g, wm_sub(g, carried, wm_scaled(g, 0.2 - 0.75 * memory, error)), KEPT(GROWTH));
    const wm_expr shrinking = wm_max(g, wm_sub(g, NUMBER(SAFETY), wm_scaled(g, 0.2, error)), NUMBER(MOST_SHRINKING));
    const wm_expr change =
        wm_select(g, is_good, growth, wm_select(g, a->has_switched, NUMBER(SWITCH_SHRINKING), shrinking));
    const wm_expr base = wm_select(g, is_good, a->length, wm_min(g, a->length, KEPT(STEP)));
    wm_expr next = wm_mul(g, base, wm_unary(g, ROUGH_EXP2, wm_add(g, change, NUMBER(WM_LOG_OF_ONE))));

    /* A step that the stop cut short says little about the next. */
    const wm_expr was_cut = wm_and(g, is_good, wm_at_most(g, KEPT(STOP), a->end));
    next = wm_max(g, next, wm_select(g, was_cut, KEPT(STEP), NUMBER(SMALLEST)));
    if (b->analysis->is_driven || b->analysis->may_hide)
        next = wm_min(g, next, wm_scaled(g, MOST_DRIVEN_STEP, whole_time(g)));
    wm_ode_put_if(b, b->is_active, WM_AT_STEP, next);
    wm_ode_put_if(b, accepts, WM_AT_LAST_ERROR, wm_max(g, error, NUMBER(-13)));
    wm_ode_put_if(b, b->is_active, WM_AT_GROWTH, wm_select(g, is_good, NUMBER(MOST_GROWTH), WM_ZERO));
}

/* Returns whether the votes call for a change of method. */
static wm_expr vote(const wm_ode_builder *b, const wm_ode_attempt *a, const verdict *v, wm_expr accepts)
{
    wm_dag *g = b->dag;
    const wm_expr bound =
        wm_min(g, wm_scaled(g, STIFF, wm_uniform(g, WM_ODE_TYPICAL_STEP)), NUMBER(MOST_STIFF_PRODUCT));
    const wm_expr is_far =
        wm_less(g, wm_scaled(g, LEAST_STEPS_LEFT, a->length), wm_sub(g, wm_uniform(g, WM_ODE_T_END), a->time));
    const bool is_explicit = a->program == WM_ODE_EXPLICIT;
    const wm_expr is_for =
        is_explicit ? wm_and(g, is_far, wm_less(g, wm_mul(g, bound, v->point_gap), wm_mul(g, a->length, v->slope_gap)))
                    : wm_less(g, wm_mul(g, a->length, a->fastest_rate), wm_scaled(g, 0.5, bound));
    const wm_expr fewer = wm_max(g, wm_sub(g, KEPT(VOTES), NUMBER(is_explicit ? 0.5 : 2)), WM_ZERO);
    const wm_expr votes =
        wm_select(g, accepts, wm_select(g, is_for, wm_add(g, KEPT(VOTES), WM_ONE), fewer), KEPT(VOTES));
    wm_ode_put(b, WM_AT_VOTES, votes);
    return wm_at_most(g, is_explicit ? NUMBER(WM_ODE_VOTES_FOR_IMPLICIT) : KEPT(PATIENCE), votes);
}

/* These need no mask: a step runs only when every lane is between steps. */
static void keep_interpolant(const wm_ode_builder *b, const wm_ode_attempt *a)
{
    const wm_ode_layout *at = b->at;
    wm_ode_put(b, at->scratch + WM_AT_BEFORE, a->time);
    wm_ode_put(b, at->scratch + WM_AT_SPAN, wm_sub(b->dag, a->end, a->time));
    wm_ode_put(b, at->scratch + WM_AT_METHOD, wm_constant(b->dag, a->program));
    for (int i = 0; i < at->states; i++) {
        wm_ode_put(b, at->change + i, a->curves[i].change);
        for (int k = 0; b->interpolates && k < 3; k++)
            wm_ode_put(b, at->bend + 3 * i + k, a->curves[i].bend[k]);
        if (b->interpolates)
            wm_ode_put(b, at->origin + i, a->curves[i].origin);
    }
}

/* Returns whether a trigger may have changed. */
static wm_expr probe_triggers(const wm_ode_builder *b, const wm_ode_attempt *a, wm_expr accepts)
{
    wm_dag *g = b->dag;
    const wm_expr span = wm_sub(g, a->end, a->time);
    wm_ode_bind_step(b->system, b->inputs, a->time, span, a->curves);
    const wm_probe probe = wm_watch_probe(&b->analysis->state_triggers, g, b->inputs, a->time, a->end);
    const wm_expr may_change = wm_and(g, accepts, wm_not(g, wm_and(g, probe.is_steady, wm_less(g, WM_ZERO, span))));
    wm_ode_put(b, b->at->scratch + WM_AT_IS_STEADY, wm_not(g, may_change));
    return may_change;
}

/* The count of rejections at a switch ends when a step with the switch in it is accepted. But a very short one may have
 * met the switch only by the rounding of a stage, and have moved nothing. */
static void count_crossings(const wm_ode_builder *b, const wm_ode_attempt *a, wm_expr is_good)
{
    wm_dag *g = b->dag;
    const wm_expr level_change = wm_abs(g, wm_sub(g, a->finish_slopes[b->at->states], a->start_slopes[b->at->states]));
    const wm_expr is_past = wm_or(g, wm_less(g, WM_ZERO, level_change),
                                  wm_less(g, wm_scaled(g, ROUNDED_AWAY_STEP, whole_time(g)), a->length));
    const wm_expr faded = wm_max(g, wm_sub(g, KEPT(CROSSING), NUMBER(0.125)), WM_ZERO);
    const wm_expr switched = wm_select(g, is_good, wm_select(g, is_past, WM_ZERO, KEPT(CROSSING)),
                                       wm_min(g, wm_add(g, KEPT(CROSSING), WM_ONE), NUMBER(100)));
    wm_ode_put_if(b, b->is_active, WM_AT_CROSSING, wm_select(g, a->has_switched, switched, faded));
}

/* The curve's value where it turns back, if its slopes at the two ends say that it does. */
static wm_expr extreme_of(wm_dag *g, const wm_ode_interpolant *curve, wm_expr finish)
{
    const wm_expr first = wm_add(g, curve->change, curve->bend[0]);
    const wm_expr last = wm_sub(g, curve->change, wm_add(g, curve->bend[0], wm_add(g, curve->bend[1], curve->bend[2])));
    const wm_expr theta = wm_div(g, first, wm_sub(g, first, last));
    return wm_select(g, wm_less(g, wm_mul(g, first, last), WM_ZERO), wm_ode_interpolate(g, curve, theta), finish);
}

static wm_status add_hidden_errors(const wm_ode_builder *b, const wm_ode_attempt *a)
{
    wm_dag *g = b->dag;
    wm_expr *hidden;
    WM_TRY_ALLOC(b->arena, hidden, b->at->model_states, b->err);
    b->inputs[b->system->input_count] = a->time;
    b->inputs[WM_TIME_INPUT] = time_of_stage(b, a, 1);
    for (int i = 0; i < b->at->states; i++) {
        b->inputs[b->system->variables[i].input] = a->finish[i];
        b->inputs[wm_ode_first_start_input(b->system) + (uint32_t)i] = a->start[i];
        b->inputs[wm_ode_first_extreme_input(b->system) + (uint32_t)i] = extreme_of(g, &a->curves[i], a->finish[i]);
    }
    wm_subgraph_paste(&b->analysis->hidden, g, b->inputs, hidden);
    for (int i = 0; i < b->at->model_states; i++)
        a->errors[i] = wm_add(g, a->errors[i], wm_times(g, wm_scaled(g, HIDDEN_SHARE, a->damping[i]), hidden[i]));
    return WM_OK;
}

wm_status wm_ode_attempt_end(const wm_ode_builder *b, const wm_ode_attempt *attempt)
{
    wm_dag *g = b->dag;
    const wm_ode_layout *at = b->at;
    const wm_ode_attempt *a = attempt;
    wm_expr *sizes, *excused;
    WM_TRY_ALLOC(b->arena, sizes, at->states, b->err);
    WM_TRY_ALLOC(b->arena, excused, at->unscaled, b->err);
    keep_interpolant(b, a);
    if (b->analysis->may_hide)
        WM_TRY(add_hidden_errors(b, a));
    b->inputs[WM_TIME_INPUT] = a->time;
    for (int i = 0; i < at->states; i++)
        b->inputs[b->system->variables[i].input] = a->start[i];
    wm_subgraph_paste(&b->analysis->sizes, g, b->inputs, sizes);
    const verdict v = judge(b, a, sizes, excused);
    const wm_expr is_good = wm_at_most(g, v.ratio, WM_ONE), accepts = wm_and(g, is_good, b->is_active);
    choose_length(b, a, v.ratio, is_good, accepts);

    const wm_expr is_stalled =
        wm_at_most(g, a->length, wm_add(g, wm_scaled(g, 16 * DBL_EPSILON, wm_abs(g, a->time)), NUMBER(1e-250)));
    const wm_expr stalls = wm_select(g, is_stalled, wm_add(g, KEPT(STALLS), WM_ONE), WM_ZERO);
    wm_expr needs_review = wm_and(g, accepts, wm_at_most(g, wm_min(g, KEPT(DUE), KEPT(STOP)), a->end));
    needs_review = wm_or(g, needs_review, wm_less(g, NUMBER(WM_ODE_REVIEWED_STALLS), stalls));
    needs_review = wm_or(g, needs_review, wm_less(g, wm_uniform(g, WM_ODE_STEP_LIMIT), KEPT(STEPS)));
    if (at->method == WM_ODE_AUTO)
        needs_review = wm_or(g, needs_review, vote(b, a, &v, accepts));
    if (at->has_state_triggers)
        needs_review = wm_or(g, needs_review, probe_triggers(b, a, accepts));
    if (b->analysis->has_state_switches)
        count_crossings(b, a, is_good);
    wm_ode_put_if(b, wm_and(g, b->is_active, needs_review), WM_AT_WANT, NUMBER(WM_ODE_REVIEW));
    wm_ode_put_if(b, b->is_active, WM_AT_STALLS, stalls);
    wm_ode_put(b, WM_AT_STEPS, wm_add(g, KEPT(STEPS), accepts));
    wm_ode_put_if(b, accepts, WM_AT_TIME, a->end);
    for (int i = 0; i < at->states; i++) {
        wm_ode_put_if(b, accepts, at->value + i, a->finish[i]);
        wm_ode_put_if(b, accepts, at->slope + i, a->finish_slopes[i]);
        if (i < at->unscaled)
            wm_ode_put_if(b, wm_and(g, accepts, wm_not(g, a->has_switched)), at->excused + i,
                          wm_max(g, excused[i], wm_ode_slot(b, at->excused + i)));
    }
    if (b->analysis->has_state_switches)
        wm_ode_put_if(b, accepts, at->slope + at->states, a->finish_slopes[at->states]);
    return WM_OK;
}
