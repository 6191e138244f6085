/* The routes under /v1/data. Each owner sees only their own. */
#include "api/formats/multipart.h"
#include "compute/core/common.h"
#include "server/http/routes.h"
#include "server/http/upload.h"

static wm_status send_data(wm_request *r, const wm_data_info *data, unsigned http_status)
{
    const char *prefix = r->http->settings->prefix;
    wm_buffer body = {0};
    wm_document_data(&body, data, prefix);
    wm_buffer_text(&body, "\n");
    WM_TRY(wm_reply_body(r, "application/json", &body));
    if (http_status == MHD_HTTP_CREATED)
        wm_reply_header(r, MHD_HTTP_HEADER_LOCATION, wm_data_link(prefix, data->id).text);
    return wm_reply_send(r, http_status);
}

static wm_status keep(wm_request *r)
{
    wm_data_writer *writer = NULL;
    bool is_new = false;
    WM_TRY(wm_upload_finish(r, &writer));
    WM_TRY(wm_data_keep(r->http->store, writer, &is_new, &r->error));
    return send_data(r, &writer->datum.info, is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK);
}

static wm_status check_file(wm_request *r)
{
    const char *encoding = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_ENCODING);
    if (wm_multipart_detect(wm_request_header(r, MHD_HTTP_HEADER_CONTENT_TYPE)))
        return wm_fail(&r->error, WM_INVALID_INPUT, "Content-Type",
                       "must not be a form; send the file by itself, as curl --data-binary @FILE does");
    if (encoding && !wm_span_is(wm_span_of(encoding), "identity"))
        return wm_fail(&r->error, WM_INVALID_INPUT, "Content-Encoding",
                       "is not taken here; send a gzip file as it is, and jobs will inflate it");
    if (r->body_bytes == 0)
        return wm_fail(&r->error, WM_INVALID_INPUT, NULL, "the body is empty; send the file as the body");
    if (wm_request_is_from_curl(r) && wm_upload_lacks_line_ends(r))
        return wm_fail(&r->error, WM_INVALID_INPUT, NULL,
                       "the body has no line ends, which curl -d strips; send a file by --data-binary. If it really is "
                       "one line, end it with a newline");
    return WM_OK;
}

wm_status wm_route_upload(wm_request *r)
{
    WM_TRY(check_file(r));
    return wm_request_work(r, (size_t)r->body_bytes, keep);
}

static wm_status find(wm_request *r)
{
    wm_datum datum;
    WM_TRY(wm_data_find(r->http->store, r->caller.owner, r->arguments[0], &datum, &r->error));
    return send_data(r, &datum.info, MHD_HTTP_OK);
}

wm_status wm_route_data(wm_request *r)
{
    return wm_request_defer(r, r->http->lookups, find);
}

static wm_status remove_data(wm_request *r)
{
    WM_TRY(wm_data_remove(r->http->store, r->caller.owner, r->arguments[0], &r->error));
    return wm_reply_no_content(r);
}

wm_status wm_route_delete_data(wm_request *r)
{
    return wm_request_defer(r, r->http->light, remove_data);
}

static wm_status send_page(wm_request *r, const wm_datum *data, size_t count, size_t room)
{
    wm_buffer body = wm_reply_buffer(r);
    wm_document_page_start(&body, "data");
    for (size_t i = 0; i < WM_MIN(count, room); i++) {
        wm_document_page_item(&body);
        wm_document_data(&body, &data[i].info, r->http->settings->prefix);
    }
    wm_document_page_end(&body, count > room ? data[room].info.id : NULL);
    return wm_reply_json(r, &body);
}

/* The cursor is the id with which the page begins, so data that comes and goes shifts no page. */
static wm_status list(wm_request *r)
{
    const wm_options *options = &r->options;
    const int room = (int)WM_MIN(options->limit.integer, WM_LARGEST_PAGE);
    if (options->cursor.given && !wm_is_digest(options->cursor.text))
        return wm_fail(&r->error, WM_INVALID_INPUT, "cursor", "must be the member next of an earlier page");
    const wm_data_filter filter = {r->caller.owner, options->cursor.given ? options->cursor.text : "",
                                   .limit = room + 1};
    wm_buffer data = {0};
    wm_status status = wm_data_list(r->http->store, filter, &data, &r->error);
    if (status == WM_OK)
        status = send_page(r, (const wm_datum *)data.data, data.size / sizeof(wm_datum), (size_t)room);
    wm_buffer_free(&data);
    return status;
}

wm_status wm_route_list_data(wm_request *r)
{
    return wm_request_defer(r, r->http->lookups, list);
}
