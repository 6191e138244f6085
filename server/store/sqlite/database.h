/* The inside of the store in a data folder: SQLite's connections, their statements, and the folder of payload files. */
#pragma once

#include "server/store/backend.h"

#include <pthread.h>
#include <sqlite3.h>

enum { WM_STORE_READERS = 4, WM_MOST_STATEMENTS = 48, WM_PAGE_BYTES = 4096 };

/* Used by whoever holds `lock`. */
typedef struct {
    pthread_mutex_t lock;
    sqlite3 *db;
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[WM_MOST_STATEMENTS];
} wm_connection;

/* See syncer.c. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool due, closing, started;
    double noted_s;  /* when it became due */
    wm_buffer files; /* their names, each ending in a zero byte */
    pthread_t thread;
} wm_syncer;

typedef struct {
    wm_store base;
    int folder, payloads; /* open directories */
    int lock;             /* the file that keeps other servers out */
    _Atomic int64_t file_bytes, row_bytes;
    _Atomic int64_t
        spare_bytes; /* what the disk had free beyond the reserve when last asked, less what was taken since */
    wm_connection writer, readers[WM_STORE_READERS];
    bool syncing;     /* the writer's present setting */
    bool has_ballast; /* guarded by the writer's lock; see space.c */
    wm_syncer syncer;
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
WM_OPERATION(sync_sources);
WM_OPERATION(take_due);
WM_OPERATION(settle_due);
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

/* A statement with its parameters, which are the texts and then the integers. `sql` must be a literal. */
enum { WM_MOST_TEXTS = 4 };

typedef struct {
    const char *sql;
    const char *texts[WM_MOST_TEXTS]; /* NULL ends them */
    int64_t integers[4];
} wm_bound_statement;

/* `visit` is called for each row, and may be NULL. */
typedef void wm_step_visitor(void *context, sqlite3_stmt *row);
wm_status wm_connection_ask(wm_connection *connection, wm_bound_statement bound, wm_step_visitor *visit, void *context,
                            wm_error *err);

/* The same, to learn only whether there is a row. */
wm_status wm_connection_finds(wm_connection *connection, wm_bound_statement bound, bool *found, wm_error *err);

/* Empty for NULL. */
const char *wm_column_text(sqlite3_stmt *row, int column);

/* Runs any number of statements, which are not kept. */
wm_status wm_connection_script(wm_connection *connection, const char *sql, wm_error *err);

/* Whether its last error may be for want of room on the disk. */
bool wm_connection_lacked_room(const wm_connection *connection);

/* Returns one of the readers, locked. */
wm_connection *wm_sqlite_reader(wm_sqlite *store);

/* write.c. Beginning takes the writer, and concluding must follow, whatever that returned. */
wm_status wm_sqlite_begin(wm_sqlite *store, bool sync, wm_error *err);
wm_status wm_sqlite_conclude(wm_sqlite *store, wm_status status, wm_error *err);

/* Runs `change` as a transaction that must succeed even on a full disk. */
typedef wm_status wm_removal(wm_sqlite *store, const void *what, wm_error *err);
wm_status wm_sqlite_remove_by(wm_sqlite *store, wm_removal *change, const void *what, bool sync, wm_error *err);

/* Each is true of a row of its table that no job has pinned. */
#define WM_JOB_UNPINNED "NOT EXISTS (SELECT 1 FROM pins WHERE source = jobs.id)"
#define WM_DATA_UNPINNED "NOT EXISTS (SELECT 1 FROM pins WHERE source = data.id AND pins.owner = data.owner)"

/* data.c and pins.c, within a transaction. The last is for the start, and mends what a crash has left. */
wm_status wm_sqlite_expire_data(wm_sqlite *store, int most, bool *more, wm_error *err);
wm_status wm_pins_add(wm_sqlite *store, const char *job_id, const char *owner, const char *source, wm_error *err);
wm_status wm_pins_follow(wm_sqlite *store, wm_change *change, wm_error *err);
wm_removal wm_pins_recover;

/* schema.c. Preparing creates or migrates the tables, or finds that this release cannot use them. */
wm_status wm_schema_version(wm_connection *connection, size_t *version, wm_error *err);
wm_status wm_schema_prepare(wm_sqlite *store, const char *folder, wm_error *err);

/* format_2.c: the part of that migration which SQL cannot do. It runs in the migration's transaction. */
wm_status wm_sqlite_finish_format_2(wm_sqlite *store, wm_error *err);

/* files.c. Mapping gives WM_NOT_FOUND, and leaves `err` alone, if the file is absent or shorter than `bytes`. */
wm_status wm_files_map(const wm_sqlite *store, const char *name, size_t bytes, wm_span *mapping, wm_error *err);
wm_status wm_files_fail(const char *doing, int code, wm_error *err);
bool wm_files_exist(int folder); /* whether the data folder has any */

/* Removes the files that no row names: a crash can leave them. */
wm_status wm_files_sweep(wm_sqlite *store, wm_error *err);

/* space.c, with the writer held. Tidying asks how much the disk has free, and gives it some unused pages; it returns
 * whether it gave any. */
void wm_space_measure_rows(wm_sqlite *store);
bool wm_space_tidy(wm_sqlite *store);
void wm_space_drop_ballast(wm_sqlite *store);
void wm_space_reserve_log(wm_sqlite *store);

/* syncer.c. Note each commit that was not synced, and each file that a commit names and that was not. */
wm_status wm_syncer_start(wm_sqlite *store, wm_error *err);
void wm_syncer_note(wm_sqlite *store, const char *file); /* NULL for the commit alone */
void wm_syncer_stop(wm_sqlite *store);                   /* syncs what is left */
