/* A table that is read must read the same with Windows's line ends. */
#include "api/tables/csv.h"
#include "fuzz.h"

#include <string.h>

static wm_status read_table(wm_span text, wm_arena *arena, wm_reading *reading)
{
    wm_error err;
    const wm_field field = {.name = "table", .kind = WM_ARRAY, .ranks = WM_RANK(1) | WM_RANK(2)};
    const wm_status status = wm_csv_read(&(wm_table_reader){&field, .arena = arena, .reading = reading}, text, &err);
    fuzz_check_error(status, &err);
    return status;
}

static void compare_line_ends(wm_span text)
{
    wm_buffer windows = {0};
    wm_buffer_reserve(&windows, 0);
    for (size_t i = 0; i < text.size; i++)
        wm_buffer_append(&windows, text.data[i] == '\n' ? "\r\n" : text.data + i, text.data[i] == '\n' ? 2 : 1);
    wm_arena arena = fuzz_arena(2 * text.size);
    wm_reading a = {0}, b = {0};
    if (read_table(text, &arena, &a) == WM_OK) {
        REQUIRE(read_table((wm_span){windows.data, windows.size}, &arena, &b) == WM_OK);
        REQUIRE(wm_array_count(&a.value.array) > 0 && wm_array_same_shape(&a.value.array, &b.value.array));
        REQUIRE(memcmp(a.value.array.data, b.value.array.data, wm_array_bytes(&a.value.array)) == 0);
    }
    wm_arena_free(&arena);
    wm_buffer_free(&windows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_span text = {(const char *)data, size};
    compare_line_ends(text);
    fuzz_decode((wm_query){0}, (wm_input_body){text, .header = (wm_csv_header)(size % 3)});
    return 0;
}
