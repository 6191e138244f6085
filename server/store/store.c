/* Naming jobs, and passing calls on rows to the kind of store that is open. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/store/backend.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

/* An id is its job's number and then 96 random bits, in hexadecimal. Rising ids keep inserts at the table's end. */
enum { NUMBER_DIGITS = 14, RANDOM_BYTES = 12, ID_DIGITS = NUMBER_DIGITS + 2 * RANDOM_BYTES };

static const char hexadecimal[] = "0123456789abcdef";

/* A call to the kernel yields the bits for twenty ids. */
static const uint8_t *random_bytes(void)
{
    static _Thread_local uint8_t pool[20 * RANDOM_BYTES];
    static _Thread_local size_t left;
    if (left == 0 && getrandom(pool, sizeof pool, 0) != sizeof pool)
        return NULL;
    left = (left ? left : sizeof pool) - RANDOM_BYTES;
    return pool + left;
}

wm_status wm_store_name(wm_store *store, wm_row *row, wm_error *err)
{
    const uint8_t *random = random_bytes();
    if (!random)
        return wm_fail(err, WM_INTERNAL, NULL, "getrandom failed: %s", strerror(errno));
    row->info.created_us = wm_date_us();
    int64_t last = store->last_number;
    do
        row->number = WM_MAX(last + 1, row->info.created_us);
    while (!atomic_compare_exchange_weak(&store->last_number, &last, row->number));

    char *id = row->info.id;
    for (int digit = NUMBER_DIGITS - 1; digit >= 0; digit--)
        *id++ = hexadecimal[row->number >> 4 * digit & 15];
    for (int digit = 0; digit < 2 * RANDOM_BYTES; digit++)
        *id++ = hexadecimal[random[digit / 2] >> digit % 2 * 4 & 15];
    *id = '\0';
    return WM_OK;
}

int64_t wm_store_number(const char *id)
{
    if (strspn(id, hexadecimal) != ID_DIGITS || id[ID_DIGITS])
        return 0;
    int64_t number = 0;
    for (int digit = 0; digit < NUMBER_DIGITS; digit++)
        number = number << 4 | (strchr(hexadecimal, id[digit]) - hexadecimal);
    return number;
}

void wm_store_init(wm_store *store, const wm_store_ops *ops, double keep_s)
{
    store->ops = ops;
    store->keep_us = (int64_t)(keep_s * 1e6);
    wm_fetched_open(&store->fetched);
    wm_expiry_clock_start(&store->expiry_clock, keep_s, wm_clock_s(), wm_date_us());
}

int64_t wm_store_expired_until_us(const wm_store *store)
{
    const int64_t until_us = wm_expiry_clock_read(&store->expiry_clock, wm_clock_s(), wm_date_us());
    return WM_MAX(until_us, WM_HIDDEN_US);
}

wm_job_status wm_job_status_named(const char *name)
{
    for (wm_job_status status = WM_JOB_QUEUED; status < WM_JOB_STATUSES; status++)
        if (strcmp(wm_job_status_names[status], name) == 0)
            return status;
    return WM_JOB_FAILED;
}

typedef struct {
    wm_row *row;
    wm_arena *arena;
    wm_status status;
    wm_error *err;
} finding;

static void keep_row(void *context, const wm_row *row)
{
    finding *f = context;
    *f->row = *row;
    f->row->info.input_json = wm_arena_text(f->arena, wm_span_of(row->info.input_json), f->err);
    f->row->key = row->key ? wm_arena_text(f->arena, wm_span_of(row->key), f->err) : NULL;
    f->status = f->row->info.input_json && !f->row->key == !row->key ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_store_no_job(const char *id, wm_error *err)
{
    return wm_fail(err, WM_NOT_FOUND, NULL, "there is no job %.60s; it may have been deleted, or have expired", id);
}

wm_status wm_store_find(wm_store *store, const char *id, wm_row *row, wm_arena *arena, wm_error *err)
{
    finding f = {row, arena, WM_NOT_FOUND, err};
    if (wm_store_number(id) != 0)
        WM_TRY(store->ops->find(store, id, false, keep_row, &f, err));
    return f.status == WM_NOT_FOUND ? wm_store_no_job(id, err) : f.status;
}

wm_status wm_store_find_key(wm_store *store, const char *owner, const char *key, wm_row *row, wm_arena *arena,
                            wm_error *err)
{
    finding f = {row, arena, WM_NOT_FOUND, err};
    WM_TRY(store->ops->find_key(store, owner, key, keep_row, &f, err));
    return f.status == WM_NOT_FOUND ? wm_store_no_job(key, err) : f.status;
}

wm_status wm_store_list(wm_store *store, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err)
{
    return store->ops->list(store, filter, visit, context, err);
}

wm_status wm_store_usage(wm_store *store, const char *owner, wm_buffer *usages, wm_error *err)
{
    WM_TRY(store->ops->usage(store, owner, usages, err));
    return usages->failed ? wm_fail_memory(err) : WM_OK;
}

wm_status wm_store_commit(wm_store *store, wm_change *changes, size_t count, bool sync, wm_error *err)
{
    return store->ops->commit(store, changes, count, sync, err);
}

void wm_store_clean_up(wm_store *store, const wm_change *changes, size_t count, bool committed)
{
    for (size_t i = 0; i < count; i++)
        store->ops->clean_up(store, &changes[i], committed);
}

wm_status wm_store_remove(wm_store *store, const wm_row *row, wm_error *err)
{
    return store->ops->remove(store, row, err);
}

wm_status wm_store_expire(wm_store *store, bool *more, wm_error *err)
{
    *more = false;
    wm_expiry_clock_tick(&store->expiry_clock, wm_clock_s(), wm_date_us());
    return store->ops->expire(store, more, err);
}

wm_status wm_store_probe(wm_store *store, wm_error *err)
{
    return store->ops->probe(store, err);
}

double wm_store_used_bytes(const wm_store *store)
{
    return store->ops->used_bytes(store);
}

wm_status wm_store_check_disk(wm_store *store, double bytes, wm_error *err)
{
    return store->ops->check_disk ? store->ops->check_disk(store, bytes, err) : WM_OK;
}

void wm_store_close(wm_store *store)
{
    if (!store)
        return;
    wm_fetched_trim(&store->fetched, -1);
    store->ops->close(store);
}
