/* The vehicles of a VRPLIB file. */
#pragma once

#include "compute/problems/vrp/input/vrplib_file.h"

/* Offers `file_fleet`, and `vehicles` and `capacity` if the vehicles are all alike. The stops and depots must have been
 * read. Where only some vehicles may serve a stop, it gets a skill that they have. */
wm_status wm_vrplib_read_fleet(wm_vrplib *v, wm_error *err);
