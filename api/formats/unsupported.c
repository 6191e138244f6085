#include "api/formats/unsupported.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <ctype.h>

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
    {"\x89PNG", "a PNG picture"},
    {"\xFF\xD8\xFF", "a JPEG picture"},
    {"%PDF-", "a PDF document"},
    {"{\\rtf", "a rich text document"},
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
    {"<?xml", "XML, such as KML or GPX"},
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
    bytes = wm_span_trim(wm_skip_mark(bytes));
    const char *kind = find_kind(binary_kinds, WM_COUNT(binary_kinds), bytes);
    if (!kind && !is_text)
        kind = find_kind(text_kinds, WM_COUNT(text_kinds), bytes);
    /* A model may well begin with a name such as PAR1. */
    if (!kind || (is_text && isalpha((unsigned char)bytes.data[0]) && !memchr(bytes.data, 0, bytes.size)))
        return WM_OK;
    return wm_fail(err, WM_MALFORMED, field->name, "is %s, from byte 0; save %s", kind,
                   is_text ? "it as plain text" : "the array as CSV or NPY");
}
