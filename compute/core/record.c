#include "compute/core/record.h"

#include <assert.h>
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

void wm_record_add(wm_record *record, const char *name, wm_value value)
{
    assert(record->count < WM_MAX_FIELDS);
    record->entries[record->count++] = (struct wm_entry){name, value};
}

const wm_value *wm_record_find(const wm_record *record, const char *name)
{
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(record->entries[i].name, name) == 0)
            return &record->entries[i].value;
    return NULL;
}

const struct wm_entry *wm_record_find_shared(const wm_record *record, const wm_column *column)
{
    const wm_array *numbers = &column->numbers;
    for (const struct wm_entry *entry = record->entries; entry < record->entries + record->count; entry++) {
        const wm_array *array = &entry->value.array;
        if (entry->value.kind == WM_ARRAY && array->data == numbers->data && array->dtype == numbers->dtype &&
            wm_array_same_shape(array, numbers))
            return entry;
    }
    return NULL;
}
