/* An NPZ file, as the part of a form that gives a group or a table. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_input_body file = {{(const char *)data, size}};
    fuzz_decode_part("grids", file);
    fuzz_decode_part("sets", file);
    return 0;
}
