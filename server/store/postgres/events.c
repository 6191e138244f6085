/* LISTEN, on a session of its own. The trigger in schema.c sends most of what it hears. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/store/postgres/database.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

enum { WAIT_MS = 100 };

/* A connection that has died unannounced looks like one with no news, so a quiet one is sent a query. */
static const double QUIET_S = 2;

static const char *const channels[] = {[WM_EVENT_QUEUED] = "warpmill_queued",
                                       [WM_EVENT_STOP] = "warpmill_stop",
                                       [WM_EVENT_ENDED] = "warpmill_ended",
                                       [WM_EVENT_MEMBERS] = "warpmill_members"};

static wm_status subscribe(wm_session *session, unsigned kinds, wm_error *err)
{
    if (session->store->silent)
        return wm_postgres_fail_silent(err);
    WM_TRY(wm_session_connect(session, err));
    for (size_t kind = 0; kind < WM_COUNT(channels); kind++) {
        char sql[64];
        snprintf(sql, sizeof sql, "LISTEN %s", channels[kind]);
        if (kinds >> kind & 1)
            WM_TRY(wm_session_script(session, sql, err));
    }
    return WM_OK;
}

static wm_status hear(wm_postgres *store, unsigned kinds, wm_event_visitor *visit, void *context, wm_error *err)
{
    wm_session *session = &store->listener;
    if (!session->connection || session->era != store->era) {
        WM_TRY(subscribe(session, kinds, err));
        visit(context, (wm_event){WM_EVENT_GAP});
    } else if (poll(&(struct pollfd){PQsocket(session->connection), POLLIN}, 1, WAIT_MS) > 0) {
        if (!PQconsumeInput(session->connection))
            return wm_session_lost(session, err);
    } else if (wm_clock_s() - store->heard_s > QUIET_S) {
        WM_TRY(wm_session_script(session, "SELECT", err));
    } else {
        return WM_OK;
    }
    store->heard_s = wm_clock_s();
    return WM_OK;
}

wm_status wm_store_listen(wm_store *store, unsigned kinds, wm_event_visitor *visit, void *context, wm_error *err)
{
    wm_postgres *postgres = wm_postgres_of(store);
    const wm_status status = hear(postgres, kinds, visit, context, err);
    if (status != WM_OK) {
        wm_session_close(&postgres->listener);
        return status;
    }
    for (PGnotify *note = NULL; (note = PQnotifies(postgres->listener.connection)); PQfreemem(note))
        for (wm_event_kind kind = WM_EVENT_QUEUED; kind < WM_COUNT(channels); kind++)
            if (strcmp(note->relname, channels[kind]) == 0)
                visit(context, (wm_event){kind, note->extra, wm_demand_named(note->extra, WM_ANY_GPU)});
    return WM_OK;
}
