/* The server admits jobs by their estimates, so each problem's must cover what its runs really take.
 *
 * On the CPU a job is granted host_bytes + device_bytes of the host. On a GPU it is granted that much of the device,
 * and host_bytes of the host. On either it is granted stored_bytes of the disk. */
#include "tests/support/fits.h"
#include "tests/support/parts.h"
#include "tests/support/rules.h"
#include "tests/support/vrp_days.h"

#include <math.h>

TestSuite(memory, .timeout = 600);

enum { MANY_THREADS = WM_MOST_SCRATCH_THREADS + 44, BOOKKEEPING_BYTES = 64 << 10, MB = 1 << 20 };

typedef struct {
    const char *problem;
    const struct wm_entry *fields;
    int line;
    double granted_bytes, used_bytes; /* the most on any device so far */
} trial;

static void try_on(const device *on, trial *t)
{
    const memory_use use = memory_of(on, t->problem, t->fields);
    const double host_bytes = on->stream ? use.granted_host_bytes : use.granted_total_bytes;
    cr_expect_leq(use.host_bytes, host_bytes + BOOKKEEPING_BYTES, "line %d, %s, %d threads: the host held %.0f of %.0f",
                  t->line, on->name, on->threads, use.host_bytes, host_bytes);
    cr_expect_leq(use.device_bytes, use.granted_total_bytes + BOOKKEEPING_BYTES, "line %d: the GPU held %.0f of %.0f",
                  t->line, use.device_bytes, use.granted_total_bytes);
    cr_expect_leq(use.stored_bytes, use.granted_stored_bytes + BOOKKEEPING_BYTES, "line %d: it stores %.0f of %.0f",
                  t->line, use.stored_bytes, use.granted_stored_bytes);
    t->granted_bytes = fmax(t->granted_bytes, use.granted_total_bytes);
    t->used_bytes = fmax(t->used_bytes, fmax(use.host_bytes, use.device_bytes));
}

/* An estimate serves every device, so it is compared with the largest peak: it may be four times that, and
 * `spare_bytes` more. */
static void check_estimate(trial t, double spare_bytes)
{
    device host = *cpu();
    for (host.threads = 1; host.threads <= MANY_THREADS; host.threads *= MANY_THREADS)
        try_on(&host, &t);
    FOR_EACH_DEVICE (d)
        if (d->stream)
            try_on(d, &t);
    cr_expect_leq(t.granted_bytes, 4 * t.used_bytes + spare_bytes, "line %d: %.0f were estimated, and %.0f used",
                  t.line, t.granted_bytes, t.used_bytes);
}

#define CHECK_WITH_SPARE(bytes, problem, ...) check_estimate((trial){problem, FIELDS(__VA_ARGS__), __LINE__}, bytes)
#define CHECK(problem, ...) CHECK_WITH_SPARE(MB, problem, __VA_ARGS__)

static wm_value grid(size_t rows, size_t columns)
{
    return matrix(noise(rows * columns, 1), rows, columns);
}

static wm_value list(size_t count)
{
    return vector(noise(count, 2), count);
}

static wm_value whole_numbers(wm_value array, double below)
{
    double *cells = array.array.data;
    for (size_t i = 0; i < wm_array_count(&array.array); i++)
        cells[i] = floor(below * cells[i]);
    return with_dtype(array, WM_INT64);
}

/* Small, square, and thin each way. */
static const size_t SHAPES[][2] = {{5, 7}, {300, 400}, {3, 20000}, {20000, 3}};

Test(memory, poisson)
{
    const struct wm_entry brief = {"max_iterations", wm_integer(2)}, jacobi = {"method", wm_text("jacobi")};
    for (size_t i = 0; i < WM_COUNT(SHAPES); i++) {
        const wm_value cells = grid(SHAPES[i][0], SHAPES[i][1]);
        const wm_value fixed = with_dtype(whole_numbers(grid(SHAPES[i][0], SHAPES[i][1]), 1.1), WM_BOOL);
        CHECK("poisson", {"source", cells}, brief);
        CHECK("poisson", {"grid", cells}, {"source", cells}, {"fixed", fixed}, brief);
        CHECK("poisson", {"grid", cells}, jacobi, brief);
        CHECK("poisson", {"source", cells}, jacobi, brief, {"tolerance", wm_real(1)}); /* finds its range */
        CHECK("poisson", {"source", cells}, {"fixed", fixed}, jacobi, brief);
    }
}

