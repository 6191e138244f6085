/* The context of one solve. It owns all that the solver allocates, so a solver may return at any point. */
#pragma once

#include "compute/core/cost.h"
#include "compute/core/interrupt.h"
#include "compute/core/warning.h"
#include "compute/cpu/level.h"
#include "compute/cpu/parallel.h"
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

typedef struct wm_checkpoint wm_checkpoint;
typedef wm_status wm_checkpoint_sink(void *context, wm_span piece, wm_error *err);

/* What a solve asks of whoever runs it. Any may be NULL. `stopping` is called from all the solver's threads, and the
 * others from the one that called `solve`. */
typedef struct {
    wm_status (*stopping)(void *owner); /* WM_OK, or why the solve must end */

    /* The owner may pause the solve here, by not returning. It returns how many seconds it did that for. */
    double (*report)(void *owner, const wm_progress *progress);
    int (*threads)(void *owner, int wanted); /* how many of them the solve may use just now */
    wm_status (*reserve)(void *owner, const wm_cost *cost, wm_error *err); /* see wm_run_reserve */

    /* See checkpoint.h. A failure of the second ends the solve. */
    bool (*wants_checkpoint)(void *owner);
    wm_status (*save)(void *owner, const wm_checkpoint *checkpoint, wm_error *err);
} wm_run_hooks;

/* Whoever would keep results on the GPU after the solve. `place` gives device memory for the output of that name, or
 * NULL. It is asked only for those that the GPU has just as the host does. */
typedef struct {
    void *(*place)(void *context, const char *name, size_t bytes); /* may be NULL */
    void *context;
} wm_result_keeper;

/* The memory that a solve has allocated. Its input is not counted, nor are its stream's staging buffers. */
typedef struct {
    size_t host_bytes; /* just now */
    size_t peak_host_bytes, peak_device_bytes;
} wm_run_usage;

/* When users' models become machine code, on either device. Otherwise they are interpreted, to the same bits. */
typedef enum { WM_COMPILE_AUTO, WM_COMPILE_ALWAYS, WM_COMPILE_NEVER } wm_compiling;

/* Its owner fills in the members down to `owner`, and zeroes the rest. It must not move during a solve. */
typedef struct {
    wm_arena arena;    /* host memory, the outputs included */
    wm_stream *stream; /* NULL on the CPU */
    wm_simd_level simd;
    wm_compiling compiling;
    int max_threads;  /* at least 1, and no less than `hooks.threads` ever gives */
    wm_span saved;    /* a checkpoint to go on from, or empty; it shrinks as it is restored */
    double earlier_s; /* how long the solve had run when that was saved */
    double slice_s;   /* how long a slice should be; 0 for the usual 30 ms */
    wm_result_keeper keeper;
    wm_run_hooks hooks;
    void *owner;

    bool saved_is_unusable; /* the solve failed on its checkpoint, and may be begun again without it */
    bool is_saving;         /* the `save` hook is in progress, so the solve must not be paused */
    double origin_s;        /* the time by wm_clock_s at which it would have begun, had it never been held up */
    wm_progress progress;   /* as last reported. Its fraction never falls, and begins at the checkpoint's */
    bool holds_progress;    /* reports repeat the last: set round a call to a solver whose progress is not the job's */
    wm_warnings warnings;
    const wm_record *input;        /* whose arrays may have copies on the GPU; may be NULL */
    struct wm_gpu_result *results; /* those that were made on the GPU, the latest first */
    wm_run_usage usage;            /* complete once the solve has ended */
    wm_meter meter;                /* the arena's, during the solve */
    const wm_meter *owners_meter;  /* the one that the arena came with, which is still asked */
} wm_run;

/* These bracket a solve. The end brings the results to the host, frees the device's memory, and turns the solver's
 * `status` into the solve's. */
wm_status wm_run_begin(wm_run *run, wm_error *err);
wm_status wm_run_end(wm_run *run, wm_status status, wm_error *err);

