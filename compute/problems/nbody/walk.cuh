/* A warp's walk of the tree for one group of up to 32 bodies.
 *
 * Each lane judges one cell from the stack. Those that are far, and the bodies of leaves that are not, wait in shared
 * memory, and are summed 32 at a time in the group's frame. Float32 issue bounds it.
 *
 * A group has 22 bodies on average, so a lane to each would leave a third idle. For the sums the warp is therefore four
 * slices of eight lanes. Each slice takes every fourth source, and its lanes share all the group's bodies. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/nbody/frame.h"
}

/* Below the first depth, cells are halved by number; so no tree is deeper than the second. */
constexpr int FREE_DEPTH = 200, MOST_DEPTH = FREE_DEPTH + 32;
constexpr int LEAF_BODIES = 12, GROUP_BODIES = WM_WARP, STACK = 4 * MOST_DEPTH;
constexpr int SLICES = 4, SLICE_LANES = WM_WARP / SLICES;

/* In shared memory, so that it moves 16 bytes at a time. */
template <typename T>
struct alignas(16) aligned {
    T value;
};

/* Reads 16 bytes at a time. Each lane reads a different cache line, so every load is slow, and few are best. */
template <typename T>
__device__ __forceinline__ T load_aligned(const T *from)
{
    static_assert(sizeof(T) % 16 == 0);
    double2 pieces[sizeof(T) / 16];
    WM_UNROLL
    for (size_t i = 0; i < WM_COUNT(pieces); i++)
        pieces[i] = reinterpret_cast<const double2 *>(from)[i];
    T value;
    memcpy(&value, pieces, sizeof value);
    return value;
}

struct walk_memory {
    wm_tree_cell group;
    aligned<wm_framed_cell> cells[2 * WM_WARP]; /* that wait until there are a warp of them */
    aligned<wm_framed_point> points[WM_WARP];
    int stack[STACK];
    int sources[(LEAF_BODIES + 1) * WM_WARP]; /* bodies that wait until there are a warp of them */
};

class group_walk
{
  public:
    const int lane = wm_lane_index();
    int own; /* this lane's body */
    double field[WM_FIELD_PARTS] = {};

    __device__ __forceinline__ group_walk(const wm_tree_cell *all_cells, const wm_point_mass *all_bodies, int of_group,
                                          double softening_squared, walk_memory &shared)
        : cells(all_cells), bodies(all_bodies), group(copy_of(all_cells[of_group], shared.group)), memory(shared),
          frame(wm_frame_of(&group, softening_squared)), group_index(of_group)
    {
        own = group.first + WM_MIN(lane, group.count - 1);
        WM_UNROLL
        for (int k = 0; k < SLICES; k++)
            wm_frame_place(&frame,
                           bodies[group.first + WM_MIN(k * SLICE_LANES + lane % SLICE_LANES, group.count - 1)].x, x[k]);
    }

    /* While the stack is nearly full only one cell is taken at a time, so it grows no more than the tree is deep. */
    __device__ __forceinline__ void run(double theta)
    {
        for (int j = group.first; j < group.first + group.count; j++)
            add_exactly(j);
        if (lane == 0)
            memory.stack[0] = 0;
        for (int size = 1;;) {
            const int count = size + WM_WARP + MOST_DEPTH < STACK ? WM_MIN(size, WM_WARP) : 1;
            size -= count;
            __syncwarp();
            const int index = lane < count ? memory.stack[size + lane] : 0;
            const wm_tree_cell cell = load_aligned(cells + index);
            add_waiting(count > 0 ? WM_WARP : 1); /* while that load is on its way */
            if (count == 0)
                return;
            const bool weighs = lane < count && index != group_index && cell.whole.mass > 0;
            const bool far = weighs && wm_cell_is_far(&cell, &group, theta);
            const int child = weighs && !far ? cell.child : 0;
            const unsigned opened = __ballot_sync(WM_ALL_LANES, child != 0);
            __syncwarp();
            for (int i = 0; child && i < 2; i++)
                memory.stack[size + 2 * rank_in(opened) + i] = child + i;
            size += 2 * __popc(opened);

            waiting_points += list_bodies(cell, weighs && !far && !child ? cell.count : 0, waiting_points);
            waiting_cells += list_cells(cell, index, far, waiting_cells);
        }
    }

  private:
    const wm_tree_cell *cells;
    const wm_point_mass *bodies;
    const wm_tree_cell &group;
    walk_memory &memory;
    const wm_group_frame frame;
    const int group_index, group_size = group.count;
    int waiting_cells = 0, waiting_points = 0;
    float x[SLICES][WM_AXES]; /* of bodies lane % 8, and 8, 16 and 24 more */

    using partial_fields = float[SLICES][WM_FIELD_PARTS]; /* at those bodies, from this slice's sources */

    __device__ __forceinline__ const wm_tree_cell &copy_of(const wm_tree_cell &cell, wm_tree_cell &copy) const
    {
        __syncwarp();
        if (lane == 0)
            copy = cell;
        __syncwarp();
        return copy;
    }

    __device__ __forceinline__ int rank_in(unsigned lanes) const
    {
        return __popc(lanes & ((1U << lane) - 1));
    }

