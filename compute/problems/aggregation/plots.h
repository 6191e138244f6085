/* The pictures of `aggregation`. */
#pragma once

#include "compute/core/picture.h"
#include "compute/problems/aggregation/output.h"

wm_status wm_aggregation_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena,
                                 wm_error *err);
