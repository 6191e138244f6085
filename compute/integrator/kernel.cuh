/* A GPU thread's course through one launch, for the interpreter and for generated kernels alike. NVRTC compiles it too.
 *
 * A thread has one lane. Its warp stays together for the steps, which are nearly all the work, and takes new sets only
 * when a quarter of it is idle, since the others wait while sets start. Between launches a lane's kept slots are in
 * global memory, with the other lanes' between them. */
#pragma once

#include "compute/integrator/lane.h"

struct wm_ode_launch {
    wm_ode_job job;
    double *kept; /* slots by lanes */
    unsigned lanes;
    int steps; /* that each lane may try */
};

template <int PROGRAM, typename Programs>
__device__ __forceinline__ void wm_run_if_wanted(wm_ode_lane lane, Programs programs)
{
    if (WM_SLOT(WM_AT_WANT) != PROGRAM)
        return;
    if (PROGRAM != WM_ODE_REVIEW)
        programs(PROGRAM);
    wm_lane_after(lane, PROGRAM);
}

template <typename Programs>
__device__ __forceinline__ void wm_come_to_step(wm_ode_lane lane, Programs programs)
{
    const wm_ode_layout *at = lane.at;
    wm_run_if_wanted<WM_ODE_REVIEW>(lane, programs);
    while (WM_SLOT(WM_AT_WANT) != WM_ODE_IDLE && WM_SLOT(WM_AT_WANT) < WM_ODE_EXPLICIT) {
        if (at->has_state_triggers) {
            wm_run_if_wanted<WM_ODE_FIND_EVENT>(lane, programs);
            wm_run_if_wanted<WM_ODE_MOVE>(lane, programs);
        }
        wm_run_if_wanted<WM_ODE_START>(lane, programs);
        wm_run_if_wanted<WM_ODE_SAMPLE>(lane, programs);
        if (at->events > 0)
            wm_run_if_wanted<WM_ODE_EVENTS>(lane, programs);
        wm_run_if_wanted<WM_ODE_RESTART>(lane, programs);
        if (at->has_time_switches)
            wm_run_if_wanted<WM_ODE_FIND_SWITCH>(lane, programs);
    }
}

/* `programs(number)` runs one on the lane's frame. A whole warp comes here, but a thread whose index is past the
 * launch's lanes has no frame, and only votes. */
template <typename Programs>
__device__ __forceinline__ void wm_advance_lane(const wm_ode_launch &launch, unsigned index, wm_ode_lane lane,
                                                Programs programs)
{
    constexpr unsigned WARP = 0xFFFFFFFFU;
    const bool has_lane = index < launch.lanes;
    const int lanes = __popc(__ballot_sync(WARP, has_lane));
    WM_FOR_EACH_ITEM (slot, lane.at->scratch)
        if (has_lane)
            WM_SLOT(slot) = launch.kept[static_cast<size_t>(slot) * launch.lanes + index];
    bool has_more = lanes > 0;
    for (int turn = 0; turn <= launch.steps; turn++) {
        const bool is_idle = has_lane && WM_SLOT(WM_AT_WANT) == WM_ODE_IDLE, is_last = turn == launch.steps;
        const int idle = __popc(__ballot_sync(WARP, is_idle));
        if (has_more && !is_last && 4 * idle >= lanes)
            has_more = __ballot_sync(WARP, is_idle && !wm_lane_take_set(lane)) == 0;
        else if (idle == lanes)
            break;
        if (has_lane)
            wm_come_to_step(lane, programs);
        __syncwarp();
        if (!has_lane || is_last)
            continue;
        if (WM_SLOT(WM_AT_WANT) == WM_ODE_EXPLICIT)
            programs(WM_ODE_EXPLICIT);
        else if (WM_SLOT(WM_AT_WANT) == WM_ODE_IMPLICIT)
            programs(WM_ODE_IMPLICIT);
    }
    WM_FOR_EACH_ITEM (slot, lane.at->scratch)
        if (has_lane)
            launch.kept[static_cast<size_t>(slot) * launch.lanes + index] = WM_SLOT(slot);
}

/* What a generated kernel takes. */
template <int NUMBERS>
struct wm_generated_launch {
    wm_ode_launch launch;
    double *frames; /* if it spills: the named slots by 32 lanes, for each warp */
    double pool[NUMBERS];
};

/* A lane's memory as a program that spills sees it; see cuda_spills.h. A warp's lanes lie side by side. */
template <int SHARED_PLACES>
struct wm_spilling_frame {
    static constexpr int STRIDE = 32;
    double *slots; /* in global memory */
    volatile double *shared, *local;

    /* The compiler would otherwise merge two loads of a slot, and hold the value in between. */
    __device__ __forceinline__ double load(int slot) const
    {
#ifdef __CUDA_ARCH__
        double value;
        asm volatile("ld.global.f64 %0, [%1];" : "=d"(value) : "l"(slots + slot * STRIDE) : "memory");
        return value;
#else
        return slots[slot * STRIDE];
#endif
    }

    __device__ __forceinline__ void store(int slot, double value) const
    {
        slots[slot * STRIDE] = value;
    }

    __device__ __forceinline__ volatile double &spill(int place) const
    {
        return place < SHARED_PLACES ? shared[place * STRIDE] : local[place - SHARED_PLACES];
    }
};
