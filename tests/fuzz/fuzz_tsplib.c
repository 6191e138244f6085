#include "compute/problems/tsp/tsplib.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_span text = {(const char *)data, size};
    wm_arena arena = fuzz_arena(size);
    wm_error err;
    fuzz_check_error(wm_tsplib_reader.read(text, &(wm_reading){"distances"}, NULL, &arena, &err), &err);
    wm_arena_free(&arena);
    if (wm_tsplib_reader.recognises(text))
        fuzz_decode((wm_query){0}, (wm_input_body){text});
    return 0;
}
