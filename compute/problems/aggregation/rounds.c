/* A sweep with no N is solved in rounds, each with room for more lengths than the last. A set runs until it ends or its
 * window needs more room; it is then parked, and the next round goes on from there. The room never holds a filament
 * back, so on the CPU the bits are those of a request with the largest N. On a GPU the order of a sum depends on the
 * room, which depends on the request and on the server's limits, and never on what other jobs hold. */
#include "compute/problems/aggregation/rounds.h"

#include "compute/core/listing.h"
#include "compute/problems/aggregation/closed_moments.h"
#include "compute/problems/aggregation/control.h"
#include "compute/problems/aggregation/reach.h"

#include <string.h>

typedef struct {
    wm_run *run;
    wm_sweep *job; /* its count and controls are of the sets that have not finished */
    wm_outline outline;
    wm_sweep_progress *progress;
    wm_buffer rows; /* the job's distributions */
    int needed;     /* the least room that lets every unfinished set go on */
    int final_n;    /* the least N that serves the finished sets */
    bool in_round;
} rounds;

static wm_status fail_too_long(const rounds *r, const wm_set *set, wm_error *err)
{
    const bool curves_close = r->outline.kept > 0 && wm_closed_moments_apply(&set->kinetics, true);
    const char *advice =
        curves_close ? "set keep to none, which gives the curves at any length"
        : r->outline.kept > 0
            ? "try keep none for the curves alone, end earlier, or give max_length to stop their growth"
            : "end at an earlier time, or give max_length to stop their growth there";
    return wm_fail(err, WM_EXCEEDS_LIMIT, curves_close ? "keep" : NULL,
                   "the filaments of set %lld outgrow %d lengths, the most that can be followed; %s",
                   (long long)set->index, WM_MAX_LENGTHS, advice);
}

/* The highest mean length of a set whose curves are written, lowered by the errors that they may have. */
static double highest_mean_length(const wm_sweep *job, const wm_set *set)
{
    const size_t first = (size_t)set->index * (size_t)job->samples;
    double peak_number = job->start_number, highest = 0;
    for (size_t i = first; i < first + (size_t)job->samples; i++) {
        peak_number = fmax(peak_number, job->number[i]);
        highest = fmax(highest, wm_share(job->mass[i], job->number[i] + job->tolerance * peak_number));
    }
    return 0.95 * highest;
}

/* Some filament is at least as long as the mean, which closed moments give at once. Trying the set that should reach
 * furthest spares a hopeless job the minutes that it would take to find that out. */
static wm_status look_ahead(rounds *r, wm_error *err)
{
    const wm_sweep *job = r->job;
    const wm_set *furthest = NULL;
    int reach = wm_sweep_first_lengths(&r->outline);
    for (const wm_set *set = job->sets; r->outline.kept > 0 && set < job->sets + job->count; set++) {
        const int own = wm_guess_reach(job, set, job->times[job->samples - 1]);
        if (own > reach && wm_closed_moments_apply(&set->kinetics, true)) {
            furthest = set;
            reach = own;
        }
        WM_TRY(wm_sweep_yield(r->run, (size_t)(set - job->sets), 1, err));
    }
    if (!furthest || wm_closed_moments_solve(job, furthest) < 0)
        return WM_OK;
    const double mean_length = highest_mean_length(job, furthest);
    if (mean_length > WM_MAX_LENGTHS)
        return fail_too_long(r, furthest, err);
    r->needed = WM_MAX(r->needed, (int)mean_length);
    return WM_OK;
}

/* Lays the rows out at another length, in place: cut, or padded with zeros. */
static wm_status resize_rows(rounds *r, int lengths, wm_error *err)
{
    wm_sweep *job = r->job;
    const int rows = wm_sweep_rows(&r->outline, lengths);
    if (rows == 0)
        wm_run_free_buffer(r->run, &r->rows);
    const size_t count = (size_t)r->outline.sets * (size_t)rows, bytes = count * (size_t)lengths * sizeof(double);
    const size_t moved = r->rows.size > 0 && lengths != job->lengths ? count : 0;
    if (!wm_buffer_reserve(&r->rows, bytes - WM_MIN(bytes, r->rows.size)))
        return wm_fail_memory(err);
    double *data = (double *)r->rows.data;
    const size_t from = (size_t)job->lengths, to = (size_t)lengths;
    for (size_t i = 0; i < moved; i++) {
        WM_TRY(wm_sweep_yield(r->run, i, to, err));
        const size_t row = to > from ? count - 1 - i : i;
        memmove(data + row * to, data + row * from, WM_MIN(from, to) * sizeof *data);
        if (to > from)
            memset(data + row * to + from, 0, (to - from) * sizeof *data);
    }
    r->rows.size = bytes;
    job->distributions = data;
    job->rows = rows;
    job->lengths = lengths;
    return WM_OK;
}

