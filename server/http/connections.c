#include "server/http/connections.h"

#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/log.h"
#include "server/threads.h"

#include <math.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { SPARE_FILES = 256, SPARE_CONNECTIONS = 256, POLL_AT_ONCE = 256 };

static const double CHECK_EVERY_S = 0.25, IDLE_WHEN_BUSY_S = 2, LEAST_BYTES_PER_S = 1024;

struct wm_connections {
    double timeout_s;
    int limit, most_accepted;
    _Atomic int count;

    pthread_mutex_t lock; /* while it is held, no socket in the list is closed */
    LIST_HEAD(, wm_peer) peers;
    pthread_cond_t to_close;
    pthread_t monitor;
    bool monitoring;
};

typedef struct {
    nfds_t count;
    struct pollfd sockets[POLL_AT_ONCE];
    wm_peer *peers[POLL_AT_ONCE];
} batch;

/* The library's epoll is edge-triggered, and misses a hang-up that comes with a request's last bytes. Shutting down
 * the socket for reading loses nothing, and gives the library a new event. */
static void note_hang_up(wm_peer *peer)
{
    if (peer->phase == WM_SERVING)
        peer->gone = true;
    else
        shutdown(peer->socket, SHUT_RD);
}

static void find_hang_ups(batch *b)
{
    if (b->count > 0 && poll(b->sockets, b->count, 0) > 0)
        for (nfds_t i = 0; i < b->count; i++)
            if (b->sockets[i].revents)
                note_hang_up(b->peers[i]);
    b->count = 0;
}

/* The library closes a socket that has been shut down. */
static void inspect(wm_connections *all)
{
    batch b;
    b.count = 0;
    const double now_s = wm_clock_s();
    const bool is_busy = all->count > wm_connections_soft_limit(all);
    for (wm_peer *peer = LIST_FIRST(&all->peers); peer; peer = LIST_NEXT(peer, in_all)) {
        const wm_peer_phase phase = peer->phase;
        const double age_s = now_s - peer->since_s;
        if (now_s > peer->deadline_s || (is_busy && phase == WM_AWAITING_HEADERS && age_s > IDLE_WHEN_BUSY_S)) {
            shutdown(peer->socket, SHUT_RDWR);
        } else if (phase != WM_SENDING && age_s > CHECK_EVERY_S) {
            b.sockets[b.count] = (struct pollfd){peer->socket, POLLRDHUP, 0};
            b.peers[b.count++] = peer;
        }
        if (b.count == POLL_AT_ONCE)
            find_hang_ups(&b);
    }
    find_hang_ups(&b);
}

static void *monitor(void *argument)
{
    wm_connections *all = argument;
    pthread_mutex_lock(&all->lock);
    while (all->monitoring) {
        inspect(all);
        wm_wait_until(&all->to_close, &all->lock, wm_clock_s() + CHECK_EVERY_S);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

/* Clients in long polls each hold a connection, and the usual limit on open files is only 1024. */
static void fit_to_file_limit(wm_connections *all, int wanted)
{
    struct rlimit files = {0};
    const rlim_t needed = (rlim_t)wanted + SPARE_CONNECTIONS + SPARE_FILES;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = WM_MAX(files.rlim_cur, WM_MIN(files.rlim_max, needed));
    if (setrlimit(RLIMIT_NOFILE, &files) != 0)
        getrlimit(RLIMIT_NOFILE, &files);
    const int usable = (int)WM_MIN(files.rlim_cur, needed);
    all->most_accepted = usable - WM_MIN(usable / 4, SPARE_FILES);
    all->limit = WM_MIN(wanted, all->most_accepted - WM_MIN(usable / 8, SPARE_CONNECTIONS));
    if (all->limit < wanted)
        wm_log("the limit of %d open files leaves room for %d connections, not %d (--max-connections)", usable,
               all->limit, wanted);
}

wm_status wm_connections_open(wm_connections **opened, const wm_settings *settings, wm_error *err)
{
    wm_connections *all = *opened = malloc(sizeof *all);
    if (!all)
        return wm_fail_memory(err);
    *all = (wm_connections){.timeout_s = settings->client_timeout_s,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .to_close = PTHREAD_COND_INITIALIZER,
                            .monitoring = true};
    fit_to_file_limit(all, settings->max_connections);
    const wm_status status = wm_thread_start(&all->monitor, "wm-connections", monitor, all, err);
    if (status != WM_OK)
        all->monitoring = false;
    return status;
}

void wm_connections_close(wm_connections *all)
{
    if (all && all->monitoring) {
        pthread_mutex_lock(&all->lock);
        all->monitoring = false;
        pthread_cond_signal(&all->to_close);
        pthread_mutex_unlock(&all->lock);
        pthread_join(all->monitor, NULL);
    }
    free(all);
}

int wm_connections_count(const wm_connections *all)
{
    return all->count;
}

bool wm_connections_awaits_first_request(wm_connections *all)
{
    const double recent_s = wm_clock_s() - 1;
    pthread_mutex_lock(&all->lock);
    const wm_peer *peer = LIST_FIRST(&all->peers);
    while (peer && (peer->served || peer->since_s < recent_s))
        peer = LIST_NEXT(peer, in_all);
    pthread_mutex_unlock(&all->lock);
    return peer != NULL;
}

int wm_connections_limit(const wm_connections *all)
{
    return all->limit;
}

int wm_connections_most_accepted(const wm_connections *all)
{
    return all->most_accepted;
}

int wm_connections_soft_limit(const wm_connections *all)
{
    return all->limit - all->limit / 8;
}

wm_peer *wm_peer_new(wm_connections *all, int socket, const struct sockaddr *client)
{
    wm_peer *peer = calloc(1, sizeof *peer);
    if (!peer)
        return NULL;
    peer->all = all;
    peer->socket = socket;
    peer->over_limit = ++all->count > all->limit;
    getnameinfo(client, client->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in),
                peer->client, sizeof peer->client, NULL, 0, NI_NUMERICHOST);
    wm_peer_set_phase(peer, WM_AWAITING_HEADERS, 0);
    pthread_mutex_lock(&all->lock);
    LIST_INSERT_HEAD(&all->peers, peer, in_all);
    pthread_mutex_unlock(&all->lock);
    return peer;
}

void wm_peer_free(wm_peer *peer)
{
    if (!peer)
        return;
    wm_connections *all = peer->all;
    pthread_mutex_lock(&all->lock);
    LIST_REMOVE(peer, in_all);
    pthread_mutex_unlock(&all->lock);
    all->count--;
    wm_certificate_release(peer->certificate);
    free(peer);
}

void wm_peer_set_phase(wm_peer *peer, wm_peer_phase phase, size_t bytes)
{
    const double now_s = wm_clock_s();
    const double allowed_s =
        peer->over_limit ? IDLE_WHEN_BUSY_S : peer->all->timeout_s + (double)bytes / LEAST_BYTES_PER_S;
    peer->since_s = now_s;
    peer->deadline_s = phase == WM_SERVING ? INFINITY : now_s + allowed_s;
    peer->phase = phase;
    if (phase == WM_SERVING)
        peer->served = true;
}

void wm_peer_received(wm_peer *peer, size_t bytes)
{
    if (!peer->over_limit)
        peer->deadline_s =
            fmin(peer->deadline_s + (double)bytes / LEAST_BYTES_PER_S, wm_clock_s() + peer->all->timeout_s);
}

bool wm_peer_over_limit(wm_peer *peer)
{
    peer->over_limit &= peer->all->count > peer->all->limit;
    return peer->over_limit;
}
