/* The labels of rows and columns. Where two lists of them are about the same things, they decide the order. */
#pragma once

#include "compute/core/field.h"

/* Whether they only count, as a program's own labels do: 0, 1, 2 or V1, V2, V3. Such labels name nothing. */
bool wm_labels_only_count(wm_texts labels);

/* Finds for each label of `wanted` its place among `given`, a list of the same length. Labels that differ only as R
 * respells them are the same. `order` is NULL if nothing needs to move. Fails with WM_INVALID_INPUT, and sets only
 * `stray` and not `err`, if a label of `wanted` has no place or cannot be told from another. */
wm_status wm_labels_match(wm_texts wanted, wm_texts given, const size_t **order, const char **stray, wm_arena *arena,
                          wm_error *err);

/* Replaces the array by a copy in which place i along the axis has what was at order[i]. Its rank is 1 or 2. */
wm_status wm_array_reorder(wm_array *array, int axis, const size_t *order, wm_arena *arena, wm_error *err);

/* Puts the labelled arrays of the WM_ALIGNED and WM_LIST fields in the order of the first of them, or refuses. */
wm_status wm_labels_align(const wm_field *fields, wm_readings *readings, wm_arena *arena, wm_error *err);
