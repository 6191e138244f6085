/* Every problem, in order of name. */
#pragma once

#define WM_EACH_PROBLEM(X)  \
    X(wm_aggregation)       \
    X(wm_aggregation_rates) \
    X(wm_cavity)            \
    X(wm_conduction)        \
    X(wm_convolve)          \
    X(wm_fit)               \
    X(wm_mandelbrot)        \
    X(wm_nbody)             \
    X(wm_ode)               \
    X(wm_poisson)           \
    X(wm_resample)          \
    X(wm_sandpile)          \
    X(wm_scan)              \
    X(wm_stencil)           \
    X(wm_tsp)               \
    X(wm_vrp)
