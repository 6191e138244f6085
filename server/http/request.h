/* A request as a chain of steps, so that none holds an event loop or a thread while it waits.
 *
 * A step ends in exactly one of four ways: it replies, it defers to a pool, it waits for a job, or it fails with
 * `r->error`, which becomes the reply. After any of the first three another thread may own the request, so the step
 * must return at once, with the status that it was given. */
#pragma once

#include "api/options.h"
#include "compute/core/interrupt.h"
#include "server/http/connections.h"
#include "server/http/event_loop.h"
#include "server/http/http.h"
#include "server/http/pool.h"
#include "server/queue/memory_budget.h"
#include "server/queue/watch.h"

#include <microhttpd.h>
#include <stdatomic.h>

typedef struct wm_request wm_request;
typedef struct wm_upload wm_upload;
typedef wm_status wm_request_step(wm_request *r);

enum { WM_MOST_ROUTES = 32, WM_HTTP_STATUSES = 600, WM_MOST_EVENT_LOOPS = 8 };

struct wm_http {
    const wm_listener *listener;
    wm_credentials *credentials;
    const wm_settings *settings;
    wm_queue *queue;
    wm_store *store;
    wm_event_loop loops[WM_MOST_EVENT_LOOPS];
    int loop_count;
    wm_connections *connections;
    wm_pool *lookups;            /* for reading rows */
    wm_pool *light;              /* for decoding, encoding and drawing up to WM_LIGHT_BYTES */
    wm_pool *heavy;              /* for more than that, so that it holds up neither of the others */
    wm_pool *usage;              /* one thread, for adding up rows */
    _Atomic double interrupt_s;  /* once the server is stopping, when such work is given up; else infinity */
    _Atomic int active_requests; /* requests whose steps have begun, and whose reply has not gone */
    _Atomic int suspended;       /* the library must not be stopped while there is one */
    _Atomic bool closing;

    _Atomic uint64_t replies[WM_HTTP_STATUSES]; /* by status; 0 for requests that got none */
    wm_histogram durations[WM_MOST_ROUTES];     /* in the order of wm_routes */
};

/* The most bytes that are decoded or encoded on the event loop, and on the light pool. */
enum { WM_EVENT_LOOP_BYTES = 8 << 10, WM_LIGHT_BYTES = 1 << 20 };

enum { WM_PATH_ARGUMENTS = 2 };

typedef struct {
    const char *method, *pattern; /* a segment `{name}` is an argument, and `{path}` takes all that is left */
    wm_request_step *first;
    const wm_field *options; /* NULL if the route reads the query itself */
    bool on_workers;         /* a node that is only a worker serves it too */
    enum { WM_BODY_HELD, WM_BODY_STORED, WM_BODY_STORED_IF_LARGE_NPY } body;
} wm_route;

struct wm_request {
    wm_http *http;
    wm_event_loop *loop;
    struct MHD_Connection *connection;
    wm_peer *peer;
    double began_s;
    wm_memory_budget budget;
    wm_arena arena;
    wm_buffer body;
    wm_upload *upload;                /* if the body goes to the store as it arrives */
    double claimed_bytes, body_bytes; /* by Content-Length; and received, kept or not */
    bool refused;                     /* before its route began; `error` says why */
    bool begun, is_suspended;         /* set only on the connection's event loop */

    char method[16], logged_path[200]; /* copies, since the library may reuse its own before the request ends */
    const char *path;                  /* without the prefix of --public-url */
    const wm_route *route;
    const char *arguments[WM_PATH_ARGUMENTS];
    wm_token caller;         /* a copy, which outlasts a reload; zeroed if it needed no token */
    unsigned tokens_version; /* of the tokens that it was checked against */
    bool cors_allowed;       /* its Origin is in --allow-origin, so the reply gets CORS headers */
    char allow[64];          /* the methods that the path does take */
    wm_query query;
    wm_options options;

    wm_request_step *next; /* to run on the pool, or on the event loop once the connection is resumed */
    wm_request_step *after_watch;
    wm_request_step *work;  /* the step given to wm_request_work */
    size_t most_work_bytes; /* WM_LIGHT_BYTES, until the request has gone to the heavy pool; then SIZE_MAX */
    bool interrupted;
    wm_pool_task task;
    wm_watch watch;
    struct MHD_Response *response;
    unsigned http_status;
    size_t reply_bytes;
    bool close_after_reply; /* set when too many clients are waiting, to free a connection */
    wm_error error;

    const wm_problem *problem;
    const char *kept_request; /* NULL without the option keep_request */
    double wait_s;
    wm_job_ref job;
    wm_request_step *with_job; /* what to do once the job is found */
    struct {
        const char (*ids)[WM_ID_BYTES];
        size_t count, done;
        bool removes;
    } labelled; /* the jobs that it acts on together */
    wm_format format;
    const char *array; /* NULL for the main one */
    bool accepted;     /* the reply is a 202 */
    bool names_job;    /* the client knows the job, or may be told of it in an error */
};

/* Runs a step, and turns its failure into the reply. */
void wm_request_run(wm_request *r, wm_request_step *step);

/* Suspending fails only on the event loop of a server that is closing. After resuming, the request may be gone at once.
 */
wm_status wm_request_suspend(wm_request *r);
void wm_request_resume(wm_request *r);

wm_status wm_request_defer(wm_request *r, wm_pool *pool, wm_request_step *step);

/* Defers a step that decodes, encodes or draws, and is known to handle at least so many bytes. On the light pool, it
 * must fail with WM_TOO_LARGE as soon as it finds more than `most_work_bytes`, and is then run again on the heavy one.
 */
wm_status wm_request_work(wm_request *r, size_t bytes, wm_request_step *step);

/* For such a step: it is set once the client has left, or the server is stopping. */
wm_interrupt wm_request_interrupt(wm_request *r);

/* Watches `r->job` for up to so many seconds, and goes on to `step`, which must not block. */
wm_status wm_request_watch(wm_request *r, wm_watch_purpose purpose, double seconds, wm_request_step *step);

/* NULL if it was not sent. */
const char *wm_request_header(const wm_request *r, const char *name);

/* Whether the body may have come by `curl -d`, which strips line ends. */
bool wm_request_is_from_curl(const wm_request *r);

/* A header that is a list may come in several lines. This joins them by commas; with none, `list` is NULL. */
wm_status wm_request_list_header(wm_request *r, const char *name, const char **list);

wm_link wm_request_job_link(const wm_request *r);

/* Whether waiting clients have reached the soft limit, so that one more would leave too few connections for others. */
bool wm_request_too_many_waiting(const wm_request *r);

/* An empty buffer for a reply that may be large. */
wm_buffer wm_reply_buffer(const wm_request *r);

/* Replying is in two parts, so that headers can be added between them. The first takes the buffer's bytes. */
wm_status wm_reply_body(wm_request *r, const char *media_type, wm_buffer *body);
void wm_reply_header(wm_request *r, const char *name, const char *value);
wm_status wm_reply_send(wm_request *r, unsigned http_status);

wm_status wm_reply_json(wm_request *r, wm_buffer *body);
wm_status wm_reply_no_content(wm_request *r);
void wm_reply_error(wm_request *r);
