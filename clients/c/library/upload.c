/* A request's parts as the body of a POST: one bare, or several as a multipart form. */
#include "request.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const wmc_part *part;
    size_t at;
} reader;

struct wmc_upload {
    curl_mime *form;
    reader readers[];
};

ssize_t wmc_part_read(const wmc_part *part, size_t offset, char *to, size_t room)
{
    const bool in_head = offset < part->head_size;
    const size_t at = in_head ? offset : offset - part->head_size, left = (in_head ? part->head_size : part->size) - at;
    ssize_t size = (ssize_t)(left < room ? left : room);
    if (size == 0)
        return 0;
    if (in_head || part->file < 0)
        memcpy(to, (in_head ? part->head : part->bytes) + at, (size_t)size);
    else
        size = pread(part->file, to, (size_t)size, (off_t)at);
    return size > 0 ? size : -1;
}

static size_t read_part(char *to, size_t one, size_t room, void *context)
{
    reader *r = context;
    const ssize_t size = wmc_part_read(r->part, r->at, to, room);
    if (size < 0)
        return CURL_READFUNC_ABORT;
    r->at += (size_t)size;
    return (size_t)size;
}

/* libcurl starts again by itself when a kept connection turns out to be closed. */
static int seek_part(void *context, curl_off_t offset, int origin)
{
    if (origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    ((reader *)context)->at = (size_t)offset;
    return CURL_SEEKFUNC_OK;
}

static curl_off_t size_of(const wmc_part *part)
{
    return (curl_off_t)(part->head_size + part->size);
}

static bool attach_form(wmc_upload *upload, const warpmill_request *request, CURL *curl)
{
    reader *r = upload->readers;
    upload->form = curl_mime_init(curl);
    for (const wmc_part *part = request->parts; part; part = part->next, r++) {
        curl_mimepart *entry = curl_mime_addpart(upload->form);
        r->part = part;
        if (!entry || curl_mime_name(entry, part->name ? part->name : request->main_name) != CURLE_OK ||
            curl_mime_data_cb(entry, size_of(part), read_part, seek_part, NULL, r) != CURLE_OK)
            return false;
    }
    return curl_easy_setopt(curl, CURLOPT_MIMEPOST, upload->form) == CURLE_OK;
}

wmc_upload *wmc_upload_open(const warpmill_request *request, CURL *curl)
{
    size_t count = 0;
    for (const wmc_part *part = request->parts; part; part = part->next)
        count++;
    wmc_upload *upload = calloc(1, sizeof *upload + count * sizeof(reader));
    if (!upload)
        return NULL;
    if (count == 0) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, "");
    } else if (wmc_request_is_bare(request)) {
        upload->readers[0].part = request->parts;
        curl_easy_setopt(curl, CURLOPT_POST, 1L);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, size_of(request->parts));
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, read_part);
        curl_easy_setopt(curl, CURLOPT_READDATA, &upload->readers[0]);
        curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, seek_part);
        curl_easy_setopt(curl, CURLOPT_SEEKDATA, &upload->readers[0]);
    } else if (!attach_form(upload, request, curl)) {
        wmc_upload_close(upload);
        return NULL;
    }
    return upload;
}

void wmc_upload_close(wmc_upload *upload)
{
    if (upload)
        curl_mime_free(upload->form);
    free(upload);
}
