/* Bytes to text, by ICU. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/memory.h"

/* Turns UTF-16 or Windows-1252 into UTF-8 in `arena`. UTF-8 stays where it is. A byte order mark is kept. `poller` may
 * be NULL. */
wm_status wm_unicode_to_utf8(wm_span *text, wm_poller *poller, wm_arena *arena, wm_error *err);
