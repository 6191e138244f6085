/* What a job will take, estimated before it exists, and what that comes to on a given machine. The estimates decide
 * whether a job fits, and which device `device=auto` gives it. They are doubles, so that absurd requests cannot
 * overflow them.
 *
 * The bytes are upper bounds, for any device and any number of threads, but for 64 kB of bookkeeping in each run. */
#pragma once

#include <stdbool.h>

/* A job's time on an H100, less its copies, in parts that another GPU changes in different ways. */
typedef struct {
    double fixed_s;                     /* launches, waits and the host's own part, which are the same beside any GPU */
    double span_s;                      /* steps that depend on each other, which more multiprocessors cannot shorten */
    double work_s;                      /* what is spread over all the multiprocessors */
    double float64_share, memory_share; /* how much of the H100's peak in each the kernels use, from 0 to 1 */
} wm_gpu_cost;

/* What a job would take if one field asked for a smaller result. A refusal names the field where that would fit. */
typedef struct {
    const char *field, *advice; /* literals; NULL if there is no such field */
    double host_bytes, device_bytes;
} wm_smaller_job;

typedef struct {
    double host_bytes;   /* memory that the host holds on any device: inputs, outputs and its own part of the work */
    double device_bytes; /* further memory where the job computes. A GPU is granted both, since it holds copies */
    double stored_bytes; /* the input and the result together, which go to the store, and cross the bus to a GPU */
    double cpu_s;        /* on one thread; right to a factor of a few is enough */
    double cpu_speedup;  /* the most that any number of threads could gain; up to 1 means nothing */
    wm_gpu_cost gpu;
    wm_smaller_job smaller;
    double referred_bytes; /* the server's to set: input that must cross the bus too, but is stored elsewhere */
} wm_cost;

typedef struct {
    int multiprocessors;
    double float64_lanes; /* of each multiprocessor: operations that it starts in a cycle */
    double bytes_per_s;   /* of its memory */
} wm_gpu_speed;

/* The H100, on which the problems' estimates were measured. */
extern const wm_gpu_speed wm_reference_gpu;

/* A loop whose threads each have scratch memory uses at most this many, so that its estimate holds on any host. */
enum { WM_MOST_SCRATCH_THREADS = 256 };

/* The most scratch memory that a loop of so many tasks takes. See wm_run_scratch_threads. */
double wm_cost_scratch_bytes(double thread_bytes, double tasks);

/* The time that so many bytes take to cross the bus, with enough threads to fill it. */
double wm_cost_copy_s(double bytes);

/* Whether the job would end sooner on that GPU than on so many CPU threads, if it had the machine to itself. */
bool wm_cost_favours_gpu(const wm_cost *cost, wm_gpu_speed gpu, int threads);
