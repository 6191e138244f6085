/* One field's value, from its bytes to a reading. This is the half of decoding that does not care where in the request
 * the bytes were. */
#pragma once

#include "api/decode.h"
#include "api/formats/json.h"

/* The bytes of one value. Finding `text` takes a pass over any white space, so it is done once. */
typedef struct {
    wm_span bytes;
    wm_span text; /* without a byte order mark, or white space at either end */
    bool is_binary;
} wm_content;

/* For bytes that need no unpacking. `field` may be NULL, here and below. */
wm_content wm_content_of(const wm_field *field, wm_span bytes);

/* Inflates a gzip file, and converts text to UTF-8. */
wm_status wm_content_unpack(wm_decoder *d, const wm_field *field, wm_span bytes, wm_content *content, wm_error *err);

/* Whether the field would read the content as JSON. */
bool wm_content_is_json(const wm_field *field, wm_content content);

/* `field` may be a member of a group. Each adds the field's reading. The first tells the format from the bytes; `bare`
 * says that they were the whole body. The second takes the next value of a JSON text. */
wm_status wm_decode_content(wm_decoder *d, const wm_field *field, wm_content content, bool bare, wm_error *err);
wm_status wm_decode_json_value(wm_decoder *d, const wm_field *field, wm_json *json, wm_error *err);

/* The same for an array, which is read as its NPY file would be. */
wm_status wm_decode_array(wm_decoder *d, const wm_field *field, const wm_array *array, bool bare, wm_error *err);

/* And for a table, where the field has WM_OTHER_COLUMNS. The reading may point into it. */
wm_status wm_decode_table(wm_decoder *d, const wm_field *field, const wm_table *table, bool bare, wm_error *err);
