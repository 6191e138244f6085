/* The policy: which jobs run now. It is worked out afresh for each device whenever anything changes, and at each tick.
 *
 * The device's turns are dealt one by one, each to the owner of lowest rank (shares.c). An owner spends a turn on its
 * most urgent job that has none, or failing that on widening one that has. A job in a slot that ends with no turn
 * pauses there.
 *
 * A waiting job needs a slot and memory too. If they are not free, it may evict jobs that have not yet been dealt a
 * turn: its owner's later ones, and those of owners that rank after. If even that would not do, it is passed over. That
 * never makes it wait longer, since once it can be placed it evicts those that passed it. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/queue/state.h"

/* A paused job moves to a device where it would run, but not more often than this. */
static const double LEAST_STAY_TO_MOVE_S = 2;

typedef struct {
    wm_queue *queue;
    wm_device *device;
    wm_lane_kind lane;
    double now_s;
    wm_room free;      /* now */
    wm_room soon;      /* once those that are leaving have left, and those that wait for them have started */
    wm_room evictable; /* what jobs hold that have no turn yet, and could be asked to leave */
    int occupied;      /* slots */
    bool wants_claim;
} deal;

static void add(wm_room *room, wm_room more, int sign)
{
    room->device_bytes += sign * more.device_bytes;
    room->host_bytes += sign * more.host_bytes;
    room->slots += sign * more.slots;
}

/* A fault on a GPU takes down every job there. So a job that has met a fault runs alone, and so does one on its
 * last attempt. Such a job needs every slot. */
static wm_room need_of(const deal *d, const wm_job *job)
{
    const int earlier_attempts = wm_row_attempts_since_checkpoint(&job->row) - (job->row.info.status == WM_JOB_RUNNING);
    const bool alone = d->lane == WM_LANE_CUDA && (job->row.runs_alone || earlier_attempts >= WM_MOST_ATTEMPTS - 1);
    wm_room need = wm_memory_need(d->queue, d->device, job);
    need.slots = alone ? d->device->slot_count : 1;
    return need;
}

static bool is_evictable(const deal *d, const wm_slot *slot)
{
    return wm_slot_has_long_job(slot) && slot->dealt_turns == 0 && !slot->is_victim &&
           wm_checkpoints_can_evict(slot, d->now_s);
}

static void mark_victim(deal *d, wm_slot *slot, bool is_victim)
{
    const wm_room held = need_of(d, slot->job);
    slot->is_victim = is_victim;
    add(&d->soon, held, is_victim ? 1 : -1);
    add(&d->evictable, held, is_victim ? -1 : 1);
}

static bool leaves_before(const wm_slot *a, const wm_slot *b)
{
    const wm_job *first = a->job, *second = b->job;
    if ((a->turns == 0) != (b->turns == 0))
        return a->turns == 0;
    if (first->owner != second->owner)
        return wm_account_of(first)->lead_s > wm_account_of(second)->lead_s;
    if (first->row.info.priority != second->row.info.priority)
        return first->row.info.priority < second->row.info.priority;
    return first->row.number > second->row.number;
}

/* Chooses victims until there will be room. On the way back it spares each that the later ones have made needless. */
static void evict_for(deal *d, wm_room need) /* NOLINT(misc-no-recursion): no deeper than the device has slots */
{
    wm_slot *victim = NULL;
    if (wm_room_holds(d->soon, need))
        return;
    WM_FOR_EACH_SLOT (slot, d->device)
        if (is_evictable(d, slot) && (!victim || leaves_before(slot, victim)))
            victim = slot;
    if (!victim)
        return;
    mark_victim(d, victim, true);
    evict_for(d, need);
    mark_victim(d, victim, false);
    if (!wm_room_holds(d->soon, need))
        mark_victim(d, victim, true);
}

/* The one that was freed last has the warmest caches, and its worker may not be asleep yet. */
static wm_slot *free_slot(const wm_device *device)
{
    wm_slot *latest = NULL;
    WM_FOR_EACH_SLOT (slot, device)
        if (!slot->job && (!latest || slot->freed_s > latest->freed_s))
            latest = slot;
    return latest;
}

static bool may_start(const deal *d, const wm_job *job)
{
    return !d->queue->draining && !(d->lane == WM_LANE_CUDA && d->queue->poisoned) && job->retry_s <= d->now_s &&
           (job->stage != WM_STAGE_STAND_IN || d->now_s < d->queue->stand_ins_expire_s) &&
           wm_placement_suits(d->queue, d->device, job);
}

/* For a job that has no slot. Returns whether it takes the turn. An owner evicts for one job at a time. */
static bool place(deal *d, wm_account *account, wm_job *job)
{
    const wm_room need = need_of(d, job);
    wm_room within_reach = d->soon;
    add(&within_reach, d->evictable, 1);
    if (!wm_room_holds(within_reach, need) || !may_start(d, job))
        return false;
    const bool fits = wm_room_holds(d->free, need) && wm_room_holds(d->soon, need);
    if (d->now_s < job->defer_s && !(fits && d->occupied < d->device->turns))
        return false;
    if (!fits && account->is_evicting)
        return false;

    if (job->stage == WM_STAGE_IN_LANE)
        evict_for(d, need);
    add(&d->soon, need, -1);
    job->wanted_in = d->device->last_deal;
    d->wants_claim |= job->stage == WM_STAGE_STAND_IN;
    account->is_evicting |= !fits;
    if (!fits)
        return false;
    add(&d->free, need, -1);
    d->occupied++;
    if (job->stage == WM_STAGE_IN_LANE) {
        wm_slot_begin(free_slot(d->device), job);
        job->slot->dealt_turns = 1;
    }
    return true;
}

