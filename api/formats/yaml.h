/* YAML, for the API description. */
#pragma once

#include "compute/core/memory.h"

#include <cjson/cJSON.h>

/* Writes an object's members, or a list's items, as a block indented by `indent` spaces. */
void wm_yaml_write(wm_buffer *out, const cJSON *container, size_t indent);

/* Appends the JSON form of a document of our own, which has no aliases and only texts as keys. On any failure `out` is
 * marked failed. */
void wm_yaml_to_json(wm_buffer *out, wm_span yaml);
