/* JSON is YAML, so whatever is short or has no parts is written as JSON, and only the rest as blocks. */
#include "api/formats/yaml.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_INLINE = 100 };

/* Adds a space after each separator, and a point to numbers like 1e-08, which YAML 1.1 would take for text. */
static void write_inline(wm_buffer *out, const char *json)
{
    bool in_text = false, has_point = false;
    for (const char *at = json; *at; at++) {
        if (!in_text && *at == 'e' && at > json && isdigit((unsigned char)at[-1]) && !has_point)
            wm_buffer_text(out, ".0");
        has_point = *at == '.' || (has_point && isdigit((unsigned char)*at));
        in_text ^= *at == '"';
        wm_buffer_append(out, at, 1);
        if (*at == '\\')
            wm_buffer_append(out, ++at, 1);
        else if (!in_text && (*at == ',' || *at == ':') && at[1] != ' ')
            wm_buffer_text(out, " ");
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as our own schemas
void wm_yaml_write(wm_buffer *out, const cJSON *container, size_t indent)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, container) {
        for (size_t i = 0; i < indent; i++)
            wm_buffer_text(out, " ");
        wm_buffer_text(out, item->string ? item->string : "-");
        wm_buffer_text(out, item->string ? ":" : "");
        char *json = cJSON_PrintUnformatted(item);
        out->failed |= !json;
        if (json && item->child && strlen(json) > LONGEST_INLINE) {
            wm_buffer_text(out, "\n");
            wm_yaml_write(out, item, indent + 2);
        } else if (json) {
            wm_buffer_text(out, " ");
            write_inline(out, json);
            wm_buffer_text(out, "\n");
        }
        cJSON_free(json);
    }
}
