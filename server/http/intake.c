#include "server/http/intake.h"

#include "api/formats/multipart.h"
#include "api/formats/npy.h"
#include "server/http/guard.h"
#include "server/http/routes.h"
#include "server/http/upload.h"
#include "server/store/sources.h"

#include <math.h>
#include <stdlib.h>

/* A reply cannot be sent in mid-body, and many clients read none until they have sent all. So a refused body is read
 * and thrown away first: this much from a client that may not call, and this much past --max-body from others. */
static const double DISCARD_BYTES = 64 << 20;

/* Once a body has this much, room is made for all that it claims. Pages cost nothing until they are written. */
enum { RESERVE_AFTER_BYTES = 64 << 10 };

enum { LARGE_NPY_BYTES = 16 << 20 };

static wm_status check_size(wm_request *r, double bytes)
{
    const double limit = r->http->settings->max_body_bytes;
    if (bytes <= limit)
        return WM_OK;
    return wm_fail(&r->error, WM_TOO_LARGE, NULL, "the body is larger than %.0f bytes, the limit (--max-body)", limit);
}

static double most_to_read(const wm_request *r)
{
    const bool is_denied = r->refused && (r->error.status == WM_UNAUTHORIZED || r->error.status == WM_FORBIDDEN);
    return DISCARD_BYTES + (is_denied ? 0 : r->http->settings->max_body_bytes);
}

static wm_status check_headers(wm_request *r)
{
    const wm_status routed = wm_route_find(r);
    WM_TRY(wm_guard_check(r));
    if (!r->route)
        return routed;
    if (wm_peer_over_limit(r->peer) && r->route->first != wm_route_health && r->route->first != wm_route_readiness)
        return wm_fail(&r->error, WM_UNAVAILABLE, NULL,
                       "%d connections are open, which is the limit (--max-connections)",
                       wm_connections_limit(r->http->connections));
    WM_TRY(check_size(r, r->claimed_bytes));
    const double held_bytes =
        fmin(r->claimed_bytes, r->route->body == WM_BODY_STORED ? WM_UPLOAD_MEMORY_BYTES : INFINITY);
    return wm_memory_budget_fits(&r->budget, held_bytes) ? WM_OK : wm_fail_memory(&r->error);
}

bool wm_intake_headers(wm_request *r)
{
    const char *length = wm_request_header(r, MHD_HTTP_HEADER_CONTENT_LENGTH);
    r->claimed_bytes = length ? strtod(length, NULL) : 0;
    r->refused = check_headers(r) != WM_OK;
    if (!r->refused || (r->claimed_bytes <= most_to_read(r) && !wm_request_header(r, MHD_HTTP_HEADER_EXPECT)))
        return true;
    wm_reply_error(r);
    return false;
}

/* An array that is read where it lies in the store need never be in memory. */
static bool is_large_npy(const wm_request *r, wm_span start)
{
    return wm_npy_detect(start) && (r->claimed_bytes == 0 || r->claimed_bytes >= LARGE_NPY_BYTES) &&
           wm_store_maps_files(r->http->store) && !wm_request_header(r, MHD_HTTP_HEADER_CONTENT_ENCODING) &&
           !wm_multipart_detect(wm_request_header(r, MHD_HTTP_HEADER_CONTENT_TYPE));
}

static wm_status hold(wm_request *r, wm_span *piece)
{
    if (!wm_memory_budget_take(&r->budget, (double)piece->size))
        return wm_fail_memory(&r->error);
    if (r->body.size + piece->size >= RESERVE_AFTER_BYTES && r->claimed_bytes > (double)r->body.capacity)
        wm_buffer_reserve(&r->body, (size_t)r->claimed_bytes - r->body.size);
    wm_buffer_append(&r->body, piece->data, piece->size);
    piece->size = 0;
    return r->body.failed ? wm_fail_memory(&r->error) : WM_OK;
}

static wm_status keep(wm_request *r, wm_span *piece)
{
    const bool is_stored = r->route->body == WM_BODY_STORED;
    WM_TRY(check_size(r, r->body_bytes + (double)piece->size));
    if (r->body_bytes == 0 && (is_stored || (r->route->body == WM_BODY_STORED_IF_LARGE_NPY && is_large_npy(r, *piece))))
        WM_TRY(wm_upload_open(r, is_stored));
    return r->upload ? wm_upload_take(r, piece) : hold(r, piece);
}

bool wm_intake_piece(wm_request *r, wm_span *piece)
{
    const size_t offered = piece->size;
    if (!r->refused && keep(r, piece) != WM_OK) {
        r->refused = true;
        wm_upload_close(r);
        wm_buffer_free(&r->body);
        wm_memory_budget_release(&r->budget);
    }
    piece->size = r->refused ? 0 : piece->size;
    r->body_bytes += (double)(offered - piece->size);
    wm_peer_received(r->peer, offered - piece->size);
    return r->body_bytes <= most_to_read(r);
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                     const char *value, size_t value_size)
{
    wm_request *r = context;
    if (name_size > 0) /* a name alone, with no equals sign, is a switch */
        ((wm_parameter *)r->query.items)[r->query.count++] =
            (wm_parameter){name, value ? (wm_span){value, value_size} : wm_span_of("true")};
    return MHD_YES;
}

static wm_status read_query(wm_request *r)
{
    const int count = MHD_get_connection_values_n(r->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    if (count <= 0)
        return WM_OK;
    r->query.items = wm_arena_alloc(&r->arena, (size_t)count, sizeof *r->query.items, &r->error);
    if (!r->query.items)
        return WM_UNAVAILABLE;
    MHD_get_connection_values_n(r->connection, MHD_GET_ARGUMENT_KIND, add_parameter, r);
    return WM_OK;
}

wm_status wm_intake_end(wm_request *r)
{
    if (r->refused)
        return r->error.status;
    WM_TRY(wm_guard_check_again(r));
    WM_TRY(read_query(r));
    if (r->route->options)
        WM_TRY(wm_options_read(&r->options, r->route->options, NULL, r->query, &r->arena, &r->error));
    return r->route->first(r);
}
