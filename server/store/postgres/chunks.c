/* Large payloads, as rows of a megabyte at most. They pass between the arrays and the socket one chunk at a time.
 *
 * A large array has chunks of its own. All else in the record is its outline, which is enough to parse it. A reader
 * maps room for the whole record and fills in the outline; an array's pages cost nothing until it is fetched. */
#include "compute/core/common.h"
#include "server/store/postgres/database.h"

#include <string.h>
#include <sys/mman.h>

enum { CHUNK_BYTES = 1 << 20, LARGE_ARRAY_BYTES = 16 << 10, SWEEP_CHUNKS = 16 };

static wm_status check_stop(const _Atomic int *stop, wm_error *err)
{
    const wm_status why = stop ? (wm_status)*stop : WM_OK;
    return why == WM_OK ? WM_OK : wm_fail(err, why, NULL, "the job was stopped while its data was on the way");
}

typedef struct {
    wm_session *session;
    const wm_staging *staging;
    int64_t key;
    size_t sent_bytes;
    wm_buffer outline; /* what follows those, not yet sent */
    wm_status status;
    wm_error *err;
} upload;

static wm_status send_chunks(upload *u, bool outline, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += CHUNK_BYTES) {
        WM_TRY(check_stop(u->staging->stop, u->err));
        wm_statement q = {"INSERT INTO chunks VALUES ($1, $2, $3, $4)"};
        wm_put_integer(&q, u->key);
        wm_put_boolean(&q, outline);
        wm_put_integer(&q, (int64_t)(u->sent_bytes + done));
        wm_put_bytes(&q, bytes + done, WM_MIN(size - done, CHUNK_BYTES));
        WM_TRY(wm_session_run(u->session, &q, NULL, u->err));
    }
    u->sent_bytes += size;
    return WM_OK;
}

static wm_status send_outline(upload *u)
{
    const size_t size = u->outline.size;
    u->outline.size = 0;
    return u->outline.failed ? wm_fail_memory(u->err) : send_chunks(u, true, u->outline.data, size);
}

static bool is_large_array(const wm_record *record, const void *bytes, size_t size)
{
    for (size_t i = 0; i < record->count && size >= LARGE_ARRAY_BYTES; i++) {
        const wm_value *value = &record->entries[i].value;
        if (value->kind == WM_ARRAY && value->array.data == bytes)
            return true;
        for (size_t column = 0; value->kind == WM_TABLE && column < value->table.width; column++)
            if (value->table.columns[column].numbers.data == bytes)
                return true;
    }
    return false;
}

static wm_status send_piece(upload *u, const void *bytes, size_t size)
{
    if (is_large_array(u->staging->record, bytes, size)) {
        WM_TRY(send_outline(u));
        return send_chunks(u, false, bytes, size);
    }
    wm_buffer_append(&u->outline, bytes, size);
    return u->outline.size >= CHUNK_BYTES ? send_outline(u) : WM_OK;
}

static void take_piece(void *context, const void *bytes, size_t size)
{
    upload *u = context;
    if (u->status == WM_OK)
        u->status = send_piece(u, bytes, size);
}

/* One transaction, so a file is whole or absent. If no job has named it within the hour, its writer has died. */
static wm_status send_file(upload *u)
{
    PGresult *result = NULL;
    WM_TRY(wm_session_script(u->session, "BEGIN", u->err));
    WM_TRY(
        wm_session_run(u->session, &(wm_statement){"INSERT INTO files DEFAULT VALUES RETURNING key"}, &result, u->err));
    u->key = wm_take_integer(&(wm_cursor){result});
    PQclear(result);
    wm_record_write(u->staging->record, take_piece, u);
    WM_TRY(u->status);
    WM_TRY(send_outline(u));
    wm_statement q = {"UPDATE files SET expires = clock_timestamp() + interval '1 hour' WHERE key = $1"};
    wm_put_integer(&q, u->key);
    WM_TRY(wm_session_run(u->session, &q, NULL, u->err));
    return wm_session_script(u->session, "COMMIT", u->err);
}

wm_status wm_postgres_write_file(wm_store *base, const wm_staging *staging, wm_payload *payload, wm_error *err)
{
    upload u = {.staging = staging, .err = err};
    WM_TRY(wm_session_take(wm_postgres_of(base), WM_FOR_TRANSFER, &u.session, err));
    const wm_status status = send_file(&u);
    wm_session_give(u.session);
    wm_buffer_free(&u.outline);
    payload->key = status == WM_OK ? u.key : 0;
    return status;
}