/* WM_OPS picks the table of operations for the run's device. WM_IF_CUDA points to one that only some builds have. */
#if WM_WITH_CUDA
#define WM_OPS(run, cpu, cuda) ((run)->stream ? &(cuda) : &(cpu))
#define WM_IF_CUDA(pointer) (pointer)
#else
#define WM_OPS(run, cpu, cuda) (&(cpu))
#define WM_IF_CUDA(pointer) NULL
#endif

/* How long the solve has run. Pauses do not count, and the time before its checkpoint does. */
double wm_run_elapsed_s(const wm_run *run);

/* Call between slices. The solve may be paused here. Fails once the job is cancelled or out of time. */
wm_status wm_run_report(wm_run *run, wm_progress progress, wm_error *err);

/* The same, for code that does not know how far the solve has come. It reports the last progress again. */
wm_status wm_run_yield(wm_run *run, wm_error *err);

/* wm_run_warn(run, err, code, field, format, ...) adds a warning to the result. It fails only for want of memory. */
#define wm_run_warn(run, ...) wm_warnings_add(&(run)->warnings, &(run)->arena, __VA_ARGS__)

/* For a long slice, from any thread: if true, abandon the work. It stays true, and the solve then fails whatever
 * the solver returns. */
bool wm_run_stopping(const wm_run *run);

/* The same test, for code that takes an interrupt, such as a parser. */
wm_interrupt wm_run_interrupt(wm_run *run);

/* Fails if the run is stopping. Call it, or report, before any step that would go wrong on abandoned work. */
wm_status wm_run_check_stop(const wm_run *run, wm_error *err);

/* For a solve that learns its size as it goes: call before taking more memory than `check` estimated. `cost` gives all
 * that the solve will then hold; its times are not read. WM_EXCEEDS_LIMIT means that so much can never be had, and the
 * solve may ask for less. It must return any other failure: its owner runs it again when the memory is free. */
wm_status wm_run_reserve(wm_run *run, const wm_cost *cost, wm_error *err);

/* How many of so many tasks can be in progress at once on the run's device, each with scratch memory of its own. */
int wm_run_concurrency(const wm_run *run, int tasks);

/* How many threads a parallel loop should use just now, for `work_s` seconds of one thread's work. */
int wm_run_threads(const wm_run *run, double work_s);

/* The same for a loop of so many tasks that makes scratch memory for each thread. */
int wm_run_scratch_threads(const wm_run *run, double work_s, size_t tasks);

/* The same for a loop that reads or copies so many bytes. */
int wm_run_threads_to_move(const wm_run *run, size_t bytes);

/* Memory where the run computes. Each of these returns NULL, with `err` filled, if it fails. */
void *wm_run_alloc(wm_run *run, size_t count, size_t size, wm_error *err);
void *wm_run_zeros(wm_run *run, size_t count, size_t size, wm_error *err);
wm_status wm_run_clear(wm_run *run, void *memory, size_t bytes, wm_error *err);

/* A stage with memory of its own takes a mark first. The release frees what the run has allocated since, on the host
 * and the device. It returns `status`, the stage's own, unless the device has faulted. */
typedef struct {
    wm_arena arena;
    size_t host_bytes, device_bytes;
    struct wm_gpu_result *results;
} wm_run_mark;

wm_run_mark wm_run_take_mark(const wm_run *run);
wm_status wm_run_release(wm_run *run, wm_run_mark mark, wm_status status, wm_error *err);

/* Frees a buffer whose meter is the run's, and takes it off the run's usage. It must not grow within a marked stage. */
void wm_run_free_buffer(wm_run *run, wm_buffer *buffer);

/* Points `pointer` at `count` new elements of its type there, or returns from the calling function. */
#define WM_TRY_RUN_ALLOC(run, pointer, count, err)                                                   \
    do {                                                                                             \
        (pointer) = (__typeof__(pointer))wm_run_alloc(run, (size_t)(count), sizeof *(pointer), err); \
        if (!(pointer))                                                                              \
            return (err)->status == WM_DEVICE_FAULT ? WM_DEVICE_FAULT : WM_UNAVAILABLE;              \
    } while (0)

/* An input's cells where the run computes, to be read only. It is uploaded unless the GPU has a copy already. */
const void *wm_run_input(wm_run *run, const wm_array *array, wm_error *err);

