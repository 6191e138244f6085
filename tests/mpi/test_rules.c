/* A stencil's rule in strips gives a plain loop's bits, and the server's. A launch is the main cost, so each one varies
 * several things at once. */
#include "tests/mpi/ranks.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

static void start(void)
{
    server_start(NULL);
}

TestSuite(rules, .init = start, .fini = server_finish);

/* Coupled logistic maps. They are lopsided and chaotic, so that no wrong row cancels or fades. */
static const char LATTICE[] = "s := 0.8*u + 0.05*u[-3, 0] + 0.15*u[2, 1]; next u = 3.99*s*(1 - s)";

static grid step_wrapped_lattice(grid u)
{
    const grid next = random_grid(u.rows, u.columns, 0);
    for (size_t y = 0; y < u.rows; y++) {
        for (size_t x = 0; x < u.columns; x++) {
            const double above = u.cells[(y + 3 * u.rows - 3) % u.rows * u.columns + x];
            const double below = u.cells[(y + 2) % u.rows * u.columns + (x + 1) % u.columns];
            const double s = 0.8 * u.cells[y * u.columns + x] + 0.05 * above + 0.15 * below;
            next.cells[y * u.columns + x] = 3.99 * s * (1 - s);
        }
    }
    return next;
}

static void assert_lattice_is_the_loops(size_t rows, int ranks, const char *device, const char *options)
{
    grid u = random_grid(rows, 19, 1);
    const words fields = WORDS("rule", LATTICE, "grid", save("start.npy", u), "mode", "wrap", "steps", "23");
    cr_assert_eq(number(run_ranks((launch){"stencil", fields, ranks, device, options}), "steps"), 23);
    for (int step = 0; step < 23; step++)
        u = step_wrapped_lattice(u);
    const size_t bytes = u.rows * u.columns * sizeof(double);
    const wm_span got = load("out/grids.u.npy");
    cr_assert(got.size > bytes && memcmp(got.data + got.size - bytes, u.cells, bytes) == 0, "%zu rows on %d ranks",
              rows, ranks);
}

Test(rules, a_wrapped_grid_is_a_plain_loops_though_halos_go_round_it_or_ranks_have_no_rows)
{
    assert_lattice_is_the_loops(7, 1, "cpu", "");
    assert_lattice_is_the_loops(61, 2, "cpu", "--halo 4");
    assert_lattice_is_the_loops(3, 5, "cpu", "");

    struct stat first, named;
    cr_assert(stat(server_file("out/grid.npy"), &first) == 0 && stat(server_file("out/grids.u.npy"), &named) == 0);
    cr_assert_eq(first.st_ino, named.st_ino, "the main array is stored twice");
}

/* Only a compiled rule takes several steps in a pass there. */
Test(rules, so_is_a_wrapped_grid_on_gpus)
{
    require_gpu();
    assert_lattice_is_the_loops(11, 2, "cuda", "--compile always");
    cr_assert_lt(number(output_document("run.json"), "ranks.0.exchanges"), 23);
}

Test(rules, a_mirrored_edge_is_the_servers_though_a_neighbour_is_several_strips_away)
{
    const char *rule = "s := 0.7*u + 0.1*u[-8, 0] + 0.2*k[5, -1]*u[1, 1]; next u = 3.99*s*(1 - s); m := mean(u*y)";
    const words fields =
        WORDS("rule", rule, "grid", save("u.npy", random_grid(10, 21, 1)), "grids.k",
              save("k.npy", random_grid(10, 21, 1)), "mode", "mirror,wrap", "cval", "0.3", "steps", "9");
    cr_assert_str_eq(string(assert_same_as_server((launch){"stencil", fields, 3}), "warnings.0.field"), "cval");
}

static void assert_volumes_agree(const char *device)
{
    const size_t shape[] = {13, 6, 9};
    write_file("rule.txt", wm_span_of("u' = k*laplacian(u) - u*v^2 + 0.01*ddz(k)\r\nv' = 0.1*laplacian(v) + u*v^2\r\n"
                                      "v = uniform(0, 0.5)\r\nflux := ddz(u)*z\r\n"
                                      "mass := sum(v); low := min(flux); high := max(u)\r\n"));
    save_shaped("u.npy", random_grid(13, 54, 1), shape, ">f4", true);
    save_shaped("k.npy", random_grid(13, 54, 2), shape, "|u1", false);
    const words fields = WORDS("rule", "rule.txt", "grids.u", "u.npy", "grids.k", "k.npy", "dt", "0.1", "t_end", "1.2",
                               "frames", "4", "outputs", "flux,v", "dtype", "float32", "seed", "7");
    assert_same_as_server((launch){"stencil", fields, 2, device, "--halo 3"});
}

Test(rules, a_volume_in_float32_with_draws_frames_and_totals_is_the_servers)
{
    assert_volumes_agree("cpu");
}

Test(rules, so_is_a_volume_on_gpus)
{
    require_gpu();
    assert_volumes_agree("cuda");
}

Test(rules, a_line_is_cut_between_the_segments_of_its_totals)
{
    const char *rule = "next u = u + 0.3*laplacian(u); u = normal(0, 1); energy := sum(u*u); top := max(0 - u*u)";
    const words fields = WORDS("rule", rule, "shape", "[2050]", "mode", "wrap", "steps", "30", "frames", "3");
    assert_same_as_server((launch){"stencil", fields, 4});
    const reply run = output_document("run.json");
    for (int rank = 0; rank < 4; rank++)
        cr_assert_eq(number(run, text("ranks.%d.rows", rank)), rank < 2 ? 1024 : rank == 2 ? 2 : 0);
}

Test(rules, a_rule_of_totals_alone_gives_a_table_and_lists_are_cut_like_files)
{
    const words fields = WORDS("rule", "dot := sum(a*b[1, 0]); least := min(a)", "mode", "constant", "shape", "[3, 2]",
                               "grids", "{\"a\": [[1, 2], [3, 4], [5, 6]], \"b\": [[0, 0], [10, 20], [30, 40]]}");
    const reply got = assert_same_as_server((launch){"stencil", fields, 2});
    cr_assert_eq(number(got, "totals.dot.0"), 1 * 10 + 2 * 20 + 3 * 30 + 4 * 40);
    cr_assert_eq(number(got, "totals.least.0"), 1);
    cr_assert_str_eq(string(got, "files.0"), "totals.csv");
}

Test(rules, a_row_of_over_4_mib_arrives_whole_in_several_messages)
{
    const words fields = WORDS("rule", "next u = u[1, 0]; u = x + 1e6*y; right := sum(u == x + 1e6*(1 - y))", "shape",
                               "[2, 530000]", "mode", "wrap");
    cr_assert_eq(number(run_ranks((launch){"stencil", fields, 2}), "totals.right.0"), 2 * 530000);
}

/* The first strip's field fails too, but later, and within the same pass. */
Test(rules, a_divergence_is_named_by_its_first_step_on_any_rank)
{
    const char *rule =
        "next a = 1/(step + y - 5 + 100*(y > 0)); next b = 1/(step + 8 - y + 100*(y < 11)); a = 0; b = 0";
    assert_fails_as_server((launch){"stencil", WORDS("rule", rule, "shape", "[12, 5]", "steps", "15"), 2},
                           "b has a NaN or an infinity after step 4");
}
