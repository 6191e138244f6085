#include "api/images/tiff_page.h"

#include "compute/core/common.h"

static uint16_t short_tag(const wm_tiff_file *file, uint32_t tag, uint16_t if_absent)
{
    TIFFGetField(file->tiff, tag, &if_absent);
    return if_absent;
}

static uint32_t long_tag(const wm_tiff_file *file, uint32_t tag, uint32_t if_absent)
{
    TIFFGetField(file->tiff, tag, &if_absent);
    return if_absent;
}

bool wm_tiff_is_thumbnail(const wm_tiff_file *file)
{
    return long_tag(file, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE;
}

/* The number of `size` bytes at this offset in the file, or 0 beyond its end. */
static uint64_t number_at(const wm_tiff_file *file, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size && offset + size <= file->bytes.size; i++)
        number = number << 8 | (uint8_t)file->bytes.data[offset + (TIFFIsBigEndian(file->tiff) ? i : size - 1 - i)];
    return number;
}

/* libtiff undoes a predictor only after LZW or Deflate. With other methods it drops the tag, and would hand over the
 * differences as if they were pixels. So the tag is looked for in the directory itself: a count of entries, and for
 * each a tag and a type of 2 bytes, and a count and a value that are as wide as an offset. */
static bool has_dropped_predictor(const wm_tiff_file *file, uint16_t compression)
{
    if (compression == COMPRESSION_LZW || compression == COMPRESSION_ADOBE_DEFLATE ||
        compression == COMPRESSION_DEFLATE)
        return false;
    const bool is_big = number_at(file, 2, 2) == TIFF_VERSION_BIG;
    const size_t count_bytes = is_big ? 8 : 2, offset_bytes = is_big ? 8 : 4;
    const uint64_t start = TIFFCurrentDirOffset(file->tiff), count = number_at(file, start, count_bytes);
    for (uint64_t i = 0, entry = start + count_bytes; i < count; i++, entry += 4 + 2 * offset_bytes)
        if (number_at(file, entry, 2) == TIFFTAG_PREDICTOR)
            return number_at(file, entry + 4 + offset_bytes, 2) > PREDICTOR_NONE;
    return false;
}

static wm_status check_compression(const wm_tiff_file *file, uint16_t compression, wm_error *err)
{
    const TIFFCodec *codec = TIFFFindCODEC(compression);
    switch (compression) {
    case COMPRESSION_NONE:
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZW:
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_CCITTRLE:
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
        if (!has_dropped_predictor(file, compression))
            return WM_OK;
        return wm_image_malformed(file->reader, err,
                                  "is a TIFF file with a predictor but neither LZW nor Deflate, which programs read in "
                                  "two ways; save it with one of those, or with no predictor");
    case COMPRESSION_JPEG:
    case COMPRESSION_OJPEG:
        return wm_image_malformed(file->reader, err,
                                  "is a TIFF file with JPEG compression, which changes the values of pixels; save the "
                                  "original with LZW or Deflate");
    default:
        return wm_image_malformed(file->reader, err,
                                  "is a TIFF file with compression %u (%s), which is not read; save it with LZW or "
                                  "Deflate",
                                  compression, codec ? codec->name : "unknown");
    }
}

