#include "schema.h"

bool schema_takes(const cJSON *field, const char *type)
{
    const cJSON *form = NULL;
    cJSON_ArrayForEach (form, member(field, "anyOf"))
        if (strcmp(text_of(form, "type"), type) == 0)
            return true;
    return strcmp(text_of(field, "type"), type) == 0;
}

bool schema_takes_index_or_name(const cJSON *field)
{
    return schema_takes(field, "integer") && schema_takes(field, "string");
}

bool schema_takes_number_or_grid(const cJSON *field)
{
    const cJSON *form = NULL;
    cJSON_ArrayForEach (form, member(field, "anyOf"))
        if (member(member(form, "items"), "items"))
            return schema_takes(field, "number");
    return false;
}

bool schema_is_long_text(const cJSON *field)
{
    return strcmp(text_of(field, "contentMediaType"), "text/plain") == 0;
}

bool has_text(const cJSON *list, const char *text)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list)
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0)
            return true;
    return false;
}
