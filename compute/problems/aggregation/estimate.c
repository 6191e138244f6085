#include "compute/problems/aggregation/estimate.h"

#include "compute/problems/aggregation/closed_moments.h"
#include "compute/problems/aggregation/moment_steps.h"
#include "compute/problems/aggregation/open_moments.h"
#include "compute/problems/aggregation/reach.h"

static const double CLOSED_SET_S = 2e-5, OPEN_SET_S = 1.5e-3;

/* The most that a set in progress takes on any device. */
static double slot_bytes(int lengths, bool joins)
{
    return 8 * (double)wm_slot_layout_of(wm_gpu_tiling(lengths, true), lengths, joins).size + sizeof(wm_control);
}

/* Enough to fill a large GPU, within a bounded amount of memory. */
int wm_sweep_slots(int64_t sets, int lengths, bool joins)
{
    const double bytes = slot_bytes(lengths, joins);
    const double slots = fmax(fmin(0x1p27 / bytes, 2048), fmin(0x1p30 / bytes, 264));
    return (int)fmin(fmax(slots, 1), (double)sets);
}

/* Where no distribution is kept, rows to park in are worth only so much memory. Without them a set starts again. */
int wm_sweep_rows(const wm_outline *outline, int lengths)
{
    if (outline->kept > 0 || !outline->unbounded)
        return outline->kept;
    return outline->open_sets > 0 && 8.0 * (double)outline->sets * lengths <= 0x1p26;
}

static int64_t integrated_sets(const wm_outline *outline)
{
    return outline->kept > 0 ? outline->sets : outline->open_sets;
}

static double host_bytes(const wm_outline *o, int lengths)
{
    const bool integrates = integrated_sets(o) > 0;
    const double rows = wm_sweep_rows(o, lengths) + o->has_history;
    const double controls = o->unbounded ? (double)integrated_sets(o) * sizeof(wm_control) : 0;
    return controls + 8 * ((double)o->sets * (rows * lengths + 4.0 * o->samples + 40) + o->given + 2.0 * o->samples +
                           2.0 * (o->joins && integrates) * lengths);
}

void wm_sweep_memory(const wm_outline *outline, int lengths, int slots, wm_cost *cost)
{
    cost->host_bytes = cost->stored_bytes = host_bytes(outline, lengths);
    cost->device_bytes = slots * slot_bytes(lengths, outline->joins);
    if (outline->kept == 0)
        return;
    wm_outline curves_alone = *outline;
    curves_alone.kept = 0;
    curves_alone.has_history = false;
    cost->smaller =
        (wm_smaller_job){"keep",
                         outline->has_history ? "set keep to final or none, or ask for fewer times"
                                              : "set keep to none, which gives the curves alone",
                         host_bytes(&curves_alone, lengths), outline->open_sets > 0 ? cost->device_bytes : 0};
}

static wm_cost memory_at(const wm_outline *outline, int lengths)
{
    wm_cost cost = {0};
    wm_sweep_memory(outline, lengths, wm_sweep_slots(integrated_sets(outline), lengths, outline->joins), &cost);
    return cost;
}

static double bytes_at(const wm_outline *outline, int lengths)
{
    const wm_cost cost = memory_at(outline, lengths);
    return cost.host_bytes + cost.device_bytes;
}

/* With the margin that a window keeps, which a GPU rounds up. */
int wm_sweep_guessed_lengths(const wm_outline *outline)
{
    return WM_MAX(WM_MIN(outline->reach + outline->reach / 4 + 128, WM_MAX_LENGTHS), outline->least_lengths);
}

/* A job must not wait, or be refused, for the sake of a guess, so little is staked on it. */
int wm_sweep_first_lengths(const wm_outline *outline)
{
    const int least = outline->least_lengths;
    const double most_bytes = bytes_at(outline, least) + 0x1p22;
    int lengths = outline->unbounded ? wm_sweep_guessed_lengths(outline) : least;
    while (lengths > least && bytes_at(outline, lengths) > most_bytes)
        lengths = WM_MAX(lengths / 2, least);
    return lengths;
}

wm_estimate wm_estimate_begin(const wm_sweep *job, int given, bool has_history)
{
    return (wm_estimate){{.samples = job->samples,
                          .kept = job->samples - job->first_kept,
                          .given = given,
                          .has_history = has_history,
                          .unbounded = job->unbounded,
                          .least_lengths = job->unbounded ? given : job->lengths}};
}

static bool should_close(const wm_sweep *job, const wm_set *set, int given, double growth)
{
    const wm_kinetics *k = &set->kinetics;
    const bool monomer_may_rise = given > 0 && k->k_minus > 0;
    return wm_closed_moments_apply(k, job->unbounded) &&
           (job->unbounded || (!monomer_may_rise && wm_moments_are_clear_of_n(k, given, growth, 0)));
}

