/* Plants bugs in small kernels, and sees that the emulator catches each. */
#include <cooperative_groups.h>
#include <criterion/criterion.h>
#include <cuda_runtime.h>

#include <csignal>
#include <numeric>
#include <unistd.h>
#include <vector>

namespace
{

constexpr int THREADS = 64, BLOCKS = 4, COUNT = THREADS * BLOCKS;

/* A stream, with COUNT zeroed integers on the device. */
struct bench {
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    int *device = nullptr, *host = nullptr;

    bench()
    {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&event, 0);
        cudaMallocHost(reinterpret_cast<void **>(&host), COUNT * sizeof(int));
        cudaMallocAsync(reinterpret_cast<void **>(&device), COUNT * sizeof(int), stream);
        std::fill_n(host, COUNT, 0);
        cudaMemcpyAsync(device, host, COUNT * sizeof(int), cudaMemcpyHostToDevice, stream);
    }

    ~bench()
    {
        cudaFreeAsync(device, stream);
        cudaStreamDestroy(stream);
        cudaEventDestroy(event);
        cudaFreeHost(host);
    }

    cudaError_t launch(void (*kernel)(int *), unsigned blocks, bool cooperative = false)
    {
        void *arguments[] = {&device};
        const cudaError_t code =
            cooperative ? cudaLaunchCooperativeKernel(kernel, dim3(blocks), dim3(THREADS), arguments, 0, stream)
                        : cudaLaunchKernel(kernel, dim3(blocks), dim3(THREADS), arguments, 0, stream);
        cudaMemcpyAsync(host, device, COUNT * sizeof(int), cudaMemcpyDeviceToHost, stream);
        return code;
    }

    cudaError_t wait() const
    {
        cudaEventRecord(event, stream);
        return cudaEventSynchronize(event);
    }

    cudaError_t run(void (*kernel)(int *), unsigned blocks, bool cooperative = false)
    {
        const cudaError_t code = launch(kernel, blocks, cooperative);
        return code != cudaSuccess ? code : wait();
    }

    bool holds_reversed(int count) const
    {
        std::vector<int> expected(count);
        std::iota(expected.rbegin(), expected.rend(), 1);
        return std::equal(expected.begin(), expected.end(), host);
    }
};

template <bool WITH_BARRIER>
__global__ void reverse_in_block(int *out)
{
    __shared__ int values[THREADS];
    values[threadIdx.x] = static_cast<int>(threadIdx.x) + 1;
    if (WITH_BARRIER)
        __syncthreads();
    out[threadIdx.x] = values[THREADS - 1 - threadIdx.x];
}

/* Shared memory must stay each block's own across the sync. */
__global__ void reverse_in_grid(int *out)
{
    __shared__ unsigned first;
    if (threadIdx.x == 0)
        first = blockIdx.x * THREADS;
    __syncthreads();
    out[first + threadIdx.x] = static_cast<int>(first + threadIdx.x) + 1;
    cooperative_groups::this_grid().sync();
    const int mirrored = out[COUNT - 1 - first - threadIdx.x];
    cooperative_groups::this_grid().sync();
    out[first + threadIdx.x] = mirrored;
}

void quiet()
{
    close(STDERR_FILENO);
}

} // namespace

TestSuite(emulator, .init = quiet, .timeout = 60);

Test(emulator, a_barrier_orders_shared_memory_and_its_absence_shows)
{
    bench b;
    cr_assert_eq(b.run(reverse_in_block<false>, 1), cudaSuccess);
    cr_assert_not(b.holds_reversed(THREADS));
    cr_assert_eq(b.run(reverse_in_block<true>, 1), cudaSuccess);
    cr_assert(b.holds_reversed(THREADS));
}

Test(emulator, blocks_meet_at_a_grid_sync)
{
    bench b;
    cr_assert_eq(b.run(reverse_in_grid, BLOCKS, true), cudaSuccess);
    cr_assert(b.holds_reversed(COUNT));
    cr_assert_eq(b.run(reverse_in_grid, BLOCKS + 1, true), cudaErrorCooperativeLaunchTooLarge);
    cr_assert_eq(b.run(reverse_in_grid, BLOCKS, false), cudaErrorLaunchFailure);
}

