/* One step of a cell program on a GPU, with every tap read from global memory. NVRTC compiles this header too.
 *
 * A warp takes a piece of a row at a time, so its reads are coalesced, and its neighbours come from the caches. Memory
 * bounds a generated kernel. For totals a piece is a segment, and a lane keeps one of its running totals. */
#pragma once

#include "compute/core/atomic.h"
#include "compute/formula/ops.h"
#include "compute/grid/engine/cells.h"

#ifdef __CUDACC__
#define WM_PRAGMA(words) _Pragma(#words)
#define WM_UNROLL_BY(count) WM_PRAGMA(unroll count)
#else
#define WM_UNROLL_BY(count)
#endif

struct wm_direct_launch {
    wm_cell_pass pass;
    long long first_piece, end_piece;
    int piece_cells;
};

/* With an offset of 0 the cell is known to be a stored one. */
__device__ __forceinline__ bool wm_tap_place(const wm_axis &axis, int index, int offset, long long *place)
{
    if (offset != 0)
        return wm_axis_place(&axis, index + offset, place);
    *place += (index - axis.begin) * axis.stride;
    return true;
}

/* For a cell that this process computes. */
template <typename Real>
__device__ __forceinline__ Real wm_read_tap(const wm_cell_pass &pass, wm_cell_source source, wm_tap tap, int z, int y,
                                            int x)
{
    const wm_axis *axes = pass.domain.axes;
    const int *offset = tap.offset;
    if (source.kind != WM_STORED)
        return static_cast<Real>(
            wm_source_made(&pass.domain, source, z + offset[WM_Z], y + offset[WM_Y], x + offset[WM_X]));
    long long place = 0;
    const bool is_stored = wm_tap_place(axes[WM_Z], z, offset[WM_Z], &place) &&
                           wm_tap_place(axes[WM_Y], y, offset[WM_Y], &place) &&
                           wm_tap_place(axes[WM_X], x, offset[WM_X], &place);
    return is_stored ? static_cast<const Real *>(pass.grids[source.number])[place]
                     : static_cast<Real>(pass.domain.cval);
}

template <typename Real>
__device__ __forceinline__ bool wm_cell_is_finite(Real value)
{
    return value - value == 0;
}

struct wm_result_counts {
    int stored, totals;
    unsigned long long are_greatest; /* a bit for each total */
};

/* `compute(z, y, x, give)` calls `give(result, value)` for each of a cell's results. */
template <typename Real, int MOST_TOTALS, typename Compute>
__device__ __forceinline__ void wm_take_pieces(const wm_direct_launch &in, wm_result_counts counts, Compute compute)
{
    const wm_cell_pass &pass = in.pass;
    const wm_axis *axes = pass.domain.axes;
    const int lane = static_cast<int>(threadIdx.x % WM_SEGMENT_LANES);
    const int in_row = WM_CEIL_DIV(wm_axis_cells(&axes[WM_X]), in.piece_cells);
    const unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / WM_SEGMENT_LANES;
    const auto combine = [&](int total, double a, double b) {
        return counts.are_greatest >> total & 1 ? wm_op_MAX(a, b, 0) : a + b;
    };
    int first_failed = WM_FAILURE_STEP;
    for (long long piece = in.first_piece + warp; piece < in.end_piece;
         piece += gridDim.x * blockDim.x / WM_SEGMENT_LANES) {
        const long long row = piece / in_row;
        const int z = static_cast<int>(row / wm_axis_cells(&axes[WM_Y])),
                  y = static_cast<int>(row % wm_axis_cells(&axes[WM_Y]));
        const int first = static_cast<int>(piece % in_row) * in.piece_cells;
        const int end = WM_MIN(first + in.piece_cells, wm_axis_cells(&axes[WM_X]));
        double totals[MOST_TOTALS + 1];
        for (int total = 0; total < counts.totals; total++)
            totals[total] = counts.are_greatest >> total & 1 ? wm_real_of_bits(0xFFF0ULL << 48) /* -infinity */ : 0;
        for (int x = first + lane; x < end; x += WM_SEGMENT_LANES)
            compute(axes[WM_Z].begin + z, axes[WM_Y].begin + y, axes[WM_X].begin + x, [&](int result, Real value) {
                const int total = result - counts.stored;
                first_failed = wm_cell_is_finite(value) ? first_failed : WM_MIN(first_failed, result);
                if (total < 0)
                    static_cast<Real *>(pass.results[result])[z * axes[WM_Z].stride + y * axes[WM_Y].stride + x] =
                        value;
                else
                    totals[total] = combine(total, totals[total], value);
            });
        for (int total = 0; total < counts.totals; total++) {
            double value = totals[total];
            for (int half = WM_SEGMENT_LANES / 2; half > 0; half /= 2)
                value = combine(total, value, __shfl_xor_sync(~0U, value, half));
            if (lane == 0)
                pass.partials[total * wm_domain_segments(&pass.domain) + piece] = value;
        }
    }
    if (first_failed < WM_FAILURE_STEP)
        wm_atomic_lower(pass.failure, pass.step * WM_FAILURE_STEP + first_failed);
}

/* A generated kernel's arguments. */
template <typename Launch, typename Real>
struct wm_with_pool {
    Launch launch;
    Real pool[WM_GPU_POOL_BYTES / sizeof(Real)];
};

/* `Program` is written by kernel_source.c. */
template <typename Program>
__device__ __forceinline__ void wm_take_direct(const wm_with_pool<wm_direct_launch, typename Program::Real> &in)
{
    using Real = typename Program::Real;
    const wm_result_counts counts = {Program::STORED, Program::TOTALS, Program::ARE_GREATEST};
    wm_take_pieces<Real, Program::TOTALS>(in.launch, counts, [&](int z, int y, int x, auto give) {
        Real frame[Program::SLOTS];
        Program::compute(frame, in.pool, [&](wm_cell_source source, wm_tap tap, int) {
            return wm_read_tap<Real>(in.launch.pass, source, tap, z, y, x);
        });
        WM_UNROLL
        for (int result = 0; result < Program::STORED + Program::TOTALS; result++)
            give(result, frame[result]);
    });
}
