/* The day's vehicles. */
#pragma once

#include "compute/problems/vrp/input/names.h"

/* Sets the day's types of vehicle, and marks their depots among `stops`, whose windows must be set. */
wm_status wm_vrp_read_fleet(const wm_vrp_input *in, const wm_name_index *stop_names, wm_vrp_stop *stops, wm_day *day,
                            wm_arena *arena, wm_error *err);

enum { WM_DEFAULT_VEHICLE_NAME_BYTES = 16 };
