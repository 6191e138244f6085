/* libmicrohttpd's side: its callbacks, which run a request's steps on the event loop and free it. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/http/guard.h"
#include "server/http/intake.h"
#include "server/http/report.h"
#include "server/http/upload.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/abstract.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    CONNECTION_BYTES = 64 << 10, /* for headers, and for the body in passing */
    LOOKUP_THREADS = 4,
};

/* When the server stops: how long decoding and drawing may go on, and how long replies may take to leave. */
static const double INTERRUPT_AFTER_S = 1, CLOSE_WITHIN_S = 5;

enum { ACCEPT_IN_FLIGHT_US = 20000 };

static enum MHD_Result queue_reply(wm_request *r)
{
    if (!r->response)
        return MHD_NO;
    wm_guard_add_headers(r);
    if (r->peer->over_limit || r->close_after_reply)
        wm_reply_header(r, MHD_HTTP_HEADER_CONNECTION, "close");
    wm_peer_set_phase(r->peer, WM_SENDING, r->reply_bytes);
    return MHD_queue_response(r->connection, r->http_status, r->response);
}

/* NULL if there is no memory, for it or for its connection. */
static wm_request *new_request(wm_event_loop *loop, struct MHD_Connection *connection, const char *method,
                               const char *path)
{
    wm_peer *peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    wm_request *r = peer ? calloc(1, sizeof *r) : NULL;
    if (!r)
        return NULL;
    r->http = loop->http;
    r->loop = loop;
    r->connection = connection;
    r->peer = peer;
    r->began_s = wm_clock_s();
    r->path = path;
    r->most_work_bytes = WM_LIGHT_BYTES;
    wm_text_copy(r->method, sizeof r->method, method);
    wm_text_copy(r->logged_path, sizeof r->logged_path, path);
    wm_memory_budget_open(&r->budget, loop->queue, r->http->settings->max_memory_bytes);
    return r;
}

/* Called when the headers have come, for each piece of the body, at its end, and after each resume. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *data, size_t *size, void **state)
{
    wm_request *r = *state;
    if (!r) {
        r = *state = new_request(context, connection, method, path);
        if (!r)
            return MHD_NO;
        const bool wanted = wm_intake_headers(r);
        wm_peer_set_phase(r->peer, WM_RECEIVING, 0);
        return wanted ? MHD_YES : queue_reply(r);
    }
    if (*size > 0) {
        wm_span piece = {data, *size};
        r->is_suspended = false;
        const bool goes_on = wm_intake_piece(r, &piece);
        *size = piece.size;
        return goes_on || r->is_suspended ? MHD_YES : MHD_NO;
    }

    wm_request_step *step = r->begun ? r->next : wm_intake_end;
    if (!r->begun) {
        r->http->active_requests++;
        wm_peer_set_phase(r->peer, WM_SERVING, 0);
    }
    r->begun = true;
    r->is_suspended = false;
    r->next = NULL;
    if (step)
        wm_request_run(r, step);
    return r->is_suspended ? MHD_YES : queue_reply(r);
}

static void complete(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why)
{
    wm_request *r = *state;
    if (!r)
        return;
    wm_report_request(r, why == MHD_REQUEST_TERMINATED_COMPLETED_OK && !r->peer->gone);
    wm_peer_set_phase(r->peer, WM_AWAITING_HEADERS, 0);
    if (r->response)
        MHD_destroy_response(r->response);
    wm_job_ref_release(&r->job);
    wm_upload_close(r);
    wm_buffer_free(&r->body);
    wm_arena_free(&r->arena);
    wm_memory_budget_release(&r->budget);
    r->http->active_requests -= r->begun;
    free(r);
    *state = NULL;
}

/* libmicrohttpd cannot change a daemon's certificate, so each connection's TLS session is given its own, before the
 * handshake. */
static bool start_tls(const wm_http *http, struct MHD_Connection *connection, wm_peer *peer)
{
    peer->certificate = wm_credentials_hold_certificate(http->credentials);
    void *session = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
    return wm_certificate_present(peer->certificate, session);
}

/* A daemon with TLS must have a certificate or this callback. Only a session that start_tls missed would call it. */
static int refuse_handshake(gnutls_session_t session, const gnutls_datum_t *authorities, int authority_count,
                            const gnutls_pk_algorithm_t *algorithms, int algorithm_count, gnutls_pcert_st **chain,
                            unsigned *chain_length, gnutls_privkey_t *key)
{
    *chain_length = 0;
    return -1;
}

