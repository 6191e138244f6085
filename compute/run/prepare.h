/* The step before a problem's `check`, which parses or compiles its sources, and the process's cache of what that made.
 */
#pragma once

#include "compute/core/field.h"
#include "compute/core/interrupt.h"

/* `sources` is the problem's input with only its WM_SOURCE fields given. The product lives in `arena`, and may point
 * into the sources; wm_arena_defer frees whatever else it holds. Many threads then read it at once. `scratch` is freed
 * on return, and the cache does not count it. */
typedef wm_status wm_prepare(const void *sources, const void **product, wm_poller *poller, wm_arena *scratch,
                             wm_arena *arena, wm_error *err);

/* The cache keeps the products that were used last, up to both of these. It counts their arenas and their sources. */
enum { WM_CACHED_PRODUCTS = 256, WM_CACHED_PRODUCT_BYTES = 64 << 20 };

/* Fills the WM_PRODUCT field of `values`: from the cache if it has a product of the same sources, and else by calling
 * `prepare`, under the meter of `arena`. The product lasts as long as `arena`, so a record there may point into it.
 * Any thread may call this. Failures are not cached. */
wm_status wm_prepare_input(wm_prepare *prepare, const wm_field *fields, void *values, wm_interrupt interrupt,
                           wm_arena *arena, wm_error *err);
