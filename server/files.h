#pragma once

#include "compute/core/memory.h"

/* A small file that `flag` names, whole and with a zero byte after it, in `arena`. */
wm_status wm_file_read(const char *flag, const char *path, wm_span *bytes, wm_arena *arena, wm_error *err);

/* Makes a file that only this user can read. After a crash it is either whole or absent. */
wm_status wm_file_create(const char *path, wm_span bytes, wm_error *err);
