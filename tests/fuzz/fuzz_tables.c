/* Tables in any format, with the job options that bear on them. The first line is the option `rename`. */
#include "fuzz.h"

#include "api/tables/csv.h"

#include <string.h>

static bool always(void *context)
{
    return true;
}

/* A stopped scanner cuts rows short that were whole a moment before. Whatever comes of that must be memory-safe. */
static void read_until_stopped(wm_span text, size_t allowed_work)
{
    wm_arena arena = fuzz_arena(text.size);
    wm_poller poller = {{always}, WM_POLL_INTERVAL - allowed_work};
    const wm_field *field = wm_fields_main(wm_problem_find(allowed_work % 2 ? "tsp" : "scan")->inputs);
    wm_error err;
    const wm_table_reader reader = {field, .arena = &arena, .reading = &(wm_reading){0}, .poller = &poller};
    fuzz_check_error(wm_csv_read(&reader, text, &err), &err);
    wm_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_span text = {(const char *)data, size};
    const wm_span first = wm_span_split(&text, '\n');
    char rename[64] = "";
    memcpy(rename, first.data, first.size < sizeof rename ? first.size : 0);
    const wm_parameter start = {"start", wm_span_of("B")};
    const wm_input_body body = {text, .header = (wm_csv_header)(size % 3), .decimal = "\0\0\0.,"[size % 5],
                                .rename = rename};
    fuzz_decode((wm_query){&start, size % 7 == 0}, body);
    fuzz_decode_part("sets", body);
    read_until_stopped(text, (size * 37 + (size ? data[0] : 0)) % (20 * size + 1) % WM_POLL_INTERVAL);
    return 0;
}
