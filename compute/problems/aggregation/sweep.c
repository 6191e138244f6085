#include "compute/problems/aggregation/sweep.h"

#include "compute/problems/aggregation/control.h"
#include "compute/problems/aggregation/joining.h"

wm_slot_layout wm_slot_layout_of(wm_tiling tiling, int lengths, bool joins)
{
    const size_t runs = (size_t)wm_tiling_tiles(tiling, lengths) * (size_t)tiling.pitch;
    wm_slot_layout space = {tiling};

    /* Odd multiples of a row keep the same cell of each vector out of one cache set. */
    space.stride = WM_ROUND_UP((size_t)lengths + runs, 512) + 5 * (size_t)WM_MIN(tiling.pitch, 32);
    space.ends = WM_VECTORS * space.stride;
    space.joining = space.ends + WM_ENDS * runs;
    space.size = space.joining + (joins ? wm_joining_doubles(lengths) : 0);
    return space;
}

/* Between steps, only the state and the explicit method's first stage are read again. */
void wm_slot_list(wm_state_pass *pass, const wm_slot_layout *space, double *memory, const wm_control *c)
{
    if (c->phase != WM_STEPPING && c->phase != WM_SAMPLING && c->phase != WM_MOVING)
        return;
    const bool within_step = c->phase == WM_SAMPLING || c->stages_done > 0;
    const size_t runs = (size_t)c->window.tiles * (size_t)space->tiling.pitch;
    for (int vector = 0; vector < WM_VECTORS; vector++)
        if (within_step || vector == c->state || (c->first_known && vector == wm_control_vector(c, 0)))
            wm_state_memory(pass, memory + (size_t)vector * space->stride,
                            runs * (size_t)c->window.rows * sizeof *memory);
    wm_state_memory(pass, memory + space->ends, runs * WM_ENDS * sizeof *memory);
}
