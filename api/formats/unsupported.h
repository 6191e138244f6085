/* File formats that are not supported. They are recognised by their first bytes, so that the error can name them. */
#pragma once

#include "compute/core/error.h"
#include "compute/core/text.h"

/* Refuses such a file by the name of its kind. `field` may be NULL. */
wm_status wm_unsupported_refuse(const char *field, wm_span bytes, wm_error *err);
