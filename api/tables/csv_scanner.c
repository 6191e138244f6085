#include "api/tables/csv_scanner.h"

#include "compute/core/common.h"
#include "compute/core/number.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    CELL_WORK = 4,      /* beyond its bytes, in the units of a wm_poller */
    LONGEST_RUN = 4096, /* cells, lines or bytes that a tight loop takes between polls */
};

wm_csv_scanner wm_csv_scan(wm_span text, char separator, wm_poller *poller)
{
    text = wm_skip_mark(text);
    text.size -= text.size > 0 && text.data[text.size - 1] == '\x1A'; /* DOS's end of file */
    return (wm_csv_scanner){.at = text.data, .end = text.data + text.size, .poller = poller, .separator = separator};
}

/* Counts the bytes passed since `from` as work. */
static inline void poll_since(wm_csv_scanner *s, const char *from)
{
    if (wm_poll(s->poller, (size_t)(s->at - from) + CELL_WORK)) {
        s->at = s->end;
        s->in_row = false;
    }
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
    for (size_t size = 1; !ends_cell(s, at); size++, at++)
        if (size % LONGEST_RUN == 0 && wm_poll(s->poller, LONGEST_RUN))
            break;
    return at;
}

/* Python's csv module on Windows ends a line with two returns and a line feed, unless it is told not to. */
static inline const char *past_line_end(const wm_csv_scanner *s, const char *at)
{
    if (at == s->end || *at == '\n')
        return at == s->end ? at : at + 1;
    const char *feed = at + 1 < s->end && at[1] == '\r' ? at + 2 : at + 1;
    return feed < s->end && *feed == '\n' ? feed + 1 : at + 1;
}

static inline void leave_line(wm_csv_scanner *s)
{
    while (!ends_line(s, s->at))
        s->at++;
    s->at = past_line_end(s, s->at);
    s->lines_done++;
    s->in_row = false;
}

static void leave_comment(wm_csv_scanner *s)
{
    s->first_comment_line = s->comments++ ? s->first_comment_line : s->lines_done + 1;
    leave_line(s);
}

/* Whether a comment starts here, after a number and a blank, as numpy.loadtxt allows. #3 and #N/A are cells. */
static bool starts_trailing_comment(const wm_csv_scanner *s, const char *at)
{
    return at < s->end && *at == '#' && !(at + 1 < s->end && isdigit((unsigned char)at[1])) &&
           !wm_text_cell_is_error((wm_span){at, (size_t)(cell_end(s, at) - at)});
}

/* Each of these three returns the cell's end. */
static const char *take_quoted(wm_csv_scanner *s, const char *start, wm_text_cell *cell)
{
    const char *close = start + 1;
    while ((close = memchr(close, '"', (size_t)(s->end - close))) && close + 1 < s->end && close[1] == '"' &&
           !wm_poll(s->poller, 2))
        close += 2;
    if (!close) {
        *cell = (wm_text_cell){WM_CELL_UNCLOSED, NAN, {start, (size_t)(s->end - start)}, false};
        return s->end;
    }
    const char *end = cell_end(s, close + 1);
    bool spans_lines = false;
    for (const char *at = start; at < close && !wm_poll(s->poller, 1);) {
        const bool breaks = ends_line(s, at);
        spans_lines |= breaks;
        s->lines_done += breaks;
        at = breaks ? past_line_end(s, at) : at + 1;
    }
    if (past_blanks(s, close + 1) >= end)
        *cell = wm_text_cell_of((wm_span){start + 1, (size_t)(close - start - 1)}, true, s->decimal);
    else /* A stray quote that finds another further down has swallowed the rows between. */
        *cell =
            (wm_text_cell){spans_lines ? WM_CELL_UNCLOSED : WM_CELL_WORD, NAN, {start, (size_t)(end - start)}, false};
    return end;
}

static const char *take_plain(const wm_csv_scanner *s, const char *start, wm_text_cell *cell)
{
    const char *end = cell_end(s, start);
    *cell = wm_text_cell_of((wm_span){start, (size_t)(end - start)}, false, s->decimal);
    return end;
}

/* The fast path for a plain number. Returns NULL if the cell is anything else. */
static inline const char *take_number(const wm_csv_scanner *s, const char *start, wm_text_cell *cell)
{
    const char *end = wm_number_read(start, s->end, &cell->value), *next = past_blanks(s, end);
    if (end == start || !isfinite(cell->value) ||
        !(ends_cell(s, end) || ends_cell(s, next) || (next > end && starts_trailing_comment(s, next))) ||
        (s->decimal.mark == ',' && memchr(start, '.', (size_t)(end - start))))
        return NULL;
    *cell = (wm_text_cell){WM_CELL_NUMBER, cell->value, {start, (size_t)(end - start)}, false};
    return end;
}

bool wm_csv_next_cell(wm_csv_scanner *s, wm_text_cell *cell)
{
    if (!s->in_row)
        return false;
    const char *from = s->at, *start = past_blanks(s, from), *end = take_number(s, start, cell);
    if (!end)
        end = start < s->end && *start == '"' ? take_quoted(s, start, cell) : take_plain(s, start, cell);
    s->column++;
    s->at = past_blanks(s, end);
    if (ends_line(s, s->at))
        leave_line(s);
    else if (cell->kind == WM_CELL_NUMBER && starts_trailing_comment(s, s->at))
        leave_comment(s);
    else if (s->separator != ' ')
        s->at++;
    poll_since(s, from);
    return true;
}

