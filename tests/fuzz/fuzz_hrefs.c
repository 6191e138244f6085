/* An input is a query string on one line, and the Content-Type on the next. Then come the body, a form feed, and the
 * stored file that the request's hrefs name. */
#include "api/options.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_arena arena = {0};
    wm_error err;
    wm_span rest = {(const char *)data, size};
    fuzz_request sent = {fuzz_query(wm_span_split(&rest, '\n'), &arena)};
    const char *content_type = wm_arena_text(&arena, wm_span_split(&rest, '\n'), &err);
    sent.body = (wm_input_body){wm_span_split(&rest, '\f'), *content_type ? content_type : NULL};
    /* The store's files are aligned, so that an NPY file's cells are read where they lie. */
    sent.file = (wm_span){wm_arena_alloc(&arena, rest.size + 1, 1, &err), rest.size};
    if (rest.size > 0)
        memcpy((char *)sent.file.data, rest.data, rest.size);
    const wm_status status = wm_options_read_for_tables(sent.query, &sent.body, &arena, &err);
    fuzz_check_error(status, &err);
    if (status == WM_OK)
        fuzz_decode_twice(sent);
    REQUIRE(rest.size == 0 || memcmp(sent.file.data, rest.data, rest.size) == 0);
    wm_arena_free(&arena);
    return 0;
}
