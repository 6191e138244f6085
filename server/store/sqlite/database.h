/* The inside of the store in a data folder: SQLite's connections, their statements, and the folder of payload files. */
#pragma once

#include "server/store/backend.h"

#include <pthread.h>
#include <sqlite3.h>

enum { WM_STORE_READERS = 4, WM_MOST_STATEMENTS = 24, WM_PAGE_BYTES = 4096 };

/* Used by whoever holds `lock`. */
typedef struct {
    pthread_mutex_t lock;
    sqlite3 *db;
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[WM_MOST_STATEMENTS];
} wm_connection;

typedef struct {
    wm_store base;
    int folder, payloads; /* open directories */
    int lock;             /* the file that keeps other servers out */
    int64_t inherited;    /* jobs up to this number were made by an earlier process */
    _Atomic int64_t file_bytes, row_bytes;
    _Atomic int64_t
        spare_bytes; /* what the disk had free beyond the reserve when last asked, less what was taken since */
    wm_connection writer, readers[WM_STORE_READERS];
    bool syncing; /* the writer's present setting */
} wm_sqlite;

static inline wm_sqlite *wm_sqlite_of(wm_store *base)
{
    return (wm_sqlite *)base;
}

/* The members of its wm_store_ops. */
#define WM_OPERATION(name) __typeof__(*(wm_store_ops){0}.name) wm_sqlite_##name
WM_OPERATION(used_bytes);
WM_OPERATION(check_disk);
WM_OPERATION(write_file);
WM_OPERATION(sync);
WM_OPERATION(discard);
WM_OPERATION(open_file);
WM_OPERATION(read_blob);
WM_OPERATION(find);
WM_OPERATION(find_key);
WM_OPERATION(list);
WM_OPERATION(commit);
WM_OPERATION(remove);
WM_OPERATION(expire);
WM_OPERATION(probe);
#undef WM_OPERATION

wm_status wm_connection_open(wm_connection *connection, const char *path, wm_error *err);
void wm_connection_close(wm_connection *connection);

/* Fails with the connection's last error. */
wm_status wm_connection_fail(const wm_connection *connection, wm_error *err);

/* The statement for `sql`, which must be a literal: it is prepared once. NULL, with `err` filled, on failure. */
sqlite3_stmt *wm_connection_statement(wm_connection *connection, const char *sql, wm_error *err);

/* Steps a statement that gives no rows, and resets it. */
wm_status wm_connection_finish(wm_connection *connection, sqlite3_stmt *statement, wm_error *err);
wm_status wm_connection_run(wm_connection *connection, const char *sql, wm_error *err);

/* Returns one of the readers, locked. */
wm_connection *wm_sqlite_reader(wm_sqlite *store);

/* Creates the tables, or checks that this release can read them. */
wm_status wm_schema_prepare(wm_connection *writer, const char *folder, wm_error *err);

void wm_payloads_unlink(wm_sqlite *store, const char *id, wm_phase phase);

/* Removes the files that no row names: a crash can leave them. */
wm_status wm_payloads_sweep(wm_sqlite *store, wm_error *err);

/* With the writer held. The second also asks how much the disk has free, and gives it some unused pages; it returns
 * whether it gave any. */
void wm_space_measure_rows(wm_sqlite *store);
bool wm_space_tidy(wm_sqlite *store);

static inline wm_phase wm_row_phase(const wm_row *row)
{
    return wm_job_ended(row->info.status) ? WM_RESULT : WM_INPUT;
}
