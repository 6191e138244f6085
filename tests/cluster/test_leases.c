/* What only a shared store does, called directly. */
#include "server/store/shared.h"
#include "tests/cluster/database.h"
#include "tests/server/rows.h"

#include <libpq-fe.h>
#include <pthread.h>
#include <string.h>

static void start(void)
{
    open_store(1000);
}

TestSuite(leases, .init = start, .fini = close_store, .timeout = 120);

static const wm_holder STEADY = {"steady", 1000}, LAPSING = {"lapsing", -1};
static const wm_order ANY = {"", 8, -100, 1000};
static const wm_offer CPU = {"cpu", {WM_NEEDS_CPU}, 8, 2, 8, 1000, 1000, -1, .orders = &ANY, 1};

typedef struct {
    int count;
    wm_row rows[8];
} haul;

static void note_row(void *context, const wm_row *row)
{
    haul *h = context;
    cr_assert_lt(h->count, 8);
    h->rows[h->count] = *row;
    h->rows[h->count++].info.input_json = "{}";
}

static void note_job(void *context, const wm_row *row, const char *contents)
{
    note_row(context, row);
}

static haul claim(const wm_holder *holder, wm_offer offer)
{
    haul h = {0};
    wm_error err;
    cr_assert_eq(wm_store_claim(store, holder, &offer, note_job, &h, &err), WM_OK, "%s", err.detail);
    return h;
}

static haul reap(bool lapsed, const char *holder)
{
    haul h = {0};
    MUST(wm_store_reap(store, (wm_reaping){lapsed, holder, 3}, note_row, &h, &store_error));
    return h;
}

static wm_row queue_for(const char *owner, int priority, double device_bytes, wm_demand demand)
{
    wm_row row = new_row();
    wm_text_copy(row.info.owner, sizeof row.info.owner, owner);
    row.info.priority = priority;
    row.cost.device_bytes = device_bytes;
    row.demand = demand;
    cr_assert(commit_row(row, NULL, true));
    return row;
}

static wm_row queue_job(int priority, double device_bytes, wm_demand demand)
{
    return queue_for("", priority, device_bytes, demand);
}

static const wm_demand ON_CPU = {WM_NEEDS_CPU, WM_ANY_GPU};

/* As a set: a bit for each job's priority. */
static unsigned priorities(haul h)
{
    unsigned bits = 0;
    for (int i = 0; i < h.count; i++)
        bits |= 1U << h.rows[i].info.priority;
    return bits;
}

Test(leases, a_device_claims_only_what_it_can_run)
{
    queue_job(0, 1, (wm_demand){WM_NEEDS_LITTLE, WM_ANY_GPU});
    queue_job(1, 1, ON_CPU);
    queue_job(2, 1, (wm_demand){WM_NEEDS_GPU, WM_ANY_GPU});
    queue_job(3, 1, (wm_demand){WM_NEEDS_GPU, 1});
    queue_job(4, 100, (wm_demand){WM_PREFERS_GPU, WM_ANY_GPU});
    queue_job(5, 500, (wm_demand){WM_PREFERS_GPU, WM_ANY_GPU});
    queue_job(6, 1001, ON_CPU);
    wm_row foreign = new_row();
    strcpy(foreign.info.problem, "from-a-later-release");
    foreign.info.priority = 7;
    cr_assert(commit_row(foreign, NULL, true));

    wm_offer offer = CPU;
    offer.gpu_bytes = 200;
    cr_assert_eq(priorities(claim(&STEADY, offer)), 1 << 1 | 1 << 5);
    offer.gpu_bytes = -1;
    offer.demand = (wm_demand){WM_NEEDS_GPU, 0};
    cr_assert_eq(priorities(claim(&STEADY, offer)), 1 << 2 | 1 << 4);
    offer.demand.gpu = 1;
    cr_assert_eq(priorities(claim(&STEADY, offer)), 1 << 3);
    offer.demand.kind = WM_NEEDS_LITTLE;
    offer.order_count = 0;
    cr_assert_eq(priorities(claim(&STEADY, offer)), 1 << 0);
}

