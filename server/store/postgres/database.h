/* The inside of the store in PostgreSQL.
 *
 * Whatever locks a job's row is a single statement, which the database finishes by itself. So a node that freezes
 * leaves no job locked. */
#pragma once

#include "server/store/backend.h"
#include "server/store/postgres/values.h"
#include "server/store/shared.h"

#include <pthread.h>

enum {
    WM_POOL_SESSIONS = 8,
    WM_MOST_TRANSFERS = 3, /* of them, for large payloads; so a lease is never renewed late for want of one */
    WM_MOST_PREPARED = 64,
    WM_MOST_LIVE_NAMES = 128,
};

/* A condition, always true, after which the commit is not waited for. A crash of the database may undo the statement.
 */
#define WM_UNSYNCED " (SELECT set_config('synchronous_commit', 'off', true)) = 'off' "

/* A job that any node may claim. It is queued; or it shows as running, and waits in its checkpoint for its next turn.
 */
#define WM_UNCLAIMED "lease = 0 AND finished_us = 0"

typedef struct wm_postgres wm_postgres;

/* A connection, used by one thread at a time. */
typedef struct {
    wm_postgres *store;
    PGconn *connection; /* NULL until it is needed, and after it has failed */
    const char *prepared[WM_MOST_PREPARED];
    double extra_patience_s;
    bool taken, transferring; /* guarded by the store's lock */
    int era;                  /* the store's, when it connected */
} wm_session;

struct wm_postgres {
    wm_store base;
    char *url;
    _Atomic double patience_s, used_bytes;
    _Atomic int era;     /* rises whenever the database has been silent too long, or has turned read-only */
    _Atomic bool silent; /* from then until a probe succeeds */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t freed;
    wm_session sessions[WM_POOL_SESSIONS];
    int transfers;
    bool open;                        /* errors now reach clients, who are not told where the database is */
    char complaint[sizeof(wm_error)]; /* the last failure to connect that was logged */
    char live_names[WM_MOST_LIVE_NAMES][WM_NAME_BYTES]; /* for rows' progress to point to; never changed once set */

    wm_session listener; /* these two belong to the thread that listens */
    double heard_s;
};

static inline wm_postgres *wm_postgres_of(wm_store *base)
{
    return (wm_postgres *)base;
}

/* session.c. `result` may be NULL; otherwise the caller clears it after a success. Running frees the statement. */
wm_status wm_session_connect(wm_session *session, wm_error *err); /* unless it has a connection that looks sound */
void wm_session_close(wm_session *session);
wm_status wm_session_run(wm_session *session, wm_statement *q, PGresult **result, wm_error *err);
wm_status wm_session_script(wm_session *session, const char *sql, wm_error *err);
wm_status wm_session_lost(wm_session *session, wm_error *err); /* closes it, and fails */
wm_status wm_postgres_fail_silent(wm_error *err);

/* pool.c. Give a session back only if taking it succeeded. `ask` takes one for a single statement. */
typedef enum { WM_FOR_ROWS, WM_FOR_TRANSFER, WM_FOR_PROBE } wm_purpose;
wm_status wm_session_take(wm_postgres *store, wm_purpose purpose, wm_session **session, wm_error *err);
void wm_session_give(wm_session *session);
wm_status wm_postgres_ask(wm_store *base, wm_statement *q, PGresult **result, wm_error *err);

/* schema.c: makes or migrates the tables, or finds that this release cannot use them. */
wm_status wm_postgres_migrate(wm_session *session, wm_error *err);

/* rows.c. A row is put as WM_ROW_COLUMNS, and read from WM_ROW_READ; a job is a row and then the contents of its blob,
 * if they take up to 2 kB. */
#define WM_ROW_COLUMNS                                                                                          \
    "id, owner, problem, input, priority, wanted_device, timeout_s, created_us, host_bytes, device_bytes, "     \
    "stored_bytes, cpu_s, cpu_preferred, idempotency_key, fingerprint, demand, gpu, status, attempts, device, " \
    "started_us, finished_us, run_s, progress, error_code, error_field, error_detail, payload_bytes, file, "    \
    "payload_hash, expires_us, runs_alone, retry_us, checkpoint_file, checkpoint_bytes, checkpoint_hash, "      \
    "checkpoint_progress, checkpoint_run_s, checkpoint_attempts, label, keep_s, input_form"
