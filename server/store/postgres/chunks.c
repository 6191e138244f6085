/* Large blobs, as rows of a megabyte at most. They pass between the arrays and the socket one chunk at a time.
 *
 * A large array has chunks of its own, apart from the outline's. A reader maps room for the whole file and fills in the
 * outline; an array's pages cost nothing until it is fetched. */
#include "compute/core/common.h"
#include "server/store/postgres/database.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SWEEP_CHUNKS = 16 };

int64_t wm_chunks_key(const char *file)
{
    return strtoll(file, NULL, 10);
}

void wm_chunks_name(wm_blob *blob, int64_t key)
{
    *blob->file = '\0';
    if (key != 0)
        snprintf(blob->file, sizeof blob->file, "%" PRId64, key);
}

wm_status wm_chunks_insert(wm_session *session, int64_t key, bool is_outline, size_t start, wm_span bytes,
                           wm_error *err)
{
    wm_statement q = {"INSERT INTO chunks VALUES ($1, $2, $3, $4)"};
    wm_put_integer(&q, key);
    wm_put_boolean(&q, is_outline);
    wm_put_integer(&q, (int64_t)start);
    wm_put_bytes(&q, bytes.data, bytes.size);
    return wm_session_run(session, &q, NULL, err);
}

typedef struct {
    wm_session *session;
    int64_t key;
    size_t sent_bytes;
    wm_buffer outline; /* what follows those, not yet sent */
} upload;

static wm_status send_chunk(upload *u, bool is_outline, wm_span bytes, wm_error *err)
{
    u->sent_bytes += bytes.size;
    return wm_chunks_insert(u->session, u->key, is_outline, u->sent_bytes - bytes.size, bytes, err);
}

static wm_status send_outline(upload *u, wm_error *err)
{
    const wm_span gathered = {u->outline.data, u->outline.size};
    u->outline.size = 0;
    if (u->outline.failed)
        return wm_fail_memory(err);
    return gathered.size > 0 ? send_chunk(u, true, gathered, err) : WM_OK;
}

static wm_status send_piece(void *context, bool is_outline, wm_span piece, wm_error *err)
{
    upload *u = context;
    if (!is_outline || u->outline.size + piece.size > WM_FILE_PIECE_BYTES)
        WM_TRY(send_outline(u, err));
    if (!is_outline)
        return send_chunk(u, false, piece, err);
    wm_buffer_append(&u->outline, piece.data, piece.size);
    return WM_OK;
}

/* One transaction, so a file is whole or absent. If no job has named it within the hour, its writer has died. */
static wm_status send_file(upload *u, const wm_blob_source *source, wm_file_writer *writer, wm_blob *blob,
                           wm_error *err)
{
    PGresult *result = NULL;
    WM_TRY(wm_session_script(u->session, "BEGIN", err));
    WM_TRY(wm_session_run(u->session, &(wm_statement){"INSERT INTO files DEFAULT VALUES RETURNING key"}, &result, err));
    u->key = wm_take_integer(&(wm_cursor){result});
    PQclear(result);
    WM_TRY(writer(source, send_piece, u, blob, err));
    WM_TRY(send_outline(u, err));
    wm_statement q = {"UPDATE files SET expires = clock_timestamp() + interval '1 hour' WHERE key = $1"};
    wm_put_integer(&q, u->key);
    WM_TRY(wm_session_run(u->session, &q, NULL, err));
    return wm_session_script(u->session, "COMMIT", err);
}

wm_status wm_postgres_write_file(wm_store *base, const wm_blob_source *source, wm_file_writer *writer, wm_blob *blob,
                                 wm_error *err)
{
    upload u = {0};
    WM_TRY(wm_session_take(wm_postgres_of(base), WM_FOR_TRANSFER, &u.session, err));
    const wm_status status = send_file(&u, source, writer, blob, err);
    wm_session_give(u.session);
    wm_buffer_free(&u.outline);
    wm_chunks_name(blob, status == WM_OK ? u.key : 0);
    return status;
}

/* Each statement is its own transaction, since the client may be slow; the one that names the file syncs them all. */
wm_status wm_postgres_begin_file(wm_store *base, const char *name, wm_span outline, wm_blob *blob, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {"WITH file AS (INSERT INTO files (expires) VALUES (now() + interval '1 hour') RETURNING key)"
                      "INSERT INTO chunks SELECT key, true, 0, $1 FROM file WHERE" WM_UNSYNCED "RETURNING file"};
    wm_put_bytes(&q, outline.data, outline.size);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    wm_chunks_name(blob, wm_take_integer(&(wm_cursor){result}));
    blob->bytes = outline.size;
    PQclear(result);
    return WM_OK;
}

