#include "api/tables/csv_search.h"

#include "compute/core/words.h"

#include <string.h>

static bool has_comma_and_space(const wm_csv_row *row)
{
    const wm_span text = wm_csv_row_text(row);
    return memmem(text.data, text.size, ", ", 2);
}

wm_csv_search wm_csv_search_open(const wm_table_reader *reader, const wm_csv_sample *sample)
{
    return (wm_csv_search){reader,
                           sample->rows,
                           sample->rows + sample->count,
                           sample->typical,
                           reader->field->flags & WM_MATRIX,
                           has_comma_and_space(sample->typical)};
}

bool wm_csv_follows_gap(const wm_csv_search *s, const wm_csv_row *row)
{
    return row < s->end && row->start.empty_line;
}

/* Only the first cells are compared, so that a wide row takes little time. */
bool wm_csv_has_repeats(const wm_csv_row *row)
{
    enum { COMPARED = 64 };
    wm_span seen[COMPARED];
    size_t count = 0;
    wm_csv_scanner scanner = row->start;
    for (wm_text_cell cell; scanner.column < row->filled && wm_csv_next_cell(&scanner, &cell);) {
        if (scanner.column <= row->leading_empty)
            continue;
        for (size_t i = 0; i < count; i++)
            if (wm_span_equals(seen[i], cell.text))
                return true;
        if (count < COMPARED)
            seen[count++] = cell.text;
    }
    return false;
}

bool wm_csv_starts_on_diagonal(const wm_csv_search *s, const wm_csv_row *row)
{
    return s->is_matrix && row + 1 < s->end && row[1].second.kind == WM_CELL_WORD &&
           row[1].first.kind == WM_CELL_NUMBER &&
           (wm_csv_row_width(row) == 1 || wm_span_equals(row->first.text, row[1].second.text));
}

bool wm_csv_is_prose(const wm_csv_search *s, const wm_csv_row *row)
{
    return row->start.separator == ' ' ||
           (row->start.separator == ',' && !s->typical_has_comma_and_space && has_comma_and_space(row));
}

bool wm_csv_is_one_cell_short(const wm_csv_search *s, const wm_csv_row *row, const wm_csv_row *data)
{
    for (const wm_csv_row *below = data; below < s->end; below++)
        if (below->filled != row->filled + 1 || below->cells <= row->cells ||
            below->leading_empty != row->leading_empty)
            return false;
    return data < s->end;
}

wm_status wm_csv_refuse_first_row(const wm_csv_search *s, const wm_csv_row *row, const char *why, wm_error *err)
{
    return wm_table_refuse(s->reader, err,
                           "is ambiguous: row %zu %s; add the option header=true if it is a header, or header=false if "
                           "it is not",
                           row->start.line, why);
}
