/* Tables: named columns of numbers or of text. A table owns nothing that it points to. */
#pragma once

#include "compute/core/array.h"

/* A column may hold fewer values than the table has rows. Each value then stands for `repeat` rows in a run, and the
 * values start again when they run out. So a long table can be a view of arrays that exist anyway: with a row for each
 * set and time, the column of sets repeats each value once for each time, and the column of times starts again for each
 * set. */
typedef struct {
    const char *name;
    wm_array numbers; /* of any rank, taken in memory order; NaN is a missing cell. Rank 0 in a column of text */
    wm_texts texts;   /* an empty text is a missing cell */
    size_t repeat;    /* 0 is the same as 1 */
    size_t stride,
        offset; /* a stride over 1 makes it one column of `numbers`: the value at `offset` in each run so long */
} wm_column;

typedef struct {
    size_t rows, width;
    const wm_column *columns;
} wm_table;

static inline bool wm_column_is_text(const wm_column *column)
{
    return column->numbers.rank == 0;
}

static inline size_t wm_table_cells(const wm_table *table)
{
    return table->rows * table->width;
}

/* How many values the column holds. */
size_t wm_column_count(const wm_column *column);

/* Which of them belongs to this row. */
size_t wm_column_index(const wm_column *column, size_t row);

/* NULL if the table has no such column. */
const wm_column *wm_table_column(const wm_table *table, const char *name);

/* The names of the columns of numbers, in order, without the one called `except`, which may be NULL. */
wm_status wm_table_number_names(const wm_table *table, const char *except, wm_texts *names, wm_arena *arena,
                                wm_error *err);

/* A 2-D float64 array of those of the named columns of numbers that the table has, side by side. NULL ends `names`. */
wm_status wm_table_to_array(const wm_table *table, const char *const *names, wm_array *array, wm_arena *arena,
                            wm_error *err);
