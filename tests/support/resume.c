#include "tests/support/resume.h"

#include "compute/run/checkpoint.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_LIVES = 20000 };

typedef struct {
    int chances_left;
    _Atomic bool has_saved;
    wm_buffer checkpoint;
    double elapsed_s;
    double fraction; /* as last reported, in this life or up to the checkpoint before it */
} life;

static wm_status stopping(void *owner)
{
    return ((life *)owner)->has_saved ? WM_UNAVAILABLE : WM_OK;
}

static double report(void *owner, const wm_progress *progress)
{
    life *l = owner;
    if (progress->fraction < l->fraction) /* an assertion that passes is too slow for each report */
        cr_assert_fail("the progress fell from %g to %g", l->fraction, progress->fraction);
    l->fraction = progress->fraction;
    return 0;
}

static bool wants_checkpoint(void *owner)
{
    return --((life *)owner)->chances_left == 0;
}

static wm_status append_piece(void *buffer, wm_span piece, wm_error *err)
{
    wm_buffer_append(buffer, piece.data, piece.size);
    return WM_OK;
}

static wm_status save(void *owner, const wm_checkpoint *checkpoint, wm_error *err)
{
    life *l = owner;
    WM_TRY(wm_checkpoint_write(checkpoint, append_piece, &l->checkpoint, err));
    cr_assert_eq(l->checkpoint.size, checkpoint->bytes);
    l->elapsed_s = wm_run_elapsed_s(checkpoint->run);
    l->has_saved = true;
    return WM_OK;
}

static const device *next_device(const device *on)
{
    if (on->stream)
        return on;
    const device *d = devices();
    while (d->name && strcmp(d->name, on->name) != 0)
        d++;
    return d->name && d[1].name && !d[1].stream ? d + 1 : devices();
}

static void append_bytes(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

static wm_span encoding_of(const wm_record *record)
{
    wm_buffer bytes = {0};
    wm_record_write(record, append_bytes, &bytes);
    const size_t size = bytes.size;
    return (wm_span){wm_arena_adopt(test_arena(), &bytes, &(wm_error){0}), size};
}

const wm_record *solve_in_lives(const device *on, const char *problem, const struct wm_entry *fields, int every,
                                int *stops)
{
    wm_error err;
    const wm_record input = input_of(problem, fields);
    wm_record *result = wm_arena_alloc(test_arena(), 1, sizeof *result, &err);
    life before = {0};
    for (*stops = 0;; ++*stops, on = next_device(on)) {
        life now = {every, .fraction = before.fraction};
        wm_run run = {.stream = on->stream,
                      .simd = on->simd,
                      .compiling = on->compiling,
                      .max_threads = on->threads,
                      .saved = {before.checkpoint.data, before.checkpoint.size},
                      .earlier_s = before.elapsed_s,
                      .slice_s = 1e-9,
                      .hooks = {stopping, report, .wants_checkpoint = wants_checkpoint, .save = save},
                      .owner = &now};
        const wm_status status = wm_problem_solve(wm_problem_find(problem), &run, &input, result, &err);
        cr_assert_eq(status, stopping(&now), "%s, life %d: %s", on->name, *stops, err.detail);
        cr_assert_eq(run.saved.size, 0, "%s, life %d: some of the checkpoint was not restored", on->name, *stops);
        if (status == WM_OK)
            cr_assert_eq(wm_record_read(result, encoding_of(result), test_arena(), &err), WM_OK);
        wm_arena_free(&run.arena);
        wm_buffer_free(&before.checkpoint);
        if (status == WM_OK)
            return result;
        cr_assert_lt(*stops, MOST_LIVES, "%s: the solve gets no further", on->name);
        before = now;
    }
}

void assert_resumes(const device *on, const char *problem, const struct wm_entry *fields, int every, int least_stops)
{
    int stops = 0;
    const wm_span expected = encoding_of(solve(on, problem, fields));
    const wm_span got = encoding_of(solve_in_lives(on, problem, fields, every, &stops));
    cr_assert_geq(stops, least_stops, "%s: %s was stopped only %d times", on->name, problem, stops);
    cr_assert(got.size == expected.size && memcmp(got.data, expected.data, got.size) == 0,
              "%s: %s gave other bytes after %d stops", on->name, problem, stops);
}
