/* Access control: tokens, the rules that keep other sites' pages from calling a server that has no tokens, and CORS. */
#pragma once

#include "server/http/request.h"

/* Sets the request's caller, or fails with 401 or 403. A preflight's first step becomes the reply to it. */
wm_status wm_guard_check(wm_request *r);

/* Fails with 401 if a reload has revoked the caller's token since it was checked. Call it after whatever a client can
 * make last: the arrival of a body, and a wait for a job. */
wm_status wm_guard_check_again(wm_request *r);

/* Adds the headers that every reply carries. */
void wm_guard_add_headers(wm_request *r);
