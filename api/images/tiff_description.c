#include "api/images/tiff_description.h"

#include "compute/core/common.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The count that follows `key`, or 1 if there is none. */
static size_t count_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    const long long count = found ? strtoll(found + strlen(key), NULL, 10) : 1;
    return (size_t)WM_MAX(count, 1);
}

static wm_status check_only_slices(const wm_tiff_file *file, size_t channels, size_t frames, wm_error *err)
{
    if (channels == 1 && frames == 1)
        return WM_OK;
    return wm_image_refuse(file->reader, err,
                           "is a hyperstack with %zu %s, so its pages are not the slices of one volume; save one of "
                           "them. If they are slices, say so in Fiji's Image > Properties, or to tifffile with "
                           "metadata={'axes': 'ZYX'}",
                           channels > 1 ? channels : frames, channels > 1 ? "channels" : "frames in time");
}

/* `lengths` is the rest of a JSON list: the shape of the array that was saved, with the axes of a page among them. */
static wm_status read_shape(const wm_tiff_file *file, const wm_tiff_page *page, const char *lengths, size_t *slices,
                            wm_error *err)
{
    const size_t samples = wm_pixel_samples(page->format);
    int stack_axes = -((page->height > 1) + (page->width > 1) + (samples > 1));
    double count = 1;
    for (char *end = NULL;; lengths = end + 1) {
        const double length = (double)strtoll(lengths, &end, 10);
        count *= length;
        stack_axes += length > 1;
        if (*end != ',')
            break;
    }
    count /= (double)page->height * (double)page->width * (double)samples;
    if (!(count >= 1 && count <= UINT32_MAX) || count != floor(count)) /* another program has changed the pages since */
        return WM_OK;
    *slices = (size_t)count;
    if (stack_axes > 1)
        return wm_image_refuse(file->reader, err,
                               "is a TIFF file of an array with %d axes, so its pages are not the slices of one "
                               "volume; save a 2-D or 3-D array",
                               stack_axes + 2);
    return WM_OK;
}

wm_status wm_tiff_read_description(const wm_tiff_file *file, const wm_tiff_page *page, wm_tiff_description *description,
                                   wm_error *err)
{
    static const char shape_key[] = "\"shape\": [";
    const char *text = "";
    TIFFGetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    *description = (wm_tiff_description){1, strncmp(text, "ImageJ=", 7) == 0 || strncmp(text, "SCIFIO=", 7) == 0};
    if (description->is_imagej) {
        description->slices = count_after(text, "\nimages=");
        return check_only_slices(file, count_after(text, "\nchannels="), count_after(text, "\nframes="), err);
    }
    if (strstr(text, "<OME")) { /* which counts red, green and blue as three channels */
        const size_t channels = count_after(text, " SizeC=\"");
        description->slices = count_after(text, " SizeZ=\"");
        return check_only_slices(file, channels > wm_pixel_samples(page->format) ? channels : 1,
                                 count_after(text, " SizeT=\""), err);
    }
    const char *shape = *text == '{' ? strstr(text, shape_key) : NULL;
    return shape ? read_shape(file, page, shape + strlen(shape_key), &description->slices, err) : WM_OK;
}
