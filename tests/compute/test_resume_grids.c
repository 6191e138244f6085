/* Grids, bodies and pixels: a solve that is saved and restored, however often, gives the bytes of one left alone. */
#include "tests/support/resume.h"

TestSuite(resume_grids, .timeout = 600);

/* At every chance, which lands on both buffers of a pair in turn; and at every third, which restores only some. */
static void assert_always_resumes(const device *on, const char *problem, const struct wm_entry *fields, int chances)
{
    assert_resumes(on, problem, fields, 1, chances);
    assert_resumes(on, problem, fields, 3, chances / 3);
}

static wm_value grid(size_t rows, size_t columns, uint64_t seed)
{
    return matrix(noise(rows * columns, seed), rows, columns);
}

static wm_value sparse_mask(size_t rows, size_t columns)
{
    double *cells = noise(rows * columns, 9);
    for (size_t i = 0; i < rows * columns; i++)
        cells[i] = cells[i] < 0.02;
    return with_dtype(matrix(cells, rows, columns), WM_BOOL);
}

static wm_value scaled(wm_value array, double factor, double offset)
{
    double *cells = array.array.data;
    for (size_t i = 0; i < wm_array_count(&array.array); i++)
        cells[i] = cells[i] * factor + offset;
    return array;
}

#define JACOBI                      \
    {                               \
        "method", wm_text("jacobi") \
    }

Test(resume_grids, jacobi_to_a_cap_with_its_warning)
{
    FOR_EACH_DEVICE (d) {
        assert_always_resumes(d, "poisson",
                              FIELDS({"grid", grid(131, 71, 1)}, JACOBI, {"max_iterations", wm_integer(333)}), 4);
        assert_always_resumes(d, "poisson",
                              FIELDS({"grid", grid(20, 31, 1)}, {"source", grid(20, 31, 2)},
                                     {"fixed", sparse_mask(20, 31)}, JACOBI, {"tolerance", wm_real(0)},
                                     {"max_iterations", wm_integer(450)}),
                              4);
        assert_resumes(d, "poisson", FIELDS({"grid", grid(5, 5, 1)}, JACOBI, {"max_iterations", wm_integer(0)}), 1, 1);
    }
}

/* The offset lowers the aim between stages, the tiny tolerance ends in a stall, and the tiny values need rescaling. */
Test(resume_grids, jacobi_through_its_stages)
{
    FOR_EACH_DEVICE (d) {
        assert_always_resumes(d, "poisson", FIELDS({"grid", scaled(grid(19, 21, 1), 1e-3, 300)}, JACOBI), 9);
        assert_always_resumes(d, "poisson", FIELDS({"source", grid(9, 11, 1)}, JACOBI, {"tolerance", wm_real(1e-30)}),
                              6);
        assert_always_resumes(d, "poisson", FIELDS({"source", scaled(grid(13, 11, 1), 1e-200, 0)}, JACOBI), 3);
    }
}

/* The second guess is dropped as worse than none. The third ends by rounding, and its rows are saved one by one. */
Test(resume_grids, multigrid)
{
    FOR_EACH_DEVICE (d) {
        assert_always_resumes(
            d, "poisson",
            FIELDS({"source", grid(37, 50, 1)}, {"fixed", sparse_mask(37, 50)}, {"insulated", wm_text("top,left")}), 4);
        double *wild = zeros((size_t)21 * 20);
        wild[210] = 1e9;
        assert_always_resumes(d, "poisson", FIELDS({"grid", matrix(wild, 21, 20)}, {"source", grid(21, 20, 2)}), 4);
        assert_resumes(d, "poisson",
                       FIELDS({"source", grid(5, 2100, 1)}, {"insulated", wm_text("top,bottom")},
                              {"tolerance", wm_real(1e-30)}, {"max_iterations", wm_integer(d->stream ? 3 : 100)}),
                       1, 2);
    }
}

Test(resume_grids, box)
{
    FOR_EACH_DEVICE (d)
        for (int viscous = 0; viscous < 2; viscous++)
            assert_always_resumes(d, "cavity",
                                  FIELDS({"geometry", wm_text("box")}, {"scale", wm_integer(d->stream ? 1 : 2)},
                                         {"reynolds", viscous ? wm_real(2) : (wm_value){0}},
                                         {"tolerance", wm_real(1e-7)}, {"max_iterations", wm_integer(730)}),
                                  7);
}

#define LID(scale, reynolds)                                    \
    {"geometry", wm_text("lid")}, {"scale", wm_integer(scale)}, \
    {                                                           \
        "reynolds", wm_real(reynolds)                           \
    }

/* Its chances come within each of Newton's steps: while a grid settles, while the Reynolds number rises, and at the
 * end. */
