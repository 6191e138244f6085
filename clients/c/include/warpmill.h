/* A client of the warpmill service. Compile and link with `pkg-config --cflags --libs warpmill`.
 *
 * A call that talks to the server tries again while that is unreachable, restarting or busy, and a retried submission
 * never makes a second job. One thread at a time may use a client; give each thread its own. */
#ifndef WARPMILL_H
#define WARPMILL_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct warpmill_client warpmill_client;
typedef struct warpmill_request warpmill_request;
typedef struct warpmill_job warpmill_job;

/* The numbers are also the exit codes of the command. */
typedef enum {
    WARPMILL_OK = 0,
    WARPMILL_FAILED = 1,      /* the job failed or was cancelled, or the server met a fault of its own */
    WARPMILL_BAD_INPUT = 2,   /* also a file that cannot be read, and a problem, job or output that does not exist */
    WARPMILL_UNREACHABLE = 3, /* no server answered, or it stayed too busy */
    WARPMILL_DENIED = 4,      /* the token is missing or wrong */
    WARPMILL_NOT_READY = 5,   /* the job has not ended */
    WARPMILL_SYSTEM = 6,      /* this process could not write a file, or get memory */
    WARPMILL_INTERRUPTED = 7  /* the hook `should_stop` said so */
} warpmill_status;

/* No text is NULL. Later releases may add members at the end. */
typedef struct {
    long http_status;   /* 0 if the error is not the server's */
    const char *code;   /* the server's, such as "invalid_input"; or "unreachable", "system" or "interrupted" */
    const char *field;  /* the one to blame, or "" */
    const char *detail; /* a sentence for people, which may quote users' files */
} warpmill_error;

/* Clients */

/* A NULL `url` means $WARPMILL_URL, or else http://localhost:8080; a NULL `token` means $WARPMILL_TOKEN. Nothing is
 * sent yet. Returns NULL if memory ran out. */
warpmill_client *warpmill_open(const char *url, const char *token);
void warpmill_close(warpmill_client *client);

/* Why the last call failed. It lasts until the next call. */
const warpmill_error *warpmill_last_error(const warpmill_client *client);

/* How long one call goes on trying. The default is $WARPMILL_RETRY_FOR; or else 300 s once the server has answered
 * this client, and 3 s before, so that a wrong address is soon reported. */
void warpmill_set_retry_for(warpmill_client *client, double seconds);

/* Certificates to trust, in place of $WARPMILL_CA_FILE or the system's. */
warpmill_status warpmill_set_ca_file(warpmill_client *client, const char *path);

/* Each hook runs on the calling thread, must not call the client, and may be NULL. */
typedef void warpmill_progress_hook(void *context, const warpmill_job *job); /* a few times a second, in a wait */
typedef void warpmill_retry_hook(void *context, const warpmill_error *error, int attempt); /* before a pause, from 1 */
typedef bool warpmill_stop_hook(void *context); /* often; true ends the call with WARPMILL_INTERRUPTED */
void warpmill_on_progress(warpmill_client *client, warpmill_progress_hook *hook, void *context);
void warpmill_on_retry(warpmill_client *client, warpmill_retry_hook *hook, void *context);
void warpmill_should_stop(warpmill_client *client, warpmill_stop_hook *hook, void *context);

/* Requests. A fault in making one, a NULL request included, is reported when it is submitted. Names and texts are
 * copied. For a file, bytes, an array, an href or a result, a NULL `name` means the problem's main input. */

warpmill_request *warpmill_request_new(const char *problem);
void warpmill_request_free(warpmill_request *request);

/* A scalar field, or a job option such as "label" or "keep_for". A short list is written as JSON: "[1e4, 2e4]". */
void warpmill_request_text(warpmill_request *request, const char *name, const char *value);
void warpmill_request_number(warpmill_request *request, const char *name, double value);

/* NPY, CSV, JSON, PNG, TIFF or TSPLIB. The file is opened now; "-" is standard input. */
void warpmill_request_file(warpmill_request *request, const char *name, const char *path);

/* The same from memory; and an array with its last index fastest. Neither is copied: keep it until the submission. */
void warpmill_request_bytes(warpmill_request *request, const char *name, const void *bytes, size_t size);
void warpmill_request_array(warpmill_request *request, const char *name, const double *values, int rank,
                            const size_t *shape);

/* What the server has already: "/v1/data/ID" from an upload, or "/v1/jobs/ID/result/NAME". */
void warpmill_request_href(warpmill_request *request, const char *name, const char *href);

/* An array or table of another job, or its main output if `output` is NULL. That job need not have ended. This one is
 * then queued until it has, and fails with "dependency_failed" unless it succeeded. */
void warpmill_request_result(warpmill_request *request, const char *name, const char *job_id, const char *output);

/* An idempotency key of your own, so that a later process which submits the same fields gets the same job. */
void warpmill_request_key(warpmill_request *request, const char *key);

/* Stored data, which is sent once and may be used by many jobs. An upload sets `*href`, which is the caller's to
 * free(), or NULL if the call failed. Nothing is sent if the server has the same bytes, unless they expire within a
 * minute. */

/* The file is never held whole in memory. "-" is standard input. A pipe is first copied into $TMPDIR, or /tmp. */
warpmill_status warpmill_upload_file(warpmill_client *client, const char *path, char **href);
warpmill_status warpmill_upload_bytes(warpmill_client *client, const void *bytes, size_t size, char **href);
warpmill_status warpmill_upload_array(warpmill_client *client, const double *values, int rank, const size_t *shape,
                                      char **href);

