#include "compute/core/table.h"

#include <string.h>

size_t wm_column_count(const wm_column *column)
{
    return wm_column_is_text(column) ? column->texts.count : wm_array_count(&column->numbers);
}

size_t wm_column_index(const wm_column *column, size_t row)
{
    const size_t run = column->repeat > 1 ? row / column->repeat : row, count = wm_column_count(column);
    return run < count || count == 0 ? run : run % count;
}

const wm_column *wm_table_column(const wm_table *table, const char *name)
{
    for (size_t i = 0; i < table->width; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}
