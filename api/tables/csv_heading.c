/* Finds the header among a CSV file's first rows. A row is treated as a title or a header only if it could not be a row
 * of data with a mistake in it. A doubtful row either stays data, and is then refused with its row and column, or is
 * refused here with a message that gives both interpretations. */
#include "api/tables/csv_heading.h"

#include "api/tables/columns.h"
#include "api/tables/csv_first_row.h"
#include "api/tables/header_name.h"
#include "compute/core/common.h"
#include "compute/core/words.h"

#include <ctype.h>
#include <string.h>

static bool is_like_data(const wm_csv_search *s, const wm_csv_row *row)
{
    const size_t values = row->numbers + row->damaged;
    return values > 0 && (2 * values > wm_csv_row_width(s->typical) ||
                          (row->filled == s->typical->filled && row->first.kind == s->typical->first.kind));
}

/* Whether the data starts at this row. Lines of settings such as "Temperature,37" look like labelled data; they are
 * told apart only when an empty row and then a row of text follow them. */
static bool begins_data(const wm_csv_search *s, const wm_csv_row *row)
{
    if (!is_like_data(s, row))
        return false;
    while (row < s->end && row->first.kind == WM_CELL_WORD && wm_csv_row_width(row) <= 2)
        if (wm_csv_follows_gap(s, ++row) && row->numbers == 0 && row->words > row->damaged)
            return false;
    return true;
}

static bool is_units(const wm_csv_row *row)
{
    size_t units = 0;
    wm_csv_scanner scanner = row->start;
    for (wm_text_cell cell; wm_csv_next_cell(&scanner, &cell);) {
        if (cell.kind == WM_CELL_EMPTY || wm_span_is(cell.text, "-"))
            continue;
        const bool is_text = cell.kind == WM_CELL_WORD || wm_span_starts(cell.text, "1/") ||
                             wm_span_is(cell.text, "%") || wm_span_is(cell.text, "$");
        if (!is_text || !wm_header_is_unit(cell.text) || memmem(cell.text.data, cell.text.size, "rad", 3))
            return false;
        if (!wm_csv_pattern_has_number(&row->start.pattern, scanner.column - 1) && !strchr("([", cell.text.data[0]))
            return false; /* a label, such as A or m */
        units++;
    }
    return units > 0;
}

static bool has_cell(const wm_csv_row *row, wm_span text)
{
    wm_csv_scanner scanner = row->start;
    for (wm_text_cell cell; wm_csv_next_cell(&scanner, &cell);)
        if (wm_span_equals(cell.text, text))
            return true;
    return false;
}

/* Whether the row has words, and no numbers, above the columns of numbers. If it has such a word, its other names may
 * begin with a digit, as "10 mM" does. */
static bool has_names(const wm_csv_search *s, const wm_csv_row *row)
{
    const wm_csv_pattern *pattern = &row->start.pattern;
    const size_t shift = row->filled + 1 == s->typical->filled && row->cells < s->typical->cells;
    size_t words = 0, gaps = 0, numerals = 0;
    wm_csv_scanner scanner = row->start;
    for (wm_text_cell cell; wm_csv_next_cell(&scanner, &cell);) {
        if (pattern->numbered > 0 && !wm_csv_pattern_has_number(pattern, scanner.column - 1 + shift))
            continue;
        words += cell.kind == WM_CELL_WORD;
        gaps += cell.kind == WM_CELL_MISSING || cell.kind == WM_CELL_PLACEHOLDER || cell.kind == WM_CELL_UNCLOSED;
        numerals += cell.kind == WM_CELL_NUMBER_LIKE;
    }
    return row->numbers == 0 && words > 0 && words >= gaps && (gaps + numerals == 0 || !wm_csv_has_repeats(row));
}

/* Whether the row contains the label of the row below it, as the header of a matrix does. */
static bool names_the_rows(const wm_csv_search *s, const wm_csv_row *row)
{
    return s->is_matrix && row + 1 < s->end && row[1].first.kind == WM_CELL_WORD && wm_csv_row_width(row) > 1 &&
           !wm_span_equals(row->first.text, row[1].second.text) &&
           (row->numbers == 0 || !wm_span_equals(row->first.text, row[1].first.text)) &&
           has_cell(row, row[1].first.text);
}