static wm_status reserve(const rounds *r, int lengths, int slots, wm_error *err)
{
    wm_cost cost = {0};
    wm_sweep_memory(&r->outline, lengths, slots, &cost);
    return wm_run_reserve(r->run, &cost, err);
}

/* The refusal gives the next round's memory, which the user could take for all that the job would need. */
static wm_status add_lengths_to_refusal(const rounds *r, wm_error *err)
{
    wm_error_append(err, " (that is for %d lengths, and the filaments may grow longer)", r->needed);
    return WM_EXCEEDS_LIMIT;
}

/* Reserves the next round's memory, with room for `*lengths` if so much can ever be had. If not, it makes do with less
 * room, and then with fewer sets in progress. */
static wm_status reserve_round(rounds *r, int *lengths, wm_error *err)
{
    wm_sweep *job = r->job;
    int most_slots = wm_run_concurrency(r->run, INT32_MAX);
    for (;;) {
        job->slots = WM_MIN(wm_sweep_slots(job->count, *lengths, r->outline.joins), most_slots);
        const wm_status status = reserve(r, *lengths, job->slots, err);
        if (status != WM_EXCEEDS_LIMIT)
            return status;
        if (*lengths > r->needed)
            *lengths = r->needed + (*lengths - r->needed) / 2;
        else if (job->slots > 1)
            most_slots = job->slots / 2;
        else
            return add_lengths_to_refusal(r, err);
    }
}

/* At least doubling keeps the rounds few. The guess is trusted further where parked sets must start again. */
static int next_lengths(const rounds *r)
{
    const int guess = wm_sweep_guessed_lengths(&r->outline);
    const bool restarts = wm_sweep_rows(&r->outline, guess) == 0;
    const int lengths = restarts || guess < 4 * r->needed ? guess : 4 * r->needed;
    return WM_MIN(lengths >= r->needed + r->needed / 4 ? lengths : 2 * r->needed, WM_MAX_LENGTHS);
}

/* The room that the next round should have. */
static int wanted_lengths(const rounds *r, int present)
{
    return present < r->needed ? next_lengths(r) : present;
}

/* Readies each control for the device. Notes whether any goes on from a state in the rows. */
static wm_status ready_controls(rounds *r, bool *has_rows, wm_error *err)
{
    wm_sweep *job = r->job;
    for (int64_t place = 0; place < job->count; place++) {
        wm_control *c = &job->controls[place];
        const bool was_loaded = c->window.rows > 0;
        if (job->rows > 0 && was_loaded) {
            c->phase = WM_RESUMING;
            *has_rows = true;
        } else {
            const wm_set set = c->set;
            *c = (wm_control){0};
            wm_control_begin(job, c, &set);
        }
        c->place = place;
        WM_TRY(wm_sweep_yield(r->run, (size_t)place, 1, err));
    }
    return WM_OK;
}

/* The least N that the set's filaments never came near, so that a request which gave it would not be truncated. */
static int serving_n(const wm_control *c)
{
    const wm_kinetics *k = &c->set.kinetics;
    const int n = k->k_join > 0 ? 2 * c->longest : k->k_plus > 0 ? WM_CEIL_DIV(10 * c->longest, 9) : c->longest;
    return WM_MIN(n, WM_MAX_LENGTHS);
}

/* Leaves in the job the sets that are parked. */
static wm_status gather_parked(rounds *r, wm_error *err)
{
    wm_sweep *job = r->job;
    double done = (double)r->progress->finished;
    int64_t parked = 0;
    for (const wm_control *c = job->controls; c < job->controls + job->count; c++) {
        WM_TRY(wm_sweep_yield(r->run, (size_t)(c - job->controls), 1, err));
        if (wm_control_is_too_long(job, c))
            return fail_too_long(r, &c->set, err);
        if (c->phase == WM_FINISHED) {
            r->final_n = WM_MAX(r->final_n, serving_n(c));
            continue;
        }
        r->needed = WM_MAX(r->needed, c->next_window.top);
        done += wm_share(c->t, job->times[job->samples - 1]);
        memmove(&job->controls[parked++], c, sizeof *c);
    }
    job->count = parked;
    r->progress->shown.fraction = done / (double)r->progress->sets;
    return WM_OK;
}

/* The round's own memory goes when it ends, on either device. What comes next may ask for more memory than is free, and
 * the job then goes on from its last checkpoint, so this ends by offering one. */
