/* Filament growth through time, with every length resolved: the fields, their checks, and the outputs. */
#include "compute/core/times.h"
#include "compute/problems/aggregation/constants.h"
#include "compute/problems/aggregation/moment_pass.h"
#include "compute/problems/aggregation/plots.h"
#include "compute/problems/aggregation/rounds.h"
#include "compute/problems/aggregation/series.h"
#include "compute/run/problem.h"

#include <string.h>

enum { MAX_SAMPLES = 100000, DEFAULT_SAMPLES = 101 };
enum { KEEP_NONE, KEEP_FINAL, KEEP_ALL };

typedef struct {
    wm_constants constants;
    wm_value concentrations, monomer, max_length, t_end, samples, times, keep, tolerance, method;
} input;

typedef wm_aggregation_output output;

static const wm_field inputs[] = {
    {WM_FIELD(input, concentrations, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(1), WM_AT_LEAST(0), .unit = "M",
     .help = "the state at time 0: free monomer, then each length from 2; required unless monomer is given"},
    {WM_FIELD(input, monomer, WM_REAL), .flags = WM_LIST, WM_AT_LEAST(0), .unit = "M",
     .help = "free monomer at time 0, in place of the first concentration; a list here, or in any rate constant, is a "
             "sweep"},
    {WM_FIELD(input, max_length, WM_INTEGER), WM_RANGE(2, WM_MAX_LENGTHS),
     .help = "a length N past which no filament grows; left out, N grows as the filaments do"},
    WM_CONSTANT_FIELDS(WM_LIST),
    {WM_FIELD(input, t_end, WM_REAL), WM_ABOVE(0), .unit = "s",
     .help = "the last time; required unless times is given"},
    {WM_FIELD(input, samples, WM_INTEGER), WM_PRESET(DEFAULT_SAMPLES), WM_RANGE(2, MAX_SAMPLES),
     .help = "how many evenly spaced times, from 0 to t_end"},
    {WM_FIELD(input, times, WM_ARRAY), .ranks = WM_RANK(1), WM_AT_LEAST(0), .unit = "s",
     .help = "times that never fall, in place of t_end and samples"},
    {WM_FIELD(input, keep, WM_TEXT), WM_PRESET(KEEP_FINAL), .choices = WM_CHOICES("none", "final", "all"),
     .help = "which whole distributions to return"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_PRESET(1e-4), WM_RANGE(1e-8, 1e-2),
     .help = "relative error of the answer, not of one step"},
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(WM_AUTOMATIC), .choices = WM_CHOICES("auto", "explicit", "implicit"),
     .help = "changes the time taken, not the accuracy; auto turns implicit when the kinetics are stiff"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, times, WM_ARRAY), .ranks = WM_RANK(1), .unit = "s", .help = "the T times"},
    {WM_FIELD(output, mass, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .unit = "M",
     .help = "monomer bound in filaments, for S sets by T times"},
    {WM_FIELD(output, monomer, WM_ARRAY), .ranks = WM_RANK(2), .unit = "M", .help = "free monomer, S by T"},
    {WM_FIELD(output, number, WM_ARRAY), .ranks = WM_RANK(2), .unit = "M", .help = "filaments, S by T"},
    {WM_FIELD(output, mean_length, WM_ARRAY), .ranks = WM_RANK(2), .help = "mass over number, or 0; S by T"},
    {WM_FIELD(output, half_time, WM_ARRAY), .ranks = WM_RANK(1), .unit = "s",
     .help = "for each set, when free monomer first falls to half its start, or -1"},
    {WM_FIELD(output, final, WM_ARRAY), .ranks = WM_RANK(2), .unit = "M",
     .help = "the distribution at the last time, S by N, unless keep is none"},
    {WM_FIELD(output, history, WM_ARRAY), .ranks = WM_RANK(3), .unit = "M",
     .help = "the distribution at each time, S by T by N, if keep is all"},
    {WM_FIELD(output, truncation, WM_ARRAY), .ranks = WM_RANK(1),
     .help = "for each set, the highest share of the mass ever in filaments longer than 0.9 N, or N / 2 with joining"},
    {WM_FIELD(output, truncated, WM_BOOLEAN),
     .help = "some truncation exceeds tolerance, so max_length has changed the answer; never without max_length"},
    {WM_FIELD(output, steps, WM_INTEGER), .help = "time steps accepted, over all sets"},
    {WM_FIELD(output, series, WM_TABLE), .columns = wm_series_columns,
     .help = "the curves with a row for each set and time, beside the constants that are swept"},
    {0},
};

/* Release 0.1.0 stored a `max_length` for a request that had none, so only `given` tells. */
static int largest_length(const input *in)
{
    return in->max_length.given ? (int)in->max_length.integer : WM_MAX_LENGTHS;
}

static int given_lengths(const input *in)
{
    return in->concentrations.given ? (int)in->concentrations.array.shape[0] : 0;
}

