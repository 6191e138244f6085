#include "compute/problems/nbody/energy.h"

#include "compute/problems/nbody/build.h"

/* The relative error of a potential that docs/problems/nbody.md promises for the tree. A tree of one leaf sums every
 * pair. */
static double potential_error(const wm_system *s)
{
    const double theta = s->start->count > WM_LEAF_BODIES ? s->start->theta : 0;
    return s->uses_tree ? 0.01 * theta * theta + 1e-5 : 0;
}

wm_status wm_system_check_energy(const wm_system *s, const wm_system_state *first, const wm_system_state *last,
                                 double most_error, wm_error *err)
{
    const double size = first->kinetic_energy + fabs(first->potential_energy);
    const double change =
        fabs((last->kinetic_energy + last->potential_energy) - (first->kinetic_energy + first->potential_energy));
    if (change <= most_error * size || isnan(change)) /* an energy that overflowed fails with the other outputs */
        return WM_OK;
    if (change <= potential_error(s) * (fabs(first->potential_energy) + fabs(last->potential_energy)))
        return wm_run_warn(s->run, err, WM_WARN_NO_EFFECT, "max_energy_error",
                           "%g is finer than the tree can measure, and the energy moved by a share of %.3g, which its "
                           "error may explain; try a smaller theta, or the method direct",
                           most_error, change / size);
    return wm_fail(err, WM_DIVERGED, NULL,
                   "the energy moved by %.3g times the initial kinetic energy plus the size of the potential one, and "
                   "max_energy_error allows %g; try a smaller dt%s, or some softening",
                   change / size, most_error, s->uses_tree ? " or theta" : "");
}