static unsigned peek(wm_offer offer, double free_bytes)
{
    haul h = {0};
    MUST(wm_store_peek(store, &offer, free_bytes, note_row, &h, &store_error));
    return priorities(h);
}

Test(leases, a_node_sees_the_head_of_each_allowed_owners_queue_and_gets_what_it_orders)
{
    queue_for("ada", 5, 900, ON_CPU);
    queue_for("ada", 4, 900, ON_CPU);
    queue_for("ada", 3, 200, ON_CPU);
    queue_for("adam", 2, 200, ON_CPU);
    queue_for("", 1, 200, ON_CPU);
    wm_offer offer = CPU;
    offer.most = 1;
    cr_assert_eq(peek(offer, 0), 1 << 5 | 1 << 2 | 1 << 1);
    cr_assert_eq(peek(offer, 500), 1 << 5 | 1 << 3 | 1 << 2 | 1 << 1);
    offer.allowed_owners = (wm_span){"adam\0da", sizeof "adam\0da"};
    cr_assert_eq(peek(offer, 0), 1 << 2 | 1 << 1);

    offer.orders = (wm_order[]){{"ada", 2, 0, 200}, {"adam", 1, 3, 1000}};
    offer.order_count = 2;
    cr_assert_eq(priorities(claim(&STEADY, offer)), 1 << 3);
}

Test(leases, tiny_jobs_are_claimed_in_equal_parts)
{
    const wm_demand tiny = {WM_NEEDS_LITTLE, WM_ANY_GPU};
    for (int priority = 0; priority < 10; priority++)
        queue_for(priority < 3 ? "bob" : "ada", priority, 1, tiny);
    wm_offer offer = CPU;
    offer.demand = tiny;
    offer.most = 4;
    offer.order_count = 0;
    cr_assert_eq(priorities(claim(&STEADY, offer)), 1 << 9 | 1 << 8 | 1 << 2 | 1 << 1);
}

Test(leases, an_evicted_job_keeps_its_attempt_and_can_be_claimed_or_cancelled)
{
    const wm_row queued = queue_job(0, 1, ON_CPU);
    for (int turn = 0; turn < 2; turn++) {
        const int64_t lease = claim(&LAPSING, CPU).rows[0].lease;
        wm_row row = find_row(queued.info.id);
        cr_assert(row.info.status == WM_JOB_RUNNING && row.info.attempts == 1);
        row.lease = lease;
        cr_assert(commit_row(row, NULL, false) && reap(true, "lapsing").count == 0);
    }
    haul ended = {0};
    MUST(wm_store_cancel(store, queued.info.id, note_row, &ended, &store_error));
    cr_assert(ended.count == 1 && ended.rows[0].info.status == WM_JOB_CANCELLED);
}

Test(leases, a_locked_job_is_skipped_and_not_waited_for)
{
    queue_job(2, 1, ON_CPU);
    queue_job(1, 1, ON_CPU);
    PGconn *other = PQconnectdb(store_url());
    PQclear(PQexec(other, "BEGIN; SELECT FROM warpmill.jobs WHERE priority = 2 FOR UPDATE"));
    cr_assert_eq(priorities(claim(&STEADY, CPU)), 1 << 1);
    PQclear(PQexec(other, "COMMIT"));
    PQfinish(other);
    cr_assert_eq(priorities(claim(&STEADY, CPU)), 1 << 2);
}

static void *claim_all(void *count)
{
    for (int got = 1; got > 0; *(int *)count += got)
        got = claim(&STEADY, CPU).count;
    return NULL;
}

Test(leases, claimers_at_once_take_each_job_once)
{
    enum { JOBS = 200, CLAIMERS = 6 };
    for (int i = 0; i < JOBS; i++)
        queue_job(0, 1, ON_CPU);
    pthread_t threads[CLAIMERS];
    int counts[CLAIMERS] = {0}, total = 0;
    for (int i = 0; i < CLAIMERS; i++)
        pthread_create(&threads[i], NULL, claim_all, &counts[i]);
    for (int i = 0; i < CLAIMERS; i++) {
        pthread_join(threads[i], NULL);
        total += counts[i];
    }
    cr_assert_eq(total, JOBS);
    cr_assert_str_eq(sql("SELECT count(*) FROM warpmill.jobs WHERE attempts <> 1"), "0");
}

