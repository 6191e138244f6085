/* Seeded random parts, with every feature at once. WARPMILL_TEST_SEEDS=20 runs twenty times as many. */
#include "tests/support/parts.h"

#include <math.h>
#include <stdlib.h>

TestSuite(conduction_random, .timeout = 1200);

typedef struct {
    const double *next; /* numbers from 0 to 1 */
    double contrast, offset;
    bool is_in_time;
} dice;

static double between(dice *d, double least, double most)
{
    return least + (most - least) * *d->next++;
}

static size_t below(dice *d, size_t count)
{
    return (size_t)between(d, 0, (double)count);
}

/* Often at one end or the other, since two-phase media are the hardest. */
static double any_conductivity(dice *d)
{
    return pow(d->contrast, fmin(fmax(between(d, -1, 2), 0), 1));
}

static medium any_boundary(dice *d)
{
    const double value = d->offset + between(d, -1, 1);
    return below(d, 2) ? HELD(value) : FLUID(pow(10, between(d, -4, 3)), value);
}

static medium any_solid(dice *d, bool may_have_source)
{
    const double k = below(d, 8) ? any_conductivity(d) : 0;
    medium solid = SOLID(k);
    if (below(d, 4) == 0)
        solid.conductivity[below(d, 3)] = below(d, 4) ? any_conductivity(d) : 0;
    solid.amount = may_have_source && k > 0 && below(d, 3) == 0 ? between(d, -1, 1) : 0;
    solid.capacity = d->is_in_time ? pow(10, between(d, -2, 2)) : 0;
    return solid;
}

static extent any_extent(dice *d, double most_cells)
{
    const size_t depth = below(d, 2) ? 1 + below(d, (size_t)(1.5 * cbrt(most_cells))) : 0;
    const double area = most_cells / (double)WM_MAX(depth, 1);
    const size_t height = 1 + below(d, (size_t)(2 * sqrt(area)));
    return (extent){1 + below(d, (size_t)(area / (double)height)), height, depth};
}

static part any_part(uint64_t seed, bool is_in_time)
{
    enum { COUNT = 4, MOST_THROWS = 200 };
    static const char *const axes[] = {"all", "x", "y", "z"};
    dice d = {noise(MOST_THROWS, seed) + 1, .is_in_time = is_in_time};
    d.contrast = pow(1000, (double)below(&d, 3));
    d.offset = below(&d, 4) ? 0 : 300;
    const extent size = any_extent(&d, is_in_time ? 40 : 1200);
    const size_t rank = size.z ? 3 : 2;
    medium *materials = wm_arena_alloc(test_arena(), COUNT, sizeof *materials, &(wm_error){0});
    part p = {random_grid(size, 0, COUNT, seed), materials, COUNT, .flux = true, .spares_emulator = true};
    p.cells = below(&d, 3) ? patches(size, LIST(0.15, 0.4, 0.4), seed) : painted(p.cells, LIST(0, 1, 2, 3));
    p.tolerance = pow(10, is_in_time ? between(&d, -6, -2) : between(&d, -8, -2));
    p.effective = !is_in_time && below(&d, 4) == 0 ? axes[below(&d, rank + 1)] : NULL;
    for (size_t i = 0; i < COUNT; i++)
        materials[i] = i % 3 == 0 && !p.effective && below(&d, 3) == 0 ? any_boundary(&d) : any_solid(&d, !p.effective);
    for (size_t axis = 0; axis < rank; axis++) {
        p.spacing[axis] = below(&d, 3) ? 1 : pow(10, between(&d, -1, 1));
        if (below(&d, 4) == 0) {
            p.sides[2 * axis] = PERIODIC;
            continue;
        }
        for (size_t side = 2 * axis; side < 2 * axis + 2 && !p.effective; side++)
            if (below(&d, 2))
                p.sides[side] = below(&d, 4) ? any_boundary(&d) : FLUX(between(&d, -1, 1));
    }
    if (is_in_time) {
        const double end = pow(10, between(&d, -3, 3));
        p.times = vector(copy_of((const double[]){0, end * between(&d, 0, 1), end}, 3), 3);
        p.initial = below(&d, 2) ? wm_real(d.offset) : random_grid(size, d.offset - 1, d.offset + 1, seed);
    }
    return p;
}

static void check_seed(uint64_t seed, bool is_in_time)
{
    const part p = any_part(seed, is_in_time);
    const answer exact = p.effective ? (answer){true} : exact_answer(&p);
    if (exact.exists)
        check_part(&p, &exact, formatted("seed %d", (int)seed));
    else
        cr_assert_eq(try_solve(cpu(), "conduction", request_for(&p), &(wm_record){0}, &(wm_error){0}), WM_INVALID_INPUT,
                     "seed %d", (int)seed);
}

static void check_seeds(uint64_t count, bool is_in_time)
{
    const char *factor = getenv("WARPMILL_TEST_SEEDS");
    for (uint64_t seed = 1; seed <= count * (factor ? strtoul(factor, NULL, 10) : 1); seed++)
        check_seed(seed, is_in_time);
}

Test(conduction_random, steady)
{
    check_seeds(100, false);
}

Test(conduction_random, in_time)
{
    check_seeds(20, true);
    check_seed(411, true); /* its last flows are below the rounding of its values */
}
