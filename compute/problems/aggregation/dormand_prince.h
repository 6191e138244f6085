/* The Runge-Kutta pair of Dormand and Prince (1980): order 5, with an error estimate and an interpolant of order 4.
 * Everything that it asks for is a weighted sum of slopes. The last stage's slope is the next step's first. */
#pragma once

#include "compute/core/common.h"

enum { WM_STAGES = 7 };

typedef struct {
    int count; /* slopes from this one on have no weight, and may not exist yet */
    double of[WM_STAGES];
} wm_weights;

/* The change at which slope `stage` is taken. That of the last stage is the step itself. */
WM_SHARED wm_weights wm_stage_weights(int stage, double h)
{
    static const double a[WM_STAGES][WM_STAGES] = {
        {0},
        {1.0 / 5},
        {3.0 / 40, 9.0 / 40},
        {44.0 / 45, -56.0 / 15, 32.0 / 9},
        {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
        {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
        {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
    };
    wm_weights weights = {stage, {0}};
    WM_UNROLL
    for (int i = 0; i < WM_STAGES; i++)
        weights.of[i] = h * a[stage][i];
    return weights;
}

WM_SHARED wm_weights wm_error_weights(double h)
{
    const wm_weights weights = {WM_STAGES,
                                {h * (71.0 / 57600), 0, h * (-71.0 / 16695), h * (71.0 / 1920), h * (-17253.0 / 339200),
                                 h * (22.0 / 525), h * (-1.0 / 40)}};
    return weights;
}

/* The change after the share `theta` of a step: Hermite's cubic, corrected by a quartic term. */
WM_SHARED wm_weights wm_dense_weights(double theta, double h)
{
    const double quartic[WM_STAGES] = {-12715105075.0 / 11282082432,  0,
                                       87487479700.0 / 32700410799,   -10690763975.0 / 1880347072,
                                       701980252875.0 / 199316789632, -1453857185.0 / 822651844,
                                       69997945.0 / 29380423};
    wm_weights weights = wm_stage_weights(WM_STAGES - 1, 1);
    weights.count = WM_STAGES;
    WM_UNROLL
    for (int i = 0; i < WM_STAGES; i++) {
        const double whole = weights.of[i], first = (i == 0) - whole, last = whole - (i == WM_STAGES - 1) - first;
        weights.of[i] = h * theta * (whole + (1 - theta) * (first + theta * (last + (1 - theta) * quartic[i])));
    }
    return weights;
}