#define WM_ROW_PARAMETERS                                                                                   \
    "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, " \
    "$23, $24, $25, $26, $27, $28, $29, $30, $31, $32, $33, $34, $35, $36, $37, $38, $39, $40, $41, $42"
#define WM_ROW_READ WM_ROW_COLUMNS ", live"
#define WM_RECORD_IF_SMALL "CASE WHEN payload_bytes <= 2048 THEN record END"

extern const char *const wm_demand_names[WM_NEEDS_INPUT + 1];
wm_demand wm_demand_named(const char *name, int gpu);
void wm_put_row(wm_statement *q, const wm_row *row);
void wm_put_progress(wm_statement *q, const wm_progress *progress); /* in an item: the columns progress and live */
wm_status wm_postgres_rows(wm_store *base, wm_statement *q, wm_row_visitor *visit, void *context, wm_error *err);
wm_status wm_postgres_jobs(wm_store *base, wm_statement *q, int64_t lease, wm_job_visitor *visit, void *context,
                           wm_error *err);

/* format_2.c: the part of that migration which SQL cannot do. It runs in the migration's transaction. */
wm_status wm_postgres_finish_format_2(wm_session *session, wm_error *err);

/* chunks.c. A file's name is its key in the table `files`, in decimal; the key 0 stands for no file. */
int64_t wm_chunks_key(const char *file);
void wm_chunks_name(wm_blob *blob, int64_t key);
wm_status wm_chunks_insert(wm_session *session, int64_t key, bool is_outline, size_t start, wm_span bytes,
                           wm_error *err);

/* Maps room for a file, whose pages cost nothing until they are written. */
wm_status wm_chunks_map(size_t bytes, wm_span *mapping, wm_error *err);

/* Copies a result's chunks, each a start and bytes, to their places, and clears it. Returns their size, or 0 if any
 * lies outside the mapping. */
size_t wm_chunks_place(wm_span mapping, PGresult *result);

/* Removes some of the files that no row names. */
wm_status wm_chunks_sweep(wm_store *base, bool *more, wm_error *err);

/* Each is true of a row of its table that no job has pinned. A statement does not see a pin that is committed while it
 * runs, so it may act on these only for a row that an earlier statement has hidden, and that nobody can pin any more.
 */
#define WM_JOB_UNPINNED "NOT EXISTS (SELECT FROM pins WHERE source = jobs.id)"
#define WM_DATA_UNPINNED "NOT EXISTS (SELECT FROM pins WHERE source = data.id AND pins.owner = data.owner)"

/* data.c: hides and removes some of the sources that have expired, and the pins of jobs that were never stored. */
wm_status wm_postgres_expire_sources(wm_store *base, int most, bool *more, wm_error *err);

/* The members of its wm_store_ops. */
#define WM_OPERATION(name) __typeof__(*(wm_store_ops){0}.name) wm_postgres_##name
WM_OPERATION(write_file);
WM_OPERATION(discard);
WM_OPERATION(open_file);
WM_OPERATION(fetch);
WM_OPERATION(begin_file);
WM_OPERATION(extend_file);
WM_OPERATION(read_contents);
WM_OPERATION(find);
WM_OPERATION(find_key);
WM_OPERATION(list);
WM_OPERATION(usage);
WM_OPERATION(commit);
WM_OPERATION(clean_up);
WM_OPERATION(remove);
WM_OPERATION(expire);
WM_OPERATION(probe);
WM_OPERATION(put_data);
WM_OPERATION(list_data);
WM_OPERATION(remove_data);
WM_OPERATION(pin);
WM_OPERATION(unpin);
WM_OPERATION(take_due);
WM_OPERATION(settle_due);
#undef WM_OPERATION
