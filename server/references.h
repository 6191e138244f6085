/* Following a request's hrefs into the store: when it is submitted, when what it awaited has ended, and when it runs.
 * Each function may wait for the store, and each error names its field. */
#pragma once

#include "api/input.h"
#include "server/queue/queue.h"
#include "server/store/sources.h"

typedef struct {
    const wm_reference *reference;
    wm_source source;
    wm_target target; /* once it is read */
} wm_followed;

/* The caller sets the first group of members, and zeroes the rest. It must not move. All that it holds is in the arena.
 */
typedef struct {
    wm_store *store;
    const char *owner;
    const _Atomic int *stop; /* may be NULL; as in wm_blob_source */
    wm_arena *arena;

    wm_input_request request;
    wm_followed *followed;
    size_t count;
    double pinned_bytes; /* of the sources, as they are stored */
} wm_references;

/* Reads the request that a job has stored. `contents` are as in wm_store_load, and the row must outlast the arena. */
wm_status wm_references_reopen(wm_references *refs, const wm_row *row, const char *contents, wm_error *err);

/* For a new job. If this fails, some may have been pinned. */
wm_status wm_references_pin(wm_references *refs, const char *job_id, wm_error *err);

/* Finds how the sources stand. It fails with WM_DEPENDENCY_FAILED if one has ended without a result; and else with
 * WM_NOT_READY, and what the job is waiting for, if one has not ended. */
wm_status wm_references_find(wm_references *refs, wm_error *err);

/* Reads what was found, and checks the input. `was_checked` is as in wm_input_read_file. */
wm_status wm_references_accept(wm_references *refs, bool was_checked, wm_record *input, wm_cost *cost, wm_error *err);

/* Makes that cost the one of a job that stores `request_bytes` in place of its input, and decodes it again, which takes
 * `decoding_bytes` of memory. What is on one of the queue's GPUs need not cross the bus. */
void wm_references_adjust_cost(const wm_references *refs, wm_queue *queue, const wm_record *input, double request_bytes,
                               double decoding_bytes, wm_cost *cost);

/* The key of an input array that lies in a source as it is; false for any other. */
bool wm_references_key(const wm_references *refs, const wm_array *array, wm_resident_key *key);

/* The key that it gives for a job's output. */
wm_resident_key wm_result_key(const char *job_id, const wm_blob *result, const char *output, size_t bytes);
