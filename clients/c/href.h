/* Telling an href from a path or an id. The library and the command both use this. It is not installed. */
#pragma once

#include "shared.h"

#define DATA_ROUTE "/v1/data/"
#define JOBS_ROUTE "/v1/jobs/"
#define HREF_FORMS DATA_ROUTE "ID, " JOBS_ROUTE "ID/result or " JOBS_ROUTE "ID/result/NAME"

enum { DATA_ID_DIGITS = 64 };

/* What follows `route`, or NULL. Before it there may be the path under which a proxy serves the server. */
static inline const char *after_route(const char *text, const char *route)
{
    for (const char *at = text; *at; at++)
        if (*at <= ' ' || *at > '~')
            return NULL;
    const char *found = text[0] == '/' && text[1] != '/' ? strstr(text, route) : NULL;
    return found ? found + strlen(route) : NULL;
}

/* The id in an href of stored data, or NULL if the text is not one. */
static inline const char *data_id_of(const char *text)
{
    const char *id = after_route(text, DATA_ROUTE);
    return id && strspn(id, "0123456789abcdef") == DATA_ID_DIGITS && !id[DATA_ID_DIGITS] ? id : NULL;
}

static inline bool is_result_href(const char *text)
{
    const char *id = after_route(text, JOBS_ROUTE), *rest = id ? strchr(id, '/') : NULL;
    if (!rest || rest == id || strncmp(rest, "/result", strlen("/result")) != 0)
        return false;
    rest += strlen("/result");
    return !*rest || (rest[0] == '/' && rest[1]);
}

static inline bool is_href(const char *text)
{
    return data_id_of(text) || is_result_href(text);
}