static wm_status add_chunk(wm_session *session, int64_t key, size_t start, wm_span bytes, wm_error *err)
{
    wm_statement q = {"WITH file AS (UPDATE files SET expires = now() + interval '1 hour'"
                      "  WHERE key = $1 AND expires > now() RETURNING key)"
                      "INSERT INTO chunks SELECT key, false, $2, $3 FROM file WHERE" WM_UNSYNCED};
    wm_put_integer(&q, key);
    wm_put_integer(&q, (int64_t)start);
    wm_put_bytes(&q, bytes.data, bytes.size);
    return wm_session_run(session, &q, NULL, err);
}

wm_status wm_postgres_extend_file(wm_store *base, const wm_blob *blob, wm_span piece, wm_error *err)
{
    _Static_assert(WM_DATA_PIECE_BYTES % WM_FILE_PIECE_BYTES == 0, "an array's chunks are all of one size");
    wm_session *session = NULL;
    WM_TRY(wm_session_take(wm_postgres_of(base), WM_FOR_TRANSFER, &session, err));
    wm_status status = WM_OK;
    for (size_t done = 0; done < piece.size && status == WM_OK; done += WM_FILE_PIECE_BYTES)
        status = add_chunk(session, wm_chunks_key(blob->file), blob->bytes + done,
                           (wm_span){piece.data + done, WM_MIN(piece.size - done, WM_FILE_PIECE_BYTES)}, err);
    wm_session_give(session);
    return status;
}

/* If this fails, the file goes when its hour is up. */
void wm_postgres_discard(wm_store *base, const char *file)
{
    wm_statement q = {"UPDATE files SET expires = now() WHERE key = $1 AND expires > now() AND" WM_UNSYNCED};
    wm_put_integer(&q, wm_chunks_key(file));
    (void)wm_postgres_ask(base, &q, NULL, &(wm_error){0});
}

wm_status wm_chunks_map(size_t bytes, wm_span *mapping, wm_error *err)
{
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return wm_fail_memory(err);
    *mapping = (wm_span){room, bytes};
    return WM_OK;
}

size_t wm_chunks_place(wm_span mapping, PGresult *result)
{
    size_t placed = 0;
    bool inside = true;
    for (int i = 0; i < PQntuples(result) && inside; i++) {
        wm_cursor c = {result, i};
        const size_t start = (size_t)wm_take_integer(&c);
        const wm_span bytes = wm_take_bytes(&c);
        inside = start <= mapping.size && bytes.size <= mapping.size - start;
        if (inside)
            memcpy((char *)mapping.data + start, bytes.data, bytes.size);
        placed += bytes.size;
    }
    PQclear(result);
    return inside ? placed : 0;
}

/* The sweep takes a file apart bit by bit, so one that has expired is not read at all. */
#define SELECT_CHUNKS                                                                                               \
    "SELECT start, bytes FROM chunks WHERE file = $1 AND (SELECT coalesce(expires > now(), true) FROM files WHERE " \
    "key = $1)"

wm_status wm_postgres_open_file(wm_store *base, wm_loaded *loaded, wm_error *err)
{
    WM_TRY(wm_chunks_map(loaded->blob.bytes, &loaded->mapping, err));
    PGresult *result = NULL;
    wm_statement q = {SELECT_CHUNKS " AND outline"};
    wm_put_integer(&q, wm_chunks_key(loaded->blob.file));
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    return wm_chunks_place(loaded->mapping, result) > 0 ? WM_OK : wm_blob_missing(base, loaded->job_id, err);
}

static wm_status fetch_chunk(wm_postgres *store, wm_loaded *loaded, size_t start, size_t size, wm_error *err)
{
    wm_session *session = NULL;
    PGresult *result = NULL;
    wm_statement q = {SELECT_CHUNKS " AND NOT outline AND start = $2"};
    wm_put_integer(&q, wm_chunks_key(loaded->blob.file));
    wm_put_integer(&q, (int64_t)start);
    WM_TRY(wm_session_take(store, WM_FOR_TRANSFER, &session, err));
    const wm_status status = wm_session_run(session, &q, &result, err);
    wm_session_give(session);
    WM_TRY(status);
    return wm_chunks_place(loaded->mapping, result) == size ? WM_OK
                                                            : wm_blob_missing(&store->base, loaded->job_id, err);
}

wm_status wm_postgres_fetch(wm_store *base, wm_loaded *loaded, const wm_large_array *array, wm_error *err)
{
    const wm_meter *meter = loaded->arena.meter;
    if (meter && !meter->take(meter->owner, array->bytes))
        return wm_fail_memory(err);
    for (size_t done = 0; done < array->bytes; done += WM_FILE_PIECE_BYTES) {
        WM_TRY(wm_blob_check_stop(loaded->stop, err));
        WM_TRY(fetch_chunk(wm_postgres_of(base), loaded, array->start + done,
                           WM_MIN(array->bytes - done, WM_FILE_PIECE_BYTES), err));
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
