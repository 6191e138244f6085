/* Where jobs last: in SQLite, for one server, or in PostgreSQL, which nodes share. shared.h has what only those need.
 * Every function may be called from any thread, and may wait for the disk or the network unless it says it is quick.
 *
 * A job has a row, which refers to blobs. Its payload is its input until it ends, and then its result if it succeeded.
 * Until it ends it may have a checkpoint too. See docs/server/storage.md. */
#pragma once

#include "api/job.h"
#include "compute/run/problem.h"
#include "server/store/blob.h"

enum { WM_ANY_GPU = -1 };

typedef struct {
    uint64_t low, high;
} wm_fingerprint;

/* What a job asks of a worker. It follows from the job and the machines, never from their load. */
typedef struct {
    enum { WM_NEEDS_LITTLE, WM_NEEDS_CPU, WM_NEEDS_GPU, WM_PREFERS_GPU, WM_NEEDS_INPUT } kind;
    int gpu; /* an ordinal, or WM_ANY_GPU */
} wm_demand;

/* What a job's payload is until it ends. These numbers are stored. */
typedef enum {
    WM_INPUT_WHOLE,     /* its checked input */
    WM_INPUT_REFERRING, /* its request, which has hrefs, and has been checked with what they name; see sources.h */
    WM_INPUT_AWAITED,   /* the same, but not checked yet, since it names a job that had not ended */
} wm_input_form;

/* A job's last checkpoint, and how the job stood then. */
typedef struct {
    wm_blob blob; /* always a file, if there is one */
    double progress, run_s;
    int attempts;
} wm_last_checkpoint;

typedef struct {
    int64_t number; /* rises with each job that a server makes; its id begins with it */
    wm_job_info info;
    char wanted_device[WM_NAME_BYTES];
    double timeout_s;
    double keep_s; /* once it has ended; 0 for as long as the server keeps jobs */
    wm_input_form input_form;
    wm_cost cost;       /* only its bytes and `cpu_s` are stored */
    bool cpu_preferred; /* the CPU was judged the faster device when the job was made */
    const char *key;    /* for idempotency; NULL if there is none, or it has been freed. Not owned */
    wm_fingerprint fingerprint;
    bool durable;    /* a 202 has promised that it survives power loss */
    bool runs_alone; /* it was on a GPU when that faulted, so from now on it has its GPU to itself */
    wm_blob payload;
    wm_last_checkpoint checkpoint; /* not stored once the job has ended */

    /* Only a shared store keeps these. */
    int64_t retry_us; /* for a job that was put back, the date from which it may start again; else 0 */
    wm_demand demand;
    int64_t lease; /* the token of the claim under which this node may change the row; else 0 */
} wm_row;

/* The attempts that count towards the limit: those begun since the job last made a checkpoint. */
static inline int wm_row_attempts_since_checkpoint(const wm_row *row)
{
    return row->info.attempts - row->checkpoint.attempts;
}

static inline wm_last_checkpoint wm_row_checkpoint_to_store(const wm_row *row)
{
    return wm_job_ended(row->info.status) ? (wm_last_checkpoint){0} : row->checkpoint;
}

/* Locks the folder against other servers. `keep_s` is how long a job is kept that the store itself ends or migrates. */
wm_status wm_store_open(wm_store **opened, const char *folder, double keep_s, wm_error *err);

/* Makes or migrates the tables at a postgresql:// URL. A call fails once the database has been silent for `patience_s`,
 * and then all fail at once until wm_store_probe succeeds. No error quotes the URL. */
wm_status wm_store_connect(wm_store **opened, const char *url, double keep_s, double patience_s, wm_error *err);

void wm_store_close(wm_store *store);

/* Gives the row its number and its id. Quick. */
wm_status wm_store_name(wm_store *store, wm_row *row, wm_error *err);

/* The number that an id begins with, or 0 if the text is no id. */
int64_t wm_store_number(const char *id);

wm_fingerprint wm_store_fingerprint(const wm_problem *problem, const wm_record *input);

