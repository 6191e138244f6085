/* The real server, in a process and a folder of its own, and a client for it.
 * It dies with the test; replies last until then. */
#pragma once

#include "compute/core/common.h"
#include "compute/core/text.h"

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <sys/types.h>
#include <unistd.h>

typedef const char *const *words;
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The URL of the store that the test's servers share, or NULL for the data folder. Each test program defines it. */
const char *store_url(void);

/* A test may have several servers. All else here concerns the one that the thread has selected; at first, number 0. */
enum { MOST_SERVERS = 8 };
void server_select(int number);

/* A word of `settings` is a flag, or NAME=value for the environment. Starting again keeps the data folder. */
void server_start(words settings);
void server_spawn(words settings); /* does not wait for it to listen */
int server_wait(void);             /* returns its exit status, or 128 plus the signal */
void server_signal(int signal_number);
int server_stop(int signal_number);
void server_finish(void); /* for a suite's `.fini`: each must stop cleanly, so with no finding of a sanitizer */

pid_t server_pid(void);
int server_port(void);
const char *server_log(void);
const char *server_file(const char *name); /* a path in the test's folder; the data folder is "data" */

/* Makes a file in the test's folder, and returns its path. */
const char *write_file(const char *name, wm_span bytes);

/* From now on the client speaks HTTPS, and trusts this certificate alone. */
void trust_certificate(const char *path);

/* Writes a token file for these owners, and returns the flag that names it. From `act_as` on, the thread's requests
 * bear that owner's token. */
const char *write_tokens(words owners);
void act_as(const char *owner);

/* Skips the test unless the server has a GPU. */
void require_gpu(void);

typedef struct {
    long status; /* 0 if there was no answer */
    wm_span body;
    const char *headers;
    const cJSON *json; /* NULL if the body is not JSON */
} reply;

reply request_bytes(const char *method, const char *path, wm_span body, words headers);
reply get(const char *path);
reply post(const char *path, const char *body);

/* Formats into memory that lasts. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* NULL if the reply lacks it. */
const char *header(reply r, const char *name);

/* A member by its dotted path, such as "result.tour.0". `member` gives NULL, and the others fail, if it is absent. */
const cJSON *member(reply r, const char *path);
double number(reply r, const char *path);
const char *string(reply r, const char *path);

/* The value of one series, such as warpmill_streams{device="cpu"}. */
double metric(const char *series);

void assert_status(reply r, long status);
void assert_error(reply r, long status, const char *code);

extern const char *const TRIANGLE; /* a tsp of length 17 */
extern const char *const ENDLESS;  /* a cavity that runs until it is stopped */

extern const char *const LARGE; /* a cavity whose arrays are too large for a row, and go to a file */

/* ENDLESS on a larger grid. From a scale of 8, a GPU is faster on it than one thread. */
const char *endless_at_scale(int scale);

/* Each returns the job's id. */
const char *submit(const char *problem_and_query, const char *body);
const char *start_endless(const char *query); /* and waits until it is running */

reply cancel(const char *id);
reply job(const char *id);
reply ended(const char *id);
bool has_status(const char *id, const char *status);

#define EVENTUALLY(condition)                         \
    for (int tries_ = 0; !(condition); usleep(10000)) \
    cr_assert_lt(++tries_, 3000, "never: %s\n%s", #condition, server_log())
