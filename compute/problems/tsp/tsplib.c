/* Keywords may come in any order, even after the data, so sections are gathered first and shaped at the end. Memory
 * follows the values that are really there, never the DIMENSION that a file claims. */
#include "compute/problems/tsp/tsplib.h"

#include "compute/core/common.h"
#include "compute/core/field.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { TYPE, DIMENSION, WEIGHT_TYPE, WEIGHT_FORMAT, SETTINGS };
enum { COORDINATES, WEIGHTS, DISPLAY, SECTIONS };

static const char *const setting_names[] = {"TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", NULL};
static const char *const section_names[] = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", NULL};
static const char *const remark_names[] = {
    "NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "CAPACITY", "EDGE_DATA_FORMAT", NULL};
static const char *const metric_names[] = {"euc_2d", "euc_3d",  "man_2d", "man_3d", "max_2d",
                                           "max_3d", "ceil_2d", "att",    "geo",    NULL};

/* Distances are symmetric in a triangle, so the upper one by columns is the lower one by rows, and so on. */
static const char *const triangle_names[] = {"UPPER_ROW",      "LOWER_ROW",      "UPPER_DIAG_ROW",
                                             "LOWER_DIAG_ROW", "LOWER_COL",      "UPPER_COL",
                                             "LOWER_DIAG_COL", "UPPER_DIAG_COL", NULL};
enum { AS_LOWER_ROWS = 1, WITH_DIAGONAL = 2 };

typedef struct {
    const char *field;
    wm_span text, rest;
    wm_span settings[SETTINGS];
    wm_buffer sections[SECTIONS];
    wm_poller *poller;
} parser;

static int index_in(const char *const *names, wm_span word)
{
    for (int i = 0; names[i]; i++)
        if (wm_span_is(word, names[i]))
            return i;
    return -1;
}

/* The next run of characters up to white space or a colon, which it does not take. */
static wm_span next_word(wm_span *rest)
{
    size_t blanks = 0;
    while (blanks < rest->size && isspace((unsigned char)rest->data[blanks]))
        blanks++;
    *rest = wm_span_from(*rest, blanks);
    wm_span word = {rest->data, 0};
    while (word.size < rest->size && !isspace((unsigned char)word.data[word.size]) && word.data[word.size] != ':')
        word.size++;
    *rest = wm_span_from(*rest, word.size);
    return word;
}

static void skip_colon(wm_span *rest)
{
    size_t size = 0;
    while (size < rest->size && (rest->data[size] == ' ' || rest->data[size] == '\t' || rest->data[size] == ':'))
        size++;
    *rest = wm_span_from(*rest, size);
}

static wm_span rest_of_line(wm_span *rest)
{
    wm_span line = {rest->data, 0};
    while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    *rest = wm_span_from(*rest, line.size);
    return line;
}

/* Whether the text begins with one of the format's keywords. */
static bool recognises(wm_span text)
{
    const wm_span word = next_word(&text);
    const bool is_setting = index_in(setting_names, word) >= 0 || index_in(remark_names, word) >= 0;
    return (is_setting && wm_span_starts(wm_span_trim(text), ":")) || index_in(section_names, word) >= 0;
}

static size_t line_of(const parser *p, wm_span word)
{
    size_t line = 1;
    for (const char *at = p->text.data; at < word.data; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return line;
}

static void read_numbers(parser *p, wm_buffer *section)
{
    for (;;) {
        wm_span ahead = p->rest;
        double number = 0;
        if (!wm_word_number(next_word(&ahead), &number) || wm_poll(p->poller, p->rest.size - ahead.size))
            return;
        wm_buffer_append(section, &number, sizeof number);
        p->rest = ahead;
    }
}

static wm_status check_type(const parser *p, wm_error *err)
{
    const wm_span type = p->settings[TYPE];
    if (!type.data || wm_span_is(type, "TSP") || wm_span_is(type, "ATSP"))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, p->field, "is a TSPLIB file of TYPE %.*s; only TSP and ATSP are taken",
                   WM_QUOTE(type));
}

static wm_status gather(parser *p, wm_error *err)
{
    for (wm_span word = next_word(&p->rest); (word.size || p->rest.size) && !wm_span_is(word, "EOF");
         word = next_word(&p->rest)) {
        const int setting = index_in(setting_names, word), section = index_in(section_names, word);
        WM_TRY(wm_poll_status(p->poller, word.size, err));
        skip_colon(&p->rest);
        if (section >= 0) {
            read_numbers(p, &p->sections[section]);
        } else if (setting >= 0) {
            wm_span line = rest_of_line(&p->rest);
            p->settings[setting] = next_word(&line);
            WM_TRY(check_type(p, err));
        } else if (index_in(remark_names, word) >= 0) {
            rest_of_line(&p->rest);
        } else if (word.size > 8 && wm_span_is(wm_span_from(word, word.size - 8), "_SECTION")) {
            return wm_fail(err, WM_INVALID_INPUT, p->field, "has a %.*s, which makes it another problem",
                           WM_QUOTE(word));
        } else {
            return wm_fail(err, WM_MALFORMED, p->field,
                           "the TSPLIB file has '%.*s' at line %zu, which is no number or keyword", WM_QUOTE(word),
                           line_of(p, word));
        }
    }
    return p->sections[COORDINATES].failed || p->sections[WEIGHTS].failed || p->sections[DISPLAY].failed
               ? wm_fail_memory(err)
               : WM_OK;
}

static wm_status check_count(const parser *p, int section, size_t n, size_t needed, wm_error *err)
{
    const size_t count = p->sections[section].size / sizeof(double);
    if (count == needed)
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, p->field, "%s has %zu values, but DIMENSION %zu needs %zu",
                   section_names[section], count, n, needed);
}

