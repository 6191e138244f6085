/* One reading against one field: everything that a field table can say about a value. */
#include "compute/core/field.h"

#include "compute/core/narrow.h"
#include "compute/core/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define refuse(field, err, ...) wm_fail(err, WM_INVALID_INPUT, (field)->name, __VA_ARGS__)

static const double LARGEST_INTEGER = 9007199254740991.0; /* beyond it, doubles skip whole numbers */

static wm_phrase describe(const wm_value *value)
{
    wm_phrase phrase = {"a list of text"};
    if (value->kind == WM_ARRAY)
        phrase = wm_array_shape_phrase(&value->array);
    else if (value->kind == WM_TEXT)
        snprintf(phrase.text, sizeof phrase.text, "\"%.60s\"", value->text);
    else if (value->kind == WM_BOOLEAN)
        snprintf(phrase.text, sizeof phrase.text, "%s", value->boolean ? "true" : "false");
    else if (value->kind == WM_REAL)
        snprintf(phrase.text, sizeof phrase.text, "%.15g", value->real);
    return phrase;
}

wm_dtype wm_field_dtype(const wm_field *field, wm_dtype came)
{
    if (field->flags & WM_LABELS)
        return came;
    if (came == WM_FLOAT32 || came == WM_FLOAT64)
        return came == WM_FLOAT32 && (field->flags & WM_KEEP_FLOAT32) ? came : field->dtype;
    return field->flags & WM_KEEP_INTEGERS ? WM_INT64 : field->dtype;
}

bool wm_field_allows(const wm_field *field, double number)
{
    const wm_bound min = field->min, max = field->max;
    return !(min.kind && (min.kind == WM_OPEN ? number <= min.value : number < min.value)) &&
           !(max.kind && (max.kind == WM_OPEN ? number >= max.value : number > max.value));
}

wm_phrase wm_field_range_phrase(const wm_field *field)
{
    wm_phrase phrase = {""};
    const wm_bound min = field->min, max = field->max;
    int used = 0;
    if (min.kind)
        used = snprintf(phrase.text, sizeof phrase.text, "%s %.15g%s", min.kind == WM_OPEN ? "above" : "at least",
                        min.value, max.kind ? " and " : "");
    if (max.kind)
        snprintf(phrase.text + used, sizeof phrase.text - (size_t)used, "%s %.15g",
                 max.kind == WM_OPEN ? "below" : "at most", max.value);
    return phrase;
}

static int index_of(const char *const *choices, const char *text)
{
    for (int i = 0; choices && choices[i]; i++)
        if (strcmp(choices[i], text) == 0)
            return i;
    return -1;
}

wm_status wm_field_choose(const wm_field *field, wm_value *value, wm_error *err)
{
    if (!field->choices)
        return WM_OK;
    value->choice = index_of(field->choices, value->text);
    if (value->choice >= 0)
        return WM_OK;
    char list[200] = "";
    for (size_t i = 0, used = 0; field->choices[i] && used < sizeof list; i++) {
        const char *joint = i == 0 ? "" : field->choices[i + 1] ? ", " : " or ";
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", joint, field->choices[i]);
    }
    return refuse(field, err, "must be %s, not %s", list, describe(value).text);
}

static wm_status check_number(const wm_field *field, wm_value *value, wm_error *err)
{
    const bool whole = field->kind == WM_INTEGER;
    if (value->kind != WM_REAL || !isfinite(value->real) || (whole && value->real != floor(value->real)))
        return refuse(field, err, "must be one %s number, not %s", whole ? "whole" : "finite", describe(value).text);
    if (!wm_field_allows(field, value->real))
        return refuse(field, err, "must be %s, not %.15g", wm_field_range_phrase(field).text, value->real);
    if (whole && fabs(value->real) > LARGEST_INTEGER)
        return refuse(field, err, "must be at most %.0f in size, not %.17g", LARGEST_INTEGER, value->real);
    if (whole)
        *value = wm_integer((int64_t)value->real);
    return WM_OK;
}

/* R and MATLAB write a scalar as a list of one. */
static wm_value unwrap(const wm_reading *reading)
{
    const wm_value *value = &reading->value;
    if (value->kind == WM_INTEGER)
        return wm_real((double)value->integer);
    if (value->kind == WM_TEXTS && value->texts.count == 1)
        return wm_text(value->texts.items[0]);
    if (value->kind != WM_ARRAY || value->array.rank > 1 || wm_array_count(&value->array) != 1)
        return *value;
    const double number = wm_array_get(&value->array, 0);
    return reading->has_booleans ? wm_boolean(number != 0) : wm_real(number);
}

