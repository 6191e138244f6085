/* One attempt of each method, as a program: Dormand and Prince's explicit one, and the Rosenbrock method Rodas5P. */
#include "compute/integrator/control.h"
#include "compute/integrator/methods.h"
#include "compute/integrator/sparse_lu.h"

/* The implicit method's interpolant is tested here, away from the middle, where a symmetric error would vanish. Its
 * error does not add up from step to step, so it counts for less than the step's own. */
static const double TESTED_THETA = 0.42, INTERPOLANT_WEIGHT = 0.125;

/* Rodas5P's estimate is several times further above its true error than Dormand and Prince's is. This weight makes the
 * two methods about as accurate at one tolerance. */
static const double ESTIMATE_WEIGHT = 0.15;

void wm_ode_evaluate(const wm_ode_builder *b, wm_expr time, const wm_expr *states, wm_expr *slopes)
{
    const int count = b->at->states;
    if (!b->analysis->is_large) {
        b->inputs[WM_TIME_INPUT] = time;
        for (int i = 0; i < count; i++)
            b->inputs[b->system->variables[i].input] = states[i];
        wm_subgraph_paste(&b->analysis->slopes, b->dag, b->inputs, slopes);
        return;
    }
    for (int i = 0; i <= count; i++)
        wm_ode_put(b, b->at->argument + i, i < count ? states[i] : time);
    wm_call(b->dag, WM_ODE_SLOPES);
    for (int i = 0; i <= count; i++)
        slopes[i] = wm_read_slot(b->dag, (uint32_t)(b->at->result + i));
}

wm_status wm_ode_write_slopes(wm_ode_builder *b)
{
    const int count = b->at->states;
    wm_expr *slopes;
    WM_TRY_ALLOC(b->arena, slopes, count + 1, b->err);
    for (int i = 0; i <= count; i++)
        b->inputs[i < count ? b->system->variables[i].input : WM_TIME_INPUT] = wm_ode_slot(b, b->at->argument + i);
    wm_subgraph_paste(&b->analysis->slopes, b->dag, b->inputs, slopes);
    for (int i = 0; i <= count; i++)
        wm_ode_put(b, b->at->result + i, slopes[i]);
    return WM_OK;
}

/* The vectors k of methods.h. */
typedef struct {
    wm_expr *k[WM_MOST_STAGES];
    wm_expr *point;
} stages;

static wm_status open_stages(const wm_ode_builder *b, stages *s)
{
    for (int stage = 0; stage < WM_MOST_STAGES; stage++)
        WM_TRY_ALLOC(b->arena, s->k[stage], b->at->states + 1, b->err);
    WM_TRY_ALLOC(b->arena, s->point, b->at->states, b->err);
    return WM_OK;
}

typedef struct {
    wm_expr of[WM_MOST_STAGES];
} stage_weights;

/* Those of the first `count` stages, each times `scale`. */
static stage_weights weigh(wm_dag *g, const double *numbers, int count, wm_expr scale)
{
    stage_weights weights = {{WM_ZERO}};
    for (int stage = 0; stage < count; stage++)
        weights.of[stage] = wm_scaled(g, numbers[stage], scale);
    return weights;
}

/* The weighted sum of state i's k. */
static wm_expr combine(wm_dag *g, const stages *s, const stage_weights *weights, int i)
{
    wm_expr sum = WM_ZERO;
    for (int stage = 0; stage < WM_MOST_STAGES; stage++)
        if (weights->of[stage] != WM_ZERO)
            sum = wm_add(g, sum, wm_mul(g, weights->of[stage], s->k[stage][i]));
    return sum;
}

