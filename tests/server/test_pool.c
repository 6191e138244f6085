/* Every problem's parallel loops at once, on the server's one pool of threads. It gives scripts/races races to find. */
#include "compute/core/memory.h"
#include "tests/support/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(pool, .fini = server_finish, .timeout = 300);

/* A JSON array of whole numbers from 0 to 999. */
static const char *random_rows(int rows, int columns)
{
    unsigned seed = 1;
    wm_buffer json = {0};
    for (int i = 0; i < rows * columns; i++) {
        char cell[16];
        snprintf(cell, sizeof cell, "%s%d", i == 0 ? "[[" : i % columns ? "," : "],[", rand_r(&seed) % 1000);
        wm_buffer_text(&json, cell);
    }
    const char *whole = text("%.*s]]", (int)json.size, json.data);
    wm_buffer_free(&json);
    return whole;
}

static wm_span main_output(const char *id, const char *name)
{
    const reply r = get(text("/v1/jobs/%s/result/%s.npy?wait=200", id, name));
    assert_status(r, 200);
    return r.body;
}

Test(pool, jobs_give_the_same_bits_alone_on_all_threads_and_side_by_side)
{
    const char *grid = random_rows(400, 400);
    const struct {
        const char *problem, *output, *body;
    } jobs[] = {
        {"aggregation", "final",
         "{\"monomer\": 1e-5, \"k_n\": 0.5, \"k_plus\": 1000, \"k_minus\": [1e-5, 2e-5, 3e-5, 4e-5], \"t_end\": 1000, "
         "\"max_length\": 300}"},
        {"aggregation-rates", "rates", text("{\"concentrations\": %s, \"k_plus\": 1, \"k_join\": 1}", grid)},
        {"cavity", "psi", "{\"geometry\": \"box\", \"scale\": 8, \"reynolds\": 2, \"max_iterations\": 60}"},
        {"cavity", "psi", "{\"geometry\": \"lid\", \"scale\": 6, \"max_iterations\": 1}"},
        {"convolve", "grid", text("{\"grid\": %s, \"steps\": 10}", grid)},
        {"mandelbrot", "counts", "{\"columns\": 300, \"method\": \"subdivide\"}"},
        {"nbody", "accelerations",
         text("{\"positions\": %s, \"method\": \"direct\", \"softening\": 1}", random_rows(1500, 3))},
        {"nbody", "accelerations",
         text("{\"positions\": %s, \"method\": \"barnes_hut\", \"softening\": 1}", random_rows(5000, 3))},
        {"poisson", "grid", text("{\"source\": %s, \"max_iterations\": 2}", grid)},
        {"resample", "grid", text("{\"grid\": %s, \"rows\": 700}", grid)},
        {"sandpile", "grid", "{\"identity\": true, \"rows\": 500}"},
        {"scan", "values", text("{\"values\": %s, \"mode\": \"inclusive\"}", grid)},
        {"tsp", "tour", text("{\"coordinates\": %s, \"method\": \"exact\"}", random_rows(60, 2))},
    };
    server_start(WORDS("--device=cpu", "--threads=6"));
    wm_span alone[WM_COUNT(jobs)];
    for (size_t i = 0; i < WM_COUNT(jobs); i++)
        alone[i] = main_output(submit(jobs[i].problem, jobs[i].body), jobs[i].output);

    const char *ids[WM_COUNT(jobs)];
    for (size_t i = 0; i < WM_COUNT(jobs); i++)
        ids[i] = submit(jobs[i].problem, jobs[i].body);
    for (size_t i = 0; i < WM_COUNT(jobs); i++) {
        const wm_span shared = main_output(ids[i], jobs[i].output);
        cr_assert(shared.size == alone[i].size && memcmp(shared.data, alone[i].data, shared.size) == 0, "%s",
                  jobs[i].problem);
    }
}
