/* Gathering the pages of one of the server's lists. */
#pragma once

#include "invocation.h"

typedef struct {
    const char *name; /* "jobs" or "data": the end of the route, and the member of a page that holds the items */
    cJSON *items;
    char *text;       /* the items as the server wrote them, with commas between */
    char cursor[200]; /* empty unless there are more */
} listing;

/* Gets up to `limit` items, or all if that is 0, of those that match the filters on the command line. The caller sets
 * `list->name`, and frees the list whatever the status. */
warpmill_status listing_fetch(const invocation *call, double limit, listing *list);
void listing_free(listing *list);

/* As one page of the server's. */
void listing_print_json(const listing *list);
