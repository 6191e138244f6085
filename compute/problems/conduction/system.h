/* A part's equations: its cells and media where the run computes, and the network that solves them. */
#pragma once

#include "compute/problems/conduction/layout.h"
#include "compute/problems/conduction/passes.h"

enum { WM_NOT_DRIVEN = -1 };

typedef struct {
    wm_run *run;
    const wm_conduction_input *in;
    const wm_conditions *conditions;
    wm_part_layout layout;
    wm_cost cost;

    wm_part_pass pass;
    wm_totals survey;
    wm_network network;
    double all_ties, tied_range; /* the sum of the conductances to held values, and the range of those */

    /* The host's copies of the media, as wm_part orders them. */
    wm_medium sides[WM_PART_SIDES];
    wm_cell_medium *media;
    double *amounts, *shown;

    struct {
        int64_t iterations;
        double residual; /* the largest in the last solve's first, over the unit of conductance */
    } history;
} wm_part_system;

/* WM_PASS(system, name, item_s, totals, err) takes one of passes.h over all the cells. */
#define WM_PASS(system, name, item_s, totals, err)          \
    (WM_OPS((system)->run, wm_part_on_cpu, wm_part_on_gpu)) \
        ->name((system)->run, &(system)->pass, (wm_box){(system)->layout.size, item_s, totals}, err)

/* Makes `field` and `solved`, which become the part's, and surveys the cells. */
wm_status wm_part_open(wm_part_system *system, wm_run *run, const wm_conduction_input *in, wm_conduction_output *out,
                       const wm_cost *cost, wm_error *err);

const wm_medium *wm_part_medium(const wm_part_system *system, int medium);

/* Opens the network and fills its cells. If `driven` is one of the user's axes, its sides are held at 1 and 0. `ties`
 * gets the totals of the pass `connect_cell`. */
wm_status wm_part_connect(wm_part_system *system, int driven, wm_totals *ties, wm_error *err);

/* Sets the media's amounts, with these values for the schedule's formulas, and less the pass's offset. */
wm_status wm_part_set_amounts(wm_part_system *system, const double *formulas, wm_error *err);

/* A lower bound on the size of the largest flow from a held or fluid boundary, from the totals of a pass. */
double wm_part_flow(const wm_part_system *system, const wm_totals *totals);

/* The highest value less the lowest, likewise; 0 if there were none. */
double wm_range_of(const wm_totals *totals);

/* About what rounding does to such values. */
double wm_part_rounding(const wm_part_system *system, const wm_totals *totals);
