/* The files that a real conduction job takes and gives. */
#include "tests/support/images.h"
#include "tests/support/server.h"

#include <string.h>

static void start(void)
{
    server_start(WORDS("--device=cpu"));
}

TestSuite(part_files, .init = start, .fini = server_finish, .timeout = 120);

static wm_span result_file(reply job_reply, const char *name, const char *type)
{
    const reply r = get(text("/v1/jobs/%s/result/%s", string(job_reply, "id"), name));
    assert_status(r, 200);
    cr_assert_str_eq(header(r, "Content-Type"), type);
    return r.body;
}

/* The cell at `index` of the file's first array, after checking that its header has these words. */
static double vti_cell(wm_span file, const char *expected, size_t index)
{
    cr_assert_not_null(strstr(file.data, expected), "%s lacks %s", file.data, expected);
    double cell;
    memcpy(&cell, strstr(file.data, "\n_") + 2 + sizeof(uint64_t) + index * sizeof cell, sizeof cell);
    return cell;
}

/* How many pixels of a picture are not grey. */
static size_t coloured_pixels(wm_span file)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_memory(&image, file.data, file.size));
    image.format = PNG_FORMAT_RGB;
    png_byte *pixels = (png_byte *)zeros(PNG_IMAGE_SIZE(image) / sizeof(double) + 1);
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    size_t count = 0;
    for (const png_byte *pixel = pixels; pixel < pixels + PNG_IMAGE_SIZE(image); pixel += 3)
        count += pixel[0] != pixel[1] || pixel[1] != pixel[2];
    return count;
}

/* It has long settled. Resistances of 1, 1 and 1/2 along x carry 10 / 2.5 through each unit of area. */
Test(part_files, a_volume_comes_as_vti_files_and_as_pictures)
{
    const reply r =
        post("/v1/run/conduction?wait=60&flux=true",
             "{\"conductivity\": [[[2, 2, 4], [2, 2, 4]], [[2, 2, 4], [2, 2, 4]]], \"spacing\": [0.25, 0.5, 2], "
             "\"capacity\": 1,"
             " \"sides\": [{\"side\": \"left\", \"held\": 10}, {\"side\": \"right\", \"held\": 0}], \"initial\": 3,"
             " \"times\": [0, 1000]}");
    assert_status(r, 200);
    const wm_span field = result_file(r, "field.vti", "application/x-vti");
    const wm_span flux = result_file(r, "flux.vti", "application/x-vti");
    const wm_span history = result_file(r, "history.vti", "application/x-vti");
    for (size_t cell = 0; cell < 12; cell++) {
        cr_assert_float_eq(vti_cell(field, "\"0 3 0 2 0 2\" Origin=\"0 0 0\" Spacing=\"2 0.5 0.25\"", cell),
                           ((const double[]){8, 4, 1})[cell % 3], 0.01);
        for (size_t axis = 0; axis < 3; axis++)
            cr_assert_float_eq(vti_cell(flux, "Vectors=\"flux\"", 3 * cell + axis), axis == 0 ? 4 : 0, 0.01);
        cr_assert_eq(vti_cell(history, "history_0 (time 0)", cell), 3);
        cr_assert_eq(vti_cell(history, "history_1 (time 1000)", 13 + cell), vti_cell(field, "Scalars=\"field\"", cell));
    }
    for (words name = WORDS("field.png", "flux.png"); *name; name++)
        cr_assert_gt(coloured_pixels(result_file(r, *name, "image/png")), 10000, "%s", *name);
}

/* Four columns of red and four of blue. The fourth is blended, and is nearer to red. */
Test(part_files, a_drawing_with_a_smoothed_outline_is_solved_with_a_warning)
{
    unsigned samples[5 * 8 * 3] = {0};
    for (size_t pixel = 0; pixel < 5 * 8; pixel++) {
        samples[3 * pixel] = pixel % 8 < 3 ? 255 : pixel % 8 == 3 ? 170 : 0;
        samples[3 * pixel + 2] = 255 - samples[3 * pixel];
    }
    const wm_span drawing = png_of((png_sketch){5, 8, PNG_COLOR_TYPE_RGB, 8, .samples = samples});
    wm_buffer form = {0};
    wm_buffer_text(&form, "--cut\r\nContent-Disposition: form-data; name=\"materials\"\r\n\r\n"
                          "label,conductivity\n#ff0000,1\n#0000ff,3\n\r\n"
                          "--cut\r\nContent-Disposition: form-data; name=\"image\"\r\n\r\n");
    wm_buffer_append(&form, drawing.data, drawing.size);
    wm_buffer_text(&form, "\r\n--cut--\r\n");
    const reply r = request_bytes("POST", "/v1/run/conduction?wait=60&effective=x", (wm_span){form.data, form.size},
                                  WORDS("Content-Type: multipart/form-data; boundary=cut"));
    wm_buffer_free(&form);
    assert_status(r, 200);
    cr_assert_float_eq(number(r, "result.effective.conductivity.0"), 1.5, 1e-5);
    cr_assert_str_eq(string(r, "result.regions.label.0"), "#ff0000");
    cr_assert_str_eq(string(r, "warnings.0.code"), "smoothed_edges");
    cr_assert_not_null(strstr(string(r, "warnings.0.detail"), "5 cells"));
    cr_assert_gt(coloured_pixels(result_file(r, "field.png", "image/png")), 10000);
}
