/* Gives the payloads of format 1 their hashes. One that is already damaged beyond reading is left with a hash that it
 * does not match. Then it counts what each owner holds. */
#include "server/store/hash.h"
#include "server/store/postgres/database.h"

#include <sys/mman.h>

/* The outline's chunks and the arrays' together, each of which begins where the last one ends. */
static wm_status read_file(wm_session *session, int64_t key, wm_span mapping, wm_error *err)
{
    for (size_t start = 0, placed = 0; start < mapping.size; start += placed) {
        PGresult *result = NULL;
        wm_statement q = {
            "SELECT start, bytes FROM chunks WHERE file = $1 AND outline IN (true, false) AND start = $2"};
        wm_put_integer(&q, key);
        wm_put_integer(&q, (int64_t)start);
        WM_TRY(wm_session_run(session, &q, &result, err));
        placed = wm_chunks_place(mapping, result);
        if (placed == 0)
            return wm_blob_damaged(err);
    }
    return WM_OK;
}

static wm_status migrate_file(wm_session *session, int64_t key, wm_blob *blob, wm_error *err)
{
    wm_span record;
    wm_buffer trailer = {0};
    WM_TRY(wm_chunks_map(blob->bytes, &record, err));
    wm_status status = read_file(session, key, record, err);
    if (status == WM_OK)
        status = wm_file_make_trailer(record, &trailer, &blob->hash, err);
    munmap((void *)record.data, record.size);
    const bool is_damaged = status == WM_INTERNAL;
    if (status == WM_OK)
        status = wm_chunks_insert(session, key, true, blob->bytes, (wm_span){trailer.data, trailer.size}, err);
    blob->bytes += trailer.size;
    wm_buffer_free(&trailer);
    return is_damaged ? WM_OK : status;
}

static const char UPDATE[] = "UPDATE jobs j SET payload_bytes = g.bytes, payload_hash = g.hash"
                             "  FROM unnest($1, $2, $3) AS g(id, bytes, hash) WHERE j.id = g.id";

static const char COUNT_USAGE[] =
    "DELETE FROM usage; INSERT INTO usage (session, owner, queued, bytes)"
    "  SELECT 0, owner, count(*) FILTER (WHERE status = 'queued'), sum(charge(jobs)) FROM jobs GROUP BY owner";

static wm_status migrate_jobs(wm_session *session, const PGresult *jobs, char last_id[static WM_ID_BYTES],
                              wm_error *err)
{
    wm_statement q = {UPDATE};
    for (int i = 0; i < PQntuples(jobs); i++) {
        wm_cursor c = {jobs, i};
        wm_text_copy(last_id, WM_ID_BYTES, wm_take_text(&c));
        wm_blob blob = {(size_t)wm_take_integer(&c)};
        const int64_t key = wm_take_integer(&c);
        const wm_span contents = wm_take_bytes(&c);
        if (contents.data)
            blob.hash = XXH3_64bits(contents.data, contents.size);
        if (key != 0 && migrate_file(session, key, &blob, err) != WM_OK) {
            wm_statement_free(&q);
            return err->status;
        }
        wm_put_item(&q);
        wm_put_text(&q, last_id);
        wm_put_integer(&q, (int64_t)blob.bytes);
        wm_put_integer(&q, (int64_t)blob.hash);
    }
    return wm_session_run(session, &q, NULL, err);
}

wm_status wm_postgres_finish_format_2(wm_session *session, wm_error *err)
{
    char last_id[WM_ID_BYTES] = "";
    for (int count = 1; count > 0;) {
        PGresult *jobs = NULL;
        wm_statement q = {"SELECT id, payload_bytes, file, record FROM jobs WHERE id > $1 AND payload_bytes > 0"
                          "  ORDER BY id LIMIT 256"};
        wm_put_text(&q, last_id);
        WM_TRY(wm_session_run(session, &q, &jobs, err));
        count = PQntuples(jobs);
        const wm_status status = count > 0 ? migrate_jobs(session, jobs, last_id, err) : WM_OK;
        PQclear(jobs);
        WM_TRY(status);
    }
    return wm_session_script(session, COUNT_USAGE, err);
}
