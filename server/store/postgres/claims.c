/* Seeing what waits, and claiming it. Which job should run is the scheduler's to say, so a node first looks at the head
 * of each owner's queue, and then asks for jobs by owner.
 *
 * Claims are not synced: if a crash of the database undoes one, its token is gone, so its holder is fenced like any
 * other. */
#include "compute/core/clock.h"
#include "server/store/postgres/database.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#define BYTES "host_bytes + device_bytes"
#define IS_LAST "attempts - checkpoint_attempts >= $7"

/* Each is the condition of an index. */
#define TINY_QUEUE WM_UNCLAIMED " AND demand = 'little'"
#define CPU_QUEUE WM_UNCLAIMED " AND demand IN ('cpu', 'either')"
#define GPU_QUEUE WM_UNCLAIMED " AND demand IN ('gpu', 'either')"

/* The parameters up to $10 are those of put_offer. */
#define SUITS                                                                                               \
    " AND NOT stopping AND retry_us <= $1 AND problem = ANY (string_to_array($2, ',')) AND " BYTES " <= $3" \
    " AND host_bytes <= $4 AND (demand <> 'either' OR " BYTES " > $5) AND gpu IN (-1, $6)"                  \
    " AND ($8 > 0 OR NOT " IS_LAST ")"

/* The owners who have a job in the queue and may run it. It takes a step in the index for each. */
#define WITH_OWNERS(queue)                                                                               \
    "WITH RECURSIVE found AS ((SELECT owner FROM jobs WHERE " queue " ORDER BY owner LIMIT 1) UNION ALL" \
    "  SELECT (SELECT owner FROM jobs WHERE " queue " AND owner > f.owner ORDER BY owner LIMIT 1)"       \
    "  FROM found f WHERE owner IS NOT NULL),"                                                           \
    "owners AS (SELECT owner FROM found WHERE owner IS NOT NULL AND (owner = '' OR $9 = '' OR"           \
    "  position('\\x00'::bytea || owner || '\\x00'::bytea IN '\\x00'::bytea || $9) > 0))"

#define HEAD(queue, condition) \
    "(SELECT id FROM jobs WHERE owner = o.owner AND " queue SUITS condition " ORDER BY priority DESC, id LIMIT $10)"

#define PEEK(queue)                                                                                   \
    WITH_OWNERS(queue)                                                                                \
    "SELECT " WM_ROW_READ " FROM jobs WHERE id = ANY (ARRAY(SELECT id FROM owners o, LATERAL (" HEAD( \
        queue, "") " UNION ALL " HEAD(queue, " AND $11 > 0 AND " BYTES " <= $11") ") heads))"

/* Follows a table `wanted`. It gives the rows as they were before it. */
#define CLAIM(queue)                                                                                                  \
    "locked AS MATERIALIZED (SELECT j.* FROM wanted w, LATERAL (SELECT " WM_ROW_READ ", " IS_LAST " AS is_last,"      \
    "  " WM_RECORD_IF_SMALL " AS contents FROM jobs WHERE owner = w.owner AND " queue SUITS                           \
    "  AND priority >= w.priority AND " BYTES " <= w.bytes"                                                           \
    "  ORDER BY priority DESC, id LIMIT w.count FOR UPDATE SKIP LOCKED) j),"                                          \
    "claimed AS (UPDATE jobs SET status = 'running', attempts = attempts + (status = 'queued')::int, lease = $11,"    \
    "  holder = $12, lease_until = now() + $13 * interval '1 second', device = $14, retry_us = 0, error_code = NULL," \
    "  started_us = CASE WHEN status = 'queued' THEN greatest($1, created_us) ELSE started_us END"                    \
    "  WHERE id = ANY (ARRAY(SELECT id FROM locked WHERE NOT is_last"                                                 \
    "    UNION ALL (SELECT id FROM locked WHERE is_last LIMIT $8))) AND" WM_UNSYNCED "RETURNING id)"                  \
    "SELECT " WM_ROW_READ ", contents FROM locked WHERE id IN (TABLE claimed)"

#define WITH_ORDERS "WITH wanted AS (SELECT * FROM unnest($15, $16, $17, $18) AS w(owner, count, priority, bytes)),"

#define WITH_EQUAL_PARTS(queue)                                                                                  \
    WITH_OWNERS(queue)                                                                                           \
    ", wanted AS (SELECT owner, ceil($10::float8 / count(*) OVER ())::bigint AS count, -2147483648 AS priority," \
    "  $3 AS bytes FROM owners),"

static const char *const peeks[] = {[WM_NEEDS_CPU] = PEEK(CPU_QUEUE), [WM_NEEDS_GPU] = PEEK(GPU_QUEUE)};

static const char *const claims[] = {
    [WM_NEEDS_LITTLE] = WITH_EQUAL_PARTS(TINY_QUEUE) CLAIM(TINY_QUEUE),
    [WM_NEEDS_CPU] = WITH_ORDERS CLAIM(CPU_QUEUE),
    [WM_NEEDS_GPU] = WITH_ORDERS CLAIM(GPU_QUEUE),
};

/* The names of this release's problems, each followed by a comma. */
typedef struct {
    char text[1024];
} problem_list;

static void put_offer(wm_statement *q, const wm_offer *offer, problem_list *problems)
{
    size_t used = 0;
    for (const wm_problem *const *problem = wm_problems; *problem && used < sizeof problems->text; problem++)
        used += (size_t)snprintf(problems->text + used, sizeof problems->text - used, "%s,", (*problem)->name);
    wm_put_integer(q, wm_date_us());
    wm_put_text(q, problems->text);
    wm_put_real(q, offer->bytes);
    wm_put_real(q, offer->host_bytes);
    wm_put_real(q, offer->gpu_bytes); /* $5 */
    wm_put_integer(q, offer->demand.gpu);
    wm_put_integer(q, offer->last_attempt_after);
    wm_put_integer(q, offer->most_on_last_attempt);
    wm_put_bytes(q, offer->allowed_owners.size ? offer->allowed_owners.data : "", offer->allowed_owners.size);
    wm_put_integer(q, offer->most); /* $10 */
}

wm_status wm_store_peek(wm_store *store, const wm_offer *offer, double free_bytes, wm_row_visitor *visit, void *context,
                        wm_error *err)
{
    wm_statement q = {peeks[offer->demand.kind]};
    problem_list problems;
    put_offer(&q, offer, &problems);
    wm_put_real(&q, free_bytes);
    return wm_postgres_rows(store, &q, visit, context, err);
}

wm_status wm_store_claim(wm_store *store, const wm_holder *holder, const wm_offer *offer, wm_job_visitor *visit,
                         void *context, wm_error *err)
{
    int64_t lease = 0;
    if (getrandom(&lease, sizeof lease, 0) != sizeof lease)
        return wm_fail(err, WM_INTERNAL, NULL, "getrandom failed: %s", strerror(errno));
    lease |= 1;
    wm_statement q = {claims[offer->demand.kind]};
    problem_list problems;
    put_offer(&q, offer, &problems);
    wm_put_integer(&q, lease);
    wm_put_text(&q, holder->name);
    wm_put_real(&q, holder->lease_s);
    wm_put_text(&q, offer->device);
    for (size_t i = 0; i < offer->order_count; i++) {
        wm_put_item(&q);
        wm_put_raw_text(&q, offer->orders[i].owner); /* $15 */
        wm_put_integer(&q, offer->orders[i].count);
        wm_put_integer(&q, offer->orders[i].least_priority);
        wm_put_real(&q, offer->orders[i].most_bytes);
    }
    return wm_postgres_jobs(store, &q, lease, visit, context, err);
}
