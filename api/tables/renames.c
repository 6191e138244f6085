#include "api/tables/renames.h"

#include "api/formats/words.h"
#include "api/tables/header_name.h"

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
        renames->items[renames->count++] =
            (wm_rename){wm_span_trim((wm_span){start, (size_t)(colon - start)}),
                        wm_span_trim(wm_span_from(tail, (size_t)(colon + 1 - tail.data)))};
    }
    return WM_OK;
}

static bool is_among(wm_span text, wm_texts headers)
{
    for (size_t i = 0; i < headers.count; i++)
        if (wm_span_equals(text, wm_span_of(headers.items[i])))
            return true;
    return false;
}

wm_rename *wm_renames_find(wm_renames *renames, wm_texts headers, size_t index)
{
    const size_t count = renames ? renames->count : 0;
    for (size_t i = 0; i < count; i++)
        if (wm_span_equals(renames->items[i].header, wm_span_of(headers.items[index])))
            return &renames->items[i];
    for (size_t i = 0; i < count && headers.count <= WM_WIDEST_TABLE; i++)
        if (wm_header_names_agree(renames->items[i].header, wm_span_of(headers.items[index])) &&
            !is_among(renames->items[i].header, headers))
            return &renames->items[i];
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