Test(memory, cavity)
{
    const struct wm_entry box = {"geometry", wm_text("box")}, lid = {"geometry", wm_text("lid")};
    for (int scale = 1; scale <= 9; scale *= 3) {
        CHECK("cavity", box, {"scale", wm_integer(scale)}, {"tolerance", wm_real(1)},
              {"max_iterations", wm_integer(2)});
        CHECK("cavity", box, {"scale", wm_integer(scale)}, {"reynolds", wm_real(2)}, {"max_iterations", wm_integer(2)});
    }
    for (int scale = 1; scale <= 3; scale++)
        CHECK("cavity", lid, {"scale", wm_integer(scale)}, {"tolerance", wm_real(0.5)});
}

Test(memory, convolve)
{
    for (size_t i = 0; i < WM_COUNT(SHAPES); i++) {
        const wm_value cells = grid(SHAPES[i][0], SHAPES[i][1]), single = with_dtype(cells, WM_FLOAT32);
        CHECK("convolve", {"grid", cells});
        CHECK("convolve", {"grid", single}, {"kernel", grid(7, 7)}, {"steps", wm_integer(2)});
        CHECK("convolve", {"grid", single}, {"mode", wm_text("constant")}, {"cval", wm_real(1e39)},
              {"kernel", grid(1, 1)});
    }
    CHECK("convolve", {"grid", grid(100, 40)}, {"kernel", grid(63, 63)});
}

Test(memory, resample)
{
    for (size_t i = 0; i < WM_COUNT(SHAPES); i++) {
        const wm_value cells = grid(SHAPES[i][0], SHAPES[i][1]);
        CHECK("resample", {"grid", cells}, {"rows", wm_integer(200)}, {"columns", wm_integer(30)});
        CHECK("resample", {"grid", with_dtype(cells, WM_FLOAT32)}, {"method", wm_text("area")}, {"rows", wm_integer(2)},
              {"columns", wm_integer(5000)});
        CHECK("resample", {"grid", cells}, {"mapping", wm_text("disc")}, {"rows", wm_integer(200)});
    }
}

Test(memory, scan)
{
    for (size_t i = 0; i < WM_COUNT(SHAPES); i++) {
        CHECK("scan", {"values", grid(SHAPES[i][0], SHAPES[i][1])});
        CHECK("scan", {"values", whole_numbers(grid(SHAPES[i][0], SHAPES[i][1]), 100)}, {"mode", wm_text("inclusive")});
    }
    double *offsets = zeros(50001);
    offsets[50000] = 10;
    CHECK("scan", {"values", list(10)}, {"offsets", vector(offsets, 50001)});
}

Test(memory, mandelbrot)
{
    const struct wm_entry brief = {"max_iterations", wm_integer(20)};
    for (size_t i = 0; i < WM_COUNT(SHAPES); i++) {
        const struct wm_entry rows = {"rows", wm_integer((int64_t)WM_MIN(SHAPES[i][0], 8000))},
                              columns = {"columns", wm_integer((int64_t)WM_MIN(SHAPES[i][1], 8000))};
        CHECK("mandelbrot", rows, columns, brief, {"center_im", wm_real(0.1)});
        /* A thin picture is costed as if its rectangles were whole, as they are on a GPU. */
        CHECK_WITH_SPARE(20 * MB, "mandelbrot", rows, columns, brief, {"method", wm_text("subdivide")});
    }
}

