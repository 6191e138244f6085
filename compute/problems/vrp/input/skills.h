/* Which vehicles have the skills that each stop asks for. A cell holds words in any letter case, between commas,
 * semicolons, slashes, bars or spaces, or as a list in JSON. */
#pragma once

#include "compute/problems/vrp/input/sheet.h"

/* Sets each stop's `skills`, and the day's `skill_sets`, `has_skills` and `missing_skills`. The day's depots and
 * vehicles must be known. */
wm_status wm_vrp_read_skills(const wm_vrp_input *in, wm_vrp_stop *stops, wm_day *day, wm_arena *arena, wm_error *err);

/* What that allocates for the words of the fleet. */
double wm_vrp_fleet_skills_bytes(const wm_vrp_input *in);
