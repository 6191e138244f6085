/* A product's key is the stored encoding of its sources, compared byte for byte, so one user's model can never be taken
 * for another's. Nothing is made under the lock: threads that miss at once each make a product, and the first is kept.
 */
#include "compute/run/prepare.h"

#include "compute/core/words.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct entry {
    wm_arena arena; /* holds the entry itself */
    wm_prepare *prepare;
    wm_span key;
    const void *product;
    size_t bytes;
    _Atomic int holders; /* the cache, and each arena that uses it */
    struct entry *next;  /* under the lock */
} entry;

static struct {
    pthread_mutex_t lock;
    entry *first; /* the one that was used last */
} cache = {PTHREAD_MUTEX_INITIALIZER};

static void release(void *context)
{
    entry *e = context;
    if (--e->holders > 0)
        return;
    wm_arena arena = e->arena;
    wm_arena_free(&arena);
}

/* Moves the entry with the same key as `wanted` to the front, if there is one. Call it under the lock. */
static entry *find(const entry *wanted)
{
    for (entry **link = &cache.first; *link; link = &(*link)->next) {
        entry *e = *link;
        if (e->prepare == wanted->prepare && wm_span_equals(e->key, wanted->key)) {
            *link = e->next;
            e->next = cache.first;
            return cache.first = e;
        }
    }
    return NULL;
}

static entry *hold_cached(const entry *wanted)
{
    pthread_mutex_lock(&cache.lock);
    entry *found = find(wanted);
    if (found)
        found->holders++;
    pthread_mutex_unlock(&cache.lock);
    return found;
}

static void add_to_cache(entry *made)
{
    pthread_mutex_lock(&cache.lock);
    if (made->bytes <= WM_CACHED_PRODUCT_BYTES && !find(made)) {
        made->holders++;
        made->next = cache.first;
        cache.first = made;
    }
    entry **link = &cache.first;
    for (size_t count = 0, bytes = 0; *link; link = &(*link)->next) {
        bytes += (*link)->bytes;
        if (++count > WM_CACHED_PRODUCTS || bytes > WM_CACHED_PRODUCT_BYTES)
            break;
    }
    entry *evicted = *link;
    *link = NULL;
    pthread_mutex_unlock(&cache.lock);
    while (evicted) {
        entry *next = evicted->next;
        release(evicted);
        evicted = next;
    }
}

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

static wm_status write_key(const wm_field *fields, void *values, entry *e, wm_error *err)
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
static wm_status make(const wm_field *fields, entry *e, wm_interrupt interrupt, const wm_meter *meter, wm_error *err)
{
    wm_record record;
    wm_poller poller = {interrupt};
    void *sources = wm_fields_new_values(fields, &e->arena, err);
    if (!sources)
        return WM_UNAVAILABLE;
    WM_TRY(wm_record_read(&record, e->key, &e->arena, err));
    WM_TRY(wm_fields_from_record(fields, &record, sources, &e->arena, err));
    wm_arena scratch = {.meter = meter};
    const wm_status status = e->prepare(sources, &e->product, &poller, &scratch, &e->arena, err);
    wm_arena_free(&scratch);
    WM_TRY(wm_poll_status(&poller, 0, err)); /* an interrupted parser may have taken the text to end early */
    return status;
}

wm_status wm_prepare_input(wm_prepare *prepare, const wm_field *fields, void *values, wm_interrupt interrupt,
                           wm_arena *arena, wm_error *err)
{
    tally taken = {arena->meter};
    wm_arena own = {.meter = &(wm_meter){take, &taken}};
    entry *fresh;
    WM_TRY_ALLOC(&own, fresh, 1, err);
    *fresh = (entry){own, prepare, .holders = 1};
    wm_status status = write_key(fields, values, fresh, err);
    entry *held = status == WM_OK ? hold_cached(fresh) : NULL;
    if (status == WM_OK && !held)
        status = make(fields, fresh, interrupt, arena->meter, err);
    if (status != WM_OK || held) {
        release(fresh);
        WM_TRY(status);
    } else {
        held = fresh;
        held->arena.meter = NULL;
        held->bytes = taken.bytes;
        add_to_cache(held);
    }
    for (const wm_field *field = fields; field->name; field++)
        if (field->kind == WM_PRODUCT)
            *wm_field_value(field, values) = (wm_value){WM_PRODUCT, .product = held->product};
    return wm_arena_defer(arena, release, held, err);
}
