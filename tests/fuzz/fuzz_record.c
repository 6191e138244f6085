/* The stored encoding: damage must be an error, and whatever does read must be whole. */
#include "fuzz.h"

#include <string.h>

static void gather(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_arena arena = fuzz_arena(size);
    wm_error err;
    wm_record record;
    char *bytes = wm_arena_alloc(&arena, 8 + size, 1, &err);
    memcpy(mempcpy(bytes, "wmrecord", 8), data, size);
    const wm_status status = wm_record_read(&record, (wm_span){bytes, 8 + size}, &arena, &err);
    REQUIRE(status == WM_OK || status == WM_INTERNAL);
    if (status == WM_OK) {
        wm_buffer again = {0};
        wm_record_write(&record, gather, &again);
        REQUIRE(again.size == 8 + size);
        wm_buffer_free(&again);
    }
    wm_arena_free(&arena);
    return 0;
}