static wm_status read_model(const wm_tiff_file *file, wm_tiff_page *page, wm_error *err)
{
    const uint16_t photometric = short_tag(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    page->zero_is_white = photometric == PHOTOMETRIC_MINISWHITE;
    if (photometric == PHOTOMETRIC_MINISBLACK || page->zero_is_white)
        page->format.model = WM_PIXELS_GREY;
    else if (photometric == PHOTOMETRIC_PALETTE)
        page->format.model = WM_PIXELS_PALETTE;
    else if (photometric == PHOTOMETRIC_RGB)
        page->format.model = WM_PIXELS_RGB;
    else
        return wm_image_refuse(file->reader, err, "is a TIFF file in %s; save it as grey or RGB",
                               photometric == PHOTOMETRIC_SEPARATED ? "CMYK"
                               : photometric == PHOTOMETRIC_YCBCR   ? "YCbCr"
                               : photometric == PHOTOMETRIC_CIELAB  ? "Lab"
                                                                    : "a colour space that is not read");
    return WM_OK;
}

/* A fourth sample after RGB is alpha even where the file does not say so. A second after a grey may well be data. */
static wm_status read_alpha(const wm_tiff_file *file, wm_pixel_format *format, wm_error *err)
{
    const uint16_t samples = short_tag(file, TIFFTAG_SAMPLESPERPIXEL, 1);
    const uint16_t *extras = NULL;
    uint16_t extra_count = 0;
    TIFFGetField(file->tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    const bool names_alpha = extra_count == 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
    format->has_alpha = format->model == WM_PIXELS_RGB ? samples > 3 : names_alpha;
    if (samples != wm_pixel_samples(*format))
        return wm_image_refuse(file->reader, err,
                               "is a TIFF file with %u channels in each pixel; save one as grey, or flatten it to RGB",
                               samples);
    return WM_OK;
}

static bool has_readable_samples(wm_pixel_format format)
{
    const unsigned bits = format.bits;
    if (format.model != WM_PIXELS_GREY && format.type != WM_SAMPLES_UNSIGNED)
        return false;
    if (format.model == WM_PIXELS_RGB)
        return bits == 8 || bits == 16;
    if (format.type == WM_SAMPLES_FLOAT)
        return bits == 16 || bits == 32 || bits == 64;
    return bits >= 1 && (format.model == WM_PIXELS_PALETTE ? bits <= 8 : bits <= 32 || bits == 64);
}

static wm_status read_sample_type(const wm_tiff_file *file, wm_pixel_format *format, wm_error *err)
{
    static const char *const models[] = {
        [WM_PIXELS_GREY] = "greys", [WM_PIXELS_PALETTE] = "palette indices", [WM_PIXELS_RGB] = "colours"};
    static const char *const types[] = {
        [WM_SAMPLES_UNSIGNED] = "whole numbers", [WM_SAMPLES_SIGNED] = "signed numbers", [WM_SAMPLES_FLOAT] = "floats"};
    const uint16_t type = short_tag(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    if (type == SAMPLEFORMAT_COMPLEXINT || type == SAMPLEFORMAT_COMPLEXIEEEFP)
        return wm_image_refuse(file->reader, err, "is a TIFF file of complex numbers; save their real parts");
    format->bits = short_tag(file, TIFFTAG_BITSPERSAMPLE, 1);
    format->type = type == SAMPLEFORMAT_IEEEFP ? WM_SAMPLES_FLOAT
                   : type == SAMPLEFORMAT_INT  ? WM_SAMPLES_SIGNED
                                               : WM_SAMPLES_UNSIGNED;
    /* libtiff puts the three bytes of such a sample in the file's order, and tifffile always the highest first. */
    const bool has_two_readings = format->bits == 24 && !TIFFIsBigEndian(file->tiff);
    if (has_readable_samples(*format) && !has_two_readings)
        return WM_OK;
    return wm_image_refuse(
        file->reader, err,
        "is a TIFF file whose %s are %u-bit %s; save it as grey of 8, 16 or 32 bits, or as 8-bit RGB",
        models[format->model], format->bits, types[format->type]);
}

/* Image editors turn the rows as the tag says, while Fiji and tifffile show them as they are stored. */
static wm_status check_orientation(const wm_tiff_file *file, wm_error *err)
{
    const uint16_t orientation = short_tag(file, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    if (orientation == ORIENTATION_TOPLEFT)
        return WM_OK;
    return wm_image_refuse(file->reader, err,
                           "is a TIFF file with Orientation %u, which some programs show turned or mirrored and others "
                           "as it is stored; save it again from one that shows it the right way up",
                           orientation);
}

static wm_status read_blocks(const wm_tiff_file *file, wm_tiff_page *page, wm_error *err)
{
    const size_t samples = wm_pixel_samples(page->format);
    const bool is_planar = short_tag(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    const size_t strip_height = long_tag(file, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    if (long_tag(file, TIFFTAG_IMAGEDEPTH, 1) != 1 || long_tag(file, TIFFTAG_TILEDEPTH, 1) != 1)
        return wm_image_refuse(file->reader, err,
                               "is a TIFF file with a volume in one page; save it with a page for each slice");
    page->height = long_tag(file, TIFFTAG_IMAGELENGTH, 0);
    page->width = long_tag(file, TIFFTAG_IMAGEWIDTH, 0);
    page->is_tiled = TIFFIsTiled(file->tiff);
    page->planes = is_planar ? samples : 1;
    page->block_height = page->is_tiled ? long_tag(file, TIFFTAG_TILELENGTH, 0) : WM_MIN(strip_height, page->height);
    page->block_width = page->is_tiled ? long_tag(file, TIFFTAG_TILEWIDTH, 0) : page->width;
    if (!page->height || !page->width || !page->block_height || !page->block_width)
        return wm_image_malformed(file->reader, err, "the TIFF file is damaged at page %zu: it has no pixels",
                                  file->directory);
    page->row_bytes = WM_CEIL_DIV(page->block_width * (samples / page->planes) * page->format.bits, 8);
    const size_t rows = page->is_tiled ? WM_ROUND_UP(page->height, page->block_height) : page->height;
    const size_t blocks_across = WM_CEIL_DIV(page->width, page->block_width);
    page->unpacked_bytes = (double)page->row_bytes * (double)rows * (double)(blocks_across * page->planes);
    return WM_OK;
}

wm_status wm_tiff_describe_page(const wm_tiff_file *file, wm_tiff_page *page, wm_error *err)
{
    *page = (wm_tiff_page){.compression = short_tag(file, TIFFTAG_COMPRESSION, COMPRESSION_NONE)};
    WM_TRY(check_compression(file, page->compression, err));
    WM_TRY(read_model(file, page, err));
    WM_TRY(read_alpha(file, &page->format, err));
    WM_TRY(read_sample_type(file, &page->format, err));
    WM_TRY(check_orientation(file, err));
    return read_blocks(file, page, err);
}

wm_status wm_tiff_read_palette(const wm_tiff_file *file, wm_pixels *pixels, wm_error *err)
{
    const uint16_t *red = NULL, *green = NULL, *blue = NULL;
    if (!TIFFGetField(file->tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return wm_image_malformed(file->reader, err, "the TIFF file is damaged at page %zu: it lacks its palette",
                                  file->directory);
    pixels->palette_size = (size_t)1 << pixels->format.bits;
    /* A palette should be of 16-bit colours, but some programs write 8-bit ones. */
    int dropped = 0;
    for (size_t i = 0; i < pixels->palette_size; i++)
        dropped = (red[i] | green[i] | blue[i]) > 255 ? 8 : dropped;
    for (size_t i = 0; i < pixels->palette_size; i++)
        pixels->palette[i].colour = (uint32_t)(red[i] >> dropped << 16 | green[i] >> dropped << 8 | blue[i] >> dropped);
    return WM_OK;
}
