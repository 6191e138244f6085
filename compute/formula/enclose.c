#include "compute/formula/enclose.h"

typedef struct {
    wm_expr low, high;
} range;

bool wm_op_jumps(uint32_t op)
{
    return op == WM_OP_LESS || op == WM_OP_AT_MOST || op == WM_OP_FLOOR || op == WM_OP_CEIL || op == WM_OP_REMAINDER;
}

bool wm_op_has_corner(uint32_t op)
{
    return op == WM_OP_ABS || op == WM_OP_MIN || op == WM_OP_MAX;
}

bool wm_op_may_be_steep(uint32_t op)
{
    return wm_op_jumps(op) || op == WM_OP_EXP || op == WM_OP_COSH || op == WM_OP_TANH || op == WM_OP_ATAN;
}

static range hull(wm_dag *g, range a, range b)
{
    const wm_expr low = wm_min(g, a.low, b.low);
    return (range){low, wm_max(g, a.high, b.high)};
}

static range point(wm_expr value)
{
    return (range){value, value};
}

static range choose(wm_dag *g, wm_expr condition, range then, range otherwise)
{
    const wm_expr low = wm_select(g, condition, then.low, otherwise.low);
    return (range){low, wm_select(g, condition, then.high, otherwise.high)};
}

static range everything(wm_dag *g)
{
    const wm_expr infinity = wm_constant(g, INFINITY);
    return (range){wm_negate(g, infinity), infinity};
}

static wm_expr holds_zero(wm_dag *g, range a)
{
    const wm_expr reaches_down = wm_at_most(g, a.low, WM_ZERO);
    return wm_and(g, reaches_down, wm_at_most(g, WM_ZERO, a.high));
}

/* The hull of four values. */
static range hull_of(wm_dag *g, const wm_expr *values)
{
    const range first = hull(g, point(values[0]), point(values[1]));
    return hull(g, first, hull(g, point(values[2]), point(values[3])));
}

/* For an operation that is monotonic in each operand. */
static range over_corners(wm_dag *g, wm_op op, range a, range b)
{
    wm_expr corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = wm_apply(g, op, i % 2 ? a.high : a.low, i / 2 ? b.high : b.low, 0);
    return hull_of(g, corners);
}

static range absolute(wm_dag *g, range a)
{
    const wm_expr low = wm_max(g, wm_max(g, a.low, wm_negate(g, a.high)), WM_ZERO);
    return (range){low, wm_max(g, wm_negate(g, a.low), a.high)};
}

/* For a function that rises over its domain, from `least` to `most`. Beyond that, it counts as at the domain's end. */
static range rising(wm_dag *g, wm_op op, range a, double least, double most)
{
    wm_expr ends[] = {a.low, a.high};
    for (int i = 0; i < 2; i++) {
        ends[i] = isfinite(least) ? wm_max(g, wm_constant(g, least), ends[i]) : ends[i];
        ends[i] = isfinite(most) ? wm_min(g, wm_constant(g, most), ends[i]) : ends[i];
        ends[i] = wm_apply(g, op, ends[i], 0, 0);
    }
    return (range){ends[0], ends[1]};
}

/* Whether it holds `phase` plus a whole number of periods. */
static wm_expr holds_phase(wm_dag *g, range a, double phase, double period)
{
    wm_expr turns[] = {a.low, a.high};
    for (int i = 0; i < 2; i++)
        turns[i] = wm_unary(g, FLOOR, wm_scaled(g, 1 / period, wm_sub(g, turns[i], wm_constant(g, phase))));
    return wm_not(g, wm_at_most(g, turns[1], turns[0]));
}

static range wave(wm_dag *g, wm_op op, range a)
{
    const double crest = op == WM_OP_SIN ? M_PI_2 : 0;
    const range ends = over_corners(g, op, a, point(WM_ZERO));
    const wm_expr has_trough = holds_phase(g, a, crest + M_PI, 2 * M_PI);
    const wm_expr low = wm_select(g, has_trough, wm_constant(g, -1), ends.low);
    return (range){low, wm_select(g, holds_phase(g, a, crest, 2 * M_PI), WM_ONE, ends.high)};
}

static range power(wm_dag *g, range a, range b)
{
    /* A negative base gives NaN unless the exponent is whole, and then the part of the range from 0 up is what counts.
     */
    wm_expr bases[] = {a.low, a.high};
    for (int i = 0; i < 2; i++) {
        const wm_expr tried = wm_binary(g, POWER, bases[i], b.low);
        bases[i] = wm_select(g, wm_at_most(g, tried, tried), bases[i], WM_ZERO);
    }
    const range ends = over_corners(g, WM_OP_POWER, (range){bases[0], bases[1]}, b);
    const range with_zero = hull(g, ends, point(WM_ZERO)), unknown = everything(g);
    const range through_zero = choose(g, wm_less(g, WM_ZERO, b.low), with_zero, unknown);
    return choose(g, holds_zero(g, a), through_zero, ends);
}

