/* Which job runs where, and when: this node's devices, their memory, and the lanes in which jobs wait for a slot. The
 * queue's lock guards it all, and is held for these functions unless they say otherwise. */
#pragma once

#include "compute/cuda/stream.h"
#include "server/queue/claim.h"
#include "server/queue/job.h"

#include <pthread.h>

/* Smaller jobs may pass one that does not fit for this long; then the memory is left to drain for it. */
enum { WM_PASSING_S = 5 };

typedef struct {
    wm_gpu gpu; /* unused for the CPU */
    char id[WM_NAME_BYTES], name[256];
    int streams, busy;
    wm_stream *stream[WM_MOST_STREAMS]; /* a GPU's */
    double total_bytes;                 /* the most that jobs could ever take */
    double room_bytes;                  /* how much of that other programs leave */
    double used_bytes, peak_bytes;      /* by running jobs: now, and at most since the last trim */
    bool is_reserved;                   /* for the one job that is running on it */
    bool crowding_logged;
} wm_device;

typedef struct {
    struct wm_job_list jobs; /* most urgent first */
    pthread_cond_t ready;
} wm_lane;

struct wm_slot {
    wm_queue *queue;
    wm_lane_kind lane;
    wm_device *device;
    wm_stream *stream;

    wm_job *job; /* that is running in it; the rest is about that job */
    double began_s;
    bool had_company; /* another job has run on its GPU at the same time */
    struct {
        bool asked;
        wm_cost wanted;
        wm_status answer;
    } growth; /* its last request for more memory, which only the slot's worker touches */
};

/* devices.c. Opening, which makes the slots too, and closing need no lock. */
wm_status wm_devices_open(wm_queue *queue, wm_error *err);
void wm_devices_close(wm_queue *queue);
wm_device_info *wm_devices_describe(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err);

/* gpu_monitor.c and gpu_search.c: the monitor thread runs the first if the server has a GPU, and else the second */
void *wm_gpu_monitor_main(void *argument);
void *wm_gpu_search_main(void *argument);
void wm_gpu_monitor_measure(wm_queue *queue,
                            wm_device *device); /* updates `room_bytes`; lets the lock go for a while */

/* placement.c. These read only what never changes, and so need no lock. */
bool wm_placement_is_tiny(const wm_cost *cost);
bool wm_placement_favours_cpu(wm_queue *queue, const wm_cost *cost); /* among this node's devices */
wm_status wm_placement_find_demand(wm_row *row, wm_error *err);
wm_status wm_placement_choose_lane(const wm_queue *queue, wm_job *job, wm_error *err); /* by its demand */
void wm_placement_move_to_cpu(wm_job *job);
wm_status wm_placement_check_fit(const wm_cost *cost, bool on_gpu, double device_bytes, double host_bytes,
                                 wm_error *err);

/* Whether a job in the device's lane may run on it: it named that GPU or any, or left the choice and would gain by it.
 */
bool wm_placement_suits(const wm_queue *queue, const wm_device *device, const wm_job *job);

/* memory.c. Accounting adds the job to its device's account, or with a sign of -1 takes it off. */
bool wm_memory_fits(const wm_queue *queue, const wm_device *device, const wm_job *job);
void wm_memory_account(wm_queue *queue, wm_device *device, const wm_job *job, int sign);

/* Gives a running job the bytes of `wanted` in place of its own, if they fit beside what others hold. */
bool wm_memory_resize(wm_queue *queue, wm_device *device, wm_job *job, const wm_cost *wanted);

/* growth.c. The first is the hook of wm_run_reserve, and takes the lock. The second is for a job whose run ended with
 * `status`: if it stopped for memory that it can have later, or on the CPU, it gets that size, and is to be put back.
 */
wm_status wm_growth_reserve(void *slot, const wm_cost *wanted, wm_error *err);
bool wm_growth_take_new_size(const wm_slot *slot, wm_job *job, wm_status status);

/* lanes.c. Pushing moves the job to WM_STAGE_IN_LANE. After removing or pulling it, the caller moves it on. */
void wm_lanes_push(wm_queue *queue, wm_job *job);
void wm_lanes_remove(wm_queue *queue, wm_job *job);
wm_job *wm_lanes_pull(wm_queue *queue, wm_slot *slot); /* sets its memory aside */
void wm_lanes_give_back(wm_queue *queue, wm_slot *slot, const wm_job *job);
void wm_lanes_wake(wm_queue *queue); /* when a job that could not start may now */
bool wm_lanes_must_run_alone(const wm_job *job);

/* What keeps a job in a lane from starting, other than the jobs before it. The status is WM_OK if nothing does. */
void wm_lanes_explain_wait(const wm_queue *queue, const wm_job *job, wm_error *why);
