/* Work that a library does on a stranger's input, in a child process with limits on its time and memory. A crash there
 * is only a refusal, and a cancel kills it at once.
 *
 * The child is this same program, started afresh. A task takes it over before `main`, so any program that can ask for
 * the task can also do it. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/memory.h"

typedef struct {
    const char *name;
    wm_status (*run)(wm_span input, wm_buffer *output, wm_error *err);
} wm_child_task;

/* Defines the task wm_child_NAME. The C library gives a constructor the program's arguments. */
#define WM_CHILD_TASK(name, function)                                              \
    static const wm_child_task wm_child_##name;                                    \
    __attribute__((constructor)) static void offer_##name(int count, char **words) \
    {                                                                              \
        wm_child_serve(&wm_child_##name, count, words);                            \
    }                                                                              \
    static const wm_child_task wm_child_##name = {"--child=" #name, function}

/* If the process was started for this task, does it and exits. */
void wm_child_serve(const wm_child_task *task, int count, char **words);

typedef struct {
    const wm_child_task *task;
    wm_span input;
    double most_s;
    size_t most_bytes; /* of address space, beyond what the program has when it starts */
    wm_poller *poller; /* may be NULL */
    const char *field; /* to blame for going past a limit; may be NULL */
    const char *doing; /* for that message */
} wm_child_job;

/* Returns the task's own status and error, or WM_EXCEEDS_LIMIT. `output` starts empty. */
wm_status wm_child_run(const wm_child_job *job, wm_buffer *output, wm_error *err);
