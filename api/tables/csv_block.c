#include "api/tables/csv_block.h"

#include "api/tables/duration.h"
#include "api/tables/instrument_words.h"
#include "compute/core/common.h"

#include <string.h>

/* False at the end of the file, where the row gets no cells. */
static bool take_row(wm_csv_scanner *s, wm_csv_row *row)
{
    *row = wm_csv_next_row(s) ? wm_csv_summarise_row(s) : (wm_csv_row){.start = *s};
    return row->cells > 0;
}

static bool is_time(const wm_text_cell *cell)
{
    double seconds = 0;
    return cell->kind == WM_CELL_NUMBER ||
           (cell->kind == WM_CELL_NUMBER_LIKE && wm_duration_read(cell->text, &seconds) != WM_NOT_A_DURATION);
}

static bool has_time_at(const wm_csv_row *row, size_t column)
{
    const wm_text_cell cell = wm_csv_cell_at(row, column);
    return is_time(&cell);
}

/* The best fit of the row's cells to the time's name, and which cell has it. */
static wm_time_fit find_time_header(const wm_table_reader *reader, const wm_csv_row *row, size_t *column)
{
    wm_time_fit best = WM_NOT_TIME;
    wm_csv_scanner s = row->start;
    for (wm_text_cell cell; row->words > 0 && wm_csv_next_cell(&s, &cell) && !wm_poll(s.poller, WM_HEADER_WORK);) {
        const wm_time_fit fit = cell.kind == WM_CELL_WORD ? wm_time_header_fit(reader, cell.text) : WM_NOT_TIME;
        *column = fit > best ? s.column - 1 : *column;
        best = WM_MAX(best, fit);
    }
    return best;
}

/* Whether the row may be the header of a block of times, or its row of times. */
static bool names_time(const wm_table_reader *reader, const wm_csv_row *row)
{
    size_t column = 0;
    return find_time_header(reader, row, &column) >= WM_TIME_EXACTLY;
}

static bool is_setting(const wm_csv_row *row)
{
    return row->first.kind == WM_CELL_WORD && row->first.text.data[row->first.text.size - 1] == ':';
}

/* Whether two times follow the cell that names them. */
static bool has_times_beside(const wm_csv_block *block)
{
    return has_time_at(&block->header, block->column + 1) && has_time_at(&block->header, block->column + 2);
}

/* Whether there are times below the header. The first may be damaged, which is refused later, or a row of units or of
 * samples' names may come between. `s` is past the header, and is moved past such a row. */
static bool has_times_below(const wm_table_reader *reader, wm_csv_block *block, wm_csv_scanner *s)
{
    const wm_csv_row *header = &block->header;
    wm_csv_scanner ahead = *s;
    wm_csv_row first, second;
    if (!take_row(&ahead, &first) || names_time(reader, &first))
        return false;
    if (block->fit == WM_TIME_LOOSELY && first.first.kind == WM_CELL_WORD && wm_csv_row_width(&first) == 2)
        return false; /* settings, such as "Mode, Time resolved" and then "Gain, 100" */
    const wm_text_cell cell = wm_csv_cell_at(&first, block->column);
    const bool is_damaged_time = cell.kind == WM_CELL_NUMBER_LIKE && first.numbers > 0 && !has_times_beside(block);
    if (is_time(&cell) || is_damaged_time)
        return first.cells > 1;
    const wm_csv_scanner after_first = ahead;
    if (!take_row(&ahead, &second) || !has_time_at(&second, block->column) || second.cells < header->filled ||
        first.filled > header->cells)
        return false;
    if (first.numbers == 0 && cell.kind != WM_CELL_NUMBER_LIKE && (first.words > 0 || cell.kind == WM_CELL_EMPTY)) {
        block->units = first;
        *s = after_first;
    }
    return true;
}

/* Whether the row has a label, and a cell for each of a transposed block's times. */
static bool may_be_curve(const wm_csv_block *block, const wm_csv_row *row)
{
    return row->leading_empty <= block->column && row->cells >= block->header.filled;
}

static bool is_transposed(const wm_csv_block *block, wm_csv_scanner below)
{
    wm_csv_row first;
    return has_times_beside(block) && take_row(&below, &first) && may_be_curve(block, &first);
}

/* These two say whether a row is past the block's end. One that could be data with a mistake in it is not, and so is
 * refused later with its place. */
