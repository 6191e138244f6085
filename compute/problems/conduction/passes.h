/* What the passes over a part's cells are given, what they find, and the list of them. */
#pragma once

#include "compute/problems/conduction/part.h"

enum { WM_HIGHEST_ORDER = 5, WM_PAST_STEPS = WM_HIGHEST_ORDER + 1 };

/* What one strip of cells holds of one medium. */
typedef struct {
    double sum;   /* of a solid's solved values, or of the flows from a boundary */
    double cells; /* a solid's that are solved, or those that a boundary acts on */
    double least, most;
} wm_medium_tally;

typedef struct {
    wm_part part;
    wm_cell_level cells;

    /* The network's units, which are powers of two: how many of each make one of the user's. */
    double per_conductance, per_capacity, per_value;
    double value_unit; /* the inverse of the last */

    double offset;
    double shift; /* in time: how much a cell's rate grows with its value */

    wm_array image;           /* with its cells where the run computes */
    const int64_t *labels;    /* in rising order */
    const uint16_t *by_label; /* the material of each */
    int label_count;
    wm_cell_numbers initial;

    /* The values after earlier steps, the latest first, and three polynomials through them. Each is a weight for the
     * difference of each from some base. */
    const double *past[WM_PAST_STEPS];
    double weights[3][WM_PAST_STEPS];

    double *out;         /* a sample of the history, or the flux */
    int flux_places[3];  /* the component for each axis, or -1 */
    const double *shown; /* each medium's amount, with no offset */
    wm_medium_tally *tallies;
    int medium_count, strip_cells;
} wm_part_pass;

/* The places in wm_totals. */
enum { WM_HIGHEST_VALUE, WM_NEGATED_LOWEST, WM_LARGEST };             /* most, for several passes */
enum { WM_MOST_CONDUCTANCE = WM_LARGEST, WM_MOST_CAPACITY };          /* most, of `survey` */
enum { WM_ALL_CAPACITY = 3 };                                         /* its sums, after the conductances by axis */
enum { WM_ALL_TIES, WM_TIED_VALUES, WM_ALL_SUPPLY };                  /* sums of `connect` */
enum { WM_NET_FLOW, WM_VALUED_FLOW, WM_TIED_ERROR, WM_STORED_ERROR }; /* sums of `balance` and `judge` */

// clang-format off
#define WM_PART_PASSES(each)                                                                                \
    each(survey, true) each(connect_cell, true) each(start_steady, true) each(start_in_time, false)         \
    each(balance, true) each(absorb, false) each(predict, false) each(judge, true) each(sample, true)       \
    each(find_flux, false) each(finish_strip, false)
// clang-format on

typedef struct {
    WM_PART_PASSES(WM_DECLARE_PASS)
} wm_part_passes;

extern const wm_part_passes wm_part_on_cpu, wm_part_on_gpu;

WM_SHARED_INLINE void wm_note_value(wm_totals *totals, double value)
{
    wm_note_most(totals, WM_HIGHEST_VALUE, value);
    wm_note_most(totals, WM_NEGATED_LOWEST, -value);
}

/* What the network has found that the cell's value still lacks. */
WM_SHARED_INLINE double wm_correction_at(const wm_part_pass *a, wm_place at)
{
    return a->value_unit * a->cells.correction[wm_cell_slot(&a->cells, at)];
}

/* Notes a flow into the part from a held value, by which the size of the largest flow is known. */
WM_SHARED_INLINE void wm_note_flow(wm_totals *totals, double flow, double value)
{
    totals->sums[WM_NET_FLOW] += flow;
    totals->sums[WM_VALUED_FLOW] += flow * value;
}
