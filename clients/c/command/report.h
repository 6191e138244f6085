/* Errors and warnings: each a line on standard error. With --json an error is also a document on standard output. */
#pragma once

#include "invocation.h"

/* Reports an error of the command's own, and returns `status`. */
warpmill_status report_error(const invocation *call, warpmill_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the status of a call to the library, reports the library's error if it failed, and returns the status. */
warpmill_status report_if_failed(const invocation *call, warpmill_status status);

void report_warnings(const warpmill_job *job);