static wm_status refuse_ragged(const wm_field *field, const wm_array *row_offsets, wm_error *err)
{
    const int64_t *at = row_offsets->data;
    size_t row = 1;
    while (row + 2 < row_offsets->shape[0] && at[row + 1] - at[row] == at[1])
        row++;
    return refuse(field, err, "row %zu has %lld values, row 1 has %lld", row + 1, (long long)(at[row + 1] - at[row]),
                  (long long)at[1]);
}

/* The index of the first cell that is out of the field's bounds, or the count of cells. */
static size_t find_out_of_bounds(const wm_field *field, const wm_array *array)
{
    const wm_bound min = field->min, max = field->max;
    const double least = !min.kind ? -INFINITY : min.kind == WM_OPEN ? nextafter(min.value, INFINITY) : min.value;
    const double most = !max.kind ? INFINITY : max.kind == WM_OPEN ? nextafter(max.value, -INFINITY) : max.value;
    const size_t count = wm_array_count(array);
    for (size_t i = 0; (min.kind || max.kind) && i < count; i++) {
        const double cell = array->dtype == WM_FLOAT64   ? ((const double *)array->data)[i]
                            : array->dtype == WM_FLOAT32 ? ((const float *)array->data)[i]
                                                         : wm_array_get(array, i);
        if (cell < least || cell > most)
            return i;
    }
    return count;
}

static wm_status check_cells(const wm_field *field, const wm_array *array, bool is_finite, wm_error *err)
{
    const size_t count = wm_array_count(array);
    const size_t odd = is_finite || (field->flags & WM_MISSING) ? count : wm_array_find_non_finite(array);
    if (odd < count)
        return refuse(field, err, "%s is %s; every value must be a finite number",
                      wm_array_place_phrase(array, odd).text,
                      isnan(wm_array_get(array, odd)) ? "missing or NaN" : "infinite");
    const size_t outside = find_out_of_bounds(field, array);
    if (outside < count)
        return refuse(field, err, "%s is %.15g; every value must be %s", wm_array_place_phrase(array, outside).text,
                      wm_array_get(array, outside), wm_field_range_phrase(field).text);
    return WM_OK;
}

static wm_status check_whole(const wm_field *field, const wm_array *array, wm_error *err)
{
    for (size_t i = 0, count = wm_array_count(array); i < count; i++) {
        const double number = wm_array_get(array, i);
        if (fabs(number) > LARGEST_INTEGER || number != (double)(int64_t)number)
            return refuse(field, err, "%s is %.17g; every value must be a whole number below 2^53",
                          wm_array_place_phrase(array, i).text, number);
    }
    return WM_OK;
}

/* "2-D", "1-D or 3-D", "1-D to 3-D". */
static wm_phrase ranks_phrase(unsigned ranks)
{
    wm_phrase phrase = {""};
    for (int rank = 1, used = 0; rank <= WM_MAX_RANK; rank++) {
        const bool inside_run = (ranks >> (rank - 1) & 7) == 7, ends_run = rank > 2 && (ranks >> (rank - 2) & 7) == 7;
        if ((ranks & WM_RANK(rank)) && !inside_run)
            used += snprintf(phrase.text + used, sizeof phrase.text - (size_t)used, "%s%d-D",
                             used == 0  ? ""
                             : ends_run ? " to "
                                        : " or ",
                             rank);
    }
    return phrase;
}

static wm_status check_array(const wm_field *field, const wm_reading *reading, wm_value *value, wm_arena *arena,
                             wm_error *err)
{
    const unsigned ranks = field->kind == WM_ARRAY ? field->ranks : WM_RANK(1);
    if (value->kind == WM_REAL && (ranks & WM_RANK(1))) {
        wm_array single = {WM_FLOAT64, 1, {1}, NULL};
        WM_TRY(wm_array_alloc(&single, arena, err));
        *(double *)single.data = value->real;
        *value = wm_array_value(single);
    }
    if (reading->row_offsets.data && !(field->flags & WM_RAGGED))
        return refuse_ragged(field, &reading->row_offsets, err);
    if (value->kind != WM_ARRAY || !(ranks & WM_RANK(value->array.rank)))
        return refuse(field, err, "must be %sa %s array of numbers, not %s",
                      field->flags & WM_OR_NUMBER ? "one number or " : "", ranks_phrase(ranks).text,
                      describe(value).text);
    if (reading->has_booleans && field->dtype != WM_BOOL && !(field->flags & (WM_LABELS | WM_OR_BOOLEANS)) &&
        value->array.dtype != WM_BOOL)
        return refuse(field, err, "must hold numbers, not true or false");
    WM_TRY(check_cells(field, &value->array, reading->is_finite, err));
    if (field->flags & WM_LABELS)
        return wm_array_narrow(&value->array, field->name, arena, err);
    const wm_dtype dtype = wm_field_dtype(field, value->array.dtype);
    if (dtype == WM_INT64 && value->array.dtype != dtype)
        WM_TRY(check_whole(field, &value->array, err));
    return wm_array_convert(&value->array, dtype, arena, err);
}

