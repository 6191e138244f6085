#include "server/workers/resident_arrays.h"

#include "server/store/hash.h"

#include <string.h>

/* A smaller array goes up in less time than it takes to keep it. */
enum { LEAST_BYTES = 16 << 10 };

static bool is_worth_keeping(const wm_resident_arrays *arrays, size_t bytes)
{
    return bytes >= LEAST_BYTES && arrays->count < WM_MOST_RESIDENT_ARRAYS;
}

static void *note_held(wm_resident_arrays *arrays, wm_resident *resident, const char *output, size_t bytes)
{
    arrays->held[arrays->count++] = (__typeof__(*arrays->held)){resident, output, bytes};
    return wm_resident_cells(resident);
}

static void *place(void *context, const char *output, size_t bytes)
{
    wm_resident_arrays *arrays = context;
    if (!is_worth_keeping(arrays, bytes) || !wm_slot_make_room(arrays->slot, bytes))
        return NULL;
    wm_resident *resident = wm_resident_new(wm_slot_gpu(arrays->slot), arrays->stream, bytes);
    return resident ? note_held(arrays, resident, output, bytes) : NULL;
}

wm_result_keeper wm_resident_arrays_keeper(wm_resident_arrays *arrays)
{
    return (wm_result_keeper){place, arrays};
}

/* An array that had to be parsed or converted is known by its bytes, which costs far less than that did. */
static wm_resident_key key_of(const wm_references *refs, const wm_array *array)
{
    wm_resident_key key;
    if (wm_references_key(refs, array, &key))
        return key;
    const XXH128_hash_t hash =
        XXH3_128bits_withSeed(array->data, wm_array_bytes(array), XXH3_64bits(refs->owner, strlen(refs->owner)));
    return (wm_resident_key){hash.low64, hash.high64};
}

static wm_status upload(wm_resident_arrays *arrays, wm_array *array, wm_resident_key key, int threads, wm_error *err)
{
    const size_t bytes = wm_array_bytes(array);
    void *cells = place(arrays, NULL, bytes);
    if (!cells)
        return WM_OK;
    const wm_status status = wm_stream_upload(arrays->stream, threads, cells, array->data, wm_flat(bytes), err);
    const wm_status waited = wm_stream_wait(arrays->stream, status == WM_OK ? err : &(wm_error){0});
    WM_TRY(status);
    WM_TRY(waited);
    wm_resident_publish(arrays->held[arrays->count - 1].resident, key, true);
    array->on_gpu = cells;
    return WM_OK;
}

static wm_status bring(wm_resident_arrays *arrays, wm_array *array, wm_resident_key key, int threads, wm_error *err)
{
    wm_resident *resident = wm_resident_hold(wm_slot_gpu(arrays->slot), key);
    if (!resident)
        return upload(arrays, array, key, threads, err);
    if (wm_slot_make_room(arrays->slot, wm_array_bytes(array)))
        array->on_gpu = note_held(arrays, resident, NULL, wm_array_bytes(array));
    else
        wm_resident_release(resident);
    return WM_OK;
}

wm_status wm_resident_arrays_bring(wm_resident_arrays *arrays, const wm_references *refs, wm_record *input, int threads,
                                   wm_error *err)
{
    for (struct wm_entry *entry = input->entries; entry < input->entries + input->count; entry++) {
        wm_array *array = &entry->value.array;
        if (entry->value.kind == WM_ARRAY && is_worth_keeping(arrays, wm_array_bytes(array)))
            WM_TRY(bring(arrays, array, key_of(refs, array), threads, err));
    }
    return WM_OK;
}

void wm_resident_arrays_release(wm_resident_arrays *arrays, const char *job_id, const wm_blob *result)
{
    for (size_t i = 0; i < arrays->count; i++) {
        if (result && arrays->held[i].output)
            wm_resident_publish(arrays->held[i].resident,
                                wm_result_key(job_id, result, arrays->held[i].output, arrays->held[i].bytes), false);
        wm_resident_release(arrays->held[i].resident);
    }
}
