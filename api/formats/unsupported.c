#include "api/formats/unsupported.h"

#include "api/images/image.h"
#include "compute/core/common.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <string.h>

/* The kinds that are likeliest to be sent by mistake. */
static const char *const binary_kinds[][2] = {
    {"PK\x03\x04", "a zip archive, such as .xlsx, .docx or .npz"},
    {"\xD0\xCF\x11\xE0", "an .xls workbook or a .doc document"},
    {"\x89HDF", "HDF5"},
    {"CDF\x01", "NetCDF"},
    {"CDF\x02", "NetCDF"},
    {"MATLAB 5.0", "a .mat file"},
    {"MATLAB 7.3", "a .mat file"},
    {"PAR1", "Parquet"},
    {"\xFF\xD8\xFF", "a JPEG picture (whose compression changes the values of pixels)"},
    {"%PDF-", "a PDF document"},
    {"{\\rtf", "a rich text document"},
};

/* A CSV header may begin as these do, so they count only with a zero byte near the start. */
static const char *const picture_kinds[][2] = {
    {"BM", "a BMP picture"},          {"GIF8", "a GIF picture"},       {"RIFF", "a WebP picture, a sound or a video"},
    {"8BPS", "a Photoshop document"}, {"gimp xcf", "a GIMP document"},
};

/* These have a header of their own, which would pass for titles above a grid of numbers. */
static const char *const text_kinds[][2] = {
    {"%%MatrixMarket", "a Matrix Market file"},
    {"%MatrixMarket", "a Matrix Market file"},
    {"%%matrixmarket", "a Matrix Market file"},
    {"# vtk DataFile", "a VTK file"},
    {"DSAA\n", "a Surfer grid"},
    {"DSAA\r", "a Surfer grid"},
    {"north:", "a GRASS ASCII grid"},
    {"ply\nformat", "a PLY mesh"},
    {"ply\r\nformat", "a PLY mesh"},
    {"P2\n", "a PGM picture"},
    {"P2\r", "a PGM picture"},
    {"P5\n", "a PGM picture"},
    {"<?xml", "XML, such as KML, GPX or SVG"},
    {"<svg", "an SVG drawing"},
};

static const char *find_kind(const char *const kinds[][2], size_t count, wm_span bytes)
{
    for (size_t i = 0; i < count; i++)
        if (wm_span_starts(bytes, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

wm_status wm_unsupported_refuse(const wm_field *field, wm_span bytes, wm_error *err)
{
    const bool is_text = field->flags & WM_LONG_TEXT;
    const char *remedy = is_text                 ? "it as plain text"
                         : wm_image_suits(field) ? "the array as CSV or NPY, or the original image as PNG or TIFF"
                                                 : "the array as CSV or NPY";
    const wm_image_format *image = wm_image_format_of(bytes);
    if (image)
        return wm_fail(err, WM_MALFORMED, field->name, "is a %s picture, from byte 0; save %s", image->name, remedy);
    const bool has_zero = bytes.size > 0 && memchr(bytes.data, 0, WM_MIN(bytes.size, 32));
    bytes = wm_span_trim(wm_skip_mark(bytes));
    const char *kind = find_kind(binary_kinds, WM_COUNT(binary_kinds), bytes);
    if (!kind && has_zero)
        kind = find_kind(picture_kinds, WM_COUNT(picture_kinds), bytes);
    if (!kind && !is_text)
        kind = find_kind(text_kinds, WM_COUNT(text_kinds), bytes);
    /* A model may well begin with a name such as PAR1. */
    if (!kind || (is_text && isalpha((unsigned char)bytes.data[0]) && !memchr(bytes.data, 0, bytes.size)))
        return WM_OK;
    return wm_fail(err, WM_MALFORMED, field->name, "is %s, from byte 0; save %s", kind, remedy);
}
