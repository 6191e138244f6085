/* One reading against one field: everything that a field table can say about a value. */
#pragma once

#include "compute/core/field.h"

/* Converts the reading to the field's kind, or says why it will not do. */
wm_status wm_field_check(const wm_field *field, const wm_reading *reading, wm_value *value, wm_arena *arena,
                         wm_error *err);

/* Sets `choice` from `text`, if the field has choices. */
wm_status wm_field_choose(const wm_field *field, wm_value *value, wm_error *err);
