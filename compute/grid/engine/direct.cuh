/* One step of a cell program on a GPU, with every tap read from global memory. NVRTC compiles this header too.
 *
 * A warp takes a piece of a row at a time, so its reads are coalesced, and its neighbours come from the caches. Memory
 * bounds a generated kernel. For totals a piece is a segment, and a lane keeps one of its running totals. */
#pragma once

#include "compute/core/atomic.h"
#include "compute/formula/ops.h"
#include "compute/grid/engine/cells.h"

struct wm_direct_launch {
    wm_cell_pass pass;
    long long first_piece, end_piece;
    int piece_cells;
};

/* The cells round one cell along an axis, with the axis's border applied. What a program does not read is never
 * computed. */
template <int REACH>
struct wm_axis_view {
    long long places[2 * REACH + 1];
    int coordinates[2 * REACH + 1];
    bool is_stored[2 * REACH + 1];

    wm_axis_view() = default;

    /* The cells within `inside` of `index` are known to be in the grid; -1 if not even that one is. */
    __device__ __forceinline__ wm_axis_view(const wm_axis &axis, int index, int inside)
    {
        WM_UNROLL
        for (int offset = -REACH; offset <= REACH; offset++) {
            const int i = REACH + offset, cell = index + offset;
            const bool is_inside = offset >= -inside && offset <= inside;
            places[i] = is_inside ? (cell - axis.begin) * axis.stride : 0;
            is_stored[i] = is_inside || wm_axis_place(&axis, cell, &places[i]);
            coordinates[i] = is_inside ? cell : wm_axis_coordinate(&axis, cell);
        }
    }
};

template <typename Real, int Z, int Y, int X>
__device__ __forceinline__ Real wm_read_tap(const wm_cell_pass &pass, wm_cell_source source, wm_tap tap,
                                            const wm_axis_view<Z> &z, const wm_axis_view<Y> &y,
                                            const wm_axis_view<X> &x)
{
    const int i = Z + tap.offset[WM_Z], j = Y + tap.offset[WM_Y], k = X + tap.offset[WM_X];
    if (source.kind == WM_INDEX)
        return static_cast<Real>(source.number == WM_Z   ? z.coordinates[i]
                                 : source.number == WM_Y ? y.coordinates[j]
                                                         : x.coordinates[k]);
    if (source.kind == WM_DRAWN)
        return static_cast<Real>(
            wm_source_made(&pass.domain, source, z.coordinates[i], y.coordinates[j], x.coordinates[k]));
    const auto *grid = static_cast<const Real *>(pass.grids[source.number]);
    return z.is_stored[i] && y.is_stored[j] && x.is_stored[k] ? grid[z.places[i] + y.places[j] + x.places[k]]
                                                              : static_cast<Real>(pass.domain.cval);
}

/* By the bits of its exponent, which leaves the float64 units to the program. */
__device__ __forceinline__ bool wm_cell_is_finite(double value)
{
    return static_cast<unsigned>(wm_bits_of_real(value) >> 32) << 1 < 0xFFE00000U;
}

__device__ __forceinline__ bool wm_cell_is_finite(float value)
{
    return value - value == 0;
}

struct wm_result_counts {
    int stored, totals;
    unsigned long long are_greatest; /* a bit for each total */
};

/* `for_row(z, y)` gives a function `compute(x, give)`, which calls `give(result, value)` for each of a cell's results.
 */
template <typename Real, int MOST_TOTALS, typename ForRow>
__device__ __forceinline__ void wm_take_pieces(const wm_direct_launch &in, wm_result_counts counts, ForRow for_row)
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
        const auto compute = for_row(axes[WM_Z].begin + z, axes[WM_Y].begin + y);
        for (int x = first + lane; x < end; x += WM_SEGMENT_LANES)
            compute(axes[WM_X].begin + x, [&](int result, Real value) {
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
    const wm_axis *axes = in.launch.pass.domain.axes;
    wm_take_pieces<Real, Program::TOTALS>(in.launch, counts, [&](int z, int y) {
        const wm_axis_view<Program::REACH_Z> slabs(axes[WM_Z], z, 0);
        const wm_axis_view<Program::REACH_Y> rows(axes[WM_Y], y, 0);
        return [&in, axes, slabs, rows](int x, auto give) {
            const wm_axis_view<Program::REACH_X> columns(axes[WM_X], x, 0);
            Real frame[Program::SLOTS];
            Program::compute(frame, in.pool, [&](wm_cell_source source, wm_tap tap, int) {
                return wm_read_tap<Real>(in.launch.pass, source, tap, slabs, rows, columns);
            });
            WM_UNROLL
            for (int result = 0; result < Program::STORED + Program::TOTALS; result++)
                give(result, frame[result]);
        };
    });
}
