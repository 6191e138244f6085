#include "api/formats/json_writer.h"

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(json_writer, .timeout = 60);

Test(json_writer, members_and_items_get_their_commas_and_nulls)
{
    wm_buffer out = {0};
    wm_buffer_text(&out, "{");
    wm_json_put_text(&out, "[", "{");
    wm_json_put_raw(&out, "list", "[");
    wm_json_put_number(&out, NULL, 0.1 + 0.2);
    wm_json_put_number(&out, NULL, NAN);
    wm_json_put_integer(&out, NULL, INT64_MIN);
    wm_json_put_text(&out, NULL, NULL);
    wm_buffer_append(&out, "]}", 3);
    cr_assert_str_eq(out.data, "{\"[\":\"{\",\"list\":[0.30000000000000004,null,-9223372036854775808,null]}");
    wm_buffer_free(&out);
}

/* The text grows by a byte at a time, so that the buffer's end falls at every place in it. */
Test(json_writer, names_and_texts_of_any_bytes_are_written_as_cjson_writes_them)
{
    char text[600] = "";
    for (size_t i = 0; i + 1 < sizeof text; i++) {
        text[i] = (char)(1 + i % 255);
        wm_buffer out = {0};
        wm_buffer_text(&out, "{");
        wm_json_put_text(&out, text, text);
        wm_buffer_append(&out, "}", 2);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, text, text);
        char *expected = cJSON_PrintUnformatted(object);
        cr_assert_str_eq(out.data, expected);
        cJSON_free(expected);
        cJSON_Delete(object);
        wm_buffer_free(&out);
    }
}
