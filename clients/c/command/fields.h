/* A problem's fields, from the command line. */
#pragma once

#include "invocation.h"

/* Adds the words after the problem's name to the request, and lists the files that they name in `call->inputs`. */
warpmill_status read_fields(invocation *call, const cJSON *problem, warpmill_request *request);
