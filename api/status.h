/* How clients, logs and stores know each wm_status. */
#pragma once

#include "compute/core/error.h"

unsigned wm_http_status(wm_status status);
const char *wm_status_title(wm_status status);

/* The status's stable name, such as "invalid_input", and the way back (WM_INTERNAL for an unknown name). */
const char *wm_status_code(wm_status status);
wm_status wm_status_from_code(const char *code);
