/* A warp's walk of the tree for one group, a lane to each of its bodies.
 *
 * Each lane judges one cell from the stack. Those that are far, and the bodies of leaves that are not, go to shared
 * memory in the group's frame, and from there to every lane at once. Float32 issue bounds it. */
#pragma once

#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/nbody/frame.h"
}

constexpr int LEAF_BODIES = 12, GROUP_BODIES = WM_WARP, STACK = 4 * WM_MOST_DEPTH;

struct walk_memory {
    template <typename T>
    struct alignas(16) aligned {
        T value;
    };

    aligned<wm_framed_cell> cells[WM_WARP];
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
        : cells(all_cells), bodies(all_bodies), group(all_cells[of_group]), memory(shared),
          frame(wm_frame_of(&group, softening_squared))
    {
        own = group.first + WM_MIN(lane, group.count - 1);
        wm_frame_place(&frame, bodies[own].x, x);
    }

    /* While the stack is nearly full only one cell is taken at a time, so it grows no more than the tree is deep. */
    __device__ __forceinline__ void run(double theta)
    {
        for (int j = group.first; j < group.first + group.count; j++)
            add_exactly(j);
        if (lane == 0)
            memory.stack[0] = 0;
        for (int size = 1, waiting = 0; size > 0;) {
            const int count = size + WM_WARP + WM_MOST_DEPTH < STACK ? WM_MIN(size, WM_WARP) : 1;
            size -= count;
            __syncwarp();
            const int index = lane < count ? memory.stack[size + lane] : 0;
            const wm_tree_cell &cell = cells[index];
            const bool weighs = lane < count && &cell != &group && cell.whole.mass > 0;
            const bool far = weighs && wm_cell_is_far(&cell, &group, theta);
            const int child = weighs && !far ? cell.child : 0;
            const unsigned opened = __ballot_sync(WM_ALL_LANES, child != 0);
            __syncwarp();
            for (int i = 0; child && i < 2; i++)
                memory.stack[size + 2 * rank_in(opened) + i] = child + i;
            size += 2 * __popc(opened);

            waiting += list_bodies(cell, weighs && !far && !child ? cell.count : 0, waiting);
            add_cells(index, far);
            while (waiting >= WM_WARP || (size == 0 && waiting > 0)) {
                const int taken = WM_MIN(waiting, WM_WARP);
                add_points(memory.sources + (waiting -= taken), taken);
            }
        }
    }

  private:
    const wm_tree_cell *cells;
    const wm_point_mass *bodies;
    const wm_tree_cell &group;
    walk_memory &memory;
    const wm_group_frame frame;
    float x[WM_AXES];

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

    __device__ __forceinline__ float gap_to(const float *source, float (&d)[WM_AXES]) const
    {
        float squared = frame.scaled_softening;
        WM_UNROLL
        for (int axis = 0; axis < WM_AXES; axis++) {
            d[axis] = source[axis] - x[axis];
            squared = WM_MUL_ADD(d[axis], d[axis], squared);
        }
        return squared;
    }

    __device__ __forceinline__ void take(const float (&sums)[WM_FIELD_PARTS])
    {
        WM_UNROLL
        for (int part = 0; part < WM_FIELD_PARTS; part++)
            field[part] += wm_frame_leave(&frame, part, sums[part]);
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

    __device__ __forceinline__ void add_cells(int index, bool far)
    {
        wm_framed_cell framed;
        const bool fits = far && wm_frame_cell(&frame, cells + index, &framed);
        const unsigned listed = __ballot_sync(WM_ALL_LANES, fits);
        if (fits)
            memory.cells[rank_in(listed)].value = framed;
        for (unsigned rest = __ballot_sync(WM_ALL_LANES, far && !fits); rest; rest &= rest - 1)
            wm_add_cell(cells + __shfl_sync(WM_ALL_LANES, index, __ffs(static_cast<int>(rest)) - 1), bodies[own].x,
                        frame.softening_squared, field);
        __syncwarp();
        float sums[WM_FIELD_PARTS] = {}, d[WM_AXES];
        for (int i = 0; i < __popc(listed); i++) {
            const auto cell = memory.cells[i];
            const float inverse = inverse_root(gap_to(cell.value.x, d));
            WM_ADD_CELL(float, sums, d, inverse, cell.value.mass, cell.value.q);
        }
        take(sums);
    }

    __device__ __forceinline__ void add_points(const int *sources, int count)
    {
        const bool fits = lane >= count || wm_frame_point(&frame, bodies + sources[lane], &memory.points[lane].value);
        float sums[WM_FIELD_PARTS] = {}, d[WM_AXES], least = __ballot_sync(WM_ALL_LANES, !fits) ? 0 : INFINITY;
        __syncwarp();
        for (int i = 0; i < count; i++) {
            const auto point = memory.points[i];
            const float squared = gap_to(point.value.x, d), inverse = inverse_root(squared);
            const float depth = point.value.mass * inverse, pull = depth * (inverse * inverse);
            least = fminf(least, squared);
            WM_UNROLL
            for (int axis = 0; axis < WM_AXES; axis++)
                sums[axis] = WM_MUL_ADD(pull, d[axis], sums[axis]);
            sums[WM_DEPTH] += depth;
        }
        if (least >= WM_NEAREST_PAIR)
            take(sums);
        for (int i = 0; least < WM_NEAREST_PAIR && i < count; i++)
            add_exactly(sources[i]);
        __syncwarp();
    }
};
