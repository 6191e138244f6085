/* The rule throughout: a row or column is set aside only if it could not be data with a mistake in it. Whatever is in
 * doubt stays data, where the reader refuses it by row and column. */
#include "api/formats/csv_layout.h"

#include "compute/core/common.h"

#include <ctype.h>
#include <string.h>

enum { SAMPLE_BYTES = 64 << 10, MOST_SAMPLE_ROWS = 256, LEAST_SAMPLE_ROWS = 4 };

typedef struct {
    wm_csv_scanner start;
    size_t lead;   /* empty cells before the first that is not */
    size_t filled; /* cells up to the last that is not empty */
    size_t cells, numbers, words;
    size_t gaps; /* cells that stand for a number: NA, #DIV/0! */
    wm_cell first;
} outline;

typedef struct {
    outline rows[MOST_SAMPLE_ROWS];
    size_t count;
} sample;

static outline outline_row(wm_csv_scanner *s)
{
    outline row = {.start = *s};
    for (wm_cell cell; wm_csv_next_cell(s, &cell);) {
        row.cells++;
        if (cell.kind == WM_CELL_EMPTY)
            continue;
        if (row.filled == 0) {
            row.lead = row.cells - 1;
            row.first = cell;
        }
        row.filled = row.cells;
        row.numbers += cell.kind == WM_CELL_NUMBER || cell.kind == WM_CELL_BOOLEAN;
        row.words += cell.kind == WM_CELL_WORD;
        row.gaps += cell.kind == WM_CELL_MISSING || cell.kind == WM_CELL_FAULT || cell.kind == WM_CELL_UNCLOSED;
    }
    return row;
}

/* Most numbers wins, then fewest words among them. Split at spaces, any sentence may have a number in it, so those
 * count less. */
static double fitness(wm_span head, char separator)
{
    double numbers = 0, words = 0;
    for (wm_csv_scanner s = wm_csv_scan(head, separator); wm_csv_next_row(&s);) {
        const outline row = outline_row(&s);
        numbers += separator != ' ' || row.words <= 1 ? (double)(row.numbers + row.gaps) : 0;
        words += row.numbers > 0 ? (double)row.words : 0;
    }
    return numbers - words / (2 * SAMPLE_BYTES);
}

static char find_separator(wm_span text)
{
    wm_csv_scanner comments = wm_csv_scan(text, ',');
    wm_csv_next_row(&comments);
    const wm_span head = {comments.at, WM_MIN((size_t)(comments.end - comments.at), SAMPLE_BYTES)};
    char best = ',';
    double best_fitness = fitness(head, best);
    for (const char *other = "\t; "; *other; other++) {
        const bool occurs = memchr(head.data, *other, head.size);
        const double other_fitness = occurs ? fitness(head, *other) : best_fitness;
        best = (char)(other_fitness > best_fitness ? *other : best);
        best_fitness = WM_MAX(other_fitness, best_fitness);
    }
    return best;
}

static void take_sample(wm_span text, sample *top)
{
    wm_csv_scanner s = wm_csv_scan(text, find_separator(text));
    size_t with_numbers = 0;
    for (top->count = 0; top->count < MOST_SAMPLE_ROWS && wm_csv_next_row(&s); top->count++) {
        if (with_numbers >= LEAST_SAMPLE_ROWS && s.at - top->rows[0].start.at > SAMPLE_BYTES)
            return;
        top->rows[top->count] = outline_row(&s);
        with_numbers += top->rows[top->count].numbers > 0;
    }
}

static bool starts_with_word(const outline *row, size_t margin)
{
    return row->lead == margin && row->first.kind == WM_CELL_WORD;
}

/* As "1,200" and "12 kg" do. */
static bool looks_numeric(wm_span text)
{
    const size_t signs = text.size > 1 && strchr("+-.<>~$", text.data[0]) ? 1 : 0;
    return text.size > 0 && isdigit((unsigned char)text.data[signs]);
}

/* Whether `row` could head the data that begins with `next`. */
static bool could_head(const outline *row, const outline *next)
{
    const bool data_follows = next->numbers > 0 || (next->gaps > 0 && next->words == 0);
    if (row->numbers > 0 || row->words == 0 || !data_follows)
        return false;
    if (row->filled > row->lead + 1 || row->lead > next->lead)
        return row->words > row->gaps;
    return next->filled == next->lead + 1 && !looks_numeric(row->first.text);
}

/* Whether a row above the header is too like the data below it to be a title. */
static bool is_like_data(const outline *row, const outline *data)
{
    return 2 * (row->numbers + row->gaps) > data->filled - data->lead ||
           (row->numbers == data->numbers && row->first.kind == data->first.kind && row->filled == data->filled);
}

/* As the first row of a mileage chart is: its label, and then only empty cells. */
static bool is_label_alone(const outline *row, const outline *next)
{
    return starts_with_word(row, next->lead) && row->filled == row->lead + 1 && row->cells > row->filled &&
           next->first.kind == WM_CELL_WORD;
}

/* The index of the last row of words that has only titles above it, or the count of rows. */
static size_t find_heading(const sample *top, bool may_be_chart)
{
    size_t found = top->count;
    for (size_t i = 0; i + 1 < top->count; i++) {
        const outline *data = &top->rows[i + 1];
        data += may_be_chart && i + 2 < top->count && is_label_alone(data, data + 1);
        if (!could_head(&top->rows[i], data))
            continue;
        for (size_t above = 0; above < i; above++)
            if (is_like_data(&top->rows[above], data))
                return found;
        found = i;
    }
    return found;
}

