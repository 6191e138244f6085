/* The integrator's decisions: the size of a step, whether it stands, and what it yields. On a GPU they are made in the
 * kernel. Each device runs this loop over its own vector operations:
 *
 *     for each stage from wm_control_first_stage to wm_control_last_stage: combine, take the slope, wm_control_note
 *     wm_control_judge; if it stands, write the samples from `sampled` to `reached`, then wm_control_commit
 *
 * The start counts as a step of size 0, with stage 0 alone. */
#pragma once

#include "compute/core/run.h"
#include "compute/problems/aggregation/dormand_prince.h"
#include "compute/problems/aggregation/model.h"

#include <float.h>

/* The job. Its pointers are in the memory of the device that runs it. */
typedef struct {
    wm_kinetics kinetics;
    double tolerance;
    int samples;
    const double *times;
    double *curves;        /* monomer, number and mass: `samples` values of each */
    int first_kept;        /* the first sample whose whole distribution is wanted */
    double *distributions; /* a row for each from there on */
    double *states[3];     /* the state, the next state (see wm_state_of), and a spare; the first holds the start */
    double *slopes[WM_STAGES];
} wm_integration;

typedef struct {
    double monomer, number, mass;
} wm_moments;

typedef struct {
    double t, h, t_next; /* the step being tried runs from t to t_next */
    wm_moments now, next;
    double d_monomer[WM_STAGES], d_number[WM_STAGES];
    double first_monomer, total, peak_number, peak_mass;
    double error, last_error; /* of this step and the one before, as shares of what is allowed */
    double half_time, truncation;
    int64_t steps;
    int sampled, reached;
    int flip; /* which of a pair of buffers is current */
    bool started, done, diverged;
} wm_control;

/* What is measured of a step once its stages are done. */
typedef struct {
    wm_chain_sums error; /* of the sizes of the error estimate's elements; `growing` includes length N */
    double edge_mass;    /* of the new state, from wm_edge_index on */
} wm_step_measures;

/* What each device supplies. */
typedef struct {
    wm_status (*open)(wm_run *run, const wm_integration *job, void **work, wm_error *err);

    /* One slice: tries at most `attempts` steps. */
    wm_status (*advance)(wm_run *run, void *work, wm_control *control, int64_t attempts, wm_error *err);
    int64_t least_slice;
} wm_integrator;

extern const wm_integrator wm_integrator_cpu, wm_integrator_cuda;

/* The first element longer than 0.9 N. */
WM_SHARED int wm_edge_index(const wm_kinetics *k)
{
    return WM_MAX(9 * k->lengths / 10, 1);
}

WM_SHARED int wm_control_first_stage(const wm_control *c)
{
    return c->started ? 1 : 0;
}

WM_SHARED int wm_control_last_stage(const wm_control *c)
{
    return c->started ? WM_STAGES - 1 : 0;
}

WM_SHARED double *wm_state_of(const wm_integration *job, const wm_control *c)
{
    return job->states[c->flip];
}

/* Stages alternate between two buffers, so that one can be written while neighbours still read the other. */
WM_SHARED double *wm_stage_state_of(const wm_integration *job, const wm_control *c, int stage)
{
    return job->states[stage % 2 ? 2 : c->flip ^ 1];
}

/* The first and last slopes trade places at each commit; so the start's is made in the last place. */
WM_SHARED double *wm_slope_of(const wm_integration *job, const wm_control *c, int stage)
{
    const int place = c->started ? stage : WM_STAGES - 1;
    return job->slopes[c->flip && place % (WM_STAGES - 1) == 0 ? WM_STAGES - 1 - place : place];
}

WM_SHARED void wm_control_note(wm_control *c, int stage, const wm_flux *flux)
{
    const int place = c->started ? stage : WM_STAGES - 1;
    c->d_monomer[place] = flux->d_monomer;
    c->d_number[place] = flux->d_number;
    c->next.monomer = flux->monomer;
    c->next.number = flux->number;
    c->next.mass = flux->mass;
}

WM_SHARED double wm_weighted_sum(const wm_weights *weights, const double *slopes)
{
    double sum = 0;
    WM_UNROLL
    for (int i = 0; i < WM_STAGES; i++)
        sum += i < weights->count ? weights->of[i] * slopes[i] : 0;
    return sum;
}

/* The change from the step's start to a sample's time. */
WM_SHARED wm_weights wm_control_sample_weights(const wm_integration *job, const wm_control *c, int sample)
{
    return c->started ? wm_dense_weights(WM_MIN((job->times[sample] - c->t) / c->h, 1.0), c->h)
                      : wm_stage_weights(0, 0);
}

/* Outputs are clipped at 0, and never the state. The larger of monomer and mass makes up for what that adds. */
WM_SHARED void wm_control_write_sample(const wm_integration *job, const wm_control *c, int sample)
{
    const wm_weights weights = wm_control_sample_weights(job, c, sample);
    const double freed = wm_weighted_sum(&weights, c->d_monomer);
    double monomer = fmax(c->now.monomer + freed, 0.0), mass = fmax(c->now.mass - freed, 0.0);
    if (fabs(monomer + mass - c->total) > 1e-12 * c->total) {
        if (monomer > mass)
            monomer = c->total - mass;
        else
            mass = c->total - monomer;
    }
    job->curves[sample] = monomer;
    job->curves[job->samples + sample] = fmax(c->now.number + wm_weighted_sum(&weights, c->d_number), 0.0);
    job->curves[2 * job->samples + sample] = mass;
}

