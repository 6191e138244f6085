#include "compute/routing/tsplib_file.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>

/* Distances are symmetric in a triangle, so the upper one by columns is the lower one by rows, and so on. */
static const char *const triangle_names[] = {"UPPER_ROW",      "LOWER_ROW",      "UPPER_DIAG_ROW",
                                             "LOWER_DIAG_ROW", "LOWER_COL",      "UPPER_COL",
                                             "LOWER_DIAG_COL", "UPPER_DIAG_COL", NULL};
enum { AS_LOWER_ROWS = 1, WITH_DIAGONAL = 2 };

int wm_tsplib_index(const char *const *names, wm_span word)
{
    for (int i = 0; names[i]; i++)
        if (wm_span_is(word, names[i]))
            return i;
    return -1;
}

wm_span wm_tsplib_next_word(wm_span *rest)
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

wm_span wm_tsplib_rest_of_line(wm_span *rest)
{
    wm_span line = {rest->data, 0};
    while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    *rest = wm_span_from(*rest, line.size);
    return line;
}

size_t wm_tsplib_line_of(wm_span text, const char *at)
{
    size_t line = 1;
    for (const char *c = text.data; c < at; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

bool wm_tsplib_recognises(const wm_tsplib_keywords *keywords, wm_span text)
{
    const wm_span word = wm_tsplib_next_word(&text);
    const bool is_setting = wm_word_is_among(word, keywords->settings) || wm_word_is_among(word, keywords->remarks);
    return (is_setting && wm_span_starts(wm_span_trim(text), ":")) || wm_word_is_among(word, keywords->sections);
}

static void read_numbers(wm_tsplib_file *file, int section, wm_span *rest, wm_poller *poller)
{
    const char *start = rest->data;
    for (wm_span ahead = *rest;; *rest = ahead) {
        double number = 0;
        if (!wm_word_number(wm_tsplib_next_word(&ahead), &number) || wm_poll(poller, rest->size - ahead.size))
            break;
        wm_buffer_append(&file->numbers[section], &number, sizeof number);
    }
    file->sections[section] = (wm_span){start, (size_t)(rest->data - start)};
}

static wm_status gather(wm_tsplib_file *file, wm_poller *poller, wm_error *err)
{
    const wm_tsplib_keywords *known = file->keywords;
    wm_span rest = file->text;
    for (;;) {
        const wm_span word = wm_tsplib_next_word(&rest);
        WM_TRY(wm_poll_status(poller, word.size, err));
        if ((word.size == 0 && rest.size == 0) || wm_span_is(word, "EOF"))
            return WM_OK;
        const int setting = wm_tsplib_index(known->settings, word), section = wm_tsplib_index(known->sections, word);
        if (setting < 0 && section < 0 && !wm_word_is_among(word, known->remarks)) {
            file->unknown = word;
            file->unknown_is_setting = wm_span_starts(wm_span_trim(rest), ":");
            return WM_OK;
        }
        skip_colon(&rest);
        if (section >= 0) {
            read_numbers(file, section, &rest, poller);
            if (file->numbers[section].failed)
                return wm_fail_memory(err);
            continue;
        }
        wm_span line = wm_tsplib_rest_of_line(&rest);
        if (setting >= 0)
            file->settings[setting] = wm_tsplib_next_word(&line);
    }
}

wm_status wm_tsplib_read(const wm_tsplib_keywords *keywords, wm_tsplib_shaper *shape, wm_span text, wm_reading *reading,
                         wm_poller *poller, wm_arena *arena, wm_error *err)
{
    wm_tsplib_file file = {keywords, reading->name, text};
    if (wm_is_one_line(text))
        return wm_fail(err, WM_MALFORMED, file.field,
                       "the %s file is all on line 1; with curl, send it by --data-binary, as -d strips line ends",
                       keywords->format);
    for (size_t i = 0; i < WM_COUNT(file.numbers); i++)
        file.numbers[i].meter = arena->meter;
    wm_status status = gather(&file, poller, err);
    if (status == WM_OK)
        status = shape(&file, reading, arena, err);
    for (size_t i = 0; i < WM_COUNT(file.numbers); i++)
        wm_buffer_free(&file.numbers[i]);
    return status;
}

wm_status wm_tsplib_check_words(const wm_tsplib_file *file, wm_error *err)
{
    const wm_span word = file->unknown;
    if (!word.data)
        return WM_OK;
    if (word.size > 8 && wm_span_is(wm_span_from(word, word.size - 8), "_SECTION"))
        return wm_fail(err, WM_INVALID_INPUT, file->field, "has a %.*s, which makes it another problem",
                       WM_QUOTE(word));
    return wm_fail(err, WM_MALFORMED, file->field, "the %s file has '%.*s' at line %zu, which is no number or keyword",
                   file->keywords->format, WM_QUOTE(word), wm_tsplib_line_of(file->text, word.data));
}

wm_status wm_tsplib_count(const wm_tsplib_file *file, int setting, const char *things, size_t *count, wm_error *err)
{
    const char *name = file->keywords->settings[setting];
    const wm_span value = file->settings[setting];
    double n = 0;
    if (!value.data)
        return wm_fail(err, WM_INVALID_INPUT, file->field, "is a %s file with no %s", file->keywords->format, name);
    if (!wm_word_number(value, &n) || !(n >= 1 && n <= UINT32_MAX) || n != floor(n))
        return wm_fail(err, WM_INVALID_INPUT, file->field, "has the %s '%.*s', which is not a count of %s", name,
                       WM_QUOTE(value), things);
    *count = (size_t)n;
    return WM_OK;
}

wm_status wm_tsplib_check_count(const wm_tsplib_file *file, int section, size_t n, size_t needed, wm_error *err)
{
    const size_t count = file->numbers[section].size / sizeof(double);
    if (count == needed)
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, file->field, "%s has %zu values, but DIMENSION %zu needs %zu",
                   file->keywords->sections[section], count, n, needed);
}

wm_status wm_tsplib_matrix(wm_tsplib_file *file, int section, wm_span format, size_t n, wm_array *array,
                           wm_arena *arena, wm_error *err)
{
    format = format.data ? format : wm_span_of("");
    const int triangle = wm_tsplib_index(triangle_names, format);
    *array = (wm_array){WM_FLOAT64, 2, {n, n}, NULL};
    if (wm_span_is(format, "FULL_MATRIX")) {
        WM_TRY(wm_tsplib_check_count(file, section, n, n * n, err));
        array->data = wm_arena_adopt(arena, &file->numbers[section], err);
        return array->data ? WM_OK : WM_UNAVAILABLE;
    }
    if (triangle < 0)
        return wm_fail(err, WM_INVALID_INPUT, file->field,
                       "has the EDGE_WEIGHT_FORMAT '%.*s'; explicit weights need FULL_MATRIX or a triangle",
                       WM_QUOTE(format));

    const size_t diagonal = (triangle & WITH_DIAGONAL) != 0;
    WM_TRY(wm_tsplib_check_count(file, section, n, n * (n - 1) / 2 + diagonal * n, err));
    double *d = array->data = wm_arena_zeros(arena, n * n, sizeof *d, err);
    const double *next = (const double *)file->numbers[section].data;
    for (size_t i = 0; d && i < n; i++) {
        const size_t begin = triangle & AS_LOWER_ROWS ? 0 : i + 1 - diagonal,
                     end = triangle & AS_LOWER_ROWS ? i + diagonal : n;
        for (size_t j = begin; j < end; j++)
            d[i * n + j] = d[j * n + i] = *next++;
    }
    return d ? WM_OK : WM_UNAVAILABLE;
}
