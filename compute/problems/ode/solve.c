/* The driver: all the sets at once, or for a summary a batch at a time. */
#include "compute/core/times.h"
#include "compute/integrator/ensemble.h"
#include "compute/problems/ode/ode.h"
#include "compute/problems/ode/summary.h"

typedef struct {
    const wm_ode_input *in;
    const wm_ode_product *product;
    wm_ensemble ensemble;
    wm_summary *summary; /* may be NULL */
    wm_value drawn;
    wm_ode_failure *failures; /* on the host, once any set has failed */
} solver;

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    solver *s = context;
    wm_ode_job *job = &s->ensemble.job;
    const wm_ode_layout *at = &s->product->plan.layout;
    wm_ensemble_list_state(&s->ensemble, pass);
    if (s->summary) {
        wm_summary_list_state(s->summary, pass);
        job->values = wm_summary_next_rows(s->summary);
    }
    const size_t begun = s->ensemble.counters.next_set, row_bytes = (size_t)at->outputs * sizeof(double);
    if (job->values)
        wm_state_memory(pass, job->values, (begun - job->first_set) * (size_t)job->samples * row_bytes);
    wm_state_memory(pass, job->final, begun * row_bytes);
    for (size_t i = 0; i < (size_t)at->drawn_values; i++)
        wm_state_memory(pass, job->drawn + i * job->sets, begun * sizeof(double));
    return WM_OK;
}

static wm_status put_inputs(wm_run *run, solver *s, wm_ode_output *out, wm_error *err)
{
    const wm_ode_input *in = s->in;
    wm_ode_job *job = &s->ensemble.job;
    const size_t samples = (size_t)in->samples.integer;
    double *times = wm_run_output(run, &out->times, (wm_array){WM_FLOAT64, 1, {samples}}, err);
    if (!times)
        return WM_UNAVAILABLE;
    wm_times_fill(times, samples, &in->times, job->t_start, job->t_end);
    job->samples = in->keep.choice == WM_ODE_KEEP_FINAL ? 1 : (int)samples;
    if (!(job->times = wm_run_put(run, times + samples - job->samples, (size_t)job->samples * sizeof *times, err)))
        return err->status;

    const wm_texts names = s->product->columns;
    const double **columns;
    WM_TRY_ALLOC(&run->arena, columns, names.count, err);
    for (size_t i = 0; i < names.count; i++)
        if (!(columns[i] = wm_run_input(run, &wm_table_column(&in->parameters.table, names.items[i])->numbers, err)))
            return err->status;
    job->columns = names.count ? wm_run_put(run, columns, names.count * sizeof *columns, err) : columns;
    return job->columns ? WM_OK : err->status;
}

static wm_status make_outputs(wm_run *run, solver *s, wm_ode_output *out, wm_error *err)
{
    wm_ode_job *job = &s->ensemble.job;
    const wm_ode_layout *at = &s->product->plan.layout;
    const size_t sets = job->sets, samples = (size_t)job->samples, width = (size_t)at->outputs;
    if (!(job->final = wm_run_result(run, &out->final, (wm_array){WM_FLOAT64, 2, {sets, width}}, err)))
        return err->status;
    out->final.main = s->in->keep.choice != WM_ODE_KEEP_ALL;
    if (at->drawn_values &&
        !(job->drawn = wm_run_result(run, &s->drawn, (wm_array){WM_FLOAT64, 2, {(size_t)at->drawn_values, sets}}, err)))
        return err->status;
    if (s->in->keep.choice == WM_ODE_KEEP_SUMMARY)
        return wm_summary_open(run, &s->summary, sets, samples * width, err);
    if (s->in->keep.choice == WM_ODE_KEEP_ALL &&
        !(job->values = wm_run_result(run, &out->values, (wm_array){WM_FLOAT64, 3, {sets, samples, width}}, err)))
        return err->status;
    return WM_OK;
}

/* Brings those of the sets from `first` to `end` to the host. */
static wm_status fetch_failures(wm_run *run, solver *s, size_t first, size_t end, wm_error *err)
{
    const wm_ode_job *job = &s->ensemble.job;
    wm_host_room room = {0};
    if (!s->failures &&
        !(s->failures = wm_run_host_mirror(run, &room, job->failures, job->sets * sizeof *s->failures, err)))
        return WM_UNAVAILABLE;
    return wm_run_copy_out(run, s->failures + first, job->failures + first, (end - first) * sizeof *s->failures, err);
}

