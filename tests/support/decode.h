/* Decoding a request in this process, against a field table that has one of everything. */
#pragma once

#include "api/decode.h"
#include "tests/support/solve.h"

typedef struct {
    wm_value table, mask, holes, raw, rows, count, rate, flag, colour, names;
} sample;

typedef struct {
    wm_span body;
    const char *content_type;
    wm_parameter query[3];
    wm_csv_header header;
} request;

extern const wm_field sample_fields[];

/* A request whose body is a literal, zero bytes and all. */
#define BODY(literal, ...) ((request){{literal, sizeof(literal) - 1}, __VA_ARGS__})

wm_status try_decode(request sent, sample *got, wm_error *err);
sample decode(request sent);
void assert_refused(request sent, wm_status status, const char *field, const char *words);

/* Asserts the shape (0 columns for a vector) and every cell. NaN matches NaN. */
void assert_cells(const wm_value *value, size_t rows, size_t columns, const double *cells);

#define CELLS(...) ((const double[]){__VA_ARGS__})
