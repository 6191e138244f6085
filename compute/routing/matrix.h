/* Distance matrices that came in some shorter form. A missing cell (NaN) is a way that does not exist. */
#pragma once

#include "compute/core/field.h"

/* Turns a reading's table of `from`, `to` and `distance` into a labelled matrix, in the order in which its places first
 * appear. A pair that is given one way serves both. */
wm_status wm_matrix_from_pairs(wm_reading *reading, size_t most_places, wm_arena *arena, wm_error *err);

/* Whether a square of float64 has two different numbers on its diagonal, as no matrix of distances has. */
bool wm_matrix_diagonal_varies(const wm_array *matrix);

/* A mileage chart has distances on one side of its diagonal only. If the reading is one, this fills in the other. */
wm_status wm_matrix_mirror_chart(wm_reading *reading, wm_arena *arena, wm_error *err);
