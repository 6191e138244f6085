/* Arrays out as text. Every number reads back to the same value. A writer appends to `out`. If memory runs out or it
 * is interrupted, it stops and marks `out` failed; the caller tells the two apart by asking the interrupt. */
#pragma once

#include "compute/core/array.h"
#include "compute/core/interrupt.h"

/* Nested lists, the innermost a row. */
void wm_array_write_json(wm_buffer *out, const wm_array *array, wm_interrupt interrupt);

/* No header. A vector is a column, and the leading axes of a 3-D array are merged. */
void wm_array_write_csv(wm_buffer *out, const wm_array *array, wm_interrupt interrupt);

/* Writes one cell, in at most WM_NUMBER_BYTES, and returns its end. Only JSON spells out true and false. */
char *wm_array_write_cell(char *to, const wm_array *array, size_t index, bool json);
