/* warpmill-mpi gives what the server gives. A launch is the main cost, so each one varies several things at once. */
#include "tests/mpi/ranks.h"

#include <math.h>

static void start(void)
{
    server_start(NULL);
}

TestSuite(strips, .init = start, .fini = server_finish);

#define JACOBI(...) WORDS("method", "jacobi", __VA_ARGS__)
#define BOX(...) WORDS("geometry", "box", __VA_ARGS__)
#define PLATE "grid", "grid.npy", "source", "source.npy", "fixed", "fixed.npy", "spacing", "0.3"

static void save_plate(size_t rows, size_t columns)
{
    save("grid.npy", random_grid(rows, columns, 1));
    save("source.npy", random_grid(rows, columns, 1));
    save_as("fixed.npy", random_mask(rows, columns), "|b1", false);
}

static void assert_stops_early_on_any_ranks(const char *device)
{
    save_plate(101, 67);
    for (int ranks = 1; ranks <= 4; ranks++) {
        const reply got = assert_same_as_server((launch){"poisson", JACOBI(PLATE, "tolerance", "0.2"), ranks, device});
        cr_assert_eq(number(got, "iterations"), 100);
    }
}

Test(strips, poisson_with_a_source_and_fixed_cells_stops_where_the_server_does)
{
    assert_stops_early_on_any_ranks("cpu");
}

Test(strips, poisson_on_gpus_stops_where_the_server_does)
{
    require_gpu();
    assert_stops_early_on_any_ranks("cuda");
}

static void assert_any_cut_will_do(const char *device)
{
    const words plain = JACOBI("grid", "grid.npy", "tolerance", "0", "max_iterations", "123");
    save("grid.npy", random_grid(9, 33, 1));
    assert_same_as_server((launch){"poisson", plain, 4, device});
    save("grid.npy", random_grid(3, 8, 1));
    assert_same_as_server((launch){"poisson", plain, 4, device, "--halo 1"});
    cr_assert_eq(number(output_document("run.json"), "ranks.3.rows"), 0);
    save("grid.npy", random_grid(150, 20, 1));
    assert_same_as_server((launch){"poisson", plain, 3, device, "--halo 33"});
    cr_assert_eq(number(output_document("run.json"), "ranks.0.exchanges"), 5);
}

Test(strips, strips_may_be_thinner_than_the_halo_or_empty_and_the_halo_any_depth)
{
    assert_any_cut_will_do("cpu");
}

Test(strips, so_may_strips_on_gpus)
{
    require_gpu();
    assert_any_cut_will_do("cuda");
}

/* A shallow halo is the harder test: the error that enters at its edge has no time to fade below rounding. */
static void assert_boxes_agree(const char *device)
{
    const words viscous = BOX("scale", "1", "reynolds", "2", "tolerance", "0.001");
    for (int ranks = 1; ranks <= 4; ranks++) {
        const reply got =
            assert_same_as_server((launch){"cavity", viscous, ranks, device, ranks == 3 ? "--halo 3" : ""});
        cr_assert_eq(number(got, "iterations"), 200);
    }
    assert_same_as_server((launch){"cavity", BOX("scale", "2", "max_iterations", "51"), 3, device});
}

Test(strips, the_box_is_the_servers)
{
    assert_boxes_agree("cpu");
}

Test(strips, the_box_on_gpus_is_the_servers)
{
    require_gpu();
    assert_boxes_agree("cuda");
}

/* The grid is wide enough for the CPU to sum it in several sets of columns. A corner enters no cell's equation, and a
 * hot one widens the answer's range so far that the residual alone decides. */
Test(strips, a_tolerance_on_the_last_bit_of_the_residual_stops_where_the_server_does)
{
    save_plate(60, 1100);
    const grid hot_corner = random_grid(60, 1100, 1);
    hot_corner.cells[0] = 1e6;
    save("grid.npy", hot_corner);
    const double residual = number(
        assert_same_as_server((launch){"poisson", JACOBI(PLATE, "max_iterations", "100"), 2, "cpu", "--threads 2"}),
        "residual");
    for (int below = 0; below < 2; below++) {
        const char *tolerance = text("%.17g", below ? nextafter(residual, 0) : residual);
        const words fields = JACOBI(PLATE, "tolerance", tolerance, "max_iterations", "101");
        cr_assert_eq(number(assert_same_as_server((launch){"poisson", fields, 3}), "iterations"), 100 + below);
    }
}