static bool ends_curves(const wm_csv_block *block, const wm_csv_row *row)
{
    if (is_setting(row) || wm_span_starts(row->first.text, "~"))
        return true;
    if (!row->start.empty_line)
        return row->numbers == 0 && !may_be_curve(block, row);
    return row->numbers == 0 || !may_be_curve(block, row) || row->filled != block->header.filled ||
           wm_header_is_bookkeeping(row->first.text);
}

static bool ends_times(const wm_csv_block *block, const wm_csv_row *row)
{
    const wm_text_cell cell = wm_csv_cell_at(row, block->column);
    const bool follows_gap = row->start.empty_line;
    if (is_setting(row) && !is_setting(&block->first_row))
        return true;
    if (follows_gap && (row->cells == 1 || (row->numbers == 0 && !is_time(&cell))))
        return true; /* a title, even if it is a wavelength such as 600 */
    if (is_time(&cell) || row->first.kind != WM_CELL_WORD)
        return false;
    /* Where rows begin with a curve's name, a first word alone does not make a line of text. */
    const bool is_text =
        block->first_row.first.kind != WM_CELL_WORD || cell.kind == WM_CELL_WORD || row->filled <= block->column;
    return is_text && (row->numbers == 0 || follows_gap);
}

static bool is_footer(const wm_table_reader *reader, const wm_csv_block *block, const wm_csv_row *row)
{
    return names_time(reader, row) || (block->is_transposed ? ends_curves(block, row) : ends_times(block, row));
}

/* How many of the header's first columns hold no readings: the time, and the instrument's own. */
static size_t count_own_columns(const wm_csv_block *block)
{
    wm_csv_scanner s = block->header.start;
    size_t count = 0;
    for (wm_text_cell cell; !block->is_transposed && wm_csv_next_cell(&s, &cell); count++)
        if (count != block->column && count >= block->header.leading_empty && !wm_header_is_bookkeeping(cell.text))
            break;
    return count;
}

static void add_row(wm_csv_block *block, const wm_csv_row *row)
{
    block->rows++;
    block->margin = WM_MIN(block->margin, row->leading_empty);
    block->filled = WM_MAX(block->filled, row->filled);
    if (!block->has_numbers && row->numbers > 0)
        block->has_numbers = row->numbers > 1 || wm_csv_cell_at(row, block->column).kind != WM_CELL_NUMBER;
}

/* Takes the block's rows, and leaves `s` just before the footer. A run that was stopped early may be padded with rows
 * that end after the time or the temperature. */
static void take_rows(const wm_table_reader *reader, wm_csv_block *block, wm_csv_scanner *s)
{
    const size_t own_columns = count_own_columns(block);
    take_row(s, &block->first_row);
    block->margin = block->header.leading_empty;
    block->data = block->first_row.start;
    add_row(block, &block->first_row);
    wm_csv_scanner ahead = *s;
    for (wm_csv_row row; take_row(&ahead, &row); *s = ahead) {
        if (is_footer(reader, block, &row)) {
            block->footer = row;
            block->data.end = block->unread_line ? block->data.end : row.start.at;
            return;
        }
        if (row.cells >= block->header.filled || row.filled > own_columns) {
            block->unread_line = 0;
            block->data.end = s->end;
            add_row(block, &row);
        } else if (!block->unread_line) {
            block->unread_line = row.start.line;
            block->data.end = row.start.at;
        }
    }
}

static bool is_like_data(const wm_csv_block *block, const wm_csv_row *row)
{
    const wm_csv_row *first = &block->first_row;
    if (row->first.kind == WM_CELL_PLACEHOLDER || is_setting(row) || row->cells < block->header.filled ||
        row->leading_empty != first->leading_empty ||
        (row->first.kind == WM_CELL_WORD) != (first->first.kind == WM_CELL_WORD))
        return false;
    return block->is_transposed ? !block->footer.start.empty_line : has_time_at(row, block->column);
}

/* A note between rows of data must not end the block, and so lose the rest. `s` is just before the footer. */
static wm_status check_footer(const wm_table_reader *reader, const wm_csv_block *block, wm_csv_scanner s, wm_error *err)
{
    const wm_csv_row *footer = &block->footer;
    for (wm_csv_row row; take_row(&s, &row) && !names_time(reader, &row);) {
        if (row.numbers == 0 && row.words > 1 && row.filled == block->header.filled && footer->start.empty_line)
            return WM_OK; /* the header of another table */
        if (row.numbers == 0 || row.start.line == footer->start.line)
            continue;
        if (!is_like_data(block, &row))
            return WM_OK;
        return wm_table_refuse(
            reader, err,
            "row %zu, \"%.*s\", is not data, but the data seems to go on in row %zu; remove one or the other",
            footer->start.line, WM_QUOTE(wm_csv_row_text(footer)), row.start.line);
    }
    return WM_OK;
}

