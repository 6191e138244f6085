/* A model's text, through the parser and the compiler, and for a few slices through the integrator. */
#include "compute/run/problem.h"
#include "fuzz.h"

#include <string.h>

/* A few lines of functions can expand to a million operations, and that is only slow. */
enum { MOST_BYTES = 8 << 20, MOST_SLICES = 6 };

static bool take(void *room, size_t bytes)
{
    const bool fits = bytes <= *(size_t *)room;
    *(size_t *)room -= fits ? bytes : 0;
    return fits;
}

static double count_slice(void *slices, const wm_progress *progress)
{
    REQUIRE(progress->fraction >= 0 && progress->fraction <= 1);
    ++*(int *)slices;
    return 0;
}

static wm_status stopping(void *slices)
{
    return *(int *)slices < MOST_SLICES ? WM_OK : WM_CANCELLED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_problem *ode = wm_problem_find("ode");
    size_t room = MOST_BYTES;
    int slices = 0;
    wm_arena arena = {.meter = &(wm_meter){take, &room}};
    wm_run run = {.max_threads = 1, .slice_s = 1e-9, .hooks = {stopping, count_slice}, .owner = &slices};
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
