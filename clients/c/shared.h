/* What the library and the command both use. It is not installed. */
#pragma once

#include <cjson/cJSON.h>
#include <string.h>
#include <time.h>
#include <warpmill.h>

#define TRY(call)                               \
    do {                                        \
        const warpmill_status status_ = (call); \
        if (status_ != WARPMILL_OK)             \
            return status_;                     \
    } while (0)

static inline double wmc_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* One that needs no escaping in a URL. */
static inline bool is_word(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")];
}

/* Reading the server's documents. What is absent or of another type is NULL, "" or 0. */

static inline const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static inline const char *text_of(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(member(object, name));
    return text ? text : "";
}

static inline double number_of(const cJSON *object, const char *name)
{
    const cJSON *number = member(object, name);
    return cJSON_IsNumber(number) ? number->valuedouble : 0;
}

/* `side` is "input" or "output". */
static inline const cJSON *schema_fields(const cJSON *problem, const char *side)
{
    return member(member(problem, side), "properties");
}

/* The name of the field that is the main one, or NULL. */
static inline const char *schema_main_name(const cJSON *fields)
{
    const cJSON *field = NULL;
    cJSON_ArrayForEach (field, fields)
        if (cJSON_IsTrue(member(field, "x-main")))
            return field->string;
    return NULL;
}