static wm_status finish_round(rounds *r, bool has_rows, wm_error *err)
{
    const wm_run_mark mark = wm_run_take_mark(r->run);
    r->in_round = true;
    WM_TRY(wm_run_release(r->run, mark, wm_sweep_integrate(r->run, r->job, has_rows, r->progress, err), err));
    r->in_round = false;
    WM_TRY(gather_parked(r, err));
    return wm_run_checkpoint(r->run, r->progress->stage, r->progress->shown, err);
}

static wm_status integrate_round(rounds *r, int present_lengths, wm_error *err)
{
    int lengths = wanted_lengths(r, present_lengths);
    bool has_rows = r->outline.kept > 0 && r->progress->finished > 0;
    WM_TRY(reserve_round(r, &lengths, err));
    WM_TRY(resize_rows(r, lengths, err));
    WM_TRY(ready_controls(r, &has_rows, err));
    return finish_round(r, has_rows, err);
}

/* Takes the memory that a checkpoint needs. Between rounds it reserves that of the next, which the job may have been
 * waiting for. A round cannot change its size halfway, so where the limits are lower the job must begin again. */
static wm_status make_room_to_restore(rounds *r, wm_error *err)
{
    const wm_sweep *job = r->job;
    int lengths = wanted_lengths(r, job->lengths);
    const wm_status status = r->in_round ? reserve(r, job->lengths, job->slots, err)
                             : job->count > 0
                                 ? reserve_round(r, &lengths, err)
                                 : reserve(r, WM_MAX(job->lengths, r->outline.kept > 0 ? r->final_n : 0), 0, err);
    r->run->saved_is_unusable = status == WM_EXCEEDS_LIMIT;
    WM_TRY(status);
    return resize_rows(r, job->lengths, err);
}

/* Within a round, the results are on the device, and its pass lists them. */
static wm_status list_rounds(void *context, wm_state_pass *pass, wm_error *err)
{
    rounds *r = context;
    wm_sweep *job = r->job;
    WM_STATE_VALUE(pass, r->needed);
    WM_STATE_VALUE(pass, r->final_n);
    WM_STATE_VALUE(pass, r->in_round);
    WM_STATE_VALUE(pass, job->count);
    WM_STATE_VALUE(pass, job->lengths);
    WM_STATE_VALUE(pass, job->slots);
    wm_state_host(pass, job->controls, (size_t)job->count * sizeof *job->controls);
    if (pass->purpose == WM_STATE_RESTORE && pass->status == WM_OK)
        WM_TRY(make_room_to_restore(r, err));
    if (!r->in_round)
        wm_sweep_list_results(pass, job, r->progress->sets, wm_state_host);
    return WM_OK;
}

static wm_status integrate_first_round(rounds *r, wm_error *err)
{
    wm_sweep *job = r->job;
    WM_TRY(look_ahead(r, err));
    for (int64_t i = 0; i < job->count; i++) {
        job->controls[i] = (wm_control){.set = job->sets[i]};
        WM_TRY(wm_sweep_yield(r->run, (size_t)i, 1, err));
    }
    return integrate_round(r, wm_sweep_first_lengths(&r->outline), err);
}

static wm_status integrate_rounds(rounds *r, wm_error *err)
{
    wm_sweep *job = r->job;
    const bool is_fresh = !wm_run_is_resuming(r->run);
    WM_TRY_ALLOC(&r->run->arena, job->controls, job->count, err);
    WM_TRY(wm_sweep_open_stage(r->run, r->progress, (wm_state){list_rounds, r}, err));
    if (is_fresh)
        WM_TRY(integrate_first_round(r, err));
    else if (r->in_round)
        WM_TRY(finish_round(r, true, err));
    while (job->count > 0)
        WM_TRY(integrate_round(r, job->lengths, err));
    if (r->outline.kept == 0)
        return WM_OK;
    WM_TRY(reserve(r, r->final_n, 0, err));
    WM_TRY(resize_rows(r, r->final_n, err));
    job->distributions = wm_arena_adopt(&r->run->arena, &r->rows, err);
    return job->distributions ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_rounds_integrate(wm_run *run, wm_sweep *job, const wm_outline *outline, wm_sweep_progress *progress,
                              wm_error *err)
{
    rounds r = {run,
                job,
                *outline,
                progress,
                .rows.meter = &run->meter,
                .needed = outline->least_lengths,
                .final_n = outline->least_lengths};
    if (outline->kept == 0) /* a set whose moments were expected to close may have proved too hard for that */
        r.outline.open_sets = job->count;
    const wm_state *outer = progress->stage;
    const wm_status status = integrate_rounds(&r, err);
    progress->stage = outer;
    wm_run_free_buffer(run, &r.rows);
    return status;
}
