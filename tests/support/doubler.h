/* A problem with the kinds of field that no shipped one has: a long text, groups, arrays of rank 4 and a binary format
 * of its own. Its `grids` are those of the input doubled, and its `grid` is the first of them. */
#pragma once

#include "api/decode.h"
#include "tests/support/solve.h"

extern const wm_problem doubler;

typedef struct {
    const char *name; /* NULL ends the list */
    wm_span bytes;
} form_part;

// clang-format off
#define FORM(...) form_of((const form_part[]){__VA_ARGS__, {0}})
#define BARE(literal) ((wm_input_body){BYTES(literal)})
// clang-format on

wm_input_body form_of(const form_part *parts);

wm_status try_doubler(wm_query query, wm_input_body body, wm_record *record, wm_error *err);
wm_record doubler_input(wm_input_body body);
void assert_doubler_refuses(wm_input_body body, wm_status status, const char *words);

/* The buffer's bytes, with a zero after them, for the rest of the test. The buffer is emptied. */
wm_span keep_bytes(wm_buffer *buffer);