static wm_status shape_points(parser *p, int section, size_t n, size_t columns, wm_arena *arena, wm_array *array,
                              wm_error *err)
{
    WM_TRY(check_count(p, section, n, n * (columns + 1), err));
    *array = (wm_array){WM_FLOAT64, 2, {n, columns}, NULL};
    WM_TRY(wm_array_alloc(array, arena, err));
    const double *rows = (const double *)p->sections[section].data;
    for (size_t i = 0; i < n; i++)
        memcpy((double *)array->data + i * columns, rows + i * (columns + 1) + 1, columns * sizeof *rows);
    return WM_OK;
}

static wm_status shape_matrix(parser *p, size_t n, wm_arena *arena, wm_array *array, wm_error *err)
{
    const wm_span format = p->settings[WEIGHT_FORMAT];
    const int triangle = index_in(triangle_names, format);
    *array = (wm_array){WM_FLOAT64, 2, {n, n}, NULL};
    if (wm_span_is(format, "FULL_MATRIX")) {
        WM_TRY(check_count(p, WEIGHTS, n, n * n, err));
        array->data = wm_arena_adopt(arena, &p->sections[WEIGHTS], err);
        return array->data ? WM_OK : WM_UNAVAILABLE;
    }
    if (triangle < 0)
        return wm_fail(err, WM_INVALID_INPUT, p->field,
                       "has the EDGE_WEIGHT_FORMAT '%.*s'; explicit weights need FULL_MATRIX or a triangle",
                       WM_QUOTE(format));

    const size_t diagonal = (triangle & WITH_DIAGONAL) != 0;
    WM_TRY(check_count(p, WEIGHTS, n, n * (n - 1) / 2 + diagonal * n, err));
    double *d = array->data = wm_arena_zeros(arena, n * n, sizeof *d, err);
    const double *next = (const double *)p->sections[WEIGHTS].data;
    for (size_t i = 0; d && i < n; i++) {
        const size_t begin = triangle & AS_LOWER_ROWS ? 0 : i + 1 - diagonal,
                     end = triangle & AS_LOWER_ROWS ? i + diagonal : n;
        for (size_t j = begin; j < end; j++)
            d[i * n + j] = d[j * n + i] = *next++;
    }
    return d ? WM_OK : WM_UNAVAILABLE;
}

