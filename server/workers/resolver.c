#include "server/workers/resolver.h"

#include "server/queue/chains.h"
#include "server/queue/memory_budget.h"
#include "server/references.h"
#include "server/threads.h"

/* A node that has no workers takes a job only if none that has is doing so: what a node fetches, it keeps for its own
 * jobs.
 */
static const double WORKERS_FIRST_S = 1;

static wm_status appraise(wm_references *refs, const wm_row *row, const wm_memory_budget *budget, wm_record *input,
                          wm_appraisal *appraisal, wm_error *err)
{
    WM_TRY(wm_references_reopen(refs, row, NULL, err));
    WM_TRY(wm_references_find(refs, err));
    *appraisal = (wm_appraisal){input, .pinned_bytes = refs->pinned_bytes};
    WM_TRY(wm_references_accept(refs, false, input, &appraisal->cost, err));
    wm_references_adjust_cost(refs, budget->queue, input, (double)row->payload.bytes, budget->held_bytes,
                              &appraisal->cost);
    return WM_OK;
}

static wm_status check(wm_resolver *r, const wm_row *row, wm_error *err)
{
    wm_memory_budget budget;
    wm_memory_budget_open(&budget, r->queue, r->settings->max_memory_bytes);
    wm_arena arena = {.meter = &budget.meter};
    wm_references refs = {r->store, row->info.owner, &r->stop, &arena};
    wm_record input;
    wm_appraisal appraisal;
    wm_error verdict;
    const wm_status outcome = appraise(&refs, row, &budget, &input, &appraisal, &verdict);
    const wm_error *why = outcome == WM_UNAVAILABLE && budget.refused ? &budget.refusal : &verdict;
    const wm_status status = r->stop != WM_OK
                                 ? WM_UNAVAILABLE
                                 : wm_chains_resolve(r->queue, row, outcome == WM_OK ? &appraisal : NULL, why, err);
    wm_arena_free(&arena);
    wm_memory_budget_release(&budget);
    return status;
}

/* Unless it returns WM_OK, the job is due again after a while. */
static wm_status attend_to(wm_resolver *r, const char *id, wm_error *err)
{
    wm_arena arena = {0};
    wm_row row;
    wm_status status = wm_store_find(r->store, id, &row, &arena, err);
    if (status == WM_NOT_FOUND)
        status = WM_OK;
    else if (status == WM_OK && row.input_form == WM_INPUT_AWAITED && !wm_job_ended(row.info.status))
        status = wm_problem_find(row.info.problem) ? check(r, &row, err) : WM_NOT_FOUND;
    wm_arena_free(&arena);
    return status;
}

static void *resolve(void *argument)
{
    wm_resolver *r = argument;
    const double overdue_s = r->settings->role == WM_ROLE_API ? WORKERS_FIRST_S : 0;
    do {
        wm_error err;
        for (wm_due due;
             r->stop == WM_OK && wm_store_take_due(r->store, overdue_s, &due, &err) == WM_OK && due.number;) {
            if (attend_to(r, due.job_id, &err) == WM_OK)
                (void)wm_store_settle_due(r->store, &due, &err);
            wm_store_trim_fetched(r->store, wm_queue_spare_bytes(r->queue));
        }
        wm_store_trim_fetched(r->store, wm_queue_spare_bytes(r->queue));
    } while (wm_chains_wait(r->queue));
    return NULL;
}

wm_status wm_resolver_start(wm_resolver *resolver, wm_error *err)
{
    WM_TRY(wm_thread_start(&resolver->thread, "wm-resolver", resolve, resolver, err));
    resolver->started = true;
    return WM_OK;
}

void wm_resolver_stop(wm_resolver *resolver)
{
    resolver->stop = WM_UNAVAILABLE;
    if (resolver->started)
        pthread_join(resolver->thread, NULL);
}