/* Whether the header lacks a cell above the rows' labels, as R writes it. With commas and no quotes this needs more
 * evidence, since an extra cell in the data is more likely a number with a comma in it. */
static bool is_short_header(const wm_csv_search *s, const wm_csv_row *row, const wm_csv_row *data)
{
    if (!wm_csv_is_one_cell_short(s, row, data))
        return false;
    const size_t count = (size_t)(s->end - data);
    const wm_span text = wm_csv_row_text(s->typical);
    if (data->first.quoted && !data->second.quoted && s->end[-1].first.quoted)
        return true;
    if (wm_csv_column_is_text(data, count, row->leading_empty))
        return !wm_header_is_name(row->first.text) &&
               (row->start.separator != ',' || names_the_rows(s, row) || memchr(text.data, '.', text.size));
    return wm_csv_column_is_row_numbers(data, count, row->leading_empty) &&
           (s->reader->header == WM_HEADER_PRESENT ||
            (row->start.separator != ',' && wm_csv_row_width(row) > 1 && count > 1));
}

/* A row of several names is the header even if its width differs from the data's, so that the mismatch is reported. */
static bool is_header(const wm_csv_search *s, const wm_csv_row *row)
{
    if (names_the_rows(s, row))
        return true;
    if (!has_names(s, row) || wm_csv_starts_on_diagonal(s, row))
        return false;
    return row->filled == s->typical->filled || is_short_header(s, row, row + 1) ||
           (wm_csv_row_width(row) > 1 && !wm_csv_is_prose(s, row) && !wm_csv_follows_gap(s, row + 1));
}

static bool is_sentence(wm_span text)
{
    enum { EXAMINED_BYTES = 4096 };
    size_t spaces = 0, digits = 0;
    for (size_t i = 0; i < text.size && i < EXAMINED_BYTES; i++) {
        if (text.data[i] == '(' || text.data[i] == '[')
            return false;
        spaces += text.data[i] == ' ';
        digits += isdigit((unsigned char)text.data[i]) || text.data[i] == ':';
    }
    return spaces > 1 || (spaces > 0 && digits > 0) || wm_span_starts(text, "sep=");
}

/* Whether the text is surely a column's name and not a placeholder for a number: a symbol such as c0, a name with a
 * unit, or the field's own name. */
static bool is_plainly_a_name(const wm_csv_search *s, wm_span text)
{
    const wm_header_name name = wm_header_name_of(text);
    return name.unit.size > 0 || strpbrk(name.letters, "0123456789") ||
           wm_text_distance(name.letters, s->reader->field->name) <= 1;
}

/* A row that could be the header, with the answers that take a pass over it. It is compared with each later one. */
typedef struct {
    const wm_csv_row *row;
    bool names_the_rows, has_repeats, is_prose, is_sentence;
} candidate;

static candidate candidate_of(const wm_csv_search *s, const wm_csv_row *row)
{
    return (candidate){row, names_the_rows(s, row), wm_csv_has_repeats(row), wm_csv_is_prose(s, row),
                       is_sentence(row->first.text)};
}

/* Whether the lower of two candidates is the header, and the upper one a title. If not, the lower one is a first row of
 * data in which no number could be read. */
static bool replaces(const wm_csv_search *s, candidate upper, candidate lower)
{
    const wm_span upper_first = upper.row->first.text, lower_first = lower.row->first.text;
    bool gap = false;
    for (const wm_csv_row *row = upper.row + 1; row <= lower.row; row++)
        gap |= wm_csv_follows_gap(s, row) || row->filled == 0;
    if (upper.names_the_rows || wm_header_is_name(upper_first) || lower.row->damaged > 0 || lower.has_repeats ||
        is_units(lower.row))
        return lower.names_the_rows;
    if (wm_csv_row_width(upper.row) == 1 && wm_csv_row_width(s->typical) == 1)
        return gap || upper.is_sentence || is_plainly_a_name(s, lower_first);
    return gap || upper.row->filled != s->typical->filled || upper.has_repeats || upper.is_prose ||
           wm_header_is_name(lower_first) || wm_header_is_index(lower_first) || lower.names_the_rows;
}

