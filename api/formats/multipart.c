#include "api/formats/multipart.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_HEADER_BYTES = 64 << 10 };

bool wm_multipart_detect(const char *content_type)
{
    wm_span rest = wm_span_of(content_type ? content_type : "");
    return wm_span_is(wm_span_trim(wm_span_split(&rest, ';')), "multipart/form-data");
}

/* The value of a header's parameter, quoted or not. Its data is NULL if it is not there. */
static wm_span parameter(wm_span header, const char *name)
{
    wm_span_split(&header, ';');
    while (header.size > 0) {
        const wm_span key = wm_span_trim(wm_span_split(&header, '='));
        header = wm_span_trim(header);
        const bool quoted = wm_span_starts(header, "\"");
        header = wm_span_from(header, quoted);
        const wm_span value = wm_span_split(&header, quoted ? '"' : ';');
        if (wm_span_is(key, name))
            return wm_span_trim(value);
        if (quoted)
            wm_span_split(&header, ';');
    }
    return (wm_span){0};
}

static wm_status broken(const wm_multipart *parts, const char *fault, wm_error *err)
{
    return wm_fail(err, WM_MALFORMED, NULL, "the multipart body %s, at byte %zu", fault,
                   (size_t)(parts->rest.data - parts->body.data));
}

/* Moves past the next `delimiter` that ends its line or the body, and gives what came before it. */
static bool seek(wm_multipart *parts, const char *delimiter, wm_span *before)
{
    const size_t length = strlen(delimiter);
    for (wm_span rest = parts->rest;;) {
        const char *found = memmem(rest.data, rest.size, delimiter, length);
        if (!found || wm_poll(parts->poller, (size_t)(found - rest.data) + length))
            return false;
        rest = wm_span_from(rest, (size_t)(found - rest.data) + length);
        if (rest.size > 0 && (wm_span_starts(rest, "--") || (rest.data[0] && strchr("\r\n \t", rest.data[0])))) {
            *before = (wm_span){parts->rest.data, (size_t)(found - parts->rest.data)};
            parts->rest = rest;
            return true;
        }
    }
}

wm_status wm_multipart_open(wm_multipart *parts, wm_span body, const char *content_type, wm_poller *poller,
                            wm_error *err)
{
    const wm_span boundary = parameter(wm_span_of(content_type), "boundary");
    if (boundary.size == 0 || boundary.size + 5 > sizeof parts->delimiter)
        return wm_fail(err, WM_MALFORMED, NULL,
                       "Content-Type is multipart but has no usable boundary; let your HTTP library set that header");
    *parts = (wm_multipart){.body = body, .rest = body, .poller = poller};
    snprintf(parts->delimiter, sizeof parts->delimiter, "\r\n--%.*s", (int)boundary.size, boundary.data);
    wm_span preamble;
    if (!seek(parts, parts->delimiter + 2, &preamble))
        return broken(parts, "lacks the boundary that Content-Type names", err);
    if (wm_span_starts(parts->rest, "\n")) /* written with bare line feeds */
        memmove(parts->delimiter, parts->delimiter + 1, strlen(parts->delimiter));
    return WM_OK;
}

wm_status wm_multipart_next(wm_multipart *parts, wm_multipart_part *part, wm_error *err)
{
    *part = (wm_multipart_part){0};
    if (wm_span_starts(parts->rest, "--"))
        return WM_OK;
    wm_span_split(&parts->rest, '\n');
    for (;;) {
        wm_span line = wm_span_trim(wm_span_split(&parts->rest, '\n'));
        if (line.size == 0)
            break;
        WM_TRY(wm_poll_status(parts->poller, line.size, err));
        if (line.size > LONGEST_HEADER_BYTES)
            return broken(parts, "has a header line of more than 64 kB", err);
        if (wm_span_is(wm_span_trim(wm_span_split(&line, ':')), "Content-Disposition")) {
            part->name = parameter(line, "name");
            const wm_span file = parameter(line, "filename");
            part->no_file_chosen = file.data && file.size == 0;
        }
    }
    if (parts->rest.size > 0 && !part->name.data)
        return broken(parts, "has a part with no name", err);
    return seek(parts, parts->delimiter, &part->content) ? WM_OK
                                                         : broken(parts, "is cut off in the part that begins", err);
}
