#include "mpi/team.h"

wm_status wm_ranks_open(wm_ranks *team, wm_error *err)
{
    *team = (wm_ranks){0};
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team->size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &team->host);
    MPI_Comm_rank(team->host, &team->host_rank);
    MPI_Comm_size(team->host, &team->host_size);
    MPI_Get_processor_name(team->host_name, &(int){0});
    if (threading < MPI_THREAD_FUNNELED)
        return wm_fail(err, WM_UNAVAILABLE, NULL, "this MPI does not allow threads (MPI_THREAD_FUNNELED)");
    return WM_OK;
}

void wm_ranks_close(wm_ranks *team)
{
    MPI_Comm_free(&team->host);
    MPI_Finalize();
}

/* An error that only some ranks have may be their host's, so it says whose it is. */
static void spread_failure(wm_ranks *team, wm_status status, const wm_error *err, bool on_all)
{
    int first = status == WM_OK ? team->size : team->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (team->rank == first && on_all)
        wm_error_set(&team->failure, status, NULL, "%s", err->detail);
    else if (team->rank == first)
        wm_error_set(&team->failure, status, NULL, "%s (rank %d, on %s)", err->detail, first, team->host_name);
    MPI_Bcast(&team->failure, sizeof team->failure, MPI_BYTE, first, MPI_COMM_WORLD);
}

static wm_status meet(wm_ranks *team, wm_status status, double *number, wm_error *err)
{
    if (team->failure.status == WM_OK) {
        double sums[2] = {status != WM_OK, *number};
        MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        *number = sums[1];
        if (sums[0] == 0)
            return status;
        spread_failure(team, status, err, sums[0] == team->size);
    }
    *err = team->failure;
    return err->status;
}

wm_status wm_ranks_meet(wm_ranks *team, wm_status status, wm_error *err)
{
    return meet(team, status, &(double){0}, err);
}

wm_status wm_ranks_add(wm_ranks *team, double *number, wm_error *err)
{
    return meet(team, WM_OK, number, err);
}

wm_status wm_ranks_share(wm_ranks *team, void *bytes, size_t size, wm_error *err)
{
    WM_TRY(wm_ranks_meet(team, WM_OK, err));
    MPI_Bcast(bytes, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
    return WM_OK;
}

wm_status wm_ranks_gather(wm_ranks *team, const void *bytes, size_t size, void *all, wm_error *err)
{
    WM_TRY(wm_ranks_meet(team, WM_OK, err));
    MPI_Gather(bytes, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
    return WM_OK;
}
