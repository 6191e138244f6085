/* JSON for a field that declares columns: a table as a list of objects or an object of lists, GeoJSON, or a router's
 * reply. */
#pragma once

#include "api/formats/json.h"
#include "api/tables/reader.h"

/* Whether the next value is one of those, and not nested lists. */
bool wm_json_table_detect(const wm_field *field, wm_json json);

/* Whether a whole body that is an object is one of those, and not the request's fields. */
bool wm_json_table_is_body(const wm_field *fields, wm_json json);

wm_status wm_json_table_read(const wm_table_reader *reader, wm_json *json, wm_error *err);