static range remainder_of(wm_dag *g, range a, range b, wm_expr *wraps)
{
    wm_expr corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = wm_quotient(g, i % 2 ? a.high : a.low, i / 2 ? b.high : b.low);
    const range quotients = hull_of(g, corners);
    *wraps = wm_not(g, wm_at_most(g, quotients.high, quotients.low));
    const wm_expr largest = absolute(g, b).high, least = wm_negate(g, largest);
    const range whole = {wm_select(g, wm_less(g, a.low, WM_ZERO), least, WM_ZERO), largest};
    return choose(g, *wraps, whole, over_corners(g, WM_OP_REMAINDER, a, b));
}

static range bounds(wm_dag *g, wm_op op, range a, range b, range c, wm_expr *may_jump)
{
    switch (op) {
    case WM_OP_ADD:
    case WM_OP_MIN:
    case WM_OP_MAX:
    case WM_OP_AND:
    case WM_OP_OR: {
        const wm_expr low = wm_apply(g, op, a.low, b.low, 0);
        return (range){low, wm_apply(g, op, a.high, b.high, 0)};
    }
    case WM_OP_SUBTRACT: {
        const wm_expr low = wm_sub(g, a.low, b.high);
        return (range){low, wm_sub(g, a.high, b.low)};
    }
    case WM_OP_NEGATE:
    case WM_OP_NOT:
    case WM_OP_ACOS: {
        const bool is_bounded = op == WM_OP_ACOS;
        const range ends = rising(g, op, a, is_bounded ? -1 : -INFINITY, is_bounded ? 1 : INFINITY);
        return (range){ends.high, ends.low};
    }
    case WM_OP_ABS:
        return absolute(g, a);
    case WM_OP_MULTIPLY:
        return over_corners(g, op, a, b);
    case WM_OP_DIVIDE:
    case WM_OP_TAN: {
        *may_jump = op == WM_OP_TAN ? holds_phase(g, a, M_PI_2, M_PI) : holds_zero(g, b);
        const range unknown = everything(g);
        return choose(g, *may_jump, unknown, over_corners(g, op, a, b));
    }
    case WM_OP_LESS:
    case WM_OP_AT_MOST: {
        const wm_expr always = wm_apply(g, op, a.high, b.low, 0);
        return (range){always, wm_not(g, wm_apply(g, op == WM_OP_LESS ? WM_OP_AT_MOST : WM_OP_LESS, b.high, a.low, 0))};
    }
    case WM_OP_SELECT: {
        const range either = hull(g, b, c);
        return choose(g, a.low, b, choose(g, a.high, either, c));
    }
    case WM_OP_SIN:
    case WM_OP_COS:
        return wave(g, op, a);
    case WM_OP_COSH:
        return rising(g, op, absolute(g, a), -INFINITY, INFINITY);
    case WM_OP_SQRT:
    case WM_OP_LN:
    case WM_OP_LOG10:
        return rising(g, op, a, 0, INFINITY);
    case WM_OP_ACOSH:
        return rising(g, op, a, 1, INFINITY);
    case WM_OP_ASIN:
    case WM_OP_ATANH:
        return rising(g, op, a, -1, 1);
    case WM_OP_POWER:
        return power(g, a, b);
    case WM_OP_REMAINDER:
        return remainder_of(g, a, b, may_jump);
    default:
        return rising(g, op, a, -INFINITY, INFINITY);
    }
}

wm_enclosure wm_enclose(wm_dag *dag, wm_op op, wm_enclosure a, wm_enclosure b, wm_enclosure c)
{
    const wm_enclosure none = {WM_ZERO, WM_ZERO, WM_ZERO};
    b = wm_op_operands(op) > 1 ? b : none;
    c = wm_op_operands(op) > 2 ? c : none;
    if (a.low == a.high && b.low == b.high && c.low == c.high) {
        const wm_expr value = wm_apply(dag, op, a.low, b.low, c.low);
        return (wm_enclosure){value, value, WM_ZERO};
    }
    range x = {a.low, a.high}, y = {b.low, b.high};
    if (op == WM_OP_MULTIPLY && a.low == b.low && a.high == b.high) /* a square */
        x = y = absolute(dag, x);
    wm_expr may_jump = WM_ZERO;
    const range value = bounds(dag, op, x, y, (range){c.low, c.high}, &may_jump);
    if (wm_op_jumps(op) && op != WM_OP_REMAINDER) /* it is flat between its own jumps, whatever its operands do */
        return (wm_enclosure){value.low, value.high, wm_less(dag, value.low, value.high)};
    const wm_expr operands_may = wm_or(dag, wm_or(dag, a.may_jump, b.may_jump), c.may_jump);
    return (wm_enclosure){value.low, value.high, wm_or(dag, may_jump, operands_may)};
}
