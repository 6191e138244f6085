/* Slices, pauses and checkpoints, as the owner of a run sees them. */
#include "compute/core/clock.h"
#include "compute/run/checkpoint.h"
#include "tests/support/solve.h"

#include <stdatomic.h>
#include <string.h>
#include <time.h>

TestSuite(slices, .timeout = 60);

static double pause_briefly(void *owner, const wm_progress *progress)
{
    const double began_s = wm_clock_s();
    nanosleep(&(struct timespec){.tv_nsec = 600000000}, NULL);
    return wm_clock_s() - began_s;
}

Test(slices, a_pause_does_not_shrink_the_next_slice)
{
    wm_error err;
    wm_run run = {.max_threads = 1, .slice_s = 0.3, .hooks.report = pause_briefly};
    cr_assert_eq(wm_run_begin(&run, &err), WM_OK);
    wm_pacer pacer = wm_run_pacer(&run, 1);
    pacer.size = 100;
    cr_assert_eq(wm_run_yield(&run, &err), WM_OK);
    wm_pacer_next(&pacer);
    cr_assert_gt(pacer.size, 100);
}

enum { TASKS = 50 };

typedef struct {
    atomic_int takings[TASKS];
    int asked, reports;
} tally;

static void take(void *context, size_t index, int thread)
{
    ((tally *)context)->takings[index]++;
}

static int vary_threads(void *owner, int wanted)
{
    return 1 + ((tally *)owner)->asked++ % wanted;
}

static double count_report(void *owner, const wm_progress *progress)
{
    ((tally *)owner)->reports++;
    return 0;
}

Test(slices, a_long_loop_yields_and_asks_for_threads_between_its_tasks)
{
    wm_error err;
    tally t = {0};
    wm_run run = {.max_threads = 3, .slice_s = 1e-12, .hooks = {NULL, count_report, vary_threads}, .owner = &t};
    cr_assert_eq(wm_run_begin(&run, &err), WM_OK);
    cr_assert_eq(wm_run_loop(&run, 3, (wm_loop){take, &t, TASKS, .work_s = 1}, &err), WM_OK);
    for (int i = 0; i < TASKS; i++)
        cr_assert_eq(t.takings[i], 1, "task %d", i);
    cr_assert_geq(t.reports, TASKS / 2);
    cr_assert_eq(t.asked, t.reports);
}

static bool wants_first(void *buffer)
{
    return ((wm_buffer *)buffer)->size == 0;
}

static wm_status append_piece(void *buffer, wm_span piece, wm_error *err)
{
    wm_buffer_append(buffer, piece.data, piece.size);
    return WM_OK;
}

static wm_status save(void *buffer, const wm_checkpoint *checkpoint, wm_error *err)
{
    return wm_checkpoint_write(checkpoint, append_piece, buffer, err);
}

static wm_status solve_from(const device *on, const wm_record *input, wm_span saved, wm_buffer *checkpoint)
{
    wm_error err;
    wm_record result;
    wm_run run = {.stream = on->stream,
                  .simd = on->simd,
                  .max_threads = on->threads,
                  .saved = saved,
                  .hooks = {.wants_checkpoint = wants_first, .save = save},
                  .owner = checkpoint};
    const wm_status status = wm_problem_solve(wm_problem_find("poisson"), &run, input, &result, &err);
    cr_assert_eq(run.saved_is_unusable, status != WM_OK, "%s", err.detail);
    wm_arena_free(&run.arena);
    return status;
}

static wm_record jacobi_input(const double *cells, size_t rows)
{
    return input_of("poisson", FIELDS({"grid", matrix(cells, rows, 7)}, {"method", wm_text("jacobi")},
                                      {"max_iterations", wm_integer(200)}));
}

Test(slices, a_checkpoint_that_does_not_fit_is_refused)
{
    const double *cells = noise(70, 1);
    const wm_record input = jacobi_input(cells, 9), shorter = jacobi_input(cells, 8), taller = jacobi_input(cells, 10);
    FOR_EACH_DEVICE (d) {
        wm_buffer checkpoint = {0};
        cr_assert_eq(solve_from(d, &input, (wm_span){0}, &checkpoint), WM_OK);
        const wm_span saved = {checkpoint.data, checkpoint.size};
        cr_assert_not_null(memmem(saved.data, saved.size, cells, 7 * sizeof *cells), "it holds the top row as it is");
        cr_assert_eq(solve_from(d, &input, saved, &checkpoint), WM_OK);
        cr_assert_eq(solve_from(d, &shorter, saved, &checkpoint), WM_INTERNAL);
        cr_assert_eq(solve_from(d, &taller, saved, &checkpoint), WM_INTERNAL);
        for (size_t size = 1; size < saved.size; size += 1 + size / 4)
            cr_assert_eq(solve_from(d, &input, (wm_span){saved.data, size}, &checkpoint), WM_INTERNAL);
        if (d->stream)
            cr_assert_eq(solve_from(cpu(), &input, saved, &checkpoint), WM_INTERNAL);
        wm_buffer_free(&checkpoint);
    }
}
