/* Loops down a run that every method needs: rates, the new state with its measures, and copies to and from a plain
 * vector. A run reads and writes only its own cells and ends. */
#pragma once

#include "compute/problems/aggregation/lanes.h"

/* A blend, with its addresses and weights in registers. `count` is a constant wherever speed matters. */
typedef struct {
    int count;
    const double *state, *terms[WM_MOST_STAGES];
    double along[WM_MOST_STAGES], beside[WM_MOST_STAGES];
} wm_mixer;

WM_DEVICE wm_mixer wm_mixer_of(const wm_runs *runs, int count)
{
    const wm_blend *blend = &runs->control->blend;
    wm_mixer mixer = {count, wm_runs_vector(runs, runs->control->state), {NULL}, {0}, {0}};
    WM_UNROLL
    for (int i = 0; i < WM_MOST_STAGES; i++) {
        if (i < count) {
            mixer.terms[i] = wm_runs_vector(runs, blend->vectors[i]);
            mixer.along[i] = blend->along[i];
            mixer.beside[i] = blend->beside[i];
        }
    }
    return mixer;
}

WM_DEVICE wm_lane_value wm_mix(const wm_mixer *mixer, int row, int pack, wm_lane_value *beside)
{
    wm_lane_value along = WM_CELL(mixer->state, row);
    *beside = wm_lane_of(0);
    WM_UNROLL
    for (int i = 0; i < WM_MOST_STAGES; i++) {
        if (i < mixer->count) {
            const wm_lane_value term = WM_CELL(mixer->terms[i], row);
            along += mixer->along[i] * term;
            *beside = i == 0 ? mixer->beside[i] * term : *beside + mixer->beside[i] * term;
        }
    }
    return along;
}

/* `side` is WM_ABOVE, WM_BELOW or WM_BEYOND. */
WM_DEVICE wm_lane_value wm_mix_end(const wm_runs *runs, int count, int side, int pack)
{
    const wm_blend *blend = &runs->control->blend;
    wm_lane_value along = WM_END(runs, side + WM_STATE);
    for (int i = 0; i < count; i++)
        along += blend->along[i] * WM_END(runs, side + blend->vectors[i]);
    return along;
}

/* The rates at the blend. With `feeds`, adds the blend's second sum; without, leaves the rates' own sums in the ends.
 * With `adds`, what `to` holds is added. Growth and loss are taken as a flow between neighbours, which conserves the
 * number of filaments however fast they are. */
WM_DEVICE void wm_runs_rates(const wm_runs *runs, int count, bool feeds, const wm_speeds *given, bool adds, double *to)
{
    const wm_speeds v = *given;
    const wm_mixer mixer = wm_mixer_of(runs, count);
    const wm_kinetics *k = &runs->control->set.kinetics;
    const double top = runs->control->window.top, shortest = k->n_c, nucleus = wm_secondary_length(k);
    const bool low = wm_runs_are_low(runs), breaks = v.k_minus != 0;
    const wm_lane_value zero = wm_lane_of(0);
    const int rows = runs->rows;

    wm_lane_value here[WM_PACKS], feed[WM_PACKS], leaving[WM_PACKS], beyond[WM_PACKS], length[WM_PACKS];
    wm_lane_value below[WM_PACKS], number[WM_PACKS], mass[WM_PACKS];
    WM_EACH_PACK (pack) {
        length[pack] = wm_runs_top_lengths(runs, pack);
        here[pack] = wm_mix(&mixer, 0, pack, &feed[pack]);
        leaving[pack] = WM_LANE_PICK(length[pack] == top, zero,
                                     v.grow * here[pack] - v.shrink * wm_mix_end(runs, count, WM_ABOVE, pack));
        beyond[pack] = wm_mix_end(runs, count, WM_BEYOND, pack);
        below[pack] = wm_mix_end(runs, count, WM_BELOW, pack);
        number[pack] = mass[pack] = zero;
    }
    for (int row = 0; row < rows; row++) {
        WM_EACH_PACK (pack) {
            wm_lane_value next_feed = zero;
            const wm_lane_value shorter = row + 1 < rows ? wm_mix(&mixer, row + 1, pack, &next_feed) : below[pack];
            const wm_lane_value arriving = v.grow * shorter - v.shrink * here[pack], j = length[pack];
            wm_lane_value rate = arriving - leaving[pack];
            length[pack] -= 1;
            if (breaks) {
                rate += v.k_minus * ((beyond[pack] + beyond[pack]) - length[pack] * here[pack]);
                beyond[pack] += here[pack];
            }
            if (feeds && count > 0)
                rate += feed[pack];
            if (adds)
                rate += WM_CELL(to, row);
            if (low) {
                rate += WM_LANE_PICK(j == shortest, wm_lane_of(v.primary), zero);
                rate += WM_LANE_PICK(j == nucleus, wm_lane_of(v.secondary), zero);
                rate = WM_LANE_PICK(j >= shortest, rate, zero);
            }
            WM_CELL(to, row) = rate;
            number[pack] += rate;
            mass[pack] += j * rate;
            here[pack] = shorter;
            feed[pack] = next_feed;
            leaving[pack] = arriving;
        }
    }
    WM_EACH_PACK (pack) {
        if (!feeds) {
            WM_END(runs, WM_NUMBER) = number[pack];
            WM_END(runs, WM_MASS) = mass[pack];
        }
    }
}

