/* Checks the fields against each other and the rule. */
#include "compute/grid/sides.h"
#include "compute/problems/stencil/stencil.h"

#include <float.h>
#include <stdio.h>

static const double MOST_CELLS = 0x1p40, MOST_STEPS = 1e12;

static wm_status read_shape_field(const wm_value *given, wm_array *shape, wm_error *err)
{
    const bool is_list = given->kind == WM_ARRAY;
    const size_t count = is_list ? wm_array_count(&given->array) : 1;
    if (count > WM_AXES)
        return wm_fail(err, WM_INVALID_INPUT, "shape", "must have 1 to %d numbers, one for each axis", WM_AXES);
    *shape = (wm_array){.rank = (int)count};
    for (size_t axis = 0; axis < count; axis++) {
        const double side = is_list ? wm_array_get(&given->array, axis) : given->real;
        if (side != floor(side))
            return wm_fail(err, WM_INVALID_INPUT, "shape", "must be whole numbers, not %.15g", side);
        shape->shape[axis] = (size_t)side;
    }
    return WM_OK;
}

/* The first grid gives the shape. `first` is its field, and is empty until then. */
static wm_status match_shape(const wm_array *grid, const char *field, wm_array *shape, wm_phrase *first, wm_error *err)
{
    if (first->text[0] == '\0') {
        *shape = *grid;
        wm_text_copy(first->text, sizeof first->text, field);
    }
    if (wm_array_same_shape(grid, shape))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, field, "is %s, but %s is %s, and all grids have one shape",
                   wm_array_shape_phrase(grid).text, first->text, wm_array_shape_phrase(shape).text);
}

/* A strip's arrays have only its own rows, and have been checked whole. */
static wm_status find_shape(const wm_stencil_input *in, const wm_strip *strip, wm_array *shape, wm_error *err)
{
    wm_phrase first = {""};
    wm_array stated;
    if (in->grid.kind == WM_ARRAY)
        WM_TRY(match_shape(&in->grid.array, "grid", shape, &first, err));
    for (size_t i = 0; i < in->grids.group.count; i++) {
        char field[sizeof err->field];
        snprintf(field, sizeof field, "grids.%s", in->grids.group.entries[i].name);
        WM_TRY(match_shape(&in->grids.group.entries[i].value.array, field, shape, &first, err));
    }
    if (in->shape.kind != WM_ABSENT && !(strip && first.text[0])) {
        WM_TRY(read_shape_field(&in->shape, &stated, err));
        WM_TRY(match_shape(&stated, "shape", shape, &first, err));
    }
    shape->shape[0] = strip ? strip->rows : shape->shape[0];
    if ((double)shape->shape[0] * (double)WM_MAX(shape->shape[1], 1) * (double)WM_MAX(shape->shape[2], 1) > MOST_CELLS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, first.text, "may have at most 2^40 cells");
    return wm_check_sides(shape, first.text, err);
}

static wm_status read_modes(const wm_value *mode, int rank, wm_border *borders, wm_error *err)
{
    const wm_field one = {"mode", .kind = WM_TEXT, .choices = WM_CHOICES(WM_BORDER_NAMES)};
    wm_span rest = wm_span_of(mode->kind == WM_TEXT ? mode->text : "reflect");
    int count = 0;
    do {
        char word[64];
        const wm_span next = wm_span_trim(wm_span_split(&rest, ','));
        snprintf(word, sizeof word, "%.*s", WM_QUOTE(next));
        wm_value choice = wm_text(word);
        WM_TRY(wm_field_choose(&one, &choice, err));
        for (int axis = count++; axis < rank; axis++)
            borders[axis] = (wm_border)choice.choice;
    } while (rest.size > 0);
    if (count == 1 || count == rank)
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, "mode", "has %d words, but the grid has %d %s; give one, or one for each",
                   count, rank, rank == 1 ? "axis" : "axes");
}

static wm_status lay_out(wm_stencil_plan *plan, const wm_stencil_input *in, const wm_strip *strip, wm_error *err)
{
    wm_array *shape = &plan->shape;
    wm_border borders[WM_AXES];
    WM_TRY(find_shape(in, strip, shape, err));
    WM_TRY(read_modes(&in->mode, shape->rank, borders, err));
    plan->all_cells = (double)wm_array_count(shape);
    plan->domain = (wm_domain){{{1, 0, 1}, {1, 0, 1}}, in->cval.real, (unsigned long long)in->seed.integer};
    long long stride = 1;
    for (int axis = shape->rank; axis-- > 0; stride *= (long long)shape->shape[axis]) {
        const int side = (int)shape->shape[axis];
        plan->domain.axes[wm_axis_for(shape->rank, axis)] = (wm_axis){side, 0, side, false, borders[axis], stride};
    }
    if (strip) {
        wm_axis *cut = &plan->domain.axes[wm_axis_for(shape->rank, 0)];
        *cut = (wm_axis){cut->side, (int)strip->own.begin, (int)strip->own.end, true, cut->border, cut->stride};
        shape->shape[0] = wm_rows_count(strip->own);
    }
    shape->dtype = plan->rule->is_single ? WM_FLOAT32 : WM_FLOAT64;
    shape->data = NULL;
    shape->on_gpu = NULL;
    return WM_OK;
}

