/* PNG and TIFF files as grids. The files in tests/fuzz/seeds/images were saved by Pillow and by tifffile, as their
 * names say. Each has pages of 5 by 19 pixels, whose values follow from level_at. */
#include "api/input.h"
#include "api/schema.h"
#include "tests/support/images.h"

#include <criterion/redirect.h>
#include <stdio.h>
#include <string.h>
#include <tiff.h>
#include <zlib.h>

TestSuite(images, .timeout = 120);

#define SAMPLES(...) ((const unsigned[]){__VA_ARGS__})

enum { SEED_HEIGHT = 5, SEED_WIDTH = 19, LARGEST_SEED_BYTES = 4096 };

static unsigned level_at(size_t cell)
{
    const size_t x = cell % SEED_WIDTH, y = cell / SEED_WIDTH % SEED_HEIGHT, z = cell / SEED_WIDTH / SEED_HEIGHT;
    return (11 * z + 7 * y + 3 * x) % 16;
}

static wm_span seed(const char *name)
{
    char path[1024], *bytes = (char *)zeros(LARGEST_SEED_BYTES);
    snprintf(path, sizeof path, "%s/%s", WM_IMAGE_FILES, name);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s", path);
    const size_t size = fread(bytes, 1, LARGEST_SEED_BYTES, file);
    fclose(file);
    return (wm_span){bytes, size};
}

static bool has_note(const wm_reading *reading, const char *words)
{
    for (size_t i = 0; reading->understood && i < reading->understood->note_count; i++)
        if (strstr(reading->understood->set_aside[i], words))
            return true;
    return false;
}

static void assert_values(const wm_reading *reading, size_t count, const unsigned *values)
{
    cr_assert_eq(wm_array_count(&reading->value.array), count);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(wm_array_get(&reading->value.array, i), values[i], "cell %zu is %g, not %u", i,
                     wm_array_get(&reading->value.array, i), values[i]);
}

/* A grey's value is its level times `scale`, plus `offset`. With a scale of 0 the file is in colour. */
static const struct {
    const char *name;
    size_t pages;
    wm_dtype dtype;
    double scale, offset;
    const char *note;
} seeds[] = {
    {"tifffile-big-endian-lzw", 2, WM_INT32, 4000},
    {"tifffile-bigtiff-tiles", 2, WM_UINT8, 1},
    {"tifffile-signed-8", 1, WM_INT32, 1, -8},
    {"tifffile-signed-16", 1, WM_INT32, 1000, -8000},
    {"tifffile-unsigned-32", 1, WM_UINT32, 1 << 28},
    {"tifffile-signed-64", 1, WM_INT64, 1, -8},
    {"tifffile-12-bits", 1, WM_INT32, 250},
    {"tifffile-float-16", 1, WM_FLOAT32, 0.25, -2},
    {"tifffile-float-32", 2, WM_FLOAT32, 0.25, -2},
    {"tifffile-float-64", 1, WM_FLOAT64, 0.25, -2},
    {"tifffile-white-is-zero", 1, WM_UINT8, 1, .note = "shows 0 as white"},
    {"tifffile-imagej-one-page", 2, WM_INT32, 4000},
    {"tifffile-ome", 2, WM_UINT8, 1},
    {"tifffile-thumbnail", 1, WM_UINT8, 1, .note = "1 thumbnail"},
    {"tifffile-planes", 1, WM_INT32},
    {"tifffile-rgb-16", 1, WM_INT32, .note = "lower 8 bits"},
    {"pillow-packbits", 2, WM_UINT8, 1},
    {"pillow-alpha", 1, WM_INT32, .note = "alpha"},
    {"pillow-alpha-png", 1, WM_INT32, .note = "alpha"},
    {"pillow-palette", 1, WM_INT32},
    {"pillow-palette-png", 1, WM_INT32},
};

