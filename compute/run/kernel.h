/* A run's generated kernels. Only files that are built with CUDA may call this. */
#pragma once

#include "compute/cuda/generated.h"
#include "compute/run/run.h"

/* Takes the kernel of this source from the cache, or else compiles it if `compiles`, and frees the source. One that
 * cannot be compiled is left NULL, to be interpreted, unless the run must always compile. */
static inline wm_status wm_run_find_kernel(wm_run *run, wm_buffer *source, bool compiles, const void **kernel,
                                           wm_error *err)
{
    wm_poller poller = {wm_run_interrupt(run)};
    const wm_span text = {source->data, source->size};
    const wm_status status =
        source->failed ? wm_fail_memory(err) : wm_generated_find(kernel, text, compiles, &poller, &run->arena, err);
    wm_buffer_free(source);
    WM_TRY(wm_run_check_stop(run, err));
    return run->compiling == WM_COMPILE_ALWAYS || status == WM_DEVICE_FAULT ? status : WM_OK;
}
