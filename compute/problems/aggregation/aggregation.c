/* Filament growth through time, with every length resolved: the fields, their checks, and the driver. */
#include "compute/core/problem.h"
#include "compute/problems/aggregation/constants.h"
#include "compute/problems/aggregation/control.h"
#include "compute/problems/aggregation/plots.h"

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
    {WM_FIELD(input, monomer, WM_REAL), WM_AT_LEAST(0), .unit = "M",
     .help = "free monomer at time 0, in place of the first concentration"},
    {WM_FIELD(input, max_length, WM_INTEGER), WM_RANGE(2, WM_MAX_LENGTHS),
     .help = "the largest length N; by default that of concentrations, which it pads with zeros"},
    WM_CONSTANT_FIELDS,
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
    {WM_FIELD(input, method, WM_TEXT), WM_PRESET(0), .choices = WM_CHOICES("auto", "explicit"),
     .planned_choices = WM_CHOICES("implicit"), .help = "the integrator; auto is explicit"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, times, WM_ARRAY), .ranks = WM_RANK(1), .unit = "s", .help = "the T times"},
    {WM_FIELD(output, mass, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(2), .unit = "M",
     .help = "monomer bound in filaments, 1 by T"},
    {WM_FIELD(output, monomer, WM_ARRAY), .ranks = WM_RANK(2), .unit = "M", .help = "free monomer, 1 by T"},
    {WM_FIELD(output, number, WM_ARRAY), .ranks = WM_RANK(2), .unit = "M", .help = "filaments, 1 by T"},
    {WM_FIELD(output, mean_length, WM_ARRAY), .ranks = WM_RANK(2), .help = "mass over number, or 0; 1 by T"},
    {WM_FIELD(output, half_time, WM_ARRAY), .ranks = WM_RANK(1), .unit = "s",
     .help = "when free monomer first falls to half its start, or -1"},
    {WM_FIELD(output, final, WM_ARRAY), .ranks = WM_RANK(2), .unit = "M",
     .help = "the distribution at the last time, 1 by N, unless keep is none"},
    {WM_FIELD(output, history, WM_ARRAY), .ranks = WM_RANK(3), .unit = "M",
     .help = "the distribution at each time, 1 by T by N, if keep is all"},
    {WM_FIELD(output, truncation, WM_ARRAY), .ranks = WM_RANK(1),
     .help = "the highest share of the mass ever in filaments longer than 0.9 N"},
    {WM_FIELD(output, truncated, WM_BOOLEAN),
     .help = "truncation exceeds tolerance: N is too small to trust the answer"},
    {WM_FIELD(output, steps, WM_INTEGER), .help = "time steps accepted"},
    {0},
};

static wm_status check_start(input *in, wm_error *err)
{
    const size_t given = in->concentrations.given ? in->concentrations.array.shape[0] : 0;
    if (given == 0 && (in->concentrations.given || !in->monomer.given))
        return wm_fail(err, WM_INVALID_INPUT, "concentrations", "%s",
                       in->concentrations.given ? "must not be empty" : "is required unless monomer is given");
    if (given > WM_MAX_LENGTHS)
        return wm_fail(err, WM_INVALID_INPUT, "concentrations", "may have at most %d values, not %zu", WM_MAX_LENGTHS,
                       given);
    if (!in->max_length.given && given < 2)
        return wm_fail(err, WM_INVALID_INPUT, "max_length", "is required when only the monomer is given");
    if (!in->max_length.given)
        in->max_length = wm_integer((int64_t)given);
    if ((size_t)in->max_length.integer < given)
        return wm_fail(err, WM_INVALID_INPUT, "max_length", "must be at least %zu, the length of concentrations",
                       given);
    if (!in->monomer.given)
        in->monomer = wm_real(wm_array_get(&in->concentrations.array, 0));
    return wm_constants_check(&in->constants, (size_t)in->max_length.integer, given ? &in->concentrations.array : NULL,
                              err);
}

