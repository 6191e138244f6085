/* Which job runs where, and when: this node's devices, their memory, and the lanes in which jobs wait.
 *
 * A device has so many turns: its threads, or its streams. A job needs a slot, which is a worker thread, and memory;
 * and it runs only while it is also dealt a turn. deal.c is the one policy that hands out all three, for either kind of
 * queue.
 *
 * The queue's lock guards it all, and is held for these functions unless they say otherwise. */
#pragma once

#include "compute/cuda/stream.h"
#include "server/queue/claim.h"
#include "server/queue/job.h"

#include <pthread.h>

/* A device has this many more slots than turns, in which jobs can be paused without being evicted. */
enum { WM_SPARE_SLOTS = 2 };

typedef struct {
    wm_gpu gpu; /* unused for the CPU */
    char id[WM_NAME_BYTES], name[256];
    int turns;
    wm_slot *slots; /* the tiny lane's own is not among the CPU's */
    int slot_count;
    wm_stream *streams[WM_MOST_STREAMS + WM_SPARE_SLOTS]; /* a GPU's */
    _Atomic int running;                                  /* the jobs that were given a turn at the last deal */
    uint64_t last_deal;                                   /* its number */
    double total_bytes;                                   /* the most that jobs could ever take */
    double room_bytes;                                    /* how much of that other programs leave */
    double used_bytes, peak_bytes;                        /* by jobs in slots: now, and at most since the last trim */
    bool crowding_logged;
} wm_device;

/* One owner's part in one lane. Time is counted in seconds of a whole device. */
typedef struct wm_account {
    wm_owner *owner;
    struct wm_job_list jobs; /* most urgent first. Outside the tiny lane, those in slots stay here too */
    double lead_s;           /* how much more it has had than the one that has had least */
    double remote_rate;      /* how fast it is being given time on other nodes */
    double unreported_s;     /* what it has had here since they were last told */
    TAILQ_ENTRY(wm_account) in_lane;

    /* For the deal in progress. */
    wm_job *next;
    int held_turns, dealt_turns;
    bool is_done, is_evicting;
} wm_account;

/* It lasts while it has jobs here, and until its recent use no longer counts in the fair shares. */
struct wm_owner {
    char name[WM_OWNER_BYTES];
    _Atomic int holders; /* the jobs that point to it */
    int queued;
    bool is_barred; /* it has no token */
    wm_account accounts[WM_LANE_COUNT];
    LIST_ENTRY(wm_owner) in_owners;
};

typedef struct {
    TAILQ_HEAD(wm_account_list, wm_account) accounts; /* of every owner */
    int jobs;                                         /* in those */
} wm_lane;

struct wm_slot {
    wm_queue *queue;
    wm_lane_kind lane;
    wm_device *device;
    wm_stream *stream;
    pthread_cond_t wake; /* for its worker: there is a job, a turn, or a reason to stop */
    double freed_s;

    wm_job *job; /* that is in it; the rest is about that job */
    double began_s;
    double origin_s;       /* when it would have begun, had it never been held up */
    double paused_s;       /* since when its worker has been paused; else 0 */
    _Atomic int turns;     /* with none, it is to pause */
    int usable_turns;      /* how many turns it could use */
    bool must_leave;       /* it is to be evicted: to save a checkpoint, and stop */
    double resident_bytes; /* of the arrays that it is using, and that outlast it on the GPU */
    bool shared_gpu;       /* another job has been on its GPU at the same time */

    int dealt_turns; /* these two are for the deal in progress */
    bool is_victim;

    struct {
        double earlier_s, due_s; /* by wm_job_run_s: when it came here, and when it is next to save */
        double failed_s;         /* when one could last not be saved; else 0 */
        bool is_saving, was_evicted;
    } checkpoints;

    /* Only the slot's worker touches these. */
    wm_loaded restored; /* the checkpoint that it began from, until the solver has read it */
    struct {
        int most;
        double since_s;
    } asked_threads;
    struct {
        bool asked;
        wm_cost wanted;
        wm_status answer;
    } growth; /* its last request for more memory */
};

static inline wm_account *wm_account_of(const wm_job *job)
{
    return &job->owner->accounts[job->lane];
}

/* A tiny job in one of the CPU's slots is there only for a moment, and takes no part in deals. */
static inline bool wm_slot_has_long_job(const wm_slot *slot)
{
    return slot->job && slot->job->lane != WM_LANE_TINY;
}

#define WM_FOR_EACH_SLOT(slot, of) \
    for (wm_slot * (slot) = (of)->slots; (slot) < (of)->slots + (of)->slot_count; (slot)++)

/* devices.c. Opening, which makes the slots too, and closing need no lock. */
wm_status wm_devices_open(wm_queue *queue, wm_error *err);
void wm_devices_close(wm_queue *queue);
wm_device_info *wm_devices_describe(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err);
int wm_device_occupied(const wm_device *device); /* its slots that have a job, tiny ones aside */
int wm_device_busy(const wm_device *device);     /* its jobs that are running and not paused */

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
void wm_placement_follow_checkpoint(wm_job *job); /* which it has just saved */
bool wm_placement_has_room_elsewhere(wm_queue *queue, const wm_device *device, const wm_job *job); /* with the lock */
wm_status wm_placement_check_fit(const wm_cost *cost, bool on_gpu, double device_bytes, double host_bytes,
                                 wm_error *err);

/* Whether a job in the device's lane may run on it: it named that GPU or any, or left the choice and would gain by it.
 */
