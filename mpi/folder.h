/* The output folder. Files are written in a hidden folder inside it, and get their names only when all are on disk. */
#pragma once

#include "compute/core/field.h"
#include "mpi/files.h"
#include "mpi/team.h"

/* Set the first four members, and zero the rest. */
typedef struct {
    wm_ranks *team;
    const char *path;
    const wm_field *outputs;
    const char *const *inputs; /* paths of files that it must not replace, and then NULL */
    wm_path draft;             /* the hidden folder; empty if there is none */
} wm_folder;

/* Every rank calls each of these. */

/* Makes the folder and tries it, so that a long run does not end with nowhere to write. */
wm_status wm_folder_check(wm_folder *folder, wm_error *err);

wm_status wm_folder_begin(wm_folder *folder, wm_error *err);

/* This rank's rows of `name`.npy. They begin at `first_row` of the `rows` that the file has. */
wm_status wm_folder_write_array(wm_folder *folder, const char *name, const wm_array *part, size_t first_row,
                                size_t rows, wm_error *err);

/* Adds rank 0's result.json and run.json, and names every file. result.json is the last to appear. */
wm_status wm_folder_finish(wm_folder *folder, wm_span result, wm_span run, wm_error *err);

/* Removes what was not finished. No rank may still be writing. */
void wm_folder_close(wm_folder *folder);
