/* The pictures of `conduction`'s outputs. */
#pragma once

#include "compute/core/picture.h"
#include "compute/core/reading.h"

/* Adds the input `field_label`, such as "temperature (°C)", if the headers of `held` and `ambient` say what the field
 * is or give its unit. */
wm_status wm_conduction_label_field(wm_readings *readings, wm_arena *arena, wm_error *err);

/* The problem's `picture` hook, for a wm_conduction_output. */
wm_status wm_conduction_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena,
                                wm_error *err);

/* Makes the output `slices` from an image on the host: a list of its labels on the middle slice across each axis, or in
 * 2-D of them all. It is a copy, in the image's dtype. */
wm_status wm_conduction_take_slices(const wm_array *image, wm_array *slices, wm_arena *arena, wm_error *err);
