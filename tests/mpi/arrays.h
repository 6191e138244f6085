/* Grids, and NPY files of them in the test's folder. Memory from here lasts until the test ends. */
#pragma once

#include "tests/support/server.h"

typedef struct {
    size_t rows, columns;
    double *cells;
} grid;

/* Each cell is from 0 to `most`. The same calls in the same order give the same grids. */
grid random_grid(size_t rows, size_t columns, double most);

/* About one cell in twenty is 1, and the rest 0. */
grid random_mask(size_t rows, size_t columns);

/* `type` is NumPy's, such as "<f8", ">i2" or "|b1". Each returns `name`. */
const char *save_as(const char *name, grid g, const char *type, bool by_columns);
const char *save(const char *name, grid g);

/* The same cells as an array of 1 to 3 axes. Axes that it lacks have a length of 0. */
const char *save_shaped(const char *name, grid g, const size_t shape[3], const char *type, bool by_columns);

/* Ends with a zero byte, which its size leaves out. */
wm_span load(const char *name);
