#include "api/tables/renames.h"

#include "compute/core/words.h"

#include <string.h>

wm_status wm_renames_read(const char *text, wm_renames *renames, wm_error *err)
{
    renames->count = 0;
    for (wm_span rest = wm_span_trim(wm_span_of(text ? text : "")); rest.size > 0;) {
        /* A header may have commas and colons in it, and our names have neither. */
        const char *colon = memchr(rest.data, ':', rest.size);
        if (!colon)
            return wm_fail(
                err, WM_INVALID_INPUT, "rename",
                "\"%.*s\" has no colon; write the file's header and then our name, as in Breite:lat,Ort:name",
                WM_QUOTE(rest));
        if (renames->count == WM_MAX_RENAMES)
            return wm_fail(err, WM_INVALID_INPUT, "rename", "may have at most %d pairs", WM_MAX_RENAMES);
        const char *start = rest.data;
        rest = wm_span_from(rest, (size_t)(colon - start));
        const wm_span tail = wm_span_split(&rest, ',');
        colon = memrchr(tail.data, ':', tail.size);
        const wm_span header = wm_span_trim((wm_span){start, (size_t)(colon - start)});
        renames->items[renames->count++] =
            (wm_rename){header, wm_span_trim(wm_span_from(tail, (size_t)(colon + 1 - tail.data))),
                        .words = wm_header_name_of(header)};
    }
    return WM_OK;
}

static bool has_exact_header(wm_rename *rename, wm_texts headers)
{
    if (rename->searched.items != headers.items || rename->searched.count != headers.count) {
        rename->searched = headers;
        rename->is_among_searched = false;
        for (size_t i = 0; i < headers.count; i++)
            rename->is_among_searched |= wm_span_equals(rename->header, wm_span_of(headers.items[i]));
    }
    return rename->is_among_searched;
}

wm_rename *wm_renames_find(wm_renames *renames, wm_texts headers, size_t index)
{
    if (!renames || renames->count == 0)
        return NULL;
    wm_rename *end = renames->items + renames->count;
    const wm_span header = wm_span_of(headers.items[index]);
    for (wm_rename *rename = renames->items; rename < end; rename++)
        if (wm_span_equals(rename->header, header))
            return rename;
    if (headers.count > WM_WIDEST_TABLE)
        return NULL;
    const wm_header_name words = wm_header_name_of(header);
    for (wm_rename *rename = renames->items; rename < end; rename++)
        if (wm_header_name_equals(&rename->words, &words) && !has_exact_header(rename, headers))
            return rename;
    return NULL;
}

wm_status wm_renames_check_used(const wm_renames *renames, wm_error *err)
{
    for (const wm_rename *rename = renames->items; rename < renames->items + renames->count; rename++)
        if (!rename->used)
            return wm_fail(err, WM_INVALID_INPUT, "rename",
                           "no table of this request has a header \"%.*s\" and takes a column \"%.*s\"",
                           WM_QUOTE(rename->header), WM_QUOTE(rename->column));
    return WM_OK;
}
