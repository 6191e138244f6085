/* Factorising and solving on a wm_lu_pattern, written once for three kinds of number: a CPU's vectors, a GPU thread's
 * doubles, and expressions, which unroll it into a small model's step.
 *
 * MATRIX(entry) and VECTOR(row) must be places that can be assigned. Afterwards the matrix holds L below its diagonal,
 * U above, and the inverse of each pivot on it. Factorising uses the vector as scratch. */
#pragma once

#include "compute/formula/code/code.h"
#include "compute/integrator/sparse.h"

/* What a large model's step calls. */
enum { WM_ODE_CLEAR_MATRIX = WM_MOST_PROGRAMS, WM_ODE_FACTORISE, WM_ODE_SOLVE };

#define WM_LU_FACTORISE(pattern, MATRIX, VECTOR, MULTIPLY, SUBTRACT, INVERT)                                        \
    for (uint32_t row = 0; row < (pattern)->size; row++) {                                                          \
        const uint32_t *columns = (pattern)->columns, *starts = (pattern)->row_starts,                              \
                       *diagonals = (pattern)->diagonals;                                                           \
        for (uint32_t e = starts[row]; e < starts[row + 1]; e++)                                                    \
            VECTOR(columns[e]) = MATRIX(e);                                                                         \
        for (uint32_t e = starts[row]; e < diagonals[row]; e++) {                                                   \
            const uint32_t above = columns[e];                                                                      \
            const __typeof__(MATRIX(0)) factor = VECTOR(above) = MULTIPLY(VECTOR(above), MATRIX(diagonals[above])); \
            for (uint32_t u = diagonals[above] + 1, end = starts[above + 1]; u < end; u++)                          \
                VECTOR(columns[u]) = SUBTRACT(VECTOR(columns[u]), MULTIPLY(factor, MATRIX(u)));                     \
        }                                                                                                           \
        VECTOR(row) = INVERT(VECTOR(row));                                                                          \
        for (uint32_t e = starts[row]; e < starts[row + 1]; e++)                                                    \
            MATRIX(e) = VECTOR(columns[e]);                                                                         \
    }

/* The vector is the right side, and becomes the solution. */
#define WM_LU_SOLVE(pattern, MATRIX, VECTOR, MULTIPLY, SUBTRACT)                                         \
    for (uint32_t pass = 0, size = (pattern)->size; pass < 2 * size; pass++) {                           \
        const bool is_down = pass < size;                                                                \
        const uint32_t row = is_down ? pass : 2 * size - 1 - pass, diagonal = (pattern)->diagonals[row]; \
        const uint32_t end = is_down ? diagonal : (pattern)->row_starts[row + 1];                        \
        __typeof__(VECTOR(0)) sum = VECTOR(row);                                                         \
        for (uint32_t e = is_down ? (pattern)->row_starts[row] : diagonal + 1; e < end; e++)             \
            sum = SUBTRACT(sum, MULTIPLY(MATRIX(e), VECTOR((pattern)->columns[e])));                     \
        if (!is_down)                                                                                    \
            sum = MULTIPLY(sum, MATRIX(diagonal));                                                       \
        VECTOR(row) = sum;                                                                               \
    }

/* The arithmetic of numbers and of vectors. */
#define WM_PRODUCT_OF(a, b) ((a) * (b))
#define WM_DIFFERENCE_OF(a, b) ((a) - (b))
#define WM_INVERSE_OF(a) (1 / (a))

/* Does one of those calls, on numbers or vectors. */
#define WM_LU_ROUTINE(number, pattern, MATRIX, VECTOR, zero)                                     \
    if ((number) == WM_ODE_CLEAR_MATRIX) {                                                       \
        for (uint32_t e = 0; e < (pattern)->entries; e++)                                        \
            MATRIX(e) = zero;                                                                    \
    } else if ((number) == WM_ODE_FACTORISE) {                                                   \
        WM_LU_FACTORISE(pattern, MATRIX, VECTOR, WM_PRODUCT_OF, WM_DIFFERENCE_OF, WM_INVERSE_OF) \
    } else {                                                                                     \
        WM_LU_SOLVE(pattern, MATRIX, VECTOR, WM_PRODUCT_OF, WM_DIFFERENCE_OF)                    \
    }