Test(resume_grids, lid)
{
    FOR_EACH_DEVICE (d) {
        assert_resumes(d, "cavity", FIELDS(LID(2, d->stream ? 10 : 1000), {"tolerance", wm_real(1e-6)}), 2, 3);
        assert_resumes(d, "cavity", FIELDS(LID(1, 400), {"max_iterations", wm_integer(2)}), 1, 2);
    }
    assert_always_resumes(cpu(), "cavity", FIELDS(LID(3, 1500)), 12);
}

static wm_value mean_kernel(size_t rows, size_t columns)
{
    return scaled(grid(rows, columns, 5), 2.0 / (double)(rows * columns), 0);
}

Test(resume_grids, convolve_between_passes)
{
    const wm_value flat = scaled(grid(7, 7, 1), 0, 1.0 / 49); /* it has two factors */
    FOR_EACH_DEVICE (d) {
        for (int steps = 61; steps <= 81; steps += 20) { /* an even number of passes, and an odd one */
            assert_always_resumes(d, "convolve",
                                  FIELDS({"grid", grid(100, 23, 1)}, {"kernel", mean_kernel(3, 3)},
                                         {"mode", wm_text("wrap")}, {"steps", wm_integer(steps)}),
                                  3);
        }
        assert_always_resumes(d, "convolve",
                              FIELDS({"grid", with_dtype(grid(100, 23, 1), WM_FLOAT32)}, {"kernel", flat},
                                     {"cval", wm_real(1)}, {"steps", wm_integer(7)}),
                              3);
    }
}

/* The first grid is cut alike for any number of threads, and the second is not. */
Test(resume_grids, convolve_within_a_pass)
{
    FOR_EACH_DEVICE (d) {
        for (int steps = 1; steps <= 3; steps++) {
            const struct wm_entry kernel = {"kernel", mean_kernel(9, 9)}, count = {"steps", wm_integer(steps)};
            assert_always_resumes(d, "convolve", FIELDS({"grid", grid(d->stream ? 200 : 1100, 9, 1)}, kernel, count),
                                  4 * steps);
            assert_resumes(d, "convolve", FIELDS({"grid", grid(250, 9, 1)}, kernel, count), 1, steps);
        }
    }
}

static void assert_bodies_resume(const device *on, size_t count, const char *method, int steps, int every, int chances)
{
    assert_always_resumes(on, "nbody",
                          FIELDS({"positions", grid(count, 3, 1)}, {"velocities", grid(count, 3, 2)},
                                 {"masses", scaled(vector(noise(count, 3), count), 1.0 / (double)count, 0)},
                                 {"softening", wm_real(0.1)}, {"dt", wm_real(0.02)}, {"steps", wm_integer(steps)},
                                 {"save_every", wm_integer(every)}, {"method", wm_text(method)}),
                          chances);
}

Test(resume_grids, nbody_between_steps_and_frames)
{
    FOR_EACH_DEVICE (d)
        for (int every = 0; every <= 3; every++)
            assert_bodies_resume(d, 9, "direct", 11, every, 11);
}

Test(resume_grids, nbody_within_a_field)
{
    FOR_EACH_DEVICE (d) {
        assert_bodies_resume(d, d->stream ? 40 : 700, "direct", 0, 0, d->stream ? 1 : 3);
        assert_bodies_resume(d, d->stream ? 40 : 700, "direct", 3, 2, d->stream ? 4 : 12);
        assert_bodies_resume(d, d->stream ? 150 : 700, "barnes_hut", 0, 0, d->stream ? 2 : 8);
        assert_bodies_resume(d, d->stream ? 150 : 700, "barnes_hut", 3, 2, d->stream ? 8 : 32);
    }
}

Test(resume_grids, mandelbrot)
{
    FOR_EACH_DEVICE (d) {
        for (int method = 0; method < 2; method++) {
            const struct wm_entry how = {"method", wm_text(method ? "subdivide" : "exact")};
            assert_always_resumes(d, "mandelbrot",
                                  FIELDS({"columns", wm_integer(d->stream ? 70 : 150)}, {"rows", wm_integer(135)},
                                         {"max_iterations", wm_integer(300)}, how),
                                  4);

            /* In the neck at -0.75 an orbit takes pi over its height to escape, so the one list is broken off. */
            assert_always_resumes(d, "mandelbrot",
                                  FIELDS({"center_re", wm_real(-0.75)}, {"center_im", wm_real(2e-5)},
                                         {"span", wm_real(1e-11)}, {"columns", wm_integer(3)},
                                         {"max_iterations", wm_integer(1000000)}, how),
                                  4);
        }
    }
}
