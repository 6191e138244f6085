#include "server/http/http.h"
#include "server/log.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char INHERITED_SOCKET[] = "WARPMILLD_INHERITED_SOCKET";

/* Zeroed if it cannot be had. */
static struct sockaddr_storage address_of(const wm_listener *listener)
{
    struct sockaddr_storage bound = {0};
    getsockname(listener->socket, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    return bound;
}

static bool is_loopback(struct sockaddr_storage address)
{
    if (address.ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)&address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)&address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static void name_address(wm_listener *listener)
{
    const struct sockaddr_storage bound = address_of(listener);
    char host[80] = "", port[8] = "";
    getnameinfo((const struct sockaddr *)&bound, sizeof bound, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->address, sizeof listener->address, bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
             port);
}

void wm_http_announce(const wm_listener *listener)
{
    wm_log("listening on %s://%s", listener->tls ? "https" : "http", listener->address);
}

static wm_status bind_to(const struct addrinfo *address, const wm_settings *settings, int *listener, wm_error *err)
{
    const int on = 1, descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 && setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0) {
        *listener = descriptor;

        return WM_OK;
    }
    wm_error_set(err, WM_UNAVAILABLE, NULL, "cannot listen on %s, port %d: %s", settings->host, settings->port,
                 strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return WM_UNAVAILABLE;
}

void wm_http_keep_socket_for_restart(const wm_listener *listener)
{
    char number[16];
    snprintf(number, sizeof number, "%d", listener->socket);
    if (setenv(INHERITED_SOCKET, number, 1) == 0)
        fcntl(listener->socket, F_SETFD, 0);
}

static wm_status open_socket(const wm_settings *settings, int *listener, wm_error *err)
{
    const char *inherited = getenv(INHERITED_SOCKET);
    if (inherited) {
        *listener = (int)strtol(inherited, NULL, 10);
        fcntl(*listener, F_SETFD, FD_CLOEXEC);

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

wm_status wm_http_listen(const wm_settings *settings, wm_listener *listener, wm_error *err)
{
    *listener = (wm_listener){.socket = -1, .tls = settings->tls_cert != NULL};
    WM_TRY(open_socket(settings, &listener->socket, err));
    name_address(listener);
    listener->exposed = !is_loopback(address_of(listener));
    return WM_OK;
}