static wm_renewal renew(const wm_holder *holder, const wm_row *row)
{
    wm_renewal renewal = {.lease = row->lease, .progress = {0.25, {{"residual", 1e-3}}}};
    wm_text_copy(renewal.id, sizeof renewal.id, row->info.id);
    MUST(wm_store_renew(store, holder, &renewal, 1, &store_error));
    return renewal;
}

Test(leases, a_former_holder_can_write_nothing)
{
    queue_job(0, 1, ON_CPU);
    const wm_row former = claim(&LAPSING, CPU).rows[0];
    cr_assert(reap(false, NULL).count == 0 && renew(&STEADY, &former).held && reap(true, NULL).count == 0);
    cr_assert(renew(&LAPSING, &former).held && reap(true, NULL).count == 1);
    cr_assert(!renew(&STEADY, &former).held && !commit_row(ended_as(former, WM_JOB_FAILED), NULL, false));

    const wm_row present = claim(&STEADY, CPU).rows[0];
    cr_assert(find_row(present.info.id).info.attempts == 2 && renew(&STEADY, &present).held);
    const wm_progress progress = find_row(present.info.id).info.progress;
    cr_assert(progress.fraction == 0.25 && !strcmp(progress.live[0].name, "residual") &&
              progress.live[0].value == 1e-3);

    wm_row stale = ended_as(former, WM_JOB_SUCCEEDED), right = ended_as(present, WM_JOB_SUCCEEDED);
    give_payload(&right, 100000, 2);
    give_payload(&stale, 100000, 1);
    cr_assert(!commit_row(stale, NULL, false) && commit_row(right, NULL, false) && !commit_row(stale, NULL, false));
    cr_assert(commit_row(right, NULL, false), "a commit whose answer was lost is made again");
    wm_store_discard(store, &stale.payload);
    wm_store_discard(store, &right.payload);
    expire_all();
    cr_assert_str_eq(sql("SELECT count(DISTINCT file) FROM warpmill.chunks"), "1");
    const wm_row found = find_row(present.info.id);
    assert_payload(&found, 100000, 2);
}

Test(leases, a_job_fails_with_its_third_lost_worker_and_takes_that_attempt_apart)
{
    queue_job(0, 1, ON_CPU);
    queue_job(0, 1, ON_CPU);
    wm_offer offer = CPU;
    offer.most_on_last_attempt = 1;
    for (int attempt = 1; attempt < 3; attempt++)
        cr_assert(claim(&STEADY, offer).count == 2 && reap(false, "other").count == 0 &&
                  reap(false, "steady").count == 2);
    cr_assert_eq(claim(&LAPSING, offer).count, 1);
    offer.most_on_last_attempt = 0;
    cr_assert_eq(claim(&LAPSING, offer).count, 0);
    const wm_job_info info = reap(true, NULL).rows[0].info;
    cr_assert(info.status == WM_JOB_FAILED && info.error.status == WM_INTERNAL && strstr(info.error.detail, "3 times"));
}

Test(leases, a_cancelled_job_never_runs_again_even_if_its_holder_puts_it_back)
{
    const wm_row queued = queue_job(0, 1, ON_CPU);
    wm_row running = claim(&STEADY, CPU).rows[0];
    haul ended = {0};
    MUST(wm_store_cancel(store, queued.info.id, note_row, &ended, &store_error));
    cr_assert(ended.count == 0 && renew(&STEADY, &running).stopping);
    running.info.status = WM_JOB_QUEUED;
    cr_assert(commit_row(running, NULL, false) && claim(&STEADY, CPU).count == 0);
    EVENTUALLY(reap(false, NULL).count == 1);
    cr_assert_eq(find_row(queued.info.id).info.status, WM_JOB_CANCELLED);
}

