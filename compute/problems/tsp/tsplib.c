#include "compute/problems/tsp/tsplib.h"

#include "compute/core/field.h"
#include "compute/routing/tsplib_file.h"

#include <math.h>
#include <string.h>

enum { TYPE, DIMENSION, WEIGHT_TYPE, WEIGHT_FORMAT };
enum { COORDINATES, WEIGHTS, DISPLAY };

static const char *const setting_names[] = {"TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", NULL};
static const char *const section_names[] = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", NULL};
static const char *const remark_names[] = {
    "NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "CAPACITY", "EDGE_DATA_FORMAT", NULL};
static const char *const metric_names[] = {"euc_2d", "euc_3d",  "man_2d", "man_3d", "max_2d",
                                           "max_3d", "ceil_2d", "att",    "geo",    NULL};

static const wm_tsplib_keywords keywords = {"TSPLIB", setting_names, section_names, remark_names};

static wm_status check_type(const wm_tsplib_file *file, wm_error *err)
{
    const wm_span type = file->settings[TYPE];
    if (!type.data || wm_span_is(type, "TSP") || wm_span_is(type, "ATSP"))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, file->field, "is a TSPLIB file of TYPE %.*s; only TSP and ATSP are taken",
                   WM_QUOTE(type));
}

static wm_status shape_points(const wm_tsplib_file *file, int section, size_t n, size_t columns, wm_arena *arena,
                              wm_array *array, wm_error *err)
{
    WM_TRY(wm_tsplib_check_count(file, section, n, n * (columns + 1), err));
    *array = (wm_array){WM_FLOAT64, 2, {n, columns}, NULL};
    WM_TRY(wm_array_alloc(array, arena, err));
    const double *rows = (const double *)file->numbers[section].data;
    for (size_t i = 0; i < n; i++)
        memcpy((double *)array->data + i * columns, rows + i * (columns + 1) + 1, columns * sizeof *rows);
    return WM_OK;
}

/* Beside explicit distances, coordinates are used only for pictures, so invalid ones are dropped and not refused. */
static wm_status shape_display(const wm_tsplib_file *file, size_t n, wm_arena *arena, wm_array *array, wm_error *err)
{
    const int section = file->numbers[DISPLAY].size ? DISPLAY : COORDINATES;
    const double *values = (const double *)file->numbers[section].data;
    bool fits = file->numbers[section].size == 3 * n * sizeof *values;
    for (size_t i = 0; fits && i < 3 * n; i++)
        fits = fabs(values[i]) <= 1e12;
    return fits ? shape_points(file, section, n, 2, arena, array, err) : WM_OK;
}

static wm_status shape(wm_tsplib_file *file, wm_reading *reading, wm_arena *arena, wm_error *err)
{
    size_t n = 0;
    WM_TRY(check_type(file, err));
    WM_TRY(wm_tsplib_check_words(file, err));
    WM_TRY(wm_tsplib_count(file, DIMENSION, "cities", &n, err));
    const wm_span type = file->settings[WEIGHT_TYPE];
    if (!type.data)
        return wm_fail(err, WM_INVALID_INPUT, file->field, "is a TSPLIB file with no %s", setting_names[WEIGHT_TYPE]);
    const int metric = wm_tsplib_index(metric_names, type);
    wm_array data, display = {0};
    if (metric >= 0) {
        WM_TRY(shape_points(file, COORDINATES, n, strstr(metric_names[metric], "3d") ? 3 : 2, arena, &data, err));
        reading->name = "coordinates";
        reading->value = wm_array_value(data);
        return wm_readings_add(&reading->extras, (wm_reading){"metric", wm_text(metric_names[metric])}, arena, err);
    }
    if (!wm_span_is(type, "EXPLICIT"))
        return wm_fail(err, WM_INVALID_INPUT, file->field, "has the EDGE_WEIGHT_TYPE %.*s, which is not supported",
                       WM_QUOTE(type));
    WM_TRY(wm_tsplib_matrix(file, WEIGHTS, file->settings[WEIGHT_FORMAT], n, &data, arena, err));
    WM_TRY(shape_display(file, n, arena, &display, err));
    reading->name = "distances";
    reading->value = wm_array_value(data);
    return display.data
               ? wm_readings_add(&reading->extras, (wm_reading){"display", wm_array_value(display)}, arena, err)
               : WM_OK;
}

static bool recognises(wm_span text)
{
    return wm_tsplib_recognises(&keywords, text);
}

static wm_status read_file(wm_span text, wm_reading *reading, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    return wm_tsplib_read(&keywords, shape, text, reading, poller, arena, err);
}

const wm_reader wm_tsplib_reader = {
    .name = "TSPLIB",
    .media_types = WM_CHOICES("text/plain"),
    .endings = WM_CHOICES(".tsp", ".atsp"),
    .recognises = recognises,
    .read = read_file,
};
