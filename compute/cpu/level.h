/* Vector code is chosen at run time. The build compiles each *_simd.c file once for each level. */
#pragma once

typedef enum { WM_SIMD_SSE2, WM_SIMD_AVX2, WM_SIMD_AVX512, WM_SIMD_LEVELS } wm_simd_level;

extern const char *const wm_simd_names[WM_SIMD_LEVELS + 1];

/* The widest level that this processor runs. */
wm_simd_level wm_simd_best(void);

/* For a table that a *_simd.c file defines as WM_SIMD_NAME(name): declare its builds, and pick one. */
#define WM_SIMD_DECLARE(type, name) extern const type name##_sse2, name##_avx2, name##_avx512
#define WM_SIMD_PICK(level, name) \
    ((level) == WM_SIMD_AVX512 ? &name##_avx512 : (level) == WM_SIMD_AVX2 ? &name##_avx2 : &name##_sse2)
