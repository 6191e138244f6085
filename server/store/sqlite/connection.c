#include "server/store/sqlite/database.h"

#include <assert.h>
#include <string.h>

wm_status wm_connection_fail(const wm_connection *connection, wm_error *err)
{
    if (sqlite3_errcode(connection->db) == SQLITE_CORRUPT) /* trying again would not help */
        return wm_fail(err, WM_INTERNAL, NULL, "the store is damaged: %s", sqlite3_errmsg(connection->db));
    return wm_fail(err, WM_UNAVAILABLE, NULL, "the store failed: %s", sqlite3_errmsg(connection->db));
}

wm_status wm_connection_open(wm_connection *connection, const char *path, wm_error *err)
{
    if (sqlite3_open_v2(path, &connection->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        return wm_connection_fail(connection, err);
    sqlite3_busy_timeout(connection->db, 5000);
    return WM_OK;
}

void wm_connection_close(wm_connection *connection)
{
    for (int i = 0; i < WM_MOST_STATEMENTS; i++)
        sqlite3_finalize(connection->statements[i].prepared);
    sqlite3_close(connection->db);
    connection->db = NULL;
    memset(connection->statements, 0, sizeof connection->statements);
}

sqlite3_stmt *wm_connection_statement(wm_connection *connection, const char *sql, wm_error *err)
{
    int i = 0;
    for (; connection->statements[i].sql; i++)
        if (connection->statements[i].sql == sql)
            return connection->statements[i].prepared;
    assert(i + 1 < WM_MOST_STATEMENTS);
    if (sqlite3_prepare_v3(connection->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &connection->statements[i].prepared,
                           NULL) != SQLITE_OK) {
        wm_connection_fail(connection, err);
        return NULL;
    }
    connection->statements[i].sql = sql;
    return connection->statements[i].prepared;
}

wm_status wm_connection_finish(wm_connection *connection, sqlite3_stmt *statement, wm_error *err)
{
    const wm_status status = sqlite3_step(statement) == SQLITE_DONE ? WM_OK : wm_connection_fail(connection, err);
    sqlite3_reset(statement);
    return status;
}

wm_status wm_connection_run(wm_connection *connection, const char *sql, wm_error *err)
{
    sqlite3_stmt *statement = wm_connection_statement(connection, sql, err);
    return statement ? wm_connection_finish(connection, statement, err) : WM_UNAVAILABLE;
}

wm_status wm_connection_ask(wm_connection *connection, wm_bound_statement bound, wm_step_visitor *visit, void *context,
                            wm_error *err)
{
    sqlite3_stmt *s = wm_connection_statement(connection, bound.sql, err);
    if (!s)
        return WM_UNAVAILABLE;
    int texts = 0, code = SQLITE_DONE;
    for (; texts < WM_MOST_TEXTS && bound.texts[texts]; texts++)
        sqlite3_bind_text(s, texts + 1, bound.texts[texts], -1, SQLITE_STATIC);
    for (int i = texts; i < sqlite3_bind_parameter_count(s); i++)
        sqlite3_bind_int64(s, i + 1, bound.integers[i - texts]);
    while ((code = sqlite3_step(s)) == SQLITE_ROW) {
        if (visit)
            visit(context, s);
        if (sqlite3_errcode(connection->db) == SQLITE_NOMEM) /* some of the row's texts were missing */
            break;
    }
    const wm_status status = code == SQLITE_DONE ? WM_OK : wm_connection_fail(connection, err);
    sqlite3_reset(s);
    return status;
}

static void note_found(void *found, sqlite3_stmt *row)
{
    *(bool *)found = true;
}

wm_status wm_connection_finds(wm_connection *connection, wm_bound_statement bound, bool *found, wm_error *err)
{
    *found = false;
    return wm_connection_ask(connection, bound, note_found, found, err);
}

const char *wm_column_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

wm_status wm_connection_script(wm_connection *connection, const char *sql, wm_error *err)
{
    return sqlite3_exec(connection->db, sql, NULL, NULL, NULL) == SQLITE_OK ? WM_OK
                                                                            : wm_connection_fail(connection, err);
}

/* Only a plain write is reported as SQLITE_FULL. Making a file, or growing the log's index, is not. */
bool wm_connection_lacked_room(const wm_connection *connection)
{
    const int code = sqlite3_errcode(connection->db);
    return code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
}

wm_connection *wm_sqlite_reader(wm_sqlite *store)
{
    for (int i = 1; i < WM_STORE_READERS; i++)
        if (pthread_mutex_trylock(&store->readers[i].lock) == 0)
            return &store->readers[i];
    pthread_mutex_lock(&store->readers[0].lock);
    return &store->readers[0];
}
