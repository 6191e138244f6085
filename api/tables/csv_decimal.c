#include "api/tables/csv_decimal.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* What the numbers read so far say about the decimal mark. */
typedef struct {
    char mark;             /* shown by a number that can be read in only one way; 0 until then */
    wm_text_cell doubtful; /* the first that can be read in two ways, such as 1,200 */
    size_t line, column;
    bool round;           /* one of those ends in 0 */
    bool plain, hundreds; /* some number has no mark at all; and some such number is at least 100 */
} mark_evidence;

static void note_decimal_mark(const wm_csv_scanner *s, const wm_text_cell *cell, mark_evidence *seen)
{
    double with_point = 0, with_comma = 0;
    if (!memchr(cell->text.data, '.', cell->text.size) && !memchr(cell->text.data, ',', cell->text.size)) {
        seen->plain = true;
        seen->hundreds |= fabs(cell->value) >= 100;
        return;
    }
    const bool point = wm_text_cell_number(cell->text, '.', &with_point),
               comma = wm_text_cell_number(cell->text, ',', &with_comma);
    if (point != comma) {
        seen->mark = point ? '.' : ',';
        return;
    }
    seen->round |= cell->text.data[cell->text.size - 1] == '0';
    if (!seen->line)
        *seen = (mark_evidence){0, *cell, s->line, s->column, seen->round, seen->plain, seen->hundreds};
}

static mark_evidence gather(const wm_csv_layout *layout, const bool *is_number)
{
    mark_evidence seen = {0};
    wm_csv_scanner s = layout->data;
    do {
        for (wm_text_cell cell; !seen.mark && wm_csv_next_cell(&s, &cell);) {
            const size_t column = s.column - 1 - layout->margin;
            if (cell.kind == WM_CELL_NUMBER && column < layout->width && is_number[column])
                note_decimal_mark(&s, &cell, &seen);
        }
    } while (!seen.mark && wm_csv_next_row(&s));
    return seen;
}

static bool has_comma_before_digit(const char *at, const char *end)
{
    while ((at = memchr(at, ',', (size_t)(end - at))) && ++at < end)
        if (isdigit((unsigned char)*at))
            return true;
    return false;
}

/* Whether a quoted cell may hold a decimal comma. A stray quote would upset the pairing of quotes, so the text after
 * every quote is searched. */
static bool has_quoted_comma(const char *at, const char *end)
{
    while ((at = memchr(at, '"', (size_t)(end - at))) && ++at < end) {
        const char *close = memchr(at, '"', (size_t)(end - at));
        if (close && *at != ',' && has_comma_before_digit(at, close))
            return true;
    }
    return false;
}

wm_status wm_csv_choose_decimal(const wm_table_reader *reader, wm_csv_layout *layout, const bool *is_number,
                                bool below_thousand, wm_error *err)
{
    wm_csv_scanner *s = &layout->data;
    const size_t size = (size_t)(s->end - s->at);
    const bool may_have_commas =
        s->separator == ',' ? has_quoted_comma(s->at, s->end) : has_comma_before_digit(s->at, s->end);
    if (reader->decimal || (!may_have_commas && (s->separator != ';' || !memchr(s->at, '.', size)))) {
        s->decimal = (wm_decimal){(char)(reader->decimal ? reader->decimal : '.'), reader->decimal != 0};
        return WM_OK;
    }
    const mark_evidence seen = gather(layout, is_number);
    const wm_span text = seen.doubtful.text;
    const char mark = (char)(seen.mark ? seen.mark : seen.line && memchr(text.data, ',', text.size) ? ',' : '.');
    s->decimal = (wm_decimal){mark};
    /* Semicolons go with decimal commas, and all else with points. But a spreadsheet that writes 950 beside 1,200 is
     * grouping thousands. */
    const bool usual = (mark == ',') == (s->separator == ';');
    const bool seems_grouped = mark == ',' && (seen.hundreds || (seen.plain && seen.round));
    if (seen.mark || !seen.line || below_thousand || (usual && !seems_grouped))
        return WM_OK;
    return wm_table_refuse(reader, err,
                           "is ambiguous: row %zu, column %zu is \"%.*s\", which may have grouped thousands or three "
                           "decimals; add the option decimal=%s for the first, or decimal=%s for the second",
                           seen.line, seen.column, WM_QUOTE(text), mark == ',' ? "point" : "comma",
                           mark == ',' ? "comma" : "point");
}

wm_status wm_csv_check_split_numbers(const wm_table_reader *reader, const wm_csv_layout *layout, wm_error *err)
{
    const char separator = layout->data.separator;
    if (layout->headers.count || layout->width < 2 || (separator != ',' && separator != ' '))
        return WM_OK;
    const wm_csv_row *split = NULL;
    bool all_grouped = true, padded = false, lengths_vary = false, ends_in_zero = false;
    for (const wm_csv_row *row = layout->rows; row < layout->rows + layout->count; row++) {
        double value = 0;
        const wm_span text = wm_csv_row_text(row);
        const bool grouped = wm_text_cell_number(text, '.', &value);
        if (row->first.quoted || row->cells > row->filled || (!grouped && !wm_text_cell_number(text, ',', &value)) ||
            !isfinite(value))
            return WM_OK;
        all_grouped &= grouped;
        padded |= row->second.text.size > 1 && row->second.text.data[0] == '0' && row->second.text.data[1] != '.';
        lengths_vary |= row->second.text.size != layout->rows->second.text.size;
        ends_in_zero |= wm_csv_row_width(row) > 1 && text.data[text.size - 1] == '0';
        split = split || wm_csv_row_width(row) == 1 ? split : row;
    }
    /* A spreadsheet drops the zeros at the end of a decimal: it writes 1,5 and 2,25, never 1,50. */
    const bool like_decimals = padded || (lengths_vary && !ends_in_zero && separator == ',');
    const bool headed = layout->has_title && reader->header != WM_HEADER_ABSENT;
    const bool may_be_vector = reader->field->kind != WM_ARRAY || (reader->field->ranks & WM_RANK(1));
    if (!split || !may_be_vector ||
        !(headed || like_decimals || (all_grouped && separator == ',' && layout->width == 2)))
        return WM_OK;
    return wm_table_refuse(reader, err,
                           "is ambiguous: row %zu, \"%.*s\", may be one number with %s, or several; for one add the "
                           "option decimal=%s, and for several put a comma and a space between them",
                           split->start.line, WM_QUOTE(wm_csv_row_text(split)),
                           all_grouped ? "grouped thousands" : "a decimal comma", all_grouped ? "point" : "comma");
}
