/* Several steps of a cell program in one pass on a GPU. NVRTC compiles this header, with a `Program` that
 * kernel_source.c writes.
 *
 * A block is a tile across WM_Y and WM_X, and moves along WM_Z. A thread has one column of cells. For each step it
 * keeps the fields' last few values in registers, which gives it the neighbours along its column. The others come from
 * shared memory. Tiles overlap by the reach for each step.
 *
 * Each step runs a slab further behind the one before than its reach needs. So in one round no step waits for another:
 * they share two barriers, and their arithmetic overlaps. Float64 issue and shared memory bound a round. */
#pragma once

#include "compute/grid/engine/direct.cuh"

struct wm_wavefront_launch {
    wm_cell_pass pass;
    int sides[WM_AXES], counts[WM_AXES]; /* of the cells that a tile owns, and of tiles */
};

template <typename Program>
class wm_column_of_cells
{
    using Real = typename Program::Real;
    static constexpr int DEPTH = Program::DEPTH, FIELDS = Program::STORED, REACH = Program::REACH_Z;
    static constexpr int WINDOW = 2 * REACH + 1, LAG = REACH + 1;

  public:
    /* A shared plane has one more column, and if the program reaches along WM_Y one more row. Those hold `cval`. */
    static constexpr int PITCH = Program::WIDTH + 1, PLANE = PITCH * (Program::HEIGHT + (Program::REACH_Y > 0));
    static constexpr int SHARED_CELLS = DEPTH * Program::PLANES * PLANE + 1;

    __device__ __forceinline__ wm_column_of_cells(const wm_wavefront_launch &launch, const Real *numbers, Real *planes,
                                                  unsigned tile)
        : in(launch), pass(launch.pass), pool(numbers), shared(planes)
    {
        const int along_x = static_cast<int>(threadIdx.x % Program::WIDTH),
                  along_y = static_cast<int>(threadIdx.x / Program::WIDTH);
        own_cell = along_y * PITCH + along_x;
        held_columns = place_across<Program::REACH_X, Program::WIDTH>(WM_X, tile % in.counts[WM_X], along_x, columns);
        tile /= in.counts[WM_X];
        held_rows = place_across<Program::REACH_Y, Program::HEIGHT>(WM_Y, tile % in.counts[WM_Y], along_y, rows);
        begin = axis(WM_Z).begin + static_cast<int>(tile / in.counts[WM_Y]) * in.sides[WM_Z];
        end = WM_MIN(begin + in.sides[WM_Z], axis(WM_Z).end);
    }

    /* Every thread of the block must call it. Most rounds have every step at work, and no edge in reach. */
    __device__ __forceinline__ void take()
    {
        int front = begin - pass.depth * REACH, loaded_end = end + pass.depth * REACH;
        wm_axis_clip(&axis(WM_Z), &front, &loaded_end);
        const int first_plain = WM_MAX(begin, REACH) + DEPTH * LAG, plain_end = WM_MIN(loaded_end, axis(WM_Z).side);
        for (; front < end + pass.depth * LAG; front++) {
            /* After so many rounds a window's values are back in the same registers, so none has to be moved. */
            for (const bool is_plain = pass.depth == DEPTH && front == first_plain;
                 is_plain && front + WINDOW <= plain_end;) {
                WM_UNROLL
                for (int i = 0; i < WINDOW; i++)
                    round<true>(front++);
            }
            round<false>(front);
        }
        if (is_owner && first_failed < DEPTH * WM_FAILURE_STEP)
            wm_atomic_lower(pass.failure, pass.step * WM_FAILURE_STEP + first_failed);
    }

  private:
    const wm_wavefront_launch &in;
    const wm_cell_pass &pass;
    const Real *pool;
    Real *shared;

    int begin, end; /* of the tile along WM_Z */
    long long column_place = 0;
    bool is_owner = true, is_loaded = true;
    int own_cell, rows[2 * Program::REACH_Y + 1], columns[2 * Program::REACH_X + 1]; /* in a shared plane */
    wm_axis_view<Program::REACH_Y> held_rows; /* for sources that do not step, which each step reads from the caches */
    wm_axis_view<Program::REACH_X> held_columns;

    Real windows[DEPTH][FIELDS][WINDOW] = {};
    int first_failed = DEPTH * WM_FAILURE_STEP;

    __device__ __forceinline__ const wm_axis &axis(int which) const
    {
        return pass.domain.axes[which];
    }

    /* Finds the thread's cell along an axis, and which thread has each of its neighbours there. If the first step does
     * not compute that cell, the view is of the nearest that it does, so that nothing is read beyond a halo. */
    template <int AXIS_REACH, int THREADS>
    __device__ __forceinline__ wm_axis_view<AXIS_REACH> place_across(int which, unsigned tile, int thread,
                                                                     int *neighbours)
    {
        const wm_axis &a = axis(which);
        const int overlap = pass.depth * AXIS_REACH, first = a.begin + static_cast<int>(tile) * in.sides[which];
        const int last = WM_MIN(first + in.sides[which], a.end) - 1, cell = first - overlap + thread;
        is_owner &= cell >= first && cell <= last;
        is_loaded &= cell <= last + overlap && wm_axis_has(&a, cell);
        wm_axis_place(&a, cell, &column_place);
        WM_UNROLL
        for (int offset = -AXIS_REACH; offset <= AXIS_REACH; offset++) {
            const bool has = wm_axis_has(&a, cell + offset);
            const int other = thread - cell + (has ? cell + offset : wm_border_cell(a.border, a.side, cell + offset));
            neighbours[AXIS_REACH + offset] =
                !has && a.border == WM_CONSTANT ? THREADS : WM_MIN(WM_MAX(other, 0), THREADS - 1);
        }
        int from = first - overlap + AXIS_REACH, to = last + 1 + overlap - AXIS_REACH;
        wm_axis_clip(&a, &from, &to);
        return wm_axis_view<AXIS_REACH>(a, WM_MIN(WM_MAX(cell, from), to - 1), -1);
    }

