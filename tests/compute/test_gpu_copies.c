/* An input that is on the GPU already is read from there. To show that, the host's copy here holds other numbers. */
#include "tests/support/solve.h"

#include <string.h>

TestSuite(gpu_copies, .timeout = 300);

/* The stream frees the copy at the end of its next solve. */
static void move_to_gpu(wm_stream *stream, wm_array *array)
{
    wm_error err;
    const size_t bytes = wm_array_bytes(array);
    void *copy = wm_stream_alloc(stream, bytes, 1, &err);
    cr_assert(copy && wm_stream_upload(stream, 1, copy, array->data, wm_flat(bytes), &err) == WM_OK, "%s", err.detail);
    array->on_gpu = copy;
    array->data = zeros(WM_CEIL_DIV(bytes, sizeof(double)));
}

static void assert_reads_the_gpus_copy(const char *problem, const struct wm_entry *fields, const char *name)
{
    FOR_EACH_DEVICE (d) {
        const wm_array *expected = &output(solve(d, problem, fields), name)->array;
        wm_record input = input_of(problem, fields), result;
        for (size_t i = 0; i < input.count; i++) {
            wm_value *value = &input.entries[i].value;
            if (value->kind == WM_ARRAY && d->stream)
                move_to_gpu(d->stream, &value->array);
            else if (value->kind == WM_ARRAY) /* a run on the CPU must not look there */
                value->array.on_gpu = zeros(wm_array_count(&value->array));
        }
        wm_error err;
        wm_run run = {.stream = d->stream, .simd = d->simd, .max_threads = d->threads};
        cr_assert_eq(wm_problem_solve(wm_problem_find(problem), &run, &input, &result, &err), WM_OK, "%s", err.detail);
        const wm_array *got = &output(&result, name)->array;
        cr_assert_eq(memcmp(got->data, expected->data, wm_array_bytes(expected)), 0, "%s: %s", d->name, problem);
        cr_assert_null(got->on_gpu, "the run has freed its memory");
        wm_arena_free(&run.arena);
    }
}

static wm_value grid(size_t rows, size_t columns, uint64_t seed)
{
    return matrix(noise(rows * columns, seed), rows, columns);
}

Test(gpu_copies, are_read_in_place)
{
    const wm_value cells = grid(9, 13, 1);
    assert_reads_the_gpus_copy("convolve", FIELDS({"grid", cells}, {"steps", wm_integer(3)}), "grid");
    assert_reads_the_gpus_copy("resample", FIELDS({"grid", cells}, {"rows", wm_integer(20)}), "grid");
    assert_reads_the_gpus_copy("scan", FIELDS({"values", cells}, {"mode", wm_text("inclusive")}), "values");
    assert_reads_the_gpus_copy("scan", FIELDS({"values", cells}, {"mode", wm_text("reduce")}), "values");
    assert_reads_the_gpus_copy("aggregation-rates", FIELDS({"concentrations", cells}, {"k_plus", wm_real(1)}), "rates");
}

/* These solvers write to their start, and Jacobi's pads a row of odd length. */
Test(gpu_copies, are_copied_on_the_device)
{
    for (size_t columns = 12; columns <= 13; columns++) {
        double *held = zeros(9 * columns);
        held[4 * columns + 5] = 1;
        for (int jacobi = 0; jacobi < 2; jacobi++)
            assert_reads_the_gpus_copy("poisson",
                                       FIELDS({"grid", grid(9, columns, 1)}, {"source", grid(9, columns, 2)},
                                              {"fixed", with_dtype(matrix(held, 9, columns), WM_BOOL)},
                                              {"method", wm_text(jacobi ? "jacobi" : "multigrid")},
                                              {"max_iterations", wm_integer(2)}),
                                       "grid");
    }
}
