#include "api/tables/csv_corner.h"

#include "compute/core/common.h"
#include "compute/core/words.h"

#include <math.h>

static bool has_empty_diagonal(const wm_csv_search *s, const wm_csv_row *row, size_t margin)
{
    for (const wm_csv_row *each = row; each < s->end; each++)
        if (wm_csv_cell_at(each, margin + (size_t)(each - row)).kind != WM_CELL_EMPTY)
            return false;
    return true;
}

static bool labels_repeat(const wm_csv_search *s, const wm_csv_row *data, size_t margin)
{
    for (const wm_csv_row *row = data; row < s->end; row++)
        for (const wm_csv_row *above = data; above < row; above++)
            if (row->leading_empty == margin && above->leading_empty == margin && row->first.kind == WM_CELL_NUMBER &&
                wm_span_equals(row->first.text, above->first.text))
                return true;
    return false;
}

typedef struct {
    double last;
    bool rises, falls;
} trend;

static void extend_trend(trend *t, const wm_text_cell *cell)
{
    t->rises |= cell->value > t->last;
    t->falls |= cell->value < t->last;
    t->last = cell->kind == WM_CELL_NUMBER ? cell->value : t->last;
}

/* Whether the numbers in the row, and those down the first column, each go one way, as positions along axes do. */
static bool are_axes(const wm_csv_search *s, const wm_csv_row *row)
{
    trend along = {NAN}, down = {NAN};
    wm_csv_scanner scanner = row->start;
    for (wm_text_cell cell; wm_csv_next_cell(&scanner, &cell);)
        extend_trend(&along, &cell);
    for (const wm_csv_row *below = row + 1; below < s->end; below++)
        extend_trend(&down, &below->first);
    return !(along.rises && along.falls) && !(down.rises && down.falls);
}

enum { NEAR_CORNER = 12 };

/* NaN if the cell is no number. */
static double number_at(const wm_csv_row *row, size_t column)
{
    const wm_text_cell cell = wm_csv_cell_at(row, column);
    return cell.kind == WM_CELL_NUMBER ? cell.value : NAN;
}

/* How far an edge of a grid lies from the straight lines through the two cells next to it, beside their steps. */
typedef struct {
    double miss, step;
} extrapolation;

static void extrapolate(extrapolation *e, double edge, double next, double after)
{
    e->miss += fabs(edge - (2 * next - after));
    e->step += fabs(next - after);
}

/* The first row and column of a smooth field are often in order too. Unlike labels, they continue the cells beside
 * them. With fewer than three numbers each way, order shows nothing. Only the cells near the corner are looked at. */
static bool edges_may_be_data(const wm_csv_search *s, const wm_csv_row *row, size_t margin)
{
    const size_t rows = WM_MIN((size_t)(s->end - row), NEAR_CORNER),
                 columns = WM_MIN(row->filled - margin, NEAR_CORNER);
    if (rows < 4 && columns < 4)
        return true;
    extrapolation top = {0}, left = {0};
    for (size_t i = margin + 1; rows > 2 && i < margin + columns; i++)
        extrapolate(&top, number_at(row, i), number_at(row + 1, i), number_at(row + 2, i));
    for (size_t i = 1; columns > 2 && i < rows; i++)
        extrapolate(&left, number_at(row + i, margin), number_at(row + i, margin + 1), number_at(row + i, margin + 2));
    return (rows < 3 || top.miss < top.step) && (columns < 3 || left.miss < left.step);
}

/* A symmetric matrix has the same numbers along both edges, as one with ids has. Unlike most ids, a city's distances
 * obey the triangle inequality with the others, give or take a detour. */
static bool edges_may_be_distances(const wm_csv_search *s, const wm_csv_row *row, size_t margin)
{
    const size_t side = WM_MIN(WM_MIN((size_t)(s->end - row), row->filled - margin), NEAR_CORNER);
    for (size_t i = 1; i < side; i++) {
        for (size_t j = 1; j < i; j++) {
            const double to = number_at(row + i, margin), from = number_at(row, margin + j);
            const double between = number_at(row + i, margin + j), slack = 0.1 * between;
            if (!(between >= fabs(to - from) - slack && between <= to + from + slack))
                return false;
        }
    }
    return side > 2;
}

/* Whether a row of numbers under an empty corner is as likely to be data that lacks its first cell as a header. */
static bool may_lack_first_cell(const wm_csv_search *s, const wm_csv_row *row, size_t margin)
{
    double start = 0;
    const bool counts = wm_csv_is_consecutive(row, row->leading_empty, &start);
    if (row->words > 0 || (counts && (start == 0 || s->is_matrix)))
        return false;
    if (!s->is_matrix && !counts && !are_axes(s, row))
        return true;
    if (row[1].leading_empty != margin || row[1].first.kind != WM_CELL_NUMBER || row->numbers == 0)
        return false;
    return s->is_matrix ? edges_may_be_distances(s, row, margin) : edges_may_be_data(s, row, margin);
}

wm_status wm_csv_classify_empty_corner(const wm_csv_search *s, const wm_csv_row *row, size_t margin, bool *is_a_header,
                                       wm_error *err)
{
    double start = 0;
    if (s->is_matrix && has_empty_diagonal(s, row, margin)) {
        if (wm_csv_row_width(row) > 2 && wm_csv_is_consecutive(row, row->leading_empty, &start))
            return wm_csv_refuse_first_row(s, row, "may hold distances, or the ids of the cities", err);
        return WM_OK;
    }
    if (wm_csv_has_repeats(row) || (row->numbers > 0 && labels_repeat(s, row + 1, margin)))
        return wm_table_refuse(s->reader, err,
                               "row %zu, column %zu is empty, and the cells beside that corner repeat, so they are no "
                               "labels; fill it in, or add the option header=true",
                               row->start.line, margin + 1);
    if (may_lack_first_cell(s, row, margin))
        return wm_csv_refuse_first_row(s, row,
                                       "may be a header under an empty corner, or data that lacks its first cell", err);
    *is_a_header = row->damaged == 0 || row->numbers == 0;
    return WM_OK;
}
