/* An NPZ file, as the part of a form that gives a group. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_buffer form = {0};
    wm_buffer_text(&form, "--edge\r\nContent-Disposition: form-data; name=grids\r\n\r\n");
    wm_buffer_append(&form, data, size);
    wm_buffer_text(&form, "\r\n--edge--\r\n");
    fuzz_decode((wm_query){0}, (wm_input_body){{form.data, form.size}, "multipart/form-data; boundary=edge"});
    wm_buffer_free(&form);
    return 0;
}
