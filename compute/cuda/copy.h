/* Copies within a GPU's memory. */
#pragma once

#include "compute/cuda/stream.h"

/* As wm_stream_upload, but the packed rows are on the device too. */
wm_status wm_stream_copy(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err);

/* The reverse, as wm_stream_download is. It does not wait. */
wm_status wm_stream_pack(wm_stream *stream, void *to, const void *from, wm_layout layout, wm_error *err);