bool wm_placement_suits(const wm_queue *queue, const wm_device *device, const wm_job *job);

/* What a job needs of a device, or what is free. A GPU's job needs some of the host's memory too. */
typedef struct {
    double device_bytes, host_bytes;
    int slots;
} wm_room;

static inline bool wm_room_holds(wm_room room, wm_room need)
{
    return need.device_bytes <= room.device_bytes && need.host_bytes <= room.host_bytes && need.slots <= room.slots;
}

/* memory.c. The free room has no slots. Accounting counts the job's memory as used, or with a sign of -1 as free. */
wm_room wm_memory_free(const wm_queue *queue, const wm_device *device);
wm_room wm_memory_need(const wm_queue *queue, const wm_device *device, const wm_job *job);
void wm_memory_account(wm_queue *queue, wm_device *device, const wm_job *job, int sign);

/* Gives a running job the bytes of `wanted` in place of its own, if they fit beside what others hold. */
bool wm_memory_resize(wm_queue *queue, wm_device *device, wm_job *job, const wm_cost *wanted);

/* residents.c. It lets the lock go, and returns the size of the arrays that are left. */
size_t wm_residents_give_way(wm_queue *queue, wm_device *device);

/* growth.c. The first is the hook of wm_run_reserve, and takes the lock. The second is for a job whose run ended with
 * `status`: if it stopped for memory that it can have later, or on the CPU, it gets that size, and is to be put back.
 */
wm_status wm_growth_reserve(void *slot, const wm_cost *wanted, wm_error *err);
bool wm_growth_take_new_size(const wm_slot *slot, wm_job *job, wm_status status);

/* lanes.c. Pushing moves the job to WM_STAGE_IN_LANE; inserting is for a stand-in. After removing a job, the caller
 * moves it on. None of them deals. */
void wm_lanes_push_batched(wm_queue *queue, wm_job *job); /* see wm_queue_end_batch */
void wm_lanes_push(wm_queue *queue, wm_job *job);
void wm_lanes_insert(wm_queue *queue, wm_job *job);
void wm_lanes_remove(wm_queue *queue, wm_job *job);
void wm_lanes_count_queued(wm_queue *queue, const wm_job *job, int sign); /* adds it to the counts, or takes it off */
wm_job *wm_lanes_next_tiny(wm_queue *queue, const wm_slot *slot);         /* that the slot must now begin, or NULL */

/* Goes through a lane, owner by owner. `after` is NULL to begin. */
wm_job *wm_lanes_next(const wm_queue *queue, wm_lane_kind lane, const wm_job *after);

/* An evicted job shows as running. This makes it queued if the server is stopping, or its owner is barred. */
void wm_lanes_requeue_evicted(wm_queue *queue);

/* What keeps a job in a lane from starting, other than the jobs before it. The status is WM_OK if nothing does. */
void wm_lanes_explain_wait(const wm_queue *queue, const wm_job *job, wm_error *why);

/* deal.c. Call it after any change to what waits, or to what is free. */
void wm_deal(wm_queue *queue);

/* shares.c. Charging adds to the leads the time since it was last done. Settling keeps them within bounds. */
void wm_shares_charge(wm_queue *queue, double now_s);
void wm_shares_settle(wm_queue *queue);
wm_account *wm_shares_choose_tiny(wm_queue *queue); /* and charges it for its first job; NULL if none has one */
double wm_shares_rank(const wm_account *account, int turns); /* for its next turn of so many: the lowest is first */

/* Whether the job is its owner's last, and would be given the place of one that runs on another node. */
bool wm_shares_is_behind_elsewhere(const wm_queue *queue, const wm_job *job);

void wm_shares_open(wm_queue *queue, wm_owner *owner);
bool wm_shares_close(wm_queue *queue, wm_owner *owner); /* unless it has a lead that must be remembered */

/* owners.c. Attaching sets the job's owner. The names are as in `allowed_owners`, and are swapped for the old ones. */
wm_owner *wm_owners_find(wm_queue *queue, const char *name); /* or makes it; NULL if memory runs out */
wm_status wm_owners_attach(wm_queue *queue, wm_job *job, wm_error *err);
void wm_owners_forget_idle(wm_queue *queue);
void wm_owners_free(wm_queue *queue);
void wm_owners_allow(wm_queue *queue, wm_buffer *names);
bool wm_owners_is_barred(const wm_queue *queue, const char *name);
extern const wm_error wm_owner_barred; /* what such an owner's jobs wait for */

/* pausing.c and checkpoints.c: members of wm_slot_hooks, which take the lock */
__typeof__(*(wm_run_hooks){0}.report) wm_pausing_report;
__typeof__(*(wm_run_hooks){0}.threads) wm_pausing_threads;
__typeof__(*(wm_run_hooks){0}.wants_checkpoint) wm_checkpoints_want;
__typeof__(*(wm_run_hooks){0}.save) wm_checkpoints_save;

/* How long the slot's job is to run before it saves, if its last save there took `save_s`; or with 0, before its first.
 */
double wm_checkpoints_gap_s(const wm_slot *slot, double save_s);

/* Whether the slot's job can be asked to leave; and whether it has stayed long enough to repay that. */
bool wm_checkpoints_can_evict(const wm_slot *slot, double now_s);
bool wm_checkpoints_has_stayed(const wm_slot *slot, double least_s);

/* ../claim.c: puts a job in a free slot, and sets its memory aside. */
void wm_slot_begin(wm_slot *slot, wm_job *job);
