/* MathML to formulas. */
#include "compute/core/common.h"
#include "compute/formula/model/sbml_model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define FUNCTION(type, name) {AST_FUNCTION_##type, name}
#define WITH_INVERSE(type, name) FUNCTION(type, name), FUNCTION(ARC##type, "arc" name)
static const struct {
    ASTNodeType_t type;
    const char *builtin;
} operators[] = {
    {AST_TIMES, "*"}, {AST_PLUS, "+"}, {AST_MINUS, "-"}, {AST_DIVIDE, "/"}, {AST_POWER, "^"}, FUNCTION(POWER, "^"),
    {AST_RELATIONAL_LT, "<"}, {AST_RELATIONAL_LEQ, "<="}, {AST_RELATIONAL_GT, ">"}, {AST_RELATIONAL_GEQ, ">="},
    {AST_RELATIONAL_EQ, "=="}, {AST_RELATIONAL_NEQ, "!="},
    {AST_LOGICAL_AND, "&&"}, {AST_LOGICAL_OR, "||"}, {AST_LOGICAL_NOT, "!"}, {AST_LOGICAL_XOR, "xor"},
    {AST_LOGICAL_IMPLIES, "implies"}, FUNCTION(PIECEWISE, "piecewise"),
    FUNCTION(ABS, "abs"), FUNCTION(FLOOR, "floor"), FUNCTION(CEILING, "ceil"), FUNCTION(FACTORIAL, "factorial"),
    FUNCTION(EXP, "exp"), FUNCTION(LN, "ln"), FUNCTION(LOG, "log"), FUNCTION(ROOT, "root"),
    FUNCTION(MIN, "min"), FUNCTION(MAX, "max"), FUNCTION(QUOTIENT, "quotient"), FUNCTION(REM, "rem"),
    WITH_INVERSE(SIN, "sin"), WITH_INVERSE(COS, "cos"), WITH_INVERSE(TAN, "tan"),
    WITH_INVERSE(CSC, "csc"), WITH_INVERSE(SEC, "sec"), WITH_INVERSE(COT, "cot"),
    WITH_INVERSE(SINH, "sinh"), WITH_INVERSE(COSH, "cosh"), WITH_INVERSE(TANH, "tanh"),
    WITH_INVERSE(CSCH, "csch"), WITH_INVERSE(SECH, "sech"), WITH_INVERSE(COTH, "coth"),
};
// clang-format on

wm_status wm_sbml_local(const wm_math_scope *scope, const char *name, bool adds, uint32_t *symbol, wm_error *err)
{
    char *full = NULL;
    if (asprintf(&full, "%s.%s", scope->reaction, name) < 0)
        return wm_fail_memory(err);
    *symbol = wm_model_find(scope->model, wm_span_of(full));
    const wm_status status = adds ? wm_model_name(scope->model, wm_span_of(full), scope->place, symbol, err) : WM_OK;
    free(full);
    return status;
}

static wm_status add_name(const wm_math_scope *scope, const char *name, wm_error *err)
{
    for (uint32_t i = 0; scope->function && i < FunctionDefinition_getNumArguments(scope->function); i++) {
        const char *argument = ASTNode_getName(FunctionDefinition_getArgument(scope->function, i));
        if (argument && strcmp(name, argument) == 0) {
            wm_model_add_term(scope->model, (wm_term){WM_PUSH_ARGUMENT, .index = i});
            return WM_OK;
        }
    }
    if (scope->function)
        return wm_model_refuse(scope->model, scope->place, err, "%.60s is not an argument of this function", name);
    uint32_t symbol = WM_NONE;
    if (scope->reaction)
        WM_TRY(wm_sbml_local(scope, name, false, &symbol, err));
    if (symbol == WM_NONE)
        WM_TRY(wm_model_name(scope->model, wm_span_of(name), scope->place, &symbol, err));
    wm_model_add_symbol(scope->model, symbol, scope->place);
    return WM_OK;
}

/* libSBML multiplies a mantissa by a power of ten, which rounds twice. */
static double number_of(const ASTNode_t *node)
{
    char text[64];
    switch (ASTNode_getType(node)) {
    case AST_CONSTANT_E:
        return M_E;
    case AST_CONSTANT_PI:
        return M_PI;
    case AST_REAL_E:
        snprintf(text, sizeof text, "%.15e", ASTNode_getMantissa(node));
        char *exponent = strchr(text, 'e');
        if (!exponent || strtod(text, NULL) != ASTNode_getMantissa(node))
            return ASTNode_getValue(node);
        snprintf(exponent, 32, "e%.0f", strtod(exponent + 1, NULL) + (double)ASTNode_getExponent(node));
        return strtod(text, NULL);
    default:
        return ASTNode_getValue(node);
    }
}

static wm_status add_operator(const wm_math_scope *scope, const ASTNode_t *node, wm_error *err)
{
    const ASTNodeType_t type = ASTNode_getType(node);
    const char *name = ASTNode_getName(node);
    wm_term call = {WM_USE_FUNCTION, .arguments = ASTNode_getNumChildren(node), .place = scope->place};
    if (type == AST_FUNCTION && name) {
        WM_TRY(wm_model_name(scope->model, wm_span_of(name), scope->place, &call.index, err));
        wm_model_add_term(scope->model, call);
        return WM_OK;
    }
    for (size_t i = 0; i < WM_COUNT(operators); i++) {
        if (operators[i].type == type) {
            const bool is_decimal = type == AST_FUNCTION_LOG && call.arguments == 1;
            wm_model_add_builtin(scope->model, is_decimal ? "log10" : operators[i].builtin, call.arguments,
                                 scope->place);
            return WM_OK;
        }
    }
    name = type == AST_FUNCTION_DELAY ? "delay" : type == AST_FUNCTION_RATE_OF ? "rateOf" : name ? name : "here";
    return wm_model_refuse(scope->model, scope->place, err, "the function %.60s is not supported", name);
}

/* libSBML makes a long sum or product a chain of pairs. That is not counted as nesting; only the stack limits it. */
// NOLINTNEXTLINE(misc-no-recursion): in a child process, where running out of stack is a refusal
static wm_status add_node(const wm_math_scope *scope, const ASTNode_t *node, int depth, wm_error *err)
{
    const ASTNodeType_t type = ASTNode_getType(node);
    if (depth > WM_MOST_NESTING)
        return wm_model_refuse(scope->model, scope->place, err, "formulas may be nested at most %d deep",
                               WM_MOST_NESTING);
    if (type == AST_NAME && ASTNode_getName(node))
        return add_name(scope, ASTNode_getName(node), err);
    if (type == AST_NAME_TIME) {
        wm_model_add_term(scope->model, (wm_term){WM_PUSH_TIME});
    } else if (ASTNode_isNumber(node) || ASTNode_isConstant(node)) {
        wm_model_add_number(scope->model, number_of(node));
    } else {
        for (uint32_t i = 0; i < ASTNode_getNumChildren(node); i++) {
            const ASTNode_t *child = ASTNode_getChild(node, i);
            WM_TRY(add_node(scope, child,
                            depth + (i > 0 || ASTNode_getType(child) != type || !ASTNode_isOperator(node)), err));
        }
        return add_operator(scope, node, err);
    }
    return WM_OK;
}

wm_status wm_sbml_take_math(const wm_math_scope *scope, const ASTNode_t *math, wm_formula *formula, wm_error *err)
{
    const wm_formula begun = wm_formula_begin(scope->model);
    if (math)
        WM_TRY(add_node(scope, math, 0, err));
    *formula = wm_formula_end(scope->model, begun);
    return wm_model_check(scope->model, err);
}