static wm_status check_times(input *in, wm_error *err)
{
    if (!in->times.given)
        return in->t_end.given ? WM_OK : wm_fail(err, WM_INVALID_INPUT, "t_end", "is required unless times is given");
    if (in->t_end.given || in->samples.given)
        return wm_fail(err, WM_INVALID_INPUT, "times", "takes the place of t_end and samples; give one or the other");
    const double *times = in->times.array.data;
    const size_t count = in->times.array.shape[0];
    if (count < 1 || count > MAX_SAMPLES)
        return wm_fail(err, WM_INVALID_INPUT, "times", "must have from 1 to %d values, not %zu", MAX_SAMPLES, count);
    for (size_t i = 1; i < count; i++)
        if (times[i] < times[i - 1])
            return wm_fail(err, WM_INVALID_INPUT, "times", "must never fall, but value %zu is %.15g after %.15g", i + 1,
                           times[i], times[i - 1]);
    in->samples = wm_integer((int64_t)count);
    in->t_end = wm_real(times[count - 1]);
    return WM_OK;
}

static size_t kept_rows(const input *in)
{
    return in->keep.choice == KEEP_ALL ? (size_t)in->samples.integer : in->keep.choice == KEEP_FINAL;
}

static wm_status check(void *values, wm_cost *cost, wm_error *err)
{
    input *in = values;
    WM_TRY(check_start(in, err));
    WM_TRY(check_times(in, err));

    const wm_kinetics kinetics = wm_constants_kinetics(&in->constants, (size_t)in->max_length.integer);
    const double lengths = kinetics.lengths, samples = (double)in->samples.integer, kept = (double)kept_rows(in);
    const double stiff_steps = wm_stiffness(&kinetics, (wm_moments){.monomer = in->monomer.real}) * in->t_end.real / 3;
    cost->io_bytes = 8 * (lengths * (kept + 2) + 6 * samples);
    cost->work_bytes = 8 * lengths * (3 + WM_STAGES);
    cost->cpu_s = (50 + fmin(stiff_steps, 1e12)) * (lengths + 100) * 10e-9 + kept * lengths * 3e-9 + samples * 50e-9;
    return WM_OK;
}

static double *vector_output(wm_run *run, wm_value *value, size_t count, wm_error *err)
{
    return wm_run_output(run, value, (wm_array){WM_FLOAT64, 1, {count}, NULL}, err);
}

static wm_value row_value(double *data, size_t count)
{
    return wm_array_value((wm_array){WM_FLOAT64, 2, {1, count}, data});
}

static wm_status put_times(wm_run *run, const input *in, output *out, wm_integration *job, wm_error *err)
{
    const size_t count = (size_t)job->samples;
    double *times = vector_output(run, &out->times, count, err);
    if (!times)
        return WM_UNAVAILABLE;
    if (in->times.given) {
        memcpy(times, in->times.array.data, count * sizeof *times);
    } else {
        for (size_t i = 0; i < count; i++)
            times[i] = fmin((double)i * (in->t_end.real / (double)(count - 1)), in->t_end.real);
        times[count - 1] = in->t_end.real;
    }
    job->times = wm_run_put(run, times, count * sizeof *times, err);
    return job->times ? WM_OK : err->status;
}

static wm_status put_state(wm_run *run, const input *in, wm_integration *job, wm_error *err)
{
    const size_t lengths = (size_t)job->kinetics.lengths;
    double *start = wm_arena_zeros(&run->arena, lengths, sizeof *start, err);
    if (!start)
        return WM_UNAVAILABLE;
    if (in->concentrations.given)
        memcpy(start, in->concentrations.array.data, wm_array_bytes(&in->concentrations.array));
    start[0] = in->monomer.real;

    /* The odd cache line between vectors keeps the same element of each out of one cache set. */
    const size_t stride = WM_ROUND_UP(lengths, 64) + 8 * (size_t)(run->stream ? 0 : 1);
    job->states[0] = (double *)wm_run_put(run, start, lengths * sizeof *start, err);
    double *vectors = wm_run_alloc(run, (2 + WM_STAGES) * stride, sizeof *vectors, err);
    if (!job->states[0] || !vectors)
        return err->status;
    job->states[1] = vectors;
    job->states[2] = vectors + stride;
    for (size_t i = 0; i < WM_STAGES; i++)
        job->slopes[i] = vectors + (2 + i) * stride;
    return WM_OK;
}