Test(leases, one_key_makes_one_job_and_a_swept_file_makes_none)
{
    wm_change twins[] = {{new_row(), NULL, true}, {new_row(), NULL, true}};
    twins[0].row.key = twins[1].row.key = "k";
    MUST(wm_store_commit(store, twins, 2, true, &store_error));
    cr_assert_eq(twins[0].refused + twins[1].refused, 1);

    wm_row late = new_row();
    give_payload(&late, 100000, 0);
    expire_all();
    cr_assert_str_neq(sql("SELECT count(*) FROM warpmill.chunks"), "0");
    sql("UPDATE warpmill.files SET expires = expires - interval '1 hour'");
    expire_all();
    cr_assert_str_eq(sql("SELECT (SELECT count(*) FROM warpmill.chunks) + count(*) FROM warpmill.files"), "0");
    cr_assert_not(commit_row(late, NULL, true));
}

Test(leases, a_missing_chunk_is_an_error_and_never_an_answer)
{
    wm_row row = new_row();
    give_payload(&row, 700000, 0);
    cr_assert(commit_row(row, NULL, true));
    sql("DELETE FROM warpmill.chunks WHERE NOT outline AND start BETWEEN 1e6 AND 2e6");
    wm_loaded loaded = {0};
    MUST(wm_store_load(store, &row, NULL, &loaded, &store_error));
    cr_assert_eq(wm_store_fetch_up_to(store, &loaded, SIZE_MAX, &store_error), WM_INTERNAL);
    wm_loaded_release(&loaded);
}

static wm_usage census_of(const char *owner)
{
    wm_buffer usages = {0};
    wm_usage found = {0};
    MUST(wm_store_census(store, &usages, &store_error));
    for (size_t i = 0; i < usages.size / sizeof found; i++)
        if (strcmp(((wm_usage *)usages.data)[i].owner, owner) == 0)
            found = ((wm_usage *)usages.data)[i];
    wm_buffer_free(&usages);
    return found;
}

Test(leases, the_census_follows_every_change_and_outlives_its_sessions)
{
    for (int i = 0; i < 11; i++)
        queue_job(0, 1, ON_CPU);
    queue_for("ada", 0, 1, ON_CPU);
    wm_row done = ended_as(claim(&STEADY, CPU).rows[0], WM_JOB_SUCCEEDED);
    give_payload(&done, 100000, 0);
    cr_assert(commit_row(done, NULL, false));
    open_store(1000);
    EVENTUALLY(
        (expire_all(), sql("SELECT count(*) FROM warpmill.usage JOIN pg_stat_activity ON pid = session")[0] == '2'));
    cr_assert(census_of("").queued == 3 && census_of("").stored_bytes == 11 * 512 + (double)done.payload.bytes);
    cr_assert(census_of("ada").queued == 1 && census_of("ada").stored_bytes == 512);
    sql("DELETE FROM warpmill.jobs");
    cr_assert(census_of("").queued == 0 && census_of("").stored_bytes == 0);
}

static void note_event(void *heard, wm_event event)
{
    const char *what = event.kind == WM_EVENT_GAP ? "gap" : event.id;
    *(const char **)heard = text("%s%s ", *(const char **)heard, what);
}

static bool hears(const char **heard, const char *expected)
{
    (void)wm_store_listen(store, ~0U, note_event, heard, &store_error);
    return strcmp(*heard, expected) == 0;
}

Test(leases, changes_are_announced_and_so_is_a_gap)
{
    const char *heard = "";
    cr_assert(hears(&heard, "gap "));
    const wm_row row = queue_job(0, 1, ON_CPU), held = claim(&STEADY, CPU).rows[0];
    MUST(wm_store_cancel(store, row.info.id, note_row, &(haul){0}, &store_error));
    cr_assert(commit_row(ended_as(held, WM_JOB_CANCELLED), NULL, false));
    EVENTUALLY(hears(&heard, text("gap cpu %s %s ", row.info.id, row.info.id)));
    sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
        " AND application_name = 'warpmilld'");
    heard = "";
    EVENTUALLY(hears(&heard, "gap "));
}
