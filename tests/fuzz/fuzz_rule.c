/* A rule's text, through the compiler and for a few slices through the engine. The first byte chooses the other fields.
 * Compiled and interpreted, a rule that ends must end alike. */
#include "compute/core/common.h"
#include "compute/run/problem.h"
#include "fuzz.h"

#include <string.h>

/* Two bits for the rank, two for the kind of steps, one for the dtype, and three for the mode. */
static void list_fields(wm_readings *readings, unsigned choices, const char *rule, wm_arena *arena)
{
    static const char *const modes[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
    static double cells[] = {1, 0, -2, 0.5, 3, 1e-3, 7, 1, 0, 0, 2, -1};
    static const wm_array grids[] = {
        {WM_FLOAT64, 1, {12}, cells}, {WM_FLOAT64, 2, {3, 4}, cells}, {WM_FLOAT64, 3, {2, 2, 3}, cells}};
    const unsigned kind = choices >> 2 & 3;
    const wm_reading fields[] = {
        {"rule", wm_text(rule)},
        {"grid", wm_array_value(grids[(choices & 3) % 3])},
        {kind < 2 ? "steps" : "t_end", kind < 2 ? wm_integer(3) : wm_real(1)},
        {kind == 2 ? "dt" : "frames", kind == 2 ? wm_real(0.25) : wm_integer(kind == 0 ? 0 : 2)},
        {"dtype", wm_text(choices >> 4 & 1 ? "float32" : "float64")},
        {"mode", wm_text(modes[(choices >> 5) % WM_COUNT(modes)])},
    };
    for (size_t i = 0; i < WM_COUNT(fields); i++)
        REQUIRE(wm_readings_add(readings, fields[i], arena, &(wm_error){0}) == WM_OK);
}

static void compare_back_ends(const wm_problem *stencil, const wm_record *input)
{
    int slices[2] = {0};
    wm_run runs[2];
    wm_record results[2];
    wm_status endings[2];
    for (int i = 0; i < 2; i++) {
        runs[i] = fuzz_brief_run(&slices[i]);
        runs[i].simd = wm_simd_best();
        runs[i].compiling = i == 0 ? WM_COMPILE_NEVER : WM_COMPILE_ALWAYS;
        endings[i] = wm_problem_solve(stencil, &runs[i], input, &results[i], &(wm_error){0});
        REQUIRE(endings[i] == WM_OK || endings[i] == WM_DIVERGED || endings[i] == WM_CANCELLED);
    }
    REQUIRE(endings[0] == endings[1] || endings[0] == WM_CANCELLED || endings[1] == WM_CANCELLED);
    for (size_t i = 0; endings[0] == WM_OK && endings[1] == WM_OK && i < results[0].count; i++) {
        const wm_value *first = &results[0].entries[i].value, *second = &results[1].entries[i].value;
        REQUIRE(first->kind != WM_ARRAY ||
                memcmp(first->array.data, second->array.data, wm_array_bytes(&first->array)) == 0);
    }
    for (int i = 0; i < 2; i++)
        wm_arena_free(&runs[i].arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const wm_problem *stencil = wm_problem_find("stencil");
    wm_arena arena = fuzz_arena_for_formulas();
    wm_error err;
    wm_readings readings = {0};
    wm_record input;
    const char *rule = wm_arena_text(&arena, (wm_span){(const char *)data + 1, size - 1}, &err);
    REQUIRE(rule);
    list_fields(&readings, data[0], rule, &arena);
    const wm_status status =
        wm_problem_accept(stencil, &readings, &input, &(wm_cost){0}, (wm_interrupt){0}, &arena, &err);
    if (status != WM_UNAVAILABLE)
        fuzz_check_error(status, &err);
    if (status == WM_OK)
        compare_back_ends(stencil, &input);
    wm_arena_free(&arena);
    return 0;
}
