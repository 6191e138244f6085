#include "api/tables/csv_sample.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <string.h>

enum { SAMPLE_BYTES = 64 << 10, LEAST_SAMPLE_ROWS = 4 };

wm_csv_row wm_csv_summarise_row(wm_csv_scanner *s)
{
    wm_csv_row row = {.start = *s};
    for (wm_text_cell cell; wm_csv_next_cell(s, &cell);) {
        if (row.filled > 0 && row.cells == row.leading_empty + 1)
            row.second = cell;
        row.cells++;
        if (cell.kind == WM_CELL_EMPTY)
            continue;
        if (row.filled == 0) {
            row.leading_empty = row.cells - 1;
            row.first = cell;
        }
        row.filled = row.cells;
        row.last = cell;
        row.numbers += cell.kind == WM_CELL_NUMBER || cell.kind == WM_CELL_BOOLEAN;
        row.words += cell.kind == WM_CELL_WORD;
        row.damaged += cell.kind >= WM_CELL_MISSING && cell.kind != WM_CELL_WORD;
    }
    return row;
}

static size_t count_spaces(wm_span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == ' ';
    return count;
}

static bool holds_any(wm_span text, const char *characters)
{
    while (*characters && !memchr(text.data, *characters, text.size))
        characters++;
    return *characters;
}

/* Scores how well the separator splits one row: a point for each number, with ties going to the fewest words.
 * Semicolons, tabs and bars are seldom part of a cell, so finding one there counts against the comma or the space. */
static double row_score(wm_csv_scanner *s)
{
    const bool is_common = s->separator == ',' || s->separator == ' ';
    const char *start = s->at;
    double numbers = 0, words = 0, other_separators = 0;
    for (wm_text_cell cell; wm_csv_next_cell(s, &cell);) {
        if (cell.kind == WM_CELL_NUMBER || cell.kind == WM_CELL_BOOLEAN || cell.kind == WM_CELL_MISSING) {
            numbers += 1 + (is_common ? 0 : (double)count_spaces(cell.text));
        } else if (cell.kind != WM_CELL_EMPTY) {
            words += !cell.quoted;
            other_separators += is_common && !cell.quoted && holds_any(cell.text, s->separator == ',' ? ";\t|" : ";|,");
        }
    }
    /* Split at spaces, any sentence or name may have a number in it. */
    if (s->separator == ' ' && (words > 1 || (words > 0 && memchr(start, '\t', (size_t)(s->at - start)))))
        numbers = 0;
    return numbers - other_separators - (numbers > 0 ? words / (2 * SAMPLE_BYTES) : 0);
}

static double separator_score(wm_span head, char separator, wm_poller *poller)
{
    double sum = 0;
    wm_csv_scanner s = wm_csv_scan(head, separator, poller);
    size_t rows = 0, lone_numbers = 0;
    for (; rows < WM_CSV_SAMPLE_ROWS && wm_csv_next_row(&s); rows++) {
        const double fit = row_score(&s);
        lone_numbers += s.column == 1 && fit > 0;
        sum += fit;
    }
    /* A space in a header such as "Run 1" must not split a file of one column in two. */
    return separator == ' ' && 2 * lone_numbers >= rows ? 0 : sum;
}

/* With the decimal mark known, 1,5 or 1,200 alone on each line is one number. */
static bool is_single_column(wm_span head, char decimal, wm_poller *poller)
{
    wm_csv_scanner s = wm_csv_scan(head, ';', poller);
    s.decimal = (wm_decimal){decimal, true};
    size_t numbers = 0;
    for (size_t rows = 0; rows < WM_CSV_SAMPLE_ROWS && wm_csv_next_row(&s); rows++) {
        const wm_csv_row row = wm_csv_summarise_row(&s);
        if (row.cells > 1 || (numbers > 0 && row.numbers == 0 && s.at < s.end))
            return false;
        numbers += row.numbers;
    }
    return numbers > 0;
}

char wm_csv_find_separator(wm_span text, char decimal, wm_poller *poller)
{
    wm_csv_scanner comments = wm_csv_scan(text, ',', poller);
    wm_csv_next_row(&comments);
    const wm_span head = {comments.at, WM_MIN((size_t)(comments.end - comments.at), SAMPLE_BYTES)};
    if (decimal && is_single_column(head, decimal, poller))
        return ';';
    char best = ',';
    double best_score = 0;
    bool has_comma_score = false;
    for (const char *other = "\t;| "; *other; other++) {
        if (!memchr(head.data, *other, head.size))
            continue;
        best_score = has_comma_score ? best_score : separator_score(head, ',', poller);
        has_comma_score = true;
        /* Splitting at spaces would lose the empty cells between tabs, so it must give strictly more numbers. */
        const double other_score = separator_score(head, *other, poller) - (*other == ' ' && best != ',' ? 0.5 : 0);
        best = (char)(other_score > best_score && (other_score > 0 || *other != ' ') ? *other : best);
        best_score = best == *other ? other_score : best_score;
    }
    return best;
}

