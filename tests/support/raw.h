/* A client of the test's server on a bare socket, for what libcurl will not do: stall, trickle and hang up. */
#pragma once

#include "tests/support/server.h"

/* Connects and sends `start`. The caller closes it. */
int raw_open(const char *start);

/* Whether it all went. */
bool raw_send(int client, wm_span bytes);

/* Sends a request's head, which promises a body of that size. */
int raw_request(const char *method, const char *path, size_t body_bytes);

/* What has come by the time the server falls silent or closes. It waits for the first byte. */
const char *raw_read(int client);

/* Whether the server has closed it; does not wait. */
bool raw_closed(int client);
