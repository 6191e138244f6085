#include "compute/problems/aggregation/sweep.h"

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
