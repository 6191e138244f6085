/* Stores, rows and payloads for the tests that call the store themselves. */
#pragma once

#include "server/store/store.h"
#include "tests/support/server.h"

/* The test's store, its last error, and memory that lasts. */
extern wm_store *store;
extern wm_error store_error;
extern wm_arena store_arena;

void open_store(double keep_s); /* or close it and open it again */
void close_store(void);         /* for a suite's `.fini` */

#define MUST(call) cr_assert_eq(call, WM_OK, "%s: %s", #call, store_error.detail)

/* A queued job, named and not yet stored. */
wm_row new_row(void);
wm_row ended_as(wm_row row, wm_job_status status);

/* Writes a payload for the row, whose array `cells` counts up from `first`. Returns its contents, if it is small. */
const char *give_payload(wm_row *row, size_t cells, int first);
void assert_payload(const wm_row *row, size_t cells, int first);

/* Returns whether it was made, and not refused. */
bool commit_row(wm_row row, const char *contents, bool is_new);
wm_row find_row(const char *id);
void expire_all(void);

/* The files that the store has, whether or not a row names them. Each test program defines it. */
size_t count_stored_files(void);

/* Flips the lowest bit of these bytes wherever the store, which must be closed, holds them. Each test program defines
 * it. */
void damage_stored(wm_span bytes);
