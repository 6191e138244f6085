/* A product's key is the stored encoding of its sources, compared byte for byte, so one user's model can never be taken
 * for another's. */
#include "compute/run/prepare.h"

#include "compute/core/cache.h"

#include <string.h>

static wm_cache cache = {WM_CACHED_PRODUCTS, WM_CACHED_PRODUCT_BYTES, PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    const wm_meter *owners; /* may be NULL */
    size_t bytes;
} tally;

static bool take(void *context, size_t bytes)
{
    tally *taken = context;
    taken->bytes += bytes;
    return !taken->owners || taken->owners->take(taken->owners->owner, bytes);
}

static void copy_bytes(void *context, const void *bytes, size_t size)
{
    char **to = context;
    *to = mempcpy(*to, bytes, size);
}

static wm_status write_key(const wm_field *fields, void *values, wm_cached *e, wm_error *err)
{
    void *sources = wm_fields_new_values(fields, &e->arena, err);
    if (!sources)
        return WM_UNAVAILABLE;
    for (const wm_field *field = fields; field->name; field++)
        if (field->flags & WM_SOURCE)
            *wm_field_value(field, sources) = *wm_field_value(field, values);
    wm_record record;
    WM_TRY(wm_fields_to_record(fields, sources, &record, &e->arena, err));
    const size_t size = wm_record_bytes(&record);
    char *end;
    WM_TRY_ALLOC(&e->arena, end, size, err);
    e->key = (wm_span){end, size};
    wm_record_write(&record, copy_bytes, &end);
    return WM_OK;
}

/* The sources are read back from the key, so the product can depend on nothing else, and they last as long as it does.
 */
static wm_status make(wm_prepare *prepare, const wm_field *fields, wm_cached *e, wm_interrupt interrupt,
                      const wm_meter *meter, wm_error *err)
{
    wm_record record;
    wm_poller poller = {interrupt};
    void *sources = wm_fields_new_values(fields, &e->arena, err);
    if (!sources)
        return WM_UNAVAILABLE;
    WM_TRY(wm_record_read(&record, e->key, &e->arena, err));
    WM_TRY(wm_fields_from_record(fields, &record, sources, &e->arena, err));
    wm_arena scratch = {.meter = meter};
    const wm_status status = prepare(sources, &e->product, &poller, &scratch, &e->arena, err);
    wm_arena_free(&scratch);
    WM_TRY(wm_poll_status(&poller, 0, err)); /* an interrupted parser may have taken the text to end early */
    return status;
}

wm_status wm_prepare_input(wm_prepare *prepare, const wm_field *fields, void *values, wm_interrupt interrupt,
                           wm_arena *arena, wm_error *err)
{
    tally taken = {arena->meter};
    const wm_meter counting = {take, &taken};
    wm_cached *fresh = wm_cached_new((uintptr_t)prepare, &counting, err);
    if (!fresh)
        return WM_UNAVAILABLE;
    wm_status status = write_key(fields, values, fresh, err);
    wm_cached *held = status == WM_OK ? wm_cache_hold(&cache, fresh->maker, fresh->key) : NULL;
    if (status == WM_OK && !held)
        status = make(prepare, fields, fresh, interrupt, arena->meter, err);
    if (status != WM_OK || held) {
        wm_cached_release(fresh);
        WM_TRY(status);
    } else {
        held = fresh;
        held->arena.meter = NULL;
        held->bytes = taken.bytes;
        wm_cache_add(&cache, held);
    }
    for (const wm_field *field = fields; field->name; field++)
        if (field->kind == WM_PRODUCT)
            *wm_field_value(field, values) = (wm_value){WM_PRODUCT, .product = held->product};
    return wm_arena_defer(arena, wm_cached_release, held, err);
}
