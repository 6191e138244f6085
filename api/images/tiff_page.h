/* What the tags of a TIFF file's current directory say about its pixels. */
#pragma once

#include "api/images/pixels.h"
#include "api/images/tiff_file.h"

/* A page is compressed in blocks: strips of whole rows, or tiles, which are padded at the page's edges. */
typedef struct {
    size_t height, width;
    wm_pixel_format format;
    bool zero_is_white;
    uint16_t compression;

    bool is_tiled;
    size_t planes; /* 1, or where each sample has blocks of its own, the number of samples */
    size_t block_height, block_width;
    size_t row_bytes;      /* of one row of one block */
    double unpacked_bytes; /* of all blocks */
} wm_tiff_page;

bool wm_tiff_is_thumbnail(const wm_tiff_file *file);

/* Refuses a page of a kind that is not read, or whose meaning is not clear. */
wm_status wm_tiff_describe_page(const wm_tiff_file *file, wm_tiff_page *page, wm_error *err);

/* For a page whose model is WM_PIXELS_PALETTE. */
wm_status wm_tiff_read_palette(const wm_tiff_file *file, wm_pixels *pixels, wm_error *err);
