#include "api/documents.h"
#include "tests/support/doubler.h"

#include <string.h>

TestSuite(long_text, .timeout = 60);

static const char *rule_of(wm_input_body body)
{
    const wm_record input = doubler_input(body);
    return output(&input, "rule")->text;
}

Test(long_text, every_way_of_saving_and_sending_gives_the_same_text)
{
    const wm_span files[] = {
        BYTES("\n  [µ]\nk=1\n"),
        BYTES("\xEF\xBB\xBF\r\n  [µ]\r\nk=1\r\n"),
        BYTES("\r  [\xB5]\rk=1\r"),
        BYTES("\xFF\xFE\r\0\n\0 \0 \0[\0\xB5\0]\0\r\0\n\0k\0=\0"
              "1\0\r\0\n\0"),
        BYTES("\0\n\0 \0 \0[\0\xB5\0]\0\n\0k\0=\0"
              "1\0\n"),
    };
    const char *const expected = "\n  [µ]\nk=1\n";
    for (size_t i = 0; i < WM_COUNT(files); i++) {
        cr_expect_str_eq(rule_of((wm_input_body){files[i]}), expected, "file %zu", i);
        cr_expect_str_eq(rule_of(FORM({"rule", files[i]})), expected, "part %zu", i);
    }
    cr_expect_str_eq(rule_of(BARE("{\"rule\": \"\\ufeff\\r\\n  [\\u00b5]\\r\\nk=1\\n\"}")), expected);
    cr_expect_str_eq(rule_of(BARE("{\"rule\": [\"\", \"  [µ]\", \"k=1\", \"\"]}")), expected);
}

Test(long_text, text_that_looks_like_something_else_stays_text)
{
    static const char *const texts[] = {"k=1; x'=-k*x", "[1, 2]", "\"a\"", "null", "<?xml version=\"1.0\"?>\n<sbml/>",
                                        "PAR1 = 2"};
    for (size_t i = 0; i < WM_COUNT(texts); i++) {
        cr_expect_str_eq(rule_of((wm_input_body){wm_span_of(texts[i])}), texts[i]);
        cr_expect_str_eq(rule_of(FORM({"rule", wm_span_of(texts[i])})), texts[i]);
    }
}

static wm_input_body json_of_lines(size_t lines)
{
    wm_buffer json = {0};
    wm_buffer_text(&json, "{\"rule\": \"");
    for (size_t i = 0; i < lines; i++)
        wm_buffer_text(&json, "x' = -k*x\\r\\n");
    wm_buffer_text(&json, "\"}");
    return (wm_input_body){keep_bytes(&json)};
}

Test(long_text, it_may_be_as_long_as_its_field_allows_and_the_job_shows_only_its_size)
{
    const wm_record input = doubler_input(json_of_lines(100000));
    wm_buffer shown = {0};
    wm_document_input(&shown, &input);
    cr_expect_str_eq(keep_bytes(&shown).data, "{\"rule\":{\"lines\":100000,\"bytes\":1000000}}");
    cr_expect_str_eq(output(&input, "rule")->text + 999980, "x' = -k*x\nx' = -k*x\n");
    assert_doubler_refuses(json_of_lines(100001), WM_EXCEEDS_LIMIT,
                           "rule: has 1000010 bytes, and must have at most 1000000");
}

Test(long_text, refusals_name_the_cause)
{
    assert_doubler_refuses(BARE("PK\3\4\x14\0\6\0"), WM_MALFORMED, ".docx or .npz, from byte 0; save it as plain text");
    assert_doubler_refuses(BARE("{\\rtf1\\ansi x = 1}"), WM_MALFORMED, "rule: is a rich text document");
    assert_doubler_refuses(BARE("x = 1; y = 2; z = 3\n\0"), WM_INVALID_INPUT, "rule: holds a zero byte");
    assert_doubler_refuses(BARE("{\"rule\": 5}"), WM_INVALID_INPUT, "rule: must be text, not 5");
    assert_doubler_refuses(BARE("rule=x%3D1"), WM_MALFORMED, "URL-encoded form");
    assert_doubler_refuses((wm_input_body){BYTES("x = 1 // decayx' = -x"), .from_curl = true}, WM_INVALID_INPUT,
                           "--data-binary");

    wm_error err;
    const wm_query query = {&(wm_parameter){"rule", BYTES("a\r\nb\xB5")}, 1};
    cr_assert_eq(try_doubler(query, BARE(""), &(wm_record){0}, &err), WM_INVALID_INPUT);
    cr_expect_str_eq(err.detail, "rule: line 2 is not UTF-8");
}
