#include "compute/routing/route_table.h"

#include <assert.h>

wm_status wm_route_table_open(const wm_field *declared, unsigned omitted, size_t rows, wm_value *table,
                              wm_route_cells *cells, wm_arena *arena, wm_error *err)
{
    wm_column *columns;
    WM_TRY_ALLOC(arena, columns, WM_MOST_ROUTE_COLUMNS, err);
    *cells = (wm_route_cells){0};
    size_t width = 0;
    for (int i = 0; declared[i].name; i++) {
        assert(i < WM_MOST_ROUTE_COLUMNS);
        if (omitted >> i & 1)
            continue;
        wm_column *column = &columns[width++];
        *column = (wm_column){declared[i].name};
        if (declared[i].kind == WM_TEXT) {
            WM_TRY_ALLOC(arena, cells->texts[i], rows, err);
            column->texts = (wm_texts){cells->texts[i], rows};
        } else if (declared[i].kind == WM_INTEGER) {
            WM_TRY_ALLOC(arena, cells->integers[i], rows, err);
            column->numbers = (wm_array){WM_INT32, 1, {rows}, cells->integers[i]};
        } else {
            WM_TRY_ALLOC(arena, cells->reals[i], rows, err);
            column->numbers = (wm_array){WM_FLOAT64, 1, {rows}, cells->reals[i]};
        }
    }
    *table = wm_table_value((wm_table){rows, width, columns});
    return WM_OK;
}
