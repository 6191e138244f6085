/* Field tables. One table describes a struct of wm_values, and drives its checks, messages and schemas. */
#pragma once

#include "compute/core/reader.h"

typedef struct {
    enum { WM_UNBOUNDED, WM_CLOSED, WM_OPEN } kind;
    double value;
} wm_bound;

enum {
    WM_REQUIRED = 1 << 0,
    WM_MAIN = 1 << 1,          /* the input that a bare file fills, or the output that is returned alone */
    WM_HIDDEN = 1 << 2,        /* left out of documents and schemas; a request cannot name it */
    WM_LIST = 1 << 3,          /* a WM_REAL that may also be a list; two or more values arrive as an array */
    WM_KEEP_INTEGERS = 1 << 4, /* int64, not `dtype`, if it came as integers or booleans */
    WM_MISSING = 1 << 5,       /* cells may be missing (NaN) or infinite */
    WM_RAGGED = 1 << 6,        /* rows may differ in length; the array is then flat, and `adopt` sees the rows */
    WM_MATRIX = 1 << 7,        /* square, with the same things in its rows and columns, and an unused diagonal */
    WM_KEEP_FLOAT32 = 1 << 8,  /* not converted to `dtype` if it came as float32 */
    WM_ALIGNED = 1 << 9,       /* its labels must name the same things as those of the other such fields */
    WM_WORDS = 1 << 10,        /* a WM_TEXT of words joined by commas, which may also come as a list */
    WM_NAMED = 1 << 11,        /* a WM_INTEGER that picks a row, and may come as its name for `adopt` to look up */
    WM_LONG_TEXT = 1 << 12,    /* a WM_TEXT that may be a whole file. It arrives as UTF-8, with lines that end in \n */
    WM_SOURCE = 1 << 13,       /* the problem's `prepare` makes its product from this */
    WM_VERBATIM = 1 << 14,     /* a WM_TEXT in a query that is taken exactly as it came, and never as JSON */
    /* A WM_TABLE in which each header that is not a declared column is a column of finite float64 numbers (or with
     * WM_MISSING any), under that header and in the file's order. A declared column matches only its own name or a
     * spelling, in any letter case. One of text whose cells are all numbers arrives as numbers, under its header as it
     * was written. */
    WM_OTHER_COLUMNS = 1 << 15,

    /* An array of whole numbers that name things, as the cells of a drawing do. It arrives as uint8, int32 or uint32,
     * and may come from an image in colour. On a column of text: its cells may be colours, written #rrggbb. */
    WM_LABELS = 1 << 16,
    WM_OR_BOOLEANS = 1 << 17, /* an array of numbers that may be a mask, so its cells may be true and false too */
    WM_OR_NUMBER = 1 << 18,   /* an array that may be one WM_REAL for all its cells; a column of text or numbers */

    /* For tables in a result. */
    WM_PICTURED = 1 << 19, /* the problem's `picture` hook draws it */
    WM_SUMMARY = 1 << 20,  /* it is short and holds the answer, so clients show its rows unasked */

    /* For columns. */
    WM_ROW_NAMES = 1 << 21,  /* if no header names it, a first column of labels serves */
    WM_SOLE_VALUE = 1 << 22, /* if no header names it, the only column that is left serves */
    WM_SAME_UNIT = 1 << 23,  /* its header may not state another unit than that of the column declared before it */
    /* With WM_OTHER_COLUMNS, makes the table one of measurements over time, which is read as instruments save it. This
     * column is matched loosely, and may hold clock times. The reader refuses no other column: it leaves `findings` in
     * the reading, from which the problem's `adopt` must choose the columns to keep. */
    WM_TIME_AXIS = 1 << 24,
    /* Text that the problem looks up, such as a well's name. It stays text even if it is a number, and may not be
     * blank. Where it is required, a last row named `total` is data like any other. */
    WM_IDENTIFIER = 1 << 25,
    /* An optional column that changes the answer. Its table may have no unused column but notes, since one could be
     * this column misspelt. */
    WM_GUARD_SPELLING = 1 << 26,
    WM_CLOCK_TIMES = 1 << 27, /* its cells may be clock times, such as 8:30 or 2:15 PM, which arrive as minutes */

    /* A WM_MATRIX named `distances` or `durations`, in a problem that has both. A router's reply in either fills both,
     * in kilometres and minutes. */
    WM_ROUTER_FILLS_BOTH = 1 << 28,
    /* An input that only labels a picture. Requests that differ in nothing else are the same to an idempotency key. */
    WM_CAPTION = 1 << 29,
};

