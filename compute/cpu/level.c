#include "compute/cpu/level.h"

#include <stddef.h>

#ifdef __aarch64__
const char *const wm_simd_names[] = {"neon", NULL};
#else
const char *const wm_simd_names[] = {"sse2", "avx2", "avx512", NULL};
#endif

/* The features here are the -m options in cmake/simd.cmake. */
wm_simd_level wm_simd_best(void)
{
#if defined(__aarch64__) || defined(WM_BASE_LEVEL_ONLY)
    return (wm_simd_level)0;
#else
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return WM_SIMD_SSE2;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw"))
        return WM_SIMD_AVX2;
    return WM_SIMD_AVX512;
#endif
}
