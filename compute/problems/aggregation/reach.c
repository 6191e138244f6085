#include "compute/problems/aggregation/reach.h"

/* How long filaments grow before the monomer runs out. Seeds use it up exponentially, nuclei quadratically (Oosawa),
 * and filaments that multiply, by breaking or by secondary nucleation, amplify both. */
static double growing_time(const wm_kinetics *k, wm_moments start)
{
    const wm_speeds speeds = wm_speeds_at(k, start);
    const double by_seeds = 2 * k->k_plus * start.number, by_nuclei = sqrt(2 * k->k_plus * speeds.primary);
    const double multiplying = sqrt(speeds.grow * (wm_secondary_per_mass(k, start.monomer) + k->k_minus));
    const double alone = 1 / (by_seeds + by_nuclei / 2);
    if (multiplying == 0)
        return alone;
    const double ratio = by_nuclei / multiplying;
    const double first_share = ratio * ratio + by_seeds / multiplying + start.mass / (start.monomer + start.mass);
    return fmin(alone, log(4 + 4 / first_share) / multiplying);
}

int wm_guess_reach(const wm_sweep *job, const wm_set *set, double t_end)
{
    /* A tail is negligible after it has fallen by e to this power. */
    const double tail = 25;
    const wm_kinetics *k = &set->kinetics;
    const wm_moments start = {set->monomer, job->start_number, job->start_mass};
    double reach = WM_MAX(job->occupied.front, wm_secondary_length(k));
    if (start.number == 0 && wm_speeds_at(k, start).primary == 0)
        return (int)reach;

    /* A filament breaks more often the longer it is, so few get far. */
    const double speed = 2 * k->k_plus * start.monomer;
    double growth = speed > 0 ? speed * fmin(growing_time(k, start), t_end) : 0;
    if (k->k_minus > 0)
        growth = fmin(growth, sqrt(2 * tail * speed / k->k_minus));
    reach += growth + sqrt(2 * tail * growth);

    /* Gains and losses in balance spread the lengths by diffusion, until they are exponential. */
    if (k->k_plus > 0 && k->k_off > 0) {
        const double lifetime = fmin(t_end, 1 / (k->k_minus * reach));
        reach += fmin(sqrt(2 * tail * 4 * k->k_off * lifetime), tail * reach);
    }

    /* The mean length by Smoluchowski's equation, or where breaking balances it. The window is twice the longest. */
    if (k->k_join > 0) {
        const double joining = k->k_join * (start.monomer + start.mass);
        reach = 2 * (reach + tail * fmin(joining * t_end, sqrt(joining / k->k_minus)));
    }
    return (int)fmin(reach, k->lengths);
}
