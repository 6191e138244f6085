/* The multigrid under `conduction`, on parts that are large or ragged enough to take its other paths. */
#include "tests/support/parts.h"

#include <math.h>

TestSuite(conduction_network, .timeout = 600);

#define ACROSS .sides = {[LEFT] = HELD(1), [RIGHT] = HELD(0)}

/* Smooth along each axis, with some noise. */
static wm_value hilly(extent size)
{
    const wm_value field = random_grid(size, 0, 0.01, 1);
    double *cell = cells_of(field);
    for (size_t z = 0; z < WM_MAX(size.z, 1); z++)
        for (size_t y = 0; y < size.y; y++)
            for (size_t x = 0; x < size.x; x++)
                *cell++ += (double)(x * (size.x - x)) / (double)(size.x * size.x) +
                           (double)(y * (size.y - y) * (z + 9)) / (double)(size.y * size.y * (size.z + 9));
    return field;
}

static void check_imposed(part p, int64_t most_iterations, const char *context)
{
    const answer exact = impose_answer(&p, hilly(extent_of(p.cells)));
    const int64_t iterations = iterations_of(check_part(&p, &exact, context));
    cr_assert_leq(iterations, most_iterations, "%s: %d iterations", context, (int)iterations);
}

/* On the CPU, a plane of 128 by 128 is taken in two bands, and 24 planes or more in two strips with wedges between.
 * Both cross the wraps. */
Test(conduction_network, bands_strips_and_wedges_across_periodic_axes)
{
    const extent size = {128, 127, 33};
    check_imposed((part){random_grid(size, 1, 2, 2), .sides = {HELD(0), FLUID(1, 0), PERIODIC, [FRONT] = PERIODIC},
                         .tolerance = 1e-3, .spares_emulator = true},
                  10, "3-D");
}

/* In 2-D a slab is several rows. A row of over 2,048 cells is summed in pieces. */
Test(conduction_network, strips_and_wedges_of_rows)
{
    for (int wraps = 0; wraps < 2; wraps++) {
        part p = {random_grid(wraps ? (extent){250, 385} : (extent){2100, 49}, 1, 10, 3), .sides = {[TOP] = HELD(0)},
                  .tolerance = 1e-4, .spares_emulator = true};
        p.sides[LEFT] = wraps ? PERIODIC : FLUX(1);
        check_imposed(p, 14, wraps ? "periodic" : "long rows");
    }
}

/* On a GPU, a level of over 2,048 nodes is shared among the blocks of a cooperative launch. */
Test(conduction_network, a_level_too_large_for_one_block)
{
    check_imposed((part){random_grid((extent){96, 92}, 1, 2, 4), ACROSS, .tolerance = 1e-3}, 10, "2-D");
}

/* A larger one has a launch for each step. That is one of over 3,584 nodes in the emulator, and 103,424 on an H100. */
Test(conduction_network, a_level_too_large_for_a_cooperative_launch)
{
    check_imposed((part){random_grid((extent){128, 116}, 1, 2, 4), ACROSS, .tolerance = 1e-2}, 10, "2-D");
    const device *last = devices();
    while (last[1].name)
        last++;
    if (WM_EMULATED || !last->stream)
        return;
    const extent size = {161, 150, 131};
    check_imposed((part){painted(patches(size, LIST(0.5), 5), LIST(1, 1000)),
                         .sides = {HELD(0), FLUID(1, 0), PERIODIC, [BACK] = FLUX(1)}, .flux = true},
                  30, "3-D");
}

static void assert_quick(part p, int64_t most_iterations, const char *context)
{
    const wm_record *got = solve(cpu(), "conduction", request_for(&p));
    const double in = flow_from(got, "left"), out = flow_from(got, "right");
    cr_assert(in > 0 && fabs(in + out) <= 2e-5 * in, "%s: %g flows in, and %g out", context, in, -out);
    cr_assert_leq(iterations_of(got), most_iterations, "%s: %d iterations", context, (int)iterations_of(got));
}

/* Conjugate gradients would reach the answers with a broken multigrid too, but in hundreds of iterations. */
Test(conduction_network, hard_media_take_few_iterations)
{
    const extent cube = {32, 32, 32};
    const wm_value half = patches(cube, LIST(0.5), 6);
    assert_quick((part){uniform_grid(cube, 1), ACROSS}, 14, "uniform");
    assert_quick((part){painted(half, LIST(1, 1000)), ACROSS}, 24, "contrast 1e3");
    assert_quick((part){painted(half, LIST(0, 1)), ACROSS}, 24, "pores");
    assert_quick((part){painted(patches(cube, LIST(0.85), 7), LIST(1, 1e6)), ACROSS}, 34, "islands at 1e6");
    assert_quick((part){painted(half, LIST(1, 1000)), .spacing = {1, 1, 0.1}, ACROSS}, 34, "flat cells");
    assert_quick((part){half, MATERIALS(LAYERED(1, 100, 100), LAYERED(3, 300, 300)), ACROSS}, 34, "layers at 100:1");
    assert_quick((part){painted(patches((extent){200, 170}, LIST(0.5), 8), LIST(1, 1000)), ACROSS}, 30, "2-D");
}

