#include "compute/formula/model/builtins.h"

#include "compute/core/words.h"

#define BUILDER(name) static wm_expr name(wm_dag *g, wm_op op, const wm_expr *x, uint32_t count)

/* From the left. With no arguments, a sum is 0 and a product 1. */
BUILDER(fold)
{
    wm_expr value = count > 0 ? x[0] : op == WM_OP_ADD ? WM_ZERO : WM_ONE;
    for (uint32_t i = 1; i < count; i++)
        value = wm_apply(g, op, value, x[i], 0);
    return value;
}

BUILDER(minus)
{
    return count == 1 ? wm_negate(g, x[0]) : wm_sub(g, x[0], x[1]);
}

BUILDER(flux)
{
    return wm_times(g, x[0], x[1]);
}

BUILDER(plain)
{
    return wm_apply(g, op, x[0], 0, 0);
}

BUILDER(inverse_of)
{
    return wm_div(g, WM_ONE, plain(g, op, x, 1));
}

BUILDER(of_inverse)
{
    return wm_apply(g, op, wm_div(g, WM_ONE, x[0]), 0, 0);
}

/* Each argument against the next. COPY stands for equality. */
static wm_expr chain(wm_dag *g, wm_op op, const wm_expr *x, uint32_t count, bool descends)
{
    wm_expr all = WM_ONE;
    for (uint32_t i = 1; i < count; i++) {
        const wm_expr a = x[descends ? i : i - 1], b = x[descends ? i - 1 : i];
        all = wm_and(g, all, op == WM_OP_COPY ? wm_equal(g, a, b) : wm_apply(g, op, a, b, 0));
    }
    return all;
}

BUILDER(ascending)
{
    return chain(g, op, x, count, false);
}

BUILDER(descending)
{
    return chain(g, op, x, count, true);
}

BUILDER(unequal)
{
    return wm_not(g, wm_equal(g, x[0], x[1]));
}

BUILDER(logical)
{
    wm_expr value = op == WM_OP_AND ? WM_ONE : WM_ZERO;
    for (uint32_t i = 0; i < count; i++)
        value = wm_apply(g, op, value, wm_truth(g, x[i]), 0);
    return value;
}

BUILDER(negation)
{
    return wm_not(g, wm_truth(g, x[0]));
}

BUILDER(exclusive)
{
    wm_expr odd = WM_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        const wm_expr next = wm_truth(g, x[i]);
        odd = wm_and(g, wm_or(g, odd, next), wm_not(g, wm_and(g, odd, next)));
    }
    return odd;
}

BUILDER(implies)
{
    return wm_or(g, negation(g, op, x, 1), wm_truth(g, x[1]));
}

/* With no last value, it has none where every condition fails. */
BUILDER(piecewise)
{
    wm_expr value = count % 2 ? x[count - 1] : wm_constant(g, NAN);
    for (uint32_t pair = count / 2; pair-- > 0;)
        value = wm_select(g, wm_truth(g, x[2 * pair + 1]), x[2 * pair], value);
    return value;
}

BUILDER(logarithm)
{
    if (count == 2 && x[0] == wm_constant(g, 10))
        return wm_unary(g, LOG10, x[1]);
    return count == 1 ? wm_unary(g, LN, x[0]) : wm_div(g, wm_unary(g, LN, x[1]), wm_unary(g, LN, x[0]));
}

BUILDER(root)
{
    return count == 1 ? wm_unary(g, SQRT, x[0]) : wm_binary(g, POWER, x[1], wm_div(g, WM_ONE, x[0]));
}

BUILDER(quotient)
{
    return wm_quotient(g, x[0], x[1]);
}

/* Of the whole part. The gamma function may be an ulp out, which rounding mends. */
BUILDER(factorial)
{
    const wm_expr nearly = wm_unary(g, GAMMA, wm_add(g, wm_unary(g, FLOOR, x[0]), WM_ONE));
    return wm_unary(g, FLOOR, wm_add(g, nearly, wm_constant(g, 0.5)));
}

BUILDER(uniform)
{
    return wm_add(g, x[0], wm_mul(g, wm_sub(g, x[1], x[0]), x[2]));
}

