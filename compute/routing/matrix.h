/* Distance matrices that came in some shorter form. A missing cell (NaN) is a way that does not exist. */
#pragma once

#include "compute/core/field.h"

/* Makes a reading a whole matrix, whose `row_labels` are its places' names if it has any.
 *
 * A table of `from`, `to` and one more column becomes a matrix in the order in which its places first appear. A pair
 * that is given one way serves both. A mileage chart, which has distances on one side of its diagonal only, is
 * mirrored. */
wm_status wm_matrix_complete(wm_reading *reading, size_t most_places, wm_arena *arena, wm_error *err);

/* Refuses a 2-D array of float64 that is not square, or that has a negative cell off its diagonal. `noun` is what the
 * message calls a cell. */
wm_status wm_matrix_check(const wm_array *matrix, const char *field, const char *noun, wm_error *err);

/* Whether a square of float64 has two different numbers on its diagonal, as no matrix of distances has. */
bool wm_matrix_diagonal_varies(const wm_array *matrix);
