/* The option keep_request. A job drops its input when it ends, so a client that wants to show a job's request, or to
 * change it and send it again, has the request kept in the job's row. The limit keeps rows small: a large input is
 * stored as data, and the request has only its href. */
#include "api/formats/json_writer.h"
#include "server/http/routes.h"

#include <ctype.h>
#include <gnutls/gnutls.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_KEPT_BYTES = 64 << 10 };

static void append_percent_encoded(wm_buffer *out, wm_span text)
{
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char byte = (unsigned char)text.data[i];
        const bool is_plain = isalnum(byte) || (byte && strchr("-._~/", byte));
        char code[4];
        snprintf(code, sizeof code, is_plain ? "%c" : "%%%02X", byte);
        wm_buffer_text(out, code);
    }
}

static const char *query_string(wm_request *r)
{
    wm_buffer out = {0};
    for (size_t i = 0; i < r->query.count; i++) {
        wm_buffer_text(&out, i > 0 ? "&" : "");
        append_percent_encoded(&out, wm_span_of(r->query.items[i].name));
        wm_buffer_text(&out, "=");
        append_percent_encoded(&out, r->query.items[i].value);
    }
    wm_buffer_append(&out, "", 1);
    return wm_arena_adopt(&r->arena, &out, &r->error);
}

static const char *body_in_base64(wm_request *r)
{
    const gnutls_datum_t body = {(unsigned char *)r->body.data, (unsigned)r->body.size};
    gnutls_datum_t encoded;
    if (body.size == 0)
        return "";
    if (gnutls_base64_encode2(&body, &encoded) < 0)
        return NULL;
    const char *text = wm_arena_text(&r->arena, (wm_span){(const char *)encoded.data, encoded.size}, &r->error);
    gnutls_free(encoded.data);
    return text;
}

/* A header may hold any bytes, and JSON only UTF-8. */
static void add_header(wm_request *r, wm_buffer *line, const char *member, const char *header)
{
    const char *sent = wm_request_header(r, header);
    char *text = sent ? wm_arena_text(&r->arena, wm_span_of(sent), &r->error) : NULL;
    line->failed |= sent && !text;
    if (text)
        wm_text_clean(text);
    wm_json_put_text(line, member, text);
}

wm_status wm_request_keep(wm_request *r)
{
    const char *query = query_string(r);
    if (!query)
        return WM_UNAVAILABLE;
    const double bytes = r->body_bytes + (double)strlen(query);
    if (bytes > LARGEST_KEPT_BYTES)
        return wm_fail(&r->error, WM_INVALID_INPUT, "keep_request",
                       "the body and the query may have %d bytes together, not %.0f; store large inputs at /v1/data, "
                       "and send their hrefs",
                       LARGEST_KEPT_BYTES, bytes);
    const char *body = body_in_base64(r);
    if (!body)
        return wm_fail_memory(&r->error);

    wm_buffer line = {0};
    wm_buffer_text(&line, "{");
    wm_json_put_text(&line, "query", query);
    add_header(r, &line, "content_type", MHD_HTTP_HEADER_CONTENT_TYPE);
    add_header(r, &line, "content_encoding", MHD_HTTP_HEADER_CONTENT_ENCODING);
    wm_json_put_text(&line, "body", body);
    wm_buffer_append(&line, "}", sizeof "}");
    r->kept_request = wm_arena_adopt(&r->arena, &line, &r->error);
    return r->kept_request ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_send_kept_request(wm_request *r)
{
    const char *kept = wm_job_kept_request(&r->job.row.info);
    if (!kept)
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "the job was made without the option keep_request");
    wm_buffer body = wm_reply_buffer(r);
    wm_buffer_text(&body, kept);
    return wm_reply_json(r, &body);
}
