#include "api/formats/unsupported.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

/* The binary kinds are those likeliest to be sent by mistake. The others have a header of their own, which would pass
 * for titles above a grid of numbers. */
static const char *const kinds[][2] = {
    {"PK\x03\x04", "a zip archive, such as .xlsx or .npz"},
    {"\xD0\xCF\x11\xE0", "an .xls workbook"},
    {"\x89HDF", "HDF5"},
    {"CDF\x01", "NetCDF"},
    {"CDF\x02", "NetCDF"},
    {"MATLAB 5.0", "a .mat file"},
    {"MATLAB 7.3", "a .mat file"},
    {"PAR1", "Parquet"},
    {"\x89PNG", "a PNG picture"},
    {"\xFF\xD8\xFF", "a JPEG picture"},
    {"%PDF-", "a PDF document"},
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

wm_status wm_unsupported_refuse(const char *field, wm_span bytes, wm_error *err)
{
    bytes = wm_span_trim(wm_skip_mark(bytes));
    for (size_t i = 0; i < WM_COUNT(kinds); i++)
        if (wm_span_starts(bytes, kinds[i][0]))
            return wm_fail(err, WM_MALFORMED, field, "is %s, from byte 0; save the array as CSV or NPY", kinds[i][1]);
    return WM_OK;
}
