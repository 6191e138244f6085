/* No proof and no bound may be false. Thousands of seeded instances are held to a plain reference. */
#include "compute/cuda/stream.h"
#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/proof/search.h"
#include "tests/support/routes.h"

#include <stdlib.h>

TestSuite(tsp_proofs, .timeout = 900);

/* An emulated GPU is slow, so it gets one instance in so many. The CPU's levels take turns. */
enum { GPU_SHARE = 41 };

static const device *device_for(uint64_t number)
{
    const device *all = devices();
    size_t cpus = 0;
    while (all[cpus].name && !all[cpus].stream)
        cpus++;
    return all[cpus].name && number % GPU_SHARE == 0 ? all + cpus : all + number % WM_MAX(cpus, 1);
}

/* WARPMILL_TEST_SEEDS multiplies the instances, for a longer hunt. */
static uint64_t seeds(uint64_t usual)
{
    const char *times = getenv("WARPMILL_TEST_SEEDS");
    return usual * (times ? strtoull(times, NULL, 10) : 1);
}

static void assert_proven(const device *on, const instance *in, const char *method, double optimum)
{
    wm_record got;
    cr_assert_eq(try_route(on, in, method, 1e-9, &got), optimum < INFINITY ? WM_OK : WM_NO_TOUR, "%s, %s", on->name,
                 in->name);
    if (optimum == INFINITY)
        return;
    assert_route(on, in, &got, optimum);
    cr_assert(output(&got, "optimal")->boolean && !output(&got, "timed_out")->boolean, "%s, %s", on->name, in->name);
}

Test(tsp_proofs, the_table_and_the_recurrence_agree_with_trying_every_order)
{
    for (uint64_t seed = 0; seed < seeds(28); seed++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const instance in = route_of(kind, 1 + (seed + kind) % 8, seed);
            const double optimum = by_every_order(&in), again = by_subsets(&in);
            cr_assert(again == optimum || fabs(again - optimum) <= 1e-14 * optimum, "%s", in.name);
            assert_proven(device_for(seed * FAMILIES + kind), &in, "auto", optimum);
        }
    }
}

Test(tsp_proofs, the_largest_tables_agree_with_the_recurrence)
{
    for (uint64_t seed = 1; seed < 14; seed += 6) {
        const instance in = route_of(RANDOM, seed == 1 ? 16 : 15, seed);
        const double optimum = by_subsets(&in);
        FOR_EACH_DEVICE (on)
            assert_proven(on, &in, "auto", optimum);
    }
}

Test(tsp_proofs, requests_past_the_table_agree_with_the_recurrence)
{
    for (uint64_t seed = 0; seed < seeds(14); seed++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const instance in = route_of(kind, seed % 14 < 6 ? 17 : 16, seed);
            assert_proven(device_for(seed * FAMILIES + kind), &in, "auto", by_subsets(&in));
        }
    }
}

Test(tsp_proofs, the_heuristic_never_bounds_above_the_optimum)
{
    for (uint64_t seed = 0; seed < seeds(70); seed++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const instance in = route_of(kind, 8 + seed % 5, seed);
            const device *on = device_for(seed * FAMILIES + kind);
            const double optimum = by_subsets(&in);
            wm_record got;
            if (try_route(on, &in, "heuristic", 0.3, &got) == WM_NO_TOUR) {
                cr_assert_eq(kind, ROADS, "%s", in.name);
                continue;
            }
            cr_assert(optimum < INFINITY && output(&got, "nodes")->integer == 0, "%s", in.name);
            assert_route(on, &in, &got, optimum);
        }
    }
}

static wm_cities cities_of(const instance *in)
{
    wm_cities cities = {.count = (int)in->n,
                        .matrix = in->d,

                        .closed = in->closed,
                        .start = in->start,
                        .end = in->end};
    wm_cities_compare_ways(&cities);
    return cities;
}

#define MUST(call) cr_assert_eq(call, WM_OK, "%s", err.detail)

/* The search alone, with no penalties and no tour to start from, and only its plain ascent. That leaves it far more to
 * do than a request would. Returns its count of nodes. */
static int64_t assert_search_finds(const device *on, const instance *in, double optimum)
{
    wm_error err;
    wm_run run = {.stream = on->stream, .simd = on->simd, .max_threads = on->threads};
    wm_tsp_progress progress = {&run, INFINITY, INFINITY};
    const wm_cities cities = cities_of(in);
    wm_graph graph;
    wm_nearest nearest;
    wm_full_tree tree;
    wm_search search;
    int64_t *penalty = (int64_t *)zeros(2 * in->n + 2);
    int32_t *cycle = (int32_t *)zeros(in->n + 1), *order = (int32_t *)zeros(in->n);
    MUST(on->stream ? wm_stream_begin(on->stream, &err) : WM_OK);
    MUST(wm_graph_open(&graph, &cities, &run.arena, &err));
    graph.space.scale =
        wm_cost_scale_for(&cities, optimum < INFINITY ? optimum * 1.02 : wm_cities_longest_route(&cities));
    MUST(wm_nearest_open(&nearest, &graph, &run.arena, &err));
    MUST(wm_full_tree_open(&tree, &nearest, &run.arena, &err));
    MUST(wm_full_tree_build(&tree, &run, penalty, &err));
    MUST(wm_search_open(&search, &run, &graph, 10000, &err));
    MUST(wm_search_start(&search, &progress, &tree, wm_cost_scale_ceiling(&graph.space.scale), &err));
    search.dilates_root = false;
    for (bool found = false; search.state == WM_SEARCH_UNDER_WAY;) {
        MUST(wm_search_step(&search, &progress, cycle, &found, &err));
        if (found) {
            wm_graph_order_of(&graph, cycle, order);
            progress.length = length_of(in, order);
        }
        cr_assert_leq(progress.bound, optimum + allowance(in, optimum), "%s, %s", on->name, in->name);
    }
    cr_assert(search.state == WM_SEARCH_ENDED && progress.length <= optimum + allowance(in, optimum),
              "%s, %s: %.17g, not %.17g", on->name, in->name, progress.length, optimum);
    MUST(on->stream ? wm_stream_end(on->stream, &err) : WM_OK);
    wm_arena_free(&run.arena);
    return search.nodes;
}

