#include "compute/core/table.h"

#include <string.h>

size_t wm_column_count(const wm_column *column)
{
    const size_t count = wm_column_is_text(column) ? column->texts.count : wm_array_count(&column->numbers);
    return column->stride > 1 ? count / column->stride : count;
}

size_t wm_column_index(const wm_column *column, size_t row)
{
    const size_t run = column->repeat > 1 ? row / column->repeat : row, count = wm_column_count(column);
    const size_t value = run < count || count == 0 ? run : run % count;
    return column->stride > 1 ? value * column->stride + column->offset : value;
}

const wm_column *wm_table_column(const wm_table *table, const char *name)
{
    for (size_t i = 0; i < table->width; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

wm_status wm_table_number_names(const wm_table *table, const char *except, wm_texts *names, wm_arena *arena,
                                wm_error *err)
{
    const char **items;
    WM_TRY_ALLOC(arena, items, table->width, err);
    *names = (wm_texts){items};
    for (const wm_column *column = table->columns; column < table->columns + table->width; column++)
        if (!wm_column_is_text(column) && !(except && strcmp(column->name, except) == 0))
            items[names->count++] = column->name;
    return WM_OK;
}

wm_status wm_table_to_array(const wm_table *table, const char *const *names, wm_array *array, wm_arena *arena,
                            wm_error *err)
{
    size_t width = 0;
    for (const char *const *name = names; *name; name++)
        width += wm_table_column(table, *name) != NULL;
    *array = (wm_array){WM_FLOAT64, 2, {table->rows, width}, NULL};
    WM_TRY(wm_array_alloc(array, arena, err));
    double *first = array->data;
    for (; *names; names++) {
        const wm_column *column = wm_table_column(table, *names);
        for (size_t row = 0; column && row < table->rows; row++)
            first[row * width] = wm_array_get(&column->numbers, wm_column_index(column, row));
        first += column != NULL;
    }
    return WM_OK;
}
