/* Arrays that stay on a GPU between jobs. The emulator counts the bytes that cross the bus. */
#include "tests/server/own_card.h"
#include "tests/server/stored.h"

#include <string.h>

TestSuite(residents, .fini = server_finish, .timeout = 300);

static bool are_equal(wm_span a, wm_span b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static wm_span array_from(const char *problem_and_query, wm_span body)
{
    const reply r =
        request_bytes("POST", text("/v1/run/%s", problem_and_query), body, WORDS("Accept: application/x-npy"));
    assert_status(r, 200);
    return r.body;
}

/* Any cell of the input that differs changes the running sums. */
Test(residents, what_a_job_leaves_on_the_gpu_is_what_it_stored)
{
    static const char *const SUMS = "scan?device=cuda&mode=inclusive";
    server_start(NULL);
    require_gpu();
    const char *grid = upload(counting_npy(61, 47, -1000.5)), *list = upload(counting_npy(3001, 0, 0.5));
    const char *const jobs[][2] = {
        {"aggregation-rates", text("{\"concentrations\": \"%s\", \"k_n\": 1, \"k_plus\": 10}", list)},
        {"cavity", "{\"geometry\": \"box\", \"scale\": 3, \"max_iterations\": 3}"},
        {"cavity", "{\"geometry\": \"lid\", \"scale\": 3, \"max_iterations\": 2}"},
        {"convolve", text("{\"grid\": \"%s\", \"steps\": 3}", grid)},
        {"mandelbrot", "{\"columns\": 97, \"max_iterations\": 50}"},
        {"poisson", text("{\"grid\": \"%s\", \"max_iterations\": 2, \"insulated\": \"left\"}", grid)},
        {"poisson", text("{\"grid\": \"%s\", \"max_iterations\": 5, \"method\": \"jacobi\"}", grid)},
        {"resample", text("{\"grid\": \"%s\", \"rows\": 75}", grid)},
        {"scan", text("{\"values\": \"%s\", \"mode\": \"exclusive\", \"reverse\": true}", list)},
    };
    for (size_t i = 0; i < WM_COUNT(jobs); i++) {
        const reply r = post(text("/v1/run/%s?device=cuda&wait=200&inline=0", jobs[i][0]), jobs[i][1]);
        assert_status(r, 200);
        const cJSON *array = NULL;
        cJSON_ArrayForEach (array, member(r, "arrays")) {
            const char *href = cJSON_GetStringValue(cJSON_GetObjectItem(array, "href"));
            const wm_span named = array_from(text("%s&values=%s", SUMS, href), (wm_span){0});
            cr_assert(are_equal(named, array_from(SUMS, get(href).body)), "%s of %s", array->string, jobs[i][1]);
        }
    }
}

/* The second job of each pair finds the array on the GPU, as the first one left it. */
Test(residents, no_solver_changes_an_input_that_stays)
{
    server_start(NULL);
    require_gpu();
    const char *grid = upload(counting_npy(61, 47, 1)), *list = upload(counting_npy(3001, 0, 0.5));
    const char *bodies = upload(counting_npy(700, 3, 0));
    const char *heights = result_of(submit("mandelbrot?columns=97&max_iterations=5", ""));
    const words jobs =
        WORDS(text("aggregation?k_plus=1e-9&t_end=1e-3&samples=2&max_length=3001&concentrations=%s", list),
              text("aggregation-rates?k_plus=10&concentrations=%s", list), text("convolve?steps=20&grid=%s", grid),
              text("nbody?method=direct&steps=1&dt=1e-3&positions=%s&velocities=%s", bodies, bodies),
              text("nbody?method=barnes_hut&steps=1&dt=1e-3&positions=%s", bodies),
              text("poisson?max_iterations=2&grid=%s&source=%s", grid, grid),
              text("poisson?max_iterations=5&method=jacobi&spacing=2&grid=%s&source=%s", grid, grid),
              text("resample?mapping=disc&grid=%s", grid), text("sandpile?grid=%s", heights),
              text("scan?mode=inclusive&values=%s", list));
    for (words each = jobs; *each; each++) {
        const char *query = text("%s&device=cuda", *each);
        const wm_span first = array_from(query, (wm_span){0});
        cr_assert(are_equal(first, array_from(query, (wm_span){0})), "%s", query);
    }
}

#if WM_EMULATED
enum { SIDE = 128, GRID_BYTES = SIDE * SIDE * 8 };

static const char *last_of_chain(const char *href, const char *device)
{
    const char *solved = submit(text("poisson?device=%s&max_iterations=1&grid=%s", device, href), "");
    const char *blurred = submit(text("convolve?device=%s&grid=%s", device, result_of(solved)), "");
    const char *shrunk = submit(text("resample?device=%s&rows=8&grid=%s", device, result_of(blurred)), "");
    cr_assert_str_eq(string(ended(shrunk), "status"), "succeeded");
    return shrunk;
}

static void check_a_chains_input_goes_up_once(const char *pools)
{
    server_start(WORDS(own_card(), pools));
    start_endless("device=cuda"); /* an idle GPU would give all back, if the test were slow */
    const char *href = upload(counting_npy(SIDE, SIDE, 0));
    const double expected = number(job(last_of_chain(href, "cpu")), "result.grid.3.4");
    for (int i = 0; i < 2; i++) {
        const size_t up_before = GET(up_bytes);
        cr_assert_float_eq(number(job(last_of_chain(href, "cuda")), "result.grid.3.4"), expected, 1e-9 * expected);
        cr_assert_eq((GET(up_bytes) - up_before) / GRID_BYTES, i == 0);
    }
}

Test(residents, a_chains_input_goes_up_once)
{
    check_a_chains_input_goes_up_once("EMULATOR_POOLS=1");
}

Test(residents, so_it_does_without_memory_pools)
{
    check_a_chains_input_goes_up_once("EMULATOR_POOLS=0");
}

Test(residents, each_result_comes_down_once_and_an_idle_gpu_keeps_nothing)
{
    server_start(WORDS(own_card()));
    last_of_chain(upload(counting_npy(SIDE, SIDE, 0)), "cuda");
    cr_assert_eq(GET(down_bytes) / GRID_BYTES, 2);
    EVENTUALLY(GET(held_bytes) == 0);
}

Test(residents, another_owners_copy_of_a_file_goes_up_by_itself)
{
    server_start(WORDS(own_card(), write_tokens(WORDS("ada", "bob"))));
    for (words owner = WORDS("ada", "bob"); *owner; owner++) {
        act_as(*owner);
        const size_t up_before = GET(up_bytes);
        sum_of(submit_sum(upload(counting_npy(SIDE * SIDE, 0, 0)), "device=cuda"));
        cr_assert_eq((GET(up_bytes) - up_before) / GRID_BYTES, 1);
    }
}

/* The card has room for about three of these arrays, and a job needs one beside what stays. */
Test(residents, they_give_way_to_jobs)
{
    enum { CELLS = 1 << 18 };
    own_card();
    SET(neighbour_bytes, CARD_BYTES - 7 * MB);
    server_start(WORDS(own_card()));
    for (int i = 0; i < 8; i++) {
        const char *id = submit_sum(upload(counting_npy(CELLS, 0, i)), "device=cuda");
        cr_assert_eq(sum_of(id), counting_sum(CELLS, i));
        cr_assert_eq(number(job(id), "attempts"), 1);
    }
    cr_assert_null(strstr(server_log(), "waits for"), "%s", server_log());
}
#endif