Test(tsp_proofs, the_search_alone_finds_the_optimum)
{
    int branched = 0;
    for (uint64_t seed = 0; seed < seeds(84); seed++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const instance in = route_of(kind, 8 + seed % 5, seed);
            branched += assert_search_finds(device_for(seed * FAMILIES + kind), &in, by_subsets(&in)) > 1;
        }
    }
    cr_assert_gt(branched, 250, "only %d instances branched", branched);
}

/* The search leaves out edges that differ only by which twin they reach, which is right only while nothing tells the
 * twins apart. */
Test(tsp_proofs, the_search_loses_no_tour_among_many_twins)
{
    for (uint64_t seed = 0; seed < seeds(400); seed++) {
        const size_t n = 12, places = 5 + seed / 2 % 3;
        instance in = route_of(RANDOM, n, seed);
        const double *between = in.d;
        double *d = zeros(n * n);
        for (size_t i = 0; i < n * n; i++) {
            const size_t from = i / n % places, to = i % n % places;
            d[i] = i / n == i % n ? 0 : between[from * n + (from == to ? n - 1 : to)];
        }
        in.d = d;
        assert_search_finds(device_for(seed), &in, by_subsets(&in));
    }
}

/* Too large for a reference, but every device must agree; and ties and clusters must not stall the search. */
Test(tsp_proofs, thirty_cities_of_every_family_are_proven)
{
    for (uint64_t seed = 0; seed < seeds(14); seed++) {
        for (family kind = 0; kind < FAMILIES; kind++) {
            const instance in = route_of(kind, 30, seed);
            wm_record got;
            const bool found = try_route(cpu(), &in, "auto", 1, &got) == WM_OK;
            cr_assert(found || kind == ROADS, "%s", in.name);
            assert_proven(device_for((seed * FAMILIES + kind) % 2 ? 1 : seed * FAMILIES + kind), &in, "auto",
                          found ? output(&got, "length")->real : INFINITY);
        }
    }
}

Test(tsp_proofs, searches_that_branch_give_one_length_everywhere_and_one_tree_on_any_cpu)
{
    for (uint64_t symmetry = 0; symmetry < 2; symmetry++) {
        wm_record expected, got;
        instance in;
        for (uint64_t seed = symmetry; seed == symmetry || output(&expected, "nodes")->integer < 8; seed += 2) {
            cr_assert_lt(seed, 400, "no instance needed branching");
            in = tour_of(symmetry ? PLANE : RANDOM, 33, seed);
            try_route(cpu(), &in, "exact", 1e-9, &expected);
        }
        FOR_EACH_DEVICE (on) {
            try_route(on, &in, "exact", 1e-9, &got);
            assert_route(on, &in, &got, output(&expected, "length")->real);
            cr_assert(output(&got, "optimal")->boolean && output(&got, "nodes")->integer > 1, "%s", on->name);
            if (on->stream)
                continue;
            cr_assert_eq(output(&got, "nodes")->integer, output(&expected, "nodes")->integer, "%s", on->name);
            cr_assert_arr_eq(output(&got, "tour")->array.data, output(&expected, "tour")->array.data,
                             in.n * sizeof(int32_t));
        }
    }
}

/* A ring of cities with a few chords. The GPU gives a node of such a graph a block, and then global memory too. */
Test(tsp_proofs, large_sparse_graphs_are_searched_alike_on_every_device)
{
    for (size_t n = 300; n <= 1200; n *= 4) {
        double *d = zeros(n * n), *chance = noise(n, n), length = 0;
        for (size_t i = 0; i < n * n; i++)
            d[i] = INFINITY;
        for (size_t i = 0; i < n; i++) {
            const size_t next = (i + 1) % n, skip = (i + 2) % n;
            d[i * n + i] = 0;
            d[i * n + next] = d[next * n + i] = 10;
            d[i * n + skip] = d[skip * n + i] = i % 50 < 2 ? floor(6 + 8 * chance[i]) : INFINITY;
        }
        /* Each pair of chords lets two neighbours change places, whatever the others do. */
        for (size_t i = 0; i < n; i += 50)
            length += 480 + fmin(20, d[i * n + i + 2] + d[(i + 1) * n + i + 3]);
        FOR_EACH_DEVICE (on)
            assert_search_finds(on, &(instance){n, d, true, ANY, ANY, "a ring"}, length);
    }
}
