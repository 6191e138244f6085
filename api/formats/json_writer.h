/* JSON out, written straight into a buffer. Every job has a document, and building that as a cJSON tree would be a
 * quarter of what a tiny job costs its event loop. If memory runs out, the buffer is marked as failed. */
#pragma once

#include "compute/core/record.h"

/* Each adds to the object or list that `out` has open: a member, or with a NULL name an item. The first adds only the
 * comma and the name, and the caller then writes the value. */
void wm_json_put_name(wm_buffer *out, const char *name);
void wm_json_put_raw(wm_buffer *out, const char *name, const char *json);  /* "{" or "[" opens an object or a list */
void wm_json_put_text(wm_buffer *out, const char *name, const char *text); /* NULL gives null */
void wm_json_put_integer(wm_buffer *out, const char *name, int64_t integer);
void wm_json_put_number(wm_buffer *out, const char *name, double number);        /* null unless finite */
void wm_json_put_value(wm_buffer *out, const char *name, const wm_value *value); /* not an array or a table */
