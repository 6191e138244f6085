#pragma once

#include "server/http/request.h"

/* Counts and logs a request that has ended. `delivered` is false if the client did not stay for the whole reply. */
void wm_report_request(const wm_request *r, bool delivered);
