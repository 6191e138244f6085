/* Bodies as tables: one with everything about them, or one each for their positions, masses and velocities. */
#pragma once

#include "compute/core/field.h"

extern const wm_field wm_body_columns[], wm_mass_columns[], wm_velocity_columns[];

/* Leaves `positions`, `masses` and `velocities` as arrays, labelled with the bodies' names. */
wm_status wm_bodies_adopt(wm_readings *readings, wm_arena *arena, wm_error *err);