/* Makes `value` a new array of the given dtype and shape, and returns its cells where the run computes. The run brings
 * them to the host when the solve has succeeded. */
void *wm_run_result(wm_run *run, wm_value *value, wm_array shape, wm_error *err);

/* For a result that the host must finish: brings it there now, and not at the end. `array` may be only its
 * first rows, and the rest is then the host's to fill. */
wm_status wm_run_fetch(wm_run *run, const wm_array *array, wm_error *err);

/* The same for a whole one that the host will only read. */
wm_status wm_run_fetch_final(wm_run *run, const wm_array *array, wm_error *err);

/* Before wm_run_end: copies results to the keeper's places. */
wm_status wm_run_leave_results(wm_run *run, const wm_record *outputs, wm_error *err);

/* For wm_run_end: fetches all the results that are left. */
wm_status wm_run_fetch_all(wm_run *run, wm_error *err);

/* A result that the solver has in its own memory, as packed rows on the host. On the CPU it is `memory`, which must
 * have no gaps. The solver must leave its own alone afterwards, and call wm_run_fetch before it changes the host's. */
const void *wm_run_to_host(wm_run *run, const void *memory, wm_layout layout, wm_error *err);

/* The rest is for a solver's own tables and working arrays. Whatever goes to the GPU from within an input that has a
 * copy there is taken from that copy.
 *
 * Copies between the host and the run's memory, on either device. If both are the same place, as a mirror is on the
 * CPU, there is nothing to do. */
wm_status wm_run_copy_in(wm_run *run, void *to, const void *host, size_t bytes, wm_error *err);
wm_status wm_run_copy_out(wm_run *run, void *host, const void *from, size_t bytes, wm_error *err);

/* The same on a GPU alone, for rows that are padded there. */
wm_status wm_run_upload(wm_run *run, void *to, const void *host, wm_layout layout, wm_error *err);
wm_status wm_run_download(wm_run *run, void *host, const void *from, wm_layout layout, wm_error *err);

/* The host's `bytes` as the run's device sees them: a copy on a GPU, the same memory on the CPU. */
const void *wm_run_put(wm_run *run, const void *host, size_t bytes, wm_error *err);

/* A place on the run's device that stands for `host`, to copy in to and out from. On the CPU it is `host`. */
void *wm_run_mirror(wm_run *run, void *host, size_t bytes, wm_error *err);

/* The reverse: a place on the host that stands for the device's `memory`. On the CPU it is `memory`. On a GPU it is
 * `room`, which starts zeroed, and serves one mirror at a time. */
typedef struct {
    void *data;
    size_t bytes;
} wm_host_room;

void *wm_run_host_mirror(wm_run *run, wm_host_room *room, const void *memory, size_t bytes, wm_error *err);

/* As wm_run_result, for an array that the host fills. */
void *wm_run_output(wm_run *run, wm_value *value, wm_array shape, wm_error *err);

/* Slices. A solver works for about this long between reports. Results must not depend on where slices end. */
double wm_run_slice_s(const wm_run *run);

/* Sizes each slice from the time that the last one took, less any pause. */
typedef struct {
    int64_t size; /* of the next slice, in the solver's own unit */
    int64_t least;
    double began_s;
    const wm_run *run;
} wm_pacer;

wm_pacer wm_run_pacer(const wm_run *run, int64_t least);
void wm_pacer_next(wm_pacer *pacer);

/* In place of wm_pacer_next after a slice that was cut short, which says nothing of the pace. */
void wm_pacer_skip(wm_pacer *pacer);

/* A parallel loop that may be too long for one slice. Its tasks are begun in order. */
typedef struct {
    wm_task *task;
    void *context;
    size_t count;
    double work_s; /* about what all its tasks take on one thread */
    size_t done;   /* the tasks below this have ended, and no other has begun */
} wm_loop;

/* Takes at least one more task, and goes on until the loop or a slice's time ends. */
void wm_run_slice(const wm_run *run, int threads, wm_loop *loop);

/* Takes all the tasks. Between slices it yields, and asks again how many threads to use, up to `most_threads`. */
wm_status wm_run_loop(wm_run *run, int most_threads, wm_loop loop, wm_error *err);
