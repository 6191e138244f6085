/* What nodes that share a store need of it, beyond store.h. The store must come from wm_store_connect.
 *
 * A worker claims a job and gets a lease: a random token in the job's row, and a time by the database's clock. A commit
 * changes the row only if it bears that token. So a job may run twice, but it has one result. */
#pragma once

#include "server/store/store.h"

enum { WM_HOLDER_BYTES = 256, WM_NODE_BYTES = 128 };

/* A node, as one who holds leases. No two processes that are alive have one name. */
typedef struct {
    char name[WM_HOLDER_BYTES];
    double lease_s;
} wm_holder;

/* `contents` are those of the row's payload if it is slight, and else NULL. Both last only for the call, during which
 * the visitor must not use the store. */
typedef void wm_job_visitor(void *context, const wm_row *row, const char *contents);

/* So many of one owner's most urgent jobs, of those within these bounds. */
typedef struct {
    char owner[WM_OWNER_BYTES];
    int count, least_priority;
    double most_bytes;
} wm_order;

/* Which jobs a device can run. */
typedef struct {
    const char *device;
    wm_demand demand; /* its kind is WM_NEEDS_LITTLE, WM_NEEDS_CPU, or WM_NEEDS_GPU with the ordinal */
    int most;         /* jobs */
    int last_attempt_after, most_on_last_attempt; /* how many may have had that many attempts since a checkpoint */
    double bytes, host_bytes;                     /* the most that one may need */
    double gpu_bytes;       /* it leaves a job that prefers a GPU, if that needs no more than this */
    wm_span allowed_owners; /* as in wm_notice */
    const wm_order *orders; /* for a claim, unless it is of tiny jobs */
    size_t order_count;
} wm_offer;

/* Visits each owner's `most` most urgent jobs, and as many of those that need no more than `free_bytes`. It is not for
 * tiny jobs. */
wm_status wm_store_peek(wm_store *store, const wm_offer *offer, double free_bytes, wm_row_visitor *visit, void *context,
                        wm_error *err);

/* Claims what is ordered; or about `most` tiny jobs, in equal parts from each owner. Each is now running under a new
 * lease, and if it was queued this attempt is counted. But it is visited as it was before, with only the lease added.
 */
wm_status wm_store_claim(wm_store *store, const wm_holder *holder, const wm_offer *offer, wm_job_visitor *visit,
                         void *context, wm_error *err);

typedef struct {
    char id[WM_ID_BYTES];
    int64_t lease;
    double run_s;
    wm_progress progress;
    bool held, stopping; /* the answer: whether the lease stands, and whether the job is to be cancelled */
} wm_renewal;

/* A lease that has lapsed can be renewed until it has been reaped. */
wm_status wm_store_renew(wm_store *store, const wm_holder *holder, wm_renewal *renewals, size_t count, wm_error *err);

typedef struct {
    bool lapsed;        /* take leases that have run out; those of cancelled jobs are always taken */
    const char *holder; /* and all of this one's, who is known to be dead; may be NULL */
    int most_attempts;  /* a job fails that has had so many since its last checkpoint; others are queued again */
} wm_reaping;

/* Visits each job that it has changed. */
wm_status wm_store_reap(wm_store *store, wm_reaping reaping, wm_row_visitor *visit, void *context, wm_error *err);

/* Ends a job that no node holds, and visits it. Another's holder is told to stop, and has a moment before it is reaped.
 */
wm_status wm_store_cancel(wm_store *store, const char *id, wm_row_visitor *visit, void *context, wm_error *err);

/* Gives a job that awaits its input what its check has made of its row: a cost and a demand, an end, or another reason
 * to wait. Nothing is changed if the job has ended, or has been checked, meanwhile. */
wm_status wm_store_resolve(wm_store *store, const wm_row *row, bool *changed, wm_error *err);

/* Visits those of the jobs that exist, in any order. Only a result comes with its contents. */
wm_status wm_store_read(wm_store *store, const char *const *ids, size_t count, wm_job_visitor *visit, void *context,
                        wm_error *err);

/* As wm_store_usage for all owners, with only `queued` and `stored_bytes`. Its cost does not grow with the number of
 * jobs. */
wm_status wm_store_census(wm_store *store, wm_buffer *usages, wm_error *err);

/* One device of a worker. */
typedef struct {
    char holder[WM_HOLDER_BYTES], node[WM_NODE_BYTES], id[WM_NAME_BYTES], name[256];
    int ordinal; /* of a GPU; -1 for the CPU */
    int streams, busy;
    double total_bytes, used_bytes, host_bytes;
    wm_gpu_speed speed; /* of a GPU */
    bool present;       /* its worker's lease stands. One that has gone is remembered for an hour */
} wm_member;

/* Enters a holder's devices, or renews them; with a lease of 0 they leave. */
wm_status wm_store_enrol(wm_store *store, const wm_holder *holder, const wm_member *members, size_t count,
                         wm_error *err);

/* Appends a wm_member for each device of each worker, the GPUs first. */
wm_status wm_store_members(wm_store *store, wm_buffer *members, wm_error *err);

/* How many devices' worth of a node an owner has lately been using. */
typedef struct {
    char owner[WM_OWNER_BYTES];
    double cpus, gpus;
} wm_rate;

/* What a node tells the others about owners. */
typedef struct {
    bool serves;            /* it takes requests, and so knows who has a token */
    wm_span allowed_owners; /* their names, each ending in a zero byte; empty if anyone's jobs may run */
    wm_span rates;          /* of wm_rate */
} wm_notice;

wm_status wm_store_post_notice(wm_store *store, const wm_holder *holder, const wm_notice *notice, wm_error *err);

/* Appends the owners whom any node that serves allows, or with none present the last to leave; and the rates of all
 * nodes but this. */
wm_status wm_store_read_notices(wm_store *store, const wm_holder *holder, wm_buffer *allowed_owners, wm_buffer *rates,
                                wm_error *err);

typedef enum {
    WM_EVENT_QUEUED,  /* a job of that demand can be claimed; or with WM_NEEDS_INPUT, may be due */
    WM_EVENT_STOP,    /* the job with that id is to be cancelled */
    WM_EVENT_ENDED,   /* the job with that id has ended */
    WM_EVENT_MEMBERS, /* a worker has come or gone, or the allowed owners have changed */
    WM_EVENT_GAP,     /* listening has begun, or begun again, so any of those may have been missed */
} wm_event_kind;

typedef struct {
    wm_event_kind kind;
    const char *id;
    wm_demand demand;
} wm_event;

typedef void wm_event_visitor(void *context, wm_event event);

/* Waits a tenth of a second at most for events of the kinds whose bits are in `kinds`, which never changes. One thread
 * calls it again and again, after a failure too. */
wm_status wm_store_listen(wm_store *store, unsigned kinds, wm_event_visitor *visit, void *context, wm_error *err);

/* For a node that is stopping: from now on, calls give a silent database less time. Quick. */
void wm_store_hurry(wm_store *store);
