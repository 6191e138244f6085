/* The master equation of filament growth, for both devices and both aggregation problems. Element i of a concentration
 * vector is length i + 1; element 0 is free monomer. */
#pragma once

#include "compute/core/common.h"

#include <math.h>
#include <stddef.h>

enum { WM_MAX_LENGTHS = 4194304 };

typedef struct {
    double k_n, k_2, k_plus, k_off, k_minus, k_join;
    double saturation; /* infinite if there is none */
    int n_c, n_2;
    int lengths; /* N */
} wm_kinetics;

/* Multiplies in turn, since the power alone can overflow where the product does not. */
WM_SHARED double wm_times_power(double factor, double base, int exponent)
{
    for (int i = 0; i < exponent; i++)
        factor *= base;
    return factor;
}

WM_SHARED double wm_secondary_per_mass(const wm_kinetics *k, double monomer)
{
    const double size = fabs(monomer);
    if (size <= k->saturation)
        return wm_times_power(k->k_2, monomer, k->n_2) / (1 + wm_times_power(1, size / k->saturation, k->n_2));
    return wm_times_power(k->k_2, copysign(k->saturation, monomer), k->n_2) /
           (1 + wm_times_power(1, k->saturation / size, k->n_2));
}

/* The length of the nuclei that form on filaments. No length above it is special but N. */
WM_SHARED int wm_secondary_length(const wm_kinetics *k)
{
    return WM_MAX(k->n_c, k->n_2);
}

/* The slope of wm_secondary_per_mass with respect to the monomer. */
WM_SHARED double wm_secondary_slope(const wm_kinetics *k, double monomer)
{
    if (monomer == 0)
        return k->n_2 == 1 ? k->k_2 : 0;
    const double crowding = 1 + wm_times_power(1, fabs(monomer) / k->saturation, k->n_2);
    return k->n_2 * (wm_secondary_per_mass(k, monomer) / monomer) / crowding;
}

typedef struct {
    double monomer, number, mass;
} wm_moments;

/* The terms of the equation that depend on the vector as a whole. */
typedef struct {
    double grow, shrink, k_minus; /* per filament, per filament, per bond */
    double primary, secondary;
} wm_speeds;

WM_SHARED wm_speeds wm_speeds_at(const wm_kinetics *k, wm_moments at)
{
    const wm_speeds speeds = {2 * k->k_plus * at.monomer, 2 * k->k_off, k->k_minus,
                              wm_times_power(k->k_n, at.monomer, k->n_c),
                              wm_secondary_per_mass(k, at.monomer) * at.mass};
    return speeds;
}

/* How they change as mass moves from the filaments to the monomer. */
WM_SHARED wm_speeds wm_speeds_per_monomer(const wm_kinetics *k, wm_moments at)
{
    const wm_speeds speeds = {2 * k->k_plus, 0, 0, wm_times_power(k->n_c * k->k_n, at.monomer, k->n_c - 1),
                              wm_secondary_slope(k, at.monomer) * at.mass - wm_secondary_per_mass(k, at.monomer)};
    return speeds;
}
