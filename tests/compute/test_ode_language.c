/* What a model's text means, and how a bad one is refused. */
#include "tests/support/models.h"

#include <math.h>
#include <string.h>

TestSuite(ode_language, .timeout = 300);

Test(ode_language, operators_and_functions_have_their_usual_values)
{
    const struct {
        const char *formula;
        double value;
    } cases[] = {
        {"-u^2", -0.25},
        {"2^3^2", 512},
        {"2^-u", M_SQRT1_2},
        {"8/4/2 - 3 - 1", -3},
        {"-7 % 3", -1},
        {"7.5 % -2", 1.5},
        {"1 + 2*3 < 8", 1},
        {"0 <= u < 0.4", 0},
        {"0 <= u < 0.6 != 7", 1},
        {"1 || 0 && 0", 0},
        {"!u + 1", 1},
        {"log(u)", -M_LN2},
        {"log(2, 8)", 3},
        {"log10(1e3)", 3},
        {"pow(u, 2.5)", 0.25 * M_SQRT1_2},
        {"root(3, 27)", 3},
        {"min(3, u, 2)", 0.5},
        {"max(-1, -u)", -0.5},
        {"floor(-u) + ceil(u)", 0},
        {"factorial(10*u)", 120},
        {"piecewise(1, u > 1, 2, u > 0, 3)", 2},
        {"xor(1, u, 3)", 1},
        {"sec(0) + cot(pi/4)", 2},
        {"arcsin(u)", M_PI / 6},
        {"acsc(1/u)", M_PI / 6},
        {"arccosh(cosh(u))", 0.5},
        {".5e1 + 1.", 6},
        {"time + true", 2},
        {"(1 +\n2) * ...\n3", 9},
        {"1 +\n    2", 3},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        /* A state cannot be folded when compiling, and a constant is. */
        for (int is_state = 0; is_state < 2; is_state++)
            cr_expect_float_eq(
                value_at_one(formatted("u = 0.5; %sf := %s", is_state ? "u' = 0; " : "", cases[i].formula), "f"),
                cases[i].value, 1e-14, "%s", cases[i].formula);
    }
}

