/* The integrator's decisions: the size of a step, its method and window, whether it stands, and what it yields. On a
 * GPU they are made in the kernel. No vector is touched here; stepper.h does that. */
#pragma once

#include "compute/problems/aggregation/sweep.h"

#include <float.h>

typedef enum {
    WM_IDLE,
    WM_LOADING,
    WM_RESUMING, /* from the state that it left when it was parked */
    WM_SAMPLING,
    WM_MOVING,
    WM_STEPPING,
    WM_FINISHED,
    WM_PARKED, /* its next window passes the lengths that the sweep has room for */
    WM_OVERFLOWED
} wm_set_phase;

/* The state plus Σ along[i] k_i, and beside it Σ beside[i] k_i. */
typedef struct {
    int count;
    int vectors[WM_MOST_STAGES];
    double along[WM_MOST_STAGES], beside[WM_MOST_STAGES];
} wm_blend;

typedef struct wm_control {
    wm_set set;
    int64_t place;            /* in the sweep's `controls`, if it has them */
    unsigned long long drawn; /* sets that this slot has begun */
    wm_set_phase phase;
    wm_method_name method;
    int stiff_steps;  /* running, that stability and not accuracy has limited */
    bool first_known; /* the explicit method's first stage is the last step's last */
    int state;        /* which vector holds it */
    bool swapped;     /* the vectors of the explicit method's first and last stages */
    wm_window window, next_window;
    wm_occupied_lengths occupied;
    int longest;             /* the highest front of `occupied` so far */
    double advance, retreat; /* how far the front and the rear moved outwards in the last step */

    double t, h, t_next; /* the step being tried runs from t to t_next */
    wm_moments now, next;
    double d_monomer[WM_MOST_STAGES], d_number[WM_MOST_STAGES]; /* of each k_i */
    double total, peak_number, peak_mass;
    double error, last_error; /* of this step and the one before, as shares of what is allowed */
    double drift;             /* the error so far, if none of it has been damped */
    double half_time, truncation;
    int64_t steps;
    int sampled, reached;

    /* A step over a long window is taken a stage at a time. */
    int stages_done;
    double border_number, border_mass; /* the sums of the border's solution; see solve.h */

    /* What the runs are to do next. */
    wm_blend blend;
    wm_speeds speeds;        /* at the blend */
    wm_speeds frozen, slope; /* at the state, and per monomer there: the Jacobian */
    double shift;            /* 1 / (gamma h) */
    double released;         /* the monomer of the stage that was just solved */
    double faint;            /* a length with no more mass than this is unoccupied */
} wm_control;

/* Of a step, once its stages are done. */
typedef struct {
    double error_number, error_mass; /* sums of the sizes of the estimate's elements */
    double edge_mass, top_mass;      /* of the new state: near N, and at the window's top length */
    double rear, front;              /* its occupied lengths; N + 1 and 0 if there are none */
} wm_measures;

WM_SHARED bool wm_control_is_implicit(const wm_control *c)
{
    return c->method != WM_DORMAND_PRINCE;
}

WM_SHARED int wm_control_vector(const wm_control *c, int stage)
{
    const int last = wm_method_of(WM_DORMAND_PRINCE)->stages - 1;
    return c->swapped && stage % last == 0 ? last - stage : stage;
}

WM_SHARED int wm_control_other_state(const wm_control *c)
{
    return WM_STATE + WM_OTHER_STATE - c->state;
}

WM_SHARED double wm_share(double part, double whole)
{
    return part == 0 ? 0 : part / whole;
}

/* Mass below this share of the peak may be left outside the window. One that follows a pulse moves often, and each
 * filament that it drops leaves more monomer for the rest, which shifts the whole pulse. */
WM_SHARED double wm_control_negligible(const wm_sweep *job, const wm_control *c)
{
    const bool follows = !wm_makes_short_filaments(&c->set.kinetics) && c->set.kinetics.k_join == 0;
    return 1e-3 * fmin(job->tolerance, 1e-4) / (follows ? 1 + c->window.top / 100.0 : 1);
}

/* A bound on the fastest rate in the system. Explicit steps are stable up to about 3.3 over this. */
WM_SHARED double wm_stiffness(const wm_kinetics *k, wm_moments at, int longest)
{
    const wm_speeds slope = wm_speeds_per_monomer(k, at);
    const double nuclei = k->n_c * fabs(slope.primary) + wm_secondary_length(k) * fabs(slope.secondary);
    return 4 * (k->k_plus * fabs(at.monomer) + k->k_off) + k->k_minus * longest +
           2 * (k->k_plus + k->k_join) * fabs(at.number) + nuclei;
}

