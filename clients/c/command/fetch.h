/* Getting and parsing the documents that describe the server. */
#pragma once

#include "invocation.h"

/* `text`, if not NULL, gets the reply as it came. The caller frees both. */
warpmill_status fetch(const invocation *call, const char *path, cJSON **document, char **text);
warpmill_status fetch_problem(const invocation *call, const char *name, cJSON **problem, char **text);
