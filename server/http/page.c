/* GET / and the files of the web page. They need no token: the page asks its user for one. */
#include "compute/core/common.h"
#include "server/http/routes.h"
#include "server/web/assets.h"

#include <string.h>

static const char POLICY[] =
    "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static const char *media_type_of(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < WM_COUNT(types); i++)
        if (strcmp(strrchr(name, '.'), types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

/* The page's links start with the prefix of --public-url, so that they hold whether or not its address ends in a slash.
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

wm_status wm_route_page(wm_request *r)
{
    const char *name = r->arguments[0] ? r->arguments[0] : "index.html";
    const wm_embedded_file *asset = wm_assets;
    while (asset->name && strcmp(asset->name, name) != 0)
        asset++;
    if (!asset->name)
        return wm_fail(&r->error, WM_NOT_FOUND, NULL, "the web page has no file %.60s", name);

    wm_buffer body = {0};
    write_page(&body, asset->text, strcmp(name, "index.html") == 0 ? r->http->settings->prefix : "");
    WM_TRY(wm_reply_body(r, media_type_of(name), &body));
    wm_reply_header(r, "Content-Security-Policy", POLICY);
    wm_reply_header(r, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    return wm_reply_send(r, MHD_HTTP_OK);
}
