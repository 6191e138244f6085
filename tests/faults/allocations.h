/* A file that a test and its server both map, by which the test makes one of the server's allocations fail. */
#pragma once

#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#define COUNTDOWNS_VARIABLE "WARPMILL_TEST_COUNTDOWNS"

/* Each allocation takes one off its count, and the one that reaches 0 fails. */
typedef struct {
    _Atomic long host, device;
} countdowns;

/* NULL on failure. */
static inline countdowns *map_countdowns(const char *path)
{
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *mapped = file >= 0 && ftruncate(file, sizeof(countdowns)) == 0
                       ? mmap(NULL, sizeof(countdowns), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (file >= 0)
        close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}
