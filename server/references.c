#include "server/references.h"

#include "compute/core/cache.h"
#include "server/store/hash.h"

#include <math.h>
#include <stdio.h>

static wm_status blame(const wm_reference *reference, wm_status status, wm_error *err)
{
    if (status != WM_NOT_FOUND && status != WM_INTERNAL)
        return status;
    const wm_error cause = *err;
    return wm_fail(err, status, reference->field.name, "%s", cause.detail);
}

static void release_loaded(void *loaded)
{
    wm_loaded_release(loaded);
}

static bool is_stopped(void *stop)
{
    return stop && *(const _Atomic int *)stop != WM_OK;
}

wm_status wm_references_reopen(wm_references *refs, const wm_row *row, const char *contents, wm_error *err)
{
    wm_loaded *loaded;
    wm_query query;
    wm_input_body body;
    WM_TRY_ALLOC(refs->arena, loaded, 1, err);
    *loaded = (wm_loaded){.stop = refs->stop};
    WM_TRY(wm_arena_defer(refs->arena, release_loaded, loaded, err));
    WM_TRY(wm_store_load(refs->store, row, contents, loaded, err));
    WM_TRY(wm_store_fetch_up_to(refs->store, loaded, SIZE_MAX, err));
    WM_TRY(wm_input_from_record(&loaded->record, &query, &body, refs->arena, err));
    body.interrupt = (wm_interrupt){is_stopped, (void *)refs->stop};
    return wm_input_read(&refs->request, wm_problem_find(row->info.problem), query, body, refs->arena, err);
}

wm_status wm_references_pin(wm_references *refs, const char *job_id, wm_error *err)
{
    for (const wm_reference *each = refs->request.references; each; each = each->next)
        WM_TRY(blame(each, wm_source_pin(refs->store, job_id, refs->owner, &each->href, err), err));
    return WM_OK;
}

/* A misspelt output need not wait to be found out. */
static wm_status check_can_come(const wm_followed *followed, wm_error *err)
{
    const wm_source *source = &followed->source;
    const char *field = followed->reference->field.name;
    if (wm_job_ended(source->status) && source->status != WM_JOB_SUCCEEDED)
        return wm_fail(err, WM_DEPENDENCY_FAILED, field, "is a result of job %s, which %s", source->href.source,
                       source->status == WM_JOB_FAILED ? "failed" : "was cancelled or deleted");
    const wm_problem *problem = wm_job_ended(source->status) ? NULL : wm_problem_find(source->problem);
    return problem ? blame(followed->reference, wm_href_check_output(&source->href, problem, err), err) : WM_OK;
}

wm_status wm_references_find(wm_references *refs, wm_error *err)
{
    const wm_followed *awaited = NULL;
    size_t count = 0;
    for (const wm_reference *each = refs->request.references; each; each = each->next)
        count++;
    WM_TRY_ALLOC(refs->arena, refs->followed, count + 1, err);
    for (const wm_reference *each = refs->request.references; each; each = each->next) {
        wm_followed *followed = &refs->followed[refs->count++];
        *followed = (wm_followed){each};
        WM_TRY(blame(each, wm_source_find(refs->store, refs->owner, &each->href, &followed->source, err), err));
        WM_TRY(check_can_come(followed, err));
        awaited = wm_job_ended(followed->source.status) ? awaited : followed;
        bool is_counted = false;
        for (const wm_followed *other = refs->followed; other < followed; other++)
            is_counted |= other->source.blob.hash == followed->source.blob.hash;
        refs->pinned_bytes += is_counted ? 0 : (double)followed->source.blob.bytes;
    }
    if (awaited)
        return wm_fail(err, WM_NOT_READY, NULL, "the result of job %s, as its %s", awaited->source.href.source,
                       awaited->reference->field.name);
    return WM_OK;
}

/* The keys of the stored arrays that were found to hold no NaN or infinity. A search reads all of an array, which takes
 * as long as a job that only sums it. */
static wm_cache finite_arrays = {.most_entries = 256, .most_bytes = SIZE_MAX, PTHREAD_MUTEX_INITIALIZER};

