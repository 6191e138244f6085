/* The progress line at the foot of a terminal, notes of retries, and Ctrl-C. */
#pragma once

#include "invocation.h"

/* Has the client report progress and retries on standard error, unless --quiet was given. */
void progress_attach(const invocation *call);

/* Erases the progress line, so that something else can be printed. */
void progress_clear(void);

/* From now on, SIGINT and SIGTERM ask the client to stop waiting. */
void progress_catch_signals(warpmill_client *client);

/* The signal that was caught, or 0. */
int progress_signal(void);
