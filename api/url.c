#include "api/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Takes letters, digits and `others` from the start of `rest`. */
static wm_span take(wm_span *rest, const char *others)
{
    wm_span run = {rest->data, 0};
    while (run.size < rest->size && run.data[run.size] &&
           (isalnum((unsigned char)run.data[run.size]) || strchr(others, run.data[run.size])))
        run.size++;
    *rest = wm_span_from(*rest, run.size);
    return run;
}

static bool take_prefix(wm_span *rest, const char *prefix)
{
    const bool found = wm_span_starts(*rest, prefix);
    *rest = wm_span_from(*rest, found ? strlen(prefix) : 0);
    return found;
}

static bool take_authority(wm_span *rest, wm_url *url)
{
    const bool bracketed = take_prefix(rest, "[");
    url->host = take(rest, bracketed ? ":." : "-._");
    if (url->host.size == 0 || (bracketed && !take_prefix(rest, "]")))
        return false;
    const wm_span digits = take_prefix(rest, ":") ? take(rest, "") : (wm_span){0};
    for (size_t i = 0; i < digits.size; i++) {
        url->port = url->port * 10 + digits.data[i] - '0';
        if (!isdigit((unsigned char)digits.data[i]) || url->port > UINT16_MAX)
            return false;
    }
    return true;
}

bool wm_url_parse(wm_span text, wm_url *url)
{
    *url = (wm_url){.scheme = take(&text, "+-.")};
    if (url->scheme.size == 0 || !take_prefix(&text, "://") || !take_authority(&text, url) ||
        (text.size > 0 && text.data[0] != '/'))
        return false;
    url->path = take(&text, "/-._~%@+=:");
    while (url->path.size > 0 && url->path.data[url->path.size - 1] == '/')
        url->path.size--;
    return text.size == 0;
}

bool wm_url_parse_authority(wm_span text, wm_url *url)
{
    *url = (wm_url){.scheme = wm_span_of(""), .path = wm_span_of("")};
    return take_authority(&text, url) && text.size == 0;
}

static bool same_word(wm_span a, wm_span b)
{
    return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

bool wm_url_same_host(const wm_url *a, const wm_url *b)
{
    return same_word(a->host, b->host);
}

static int port_of(const wm_url *url)
{
    return url->port ? url->port : wm_span_is(url->scheme, "https") ? 443 : wm_span_is(url->scheme, "http") ? 80 : 0;
}

bool wm_url_same_origin(const wm_url *a, const wm_url *b)
{
    return same_word(a->scheme, b->scheme) && wm_url_same_host(a, b) && port_of(a) == port_of(b);
}

bool wm_url_is_loopback(const wm_url *url)
{
    static const char under[] = ".localhost"; /* RFC 6761 keeps these for loopback */
    wm_span host = url->host;
    host.size -= host.data[host.size - 1] == '.';
    if (wm_span_is(host, "localhost") ||
        (host.size >= sizeof under && wm_span_is(wm_span_from(host, host.size - strlen(under)), under)))
        return true;
    char text[INET6_ADDRSTRLEN];
    struct in_addr four;
    struct in6_addr six;
    if (host.size >= sizeof text)
        return false;
    snprintf(text, sizeof text, "%.*s", (int)host.size, host.data);
    return (inet_pton(AF_INET, text, &four) == 1 && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, text, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}
