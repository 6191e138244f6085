/* The options of the job routes, from the query string and the headers. */
#pragma once

#include "api/decode.h"

enum { WM_MAX_WAIT_S = 300, WM_LARGEST_PAGE = 1000 };

/* Values of the option `owner` that are no owner's name. The second selects the jobs that have no owner. */
#define WM_EVERY_OWNER "*"
#define WM_NO_OWNER ":"

/* Each route's table fills some of these, and leaves the rest absent. */
typedef struct {
    wm_value wait, device, priority, timeout, label, keep_for, keep_request, header, decimal, rename, inline_limit;
    wm_value status, problem, owner, key, limit, cursor;
} wm_options;

extern const wm_field wm_run_option_fields[], wm_poll_option_fields[], wm_list_option_fields[], wm_page_option_fields[],
    wm_label_option_fields[], wm_no_option_fields[];

/* Passes over the parameters that `others` (may be NULL) names. */
wm_status wm_options_read(wm_options *options, const wm_field *fields, const wm_field *others, wm_query query,
                          wm_arena *arena, wm_error *err);

wm_status wm_options_check_label(const wm_options *options, wm_error *err);

/* Each passes on the options that say how to read tables. The second finds them in the query of a POST. */
void wm_options_for_tables(const wm_options *options, wm_input_body *body);
wm_status wm_options_read_for_tables(wm_query query, wm_input_body *body, wm_arena *arena, wm_error *err);

/* How long to hold the reply, from the option `wait` and the header `Prefer` (may be NULL). */
double wm_options_wait_s(const wm_options *options, const char *prefer, double by_default_s);

typedef enum { WM_AS_JSON, WM_AS_NPY, WM_AS_CSV, WM_AS_PNG, WM_AS_VTI, WM_AS_GEOJSON, WM_FORMATS } wm_format;

typedef struct {
    const char *extension, *media_type;
} wm_format_names;

extern const wm_format_names wm_formats[WM_FORMATS];

/* The array format that an `Accept` header (may be NULL) insists on, or WM_AS_JSON if it allows a job document. */
wm_format wm_format_accepted(const char *accept);
