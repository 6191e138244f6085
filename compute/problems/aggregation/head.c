#include "compute/problems/aggregation/head.h"

#include <string.h>

/* A filament loses at most a Poisson number of monomers, and under e^-40 of them lose more than this. */
static double most_lost(const wm_kinetics *k, double duration)
{
    const double mean = 2 * k->k_off * duration;
    return mean + 9 * sqrt(mean) + 27;
}

static wm_bin_sums project_start(const wm_sweep *job, const wm_bin *bin)
{
    wm_bin_sums sums = {0};
    const int last = (int)fmin(bin->first + bin->width - 1, job->occupied.front);
    for (int length = (int)fmin(fmax(bin->first, job->occupied.rear), last + 1); length <= last; length++) {
        const wm_bin_sums one = wm_bin_at(bin, length);
        wm_bin_add(&sums, job->start[length - 1], &one);
    }
    return sums;
}

bool wm_head_begin(wm_head *head, const wm_sweep *job, const wm_kinetics *k, double widening, wm_joining_bound joining)
{
    const int nucleus = wm_secondary_length(k);
    const double end = nucleus + most_lost(k, job->times[job->samples - 1]);
    head->joining = joining;
    head->count = 0;
    for (double first = k->n_c; first <= end; head->count++) {
        if (head->count == WM_MOST_BINS)
            return false;
        wm_bin *bin = &head->bins[head->count];
        *bin = wm_bin_of(first, first <= nucleus ? WM_BIN_TERMS : fmax(floor(widening * first), WM_BIN_TERMS));
        head->state[head->count] = project_start(job, bin);
        if (first <= nucleus) {
            head->nucleus_bin = head->count;
            head->nucleus = wm_bin_at(bin, nucleus);
        }
        first += bin->width;
    }
    return true;
}

/* The speed at which joining takes each filament out of its bin, with `number` in all and `above` in higher bins. */
static double joining_loss(const wm_head *head, double k_join, double number, double above)
{
    return 2 * k_join * (head->joining == WM_LONGER_STAYS ? above : number);
}

/* The rates of the head `at`, if there are `number` filaments in all. */
static void find_rates(const wm_head *head, const wm_speeds *v, double k_join, double number, const wm_bin_sums *at,
                       wm_bin_sums *rates)
{
    double not_shorter = number;
    for (int i = 0; i < head->count; i++) {
        const wm_bin *bin = &head->bins[i];
        const wm_bin_sums grown = wm_bin_times(&bin->growing, &at[i]), shrunk = wm_bin_times(&bin->shrinking, &at[i]);
        wm_bin_sums rate = {0};
        wm_bin_add(&rate, v->grow, &grown);
        wm_bin_add(&rate, v->shrink, &shrunk);
        wm_bin_add(&rate, i == 0 ? v->primary : v->grow * wm_bin_dot(&bin[-1].last_of, &at[i - 1]), &bin->at_first);
        if (i + 1 < head->count)
            wm_bin_add(&rate, v->shrink * wm_bin_dot(&bin[1].first_of, &at[i + 1]), &bin->at_last);
        if (v->k_minus != 0) {
            const wm_bin_sums broken = wm_bin_times(&bin->breaking, &at[i]);
            wm_bin_add(&rate, v->k_minus, &broken);
            rate.of[0] += 2 * v->k_minus * bin->width * not_shorter;
        }
        not_shorter -= at[i].of[0];
        wm_bin_add(&rate, -joining_loss(head, k_join, number, not_shorter), &at[i]);
        rates[i] = rate;
    }
    wm_bin_add(&rates[head->nucleus_bin], v->secondary, &head->nucleus);
}

static double dissolving(const wm_head *head, const wm_control *c, const wm_bin_sums *at)
{
    return c->frozen.shrink * wm_bin_dot(&head->bins[0].first_of, &at[0]);
}

/* A bin feels those above it only through the next length. Eliminating from the top down, the flow back from that
 * length is a sum of the bin's own last length and the number of filaments up to there, each with a weight. */
