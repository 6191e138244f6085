/* The API description: openapi.yaml as it was at build time, with its generated parts made afresh from the field
 * tables. `warpmilld --openapi` prints it, and a test fails when the file differs. */
#pragma once

#include "compute/core/memory.h"

extern const char wm_openapi_file[] __attribute__((visibility("hidden")));

void wm_document_openapi(wm_buffer *out, const char *url); /* the server's; NULL for the default */
