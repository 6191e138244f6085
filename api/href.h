/* Hrefs: the addresses by which a request names what the server has already, in place of a field's value. */
#pragma once

#include "compute/run/problem.h"

enum { WM_DIGEST_DIGITS = 64, WM_SOURCE_NAME_BYTES = WM_DIGEST_DIGITS + 1 };

typedef struct {
    bool is_result;                    /* /v1/jobs/{source}/result/{output}; else /v1/data/{source} */
    char source[WM_SOURCE_NAME_BYTES]; /* it may be no id at all */
    char output[80];                   /* as it was written, with any ending; empty for the main one */
} wm_href;

/* Whether the field may be given as an href: an array, a table, a list, a group or a model. */
bool wm_href_suits(const wm_field *field);

/* Whether the text is one. It may begin with the path under which a proxy serves the server. */
bool wm_href_parse(wm_span text, wm_href *href);

/* Fails if the text is a URL, since the server fetches nothing. */
wm_status wm_href_refuse_url(const wm_field *field, wm_span text, wm_error *err);

/* Whether the text is a SHA-256, as data is named by. */
bool wm_is_digest(const char *text);

/* Finds the output that the href names. Otherwise it fails with WM_NOT_FOUND, and lists those that there are. */
wm_status wm_href_find_output(const wm_href *href, const wm_record *result, const struct wm_entry **found,
                              wm_error *err);

/* The same refusal before the job has ended, if no result of its problem could have that output. */
wm_status wm_href_check_output(const wm_href *href, const wm_problem *problem, wm_error *err);

typedef struct {
    char text[32 + sizeof(wm_href)];
} wm_href_path;

/* Without a proxy's prefix. */
wm_href_path wm_href_path_of(const wm_href *href);