Test(strips, values_too_large_to_square_in_one_strip_are_still_relaxed)
{
    const grid wild = random_grid(12, 5, 1);
    wild.cells[10 * 5 + 2] = 1e200;
    const launch l = {"poisson", JACOBI("grid", save("grid.npy", wild)), 3, "cpu", "--halo 2"};
    cr_assert(cJSON_IsTrue(member(assert_same_as_server(l), "converged")));
}

Test(strips, files_of_any_type_order_and_byte_order_and_lists_are_read_as_the_server_reads_them)
{
    const words plate = JACOBI(PLATE, "max_iterations", "7");
    save_as("grid.npy", random_grid(41, 37, 1), ">f4", true);
    save_as("source.npy", random_grid(41, 37, -3000), ">i2", false);
    save_as("fixed.npy", random_mask(41, 37), "|b1", true);
    assert_same_as_server((launch){"poisson", plate, 3, "cpu", "--halo 2"});

    save_as("source.npy", random_grid(5, 3, 255), "|u1", true);
    const words mixed = JACOBI("source", "source.npy", "fixed", "[[0,0,0],[0,0,0],[0,0,0],[0,true,0],[0,0,0]]");
    assert_same_as_server((launch){"poisson", mixed, 3, "cpu", "--halo 1"});
}

/* The residual passes at once. Only the last strip has the warm cell that gives the answer its range. */
static void assert_offsets_agree(const char *device)
{
    const grid level = random_grid(15, 9, 0);
    for (size_t i = 0; i < level.rows * level.columns; i++)
        level.cells[i] = i == 14 * 9 + 4 ? 101325.001 : 101325;
    const launch l = {"poisson", JACOBI("grid", save("grid.npy", level)), 3, device, "--halo 2"};
    const reply got = assert_same_as_server(l);
    cr_assert(number(got, "iterations") > 0 && cJSON_IsTrue(member(got, "converged")));
    cr_assert_str_empty(load("errors").data);
}

Test(strips, an_offset_is_judged_by_the_range_of_the_whole_grid)
{
    assert_offsets_agree("cpu");
}

Test(strips, so_is_an_offset_on_gpus)
{
    require_gpu();
    assert_offsets_agree("cuda");
}

Test(strips, a_tolerance_out_of_reach_ends_where_the_servers_run_does)
{
    const reply got =
        assert_same_as_server((launch){"cavity", BOX("scale", "2", "reynolds", "2", "tolerance", "1e-30"), 2});
    cr_assert_str_eq(string(got, "warnings.0.field"), "tolerance");
}

Test(strips, warnings_concern_the_whole_grid_and_are_printed_once)
{
    const grid source = random_grid(12, 5, 0);
    source.cells[11 * 5 + 2] = 1;
    save("grid.npy", random_grid(12, 5, 1));
    const launch l = {"poisson",
                      JACOBI("grid", "grid.npy", "source", save("source.npy", source), "max_iterations", "2"), 3, "cpu",
                      "--halo 1"};
    const reply got = assert_same_as_server(l);
    cr_assert_str_eq(string(got, "warnings.0.code"), "not_converged");
    cr_assert_str_eq(string(got, "warnings.1.field"), "source");
    cr_assert_str_eq(load("errors").data, text("warpmill-mpi: warning: %s\nwarpmill-mpi: warning: %s\n",
                                               string(got, "warnings.0.detail"), string(got, "warnings.1.detail")));

    source.cells[1 * 5 + 2] = 1;
    save("source.npy", source);
    cr_assert_eq(cJSON_GetArraySize(member(assert_same_as_server(l), "warnings")), 1);
}

#if WM_EMULATED
Test(strips, ranks_take_their_hosts_gpus_in_turn)
{
    const words fields = BOX("scale", "1", "max_iterations", "1");
    run_ranks((launch){"cavity", fields, 3, "auto", .before = "export EMULATOR_DEVICES=2"});
    for (int rank = 0; rank < 3; rank++)
        cr_assert_str_eq(string(output_document("run.json"), text("ranks.%d.device", rank)), text("cuda:%d", rank % 2));

    run_ranks((launch){"cavity", fields, 2, "auto", .before = "export EMULATOR_DEVICES=$((1 - RANK))"});
    cr_assert_str_eq(string(output_document("run.json"), "ranks.0.device"), "cpu");
}
#endif
