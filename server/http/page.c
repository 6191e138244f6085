/* GET /, and the files of the web page and of the manual. They need no token: the page asks its user for one. */
#include "compute/core/common.h"
#include "server/http/routes.h"
#include "server/web/assets.h"

#include <string.h>

static const char POLICY[] =
    "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static const char HTML[] = "text/html; charset=utf-8";

/* The build has made a page of each Markdown file. What is not listed here is an example's text or source code. */
static const char *media_type_of(const char *name)
{
    static const char *const types[][2] = {
        {".html", HTML},
        {".md", HTML},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".webp", "image/webp"},
        {".tiff", "image/tiff"},
        {".npy", "application/x-npy"},
    };
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < WM_COUNT(types); i++)
        if (strcmp(ending, types[i][0]) == 0)
            return types[i][1];
    return "text/plain; charset=utf-8";
}

/* A page's links start with the prefix of --public-url, so that they hold whether or not its address ends in a slash.
 * The scripts find the API from their own address. */
static void write_page(wm_buffer *out, const char *text, const char *prefix)
{
    static const char root[] = "=\"/";
    for (const char *link; (link = strstr(text, root)); text = link + strlen(root) - 1) {
        wm_buffer_append(out, text, (size_t)(link - text) + strlen(root) - 1);
        wm_buffer_text(out, prefix);
    }
    wm_buffer_text(out, text);
}

static wm_status send_file(wm_request *r, const wm_embedded_file *file, const char *name)
{
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    if (!file->name)
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "there is no file %.100s", r->path);

    const char *media_type = media_type_of(name);
    wm_buffer body = {0};
    if (media_type == HTML)
        write_page(&body, file->text, r->http->settings->prefix);
    else
        wm_buffer_append(&body, file->text, (size_t)(file->end - file->text));
    WM_TRY(wm_reply_body(r, media_type, &body));
    wm_reply_header(r, "Content-Security-Policy", POLICY);
    wm_reply_header(r, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    return wm_reply_send(r, MHD_HTTP_OK);
}

wm_status wm_route_page(wm_request *r)
{
    return send_file(r, wm_assets, r->arguments[0] ? r->arguments[0] : "index.html");
}

wm_status wm_route_manual(wm_request *r)
{
    return send_file(r, wm_manual_files, r->arguments[0]);
}
