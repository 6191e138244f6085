#include "api/formats/png.h"

#include <png.h>

void wm_png_write(wm_buffer *out, const wm_canvas *canvas)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *room = wm_buffer_reserve(out, size);
    if (room && png_image_write_to_memory(&image, room, &size, false, canvas->pixels, 0, NULL))
        out->size += size;
    else
        out->failed = true;
}
