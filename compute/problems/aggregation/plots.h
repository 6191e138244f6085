/* The result of `aggregation`, and its pictures. */
#pragma once

#include "compute/core/picture.h"
#include "compute/core/record.h"

typedef struct {
    wm_value times, mass, monomer, number, mean_length, half_time, final, history, truncation, truncated, steps;
    wm_value series;
} wm_aggregation_output;

wm_status wm_aggregation_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena,
                                 wm_error *err);
