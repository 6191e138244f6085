/* Forward sensitivities: the derivatives of a system's variables by some of its columns, the unknowns, as more
 * variables.
 *
 * The system gains a column for each unknown, after the others. It holds the unit that the derivative is taken in: give
 * a typical size of the unknown, and a sensitivity has about the size of its state. Each output is followed by its
 * derivative by each unknown. */
#pragma once

#include "compute/integrator/system.h"

/* It leaves the system as it was, with `unknowns` still 0, where sensitivities would be wrong or too large to compile.
 * They would be wrong if an unknown can move the time of an event or of a jump in the rates, since they know nothing of
 * that. The caller must then take differences. */
wm_status wm_ode_add_sensitivities(wm_ode_system *system, uint32_t unknowns, wm_poller *poller, wm_arena *arena,
                                   wm_error *err);
