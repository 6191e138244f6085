/* The sessions that a node's threads share. While the database is silent nobody waits for one: only a probe tries it.
 */
#include "server/store/postgres/database.h"

/* The first that is free, so that a quiet node opens few. */
static wm_session *find_free(wm_postgres *store, wm_purpose purpose)
{
    if (purpose == WM_FOR_TRANSFER && store->transfers >= WM_MOST_TRANSFERS)
        return NULL;
    for (wm_session *session = store->sessions; session < store->sessions + WM_POOL_SESSIONS; session++)
        if (!session->taken)
            return session;
    return NULL;
}

wm_status wm_session_take(wm_postgres *store, wm_purpose purpose, wm_session **session, wm_error *err)
{
    wm_session *found = NULL;
    pthread_mutex_lock(&store->lock);
    while ((!store->silent || purpose == WM_FOR_PROBE) && !(found = find_free(store, purpose)))
        pthread_cond_wait(&store->freed, &store->lock);
    if (found) {
        found->taken = true;
        found->transferring = purpose == WM_FOR_TRANSFER;
        store->transfers += found->transferring;
    }
    pthread_mutex_unlock(&store->lock);
    if (!found)
        return wm_postgres_fail_silent(err);

    const wm_status status = wm_session_connect(found, err);
    if (status == WM_OK)
        *session = found;
    else
        wm_session_give(found);
    return status;
}

void wm_session_give(wm_session *session)
{
    wm_postgres *store = session->store;
    if (PQtransactionStatus(session->connection) != PQTRANS_IDLE) /* which rolls back what was left unfinished */
        wm_session_close(session);
    pthread_mutex_lock(&store->lock);
    session->taken = false;
    store->transfers -= session->transferring;
    pthread_cond_broadcast(&store->freed);
    pthread_mutex_unlock(&store->lock);
}

static wm_status ask(wm_postgres *store, wm_purpose purpose, wm_statement *q, PGresult **result, wm_error *err)
{
    wm_session *session = NULL;
    wm_status status = wm_session_take(store, purpose, &session, err);
    if (status != WM_OK) {
        wm_statement_free(q);
        return status;
    }
    status = wm_session_run(session, q, result, err);
    wm_session_give(session);
    return status;
}

wm_status wm_postgres_ask(wm_store *base, wm_statement *q, PGresult **result, wm_error *err)
{
    return ask(wm_postgres_of(base), WM_FOR_ROWS, q, result, err);
}

/* It reads the jobs' table and commits a write, as real work would. */
wm_status wm_postgres_probe(wm_store *base, wm_error *err)
{
    wm_postgres *store = wm_postgres_of(base);
    wm_statement q = {"SELECT add_usage('', 0, 0), EXISTS (SELECT FROM jobs WHERE id = '')"};
    WM_TRY(ask(store, WM_FOR_PROBE, &q, NULL, err));
    pthread_mutex_lock(&store->lock);
    store->silent = false;
    *store->complaint = '\0';
    pthread_mutex_unlock(&store->lock);
    return WM_OK;
}
