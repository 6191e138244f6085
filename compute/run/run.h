/* The context of one solve. It owns all that the solver allocates, so a solver may return at any point. */
#pragma once

#include "compute/core/cost.h"
#include "compute/core/warning.h"
#include "compute/cpu/level.h"
#include "compute/cuda/stream.h"

enum { WM_MAX_LIVE = 4 };

/* How far a solve has come, with a few figures that show it. */
typedef struct {
    double fraction;
    struct {
        const char *name; /* a literal; NULL ends the list */
        double value;
    } live[WM_MAX_LIVE];
} wm_progress;

/* What a solve asks of whoever runs it. Any may be NULL. `stopping` is called from all the solver's threads. */
typedef struct {
    wm_status (*stopping)(void *owner); /* WM_OK, or why the solve must end */
    void (*report)(void *owner, const wm_progress *progress);
    int (*threads)(void *owner); /* how many CPU threads the solve may use just now */
    wm_status (*reserve)(void *owner, const wm_cost *cost, wm_error *err); /* see wm_run_reserve */
} wm_run_hooks;

typedef struct {
    wm_arena arena;    /* host memory, the outputs included */
    wm_stream *stream; /* NULL on the CPU */
    wm_simd_level simd;
    int max_threads; /* at least 1, and no less than `hooks.threads` ever gives */
    wm_run_hooks hooks;
    void *owner;
    wm_warnings warnings;
} wm_run;

/* The table of operations for the run's device. */
#if WM_WITH_CUDA
#define WM_OPS(run, cpu, cuda) ((run)->stream ? &(cuda) : &(cpu))
#else
#define WM_OPS(run, cpu, cuda) (&(cpu))
#endif

/* Call between slices. Fails once the job is cancelled or out of time. */
wm_status wm_run_report(wm_run *run, wm_progress progress, wm_error *err);

/* wm_run_warn(run, err, code, field, format, ...) adds a warning to the result. It fails only for want of memory. */
#define wm_run_warn(run, ...) wm_warnings_add(&(run)->warnings, &(run)->arena, __VA_ARGS__)

/* For a long slice, from any thread: if true, abandon the work. It stays true, and wm_problem_solve then fails whatever
 * the solver returns. */
bool wm_run_stopping(const wm_run *run);

/* Fails if the run is stopping. Call it, or report, before any step that would go wrong on abandoned work. */
wm_status wm_run_check_stop(const wm_run *run, wm_error *err);

/* For a solve that learns its size as it goes: call before taking more memory than `check` estimated. `cost` gives all
 * that the solve will then hold; its times are not read. WM_EXCEEDS_LIMIT means that so much can never be had, and the
 * solve may ask for less. It must return any other failure: its owner runs it again when the memory is free. */
wm_status wm_run_reserve(wm_run *run, const wm_cost *cost, wm_error *err);

/* How many threads a parallel loop should use just now, for `work_s` seconds of one thread's work. */
int wm_run_threads(const wm_run *run, double work_s);

/* The same for a loop that reads or copies so many bytes. */
int wm_run_threads_to_move(const wm_run *run, size_t bytes);

/* Memory where the run computes. Each of these returns NULL, with `err` filled, if it fails. */
void *wm_run_alloc(wm_run *run, size_t count, size_t size, wm_error *err);
void *wm_run_zeros(wm_run *run, size_t count, size_t size, wm_error *err);

/* Points `pointer` at `count` new elements of its type there, or returns from the calling function. */
#define WM_TRY_RUN_ALLOC(run, pointer, count, err)                                                   \
    do {                                                                                             \
        (pointer) = (__typeof__(pointer))wm_run_alloc(run, (size_t)(count), sizeof *(pointer), err); \
        if (!(pointer))                                                                              \
            return (err)->status == WM_DEVICE_FAULT ? WM_DEVICE_FAULT : WM_UNAVAILABLE;              \
    } while (0)

/* Copies between the host and that memory, on either device. */
wm_status wm_run_copy_in(wm_run *run, void *to, const void *host, size_t bytes, wm_error *err);
wm_status wm_run_copy_out(wm_run *run, void *host, const void *from, size_t bytes, wm_error *err);

/* The same on a GPU alone, for rows that are padded there. */
wm_status wm_run_upload(wm_run *run, void *to, const void *host, wm_layout layout, wm_error *err);
wm_status wm_run_download(wm_run *run, void *host, const void *from, wm_layout layout, wm_error *err);

/* The host's `bytes` as the run's device sees them: a copy on a GPU, the same memory on the CPU. */
const void *wm_run_put(wm_run *run, const void *host, size_t bytes, wm_error *err);

/* A place for the device to write what wm_run_fetch then brings to `host`. On the CPU it is `host`. */
void *wm_run_mirror(wm_run *run, void *host, size_t bytes, wm_error *err);
wm_status wm_run_fetch(wm_run *run, void *host, const void *mirror, size_t bytes, wm_error *err);

/* Makes `value` a new host array of the given dtype and shape, and returns its data. */
void *wm_run_output(wm_run *run, wm_value *value, wm_array shape, wm_error *err);

/* Sizes slices to some tens of milliseconds. Results must not depend on where slices end. */
typedef struct {
    int64_t size; /* of the next slice, in the solver's own unit */
    int64_t least;
    double began_s;
} wm_pacer;

wm_pacer wm_pacer_start(int64_t least);
void wm_pacer_next(wm_pacer *pacer);
