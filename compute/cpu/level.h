/* Vector code is chosen at run time. The build compiles each *_simd.c file once for each level. */
#pragma once

/* Narrowest first. Every processor of the architecture has the first. */
#ifdef __aarch64__
typedef enum { WM_SIMD_NEON, WM_SIMD_LEVELS } wm_simd_level;
#define WM_SIMD_WIDEST "neon"
#define WM_SIMD_CHOICES "neon"
#define WM_SIMD_BASE(name) name##_neon
#else
typedef enum { WM_SIMD_SSE2, WM_SIMD_AVX2, WM_SIMD_AVX512, WM_SIMD_LEVELS } wm_simd_level;
#define WM_SIMD_WIDEST "avx512"
#define WM_SIMD_CHOICES "sse2, avx2 or avx512"
#define WM_SIMD_BASE(name) name##_sse2
#endif

extern const char *const wm_simd_names[WM_SIMD_LEVELS + 1];

/* The widest level that this build has and this processor runs. */
wm_simd_level wm_simd_best(void);

/* For a table that a *_simd.c file defines as WM_SIMD_NAME(name): declare its builds, and pick one. */
#if defined(__aarch64__) || defined(WM_BASE_LEVEL_ONLY)
#define WM_SIMD_DECLARE(type, name) extern const type WM_SIMD_BASE(name)
#define WM_SIMD_PICK(level, name) ((void)(level), &WM_SIMD_BASE(name))
#else
#define WM_SIMD_DECLARE(type, name) extern const type name##_sse2, name##_avx2, name##_avx512
#define WM_SIMD_PICK(level, name) \
    ((level) == WM_SIMD_AVX512 ? &name##_avx512 : (level) == WM_SIMD_AVX2 ? &name##_avx2 : &name##_sse2)
#endif
