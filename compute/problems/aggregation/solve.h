/* The implicit methods' linear solve, (g - J) x = r, in time proportional to the window.
 *
 * With the monomer held fixed, J is tridiagonal (growth a, loss b) plus 2k everywhere above the diagonal (breaking).
 * Eliminating from the top down leaves x_j = beta_j + alpha_j x_(j-1), and the sum of x above j as sigma x_j + tau:
 *
 *     p = 1 / (g + b + k (j - 1) + (g + k (j - 2)) sigma - k theta)       alpha = a p
 *     sigma, theta <- (1 + sigma) alpha, (theta + sigma) alpha            once for each step
 *     beta <- p (r + b beta + 2 k tau)       tau <- tau + (1 + sigma) beta
 *
 * where theta x_j is the sum of (i - j - 1) x_i above j. Written with theta, the pivot needs no subtraction of a and b,
 * which are up to 1e13 times g; and the closed top is just sigma = theta = 0.
 *
 * A run does each recurrence twice. The first time, from zeros, reduces it to a map; a scan over the maps gives every
 * run its true start; the second time gives the answer. The maps are projective for (sigma, theta), and affine for the
 * rest. A group of four ends first holds a run's own (beta, tau, top cell, mass), and the scans turn the first three
 * into the beta and tau that enter it from above and the cell below it.
 *
 * The monomer is a border of J. Its solution z is scanned once for each step, and conservation then gives a stage's
 * monomer as -mass(x) / (1 + mass(z)). The scans supply both masses, so the second time can solve for the whole stage
 * at once, and a stage costs one visit to memory. */
#pragma once

#include "compute/problems/aggregation/lanes.h"

enum { WM_BETA, WM_TAU, WM_CELL_END, WM_MASS_END };

/* The run's map of (sigma, theta, 1), by columns, up to a factor. */
WM_DEVICE void wm_runs_map(const wm_runs *runs)
{
    enum { RESCALE_ROWS = 32 };
    const wm_speeds v = runs->control->frozen;
    const double g = runs->control->shift;
    for (int pack = 0; pack < WM_PACKS; pack++) {
        const wm_lane_value top = wm_runs_top_lengths(runs, pack);
        const wm_lane_value unit = 1 / (g + fabs(v.grow) + v.shrink + v.k_minus * WM_LANE_ABS(top));
        const wm_lane_value a = v.grow * unit, k = v.k_minus * unit, gap = (v.shrink + v.k_minus) * unit;
        wm_lane_value per_sigma = (g + v.k_minus * (top - 2)) * unit, map[9];
        WM_UNROLL
        for (int i = 0; i < 9; i++)
            map[i] = wm_lane_of(i % 4 == 0);
        for (int row = 1; row <= runs->rows; row++) {
            WM_UNROLL
            for (int i = 0; i < 9; i += 3) {
                const wm_lane_value sigma = map[i], theta = map[i + 1], one = map[i + 2], both = sigma + one;
                map[i] = a * both;
                map[i + 1] = a * (theta + sigma);
                map[i + 2] = per_sigma * both + (gap * one - k * theta);
            }
            per_sigma -= k;
            if (row % RESCALE_ROWS != 0)
                continue;
            wm_lane_value size = wm_lane_of(DBL_MIN);
            WM_UNROLL
            for (int i = 0; i < 9; i++)
                size += WM_LANE_ABS(map[i]);
            size = 1 / size;
            WM_UNROLL
            for (int i = 0; i < 9; i++)
                map[i] *= size;
        }
        WM_UNROLL
        for (int i = 0; i < 9; i++)
            WM_END(runs, WM_MAP + i) = map[i];
    }
}

/* Writes p and 1 + sigma for each cell. p is 0 where there is no filament, which makes x so. */
WM_DEVICE void wm_runs_factor(const wm_runs *runs)
{
    const wm_control *c = runs->control;
    const wm_speeds v = c->frozen;
    const double g = c->shift, shortest = c->set.kinetics.n_c;
    const wm_lane_value zero = wm_lane_of(0);
    double *pivots = wm_runs_vector(runs, wm_control_other_state(c)), *gains = wm_runs_vector(runs, WM_GAINS);
    const int rows = runs->rows;
    wm_lane_value sigma[WM_PACKS], theta[WM_PACKS], length[WM_PACKS];
    WM_EACH_PACK (pack) {
        length[pack] = wm_runs_top_lengths(runs, pack);
        sigma[pack] = WM_END(runs, WM_SIGMA);
        theta[pack] = WM_END(runs, WM_THETA);
    }
    for (int row = 0; row < rows; row++) {
        WM_EACH_PACK (pack) {
            const wm_lane_value gain = 1 + sigma[pack], per_gain = g + v.k_minus * (length[pack] - 2);
            const wm_lane_value pivot = per_gain * gain + ((v.shrink + v.k_minus) - v.k_minus * theta[pack]);
            const wm_lane_value p = WM_LANE_PICK(length[pack] >= shortest, 1 / pivot, zero);
            WM_CELL(pivots, row) = p;
            WM_CELL(gains, row) = gain;
            theta[pack] = v.grow * (theta[pack] + sigma[pack]) * p;
            sigma[pack] = v.grow * gain * p;
            length[pack] -= 1;
        }
    }
    WM_EACH_PACK (pack)
        WM_END(runs, WM_ALPHA_BELOW) = v.grow * WM_CELL(pivots, rows - 1);
}