static void assert_is_seed(const wm_reading *reading, size_t index)
{
    const char *name = seeds[index].name;
    const wm_array *cells = &reading->value.array, page = {.rank = 2, .shape = {SEED_HEIGHT, SEED_WIDTH}},
                   stack = {.rank = 3, .shape = {seeds[index].pages, SEED_HEIGHT, SEED_WIDTH}};
    cr_assert(wm_array_same_shape(cells, seeds[index].pages > 1 ? &stack : &page), "%s", name);
    cr_assert(cells->dtype == seeds[index].dtype && reading->has_colours == (seeds[index].scale == 0), "%s", name);
    cr_assert(seeds[index].note ? has_note(reading, seeds[index].note) : !reading->understood, "%s", name);
    for (size_t i = 0; i < wm_array_count(cells); i++) {
        const unsigned level = level_at(i), colour = 16 * level << 16 | (255 - level) << 8 | (level + 3);
        cr_assert_eq(wm_array_get(cells, i),
                     reading->has_colours ? colour : level * seeds[index].scale + seeds[index].offset, "%s, cell %zu",
                     name, i);
    }
}

Test(images, files_that_other_programs_saved)
{
    for (size_t i = 0; i < WM_COUNT(seeds); i++) {
        const wm_reading reading = read_image(as_labels, seed(seeds[i].name));
        assert_is_seed(&reading, i);
    }
    const wm_reading fax = read_image(as_numbers, seed("pillow-fax"));
    for (size_t i = 0; i < SEED_HEIGHT * SEED_WIDTH; i++)
        cr_assert_eq(wm_array_get(&fax.value.array, i), level_at(i) % 2);
    assert_image_refused(as_labels, seed("pillow-jpeg"), WM_MALFORMED, "JPEG compression, which changes the values");
    assert_image_refused(as_labels, seed("pillow-animated"), WM_INVALID_INPUT, "animated");
    assert_image_refused(as_labels, seed("tifffile-packbits-predictor"), WM_MALFORMED, "with a predictor");
}

/* Fills a sketch with random opaque pixels, and asserts the labels that they give. */
static void check_png(png_sketch sketch)
{
    const bool is_rgb = (sketch.type & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB;
    const size_t count = sketch.height * sketch.width, colours = is_rgb ? 3 : 1;
    const size_t channels = colours + !!(sketch.type & PNG_COLOR_MASK_ALPHA);
    const double *random = noise(count * channels, count);
    unsigned *samples = (unsigned *)zeros(count * channels), *labels = (unsigned *)zeros(count);
    png_color palette[256];
    for (int i = 0; i < 256; i++)
        palette[i] = (png_color){(png_byte)(255 - i), 7, (png_byte)i};
    for (size_t i = 0; i < count * channels; i++) {
        const unsigned most = (1U << sketch.bits) - 1;
        const unsigned sample = samples[i] = i % channels == colours ? most : (unsigned)(random[i] * most + 0.5);
        unsigned *label = &labels[i / channels];
        if (sketch.type == PNG_COLOR_TYPE_PALETTE)
            *label = (255 - sample) << 16 | 7 << 8 | sample;
        else if (i % channels < colours)
            *label = is_rgb ? *label << 8 | sample >> (sketch.bits - 8) : sample;
    }
    sketch.samples = samples;
    sketch.palette = palette;
    const wm_reading reading = read_image(as_labels, png_of(sketch));
    assert_values(&reading, count, labels);
    cr_assert_eq(reading.value.array.shape[0], sketch.height);
    cr_assert_eq(reading.has_colours, !!(sketch.type & PNG_COLOR_MASK_COLOR));
    cr_assert_eq(reading.value.array.dtype, reading.has_colours || sketch.bits == 16 ? WM_INT32 : WM_UINT8);
}

Test(images, every_kind_of_png_at_awkward_sizes)
{
    static const struct {
        int type, fewest_bits, most_bits;
    } kinds[] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 8},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
                 {PNG_COLOR_TYPE_RGB, 8, 16},
                 {PNG_COLOR_TYPE_RGB_ALPHA, 8, 16}};
    static const size_t sides[] = {1, 2, 4, 5, 9, 33};
    for (size_t k = 0; k < WM_COUNT(kinds); k++)
        for (int bits = kinds[k].fewest_bits; bits <= kinds[k].most_bits; bits *= 2)
            for (size_t i = 0; i < 2 * WM_COUNT(sides) * WM_COUNT(sides); i++)
                check_png((png_sketch){sides[i / 2 / WM_COUNT(sides)], sides[i / 2 % WM_COUNT(sides)], kinds[k].type,
                                       bits, .is_interlaced = i % 2});
}

