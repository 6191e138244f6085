/* A file that every rank needs whole, such as the request. Rank 0 reads it, and sends it to the others. */
#pragma once

#include "compute/core/memory.h"
#include "mpi/team.h"

enum { WM_LONGEST_TEXT_FILE = 1 << 30 };

/* Every rank calls it. `field` is the one that named the file, or NULL for the request itself. */
wm_status wm_text_file_share(wm_ranks *team, const char *field, const char *path, wm_span *bytes, wm_arena *arena,
                             wm_error *err);
