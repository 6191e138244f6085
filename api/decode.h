/* A request's bytes to readings. The same problem gives the same readings in every form. */
#pragma once

#include "api/href.h"
#include "api/tables/reader.h"
#include "compute/core/interrupt.h"
#include "compute/run/problem.h"

typedef struct {
    const char *name;
    wm_span value;
} wm_parameter;

typedef struct {
    const wm_parameter *items;
    size_t count;
} wm_query;

typedef struct {
    wm_span bytes;
    const char *content_type; /* may be NULL */
    bool gzipped;             /* as Content-Encoding says; a gzip file is known without that */
    size_t most_bytes;        /* the most that its gzip files, NPZ files and images may inflate to, together */
    bool from_curl;           /* the client is curl, or sent curl's default Content-Type */

    /* The job options that say how to read tables. */
    wm_csv_header header;
    char decimal;       /* 0 if not given */
    const char *rename; /* may be NULL */

    wm_interrupt interrupt;
} wm_input_body;

/* A field that is given as an href. */
typedef struct wm_reference {
    wm_field field;
    wm_href href;
    bool bare; /* it was the whole body */
    struct wm_reference *next;
} wm_reference;

/* The state of decoding one request. */
typedef struct {
    const wm_field *fields;
    wm_readings *readings;
    wm_arena *arena;
    wm_input_body body;
    size_t inflation_room;
    wm_renames *renames;       /* may be NULL */
    wm_poller *poller;         /* may be NULL */
    wm_reference **references; /* a list that gets each href; NULL where none is taken */
} wm_decoder;

/* Reads the parameters that `fields` names, and passes over those that `others` (may be NULL) names. */
wm_status wm_decode_query(wm_query query, const wm_field *fields, const wm_field *others, wm_readings *readings,
                          wm_arena *arena, wm_error *err);

/* Adds the fields of a JSON object, a multipart form or one bare file. Arrays may point into the body.
 *
 * Fails with WM_CANCELLED if it is interrupted, and with WM_TOO_LARGE as soon as inflation passes `most_bytes` and for
 * no other reason. After either failure, here or in input.h, the body's bytes are unchanged, so a caller may
 * try a body under a low limit and then again under a higher one. */
wm_status wm_decode_body(wm_input_body body, const wm_field *fields, wm_readings *readings, wm_arena *arena,
                         wm_error *err);

/* The same two, for a decoder that lasts until the hrefs have been followed. Concluding judges how the decoder's
 * reading has ended. */
wm_status wm_decoder_read_query(wm_decoder *whole, wm_query query, const wm_field *others, wm_error *err);
wm_status wm_decoder_read_body(wm_decoder *d, wm_error *err);
wm_status wm_decoder_conclude(const wm_decoder *d, wm_status status, wm_error *err);

/* Whether the body may hold compressed data. */
bool wm_decode_may_inflate(wm_input_body body);

/* Whether decoding an input may take long even though the body is short, and so must not run on an event loop. */
bool wm_decode_may_be_slow(const wm_problem *problem, wm_input_body body);