Test(memory, nbody)
{
    for (size_t count = 2; count <= 2000; count *= 10) {
        const wm_value positions = grid(count, count == 20 ? 2 : 3);
        CHECK("nbody", {"positions", positions}, {"method", wm_text("direct")});
        CHECK("nbody", {"positions", positions}, {"masses", list(count)}, {"velocities", positions},
              {"method", wm_text("barnes_hut")}, {"softening", wm_real(1)}, {"dt", wm_real(1e-6)},
              {"steps", wm_integer(2)}, {"save_every", wm_integer(1)});
    }
}

Test(memory, sandpile)
{
    for (int side = 4; side <= 256; side *= 8) {
        CHECK("sandpile", {"identity", wm_boolean(true)}, {"rows", wm_integer(side)});
        CHECK("sandpile", {"grains", wm_integer((int64_t)side * side)}, {"odometer", wm_boolean(true)});
    }
    CHECK("sandpile", {"grid", whole_numbers(grid(100, 150), 6)});
    CHECK("sandpile", {"grid", whole_numbers(grid(3, 5000), 9)});
    CHECK("sandpile", {"grid", whole_numbers(grid(5000, 3), 9)});
    CHECK("sandpile", {"grid", whole_numbers(grid(60, 50), 1e5)}, {"odometer", wm_boolean(true)});
}

Test(memory, aggregation_rates)
{
    for (size_t i = 0; i < WM_COUNT(SHAPES); i++) {
        const wm_value concentrations = grid(WM_MIN(SHAPES[i][0], 2000), SHAPES[i][1]);
        CHECK("aggregation-rates", {"concentrations", concentrations}, {"k_plus", wm_real(1)});
        CHECK("aggregation-rates", {"concentrations", concentrations}, {"k_join", wm_real(1)});
    }
}

Test(memory, aggregation)
{
    const struct wm_entry monomer = {"monomer", wm_real(1e-5)}, k_n = {"k_n", wm_real(0.5)},
                          k_plus = {"k_plus", wm_real(1000)}, brief = {"t_end", wm_real(1)};
    for (size_t sets = 1; sets <= 40; sets *= 40) {
        const struct wm_entry k_off = {"k_off", list(sets)};
        CHECK("aggregation", monomer, k_n, k_plus, k_off, brief, {"max_length", wm_integer(10)});
        CHECK("aggregation", monomer, k_n, k_plus, k_off, brief, {"max_length", wm_integer(5000)},
              {"keep", wm_text("all")}, {"samples", wm_integer(5)});
        CHECK("aggregation", monomer, k_n, k_plus, k_off, brief, {"max_length", wm_integer(2000)},
              {"k_join", wm_real(1)});
        CHECK("aggregation", monomer, k_n, k_plus, k_off, brief);
    }
    CHECK("aggregation", monomer, k_n, k_plus, {"k_off", list(200)}, brief, {"max_length", wm_integer(10)});
    CHECK("aggregation", monomer, k_n, k_plus, {"k_minus", list(3000)}, brief, {"keep", wm_text("none")});
    CHECK("aggregation", monomer, {"k_n", wm_real(1e-5)}, {"k_plus", wm_real(1e6)}, {"t_end", wm_real(150)},
          {"keep", wm_text("all")});
    CHECK("aggregation", monomer, k_n, k_plus, brief, {"max_length", wm_integer(200000)});
}

Test(memory, tsp)
{
    const struct wm_entry heuristic = {"method", wm_text("heuristic")}, brief = {"effort", wm_real(0.01)};
    for (size_t cities = 4; cities <= 12; cities += 8) {
        CHECK("tsp", {"coordinates", grid(cities, 2)});
        CHECK("tsp", {"distances", grid(cities, cities)}, {"closed", wm_boolean(false)});
    }

    /* A search is costed for a GPU's wide rounds, and a proof may be complete before it begins. */
    CHECK_WITH_SPARE(8 * MB, "tsp", {"coordinates", grid(20, 2)});
    CHECK_WITH_SPARE(12 * MB, "tsp", {"distances", grid(20, 20)}, {"closed", wm_boolean(false)});
    double *repeating = noise(34, 1);
    repeating[32] = repeating[0];
    repeating[33] = repeating[1];
    CHECK("tsp", {"coordinates", matrix(repeating, 17, 2)});

    CHECK("tsp", {"coordinates", grid(200, 3)}, heuristic, brief);
    CHECK("tsp", {"coordinates", whole_numbers(grid(150, 2), 12)}, heuristic, brief);
    CHECK("tsp", {"distances", grid(60, 60)}, heuristic, brief);
}