/* The first time down, for the right side `r`, into the ends' `group`. For WM_PER_BETA and WM_PER_TAU it starts from a
 * 1 in that place, and `r` is not read. `through` is a cell's part in the top cell, and `carried` its part in the mass.
 */
WM_DEVICE void wm_runs_reduce(const wm_runs *runs, const double *r, int group)
{
    const wm_control *c = runs->control;
    const double a = c->frozen.grow, b = c->frozen.shrink, twice_k = 2 * c->frozen.k_minus;
    const double *pivots = wm_runs_vector(runs, wm_control_other_state(c)), *gains = wm_runs_vector(runs, WM_GAINS);
    const int rows = runs->rows;
    wm_lane_value beta[WM_PACKS], tau[WM_PACKS], top[WM_PACKS], mass[WM_PACKS];
    wm_lane_value through[WM_PACKS], carried[WM_PACKS], length[WM_PACKS];
    WM_EACH_PACK (pack) {
        beta[pack] = wm_lane_of(group == WM_PER_BETA);
        tau[pack] = wm_lane_of(group == WM_PER_TAU);
        top[pack] = mass[pack] = carried[pack] = wm_lane_of(0);
        through[pack] = wm_lane_of(1);
        length[pack] = wm_runs_top_lengths(runs, pack);
    }
    for (int row = 0; row < rows; row++) {
        WM_EACH_PACK (pack) {
            const wm_lane_value p = WM_CELL(pivots, row), alpha = a * p;
            wm_lane_value entering = b * beta[pack];
            if (group >= WM_OF_BORDER)
                entering += WM_CELL(r, row);
            beta[pack] = p * (entering + twice_k * tau[pack]);
            tau[pack] += WM_CELL(gains, row) * beta[pack];
            carried[pack] += length[pack];
            top[pack] += through[pack] * beta[pack];
            mass[pack] += carried[pack] * beta[pack];
            through[pack] *= alpha;
            carried[pack] *= alpha;
            length[pack] -= 1;
        }
    }
    WM_EACH_PACK (pack) {
        WM_END(runs, group + WM_BETA) = beta[pack];
        WM_END(runs, group + WM_TAU) = tau[pack];
        WM_END(runs, group + WM_CELL_END) = top[pack];
        WM_END(runs, group + WM_MASS_END) = mass[pack];
        if (group == WM_PER_BETA) {
            WM_END(runs, WM_THROUGH) = through[pack];
            WM_END(runs, WM_CARRIED) = carried[pack];
        }
    }
}

/* The second time down, and up: turns the right side in `vector` into the stage's k, and fills in its ends. */
WM_DEVICE void wm_runs_solve(const wm_runs *runs, int vector)
{
    const wm_control *c = runs->control;
    const double a = c->frozen.grow, b = c->frozen.shrink, twice_k = 2 * c->frozen.k_minus, released = c->released;
    const double *pivots = wm_runs_vector(runs, wm_control_other_state(c)), *gains = wm_runs_vector(runs, WM_GAINS);
    const double *border = wm_runs_vector(runs, WM_BORDER);
    double *k = wm_runs_vector(runs, vector);
    const int rows = runs->rows;
    wm_lane_value beta[WM_PACKS], tau[WM_PACKS], x[WM_PACKS];
    WM_EACH_PACK (pack) {
        beta[pack] = WM_END(runs, WM_OF_STAGE + WM_BETA) + released * WM_END(runs, WM_OF_BORDER + WM_BETA);
        tau[pack] = WM_END(runs, WM_OF_STAGE + WM_TAU) + released * WM_END(runs, WM_OF_BORDER + WM_TAU);
        x[pack] = WM_END(runs, WM_OF_STAGE + WM_CELL_END) + released * WM_END(runs, WM_OF_BORDER + WM_CELL_END);
        WM_END(runs, WM_ABOVE + vector) = beta[pack];
        WM_END(runs, WM_BEYOND + vector) = tau[pack];
        WM_END(runs, WM_BELOW + vector) = x[pack];
    }
    for (int row = 0; row < rows; row++) {
        WM_EACH_PACK (pack) {
            const wm_lane_value r = WM_CELL(k, row) + released * WM_CELL(border, row);
            WM_CELL(k, row) = beta[pack] = WM_CELL(pivots, row) * ((r + b * beta[pack]) + twice_k * tau[pack]);
            tau[pack] += WM_CELL(gains, row) * beta[pack];
        }
    }
    for (int row = rows - 1; row >= 0; row--)
        WM_EACH_PACK (pack)
            WM_CELL(k, row) = x[pack] = WM_CELL(k, row) + a * WM_CELL(pivots, row) * x[pack];
    WM_EACH_PACK (pack) {
        WM_END(runs, WM_ABOVE + vector) += WM_END(runs, WM_ALPHA_ABOVE) * x[pack];
        WM_END(runs, WM_BEYOND + vector) += (WM_CELL(gains, 0) - 1) * x[pack];
    }
}