    /* Whether slab `z` of the grid after so many steps is one that the tile needs. */
    __device__ __forceinline__ bool needs(int steps, int z) const
    {
        const int overlap = (pass.depth - steps) * REACH;
        return steps <= pass.depth && z >= begin - overlap && z < end + overlap && wm_axis_has(&axis(WM_Z), z);
    }

    /* Gives the places of a window round `z` that lie beyond an edge the values that they stand for. */
    __device__ __forceinline__ void mend_window(Real (&window)[FIELDS][WINDOW], int z) const
    {
        const wm_axis &a = axis(WM_Z);
        WM_UNROLL
        for (int to = 0; to < WINDOW; to++) {
            if (to == REACH || wm_axis_has(&a, z + to - REACH))
                continue;
            const int from =
                a.border == WM_CONSTANT ? -1 : wm_border_cell(a.border, a.side, z + to - REACH) - z + REACH;
            WM_UNROLL
            for (int field = 0; field < FIELDS; field++) {
                auto value = static_cast<Real>(pass.domain.cval);
                WM_UNROLL
                for (int i = 0; i < WINDOW; i++)
                    value = i == from ? window[field][i] : value;
                window[field][to] = value;
            }
        }
    }

    __device__ __forceinline__ void push(int level, const Real *values)
    {
        WM_UNROLL
        for (int field = 0; field < FIELDS; field++) {
            WM_UNROLL
            for (int i = 0; i < WINDOW; i++)
                windows[level][field][i] = i + 1 < WINDOW ? windows[level][field][(i + 1) % WINDOW] : values[field];
        }
    }

    /* Computes a slab of the step that reads `level`. */
    __device__ __forceinline__ void step(int level, const wm_axis_view<REACH> &held_slabs, Real *frame)
    {
        const Real *planes = shared + level * Program::PLANES * PLANE;
        Program::compute(frame, pool + level * Program::POOL_STRIDE, [&](wm_cell_source source, wm_tap tap, int plane) {
            if (tap.source >= FIELDS)
                return wm_read_tap<Real>(pass, source, tap, held_slabs, held_rows, held_columns);
            if (plane < 0)
                return windows[level][tap.source][REACH + tap.offset[WM_Z]];
            return planes[plane * PLANE + rows[Program::REACH_Y + tap.offset[WM_Y]] * PITCH +
                          columns[Program::REACH_X + tap.offset[WM_X]]];
        });
        WM_UNROLL
        for (int field = 0; field < FIELDS; field++)
            if (!wm_cell_is_finite(frame[field]))
                first_failed = WM_MIN(first_failed, level * WM_FAILURE_STEP + field);
    }

    __device__ __forceinline__ void store(int z, const Real *values) const
    {
        const long long place = column_place + (z - axis(WM_Z).begin) * axis(WM_Z).stride;
        WM_UNROLL
        for (int field = 0; field < FIELDS; field++)
            if (is_owner)
                static_cast<Real *>(pass.results[field])[place] = values[field];
    }

    /* Loads slab `front`, which is not used until the next round, and lets each step compute one slab. */
    template <bool IS_PLAIN>
    __device__ __forceinline__ void round(int front)
    {
        Real loaded[FIELDS] = {};
        if ((IS_PLAIN || needs(0, front)) && is_loaded) {
            const long long place = column_place + wm_axis_view<0>(axis(WM_Z), front, IS_PLAIN ? 0 : -1).places[0];
            WM_UNROLL
            for (int field = 0; field < FIELDS; field++)
                loaded[field] = static_cast<const Real *>(pass.grids[field])[place];
        }
        WM_UNROLL
        for (int level = 0; level < DEPTH; level++) {
            const int z = front - (level + 1) * LAG;
            if (!IS_PLAIN && !needs(level + 1, z))
                continue;
            if (!IS_PLAIN)
                mend_window(windows[level], z);
            Program::each_plane([&](int plane, int field, int offset) {
                shared[(level * Program::PLANES + plane) * PLANE + own_cell] = windows[level][field][REACH + offset];
            });
        }
        __syncthreads();
        WM_UNROLL
        for (int level = DEPTH - 1; level >= 0; level--) {
            const int z = front - (level + 1) * LAG;
            Real frame[Program::SLOTS] = {};
            if (IS_PLAIN || needs(level + 1, z)) {
                step(level, wm_axis_view<REACH>(axis(WM_Z), z, IS_PLAIN ? REACH : -1), frame);
                if (level + 1 == (IS_PLAIN ? DEPTH : pass.depth))
                    store(z, frame);
            }
            if (level + 1 < DEPTH)
                push(level + 1, frame);
        }
        push(0, loaded);
        __syncthreads();
    }
};

template <typename Program>
__device__ __forceinline__ void wm_take_wavefront(const wm_with_pool<wm_wavefront_launch, typename Program::Real> &in)
{
    using Real = typename Program::Real;
    using column = wm_column_of_cells<Program>;
    __shared__ Real planes[column::SHARED_CELLS];
    for (unsigned cell = threadIdx.x; cell < column::SHARED_CELLS; cell += blockDim.x)
        planes[cell] = static_cast<Real>(in.launch.pass.domain.cval);
    __syncthreads();
    const int *counts = in.launch.counts;
    for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(counts[WM_Z] * counts[WM_Y] * counts[WM_X]);
         tile += gridDim.x)
        column(in.launch, in.pool, planes, tile).take();
}