Test(images, a_field_of_numbers_takes_only_greys)
{
    const png_color palette[] = {{200, 200, 200}, {9, 9, 9}, {255, 0, 0}, {0, 0, 0}};
    const wm_span greys = png_of((png_sketch){1, 2, PNG_COLOR_TYPE_PALETTE, 2, false, SAMPLES(1, 0), palette});
    wm_reading reading = read_image(as_numbers, greys);
    assert_values(&reading, 2, SAMPLES(9, 200));
    cr_assert(!reading.has_colours && has_note(&reading, "levels from 0 to 255"));
    reading = read_image(as_labels, greys);
    assert_values(&reading, 2, SAMPLES(0x090909, 0xC8C8C8));

    reading = read_image(as_numbers, png_of((png_sketch){1, 1, PNG_COLOR_TYPE_RGB, 16, false, SAMPLES(777, 777, 777)}));
    assert_values(&reading, 1, SAMPLES(777));
    assert_image_refused(as_numbers,
                         png_of((png_sketch){1, 2, PNG_COLOR_TYPE_PALETTE, 2, false, SAMPLES(1, 2), palette}),
                         WM_INVALID_INPUT, "row 1, column 2 has the colour #ff0000, which is not a number; save the");
    assert_image_refused(as_numbers,
                         png_of((png_sketch){2, 1, PNG_COLOR_TYPE_RGB, 8, false, SAMPLES(5, 5, 5, 5, 5, 6)}),
                         WM_INVALID_INPUT, "row 2, column 1 has the colour #050506");
}

Test(images, a_pixel_that_is_not_opaque_is_refused_with_its_place)
{
    const png_color palette[2] = {{1, 2, 3}};
    const png_byte alphas[] = {255, 254};
    const png_color_16 key = {.red = 1, .green = 2, .blue = 3, .gray = 4};
    const png_sketch sketches[] = {
        {1, 2, PNG_COLOR_TYPE_GRAY_ALPHA, 16, false, SAMPLES(0, 65535, 0, 65534)},
        {1, 2, PNG_COLOR_TYPE_RGB_ALPHA, 8, true, SAMPLES(0, 0, 0, 255, 0, 0, 0, 0)},
        {1, 2, PNG_COLOR_TYPE_PALETTE, 1, false, SAMPLES(0, 1), palette, alphas},
        {1, 2, PNG_COLOR_TYPE_GRAY, 8, false, SAMPLES(3, 4), .transparent = &key},
        {1, 2, PNG_COLOR_TYPE_GRAY, 16, false, SAMPLES(1024, 4), .transparent = &key},
        {1, 2, PNG_COLOR_TYPE_RGB, 8, false, SAMPLES(1, 2, 4, 1, 2, 3), .transparent = &key},
    };
    for (size_t i = 0; i < WM_COUNT(sketches); i++) {
        png_sketch opaque_part = sketches[i];
        opaque_part.width = 1;
        read_image(as_labels, png_of(opaque_part));
        assert_image_refused(as_labels, png_of(sketches[i]), WM_INVALID_INPUT, "row 1, column 2 is not opaque");
    }
    const tiff_sketch opaque = {1, 1, BYTES("\7\xFF"),
                                .tags = {{TIFFTAG_SAMPLESPERPIXEL, 2}, {TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_UNASSALPHA}}};
    tiff_sketch faint = opaque;
    faint.data = BYTES("\7\xFE");
    assert_image_refused(as_labels, TIFF_OF(opaque, faint), WM_INVALID_INPUT, "plane 2, row 1, column 1 is not opaque");
}

