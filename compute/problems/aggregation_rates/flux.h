/* Each length's rate without joining, in a form that keeps the digits of small terms. For both devices. */
#pragma once

#include "compute/problems/aggregation/model.h"

/* Over the filaments of a vector, or of a part of one. */
typedef struct {
    double growing; /* their number, less those of length N: kept apart so that nothing need be subtracted */
    double mass;
} wm_chain_sums;

/* What every length's rate needs to know of the vector as a whole. */
typedef struct {
    double monomer, number, mass;
    double d_monomer;
    double grow, shrink, k_minus; /* per filament, per filament, per bond */
    double primary, secondary;
} wm_flux;

WM_SHARED wm_flux wm_flux_of(const wm_kinetics *k, const double *c, wm_chain_sums sums)
{
    const double n_c = k->n_c, shortest = c[k->n_c - 1];
    wm_flux f;
    f.monomer = c[0];
    f.number = sums.growing + c[k->lengths - 1];
    f.mass = sums.mass;
    f.grow = 2 * k->k_plus * f.monomer;
    f.shrink = 2 * k->k_off;
    f.k_minus = k->k_minus;
    f.primary = wm_times_power(k->k_n, f.monomer, k->n_c);
    f.secondary = wm_secondary_per_mass(k, f.monomer) * f.mass;

    const double freed = f.shrink * (f.number + (n_c - 1) * shortest) + f.k_minus * n_c * (n_c - 1) * f.number;
    f.d_monomer = freed - (f.grow * sums.growing + n_c * f.primary + wm_secondary_length(k) * f.secondary);
    return f;
}

/* The rate at an ordinary length, for doubles or vectors. `onward` sums the filaments of this length and longer. */
#define WM_LENGTH_RATE(f, length, shorter, here, leaving, longer, onward)    \
    ((f).grow * ((shorter) - (leaving)) + (f).shrink * ((longer) - (here)) + \
     (f).k_minus * (2 * (onward) - ((length) + 1) * (here)))

/* The rate at any element. */
WM_SHARED double wm_rate_at(const wm_kinetics *k, const wm_flux *f, const double *c, int index, double onward)
{
    const int length = index + 1;
    if (length < k->n_c)
        return length == 1 ? f->d_monomer : 0;
    const double here = c[index], shorter = length > k->n_c ? c[index - 1] : 0;
    const double leaving = length < k->lengths ? here : 0, longer = length < k->lengths ? c[index + 1] : 0;
    return WM_LENGTH_RATE(*f, (double)length, shorter, here, leaving, longer, onward) +
           (length == k->n_c ? f->primary : 0) + (length == wm_secondary_length(k) ? f->secondary : 0);
}