wm_status wm_ode_write_explicit(wm_ode_builder *b)
{
    const wm_method *m = wm_method_of(WM_DORMAND_PRINCE);
    const int last = m->stages - 1, count = b->at->states;
    wm_dag *g = b->dag;
    wm_ode_attempt a;
    stages s;
    WM_TRY(wm_ode_attempt_begin(b, WM_ODE_EXPLICIT, &a));
    WM_TRY(open_stages(b, &s));
    s.k[0] = a.start_slopes;
    s.k[last] = a.finish_slopes;
    for (int stage = 1; stage < last; stage++) {
        double theta = 0;
        for (int j = 0; j < stage; j++)
            theta += m->at[stage][j];
        const stage_weights to_point = weigh(g, m->at[stage], stage, a.length);
        for (int i = 0; i < count; i++)
            s.point[i] = wm_add(g, a.start[i], combine(g, &s, &to_point, i));
        wm_ode_attempt_evaluate(b, &a, theta, s.point, s.k[stage]);
    }
    const stage_weights to_end = weigh(g, m->at[last], last, a.length);
    for (int i = 0; i < count; i++)
        a.curves[i] = (wm_ode_interpolant){a.start[i], combine(g, &s, &to_end, i)};
    wm_ode_attempt_finish(b, &a);
    const stage_weights of_error = weigh(g, m->feed[m->stages], m->stages, a.length);
    const stage_weights of_highest = weigh(g, m->bend[2], m->stages, a.length);
    for (int i = 0; i < count; i++) {
        a.errors[i] = wm_abs(g, combine(g, &s, &of_error, i));
        a.damping[i] = a.length;
        a.point_gaps[i] = wm_sub(g, a.finish[i], s.point[i]);
        a.slope_gaps[i] = wm_sub(g, s.k[last][i], s.k[last - 1][i]);

        /* The interpolant has the right slope at both ends, which gives two of its terms for less than their sums. */
        const wm_expr at_start = wm_sub(g, wm_mul(g, a.length, s.k[0][i]), a.curves[i].change);
        const wm_expr at_end = wm_sub(g, a.curves[i].change, wm_mul(g, a.length, s.k[last][i]));
        const wm_expr highest = combine(g, &s, &of_highest, i);
        wm_ode_attempt_bend(b, &a, i, (wm_expr[]){at_start, wm_sub(g, wm_sub(g, at_end, at_start), highest), highest});
    }
    return wm_ode_attempt_end(b, &a);
}

/* 1/(gamma h) - J, in the order of elimination. */
typedef struct {
    const wm_ode_builder *b;
    const wm_lu_plan *lu;
    wm_expr *entries, *vector;
    wm_expr *jacobian, *block; /* as the analysis lists it; room for one unknown's sensitivities */
} linear_system;

#define ENTRY(e) w->entries[e]
#define ITEM(row) w->vector[row]
#define MULTIPLY(x, y) wm_times(w->b->dag, x, y)
#define SUBTRACT(x, y) wm_sub(w->b->dag, x, y)
#define INVERT(x) wm_div(w->b->dag, WM_ONE, x)

static void factorise(const linear_system *w)
{
    const wm_ode_builder *b = w->b;
    if (!b->analysis->is_large) {
        WM_LU_FACTORISE(&w->lu->pattern, ENTRY, ITEM, MULTIPLY, SUBTRACT, INVERT)
        return;
    }
    /* The routine clears the entries that are only filled in, so that there is no instruction for each. */
    wm_call(b->dag, WM_ODE_CLEAR_MATRIX);
    for (uint32_t e = 0; e < w->lu->pattern.entries; e++)
        if (w->entries[e] != WM_ZERO)
            wm_ode_put(b, b->at->matrix + (int)e, w->entries[e]);
    wm_call(b->dag, WM_ODE_FACTORISE);
}

/* In place, for the model's own states or for their sensitivities to one unknown. */
static void solve_block(const linear_system *w, wm_expr *values)
{
    const wm_ode_builder *b = w->b;
    const uint32_t count = w->lu->pattern.size;
    for (uint32_t row = 0; row < count; row++)
        w->vector[row] = values[w->lu->order[row]];
    if (!b->analysis->is_large) {
        WM_LU_SOLVE(&w->lu->pattern, ENTRY, ITEM, MULTIPLY, SUBTRACT)
    } else {
        for (uint32_t row = 0; row < count; row++)
            wm_ode_put(b, b->at->vector + (int)row, w->vector[row]);
        wm_call(b->dag, WM_ODE_SOLVE);
        for (uint32_t row = 0; row < count; row++)
            w->vector[row] = wm_read_slot(b->dag, (uint32_t)b->at->vector + row);
    }
    for (uint32_t row = 0; row < count; row++)
        values[w->lu->order[row]] = w->vector[row];
}