static wm_status count_euler_steps(const wm_stencil_input *in, int64_t *steps, wm_error *err)
{
    const double exact = in->t_end.real / in->dt.real, whole = round(exact);
    if (whole > MOST_STEPS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "dt", "takes %.3g steps to reach t_end, and the most is 10^12", exact);
    if (whole < 1 || fabs(exact - whole) > fmin(1e-9 * whole, 1e-3))
        return wm_fail(err, WM_INVALID_INPUT, "dt", "must go into t_end a whole number of times, not %.12g", exact);
    *steps = (int64_t)whole;
    return WM_OK;
}

static wm_status count_steps(wm_stencil_plan *plan, const wm_stencil_input *in, wm_error *err)
{
    const wm_rule_kind kind = plan->rule->kind;
    if (kind == WM_RULE_STILL)
        return WM_OK;
    if (kind == WM_RULE_NEXT && (in->t_end.given || in->dt.given))
        return wm_fail(err, WM_INVALID_INPUT, in->t_end.given ? "t_end" : "dt",
                       "is for a rule of rates, such as u' = laplacian(u); a rule of next takes steps");
    if (kind != WM_RULE_NEXT && !in->t_end.given)
        return wm_fail(err, WM_INVALID_INPUT, "t_end", "is required for a rule of rates%s",
                       !in->steps.given ? ", as the time to run to"
                       : in->dt.given   ? ", in place of steps; give steps times dt"
                                        : ", in place of steps");
    if (kind == WM_RULE_EULER)
        WM_TRY(count_euler_steps(in, &plan->steps, err));
    if (kind != WM_RULE_NEXT && in->steps.given && (kind == WM_RULE_CHOSEN || in->steps.integer != plan->steps))
        return wm_fail(err, WM_INVALID_INPUT, "steps",
                       "is for a rule of next; for a rule of rates, t_end and dt set the steps");
    plan->steps = kind == WM_RULE_NEXT ? in->steps.integer : plan->steps;
    plan->frames = in->frames.integer;
    if (plan->frames == 1)
        return wm_fail(err, WM_INVALID_INPUT, "frames",
                       "must be 0 or at least 2, since they include the start and the end");
    if (kind != WM_RULE_CHOSEN && plan->frames > plan->steps + 1)
        return wm_fail(err, WM_INVALID_INPUT, "frames",
                       "is %lld, but may be at most %lld, which is one for the start and one for each step",
                       (long long)plan->frames, (long long)plan->steps + 1);
    if (kind == WM_RULE_CHOSEN && plan->all_cells > INT32_MAX)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "dt", "is required for a grid of 2^31 cells or more");
    return WM_OK;
}

/* The spacing is squared. */
static wm_status check_fit_float32(const wm_stencil_input *in, wm_error *err)
{
    const char *field = fabs(in->cval.real) > FLT_MAX                                      ? "cval"
                        : in->spacing.real < 1e-18 || in->spacing.real > 1e18              ? "spacing"
                        : in->dt.given && (in->dt.real < FLT_MIN || in->dt.real > FLT_MAX) ? "dt"
                                                                                           : NULL;
    return field ? wm_fail(err, WM_INVALID_INPUT, field, "is too large or too small for float32") : WM_OK;
}

wm_status wm_stencil_plan_of(wm_stencil_plan *plan, const wm_stencil_input *in, const wm_strip *strip, wm_error *err)
{
    *plan = (wm_stencil_plan){in->compiled.product, .dtype = (wm_dtype)in->dtype.choice};
    WM_TRY(lay_out(plan, in, strip, err));
    WM_TRY(count_steps(plan, in, err));
    plan->moments = WM_MAX(plan->frames, 1);
    return plan->rule->is_single ? check_fit_float32(in, err) : WM_OK;
}

wm_status wm_stencil_warn(wm_run *run, const wm_stencil_plan *plan, const wm_stencil_input *in, wm_error *err)
{
    const wm_rule *rule = plan->rule;
    const char *idle = in->steps.given && in->steps.integer != 1 ? "steps"
                       : in->t_end.given                         ? "t_end"
                       : in->dt.given                            ? "dt"
                       : in->frames.integer > 0                  ? "frames"
                                                                 : NULL;
    bool has_constant = false;
    for (int axis = 0; axis < WM_AXES; axis++)
        has_constant |= plan->domain.axes[axis].border == WM_CONSTANT;
    if (rule->kind == WM_RULE_STILL && idle)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, idle, "has no effect, since no field evolves by next or by '"));
    if (rule->kind != WM_RULE_CHOSEN && in->tolerance.given)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "tolerance", "is used only by a rule of rates without dt"));
    if (in->cval.real != 0 && !has_constant)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "cval", "is used only by the mode constant"));
    if (rule->frozen)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "rule",
                           "%.60s keeps its value at the start, though its formula uses a field or the time; to follow "
                           "those, write := for =",
                           rule->frozen));
    for (size_t i = 0; i < rule->unused.count; i++)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, rule->unused.items[i], "is not named in the rule"));
    return WM_OK;
}
