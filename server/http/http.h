/* The HTTP server. */
#pragma once

#include "server/http/tokens.h"
#include "server/queue/queue.h"

typedef struct wm_http wm_http;

/* Where clients come in, and what they are asked for. It is made before any job starts, so that a mistake in the
 * settings stops the server first. */
typedef struct {
    int socket;
    char address[96]; /* host:port, as bound */
    bool exposed;     /* other machines can connect */
    wm_tokens tokens;
    wm_span certificate, key; /* PEM; empty without TLS */
} wm_listener;

/* Binds the address in the settings, and reads and checks the TLS files into `arena`. Leaves the tokens to the caller.
 * Connections wait in the kernel until wm_http_open. */
wm_status wm_http_listen(const wm_settings *settings, wm_listener *listener, wm_arena *arena, wm_error *err);

/* Logs the address. */
void wm_http_announce(const wm_listener *listener);

/* Leaves the socket open for the program that this process becomes next, so that no client is turned away between. */
void wm_http_hand_down(const wm_listener *listener);

/* The listener stays the caller's. */
wm_status wm_http_open(wm_http **opened, const wm_listener *listener, const wm_settings *settings, wm_queue *queue,
                       wm_store *store, wm_error *err);

/* Lets the requests in hand finish, for a few seconds at most. Drain the queue first, to end the long polls. */
void wm_http_close(wm_http *http);
