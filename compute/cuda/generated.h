/* Kernels that are compiled while the server runs, by NVRTC in a child process. The process keeps the last few dozen.
 * Only files that are built with CUDA may call these, but for the first. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/cuda/stream.h"

/* The name that a source gives its kernel. */
#define WM_GENERATED_KERNEL "wm_generated"

/* Whether NVRTC is there, and this build can load what it makes. */
bool wm_generated_is_possible(void);

/* The kernel of this source for the current GPU, or NULL if it is not in the cache and not `compiles`. It lasts as long
 * as the arena. The source may include the headers that compute/CMakeLists.txt lists. */
wm_status wm_generated_find(const void **kernel, wm_span source, bool compiles, wm_poller *poller, wm_arena *arena,
                            wm_error *err);

/* The kernel takes one struct. */
wm_status wm_generated_start(wm_stream *stream, const void *kernel, unsigned blocks, unsigned threads, void *arguments,
                             wm_error *err);
