/* XXH3, with its state on the stack; and where the library offers that, on the processor's widest vectors. */
#pragma once

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif
