/* An input is a header's value on one line, and then a query string that is already unescaped. */
#include "api/options.h"
#include "api/url.h"
#include "compute/core/common.h"
#include "fuzz.h"

static void read_header(const char *value, const wm_options *options)
{
    const double wait_s = wm_options_wait_s(options, value, 2);
    REQUIRE(wait_s >= 0 && wait_s <= WM_MAX_WAIT_S);
    REQUIRE(wm_format_accepted(value) < WM_FORMATS);
    wm_url url;
    REQUIRE(!wm_url_parse(wm_span_of(value), &url) || (url.host.size > 0 && wm_url_same_origin(&url, &url)));
    REQUIRE(!wm_url_parse_authority(wm_span_of(value), &url) || !wm_url_is_loopback(&url) || url.host.size >= 3);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_arena arena = fuzz_arena(size);
    wm_error err;
    wm_span rest = {(const char *)data, size};
    const char *header = wm_arena_text(&arena, wm_span_split(&rest, '\n'), &err);
    const wm_query query = fuzz_query(rest, &arena);
    const wm_field *const tables[] = {wm_run_option_fields, wm_poll_option_fields, wm_list_option_fields,
                                      wm_page_option_fields, wm_label_option_fields};
    for (size_t i = 0; i < WM_COUNT(tables); i++) {
        wm_options options = {0};
        const wm_status status = wm_options_read(&options, tables[i], NULL, query, &arena, &err);
        fuzz_check_error(status, &err);
        if (status == WM_OK)
            fuzz_check_error(wm_options_check_label(&options, &err), &err);
        read_header(header, status == WM_OK ? &options : &(wm_options){0});
    }
    fuzz_decode(query, (wm_input_body){wm_span_of("")});
    wm_arena_free(&arena);
    return 0;
}
