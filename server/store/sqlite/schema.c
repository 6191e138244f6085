/* The tables. What a release has stored must open in every later one: to change them, add a migration. */
#include "compute/core/common.h"
#include "server/log.h"
#include "server/store/sqlite/database.h"

#include <stdio.h>

static const char FORMAT_1[] =
    "CREATE TABLE jobs ("
    "  number INTEGER PRIMARY KEY, id TEXT NOT NULL, owner TEXT NOT NULL, problem TEXT NOT NULL, input TEXT NOT NULL,"
    "  priority INTEGER NOT NULL, wanted_device TEXT NOT NULL, timeout_s REAL NOT NULL, created_us INTEGER NOT NULL,"
    "  io_bytes REAL NOT NULL, work_bytes REAL NOT NULL, cpu_s REAL NOT NULL, cpu_preferred INTEGER NOT NULL,"
    "  idempotency_key TEXT, fingerprint BLOB,"
    "  status TEXT NOT NULL, attempts INTEGER NOT NULL, device TEXT NOT NULL, started_us INTEGER NOT NULL,"
    "  finished_us INTEGER NOT NULL, run_s REAL NOT NULL, progress REAL NOT NULL, durable INTEGER NOT NULL,"
    "  error_code TEXT, error_field TEXT, error_detail TEXT,"
    "  payload_bytes INTEGER NOT NULL, payload_checksum INTEGER);"
    "CREATE TABLE payloads (number INTEGER PRIMARY KEY, record BLOB NOT NULL);"
    /* All are partial, so the usual job, which has no key or owner and succeeds, costs no index entry. */
    "CREATE INDEX jobs_by_owner ON jobs (owner, number) WHERE owner <> '';"
    "CREATE INDEX jobs_by_key ON jobs (idempotency_key) WHERE idempotency_key IS NOT NULL;"
    "CREATE INDEX jobs_by_status ON jobs (status, number) WHERE status <> 'succeeded';";

static const char FORMAT_2[] =
    "ALTER TABLE jobs RENAME payload_checksum TO payload_hash;"
    "ALTER TABLE jobs RENAME io_bytes TO host_bytes;"
    "ALTER TABLE jobs RENAME work_bytes TO device_bytes;"
    "ALTER TABLE jobs ADD stored_bytes REAL NOT NULL DEFAULT 0;"
    "UPDATE jobs SET stored_bytes = host_bytes;"
    "ALTER TABLE jobs ADD payload_file TEXT;"
    "ALTER TABLE jobs ADD expires_us INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD runs_alone INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD checkpoint_file TEXT;"
    "ALTER TABLE jobs ADD checkpoint_bytes INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD checkpoint_hash INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD checkpoint_progress REAL NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD checkpoint_run_s REAL NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD checkpoint_attempts INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD label TEXT;"
    "ALTER TABLE jobs ADD keep_s REAL NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD input_form INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX jobs_by_label ON jobs (label, number) WHERE label IS NOT NULL;"
    "CREATE TABLE data (owner TEXT NOT NULL, id TEXT NOT NULL, expires_us INTEGER NOT NULL, file TEXT NOT NULL UNIQUE,"
    "  bytes INTEGER NOT NULL, hash INTEGER NOT NULL, PRIMARY KEY (owner, id)) WITHOUT ROWID;"
    "CREATE INDEX data_by_expiry ON data (expires_us);"
    "CREATE TABLE pins (job TEXT NOT NULL, source TEXT NOT NULL, owner TEXT NOT NULL, PRIMARY KEY (job, source))"
    "  WITHOUT ROWID;"
    "CREATE INDEX pins_by_source ON pins (source, owner);"
    "CREATE TABLE due (number INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, again_s REAL NOT NULL DEFAULT 0);"
    "CREATE INDEX jobs_by_expiry ON jobs (expires_us) WHERE expires_us > 0;"
    "UPDATE jobs SET payload_file = id || CASE WHEN finished_us > 0 THEN '.result' ELSE '.input' END"
    "  WHERE payload_hash IS NOT NULL;"
    "UPDATE jobs SET error_code = 'internal' WHERE error_code = 'unavailable';";

/* Entry i takes the format from version i to i + 1. */
static const struct {
    const char *sql;
    wm_status (*finish)(wm_sqlite *store, wm_error *err); /* may be NULL */
} migrations[] = {{FORMAT_1}, {FORMAT_2, wm_sqlite_finish_format_2}};

wm_status wm_schema_version(wm_connection *connection, size_t *version, wm_error *err)
{
    sqlite3_stmt *query = wm_connection_statement(connection, "PRAGMA user_version", err);
    if (!query || sqlite3_step(query) != SQLITE_ROW)
        return wm_connection_fail(connection, err);
    *version = (size_t)sqlite3_column_int64(query, 0);
    sqlite3_reset(query);
    return WM_OK;
}

wm_status wm_schema_prepare(wm_sqlite *store, const char *folder, wm_error *err)
{
    wm_connection *writer = &store->writer;
    size_t version = 0;
    WM_TRY(wm_schema_version(writer, &version, err));
    if (version > WM_COUNT(migrations))
        return wm_fail(err, WM_UNAVAILABLE, NULL,
                       "%s holds format %zu, from a newer warpmill; this one reads up to %zu", folder, version,
                       WM_COUNT(migrations));

    if (version == 0)
        WM_TRY(wm_connection_script(writer, "PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL", err));
    else if (version < WM_COUNT(migrations))
        wm_log("migrating %s from format %zu, which reads every stored job once", folder, version);
    /* Every job waits while SQLite empties its log, so that is allowed to grow almost to its limit first. Another
     * connection must not do it meanwhile: before SQLite 3.51.3, a commit during that can corrupt the database. */
    WM_TRY(wm_connection_script(
        writer,
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216;"
        "PRAGMA wal_autocheckpoint = 3500",
        err));
    for (; version < WM_COUNT(migrations); version++) {
        char conclusion[64];
        snprintf(conclusion, sizeof conclusion, "PRAGMA user_version = %zu; COMMIT", version + 1);
        WM_TRY(wm_connection_script(writer, "BEGIN IMMEDIATE", err));
        WM_TRY(wm_connection_script(writer, migrations[version].sql, err));
        if (migrations[version].finish)
            WM_TRY(migrations[version].finish(store, err));
        WM_TRY(wm_connection_script(writer, conclusion, err));
    }
    return WM_OK;
}
