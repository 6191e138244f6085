/* A worker claims a job, loads its input and any checkpoint, solves it, stores its result and finishes it. What the
 * outcome means for the job is the queue's to say. */
#include "server/workers/workers.h"

#include "compute/core/clock.h"
#include "server/log.h"
#include "server/queue/claim.h"
#include "server/threads.h"
#include "server/workers/resident_arrays.h"
#include "server/workers/resolver.h"

#include <stdlib.h>
#include <unistd.h>

static const double RETRY_S = 0.5;

typedef struct {
    const wm_settings *settings;
    wm_queue *queue;
    wm_store *store;
    wm_slot *slot;
    pthread_t thread;
} worker;

struct wm_workers {
    wm_resolver resolver;
    int started;
    worker all[];
};

/* False if the job was told to stop meanwhile. */
static bool pause_before_retry(const wm_claim *claim)
{
    for (const double until_s = wm_clock_s() + RETRY_S; *claim->stop == WM_OK && wm_clock_s() < until_s;)
        usleep(10000);
    return *claim->stop == WM_OK;
}

/* A result is held until the store has room for it, which spares the work of computing it again. */
static wm_status store_result(const worker *w, const wm_claim *claim, const wm_record *result, wm_outcome *outcome)
{
    const wm_blob_source source = {claim->row.info.id, "result", result, claim->stop};
    for (int tries = 0;; tries++) {
        const wm_status status =
            wm_store_write(w->store, source, &outcome->result, &outcome->result_contents, &outcome->error);
        if (status == WM_OK || *claim->stop != WM_OK)
            return status;
        if (tries == 0)
            wm_log("job %s waits to store its result: %s", claim->row.info.id, outcome->error.detail);
        if (!pause_before_retry(claim))
            return status;
    }
}

/* What an attempt holds. */
typedef struct {
    wm_loaded input;
    wm_resident_arrays residents;
    wm_run run;
} holdings;

/* A body that went to the store as it arrived has no name by which another job could ask for it. */
static bool may_be_named_again(const wm_references *refs)
{
    for (const wm_followed *each = refs->followed; each < refs->followed + refs->count; each++)
        if (each->source.href.is_result || wm_is_digest(each->source.href.source))
            return true;
    return false;
}

static wm_status load_input(const worker *w, const wm_claim *claim, holdings *held, wm_error *err)
{
    wm_loaded *input = &held->input;
    if (claim->row.input_form == WM_INPUT_WHOLE) {
        WM_TRY(wm_store_load(w->store, &claim->row, claim->input_contents, input, err));
        return wm_store_fetch_up_to(w->store, input, SIZE_MAX, err);
    }
    wm_references refs = {w->store, claim->row.info.owner, claim->stop, &input->arena};
    WM_TRY(wm_references_reopen(&refs, &claim->row, claim->input_contents, err));
    WM_TRY(wm_references_find(&refs, err));
    WM_TRY(wm_references_accept(&refs, true, &input->record, &(wm_cost){0}, err));
    if (!claim->stream || !may_be_named_again(&refs))
        return WM_OK;
    wm_parallel_allow(held->run.max_threads);
    const int threads = wm_run_threads_to_move(&held->run, wm_record_bytes(&input->record));
    return wm_resident_arrays_bring(&held->residents, &refs, &input->record, threads, err);
}

static wm_status attempt(const worker *w, const wm_claim *claim, holdings *held, wm_outcome *outcome)
{
    wm_error *err = &outcome->error;
    wm_run *run = &held->run;
    WM_TRY((wm_status)*claim->stop);
    if (!wm_store_maps_files(w->store) && claim->row.demand.kind != WM_NEEDS_LITTLE)
        wm_store_trim_fetched(w->store, wm_queue_spare_bytes(w->queue));
    WM_TRY(load_input(w, claim, held, err));
    if (claim->stream) {
        wm_slot_make_room(w->slot, 0);
        run->keeper = wm_resident_arrays_keeper(&held->residents);
    }
    WM_TRY(wm_slot_restore(w->slot, &claim->row, run, err));

    wm_record result;
    const wm_status status = wm_problem_solve(claim->problem, run, &held->input.record, &result, err);
    if (run->origin_s != 0) /* else it failed before the solver began */
        outcome->run_s = wm_run_elapsed_s(run);
    WM_TRY(status);
    WM_TRY(wm_slot_reserve_disk(w->slot, &result, err));
    return store_result(w, claim, &result, outcome);
}

static void *work(void *argument)
{
    const worker *w = argument;
    for (wm_claim claim; wm_slot_claim(w->slot, &claim);) {
        holdings held = {.input.stop = claim.stop,
                         .residents = {w->slot, claim.stream},
                         .run = {.stream = claim.stream,
                                 .simd = (wm_simd_level)w->settings->simd,
                                 .compiling = (wm_compiling)w->settings->compile,
                                 .max_threads = w->settings->threads,
                                 .hooks = wm_slot_hooks,
                                 .owner = w->slot}};
        wm_outcome outcome = {.run_s = claim.row.checkpoint.run_s};
        outcome.status = attempt(w, &claim, &held, &outcome);
        outcome.checkpoint_is_unusable = held.run.saved_is_unusable;
        wm_resident_arrays_release(&held.residents, claim.row.info.id,
                                   outcome.status == WM_OK ? &outcome.result : NULL);
        wm_arena_free(&held.run.arena);
        wm_loaded_release(&held.input);
        wm_slot_finish(w->slot, &outcome);
    }
    return NULL;
}

wm_status wm_workers_open(wm_workers **opened, const wm_settings *settings, wm_queue *queue, wm_store *store,
                          wm_error *err)
{
    int count = 0;
    while (wm_queue_slot(queue, count))
        count++;
    wm_workers *workers = *opened = calloc(1, sizeof *workers + (size_t)count * sizeof *workers->all);
    if (!workers)
        return wm_fail_memory(err);
    for (; workers->started < count; workers->started++) {
        worker *w = &workers->all[workers->started];
        *w = (worker){settings, queue, store, wm_queue_slot(queue, workers->started)};
        WM_TRY(wm_thread_start(&w->thread, wm_slot_thread_name(w->slot), work, w, err));
    }
    workers->resolver = (wm_resolver){settings, queue, store};
    return wm_resolver_start(&workers->resolver, err);
}

void wm_workers_close(wm_workers *workers)
{
    if (!workers)
        return;
    wm_resolver_stop(&workers->resolver);
    for (int i = 0; i < workers->started; i++)
        pthread_join(workers->all[i].thread, NULL);
    free(workers);
}