Test(ode_language, statements_mean_what_antimony_means)
{
    const struct {
        const char *model, *name;
        double value;
    } cases[] = {
        {"S + S -> 3P + 0.5 Q; 1; S = 5; P = 1; Q = 0", "S", 3},
        {"n S -> n P; 1; n = 3; S = 5; P = 1", "P", 4},
        {"S => 3P; -1; S = 5; P = 4", "P", 1},
        {"J: $X -> S; 2*X; X = 2; S = 0", "S", 4},
        {"J: $X -> S; 2*X; X = 2; S = 0", "J", 4},
        {"const species X = 2; X -> ; 1; y' = X; y = 0", "y", 2},
        {"compartment c = 2; species S in c = 3; S -> ; 4", "S", 1},
        {"compartment c = 2; species S in c = 3; S -> ; 4", "amount(S)", 2},
        {"compartment c = 2; substanceOnly species S in c = 8; S -> ; 4", "concentration(S)", 2},
        {"compartment c = 1; c' = 1; species S in c = 3; S -> ; 1", "S", 1},
        {"compartment c = 1; species S in c = 3; S' = 1; at (time > 0.5): c = 2", "S", 2.25},
        {"compartment c = 1; species S in c = 3; at (time > 0.5): c = 2, S = 5", "S", 2.5},
        {"x' = a + b; x = 1; a = x + time; b := 2*time", "x", 3},
        {"x = 0; x = 2; x' = 1", "x", 3},
        {"function f(a, b) a - g(b) end\nmodel *m(x)\n x' = f(3, 1); x = 0\nend\nfunction g(a)\n 2*a;\nend", "x", 1},
        {"gamma = 2; exp = 3; x' = gamma*exp; x = 0 # names, not calls", "x", 6},
        {"x' = 1; x = 0; E: at (time >= 0), t0=false: x = 5", "x", 6},
        {"x\xC2\xA0= 1 /* \xC2\xB5M */; x' = 1", "x", 2},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        cr_expect_float_eq(value_at_one(cases[i].model, cases[i].name), cases[i].value, 1e-8, "%s", cases[i].model);
}

Test(ode_language, the_default_outputs_are_the_states_in_order_of_appearance)
{
    const wm_record *result =
        solve(cpu(), "ode", FIELDS(MODEL("k = b; $c + z -> a; k; b' = 0; z = 1; a = 0; b = 1; c = 1"), T_END(1)));
    const wm_texts names = output(result, "names")->texts;
    cr_assert_eq(names.count, 3);
    cr_assert_str_eq(formatted("%s %s %s", names.items[0], names.items[1], names.items[2]), "b z a");
}

Test(ode_language, an_error_has_its_line_its_column_and_its_cause)
{
    static const char *const cases[][2] = {
        {"y' = -decay_rte*y; y = 1", "column 7: decay_rte has no value; the nearest name is decay_rate"},
        {"y' = -t; y = 1", "column 7: t has no value; the nearest name is time"},
        {"x -> product; x", "column 6: product has no value at the start"},
        {"unused := nothing", "column 11: nothing has no value"},
        {"y := besselj(x)", "column 6: there is no function called besselj"},
        {"y := exp(x, 2)", "column 6: exp takes 1 argument, not 2"},
        {"y := delay(x, 1)", "column 6: the function delay is not supported"},
        {"y := (x + * 2)", "column 11: expected a number, a name or \"(\", not \"*\""},
        {"y := x**2", "a power is written with ^"},
        {"/* \xC3\xA9 */ \xC2\xB5 = 1", "column 9: expected a reaction"},
        {"y := x +\nz = 1", "column 9: expected a number, a name or \"(\", but the line ends"},
        {"a := b + x; b := 2*a", "column 20: a depends on itself, in a cycle of a, b"},
        {"function f(a) g(a) end; function g(a) f(a) end", "may not call itself, as happens through f, g"},
        {"function f(a) a*x end", "column 17: x is not an argument"},
        {"y := normal(0, 1)", "column 6: normal is drawn once for each set"},
        {"x -> ; ", "expected the reaction's rate"},
        {"y := 1; y = 2", "column 9: y has a := formula"},
        {"y := 1; at (x < 0): y = 2", "column 21: an event cannot assign y"},
        {"at 1 after (x < 0): x = 2", "column 6: an event with a delay"},
        {"at (x < 0), priority=1: x = 2", "priority is not supported"},
        {"import \"other.txt\"", "column 1: Antimony's import is not supported"},
        {"A: other()", "submodel"},
        {"k = 3 mole", "units are not supported"},
        {"time = 3", "time is a word of the language"},
        {"k = 1e999", "too large"},
        {"/* open", "column 1: this comment is never closed"},
        {"end", "closes nothing"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const char *model = formatted("/* two\nlines */ x -> ; decay_rate*x; x = 1; decay_rate = 2\n%s\n", cases[i][0]);
        assert_bad_model(model, cases[i][1]);
        assert_bad_model(model, "line 3, column");
    }
    assert_bad_model("x -> ; 1; x' = 1; x = 0", "x is changed by a reaction, and also has");
}

Test(ode_language, limits_are_refusals_and_what_is_within_them_runs)
{
    assert_bad_model(formatted("x = 0; x' = %stime%s", repeated("abs(", 201), repeated(")", 201)),
                     "nested at most 200 deep");
    assert_bad_model(formatted("x = 0; x' = %stime", repeated("-", 100000)), "nested at most 200 deep");
    assert_bad_model(
        formatted("function f0(a) a end\n%sx = 0; x' = f300(1)", repeated("function f@(a) f#(a) end\n", 300)),
        "nested at most 200 deep");
    assert_bad_model(
        formatted("function f0(a) a + 1 end\n%sx = 0; x' = f40(1)", repeated("function f@(a) f#(f#(a)) end\n", 40)),
        "at most 1000000 operations");
    assert_bad_model(repeated("x#' = 1; x# = 0\n", 2001), "at most 2000 states");
    assert_fails(cpu(), "ode", FIELDS(MODEL(repeated("// only a remark\n", 250000)), T_END(1)), WM_EXCEEDS_LIMIT,
                 "model", "may have 4 MB");

    cr_expect_float_eq(value_at_one(formatted("x = 0; x' = %stime%s", repeated("abs(", 200), repeated(")", 200)), "x"),
                       0.5, 1e-9);
    cr_expect_float_eq(value_at_one(formatted("x = 0; x' = 0%s", repeated(" + @", 20000)), "x"), 200010000, 1e-3);
    cr_expect_eq(value_at_one(formatted("%sa30000 = 0", repeated("a# = a@ + 1\n", 30000)), "a0"), 30000);
}