/* The window keeps a margin beyond each end, and moves only when that runs short or much of it is empty. */
WM_SHARED void wm_control_plan_window(wm_control *c, wm_tiling tiling)
{
    const wm_kinetics *k = &c->set.kinetics;
    const double margin = 12 + WM_MAX(c->occupied.front - c->occupied.rear, 0) / 32.0;
    const double down = margin + 1.5 * c->retreat, up = margin + 1.5 * c->advance;
    const wm_occupied_lengths roomy = wm_extent_needed(k, c->occupied, down + 2 * margin, up + 2 * margin);
    c->next_window = wm_window_over(tiling, roomy, k->lengths);
    const bool serves = wm_window_covers(c->window, wm_extent_needed(k, c->occupied, down, up)) &&
                        wm_window_cells(c->next_window) > 0.8 * wm_window_cells(c->window);
    c->phase = serves ? WM_STEPPING : WM_MOVING;
}

WM_SHARED wm_method_name wm_implicit_method(const wm_kinetics *k)
{
    return k->k_join > 0 ? WM_ROS34PW2 : WM_RODAS5P;
}

WM_SHARED void wm_control_plan_step(const wm_sweep *job, wm_control *c, double h)
{
    const double end = job->times[job->samples - 1];
    const bool is_still = c->peak_number == 0 && wm_speeds_at(&c->set.kinetics, c->now).primary == 0;
    if (!wm_control_is_implicit(c) && !is_still) {
        const double fastest = wm_stiffness(&c->set.kinetics, c->now, c->window.top);
        c->stiff_steps = h * fastest > 1.5 ? c->stiff_steps + 1 : 0;
        if (job->method == WM_AUTOMATIC && c->stiff_steps >= 4 && fastest * (end - c->t) > 300) {
            c->method = wm_implicit_method(&c->set.kinetics);
            c->first_known = c->swapped = false;
        } else {
            h = fmin(h, 3 / fastest);
        }
    }
    c->t_next = c->t + 1.01 * h >= end ? end : c->t + h;
    c->h = c->t_next - c->t;
    c->phase = c->h > 0 ? WM_STEPPING : WM_OVERFLOWED;
}

