/* The HTTP server. */
#pragma once

#include "server/jobs/jobs.h"

typedef struct wm_http wm_http;

/* Binds the address in the settings. Connections wait in the kernel until wm_http_open. */
wm_status wm_http_listen(const wm_settings *settings, int *listener, wm_error *err);

/* Leaves the socket open for the program that this process becomes next, so that no client is turned away between. */
void wm_http_hand_down(int listener);

/* The socket stays the caller's. */
wm_status wm_http_open(wm_http **opened, int listener, const wm_settings *settings, wm_jobs *jobs, wm_store *store,
                       wm_error *err);

/* Lets the requests in hand finish, for a few seconds at most. Drain the jobs first, to end the long polls. */
void wm_http_close(wm_http *http);