/* Writes the blend as the other state, and leaves in the ends its sums and those of the error beside it. */
WM_DEVICE void wm_runs_measure(const wm_runs *runs, int count)
{
    const wm_control *c = runs->control;
    const wm_mixer mixer = wm_mixer_of(runs, count);
    const double faint = c->faint, edge = wm_edge_length(c->set.kinetics.lengths, c->set.kinetics.k_join > 0);
    const wm_lane_value zero = wm_lane_of(0);
    double *to = wm_runs_vector(runs, wm_control_other_state(c));
    const int rows = runs->rows;
    for (int pack = 0; pack < WM_PACKS; pack++) {
        wm_lane_value length = wm_runs_top_lengths(runs, pack), rear = wm_lane_of(c->set.kinetics.lengths + 1),
                      front = zero;
        wm_lane_value number = zero, mass = zero, error_number = zero, error_mass = zero, edge_mass = zero;
        for (int row = 0; row < rows; row++) {
            wm_lane_value error;
            const wm_lane_value value = wm_mix(&mixer, row, pack, &error), weight = length * value;
            WM_CELL(to, row) = value;
            number += value;
            mass += weight;
            error_number += WM_LANE_ABS(error);
            error_mass += length * WM_LANE_ABS(error);
            edge_mass += WM_LANE_PICK(length >= edge, weight, zero);
            rear = WM_LANE_PICK(WM_LANE_ABS(weight) > faint, length, rear);
            front = WM_LANE_PICK((WM_LANE_ABS(weight) > faint) & (front == 0), length, front);
            length -= 1;
        }
        WM_END(runs, WM_NUMBER) = number;
        WM_END(runs, WM_MASS) = mass;
        WM_END(runs, WM_ERROR_NUMBER) = error_number;
        WM_END(runs, WM_ERROR_MASS) = error_mass;
        WM_END(runs, WM_EDGE_MASS) = edge_mass;
        WM_END(runs, WM_REAR) = rear;
        WM_END(runs, WM_FRONT) = front;
    }
}

/* Writes the blend's filaments into `plain`, whose element i is length i + 1. */
WM_DEVICE void wm_runs_export(const wm_runs *runs, double least, double *plain)
{
    const wm_mixer mixer = wm_mixer_of(runs, runs->control->blend.count);
    const int shortest = runs->control->set.kinetics.n_c;
    for (int row = 0; row < runs->rows; row++) {
        WM_EACH_PACK (pack) {
            wm_lane_value unused;
            const wm_lane_value values = wm_mix(&mixer, row, pack, &unused);
            WM_UNROLL
            for (int part = 0; part < WM_WIDTH; part++) {
                const int length = runs->top - (pack * WM_WIDTH + part) * runs->rows - row;
                if (length >= shortest)
                    plain[length - 1] = WM_LANE_PART(values, part) < least ? least : WM_LANE_PART(values, part);
            }
        }
    }
}

/* Fills `to` from those lengths of `plain` that are `known`, and with 0 elsewhere. Leaves its sums in the ends. */
WM_DEVICE void wm_runs_import(const wm_runs *runs, const double *plain, wm_occupied_lengths known, double *to)
{
    const int shortest = WM_MAX(runs->control->set.kinetics.n_c, known.rear);
    for (int place = 0; place < WM_PACKS * WM_WIDTH; place++) {
        double number = 0, mass = 0;
        for (int row = 0, length = runs->top - place * runs->rows; row < runs->rows; row++, length--) {
            const double value = length >= shortest && length <= known.front ? plain[length - 1] : 0;
            to[(ptrdiff_t)row * WM_PITCH + place] = value;
            number += value;
            mass += length * value;
        }
        runs->ends[WM_NUMBER * WM_PITCH + place] = number;
        runs->ends[WM_MASS * WM_PITCH + place] = mass;
    }
}