Test(images, labels_that_would_merge_are_refused)
{
    uint16_t table[3 * 256] = {[1] = 0xFF00, [2] = 0xFF00, [256 + 3] = 0x8000};
    tiff_sketch page = {
        1, 3, BYTES("\0\1\3"), "ImageJ=1.54f\n",
        .tags = {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE}, {TIFFTAG_COLORMAP, WM_COUNT(table), table}}};
    const wm_reading reading = read_image(as_labels, TIFF_OF(page));
    assert_values(&reading, 3, SAMPLES(0, 0xFF0000, 0x008000));
    cr_assert(has_note(&reading, "lookup table"));
    assert_image_refused(as_numbers, TIFF_OF(page), WM_INVALID_INPUT, "column 2 may mean its level or its colour");
    page.data = BYTES("\0\1\2");
    assert_image_refused(as_labels, TIFF_OF(page), WM_INVALID_INPUT, "the levels 1 and 2 one colour, #ff0000");
    assert_image_refused(as_labels,
                         png_of((png_sketch){1, 2, PNG_COLOR_TYPE_RGB, 16, false, SAMPLES(1, 1, 1, 2, 2, 2)}),
                         WM_INVALID_INPUT, "all #000000 in their upper 8 bits");
}

Test(images, a_stack_is_read_whole_or_refused)
{
    const tiff_sketch page = {1, 2, BYTES("\1\2")};
    wm_reading reading =
        read_image(as_labels, TIFF_OF({1, 2, BYTES("\1\2\3\4\5\6"), "ImageJ=1.54f\nimages=3\nslices=3\n",
                                       .tags = {{TIFFTAG_STRIPBYTECOUNTS, 2}}}));
    assert_values(&reading, 6, SAMPLES(1, 2, 3, 4, 5, 6));
    reading = read_image(as_labels, TIFF_OF({1, 2, BYTES("\3\4"), "{\"shape\": [1, 2]}"}, page));
    assert_values(&reading, 4, SAMPLES(3, 4, 1, 2));

    static const char *const descriptions[][2] = {
        {"ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n", "hyperstack with 2 channels"},
        {"ImageJ=1.54f\nimages=4\nframes=4\n", "hyperstack with 4 frames"},
        {"ImageJ=1.54f\nimages=2\n", "4 pages that describes a stack of 2"},
        {"<OME><Pixels PhysicalSizeZ=\"9\" SizeC=\"1\" SizeT=\"2\" SizeZ=\"2\"/></OME>", "hyperstack with 2 frames"},
        {"{\"shape\": [2, 2, 1, 2]}", "array with 4 axes"},
    };
    for (size_t i = 0; i < WM_COUNT(descriptions); i++)
        assert_image_refused(as_labels, TIFF_OF({1, 2, page.data, descriptions[i][0]}, page, page, page),
                             WM_INVALID_INPUT, descriptions[i][1]);
    assert_image_refused(as_labels, TIFF_OF({1, 2, BYTES("\1\2\3\4\5"), "ImageJ=1.54f\nimages=3\n"}), WM_MALFORMED,
                         "has 3 slices, and it has pages for 1");
    assert_image_refused(as_labels, TIFF_OF(page, {2, 1, page.data}), WM_INVALID_INPUT,
                         "page 2 is 2 by 1 pixels, but the first is 1 by 2");
    assert_image_refused(as_labels, TIFF_OF(page, {1, 2, page.data, .tags = {{TIFFTAG_BITSPERSAMPLE, 4}}}),
                         WM_INVALID_INPUT, "page 2 has another type of pixel");
    assert_image_refused(as_flat_numbers, TIFF_OF(page, page), WM_INVALID_INPUT, "stack of 2 pages, but must be 2-D");
}

