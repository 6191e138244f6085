/* Following a part in time. */
#pragma once

#include "compute/problems/conduction/system.h"

/* Makes `times` and `history`. It leaves the system as a solve would at the last time. */
wm_status wm_part_follow(wm_part_system *system, wm_conduction_output *out, wm_error *err);
