/* A file that a test and its server both map, by which the test makes one of the server's allocations fail. */
#pragma once

#include "../support/shared_file.h"

#include <stdatomic.h>

#define COUNTDOWNS_VARIABLE "WARPMILL_TEST_COUNTDOWNS"

/* Each allocation takes one off its count, and the one that reaches 0 fails. */
typedef struct {
    _Atomic long host, device;
} countdowns;

/* NULL on failure. */
static inline countdowns *map_countdowns(const char *path)
{
    return map_shared_file(path, sizeof(countdowns));
}
