#include "api/images/image.h"

#include "api/images/png_reader.h"
#include "api/images/tiff_reader.h"
#include "compute/core/common.h"

#include <string.h>

const wm_image_format wm_image_formats[] = {
    {"PNG", WM_CHOICES("image/png"), WM_CHOICES(".png"), {{"\x89PNG", 4}}, wm_png_read},
    /* Classic TIFF and BigTIFF, each in both byte orders. */
    {"TIFF",
     WM_CHOICES("image/tiff"),
     WM_CHOICES(".tif", ".tiff"),
     {{"II*\0", 4}, {"MM\0*", 4}, {"II+\0", 4}, {"MM\0+", 4}},
     wm_tiff_read},
    {0},
};

static bool holds_signature(const wm_image_format *format, wm_span bytes, bool only_at_start)
{
    for (size_t i = 0; i < WM_COUNT(format->signatures) && format->signatures[i].data; i++) {
        const wm_span signature = format->signatures[i];
        if (bytes.size >= signature.size &&
            (only_at_start ? memcmp(bytes.data, signature.data, signature.size) == 0
                           : memmem(bytes.data, bytes.size, signature.data, signature.size) != NULL))
            return true;
    }
    return false;
}

const wm_image_format *wm_image_format_of(wm_span bytes)
{
    for (const wm_image_format *format = wm_image_formats; format->name; format++)
        if (holds_signature(format, bytes, true))
            return format;
    return NULL;
}

bool wm_image_may_be_in(wm_span bytes)
{
    for (const wm_image_format *format = wm_image_formats; format->name; format++)
        if (holds_signature(format, bytes, false))
            return true;
    return false;
}

bool wm_image_suits(const wm_field *field)
{
    return field->kind == WM_ARRAY && (field->ranks & (WM_RANK(2) | WM_RANK(3))) && !field->columns &&
           !(field->flags & WM_MATRIX);
}
