#include "listing.h"

#include "fetch.h"
#include "report.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_PAGE = 1000 };

static const char *const filters[OPTIONS] = {
    [STATUS] = "status", [PROBLEM] = "problem", [OWNER] = "owner", [LABEL] = "label", [KEY] = "key"};

/* NULL if memory ran out. */
static char *page_path(const invocation *call, const listing *list, int room)
{
    char *path = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&path, &size);
    if (!to)
        return NULL;
    fprintf(to, "/v1/%s?limit=%d&cursor=%s", list->name, room, list->cursor);
    for (int id = 0; id < OPTIONS; id++) {
        if (!filters[id] || !call->values[id])
            continue;
        fprintf(to, "&%s=", filters[id]);
        for (const char *at = call->values[id]; *at; at++)
            fprintf(to, is_word((const char[]){*at, '\0'}) ? "%c" : "%%%02X", (unsigned char)*at);
    }
    const bool written = !ferror(to);
    if (fclose(to) == 0 && written)
        return path;
    free(path);
    return NULL;
}

/* Adds a page to the list, and its items as the server wrote them to `raw`. */
static warpmill_status fetch_page(const invocation *call, int room, listing *list, FILE *raw)
{
    char *path = page_path(call, list, room), *text = NULL;
    cJSON *page = NULL;
    if (!path)
        return report_error(call, WARPMILL_SYSTEM, "out of memory");
    const warpmill_status status = fetch(call, path, &page, &text);
    free(path);
    TRY(status);
    cJSON *items = cJSON_GetObjectItemCaseSensitive(page, list->name);
    const char *first = strchr(text, '['), *last = strrchr(text, ']'), *next = text_of(page, "next");
    if (items && items->child && first && last > first)
        fprintf(raw, "%s%.*s", list->items->child ? "," : "", (int)(last - first - 1), first + 1);
    while (items && items->child)
        cJSON_AddItemToArray(list->items, cJSON_DetachItemViaPointer(items, items->child));
    snprintf(list->cursor, sizeof list->cursor, "%s", is_word(next) ? next : "");
    cJSON_Delete(page);
    free(text);
    return WARPMILL_OK;
}

warpmill_status listing_fetch(const invocation *call, double limit, listing *list)
{
    size_t size = 0;
    list->items = cJSON_CreateArray();
    FILE *raw = list->items ? open_memstream(&list->text, &size) : NULL;
    if (!raw)
        return report_error(call, WARPMILL_SYSTEM, "out of memory");
    warpmill_status status = WARPMILL_OK;
    for (int64_t left = limit < 1 ? INT_MAX : (int64_t)fmin(limit, INT_MAX); status == WARPMILL_OK && left > 0;) {
        const int room = left < LARGEST_PAGE ? (int)left : LARGEST_PAGE;
        status = fetch_page(call, room, list, raw);
        left = *list->cursor ? left - room : 0;
    }
    if (fclose(raw) != 0 && status == WARPMILL_OK)
        return report_error(call, WARPMILL_SYSTEM, "out of memory");
    return status;
}

void listing_free(listing *list)
{
    cJSON_Delete(list->items);
    free(list->text);
}

void listing_print_json(const listing *list)
{
    printf(*list->cursor ? "{\"%s\":[%s],\"next\":\"%s\"}\n" : "{\"%s\":[%s],\"next\":null%s}\n", list->name,
           list->text, list->cursor);
}
