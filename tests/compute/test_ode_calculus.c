/* Derivatives against finite differences, and intervals against samples, for every operation. */
#include "compute/formula/derive.h"
#include "compute/formula/enclose.h"
#include "compute/formula/interpreter.h"
#include "tests/support/solve.h"

TestSuite(ode_calculus, .timeout = 120);

static wm_dag *new_graph(void)
{
    wm_dag *g = NULL;
    cr_assert_eq(wm_dag_open(&g, test_arena(), &(wm_error){0}), WM_OK);
    return g;
}

/* With constants for its inputs, an expression folds to its value. */
static double value_of(wm_dag *g, wm_expr expr, const double *inputs, size_t count)
{
    wm_subgraph part;
    wm_expr constants[4], folded = WM_ZERO;
    double value = 0;
    for (size_t i = 0; i < count; i++)
        constants[i] = wm_constant(g, inputs[i]);
    if (wm_subgraph_cut(&part, g, &expr, 1, test_arena(), &(wm_error){0}) == WM_OK)
        wm_subgraph_paste(&part, g, constants, &folded);
    if (!wm_is_constant(g, folded, &value))
        cr_assert_fail("it did not fold");
    return value;
}

static bool is_for_models(wm_op op)
{
    return op != WM_OP_COPY && op != WM_OP_GAMMA && (op < WM_OP_AND || op >= WM_OP_EXP);
}

Test(ode_calculus, derivatives_match_central_differences)
{
    for (wm_op op = 0; op < WM_OP_CALL; op++) {
        if (!is_for_models(op))
            continue;
        wm_dag *g = new_graph();
        const wm_expr f = wm_apply(g, op, wm_lane_input(g, 0), wm_lane_input(g, 1), WM_ZERO);
        wm_subgraph part;
        wm_derivatives d;
        cr_assert_eq(wm_subgraph_cut(&part, g, &f, 1, test_arena(), &(wm_error){0}), WM_OK);
        cr_assert_eq(wm_derivatives_open(&d, &part, g, 2, test_arena(), &(wm_error){0}), WM_OK);
        int compared = 0;
        for (uint32_t trial = 0; trial < 40; trial++) {
            const double *shares = noise(2, trial + 1), h = 1e-6;
            const double x = 4 * shares[0] - 2, y = 0.2 + 2 * shares[1], dx = trial % 2 ? 0 : h, dy = h - dx;
            const double expected = (wm_op_value(op, x + dx, y + dy, 0) - wm_op_value(op, x - dx, y - dy, 0)) / (2 * h);
            wm_derive(&d, trial % 2);
            if (isfinite(expected) && ++compared)
                cr_assert_float_eq(value_of(g, d.slopes[part.roots[0]], (double[]){x, y}, 2), expected,
                                   1e-5 * (1 + fabs(expected)), "operation %d at %g, %g", op, x, y);
        }
        cr_assert_geq(compared, 4, "operation %d", op);
    }
}

Test(ode_calculus, intervals_hold_every_value_and_shrink_with_their_operands)
{
    for (wm_op op = 0; op < WM_OP_CALL; op++) {
        if (!is_for_models(op))
            continue;
        wm_dag *g = new_graph();
        const wm_enclosure a = {wm_lane_input(g, 0), wm_lane_input(g, 1)},
                           b = {wm_lane_input(g, 2), wm_lane_input(g, 3)};
        const wm_enclosure bounds = wm_enclose(g, op, a, b, b);
        int narrow = 0;
        for (uint64_t trial = 0; trial < 60; trial++) {
            const double *shares = noise(44, trial + 1), width = trial % 2 ? 5 * shares[2] : 1e-7;
            const double x = 4 * shares[0] - 2,
                         y = op == WM_OP_POWER ? floor(7 * shares[1] - 2) / 2 : 6 * shares[1] - 3;
            const double ends[] = {x, x + width, y, op == WM_OP_POWER ? y : y + width * shares[3]};
            const double low = value_of(g, bounds.low, ends, 4), high = value_of(g, bounds.high, ends, 4);
            narrow += high == low || high - low < 1e-4;
            for (int i = 0; i < 20; i++) {
                const double value = wm_op_value(op, x + width * shares[4 + i], y + (ends[3] - y) * shares[24 + i], 0);
                if (value < low || value > high)
                    cr_assert_fail("operation %d, trial %d: %g is not within %g and %g", op, (int)trial, value, low,
                                   high);
            }
        }
        cr_assert_geq(narrow, 15, "operation %d", op);
    }
}
