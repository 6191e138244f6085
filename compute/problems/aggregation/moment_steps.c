#include "compute/problems/aggregation/moment_steps.h"

/* A filament gains and loses Poisson numbers of monomers. By Bernstein's inequality, under e^-40 of them pass this. */
bool wm_moments_are_clear_of_n(const wm_kinetics *k, int longest, double growth, double t)
{
    const double variance = growth + 4 * k->k_off * t;
    const double reach = WM_MAX(longest, wm_secondary_length(k)) + growth + 9 * sqrt(variance) + 27;
    return k->k_plus == 0 || reach < wm_edge_length(k->lengths, false);
}

/* The rates of the number and the mass, without joining and dissolving. They are linear in the speeds and, for given
 * speeds, in those two. */
static wm_moments rates_of(const wm_kinetics *k, const wm_speeds *v, wm_moments at)
{
    return (wm_moments){.number = v->primary + v->secondary + v->k_minus * (at.mass - (2 * k->n_c - 1) * at.number),
                        .mass = (v->grow - v->shrink - v->k_minus * k->n_c * (k->n_c - 1)) * at.number +
                                k->n_c * v->primary + wm_secondary_length(k) * v->secondary};
}

/* The control measures the number's error beside its peak. Joining can leave a tiny share of that, which still sets the
 * pace of growth, so there it is measured beside the number itself. */
static double number_weight(const wm_control *c)
{
    const double number = fmax(c->now.number, c->next.number);
    return c->set.kinetics.k_join > 0 && number > 0 ? fmax(c->peak_number / number, 1) : 1;
}

/* A step of the Rosenbrock method, with each vector replaced by its two sums and its head. A filament that dissolves
 * loses one monomer as any other does, and then the rest of a nucleus. */
static wm_measures try_step(const wm_sweep *job, wm_control *c, wm_head *head)
{
    const wm_kinetics *k = &c->set.kinetics;
    const int rest = k->n_c - 1;
    wm_control_plan_stage(job, c, 0);
    const wm_speeds linear = {c->frozen.grow, c->frozen.shrink, k->k_minus, 0, 0};
    const wm_moments by_number = rates_of(k, &linear, (wm_moments){.number = 1});
    const wm_moments by_monomer = rates_of(k, &c->slope, c->now);
    const wm_moments dissolving_per = head ? wm_head_factor(head, c) : (wm_moments){0};
    const double nn = c->shift - by_number.number + 2 * k->k_join * c->now.number + dissolving_per.number;
    const double nm = by_monomer.number - k->k_minus - dissolving_per.monomer;
    const double mn = rest * dissolving_per.number - by_number.mass;
    const double mm = c->shift + by_monomer.mass - rest * dissolving_per.monomer, determinant = nn * mm - nm * mn;
    for (int stage = 0;; stage++) {
        double number = 0, mass = 0;
        for (int i = 0; i < stage; i++) {
            number += c->blend.beside[i] * c->d_number[i];
            mass -= c->blend.beside[i] * c->d_monomer[i];
        }
        if (stage == wm_method_of(c->method)->stages)
            return (wm_measures){fabs(number) * number_weight(c), fabs(mass)};
        const wm_moments rates = rates_of(k, &c->speeds, c->next);
        const double dissolving = head ? wm_head_start_stage(head, c, stage) : 0;
        number += rates.number - k->k_join * c->next.number * c->next.number - dissolving;
        mass += rates.mass - rest * dissolving;
        c->d_number[stage] = (mm * number - nm * mass) / determinant;
        c->d_monomer[stage] = (mn * number - nn * mass) / determinant;
        if (head)
            wm_head_finish_stage(head, c, stage);
        wm_control_plan_stage(job, c, stage + 1);
    }
}

static double net_speed(const wm_kinetics *k, double monomer)
{
    return 2 * fmax(k->k_plus * fabs(monomer) - k->k_off, 0);
}

/* By Simpson's rule, with a margin far above its error at this step size. */
static double growth_in_step(const wm_control *c)
{
    const wm_kinetics *k = &c->set.kinetics;
    const double middle = wm_control_moments_at(c, c->t + c->h / 2).monomer;
    return 1.01 * c->h * (net_speed(k, c->now.monomer) + 4 * net_speed(k, middle) + net_speed(k, c->next.monomer)) / 6;
}

static bool is_clear_of_n(const wm_moment_steps *s)
{
    const wm_control *c = &s->control;
    return s->job->unbounded ||
           wm_moments_are_clear_of_n(&c->set.kinetics, s->job->occupied.front, s->growth, c->t_next);
}

bool wm_moment_steps_begin(wm_moment_steps *s, const wm_sweep *job, const wm_set *set, wm_head *head, int attempts)
{
    *s = (wm_moment_steps){job, {.window = {.top = set->kinetics.lengths, .bottom = 1}}, head, attempts};
    wm_control_begin(job, &s->control, set);
    s->control.method = WM_RODAS5P;
    return s->control.phase != WM_OVERFLOWED && is_clear_of_n(s);
}

bool wm_moment_steps_advance(wm_moment_steps *s, double longest)
{
    const wm_sweep *job = s->job;
    wm_control *c = &s->control;
    for (int sample = c->sampled; sample < c->reached; sample++)
        wm_control_write_sample(job, c, sample);
    if (s->head)
        wm_head_commit(s->head, c);
    wm_control_commit(job, c);
    if (c->phase == WM_FINISHED) {
        wm_control_write_summary(job, c);
        return true;
    }
    if (c->h > longest)
        wm_control_plan_step(job, c, longest);
    for (; c->phase == WM_STEPPING && s->attempts_left > 0; s->attempts_left--) {
        const wm_measures measures = try_step(job, c, s->head);
        wm_control_judge(job, c, &measures);
    }
    if (c->phase != WM_SAMPLING)
        return false;
    s->growth += growth_in_step(c);
    return is_clear_of_n(s);
}
