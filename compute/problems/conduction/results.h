/* The outputs that come from a solved system. */
#pragma once

#include "compute/problems/conduction/system.h"

/* Writes the field as it is shown, which may overwrite the part's values, and fills a tally for each medium. */
wm_status wm_part_finish(wm_part_system *system, double *field, wm_medium_tally *tallies, wm_error *err);

/* What that allocates for a while, on the host and likewise where the run computes. */
double wm_finishing_bytes(size_t cells, size_t media);

/* Comes before the finish. */
wm_status wm_part_find_flux(wm_part_system *system, double *flux, wm_error *err);

/* Makes `flows` and `regions`. */
wm_status wm_part_tabulate(const wm_part_system *system, const wm_medium_tally *tallies, wm_conduction_output *out,
                           wm_error *err);

/* Makes `effective`, from the flow that each driven axis carried. The others have NaN. */
wm_status wm_part_tabulate_effective(const wm_part_system *system, const double flows[3], wm_conduction_output *out,
                                     wm_error *err);

/* Warns of each side that is held, heated or cooled, but that the part does not reach. */
wm_status wm_part_warn_of_idle_sides(const wm_part_system *system, const wm_medium_tally *tallies, wm_error *err);