/* Makes every line that begins with # a comment, unless it is shaped like one of the block's rows. */
static wm_csv_pattern pattern_of(const wm_csv_block *block)
{
    return (wm_csv_pattern){block->header.cells, block->header.filled, UINT64_MAX << WM_MIN(block->column, 63)};
}

/* A line of settings such as "Time, 10:15:00" may look like a header, but has no rows of readings below it. */
static bool is_substantial(const wm_csv_block *block)
{
    return block->has_numbers && (block->rows > 1 || block->is_transposed);
}

/* A table of results may have a column such as "Lag Time", so a block whose time is named plainly ranks higher. */
static int rank_of(const wm_csv_block *block)
{
    if (!is_substantial(block))
        return block->rows > 0;
    return block->fit == WM_TIME_RENAMED ? 4 : block->fit == WM_TIME_LOOSELY ? 2 : 3;
}

typedef struct {
    wm_csv_block best;
    wm_csv_scanner after; /* just before its footer */
    size_t rival_line;    /* of the header of another that is as good, or 0 */
} search;

/* Takes the block that begins with its `header`, if that is one. `s` is past the header, and then past the block. */
static bool take_block(const wm_table_reader *reader, wm_csv_block *block, wm_csv_scanner *s)
{
    if (wm_csv_row_width(&block->header) < 2 || is_setting(&block->header))
        return false;
    block->fit = find_time_header(reader, &block->header, &block->column);
    if (block->fit == WM_NOT_TIME)
        return false;
    s->pattern = pattern_of(block);
    if (!has_times_below(reader, block, s)) {
        block->is_transposed = is_transposed(block, *s);
        if (!block->is_transposed)
            return false;
    }
    take_rows(reader, block, s);
    return true;
}

static void search_with(const wm_table_reader *reader, wm_csv_scanner s, search *found)
{
    enum { MOST_SEARCHED_AGAIN = 8 };
    size_t searched_again = 0;
    wm_csv_row top = {0}, above = {0};
    for (wm_csv_row row; take_row(&s, &row); above = row, top = top.cells ? top : row) {
        wm_csv_block block = {row, .first_title = top, .last_title = above};
        wm_csv_scanner after = s;
        if (!take_block(reader, &block, &after))
            continue;
        if (rank_of(&block) > rank_of(&found->best) || !is_substantial(&found->best))
            *found = (search){block, after};
        else if (rank_of(&block) == rank_of(&found->best) && !found->rival_line)
            found->rival_line = row.start.line;
        /* The true header may be among the rows below a false one. */
        if (is_substantial(&block) || searched_again++ >= MOST_SEARCHED_AGAIN) {
            s = after;
            s.pattern = (wm_csv_pattern){0};
        }
    }
}

wm_status wm_csv_find_block(const wm_table_reader *reader, wm_span text, wm_csv_block *block, wm_error *err)
{
    /* A long preamble can outweigh the data in the choice of separator, so the others are tried too. Spaces come last,
     * since they would split "Time [s]" and lose empty cells. */
    const char likeliest = wm_csv_find_separator(text, reader->decimal, reader->poller);
    const char separators[] = {(char)(likeliest == ' ' ? '\t' : likeliest), '\t', ';', ',', '|', ' '};
    search found = {0};
    for (size_t i = 0; i < WM_COUNT(separators) && found.best.rows == 0; i++)
        if ((i == 0 || separators[i] != separators[0]) && memchr(text.data, separators[i], text.size))
            search_with(reader, wm_csv_scan(text, separators[i], reader->poller), &found);
    *block = found.best;
    WM_TRY(wm_poll_status(reader->poller, 0, err));
    if (found.rival_line)
        return wm_table_refuse(
            reader, err,
            "is ambiguous: it has a block of readings at row %zu and another at row %zu, such as two "
            "wavelengths; keep only the one to use in the file",
            block->header.start.line, found.rival_line);
    return block->footer.cells ? check_footer(reader, block, found.after, err) : WM_OK;
}
