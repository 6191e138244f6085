/* The request: a JSON body whose arrays may be paths. It passes the server's checks, in two stages: first all that
 * needs no cell of a file, and then each rank's own rows. */
#pragma once

#include "compute/grid/strip_solver.h"
#include "mpi/array_file.h"
#include "mpi/team.h"

enum { WM_MPI_MAX_FIELDS = 32 }; /* more than any strip solver's problem has */

/* Starts zeroed. */
typedef struct {
    const wm_strip_solver *solver;
    size_t rows; /* of the whole grid */
    wm_value values[WM_MPI_MAX_FIELDS];
    wm_array_file *files[WM_MPI_MAX_FIELDS];  /* by field; NULL unless it is a path */
    const char *paths[WM_MPI_MAX_FIELDS + 2]; /* of the JSON and those files, and then NULL */
    wm_arena arena;
} wm_mpi_request;

/* Every rank calls each of these. Rank 0 reads the JSON. */
wm_status wm_mpi_request_open(wm_mpi_request *request, wm_ranks *team, const wm_strip_solver *solver, const char *path,
                              wm_error *err);
wm_status wm_mpi_request_read_rows(wm_mpi_request *request, wm_ranks *team, wm_rows rows, wm_record *input,
                                   wm_error *err);

void wm_mpi_request_close(wm_mpi_request *request);
