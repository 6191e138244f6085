/* The linear least-squares problem of some curves near one choice of the unknowns.
 *
 * A curve's own unknowns are in no other curve's rows. So each curve's are eliminated within its triangle, and only a
 * triangle of the shared ones joins the curves. The work grows with the number of curves, and not with its cube. */
#pragma once

#include "compute/problems/fit/unknowns.h"

/* Every vector here is one for its curves, as unknowns.h has it. */
typedef struct {
    const wm_fit_unknowns *unknowns;
    size_t curves;
    const double *triangles;
    double *scratch; /* holds the factors */
} wm_fit_linear;

size_t wm_fit_linear_scratch(const wm_fit_unknowns *unknowns, size_t curves); /* in doubles */

/* The sum of squared residuals; NaN if any number in the triangles is too large to work with. */
double wm_fit_linear_rss(const wm_fit_linear *linear);

/* The length of each of the Jacobian's columns; and its product with the residuals, which is the way down. */
void wm_fit_linear_norms(const wm_fit_linear *linear, double *norms);
void wm_fit_linear_descent(const wm_fit_linear *linear, double *descent);

/* How far the sum of squares would fall with this step, if the model were linear. */
double wm_fit_linear_gain(const wm_fit_linear *linear, const double *step);

/* Factorises the problem with a penalty on each step: its square times that of its `damping`, which must be above 0. A
 * step that is not NaN in `forced` is taken as given there. `forced` may be NULL. */
void wm_fit_linear_factorise(const wm_fit_linear *linear, const double *damping, const double *forced);

/* After that: the best step, which is 0 where one was forced. */
void wm_fit_linear_solve(const wm_fit_linear *linear, double *step);

/* Or one row of the inverse of the factor. It has a number for each unknown, and those of `each` belong to the curve
 * that the place does. The product of two rows is an entry of the inverse of JᵀJ. */
void wm_fit_linear_inverse_row(const wm_fit_linear *linear, size_t place, double *row);
