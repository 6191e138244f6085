/* Numbers, arrays and the API description as text. */
#include "api/formats/array_text.h"
#include "api/openapi.h"
#include "compute/core/number.h"
#include "tests/support/solve.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(output, .timeout = 60);

static const char *printed(double number)
{
    static char text[WM_NUMBER_BYTES + 1];
    *wm_number_write(text, number) = '\0';
    return text;
}

static const char *text_of(wm_buffer *buffer)
{
    wm_error err;
    wm_buffer_append(buffer, "", 1);
    return wm_arena_adopt(test_arena(), buffer, &err);
}

Test(output, numbers_are_short_and_whole_ones_plain)
{
    cr_assert_str_eq(printed(0.1 + 0.2), "0.30000000000000004");
    cr_assert_str_eq(printed(1e15), "1000000000000000");
    cr_assert_str_eq(printed(-9007199254740991), "-9007199254740991");
    cr_assert_str_eq(printed(1e21), "1e+21");
    cr_assert_str_eq(printed(-0.0), "-0.0");
    cr_assert_str_eq(printed(DBL_TRUE_MIN), "5e-324");
}

Test(output, any_double_reads_back_to_its_own_bits)
{
    for (uint64_t i = 1, bits = 1; i < 200000; i++, bits = bits * 6364136223846793005U + 1442695040888963407U) {
        double number = 0, ours = 0;
        memcpy(&number, &bits, sizeof number);
        const char *text = isfinite(number) ? printed(number) : NULL;
        if (text &&
            (strtod(text, NULL) != number || wm_number_read(text, strchr(text, 0), &ours) == text || ours != number))
            cr_assert_fail("%a was printed as %s", number, text);
    }
}

Test(output, arrays_as_json_and_csv)
{
    static double cells[] = {1, 2.5, -3, 4};
    static uint8_t truths[] = {1, 0};
    static const struct {
        wm_array array;
        const char *json, *csv;
    } cases[] = {
        {{WM_FLOAT64, 1, {3}, cells}, "[1,2.5,-3]", "1\n2.5\n-3\n"},
        {{WM_FLOAT64, 2, {2, 2}, cells}, "[[1,2.5],[-3,4]]", "1,2.5\n-3,4\n"},
        {{WM_FLOAT64, 3, {2, 1, 2}, cells}, "[[[1,2.5]],[[-3,4]]]", "1,2.5\n-3,4\n"},
        {{WM_BOOL, 2, {1, 2}, truths}, "[[true,false]]", "1,0\n"},
        {{WM_FLOAT64, 1, {0}, cells}, "[]", ""},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        wm_buffer json = {0}, csv = {0};
        wm_array_write_json(&json, &cases[c].array, (wm_interrupt){0});
        wm_array_write_csv(&csv, &cases[c].array, (wm_interrupt){0});
        cr_assert(strcmp(text_of(&json), cases[c].json) == 0, "%s", cases[c].json);
        cr_assert(strcmp(text_of(&csv), cases[c].csv) == 0, "%s", cases[c].csv);
    }
}

Test(output, the_api_description_is_true_to_the_field_tables)
{
    wm_buffer fresh = {0};
    wm_document_openapi(&fresh, NULL);
    const char *text = text_of(&fresh);
    cr_assert_not_null(strstr(text, "/v1/run/aggregation-rates:"));
    cr_assert(strcmp(text, wm_openapi_file) == 0, "openapi.yaml is stale; write it afresh with warpmilld --openapi");
}
