/* NVRTC, which is opened at run time so that the server starts without it. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/memory.h"

bool wm_nvrtc_is_present(void);

/* Gives what cudaLibraryLoadData takes. `architecture` is the compute capability, as in 90. */
wm_status wm_nvrtc_compile(wm_span source, int architecture, wm_poller *poller, wm_buffer *image, wm_error *err);
