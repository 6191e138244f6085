#include "api/tables/csv_first_row.h"

#include "api/tables/csv_corner.h"
#include "compute/core/common.h"

/* Whether the row is a title, in a file that has no header. If the rows have labels, a label with nothing beside it is
 * not a title but a row whose numbers are missing. */
static bool is_title(const wm_csv_search *s, const wm_csv_row *row)
{
    const size_t values = row->numbers + row->damaged, span = wm_csv_row_width(s->typical);
    const bool is_labelled = s->typical->numbers > 0 && s->typical->first.kind >= WM_CELL_MISSING;
    if (row >= s->typical || wm_csv_starts_on_diagonal(s, row))
        return false;
    if (row->first.kind != WM_CELL_WORD) /* a date, "2024 survey" or a rule of dashes */
        return (row->first.kind == WM_CELL_NUMBER_LIKE || row->first.kind == WM_CELL_PLACEHOLDER) &&
               row->numbers == 0 && span > 1 && wm_csv_row_width(row) == 1 &&
               (wm_csv_follows_gap(s, row + 1) || (!is_labelled && wm_text_cell_has_long_word(&row->first)));
    const bool starts_chart = s->is_matrix && row[1].cells == row->cells + 1;
    if (is_labelled)
        return (row->numbers == 0 || row->filled != s->typical->filled) &&
               wm_csv_row_width(row) <= WM_MAX(row->words, 2) &&
               (wm_csv_follows_gap(s, row + 1) || row[1].leading_empty > s->typical->leading_empty ||
                (row->numbers == 0 && row->cells != s->typical->cells && !starts_chart));
    const bool sentence = row->start.separator == ' ' && row->words > 1 && row->words >= row->numbers;
    return sentence || (row->filled != s->typical->filled && 2 * values <= span) ||
           (values == 0 && wm_csv_is_prose(s, row) && wm_csv_row_width(row) > 1);
}

/* Whether the rows below are a square with zeros on its diagonal. */
static bool heads_square_matrix(const wm_csv_search *s, const wm_csv_row *row)
{
    const size_t side = wm_csv_row_width(row);
    if (!s->is_matrix || side < 3 || (size_t)(s->end - row) != side + 1 || row->numbers != side ||
        wm_csv_has_repeats(row))
        return false;
    for (size_t i = 0; i < side; i++)
        if (wm_csv_cell_at(row + 1 + i, row->leading_empty + i).value != 0)
            return false;
    return true;
}

/* Decides whether the first row below the titles is a header, although it is not a row of names. */
static wm_status classify_first_row(const wm_csv_search *s, const wm_csv_row *row, bool whole, wm_csv_heading *heading,
                                    wm_error *err)
{
    size_t margin = row->leading_empty;
    for (const wm_csv_row *below = row; below < s->end; below++)
        margin = WM_MIN(margin, below->leading_empty);
    const bool has_rows = row + 1 < s->end,
               named_corner = row->leading_empty == margin && row->first.kind == WM_CELL_WORD;
    const bool above_labels = has_rows && wm_csv_column_is_text(row + 1, (size_t)(s->end - row - 1), margin);
    const bool corner_is_header =
        named_corner && row->numbers > 0 && has_rows &&
        (wm_span_is(row->first.text, "name") || wm_span_is(row->first.text, "id") ||
         (s->is_matrix && row[1].first.kind == WM_CELL_NUMBER && !wm_csv_starts_on_diagonal(s, row)));
    bool is_a_header = s->reader->header == WM_HEADER_PRESENT || corner_is_header;
    double start = 0;
    if (!is_a_header && has_rows && row->leading_empty == margin + 1) {
        WM_TRY(wm_csv_classify_empty_corner(s, row, margin, &is_a_header, err));
    } else if (!is_a_header && whole && heads_square_matrix(s, row)) {
        return wm_csv_refuse_first_row(s, row, "may be a place, or the ids of the cities in the matrix below it", err);
    } else if (!is_a_header && has_rows && row->filled == s->typical->filled &&
               wm_csv_is_consecutive(row, margin + above_labels, &start)) {
        const size_t count = row->filled - margin - above_labels;
        const bool square = s->is_matrix && (!whole || (size_t)(s->end - row) == count);
        if (start == 0 && !square && (!above_labels || count > 2))
            return wm_csv_refuse_first_row(s, row, "counts from 0, as the header that pandas writes does", err);
        if (start >= 1900 && start <= 2100 && count > 1)
            return wm_csv_refuse_first_row(s, row, "may be data, or a header of years", err);
    }
    heading->header = is_a_header ? row : NULL;
    heading->announces_labels = is_a_header && named_corner && row->numbers > 0;
    return WM_OK;
}

wm_status wm_csv_classify_first_rows(const wm_csv_search *s, bool whole, wm_csv_heading *heading, wm_error *err)
{
    const wm_csv_row *row = s->first;
    while (is_title(s, row))
        row++;
    heading->data = row;
    if (s->reader->header == WM_HEADER_ABSENT)
        return WM_OK;
    const size_t count = (size_t)(s->end - row);
    const wm_span text = wm_csv_row_text(row);
    double value = 0;
    /* If the row may be one number that its separator has cut in two, that is refused later, with its own advice. */
    if (row > s->first && wm_csv_row_width(row - 1) == 1 && !wm_csv_follows_gap(s, row) && count > 1 &&
        wm_csv_is_one_cell_short(s, row - 1, row) && wm_csv_column_is_row_numbers(row, count, row->leading_empty) &&
        !wm_text_cell_number(text, '.', &value) && !wm_text_cell_number(text, ',', &value))
        return wm_csv_refuse_first_row(s, row - 1,
                                       "may be a title, or R's header for one column beside the rows' numbers", err);
    return classify_first_row(s, row, whole, heading, err);
}
