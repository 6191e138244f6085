/* Every back end against the interpreter, bit for bit, on seeded random programs. */
#include "compute/cuda/generated.h"
#include "compute/formula/code/cpu_code.h"
#include "tests/support/models.h"

#include <string.h>

TestSuite(ode_back_ends, .timeout = 600);

typedef struct {
    const double *shares;
    size_t used;
} dice;

static uint32_t roll(dice *d, size_t sides)
{
    return (uint32_t)(d->shares[d->used++] * (double)sides);
}

static bool is_same(double a, double b)
{
    return wm_bits_of_real(a) == wm_bits_of_real(b) || (isnan(a) && isnan(b));
}

enum { SLOTS = 700, CALLEE = 1, ROUTINE = WM_MOST_PROGRAMS, UNIFORMS = 2 };

/* Operands are mostly recent, but often enough far back that the registers run out. */
static wm_expr earlier(dice *d, const wm_expr *made, uint32_t count)
{
    return made[roll(d, 3) ? count - 1 - roll(d, WM_MIN(count, 4)) : roll(d, count)];
}

static wm_expr random_node(dice *d, wm_dag *g, const wm_expr *made, uint32_t count)
{
    const wm_op op = (wm_op)roll(d, roll(d, 8) ? WM_OP_EXP : WM_OP_CALL);
    wm_expr a = earlier(d, made, count), b = earlier(d, made, count);
    const wm_expr c = earlier(d, made, count);
    if (op >= WM_OP_AND && op <= WM_OP_SELECT)
        a = wm_truth(g, a);
    if (op == WM_OP_AND || op == WM_OP_OR)
        b = wm_truth(g, b);
    if (op >= WM_OP_ROUGH_INVERSE && op <= WM_OP_ROUGH_EXP2) /* they would show which NaN it is, which may differ */
        a = wm_max(g, wm_abs(g, a), WM_ZERO);
    return wm_apply(g, op, a, b, c);
}

static wm_dag *random_graph(dice *d, uint32_t size, bool calls)
{
    wm_dag *g = NULL;
    wm_expr *made = (wm_expr *)zeros(size);
    cr_assert_eq(wm_dag_open(&g, test_arena(), &(wm_error){0}), WM_OK);
    made[0] = wm_lane_input(g, 0);
    for (uint32_t i = 1; i < size; i++) {
        const uint32_t kind = roll(d, 40);
        made[i] = kind < 8    ? wm_lane_input(g, roll(d, SLOTS))
                  : kind < 11 ? wm_constant(g, roll(d, 4000) / 500.0 - 4)
                  : kind < 12 ? wm_uniform(g, roll(d, UNIFORMS))
                  : kind < 13 ? wm_read_slot(g, roll(d, SLOTS))
                              : random_node(d, g, made, i);
        if (roll(d, 4) == 0)
            wm_write_slot(g, roll(d, SLOTS), earlier(d, made, i + 1));
        if (calls && roll(d, 200) == 0)
            wm_call(g, roll(d, 2) ? CALLEE : ROUTINE);
    }
    return g;
}

static void count_call(const void *context, uint32_t number, double *frame, int lanes)
{
    for (int lane = 0; lane < lanes; lane++)
        frame[SLOTS * WM_FRAME_LANES + lane] += number;
}

/* The reference: the graph itself, a node at a time, for one lane. Each kind of call adds to a slot of its own. */
static void walk(const wm_dag *g, const double *uniforms, double *slots)
{
    double *values = zeros(wm_dag_count(g)), *at_start = copy_of(slots, SLOTS);
    for (wm_expr i = 0; i < wm_dag_count(g); i++) {
        const wm_dag_node node = wm_dag_at(g, i);
        const uint32_t *of = node.operands;
        if (node.op == WM_OP_CONSTANT)
            values[i] = wm_dag_number(node);
        else if (node.op == WM_OP_INPUT || node.op == WM_OP_READ || node.op == WM_OP_UNIFORM)
            values[i] = (node.op == WM_OP_INPUT ? at_start : node.op == WM_OP_READ ? slots : uniforms)[of[0]];
        else if (node.op == WM_OP_WRITE)
            slots[of[1]] = values[of[0]];
        else if (node.op == WM_OP_CALL)
            slots[SLOTS + (of[0] == CALLEE)] += of[0] == CALLEE ? fabs(slots[0]) + 1 : ROUTINE;
        else
            values[i] = wm_op_value(node.op, values[of[0]], values[of[1]], values[of[2]]);
    }
}

