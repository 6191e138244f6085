/* VTK's XML image data (.vti), which ParaView reads: an array of a result as a grid of cells, uncompressed.
 *
 * The grid's x is the array's last axis. Its spacing is the result's hidden `spacing`, one number or a list, or else 1.
 * In a result with such a list, an array may have one more axis than that has numbers. That first axis is of the
 * result's `times` if the array is `history`, and otherwise of a vector's components, in the order of the other axes. A
 * member of `frames` has a grid for each frame. */
#pragma once

#include "compute/core/record.h"

typedef enum {
    WM_VTI_NONE,    /* the array cannot be such a file */
    WM_VTI_SCALARS, /* one block: the array's own bytes */
    WM_VTI_VECTORS, /* one block, with x, y and z for each cell in turn */
    WM_VTI_HISTORY, /* a block for each time */
} wm_vti_form;

/* `entry` is an array of `result`. No cells are read. */
wm_vti_form wm_vti_form_of(const wm_record *result, const struct wm_entry *entry);

/* The file is `head`, the blocks, and `tail`. Each block comes after the 8 bytes of `block_bytes`. */
typedef struct {
    wm_vti_form form;
    wm_array values;
    wm_span head, tail;
    size_t blocks;
    uint64_t block_bytes;
} wm_vti_file;

/* Reads the cells of `spacing` and `times`, but not the array's. The file points into the array and the arena. Fails
 * with WM_NOT_FOUND if the form is WM_VTI_NONE. */
wm_status wm_vti_describe(const wm_record *result, const struct wm_entry *entry, wm_vti_file *file, wm_arena *arena,
                          wm_error *err);

size_t wm_vti_bytes(const wm_vti_file *file);

/* Copies the file's bytes from `position` on, and returns how many: `room`, or fewer where the file ends. */
size_t wm_vti_read(const wm_vti_file *file, size_t position, char *to, size_t room);
