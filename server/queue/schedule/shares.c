/* Fair shares. Each owner is charged for the time that its jobs have, and the one that has had least is served first.
 * Only differences matter, and they are kept small, so that past use earns and costs next to nothing. */
#include "compute/core/common.h"
#include "server/queue/state.h"

#include <math.h>

/* An owner keeps a turn until it leads another by this much. So a single turn changes hands after twice this time. */
static const double QUANTUM_S = 0.15;

/* A newcomer starts this far behind the others, which is enough to be given a turn at once. */
static const double CREDIT_S = 0.2;

/* With equal leads, turns are dealt round. An owner that is this far behind is dealt all that it can use. */
static const double HORIZON_S = 0.5;

/* An owner that cannot use its share falls no further than this behind the next. */
static const double WIDEST_GAP_S = 0.7;

/* Claiming and finishing a tiny job take about this long, beside solving it. */
static const double TINY_OVERHEAD_S = 5e-6;

double wm_shares_rank(const wm_account *account, int turns)
{
    return account->lead_s + HORIZON_S * account->dealt_turns / turns -
           (account->dealt_turns < account->held_turns ? QUANTUM_S : 0);
}

/* A GPU is shared by the jobs that run on it, however many turns each has. */
static int turns_in_use(const wm_slot *slot)
{
    if (!wm_slot_has_long_job(slot) || slot->paused_s > 0)
        return 0;
    return slot->lane == WM_LANE_CUDA ? 1 : WM_MAX(WM_MIN(slot->turns, slot->usable_turns), 1);
}

/* The whole of a busy device is charged, so that one which is short of memory and not of turns is shared as briskly. */
static void charge_device(const wm_device *device, double passed_s)
{
    int total = 0;
    WM_FOR_EACH_SLOT (slot, device)
        total += turns_in_use(slot);
    WM_FOR_EACH_SLOT (slot, device) {
        if (turns_in_use(slot) > 0) {
            const double used_s = passed_s * turns_in_use(slot) / total;
            wm_account_of(slot->job)->lead_s += used_s;
            wm_account_of(slot->job)->unreported_s += used_s;
        }
    }
}

void wm_shares_charge(wm_queue *queue, double now_s)
{
    const double passed_s = now_s - queue->charged_s;
    queue->charged_s = now_s;
    for (const wm_device *device = queue->devices; device <= wm_queue_cpu(queue); device++)
        charge_device(device, passed_s);
    for (wm_owner *owner = LIST_FIRST(&queue->owners); owner; owner = LIST_NEXT(owner, in_owners))
        for (int lane = WM_LANE_CPU; lane <= WM_LANE_CUDA; lane++)
            owner->accounts[lane].lead_s += passed_s * owner->accounts[lane].remote_rate;
}

static bool has_work(const wm_account *account)
{
    return (!TAILQ_EMPTY(&account->jobs) && !account->owner->is_barred) || account->remote_rate > 0;
}

/* By insertion, since they are nearly in order. */
static void sort_by_lead(struct wm_account_list *accounts)
{
    for (wm_account *account = TAILQ_FIRST(accounts), *next = NULL; account; account = next) {
        next = TAILQ_NEXT(account, in_lane);
        wm_account *place = account;
        for (wm_account *before = NULL;
             (before = TAILQ_PREV(place, wm_account_list, in_lane)) && before->lead_s > account->lead_s;)
            place = before;
        if (place != account) {
            TAILQ_REMOVE(accounts, account, in_lane);
            TAILQ_INSERT_BEFORE(place, account, in_lane);
        }
    }
}

/* Afterwards the least lead of those who have work is 0. If nobody has any, all are newcomers. */
static void settle_lane(struct wm_account_list *accounts, double credit_s)
{
    sort_by_lead(accounts);
    const wm_account *least = TAILQ_FIRST(accounts);
    while (least && !has_work(least))
        least = TAILQ_NEXT(least, in_lane);
    double shift_s = least ? least->lead_s : INFINITY, previous_s = 0;
    for (wm_account *account = TAILQ_FIRST(accounts); account; account = TAILQ_NEXT(account, in_lane)) {
        shift_s = fmax(shift_s, account->lead_s - previous_s - WIDEST_GAP_S);
        account->lead_s = fmax(account->lead_s - shift_s, -credit_s);
        previous_s = fmax(account->lead_s, 0);
    }
}

static double credit_in(int lane)
{
    return lane == WM_LANE_TINY ? 0 : CREDIT_S;
}

void wm_shares_settle(wm_queue *queue)
{
    for (int lane = 0; lane < WM_LANE_COUNT; lane++)
        settle_lane(&queue->lanes[lane].accounts, credit_in(lane));
    queue->least_tiny_lead_s = 0;
}

bool wm_shares_is_behind_elsewhere(const wm_queue *queue, const wm_job *job)
{
    const wm_account *own = wm_account_of(job);
    if (TAILQ_NEXT(job, in_lane) || own->remote_rate > 0)
        return false;
    const wm_lane *lane = &queue->lanes[job->lane];
    for (const wm_account *other = TAILQ_FIRST(&lane->accounts); other; other = TAILQ_NEXT(other, in_lane))
        if (other->remote_rate > 0 && TAILQ_EMPTY(&other->jobs) && other->lead_s - own->lead_s > HORIZON_S)
            return true;
    return false;
}

/* These jobs are far shorter than the time between settlings, so an owner that comes back is brought level here. */
wm_account *wm_shares_choose_tiny(wm_queue *queue)
{
    wm_account *least = NULL;
    const wm_lane *lane = &queue->lanes[WM_LANE_TINY];
    for (wm_account *account = TAILQ_FIRST(&lane->accounts); account; account = TAILQ_NEXT(account, in_lane))
        if (has_work(account) && (!least || account->lead_s < least->lead_s))
            least = account;
    if (least) {
        queue->least_tiny_lead_s = fmax(queue->least_tiny_lead_s, least->lead_s);
        least->lead_s = queue->least_tiny_lead_s + TAILQ_FIRST(&least->jobs)->row.cost.cpu_s + TINY_OVERHEAD_S;
    }
    return least;
}

void wm_shares_open(wm_queue *queue, wm_owner *owner)
{
    for (int lane = 0; lane < WM_LANE_COUNT; lane++) {
        wm_account *account = &owner->accounts[lane];
        *account = (wm_account){owner, .lead_s = -credit_in(lane)};
        TAILQ_INIT(&account->jobs);
        TAILQ_INSERT_HEAD(&queue->lanes[lane].accounts, account, in_lane);
    }
}

bool wm_shares_close(wm_queue *queue, wm_owner *owner)
{
    for (int lane = 0; lane < WM_LANE_COUNT; lane++)
        if (owner->accounts[lane].lead_s > -credit_in(lane))
            return false;
    for (int lane = 0; lane < WM_LANE_COUNT; lane++)
        TAILQ_REMOVE(&queue->lanes[lane].accounts, &owner->accounts[lane], in_lane);
    return true;
}
