#include "tests/support/solve.h"

#include <string.h>

TestSuite(record, .timeout = 60);

static void collect(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

static wm_span encode(const wm_record *record)
{
    wm_error err;
    wm_buffer buffer = {0};
    wm_record_write(record, collect, &buffer);
    cr_assert_eq(buffer.size, wm_record_bytes(record));
    return (wm_span){wm_arena_adopt(test_arena(), &buffer, &err), wm_record_bytes(record)};
}

static void add(wm_record *record, const char *name, wm_value value)
{
    cr_assert_eq(wm_record_add(record, name, value, test_arena(), &(wm_error){0}), WM_OK);
}

static wm_record every_kind(void)
{
    static const char *const names[] = {"Zürich", ""};
    static int32_t cells[] = {1, -2, 3, -4, 5, -6};
    wm_record record = {0};
    add(&record, "integer", wm_integer(INT64_MIN));
    add(&record, "real", wm_real(0.1 + 0.2));
    add(&record, "boolean", (wm_value){.kind = WM_BOOLEAN, .boolean = true, .given = true});
    add(&record, "text", (wm_value){.kind = WM_TEXT, .text = "lid", .hidden = true});
    add(&record, "texts", (wm_value){.kind = WM_TEXTS, .texts = {names, 2}});
    add(&record, "array", (wm_value){.kind = WM_ARRAY, .array = {WM_INT32, 3, {1, 2, 3}, cells}, .main = true});
    static int32_t sets[] = {7, 8};
    static const wm_column columns[] = {{"shared", {WM_INT32, 3, {1, 2, 3}, cells}},
                                        {"own", {WM_INT32, 1, {2}, sets}, .repeat = 3},
                                        {"text", .texts = {names, 2}}};
    add(&record, "table", wm_table_value((wm_table){6, 3, columns}));
    add(&record, "group.same", wm_array_value((wm_array){WM_INT32, 3, {1, 2, 3}, cells}));
    add(&record, "group.deep", wm_array_value((wm_array){WM_INT32, 4, {1, 3, 1, 2}, cells}));
    return record;
}

Test(record, every_kind_of_value_reads_back)
{
    wm_error err;
    wm_record sent = every_kind(), got;
    cr_assert_eq(wm_record_read(&got, encode(&sent), test_arena(), &err), WM_OK);
    cr_assert_eq(output(&got, "integer")->integer, INT64_MIN);
    cr_assert_eq(output(&got, "real")->real, 0.1 + 0.2);
    cr_assert(output(&got, "boolean")->boolean && output(&got, "boolean")->given && output(&got, "text")->hidden);
    cr_assert_str_eq(output(&got, "text")->text, "lid");
    cr_assert_eq(output(&got, "texts")->texts.count, 2);
    cr_assert_str_eq(output(&got, "texts")->texts.items[0], "Zürich");
    const wm_value *array = output(&got, "array");
    cr_assert(array->main && array->array.dtype == WM_INT32 &&
              wm_array_same_shape(&array->array, &output(&sent, "array")->array));
    cr_assert_eq(wm_array_get(&array->array, 5), -6);
    cr_assert(output(&got, "group.same")->array.data == array->array.data && !output(&got, "group.same")->main);
    cr_assert_str_eq(wm_array_shape_phrase(&output(&got, "group.deep")->array).text, "1 by 3 by 1 by 2");
    const wm_table *table = &output(&got, "table")->table;
    const wm_column *own = wm_table_column(table, "own"), *text = wm_table_column(table, "text");
    cr_assert(table->rows == 6 && wm_table_column(table, "shared")->numbers.data == array->array.data);
    cr_assert_eq(wm_array_get(&own->numbers, wm_column_index(own, 2)), 7);
    cr_assert_eq(wm_array_get(&own->numbers, wm_column_index(own, 3)), 8);
    cr_assert_str_eq(text->texts.items[wm_column_index(text, 4)], "Zürich");
}

/* These bytes are the format that docs/server/storage.md describes. */
Test(record, the_encoding_is_the_documented_one)
{
    static const char expected[] = "wmrecord\3\0\0\0\0\0\0\0"
                                   "n\0\1\0\7\0\0\0\0\0\0\0"
                                   "a\0\6\0\5\1\2\0\0\0\0\0\0\0"
                                   "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                   "\3\4"
                                   "b\0\6\x8\1\0\0\0\0\0\0\0";
    wm_record record = {0};
    add(&record, "n", wm_integer(7));
    add(&record, "a", wm_array_value((wm_array){WM_UINT8, 1, {2}, (uint8_t[]){3, 4}}));
    add(&record, "b", *output(&record, "a"));
    const wm_span bytes = encode(&record);
    cr_assert_eq(bytes.size, sizeof expected - 1);
    cr_assert_arr_eq(bytes.data, expected, bytes.size);
}

Test(record, damage_is_reported_and_never_read_past)
{
    wm_error err;
    wm_record sent = every_kind(), got;
    const wm_span whole = encode(&sent);
    for (size_t size = 0; size < whole.size; size++) {
        char *cut = memcpy(wm_arena_alloc(test_arena(), size, 1, &err), whole.data, size);
        cr_assert_eq(wm_record_read(&got, (wm_span){cut, size}, test_arena(), &err), WM_INTERNAL, "cut at %zu", size);

        char *changed = wm_arena_text(test_arena(), whole, &err);
        changed[size] ^= (char)0x80;
        if (wm_record_read(&got, (wm_span){changed, whole.size}, test_arena(), &err) == WM_OK)
            cr_assert_eq(encode(&got).size, whole.size, "changed at %zu", size);
    }
}