static candidate find_text_header(const wm_csv_search *s)
{
    candidate found = {0};
    for (const wm_csv_row *row = s->first; row < s->end; row++) {
        if (is_header(s, row)) {
            const candidate lower = candidate_of(s, row);
            found = !found.row || replaces(s, found, lower) ? lower : found;
        } else if (begins_data(s, row)) {
            break;
        }
    }
    return found;
}

/* The last row above the data that names the columns that the field needs. A title may happen to name them too. Where
 * no column is needed, so may a row of data such as "van,Depot", and the header is the first that names the most. */
static wm_status find_declared_header(const wm_csv_search *s, const wm_csv_row **found, wm_error *err)
{
    const bool needs_none = wm_columns_are_all_optional(s->reader->field->columns);
    size_t best_score = 0;
    for (const wm_csv_row *row = s->first; row < s->end && !(*found && row->numbers > 0); row++) {
        if (row->words > (row->numbers > 0) && wm_csv_row_width(row) <= WM_WIDEST_TABLE &&
            (row->numbers == 0 || row->numbers < s->typical->numbers || row->words > s->typical->words)) {
            wm_texts headers;
            WM_TRY(wm_csv_row_texts(row->start, 0, row->leading_empty, row->filled, &headers, s->reader->arena, err));
            if (wm_columns_are_named(s->reader, headers) &&
                wm_columns_match(s->reader, headers, WM_NO_COLUMN).complete) {
                const size_t score = wm_columns_score(s->reader, headers);
                *found = needs_none && score <= best_score ? *found : row;
                best_score = WM_MAX(best_score, score);
                continue;
            }
        }
        if (begins_data(s, row))
            break;
    }
    return WM_OK;
}

/* The first row that names the column of identifiers, which may look like headers themselves, as "A1" does. A title
 * that is only that name is narrower than the rows below. */
static const wm_csv_row *find_identifiers_header(const wm_csv_search *s)
{
    for (const wm_csv_row *row = s->first; row < s->end; row++)
        if (wm_csv_names_identifiers(s->reader, row) &&
            (wm_csv_row_width(row) > 1 || wm_csv_row_width(s->typical) == 1))
            return row;
    return NULL;
}

wm_status wm_csv_find_heading(const wm_table_reader *reader, const wm_csv_sample *sample, wm_csv_heading *heading,
                              wm_error *err)
{
    const wm_csv_search s = wm_csv_search_open(reader, sample);
    *heading = (wm_csv_heading){0};
    if (reader->header != WM_HEADER_ABSENT && reader->field->columns && !(reader->field->flags & WM_OTHER_COLUMNS))
        WM_TRY(find_declared_header(&s, &heading->header, err));
    else if (reader->header != WM_HEADER_ABSENT)
        heading->header = find_identifiers_header(&s);
    if (reader->header != WM_HEADER_ABSENT && !heading->header) {
        const candidate found = find_text_header(&s);
        const wm_csv_row *row = heading->header = found.row;
        /* A row such as hot,hot,hot is more likely data with words for numbers than a header, where none is needed. */
        if (row && reader->header == WM_HEADER_AUTO && reader->field->kind != WM_TABLE && wm_csv_row_width(row) > 1 &&
            found.has_repeats && !is_units(row) &&
            (row->leading_empty > s.typical->leading_empty ||
             wm_span_equals(row->last.text, wm_csv_cell_at(row, row->filled - 2).text)) &&
            !found.names_the_rows)
            return wm_csv_refuse_first_row(&s, row, "has text that repeats, which may stand for missing numbers", err);
    }
    if (!heading->header)
        WM_TRY(wm_csv_classify_first_rows(&s, sample->has_all_rows, heading, err));
    if (heading->header) {
        heading->data = heading->header + 1;
        if (heading->data + 1 < s.end && is_units(heading->data) && !names_the_rows(&s, heading->header))
            heading->data++;
        heading->header_is_short = is_short_header(&s, heading->header, heading->data);
    }
    heading->titles = (size_t)((heading->header ? heading->header : heading->data) - s.first);
    return WM_OK;
}
