/* Stand-in for what nvcc gives a .cu file, so that it compiles unchanged as host C++. See docs/developing/testing.md.
 */
#pragma once

#include "cuda_runtime_api.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __global__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__ thread_local /* each resident block has an OS thread */

struct dim3 {
    unsigned x;
    constexpr explicit dim3(unsigned size = 0) : x(size)
    {
    }
};

struct alignas(16) double2 {
    double x, y;
};

inline double2 make_double2(double x, double y)
{
    return {x, y};
}

inline thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{

constexpr int MULTIPROCESSORS = 2, BLOCKS_PER_MULTIPROCESSOR = 2, WARP = 32;

void block_barrier(int line);
void grid_barrier();
void yield();

/* Waits for the whole warp, and gives what each lane brought. It is good until this lane's next exchange. */
const uint64_t *exchange(unsigned mask, uint64_t value, int line);

cudaError_t launch(std::function<void()> kernel, dim3 grid, dim3 block, size_t shared_bytes, bool cooperative,
                   cudaStream_t stream);

template <typename Args>
Args argument_of(void (*kernel)(Args));

/* For the stand-in for NVRTC. */
template <auto KERNEL>
constexpr emulated_kernel entry_of()
{
    using args = decltype(argument_of(KERNEL));
    return {[](const void *argument) { KERNEL(*static_cast<const args *>(argument)); }, sizeof(args)};
}

inline int lane()
{
    return static_cast<int>(threadIdx.x) % WARP;
}

/* The warp's values, of any type that fits a register pair. */
template <typename T>
class lanes
{
  public:
    lanes(unsigned mask, T own, int line)
    {
        uint64_t bits = 0;
        std::memcpy(&bits, &own, sizeof own);
        all = exchange(mask, bits, line);
    }

    /* As on a GPU, a lane beyond the warp gives the caller its own value. */
    T operator[](int from) const
    {
        T value;
        std::memcpy(&value, all + (from >= 0 && from < WARP ? from : lane()), sizeof value);
        return value;
    }

  private:
    const uint64_t *all;
};

} // namespace emulator

inline void __syncthreads(int line = __builtin_LINE())
{
    emulator::block_barrier(line);
}

inline void __syncwarp(unsigned mask = ~0U, int line = __builtin_LINE())
{
    emulator::exchange(mask, 0, line);
}

template <typename T>
T __shfl_sync(unsigned mask, T value, int from, int line = __builtin_LINE())
{
    return emulator::lanes<T>(mask, value, line)[from % emulator::WARP];
}

template <typename T>
T __shfl_up_sync(unsigned mask, T value, int distance, int line = __builtin_LINE())
{
    return emulator::lanes<T>(mask, value, line)[emulator::lane() - distance];
}

template <typename T>
T __shfl_down_sync(unsigned mask, T value, int distance, int line = __builtin_LINE())
{
    return emulator::lanes<T>(mask, value, line)[emulator::lane() + distance];
}

template <typename T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int line = __builtin_LINE())
{
    return emulator::lanes<T>(mask, value, line)[emulator::lane() ^ flip];
}

template <typename T>
T __reduce_min_sync(unsigned mask, T value, int line = __builtin_LINE())
{
    const emulator::lanes<T> all(mask, value, line);
    for (int from = 0; from < emulator::WARP; from++)
        value = std::min(value, all[from]);
    return value;
}

inline unsigned __ballot_sync(unsigned mask, bool vote, int line = __builtin_LINE())
{
    const emulator::lanes<bool> all(mask, vote, line);
    unsigned votes = 0;
    for (int from = 0; from < emulator::WARP; from++)
        votes |= static_cast<unsigned>(all[from]) << from;
    return votes;
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

inline int __clzll(long long bits)
{
    return bits ? __builtin_clzll(bits) : 64;
}

inline long long __double_as_longlong(double value)
{
    long long bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline int __float_as_int(float value)
{
    int bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float __int_as_float(int bits)
{
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

inline int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

inline int __ffsll(long long bits)
{
    return __builtin_ffsll(bits);
}
// NOLINTEND(bugprone-reserved-identifier)

/* Atomics let other threads run first, so that their order varies with the seed. */
template <typename T>
T atomicAdd(T *address, T value)
{
    emulator::yield();
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

template <typename T>
T atomicMin(T *address, T value)
{
    emulator::yield();
    T old = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (value < old && !__atomic_compare_exchange_n(address, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return old;
}

template <typename Args>
cudaError_t cudaLaunchKernel(void (*kernel)(Args), dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream)
{
    return emulator::launch([kernel, args = *static_cast<Args *>(*arguments)] { kernel(args); }, grid, block,
                            shared_bytes, false, stream);
}

template <typename Args>
cudaError_t cudaLaunchCooperativeKernel(void (*kernel)(Args), dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
{
    return emulator::launch([kernel, args = *static_cast<Args *>(*arguments)] { kernel(args); }, grid, block,
                            shared_bytes, true, stream);
}

template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel kernel, int threads, size_t shared_bytes)
{
    *blocks = emulator::BLOCKS_PER_MULTIPROCESSOR;
    return cudaSuccess;
}
