/* A request's bytes to readings. The same problem gives the same readings in every form. */
#pragma once

#include "compute/core/field.h"

typedef struct {
    const char *name;
    wm_span value;
} wm_parameter;

typedef struct {
    const wm_parameter *items;
    size_t count;
} wm_query;

/* Reads the parameters that `fields` names, and passes over those that `others` (may be NULL) names. */
wm_status wm_decode_query(wm_query query, const wm_field *fields, const wm_field *others, wm_readings *readings,
                          wm_arena *arena, wm_error *err);

/* Adds the fields of a JSON object, a multipart form or one bare file. Arrays may point into `body`. */
wm_status wm_decode_body(wm_span body, const char *content_type, const wm_field *fields, wm_readings *readings,
                         wm_arena *arena, wm_error *err);
