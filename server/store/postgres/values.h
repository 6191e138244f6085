/* A statement's parameters and its results, in PostgreSQL's binary form. No value is ever part of a statement's text.
 * What a user may have chosen travels as bytea, since text must be valid in the database's encoding. */
#pragma once

#include "compute/core/memory.h"

#include <libpq-fe.h>
#include <stdint.h>

enum { WM_MOST_PARAMETERS = 56 };

/* Starts zeroed but for `sql`, which must be a literal: a session prepares it once. It must not be moved. */
typedef struct {
    const char *sql;
    int count, scalars, items;
    Oid types[WM_MOST_PARAMETERS];
    const char *values[WM_MOST_PARAMETERS];
    int sizes[WM_MOST_PARAMETERS];
    uint64_t words[WM_MOST_PARAMETERS];
    wm_buffer lists[WM_MOST_PARAMETERS];
} wm_statement;

/* Each sets the next parameter. Bytes and texts are not copied, and are SQL's NULL if their pointer is. */
void wm_put_integer(wm_statement *q, int64_t integer);
void wm_put_real(wm_statement *q, double real);
void wm_put_boolean(wm_statement *q, bool boolean);
void wm_put_text(wm_statement *q, const char *text);
void wm_put_bytes(wm_statement *q, const void *bytes, size_t size);
void wm_put_raw_text(wm_statement *q, const char *text); /* as bytea */

/* The remaining parameters are arrays, for `unnest`. After each call, put one element of each; those are copied. */
void wm_put_item(wm_statement *q);

/* Completes the arrays; false if memory ran out. Free the query once it is sent, or is not to be. */
bool wm_statement_seal(wm_statement *q);
void wm_statement_free(wm_statement *q);

/* A place in a result. Each take moves on a column; NULL gives 0 or an empty text. */
typedef struct {
    const PGresult *result;
    int row, column;
} wm_cursor;

int64_t wm_take_integer(wm_cursor *c); /* a bigint */
double wm_take_real(wm_cursor *c);
bool wm_take_boolean(wm_cursor *c);
wm_span wm_take_bytes(wm_cursor *c); /* a zero byte follows them; their pointer is NULL for NULL */
const char *wm_take_text(wm_cursor *c);
