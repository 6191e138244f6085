/* The JSON documents about jobs. Each is appended to `out`, which is marked failed if memory runs out. */
#pragma once

#include "api/job.h"

/* RFC 9457. `job_id` may be NULL. */
void wm_document_error(wm_buffer *out, const wm_error *error, const char *job_id);

/* What was understood: each scalar, the size of each long text, and for each array its shape and what its reader
 * reported. */
void wm_document_input(wm_buffer *out, const wm_record *input);

/* Arrays and tables of more than `inline_limit` cells are left out. */
void wm_document_result(wm_buffer *out, const wm_record *result, size_t inline_limit);

/* `result` is NULL if there is none, or it is not wanted. Links begin with `prefix`. */
void wm_document_job(wm_buffer *out, const wm_job_info *job, const wm_record *result, size_t inline_limit,
                     const char *prefix);

void wm_document_data(wm_buffer *out, const wm_data_info *data, const char *prefix);
void wm_document_count(wm_buffer *out, size_t count);

/* A page: the start, with the name of its list; then what comes before each item; then the end. `next` may be NULL. */
void wm_document_page_start(wm_buffer *out, const char *list);
void wm_document_page_item(wm_buffer *out);
void wm_document_page_end(wm_buffer *out, const char *next);

void wm_document_usage(wm_buffer *out, const wm_usage *usages, size_t count);

typedef struct {
    const char *id, *name;
    int streams, busy;
    double memory_total, memory_used;
} wm_device_info;

void wm_document_devices(wm_buffer *out, const wm_device_info *devices, size_t count);

enum { WM_PREFIX_BYTES = 200 };

typedef struct {
    char text[WM_PREFIX_BYTES + 16 + WM_SOURCE_NAME_BYTES];
} wm_link;

/* `prefix` is the path under which a proxy serves this server, or empty. */
wm_link wm_job_link(const char *prefix, const char *id);
wm_link wm_data_link(const char *prefix, const char *id);
