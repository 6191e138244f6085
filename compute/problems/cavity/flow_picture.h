/* The result of `cavity`, and its pictures. */
#pragma once

#include "compute/core/picture.h"
#include "compute/core/record.h"

typedef struct {
    wm_value psi, vorticity, u, v, iterations, residual, converged;
} wm_cavity_output;

wm_status wm_flow_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err);