/* In place. The matrix is block triangular: the sensitivities depend on the states, and not on each other's. */
static void solve(const linear_system *w, wm_expr *values)
{
    const wm_ode_system *system = w->b->system;
    const wm_ode_analysis *analysis = w->b->analysis;
    wm_dag *g = w->b->dag;
    solve_block(w, values);
    for (uint32_t i = 0; i < analysis->place_count; i++) {
        const wm_matrix_place place = analysis->places[i];
        if (place.row >= system->model_states)
            values[place.row] = wm_add(g, values[place.row], wm_times(g, w->jacobian[i], values[place.column]));
    }
    for (uint32_t first = system->model_states, end = first; first < system->states; first = end) {
        memset(w->block, 0, system->model_states * sizeof *w->block);
        for (; end < system->states && system->variables[end].unknown == system->variables[first].unknown; end++)
            w->block[system->variables[end].parent] = values[end];
        solve_block(w, w->block);
        for (uint32_t i = first; i < end; i++)
            values[i] = w->block[system->variables[i].parent];
    }
}

/* `time_slopes` gets the slopes' derivatives in time. */
static wm_status make_linear_system(linear_system *w, wm_ode_attempt *a, wm_expr shift, const wm_expr **time_slopes)
{
    const wm_ode_builder *b = w->b;
    const wm_ode_analysis *analysis = b->analysis;
    wm_dag *g = b->dag;
    WM_TRY_ALLOC(b->arena, w->block, b->at->model_states, b->err);
    WM_TRY_ALLOC(b->arena, w->jacobian, analysis->jacobian.root_count, b->err);
    WM_TRY_ALLOC(b->arena, w->vector, b->at->states, b->err);
    if (!(w->entries = wm_arena_zeros(b->arena, w->lu->pattern.entries, sizeof *w->entries, b->err)))
        return WM_UNAVAILABLE;
    wm_subgraph_paste(&analysis->jacobian, g, b->inputs, w->jacobian);
    *time_slopes = w->jacobian + analysis->place_count;
    for (uint32_t i = 0; i < analysis->place_count; i++) {
        const wm_matrix_place place = analysis->places[i];
        if (place.row < b->system->model_states)
            w->entries[wm_lu_entry(&w->lu->pattern, w->lu->ranks[place.row], w->lu->ranks[place.column])] =
                wm_negate(g, w->jacobian[i]);
    }
    a->fastest_rate = WM_ZERO;
    for (int i = 0; i < b->at->model_states; i++) {
        wm_expr *diagonal = &w->entries[w->lu->pattern.diagonals[w->lu->ranks[i]]];
        const wm_expr rate = wm_abs(g, *diagonal);
        a->fastest_rate = wm_max(g, rate, a->fastest_rate);
        a->damping[i] = rate == WM_ZERO ? a->length : wm_min(g, wm_unary(g, ROUGH_INVERSE, rate), a->length);
        *diagonal = wm_add(g, shift, *diagonal);
    }
    for (int i = b->at->model_states; i < b->at->states; i++)
        a->damping[i] = a->damping[b->system->variables[i].parent];
    factorise(w);
    return WM_OK;
}

/* A stiff state can end a long step exactly right and be far out in the middle of it. Where the middle is used, this
 * adds its error: how far the interpolant is from obeying the equations there, through the same matrix as a stage. */
