/* multipart/form-data (RFC 7578), split in place. */
#pragma once

#include "compute/core/error.h"
#include "compute/core/interrupt.h"
#include "compute/core/text.h"

typedef struct {
    wm_span body, rest;
    wm_poller *poller;   /* may be NULL; once it has stopped, the body seems to be cut off */
    char delimiter[208]; /* a line end, two dashes and the boundary */
} wm_multipart;

typedef struct {
    wm_span name; /* its data is NULL after the last part */
    wm_span content;
    bool no_file_chosen; /* its file name is empty, as a browser sends that */
} wm_multipart_part;

bool wm_multipart_detect(const char *content_type);
wm_status wm_multipart_open(wm_multipart *parts, wm_span body, const char *content_type, wm_poller *poller,
                            wm_error *err);
wm_status wm_multipart_next(wm_multipart *parts, wm_multipart_part *part, wm_error *err);