/* A bound on the fastest rate in the system. Explicit steps are stable up to about 3.3 over this. */
WM_SHARED double wm_stiffness(const wm_kinetics *k, wm_moments at)
{
    return 4 * (k->k_plus * fabs(at.monomer) + k->k_off) + k->k_minus * k->lengths + 2 * k->k_plus * fabs(at.number);
}

WM_SHARED void wm_control_plan_step(const wm_integration *job, wm_control *c, double h)
{
    const double end = job->times[job->samples - 1];
    if (c->now.number != 0 || c->d_number[0] != 0)
        h = fmin(h, 3 / wm_stiffness(&job->kinetics, c->now));
    c->t_next = c->t + 1.01 * h >= end ? end : c->t + h;
    c->h = c->t_next - c->t;
    if (!(c->h > 0))
        c->done = c->diverged = true;
}

WM_SHARED double wm_share(double error, double scale)
{
    return error == 0 ? 0 : error / scale;
}

/* The step's error over what it may have, by the norms in which the answer's accuracy is promised. */
WM_SHARED double wm_control_error(const wm_integration *job, const wm_control *c, wm_chain_sums error)
{
    const wm_weights weights = wm_error_weights(c->h);
    const double monomer_error = fabs(wm_weighted_sum(&weights, c->d_monomer));
    if (!(monomer_error + error.mass + fabs(c->next.mass) <= DBL_MAX))
        return INFINITY;
    /* Until the half time is found, the monomer must be right beside its own start, however much mass there is. */
    const bool watched = c->half_time < 0 && c->first_monomer > 0;
    const double monomer = wm_share(monomer_error, watched ? fmax(c->first_monomer, c->now.monomer) : c->total);
    const double number = wm_share(error.growing, fmax(c->peak_number, c->next.number));
    const double mass = wm_share(error.mass, fmax(c->peak_mass, c->next.mass));
    return fmax(monomer, fmax(number, mass)) / (fmin(job->tolerance, 1e-3) / 20);
}

WM_SHARED double wm_control_half_time(const wm_control *c)
{
    double before = 0, after = 1;
    for (int i = 0; i < 52; i++) {
        const double theta = (before + after) / 2;
        const wm_weights weights = wm_dense_weights(theta, c->h);
        if (c->now.monomer + wm_weighted_sum(&weights, c->d_monomer) > c->first_monomer / 2)
            before = theta;
        else
            after = theta;
    }
    return c->t + after * c->h;
}

/* The first sample later than the step's end. */
WM_SHARED int wm_control_reach(const wm_integration *job, const wm_control *c)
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

/* Returns whether the step stands. If it does not, a shorter one is planned. */
WM_SHARED bool wm_control_judge(const wm_integration *job, wm_control *c, wm_step_measures measures)
{
    if (!c->started) {
        c->now = c->next;
        c->first_monomer = c->now.monomer;
        c->total = c->now.monomer + c->now.mass;
        c->half_time = -1;
        c->last_error = 1e-4;
        c->done = c->diverged = !(c->total + fabs(c->d_monomer[WM_STAGES - 1]) <= DBL_MAX);
        if (c->diverged)
            return false;
    } else {
        c->error = wm_control_error(job, c, measures.error);
        if (c->error > 1) {
            wm_control_plan_step(job, c, c->h * fmax(0.9 * pow(c->error, -0.2), 0.1));
            return false;
        }
        if (c->half_time < 0 && c->first_monomer > 0 && c->next.monomer <= c->first_monomer / 2)
            c->half_time = wm_control_half_time(c);
    }
    c->peak_number = fmax(c->peak_number, c->next.number);
    c->peak_mass = fmax(c->peak_mass, c->next.mass);
    if (job->kinetics.k_plus > 0 && c->peak_mass > 0)
        c->truncation = fmax(c->truncation, measures.edge_mass / c->peak_mass);
    c->reached = wm_control_reach(job, c);
    return true;
}

WM_SHARED void wm_control_commit(const wm_integration *job, wm_control *c)
{
    c->now = c->next;
    c->d_monomer[0] = c->d_monomer[WM_STAGES - 1];
    c->d_number[0] = c->d_number[WM_STAGES - 1];
    c->t = c->t_next;
    c->flip ^= 1;
    c->sampled = c->reached;
    c->steps += c->started;
    c->done = c->sampled == job->samples;

    double h = 0;
    if (c->started) {
        /* Gustafsson's controller: weighing the last error too stops the size from swinging. */
        const double error = fmax(c->error, 1e-10);
        h = c->h * fmin(0.9 * pow(error, -0.17) * pow(c->last_error, 0.04), 5.0);
        c->last_error = fmax(error, 1e-4);
    } else {
        const double pace = wm_stiffness(&job->kinetics, c->now) + wm_share(fabs(c->d_monomer[0]), c->total);
        h = 0.01 * fmin(1 / pace, job->times[job->samples - 1]);
    }
    c->started = true;
    if (!c->done)
        wm_control_plan_step(job, c, fmax(h, DBL_MIN));
}