/* A sheet has 400 pins through it, which are held at the front and hardly touch it. So each pin stays a node of its own
 * while the sheet becomes one, whose lists are then long enough to be hashed. */
Test(conduction_network, a_node_with_hundreds_of_neighbours)
{
    const extent size = {40, 40, 1};
    const part p = {uniform_grid(size, 0), MATERIALS(LAYERED(1, 1, 0, .amount = 1), LAYERED(1e-4, 1e-4, 1)),
                    .sides = {[FRONT] = HELD(0)}, .tolerance = 1e-4};
    for (size_t cell = 0; cell < cell_count(size); cell++)
        cells_of(p.cells)[cell] = cell % 2 == 1 && cell / size.x % 2 == 1;
    const int64_t iterations = iterations_of(CHECK_PART(p));
    cr_assert_leq(iterations, 15, "%d iterations", (int)iterations);
}

/* Each pair of good conductors is cut in two by the edge of a block, so the first level has nearly a node for each
 * cell. */
Test(conduction_network, a_ragged_network_asks_for_more_memory)
{
    const extent size = {32, 16, 12};
    const part p = {uniform_grid(size, 1), ACROSS, .tolerance = 1e-3, .spares_emulator = true};
    for (size_t cell = 0; cell < cell_count(size); cell++)
        cells_of(p.cells)[cell] = ((cell % size.x + 1) / 2 + cell / size.x + cell / size.x / size.y) % 2 ? 1e6 : 1;
    const wm_cost cost = cost_of("conduction", request_for(&p));
    const memory_use use = memory_of(cpu(), "conduction", request_for(&p));
    cr_assert_gt(use.host_bytes, cost.host_bytes + cost.device_bytes);
    cr_assert_leq(use.host_bytes, use.granted_total_bytes);
    check_imposed(p, 40, "ragged");
}

typedef struct {
    int steps_up;
    double last;
} progress_log;

static double note_progress(void *owner, const wm_progress *progress)
{
    progress_log *seen = owner;
    seen->steps_up += progress->fraction > seen->last;
    seen->last = progress->fraction;
    return 0;
}

Test(conduction_network, a_steady_jobs_progress_rises_with_most_iterations)
{
    for (int is_effective = 0; is_effective < 2; is_effective++) {
        part p = {painted(patches((extent){40, 30}, LIST(0.5), 10), LIST(1, 100)), ACROSS};
        if (is_effective)
            p = (part){p.cells, .effective = "all"};
        const wm_record input = input_of("conduction", request_for(&p));
        progress_log seen = {0};
        wm_run run = {.simd = cpu()->simd, .max_threads = 1, .hooks.report = note_progress, .owner = &seen};
        wm_record result;
        cr_assert_eq(wm_problem_solve(wm_problem_find("conduction"), &run, &input, &result, &(wm_error){0}), WM_OK);
        cr_assert_gt(2 * seen.steps_up, iterations_of(&result));
        cr_assert(seen.last > 0.8 && seen.last <= 1, "%g", seen.last);
        wm_arena_free(&run.arena);
    }
}

static bool take_unless_last(void *left, size_t bytes)
{
    return --*(int *)left != 0;
}

/* The server's tests do this to the example, which is steady and has one level. */
Test(conduction_network, any_allocation_may_fail)
{
    static const formula ramp = {"time"};
    const part parts[] = {{random_grid((extent){40, 20}, 1, 9, 11), .effective = "all", .tolerance = 0.1, .flux = true},
                          {uniform_grid((extent){4, 3}, 0), MATERIALS(SOLID(1, .capacity = 1, .formula = &ramp)),
                           .times = LIST(1), .initial = random_grid((extent){4, 3}, 0, 1, 12), .tolerance = 0.1}};
    for (size_t i = 0; i < WM_COUNT(parts); i++) {
        const wm_record input = input_of("conduction", request_for(&parts[i]));
        for (int failing = 1, left = 0; left <= 0; failing++) {
            left = failing;
            wm_run run = {.arena.meter = &(wm_meter){take_unless_last, &left}, .simd = cpu()->simd, .max_threads = 1};
            wm_error err;
            const wm_status status =
                wm_problem_solve(wm_problem_find("conduction"), &run, &input, &(wm_record){0}, &err);
            wm_arena_free(&run.arena);
            cr_assert_eq(status, left <= 0 ? WM_UNAVAILABLE : WM_OK, "part %zu, allocation %d", i, failing);
            cr_assert(left <= 0 || failing > 20);
        }
    }
}