/* Whether uploads send even what the server has, which renews it and repairs a damaged copy. The default is false. */
void warpmill_set_resend(warpmill_client *client, bool resend);

/* Jobs that have been submitted with it still get it. */
warpmill_status warpmill_delete_data(warpmill_client *client, const char *href);

/* Jobs. Each of these sets `*job` to a new description of the job, or to NULL if it has none. Free it whatever the
 * status. */

/* Returns once the server has the job on disk. If the call is interrupted and there is a job, `*job` is set. */
warpmill_status warpmill_submit(warpmill_client *client, const warpmill_request *request, warpmill_job **job);

/* Submits and waits. If it is interrupted, it cancels the job. */
warpmill_status warpmill_run(warpmill_client *client, const warpmill_request *request, warpmill_job **job);

/* WARPMILL_OK only if the job succeeded, and WARPMILL_NOT_READY after `seconds`, which may be 0 or INFINITY. */
warpmill_status warpmill_wait(warpmill_client *client, const char *id, double seconds, warpmill_job **job);

/* WARPMILL_OK whatever the job's status. */
warpmill_status warpmill_find(warpmill_client *client, const char *id, warpmill_job **job);
warpmill_status warpmill_cancel(warpmill_client *client, const char *id, warpmill_job **job);

warpmill_status warpmill_delete(warpmill_client *client, const char *id);

/* The same for all your jobs that have the label. `*count` is how many were stopped, or removed; it may be too low if a
 * reply was lost and the call was tried again. */
warpmill_status warpmill_cancel_labelled(warpmill_client *client, const char *label, size_t *count);
warpmill_status warpmill_delete_labelled(warpmill_client *client, const char *label, size_t *count);

/* Arrays and tables of up to this many cells are written out in a job's JSON. The default is 0. */
void warpmill_set_inline(warpmill_client *client, size_t elements);

/* Texts last as long as the job. */
void warpmill_job_free(warpmill_job *job);
const char *warpmill_job_id(const warpmill_job *job);
const char *warpmill_job_problem(const warpmill_job *job);
const char *warpmill_job_status(const warpmill_job *job); /* "queued", "running", "succeeded", "failed", "cancelled" */
double warpmill_job_progress(const warpmill_job *job);
const char *warpmill_job_json(const warpmill_job *job); /* the server's own document */

/* Its label; and a phrase for what keeps it queued, such as another job's result. NULL if there is none. */
const char *warpmill_job_label(const warpmill_job *job);
const char *warpmill_job_waiting_for(const warpmill_job *job);

/* A scalar of the result, or a live figure of a running job. Booleans are 0 and 1. NaN or NULL if there is none. */
double warpmill_job_number(const warpmill_job *job, const char *name);
const char *warpmill_job_text(const warpmill_job *job, const char *name);

/* The names of the output arrays, by index, until NULL; and of the main one, or NULL. */
const char *warpmill_job_array(const warpmill_job *job, size_t index);
const char *warpmill_job_main_array(const warpmill_job *job);

/* The names of the output tables, by index, until NULL; and of the main output, array or table, or NULL. */
const char *warpmill_job_table(const warpmill_job *job, size_t index);
const char *warpmill_job_main_output(const warpmill_job *job);

/* Something to know before trusting a result, as when a limit that the request set has cut the work short. */
typedef struct {
    const char *code;   /* such as "not_converged", "truncated" or "no_effect" */
    const char *field;  /* the limit or input concerned */
    const char *detail; /* a sentence for people */
} warpmill_warning;

/* The warnings of a job that succeeded, by index, until it returns false. */
bool warpmill_job_warning(const warpmill_job *job, size_t index, warpmill_warning *warning);

/* Results. A NULL `name` means the main output. */

enum { WARPMILL_MAX_RANK = 8 };

typedef struct {
    char dtype[16]; /* as NumPy names it: "float64", "int32"... */
    int rank;
    size_t shape[WARPMILL_MAX_RANK];
    size_t count;
    void *data; /* last index fastest; the caller's to free() */
} warpmill_array;

warpmill_status warpmill_read_array(warpmill_client *client, const warpmill_job *job, const char *name,
                                    warpmill_array *array);

/* `format` is "npy", "csv", "json" or "png"; or "vti" if the job's document marks the array with `vti`. A file appears
 * whole or not at all; "-" is standard output. */
warpmill_status warpmill_save_array(warpmill_client *client, const warpmill_job *job, const char *name,
                                    const char *format, const char *path);

/* The same for a table, whose `format` is "csv" or "json"; or "geojson" if it has the columns lat and lon; or "png" if
 * the job's document marks it with `picture`. */
warpmill_status warpmill_save_table(warpmill_client *client, const warpmill_job *job, const char *name,
                                    const char *format, const char *path);

/* In the same way: the job's document, with its input and its scalars; and the whole result, as one JSON object. */
warpmill_status warpmill_save_job(warpmill_client *client, const warpmill_job *job, const char *path);
warpmill_status warpmill_save_result(warpmill_client *client, const warpmill_job *job, const char *path);

/* Any other document, such as "/v1/problems/tsp", "/v1/data" or "/v1/jobs?label=run%207". A query's values must be
 * percent-encoded. `*text` is the caller's to free(). */
warpmill_status warpmill_get(warpmill_client *client, const char *path, char **text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
