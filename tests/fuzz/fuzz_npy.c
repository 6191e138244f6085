/* An input is a header's text, a line feed and the data; the magic and the header's length are supplied. */
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_span rest = {(const char *)data, size};
    const uint16_t header_bytes = (uint16_t)(wm_span_split(&rest, '\n').size + 1);
    wm_buffer file = {0};
    wm_buffer_text(&file, "\x93NUMPY");
    if (size > 0 && data[0] == '{') { /* otherwise the input has the version and the length too */
        wm_buffer_append(&file, "\1", 2);
        wm_buffer_append(&file, &header_bytes, sizeof header_bytes);
    }
    wm_buffer_append(&file, data, size);
    wm_arena exact = {0};
    const char *bytes = memcpy(wm_arena_alloc(&exact, file.size, 1, &(wm_error){0}), file.data, file.size);
    fuzz_decode((wm_query){0}, (wm_input_body){{bytes, file.size}});
    wm_arena_free(&exact);
    wm_buffer_free(&file);
    return 0;
}