/* For a job that has a slot. */
static bool keep(deal *d, wm_slot *slot)
{
    if (slot->device != d->device || slot->job->stop != WM_OK)
        return false;
    if (is_evictable(d, slot))
        add(&d->evictable, need_of(d, slot->job), -1);
    slot->dealt_turns = 1;
    return true;
}

/* Gives a turn more to the narrowest job that could use it: of one account, or with NULL of any, wanted or not. */
static bool widen(const deal *d, const wm_account *account)
{
    wm_slot *narrowest = NULL;
    WM_FOR_EACH_SLOT (slot, d->device)
        if (slot->dealt_turns > 0 && (!narrowest || slot->dealt_turns < narrowest->dealt_turns) &&
            (!account || (wm_account_of(slot->job) == account && slot->dealt_turns < slot->usable_turns)))
            narrowest = slot;
    if (narrowest)
        narrowest->dealt_turns++;
    return narrowest != NULL;
}

static bool spend_turn(deal *d, wm_account *account)
{
    while (account->next) {
        wm_job *job = account->next;
        account->next = TAILQ_NEXT(job, in_lane);
        if (job->slot ? keep(d, job->slot) : place(d, account, job))
            return true;
    }
    return widen(d, account);
}

static wm_account *lowest_rank(const deal *d)
{
    wm_account *lowest = NULL;
    const int turns = d->device->turns;
    for (wm_account *each = TAILQ_FIRST(&d->queue->lanes[d->lane].accounts); each; each = TAILQ_NEXT(each, in_lane))
        if (!each->is_done && (!lowest || wm_shares_rank(each, turns) < wm_shares_rank(lowest, turns)))
            lowest = each;
    return lowest;
}

/* Whether the job must leave its slot, however the turns are dealt. */
static bool is_leaving(const deal *d, const wm_slot *slot)
{
    const wm_job *job = slot->job;
    if (job->stop != WM_OK || d->queue->draining || job->owner->is_barred)
        return true;
    const bool is_idle = slot->paused_s > 0 || (slot->must_leave && slot->turns == 0);
    return is_idle && wm_checkpoints_can_evict(slot, d->now_s) &&
           wm_checkpoints_has_stayed(slot, LEAST_STAY_TO_MOVE_S) &&
           (d->queue->kind->has_room_elsewhere(d->queue, d->device, job) ||
            wm_shares_is_behind_elsewhere(d->queue, job));
}

static void take_stock(deal *d)
{
    for (wm_account *each = TAILQ_FIRST(&d->queue->lanes[d->lane].accounts); each; each = TAILQ_NEXT(each, in_lane)) {
        each->next = TAILQ_FIRST(&each->jobs);
        each->held_turns = each->dealt_turns = 0;
        each->is_done = !each->next || each->owner->is_barred;
        each->is_evicting = false;
    }
    d->free = wm_memory_free(d->queue, d->device);
    d->free.slots = d->device->slot_count;
    wm_room leaving = {0};
    WM_FOR_EACH_SLOT (slot, d->device) {
        slot->dealt_turns = 0;
        slot->is_victim = slot->job && (!wm_slot_has_long_job(slot) || is_leaving(d, slot));
        if (!slot->job)
            continue;
        const wm_room held = need_of(d, slot->job);
        d->free.slots -= held.slots;
        add(&leaving, held, slot->is_victim);
        add(&d->evictable, held, is_evictable(d, slot));
        if (wm_slot_has_long_job(slot)) {
            wm_account_of(slot->job)->held_turns += slot->turns;
            d->occupied++;
        }
    }
    d->soon = d->free;
    add(&d->soon, leaving, 1);
}

static void tell_workers(const deal *d)
{
    int running = 0;
    WM_FOR_EACH_SLOT (slot, d->device) {
        if (!wm_slot_has_long_job(slot))
            continue;
        slot->turns = slot->dealt_turns;
        slot->must_leave = slot->is_victim;
        running += slot->turns > 0;
        if (slot->paused_s > 0 && (slot->turns > 0 || slot->must_leave))
            pthread_cond_signal(&slot->wake);
    }
    d->device->running = running;
}

static void deal_device(wm_queue *queue, wm_device *device, wm_lane_kind lane, double now_s)
{
    deal d = {queue, device, lane, now_s};
    device->last_deal = ++queue->deals;
    take_stock(&d);
    int left = device->turns;
    for (wm_account *account = NULL; left > 0 && (account = lowest_rank(&d));) {
        account->is_done = !spend_turn(&d, account);
        account->dealt_turns += !account->is_done;
        left -= !account->is_done;
    }
    while (left > 0 && widen(&d, NULL))
        left--;
    tell_workers(&d);
    if (d.wants_claim)
        queue->kind->claim_wanted(queue);
}

/* The least busy GPU goes first, so that a new job displaces nobody while one has room. */
static void deal_gpus(wm_queue *queue, double now_s)
{
    const uint64_t earlier = queue->deals;
    for (int i = 0; i < queue->gpus; i++) {
        wm_device *emptiest = NULL;
        for (wm_device *gpu = queue->devices; gpu < wm_queue_cpu(queue); gpu++)
            if (gpu->last_deal <= earlier && (!emptiest || wm_device_occupied(gpu) < wm_device_occupied(emptiest)))
                emptiest = gpu;
        if (emptiest)
            deal_device(queue, emptiest, WM_LANE_CUDA, now_s);
    }
}

void wm_deal(wm_queue *queue)
{
    if (!queue->has_workers)
        return;
    const double now_s = wm_clock_s();
    wm_shares_charge(queue, now_s);
    deal_gpus(queue, now_s);
    deal_device(queue, wm_queue_cpu(queue), WM_LANE_CPU, now_s);
}
