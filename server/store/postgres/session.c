/* One connection. libpq's blocking calls would wait for ever on a database that hangs, so all waiting is done here. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/log.h"
#include "server/store/postgres/database.h"

#include <assert.h>
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { SLICE_MS = 100, CONNECT_WITHIN_S = 3 };

static const char READ_ONLY_STATE[] = "25006"; /* read_only_sql_transaction */

/* Each statement is written for an index, and must keep to it even if it was planned while the tables were empty. The
 * time limits end what this node has given up on, or left open when it froze. */
static const char SETTINGS[] =
    "SET search_path = warpmill; SET default_transaction_isolation = 'read committed'; SET jit = off;"
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;"
    "SET enable_sort = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
    "SET statement_timeout = %1$d; SET idle_in_transaction_session_timeout = %1$d; SET tcp_user_timeout = %1$d;"
    "SET tcp_keepalives_idle = 60";

void wm_session_close(wm_session *session)
{
    PQfinish(session->connection);
    session->connection = NULL;
    memset(session->prepared, 0, sizeof session->prepared);
}

wm_status wm_postgres_fail_silent(wm_error *err)
{
    return wm_fail(err, WM_UNAVAILABLE, NULL, "the database does not answer");
}

static void note_silence(wm_postgres *store)
{
    pthread_mutex_lock(&store->lock);
    store->silent = true;
    store->era++;
    pthread_cond_broadcast(&store->freed);
    pthread_mutex_unlock(&store->lock);
}

wm_status wm_session_lost(wm_session *session, wm_error *err)
{
    wm_session_close(session);
    return wm_fail(err, WM_UNAVAILABLE, NULL, "the connection to the database was lost");
}

/* Silence is counted in slices and not by the clock, so that time for which this process was frozen does not count. */
static wm_status await_socket(wm_session *session, bool sending, wm_error *err)
{
    struct pollfd socket = {PQsocket(session->connection), POLLIN | (sending ? POLLOUT : 0)};
    for (int slices = 1; poll(&socket, 1, SLICE_MS) <= 0; slices++) {
        if (slices * SLICE_MS >= 1000 * (session->store->patience_s + session->extra_patience_s)) {
            wm_session_close(session);
            note_silence(session->store);
            return wm_postgres_fail_silent(err);
        }
    }
    return PQconsumeInput(session->connection) ? WM_OK : wm_session_lost(session, err);
}

/* Finishes sending, and keeps the last of the results. An error is always the last. */
static wm_status collect(wm_session *session, PGresult **last, wm_error *err)
{
    for (;;) {
        const int unsent = PQflush(session->connection);
        if (unsent < 0 || PQstatus(session->connection) != CONNECTION_OK)
            return wm_session_lost(session, err);
        if (unsent || PQisBusy(session->connection)) {
            WM_TRY(await_socket(session, unsent, err));
            continue;
        }
        PGresult *next = PQgetResult(session->connection);
        if (!next)
            return WM_OK;
        PQclear(*last);
        *last = next;
    }
}

/* After a switchover the old primary still answers, but refuses writes. Every session must look for the new one. */
static wm_status leave_former_primary(wm_session *session, wm_error *err)
{
    int era = session->era;
    atomic_compare_exchange_strong(&session->store->era, &era, era + 1);
    wm_session_close(session);
    return wm_fail(err, WM_UNAVAILABLE, NULL, "the database has become read-only, as after a switchover");
}

static wm_status conclude(wm_session *session, bool sent, PGresult **result, wm_error *err)
{
    PGresult *last = NULL;
    wm_status status = sent ? collect(session, &last, err) : wm_session_lost(session, err);
    if (status == WM_OK && PQresultStatus(last) != PGRES_COMMAND_OK && PQresultStatus(last) != PGRES_TUPLES_OK) {
        const char *why = PQresultErrorField(last, PG_DIAG_MESSAGE_PRIMARY);
        const char *state = PQresultErrorField(last, PG_DIAG_SQLSTATE);
        if (state && strcmp(state, READ_ONLY_STATE) == 0)
            status = leave_former_primary(session, err);
        else
            status =
                why ? wm_fail(err, WM_UNAVAILABLE, NULL, "the store failed: %s", why) : wm_session_lost(session, err);
    }
    if (status == WM_OK && result)
        *result = last;
    else
        PQclear(last);
    return status;
}

