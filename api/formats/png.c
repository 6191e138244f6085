#include "api/formats/png.h"

#include "api/picture/draw.h"

#include <png.h>

/* With a palette, `pixels` are places in it. */
static void encode(wm_buffer *out, size_t width, size_t height, const void *pixels, wm_picture_palette palette)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = palette.colours ? PNG_FORMAT_RGB_COLORMAP : PNG_FORMAT_RGB,
                       .flags = palette.colours ? PNG_IMAGE_FLAG_FAST : 0,
                       .colormap_entries = (png_uint_32)palette.count};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *room = wm_buffer_reserve(out, size);
    if (room && png_image_write_to_memory(&image, room, &size, false, pixels, 0, palette.colours))
        out->size += size;
    else
        out->failed = true;
}

wm_status wm_png_write(wm_buffer *out, const wm_picture *picture, wm_arena *arena, wm_error *err)
{
    if (picture->kind == WM_PICTURE_CELLS) {
        encode(out, picture->values.shape[1], picture->values.shape[0], picture->values.data, picture->palette);
        return WM_OK;
    }
    wm_canvas canvas;
    WM_TRY(wm_picture_draw(picture, &canvas, arena, err));
    encode(out, (size_t)canvas.width, (size_t)canvas.height, canvas.pixels, (wm_picture_palette){0});
    return WM_OK;
}
