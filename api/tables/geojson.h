/* GeoJSON points, as a table with the columns `longitude` and `latitude` and one for each property. */
#pragma once

#include "api/formats/json.h"
#include "api/tables/reader.h"

/* Whether the value of a member `type`, with its quotes, is one of GeoJSON's. */
bool wm_geojson_is_type(wm_span value);

wm_status wm_geojson_read(const wm_table_reader *reader, wm_json *json, wm_error *err);