/* Returns whether it passed over a comment. */
static bool summarise_rows(wm_csv_scanner s, wm_csv_sample *sample, size_t room)
{
    size_t with_numbers = 0;
    sample->typical = sample->rows;
    for (sample->count = 0; !(sample->has_all_rows = !wm_csv_next_row(&s)) && sample->count < room; sample->count++) {
        if (with_numbers >= LEAST_SAMPLE_ROWS && s.at - sample->rows[0].start.at > SAMPLE_BYTES)
            break;
        wm_csv_row *row = &sample->rows[sample->count];
        *row = wm_csv_summarise_row(&s);
        with_numbers += row->numbers > 0;
        sample->typical = row->numbers >= sample->typical->numbers ? row : sample->typical;
    }
    return s.comments > 0;
}

static wm_csv_pattern pattern_of(const wm_csv_sample *sample)
{
    wm_csv_pattern pattern = {0};
    if (sample->count == 0)
        return pattern;
    /* If the file has no plain numbers, as when every angle is written like 60.2N, number-like cells mark the columns
     * of numbers. */
    const wm_text_cell_kind kind = sample->typical->numbers > 0 ? WM_CELL_NUMBER : WM_CELL_NUMBER_LIKE;
    wm_csv_scanner s = sample->typical->start;
    for (wm_text_cell cell; wm_csv_next_cell(&s, &cell);) {
        if (cell.kind != kind && cell.kind != WM_CELL_BOOLEAN)
            continue;
        pattern.numbered = s.column;
        pattern.numbers |= s.column <= 64 ? UINT64_C(1) << (s.column - 1) : 0;
    }
    for (size_t i = 0; i < sample->count && pattern.numbered > 0; i++)
        pattern.cells = WM_MAX(pattern.cells, sample->rows[i].cells);
    return pattern;
}

/* Whether the first row is only the header of a column of identifiers or names, so that "well 1" below it is one cell.
 */
static bool is_list_of_identifiers(const wm_table_reader *reader, wm_csv_scanner s)
{
    if (!wm_csv_next_row(&s))
        return false;
    const wm_csv_row row = wm_csv_summarise_row(&s);
    const wm_field *names = wm_fields_with(reader->field->columns, WM_ROW_NAMES);
    return row.cells == 1 && (wm_csv_names_identifiers(reader, &row) ||
                              (reader->field->kind == WM_TABLE && names && wm_span_is(row.first.text, names->name)));
}

bool wm_csv_names_identifiers(const wm_table_reader *reader, const wm_csv_row *row)
{
    const wm_field *column = wm_fields_with(reader->field->columns, WM_IDENTIFIER | WM_REQUIRED);
    wm_csv_scanner s = row->start;
    for (wm_text_cell cell; column && wm_csv_next_cell(&s, &cell);)
        if (wm_span_is(cell.text, column->name) ||
            (column->spellings && wm_word_is_among(cell.text, column->spellings)))
            return true;
    return false;
}

wm_status wm_csv_take_sample(const wm_table_reader *reader, wm_span text, wm_csv_sample *sample, wm_error *err)
{
    const size_t room = WM_MIN(text.size / 2 + 1, WM_CSV_SAMPLE_ROWS);
    WM_TRY_ALLOC(reader->arena, sample->rows, room, err);
    wm_csv_scanner s = wm_csv_scan(text, wm_csv_find_separator(text, reader->decimal, reader->poller), reader->poller);
    s.has_colours = wm_fields_with(reader->field->columns, WM_LABELS) != NULL;
    if (s.separator == ' ' && is_list_of_identifiers(reader, s))
        s.separator = '\t';
    const bool has_comments = summarise_rows(s, sample, room);
    wm_csv_pattern pattern = pattern_of(sample);
    if (has_comments && pattern.cells == 0 && !s.has_colours) { /* every name may begin with # */
        s.pattern.cells = SIZE_MAX;
        summarise_rows(s, sample, room);
        pattern = pattern_of(sample);
    }
    s.pattern = pattern;
    if (has_comments)
        summarise_rows(s, sample, room);
    for (size_t i = 0; i < sample->count; i++)
        sample->rows[i].start.pattern = pattern;
    return wm_poll_status(reader->poller, 0, err);
}

wm_text_cell wm_csv_cell_at(const wm_csv_row *row, size_t column)
{
    if (column == row->leading_empty && row->filled > 0)
        return row->first;
    wm_csv_scanner s = row->start;
    for (wm_text_cell cell; wm_csv_next_cell(&s, &cell);)
        if (s.column > column)
            return cell;
    return (wm_text_cell){.text = {""}};
}

