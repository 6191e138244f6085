#include "api/formats/png.h"

#include "api/formats/apng.h"
#include "api/picture/draw.h"

#include <assert.h>
#include <png.h>

typedef struct {
    size_t width, height;
    const uint8_t *pixels; /* each a wm_pixel, or with a palette an index into it */
    wm_picture_palette palette;
} image;

typedef struct {
    wm_buffer *out;
    wm_poller *poller;
} sink;

static void write_bytes(png_structp png, png_bytep bytes, size_t size)
{
    const sink *to = png_get_io_ptr(png);
    wm_buffer_append(to->out, bytes, size);
    if (to->out->failed || wm_poll(to->poller, size))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
}

/* libpng's own handler would print to stderr. */
static void fail_quietly(png_structp png, png_const_charp message)
{
    png_longjmp(png, 1);
}

static void write_image(png_structp png, png_infop info, const image *im, wm_poller *poller)
{
    const size_t colours = im->palette.count, row_bytes = im->width * (colours ? 1 : sizeof(wm_pixel));
    const int depth = colours == 0 || colours > 16 ? 8 : colours > 4 ? 4 : colours > 2 ? 2 : 1;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)im->width, (png_uint_32)im->height, depth,
                 colours ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    if (colours)
        png_set_PLTE(png, info, (png_const_colorp)im->palette.colours, (int)colours);
    /* A plot repeats a few colours, which filters would only hide. libpng's defaults take four times as long, for a
     * file that is not much smaller. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(png, 3);
    png_write_info(png, info);
    if (colours) {
        png_set_packing(png);
    } else {
        static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a pixel's bytes must be blue, green, red, alpha");
        png_set_bgr(png);
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    }
    for (size_t row = 0; row < im->height; row++) {
        if (wm_poll(poller, row_bytes))
            return;
        png_write_row(png, im->pixels + row * row_bytes);
    }
    png_write_end(png, info);
}

/* libpng reports a failure by jumping back here. */
static bool try_write_image(png_structp png, png_infop info, const image *im, wm_poller *poller)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_image(png, info, im, poller);
    return true;
}

static wm_status encode(wm_buffer *out, const image *im, wm_poller *poller, wm_error *err)
{
    sink to = {out, poller};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_quietly, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &to, write_bytes, flush_nothing);
    const bool written = info && try_write_image(png, info, im, poller);
    png_destroy_write_struct(&png, &info);
    if (written && !poller->stopped)
        return WM_OK;
    wm_buffer_free(out);
    WM_TRY(wm_poll_status(poller, 0, err));
    return wm_fail_memory(err);
}

wm_status wm_png_write(wm_buffer *out, const wm_picture *picture, wm_interrupt interrupt, wm_arena *arena,
                       wm_error *err)
{
    wm_poller poller = {interrupt};
    const wm_array *cells = &picture->values;
    if (picture->kind == WM_PICTURE_CELLS)
        return encode(out, &(image){cells->shape[1], cells->shape[0], cells->data, picture->palette}, &poller, err);
    if (wm_picture_is_animation(picture))
        return wm_apng_write(out, picture, &poller, arena, err);
    wm_canvas canvas;
    WM_TRY(wm_picture_draw(picture, &canvas, &poller, arena, err));
    return encode(out, &(image){(size_t)canvas.width, (size_t)canvas.height, (const uint8_t *)canvas.pixels}, &poller,
                  err);
}
