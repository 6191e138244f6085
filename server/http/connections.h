/* The open connections, and a thread that watches them. libmicrohttpd times out only a connection that is wholly idle,
 * and notices nothing about one that is suspended. The watch closes those that trickle, and sees clients hang up. */
#pragma once

#include "server/http/certificate.h"

#include <netinet/in.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct wm_connections wm_connections;

typedef enum { WM_AWAITING_HEADERS, WM_RECEIVING, WM_SERVING, WM_SENDING } wm_link_phase;

/* One connection. Its event loop changes it, through the functions below. */
typedef struct wm_link {
    wm_connections *all;
    int socket;
    char client[INET6_ADDRSTRLEN];
    wm_certificate *certificate; /* which it holds; NULL without TLS */
    bool excess;                 /* it came when there was no room */
    _Atomic wm_link_phase phase;
    _Atomic double since_s, deadline_s;
    _Atomic bool gone;   /* the client hung up while it was being served */
    _Atomic bool served; /* a whole request has come on it */
    LIST_ENTRY(wm_link) in_all;
} wm_link;

/* Raises the limit on open files as far as needed. Close it even if this fails, and after the last link is dropped. */
wm_status wm_connections_open(wm_connections **opened, const wm_settings *settings, wm_error *err);
void wm_connections_close(wm_connections *all);

int wm_connections_count(const wm_connections *all);
int wm_connections_limit(const wm_connections *all); /* --max-connections, or less for want of files */

/* Whether one has only just come, and has yet to send its first request. A server that is closing waits for that. */
bool wm_connections_has_newcomer(wm_connections *all);

/* How many to accept: a few more than the limit, so that those can be told why they are refused. */
int wm_connections_most_accepted(const wm_connections *all);

/* The share of the limit past which idle connections are closed, and which long polls may not exceed. */
int wm_connections_crowd(const wm_connections *all);

/* NULL if there is no memory. Drop it before its socket is closed. */
wm_link *wm_link_new(wm_connections *all, int socket, const struct sockaddr *client);
void wm_link_drop(wm_link *link);

/* `bytes` is the size of the reply, for WM_SENDING. */
void wm_link_enter(wm_link *link, wm_link_phase phase, size_t bytes);

/* Each piece of a body buys the client time. */
void wm_link_received(wm_link *link, size_t bytes);

/* Whether its requests must be refused. */
bool wm_link_over_limit(wm_link *link);
