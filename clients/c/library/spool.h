/* Opening an input so that it can be read more than once, even if it is a pipe. */
#pragma once

#include "client.h"

/* Gives a descriptor for pread, which the caller closes. "-" is standard input. What is not a regular file is copied to
 * a nameless file in $TMPDIR or /tmp, which goes when it is closed. */
warpmill_status wmc_open_rereadable(warpmill_client *client, const char *path, int *file, size_t *size);

/* What messages call the input. */
const char *wmc_file_name(const char *path);
