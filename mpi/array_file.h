/* An input array in an NPY file, of which each rank reads only its own rows. */
#pragma once

#include "api/formats/npy.h"
#include "compute/grid/strip.h"
#include "mpi/files.h"

typedef struct {
    wm_field field; /* for a member of a group, with its whole name */
    wm_path path;
    int descriptor; /* or -1 */
    wm_npy_layout layout;
} wm_array_file;

/* Reads the header of the file that `field` and `path` name. Close it even if this fails. */
wm_status wm_array_file_open(wm_array_file *file, wm_error *err);
void wm_array_file_close(wm_array_file *file);

/* Some rows of the array, converted and checked as the field requires. */
wm_status wm_array_file_read(const wm_array_file *file, wm_rows rows, wm_array *array, wm_arena *arena, wm_error *err);
