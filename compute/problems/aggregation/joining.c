#include "compute/problems/aggregation/joining.h"

/* Piece p's angle is π times p's bits reversed after the point. So piece 2p + 1 is a quarter turn on from piece 2p. */
const double *wm_joining_roots(wm_run *run, int lengths, wm_error *err)
{
    const size_t pairs = (size_t)wm_joining_size(lengths) * 3 / 16 + 1;
    double *roots = wm_arena_alloc(&run->arena, pairs, 4 * sizeof *roots, err);
    if (!roots)
        return NULL;
    for (size_t pair = 0; pair < pairs; pair++) {
        double angle = 0, bit = 0.25;
        for (size_t rest = pair; rest; rest /= 2, bit /= 2)
            angle += rest % 2 ? bit : 0;
        double *even = roots + 4 * pair, *odd = even + 2;
        sincos(M_PI * angle, &even[1], &even[0]);
        odd[0] = -even[1];
        odd[1] = even[0];
    }
    return wm_run_put(run, roots, pairs * 4 * sizeof *roots, err);
}