static void check_day(vrp_day *day, int line)
{
    day->effort = 1e-5;
    check_estimate((trial){"vrp", vrp_fields(day), line}, MB);
}

Test(memory, vrp)
{
    check_day(random_vrp_day(6, WITH_LOAD | WITH_BALANCE, 1), __LINE__);
    check_day(blank_vrp_day(3, 300), __LINE__);
    check_day(blank_vrp_day(9, 600), __LINE__);
    check_day(random_vrp_day(3000, WITH_LOAD, 1), __LINE__);
    check_day(random_vrp_day(20, ALL_RULES, 1), __LINE__);

    vrp_day *day = random_vrp_day(250, WITH_PAIRS | WITH_WINDOWS | WITH_MATRICES, 1);
    day->fleet->capacity[0] = 0.5; /* nothing can be served, which the emulator finds out quickly */
    EACH_ROW (row, day)
        row->pickup[0] = row > day->stops;
    check_day(day, __LINE__);
}

/* An estimate counts the machine code's largest size, and a GPU's frames. */
Test(memory, ode)
{
    const struct wm_entry model = MODEL("x' = -k*x; y' = x; x = 1; y = 0; k = uniform(1, 2)"), end = T_END(0.01);
    CHECK("ode", model, end);
    CHECK("ode", model, end, {"sets", wm_integer(600)});
    CHECK("ode", model, end, {"parameters", column_of("x", noise(3000, 1), 3000)}, {"keep", wm_text("final")});
    CHECK_WITH_SPARE(4 * MB, "ode", model, end, {"sets", wm_integer(4500)}, {"samples", wm_integer(3)},
                     {"keep", wm_text("summary")});
    CHECK("ode", MODEL(formatted("%sx600 = 0", repeated("x# -> x@; x#; x# = 1\n", 600))), end,
          {"method", wm_text("implicit")});
}

static double line(const double *constants, double time, size_t point)
{
    return constants[0] * time;
}

Test(memory, fit)
{
    const closed_form form = {line, TRUTH(2), 3000, .times = even_times(0, 1, 3000)};
    const double *y = simulated(&form, 0.1, 1);
    const struct wm_entry model = MODEL("y' = k; y = 0; k = 2; dose = 1"), shared = UNKNOWNS({"k", 1, 3}, {"y", -1, 1});
    const wm_column time = NUMBERS("time", form.times), read = NUMBERS("y", y);
    CHECK("fit", model, shared, STARTS(2), {"data", TABLE(5, time, read)});
    CHECK("fit", model, shared, STARTS(2), {"data", TABLE(3000, time, read)});
    CHECK("fit", model, UNKNOWNS({"k", 1, 3}, {"y", -1, 1, true}), STARTS(2),
          {"data", TABLE(40, time, read, NUMBERS("dose", form.times))});
    CHECK("fit", MODEL("y' = piecewise(2, time > lag, 0); y = 0"), UNKNOWNS({"lag", 0, 0.01}), STARTS(20),
          {"data", TABLE(300, time, read)});
}

static void check_conduction(part p, int line)
{
    p.tolerance = 0.1;
    trial t = {"conduction", request_for(&p), line};
    if (!p.spares_emulator || !WM_EMULATED) {
        check_estimate(t, MB);
        return;
    }
    try_on(cpu(), &t);
    cr_expect_leq(t.granted_bytes, 4 * t.used_bytes + MB, "line %d: %.0f were estimated, and %.0f used", line,
                  t.granted_bytes, t.used_bytes);
}

#define CHECK_LARGE_PART(...) check_conduction((part){__VA_ARGS__, .spares_emulator = true}, __LINE__)

