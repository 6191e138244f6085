#include "tests/support/rules.h"

#include <string.h>

const device *back_ends(void)
{
    static device all[2 * WM_SIMD_LEVELS + 2];
    device *next = all;
    FOR_EACH_DEVICE (d) {
        *next++ = *d;
        if (d->stream)
            continue;
        *next++ = (device){formatted("%s, interpreted", d->name), d->simd, d->threads == 1 ? 3 : 1,
                           .compiling = WM_COMPILE_NEVER};
    }
    return all;
}

const device *the_gpu(void)
{
    FOR_EACH_DEVICE (d)
        if (d->stream)
            return d;
    return NULL;
}

const wm_array *totals_of(const wm_record *result, const char *name)
{
    const wm_table *table = &output(result, "totals")->table;
    size_t i = 0;
    while (i < table->width && strcmp(table->columns[i].name, name) != 0)
        i++;
    cr_assert_lt(i, table->width, "no total %s", name);
    return &table->columns[i].numbers;
}

double last_total(const wm_record *result, const char *name)
{
    const wm_array *column = totals_of(result, name);
    return wm_array_get(column, column->shape[0] - 1);
}