/* If this fails, the file goes when its hour is up. */
void wm_postgres_discard(wm_store *base, const char *id, wm_phase phase, wm_payload payload)
{
    wm_statement q = {"UPDATE files SET expires = now() WHERE key = $1 AND expires > now() AND" WM_UNSYNCED};
    wm_put_integer(&q, payload.key);
    if (payload.key != 0)
        (void)wm_postgres_ask(base, &q, NULL, &(wm_error){0});
}

/* Copies the result's chunks to their places, and clears it. Returns their size, or 0 if any lies outside the record.
 */
static size_t place_chunks(const wm_loaded *loaded, PGresult *result)
{
    size_t placed = 0;
    bool inside = true;
    for (int i = 0; i < PQntuples(result) && inside; i++) {
        wm_cursor c = {result, i};
        const size_t start = (size_t)wm_take_integer(&c);
        const wm_span bytes = wm_take_bytes(&c);
        inside = start <= loaded->mapping.size && bytes.size <= loaded->mapping.size - start;
        if (inside)
            memcpy((char *)loaded->mapping.data + start, bytes.data, bytes.size);
        placed += bytes.size;
    }
    PQclear(result);
    return inside ? placed : 0;
}

/* The sweep takes a file apart bit by bit, so one that has expired is not read at all. */
#define SELECT_CHUNKS                                                                                               \
    "SELECT start, bytes FROM chunks WHERE file = $1 AND (SELECT coalesce(expires > now(), true) FROM files WHERE " \
    "key = $1)"

wm_status wm_postgres_open_file(wm_store *base, const wm_row *row, wm_loaded *loaded, wm_error *err)
{
    void *room =
        mmap(NULL, row->payload.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return wm_fail_memory(err);
    loaded->mapping = (wm_span){room, row->payload.bytes};
    PGresult *result = NULL;
    wm_statement q = {SELECT_CHUNKS " AND outline"};
    wm_put_integer(&q, row->payload.key);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    return place_chunks(loaded, result) > 0 ? WM_OK : wm_payload_missing(base, loaded->id, err);
}

static wm_status fetch_chunk(wm_postgres *store, wm_loaded *loaded, size_t start, size_t size, wm_error *err)
{
    wm_session *session = NULL;
    PGresult *result = NULL;
    wm_statement q = {SELECT_CHUNKS " AND NOT outline AND start = $2"};
    wm_put_integer(&q, loaded->payload.key);
    wm_put_integer(&q, (int64_t)start);
    WM_TRY(wm_session_take(store, WM_FOR_TRANSFER, &session, err));
    const wm_status status = wm_session_run(session, &q, &result, err);
    wm_session_give(session);
    WM_TRY(status);
    return place_chunks(loaded, result) == size ? WM_OK : wm_payload_missing(&store->base, loaded->id, err);
}

wm_status wm_postgres_fetch(wm_store *base, wm_loaded *loaded, const wm_array *array, wm_error *err)
{
    const size_t size = wm_array_bytes(array), start = (size_t)((const char *)array->data - loaded->mapping.data);
    const wm_meter *meter = loaded->arena.meter;
    if (size < LARGE_ARRAY_BYTES)
        return WM_OK;
    if (meter && !meter->take(meter->owner, size))
        return wm_fail_memory(err);
    for (size_t done = 0; done < size; done += CHUNK_BYTES) {
        WM_TRY(check_stop(loaded->stop, err));
        WM_TRY(fetch_chunk(wm_postgres_of(base), loaded, start + done, WM_MIN(size - done, CHUNK_BYTES), err));
    }
    return WM_OK;
}

/* A few chunks at a time, since commits wait behind it. A file's own row goes once it is found empty. */
static const char SWEEP[] = "WITH due AS MATERIALIZED (SELECT key FROM files WHERE expires <= now() ORDER BY expires"
                            "  LIMIT $1 FOR UPDATE SKIP LOCKED),"
                            "emptied AS (DELETE FROM files WHERE key = ANY (ARRAY(SELECT key FROM due"
                            "  WHERE NOT EXISTS (SELECT FROM chunks WHERE file = key)))),"
                            "swept AS (DELETE FROM chunks WHERE ctid = ANY (ARRAY(SELECT ctid FROM chunks"
                            "  WHERE file = ANY (ARRAY(SELECT key FROM due)) LIMIT $1)))"
                            "SELECT count(*) FROM due WHERE" WM_UNSYNCED;

wm_status wm_chunks_sweep(wm_store *base, bool *more, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {SWEEP};
    wm_put_integer(&q, SWEEP_CHUNKS);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    *more |= wm_take_integer(&(wm_cursor){result}) > 0;
    PQclear(result);
    return WM_OK;
}