static wm_status search_once(const wm_references *refs, const wm_reference *reference, wm_error *err)
{
    wm_reading *reading = wm_input_find_array(&refs->request, reference);
    wm_resident_key key;
    if (!reading || reading->is_finite || (reference->field.flags & WM_MISSING) ||
        !wm_references_key(refs, &reading->value.array, &key))
        return WM_OK;
    const wm_array *array = &reading->value.array;
    const wm_span bytes = {(const char *)&key, sizeof key};
    wm_cached *known = wm_cache_hold(&finite_arrays, array->dtype, bytes);
    if (!known && wm_array_find_non_finite(array) < wm_array_count(array))
        return WM_OK; /* its field says where */
    if (!known) {
        if (!(known = wm_cached_new(array->dtype, NULL, err)))
            return WM_UNAVAILABLE;
        if ((known->key = (wm_span){wm_arena_text(&known->arena, bytes, err), bytes.size}).data)
            wm_cache_add(&finite_arrays, known);
    }
    wm_cached_release(known);
    reading->is_finite = true;
    return WM_OK;
}

wm_status wm_references_accept(wm_references *refs, bool was_checked, wm_record *input, wm_cost *cost, wm_error *err)
{
    for (wm_followed *each = refs->followed; each < refs->followed + refs->count; each++) {
        const wm_target *target = &each->target;
        const wm_status status =
            wm_source_load(refs->store, refs->owner, &each->source, refs->stop, &each->target, refs->arena, err);
        WM_TRY(blame(each->reference, status, err));
        WM_TRY(target->output ? wm_input_read_output(&refs->request, each->reference, &target->output->value, err)
                              : wm_input_read_file(&refs->request, each->reference, target->file, was_checked, err));
        WM_TRY(search_once(refs, each->reference, err));
    }
    return wm_input_accept(&refs->request, input, cost, err);
}

/* The blob's hash is in it because a job that ran twice, on two kinds of device, may have made two results. */
static wm_resident_key key_of(const char *source, const wm_blob *blob, const char *part, size_t offset, size_t bytes)
{
    char text[WM_SOURCE_NAME_BYTES + 200];
    const int size = snprintf(text, sizeof text, "%s %.100s %zu %zu", source, part, offset, bytes);
    const XXH128_hash_t hash = XXH3_128bits_withSeed(text, (size_t)size, blob->hash);
    return (wm_resident_key){hash.low64, hash.high64};
}

wm_resident_key wm_result_key(const char *job_id, const wm_blob *result, const char *output, size_t bytes)
{
    return key_of(job_id, result, output, 0, bytes);
}

/* Data's key has its owner in it, or the time that a job takes would tell that another owner has the same file. */
bool wm_references_key(const wm_references *refs, const wm_array *array, wm_resident_key *key)
{
    for (const wm_followed *each = refs->followed; each < refs->followed + refs->count; each++) {
        const struct wm_entry *output = each->target.output;
        const wm_span cells = output && output->value.kind == WM_ARRAY
                                  ? (wm_span){output->value.array.data, wm_array_bytes(&output->value.array)}
                                  : each->target.file;
        const size_t offset = (uintptr_t)array->data - (uintptr_t)cells.data;
        if (offset < cells.size) {
            *key = key_of(each->source.href.source, &each->source.blob, output ? output->name : refs->owner, offset,
                          wm_array_bytes(array));
            return true;
        }
    }
    return false;
}

/* The problem's estimate of memory has the input's arrays in it already. */
void wm_references_adjust_cost(const wm_references *refs, wm_queue *queue, const wm_record *input, double request_bytes,
                               double decoding_bytes, wm_cost *cost)
{
    const double input_bytes = fmin((double)wm_record_bytes(input), cost->stored_bytes);
    cost->host_bytes += fmax(decoding_bytes - input_bytes, 0);
    cost->stored_bytes += request_bytes - input_bytes;
    cost->referred_bytes = input_bytes - request_bytes;
    for (const struct wm_entry *entry = input->entries; entry < input->entries + input->count; entry++) {
        wm_resident_key key;
        if (entry->value.kind == WM_ARRAY && wm_references_key(refs, &entry->value.array, &key) &&
            wm_queue_expect_resident(queue, key))
            cost->referred_bytes -= (double)wm_array_bytes(&entry->value.array);
    }
}
