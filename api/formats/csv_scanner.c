#include "api/formats/csv_scanner.h"

#include "api/formats/number.h"
#include "api/formats/words.h"
#include "compute/core/common.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_RESPELLED = 400 };

static const char NO_BREAK_SPACE[] = "\xC2\xA0", MINUS_SIGN[] = "\xE2\x88\x92";

wm_csv_scanner wm_csv_scan(wm_span text, char separator)
{
    text = wm_skip_mark(text);
    text.size -= text.size > 0 && text.data[text.size - 1] == '\x1A'; /* DOS's end of file */
    return (wm_csv_scanner){.at = text.data, .end = text.data + text.size, .separator = separator};
}

static inline bool is_blank(const wm_csv_scanner *s, char c)
{
    return c == ' ' || (c == '\t' && s->separator != '\t');
}

static inline const char *past_blanks(const wm_csv_scanner *s, const char *at)
{
    while (at < s->end && is_blank(s, *at))
        at++;
    return at;
}

static inline bool ends_line(const wm_csv_scanner *s, const char *at)
{
    return at == s->end || *at == '\n' || *at == '\r';
}

static inline bool ends_cell(const wm_csv_scanner *s, const char *at)
{
    return ends_line(s, at) || *at == s->separator || (*at == '\t' && s->separator == ' ');
}

static const char *cell_end(const wm_csv_scanner *s, const char *at)
{
    while (!ends_cell(s, at))
        at++;
    return at;
}

static void leave_line(wm_csv_scanner *s)
{
    while (!ends_line(s, s->at))
        s->at++;
    if (s->at < s->end)
        s->at += 1 + (*s->at == '\r' && s->at + 1 < s->end && s->at[1] == '\n');
    s->in_row = false;
}

/* #N/A, #DIV/0! and #NAME?, their translations, and the #### of a column too narrow. */
static bool is_fault(wm_span text)
{
    if (text.size < 3 || text.data[0] != '#')
        return false;
    size_t hashes = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (islower((unsigned char)text.data[i]) || text.data[i] == ' ')
            return false;
        hashes += text.data[i] == '#';
    }
    const char last = text.data[text.size - 1];
    return hashes == text.size || last == '!' || last == '?' || (text.size <= 6 && memchr(text.data, '/', text.size)) ||
           wm_span_is(text, "#NV") || wm_span_is(text, "#NB");
}

static bool starts_comment(const wm_csv_scanner *s, const char *at)
{
    if (at == s->end || *at != '#')
        return false;
    const char *end = cell_end(s, at);
    const wm_span text = wm_span_trim((wm_span){at, (size_t)(end - at)});
    if (!is_fault(text))
        return true;
    const char *next = past_blanks(s, end); /* a rule of hashes is a comment, unless cells follow it */
    return text.data[1] == '#' && (ends_line(s, next) || (s->separator == ' ' && !isdigit((unsigned char)*next)));
}

/* The spellings that from_chars lacks: a decimal comma, a typeset minus and Fortran's D. */
static bool read_respelled(wm_span text, bool decimal_comma, double *value)
{
    char plain[LONGEST_RESPELLED];
    const bool minus = wm_span_starts(text, MINUS_SIGN);
    text = wm_span_from(text, minus ? strlen(MINUS_SIGN) - 1 : 0);
    if (text.size > sizeof plain)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        const bool fortran = (c == 'D' || c == 'd') && i + 1 < text.size && strchr("+-", text.data[i + 1]);
        plain[i] = (char)(minus && i == 0 ? '-' : c == ',' && decimal_comma ? '.' : fortran ? 'e' : c);
    }
    return wm_word_number((wm_span){plain, text.size}, value);
}

static wm_span trim(wm_span text)
{
    for (text = wm_span_trim(text); wm_span_starts(text, NO_BREAK_SPACE);)
        text = wm_span_trim(wm_span_from(text, 2));
    while (text.size >= 2 && wm_span_starts(wm_span_from(text, text.size - 2), NO_BREAK_SPACE))
        text = wm_span_trim((wm_span){text.data, text.size - 2});
    return text;
}

