/* JSON is YAML, so whatever is short or has no parts is written as JSON, and only the rest as blocks. */
#include "api/formats/yaml.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

enum { LONGEST_INLINE = 100 };

/* Adds a space after each separator. YAML 1.1 would take 1e-08 and 2e7 for text, so they get a point and a sign. */
static void write_inline(wm_buffer *out, const char *json)
{
    bool in_text = false, has_point = false;
    for (const char *at = json; *at; at++) {
        const bool is_exponent = !in_text && *at == 'e' && at > json && isdigit((unsigned char)at[-1]);
        if (is_exponent && !has_point)
            wm_buffer_text(out, ".0");
        has_point = *at == '.' || (has_point && isdigit((unsigned char)*at));
        in_text ^= *at == '"';
        wm_buffer_append(out, at, 1);
        if (*at == '\\')
            wm_buffer_append(out, ++at, 1);
        else if (is_exponent && isdigit((unsigned char)at[1]))
            wm_buffer_text(out, "+");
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

/* A scalar without quotes is a number, a boolean or null if JSON reads it as one. */
static void write_scalar(wm_buffer *out, const yaml_node_t *node)
{
    const char *text = (const char *)node->data.scalar.value;
    cJSON *value = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    if (value) {
        wm_buffer_text(out, text);
    } else {
        value = cJSON_CreateStringReference(text);
        char *quoted = cJSON_PrintUnformatted(value);
        out->failed |= !quoted;
        wm_buffer_text(out, quoted ? quoted : "");
        cJSON_free(quoted);
    }
    cJSON_Delete(value);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as our own schemas
static void write_node(wm_buffer *out, yaml_document_t *document, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE) {
        write_scalar(out, node);
    } else if (node->type == YAML_SEQUENCE_NODE) {
        const yaml_node_item_t *first = node->data.sequence.items.start;
        wm_buffer_text(out, "[");
        for (const yaml_node_item_t *item = first; item < node->data.sequence.items.top; item++) {
            wm_buffer_text(out, item > first ? "," : "");
            write_node(out, document, yaml_document_get_node(document, *item));
        }
        wm_buffer_text(out, "]");
    } else {
        const yaml_node_pair_t *first = node->data.mapping.pairs.start;
        wm_buffer_text(out, "{");
        for (const yaml_node_pair_t *pair = first; pair < node->data.mapping.pairs.top; pair++) {
            wm_buffer_text(out, pair > first ? "," : "");
            write_node(out, document, yaml_document_get_node(document, pair->key));
            wm_buffer_text(out, ":");
            write_node(out, document, yaml_document_get_node(document, pair->value));
        }
        wm_buffer_text(out, "}");
    }
}

void wm_yaml_to_json(wm_buffer *out, wm_span yaml)
{
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser)) {
        out->failed = true;
        return;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml.data, yaml.size);
    if (yaml_parser_load(&parser, &document)) {
        write_node(out, &document, yaml_document_get_root_node(&document));
        yaml_document_delete(&document);
    } else {
        out->failed = true;
    }
    yaml_parser_delete(&parser);
}
