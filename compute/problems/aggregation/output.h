/* The result of `aggregation`. */
#pragma once

#include "compute/core/record.h"

typedef struct {
    wm_value times, mass, monomer, number, mean_length, half_time, final, history, truncation, truncated, steps;
    wm_value series;
} wm_aggregation_output;
