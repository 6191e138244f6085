#include "compute/problems/vrp/input/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int compare_names(const char *name, wm_span other, bool exactly)
{
    const int order = strncasecmp(name, other.data, other.size);
    if (order != 0 || name[other.size])
        return order ? order : 1;
    return exactly ? memcmp(name, other.data, other.size) : 0;
}

static int compare_rows(const void *a, const void *b, void *names)
{
    const int32_t i = *(const int32_t *)a, j = *(const int32_t *)b;
    const char *first = ((const char **)names)[i], *second = ((const char **)names)[j];
    int order = strcasecmp(first, second);
    order = order ? order : strcmp(first, second);
    return order ? order : i - j;
}

wm_status wm_name_index_build(wm_name_index *index, wm_texts names, wm_arena *arena, wm_error *err)
{
    index->names = names;
    WM_TRY_ALLOC(arena, index->sorted, names.count, err);
    for (size_t i = 0; i < names.count; i++)
        index->sorted[i] = (int32_t)i;
    qsort_r(index->sorted, names.count, sizeof *index->sorted, compare_rows, (void *)names.items);
    return WM_OK;
}

static void find(const wm_name_index *index, wm_span name, bool exactly, int32_t rows[2])
{
    const char *const *names = index->names.items;
    size_t low = 0;
    for (size_t high = index->names.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_names(names[index->sorted[middle]], name, exactly) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < low + 2; i++) {
        const bool matches = i < index->names.count && compare_names(names[index->sorted[i]], name, exactly) == 0;
        rows[i - low] = matches ? index->sorted[i] : WM_NO_STOP;
    }
}

void wm_name_index_find(const wm_name_index *index, wm_span name, int32_t rows[2])
{
    find(index, name, true, rows);
}

/* pandas writes the name 101 as 101.0 in a column that has blanks. */
static wm_span without_decimals(wm_span name)
{
    const size_t digits = strspn(name.data, "0123456789");
    return digits > 0 && wm_span_is(wm_span_from(name, digits), ".0") ? (wm_span){name.data, digits} : name;
}

static wm_status refuse_unknown(const wm_name_index *index, const wm_sheet *sheet, int column, size_t row,
                                wm_error *err)
{
    const char *name = wm_sheet_text(sheet, column, row), *header = sheet->headers[column];
    const bool is_end = strcmp(sheet->declared[column].name, "end") == 0;
    if (isdigit((unsigned char)*name) && strchr(name, ':'))
        return wm_sheet_refuse(sheet, column, row, err,
                               "is \"%.60s\", but must name a row of stops; if the column holds times, add the option "
                               "rename=%.40s:%s",
                               name, header, is_end ? "latest" : "earliest");
    if (index->names.count == 0)
        return wm_sheet_refuse(sheet, column, row, err,
                               "is \"%.60s\", but the stops have no names; give them a column name, or say which it is "
                               "with the option rename, as in rename=Customer:name",
                               name);
    return wm_sheet_refuse(sheet, column, row, err,
                           "is \"%.60s\", but no row of stops has that name; the first is \"%.60s\". If the names are "
                           "in another column, say which with the option rename, as in rename=ID:name",
                           name, index->names.items[0]);
}

wm_status wm_name_index_look_up(const wm_name_index *index, const wm_sheet *sheet, int column, size_t row,
                                int32_t *found, wm_error *err)
{
    const wm_span name = wm_span_of(wm_sheet_text(sheet, column, row));
    int32_t rows[2] = {WM_NO_STOP, WM_NO_STOP};
    for (int attempt = 0; attempt < 3 && name.size > 0 && rows[0] == WM_NO_STOP; attempt++)
        find(index, attempt == 2 ? without_decimals(name) : name, attempt == 0, rows);
    *found = rows[0];
    if (rows[0] == WM_NO_STOP && !wm_text_is_blank(name.data))
        return refuse_unknown(index, sheet, column, row, err);
    if (rows[1] != WM_NO_STOP)
        return wm_sheet_refuse(sheet, column, row, err,
                               "is \"%.60s\", which is the name of more than one row of stops; give each its own",
                               name.data);
    return WM_OK;
}
