/* A model's text, through the parser and the compiler, and for a few slices through the integrator. */
#include "compute/run/problem.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_problem *ode = wm_problem_find("ode");
    int slices = 0;
    wm_arena arena = fuzz_arena_for_formulas();
    wm_run run = fuzz_brief_run(&slices);
    wm_error err;
    wm_readings readings = {0};
    wm_record input, result;
    const char *text = wm_arena_text(&arena, (wm_span){(const char *)data, size}, &err);
    REQUIRE(text && wm_readings_add(&readings, (wm_reading){"model", wm_text(text)}, &arena, &err) == WM_OK);
    REQUIRE(wm_readings_add(&readings, (wm_reading){"t_end", wm_real(2)}, &arena, &err) == WM_OK);
    const wm_status status = wm_problem_accept(ode, &readings, &input, &(wm_cost){0}, (wm_interrupt){0}, &arena, &err);
    if (status != WM_UNAVAILABLE)
        fuzz_check_error(status, &err);
    REQUIRE(status != WM_INVALID_INPUT || strcmp(err.field, "model") != 0 || strstr(err.detail, "line "));
    if (status == WM_OK) {
        const wm_status ending = wm_problem_solve(ode, &run, &input, &result, &err);
        REQUIRE(ending == WM_OK || ending == WM_DIVERGED || ending == WM_CANCELLED);
    }
    wm_arena_free(&run.arena);
    wm_arena_free(&arena);
    return 0;
}
