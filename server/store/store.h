/* Where jobs last. Every function may be called from any thread, and may wait for the disk.
 *
 * A job has a row, and one payload: its input until it ends, then its result if it succeeded. A small payload is
 * committed with the row. A large one is a file, written before the row that names it. See docs/storage.md. */
#pragma once

#include "api/job.h"
#include "compute/core/problem.h"

typedef struct wm_store wm_store;

typedef enum { WM_INPUT, WM_RESULT } wm_phase;

enum { WM_OWNER_BYTES = 64 };

typedef struct {
    size_t bytes;      /* 0 if there is none */
    uint64_t checksum; /* of a file */
    bool filed;
} wm_payload;

typedef struct {
    uint64_t low, high;
} wm_fingerprint;

typedef struct {
    int64_t number; /* rises with each job; its id begins with it */
    wm_job_info info;
    char owner[WM_OWNER_BYTES]; /* empty unless a token file named one */
    char wanted_device[WM_NAME_BYTES];
    double timeout_s;
    wm_cost cost;
    const char *key; /* for idempotency; NULL if there is none, or it has been freed. Not owned */
    wm_fingerprint fingerprint;
    bool durable; /* a 202 has promised that it survives power loss */
    wm_payload payload;
} wm_row;

/* Locks the folder against other servers. Jobs expire `keep_s` after their end. */
wm_status wm_store_open(wm_store **opened, const char *folder, double keep_s, wm_error *err);
void wm_store_close(wm_store *store);

/* Gives the row its number and its id. */
wm_status wm_store_name(wm_store *store, wm_row *row, wm_error *err);

/* The number that an id begins with, or 0 if the text is no id. */
int64_t wm_store_number(const char *id);

wm_fingerprint wm_store_fingerprint(const char *problem, const wm_record *input);

/* The size of the rows and files. */
double wm_store_used_bytes(const wm_store *store);

/* Fails unless the disk could take `bytes` more, and still keep a reserve with which rows can be changed. Quick. */
wm_status wm_store_check_disk(wm_store *store, double bytes, wm_error *err);

/* Encodes a payload: into a file, or into `*blob`, which the caller commits and then frees. */
wm_status wm_store_stage(wm_store *store, const char *id, wm_phase phase, const wm_record *record, wm_payload *payload,
                         char **blob, wm_error *err);

/* For a payload that is a file: makes it survive power loss, or removes it. Neither minds if it is gone. */
wm_status wm_store_sync(wm_store *store, const char *id, wm_phase phase, wm_error *err);
void wm_store_discard(wm_store *store, const char *id, wm_phase phase);

typedef struct {
    wm_row row;
    const char *blob; /* the row's payload, if that is small and not yet stored */
    bool is_new;
} wm_change;

/* All or none. They survive the process at once, and power loss too if `sync`. */
wm_status wm_store_commit(wm_store *store, const wm_change *changes, size_t count, bool sync, wm_error *err);

/* WM_NOT_FOUND if there is none, or it has expired. The row's texts live in `arena`. */
wm_status wm_store_find(wm_store *store, const char *id, wm_row *row, wm_arena *arena, wm_error *err);
wm_status wm_store_find_key(wm_store *store, const char *owner, const char *key, wm_row *row, wm_arena *arena,
                            wm_error *err);

/* Fails as wm_store_find does when there is none. */
wm_status wm_store_no_job(const char *id, wm_error *err);

typedef struct {
    int status;          /* a wm_job_status, or -1 for any */
    const char *problem; /* NULL for any */
    int64_t before;      /* a job's number */
    int limit;           /* -1 for all */
    const char *owner;   /* NULL for any */
} wm_filter;

/* Newest first. The row lasts only for the call, during which the visitor must not use the store. */
typedef void wm_row_visitor(void *context, const wm_row *row);
wm_status wm_store_list(wm_store *store, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err);

/* A payload in memory. It starts zeroed, and is released even after a failed load. */
typedef struct {
    wm_record record;
    wm_span mapping;
    wm_arena arena;
} wm_loaded;

/* Loads the row's payload; from `blob`, which is copied, unless that is NULL. */
wm_status wm_store_load(wm_store *store, const wm_row *row, const char *blob, wm_loaded *loaded, wm_error *err);
void wm_loaded_release(wm_loaded *loaded);

/* Removes a job that has ended, with its data. */
wm_status wm_store_remove(wm_store *store, const wm_row *row, wm_error *err);

/* Removes some of the jobs that have expired; `more` says whether to call again. */
wm_status wm_store_expire(wm_store *store, bool *more, wm_error *err);

int64_t wm_store_expiry_us(const wm_store *store, int64_t finished_us);

/* Finds out whether a commit would succeed. */
wm_status wm_store_probe(wm_store *store, wm_error *err);
