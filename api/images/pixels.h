/* Rows of pixels, as PNG and TIFF store them, to the cells of an array. A pixel is one to four samples: a grey level,
 * an index into a palette, or red, green and blue; and then perhaps alpha. No gamma or colour profile is applied. */
#pragma once

#include "api/images/reader.h"

enum { WM_MOST_SAMPLES = 4, WM_PALETTE_SIZE = 256 };

typedef enum { WM_PIXELS_GREY, WM_PIXELS_PALETTE, WM_PIXELS_RGB } wm_colour_model;
typedef enum { WM_SAMPLES_UNSIGNED, WM_SAMPLES_SIGNED, WM_SAMPLES_FLOAT } wm_sample_type;

/* Samples of whole bytes are in the machine's byte order. Others are packed from each byte's highest bit. */
typedef struct {
    wm_colour_model model;
    wm_sample_type type; /* unsigned, but for greys */
    unsigned bits;       /* of a sample: 1 to 32 or 64 for greys, up to 8 for a palette, and 8 or 16 for RGB */
    bool has_alpha;
} wm_pixel_format;

unsigned wm_pixel_samples(wm_pixel_format format);

typedef struct {
    size_t pages, height, width;
    double unpacked_bytes; /* all that must be decompressed, with any padding */
} wm_image_size;

/* An array that is being filled from an image. The reader of the file sets the members down to `transparent`. */
typedef struct {
    const wm_image_reader *reader;
    wm_pixel_format format;

    struct {
        uint32_t colour; /* 0xRRGGBB */
        bool is_transparent;
    } palette[WM_PALETTE_SIZE];
    size_t palette_size;
    bool is_lookup_table; /* the palette is ImageJ's way to display levels, which have a meaning of their own */

    bool has_transparent; /* a pixel with this level, or this red, green and blue, is transparent */
    uint64_t transparent[3];

    wm_array cells;
    bool is_index_used[WM_PALETTE_SIZE];
    uint64_t colour_bits; /* every red, green and blue so far, or-ed together */
} wm_pixels;

/* Part of one row of the image. */
typedef struct {
    const uint8_t *planes[WM_MOST_SAMPLES]; /* one for each sample; or only the first, with a pixel's side by side */
    size_t count;                           /* of pixels */
    size_t first_cell, cell_step;           /* where they go */
} wm_pixel_row;

/* Refuses an image that the field cannot take, or that would unpack past the reader's room. It changes nothing. */
wm_status wm_pixels_check_size(const wm_pixels *pixels, wm_image_size size, wm_error *err);

/* Does that too, then lowers the room and allocates the array. */
wm_status wm_pixels_begin(wm_pixels *pixels, wm_image_size size, wm_error *err);

/* Whether a row of the file has the very bytes of a row of the array, and so may be unpacked straight into it. */
bool wm_pixels_are_cells(const wm_pixels *pixels);

/* Refuses the first pixel that has no clear value. It polls the reader's poller. */
wm_status wm_pixels_put_row(wm_pixels *pixels, const wm_pixel_row *row, wm_error *err);

/* Once every cell is filled, gives the array to the reading and reports what was set aside. */
wm_status wm_pixels_finish(const wm_pixels *pixels, wm_error *err);
