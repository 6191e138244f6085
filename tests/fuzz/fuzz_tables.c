/* Tables in any format, with the job options that bear on them. The first line is the option `rename`. */
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wm_span text = {(const char *)data, size};
    const wm_span first = wm_span_split(&text, '\n');
    char rename[64] = "";
    memcpy(rename, first.data, first.size < sizeof rename ? first.size : 0);
    const wm_parameter start = {"start", wm_span_of("B")};
    fuzz_decode((wm_query){&start, size % 7 == 0}, (wm_body){text, .header = (wm_csv_header)(size % 3),
                                                             .decimal = "\0\0\0.,"[size % 5], .rename = rename});
    return 0;
}
