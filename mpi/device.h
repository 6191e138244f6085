/* What a rank computes on. Every rank takes the same kind of device. */
#pragma once

#include "compute/cuda/stream.h"
#include "mpi/arguments.h"
#include "mpi/team.h"

/* Starts zeroed, and must not move. */
typedef struct {
    wm_gpu gpu;
    wm_stream *stream; /* NULL on the CPU */
    int threads;
} wm_rank_device;

wm_status wm_rank_device_open(wm_rank_device *device, wm_ranks *team, const wm_arguments *arguments, wm_error *err);
void wm_rank_device_close(wm_rank_device *device);
