/* Records: named values. A job's input and its result are each one. A record owns nothing that it points to.
 *
 * A record is flat. A group's arrays are entries like any other, with names such as `grids.u`. */
#pragma once

#include "compute/core/table.h"

typedef enum {
    /* These numbers are stored, and must not change. */
    WM_ABSENT,
    WM_INTEGER,
    WM_REAL,
    WM_BOOLEAN,
    WM_TEXT,
    WM_TEXTS,
    WM_ARRAY,
    WM_TABLE,

    /* Only a field table's struct holds these; no record does. */
    WM_GROUP,
    WM_PRODUCT, /* of the problem's `prepare` */
} wm_kind;

/* Starts zeroed. A copy shares its entries with the original, so add to only one of them. */
typedef struct {
    size_t count;
    struct wm_entry *entries;
    size_t capacity; /* may be 0 for entries that the record was given */
} wm_record;

typedef struct {
    wm_kind kind;
    bool given;                             /* the request set it; it is not a default */
    bool main;                              /* the output array or table that a client gets when it asks for just one */
    bool hidden;                            /* stored for the problem's own use, and not shown */
    bool is_long;                           /* a text that documents describe, and do not repeat; not stored */
    int choice;                             /* for a field with choices: which one `text` is */
    const struct wm_understood *understood; /* what a reader made of the file that it came in; not stored */
    union {
        int64_t integer;
        double real;
        bool boolean;
        const char *text;
        wm_texts texts;
        wm_array array;
        wm_table table;
        const void *product;
        wm_record group; /* arrays, each under its own part of the name: `u` for `grids.u` */
    };
} wm_value;

struct wm_entry {
    const char *name;
    wm_value value;
};

wm_value wm_integer(int64_t integer);
wm_value wm_real(double real);
wm_value wm_boolean(bool boolean);
wm_value wm_text(const char *text);
wm_value wm_array_value(wm_array array);
wm_value wm_table_value(wm_table table);

wm_status wm_record_add(wm_record *record, const char *name, wm_value value, wm_arena *arena, wm_error *err);
const wm_value *wm_record_find(const wm_record *record, const char *name);

/* The first entry that holds this very array, or NULL. An array that an earlier entry holds is stored only once. */
const struct wm_entry *wm_record_find_shared(const wm_record *record, const wm_array *array);

/* The stored encoding, described in docs/server/storage.md. It goes to `sink` in pieces, arrays without a copy. */
typedef void wm_sink(void *context, const void *bytes, size_t size);
void wm_record_write(const wm_record *record, wm_sink *sink, void *context);
size_t wm_record_bytes(const wm_record *record);

/* For an estimate: the encoded size of a record with only this value, or 0 if it is absent. */
double wm_value_stored_bytes(const wm_value *value);

/* The record points into `bytes`, which must be aligned to 8 and outlive it. Damage gives WM_INTERNAL. */
wm_status wm_record_read(wm_record *record, wm_span bytes, wm_arena *arena, wm_error *err);
