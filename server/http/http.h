/* The HTTP server. */
#pragma once

#include "server/http/credentials.h"
#include "server/queue/queue.h"

typedef struct wm_http wm_http;

/* The listening socket. It is bound before any job starts, so that a mistake in the settings stops the server first. */
typedef struct {
    int socket;
    char address[96]; /* host:port, as bound */
    bool exposed;     /* other machines can connect */
    bool tls;
} wm_listener;

/* Binds the address in the settings. Connections wait in the kernel until wm_http_open. */
wm_status wm_http_listen(const wm_settings *settings, wm_listener *listener, wm_error *err);

/* Logs the address. */
void wm_http_announce(const wm_listener *listener);

/* Keeps the socket open across exec, so that no connection is refused while the server restarts itself. */
void wm_http_keep_socket_for_restart(const wm_listener *listener);

/* The listener and the credentials stay the caller's. */
wm_status wm_http_open(wm_http **opened, const wm_listener *listener, wm_credentials *credentials,
                       const wm_settings *settings, wm_queue *queue, wm_store *store, wm_error *err);

/* Lets the active requests finish, for a few seconds at most. Drain the queue first, to end the long polls. */
void wm_http_close(wm_http *http);
