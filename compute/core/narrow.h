/* Arrays of labels, kept in as few bytes as will hold them. */
#pragma once

#include "compute/core/array.h"

/* Converts to uint8 if every cell fits, and else to int32 or uint32. An array that has that dtype already, or is of
 * booleans, is not copied. No cell may be NaN. If they are not whole numbers of 32 bits, the refusal blames `field`. */
wm_status wm_array_narrow(wm_array *array, const char *field, wm_arena *arena, wm_error *err);
