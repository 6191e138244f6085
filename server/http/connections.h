/* The open connections, and a thread that monitors them. libmicrohttpd times out only a connection that is wholly idle,
 * and notices nothing about one that is suspended. The monitor closes those that send too slowly, and sees clients hang
 * up. */
#pragma once

#include "server/http/certificate.h"

#include <netinet/in.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct wm_connections wm_connections;

typedef enum { WM_AWAITING_HEADERS, WM_RECEIVING, WM_SERVING, WM_SENDING } wm_peer_phase;

/* The state of one client's connection. Its event loop changes it, through the functions below. */
typedef struct wm_peer {
    wm_connections *all;
    int socket;
    char client[INET6_ADDRSTRLEN];
    wm_certificate *certificate; /* which it holds; NULL without TLS */
    bool over_limit;             /* it was accepted above the limit, only to be told so */
    _Atomic wm_peer_phase phase;
    _Atomic double since_s, deadline_s;
    _Atomic bool gone;   /* the client hung up while it was being served */
    _Atomic bool served; /* a whole request has come on it */
    LIST_ENTRY(wm_peer) in_all;
} wm_peer;

/* Raises the limit on open files as far as needed. Close it even if this fails, and after the last peer is freed. */
wm_status wm_connections_open(wm_connections **opened, const wm_settings *settings, wm_error *err);
void wm_connections_close(wm_connections *all);

int wm_connections_count(const wm_connections *all);
int wm_connections_limit(const wm_connections *all); /* --max-connections, or less if too few files may be open */

/* Whether one was accepted in the last second and has sent no request yet. A stopping server waits for that request. */
bool wm_connections_awaits_first_request(wm_connections *all);

/* How many to accept: a few more than the limit, so that those can be told why they are refused. */
int wm_connections_most_accepted(const wm_connections *all);

/* 7/8 of the limit. Above it idle connections are closed early, and no more long polls are accepted. */
int wm_connections_soft_limit(const wm_connections *all);

/* NULL if there is no memory. Free it before its socket is closed. */
wm_peer *wm_peer_new(wm_connections *all, int socket, const struct sockaddr *client);
void wm_peer_free(wm_peer *peer);

/* `bytes` is the size of the reply, for WM_SENDING. */
void wm_peer_set_phase(wm_peer *peer, wm_peer_phase phase, size_t bytes);

/* Extends the deadline, in proportion to the bytes of the body that have just arrived. */
void wm_peer_received(wm_peer *peer, size_t bytes);

/* Whether its requests must be refused. */
bool wm_peer_over_limit(wm_peer *peer);
