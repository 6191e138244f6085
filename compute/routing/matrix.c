#include "compute/routing/matrix.h"

#include "compute/core/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The names of the pairs, with pair i's at 2 i and 2 i + 1. */
static int compare_mentions(const void *a, const void *b, void *names)
{
    const size_t i = *(const size_t *)a, j = *(const size_t *)b;
    const int by_name = strcmp(((const char **)names)[i], ((const char **)names)[j]);
    return by_name ? by_name : (i > j) - (i < j);
}

/* Gives each mention of a place that place's index, and lists the places' names. */
static wm_status number_places(const wm_table *pairs, size_t **indices, wm_texts *places, wm_arena *arena,
                               wm_error *err)
{
    const size_t mentions = 2 * pairs->rows;
    const wm_texts ends[] = {wm_table_column(pairs, "from")->texts, wm_table_column(pairs, "to")->texts};
    const char **names;
    size_t *sorted, *index;
    WM_TRY_ALLOC(arena, names, mentions, err);
    WM_TRY_ALLOC(arena, sorted, mentions, err);
    WM_TRY_ALLOC(arena, index, mentions, err);
    for (size_t i = 0; i < mentions; i++) {
        names[i] = ends[i % 2].items[i / 2];
        sorted[i] = i;
    }
    qsort_r(sorted, mentions, sizeof *sorted, compare_mentions, (void *)names);
    for (size_t i = 0, first = 0; i < mentions; i++) {
        first = i > 0 && strcmp(names[sorted[i]], names[first]) == 0 ? first : sorted[i];
        index[sorted[i]] = first; /* for now, the place's first mention */
    }
    size_t count = 0;
    for (size_t i = 0; i < mentions; i++) {
        if (index[i] == i) {
            names[count] = names[i];
            index[i] = count++;
        } else {
            index[i] = index[index[i]];
        }
    }
    *indices = index;
    *places = (wm_texts){names, count};
    return WM_OK;
}

static wm_status list_to_matrix(wm_reading *reading, size_t most_places, wm_arena *arena, wm_error *err)
{
    const wm_table pairs = reading->value.table;
    const double *given = pairs.columns[2].numbers.data;
    size_t *index = NULL;
    wm_texts names = {0};
    WM_TRY(number_places(&pairs, &index, &names, arena, err));
    const size_t n = names.count;
    if (n > most_places)
        return wm_fail(err, WM_EXCEEDS_LIMIT, reading->name, "names %zu places; the most is %zu", n, most_places);
    double *cells;
    WM_TRY_ALLOC(arena, cells, n * n, err);
    for (size_t i = 0; i < n * n; i++)
        cells[i] = NAN;
    for (size_t row = 0; row < pairs.rows; row++) {
        const size_t from = index[2 * row], to = index[2 * row + 1];
        const double distance = isnan(given[row]) ? INFINITY : given[row], earlier = cells[from * n + to];
        if (!isnan(earlier) && earlier != distance && from != to)
            return wm_fail(err, WM_INVALID_INPUT, reading->name,
                           "row %zu gives %g from \"%.60s\" to \"%.60s\", and an earlier row gives %g; keep one",
                           reading->lines[row], distance, names.items[from], names.items[to], earlier);
        cells[from * n + to] = distance;
    }
    for (size_t row = 0; row < pairs.rows; row++) {
        const size_t from = index[2 * row], to = index[2 * row + 1];
        if (isnan(cells[to * n + from]))
            cells[to * n + from] = cells[from * n + to];
    }
    for (size_t i = 0; i < n * n; i++) /* so that no half of it is taken for the empty half of a chart */
        cells[i] = i % (n + 1) == 0 ? 0 : isnan(cells[i]) ? INFINITY : cells[i];
    reading->value = wm_array_value((wm_array){WM_FLOAT64, 2, {n, n}, cells});
    reading->row_labels = reading->column_labels = names;
    return WM_OK;
}

/* One side of the diagonal: the cells at row * row_step + column * column_step, for each column less than its row. */
typedef struct {
    size_t row_step, column_step;
} half;