/* The size of the rows and files; in a shared store, as of the last census. Quick. */
double wm_store_used_bytes(const wm_store *store);

/* Fails unless the disk could take `bytes` more, and still keep a reserve with which rows can be changed. Quick. */
wm_status wm_store_check_disk(wm_store *store, double bytes, wm_error *err);

typedef struct {
    wm_row row;
    const char *contents; /* of the row's payload, if that is small and not yet stored */
    bool is_new;
    bool refused;              /* set by a shared store: the lease is lost, or another job has the new one's key */
    wm_blob input;             /* the job's, which its end makes needless */
    wm_blob former_checkpoint; /* one that the stored row names, and this does not */
    bool made_due;             /* set by a store that is not shared: wm_store_take_due has more to give */
    bool gives_up_lease;       /* for a shared store: the job has not ended, and any node may claim it */
} wm_change;

/* All or none, but for those refused. They survive the process at once, and power loss at once if `sync` and else
 * within a second. A commit to a shared store that fails may yet have happened; one that ends a job can then safely be
 * made again. */
wm_status wm_store_commit(wm_store *store, wm_change *changes, size_t count, bool sync, wm_error *err);

/* Call after each commit, with whether it succeeded: removes the files that are now needless. Unlike the commit itself
 * it may be slow, so first tell clients. */
void wm_store_clean_up(wm_store *store, const wm_change *changes, size_t count, bool committed);

/* WM_NOT_FOUND if there is none, or it has expired. The row's texts live in `arena`. */
wm_status wm_store_find(wm_store *store, const char *id, wm_row *row, wm_arena *arena, wm_error *err);
wm_status wm_store_find_key(wm_store *store, const char *owner, const char *key, wm_row *row, wm_arena *arena,
                            wm_error *err);

/* Fails as wm_store_find does when there is none. */
wm_status wm_store_no_job(const char *id, wm_error *err);

typedef struct {
    int status;                      /* a wm_job_status, or -1 for any */
    const char *problem;             /* NULL for any */
    const char *before;              /* a job's id; NULL to begin with the newest */
    int limit;                       /* -1 for all */
    const char *owner, *label, *key; /* each NULL for any */
} wm_filter;

/* Newest first. The row lasts only for the call, during which the visitor must not use the store. */
typedef void wm_row_visitor(void *context, const wm_row *row);
wm_status wm_store_list(wm_store *store, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err);

/* Appends a wm_usage for each owner who has a job or data, in order of name; or only for `owner`, unless that is NULL.
 * It reads every row that it counts. `run_s` leaves out the jobs that are running, whose time so far wm_queue_list
 * gives. */
wm_status wm_store_usage(wm_store *store, const char *owner, wm_buffer *usages, wm_error *err);

/* Loads the row's payload; from `contents`, which are copied, unless that is NULL. The row must outlast the fetches. */
wm_status wm_store_load(wm_store *store, const wm_row *row, const char *contents, wm_loaded *loaded, wm_error *err);

/* Writes a file that will survive power loss. Each has a name of its own, so the last one stays whole meanwhile. */
wm_status wm_store_write_checkpoint(wm_store *store, const char *job_id, const wm_checkpoint *checkpoint,
                                    const _Atomic int *stop, wm_blob *blob, wm_error *err);

/* Loads and checks the row's checkpoint; `state` lasts as long as `loaded`. It fails with WM_INTERNAL if the file is
 * damaged, or is from another release or kind of device. */
wm_status wm_store_load_checkpoint(wm_store *store, const wm_row *row, bool on_gpu, wm_loaded *loaded, wm_span *state,
                                   wm_error *err);

/* Removes a job that has ended, with its result. If an unfinished job needs that, it is only hidden until then. */
wm_status wm_store_remove(wm_store *store, const wm_row *row, wm_error *err);

/* Removes some of the jobs and data that have expired; `more` says whether to call again. One thread calls it, about
 * once a second. */
wm_status wm_store_expire(wm_store *store, bool *more, wm_error *err);

/* Finds out whether a commit would succeed. */
wm_status wm_store_probe(wm_store *store, wm_error *err);
