/* A row is taken out of the data only if it could not be data with a mistake in it. Whatever is in doubt stays data,
 * where it is refused by row and column, or is refused here with both readings. */
#include "api/tables/csv_heading.h"

#include "api/tables/columns.h"
#include "api/tables/header_name.h"
#include "compute/core/common.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef wm_csv_outline outline;

typedef struct {
    const wm_reader *reader;
    const outline *first, *end, *typical;
    bool is_matrix;
} search;

static bool same_text(wm_span a, wm_span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static bool follows_gap(const search *s, const outline *row)
{
    return row < s->end && row->start.empty_line;
}

static bool is_like_data(const search *s, const outline *row)
{
    const size_t values = row->numbers + row->damaged;
    return values > 0 && (2 * values > wm_csv_span(s->typical) ||
                          (row->filled == s->typical->filled && row->first.kind == s->typical->first.kind));
}

/* Settings such as "Temperature,37" look like labelled data, so only an empty row and then text sets them apart. */
static bool begins_data(const search *s, const outline *row)
{
    if (!is_like_data(s, row))
        return false;
    while (row < s->end && row->first.kind == WM_CELL_WORD && wm_csv_span(row) <= 2)
        if (follows_gap(s, ++row) && row->numbers == 0 && row->words > row->damaged)
            return false;
    return true;
}

/* Only the first cells are compared, so that a wide row takes little time. */
static bool has_repeats(const outline *row)
{
    enum { COMPARED = 64 };
    wm_span seen[COMPARED];
    size_t count = 0;
    wm_csv_scanner scanner = row->start;
    for (wm_cell cell; scanner.column < row->filled && wm_csv_next_cell(&scanner, &cell);) {
        if (scanner.column <= row->lead)
            continue;
        for (size_t i = 0; i < count; i++)
            if (same_text(seen[i], cell.text))
                return true;
        if (count < COMPARED)
            seen[count++] = cell.text;
    }
    return false;
}

static bool is_units(const outline *row)
{
    size_t units = 0;
    wm_csv_scanner scanner = row->start;
    for (wm_cell cell; wm_csv_next_cell(&scanner, &cell);) {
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

static bool has_cell(const outline *row, wm_span text)
{
    wm_csv_scanner scanner = row->start;
    for (wm_cell cell; wm_csv_next_cell(&scanner, &cell);)
        if (same_text(cell.text, text))
            return true;
    return false;
}

/* What makes a header is a word above a column of numbers. Beside one, names such as "10 mM" may stand. */
static bool has_names(const search *s, const outline *row)
{
    const wm_csv_pattern *pattern = &row->start.pattern;
    const size_t shift = row->filled + 1 == s->typical->filled && row->cells < s->typical->cells;
    size_t words = 0, gaps = 0, numerals = 0;
    wm_csv_scanner scanner = row->start;
    for (wm_cell cell; wm_csv_next_cell(&scanner, &cell);) {
        if (pattern->numbered > 0 && !wm_csv_pattern_has_number(pattern, scanner.column - 1 + shift))
            continue;
        words += cell.kind == WM_CELL_WORD;
        gaps += cell.kind == WM_CELL_MISSING || cell.kind == WM_CELL_STAND_IN || cell.kind == WM_CELL_UNCLOSED;
        numerals += cell.kind == WM_CELL_NUMERAL;
    }
    return row->numbers == 0 && words > 0 && words >= gaps && (gaps + numerals == 0 || !has_repeats(row));
}

/* Whatever a matrix's cities are called, its header has the label of the row below. */
static bool names_the_rows(const search *s, const outline *row)
{
    return s->is_matrix && row + 1 < s->end && row[1].first.kind == WM_CELL_WORD && wm_csv_span(row) > 1 &&
           !same_text(row->first.text, row[1].second.text) &&
           (row->numbers == 0 || !same_text(row->first.text, row[1].first.text)) && has_cell(row, row[1].first.text);
}

/* The first row of a matrix with text on its diagonal, and no labels. */
static bool starts_on_diagonal(const search *s, const outline *row)
{
    return s->is_matrix && row + 1 < s->end && row[1].second.kind == WM_CELL_WORD &&
           row[1].first.kind == WM_CELL_NUMBER &&
           (wm_csv_span(row) == 1 || same_text(row->first.text, row[1].second.text));
}

static bool has_comma_and_space(const outline *row)
{
    const wm_span text = wm_csv_row_text(row);
    return memmem(text.data, text.size, ", ", 2);
}

/* A sentence that the separator happens to split. */
static bool is_prose(const search *s, const outline *row)
{
    return row->start.separator == ' ' ||
           (row->start.separator == ',' && has_comma_and_space(row) && !has_comma_and_space(s->typical));
}

static bool is_one_cell_short(const search *s, const outline *row, const outline *data)
{
    for (const outline *below = data; below < s->end; below++)
        if (below->filled != row->filled + 1 || below->cells <= row->cells || below->lead != row->lead)
            return false;
    return data < s->end;
}

/* With commas and no quotes, a cell too many is likelier a number with a comma in it. */
static bool is_short_header(const search *s, const outline *row, const outline *data)
{
    if (!is_one_cell_short(s, row, data))
        return false;
    const size_t count = (size_t)(s->end - data);
    const wm_span text = wm_csv_row_text(s->typical);
    if (data->first.quoted && !data->second.quoted && s->end[-1].first.quoted)
        return true;
    if (wm_csv_column_is_text(data, count, row->lead))
        return !wm_header_is_name(row->first.text) &&
               (row->start.separator != ',' || names_the_rows(s, row) || memchr(text.data, '.', text.size));
    return wm_csv_column_counts(data, count, row->lead) &&
           (s->reader->header == WM_HEADER_PRESENT ||
            (row->start.separator != ',' && wm_csv_span(row) > 1 && count > 1));
}

/* A row of several names that does not fit the data is still its header, so that the misfit is refused. */
static bool is_header(const search *s, const outline *row)
{
    if (names_the_rows(s, row))
        return true;
    if (!has_names(s, row) || starts_on_diagonal(s, row))
        return false;
    return row->filled == s->typical->filled || is_short_header(s, row, row + 1) ||
           (wm_csv_span(row) > 1 && !is_prose(s, row) && !follows_gap(s, row + 1));
}

static bool is_sentence(wm_span text)
{
    size_t spaces = 0, digits = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '(' || text.data[i] == '[')
            return false;
        spaces += text.data[i] == ' ';
        digits += isdigit((unsigned char)text.data[i]) || text.data[i] == ':';
    }
    return spaces > 1 || (spaces > 0 && digits > 0) || wm_span_starts(text, "sep=");
}

/* Nobody writes these for a missing number: a symbol such as c0, a name with its unit, or the field's own name. */
static bool is_plainly_a_name(const search *s, wm_span text)
{
    const wm_header_name name = wm_header_name_of(text);
    return name.unit.size > 0 || strpbrk(name.letters, "0123456789") ||
           wm_text_distance(name.letters, s->reader->field->name) <= 1;
}

/* Of two rows that could each be the header, the lower may be a first row of data in which every number failed. */
static bool replaces(const search *s, const outline *upper, const outline *lower)
{
    bool gap = false;
    for (const outline *row = upper + 1; row <= lower; row++)
        gap |= follows_gap(s, row) || row->filled == 0;
    if (names_the_rows(s, upper) || wm_header_is_name(upper->first.text) || lower->damaged > 0 || is_units(lower) ||
        has_repeats(lower))
        return names_the_rows(s, lower);
    if (wm_csv_span(upper) == 1 && wm_csv_span(s->typical) == 1)
        return gap || is_sentence(upper->first.text) || is_plainly_a_name(s, lower->first.text);
    return gap || upper->filled != s->typical->filled || has_repeats(upper) || is_prose(s, upper) ||
           wm_header_is_name(lower->first.text) || wm_header_is_index(lower->first.text) || names_the_rows(s, lower);
}

static const outline *find_text_header(const search *s)
{
    const outline *found = NULL;
    for (const outline *row = s->first; row < s->end; row++) {
        if (is_header(s, row))
            found = !found || replaces(s, found, row) ? row : found;
        else if (begins_data(s, row))
            break;
    }
    return found;
}

/* The last row above the data that names the columns that the field needs. A title may happen to name them too. */
static wm_status find_declared_header(const search *s, const outline **found, wm_error *err)
{
    for (const outline *row = s->first; row < s->end && !(*found && row->numbers > 0); row++) {
        if (row->words > (row->numbers > 0) &&
            (row->numbers == 0 || row->numbers < s->typical->numbers || row->words > s->typical->words)) {
            wm_texts headers;
            WM_TRY(wm_csv_row_texts(row->start, 0, row->lead, row->filled, &headers, s->reader->arena, err));
            if (wm_columns_are_named(s->reader, headers) &&
                wm_columns_match(s->reader, headers, WM_NO_COLUMN).complete) {
                *found = row;
                continue;
            }
        }
        if (begins_data(s, row))
            break;
    }
    return WM_OK;
}

/* Where there is no header. Among labelled rows, a label with nothing beside it is a row whose numbers are missing. */
static bool is_title(const search *s, const outline *row)
{
    const size_t values = row->numbers + row->damaged, span = wm_csv_span(s->typical);
    const bool is_labelled = s->typical->numbers > 0 && s->typical->first.kind >= WM_CELL_MISSING;
    if (row >= s->typical || starts_on_diagonal(s, row))
        return false;
    if (row->first.kind != WM_CELL_WORD) /* a date, "2024 survey" or a rule of dashes */
        return (row->first.kind == WM_CELL_NUMERAL || row->first.kind == WM_CELL_STAND_IN) && row->numbers == 0 &&
               span > 1 && wm_csv_span(row) == 1 &&
               (follows_gap(s, row + 1) || (!is_labelled && wm_cell_has_long_word(&row->first)));
    const bool starts_chart = s->is_matrix && row[1].cells == row->cells + 1;
    if (is_labelled)
        return (row->numbers == 0 || row->filled != s->typical->filled) && wm_csv_span(row) <= WM_MAX(row->words, 2) &&
               (follows_gap(s, row + 1) || row[1].lead > s->typical->lead ||
                (row->numbers == 0 && row->cells != s->typical->cells && !starts_chart));
    const bool sentence = row->start.separator == ' ' && row->words > 1 && row->words >= row->numbers;
    return sentence || (row->filled != s->typical->filled && 2 * values <= span) ||
           (values == 0 && is_prose(s, row) && wm_csv_span(row) > 1);
}

/* Whether the row's cells from `first` on are whole numbers, written plainly, that go up by one. */
static bool counts_along(const outline *row, size_t first, double *start)
{
    wm_csv_scanner scanner = row->start;
    for (wm_cell cell; scanner.column < row->filled && wm_csv_next_cell(&scanner, &cell);) {
        if (scanner.column <= first)
            continue;
        *start = scanner.column == first + 1 ? cell.value : *start;
        for (size_t i = 0; i < cell.text.size; i++)
            if (!isdigit((unsigned char)cell.text.data[i]))
                return false;
        if (cell.kind != WM_CELL_NUMBER || cell.value != *start + (double)(scanner.column - 1 - first))
            return false;
    }
    return row->filled > first;
}

static wm_status refuse_first_row(const search *s, const outline *row, const char *why, wm_error *err)
{
    return wm_reader_refuse(
        s->reader, err,
        "is ambiguous: row %zu %s; add the option header=true if it is a header, or header=false if "
        "it is not",
        row->start.line, why);
}

static bool has_empty_diagonal(const search *s, const outline *row, size_t margin)
{
    for (const outline *each = row; each < s->end; each++)
        if (wm_csv_cell_at(each, margin + (size_t)(each - row)).kind != WM_CELL_EMPTY)
            return false;
    return true;
}

/* Whether the rows below are a square with zeros on its diagonal. */
static bool heads_square(const search *s, const outline *row)
{
    const size_t side = wm_csv_span(row);
    if (!s->is_matrix || side < 3 || (size_t)(s->end - row) != side + 1 || row->numbers != side || has_repeats(row))
        return false;
    for (size_t i = 0; i < side; i++)
        if (wm_csv_cell_at(row + 1 + i, row->lead + i).value != 0)
            return false;
    return true;
}

static bool labels_repeat(const search *s, const outline *data, size_t margin)
{
    for (const outline *row = data; row < s->end; row++)
        for (const outline *above = data; above < row; above++)
            if (row->lead == margin && above->lead == margin && row->first.kind == WM_CELL_NUMBER &&
                same_text(row->first.text, above->first.text))
                return true;
    return false;
}

typedef struct {
    double last;
    bool rises, falls;
} trend;

static void follow(trend *t, const wm_cell *cell)
{
    t->rises |= cell->value > t->last;
    t->falls |= cell->value < t->last;
    t->last = cell->kind == WM_CELL_NUMBER ? cell->value : t->last;
}

/* Whether the numbers in the row, and those down the first column, each go one way, as positions along axes do. */
static bool are_axes(const search *s, const outline *row)
{
    trend along = {NAN}, down = {NAN};
    wm_csv_scanner scanner = row->start;
    for (wm_cell cell; wm_csv_next_cell(&scanner, &cell);)
        follow(&along, &cell);
    for (const outline *below = row + 1; below < s->end; below++)
        follow(&down, &below->first);
    return !(along.rises && along.falls) && !(down.rises && down.falls);
}

/* An empty top-left cell is how pandas, R and pivot tables begin a table with a header and labels. */
static wm_status judge_empty_corner(const search *s, const outline *row, size_t margin, bool *is_a_header,
                                    wm_error *err)
{
    double start = 0;
    if (s->is_matrix && has_empty_diagonal(s, row, margin)) {
        if (wm_csv_span(row) > 2 && counts_along(row, row->lead, &start))
            return refuse_first_row(s, row, "may hold distances, or the ids of the cities", err);
        return WM_OK;
    }
    if (has_repeats(row) || (row->numbers > 0 && labels_repeat(s, row + 1, margin)))
        return wm_reader_refuse(s->reader, err,
                                "row %zu, column %zu is empty, and the cells beside that corner repeat, so they are no "
                                "labels; fill it in, or add the option header=true",
                                row->start.line, margin + 1);
    if (!s->is_matrix && row->words == 0 && !counts_along(row, row->lead, &start) && !are_axes(s, row))
        return refuse_first_row(s, row, "may be a header under an empty corner, or data that lacks its first cell",
                                err);
    *is_a_header = row->damaged == 0 || row->numbers == 0;
    return WM_OK;
}

/* The first row that is no title, where it is not plainly a row of names. */
static wm_status judge_first_row(const search *s, const outline *row, bool whole, wm_csv_heading *heading,
                                 wm_error *err)
{
    size_t margin = row->lead;
    for (const outline *below = row; below < s->end; below++)
        margin = WM_MIN(margin, below->lead);
    const bool has_rows = row + 1 < s->end, named_corner = row->lead == margin && row->first.kind == WM_CELL_WORD;
    const bool above_labels = has_rows && wm_csv_column_is_text(row + 1, (size_t)(s->end - row - 1), margin);
    const bool corner_says_so = named_corner && row->numbers > 0 && has_rows &&
                                (wm_span_is(row->first.text, "name") || wm_span_is(row->first.text, "id") ||
                                 (s->is_matrix && row[1].first.kind == WM_CELL_NUMBER && !starts_on_diagonal(s, row)));
    bool is_a_header = s->reader->header == WM_HEADER_PRESENT || corner_says_so;
    double start = 0;
    if (!is_a_header && has_rows && row->lead == margin + 1) {
        WM_TRY(judge_empty_corner(s, row, margin, &is_a_header, err));
    } else if (!is_a_header && whole && heads_square(s, row)) {
        return refuse_first_row(s, row, "may be a place, or the ids of the cities in the matrix below it", err);
    } else if (!is_a_header && has_rows && row->filled == s->typical->filled &&
               counts_along(row, margin + above_labels, &start)) {
        const size_t count = row->filled - margin - above_labels;
        const bool square = s->is_matrix && (!whole || (size_t)(s->end - row) == count);
        if (start == 0 && !square && (!above_labels || count > 2))
            return refuse_first_row(s, row, "counts from 0, as the header that pandas writes does", err);
        if (start >= 1900 && start <= 2100 && count > 1)
            return refuse_first_row(s, row, "may be data, or a header of years", err);
    }
    heading->header = is_a_header ? row : NULL;
    heading->announces_labels = is_a_header && named_corner && row->numbers > 0;
    return WM_OK;
}

static wm_status find_without_names(const search *s, bool whole, wm_csv_heading *heading, wm_error *err)
{
    const outline *row = s->first;
    while (is_title(s, row))
        row++;
    heading->data = row;
    if (s->reader->header == WM_HEADER_ABSENT)
        return WM_OK;
    const size_t count = (size_t)(s->end - row);
    const wm_span text = wm_csv_row_text(row);
    double value = 0;
    /* If the row may be one number that its separator has cut in two, that is refused later, with its own advice. */
    if (row > s->first && wm_csv_span(row - 1) == 1 && !follows_gap(s, row) && count > 1 &&
        is_one_cell_short(s, row - 1, row) && wm_csv_column_counts(row, count, row->lead) &&
        !wm_cell_number(text, '.', &value) && !wm_cell_number(text, ',', &value))
        return refuse_first_row(s, row - 1, "may be a title, or R's header for one column beside the rows' numbers",
                                err);
    return judge_first_row(s, row, whole, heading, err);
}

wm_status wm_csv_find_heading(const wm_reader *reader, const wm_csv_sample *sample, wm_csv_heading *heading,
                              wm_error *err)
{
    const search s = {reader, sample->rows, sample->rows + sample->count, sample->typical,
                      reader->field->flags & WM_MATRIX};
    *heading = (wm_csv_heading){0};
    if (reader->header != WM_HEADER_ABSENT && reader->field->columns)
        WM_TRY(find_declared_header(&s, &heading->header, err));
    if (reader->header != WM_HEADER_ABSENT && !heading->header) {
        heading->header = find_text_header(&s);
        const outline *row = heading->header;
        /* hot,hot,hot is a row of data in words. */
        if (row && reader->header == WM_HEADER_UNSAID && wm_csv_span(row) > 1 && has_repeats(row) && !is_units(row) &&
            (row->lead > s.typical->lead ||
             same_text(wm_csv_cell_at(row, row->filled - 1).text, wm_csv_cell_at(row, row->filled - 2).text)) &&
            !names_the_rows(&s, row))
            return refuse_first_row(&s, row, "has text that repeats, which may stand for missing numbers", err);
    }
    if (!heading->header)
        WM_TRY(find_without_names(&s, sample->is_whole, heading, err));
    if (heading->header) {
        heading->data = heading->header + 1;
        if (heading->data + 1 < s.end && is_units(heading->data) && !names_the_rows(&s, heading->header))
            heading->data++;
        heading->header_is_short = is_short_header(&s, heading->header, heading->data);
    }
    heading->titles = (size_t)((heading->header ? heading->header : heading->data) - s.first);
    return WM_OK;
}
