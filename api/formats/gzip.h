/* gzip (RFC 1952), by zlib. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/memory.h"

bool wm_gzip_detect(wm_span bytes);

/* Replaces `bytes` by their contents, in `arena`. `room` is how many bytes all of a request's files may still inflate
 * to; it is lowered, and passing it gives WM_TOO_LARGE. */
wm_status wm_gzip_inflate(wm_span *bytes, size_t *room, wm_poller *poller, wm_arena *arena, wm_error *err);

/* The same for deflated data with no header or checksum, as a zip archive holds it. */
wm_status wm_gzip_inflate_bare(wm_span *bytes, size_t *room, wm_poller *poller, wm_arena *arena, wm_error *err);