static void eliminate(wm_head *head, const wm_control *c)
{
    const wm_speeds *v = &c->frozen;
    const double k_join = c->set.kinetics.k_join, spared = head->joining == WM_LONGER_STAYS ? 2 * k_join : 0;
    double back_per_last = 0, back_per_number = 0, above = c->now.number;
    for (int i = 0; i < head->count; i++)
        above -= head->state[i].of[0];
    for (int i = head->count - 1; i >= 0; i--) {
        const wm_bin *bin = &head->bins[i];
        wm_bin_sums by_previous = {0}, by_number = {0};
        wm_bin_add(&by_previous, v->grow, &bin->at_first);
        wm_bin_add(&by_number, back_per_number, &bin->at_last);
        wm_bin_add(&by_number, spared, &head->state[i]);

        wm_bin_matrix matrix = {0};
        for (int k = 0; k < WM_BIN_TERMS; k++) {
            wm_bin_sums *column = &matrix.columns[k];
            column->of[k] = c->shift + joining_loss(head, k_join, c->now.number, above);
            wm_bin_add(column, -v->grow, &bin->growing.columns[k]);
            wm_bin_add(column, -v->shrink, &bin->shrinking.columns[k]);
            wm_bin_add(column, -v->k_minus, &bin->breaking.columns[k]);
            wm_bin_add(column, -back_per_last * bin->last_of.of[k], &bin->at_last);
        }
        wm_bin_add(&matrix.columns[0], -1, &by_number);
        by_number.of[0] -= 2 * v->k_minus * bin->width; /* the matrix has the bin's own part of this already */

        wm_bin_factors *f = &head->factors[i];
        f->inverse = wm_bin_invert(matrix);
        f->per_previous = wm_bin_times(&f->inverse, &by_previous);
        f->per_shorter = wm_bin_times(&f->inverse, &by_number);
        back_per_last = v->shrink * wm_bin_dot(&bin->first_of, &f->per_previous);
        back_per_number = v->shrink * wm_bin_dot(&bin->first_of, &f->per_shorter);
        above += head->state[i].of[0];
    }
}

/* Replaces a right-hand side with the solution. */
static void solve(const wm_head *head, const wm_control *c, wm_bin_sums *x)
{
    double back = 0, previous = 0, shorter = 0;
    for (int i = head->count - 1; i >= 0; i--) {
        wm_bin_add(&x[i], back, &head->bins[i].at_last);
        x[i] = wm_bin_times(&head->factors[i].inverse, &x[i]);
        back = c->frozen.shrink * wm_bin_dot(&head->bins[i].first_of, &x[i]);
    }
    for (int i = 0; i < head->count; i++) {
        wm_bin_add(&x[i], previous, &head->factors[i].per_previous);
        wm_bin_add(&x[i], shorter, &head->factors[i].per_shorter);
        previous = wm_bin_dot(&head->bins[i].last_of, &x[i]);
        shorter += x[i].of[0];
    }
}

wm_moments wm_head_factor(wm_head *head, const wm_control *c)
{
    eliminate(head, c);
    for (int i = 0; i < head->count; i++) {
        head->per_number[i] = (wm_bin_sums){{2 * c->frozen.k_minus * head->bins[i].width}};
        wm_bin_add(&head->per_number[i], -2 * c->set.kinetics.k_join, &head->state[i]);
    }
    find_rates(head, &c->slope, 0, 0, head->state, head->per_monomer);
    solve(head, c, head->per_number);
    solve(head, c, head->per_monomer);
    return (wm_moments){.monomer = dissolving(head, c, head->per_monomer),
                        .number = dissolving(head, c, head->per_number)};
}

/* Adds the first `count` stages to `to`, with those weights. */
static void add_stages(const wm_head *head, const double *weights, int count, wm_bin_sums *to)
{
    for (int i = 0; i < head->count; i++) {
        wm_bin_sums sum = to[i];
        for (int stage = 0; stage < count; stage++)
            wm_bin_add(&sum, weights[stage], &head->stages[stage][i]);
        to[i] = sum;
    }
}

double wm_head_start_stage(wm_head *head, const wm_control *c, int stage)
{
    wm_bin_sums at[WM_MOST_BINS], *x = head->stages[stage];
    memcpy(at, head->state, (size_t)head->count * sizeof *at);
    add_stages(head, c->blend.along, stage, at);
    find_rates(head, &c->speeds, c->set.kinetics.k_join, c->next.number, at, x);
    add_stages(head, c->blend.beside, stage, x);
    solve(head, c, x);
    return dissolving(head, c, at) + dissolving(head, c, x);
}

void wm_head_finish_stage(wm_head *head, const wm_control *c, int stage)
{
    for (int i = 0; i < head->count; i++) {
        wm_bin_add(&head->stages[stage][i], c->d_number[stage], &head->per_number[i]);
        wm_bin_add(&head->stages[stage][i], c->d_monomer[stage], &head->per_monomer[i]);
    }
}

void wm_head_commit(wm_head *head, const wm_control *c)
{
    add_stages(head, c->blend.along, c->blend.count, head->state);
}
