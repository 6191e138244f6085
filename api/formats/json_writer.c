#include "api/formats/json_writer.h"

#include "compute/core/number.h"

#include <math.h>
#include <string.h>

enum { LONGEST_ESCAPE = 6 };

static char *write_escape(char *to, char c)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt", digits[] = "0123456789abcdef";
    const char *found = strchr(special, c);
    *to++ = '\\';
    if (found) {
        *to++ = letters[found - special];
    } else {
        to = stpcpy(to, "u00");
        *to++ = digits[c >> 4];
        *to++ = digits[c & 15];
    }
    return to;
}

/* How many bytes at its start need no escape. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while ((unsigned char)text[length] >= ' ' && text[length] != '"' && text[length] != '\\')
        length++;
    return length;
}

/* Where `size` more bytes go, or NULL. */
static char *reserve(wm_buffer *out, size_t size)
{
    return !out->failed && size <= out->capacity - out->size ? out->data + out->size : wm_buffer_reserve(out, size);
}

static void end_at(wm_buffer *out, const char *end)
{
    out->size = (size_t)(end - out->data);
}

/* Writes at `to`, the buffer's end, and returns the new end, with room for `more` bytes after it; or NULL. */
static char *write_quoted(wm_buffer *out, char *to, const char *text, size_t more)
{
    *to++ = '"';
    for (;;) {
        const size_t length = plain_length(text);
        end_at(out, to);
        to = reserve(out, length + LONGEST_ESCAPE + more);
        if (!to)
            return NULL;
        to = mempcpy(to, text, length);
        if (!text[length])
            break;
        to = write_escape(to, text[length]);
        text += length + 1;
    }
    *to++ = '"';
    return to;
}

/* Writes the comma and the name, and returns where a value of up to `value_bytes` goes; NULL if there is no room. */
static char *begin(wm_buffer *out, const char *name, size_t value_bytes)
{
    char *to = reserve(out, 2 + value_bytes);
    if (to && to[-1] != '{' && to[-1] != '[')
        *to++ = ',';
    if (to && name && (to = write_quoted(out, to, name, 1 + value_bytes)))
        *to++ = ':';
    return to;
}

void wm_json_put_name(wm_buffer *out, const char *name)
{
    wm_json_put_raw(out, name, "");
}

void wm_json_put_raw(wm_buffer *out, const char *name, const char *json)
{
    const size_t size = strlen(json);
    char *to = begin(out, name, size);
    if (to)
        end_at(out, mempcpy(to, json, size));
}

void wm_json_put_text(wm_buffer *out, const char *name, const char *text)
{
    char *to = text ? begin(out, name, 1) : NULL;
    if (to && (to = write_quoted(out, to, text, 0)))
        end_at(out, to);
    else
        wm_json_put_raw(out, name, "null");
}

void wm_json_put_integer(wm_buffer *out, const char *name, int64_t integer)
{
    char *to = begin(out, name, WM_NUMBER_BYTES);
    if (to)
        end_at(out, wm_integer_write(to, integer));
}

void wm_json_put_number(wm_buffer *out, const char *name, double number)
{
    char *to = isfinite(number) ? begin(out, name, WM_NUMBER_BYTES) : NULL;
    if (to)
        end_at(out, wm_number_write(to, number));
    else
        wm_json_put_raw(out, name, "null");
}

void wm_json_put_value(wm_buffer *out, const char *name, const wm_value *value)
{
    if (value->kind == WM_INTEGER) {
        wm_json_put_integer(out, name, value->integer);
    } else if (value->kind == WM_REAL) {
        wm_json_put_number(out, name, value->real);
    } else if (value->kind == WM_BOOLEAN) {
        wm_json_put_raw(out, name, value->boolean ? "true" : "false");
    } else if (value->kind == WM_TEXTS) {
        wm_json_put_raw(out, name, "[");
        for (size_t i = 0; i < value->texts.count; i++)
            wm_json_put_text(out, NULL, value->texts.items[i]);
        wm_buffer_text(out, "]");
    } else {
        wm_json_put_text(out, name, value->kind == WM_TEXT ? value->text : NULL);
    }
}