Test(images, what_is_not_read_is_refused_by_name)
{
    static const struct {
        tiff_tag tag;
        wm_status status;
        const char *words;
    } cases[] = {
        {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}, WM_INVALID_INPUT, "CMYK"},
        {{TIFFTAG_SAMPLESPERPIXEL, 2}, WM_INVALID_INPUT, "2 channels"},
        {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_COMPLEXINT}, WM_INVALID_INPUT, "complex"},
        {{TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP}, WM_INVALID_INPUT, "8-bit floats"},
        {{TIFFTAG_BITSPERSAMPLE, 24}, WM_INVALID_INPUT, "24-bit whole numbers"},
        {{TIFFTAG_ORIENTATION, ORIENTATION_BOTLEFT}, WM_INVALID_INPUT, "Orientation 4"},
        {{TIFFTAG_IMAGEDEPTH, 2}, WM_INVALID_INPUT, "a volume in one page"},
        {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}, WM_INVALID_INPUT, "all marked as thumbnails"},
        {{TIFFTAG_BITSPERSAMPLE, 64}, WM_INVALID_INPUT, "2^63 or more"},
        {{TIFFTAG_COMPRESSION, COMPRESSION_LZMA}, WM_MALFORMED, "LZMA"},
        {{TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE}, WM_MALFORMED, "damaged at page 1"},
        {{TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL}, WM_MALFORMED, "with a predictor"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_image_refused(as_labels, TIFF_OF({1, 1, BYTES("1234567\xFF"), .tags = {cases[i].tag}}), cases[i].status,
                             cases[i].words);
    read_image(as_labels, TIFF_OF({1, 1, BYTES("1"), .tags = {{TIFFTAG_PREDICTOR, PREDICTOR_NONE}}}));

    assert_image_refused(as_labels, BYTES("\xFF\xD8\xFF\xE0\0\x10JFIF\0"), WM_MALFORMED,
                         "a JPEG picture (whose compression changes the values of pixels)");
    assert_image_refused(as_labels, BYTES("BM:\0\0\0\0\0"), WM_MALFORMED, "the original image as PNG or TIFF");
    assert_image_refused(as_labels, BYTES("\x89PNG\x1AIHDR"), WM_MALFORMED, "--data-binary");
    const wm_reading table = read_image(as_numbers, BYTES("BMI,age\n1,2\n3,4\n"));
    assert_values(&table, 4, SAMPLES(1, 2, 3, 4));

    const wm_field matrix[] = {{"image", .kind = WM_ARRAY, .flags = WM_MAIN | WM_MATRIX, .ranks = WM_RANK(2)}, {0}};
    assert_image_refused(matrix, seed("pillow-alpha-png"), WM_MALFORMED, "is a PNG picture");
    assert_image_refused(matrix, seed("tifffile-big-endian-lzw"), WM_MALFORMED, "is a TIFF picture");
}

/* Some files end in padding, and those alone may be read without it. */
Test(images, a_file_that_is_cut_off_or_damaged_is_never_misread_and_nothing_is_printed, .init = cr_redirect_stderr)
{
    for (size_t i = 0; i < WM_COUNT(seeds); i++) {
        const wm_span file = seed(seeds[i].name);
        wm_reading reading;
        wm_error err;
        for (size_t size = 4; size < file.size; size++) {
            wm_arena arena = {0};
            const wm_input_body body = {{file.data, size}, .most_bytes = 1 << 20};
            if (try_read_image(as_labels, body, &arena, &reading, &err) == WM_OK)
                assert_is_seed(&reading, i);
            else
                cr_assert(err.status == WM_MALFORMED && strstr(err.detail, "cut off"), "%s at %zu: %s", seeds[i].name,
                          size, err.detail);
            wm_arena_free(&arena);
        }
        for (char *byte = (char *)file.data + 4; byte < file.data + file.size; byte++) {
            wm_arena arena = {0};
            *byte ^= 0x41;
            const wm_status status =
                try_read_image(as_labels, (wm_input_body){file, .most_bytes = 1 << 20}, &arena, &reading, &err);
            cr_assert(status != WM_UNAVAILABLE && (status == WM_OK || status == err.status));
            if (status == WM_OK && strstr(seeds[i].name, "png")) /* which has checksums */
                assert_is_seed(&reading, i);
            *byte ^= 0x41;
            wm_arena_free(&arena);
        }
    }
    fflush(stderr);
    cr_assert_stderr_eq_str("");
}

