/* Whatever our reader takes, cJSON must take too, with the same number in each cell of a flat list. */
#include "api/formats/json.h"
#include "fuzz.h"

#include <cjson/cJSON.h>

enum { LONGEST_FOR_CJSON = 63 }; /* it refuses a longer number */

static void compare_with_cjson(wm_span text)
{
    wm_arena arena = fuzz_arena(text.size);
    wm_json json = wm_json_open(text, NULL, &arena);
    wm_reading reading = {0};
    wm_error err;
    if (wm_json_value(&json, &(wm_field){.name = "cells", .kind = WM_ARRAY}, &reading, &err) == WM_OK &&
        wm_json_close(&json, &err) == WM_OK) {
        cJSON *theirs = cJSON_ParseWithLength(json.begin, (size_t)(json.end - json.begin));
        REQUIRE(theirs);
        size_t index = 0;
        for (const cJSON *cell = theirs->child; cell && !cJSON_IsArray(cell); cell = cell->next, index++)
            REQUIRE(!cJSON_IsNumber(cell) || cell->valuedouble == wm_array_get(&reading.value.array, index));
        cJSON_Delete(theirs);
    }
    wm_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_span text = {(const char *)data, size};
    if (size <= LONGEST_FOR_CJSON)
        compare_with_cjson(text);
    fuzz_decode((wm_query){0}, (wm_input_body){text});
    return 0;
}
