/* The inputs and outputs of `conduction`. */
#pragma once

#include "compute/core/record.h"

typedef enum { WM_ALONG_X, WM_ALONG_Y, WM_ALONG_Z, WM_ALONG_ALL } wm_conduction_effective;

typedef struct {
    wm_value image, materials, conductivity, source, capacity, spacing, sides, effective;
    wm_value t_end, samples, times, initial, tolerance, flux;
    wm_value smoothed;   /* how many cells of a drawing's outlines were given to a neighbour's material */
    wm_value conditions; /* a wm_conditions */

    wm_value field_label, times_header; /* from the files' headers, for pictures; either may be absent */
} wm_conduction_input;

typedef struct {
    wm_value field, solved, flows, regions, effective, flux, times, history, iterations;

    /* For pictures and for VTK's files. */
    wm_value spacing; /* float64, one for each axis in the array's order */
    wm_value slices;  /* with an image: its labels on the middle slices, as wm_picture_part has `regions` */
    wm_value field_label, times_header;
} wm_conduction_output;
