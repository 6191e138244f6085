#include "compute/cpu/level.h"

#include <stddef.h>

const char *const wm_simd_names[] = {"sse2", "avx2", "avx512", NULL};

/* The features here are the -m options in cmake/simd.cmake. */
wm_simd_level wm_simd_best(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return WM_SIMD_SSE2;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw"))
        return WM_SIMD_AVX2;
    return WM_SIMD_AVX512;
}
