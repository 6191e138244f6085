/* The ranks, and how they fail together.
 *
 * Whatever ranks do together begins with a meeting, at which each says whether it has failed. A rank that fails alone
 * just returns, and reports to the meeting at the end of `main`. That pairs with whichever meeting the others reach
 * next, so they all return the same error and none is left waiting. Errors of MPI's own end the whole job. */
#pragma once

#include "compute/core/error.h"

#include <mpi.h>
#include <stdbool.h>

typedef struct {
    int rank, size;
    MPI_Comm host; /* the ranks on this one's host */
    int host_rank, host_size;
    char host_name[MPI_MAX_PROCESSOR_NAME];
    wm_error failure; /* once its status is set, there are no more meetings */
} wm_ranks;

/* Only the calling thread may use the team. */
wm_status wm_ranks_open(wm_ranks *team, wm_error *err);
void wm_ranks_close(wm_ranks *team);

/* If any rank's `status` is a failure, every rank fails with the error of the first. */
wm_status wm_ranks_meet(wm_ranks *team, wm_status status, wm_error *err);

/* Replaces `number` by the total over the ranks, which MPI makes the same on all. */
wm_status wm_ranks_add(wm_ranks *team, double *number, wm_error *err);

/* Rank 0's bytes to every rank; and each rank's to rank 0, in order. `size` fits an int. */
wm_status wm_ranks_share(wm_ranks *team, void *bytes, size_t size, wm_error *err);
wm_status wm_ranks_gather(wm_ranks *team, const void *bytes, size_t size, void *all, wm_error *err);
