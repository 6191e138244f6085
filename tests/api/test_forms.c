/* Multipart bodies, query strings and the headers that carry options. */
#include "api/options.h"
#include "tests/support/decode.h"

TestSuite(forms, .timeout = 60);

#define FORM "multipart/form-data; boundary=B"
#define PART(name) "--B\r\nContent-Disposition: form-data; name=\"" name "\"\r\n\r\n"

Test(forms, multipart_as_different_libraries_write_it)
{
    const request requests[] = {
        BODY(PART("table") "[1, 2]\r\n" PART("count") "3\r\n--B--\r\n", FORM),
        BODY("preamble\r\n" PART("table") "[1,\r\n2]\r\n" PART("rate") "\r\n" PART("count") " 3\n\r\n--B--epilogue",
             "Multipart/Form-Data;charset=UTF-8; boundary=\"B\""),
        BODY("--B\ncontent-type: text/plain\ncontent-disposition: form-data; filename=\"a;name=b\"; name=table\n\n[1, "
             "2]\n"
             "--B\nContent-Disposition: form-data; name=count\nContent-Length: 1\n\n3\n--B--",
             FORM "; charset=utf-8"),
    };
    for (size_t i = 0; i < WM_COUNT(requests); i++) {
        const sample got = decode(requests[i]);
        assert_cells(&got.table, 2, 0, CELLS(1, 2));
        cr_assert(got.count.integer == 3 && got.rate.kind == WM_ABSENT);
    }
}

Test(forms, a_part_may_keep_its_dtype)
{
    const sample got = decode(
        BODY(PART("raw") "\x93NUMPY\x01\x00\x1F\x00{'descr':'<f4','shape':(1,)}  \n\0\0\x20\xC0\r\n--B--", FORM));
    cr_assert_eq(got.raw.array.dtype, WM_FLOAT32);
    assert_cells(&got.raw, 1, 0, CELLS(-2.5));
}

Test(forms, broken_multipart_is_refused)
{
    assert_refused(BODY(PART("count") "3\r\n--B--", "multipart/form-data"), WM_MALFORMED, "", "no usable boundary");
    assert_refused(BODY("count=3", FORM), WM_MALFORMED, "", "lacks the boundary");
    assert_refused(BODY("--B\r\n\r\n3\r\n--B--", FORM), WM_MALFORMED, "", "no name");
    assert_refused(BODY(PART("table") "\r\n--B--", FORM), WM_INVALID_INPUT, "table", "empty file");
    assert_refused(BODY("count=3&rate=2"), WM_MALFORMED, "", "-F in place of -d");
    request cut = BODY(PART("count") "3\r\n--B--", FORM);
    while (--cut.body.size > 0)
        assert_refused(cut, WM_MALFORMED, "", "multipart");
}

Test(forms, scalars_in_the_query_string)
{
    const sample got = decode(
        BODY("[1]", .query = {{"rate", wm_span_of("1e 5")}, {"flag", wm_span_of("TRUE")}, {"count", wm_span_of("")}}));
    cr_assert(got.rate.real == 1e5 && got.flag.boolean && !got.count.given);
    assert_refused(BODY("{\"count\": 1}", .query = {{"count", wm_span_of("1")}}), WM_INVALID_INPUT, "count", "twice");
    assert_refused(BODY("", .query = {{"rate", wm_span_of("fast")}}), WM_INVALID_INPUT, "rate", "\"fast\"");
    assert_refused(BODY("", .query = {{"colour", {"red\0", 4}}}), WM_INVALID_INPUT, "colour", "zero byte");
}

Test(forms, the_wait_comes_from_the_option_or_the_header)
{
    const wm_options none = {0}, long_wait = {.wait = {WM_REAL, .given = true, .real = 1e6}};
    cr_assert_eq(wm_options_wait_s(&none, NULL, 2), 2);
    cr_assert_eq(wm_options_wait_s(&none, "handling=lenient, Wait = 7", 2), 7);
    cr_assert_eq(wm_options_wait_s(&none, "wait=soon", 2), 2);
    cr_assert_eq(wm_options_wait_s(&none, "respond-async", 2), 0);
    cr_assert_eq(wm_options_wait_s(&none, "respond-async, wait=10", 2), 10);
    cr_assert_eq(wm_options_wait_s(&none, "wait=\"10\", respond-async, wait=20", 2), 10);
    cr_assert_eq(wm_options_wait_s(&long_wait, "wait=7", 2), 300);
}

Test(forms, an_array_is_returned_only_to_those_who_accept_nothing_else)
{
    cr_assert_eq(wm_format_accepted(NULL), WM_AS_JSON);
    cr_assert_eq(wm_format_accepted("text/csv, */*;q=0.1"), WM_AS_JSON);
    cr_assert_eq(wm_format_accepted("text/csv;q=0.5, application/x-npy"), WM_AS_NPY);
    cr_assert_eq(wm_format_accepted("Text/CSV, application/json;q=0"), WM_AS_CSV);
}
