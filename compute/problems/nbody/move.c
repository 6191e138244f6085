#include "compute/problems/nbody/bodies.h"

wm_status wm_move_cpu(wm_run *run, const wm_bodies *bodies, bool drifts, wm_error *err)
{
    const wm_bodies b = *bodies;
    for (size_t axis = 0; axis < WM_AXES; axis++)
        for (size_t at = axis * b.pitch, end = at + (size_t)b.count; at < end; at++)
            wm_body_move(&b, at, drifts);
    return WM_OK;
}
