/* How a request's grid lies in the network, whose first axis must be long and whose last is shared among threads. */
#pragma once

#include "compute/grid/pass.h"
#include "compute/problems/conduction/conditions.h"

typedef struct {
    wm_array shape; /* of the field */
    size_t cells;

    /* For each of the network's axes. */
    int axes[3]; /* the user's: 0 for x, 1 for y and 2 for z, which in 2-D is one unit deep */
    wm_place size;
    int strides[3];
    double spacing[3];
    bool wraps[3];
} wm_part_layout;

wm_part_layout wm_part_layout_of(const wm_conduction_input *in);

/* The network's axis for one of the user's. */
int wm_network_axis(const wm_part_layout *layout, int users_axis);
