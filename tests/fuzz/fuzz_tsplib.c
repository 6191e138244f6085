#include "api/formats/tsplib.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_span text = {(const char *)data, size};
    wm_arena arena = fuzz_arena(size);
    wm_error err;
    fuzz_check_error(wm_tsplib_read(text, "distances", NULL, &arena, &(wm_tsplib){0}, &err), &err);
    wm_arena_free(&arena);
    if (wm_tsplib_detect(text))
        fuzz_decode((wm_query){0}, (wm_input_body){text});
    return 0;
}
