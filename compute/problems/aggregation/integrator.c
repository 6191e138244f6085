#include "compute/problems/aggregation/integrator.h"

/* Between steps, only the state and the explicit method's first stage are read again. */
void wm_integrator_list_set(wm_state_pass *pass, const wm_slot_layout *space, double *memory, const wm_control *c)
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