wm_status wm_csv_row_texts(wm_csv_scanner s, size_t blanks, size_t first, size_t end, wm_texts *texts, wm_arena *arena,
                           wm_error *err)
{
    wm_text_list list = wm_text_list_open(arena);
    for (size_t i = 0; i < blanks; i++)
        wm_text_list_add(&list, &(wm_text_cell){0});
    for (size_t column = 0; column < end && !wm_poll(s.poller, 1); column++) {
        wm_text_cell cell = {0};
        wm_csv_next_cell(&s, &cell);
        if (column >= first)
            wm_text_list_add(&list, &cell);
    }
    WM_TRY(wm_text_list_close(&list, texts, arena, err));
    return wm_poll_status(s.poller, 0, err);
}

/* True of 2024-01-05, 5.1.2024 and 10:30, and false of 0.1-119 and 1.234.567. */
static bool is_date_or_time(wm_span text)
{
    const size_t at = wm_leading_digits(text);
    if (at == 0 || at > 4 || at + 2 >= text.size)
        return false;
    const char mark = text.data[at];
    const char *again = memchr(text.data + at + 1, mark, WM_MIN(text.size - at - 1, 4));
    if (mark == '.')
        return again && again - text.data < (ptrdiff_t)at + 4;
    return mark == ':' || ((mark == '-' || mark == '/') && (again || at == 4));
}

/* What a column's cells in the sample are. */
typedef struct {
    uint8_t numbers, labels, damaged;
} column_tally;

_Static_assert(WM_CSV_SAMPLE_ROWS <= UINT8_MAX, "a tally counts the sample's rows in bytes");

static void tally_cell(column_tally *tally, const wm_text_cell *cell)
{
    if (cell->kind == WM_CELL_NUMBER || cell->kind == WM_CELL_BOOLEAN)
        tally->numbers++;
    else if (cell->kind == WM_CELL_WORD || (cell->kind == WM_CELL_NUMBER_LIKE && is_date_or_time(cell->text)))
        tally->labels++;
    else if (cell->kind != WM_CELL_EMPTY && !wm_text_cell_has_long_word(cell))
        tally->damaged++;
}

static bool shows_text(column_tally tally)
{
    return tally.numbers == 0 && tally.labels > 0 && tally.labels >= tally.damaged;
}

bool wm_csv_column_is_text(const wm_csv_row *rows, size_t count, size_t column)
{
    column_tally tally = {0};
    for (size_t i = 0; i < count && tally.numbers == 0; i++) {
        const wm_text_cell cell = wm_csv_cell_at(&rows[i], column);
        tally_cell(&tally, &cell);
    }
    return shows_text(tally);
}

wm_status wm_csv_find_text_columns(const wm_csv_row *rows, size_t count, size_t first, size_t width, bool **is_text,
                                   wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, *is_text, width, err);
    column_tally *tallies = wm_arena_zeros(arena, width, sizeof *tallies, err);
    if (!tallies)
        return WM_UNAVAILABLE;
    for (size_t i = 0; i < count; i++) {
        wm_csv_scanner s = rows[i].start;
        for (wm_text_cell cell; s.column < first + width && wm_csv_next_cell(&s, &cell);)
            if (s.column > first)
                tally_cell(&tallies[s.column - 1 - first], &cell);
    }
    for (size_t i = 0; i < width; i++)
        (*is_text)[i] = shows_text(tallies[i]);
    return WM_OK;
}

bool wm_csv_column_is_row_numbers(const wm_csv_row *rows, size_t count, size_t column)
{
    const double start = count > 0 ? wm_csv_cell_at(rows, column).value : -1;
    for (size_t i = 0; i < count; i++) {
        const wm_text_cell cell = wm_csv_cell_at(&rows[i], column);
        if (cell.kind != WM_CELL_NUMBER || cell.value != start + (double)i)
            return false;
    }
    return start == 0 || start == 1;
}

wm_span wm_csv_row_text(const wm_csv_row *row)
{
    const wm_text_cell last = row->last;
    if (row->filled <= row->leading_empty + 1)
        return row->filled ? last.text : wm_span_of("");
    const char *start = row->first.text.data - row->first.quoted;
    return (wm_span){start, (size_t)(last.text.data + last.text.size + last.quoted - start)};
}

bool wm_csv_is_consecutive(const wm_csv_row *row, size_t first, double *start)
{
    wm_csv_scanner scanner = row->start;
    for (wm_text_cell cell; scanner.column < row->filled && wm_csv_next_cell(&scanner, &cell);) {
        if (scanner.column <= first)
            continue;
        *start = scanner.column == first + 1 ? cell.value : *start;
        if (cell.kind != WM_CELL_NUMBER || wm_leading_digits(cell.text) < cell.text.size ||
            cell.value != *start + (double)(scanner.column - 1 - first))
            return false;
    }
    return row->filled > first;
}
