#include "compute/core/record.h"

#include "compute/core/common.h"

#include <string.h>

wm_value wm_integer(int64_t integer)
{
    return (wm_value){.kind = WM_INTEGER, .integer = integer};
}

wm_value wm_real(double real)
{
    return (wm_value){.kind = WM_REAL, .real = real};
}

wm_value wm_boolean(bool boolean)
{
    return (wm_value){.kind = WM_BOOLEAN, .boolean = boolean};
}

wm_value wm_text(const char *text)
{
    return (wm_value){.kind = WM_TEXT, .text = text};
}

wm_value wm_array_value(wm_array array)
{
    return (wm_value){.kind = WM_ARRAY, .array = array};
}

wm_value wm_table_value(wm_table table)
{
    return (wm_value){.kind = WM_TABLE, .table = table};
}

wm_status wm_record_add(wm_record *record, const char *name, wm_value value, wm_arena *arena, wm_error *err)
{
    if (record->count >= record->capacity) {
        const size_t capacity = WM_MAX(2 * record->count, 8);
        struct wm_entry *entries;
        WM_TRY_ALLOC(arena, entries, capacity, err);
        for (size_t i = 0; i < record->count; i++)
            entries[i] = record->entries[i];
        *record = (wm_record){record->count, entries, capacity};
    }
    record->entries[record->count++] = (struct wm_entry){name, value};
    return WM_OK;
}

const wm_value *wm_record_find(const wm_record *record, const char *name)
{
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(record->entries[i].name, name) == 0)
            return &record->entries[i].value;
    return NULL;
}

const struct wm_entry *wm_record_find_shared(const wm_record *record, const wm_array *array)
{
    for (size_t i = 0; i < record->count; i++) {
        const wm_value *value = &record->entries[i].value;
        if (value->kind == WM_ARRAY && value->array.data == array->data && value->array.dtype == array->dtype &&
            wm_array_same_shape(&value->array, array))
            return &record->entries[i];
    }
    return NULL;
}
