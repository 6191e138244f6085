#include "server/http/guard.h"

#include "api/url.h"

#include <string.h>

static bool is_listed(const char *list, const char *origin)
{
    wm_url sent, allowed;
    const bool parsed = wm_url_parse(wm_span_of(origin), &sent);
    for (wm_span rest = wm_span_of(list ? list : ""); rest.size > 0;) {
        const wm_span item = wm_span_trim(wm_span_split(&rest, ','));
        if (wm_span_is(item, "*") || (parsed && wm_url_parse(item, &allowed) && wm_url_same_origin(&sent, &allowed)))
            return true;
    }
    return false;
}

static bool read_public_url(const wm_request *r, wm_url *url)
{
    return r->http->settings->public_url && wm_url_parse(wm_span_of(r->http->settings->public_url), url);
}

/* The scheme is taken on trust, since a proxy may have ended TLS. */
static bool is_own_origin(const wm_request *r, const char *origin)
{
    const char *host = wm_request_header(r, MHD_HTTP_HEADER_HOST);
    wm_url sent, own;
    if (!wm_url_parse(wm_span_of(origin), &sent))
        return false;
    if (read_public_url(r, &own) && wm_url_same_origin(&sent, &own))
        return true;
    if (!host || !wm_url_parse_authority(wm_span_of(host), &own))
        return false;
    own.scheme = sent.scheme;
    return wm_url_same_origin(&sent, &own);
}

/* Against DNS rebinding: a site can point its name at 127.0.0.1, and then has the same origin as a server there. */
static wm_status check_host(wm_request *r)
{
    const char *host = wm_request_header(r, MHD_HTTP_HEADER_HOST);
    wm_url sent, public;
    if (!host || (wm_url_parse_authority(wm_span_of(host), &sent) &&
                  (wm_url_is_loopback(&sent) || wm_span_is(sent.host, r->http->settings->host) ||
                   (read_public_url(r, &public) && wm_url_same_host(&sent, &public)))))
        return WM_OK;
    return wm_fail(
        &r->error, WM_FORBIDDEN, "Host",
        "%.100s is not a name of this machine's loopback; behind a proxy, start the server with --public-url", host);
}

static wm_status refuse_origin(wm_request *r, const char *origin)
{
    return wm_fail(&r->error, WM_FORBIDDEN, "Origin", "pages from %.100s may not call this server (--allow-origin)",
                   origin);
}

static wm_status check_token(wm_request *r)
{
    const char *header = wm_request_header(r, MHD_HTTP_HEADER_AUTHORIZATION);
    wm_span secret = wm_span_trim(wm_span_of(header ? header : ""));
    if (!wm_span_is(wm_span_split(&secret, ' '), "Bearer"))
        return wm_fail(&r->error, WM_UNAUTHORIZED, NULL,
                       "this server needs the header Authorization: Bearer, then a token");
    r->tokens_version = wm_credentials_tokens_version(r->http->credentials);
    if (!wm_credentials_find_token(r->http->credentials, wm_span_trim(secret), &r->caller))
        return wm_fail(&r->error, WM_UNAUTHORIZED, NULL, "the token is not one of this server's");
    return WM_OK;
}

wm_status wm_guard_check_again(wm_request *r)
{
    if (!*r->caller.label || r->tokens_version == wm_credentials_tokens_version(r->http->credentials))
        return WM_OK;
    const wm_token before = r->caller;
    if (check_token(r) == WM_OK && strcmp(r->caller.owner, before.owner) == 0)
        return WM_OK;
    r->caller = before;
    return wm_fail(&r->error, WM_UNAUTHORIZED, NULL, "the token was revoked during this request");
}

static bool is_under(const char *path, const char *top)
{
    const size_t size = strlen(top);
    return strncmp(path, top, size) == 0 && (path[size] == '\0' || path[size] == '/');
}

static wm_status answer_preflight(wm_request *r)
{
    WM_TRY(wm_reply_body(r, NULL, &(wm_buffer){0}));
    wm_reply_header(r, "Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE");
    wm_reply_header(r, "Access-Control-Allow-Headers",
                    "Authorization, Content-Type, Content-Encoding, Idempotency-Key, Prefer, *");
    wm_reply_header(r, "Access-Control-Max-Age", "600");
    return wm_reply_send(r, MHD_HTTP_NO_CONTENT);
}

wm_status wm_guard_check(wm_request *r)
{
    static const wm_route preflight = {"OPTIONS", "*", answer_preflight};
    const char *origin = wm_request_header(r, MHD_HTTP_HEADER_ORIGIN);
    const bool has_tokens = wm_credentials_has_tokens(r->http->credentials);
    r->cors_allowed = origin && is_listed(r->http->settings->allow_origin, origin);
    if (!has_tokens && !r->http->listener->exposed)
        WM_TRY(check_host(r));
    if (origin && strcmp(r->method, "OPTIONS") == 0 && wm_request_header(r, "Access-Control-Request-Method")) {
        r->route = &preflight;
        return r->cors_allowed ? WM_OK : refuse_origin(r, origin);
    }
    if (has_tokens)
        return is_under(r->path, "/v1") || is_under(r->path, "/metrics") ? check_token(r) : WM_OK;
    return !origin || r->cors_allowed || is_own_origin(r, origin) ? WM_OK : refuse_origin(r, origin);
}

void wm_guard_add_headers(wm_request *r)
{
    wm_reply_header(r, "X-Content-Type-Options", "nosniff");
    if (r->http->settings->allow_origin)
        wm_reply_header(r, MHD_HTTP_HEADER_VARY, "Origin");
    if (r->cors_allowed) {
        wm_reply_header(r, "Access-Control-Allow-Origin", wm_request_header(r, MHD_HTTP_HEADER_ORIGIN));
        wm_reply_header(r, "Access-Control-Expose-Headers",
                        "Location, Content-Location, Retry-After, Allow, WWW-Authenticate, Warpmill-Warnings");
    }
}