/* The library tells of a closing after it has ended the TLS session, and before it closes the socket. */
static void note_connection(void *context, struct MHD_Connection *connection, void **peer,
                            enum MHD_ConnectionNotificationCode what)
{
    wm_event_loop *loop = context;
    const wm_http *http = loop->http;
    if (what != MHD_CONNECTION_NOTIFY_STARTED) {
        wm_peer_free(*peer);
        wm_event_loop_wake(loop); /* a daemon that was full listens again only from its next pass */
        return;
    }
    const int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *peer = wm_peer_new(http->connections, socket,
                        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    if (!*peer || (http->listener->tls && !start_tls(http, connection, *peer)))
        shutdown(socket, SHUT_RDWR);
}

/* Each event loop is a daemon of its own, with its own copy of the listening socket to close. The library's pool of
 * threads cannot leave the socket open for a restart: stopping the pool shuts the socket down, and MHD_quiesce_daemon,
 * which would prevent that, races with the loops and can abort the process. */
static wm_status start_loop(wm_http *http, int most_connections, wm_error *err)
{
    const wm_listener *listener = http->listener;
    const int socket = fcntl(listener->socket, F_DUPFD_CLOEXEC, 0);
    if (socket < 0)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "cannot copy the listening socket: %s", strerror(errno));
    struct MHD_OptionItem options[8] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, most_connections, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, (intptr_t)fmin(ceil(http->settings->client_timeout_s), INT32_MAX), NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
    };
    size_t count = 5;
    if (listener->tls) {
        options[count++] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_CERT_CALLBACK, 0, (void *)refuse_handshake};
        options[count++] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"};
    }
    options[count].option = MHD_OPTION_END;
    const unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (listener->tls ? MHD_USE_TLS : 0);
    wm_event_loop *loop = &http->loops[http->loop_count];
    *loop = (wm_event_loop){http, http->queue, .socket = socket};
    loop->daemon = MHD_start_daemon(flags, 0, NULL, NULL, handle, loop, MHD_OPTION_NOTIFY_COMPLETED, complete, NULL,
                                    MHD_OPTION_NOTIFY_CONNECTION, note_connection, loop, MHD_OPTION_ARRAY, options,
                                    MHD_OPTION_END);
    if (!loop->daemon)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "libmicrohttpd could not start");
    WM_TRY(wm_event_loop_start(loop, err));
    http->loop_count++;
    return WM_OK;
}

static wm_status start(wm_http *http, wm_error *err)
{
    WM_TRY(wm_connections_open(&http->connections, http->settings, err));
    WM_TRY(wm_pool_open(&http->lookups, "wm-lookup", LOOKUP_THREADS, err));
    WM_TRY(wm_pool_open(&http->light, "wm-light", WM_MAX(http->settings->threads / 4, 2), err));
    WM_TRY(wm_pool_open(&http->heavy, "wm-heavy", WM_MAX(http->settings->threads / 2, 4), err));
    WM_TRY(wm_pool_open(&http->usage, "wm-usage", 1, err));
    const int loops = WM_MAX(WM_MIN(http->settings->threads / 4, WM_MOST_EVENT_LOOPS), 1);
    const int accepted = wm_connections_most_accepted(http->connections);
    for (int loop = 0; loop < loops; loop++)
        WM_TRY(start_loop(http, (accepted + loop) / loops, err));
    return WM_OK;
}

wm_status wm_http_open(wm_http **opened, const wm_listener *listener, wm_credentials *credentials,
                       const wm_settings *settings, wm_queue *queue, wm_store *store, wm_error *err)
{
    wm_http *http = malloc(sizeof *http);
    if (!http)
        return wm_fail_memory(err);
    *http = (wm_http){.listener = listener,
                      .credentials = credentials,
                      .settings = settings,
                      .queue = queue,
                      .store = store,
                      .interrupt_s = INFINITY};
    const wm_status status = start(http, err);
    if (status == WM_OK)
        *opened = http;
    else
        wm_http_close(http);
    return status;
}

/* From now on new clients wait in the kernel, for the next process if there is one. The socket stays in each loop's
 * epoll set, with no events, because the library aborts if it goes to remove the socket and finds it gone. */
static void stop_accepting(const wm_http *http)
{
    for (const wm_event_loop *loop = http->loops; loop < http->loops + http->loop_count; loop++)
        epoll_ctl(loop->epoll, EPOLL_CTL_MOD, loop->socket, &(struct epoll_event){.data.ptr = loop->daemon});
    usleep(ACCEPT_IN_FLIGHT_US);
}

static bool has_unanswered_clients(const wm_http *http)
{
    return (http->loop_count > 0 && wm_connections_awaits_first_request(http->connections)) ||
           http->active_requests > 0;
}

void wm_http_close(wm_http *http)
{
    if (!http)
        return;
    http->interrupt_s = wm_clock_s() + INTERRUPT_AFTER_S;
    stop_accepting(http);
    for (const double deadline_s = wm_clock_s() + CLOSE_WITHIN_S;
         has_unanswered_clients(http) && wm_clock_s() < deadline_s;)
        usleep(1000);
    http->closing = true;
    while (http->suspended > 0)
        usleep(1000);
    for (int loop = 0; loop < http->loop_count; loop++)
        wm_event_loop_stop(&http->loops[loop]);
    wm_pool_close(http->lookups);
    wm_pool_close(http->light);
    wm_pool_close(http->heavy);
    wm_pool_close(http->usage);
    wm_connections_close(http->connections);
    free(http);
}