static wm_status check_start(input *in, wm_error *err)
{
    const size_t given = in->concentrations.given ? in->concentrations.array.shape[0] : 0;
    if (given == 0 && (in->concentrations.given || !in->monomer.given))
        return wm_fail(err, WM_INVALID_INPUT, "concentrations", "%s",
                       in->concentrations.given ? "must not be empty" : "is required unless monomer is given");
    if (given > WM_MAX_LENGTHS)
        return wm_fail(err, WM_INVALID_INPUT, "concentrations", "may have at most %d values, not %zu", WM_MAX_LENGTHS,
                       given);
    if ((size_t)largest_length(in) < given)
        return wm_fail(err, WM_INVALID_INPUT, "max_length", "must be at least %zu, the length of concentrations",
                       given);
    if (!in->monomer.given)
        in->monomer = wm_real(wm_array_get(&in->concentrations.array, 0));
    return wm_constants_check(&in->constants, (size_t)largest_length(in), given ? &in->concentrations.array : NULL,
                              err);
}

static size_t kept_rows(const input *in)
{
    return in->keep.choice == KEEP_ALL ? (size_t)in->samples.integer : in->keep.choice == KEEP_FINAL;
}

/* Fails unless every list has the same length. */
static wm_status count_sets(const input *in, size_t *sets, wm_error *err)
{
    const char *first = NULL;
    *sets = 1;
    for (const wm_field *field = inputs; field->name; field++) {
        const wm_value *value = wm_field_value(field, (void *)in);
        if (!(field->flags & WM_LIST) || value->kind != WM_ARRAY)
            continue;
        if (first && value->array.shape[0] != *sets)
            return wm_fail(err, WM_INVALID_INPUT, field->name,
                           "has %zu values, but %s has %zu; set k takes value k of every list", value->array.shape[0],
                           first, *sets);
        first = first ? first : field->name;
        *sets = value->array.shape[0];
    }
    return WM_OK;
}

static wm_set set_of(const input *in, size_t index)
{
    return (wm_set){wm_constants_kinetics(&in->constants, (size_t)largest_length(in), index),
                    wm_listed(&in->monomer, index), (int64_t)index};
}

/* With its start described, and no sets, times or outputs yet. */
static wm_sweep sweep_of(const input *in)
{
    wm_sweep job = {.lengths = largest_length(in),
                    .method = (wm_method_choice)in->method.choice,
                    .tolerance = in->tolerance.real,
                    .unbounded = !in->max_length.given,
                    .start = in->concentrations.given ? in->concentrations.array.data : NULL,
                    .samples = (int)in->samples.integer,
                    .first_kept = (int)in->samples.integer - (int)kept_rows(in)};
    wm_sweep_describe_start(&job, given_lengths(in));
    return job;
}

/* `run` is NULL before there is a job. The estimate is of no use if the run is stopping. */
static wm_estimate estimate_of(wm_run *run, const input *in, const wm_sweep *job, size_t sets)
{
    wm_estimate estimate = wm_estimate_begin(job, given_lengths(in), in->keep.choice == KEEP_ALL);
    for (size_t index = 0; index < sets && (!run || wm_sweep_yield(run, index, 1, &(wm_error){0}) == WM_OK); index++) {
        const wm_set set = set_of(in, index);
        wm_estimate_add_set(&estimate, job, &set, in->t_end.real);
    }
    return estimate;
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    input *in = values;
    size_t sets = 0;
    WM_TRY(check_start(in, err));
    WM_TRY(wm_times_check(&in->times, &in->t_end, &in->samples, MAX_SAMPLES, err));
    WM_TRY(count_sets(in, &sets, err));
    const wm_sweep job = sweep_of(in);
    const wm_estimate estimate = estimate_of(NULL, in, &job, sets);
    wm_estimate_finish(&estimate, cost);
    return WM_OK;
}

static const double *write_times(wm_run *run, const input *in, output *out, wm_error *err)
{
    const size_t count = (size_t)in->samples.integer;
    double *times = wm_run_output(run, &out->times, (wm_array){WM_FLOAT64, 1, {count}, NULL}, err);
    if (times)
        wm_times_fill(times, count, &in->times, 0, in->t_end.real);
    return times;
}

static wm_status write_curves(wm_run *run, const wm_sweep *job, size_t sets, output *out, wm_error *err)
{
    const size_t samples = (size_t)job->samples;
    out->monomer = wm_array_value((wm_array){WM_FLOAT64, 2, {sets, samples}, job->monomer});
    out->number = wm_array_value((wm_array){WM_FLOAT64, 2, {sets, samples}, job->number});
    out->mass = wm_array_value((wm_array){WM_FLOAT64, 2, {sets, samples}, job->mass});
    out->half_time = wm_array_value((wm_array){WM_FLOAT64, 1, {sets}, job->half_time});
    out->truncation = wm_array_value((wm_array){WM_FLOAT64, 1, {sets}, job->truncation});
    out->truncated = wm_boolean(false);
    for (size_t set = 0; set < sets; set++)
        out->truncated.boolean |= job->truncation[set] > job->tolerance;
    double *mean_length = wm_run_output(run, &out->mean_length, out->mass.array, err);
    for (size_t set = 0; mean_length && set < sets; set++) {
        for (size_t i = set * samples; i < (set + 1) * samples; i++)
            mean_length[i] = job->number[i] > 0 ? job->mass[i] / job->number[i] : 0;
        WM_TRY(wm_sweep_yield(run, set, samples, err));
    }
    return mean_length ? WM_OK : WM_UNAVAILABLE;
}

