/* Images that would take too much memory or time are refused early, and long reads can be interrupted. */
#include "tests/support/images.h"

#include <string.h>
#include <tiff.h>
#include <zlib.h>

TestSuite(image_limits, .timeout = 120);

static bool count_poll(void *context)
{
    call_counter *c = context;
    return ++c->calls == c->failing_call;
}

static wm_span blank_png(size_t side)
{
    return png_of(
        (png_sketch){side, side, PNG_COLOR_TYPE_GRAY, 1, false, (const unsigned *)zeros(side * side / 2 + 1)});
}

static wm_span many_pages(size_t count)
{
    tiff_sketch *pages = wm_arena_alloc(test_arena(), count, sizeof *pages, &(wm_error){0});
    for (size_t i = 0; i < count; i++)
        pages[i] = (tiff_sketch){1, 1, BYTES("\1")};
    return tiff_of(pages, count);
}

Test(image_limits, an_image_past_the_limits_is_refused_before_it_is_unpacked)
{
    const tiff_tag deflate = {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE};
    const tiff_sketch page = {600, 1000, BYTES("x"), .tags = {deflate}};
    const wm_span huge_tile =
        TIFF_OF({1, 1, BYTES("x"), .tags = {deflate, {TIFFTAG_TILEWIDTH, 1 << 15}, {TIFFTAG_TILELENGTH, 1 << 15}}});
    const struct {
        wm_span file;
        size_t most_bytes;
        wm_status status;
        const char *words;
    } cases[] = {
        {blank_png(1000), 999999, WM_TOO_LARGE, "image: is an image of 1000 by 1000 pixels, which unpacks to 1000000"},
        {TIFF_OF(page, page), 1 << 20, WM_TOO_LARGE, "1200000 bytes; a request's files may unpack to 1048576"},
        {huge_tile, 1 << 20, WM_TOO_LARGE, "1073741824 bytes"},
        {huge_tile, SIZE_MAX / 2, WM_EXCEEDS_LIMIT, "tiles of 1073741824 bytes"},
        {TIFF_OF({1, 1000001, BYTES("x"), .tags = {deflate}}), SIZE_MAX / 2, WM_EXCEEDS_LIMIT, "a side may have"},
        {many_pages(65536), SIZE_MAX / 2, WM_EXCEEDS_LIMIT, "more than 65535 pages"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_input_body body = {cases[i].file, .most_bytes = cases[i].most_bytes};
        call_counter taken = {0};
        wm_error err;
        cr_assert_eq(read_image_metered(body, &taken, &err), cases[i].status, "case %zu", i);
        cr_assert(strstr(err.detail, cases[i].words), "%s", err.detail);
        cr_assert_lt(taken.bytes, 64 << 10, "case %zu", i);
        cr_assert(wm_decode_may_inflate(body));
    }
    cr_assert_eq(
        read_image_metered((wm_input_body){cases[0].file, .most_bytes = 1000000}, &(call_counter){0}, &(wm_error){0}),
        WM_OK);
}

Test(image_limits, directories_that_loop_or_multiply_the_file_are_refused)
{
    enum { FIRST_DIRECTORY = 8, LINK = FIRST_DIRECTORY + 2 + 6 * 12, TAGS = 1000, SHARED_BYTES = 1 << 16 };
    const wm_span looping = many_pages(1);
    ((char *)looping.data)[LINK] = FIRST_DIRECTORY;
    assert_image_refused(as_labels, looping, WM_MALFORMED, "damaged at page 2");

    /* The page gets more tags, of no known meaning, whose data are all the same bytes. */
    char *file = memcpy(zeros(SHARED_BYTES), looping.data, LINK);
    memcpy(file + FIRST_DIRECTORY, &(uint16_t){6 + TAGS}, 2);
    for (size_t i = 0; i < TAGS; i++)
        memcpy(file + LINK + 12 * i, (uint32_t[]){(uint32_t)(60000 + i) | TIFF_BYTE << 16, SHARED_BYTES, 0}, 12);
    assert_image_refused(as_labels, (wm_span){file, SHARED_BYTES}, WM_MALFORMED, "the same bytes again and again");
}

/* One strip of over 4 MiB, which has a row more than the page needs. */
Test(image_limits, long_work_stops_when_it_is_interrupted)
{
    enum { SIDE = 2100 };
    char *levels = (char *)zeros(SIDE * (SIDE + 1) / 8 + 1);
    for (size_t i = 0; i < SIDE * (SIDE + 1); i++)
        levels[i] = (char)(i / 1000 % 100);
    const wm_span strip = deflated((wm_span){levels, SIDE * (SIDE + 1)}, MAX_WBITS);
    const wm_span files[] = {
        TIFF_OF({SIDE, SIDE, strip, .tags = {{TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE}}}),
        TIFF_OF({SIDE / 2, SIDE, strip, .tags = {{TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE}}}), blank_png(1000),
        many_pages(1000)};
    for (size_t i = 0; i < 2; i++) {
        const wm_array cells = read_image(as_labels, files[i]).value.array;
        cr_assert_arr_eq(cells.data, levels, wm_array_bytes(&cells));
    }
    for (size_t i = 0; i < WM_COUNT(files); i++) {
        call_counter polls = {0};
        wm_error err;
        wm_input_body body = {files[i], .most_bytes = 1 << 24, .interrupt = {count_poll, &polls}};
        cr_assert_eq(read_image_metered(body, &(call_counter){0}, &err), WM_OK);
        const size_t calls = polls.calls;
        cr_assert_geq(calls, i == 1 ? 1 : 20, "file %zu", i);
        for (size_t call = 1; call <= calls; call += 1 + calls / 8) {
            polls = (call_counter){.failing_call = call};
            cr_assert_eq(read_image_metered(body, &(call_counter){0}, &err), WM_CANCELLED);
            cr_assert_eq(polls.calls, call);
        }
    }
}
