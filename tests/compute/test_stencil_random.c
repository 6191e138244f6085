/* Seeded random rules against a plain loop, bit for bit. WARPMILL_TEST_SEEDS=20 runs twenty times as many. */
#include "tests/support/random_rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(stencil_random, .timeout = 900);

static uint64_t seeds(uint64_t count)
{
    const char *factor = getenv("WARPMILL_TEST_SEEDS");
    return count * (factor ? strtoul(factor, NULL, 10) : 1);
}

typedef struct {
    const rule_job *job;
    rule_answer answer;
    const char *label;
    double *first_totals; /* that any device gave, for each moment */
} trial;

/* Zeros of either sign are equal. */
static void compare_cells(const trial *t, const device *on, const wm_record *result, const char *name, size_t frame,
                          const double *expected)
{
    const wm_array *got = &output(result, name)->array;
    const size_t cells = cells_of_job(t->job);
    cr_assert(got->dtype == (t->job->rule->style.is_single ? WM_FLOAT32 : WM_FLOAT64) &&
              wm_array_count(got) >= (frame + 1) * cells);
    for (size_t i = 0; i < cells; i++)
        if (wm_array_get(got, frame * cells + i) != expected[i])
            cr_assert_fail("%s: cell %zu of %s, frame %zu, is %.17g and not %.17g; %s", on->name, i, name, frame,
                           wm_array_get(got, frame * cells + i), expected[i], t->label);
}

static void compare_totals(trial *t, const device *on, const wm_record *result, size_t row)
{
    const rule_moment *moment = &t->answer.moments[row];
    cr_assert(wm_array_get(totals_of(result, "step"), row) == moment->step &&
                  wm_array_get(totals_of(result, "time"), row) == moment->step * t->job->rule->dt,
              "%s: row %zu; %s", on->name, row, t->label);
    for (int i = 0; i < TOTALS && t->job->rule->totals[i]; i++) {
        const double got = wm_array_get(totals_of(result, formatted("t%d", i)), row);
        double *first = &t->first_totals[row * TOTALS + (size_t)i];
        *first = isnan(*first) ? got : *first;
        if (got != *first || !(fabs(got - moment->totals[i]) <= 1e-13 * moment->sizes[i]))
            cr_assert_fail("%s: t%d in row %zu is %.17g; it was %.17g before, and should be near %.17g; %s", on->name,
                           i, row, got, *first, moment->totals[i], t->label);
    }
}

/* Unlike `solve`, this frees the run's memory, so that a long hunt fits. */
static void try_on(trial *t, const device *on, const wm_record *input)
{
    const random_rule *rule = t->job->rule;
    const size_t moments = (size_t)WM_MAX(t->job->frames, 1);
    wm_run run = {.stream = on->stream, .simd = on->simd, .compiling = on->compiling, .max_threads = on->threads};
    wm_record result;
    wm_error err = {0};
    const wm_status status = wm_problem_solve(wm_problem_find("stencil"), &run, input, &result, &err);
    const char *failure = t->answer.failure, *found = failure ? strstr(err.detail, failure) : NULL;
    cr_assert(failure ? status == WM_DIVERGED && found && strspn(found + strlen(failure), "0123456789") == 0
                      : status == WM_OK,
              "%s: \"%s\" in place of \"%s\"; %s", on->name, err.detail, failure ? failure : "", t->label);
    for (size_t row = 0; !failure && row < moments; row++) {
        compare_totals(t, on, &result, row);
        for (int i = 0; i < rule->output_count; i++) {
            const double *expected = t->answer.moments[row].outputs[i];
            if (t->job->frames > 0)
                compare_cells(t, on, &result, formatted("frames.%s", rule->outputs[i]->text), row, expected);
            if (row + 1 == moments)
                compare_cells(t, on, &result, formatted("grids.%s", rule->outputs[i]->text), 0, expected);
        }
    }
    wm_arena_free(&run.arena);
}

/* Returns whether the job has an answer. The list of devices ends with one that has no name. */
static bool check_job(rule_job job, uint64_t seed, const device *on)
{
    const size_t totals = TOTALS * (size_t)WM_MAX(job.frames, 1);
    trial t = {&job, answer_by_plain_loop(&job),
               formatted("seed %d, %d by %d by %d, %d steps:\n%.600s", (int)seed, job.shape[0], job.shape[1],
                         job.shape[2], job.steps, job.rule->text),
               memset(zeros(totals), 0xFF, totals * sizeof(double))};
    const wm_record input = input_of("stencil", fields_of_job(&job));
    for (; on->name; on++)
        try_on(&t, on, &input);
    return !t.answer.failure;
}

static rule_style draw_style(uint64_t *state)
{
    static const int reaches[] = {0, 1, 1, 1, 2, 2, 3, 5, 8, 8};
    rule_style style = {1 + draw_below(state, 3)};
    style.reach = reaches[draw_below(state, WM_COUNT(reaches))];
    style.depth = 1 + draw_below(state, 4);
    style.fields = draw_below(state, 8) ? 1 + draw_below(state, 3) : 0;
    style.is_single = draw_below(state, 2);
    style.is_euler = style.fields > 0 && draw_below(state, 3) == 0;
    style.is_doomed = style.fields > 0 && draw_below(state, 5) == 0;
    style.held = draw_below(state, 3) + (style.fields == 0 || style.is_doomed);
    return style;
}

