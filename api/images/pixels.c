#include "api/images/pixels.h"

#include "api/formats/float16.h"
#include "compute/core/common.h"

#include <math.h>
#include <string.h>

/* The libraries keep a few rows of their own, and cannot be interrupted within one. */
enum { LONGEST_SIDE = 1000000 };

#define USE_GREYS "in Fiji, choose Image > Lookup Tables > Grays and save it again"

static unsigned colour_samples(wm_pixel_format format)
{
    return format.model == WM_PIXELS_RGB ? 3 : 1;
}

unsigned wm_pixel_samples(wm_pixel_format format)
{
    return colour_samples(format) + format.has_alpha;
}

static bool gives_colours(const wm_pixels *pixels)
{
    return pixels->format.model != WM_PIXELS_GREY && (pixels->reader->field->flags & WM_LABELS);
}

static wm_dtype dtype_of(const wm_pixels *pixels)
{
    const wm_pixel_format format = pixels->format;
    if (format.type == WM_SAMPLES_FLOAT)
        return format.bits == 64 ? WM_FLOAT64 : WM_FLOAT32;
    if (format.bits == 64)
        return WM_INT64;
    if (format.type == WM_SAMPLES_SIGNED || gives_colours(pixels))
        return WM_INT32;
    return format.bits <= 8 ? WM_UINT8 : format.bits < 32 ? WM_INT32 : WM_UINT32;
}

static wm_array array_for(const wm_pixels *pixels, wm_image_size size)
{
    if (size.pages == 1)
        return (wm_array){dtype_of(pixels), 2, {size.height, size.width}};
    return (wm_array){dtype_of(pixels), 3, {size.pages, size.height, size.width}};
}

static double room_needed(const wm_pixels *pixels, wm_image_size size)
{
    const double cells = (double)size.pages * (double)size.height * (double)size.width;
    return fmax(cells * (double)wm_dtype_size(dtype_of(pixels)), size.unpacked_bytes);
}

wm_status wm_pixels_check_size(const wm_pixels *pixels, wm_image_size size, wm_error *err)
{
    const wm_field *field = pixels->reader->field;
    const wm_array array = array_for(pixels, size);
    if (size.pages > 1 && !(field->ranks & WM_RANK(3)))
        return wm_image_refuse(pixels->reader, err,
                               "is a stack of %zu pages, but must be 2-D; save one page, or flatten its layers",
                               size.pages);
    if (WM_MAX(size.height, size.width) > LONGEST_SIDE)
        return wm_fail(err, WM_EXCEEDS_LIMIT, field->name, "is an image of %s pixels; a side may have at most %d",
                       wm_array_shape_phrase(&array).text, LONGEST_SIDE);
    if (room_needed(pixels, size) > (double)*pixels->reader->room)
        return wm_fail(err, WM_TOO_LARGE, field->name, "is an image of %s pixels, which unpacks to %.0f bytes",
                       wm_array_shape_phrase(&array).text, room_needed(pixels, size));
    return WM_OK;
}

wm_status wm_pixels_begin(wm_pixels *pixels, wm_image_size size, wm_error *err)
{
    WM_TRY(wm_pixels_check_size(pixels, size, err));
    *pixels->reader->room -= WM_MIN((size_t)room_needed(pixels, size), *pixels->reader->room);
    pixels->cells = array_for(pixels, size);
    return wm_array_alloc(&pixels->cells, pixels->reader->arena, err);
}

static bool is_plain_grey(const wm_pixels *pixels)
{
    return pixels->format.model == WM_PIXELS_GREY && !pixels->format.has_alpha && !pixels->has_transparent;
}

bool wm_pixels_are_cells(const wm_pixels *pixels)
{
    const wm_pixel_format format = pixels->format;
    const bool may_overflow = format.type == WM_SAMPLES_UNSIGNED && format.bits == 64;
    return is_plain_grey(pixels) && format.bits == 8 * wm_dtype_size(pixels->cells.dtype) && !may_overflow;
}

static uint64_t packed_sample(const uint8_t *bytes, size_t index, unsigned bits)
{
    const size_t first_bit = index * bits, end_bit = first_bit + bits;
    uint64_t window = 0;
    for (size_t at = first_bit / 8; at < WM_CEIL_DIV(end_bit, 8); at++)
        window = window << 8 | bytes[at];
    return window >> (-end_bit % 8) & ((UINT64_C(1) << bits) - 1);
}

/* The machine is little-endian, so a sample of whole bytes is the low end of a wider number. */
static inline uint64_t sample_at(const uint8_t *bytes, size_t index, unsigned bits)
{
    if (bits == 8)
        return bytes[index];
    if (bits == 16)
        return bytes[2 * index] | (uint64_t)bytes[2 * index + 1] << 8;
    if (bits % 8)
        return packed_sample(bytes, index, bits);
    uint64_t sample = 0;
    memcpy(&sample, bytes + index * (bits / 8), bits / 8);
    return sample;
}

