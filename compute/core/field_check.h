/* One reading against one field: everything that a field table can say about a value. */
#pragma once

#include "compute/core/field.h"

/* Converts the reading to the field's kind, or says why it will not do. */
wm_status wm_field_check(const wm_field *field, const wm_reading *reading, wm_value *value, wm_arena *arena,
                         wm_error *err);

/* Sets `choice` from `text`, if the field has choices. */
wm_status wm_field_choose(const wm_field *field, wm_value *value, wm_error *err);

/* Whether the number is within the field's bounds, as NaN always is; and those bounds in words. */
bool wm_field_allows(const wm_field *field, double number);
wm_phrase wm_field_range_phrase(const wm_field *field);
