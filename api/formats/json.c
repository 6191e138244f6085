#include "api/formats/json.h"

#include "compute/core/number.h"
#include "compute/core/words.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum { LONGEST_STRING = 1 << 16, DEEPEST = 32 };
enum { VALUE_WORK = 8, CELLS_PER_POLL = 256 }; /* the first is in the units of a wm_poller */

wm_json wm_json_open(wm_span text, wm_poller *poller, wm_arena *arena)
{
    text = wm_skip_mark(text);
    return (wm_json){text.data, text.data, text.data + text.size, arena, poller};
}

static wm_span rest(const wm_json *json)
{
    return (wm_span){json->at, (size_t)(json->end - json->at)};
}

static wm_status expected(const wm_json *json, const char *what, wm_error *err)
{
    size_t line = 1;
    const char *line_start = json->begin;
    for (const char *at = json->begin; at < json->at; at++) {
        line += *at == '\n';
        line_start = *at == '\n' ? at + 1 : line_start;
    }
    const size_t column = (size_t)(json->at - line_start) + 1;
    if (json->at == json->end)
        return wm_fail(err, WM_MALFORMED, NULL, "the JSON ends at line %zu, column %zu, where %s should be", line,
                       column, what);
    const wm_span found = rest(json);
    return wm_fail(err, WM_MALFORMED, NULL, "the JSON has '%.*s' at line %zu, column %zu, where %s should be",
                   (int)(found.size < 12 ? found.size : 12), found.data, line, column, what);
}

/* The next character that is not white space, or 0 at the end. */
static inline char peek(wm_json *json)
{
    while (json->at < json->end && (*json->at == ' ' || *json->at == '\n' || *json->at == '\r' || *json->at == '\t'))
        json->at++;
    return json->at < json->end ? *json->at : (char)0;
}

char wm_json_peek(wm_json *json)
{
    return peek(json);
}

static inline bool take(wm_json *json, char c)
{
    const bool found = peek(json) == c;
    json->at += found;
    return found;
}

static bool take_word(wm_json *json, const char *word)
{
    const bool found = wm_span_starts(rest(json), word);
    json->at += found ? strlen(word) : 0;
    return found;
}

static bool take_null(wm_json *json)
{
    wm_json ahead = *json;
    if (!take_word(&ahead, "null") && !(take(&ahead, '{') && take(&ahead, '}')))
        return false;
    *json = ahead;
    return true;
}

static inline bool digit_at(const wm_json *json, const char *at)
{
    return at < json->end && *at >= '0' && *at <= '9';
}

/* from_chars would also take 01, 1., .5, inf and nan. */
static inline bool take_number(wm_json *json, double *number)
{
    const char *first = json->at + (json->at < json->end && *json->at == '-'), *at = first;
    while (digit_at(json, at))
        at++;
    if (at == first || (*first == '0' && at > first + 1) || (at < json->end && *at == '.' && !digit_at(json, at + 1)))
        return false;
    json->at = wm_number_read(json->at, json->end, number);
    return true;
}

/* The length of the character or escape that begins `text`, or 0 if a string cannot hold it. */
static size_t character_length(wm_span text)
{
    if (text.size == 0 || (unsigned char)text.data[0] < ' ')
        return 0;
    if (text.data[0] != '\\')
        return wm_utf8_length(text);
    if (!wm_span_starts(text, "\\u"))
        return text.size > 1 && text.data[1] && strchr("\"\\/bfnrt", text.data[1]) ? 2 : 0;
    for (size_t i = 2; i < 6; i++)
        if (i >= text.size || !isxdigit((unsigned char)text.data[i]))
            return 0;
    return wm_span_starts(text, "\\u0000") ? 0 : 6;
}

