/* Writing small PNG and TIFF files, and decoding them as a request's body. Memory lasts until the test ends. */
#pragma once

#include "api/decode.h"
#include "tests/support/solve.h"

#include <png.h>

typedef struct {
    size_t height, width;
    int type, bits; /* a PNG_COLOR_TYPE, and its depth */
    bool is_interlaced;
    const unsigned *samples;
    const png_color *palette; /* of 2^bits colours */
    const png_byte *alphas;   /* for as many, or NULL */
    const png_color_16 *transparent;
} png_sketch;

/* By libpng, with a gamma that must not be applied. */
wm_span png_of(png_sketch sketch);

typedef struct {
    uint16_t tag; /* 0 ends the list */
    uint32_t value;
    const uint16_t *shorts; /* if not NULL, the tag holds `value` of these, which must be over 2 */
} tiff_tag;

/* A page of 8-bit greys in one plain strip, but for what its own tags say. */
typedef struct {
    uint32_t height, width;
    wm_span data;
    const char *description;
    tiff_tag tags[6];
} tiff_sketch;

/* A little-endian file, written by hand so that it may be wrong in any way. Each page's data follows its directory. */
wm_span tiff_of(const tiff_sketch *pages, size_t count);

#define TIFF_OF(...) tiff_of((const tiff_sketch[]){__VA_ARGS__}, WM_COUNT(((const tiff_sketch[]){__VA_ARGS__})))

/* Each is the table of fields for a problem whose one input is `image`. The first two take 2-D and 3-D arrays. */
extern const wm_field as_labels[], as_numbers[], as_flat_numbers[];

wm_status try_read_image(const wm_field *fields, wm_input_body body, wm_arena *arena, wm_reading *reading,
                         wm_error *err);

/* These two allow the file to unpack to 16 MiB. */
wm_reading read_image(const wm_field *fields, wm_span file);
void assert_image_refused(const wm_field *fields, wm_span file, wm_status status, const char *words);

/* Counts allocations or polls, and fails the one of that number, counting from 1. */
typedef struct {
    size_t calls, failing_call, bytes;
} call_counter;

/* Reads it as labels, counting the allocations. */
wm_status read_image_metered(wm_input_body body, call_counter *c, wm_error *err);

/* `window_bits` is zlib's, and picks the wrapping. */
wm_span deflated(wm_span bytes, int window_bits);
