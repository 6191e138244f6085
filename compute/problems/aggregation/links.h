/* One run's part in each scan across runs. Each function takes what enters the run, notes it in the run's ends, and
 * leaves what passes on. The CPU calls them in order; the GPU finds what enters by composing maps, and calls them all
 * at once. */
#pragma once

#include "compute/problems/aggregation/solve.h"

#define WM_LINK(run, which) ((run)->ends[(ptrdiff_t)(which)*WM_PITCH])

typedef struct {
    double number, mass;
} wm_sums;

/* The runs before and after this one; or itself, where there is none. */
typedef struct {
    wm_runs above, below;
    bool has_above, has_below;
} wm_neighbours;

WM_DEVICE wm_neighbours wm_neighbours_of(const wm_control *c, const wm_slot_layout *space, double *memory, int tile,
                                         int place)
{
    const bool first = place == 0, last = place == WM_PITCH - 1;
    const bool above = !first || tile > 0, below = !last || tile + 1 < c->window.tiles;
    const wm_neighbours near = {wm_runs_at(c, space, memory, tile - (above && first),
                                           !above  ? place
                                           : first ? WM_PITCH - 1
                                                   : place - 1),
                                wm_runs_at(c, space, memory, tile + (below && last),
                                           !below ? place
                                           : last ? 0
                                                  : place + 1),
                                above, below};
    return near;
}

/* Downwards, for a vector whose cells and sums are written. */
WM_DEVICE void wm_link_vector(const wm_runs *run, const wm_neighbours *near, int vector, wm_sums *sums)
{
    const int end = WM_MIN(vector, (int)WM_STATE);
    const ptrdiff_t last_row = (ptrdiff_t)(run->rows - 1) * WM_PITCH;
    WM_LINK(run, WM_ABOVE + end) = near->has_above ? wm_runs_vector(&near->above, vector)[last_row] : 0;
    WM_LINK(run, WM_BELOW + end) = near->has_below ? wm_runs_vector(&near->below, vector)[0] : 0;
    WM_LINK(run, WM_BEYOND + end) = sums->number;
    sums->number += WM_LINK(run, WM_NUMBER);
    sums->mass += WM_LINK(run, WM_MASS);
}

/* Downwards. `state` is (sigma, theta, 1), times any factor. Below the shortest filament the maps mean nothing. */
WM_DEVICE void wm_link_factor(const wm_runs *run, double *state)
{
    const double scale = run->top >= run->control->set.kinetics.n_c ? 1 / state[2] : 0;
    const double sigma = scale == 0 ? 0 : state[0] * scale, theta = scale == 0 ? 0 : state[1] * scale;
    WM_LINK(run, WM_SIGMA) = sigma;
    WM_LINK(run, WM_THETA) = theta;
    WM_UNROLL
    for (int i = 0; i < 3; i++)
        state[i] =
            WM_LINK(run, WM_MAP + i) * sigma + WM_LINK(run, WM_MAP + 3 + i) * theta + WM_LINK(run, WM_MAP + 6 + i);
}

/* Downwards. `state` is (beta, tau); below the last run, tau is the number of the whole solution. */
WM_DEVICE void wm_link_down(const wm_runs *run, int group, double *state)
{
    double own[4];
    WM_UNROLL
    for (int i = 0; i < 4; i++) {
        own[i] = WM_LINK(run, group + i) + WM_LINK(run, WM_PER_BETA + i) * state[WM_BETA] +
                 WM_LINK(run, WM_PER_TAU + i) * state[WM_TAU];
        WM_LINK(run, group + i) = i < WM_CELL_END ? state[i] : own[i];
    }
    state[WM_BETA] = own[WM_BETA];
    state[WM_TAU] = own[WM_TAU];
}

/* With the border's way down, once for each step. */
WM_DEVICE void wm_link_alpha(const wm_runs *run, const wm_neighbours *near)
{
    WM_LINK(run, WM_ALPHA_ABOVE) = near->has_above ? WM_LINK(&near->above, WM_ALPHA_BELOW) : 0;
}

/* Upwards. `state` is the cell below the run, and the mass so far. */
WM_DEVICE void wm_link_up(const wm_runs *run, int group, double *state)
{
    const double below = state[0];
    state[0] = WM_LINK(run, group + WM_CELL_END) + WM_LINK(run, WM_THROUGH) * below;
    state[1] += WM_LINK(run, group + WM_MASS_END) + WM_LINK(run, WM_CARRIED) * below;
    WM_LINK(run, group + WM_CELL_END) = below;
}

WM_DEVICE wm_measures wm_measures_of(const wm_runs *run)
{
    const wm_control *c = run->control;
    const double top_mass =
        run->top == c->window.top ? run->top * fabs(*wm_runs_vector(run, wm_control_other_state(c))) : 0;
    const wm_measures measures = {WM_LINK(run, WM_ERROR_NUMBER), WM_LINK(run, WM_ERROR_MASS),
                                  WM_LINK(run, WM_EDGE_MASS),    top_mass,
                                  WM_LINK(run, WM_REAR),         WM_LINK(run, WM_FRONT)};
    return measures;
}

WM_DEVICE wm_measures wm_measures_of_none(void)
{
    const wm_measures none = {0, 0, 0, 0, DBL_MAX, 0};
    return none;
}

WM_DEVICE wm_measures wm_measures_merge(wm_measures a, wm_measures b)
{
    const wm_measures both = {a.error_number + b.error_number, a.error_mass + b.error_mass, a.edge_mass + b.edge_mass,
                              a.top_mass + b.top_mass,         WM_MIN(a.rear, b.rear),      WM_MAX(a.front, b.front)};
    return both;
}
