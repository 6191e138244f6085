/* Whichever rank fails, and whenever, all of them end with one message and leave no output. */
#include "tests/mpi/ranks.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(failures, .fini = server_finish);

/* It would run for hours, so a fault that is found only after solving fails the test. */
#define ENDLESS_ON(...) WORDS("method", "jacobi", "tolerance", "0", "max_iterations", "1e9", __VA_ARGS__)
#define BOX(...) WORDS("geometry", "box", __VA_ARGS__)

Test(failures, a_file_that_is_missing_short_foreign_or_misshapen_is_named)
{
    const launch l = {"poisson", ENDLESS_ON("grid", save("grid.npy", random_grid(9, 8, 1)), "source", "source.npy"), 2};
    assert_ranks_fail(l, "source.npy: No such file or directory");
    write_file("source.npy", (wm_span){load("grid.npy").data, 700});
    assert_ranks_fail(l, "source.npy: the NPY file has 572 bytes of data, but its shape, 9 by 8, needs 576");
    write_file("source.npy", wm_span_of("1,2,3\n4,5,6\n7,8,9\n"));
    assert_ranks_fail(l, "source.npy is not an NPY file");
    save("source.npy", random_grid(8, 8, 1));
    assert_ranks_fail(l, "source: must be 9 by 8 like the grid, not 8 by 8");
}

Test(failures, a_table_in_the_place_of_the_request_is_refused)
{
    assert_ranks_fail((launch){"poisson", WORDS("method", "jacobi"), 1, .before = "echo 1,2,3 >request.json"},
                      "request.json is not a JSON object");
}

Test(failures, a_nan_in_one_ranks_strip_is_placed_in_the_whole_grid)
{
    const grid g = random_grid(200, 7, 1);
    g.cells[189 * 7 + 4] = NAN;
    assert_ranks_fail((launch){"poisson", ENDLESS_ON("grid", save_as("grid.npy", g, "<f4", true)), 4},
                      "grid: row 190, column 5 is missing or NaN; every value must be a finite number (rank 3, on ");
}

Test(failures, what_strips_cannot_do_is_refused)
{
    assert_ranks_fail((launch){"poisson", WORDS("grid", save("grid.npy", random_grid(5, 5, 1))), 2},
                      "method: must be jacobi; multigrid, the default, does not run in strips\n");
    assert_ranks_fail((launch){"cavity", WORDS("geometry", "lid"), 2}, "geometry: must be box");
    assert_ranks_fail((launch){"cavity", BOX("scale", "1"), 2, "cpu", "--halo 101"}, "--halo: must be");
}

Test(failures, a_rule_of_chosen_steps_or_one_whose_files_will_not_do_is_refused)
{
    assert_ranks_fail((launch){"stencil", WORDS("rule", "u' = laplacian(u); u = x", "shape", "[9]", "t_end", "1"), 1},
                      "dt: is required");
    assert_ranks_fail((launch){"stencil", WORDS("rule", "life.txt"), 2}, "life.txt: No such file or directory");
    assert_ranks_fail((launch){"stencil", WORDS("rule", "next u = u", "grids", "all.npz"), 1},
                      "grids: must be a JSON object of arrays, or of the paths of NPY files");
}

Test(failures, a_nan_in_a_line_or_a_volume_is_placed_in_the_whole_grid)
{
    const grid g = random_grid(50, 60, 1);
    g.cells[2999] = NAN;
    const launch l = {"stencil", WORDS("rule", "next u = u", "grids", "{\"u\": \"u.npy\"}"), 2};
    save_shaped("u.npy", g, (size_t[3]){3000}, "<f8", false);
    assert_ranks_fail(l, "grids.u: value 3000 is missing or NaN");
    save_shaped("u.npy", g, (size_t[3]){50, 6, 10}, "<f4", true);
    assert_ranks_fail(l, "grids.u: plane 50, row 6, column 10 is missing or NaN");
}

Test(failures, a_flow_that_blows_up_fails_as_on_the_server)
{
    assert_ranks_fail((launch){"cavity", BOX("scale", "1", "reynolds", "50"), 3}, "reynolds: the steps blew up");
}

Test(failures, a_folder_that_cannot_be_written_is_found_before_solving)
{
    launch l = {"poisson", ENDLESS_ON("grid", save("grid.npy", random_grid(5, 5, 1))), 2, "cpu", "-o grid.npy/out"};
    assert_ranks_fail(l, "cannot make the folder grid.npy/out: Not a directory");

    l.options = NULL;
    l.before = "[ $RANK = 0 ] || cd elsewhere";
    cr_assert_eq(mkdir(server_file("elsewhere"), 0700), 0);
    assert_ranks_fail(l, "every rank must see the same folder (rank 1, on ");
}

Test(failures, a_folder_that_would_replace_an_input_is_refused)
{
    cr_assert_eq(mkdir(server_file("out"), 0700), 0);
    const wm_span before = load(save("out/grid.npy", random_grid(5, 5, 1)));
    assert_ranks_fail((launch){"poisson", ENDLESS_ON("grid", "out/grid.npy"), 2}, "--output: could replace the input ");

    cr_assert_eq(symlink("out/grid.npy", server_file("link.npy")), 0);
    assert_ranks_fail((launch){"poisson", ENDLESS_ON("source", "link.npy"), 2, "cpu", "-o new/../out"},
                      "link.npy; choose another folder (rank 0, on ");
    const wm_span after = load("out/grid.npy");
    cr_assert(after.size == before.size && memcmp(after.data, before.data, before.size) == 0);

    assert_ranks_fail(
        (launch){"stencil", WORDS("rule", "next u = u", "grid", save("out/grids.u.npy", random_grid(5, 5, 1))), 1},
        "grids.u.npy; choose another folder");

    cr_assert_eq(link(server_file("request.json"), server_file("out/run.json")), 0);
    assert_ranks_fail((launch){"cavity", BOX("scale", "1"), 2}, "request.json; choose another folder (rank 0, on ");
}

/* The limit leaves room for MPI's own shared memory, and falls inside the last rank's rows. */
Test(failures, a_write_that_fails_on_one_rank_leaves_the_earlier_result)
{
    cr_assert_eq(mkdir(server_file("out"), 0700), 0);
    write_file("out/psi.npy", wm_span_of("earlier"));
    assert_ranks_fail(
        (launch){"cavity", BOX("scale", "32", "max_iterations", "1"), 2, .before = "[ $RANK = 0 ] || ulimit -f 12000"},
        "cannot write out/psi.npy: File too large (rank 1, on ");
    cr_assert_str_eq(load("out/psi.npy").data, "earlier");
}

#if WM_EMULATED
Test(failures, a_gpu_that_one_rank_lacks_or_loses_ends_them_all)
{
    launch l = {"poisson", ENDLESS_ON("grid", save("grid.npy", random_grid(9, 9, 1))), 3, "cuda"};
    l.before = "[ $RANK != 2 ] || export EMULATOR_DEVICES=0";
    assert_ranks_fail(l, "--device: there is no GPU to use: no GPU is visible (rank 2, on ");
    l.before = "[ $RANK != 1 ] || export EMULATOR_FAULT_AT=5";
    assert_ranks_fail(l, "(rank 1, on ");
}
#endif