/* The first sample later than the step's end. */
WM_SHARED int wm_control_reach(const wm_sweep *job, const wm_control *c)
{
    int low = c->sampled, high = job->samples;
    if (job->times[low] > c->t_next)
        return low;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (job->times[middle] <= c->t_next)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

WM_SHARED void wm_control_note_state(const wm_sweep *job, wm_control *c, double edge_mass)
{
    const wm_kinetics *k = &c->set.kinetics;
    c->peak_number = fmax(c->peak_number, c->next.number);
    c->peak_mass = fmax(c->peak_mass, c->next.mass);
    if ((k->k_plus > 0 || k->k_join > 0) && c->peak_mass > 0)
        c->truncation = fmax(c->truncation, edge_mass / c->peak_mass);
    c->longest = WM_MAX(c->longest, c->occupied.front);
    c->reached = wm_control_reach(job, c);
}

/* `c` must be zeroed. The start counts as a step of size 0. */
WM_SHARED void wm_control_begin(const wm_sweep *job, wm_control *c, const wm_set *set)
{
    const wm_moments start = {set->monomer, job->start_number, job->start_mass};
    c->set = *set;
    c->method = job->method == WM_IMPLICIT ? wm_implicit_method(&set->kinetics) : WM_DORMAND_PRINCE;
    c->state = WM_STATE;
    c->occupied = job->occupied;
    c->now = c->next = start;
    c->total = start.monomer + start.mass;
    c->half_time = -1;
    c->last_error = 1e-4;
    wm_control_note_state(job, c, job->start_edge_masses[set->kinetics.k_join > 0]);
    c->phase = c->total <= DBL_MAX ? WM_LOADING : WM_OVERFLOWED;
}

/* Monomer is a sum's negative, and not the total less the mass, which would lose a faint monomer or a faint mass. */
WM_SHARED wm_moments wm_control_moments(const wm_control *c, const double *weights, int count)
{
    double monomer = 0, number = 0;
    WM_UNROLL
    for (int i = 0; i < WM_MOST_STAGES; i++) {
        monomer += i < count ? weights[i] * c->d_monomer[i] : 0;
        number += i < count ? weights[i] * c->d_number[i] : 0;
    }
    const wm_moments at = {c->now.monomer + monomer, c->now.number + number, c->now.mass - monomer};
    return at;
}

/* Plans a stage; or, after the last, the new state and its error. */
WM_SHARED void wm_control_plan_stage(const wm_sweep *job, wm_control *c, int stage)
{
    const wm_method *m = wm_method_of(c->method);
    const bool implicit = wm_control_is_implicit(c);
    const double along = implicit ? 1 : c->h, beside = !implicit ? c->h : stage < m->stages ? 1 / c->h : 1;
    c->blend.count = stage;
    for (int i = 0; i < stage; i++) {
        c->blend.vectors[i] = wm_control_vector(c, i);
        c->blend.along[i] = along * m->at[stage][i];
        c->blend.beside[i] = beside * m->feed[stage][i];
    }
    c->next = wm_control_moments(c, c->blend.along, stage);
    c->speeds = wm_speeds_at(&c->set.kinetics, c->next);
    if (stage == 0 && implicit) {
        c->frozen = c->speeds;
        c->slope = wm_speeds_per_monomer(&c->set.kinetics, c->now);
        c->shift = 1 / (m->gamma * c->h);
    }
    if (stage == m->stages)
        c->faint = wm_control_negligible(job, c) * fmax(c->peak_mass, c->next.mass) / wm_window_cells(c->window);
}

/* The weights of the change from the step's start to the time `t`. Returns how many there are. */
WM_SHARED int wm_control_weights(const wm_control *c, double t, double *weights)
{
    const wm_method *m = wm_method_of(c->method);
    const double theta = fmin(wm_share(t - c->t, c->h), 1.0), scale = wm_control_is_implicit(c) ? 1 : c->h;
    WM_UNROLL
    for (int i = 0; i < WM_MOST_STAGES; i++)
        weights[i] = scale * wm_method_weight(m, i, theta);
    return c->h > 0 ? m->stages : 0;
}

WM_SHARED wm_moments wm_control_moments_at(const wm_control *c, double t)
{
    double weights[WM_MOST_STAGES];
    const int count = wm_control_weights(c, t, weights);
    return wm_control_moments(c, weights, count);
}

/* Outputs are clipped at 0, and never the state. The larger of monomer and mass makes up for what that adds. */
WM_SHARED wm_moments wm_control_sample(const wm_sweep *job, const wm_control *c, int sample)
{
    wm_moments at = wm_control_moments_at(c, job->times[sample]);
    at.monomer = fmax(at.monomer, 0.0);
    at.number = fmax(at.number, 0.0);
    at.mass = fmax(at.mass, 0.0);
    if (fabs(at.monomer + at.mass - c->total) > 1e-12 * c->total) {
        if (at.monomer > at.mass)
            at.monomer = c->total - at.mass;
        else
            at.mass = c->total - at.monomer;
    }
    return at;
}

WM_SHARED void wm_control_write_sample(const wm_sweep *job, const wm_control *c, int sample)
{
    const wm_moments at = wm_control_sample(job, c, sample);
    const size_t place = (size_t)c->set.index * (size_t)job->samples + (size_t)sample;
    job->monomer[place] = at.monomer;
    job->number[place] = at.number;
    job->mass[place] = at.mass;
}

WM_SHARED void wm_control_write_summary(const wm_sweep *job, const wm_control *c)
{
    job->half_time[c->set.index] = c->half_time;
    job->truncation[c->set.index] = c->truncation;
}

/* The error that a step may have. Nothing damps that of a pulse which travels far, so it tightens as they add up. */
WM_SHARED double wm_control_allowance(const wm_sweep *job, const wm_control *c)
{
    const double aim = fmin(job->tolerance, 1e-3), spent = c->drift / (0.25 * job->tolerance);
    return fmax(aim / 10 / fmin(1 + spent * spent * spent * spent, 1000.0), 1e-13);
}

/* The step's error over what it may have, by the norms in which the answer's accuracy is promised. */
WM_SHARED double wm_control_error(const wm_sweep *job, const wm_control *c, const wm_measures *measures)
{
    double monomer_error = 0;
    for (int i = 0; i < c->blend.count; i++)
        monomer_error += c->blend.beside[i] * c->d_monomer[i];
    if (!(fabs(monomer_error) + measures->error_mass + fabs(c->next.mass) <= DBL_MAX))
        return INFINITY;
    /* Until the half time is found, the monomer must be right beside its own start, however much mass there is; but
     * never beyond the rounding of that mass. */
    const bool watched = c->half_time < 0 && c->set.monomer > 0;
    const double scale =
        watched ? fmax(fmax(c->set.monomer, c->now.monomer), 1e-13 / job->tolerance * c->total) : c->total;
    const double monomer = wm_share(fabs(monomer_error), scale);
    const double number = wm_share(measures->error_number, fmax(c->peak_number, c->next.number));
    const double mass = wm_share(measures->error_mass, fmax(c->peak_mass, c->next.mass));
    return fmax(monomer, fmax(number, mass)) / wm_control_allowance(job, c);
}

WM_SHARED double wm_control_half_time(const wm_control *c)
{
    double before = c->t, after = c->t_next;
    for (int i = 0; i < 52; i++) {
        const double middle = before + (after - before) / 2;
        if (wm_control_moments_at(c, middle).monomer > c->set.monomer / 2)
            before = middle;
        else
            after = middle;
    }
    return after;
}

/* If the window was too narrow for the step, asks for more room. */
WM_SHARED bool wm_control_spilled(const wm_sweep *job, wm_control *c, const wm_measures *measures)
{
    const wm_kinetics *k = &c->set.kinetics;
    const wm_window w = c->window;
    const bool piled = k->k_plus > 0 && measures->top_mass > c->faint * wm_window_cells(w);
    const bool at_top = w.top < k->lengths && (piled || (k->k_join > 0 && 2 * measures->front > w.top));
    const bool at_bottom = w.bottom > k->n_c && k->k_off > 0 && measures->rear <= w.bottom;
    if (at_top)
        c->advance = 2 * fmax((k->k_join > 0 ? w.top / 2.0 : w.top) - c->occupied.front, c->advance);
    if (at_bottom)
        c->retreat = 2 * fmax((double)(c->occupied.rear - w.bottom), c->retreat);
    return at_top || at_bottom;
}

/* If the step stands, the phase becomes WM_SAMPLING. If not, a shorter one or a wider window is planned. */
WM_SHARED void wm_control_judge(const wm_sweep *job, wm_control *c, const wm_measures *measures)
{
    c->first_known = !wm_control_is_implicit(c);
    c->error = wm_control_error(job, c, measures);
    if (c->error > 1) {
        const double order = wm_method_of(c->method)->error_order;
        wm_control_plan_step(job, c, c->h * fmax(0.9 * pow(c->error, -1 / order), 0.1));
        return;
    }
    if (wm_control_spilled(job, c, measures))
        return;
    if (c->half_time < 0 && c->set.monomer > 0 && c->next.monomer <= c->set.monomer / 2)
        c->half_time = wm_control_half_time(c);
    if (measures->front > 0) {
        c->advance = fmax(measures->front - c->occupied.front, 0.5 * c->advance);
        c->retreat = fmax(fmin(c->occupied.rear - measures->rear, measures->front), 0.5 * c->retreat);
        c->occupied.rear = (int)measures->rear;
        c->occupied.front = (int)measures->front;
    }
    wm_control_note_state(job, c, measures->edge_mass);
    c->phase = WM_SAMPLING;
}

/* Whether filaments have come near the largest N there is, though the request set no limit. The job then fails. */
WM_SHARED bool wm_control_is_too_long(const wm_sweep *job, const wm_control *c)
{
    return job->unbounded && c->truncation > job->tolerance;
}

/* Once the step's samples are written. */
WM_SHARED void wm_control_commit(const wm_sweep *job, wm_control *c)
{
    const wm_method *m = wm_method_of(c->method);
    const double end = job->times[job->samples - 1];
    double h = fmax(0.01 * fmin(1 / wm_stiffness(&c->set.kinetics, c->now, c->window.top), end), DBL_MIN);
    if (c->h > 0) {
        /* Gustafsson's controller: weighing the last error too stops the size from swinging. */
        const double error = fmax(c->error, 1e-10);
        h = c->h * fmin(0.9 * pow(error, -0.85 / m->error_order) * pow(c->last_error, 0.2 / m->error_order), 5.0);
        c->last_error = fmax(error, 1e-4);
        c->drift += m->drift * pow(error * wm_control_allowance(job, c), 1 + 1.0 / m->error_order);
        c->state = wm_control_other_state(c);
        c->swapped ^= c->first_known;
        c->d_monomer[0] = c->d_monomer[m->stages - 1];
        c->d_number[0] = c->d_number[m->stages - 1];
        c->steps++;
    }
    c->now = c->next;
    c->t = c->t_next;
    c->sampled = c->reached;
    c->phase = wm_control_is_too_long(job, c) ? WM_PARKED : WM_FINISHED;
    if (c->phase == WM_FINISHED && c->sampled < job->samples)
        wm_control_plan_step(job, c, h);
}