static wm_status write_distributions(wm_run *run, const input *in, const wm_sweep *job, size_t sets, output *out,
                                     wm_error *err)
{
    const size_t lengths = (size_t)job->lengths, samples = (size_t)job->samples;
    double *kept = job->distributions;
    const wm_array last = {WM_FLOAT64, 2, {sets, lengths}, kept};
    if (in->keep.choice == KEEP_FINAL)
        out->final = wm_array_value(last);
    if (in->keep.choice != KEEP_ALL)
        return WM_OK;
    out->history = wm_array_value((wm_array){WM_FLOAT64, 3, {sets, samples, lengths}, kept});
    double *final = wm_run_output(run, &out->final, last, err);
    for (size_t set = 0; final && set < sets; set++) {
        memcpy(final + set * lengths, kept + ((set + 1) * samples - 1) * lengths, lengths * sizeof *final);
        WM_TRY(wm_sweep_yield(run, set, lengths, err));
    }
    return final ? WM_OK : WM_UNAVAILABLE;
}

static wm_status warn_of_truncation(wm_run *run, const wm_sweep *job, size_t sets, wm_error *err)
{
    size_t worst = 0;
    for (size_t set = 1; set < sets; set++)
        worst = job->truncation[set] > job->truncation[worst] ? set : worst;
    if (job->truncation[worst] <= job->tolerance)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_TRUNCATED, "max_length",
                       "filaments cannot grow past %d, and up to %.3g%% of the mass of set %zu came near that; leave "
                       "max_length out, or raise it, to let them grow freely",
                       job->lengths, 100 * fmin(job->truncation[worst], 1), worst);
}

/* Every other process needs a filament to act on. A `k_n` of 0, or a start of zeros, is a control that was meant. */
static wm_status warn_of_no_filaments(wm_run *run, const input *in, wm_error *err)
{
    if (in->constants.k_n.given || given_lengths(in) > 1 || !in->constants.k_plus.given)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_NO_EFFECT, "k_plus",
                       "has no effect, since no filament ever forms; give k_n, or seeds in concentrations");
}

/* The request gave N, so one pass has room for every set. */
static wm_status integrate_to_n(wm_run *run, wm_sweep *job, const wm_outline *outline, wm_sweep_progress *progress,
                                wm_error *err)
{
    job->rows = outline->kept;
    job->slots = wm_sweep_slots(job->count, job->lengths, outline->joins);
    WM_TRY_ALLOC(&run->arena, job->distributions, outline->sets * job->rows * job->lengths, err);
    return wm_sweep_integrate(run, job, false, progress, err);
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    size_t count = 0;
    WM_TRY(count_sets(in, &count, err));
    wm_sweep_progress progress;
    WM_TRY(wm_sweep_begin(run, &progress, (int64_t)count, err));
    wm_set *sets = NULL;
    WM_TRY_ALLOC(&run->arena, sets, count, err);
    for (size_t index = 0; index < count; index++) {
        sets[index] = set_of(in, index);
        WM_TRY(wm_sweep_yield(run, index, 1, err));
    }
    wm_sweep job = sweep_of(in);
    job.sets = sets;
    job.count = (int64_t)count;
    if (!(job.times = write_times(run, in, out, err)))
        return WM_UNAVAILABLE;
    WM_TRY(wm_sweep_make_curves(run, &job, err));

    if (in->keep.choice == KEEP_NONE)
        WM_TRY(wm_sweep_solve_moments(run, &job, &progress, err));
    if (job.count > 0) {
        const wm_outline outline = estimate_of(run, in, &job, count).outline;
        WM_TRY(wm_run_check_stop(run, err));
        WM_TRY((job.unbounded ? wm_rounds_integrate : integrate_to_n)(run, &job, &outline, &progress, err));
    }
    out->steps = wm_integer(progress.steps);
    WM_TRY(write_curves(run, &job, count, out, err));
    WM_TRY(write_distributions(run, in, &job, count, out, err));
    WM_TRY(wm_series_write(run, &in->constants, &in->monomer, out, err));
    WM_TRY(warn_of_truncation(run, &job, count, err));
    WM_TRY(warn_of_no_filaments(run, in, err));
    return wm_constants_warn(run, &in->constants, err);
}

const wm_problem wm_aggregation = {
    .name = "aggregation",
    .summary = "Filament growth through time (amyloid, actin, linear polymers), with every length resolved",
    .example = "{\"monomer\": 1e-5, \"k_n\": 0.5, \"k_plus\": 1000, \"k_minus\": 2e-5, "
               "\"t_end\": 3000, \"samples\": 11}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = wm_aggregation_picture,
};
