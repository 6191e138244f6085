/* Kinds of file that are not read, and are known by how they begin. */
#pragma once

#include "compute/core/error.h"
#include "compute/core/text.h"

/* Refuses such a file by the name of its kind. `field` may be NULL. */
wm_status wm_unsupported_refuse(const char *field, wm_span bytes, wm_error *err);
