/* Atomic operations for code that both devices run, and that NVRTC may compile. They order no other memory. */
#pragma once

#include "compute/core/common.h"

#ifdef __CUDA_ARCH__
#define WM_ATOMIC_ADD(address, value) atomicAdd(address, value)
#else
#define WM_ATOMIC_ADD(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#endif

WM_SHARED void wm_atomic_lower(unsigned long long *address, unsigned long long value)
{
#ifdef __CUDA_ARCH__
    atomicMin(address, value);
#else
    unsigned long long seen = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n(address, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}
