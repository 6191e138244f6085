/* The schema says only which flags are switches and which may name files. The server validates the values. */
#include "fields.h"

#include "../href.h"
#include "job_options.h"
#include "report.h"
#include "schema.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    invocation *call;
    const cJSON *problem, *fields;
    warpmill_request *request;
    cJSON *example; /* those of its members that no flag has replaced */
    size_t inputs;
} reader;

static bool is_switch(const reader *r, const char *name)
{
    const job_option *option = find_job_option(name);
    return option ? option->form == IS_SWITCH : schema_takes(member(r->fields, name), "boolean");
}

static bool is_boolean(const char *word)
{
    return word && (strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0 || strcmp(word, "1") == 0 ||
                    strcmp(word, "0") == 0);
}

/* Whether it is one number, or several with commas between. */
static bool is_numbers(const char *text)
{
    for (char *end = NULL;; text = end + 1) {
        (void)strtod(text, &end);
        if (end == text || *end != ',')
            return end != text && !*end;
    }
}

static warpmill_status add_file(reader *r, const char *name, const char *path)
{
    for (size_t i = 0; i < r->inputs; i++)
        if (strcmp(path, "-") == 0 && strcmp(r->call->inputs[i], "-") == 0)
            return report_error(r->call, WARPMILL_BAD_INPUT, "only one field can be read from standard input");
    r->call->inputs[r->inputs++] = path;
    warpmill_request_file(r->request, name, path);
    return WARPMILL_OK;
}

/* A file that exists is always meant, even if its path has the form of an href. */
static warpmill_status add_file_or_href(reader *r, const char *name, const char *word)
{
    if ((!strstr(word, DATA_ROUTE) && !strstr(word, JOBS_ROUTE)) || access(word, F_OK) == 0)
        return add_file(r, name, word);
    if (!is_href(word))
        return report_error(r->call, WARPMILL_BAD_INPUT, "%s: is not a file, nor an href, which is " HREF_FORMS, word);
    if (!name && !schema_main_name(r->fields))
        return report_error(r->call, WARPMILL_BAD_INPUT,
                            "%s has no main input for an href to stand for; an href is one field, not a whole request",
                            r->call->words[0]);
    warpmill_request_href(r->request, name, word);
    return WARPMILL_OK;
}

/* Sends numbers separated by commas as a JSON list, since in CSV 1,5 could be one number. Each is printed afresh,
 * because JSON does not allow .5 or +1. */
static warpmill_status add_list(reader *r, const char *name, const char *numbers)
{
    char *list = NULL;
    FILE *to = open_memstream(&list, &(size_t){0});
    for (char *end = (char *)numbers; to && *end;) {
        const bool first = end == numbers;
        fprintf(to, "%c%.17g", first ? '[' : ',', strtod(end + !first, &end));
    }
    const bool made = to && fputc(']', to) != EOF;
    if (to && fclose(to) == 0 && made)
        warpmill_request_text(r->request, name, list);
    free(list);
    return made ? WARPMILL_OK : report_error(r->call, WARPMILL_SYSTEM, "out of memory");
}

/* As a JSON string, so that a name such as [depot] or null is not itself read as JSON. */
static warpmill_status add_name(reader *r, const char *name, const char *value)
{
    char *json = cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = (char *)value});
    if (!json)
        return report_error(r->call, WARPMILL_SYSTEM, "out of memory");
    warpmill_request_text(r->request, name, json);
    cJSON_free(json);
    return WARPMILL_OK;
}

