/* The output folder. Files are written in a hidden folder inside it, and get their names only when all are on disk. */
#pragma once

#include "compute/core/field.h"
#include "compute/grid/strip.h"
#include "mpi/files.h"
#include "mpi/team.h"

typedef struct {
    char text[80];
} wm_file_name;

/* Set the first four members, and zero the rest. */
typedef struct {
    wm_ranks *team;
    const char *path;
    const wm_field *outputs;
    const char *const *inputs; /* paths of files that it must not replace, and then NULL */
    wm_path draft;             /* the hidden folder; empty if there is none */
    wm_buffer names;           /* on rank 0, a wm_file_name for each file that it has made there, in order */
} wm_folder;

/* Every rank calls each of these. */

/* Makes the folder and tries it, so that a long run does not end with nowhere to write. */
wm_status wm_folder_check(wm_folder *folder, wm_error *err);

wm_status wm_folder_begin(wm_folder *folder, wm_error *err);

/* Writes this rank's rows of `name`.npy, which begin at `first_row` of the grid. `part` may have one more axis than the
 * grid, in front. */
wm_status wm_folder_write_array(wm_folder *folder, const char *name, const wm_array *part, size_t first_row,
                                wm_strip_plan grid, wm_error *err);

/* Makes `name`.npy a hard link to the array that rank 0 calls `earlier`. `linked` is false on every rank if that is
 * NULL, or if the file system has no links. */
wm_status wm_folder_link_array(wm_folder *folder, const char *name, const char *earlier, bool *linked, wm_error *err);

/* Writes rank 0's table as `name`.csv. */
wm_status wm_folder_write_table(wm_folder *folder, const char *name, const wm_table *table, wm_error *err);

/* Adds rank 0's result.json and run.json, and names every file. result.json is the last to appear. */
wm_status wm_folder_finish(wm_folder *folder, wm_span result, wm_span run, wm_error *err);

/* On rank 0, the files that have been written so far. */
const wm_file_name *wm_folder_files(const wm_folder *folder, size_t *count);

/* Removes what was not finished. No rank may still be writing. */
void wm_folder_close(wm_folder *folder);
