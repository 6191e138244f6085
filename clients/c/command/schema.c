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

bool schema_is_group(const cJSON *field)
{
    return member(field, "propertyNames") != NULL;
}

const cJSON *schema_of_members(const cJSON *problem, const char *side, const char *name)
{
    const size_t size = strcspn(name, ".");
    const cJSON *members = NULL;
    if (name[size] && !is_word(name + size + 1))
        return NULL;
    cJSON_ArrayForEach (members, member(member(problem, side), "patternProperties"))
        if (strlen(text_of(members, "x-group")) == size && strncmp(text_of(members, "x-group"), name, size) == 0)
            return members;
    return NULL;
}

const cJSON *schema_field(const cJSON *problem, const char *side, const char *name)
{
    const cJSON *field = member(schema_fields(problem, side), name);
    return field ? field : schema_of_members(problem, side, name);
}

bool has_text(const cJSON *list, const char *text)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list)
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0)
            return true;
    return false;
}