Test(memory, conduction)
{
    static const extent sizes[] = {{5, 7}, {161, 130}, {3, 6000}, {17, 33, 35}, {2, 3, 3000}, {65, 2, 97}};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        const wm_value image = patches(sizes[i], LIST(0.5), 1), k = painted(image, LIST(1, 1000));
        CHECK_LARGE_PART(image, MATERIALS(SOLID(1), SOLID(0.01)), .sides = {HELD(1), HELD(0)});
        if (i % 2 == 1)
            CHECK_LARGE_PART(with_dtype(k, WM_FLOAT32), .effective = "all", .sides = {PERIODIC, [TOP] = PERIODIC},
                             .flux = true);
        else
            CHECK_LARGE_PART(k, .source = k, .capacity = k, .times = LIST(0, 1e-9, 2e-9, 3e-9), .initial = k,
                             .flux = true);
    }

    enum { COUNT = 5000 };
    medium *materials = wm_arena_alloc(test_arena(), COUNT, sizeof *materials, &(wm_error){0});
    for (int i = 0; i < COUNT; i++)
        materials[i] = i % 2 ? SOLID(i) : HELD(i, .name = "an electrode with rather a long name");
    CHECK_LARGE_PART(whole_numbers(grid(60, 70), COUNT), materials, COUNT);
    check_conduction((part){random_grid((extent){16, 14, 12}, 1, 2, 1), .sides = {HELD(1), HELD(0)}, .flux = true},
                     __LINE__);
}

/* For each of a rule's programs, an estimate counts a megabyte of tiles for each thread that the cells could keep busy.
 */
static void check_rule(int programs, size_t cells, const struct wm_entry *fields, int line)
{
    check_estimate((trial){"stencil", fields, line}, (programs * ((double)cells / 4096 + 1) + 1) * MB);
}

#define CHECK_RULE(programs, cells, text, ...) check_rule(programs, cells, FIELDS(RULE(text), __VA_ARGS__), __LINE__)

Test(memory, stencil)
{
    static const size_t shapes[][2] = {{5, 7}, {100, 200}, {3, 5000}, {600, 3}};
    for (size_t i = 0; i < WM_COUNT(shapes); i++) {
        const wm_value cells = grid(shapes[i][0], shapes[i][1]);
        const size_t count = wm_array_count(&cells.array);
        CHECK_RULE(3, count, "next u = u[1, -1]*k; w := u/max(u)", {"grid", cells}, {"grids.k", cells}, STEPS(2),
                   FRAMES(3), OUTPUTS("u,w"), IN_FLOAT32);
        CHECK_RULE(1, count, "m := sum(grid)", {"grid", with_dtype(cells, WM_FLOAT32)});
    }
    CHECK_RULE(2, 6000, "next u = u[8, -8, 8] + step; u = x", SHAPE(10, 20, 30), STEPS(3));
    CHECK_RULE(2, 3, repeated("next u# = u#; u# = x\n", 20), SHAPE(3)); /* the starts count as one */
    CHECK_RULE(3, 1, "next u = u; u = 1; m := sum(u)", SHAPE(1), STEPS(30), FRAMES(31));
    CHECK_RULE(4, 3, "u' = sin(time) + exp(-(x - time)^2); u = 1", SHAPE(3), T_END(1e-3), FRAMES(3), IN_FLOAT32);

    /* The emulator would take long over these. */
    trial large[] = {
        {"stencil", FIELDS(RULE("u' = -u; u = x"), SHAPE(300, 400), T_END(1e-3), FRAMES(3), IN_FLOAT32), __LINE__},
        {"stencil", FIELDS(RULE(repeated("next u# = u#[8, -8, 8]; u# = x\n", 64)), SHAPE(4, 20, 70), STEPS(2)),
         __LINE__},
        {"stencil",
         FIELDS(RULE(formatted("next u = 0%s; u = x", repeated(" + u*(step + #)", 5000))), SHAPE(9), STEPS(40)),
         __LINE__},
    };
    for (size_t i = 0; i < WM_COUNT(large); i++)
        try_on(cpu(), &large[i]);
}
