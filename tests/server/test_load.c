/* Every route at once, from many clients, on the same few jobs. It gives the sanitizers races to find. */
#include "tests/support/raw.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

TestSuite(load, .fini = server_finish, .timeout = 300);

enum { CLIENTS = 12, ROUNDS = 150, SLOTS = 6 };

static _Atomic(const char *) ids[SLOTS];
static _Atomic int answers;

static void make_job(unsigned *seed, int slot)
{
    const int scale = 1 + 3 * (rand_r(seed) % 2), iterations = rand_r(seed) % 3 ? 1 : 300;
    const reply r =
        request_bytes("POST", text("/v1/run/cavity?device=cpu&inline=0&wait=%s", rand_r(seed) % 2 ? "0" : "0.002"),
                      wm_span_of(text("{\"geometry\": \"box\", \"scale\": %d, \"max_iterations\": %d}%*s", scale,
                                      iterations, scale * 30000, "")),
                      WORDS(rand_r(seed) % 2 ? text("Idempotency-Key: %d-%d", scale, iterations) : NULL));
    cr_assert(r.status == 200 || r.status == 202 || r.status == 404 || r.status == 410, "%ld %s", r.status,
              r.body.data);
    if (r.status < 300)
        ids[slot] = string(r, "id");
}

static void use_job(unsigned *seed, const char *id)
{
    static const char *const uses[][2] = {{"GET", "?wait=0.01&inline=0"},
                                          {"GET", "/result/psi.npy?wait=60"},
                                          {"GET", "/result/psi.csv"},
                                          {"POST", "/cancel?inline=0"},
                                          {"DELETE", ""}};
    const char *const *use = uses[rand_r(seed) % WM_COUNT(uses)];
    const reply r = request_bytes(use[0], text("/v1/jobs/%s%s", id, use[1]), (wm_span){0}, NULL);
    cr_assert(r.status >= 200 && r.status < 500, "%s %s: %ld %s", use[0], use[1], r.status, r.body.data);
    answers += r.status == 200;
}

static void *be_a_client(void *seed)
{
    for (int round = 0; round < ROUNDS; round++) {
        const int slot = rand_r(seed) % SLOTS, choice = rand_r(seed) % 10;
        if (!ids[slot] || choice < 3)
            make_job(seed, slot);
        else if (choice == 3)
            close(raw_request("GET", text("/v1/jobs/%s?wait=9", ids[slot]), 0));
        else if (choice == 4)
            assert_status(get(round % 2 ? "/metrics" : "/v1/jobs?limit=5"), 200);
        else if (choice == 5)
            cr_assert_eq(number(post("/v1/run/tsp?wait=60", TRIANGLE), "result.length"), 17);
        else
            use_job(seed, ids[slot]);
    }
    return NULL;
}

Test(load, clients_that_share_jobs_never_see_a_fault_and_leave_nothing_held)
{
    server_start(WORDS("--device=cpu", "--threads=2"));
    pthread_t clients[CLIENTS];
    unsigned seeds[CLIENTS];
    for (unsigned i = 0; i < CLIENTS; i++) {
        seeds[i] = i;
        pthread_create(&clients[i], NULL, be_a_client, &seeds[i]);
    }
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i], NULL);
    cr_assert_gt(answers, CLIENTS);
    for (words series = WORDS("warpmill_queue_depth", "warpmill_requests_waiting", "warpmill_request_memory_bytes",
                              "warpmill_memory_used_bytes{device=\"cpu\"}");
         *series; series++)
        EVENTUALLY(metric(*series) == 0);
}
