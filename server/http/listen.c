#include "server/http/http.h"
#include "server/log.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char HANDED_DOWN[] = "WARPMILLD_INHERITED_SOCKET";

static bool is_loopback(const struct addrinfo *address)
{
    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address->ai_addr)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address->ai_addr)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static void announce(int listener)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    if (getsockname(listener, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    wm_log(bound.ss_family == AF_INET6 ? "listening on http://[%s]:%s" : "listening on http://%s:%s", host, port);
}

static wm_status bind_to(const struct addrinfo *address, const wm_settings *settings, int *listener, wm_error *err)
{
    if (!is_loopback(address) && !settings->no_auth)
        return wm_fail(err, WM_INVALID_INPUT, "--host",
                       "%s is open to other machines, and tokens are not supported yet; add --no-auth to accept that",
                       settings->host);
    const int on = 1, descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 && setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0) {
        *listener = descriptor;
        announce(descriptor);
        return WM_OK;
    }
    wm_error_set(err, WM_UNAVAILABLE, NULL, "cannot listen on %s, port %d: %s", settings->host, settings->port,
                 strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return WM_UNAVAILABLE;
}

void wm_http_hand_down(int listener)
{
    char number[16];
    snprintf(number, sizeof number, "%d", listener);
    if (setenv(HANDED_DOWN, number, 1) == 0)
        fcntl(listener, F_SETFD, 0);
}

wm_status wm_http_listen(const wm_settings *settings, int *listener, wm_error *err)
{
    const char *inherited = getenv(HANDED_DOWN);
    if (inherited) {
        *listener = (int)strtol(inherited, NULL, 10);
        fcntl(*listener, F_SETFD, FD_CLOEXEC);
        announce(*listener);
        return WM_OK;
    }
    char port[16];
    snprintf(port, sizeof port, "%d", settings->port);
    struct addrinfo *addresses = NULL;
    const int code = getaddrinfo(settings->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code != 0 || !addresses)
        return wm_fail(err, WM_INVALID_INPUT, "--host", "%s: %s", settings->host, gai_strerror(code));

    /* For a name with both kinds of address, such as localhost, IPv4 is the one that every client tries. */
    const struct addrinfo *chosen = addresses;
    for (const struct addrinfo *address = addresses; address && chosen->ai_family != AF_INET;
         address = address->ai_next)
        chosen = address->ai_family == AF_INET ? address : chosen;
    const wm_status status = bind_to(chosen, settings, listener, err);
    freeaddrinfo(addresses);
    return status;
}
