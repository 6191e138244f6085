/* A file that a test and its server both map. */
#pragma once

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

/* Makes it, full of zeros, if need be. NULL on failure. */
static inline void *map_shared_file(const char *path, size_t bytes)
{
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *mapped = file >= 0 && ftruncate(file, (off_t)bytes) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (file >= 0)
        close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}