/* By the Box-Muller transform. `op` is applied to the draw. */
BUILDER(normal)
{
    const wm_expr radius = wm_unary(g, SQRT, wm_scaled(g, -2, wm_unary(g, LN, x[2])));
    const wm_expr standard = wm_mul(g, radius, wm_unary(g, COS, wm_scaled(g, 2 * M_PI, x[3])));
    return wm_apply(g, op, wm_add(g, x[0], wm_mul(g, x[1], standard)), 0, 0);
}

#define ANY UINT32_MAX

// clang-format off
/* A function, its reciprocal, and the inverses of both under their two spellings. */
#define FAMILY(name, reciprocal, op)                                                                      \
    {name, 1, 1, plain, WM_OP_##op}, {reciprocal, 1, 1, inverse_of, WM_OP_##op},                          \
    {"a" name, 1, 1, plain, WM_OP_A##op}, {"arc" name, 1, 1, plain, WM_OP_A##op},                         \
    {"a" reciprocal, 1, 1, of_inverse, WM_OP_A##op}, {"arc" reciprocal, 1, 1, of_inverse, WM_OP_A##op}

const wm_builtin wm_builtins[] = {
    {"*", 0, ANY, fold, WM_OP_MULTIPLY},     {"+", 0, ANY, fold, WM_OP_ADD},
    {"-", 1, 2, minus},                      {"/", 2, 2, fold, WM_OP_DIVIDE},
    {"^", 2, 2, fold, WM_OP_POWER},          {"%", 2, 2, fold, WM_OP_REMAINDER},
    {"* flux", 2, 2, flux}, /* a stoichiometry times a rate. A catalyst's is 0, and then the rate does not matter */
    {"<", 0, ANY, ascending, WM_OP_LESS},    {"<=", 0, ANY, ascending, WM_OP_AT_MOST},
    {">", 0, ANY, descending, WM_OP_LESS},   {">=", 0, ANY, descending, WM_OP_AT_MOST},
    {"==", 0, ANY, ascending, WM_OP_COPY},   {"!=", 2, 2, unequal},
    {"&&", 0, ANY, logical, WM_OP_AND},      {"||", 0, ANY, logical, WM_OP_OR},
    {"!", 1, 1, negation},                   {"xor", 0, ANY, exclusive},
    {"implies", 2, 2, implies},              {"piecewise", 1, ANY, piecewise},
    {"exp", 1, 1, plain, WM_OP_EXP},         {"ln", 1, 1, plain, WM_OP_LN},
    {"log", 1, 2, logarithm},                {"log10", 1, 1, plain, WM_OP_LOG10},
    {"sqrt", 1, 1, plain, WM_OP_SQRT},       {"root", 1, 2, root},
    {"pow", 2, 2, fold, WM_OP_POWER},        {"abs", 1, 1, plain, WM_OP_ABS},
    {"floor", 1, 1, plain, WM_OP_FLOOR},     {"ceil", 1, 1, plain, WM_OP_CEIL},
    {"ceiling", 1, 1, plain, WM_OP_CEIL},    {"factorial", 1, 1, factorial},
    {"min", 1, ANY, fold, WM_OP_MIN},        {"max", 1, ANY, fold, WM_OP_MAX},
    {"quotient", 2, 2, quotient},            {"rem", 2, 2, fold, WM_OP_REMAINDER},
    FAMILY("sin", "csc", SIN),               FAMILY("sinh", "csch", SINH),
    FAMILY("cos", "sec", COS),               FAMILY("cosh", "sech", COSH),
    FAMILY("tan", "cot", TAN),               FAMILY("tanh", "coth", TANH),
    {"uniform", 2, 2, uniform, .draws = true},
    {"normal", 2, 2, normal, WM_OP_COPY, .draws = true},
    {"lognormal", 2, 2, normal, WM_OP_EXP, .draws = true},
};
// clang-format on

uint32_t wm_builtin_find(wm_span name)
{
    for (uint32_t i = 0; i < WM_COUNT(wm_builtins); i++)
        if (wm_span_equals(name, wm_span_of(wm_builtins[i].name)))
            return i;
    return WM_NONE;
}