Test(emulator, shuffles_move_values_within_a_warp)
{
    bench b;
    cr_assert_eq(b.run(
                     [](int *out) {
                         const int own = static_cast<int>(threadIdx.x);
                         out[own] = __shfl_up_sync(~0U, own, 1);
                         out[THREADS + own] = __shfl_down_sync(~0U, own, 2);
                         out[2 * THREADS + own] = __shfl_xor_sync(~0U, own, 5);
                         out[3 * THREADS + own] = __reduce_min_sync(~0U, -own);
                     },
                     1),
                 cudaSuccess);
    for (int i = 0; i < THREADS; i++) {
        cr_assert_eq(b.host[i], i % 32 == 0 ? i : i - 1);
        cr_assert_eq(b.host[THREADS + i], i % 32 >= 30 ? i : i + 2);
        cr_assert_eq(b.host[2 * THREADS + i], i ^ 5);
        cr_assert_eq(b.host[3 * THREADS + i], -(i | 31));
    }
}

Test(emulator, atomics_lose_nothing_and_come_in_no_set_order)
{
    bench b;
    cr_assert_eq(b.run([](int *out) { out[1 + threadIdx.x] = atomicAdd(out, 1); }, 1), cudaSuccess);
    cr_assert_eq(b.host[0], THREADS);
    cr_assert_not(std::is_sorted(b.host + 1, b.host + 1 + THREADS));
}

Test(emulator, a_barrier_that_some_threads_skip_is_a_sticky_fault)
{
    bench b;
    cr_assert_eq(b.run([](int *) { threadIdx.x < 40 ? __syncthreads() : void(); }, 1), cudaErrorLaunchFailure);
    cr_assert_eq(b.run(reverse_in_block<true>, 1), cudaErrorLaunchFailure);
}

Test(emulator, a_shuffle_that_some_lanes_skip_is_a_fault)
{
    cr_assert_eq(bench().run([](int *out) { out[threadIdx.x] = threadIdx.x % 2 ? __shfl_sync(~0U, 1, 0) : 0; }, 1),
                 cudaErrorLaunchFailure);
}

Test(emulator, barriers_in_two_branches_are_a_fault)
{
    const auto kernel = [](int *) {
        if (threadIdx.x < 32)
            __syncthreads();
        if (threadIdx.x >= 32)
            __syncthreads();
    };
    cr_assert_eq(bench().run(kernel, 1), cudaErrorLaunchFailure);
}

Test(emulator, a_block_that_skips_a_grid_sync_is_a_fault)
{
    cr_assert_eq(
        bench().run([](int *) { blockIdx.x > 0 ? cooperative_groups::this_grid().sync() : void(); }, BLOCKS, true),
        cudaErrorLaunchFailure);
}

Test(emulator, results_are_stale_until_the_host_waits)
{
    bench b;
    b.launch(reverse_in_block<true>, 1);
    cr_assert_not(b.holds_reversed(THREADS));
    b.wait();
    cr_assert(b.holds_reversed(THREADS));
}

Test(emulator, copies_of_pageable_memory_or_past_the_end_are_refused)
{
    const bench b;
    int pageable = 0;
    cr_assert_eq(cudaMemcpyAsync(b.device, &pageable, sizeof pageable, cudaMemcpyHostToDevice, b.stream),
                 cudaErrorInvalidValue);
    cr_assert_eq(cudaMemcpyAsync(b.device + 1, b.host, COUNT * sizeof(int), cudaMemcpyHostToDevice, b.stream),
                 cudaErrorInvalidValue);
}

Test(emulator, the_host_may_not_touch_device_memory, .signal = SIGABRT)
{
    const bench b;
    *static_cast<volatile int *>(b.device) = 1;
}

Test(emulator, one_element_past_device_memory_is_caught, .signal = SIGABRT)
{
    bench().run([](int *out) { out[COUNT - THREADS + 1 + threadIdx.x] = 1; }, 1);
}

Test(emulator, one_element_past_shared_memory_is_caught, .signal = SIGABRT)
{
    bench().run(
        [](int *out) {
            __shared__ int values[THREADS];
            out[threadIdx.x] = values[threadIdx.x + 1];
        },
        1);
}

Test(emulator, a_misaligned_vector_load_is_caught, .signal = SIGABRT)
{
    bench().run([](int *out) { *out = static_cast<int>(reinterpret_cast<double2 *>(out + 2)->x); }, 1);
}

Test(emulator, leaked_device_memory_is_caught, .signal = SIGABRT)
{
    const bench b;
    void *leaked = nullptr;
    cudaMallocAsync(&leaked, 8, b.stream);
}