Test(images, each_allocation_may_fail)
{
    for (size_t i = 0; i < WM_COUNT(seeds); i++) {
        const wm_input_body body = {seed(seeds[i].name), .most_bytes = 1 << 20};
        call_counter all = {0};
        wm_error err;
        cr_assert_eq(read_image_metered(body, &all, &err), WM_OK);
        cr_assert_geq(all.calls, 3);
        for (size_t n = 1; n <= all.calls; n++)
            cr_assert(read_image_metered(body, &(call_counter){.failing_call = n}, &err) == WM_UNAVAILABLE &&
                          err.status == WM_UNAVAILABLE,
                      "%s, allocation %zu", seeds[i].name, n);
    }
}

Test(images, an_image_may_be_gzipped_a_part_of_a_form_or_stored)
{
    const wm_span file = png_of((png_sketch){1, 2, PNG_COLOR_TYPE_RGB, 8, false, SAMPLES(1, 2, 3, 4, 5, 6)});
    wm_reading readings[3] = {read_image(as_labels, deflated(file, MAX_WBITS + 16))};
    wm_error err;

    wm_buffer form = {0};
    wm_buffer_text(&form, "--B\r\nContent-Disposition: form-data; name=image\r\n\r\n");
    wm_buffer_append(&form, file.data, file.size);
    wm_buffer_text(&form, "\r\n--B--\r\n");
    const wm_input_body body = {{form.data, form.size}, "multipart/form-data; boundary=B", .most_bytes = 100};
    cr_assert_eq(try_read_image(as_labels, body, test_arena(), &readings[1], &err), WM_OK);
    wm_buffer_free(&form);

    wm_input_request request;
    const wm_problem problem = {.inputs = as_labels};
    const wm_span href = BYTES("/v1/data/0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef");
    cr_assert_eq(
        wm_input_read(&request, &problem, (wm_query){0}, (wm_input_body){href, .most_bytes = 100}, test_arena(), &err),
        WM_OK, "%s", err.detail);
    cr_assert_eq(wm_input_read_file(&request, request.references, file, true, &err), WM_OK);
    readings[2] = *wm_readings_find(&request.readings, "image");

    for (size_t i = 0; i < WM_COUNT(readings); i++) {
        assert_values(&readings[i], 2, SAMPLES(0x010203, 0x040506));
        cr_assert(readings[i].has_colours);
    }
}

Test(images, the_grids_of_real_problems_take_images_and_say_so)
{
    const wm_span file = png_of((png_sketch){3, 3, PNG_COLOR_TYPE_GRAY, 4, false, SAMPLES(0, 1, 2, 3, 4, 5, 6, 7, 8)});
    const char *const names[] = {"poisson", "sandpile", "tsp"};
    for (size_t i = 0; i < WM_COUNT(names); i++) {
        const wm_problem *problem = wm_problem_find(names[i]);
        const bool has_grid = wm_fields_find(problem->inputs, "grid");
        wm_record input;
        wm_buffer document = {0};
        wm_document_problem(&document, problem);
        cr_assert_eq(memmem(document.data, document.size, "image/tiff", 10) != NULL, has_grid);
        wm_buffer_free(&document);
        cr_assert_eq(wm_decode_input(problem, (wm_query){0}, (wm_input_body){file, .most_bytes = 100}, &input,
                                     &(wm_cost){0}, test_arena(), &(wm_error){0}),
                     has_grid ? WM_OK : WM_MALFORMED);
        for (size_t cell = 0; has_grid && cell < 9; cell++)
            cr_assert_eq(wm_array_get(&wm_record_find(&input, "grid")->array, cell), (double)cell);
    }
}