typedef struct wm_field {
    const char *name; /* NULL ends the table */
    size_t offset;
    wm_kind kind;
    unsigned flags;
    struct {
        bool set;
        double value; /* for a field with choices, an index */
    } preset;
    wm_bound min, max;          /* on a number, on each cell of an array, or on the bytes of a long text */
    const char *const *choices; /* for WM_TEXT; NULL ends the list */
    unsigned ranks;             /* for WM_ARRAY and WM_GROUP: a sum of WM_RANK(n) */
    wm_dtype dtype;             /* WM_BOOL also admits true and false as cells, and WM_INT64 only whole numbers */
    /* Of a table: a field for each column, of kind WM_REAL or WM_TEXT; in an input also WM_BOOLEAN, which arrives as 1
     * or 0, and in a result WM_INTEGER. An input array that has these may come as a table, which the problem's `adopt`
     * turns into arrays. An input of kind WM_TABLE stays one, in which each column has a value for each row. */
    const struct wm_field *columns;
    const wm_reader *const *readers;    /* the problem's own formats that an input may come in; NULL ends the list */
    const char *const *spellings;       /* a column's other names; NULL ends the list */
    const char *const *exact_spellings; /* more of them, which are too common to match with a word before or after */
    const char *const *unlike; /* words that make a header mean something else, as `time` does in "Pickup time" */
    /* A table may have several forms, such as `lat` and `lon` or else `x` and `y`. A column has a bit for each form
     * that it belongs to, or 0 for all. The first form whose required columns are there is taken. */
    unsigned forms;
    const char *hemispheres; /* for an angle: the letters that may stand for its sign, plus and then minus */
    const char *unit;
    const char *help;
} wm_field;

// clang-format off
#define WM_FIELD(type, member, value_kind) .name = #member, .offset = offsetof(type, member), .kind = (value_kind)
#define WM_PRESET(value) .preset = {true, (value)}
#define WM_AT_LEAST(value) .min = {WM_CLOSED, (value)}
#define WM_ABOVE(value) .min = {WM_OPEN, (value)}
#define WM_AT_MOST(value) .max = {WM_CLOSED, (value)}
#define WM_RANGE(least, most) WM_AT_LEAST(least), WM_AT_MOST(most)
#define WM_RANK(n) (1U << (n))
#define WM_CHOICES(...) (const char *const[]){__VA_ARGS__, NULL}
#define WM_READERS(...) .readers = (const wm_reader *const[]){__VA_ARGS__, NULL}
// clang-format on

/* The field's member in a struct that its table describes. */
wm_value *wm_field_value(const wm_field *field, void *values);

/* The dtype that the field gives an array that came with this one. */
wm_dtype wm_field_dtype(const wm_field *field, wm_dtype came);

/* The field's default, which is absent if it has none. */
wm_value wm_field_preset(const wm_field *field);

const wm_field *wm_fields_find(const wm_field *fields, const char *name);
const wm_field *wm_fields_main(const wm_field *fields);

/* The first field that has all of these flags, or NULL. `fields` may be NULL. */
const wm_field *wm_fields_with(const wm_field *fields, unsigned flags);

/* Fails on `name`, which is not in `fields`. It hints at a near spelling there or in `others` (may be NULL), or else
 * lists the fields. */
wm_status wm_fields_refuse(const wm_field *fields, const wm_field *others, const char *name, wm_error *err);

/* Converts one reading to the field's kind and checks it, or says why it will not do. */
wm_status wm_field_check(const wm_field *field, const wm_reading *reading, wm_value *value, wm_arena *arena,
                         wm_error *err);

/* Sets `choice` from `text`, if the field has choices. */
wm_status wm_field_choose(const wm_field *field, wm_value *value, wm_error *err);

/* The words of a WM_WORDS value, which may be absent. `field` is its name, for the refusal of more than `most`. */
wm_status wm_field_split_words(const char *field, const wm_value *value, size_t most, wm_texts *words, wm_arena *arena,
                               wm_error *err);

/* Whether the number is within the field's bounds, as NaN always is; and those bounds in words. */
bool wm_field_allows(const wm_field *field, double number);
wm_phrase wm_field_range_phrase(const wm_field *field);

/* A struct that the table describes, with every value absent. NULL if there is no memory for it. */
void *wm_fields_new_values(const wm_field *fields, wm_arena *arena, wm_error *err);

/* Fills the struct `values` from readings: converts, checks, and supplies defaults. */
wm_status wm_fields_bind(const wm_field *fields, wm_readings *readings, void *values, wm_arena *arena, wm_error *err);

/* A struct's values as a record, and back. Fields that the record lacks get their defaults. */
wm_status wm_fields_to_record(const wm_field *fields, void *values, wm_record *record, wm_arena *arena, wm_error *err);
wm_status wm_fields_from_record(const wm_field *fields, const wm_record *record, void *values, wm_arena *arena,
                                wm_error *err);
