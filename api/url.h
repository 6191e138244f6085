/* Just enough of URLs to compare origins and hosts. */
#pragma once

#include "compute/core/text.h"

typedef struct {
    wm_span scheme;
    wm_span host; /* an IPv6 address has no brackets */
    int port;     /* 0 if none is written */
    wm_span path; /* without a slash at its end */
} wm_url;

/* `scheme://host[:port][/path]`, in plain ASCII, with no user, query or fragment. */
bool wm_url_parse(wm_span text, wm_url *url);

/* `host[:port]`, as in the header Host. */
bool wm_url_parse_authority(wm_span text, wm_url *url);

bool wm_url_same_host(const wm_url *a, const wm_url *b);
bool wm_url_same_origin(const wm_url *a, const wm_url *b);

/* Whether the host is one that no DNS server can point elsewhere. */
bool wm_url_is_loopback(const wm_url *url);
