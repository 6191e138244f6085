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

/* `programs(number)` runs one on the lane's frame. The threads of the warp that are in `warp` all come here. */
template <typename Programs>
__device__ __forceinline__ void wm_advance_lane(const wm_ode_launch &launch, unsigned index, unsigned warp,
                                                wm_ode_lane lane, Programs programs)
{
    WM_FOR_EACH_ITEM (slot, lane.at->scratch)
        WM_SLOT(slot) = launch.kept[static_cast<size_t>(slot) * launch.lanes + index];
    bool has_more = true;
    for (int turn = 0;; turn++) {
        const bool is_idle = WM_SLOT(WM_AT_WANT) == WM_ODE_IDLE;
        const int idle = __popc(__ballot_sync(warp, is_idle));
        const bool refills = has_more && turn < launch.steps && 4 * idle >= __popc(warp);
        if (refills)
            has_more = __ballot_sync(warp, is_idle && !wm_lane_take_set(lane)) == 0;
        else if (idle == __popc(warp))
            break;
        wm_come_to_step(lane, programs);
        if (turn >= launch.steps)
            break;
        __syncwarp(warp);
        if (WM_SLOT(WM_AT_WANT) == WM_ODE_EXPLICIT)
            programs(WM_ODE_EXPLICIT);
        else if (WM_SLOT(WM_AT_WANT) == WM_ODE_IMPLICIT)
            programs(WM_ODE_IMPLICIT);
    }
    WM_FOR_EACH_ITEM (slot, lane.at->scratch)
        launch.kept[static_cast<size_t>(slot) * launch.lanes + index] = WM_SLOT(slot);
}

/* The threads of this one's warp that have a lane, if so many in the launch do. */
__device__ __forceinline__ unsigned wm_threads_with_lanes(unsigned thread, unsigned count)
{
    const unsigned from_warp_on = count - thread / 32 * 32;
    return from_warp_on >= 32 ? 0xFFFFFFFFU : (1U << from_warp_on) - 1;
}

/* What a generated kernel takes. */
template <int NUMBERS>
struct wm_generated_launch {
    wm_ode_launch launch;
    double pool[NUMBERS];
};

/* A frame as a generated program sees it. A volatile one is read again at each use, and so takes no registers. */
template <typename Number, int STRIDE>
struct wm_strided_slots {
    Number *first;

    __device__ __forceinline__ Number &operator[](int slot) const
    {
        return first[slot * STRIDE];
    }
};
