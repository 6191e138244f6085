/* A TIFF file in memory, opened by libtiff. Every byte that libtiff reads passes through here, which is how a file that
 * is cut off is noticed, how libtiff is interrupted, and how its memory and time stay in proportion to the file. */
#pragma once

#include "api/images/reader.h"

#include <tiffio.h>

/* It must stay where it is while it is open. */
typedef struct {
    const wm_image_reader *reader;
    wm_span bytes;
    TIFF *tiff;
    size_t directory; /* the current one, from 1; each describes a page or a thumbnail */

    uint64_t position;
    size_t allowance; /* the bytes that libtiff may still read */
    bool is_cut_off, is_over_allowance;
    bool warnings_are_errors;
    char error[160]; /* libtiff's first since the current directory was read; empty if there is none */
} wm_tiff_file;

/* Reads the first directory. Close the file even if this fails. */
wm_status wm_tiff_open(wm_tiff_file *file, const wm_image_reader *reader, wm_span bytes, wm_error *err);
void wm_tiff_close(wm_tiff_file *file);

/* Moves to the next directory, or sets `*has_ended`. */
wm_status wm_tiff_next_directory(wm_tiff_file *file, bool *has_ended, wm_error *err);

/* Lets libtiff read the data for this many bytes of pixels, even if other pages share them. */
void wm_tiff_allow(wm_tiff_file *file, size_t bytes);

/* The outcome of a call to libtiff. It fails too if libtiff complained and went on. */
wm_status wm_tiff_status(const wm_tiff_file *file, bool succeeded, wm_error *err);

wm_status wm_tiff_refuse_cut_off(const wm_tiff_file *file, wm_error *err);
