/* The stops that the column `after` joins. */
#pragma once

#include "compute/problems/vrp/input/names.h"

/* Sets each stop's `after`, `root` and `next_in_shipment`. The day's depots and vehicles must be known. */
wm_status wm_vrp_read_shipments(const wm_sheet *sheet, const wm_name_index *names, wm_vrp_stop *stops,
                                const wm_day *day, wm_error *err);
