/* The real warpmill-mpi under the real mpirun, in the test's folder, and the real server to compare it with. */
#pragma once

#include "tests/mpi/arrays.h"

typedef struct {
    const char *problem;
    words fields; /* a name, then its value: a number, a word, JSON, or an NPY or .txt file in the test's folder */
    int ranks;
    const char *device;  /* by default cpu */
    const char *options; /* more words for the command */
    const char *before;  /* shell commands that each rank runs first, with its number in $RANK */
} launch;

/* Every rank must exit with 0, and leave in the folder "out" what is returned here: result.json. */
reply run_ranks(launch l);

/* A JSON file that the last run wrote. */
reply output_document(const char *name);

/* Compares each array, table, scalar and warning with the running server's on the same kind of device, and returns
 * result.json. On the CPU every bit must agree. On a GPU the residual, a sum over other tiles, may differ by rounding.
 */
reply assert_same_as_server(launch l);

/* The server must fail too, and the ranks' one line must be its message. */
void assert_fails_as_server(launch l, const char *cause);

/* Every rank must exit with 1, after one line between them that has `cause` in it, and leave "out" as it was. */
void assert_ranks_fail(launch l, const char *cause);