/* Sides of 1, sides shorter than the reach, and sides on both sides of a vector's length. */
static rule_job draw_small_job(rule_style style, int most_cells, int most_steps, uint64_t seed)
{
    static const int sides[] = {1, 2, 3, 4, 7, 8, 9, 15, 17, 19, 31, 32, 33, 40, 63, 65, 130, 257};
    uint64_t state = seed + 1000000;
    int shape[3] = {1, 1, 1};
    do {
        for (int axis = 0; axis < style.rank; axis++)
            shape[axis] = sides[draw_below(&state, WM_COUNT(sides))];
    } while (shape[0] * shape[1] * shape[2] > most_cells);
    const int steps = style.fields > 0 ? style.is_euler + draw_below(&state, 1 + most_steps) : 0;
    const int frames = steps > 0 && draw_below(&state, 3) == 0 ? 2 + draw_below(&state, WM_MIN(steps, 5)) : 0;
    return draw_job(draw_rule(style, seed), shape, steps, frames, seed);
}

Test(stencil_random, small_grids)
{
    uint64_t answered = 0;
    for (uint64_t seed = 1; seed <= seeds(60); seed++) {
        uint64_t state = seed;
        const rule_job job = draw_small_job(draw_style(&state), 700, seed % 4 ? 9 : 70, seed);
        answered += check_job(job, seed, back_ends());
    }
    cr_assert(answered > seeds(40) && answered < seeds(60), "%d did not diverge", (int)answered);
}

/* More values are live than there are registers, and more slabs and grids are read than have a register. */
Test(stencil_random, long_programs)
{
    for (uint64_t seed = 1; seed <= seeds(6); seed++) {
        uint64_t state = seed;
        rule_style style = draw_style(&state);
        style.reach = 8;
        style.fields = 1 + draw_below(&state, 12);
        style.held = 1 + draw_below(&state, 12);
        style.names = 20 + draw_below(&state, 50);
        check_job(draw_small_job(style, 300, 4, seed), seed, back_ends());
    }
}

/* Each is large enough that the CPU cuts it into tiles along some axes, and takes those several steps deep. */
Test(stencil_random, grids_of_many_tiles)
{
    static const struct {
        int rank, shape[3], reach, steps;
    } sizes[] = {{1, {9001}, 3, 37},
                 {2, {9, 4300}, 1, 11},
                 {2, {900, 70}, 2, 9},
                 {3, {5, 150, 130}, 2, 5},
                 {3, {4, 9, 2100}, 1, 5}};
    const device on[] = {*cpu(), {"three threads", wm_simd_best(), 3}, back_ends()[1], {0}};
    for (uint64_t seed = 0; seed < seeds(WM_COUNT(sizes)); seed++) {
        uint64_t state = seed;
        const size_t size = seed % WM_COUNT(sizes);
        rule_style style = draw_style(&state);
        style.rank = sizes[size].rank;
        style.reach = sizes[size].reach;
        style.depth = 1;
        style.fields = WM_MAX(style.fields, 1);
        check_job(draw_job(draw_rule(style, seed), sizes[size].shape, sizes[size].steps, 0, seed), seed, on);
    }
}

/* A kernel is slow to compile, and serves every size and mode. The first two take several steps in a pass, and the
 * third keeps totals. The last size of each rank is more than one tile along every axis. */
Test(stencil_random, generated_kernels)
{
    static const rule_style styles[] = {
        {2, 2, 1, .fields = 2, .held = 1, .is_plain = true, .is_doomed = true},
        {3, 1, 1, .fields = 1, .is_single = true, .is_euler = true, .is_plain = true},
        {1, 8, 3, .held = 1},
    };
    static const int shapes[3][3][3] = {
        {{1}, {33}, {1100}}, {{1, 3}, {40, 9}, {30, 260}}, {{2, 2, 1}, {19, 3, 5}, {4, 35, 37}}};
    if (!the_gpu())
        return;
    const device on[] = {*compiling(the_gpu(), WM_COMPILE_ALWAYS), *cpu(), {0}};
    for (uint64_t seed = 0; seed < seeds(WM_COUNT(styles)); seed++) {
        uint64_t state = seed;
        rule_style style = seed < WM_COUNT(styles) ? styles[seed] : draw_style(&state);
        style.is_plain |= seed >= WM_COUNT(styles) && style.fields > 0 && seed % 4 > 0;
        style.depth = style.is_plain ? 1 : style.depth;
        const random_rule *rule = draw_rule(style, seed);
        for (int i = 0; i < 9; i++) {
            const int steps = style.fields > 0 ? 17 + i : 0;
            check_job(draw_job(rule, shapes[style.rank - 1][i % 3], steps, 0, 9 * seed + (unsigned)i), seed, on);
        }
    }
}
