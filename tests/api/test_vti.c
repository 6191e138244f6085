/* The bytes of VTK's image files. VTK's own reader takes these layouts. */
#include "api/formats/vti.h"
#include "tests/support/solve.h"

#include <string.h>

TestSuite(vti, .timeout = 60);

static const char TAIL[] = "\n  </AppendedData>\n</VTKFile>\n";
static double counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

static wm_value grid(wm_dtype dtype, int rank, size_t a, size_t b, size_t c, size_t d)
{
    return wm_array_value((wm_array){dtype, rank, {a, b, c, d}, counting});
}

static wm_status describe(const struct wm_entry *entries, wm_vti_file *file, wm_error *err)
{
    wm_record result = {0, (struct wm_entry *)entries};
    while (entries[result.count].name)
        result.count++;
    return wm_vti_describe(&result, entries, file, test_arena(), err);
}

/* The file of the first entry, which must be the same in pieces of any size. A zero byte follows it. */
static wm_span file_of(const struct wm_entry *entries)
{
    wm_vti_file file;
    wm_error err;
    cr_assert_eq(describe(entries, &file, &err), WM_OK, "%s", err.detail);
    const size_t size = wm_vti_bytes(&file);
    char *whole = (char *)zeros(size), *pieces = (char *)zeros(size);
    cr_assert_eq(wm_vti_read(&file, 0, whole, size + 5), size);
    cr_assert_eq(wm_vti_read(&file, size, whole, 1), 0);
    for (size_t room = 1; room < 30; room++) {
        memset(pieces, 0xFF, size);
        for (size_t at = 0; at < size; at += room)
            cr_assert_eq(wm_vti_read(&file, at, pieces + at, room), WM_MIN(room, size - at));
        cr_assert_arr_eq(pieces, whole, size, "in pieces of %zu", room);
    }
    return (wm_span){whole, size};
}

static void assert_says(wm_span file, const char *words)
{
    cr_assert_not_null(strstr(file.data, words), "%s lacks %s", file.data, words);
}

/* `bytes` are those of all the blocks together. */
static void assert_blocks(wm_span file, size_t blocks, const void *expected, size_t bytes)
{
    const char *at = strstr(file.data, "\"raw\">\n_") + strlen("\"raw\">\n_");
    const uint64_t size = bytes / blocks;
    for (size_t block = 0; block < blocks; block++, at += 8 + size) {
        cr_assert_arr_eq(at, &size, 8);
        cr_assert_arr_eq(at + 8, (const char *)expected + block * size, size);
    }
    cr_assert_str_eq(at, TAIL);
    cr_assert_eq(at + strlen(TAIL), file.data + file.size);
}

Test(vti, a_volume_has_x_first_in_its_extent_and_its_spacing)
{
    const wm_span file = file_of(FIELDS({"field", grid(WM_FLOAT64, 3, 2, 1, 6, 0)},
                                        {"spacing", vector((const double[]){0.5, 1e-7, 1.0 / 3}, 3)}));
    assert_says(file,
                "<?xml version=\"1.0\"?>\n"
                "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
                "  <ImageData WholeExtent=\"0 6 0 1 0 2\" Origin=\"0 0 0\" "
                "Spacing=\"0.3333333333333333 1e-07 0.5\">\n"
                "    <Piece Extent=\"0 6 0 1 0 2\">\n"
                "      <CellData Scalars=\"field\">\n"
                "        <DataArray Name=\"field\" type=\"Float64\" NumberOfComponents=\"1\" "
                "format=\"appended\" offset=\"0\"/>\n"
                "      </CellData>\n    </Piece>\n  </ImageData>\n  <AppendedData encoding=\"raw\">\n_");
    assert_blocks(file, 1, counting, sizeof counting);
}

Test(vti, a_flat_grid_keeps_its_dtype_and_has_a_spacing_of_1_by_default)
{
    static const struct {
        wm_dtype dtype;
        const char *type;
        size_t size;
    } cases[] = {{WM_FLOAT32, "\"Float32\"", 4}, {WM_INT64, "\"Int64\"", 8}, {WM_INT32, "\"Int32\"", 4},
                 {WM_UINT32, "\"UInt32\"", 4},   {WM_UINT8, "\"UInt8\"", 1}, {WM_BOOL, "\"UInt8\"", 1}};
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_span file = file_of(FIELDS({"grid", grid(cases[i].dtype, 2, 3, 4, 0, 0)}));
        assert_says(file, "WholeExtent=\"0 4 0 3 0 0\" Origin=\"0 0 0\" Spacing=\"1 1 1\"");
        assert_says(file, cases[i].type);
        assert_blocks(file, 1, counting, 12 * cases[i].size);
    }
}

