/* The request: a JSON body whose arrays and long texts may be paths. It passes the server's checks, in two stages:
 * first all that needs no cell of a file, and then each rank's own rows. */
#pragma once

#include "compute/core/group.h"
#include "compute/grid/strip_solver.h"
#include "mpi/array_file.h"
#include "mpi/team.h"

enum { WM_MPI_MAX_FILES = WM_MAX_MEMBERS + 32 }; /* a group, and more fields than any strip solver's problem has */

/* Starts zeroed. */
typedef struct {
    const wm_strip_solver *solver;
    wm_ranks *team;
    const char *folder; /* the JSON file's */
    void *values;       /* the problem's input. An array from a file has its whole shape, and no cells */
    wm_strip_plan plan;
    size_t array_count, path_count;
    wm_array_file *arrays[WM_MPI_MAX_FILES];
    const char *paths[WM_MPI_MAX_FILES + 2]; /* of the JSON and the files that it names, and then NULL */
    wm_arena arena;
} wm_mpi_request;

/* Every rank calls each of these. Rank 0 reads the JSON. */
wm_status wm_mpi_request_open(wm_mpi_request *request, wm_ranks *team, const wm_strip_solver *solver, const char *path,
                              wm_error *err);
wm_status wm_mpi_request_read_rows(wm_mpi_request *request, wm_rows rows, wm_record *input, wm_error *err);

void wm_mpi_request_close(wm_mpi_request *request);