static wm_code *code_of(const wm_dag *g)
{
    wm_error err;
    wm_code *code = NULL;
    wm_dag *callee = NULL;
    cr_assert_eq(wm_dag_open(&callee, test_arena(), &err), WM_OK);
    const wm_expr gain = wm_add(callee, wm_abs(callee, wm_lane_input(callee, 0)), WM_ONE);
    wm_write_slot(callee, SLOTS + 1, wm_add(callee, wm_lane_input(callee, SLOTS + 1), gain));
    cr_assert_eq(wm_code_open(&code, SLOTS + 2, UNIFORMS, test_arena(), &err), WM_OK);
    cr_assert_eq(wm_code_add(code, CALLEE, callee, true, test_arena(), &err), WM_OK);
    cr_assert_eq(wm_code_add(code, 0, g, false, test_arena(), &err), WM_OK);
    return code;
}

Test(ode_back_ends, the_cpu_runs_random_programs_as_their_graphs_say)
{
    static const double odd[] = {0, INFINITY, -INFINITY, NAN, 1e-310, 1e300, -1, 1};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        const uint32_t size = seed % 4 ? 300 : 3000;
        dice d = {noise(20 * size + 3 * SLOTS * WM_FRAME_LANES, seed)};
        const wm_dag *g = random_graph(&d, size, seed % 2);
        const wm_code *code = code_of(g);
        double *pool = copy_of((const double *)code->pool.data, WM_ITEM_COUNT(double, code->pool));
        double *start = zeros((size_t)code->slots * WM_FRAME_LANES), *expected[WM_FRAME_LANES];
        pool[0] = 0.75;
        pool[1] = -2;
        for (int lane = 0; lane < WM_FRAME_LANES; lane++) {
            expected[lane] = zeros(SLOTS + 2);
            for (int slot = 0; slot < SLOTS; slot++)
                expected[lane][slot] = start[slot * WM_FRAME_LANES + lane] =
                    roll(&d, 30) ? 6 * d.shares[d.used++] - 2 : odd[roll(&d, 8)];
            walk(g, pool, expected[lane]);
        }
        for (int way = 0; way < 2 * ((int)wm_simd_best() + 1); way++) {
            wm_cpu_code ready = {code, pool, (wm_simd_level)(way / 2), count_call};
            if (way % 2)
                cr_assert_eq(wm_cpu_code_compile(&ready, ~0U, test_arena(), &(wm_error){0}), WM_OK);
            cr_assert_eq(ready.compiled[0] != NULL, way % 2 && way > 1);
            double *frame = copy_of(start, (size_t)code->slots * WM_FRAME_LANES);
            wm_cpu_code_run(&ready, 0, frame, WM_FRAME_LANES);
            for (int i = 0; i < (SLOTS + 2) * WM_FRAME_LANES; i++)
                if (!is_same(frame[i], expected[i % WM_FRAME_LANES][i / WM_FRAME_LANES]))
                    cr_assert_fail("seed %d, way %d, slot %d: %a for %a", (int)seed, way, i / WM_FRAME_LANES, frame[i],
                                   expected[i % WM_FRAME_LANES][i / WM_FRAME_LANES]);
        }
    }
}

/* Each keeps values near 1 or below, and the first nine need no library. */
static const char *const forms[] = {"(a + b)/2",
                                    "(a - b)/2",
                                    "a*b",
                                    "a/(1 + b^2)",
                                    "min(a, -b)",
                                    "max(a, abs(b))",
                                    "sqrt(abs(a*b))",
                                    "piecewise(0.3, a < 0.2 && !(b >= 0.1) || a == 0, -0.6)",
                                    "(floor(4*a) + ceil(3*b))/8",
                                    "exp(-abs(a))*cos(9*b)",
                                    "sin(a + tan(b/2))",
                                    "ln(1 + abs(a))*log10(3 + b)",
                                    "tanh(sinh(a) - cosh(b))",
                                    "(asin(a/2) + acos(b/2))/3",
                                    "atan(asinh(a)*acosh(3 + b))",
                                    "atanh(a/2)*(b % 0.3)",
                                    "(0.1 + abs(a))^(1 + b/4)/2",
                                    "factorial(2*abs(a) + abs(b))/24"};