Test(vti, components_become_vectors_with_x_first)
{
    const wm_span flat = file_of(FIELDS({"flux", grid(WM_FLOAT64, 3, 2, 1, 3, 0)}, {"spacing", vector(counting, 2)}));
    assert_says(flat, "WholeExtent=\"0 3 0 1 0 0\" Origin=\"0 0 0\" Spacing=\"2 1 1\"");
    assert_says(flat, "Vectors=\"flux\"");
    assert_says(flat, "NumberOfComponents=\"3\"");
    assert_blocks(flat, 1, (const double[]){4, 1, 0, 5, 2, 0, 6, 3, 0}, 9 * sizeof(double));

    const wm_span solid = file_of(FIELDS({"flux", grid(WM_FLOAT64, 4, 3, 2, 1, 2)}, {"spacing", vector(counting, 3)}));
    assert_says(solid, "WholeExtent=\"0 2 0 1 0 2\"");
    assert_blocks(solid, 1, (const double[]){9, 5, 1, 10, 6, 2, 11, 7, 3, 12, 8, 4}, sizeof counting);
}

/* With two times in 2-D, it has the shape of a flux. */
Test(vti, a_history_has_an_array_for_each_time)
{
    const wm_span file = file_of(FIELDS({"history", grid(WM_FLOAT64, 3, 2, 2, 3, 0)}, {"spacing", vector(counting, 2)},
                                        {"times", vector((const double[]){0, 0.35}, 2)}));
    assert_says(file, "WholeExtent=\"0 3 0 2 0 0\"");
    assert_says(file, "Scalars=\"history_1 (time 0.35)\"");
    assert_says(file,
                "\"history_0 (time 0)\" type=\"Float64\" NumberOfComponents=\"1\" format=\"appended\" offset=\"0\"");
    assert_says(file, "(time 0.35)\" type=\"Float64\" NumberOfComponents=\"1\" format=\"appended\" offset=\"56\"");
    assert_blocks(file, 2, counting, sizeof counting);

    const wm_span longer = file_of(FIELDS({"history", grid(WM_FLOAT64, 4, 12, 1, 1, 1)},
                                          {"spacing", vector(counting, 3)}, {"times", vector(counting, 12)}));
    assert_says(longer, "Name=\"history_07 (time 8)\"");
    assert_blocks(longer, 12, counting, sizeof counting);
}

Test(vti, frames_have_an_array_each_and_one_spacing_serves_every_axis)
{
    const wm_span file = file_of(FIELDS({"frames.u", grid(WM_FLOAT64, 3, 2, 2, 3, 0)}, {"spacing", wm_real(0.25)}));
    assert_says(file, "WholeExtent=\"0 3 0 2 0 0\" Origin=\"0 0 0\" Spacing=\"0.25 0.25 0.25\"");
    assert_says(file, "Scalars=\"frames.u_1\"");
    assert_blocks(file, 2, counting, sizeof counting);
}

Test(vti, a_name_stays_text)
{
    assert_says(file_of(FIELDS({"a\"<b>&", grid(WM_FLOAT64, 2, 1, 1, 0, 0)})), "Name=\"a&#34;&#60;b&#62;&#38;\"");
}

Test(vti, what_is_no_grid_is_refused)
{
    const struct wm_entry *const cases[] = {
        FIELDS({"list", grid(WM_FLOAT64, 1, 12, 0, 0, 0)}),
        FIELDS({"frames.u", grid(WM_FLOAT64, 2, 3, 4, 0, 0)}),
        FIELDS({"empty", grid(WM_FLOAT64, 2, 0, 3, 0, 0)}),
        FIELDS({"four", grid(WM_FLOAT64, 4, 3, 2, 1, 2)}),
        FIELDS({"stack", grid(WM_FLOAT64, 3, 3, 2, 2, 0)}, {"spacing", vector(counting, 2)}),
        FIELDS({"history", grid(WM_FLOAT64, 3, 2, 2, 3, 0)}, {"spacing", vector(counting, 2)}),
        FIELDS({"flat", grid(WM_FLOAT64, 2, 3, 4, 0, 0)}, {"spacing", vector(counting, 3)}),
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        wm_error err;
        cr_assert_eq(describe(cases[i], &(wm_vti_file){0}, &err), WM_NOT_FOUND, "%s", cases[i]->name);
        cr_assert(strstr(err.detail, cases[i]->name) && strstr(err.detail, "2-D or 3-D"), "%s", err.detail);
    }
}
