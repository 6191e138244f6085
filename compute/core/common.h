/* Macros that C, C++ and CUDA code all use. */
#pragma once

#define WM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WM_CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define WM_ROUND_UP(a, b) (WM_CEIL_DIV(a, b) * (b))

/* WM_SHARED marks a function that is written once and compiled for both the host and the device. WM_UNROLL precedes a
 * loop over a small array that must stay in registers. */
#ifdef __CUDACC__
#define WM_SHARED static __host__ __device__ __forceinline__
#define WM_UNROLL _Pragma("unroll")
#else
#define WM_SHARED static inline
#define WM_UNROLL _Pragma("GCC unroll 16")
#endif
