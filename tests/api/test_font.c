/* Text in pictures. These hold for any font that has Greek, Hebrew and Arabic, as DejaVu Sans does. */
#include "api/picture/font.h"
#include "tests/support/pixels.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(font, .timeout = 120);

enum { WIDTH = 300, HEIGHT = 80, SIZE = 20 };
static const wm_colour BLACK = {0};

static wm_canvas written(const char *text, wm_arena *arena)
{
    wm_canvas canvas;
    if (wm_canvas_open(&canvas, WIDTH, HEIGHT, arena, &(wm_error){0}) != WM_OK)
        abort();
    wm_font_draw(&canvas, (wm_canvas_point){10, HEIGHT / 2.0}, text, (wm_font_style){SIZE});
    wm_canvas_paint(&canvas, BLACK);
    return canvas;
}

static bool look_alike(const char *a, const char *b)
{
    return memcmp(written(a, test_arena()).pixels, written(b, test_arena()).pixels,
                  sizeof(wm_pixel) * WIDTH * HEIGHT) == 0;
}

Test(font, text_lies_where_it_was_measured_to)
{
    const wm_canvas canvas = written("HELENE", test_arena());
    const wm_canvas_box ink = find(&canvas, BLACK, (wm_canvas_box){0, 0, WIDTH, HEIGHT});
    cr_expect_float_eq(ink.left, 10, 4);
    cr_expect_float_eq(ink.right, 10 + wm_font_width("HELENE", SIZE), 4);
    cr_expect_float_eq(ink.top + ink.bottom, HEIGHT, 3);
}

Test(font, scripts_are_shaped_and_run_in_their_own_direction)
{
    cr_expect(!look_alike("α", "β") && !look_alike("é", "e"));
    /* U+202D forces what follows to run from left to right, and U+200C keeps two letters from joining. */
    cr_expect(look_alike("\u05D0\u05D1", "\xE2\x80\xAD\u05D1\u05D0\xE2\x80\xAC"));
    cr_expect_lt(wm_font_width("\u0628\u0628\u0628", SIZE), wm_font_width("\u0628\u200C\u0628\u200C\u0628", SIZE));
}

Test(font, a_name_is_one_line_of_plain_text)
{
    cr_expect_gt(wm_font_width("<b>x</b>", SIZE), 4 * wm_font_width("x", SIZE));
    cr_expect_gt(wm_font_width("&amp;", SIZE), 2 * wm_font_width("&", SIZE));
    cr_expect(look_alike("a\nb\tc", "a b c"));
    cr_expect(look_alike("cut \xCE", "cut \uFFFD"));
}

Test(font, a_long_name_loses_its_middle_between_characters)
{
    cr_expect_str_eq(wm_font_shorten("5 µM", 100, 12).text, "5 µM");
    cr_expect_str_eq(wm_font_shorten("1234567890123456789012µ and then µ1234567890123456789012", INFINITY, 12).text,
                     "1234567890123456789012µ…µ1234567890123456789012");
    cr_expect_str_eq(wm_font_shorten("0000000000001", wm_font_width("000…001", 12), 12).text, "000…001");
    cr_expect_str_eq(wm_font_shorten("00e\u0301000000e\u030101", wm_font_width("00e…01", 12), 12).text, "00…01");
}

static void *write_greek(void *arena)
{
    return written("Θεσσαλονίκη", arena).pixels;
}

Test(font, threads_write_the_same_text_alike)
{
    pthread_t threads[8];
    wm_arena arenas[WM_COUNT(threads)] = {0};
    for (size_t i = 0; i < WM_COUNT(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, write_greek, &arenas[i]), 0);
    const void *alone = write_greek(test_arena());
    for (size_t i = 0; i < WM_COUNT(threads); i++) {
        void *pixels;
        pthread_join(threads[i], &pixels);
        cr_expect_arr_eq(pixels, alone, sizeof(wm_pixel) * WIDTH * HEIGHT);
        wm_arena_free(&arenas[i]);
    }
}

Test(font, a_picture_is_refused_where_no_font_is_installed)
{
    char settings[] = "/tmp/warpmill-fonts-XXXXXX";
    const int file = mkstemp(settings);
    cr_assert_gt(dprintf(file, "<fontconfig></fontconfig>"), 0);
    close(file);
    setenv("FONTCONFIG_FILE", settings, 1);
    const wm_picture picture = {WM_PICTURE_LINES, "title", {WM_FLOAT64, 2, {1, 2}, zeros(2)}};
    wm_error err;
    const wm_status status = wm_picture_draw(&picture, &(wm_canvas){0}, NULL, test_arena(), &err);
    unlink(settings);
    cr_assert_eq(status, WM_INTERNAL);
    cr_expect(strstr(err.detail, "fonts-dejavu-core"), "%s", err.detail);
}