    /* No square here is subnormal, and rsqrtf would spend three instructions on that case. */
    static __device__ __forceinline__ float inverse_root(float squared)
    {
#ifdef __CUDA_ARCH__
        asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(squared));
        return squared;
#else
        return 1 / sqrtf(squared);
#endif
    }

    __device__ __forceinline__ float gap_to(const float *source, int k, float (&d)[WM_AXES]) const
    {
        float squared = frame.scaled_softening;
        WM_UNROLL
        for (int axis = 0; axis < WM_AXES; axis++) {
            d[axis] = source[axis] - x[k][axis];
            squared = WM_MUL_ADD(d[axis], d[axis], squared);
        }
        return squared;
    }

    /* Adds up the slices. At each exchange a lane keeps the half of its sums that has its own body's, and gives the
     * other half away. */
    __device__ __forceinline__ void take(const partial_fields &sums)
    {
        const auto exchange = [this](float low, float high, int distance) {
            const bool keeps_high = lane & distance;
            return (keeps_high ? high : low) + __shfl_xor_sync(WM_ALL_LANES, keeps_high ? low : high, distance);
        };
        WM_UNROLL
        for (int part = 0; part < WM_FIELD_PARTS; part++) {
            const float even = exchange(sums[0][part], sums[2][part], 2 * SLICE_LANES);
            const float odd = exchange(sums[1][part], sums[3][part], 2 * SLICE_LANES);
            field[part] += wm_frame_leave(&frame, part, exchange(even, odd, SLICE_LANES));
        }
    }

    /* Calls `add(source, k)` for this slice's share of `count` sources, and for each of its bodies that the group has.
     */
    template <int BODIES = SLICES, typename Source, typename Add>
    __device__ __forceinline__ void each_pair(const Source *sources, int count, Add add) const
    {
        if constexpr (BODIES > 1) {
            if (group_size <= (BODIES - 1) * SLICE_LANES)
                return each_pair<BODIES - 1>(sources, count, add);
        }
#ifdef __CUDACC__
#pragma unroll 2
#endif
        for (int i = lane / SLICE_LANES; i < count; i += SLICES) {
            const Source source = sources[i];
            WM_UNROLL
            for (int k = 0; k < BODIES; k++)
                add(source.value, k);
        }
    }

    __device__ __forceinline__ void add_exactly(int j)
    {
        wm_add_point(bodies[j].x, j == own ? 0 : bodies[j].mass, bodies[own].x, frame.softening_squared, field);
    }

    /* Lists `count` bodies of each lane's cell, and returns how many that makes. */
    __device__ __forceinline__ int list_bodies(const wm_tree_cell &cell, int count, int at)
    {
        static_assert(LEAF_BODIES < 16);
        int total = 0;
        WM_UNROLL
        for (int bit = 0; bit < 4; bit++) {
            const unsigned lanes = __ballot_sync(WM_ALL_LANES, count >> bit & 1);
            at += rank_in(lanes) << bit;
            total += __popc(lanes) << bit;
        }
        for (int i = 0, first = count ? cell.first : 0; i < count; i++)
            memory.sources[at + i] = first + i;
        return total;
    }

    /* Lists each lane's cell if it is far, and returns how many that makes. One that float32 would spoil is added at
     * once. */
    __device__ __forceinline__ int list_cells(const wm_tree_cell &cell, int index, bool far, int at)
    {
        wm_framed_cell framed;
        const bool fits = far && wm_frame_cell(&frame, &cell, &framed);
        const unsigned listed = __ballot_sync(WM_ALL_LANES, fits);
        if (fits)
            memory.cells[at + rank_in(listed)].value = framed;
        for (unsigned rest = __ballot_sync(WM_ALL_LANES, far && !fits); rest; rest &= rest - 1)
            wm_add_cell(cells + __shfl_sync(WM_ALL_LANES, index, __ffs(static_cast<int>(rest)) - 1), bodies[own].x,
                        frame.softening_squared, field);
        __syncwarp();
        return __popc(listed);
    }

    /* Sums what is waiting, a warp of sources at a time, until fewer than `least` of each kind are left. */
    __device__ __forceinline__ void add_waiting(int least)
    {
        while (waiting_cells >= least) {
            const int taken = WM_MIN(waiting_cells, WM_WARP);
            add_cells(waiting_cells -= taken, taken);
        }
        while (waiting_points >= least) {
            const int taken = WM_MIN(waiting_points, WM_WARP);
            add_points(memory.sources + (waiting_points -= taken), taken);
        }
    }

    __device__ __forceinline__ void add_cells(int first, int count)
    {
        partial_fields sums = {};
        each_pair(memory.cells + first, count, [&](const wm_framed_cell &cell, int k) {
            float d[WM_AXES];
            const float inverse = inverse_root(gap_to(cell.x, k, d));
            WM_ADD_CELL(float, sums[k], d, inverse, cell.mass, cell.q);
        });
        take(sums);
    }

    /* If any is too far or too near for float32, all are added in float64. */
    __device__ __forceinline__ void add_points(const int *sources, int count)
    {
        const wm_point_mass body = load_aligned(bodies + sources[WM_MIN(lane, count - 1)]);
        const bool fits = wm_frame_point(&frame, &body, &memory.points[lane].value);
        partial_fields sums = {};
        float least = fits ? INFINITY : 0;
        __syncwarp();
        each_pair(memory.points, count, [&](const wm_framed_point &point, int k) {
            float d[WM_AXES];
            const float squared = gap_to(point.x, k, d), inverse = inverse_root(squared);
            const float depth = point.mass * inverse, pull = depth * (inverse * inverse);
            least = fminf(least, squared);
            WM_UNROLL
            for (int axis = 0; axis < WM_AXES; axis++)
                sums[k][axis] = WM_MUL_ADD(pull, d[axis], sums[k][axis]);
            sums[k][WM_DEPTH] += depth;
        });
        if (__ballot_sync(WM_ALL_LANES, least < WM_NEAREST_PAIR) == 0)
            take(sums);
        else
            for (int i = 0; i < count; i++)
                add_exactly(sources[i]);
        __syncwarp();
    }
};
