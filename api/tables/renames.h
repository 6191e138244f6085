/* The job option `rename`, as in Breite:lat,Ort:name. It says what a file's columns are, whatever their headers. */
#pragma once

#include "api/tables/header_name.h"

/* Matching names loosely is slow, so it is not tried on a file that is wider than any table. */
enum { WM_MAX_RENAMES = 64, WM_WIDEST_TABLE = 4096 };

typedef struct {
    wm_span header;       /* the file's */
    wm_span column;       /* ours; empty to set the column aside */
    bool used;            /* some file of the request had this header */
    wm_header_name words; /* of `header` */
    wm_texts searched;    /* the headers among which `header` was last sought, so that it is sought once in each list */
    bool is_among_searched;
} wm_rename;

typedef struct {
    size_t count;
    wm_rename items[WM_MAX_RENAMES];
} wm_renames;

/* `text` may be NULL, and must outlive the result. */
wm_status wm_renames_read(const char *text, wm_renames *renames, wm_error *err);

/* The rename for the header at `index`, or NULL. Names match loosely, but a rename that is spelt exactly as one of the
 * headers applies only to that one. */
wm_rename *wm_renames_find(wm_renames *renames, wm_texts headers, size_t index);

/* Refuses a rename that matched no header. It is probably misspelt, and ignoring it would leave the column to be
 * guessed. */
wm_status wm_renames_check_used(const wm_renames *renames, wm_error *err);
