/* The rate constants as request fields, which `aggregation` and `aggregation-rates` share. */
#pragma once

#include "compute/core/field.h"
#include "compute/problems/aggregation/model.h"
#include "compute/run/run.h"

/* It must be the first member of the input struct, so that its offsets are the struct's. */
typedef struct {
    wm_value k_n, k_2, k_plus, k_off, k_minus, k_join, saturation, n_c, n_2;
} wm_constants;

// clang-format off
#define WM_RATE_FIELD(name, list, in_unit, text) \
    {WM_FIELD(wm_constants, name, WM_REAL), .flags = (list), WM_PRESET(0), WM_AT_LEAST(0), .unit = (in_unit), .help = (text)}

/* `list` is WM_LIST if they may be lists, and else 0. */
#define WM_CONSTANT_FIELDS(list) \
    WM_RATE_FIELD(k_n, list, "M^(1-n_c)/s", "primary nucleation"), \
    WM_RATE_FIELD(k_2, list, "M^(-n_2)/s", "secondary nucleation, on filament mass"), \
    WM_RATE_FIELD(k_plus, list, "1/(M s)", "elongation, at each of a filament's two ends"), \
    WM_RATE_FIELD(k_off, list, "1/s", "dissociation, at each end"), \
    WM_RATE_FIELD(k_minus, list, "1/s", "fragmentation, at each bond"), \
    WM_RATE_FIELD(k_join, list, "1/(M s)", "joining of filaments, for each ordered pair"), \
    {WM_FIELD(wm_constants, saturation, WM_REAL), .flags = (list), WM_ABOVE(0), .unit = "M", \
     .help = "the monomer concentration that halves secondary nucleation"}, \
    {WM_FIELD(wm_constants, n_c, WM_INTEGER), WM_PRESET(2), WM_RANGE(2, 20), \
     .help = "the shortest filament, and the order of primary nucleation"}, \
    {WM_FIELD(wm_constants, n_2, WM_INTEGER), WM_PRESET(2), WM_RANGE(1, 20), \
     .help = "the order of secondary nucleation"}
// clang-format on

/* Checks the constants against N, and that each row of `concentrations` (may be NULL) has no piece too short. */
wm_status wm_constants_check(const wm_constants *constants, size_t lengths, const wm_array *concentrations,
                             wm_error *err);

/* Warns of constants that were given and can do nothing, since `k_2` was left out. */
wm_status wm_constants_warn(wm_run *run, const wm_constants *constants, wm_error *err);

/* One set's value of a field that may be a list. */
double wm_listed(const wm_value *value, size_t set);
wm_kinetics wm_constants_kinetics(const wm_constants *constants, size_t lengths, size_t set);
