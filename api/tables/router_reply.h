/* The whole reply of OSRM's table service, or of openrouteservice's matrix service. */
#pragma once

#include "api/formats/json.h"
#include "api/tables/reader.h"

/* Whether such a reply has a member of this name. */
bool wm_router_reply_has(wm_span name);

/* Takes the matrix that is there, or `durations` of two; for a field with WM_ROUTER_FILLS_BOTH, see that flag. The
 * extra `locations` has a latitude and a longitude for each row, if the reply has them. */
wm_status wm_router_reply_read(const wm_table_reader *reader, wm_json *json, wm_error *err);
