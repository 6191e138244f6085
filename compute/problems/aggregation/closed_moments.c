#include "compute/problems/aggregation/closed_moments.h"

#include "compute/problems/aggregation/control.h"

enum { MOST_ATTEMPTS = 20000 };

bool wm_closed_moments_apply(const wm_kinetics *k, bool unbounded)
{
    return k->k_off == 0 && (unbounded || k->k_join == 0);
}

/* A filament gains at most a Poisson number of monomers. By Bernstein's inequality, under e^-40 of them pass this. */
bool wm_closed_moments_hold(const wm_kinetics *k, int longest, double growth)
{
    const double reach = WM_MAX(longest, wm_secondary_length(k)) + growth + 9 * sqrt(growth) + 27;
    return k->k_plus == 0 || reach < wm_edge_length(k->lengths, false);
}

/* The rates of the number and the mass, without joining. They are linear in the speeds and, for given speeds, in those
 * two. */
static wm_moments rates_of(const wm_kinetics *k, const wm_speeds *v, wm_moments at)
{
    return (wm_moments){.number = v->primary + v->secondary + v->k_minus * (at.mass - (2 * k->n_c - 1) * at.number),
                        .mass = (v->grow - v->k_minus * k->n_c * (k->n_c - 1)) * at.number + k->n_c * v->primary +
                                wm_secondary_length(k) * v->secondary};
}

/* The control measures the number's error beside its peak. Joining can leave a tiny share of that, which still sets the
 * pace of growth, so there it is measured beside the number itself. */
static double number_weight(const wm_control *c)
{
    const double number = fmax(c->now.number, c->next.number);
    return c->set.kinetics.k_join > 0 && number > 0 ? fmax(c->peak_number / number, 1) : 1;
}

/* A step of the Rosenbrock method, with each vector replaced by its two sums. */
static wm_measures try_step(const wm_sweep *job, wm_control *c)
{
    const wm_kinetics *k = &c->set.kinetics;
    wm_control_plan_stage(job, c, 0);
    const wm_speeds linear = {c->frozen.grow, 0, k->k_minus, 0, 0};
    const wm_moments by_number = rates_of(k, &linear, (wm_moments){.number = 1});
    const wm_moments by_monomer = rates_of(k, &c->slope, c->now);
    const double nn = c->shift - by_number.number + 2 * k->k_join * c->now.number;
    const double nm = by_monomer.number - k->k_minus;
    const double mn = -by_number.mass, mm = c->shift + by_monomer.mass, determinant = nn * mm - nm * mn;
    for (int stage = 0;; stage++) {
        double number = 0, mass = 0;
        for (int i = 0; i < stage; i++) {
            number += c->blend.beside[i] * c->d_number[i];
            mass -= c->blend.beside[i] * c->d_monomer[i];
        }
        if (stage == wm_method_of(c->method)->stages)
            return (wm_measures){fabs(number) * number_weight(c), fabs(mass)};
        const wm_moments rates = rates_of(k, &c->speeds, c->next);
        number += rates.number - k->k_join * c->next.number * c->next.number;
        mass += rates.mass;
        c->d_number[stage] = (mm * number - nm * mass) / determinant;
        c->d_monomer[stage] = (mn * number - nn * mass) / determinant;
        wm_control_plan_stage(job, c, stage + 1);
    }
}

/* By Simpson's rule, with a margin far above its error at this step size. */
static double growth_in_step(const wm_control *c)
{
    const double middle = wm_control_moments_at(c, c->t + c->h / 2).monomer;
    return 1.01 * 2 * c->set.kinetics.k_plus * c->h *
           (fabs(c->now.monomer) + 4 * fabs(middle) + fabs(c->next.monomer)) / 6;
}

int64_t wm_closed_moments_solve(const wm_sweep *job, const wm_set *set)
{
    const wm_kinetics *k = &set->kinetics;
    wm_control c = {.window = {.top = k->lengths, .bottom = 1}};
    wm_control_begin(job, &c, set);
    c.method = WM_RODAS5P;
    c.phase = c.phase == WM_LOADING ? WM_SAMPLING : c.phase;
    double growth = 0;
    for (int attempt = 0; c.phase != WM_FINISHED; attempt++) {
        if (c.phase == WM_OVERFLOWED || attempt == MOST_ATTEMPTS)
            return -1;
        if (c.phase == WM_STEPPING) {
            const wm_measures measures = try_step(job, &c);
            wm_control_judge(job, &c, &measures);
        }
        if (c.phase != WM_SAMPLING)
            continue;
        growth += growth_in_step(&c);
        if (!job->unbounded && !wm_closed_moments_hold(k, job->occupied.front, growth))
            return -1;
        for (int sample = c.sampled; sample < c.reached; sample++)
            wm_control_write_sample(job, &c, sample);
        wm_control_commit(job, &c);
    }
    wm_control_write_summary(job, &c);
    return c.steps;
}
