#include "mpi/device.h"

#include "compute/core/common.h"

#include <sched.h>

/* An equal share of the cores that the host's ranks have between them, but no more than this rank is bound to. */
static wm_status share_cores(wm_ranks *team, int *threads, wm_error *err)
{
    cpu_set_t own, all;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        CPU_ZERO(&own);
    WM_TRY(wm_ranks_meet(team, WM_OK, err));
    MPI_Allreduce(&own, &all, sizeof all, MPI_BYTE, MPI_BOR, team->host);
    const int bound = CPU_COUNT(&own), share = CPU_COUNT(&all) / team->host_size;
    *threads = WM_MAX(WM_MIN(bound, share), 1);
    return WM_OK;
}

static wm_status find_gpu(wm_gpu *gpu, const wm_ranks *team, wm_error *err)
{
    const int count = wm_gpu_count(err);
    return count == 0 ? WM_NO_DEVICE : wm_gpu_open(gpu, team->host_rank % count, err);
}

wm_status wm_rank_device_open(wm_rank_device *device, wm_ranks *team, const wm_arguments *arguments, wm_error *err)
{
    WM_TRY(share_cores(team, &device->threads, err));
    if (arguments->threads > 0)
        device->threads = arguments->threads;
    if (arguments->device == WM_USE_CPU)
        return WM_OK;

    wm_error why;
    double lacking = find_gpu(&device->gpu, team, &why) != WM_OK;
    if (lacking > 0 && arguments->device == WM_USE_CUDA)
        return wm_fail(err, WM_NO_DEVICE, "--device", "there is no GPU to use: %s", why.detail);
    WM_TRY(wm_ranks_add(team, &lacking, err));
    return lacking > 0 ? WM_OK : wm_stream_open(&device->stream, &device->gpu, err);
}

void wm_rank_device_close(wm_rank_device *device)
{
    wm_stream_close(device->stream);
    device->stream = NULL;
}