/* Leaves the string's contents, still escaped, in `raw`. Only a long text may pass LONGEST_STRING. */
static wm_status skip_string(wm_json *json, bool is_long, wm_span *raw, wm_error *err)
{
    if (!take(json, '"'))
        return expected(json, "a string in double quotes", err);
    const char *start = json->at, *polled = start;
    while (json->at == json->end || *json->at != '"') {
        const size_t length = character_length(rest(json));
        const bool too_long = json->at - polled > LONGEST_STRING;
        if (length == 0 || (too_long && !is_long))
            return expected(
                json, is_long ? "the rest of a UTF-8 string" : "the rest of a UTF-8 string of at most 64 kB", err);
        if (too_long) {
            WM_TRY(wm_poll_status(json->poller, LONGEST_STRING, err));
            polled = json->at;
        }
        json->at += length;
    }
    *raw = (wm_span){start, (size_t)(json->at++ - start)};
    return wm_poll_status(json->poller, (size_t)(json->at - polled) + VALUE_WORK, err);
}

static wm_status read_string(wm_json *json, bool is_long, wm_span *text, wm_error *err)
{
    *text = wm_span_of("");
    WM_TRY(skip_string(json, is_long, text, err));
    if (!memchr(text->data, '\\', text->size))
        return WM_OK;
    errno = 0;
    cJSON *decoded = cJSON_ParseWithLength(text->data - 1, text->size + 2);
    if (!decoded && errno == ENOMEM)
        return wm_fail_memory(err);
    if (!decoded) {
        json->at = text->data;
        return expected(json, "a string with no unpaired surrogate", err);
    }
    *text = wm_span_of(decoded->valuestring);
    text->data = wm_arena_text(json->arena, *text, err);
    cJSON_Delete(decoded);
    return text->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_json_string(wm_json *json, wm_span *text, wm_error *err)
{
    return read_string(json, false, text, err);
}

static wm_status take_string(wm_json *json, const wm_field *field, const char **text, wm_error *err)
{
    wm_span contents;
    WM_TRY(read_string(json, field->flags & WM_LONG_TEXT, &contents, err));
    *text = wm_arena_text(json->arena, contents, err);
    return *text ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_json_member(wm_json *json, size_t *count, wm_span *name, wm_error *err)
{
    *name = (wm_span){0};
    if (*count == 0 && !take(json, '{'))
        return expected(json, "an object", err);
    if (take(json, '}'))
        return WM_OK;
    if ((*count)++ > 0 && !take(json, ','))
        return expected(json, "',' or '}'", err);
    WM_TRY(wm_json_string(json, name, err));
    return take(json, ':') ? WM_OK : expected(json, "':'", err);
}

wm_status wm_json_item(wm_json *json, size_t *count, bool *more, wm_error *err)
{
    *more = false;
    WM_TRY(wm_poll_status(json->poller, VALUE_WORK, err));
    if (*count == 0 && !take(json, '['))
        return expected(json, "a list", err);
    if (take(json, ']'))
        return WM_OK;
    *more = true;
    return (*count)++ == 0 || take(json, ',') ? WM_OK : expected(json, "',' or ']'", err);
}

/* Python writes NaN and Infinity, which JSON lacks, and they do no harm in what is passed over. */
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST deep
static wm_status skip_value(wm_json *json, int depth, wm_error *err)
{
    const char first = peek(json);
    wm_span text;
    double number = 0;
    if (first == '"')
        return skip_string(json, false, &text, err);
    if (first != '[' && first != '{') {
        const bool found = take_number(json, &number) || take_word(json, "null") || take_word(json, "true") ||
                           take_word(json, "false") || take_word(json, "NaN") || take_word(json, "Infinity");
        return found ? WM_OK : expected(json, "a value", err);
    }
    if (depth == DEEPEST)
        return expected(json, "a value that is nested less deeply", err);
    for (size_t count = 0;;) {
        bool more = false;
        WM_TRY(first == '[' ? wm_json_item(json, &count, &more, err) : wm_json_member(json, &count, &text, err));
        if (first == '[' ? !more : !text.data)
            return WM_OK;
        WM_TRY(skip_value(json, depth + 1, err));
    }
}

wm_status wm_json_skip(wm_json *json, wm_span *text, wm_error *err)
{
    peek(json);
    const char *start = json->at;
    WM_TRY(skip_value(json, 0, err));
    if (text)
        *text = (wm_span){start, (size_t)(json->at - start)};
    return WM_OK;
}

wm_status wm_json_close(wm_json *json, wm_error *err)
{
    peek(json);
    return json->at == json->end ? WM_OK : expected(json, "the end", err);
}

/* Nested lists being read into one flat array. */
typedef struct {
    wm_json *json;
    const char *field;
    wm_buffer cells, row_offsets;
    wm_array array;
    bool measured[WM_MAX_RANK]; /* a list of this depth has ended, and gave the shape */
    size_t index[WM_MAX_RANK];
    int cell_depth; /* -1 until the first cell */
    bool ragged, has_booleans;
} lists;

static wm_status refuse_at(const lists *l, int depth, const char *fault, wm_error *err)
{
    if (depth == 0)
        return wm_fail(err, WM_INVALID_INPUT, l->field, "value %zu %s", l->index[0] + 1, fault);
    return wm_fail(err, WM_INVALID_INPUT, l->field, "row %zu, column %zu %s", l->index[depth - 1] + 1,
                   l->index[depth] + 1, fault);
}

static wm_status read_non_number(lists *l, int depth, double *cell, wm_error *err)
{
    wm_json *json = l->json;
    const char first = peek(json);
    wm_span raw = {0};
    if (take_null(json)) {
        *cell = NAN;
    } else if (take_word(json, "true") || take_word(json, "false")) {
        *cell = first == 't';
        l->has_booleans = true;
    } else if (first == '"') {
        WM_TRY(skip_string(json, false, &raw, err));
        if (!wm_word_missing(raw, cell))
            return refuse_at(l, depth, "is text, not a number", err);
    } else if (first == '[' || first == '{') {
        return refuse_at(l, depth, first == '[' ? "is a list, among numbers" : "is an object, not a number", err);
    } else {
        return expected(json, "a number", err);
    }
    return WM_OK;
}

static wm_status read_cells(lists *l, int depth, wm_error *err)
{
    if (depth + 1 < l->array.rank)
        return refuse_at(l, depth, "is not a list, as those before it are", err);
    l->cell_depth = depth;
    do {
        if (l->cells.capacity - l->cells.size < sizeof(double) && !wm_buffer_reserve(&l->cells, sizeof(double)))
            return wm_fail_memory(err);
        double *cell = (double *)(l->cells.data + l->cells.size);
        peek(l->json);
        if (!take_number(l->json, cell))
            WM_TRY(read_non_number(l, depth, cell, err));
        l->cells.size += sizeof *cell;
        if (++l->index[depth] % CELLS_PER_POLL == 0)
            WM_TRY(wm_poll_status(l->json->poller, (size_t)CELLS_PER_POLL * VALUE_WORK, err));
    } while (take(l->json, ','));
    return WM_OK;
}

/* The next character is its opening bracket. */
// NOLINTNEXTLINE(misc-no-recursion): at most WM_MAX_RANK deep
static wm_status read_list(lists *l, int depth, wm_error *err)
{
    wm_json *json = l->json;
    if (depth == WM_MAX_RANK)
        return wm_fail(err, WM_INVALID_INPUT, l->field, "is nested more than %d lists deep", WM_MAX_RANK);
    json->at++;
    l->array.rank = depth < l->array.rank ? l->array.rank : depth + 1;
    l->index[depth] = 0;
    if (peek(json) == '[' && depth != l->cell_depth) {
        do {
            if (strchr("],", peek(json)))
                return expected(json, "a list", err);
            if (peek(json) != '[')
                return refuse_at(l, depth, "is not a list, as those before it are", err);
            WM_TRY(read_list(l, depth + 1, err));
            l->index[depth]++;
        } while (take(json, ','));
    } else if (peek(json) != ']') {
        WM_TRY(read_cells(l, depth, err));
    }
    if (!take(json, ']'))
        return expected(json, "',' or ']'", err);

    if (depth == 1)
        wm_buffer_append(&l->row_offsets, &(int64_t){(int64_t)(l->cells.size / sizeof(double))}, sizeof(int64_t));
    l->ragged |= l->measured[depth] && l->array.shape[depth] != l->index[depth];
    l->array.shape[depth] = l->index[depth];
    l->measured[depth] = true;
    return wm_poll_status(json->poller, (l->index[depth] % CELLS_PER_POLL + 1) * VALUE_WORK, err);
}

static wm_status keep_array(lists *l, wm_reading *reading, wm_error *err)
{
    if (l->row_offsets.failed)
        return wm_fail_memory(err);
    if (l->ragged && l->array.rank > 2)
        return wm_fail(err, WM_INVALID_INPUT, l->field, "has planes or rows of unequal sizes");
    if (l->ragged) {
        const size_t offsets = l->array.shape[0] + 1;
        l->array = (wm_array){WM_FLOAT64, 1, {l->cells.size / sizeof(double)}, NULL};
        reading->row_offsets = (wm_array){WM_INT64, 1, {offsets}, wm_arena_adopt(l->json->arena, &l->row_offsets, err)};
        if (!reading->row_offsets.data)
            return WM_UNAVAILABLE;
    }
    l->array.data = wm_arena_adopt(l->json->arena, &l->cells, err);
    reading->value = wm_array_value(l->array);
    reading->has_booleans = l->has_booleans;
    return l->array.data ? WM_OK : WM_UNAVAILABLE;
}

static wm_status read_array(wm_json *json, const char *field, wm_reading *reading, wm_error *err)
{
    const wm_buffer empty = {.meter = json->arena->meter};
    lists l = {.json = json, .field = field, .cells = empty, .row_offsets = empty, .cell_depth = -1};
    wm_buffer_append(&l.row_offsets, &(int64_t){0}, sizeof(int64_t));
    wm_status status = read_list(&l, 0, err);
    if (status == WM_OK)
        status = keep_array(&l, reading, err);
    wm_buffer_free(&l.cells);
    wm_buffer_free(&l.row_offsets);
    return status;
}

static wm_status gather_texts(wm_json *json, const wm_field *field, wm_buffer *items, wm_error *err)
{
    if (take(json, ']'))
        return WM_OK;
    do {
        const char *text = NULL;
        if (peek(json) != '"' && json->at < json->end)
            return wm_fail(err, WM_INVALID_INPUT, field->name, "must hold only text");
        if (field->kind == WM_TEXT && !(field->flags & (WM_WORDS | WM_LONG_TEXT)) && items->size > 0)
            return wm_fail(err, WM_INVALID_INPUT, field->name, "must be one word, not a list");
        WM_TRY(take_string(json, field, &text, err));
        wm_buffer_append(items, &text, sizeof text);
    } while (take(json, ','));
    return take(json, ']') ? WM_OK : expected(json, "',' or ']'", err);
}

static wm_status read_texts(wm_json *json, const wm_field *field, wm_reading *reading, wm_error *err)
{
    wm_buffer items = {.meter = json->arena->meter};
    const wm_status status = gather_texts(json, field, &items, err);
    if (status != WM_OK) {
        wm_buffer_free(&items);
        return status;
    }
    reading->value = (wm_value){.kind = WM_TEXTS, .texts.count = items.size / sizeof(char *)};
    reading->value.texts.items = wm_arena_adopt(json->arena, &items, err);
    return reading->value.texts.items ? WM_OK : WM_UNAVAILABLE;
}

/* R writes a lone text as a list of one. */
static bool is_listed_name(const wm_json *json, const wm_field *field)
{
    wm_json ahead = *json;
    return (field->flags & WM_NAMED) && take(&ahead, '[') && peek(&ahead) == '"';
}

wm_status wm_json_value(wm_json *json, const wm_field *field, wm_reading *reading, wm_error *err)
{
    const char first = peek(json);
    double number = 0;
    if (take_null(json)) {
        reading->value = (wm_value){0};
    } else if (take_number(json, &number)) {
        reading->value = wm_real(number);
    } else if (take_word(json, "true") || take_word(json, "false")) {
        reading->value = wm_boolean(first == 't');
    } else if (first == '"') {
        reading->value.kind = WM_TEXT;
        return take_string(json, field, &reading->value.text, err);
    } else if (first == '[' && (field->kind == WM_TEXT || field->kind == WM_TEXTS || is_listed_name(json, field))) {
        json->at++;
        return read_texts(json, field, reading, err);
    } else if (first == '[') {
        return read_array(json, field->name, reading, err);
    } else if (first == '{') {
        return wm_fail(err, WM_INVALID_INPUT, field->name, "must not be an object; arrays are nested lists");
    } else {
        return expected(json, "a value", err);
    }
    return WM_OK;
}
