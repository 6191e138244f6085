#include "server/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_BYTES = 4 << 20 };

wm_status wm_file_read(const char *flag, const char *path, wm_span *bytes, wm_arena *arena, wm_error *err)
{
    wm_buffer content = {0};
    char piece[4096];
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = -1;
    while (file >= 0 && !content.failed && (size = read(file, piece, sizeof piece)) > 0 && content.size < LARGEST_BYTES)
        wm_buffer_append(&content, piece, (size_t)size);
    const int code = size < 0 ? errno : content.failed ? ENOMEM : EFBIG;
    if (file >= 0)
        close(file);
    if (size != 0) {
        wm_buffer_free(&content);
        return wm_fail(err, WM_INVALID_INPUT, flag, "cannot read %s: %s", path, strerror(code));
    }
    bytes->size = content.size;
    wm_buffer_append(&content, "", 1);
    bytes->data = wm_arena_adopt(arena, &content, err);
    return bytes->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_file_create(const char *path, wm_span bytes, wm_error *err)
{
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.new", path);
    const int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    const bool made = file >= 0 && write(file, bytes.data, bytes.size) == (ssize_t)bytes.size && fsync(file) == 0 &&
                      rename(draft, path) == 0;
    const int code = errno;
    if (file >= 0)
        close(file);
    return made ? WM_OK : wm_fail(err, WM_UNAVAILABLE, NULL, "cannot write %s: %s", path, strerror(code));
}