/* Seeds that shrink away can be too sharp a front for the coarse grid, and joining beside breaking can leave its
 * bracket too wide. */
static bool open_moments_should_serve(const wm_sweep *job, const wm_set *set, int given, double t_end)
{
    const wm_kinetics *k = &set->kinetics;
    const wm_speeds speeds = wm_speeds_at(k, (wm_moments){set->monomer});
    const bool seeds_shrink_away = (speeds.shrink - speeds.grow) * t_end > job->occupied.rear / 2.0;
    return wm_open_moments_apply(job, set, t_end) && !seeds_shrink_away && (k->k_join == 0 || k->k_minus == 0) &&
           (job->unbounded || wm_moments_are_clear_of_n(k, given, speeds.grow * t_end, t_end));
}

/* An implicit step costs about five explicit ones, and some hundreds of them suffice. */
static double integrating_s(const wm_sweep *job, const wm_set *set, double lengths, double t_end)
{
    const wm_kinetics *k = &set->kinetics;
    const double stiff_steps = wm_stiffness(k, (wm_moments){set->monomer}, (int)lengths) * t_end / 3;
    const double steps = 50 + fmin(stiff_steps, job->method == WM_EXPLICIT ? 1e12 : 1500);
    return steps * (lengths + 200) * (k->k_join > 0 ? 100e-9 : 5e-9);
}

void wm_estimate_add_set(wm_estimate *estimate, const wm_sweep *job, const wm_set *set, double t_end)
{
    wm_outline *o = &estimate->outline;
    const wm_kinetics *k = &set->kinetics;
    const double growth = 2 * k->k_plus * set->monomer * t_end;
    const int reach = job->unbounded ? wm_guess_reach(job, set, t_end) : k->lengths;
    const double lengths = k->k_join > 0 || job->unbounded ? reach : fmin(reach, o->given + 1.5 * growth + 50);
    const bool closes = should_close(job, set, o->given, growth);
    o->sets++;
    o->open_sets += !closes;
    o->joins |= k->k_join > 0;
    o->least_lengths = WM_MAX(o->least_lengths, wm_secondary_length(k));
    o->reach = closes && o->kept == 0 ? o->reach : WM_MAX(o->reach, reach);
    if (o->kept == 0 && (closes || open_moments_should_serve(job, set, o->given, t_end))) {
        estimate->moments_s += closes ? CLOSED_SET_S : OPEN_SET_S;
        return;
    }
    const double set_s = integrating_s(job, set, lengths, t_end);
    estimate->all_s += set_s;
    estimate->longest_s = fmax(estimate->longest_s, set_s);
}

/* A block takes about twice as long over a set as a CPU thread. The whole grid gives a block to each few thousand
 * lengths. */
static void estimate_parallel(const wm_estimate *e, int lengths, wm_cost *cost)
{
    const int slots = wm_sweep_slots(integrated_sets(&e->outline), lengths, e->outline.joins);
    const bool shares_threads = lengths / WM_ALL_THREADS_FROM_LENGTHS >= slots;
    const bool whole_grid = lengths / WM_WHOLE_GRID_FROM_LENGTHS >= slots;
    cost->cpu_speedup = shares_threads ? 8 : 4 * (e->all_s / e->longest_s - 1) + 1;
    cost->gpu =
        (wm_gpu_cost){.span_s = 2 * (whole_grid ? e->all_s * WM_WHOLE_GRID_FROM_LENGTHS / lengths : e->longest_s),
                      .work_s = e->all_s / (whole_grid ? 16 : 66),
                      .float64_share = 0.15,
                      .memory_share = whole_grid ? 0.7 : 0.3};
}

/* The memory is that of the first round, and the times are those of the size that the job should come to. */
void wm_estimate_finish(const wm_estimate *estimate, wm_cost *cost)
{
    const wm_outline *o = &estimate->outline;
    const int lengths = WM_MAX(o->reach, o->least_lengths);
    const double rows = o->kept + o->has_history;
    *cost = memory_at(o, wm_sweep_first_lengths(o));
    cost->cpu_s =
        estimate->all_s + estimate->moments_s + (double)o->sets * (rows * lengths * 3e-9 + o->samples * 50e-9);
    if (estimate->all_s == 0) {
        cost->gpu.fixed_s = cost->cpu_s;
        return;
    }
    estimate_parallel(estimate, lengths, cost);

    /* The rows cross the bus twice between rounds, and the rounds before the last add up to about as much again. */
    cost->gpu.fixed_s = estimate->moments_s + wm_cost_copy_s(3 * fmax(host_bytes(o, lengths) - cost->host_bytes, 0));
}