/* Beside explicit distances, coordinates are used only for pictures, so invalid ones are dropped and not refused. */
static wm_status shape_display(parser *p, size_t n, wm_arena *arena, wm_array *array, wm_error *err)
{
    const int section = p->sections[DISPLAY].size ? DISPLAY : COORDINATES;
    const double *values = (const double *)p->sections[section].data;
    bool fits = p->sections[section].size == 3 * n * sizeof *values;
    for (size_t i = 0; fits && i < 3 * n; i++)
        fits = fabs(values[i]) <= 1e12;
    return fits ? shape_points(p, section, n, 2, arena, array, err) : WM_OK;
}

static wm_status shape(parser *p, wm_arena *arena, wm_reading *reading, wm_error *err)
{
    for (int setting = DIMENSION; setting <= WEIGHT_TYPE; setting++)
        if (!p->settings[setting].data)
            return wm_fail(err, WM_INVALID_INPUT, p->field, "is a TSPLIB file with no %s", setting_names[setting]);
    double n = 0;
    if (!wm_word_number(p->settings[DIMENSION], &n) || !(n >= 1 && n <= UINT32_MAX) || n != floor(n))
        return wm_fail(err, WM_INVALID_INPUT, p->field, "has the DIMENSION '%.*s', which is not a count of cities",
                       WM_QUOTE(p->settings[DIMENSION]));

    const wm_span type = p->settings[WEIGHT_TYPE];
    const int metric = index_in(metric_names, type);
    wm_array data, display = {0};
    if (metric >= 0) {
        WM_TRY(shape_points(p, COORDINATES, (size_t)n, strstr(metric_names[metric], "3d") ? 3 : 2, arena, &data, err));
        reading->name = "coordinates";
        reading->value = wm_array_value(data);
        return wm_readings_add(&reading->extras, (wm_reading){"metric", wm_text(metric_names[metric])}, arena, err);
    }
    if (!wm_span_is(type, "EXPLICIT"))
        return wm_fail(err, WM_INVALID_INPUT, p->field, "has the EDGE_WEIGHT_TYPE %.*s, which is not supported",
                       WM_QUOTE(type));
    WM_TRY(shape_matrix(p, (size_t)n, arena, &data, err));
    WM_TRY(shape_display(p, (size_t)n, arena, &display, err));
    reading->name = "distances";
    reading->value = wm_array_value(data);
    return display.data
               ? wm_readings_add(&reading->extras, (wm_reading){"display", wm_array_value(display)}, arena, err)
               : WM_OK;
}

static wm_status read_file(wm_span text, wm_reading *reading, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    parser p = {reading->name, text, text, .settings[WEIGHT_FORMAT] = wm_span_of(""), .poller = poller};
    if (wm_is_one_line(text))
        return wm_fail(err, WM_MALFORMED, p.field,
                       "the TSPLIB file is all on line 1; with curl, send it by --data-binary, as -d strips line ends");
    for (size_t i = 0; i < WM_COUNT(p.sections); i++)
        p.sections[i].meter = arena->meter;
    wm_status status = gather(&p, err);
    if (status == WM_OK)
        status = shape(&p, arena, reading, err);
    for (size_t i = 0; i < WM_COUNT(p.sections); i++)
        wm_buffer_free(&p.sections[i]);
    return status;
}

const wm_reader wm_tsplib_reader = {
    .name = "TSPLIB",
    .media_types = WM_CHOICES("text/plain"),
    .endings = WM_CHOICES(".tsp", ".atsp"),
    .recognises = recognises,
    .read = read_file,
};
