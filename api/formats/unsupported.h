/* File formats that are not supported. They are recognised by their first bytes, so that the error can name them. */
#pragma once

#include "compute/core/field.h"

/* Refuses such a file by the name of its kind. The field takes numbers, or a long text. */
wm_status wm_unsupported_refuse(const wm_field *field, wm_span bytes, wm_error *err);