static void test_interpolant(const linear_system *w, wm_ode_attempt *a, stages *s, wm_expr inverse_length)
{
    const wm_ode_builder *b = w->b;
    wm_dag *g = b->dag;
    const double t = TESTED_THETA, bend_slopes[] = {1 - 2 * t, t * (2 - 3 * t), t * t * (3 - 4 * t)};
    wm_expr *defects = s->k[0];
    for (int i = 0; i < b->at->states; i++)
        s->point[i] = wm_ode_interpolate(g, &a->curves[i], wm_constant(g, t));
    wm_ode_attempt_evaluate(b, a, t, s->point, defects);
    for (int i = 0; i < b->at->states; i++) {
        wm_expr slope = a->curves[i].change;
        for (int k = 0; k < 3; k++)
            slope = wm_add(g, slope, wm_scaled(g, bend_slopes[k], a->curves[i].bend[k]));
        defects[i] = wm_sub(g, defects[i], wm_mul(g, slope, inverse_length));
    }
    solve(w, defects);
    const wm_expr is_used = b->at->has_state_triggers ? WM_ONE : wm_less(g, wm_ode_slot(b, WM_AT_DUE), a->end);
    for (int i = 0; i < b->at->states; i++)
        a->errors[i] = wm_add(g, a->errors[i],
                              wm_select(g, is_used, wm_scaled(g, INTERPOLANT_WEIGHT, wm_abs(g, defects[i])), WM_ZERO));
}

wm_status wm_ode_write_implicit(wm_ode_builder *b)
{
    const wm_method *m = wm_method_of(WM_RODAS5P);
    const int count = b->at->states;
    wm_dag *g = b->dag;
    wm_ode_attempt a;
    stages s;
    linear_system w = {b, &b->analysis->lu};
    const wm_expr *time_slopes = NULL;
    WM_TRY(wm_ode_attempt_begin(b, WM_ODE_IMPLICIT, &a));
    WM_TRY(open_stages(b, &s));
    const wm_expr inverse_length = wm_div(g, WM_ONE, a.length);
    WM_TRY(make_linear_system(&w, &a, wm_scaled(g, 1 / m->gamma, inverse_length), &time_slopes));

    /* The time is one more state, whose slope is 1. Its k, in units of the step, is the same at every step. */
    double time_ks[WM_MOST_STAGES];
    for (int stage = 0; stage < m->stages; stage++) {
        double theta = 0, fed = 1;
        for (int j = 0; j < stage; j++) {
            theta += m->at[stage][j] * time_ks[j];
            fed += m->feed[stage][j] * time_ks[j];
        }
        time_ks[stage] = fabs(fed) < 1e-9 ? 0 : m->gamma * fed;
        const stage_weights to_point = weigh(g, m->at[stage], stage, WM_ONE);
        for (int i = 0; i < count; i++) {
            s.point[i] = wm_add(g, a.start[i], combine(g, &s, &to_point, i));
            s.k[stage][i] = a.start_slopes[i];
        }
        if (stage > 0)
            wm_ode_attempt_evaluate(b, &a, theta, s.point, s.k[stage]);
        const stage_weights of_feed = weigh(g, m->feed[stage], stage, inverse_length);
        for (int i = 0; i < count; i++) {
            const wm_expr driven =
                wm_add(g, s.k[stage][i], wm_times(g, wm_scaled(g, time_ks[stage], a.length), time_slopes[i]));
            s.k[stage][i] = wm_add(g, driven, combine(g, &s, &of_feed, i));
        }
        solve(&w, s.k[stage]);
    }
    const stage_weights to_end = weigh(g, m->at[m->stages], m->stages, WM_ONE);
    const stage_weights of_error = weigh(g, m->feed[m->stages], m->stages, wm_constant(g, ESTIMATE_WEIGHT));
    for (int i = 0; i < count; i++) {
        a.curves[i] = (wm_ode_interpolant){a.start[i], combine(g, &s, &to_end, i)};
        a.errors[i] = wm_abs(g, combine(g, &s, &of_error, i));
    }
    wm_ode_attempt_finish(b, &a);
    stage_weights of_bend[3];
    for (int k = 0; k < 3; k++)
        of_bend[k] = weigh(g, m->bend[k], m->stages, WM_ONE);
    for (int i = 0; (b->interpolates || b->analysis->may_hide) && i < count; i++) {
        wm_expr bend[3];
        for (int k = 0; k < 3; k++)
            bend[k] = combine(g, &s, &of_bend[k], i);
        wm_ode_attempt_bend(b, &a, i, bend);
    }
    if (b->interpolates)
        test_interpolant(&w, &a, &s, inverse_length);
    return wm_ode_attempt_end(b, &a);
}
