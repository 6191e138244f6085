#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *wmc_file_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static warpmill_status fail_reading(warpmill_client *client, const char *path)
{
    return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "%s: %s", wmc_file_name(path), strerror(errno));
}

static warpmill_status fail_copying(warpmill_client *client, const char *path)
{
    return wmc_fail(client, WARPMILL_SYSTEM, NULL, "cannot copy %s into %s: %s; TMPDIR chooses that folder",
                    wmc_file_name(path), temporary_folder(), strerror(errno));
}

static bool write_all(int file, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static warpmill_status copy(warpmill_client *client, const char *path, int from, int to, size_t *size)
{
    char chunk[1 << 15];
    *size = 0;
    for (ssize_t got; (got = read(from, chunk, sizeof chunk)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail_reading(client, path);
        if (got > 0 && !write_all(to, chunk, (size_t)got))
            return fail_copying(client, path);
        if (wmc_stopping(client))
            return wmc_fail(client, WARPMILL_INTERRUPTED, NULL, "interrupted");
        *size += got > 0 ? (size_t)got : 0;
    }
    return WARPMILL_OK;
}

static warpmill_status spool(warpmill_client *client, const char *path, int from, int *file, size_t *size)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/warpmill-XXXXXX", temporary_folder());
    *file = mkostemp(name, O_CLOEXEC);
    if (*file < 0)
        return fail_copying(client, path);
    unlink(name);
    const warpmill_status status = copy(client, path, from, *file, size);
    if (status != WARPMILL_OK)
        close(*file);
    return status;
}

warpmill_status wmc_open_rereadable(warpmill_client *client, const char *path, int *file, size_t *size)
{
    struct stat about;
    const int from =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return fail_reading(client, path);
    /* Standard input may be a file of which some has been read already, and then only the rest counts. */
    if (fstat(from, &about) == 0 && S_ISREG(about.st_mode) && lseek(from, 0, SEEK_CUR) == 0) {
        *file = from;
        *size = (size_t)about.st_size;
        return WARPMILL_OK;
    }
    const warpmill_status status = spool(client, path, from, file, size);
    close(from);
    return status;
}
