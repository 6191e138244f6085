/* An input is the Content-Type on one line, and then the body. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_arena arena = {0};
    wm_span rest = {(const char *)data, size};
    const char *content_type = wm_arena_text(&arena, wm_span_split(&rest, '\n'), &(wm_error){0});
    fuzz_decode((wm_query){0}, (wm_input_body){rest, content_type});
    wm_arena_free(&arena);
    return 0;
}