static wm_cell classify(const wm_csv_scanner *s, wm_span text, bool quoted)
{
    wm_cell cell = {WM_CELL_WORD, NAN, trim(text), quoted};
    double value = NAN;
    bool boolean = false;
    if (cell.text.size == 0) {
        cell.kind = WM_CELL_EMPTY;
    } else if (read_respelled(cell.text, wm_csv_comma_is_decimal(s->separator), &value) ||
               wm_word_number(cell.text, &value) || wm_word_missing(cell.text, &value)) {
        cell.kind = isfinite(value) ? WM_CELL_NUMBER : WM_CELL_MISSING;
        cell.value = value;
    } else if (wm_word_boolean(cell.text, &boolean)) {
        cell.kind = WM_CELL_BOOLEAN;
        cell.value = boolean;
    } else if (is_fault(cell.text)) {
        cell.kind = WM_CELL_FAULT;
    }
    return cell;
}

/* Each of these three returns the cell's end. */
static const char *take_quoted(const wm_csv_scanner *s, const char *start, wm_cell *cell)
{
    const char *close = start + 1;
    while ((close = memchr(close, '"', (size_t)(s->end - close))) && close + 1 < s->end && close[1] == '"')
        close += 2;
    if (!close) {
        *cell = (wm_cell){WM_CELL_UNCLOSED, NAN, {start, (size_t)(s->end - start)}, false};
        return s->end;
    }
    const char *end = cell_end(s, close + 1);
    if (past_blanks(s, close + 1) >= end)
        *cell = classify(s, (wm_span){start + 1, (size_t)(close - start - 1)}, true);
    else
        *cell = (wm_cell){WM_CELL_WORD, NAN, {start, (size_t)(end - start)}, false};
    return end;
}

static const char *take_plain(const wm_csv_scanner *s, const char *start, wm_cell *cell)
{
    const char *end = cell_end(s, start);
    *cell = classify(s, (wm_span){start, (size_t)(end - start)}, false);
    return end;
}

/* The usual cell, without a copy; NULL if it is anything else. A comment may follow it. */
static inline const char *take_number(const wm_csv_scanner *s, const char *start, wm_cell *cell)
{
    const char *end = wm_number_read(start, s->end, &cell->value), *next = past_blanks(s, end);
    if (end == start || !isfinite(cell->value) ||
        !(ends_cell(s, end) || ends_cell(s, next) || (next > end && starts_comment(s, next))))
        return NULL;
    *cell = (wm_cell){WM_CELL_NUMBER, cell->value, {start, (size_t)(end - start)}, false};
    return end;
}

bool wm_csv_next_cell(wm_csv_scanner *s, wm_cell *cell)
{
    if (!s->in_row)
        return false;
    const char *start = past_blanks(s, s->at), *end = take_number(s, start, cell);
    if (!end)
        end = start < s->end && *start == '"' ? take_quoted(s, start, cell) : take_plain(s, start, cell);
    s->column++;
    s->at = past_blanks(s, end);
    if (ends_line(s, s->at) || (*s->at == '#' && starts_comment(s, s->at)))
        leave_line(s);
    else if (s->separator != ' ')
        s->at++;
    return true;
}

/* A lone "" is how pandas writes a missing value in a single column, so that row is not empty. */
static bool skip_if_empty(wm_csv_scanner *s)
{
    wm_csv_scanner ahead = *s;
    wm_cell cell = {0};
    while (wm_csv_next_cell(&ahead, &cell))
        if (cell.kind != WM_CELL_EMPTY)
            return false;
    if (ahead.column == 1 && cell.quoted)
        return false;
    *s = ahead;
    return true;
}

bool wm_csv_next_row(wm_csv_scanner *s)
{
    for (wm_cell unread; wm_csv_next_cell(s, &unread);)
        continue;
    while (s->at < s->end) {
        const char *start = past_blanks(s, s->at);
        s->row++;
        s->column = 0;
        s->in_row = true;
        if (start < s->end && isdigit((unsigned char)*start))
            return true;
        /* A spreadsheet quotes a comment that has the separator in it. */
        if (starts_comment(s, start) || wm_span_starts((wm_span){start, (size_t)(s->end - start)}, "\"# "))
            leave_line(s);
        else if (!skip_if_empty(s))
            return true;
    }
    return false;
}