static wm_status refuse_failure(wm_run *run, solver *s, wm_error *err)
{
    const size_t set = s->ensemble.counters.first_failed, sets = s->ensemble.job.sets;
    char words[400];
    WM_TRY(fetch_failures(run, s, set, set + 1, err));
    wm_ode_describe_set(s->in, set, s->failures[set], words, sizeof words);
    if (s->ensemble.job.stops_at_failure)
        return wm_fail(err, WM_DIVERGED, NULL, "%s%s", words,
                       sets > 1 ? "; on_failure=skip would leave out such sets" : "");
    return wm_fail(err, WM_DIVERGED, NULL, "%s%s", sets > 1 ? "every set failed; " : "", words);
}

static wm_status integrate(wm_run *run, solver *s, wm_error *err)
{
    wm_ensemble *ensemble = &s->ensemble;
    wm_ode_job *job = &ensemble->job;
    const wm_state state = {list_state, s};
    const size_t batch = wm_ode_batch_of(s->in);
    WM_TRY(wm_ensemble_open(run, ensemble, batch, err));
    wm_ensemble_begin_batch(ensemble, batch);
    WM_TRY(wm_run_restore(run, &state, err));
    for (;; wm_ensemble_begin_batch(ensemble, WM_MIN(job->end_set + batch, job->sets))) {
        job->values = s->summary ? wm_summary_next_rows(s->summary) : job->values;
        while (!wm_ensemble_is_done(ensemble)) {
            WM_TRY(wm_ensemble_advance(run, ensemble, err));
            const double finished = (double)ensemble->counters.finished;
            const wm_progress progress = {(finished + ensemble->begun_share) / (double)job->sets, {{"sets", finished}}};
            WM_TRY(wm_run_checkpoint(run, &state, progress, err));
        }
        if (ensemble->counters.failed > 0 && (job->stops_at_failure || ensemble->counters.failed == job->sets))
            return refuse_failure(run, s, err);
        if (s->summary && ensemble->counters.failed > 0)
            WM_TRY(fetch_failures(run, s, job->first_set, job->end_set, err));
        if (s->summary)
            WM_TRY(wm_summary_add(run, s->summary, job->end_set - job->first_set,
                                  s->failures ? s->failures + job->first_set : NULL, err));
        if (job->end_set == job->sets)
            return WM_OK;
    }
}

static wm_status warn(wm_run *run, solver *s, wm_error *err)
{
    const wm_ode_counters *counters = &s->ensemble.counters;
    const wm_ode_layout *at = &s->product->plan.layout;
    if (s->in->sets.given && s->in->sets.integer > 1 && at->draws == 0 && at->columns == 0)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "sets",
                           "are all the same, since the model draws nothing; draw a value, as in k = uniform(1, 2), or "
                           "give parameters"));
    if (counters->failed == 0)
        return WM_OK;
    char words[400];
    wm_ode_describe_set(s->in, counters->first_failed, s->failures[counters->first_failed], words, sizeof words);
    return wm_run_warn(run, err, WM_WARN_SETS_FAILED, "on_failure", "%llu of %llu sets were left out; the first, %s",
                       counters->failed, s->ensemble.job.sets, words);
}

wm_status wm_ode_solve(wm_run *run, const void *input, void *output, wm_error *err)
{
    const wm_ode_input *in = input;
    wm_ode_output *out = output;
    const wm_ode_product *product = in->compiled.product;
    const wm_ode_job job = {.t_start = in->t_start.real,
                            .t_end = in->t_end.real,
                            .tolerance = in->tolerance.real,
                            .step_limit = INFINITY,
                            .stops_at_failure = in->on_failure.choice == WM_ODE_FAIL,
                            .sets = (size_t)in->sets.integer};
    solver s = {in, product, {&product->plan, job, (uint64_t)in->seed.integer}};
    WM_TRY(put_inputs(run, &s, out, err));
    WM_TRY(make_outputs(run, &s, out, err));
    WM_TRY(integrate(run, &s, err));
    if (s.ensemble.counters.failed > 0)
        WM_TRY(fetch_failures(run, &s, 0, job.sets, err));
    if (s.summary)
        WM_TRY(wm_summary_finish(run, s.summary, (size_t)in->samples.integer, &out->mean, &out->quantiles, err));
    out->steps = wm_integer((int64_t)s.ensemble.counters.steps);
    WM_TRY(warn(run, &s, err));
    return wm_ode_finish_outputs(run, in, s.failures, &s.drawn, out, err);
}
