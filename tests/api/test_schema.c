/* Where the catalogue and openapi.yaml say that a field takes an href. */
#include "api/schema.h"
#include "tests/support/doubler.h"

#include <string.h>

TestSuite(schema, .timeout = 60);

#define HREF "{\"$ref\":\"#/components/schemas/Href\"}"
#define VECTOR "{\"type\":\"array\",\"items\":{\"type\":\"number\"}}"
#define FILE_OR_HREF "\"anyOf\":[{\"type\":\"string\",\"format\":\"binary\"}," HREF "]"

static const wm_field array = {.name = "a", .kind = WM_ARRAY, .ranks = WM_RANK(1), .help = ""};
static const wm_field list = {.name = "a", .kind = WM_REAL, .flags = WM_LIST, .help = ""};
static const wm_field group = {.name = "a", .kind = WM_GROUP, .ranks = WM_RANK(1), .help = ""};
static const wm_field model = {.name = "a", .kind = WM_TEXT, .flags = WM_LONG_TEXT, .help = ""};
static const wm_field scalar = {.name = "a", .kind = WM_REAL, .help = ""};

static const char *schema_of(const wm_field *field, wm_schema_use use)
{
    wm_tree tree = wm_tree_open();
    wm_buffer out = {0};
    wm_schema_of_field(&tree, tree.root, field, use);
    wm_tree_write(&tree, &out);
    return keep_bytes(&out).data;
}

static void assert_says(const wm_field *field, wm_schema_use use, const char *words)
{
    const char *schema = schema_of(field, use);
    cr_assert_not_null(strstr(schema, words), "%s lacks %s", schema, words);
}

Test(schema, the_catalogue_marks_a_field_that_takes_an_href_and_keeps_its_types)
{
    assert_says(&array, WM_SCHEMA_INPUT, "\"\",\"type\":\"array\",\"items\":{\"type\":\"number\"},\"x-href\":true}");
    assert_says(&list, WM_SCHEMA_INPUT, "\"anyOf\":[{\"type\":\"number\"}," VECTOR "],\"x-href\":true}");
    assert_says(&group, WM_SCHEMA_INPUT, "\"x-href\":true");
    assert_says(&model, WM_SCHEMA_INPUT, "\"x-href\":true");
    for (const wm_problem *const *problem = wm_problems; *problem; problem++) {
        wm_buffer out = {0};
        wm_document_problem(&out, *problem);
        cr_assert_null(strstr(keep_bytes(&out).data, "$ref"), "%s", (*problem)->name);
    }
}

Test(schema, an_array_that_may_be_a_number_has_both_forms)
{
    wm_field either = array;
    either.flags = WM_OR_NUMBER;
    assert_says(&either, WM_SCHEMA_BODY, "\"anyOf\":[{\"type\":\"number\"}," VECTOR "," HREF "]");
    assert_says(&either, WM_SCHEMA_QUERY, "\"anyOf\":[{\"type\":\"number\"}," HREF "]");
}

Test(schema, an_href_is_a_form_in_a_body_a_form_and_the_query)
{
    assert_says(&array, WM_SCHEMA_BODY, "\"anyOf\":[" VECTOR "," HREF "]");
    assert_says(&list, WM_SCHEMA_BODY, "\"anyOf\":[{\"type\":\"number\"}," VECTOR "," HREF "]");
    assert_says(&group, WM_SCHEMA_BODY, "\"additionalProperties\":{\"anyOf\":[" VECTOR "," HREF "]}}," HREF "]");
    assert_says(&model, WM_SCHEMA_BODY, "\"type\":\"string\"");

    assert_says(&array, WM_SCHEMA_FORM, FILE_OR_HREF);
    assert_says(&group, WM_SCHEMA_FORM, FILE_OR_HREF);
    assert_says(&model, WM_SCHEMA_FORM, FILE_OR_HREF);
    assert_says(&list, WM_SCHEMA_FORM, "\"anyOf\":[{\"type\":\"number\"}," HREF "]");

    cr_assert_str_eq(schema_of(&array, WM_SCHEMA_QUERY), HREF);
    cr_assert_str_eq(schema_of(&group, WM_SCHEMA_QUERY), HREF);
    assert_says(&list, WM_SCHEMA_QUERY, "\"anyOf\":[{\"type\":\"number\"}," HREF "]");
}

Test(schema, a_scalar_or_an_output_is_never_an_href)
{
    for (wm_schema_use use = WM_SCHEMA_INPUT; use <= WM_SCHEMA_OUTPUT; use++)
        cr_assert_null(strstr(schema_of(&scalar, use), "ref"));
    cr_assert_null(strstr(schema_of(&array, WM_SCHEMA_OUTPUT), "ref"));
}