size_t wm_csv_take_numbers(wm_csv_scanner *s, double *values, size_t most)
{
    const char *from = s->at;
    size_t count = 0;
    for (; count < WM_MIN(most, LONGEST_RUN) && s->in_row && s->decimal.mark == '.'; count++) {
        const char *start = past_blanks(s, s->at), *end = wm_number_read(start, s->end, &values[count]);
        if (end == start || !isfinite(values[count]))
            break;
        const char *next = s->separator == ' ' ? past_blanks(s, end) : end;
        if (ends_line(s, next)) {
            s->at = next;
            leave_line(s);
        } else if (*end == s->separator && *next != '#') {
            s->at = next + (s->separator != ' ');
        } else {
            break;
        }
    }
    s->column += count;
    poll_since(s, from);
    return count;
}

/* Whether a line that begins with # is shaped like a row of data, and so is no comment. `after` is past the #. */
static bool could_be_row(const wm_csv_scanner *s, const char *after)
{
    const wm_csv_pattern *pattern = &s->pattern;
    const bool touches_hash = !ends_line(s, after) && !is_blank(s, *after) && *after != '#';
    wm_csv_scanner line = *s;
    line.at = after;
    line.decimal.mark = 0;
    for (line.end = after; !ends_line(s, line.end);)
        line.end++;
    size_t filled = 0, values = 0, words = 0;
    for (wm_text_cell cell; wm_csv_next_cell(&line, &cell);) {
        const size_t column = line.column - 1;
        filled = cell.kind == WM_CELL_EMPTY ? filled : line.column;
        if (!wm_csv_pattern_has_number(pattern, column) || cell.kind == WM_CELL_EMPTY)
            continue;
        words += cell.kind == WM_CELL_WORD && !(column == 0 && touches_hash);
        values += cell.kind == WM_CELL_NUMBER || (column > 0 && cell.kind != WM_CELL_WORD);
    }
    /* Spaces split any sentence into cells, so with that separator the line must have no words where numbers belong. */
    const bool has_values =
        values > 0 &&
        (s->separator == ' ' ? words == 0 : values > words || touches_hash || !wm_csv_pattern_has_number(pattern, 0));
    return line.column >= pattern->numbered && filled <= pattern->cells &&
           (has_values || (touches_hash && line.column > 1 && isdigit((unsigned char)*after)));
}

static bool is_colour(wm_span text)
{
    size_t digits = 0;
    while (digits + 1 < text.size && isxdigit((unsigned char)text.data[digits + 1]))
        digits++;
    return digits == 6 && text.size == 7;
}

static bool starts_comment(const wm_csv_scanner *s, const char *start)
{
    /* A spreadsheet quotes a comment that has the separator in it. */
    const bool quoted = *start == '"' && wm_span_starts((wm_span){start, (size_t)(s->end - start)}, "\"# ");
    if ((*start != '#' && !quoted) || s->pattern.cells == SIZE_MAX)
        return false;
    wm_csv_scanner ahead = *s;
    wm_text_cell first = {0}, second = {0};
    wm_csv_next_cell(&ahead, &first);
    if (s->has_colours && is_colour(first.text))
        return false;
    if (quoted || wm_text_cell_is_error(first.text))
        wm_csv_next_cell(&ahead, &second);
    if (quoted) {
        while (second.kind == WM_CELL_EMPTY && wm_csv_next_cell(&ahead, &second))
            continue;
        return second.kind == WM_CELL_EMPTY && ahead.lines_done <= s->lines_done + 1;
    }
    if (wm_text_cell_is_error(first.text)) {
        /* A line of hashes is usually a divider among comments. In a file of one column, though, it may be a
         * spreadsheet's way of showing a number that is too wide. */
        const bool among_comments = s->comments > 0 || (ahead.at < s->end && *ahead.at == '#');
        return first.text.data[1] == '#' && second.kind != WM_CELL_NUMBER && second.kind != WM_CELL_PLACEHOLDER &&
               (s->pattern.cells != 1 || (among_comments && first.text.size > 11));
    }
    return s->pattern.cells == 0 || !could_be_row(s, start + 1);
}

/* A lone "" is how pandas writes a missing value in a single column, so that row is not empty. */
static bool skip_if_empty(wm_csv_scanner *s)
{
    wm_csv_scanner ahead = *s;
    wm_text_cell cell = {0};
    while (wm_csv_next_cell(&ahead, &cell))
        if (cell.kind != WM_CELL_EMPTY)
            return false;
    if (ahead.column == 1 && cell.quoted)
        return false;
    *s = ahead;
    s->empty_line = s->empty_line ? s->empty_line : s->line;
    s->separators_line = s->separators_line || s->column == 1 ? s->separators_line : s->line;
    return true;
}

/* The fast path through empty lines, which have no cell to classify. */
static void skip_line_ends(wm_csv_scanner *s)
{
    const char *at = s->at;
    size_t lines = 0;
    for (; lines < LONGEST_RUN && at < s->end && ends_line(s, at); lines++)
        at = *at == '\n' ? at + 1 : past_line_end(s, at);
    s->at = at;
    s->lines_done += lines;
    s->empty_line = s->empty_line ? s->empty_line : s->line;
    s->in_row = false;
}

bool wm_csv_next_row(wm_csv_scanner *s)
{
    for (wm_text_cell unread; s->in_row && wm_csv_next_cell(s, &unread);)
        continue;
    s->empty_line = s->separators_line = 0;
    while (s->at < s->end) {
        const char *from = s->at, *start = past_blanks(s, from);
        s->line = s->lines_done + 1;
        s->column = 0;
        s->in_row = true;
        if (start < s->end && ((*start >= '0' && *start <= '9') || *start == '-' || isalpha((unsigned char)*start)))
            return true;
        if (ends_line(s, start)) {
            s->at = start;
            skip_line_ends(s);
        } else if (starts_comment(s, start)) {
            leave_comment(s);
        } else if (!skip_if_empty(s)) {
            return true;
        }
        poll_since(s, from);
    }
    return false;
}
