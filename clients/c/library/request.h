/* A request's fields. Scalars travel in the query string and arrays in the body, from where they already are. */
#pragma once

#include "client.h"

#include <sys/types.h>

typedef struct wmc_part {
    struct wmc_part *next;
    char *name;     /* NULL for the main input */
    char head[256]; /* an NPY header, sent before the rest */
    size_t head_size;
    int file; /* -1 if the rest is `bytes` */
    const char *bytes;
    size_t size;
    char *owned; /* `bytes`, if they were copied or read from a pipe */
} wmc_part;

struct warpmill_request {
    char *problem, *query, *key; /* the first two are escaped for a URL, and each pair in `query` starts with & */
    wmc_part *parts;
    char *main_name; /* what the main input is called; needed only beside other parts */

    warpmill_status error_status; /* of the first error while the request was built; it is reported on submission */
    char error_field[96], error_detail[512];
};

/* Reports the first error while the request was built. A NULL request means that memory ran out. */
warpmill_status wmc_request_check(warpmill_client *client, const warpmill_request *request);

/* Copies some of the part from `offset`, which counts its head. Returns how much: 0 at the end, and -1 if its file has
 * shrunk or cannot be read. */
ssize_t wmc_part_read(const wmc_part *part, size_t offset, char *to, size_t room);

/* Whether the main input is the whole body. The server can then tell which field a file is, as with points or
 * distances. */
bool wmc_request_is_bare(const warpmill_request *request);

/* Has `curl` POST the parts, each from its start. NULL if memory ran out. Close it after the handle is reset. */
typedef struct wmc_upload wmc_upload;
wmc_upload *wmc_upload_open(const warpmill_request *request, CURL *curl);
void wmc_upload_close(wmc_upload *upload);
