/* Where jobs last: in SQLite, for one server, or in PostgreSQL, which nodes share. shared.h has what only those need.
 * Every function may be called from any thread, and may wait for the disk or the network unless it says it is quick.
 *
 * A job has a row, and one payload: its input until it ends, then its result if it succeeded. A small payload is
 * committed with the row. A large one is a file, written before the row that names it. See docs/storage.md. */
#pragma once

#include "api/job.h"
#include "compute/run/problem.h"

typedef struct wm_store wm_store;

typedef enum { WM_INPUT, WM_RESULT } wm_phase;

enum { WM_OWNER_BYTES = 64, WM_ANY_GPU = -1, WM_LARGEST_BLOB_BYTES = 64 << 10 };

typedef struct {
    size_t bytes;      /* 0 if there is none */
    uint64_t checksum; /* of a file in the data folder */
    int64_t key;       /* of a file in PostgreSQL */
    bool filed;
} wm_payload;

typedef struct {
    uint64_t low, high;
} wm_fingerprint;

/* What a job asks of a worker. It follows from the job and the machines, never from their load. */
typedef struct {
    enum { WM_NEEDS_LITTLE, WM_NEEDS_CPU, WM_NEEDS_GPU, WM_PREFERS_GPU } kind;
    int gpu; /* an ordinal, or WM_ANY_GPU */
} wm_demand;

typedef struct {
    int64_t number; /* rises with each job that a server makes; its id begins with it */
    wm_job_info info;
    char owner[WM_OWNER_BYTES]; /* empty unless a token file named one */
    char wanted_device[WM_NAME_BYTES];
    double timeout_s;
    wm_cost cost;       /* only its bytes and `cpu_s` are stored */
    bool cpu_preferred; /* the CPU was judged the faster device when the job was made */
    const char *key;    /* for idempotency; NULL if there is none, or it has been freed. Not owned */
    wm_fingerprint fingerprint;
    bool durable; /* a 202 has promised that it survives power loss */
    wm_payload payload;

    /* Only a shared store keeps these. */
    wm_demand demand;
    int64_t lease; /* the token of the claim under which this node may change the row; else 0 */
} wm_row;

/* Locks the folder against other servers. Jobs expire `keep_s` after their end. */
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
    const char *id;
    wm_phase phase;
    const wm_record *record;
    const _Atomic int *stop; /* may be NULL; once it is not WM_OK, a long transfer fails with it */
} wm_staging;

/* Encodes a payload: into a file, or into `*blob`, which the caller commits and then frees. */
wm_status wm_store_stage(wm_store *store, wm_staging staging, wm_payload *payload, char **blob, wm_error *err);

/* For a payload that is a file: makes it survive power loss, or removes it once no row names it. Neither minds if it
 * is gone. */
wm_status wm_store_sync(wm_store *store, const char *id, wm_phase phase, wm_error *err);
void wm_store_discard(wm_store *store, const char *id, wm_phase phase, wm_payload payload);

typedef struct {
    wm_row row;
    const char *blob; /* the row's payload, if that is small and not yet stored */
    bool is_new;
    bool refused; /* set by a shared store: the lease is lost, or another job has the new one's key */
} wm_change;

/* All or none, but for those refused. They survive the process at once, and power loss too if `sync`. A commit to a
 * shared store that fails may yet have happened; one that ends a job can then safely be made again. */
wm_status wm_store_commit(wm_store *store, wm_change *changes, size_t count, bool sync, wm_error *err);

/* WM_NOT_FOUND if there is none, or it has expired. The row's texts live in `arena`. */
wm_status wm_store_find(wm_store *store, const char *id, wm_row *row, wm_arena *arena, wm_error *err);
wm_status wm_store_find_key(wm_store *store, const char *owner, const char *key, wm_row *row, wm_arena *arena,
                            wm_error *err);

/* Fails as wm_store_find does when there is none. */
wm_status wm_store_no_job(const char *id, wm_error *err);

typedef struct {
    int status;          /* a wm_job_status, or -1 for any */
    const char *problem; /* NULL for any */
    const char *before;  /* a job's id; NULL to begin with the newest */
    int limit;           /* -1 for all */
    const char *owner;   /* NULL for any */
} wm_filter;

/* Newest first. The row lasts only for the call, during which the visitor must not use the store. */
typedef void wm_row_visitor(void *context, const wm_row *row);
wm_status wm_store_list(wm_store *store, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err);

/* A payload in memory. It starts zeroed but for `stop` and the arena's meter, which are optional, and is released even
 * after a failed load. */
typedef struct {
    wm_record record;
    wm_span mapping;
    wm_arena arena;
    const _Atomic int *stop; /* as in wm_staging */
    char id[WM_ID_BYTES];
    wm_payload payload;
} wm_loaded;

/* Loads the row's payload; from `blob`, which is copied, unless that is NULL. That gives the scalars and the shapes. An
 * array's cells are there only once it has been fetched, so that a poll need not read a gigabyte. */
wm_status wm_store_load(wm_store *store, const wm_row *row, const char *blob, wm_loaded *loaded, wm_error *err);
wm_status wm_store_fetch(wm_store *store, wm_loaded *loaded, const wm_array *array, wm_error *err);
wm_status wm_store_fetch_table(wm_store *store, wm_loaded *loaded, const wm_table *table, wm_error *err);
wm_status wm_store_fetch_up_to(wm_store *store, wm_loaded *loaded, size_t most_cells, wm_error *err); /* each such */
void wm_loaded_release(wm_loaded *loaded);

/* Removes a job that has ended, with its data. */
wm_status wm_store_remove(wm_store *store, const wm_row *row, wm_error *err);

/* Removes some of the jobs that have expired; `more` says whether to call again. */
wm_status wm_store_expire(wm_store *store, bool *more, wm_error *err);

int64_t wm_store_expiry_us(const wm_store *store, int64_t finished_us);

/* Finds out whether a commit would succeed. */
wm_status wm_store_probe(wm_store *store, wm_error *err);