static wm_status join(wm_texts words, const char *separator, wm_value *value, wm_arena *arena, wm_error *err)
{
    size_t size = 1;
    for (size_t i = 0; i < words.count; i++)
        size += strlen(words.items[i]) + strlen(separator);
    char *end = wm_arena_zeros(arena, size, 1, err);
    *value = wm_text(end);
    for (size_t i = 0; end && i < words.count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? separator : ""), words.items[i]);
    return end ? WM_OK : WM_UNAVAILABLE;
}

/* However it was saved or sent, the same text gives the same bytes, and each character keeps its line and column. */
static wm_status check_long_text(const wm_field *field, const wm_reading *reading, wm_value *value, wm_arena *arena,
                                 wm_error *err)
{
    *value = reading->value;
    if (value->kind == WM_TEXTS) /* a list of lines */
        WM_TRY(join(value->texts, "\n", value, arena, err));
    if (value->kind != WM_TEXT)
        return refuse(field, err, "must be text, not %s", describe(value).text);
    const wm_span text = wm_skip_mark(wm_span_of(value->text));
    char *clean;
    WM_TRY_ALLOC(arena, clean, text.size + 1, err);
    size_t size = 0;
    for (size_t at = 0, line = 1; at < text.size;) {
        const char first = text.data[at];
        const size_t length = (unsigned char)first < 0x80 ? 1 : wm_utf8_length(wm_span_from(text, at));
        if (length == 0)
            return refuse(field, err, "line %zu is not UTF-8", line);
        if (first == '\r' || first == '\n') {
            at += first == '\r' && text.data[at + 1] == '\n' ? 2 : 1;
            clean[size++] = '\n';
            line++;
        } else {
            for (const size_t end = at + length; at < end; at++)
                clean[size++] = text.data[at];
        }
    }
    clean[size] = '\0';
    value->text = clean;
    if (!wm_field_allows(field, (double)size))
        return wm_fail(err, WM_EXCEEDS_LIMIT, field->name, "has %zu bytes, and must have %s", size,
                       wm_field_range_phrase(field).text);
    return WM_OK;
}

/* Its reader has checked the cells. */
static wm_status check_table(const wm_field *field, const wm_reading *reading, wm_value *value, wm_error *err)
{
    *value = reading->value;
    if (value->kind == WM_ARRAY)
        return refuse(field, err, "is an array, whose columns have no names; send a table, such as CSV with a header");
    if (value->kind != WM_TABLE)
        return refuse(field, err, "must be a table with named columns, not %s", describe(value).text);
    return WM_OK;
}

wm_status wm_field_check(const wm_field *field, const wm_reading *reading, wm_value *value, wm_arena *arena,
                         wm_error *err)
{
    if ((field->flags & WM_WORDS) && reading->value.kind == WM_TEXTS)
        return join(reading->value.texts, ",", value, arena, err);
    if (field->flags & WM_LONG_TEXT)
        return check_long_text(field, reading, value, arena, err);
    if (field->kind == WM_TABLE)
        return check_table(field, reading, value, err);
    const bool is_list = reading->value.kind == WM_ARRAY && reading->value.array.rank > 0;
    const bool may_be_number = field->kind != WM_ARRAY || (field->flags & WM_OR_NUMBER);
    *value = is_list && !may_be_number ? reading->value : unwrap(reading);
    switch (field->kind) {
    case WM_ARRAY:
        if (may_be_number && value->kind == WM_REAL)
            return check_number(field, value, err);
        return check_array(field, reading, value, arena, err);
    case WM_BOOLEAN:
        if (value->kind == WM_REAL && (value->real == 0 || value->real == 1))
            *value = wm_boolean(value->real == 1);
        if (value->kind != WM_BOOLEAN)
            return refuse(field, err, "must be true or false, not %s", describe(value).text);
        return WM_OK;
    case WM_TEXT:
    case WM_TEXTS:
        if (field->kind == WM_TEXTS)
            *value = reading->value;
        if (value->kind != field->kind)
            return refuse(field, err, "must be text, not %s", describe(value).text);
        return wm_field_choose(field, value, err);
    default:
        if (value->kind == WM_ARRAY && (field->flags & WM_LIST) && wm_array_count(&value->array) > 0)
            return check_array(field, reading, value, arena, err);
        return check_number(field, value, err);
    }
}