wm_status wm_session_script(wm_session *session, const char *sql, wm_error *err)
{
    return conclude(session, PQsendQuery(session->connection, sql), NULL, err);
}

static wm_status execute(wm_session *session, const wm_statement *q, PGresult **result, wm_error *err)
{
    int slot = 0;
    while (session->prepared[slot] && session->prepared[slot] != q->sql)
        slot++;
    assert(slot + 1 < WM_MOST_PREPARED);
    char name[16];
    snprintf(name, sizeof name, "s%d", slot);
    if (!session->prepared[slot])
        WM_TRY(conclude(session, PQsendPrepare(session->connection, name, q->sql, q->count, q->types), NULL, err));
    session->prepared[slot] = q->sql;

    int binary[WM_MOST_PARAMETERS];
    for (int i = 0; i < WM_MOST_PARAMETERS; i++)
        binary[i] = 1;
    const bool sent = PQsendQueryPrepared(session->connection, name, q->count, q->values, q->sizes, binary, 1);
    return conclude(session, sent, result, err);
}

wm_status wm_session_run(wm_session *session, wm_statement *q, PGresult **result, wm_error *err)
{
    const wm_status status = wm_statement_seal(q) ? execute(session, q, result, err) : wm_fail_memory(err);
    wm_statement_free(q);
    return status;
}

/* libpq's words name the host and the user, but never the password. Once there are clients they go only to the log. */
static wm_status fail_to_connect(wm_session *session, wm_error *err)
{
    wm_postgres *store = session->store;
    const char *why = PQerrorMessage(session->connection);
    wm_error_set(err, WM_UNAVAILABLE, "--store", "%.*s", (int)strcspn(why, "\n"), why);
    wm_session_close(session);
    pthread_mutex_lock(&store->lock);
    if (store->open) {
        if (strcmp(store->complaint, err->detail) != 0)
            wm_log("%s", err->detail);
        wm_text_copy(store->complaint, sizeof store->complaint, err->detail);
        wm_error_set(err, WM_UNAVAILABLE, NULL, "the database cannot be reached");
    }
    pthread_mutex_unlock(&store->lock);
    return WM_UNAVAILABLE;
}

/* libpq would print them in the midst of the log. */
static void ignore_notice(void *context, const char *message)
{
}

/* This one call does block, since only then does libpq keep to connect_timeout and go on to a URL's next host. */
static wm_status connect_anew(wm_session *session, wm_error *err)
{
    wm_postgres *store = session->store;
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%.0f", fmin(ceil(store->patience_s), CONNECT_WITHIN_S));
    const char *const keys[] = {"connect_timeout", "fallback_application_name", "target_session_attrs", "dbname", NULL};
    const char *const values[] = {seconds, "warpmilld", "read-write", store->url, NULL};
    const double began_s = wm_clock_s();
    session->era = store->era;
    session->connection = PQconnectdbParams(keys, values, true);
    if (PQstatus(session->connection) != CONNECTION_OK || PQsetnonblocking(session->connection, true) != 0) {
        if (wm_clock_s() - began_s >= 1) /* a refusal is quick, and may as well be had again */
            note_silence(store);
        return fail_to_connect(session, err);
    }
    PQsetNoticeProcessor(session->connection, ignore_notice, NULL);

    char settings[sizeof SETTINGS + 32];
    snprintf(settings, sizeof settings, SETTINGS, (int)fmin(1000 * (store->patience_s + 5), INT32_MAX));
    const wm_status status = wm_session_script(session, settings, err);
    if (status != WM_OK)
        wm_session_close(session);
    return status;
}

/* An idle session's socket is readable only if the database has closed it. */
wm_status wm_session_connect(wm_session *session, wm_error *err)
{
    if (session->connection && session->era == session->store->era &&
        poll(&(struct pollfd){PQsocket(session->connection), POLLIN}, 1, 0) == 0)
        return WM_OK;
    wm_session_close(session);
    return connect_anew(session, err);
}