static wm_status integrate(wm_run *run, const wm_integration *job, double t_end, wm_control *control, wm_error *err)
{
    const wm_integrator *ops = WM_OPS(run, wm_integrator_cpu, wm_integrator_cuda);
    void *work = NULL;
    WM_TRY(ops->open(run, job, &work, err));
    for (wm_pacer pacer = wm_pacer_start(ops->least_slice); !control->done; wm_pacer_next(&pacer)) {
        WM_TRY(ops->advance(run, work, control, pacer.size, err));
        if (control->diverged)
            return wm_fail(err, WM_DIVERGED, NULL, "set 0 overflowed float64 at time %.6g; rescale its units",
                           control->t);
        const wm_progress progress = {
            wm_share(control->t, t_end),
            {{"time", control->t}, {"steps", (double)control->steps}, {"mass", control->now.mass}}};
        WM_TRY(wm_run_report(run, progress, err));
    }
    return WM_OK;
}

static wm_status write_summary(wm_run *run, const input *in, const wm_control *control, double *curves, output *out,
                               wm_error *err)
{
    const size_t samples = (size_t)in->samples.integer;
    double *number = curves + samples, *mass = number + samples, *mean_length = mass + samples;
    for (size_t i = 0; i < samples; i++)
        mean_length[i] = number[i] > 0 ? mass[i] / number[i] : 0;
    out->monomer = row_value(curves, samples);
    out->number = row_value(number, samples);
    out->mass = row_value(mass, samples);
    out->mean_length = row_value(mean_length, samples);

    double *half_time = vector_output(run, &out->half_time, 1, err);
    double *truncation = vector_output(run, &out->truncation, 1, err);
    if (!half_time || !truncation)
        return WM_UNAVAILABLE;
    *half_time = control->half_time;
    *truncation = control->truncation;
    out->truncated = wm_boolean(control->truncation > in->tolerance.real);
    out->steps = wm_integer(control->steps);
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    output *out = results;
    const size_t lengths = (size_t)in->max_length.integer, samples = (size_t)in->samples.integer, kept = kept_rows(in);
    wm_integration job = {.kinetics = wm_constants_kinetics(&in->constants, lengths),
                          .tolerance = in->tolerance.real,
                          .samples = (int)samples,
                          .first_kept = (int)(samples - kept)};
    WM_TRY(put_times(run, in, out, &job, err));
    WM_TRY(put_state(run, in, &job, err));

    const size_t curve_bytes = 3 * samples * sizeof(double), kept_bytes = kept * lengths * sizeof(double);
    double *curves = wm_arena_alloc(&run->arena, 4 * samples, sizeof *curves, err);
    double *rows = wm_arena_alloc(&run->arena, kept_bytes, 1, err);
    if (!curves || !rows)
        return WM_UNAVAILABLE;
    job.curves = wm_run_mirror(run, curves, curve_bytes, err);
    job.distributions = wm_run_mirror(run, rows, kept_bytes, err);
    if (!job.curves || !job.distributions)
        return err->status;

    wm_control control = {0};
    WM_TRY(integrate(run, &job, in->t_end.real, &control, err));
    WM_TRY(wm_run_fetch(run, curves, job.curves, curve_bytes, err));
    WM_TRY(wm_run_fetch(run, rows, job.distributions, kept_bytes, err));
    if (kept > 0)
        out->final = row_value(rows + (kept - 1) * lengths, lengths);
    if (in->keep.choice == KEEP_ALL)
        out->history = wm_array_value((wm_array){WM_FLOAT64, 3, {1, samples, lengths}, rows});
    return write_summary(run, in, &control, curves, out, err);
}

const wm_problem wm_aggregation = {
    .name = "aggregation",
    .summary = "Filament growth through time (amyloid, actin, linear polymers), with every length resolved",
    .example = "{\"monomer\": 1e-5, \"max_length\": 200, \"k_n\": 0.5, \"k_plus\": 1000, \"k_minus\": 2e-5, "
               "\"t_end\": 3000, \"samples\": 11}",
    .inputs = inputs,
    .outputs = outputs,
    .check = check,
    .solve = solve,
    .picture = wm_aggregation_picture,
};
