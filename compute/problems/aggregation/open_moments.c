#include "compute/problems/aggregation/open_moments.h"

#include "compute/problems/aggregation/moment_steps.h"
#include "compute/problems/aggregation/reach.h"

enum { MOST_ATTEMPTS = 2000 };

/* Filaments that stay shorter are resolved in about the time that the shortcut takes. */
enum { LEAST_REACH = 1000 };

/* A bin costs about as much as so many resolved lengths. No third pass is taken that would cost more than those. */
enum { LENGTHS_PER_BIN = 50 };

/* The bins of each pass. The ratios are uneven so that two passes share few edges, and so few errors. */
static const double WIDENINGS[] = {1.9, 0.9, 0.43, 0.2, 0.1};

/* A pass's steps are at most this share of the last one's, which leaves about an eighth of their error. Steps are
 * judged by the number and the mass alone, so two passes might otherwise agree by making the same error in the head. */
static const double SHORTENING = 2.0 / 3;

/* The share of the tolerance by which two passes may differ. */
static const double AGREEMENT = 0.3;

/* Where each step of a pass ended. */
typedef struct {
    int count;
    double times[MOST_ATTEMPTS + 1];
    wm_moments at[MOST_ATTEMPTS + 1];
} trail;

typedef enum { FAILED, DIFFERS, AGREES } outcome;

/* Without seeds, filaments that lose monomers faster than they gain them stay short. */
bool wm_open_moments_apply(const wm_sweep *job, const wm_set *set, double t_end)
{
    const wm_kinetics *k = &set->kinetics;
    const bool may_be_long = k->k_plus * set->monomer > k->k_off || job->start_number > 0;
    return k->k_off > 0 && (job->unbounded || k->k_join == 0) && may_be_long &&
           wm_guess_reach(job, set, t_end) >= LEAST_REACH;
}

/* By the norms in which the answer's accuracy is promised. Until the half time, the monomer is also held to its own
 * start, as it is in each step. */
static bool agree(const wm_sweep *job, const wm_control *c, wm_moments a, wm_moments b, wm_moments *peak)
{
    const double allowed = AGREEMENT * job->tolerance;
    peak->number = fmax(peak->number, a.number);
    peak->mass = fmax(peak->mass, a.mass);
    const bool is_early = c->set.monomer > 0 && (c->half_time < 0 || c->half_time > c->t);
    const double monomer = is_early ? fmax(fmax(c->set.monomer, a.monomer), 1e-12 / allowed * c->total) : c->total;
    return fabs(a.number - b.number) <= allowed * peak->number && fabs(a.mass - b.mass) <= allowed * peak->mass &&
           fabs(a.monomer - b.monomer) <= allowed * monomer;
}

/* Whether the step that stands agrees with the samples that the last pass wrote. */
static bool samples_agree(const wm_sweep *job, const wm_control *c, wm_moments peak)
{
    bool agrees = true;
    for (int sample = c->sampled; agrees && sample < c->reached; sample++) {
        const size_t place = (size_t)c->set.index * (size_t)job->samples + (size_t)sample;
        const wm_moments written = {job->monomer[place], job->number[place], job->mass[place]};
        agrees = agree(job, c, wm_control_sample(job, c, sample), written, &peak);
    }
    return agrees;
}

/* Solves the set once, and compares it with the pass `before`, which is empty for the first. */
static outcome take_pass(const wm_run *run, wm_moment_steps *s, const trail *before, trail *own)
{
    const wm_control *c = &s->control;
    wm_moments peak = {0};
    bool agrees = before->count > 0;
    own->count = 0;
    for (int next = 0; c->phase != WM_FINISHED;) {
        own->times[own->count] = c->t_next;
        own->at[own->count++] = c->next;
        agrees = agrees && samples_agree(s->job, c, peak);
        for (; next < before->count && before->times[next] <= c->t_next; next++)
            agrees = agrees && agree(s->job, c, wm_control_moments_at(c, before->times[next]), before->at[next], &peak);
        const double longest =
            next < before->count ? SHORTENING * (before->times[next] - before->times[next - 1]) : INFINITY;
        if (wm_run_stopping(run) || !wm_moment_steps_advance(s, longest))
            return FAILED;
    }
    return agrees ? AGREES : DIFFERS;
}

int64_t wm_open_moments_solve(const wm_run *run, const wm_sweep *job, const wm_set *set)
{
    const int reach = wm_guess_reach(job, set, job->times[job->samples - 1]);
    wm_head head;
    wm_moment_steps s;
    trail trails[2];
    trails[1].count = 0;
    for (size_t pass = 0; pass < WM_COUNT(WIDENINGS); pass++) {
        /* Passes take turns at the two sides of joining's bracket, so their agreement covers that too. */
        const wm_joining_bound joining = pass % 2 == 0 ? WM_LONGER_STAYS : WM_JOINED_ARE_LOST;
        if (!wm_head_begin(&head, job, &set->kinetics, WIDENINGS[pass], joining) ||
            (pass >= 2 && head.count * LENGTHS_PER_BIN > reach) ||
            !wm_moment_steps_begin(&s, job, set, &head, MOST_ATTEMPTS))
            return -1;
        const outcome result = take_pass(run, &s, &trails[1 - pass % 2], &trails[pass % 2]);
        if (result != DIFFERS)
            return result == AGREES ? s.control.steps : -1;
    }
    return -1;
}