static warpmill_status add_field(reader *r, const char *name, const char *value)
{
    const cJSON *field = schema_field(r->problem, "input", name);
    cJSON_DeleteItemFromObjectCaseSensitive(r->example, name);
    if (field && strchr(name, '.'))
        cJSON_DeleteItemFromObjectCaseSensitive(cJSON_GetObjectItemCaseSensitive(r->example, text_of(field, "x-group")),
                                                strchr(name, '.') + 1);
    if (!*value)
        return report_error(r->call, WARPMILL_BAD_INPUT, "%s: needs a value", name);
    if (schema_is_long_text(field)) /* never the text itself, which a mistyped file name would be taken for */
        return add_file_or_href(r, name, value);
    if (schema_takes_index_or_name(field) && *value != '"' && !is_numbers(value))
        return add_name(r, name, value);
    const bool exists = access(value, F_OK) == 0 || strcmp(value, "-") == 0;
    const bool may_be_file = exists || schema_takes_number_or_grid(field); /* a mistyped name is reported as one */
    const bool takes_arrays = schema_takes(field, "array") || schema_is_group(field);
    const bool takes_number = schema_takes(field, "number") || schema_takes(field, "integer");
    if (!takes_arrays || ((*value == '[' || *value == '{') && !exists) ||
        (takes_number && (!may_be_file || is_numbers(value)))) {
        warpmill_request_text(r->request, name, value);
        return WARPMILL_OK;
    }
    return is_numbers(value) && !exists ? add_list(r, name, value) : add_file_or_href(r, name, value);
}

/* Reads the flag at `*word`, and leaves that at the last word used. */
static warpmill_status read_flag(reader *r, const char ***word)
{
    char name[80];
    const char *flag = **word + 2, *next = (*word)[1], *equals = strchr(flag, '=');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(flag, "="), flag);
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    if (equals)
        return add_field(r, name, equals + 1);
    if (strncmp(name, "no_", 3) == 0 && is_switch(r, name + 3))
        return add_field(r, name + 3, "false");
    const bool has_value = is_switch(r, name) ? is_boolean(next) : next && strncmp(next, "--", 2) != 0;
    if (has_value)
        return add_field(r, name, *++*word);
    /* An unknown flag is sent on, for the server to name the fields that there are. */
    const bool is_known = schema_field(r->problem, "input", name) || find_job_option(name);
    return add_field(r, name, is_switch(r, name) || !is_known ? "true" : "");
}

static warpmill_status read_main_input(reader *r, const char *word, bool *seen)
{
    cJSON_DeleteItemFromObjectCaseSensitive(r->example, schema_main_name(r->fields));
    if (word[0] == '-' && word[1])
        return report_error(r->call, WARPMILL_BAD_INPUT, "there is no option %s; a field's flag has two dashes", word);
    if (*seen)
        return report_error(r->call, WARPMILL_BAD_INPUT,
                            "%s: only one file can be given without its field's name; see warpmill help %s", word,
                            r->call->words[0]);
    *seen = true;
    if ((*word != '[' && *word != '{') || access(word, F_OK) == 0)
        return add_file_or_href(r, NULL, word);
    warpmill_request_bytes(r->request, NULL, word, strlen(word));
    return WARPMILL_OK;
}

static warpmill_status add_example(reader *r)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, r->example) {
        char *json = cJSON_PrintUnformatted(item);
        if (!json)
            return report_error(r->call, WARPMILL_SYSTEM, "out of memory");
        warpmill_request_text(r->request, item->string, cJSON_IsString(item) ? item->valuestring : json);
        cJSON_free(json);
    }
    return WARPMILL_OK;
}

warpmill_status read_fields(invocation *call, const cJSON *problem, warpmill_request *request)
{
    reader r = {call, problem, schema_fields(problem, "input"), request};
    const cJSON *example = member(problem, "example");
    if (call->values[EXAMPLE] && (!cJSON_IsObject(example) || !(r.example = cJSON_Duplicate(example, true))))
        return report_error(call, WARPMILL_SYSTEM, "cannot read the problem's example");
    bool has_main = false;
    warpmill_status status = WARPMILL_OK;
    for (const char **word = call->words + 1; *word && status == WARPMILL_OK; word++)
        status =
            strncmp(*word, "--", 2) == 0 && (*word)[2] ? read_flag(&r, &word) : read_main_input(&r, *word, &has_main);
    if (status == WARPMILL_OK)
        status = add_example(&r);
    cJSON_Delete(r.example);
    return status;
}