/* In JSON and NPY a missing cell was put there on purpose, to forbid a way. */
static bool is_unfilled(const wm_reading *reading, half h)
{
    const double *cells = reading->value.array.data;
    for (size_t row = 1; row < reading->value.array.shape[0]; row++) {
        for (size_t column = 0; column < row; column++) {
            const double cell = cells[row * h.row_step + column * h.column_step];
            if (cell != 0 && !(isnan(cell) && reading->layout_is_inferred))
                return false;
        }
    }
    return true;
}

bool wm_matrix_diagonal_varies(const wm_array *matrix)
{
    const double *cells = matrix->data;
    for (size_t i = 1, n = matrix->shape[0]; i < n; i++)
        if (fabs(cells[i * (n + 1)] - cells[0]) > 0)
            return true;
    return false;
}

static wm_status mirror_chart(wm_reading *reading, wm_arena *arena, wm_error *err)
{
    wm_array *matrix = &reading->value.array;
    const size_t n = matrix->shape[0];
    if (matrix->shape[1] != n || n < 2)
        return WM_OK;
    const half lower = {n, 1}, upper = {1, n};
    const bool lower_unfilled = is_unfilled(reading, lower), upper_unfilled = is_unfilled(reading, upper);
    const half empty = lower_unfilled ? lower : upper;
    const double *given = matrix->data;
    /* Between two places, one zero is no sign of a chart. */
    if (lower_unfilled == upper_unfilled || (n == 2 && given[empty.row_step] == 0))
        return WM_OK;
    /* A chart without its diagonal has a row with nothing in it, which is lost unless it has a label. */
    if (wm_matrix_diagonal_varies(matrix) && !(reading->row_labels.count && reading->column_labels.count))
        return wm_fail(err, WM_INVALID_INPUT, reading->name,
                       "is ambiguous: it is a triangle with distances on its diagonal, so a city may be missing; put 0 "
                       "on the diagonal, or label the rows and the columns");
    if (!reading->layout_is_inferred) { /* NPY may point into the request's body */
        WM_TRY(wm_array_alloc(matrix, arena, err));
        memcpy(matrix->data, given, wm_array_bytes(matrix));
    }
    double *cells = matrix->data;
    for (size_t row = 1; row < n; row++)
        for (size_t column = 0; column < row; column++)
            cells[row * empty.row_step + column * empty.column_step] =
                cells[column * empty.row_step + row * empty.column_step];
    return wm_reading_set_aside(reading, arena, err,
                                "the %s half, which is empty or zero: the other half of the chart serves both ways",
                                lower_unfilled ? "lower" : "upper");
}

wm_status wm_matrix_complete(wm_reading *reading, size_t most_places, wm_arena *arena, wm_error *err)
{
    if (reading->value.kind == WM_TABLE)
        return list_to_matrix(reading, most_places, arena, err);
    if (reading->value.kind != WM_ARRAY || reading->value.array.rank != 2)
        return WM_OK;
    WM_TRY(mirror_chart(reading, arena, err));
    const wm_texts rows = reading->row_labels, columns = reading->column_labels;
    if (columns.count == reading->value.array.shape[0] &&
        (!rows.count || (wm_labels_only_count(rows) && !wm_labels_only_count(columns))))
        reading->row_labels = columns;
    return WM_OK;
}

wm_status wm_matrix_check(const wm_array *matrix, const char *field, const char *noun, wm_error *err)
{
    const size_t n = matrix->shape[0];
    if (matrix->shape[1] != n)
        return wm_fail(err, WM_INVALID_INPUT, field, "must be square, not %s", wm_array_shape_phrase(matrix).text);
    const double *cells = matrix->data;
    for (size_t i = 0; i < n * n; i++)
        if (cells[i] < 0 && i % (n + 1) != 0)
            return wm_fail(err, WM_INVALID_INPUT, field, "%s is %g; a %s must be at least 0",
                           wm_array_place_phrase(matrix, i).text, cells[i], noun);
    return WM_OK;
}