static const char *random_model(uint64_t seed, size_t kinds, int count)
{
    dice d = {noise(3 * (size_t)count, seed)};
    const char *text = "f0 := u; f1 := 1 - 2*u*u\n";
    for (size_t i = 0; i < kinds; i++)
        text = formatted("%sfunction g%zu(a, b) %s end\n", text, i, forms[i]);
    for (uint32_t i = 2; i < (uint32_t)count; i++) {
        const uint32_t form = i < kinds + 2 ? i - 2 : roll(&d, kinds), a = roll(&d, i), b = roll(&d, i);
        text = formatted("%sf%u := g%u(f%u, f%u)\n", text, i, form, a, b);
    }
    return text;
}

Test(ode_back_ends, a_gpu_gives_random_formulas_the_same_bits_compiled_and_interpreted)
{
    enum { FORMULAS = 60, SETS = 70, EXACT_KINDS = 9 };
    for (uint64_t seed = 1; seed <= 4; seed++) {
        const size_t kinds = seed % 2 ? EXACT_KINDS : WM_COUNT(forms);
        const struct wm_entry *fields =
            FIELDS(MODEL(random_model(seed, kinds, FORMULAS)), OUTPUTS(repeated("f#,", FORMULAS)), TIMES(0),
                   {"parameters", column_of("u", noise(SETS, seed), SETS)});
        const wm_record *reference = solve(compiling(devices(), WM_COMPILE_NEVER), "ode", fields);
        FOR_EACH_DEVICE (d) {
            cr_assert(!d->stream || !WM_EMULATED || wm_generated_is_possible());
            const wm_record *interpreted = solve(compiling(d, WM_COMPILE_NEVER), "ode", fields);
            assert_same_bits(interpreted, solve(compiling(d, WM_COMPILE_ALWAYS), "ode", fields), "final", d->name);
            if (!d->stream || kinds == EXACT_KINDS)
                assert_same_bits(interpreted, reference, "final", d->name);
        }
    }
}

static const char *chain_of(int links)
{
    return formatted("%sx%d -> ; x%d; x%d = 0; -> x0; piecewise(1, x3 < 0.1, 0.5)",
                     repeated("x# -> x@; k*x#/(1 + x@); x# = 0\n", links), links, links, links);
}

/* A generated kernel keeps the second's frames in global memory. The third's values spill to shared memory, and beyond.
 */
Test(ode_back_ends, whole_integrations_have_the_same_bits_on_every_back_end)
{
    const char *models[] = {
        "x' = k*(1/(1 + y) - x); y' = piecewise(x, time % 2 < 1, -y); x = 1; y = 0; at (y > 0.4): y = 0.1", chain_of(6),
        chain_of(25)};
    double *rates = noise(37, 1);
    for (size_t i = 0; i < 37; i++)
        rates[i] = i % 3 ? 1 + rates[i] : 1e5 * rates[i];
    for (size_t i = 0; i < WM_COUNT(models); i++) {
        const struct wm_entry *fields = FIELDS(MODEL(models[i]), T_END(3), {"samples", wm_integer(7)},
                                               {"tolerance", wm_real(1e-3)}, {"parameters", column_of("k", rates, 37)});
        const wm_record *reference = solve(compiling(devices(), WM_COMPILE_NEVER), "ode", fields);
        FOR_EACH_DEVICE (d) {
            for (wm_compiling when = WM_COMPILE_ALWAYS; when <= WM_COMPILE_NEVER; when++) {
                const wm_record *result = solve(compiling(d, when), "ode", fields);
                assert_same_bits(result, reference, "values", d->name);
                cr_assert_eq(output(result, "steps")->integer, output(reference, "steps")->integer);
            }
        }
    }
}
