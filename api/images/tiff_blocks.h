/* The strips or tiles of a TIFF file's current page, unpacked into an array. */
#pragma once

#include "api/images/tiff_page.h"

/* Refuses a page that lacks some of its data, or whose blocks are too large. It unpacks nothing, and raises
 * `*largest` to the most bytes that one block has in the file. */
wm_status wm_tiff_check_blocks(wm_tiff_file *file, const wm_tiff_page *page, size_t *largest, wm_error *err);

/* Fills one slice of the array. `scratch` is for blocks that cannot go straight there, and may serve every page. */
wm_status wm_tiff_read_page(wm_tiff_file *file, const wm_tiff_page *page, size_t slice, wm_pixels *pixels,
                            wm_buffer *scratch, wm_error *err);

/* ImageJ saves a stack of over 4 GB with one directory, and the other slices' plain bytes after the first's. The first
 * function says whether the file has room for so many slices like that, and the second fills the whole array. */
bool wm_tiff_has_plain_slices(const wm_tiff_file *file, const wm_tiff_page *page, size_t slices);
wm_status wm_tiff_read_plain_slices(const wm_tiff_file *file, const wm_tiff_page *page, wm_pixels *pixels,
                                    wm_buffer *scratch, wm_error *err);