/* A title where there is no header: words alone, or a sentence or a setting that is not shaped like the last row. */
static bool is_title(const outline *row, const outline *last)
{
    if (row == last || row->first.kind != WM_CELL_WORD)
        return false;
    if (row->numbers + row->gaps == 0)
        return row->words == 1 && last->filled > last->lead + 1;
    const bool sentence = row->start.separator == ' ' && row->words > 1 && row->words >= row->numbers;
    const bool setting = row->filled != last->filled && row->numbers + 1 < WM_MAX(last->numbers, 3);
    return (sentence || setting) && last->words == 0;
}

static bool has_empty_diagonal(const outline *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        wm_csv_scanner s = rows[i].start;
        wm_cell cell = {0};
        while (s.column <= i && wm_csv_next_cell(&s, &cell))
            continue;
        if (s.column > i && cell.kind != WM_CELL_EMPTY)
            return false;
    }
    return true;
}

static void measure(const outline *rows, size_t count, bool has_margin, wm_csv_layout *layout)
{
    size_t filled = 1;
    layout->margin = has_margin ? rows[0].lead : 0;
    layout->widest_row = rows[0].start.row;
    for (const outline *row = rows; row < rows + count; row++) {
        layout->margin = WM_MIN(layout->margin, row->lead);
        layout->widest_row = row->filled > filled ? row->start.row : layout->widest_row;
        filled = WM_MAX(filled, row->filled);
    }
    layout->width = filled - layout->margin;
}

static bool first_column_is_words(const outline *rows, size_t count, size_t margin)
{
    size_t words = 0;
    for (const outline *row = rows; row < rows + count; row++) {
        if (row->lead == margin && row->first.kind != WM_CELL_WORD && row->first.kind != WM_CELL_MISSING)
            return false;
        words += starts_with_word(row, margin);
    }
    return words > 1 || (words == 1 && !looks_numeric(rows[0].first.text));
}

/* As R quotes the names of its rows, and pandas counts them. */
static bool first_column_is_an_index(const outline *rows, size_t count)
{
    const double start = rows[0].first.value;
    bool counts = count > 1 && (start == 0 || start == 1), quoted = true;
    for (size_t i = 0; i < count; i++) {
        counts &= rows[i].first.value == start + (double)i;
        quoted &= rows[i].first.quoted;
    }
    return counts || quoted;
}

/* A row of words that does not span the data is only a title. */
static void fit_header(const outline *header, const outline *rows, size_t count, wm_csv_layout *layout)
{
    const size_t edge = layout->margin + layout->width;
    if (header->filled == edge || (header->filled > edge && header->filled <= rows[0].cells)) {
        layout->header = header->start;
        layout->width = header->filled - layout->margin;
        layout->widest_row = header->start.row;
        layout->labelled |= header->lead == layout->margin + 1 && layout->width > 1;
    } else if (layout->width > 1 && header->filled + 1 == edge && header->cells < rows[0].cells &&
               (layout->labelled || first_column_is_an_index(rows, count))) {
        layout->header = header->start;
        layout->labelled = layout->header_is_short = true;
    }
}

static void fit(const outline *header, const outline *rows, size_t count, bool has_margin, wm_csv_layout *layout)
{
    *layout = (wm_csv_layout){.data = rows[0].start};
    measure(rows, count, has_margin, layout);
    layout->labelled = layout->width > 1 && first_column_is_words(rows, count, layout->margin);
    if (header)
        fit_header(header, rows, count, layout);
}

wm_status wm_csv_find_layout(wm_span text, const wm_field *field, wm_csv_header header, wm_csv_layout *layout,
                             wm_error *err)
{
    sample top;
    take_sample(text, &top);
    if (top.count == 0)
        return wm_fail(err, WM_INVALID_INPUT, field->name, "is a file with no data in it");

    const size_t heading = header == WM_HEADER_ABSENT ? top.count : find_heading(&top, field->flags & WM_MISSING);
    const outline *rows = top.rows + (heading < top.count ? heading + 1 : 0), *end = top.rows + top.count;
    while (heading == top.count && is_title(rows, end - 1))
        rows++;
    const size_t count = (size_t)(end - rows);
    const bool hollow = (field->flags & WM_MISSING) && has_empty_diagonal(rows, count);
    fit(heading < top.count ? &top.rows[heading] : NULL, rows, count, !hollow, layout);

    const bool empty_corner = count > 1 && !hollow && rows[0].lead == layout->margin + 1;
    if (layout->header.in_row || header == WM_HEADER_ABSENT || (header == WM_HEADER_UNSAID && !empty_corner) ||
        (heading < top.count && !empty_corner))
        return WM_OK;
    if (count == 1)
        return wm_fail(err, WM_INVALID_INPUT, field->name, "has no data below row %zu, its header", rows->start.row);
    fit(rows, rows + 1, count - 1, true, layout);
    if (!layout->header.in_row && header == WM_HEADER_UNSAID)
        fit(NULL, rows, count, true, layout);
    return WM_OK;
}