/* The bits of an alpha that hides all behind it: the largest whole number, or 1.0. */
static uint64_t opaque_alpha(wm_pixel_format format)
{
    if (format.type == WM_SAMPLES_FLOAT)
        return format.bits == 16 ? 0x3C00 : format.bits == 32 ? 0x3F800000 : 0x3FF0000000000000;
    return UINT64_MAX >> (64 - format.bits) >> (format.type == WM_SAMPLES_SIGNED);
}

static uint64_t half_to_float_bits(uint64_t half)
{
    const float value = (float)wm_float16_value((uint16_t)half);
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static wm_status refuse_transparent(const wm_pixels *pixels, size_t cell, wm_error *err)
{
    return wm_image_refuse(pixels->reader, err,
                           "the pixel at %s is not opaque, so it has no clear value; flatten the image, or export it "
                           "with a background colour",
                           wm_array_place_phrase(&pixels->cells, cell).text);
}

static wm_status refuse_colour(const wm_pixels *pixels, size_t cell, uint32_t colour, wm_error *err)
{
    const wm_phrase place = wm_array_place_phrase(&pixels->cells, cell);
    if (pixels->is_lookup_table)
        return wm_image_refuse(pixels->reader, err,
                               "has a lookup table, so the pixel at %s may mean its level or its colour, #%06x. For "
                               "the levels, " USE_GREYS,
                               place.text, colour);
    return wm_image_refuse(pixels->reader, err,
                           "the pixel at %s has the colour #%06x, which is not a number; save the image as grey",
                           place.text, colour);
}

/* Each of these three turns a pixel's samples into the bits of its cell. */

static inline wm_status grey_value(const wm_pixels *pixels, uint64_t level, size_t cell, uint64_t *value, wm_error *err)
{
    const wm_pixel_format format = pixels->format;
    const uint64_t sign = UINT64_C(1) << (format.bits - 1);
    if (pixels->has_transparent && level == pixels->transparent[0])
        return refuse_transparent(pixels, cell, err);
    if (format.type == WM_SAMPLES_UNSIGNED && level > INT64_MAX)
        return wm_image_refuse(pixels->reader, err, "the pixel at %s is 2^63 or more; save the image as floats",
                               wm_array_place_phrase(&pixels->cells, cell).text);
    if (format.type == WM_SAMPLES_FLOAT && format.bits == 16)
        *value = half_to_float_bits(level);
    else
        *value = format.type == WM_SAMPLES_SIGNED ? (level ^ sign) - sign : level;
    return WM_OK;
}

static inline wm_status palette_value(wm_pixels *pixels, uint64_t index, size_t cell, uint64_t *value, wm_error *err)
{
    if (index >= pixels->palette_size)
        return wm_image_malformed(pixels->reader, err, "the image is damaged: the pixel at %s is not in its palette",
                                  wm_array_place_phrase(&pixels->cells, cell).text);
    if (pixels->palette[index].is_transparent)
        return refuse_transparent(pixels, cell, err);
    const uint32_t colour = pixels->palette[index].colour;
    const uint64_t level = pixels->is_lookup_table ? index : colour & 0xFF;
    if (!gives_colours(pixels) && colour != level * 0x010101)
        return refuse_colour(pixels, cell, colour, err);
    pixels->is_index_used[index] = true;
    *value = gives_colours(pixels) ? colour : level;
    return WM_OK;
}

static inline wm_status rgb_value(wm_pixels *pixels, const uint64_t *rgb, size_t cell, uint64_t *value, wm_error *err)
{
    const unsigned dropped = pixels->format.bits - 8;
    const uint32_t colour = (uint32_t)(rgb[0] >> dropped << 16 | rgb[1] >> dropped << 8 | rgb[2] >> dropped);
    if (pixels->has_transparent && memcmp(rgb, pixels->transparent, sizeof pixels->transparent) == 0)
        return refuse_transparent(pixels, cell, err);
    if (!gives_colours(pixels) && (rgb[0] != rgb[1] || rgb[0] != rgb[2]))
        return refuse_colour(pixels, cell, colour, err);
    pixels->colour_bits |= rgb[0] | rgb[1] | rgb[2];
    *value = gives_colours(pixels) ? colour : rgb[0];
    return WM_OK;
}

static inline void store(void *cells, size_t cell_bytes, size_t cell, uint64_t value)
{
    const uint32_t low_half = (uint32_t)value;
    if (cell_bytes == 1)
        ((uint8_t *)cells)[cell] = (uint8_t)value;
    else if (cell_bytes == sizeof low_half)
        memcpy((char *)cells + cell * sizeof low_half, &low_half, sizeof low_half);
    else
        memcpy((char *)cells + cell * sizeof value, &value, sizeof value);
}

static wm_status put_each_pixel(wm_pixels *pixels, const wm_pixel_row *row, wm_error *err)
{
    const wm_pixel_format format = pixels->format;
    const unsigned sample_count = wm_pixel_samples(format);
    const uint64_t opaque = opaque_alpha(format);
    const size_t cell_bytes = wm_dtype_size(pixels->cells.dtype);
    for (size_t i = 0, cell = row->first_cell; i < row->count; i++, cell += row->cell_step) {
        uint64_t samples[WM_MOST_SAMPLES] = {0}, value = 0;
        for (unsigned s = 0; s < sample_count; s++)
            samples[s] = row->planes[1] ? sample_at(row->planes[s], i, format.bits)
                                        : sample_at(row->planes[0], i * sample_count + s, format.bits);
        if (format.has_alpha && samples[colour_samples(format)] != opaque)
            return refuse_transparent(pixels, cell, err);
        WM_TRY(format.model == WM_PIXELS_GREY  ? grey_value(pixels, samples[0], cell, &value, err)
               : format.model == WM_PIXELS_RGB ? rgb_value(pixels, samples, cell, &value, err)
                                               : palette_value(pixels, samples[0], cell, &value, err));
        store(pixels->cells.data, cell_bytes, cell, value);
    }
    return WM_OK;
}

wm_status wm_pixels_put_row(wm_pixels *pixels, const wm_pixel_row *row, wm_error *err)
{
    const wm_pixel_format format = pixels->format;
    const size_t cell_bytes = wm_dtype_size(pixels->cells.dtype);
    void *first = (char *)pixels->cells.data + row->first_cell * cell_bytes;
    if (row->cell_step == 1 && wm_pixels_are_cells(pixels)) {
        memcpy(first, row->planes[0], row->count * cell_bytes);
    } else if (row->cell_step == 1 && is_plain_grey(pixels) && format.type == WM_SAMPLES_UNSIGNED &&
               format.bits == 16) { /* as most scans are */
        for (size_t i = 0; i < row->count; i++)
            ((int32_t *)first)[i] = (int32_t)sample_at(row->planes[0], i, 16);
    } else {
        WM_TRY(put_each_pixel(pixels, row, err));
    }
    return wm_poll_status(pixels->reader->poller, row->count, err);
}

/* Refuses an image in which what the user tells apart would silently become one label. */
static wm_status check_labels_stay_apart(const wm_pixels *pixels, wm_error *err)
{
    if (pixels->format.bits == 16 && pixels->colour_bits > 0 && pixels->colour_bits < 256)
        return wm_image_refuse(pixels->reader, err,
                               "has 16-bit colours that are all #000000 in their upper 8 bits; save it as grey");
    for (size_t i = 0; pixels->is_lookup_table && i < pixels->palette_size; i++)
        for (size_t j = 0; pixels->is_index_used[i] && j < i; j++)
            if (pixels->is_index_used[j] && pixels->palette[i].colour == pixels->palette[j].colour)
                return wm_image_refuse(pixels->reader, err,
                                       "has a lookup table that gives the levels %zu and %zu one colour, #%06x. For "
                                       "the levels as labels, " USE_GREYS,
                                       j, i, pixels->palette[i].colour);
    return WM_OK;
}

static wm_status report(const wm_pixels *pixels, wm_error *err)
{
    const wm_image_reader *reader = pixels->reader;
    const wm_pixel_format format = pixels->format;
    if (format.has_alpha)
        WM_TRY(wm_image_set_aside(reader, err, "the alpha channel, which is opaque everywhere"));
    if (format.model != WM_PIXELS_GREY && !gives_colours(pixels))
        return wm_image_set_aside(reader, err, "the colours, which are all greys and are read as levels from 0 to %d",
                                  format.bits == 16 ? 65535 : 255);
    if (format.model == WM_PIXELS_RGB && format.bits == 16)
        return wm_image_set_aside(reader, err, "the lower 8 bits of each 16-bit red, green and blue");
    if (pixels->is_lookup_table)
        return wm_image_set_aside(reader, err, "the levels: the labels are the colours of its lookup table");
    return WM_OK;
}

wm_status wm_pixels_finish(const wm_pixels *pixels, wm_error *err)
{
    wm_reading *reading = pixels->reader->reading;
    if (gives_colours(pixels))
        WM_TRY(check_labels_stay_apart(pixels, err));
    reading->value = wm_array_value(pixels->cells);
    reading->has_colours = gives_colours(pixels);
    return report(pixels, err);
}
