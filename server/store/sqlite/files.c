/* Large blobs, as files in the data folder. They are read by mapping them. */
#include "server/store/sqlite/database.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

wm_status wm_files_fail(const char *doing, int code, wm_error *err)
{
    return wm_fail(err, WM_UNAVAILABLE, NULL, "cannot %s the job's data: %s", doing, strerror(code));
}

static wm_status write_piece(void *file, bool is_outline, wm_span piece, wm_error *err)
{
    return fwrite(piece.data, 1, piece.size, file) == piece.size ? WM_OK : wm_files_fail("write", errno, err);
}

/* Closes the descriptor. */
static wm_status write_through(int descriptor, const wm_blob_source *source, wm_file_writer *writer, wm_blob *blob,
                               wm_error *err)
{
    FILE *file = fdopen(descriptor, "w");
    if (!file) {
        close(descriptor);
        return wm_fail_memory(err);
    }
    /* Only for speed: a file system then need not find room for each page as it comes. */
    (void)fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)blob->bytes);
    const wm_status status = writer(source, write_piece, file, blob, err);
    return fclose(file) != 0 && status == WM_OK ? wm_files_fail("write", errno, err) : status;
}

wm_status wm_sqlite_write_file(wm_store *base, const wm_blob_source *source, wm_file_writer *writer, wm_blob *blob,
                               wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    char name[WM_FILE_NAME_BYTES];
    snprintf(name, sizeof name, "%s.%s", source->job_id, source->role);
    const int descriptor = openat(store->payloads, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return wm_files_fail("write", errno, err);
    const wm_status status = write_through(descriptor, source, writer, blob, err);
    if (status != WM_OK) {
        unlinkat(store->payloads, name, 0);
        return status;
    }
    memcpy(blob->file, name, sizeof name);
    store->file_bytes += (int64_t)blob->bytes;
    return WM_OK;
}

static const size_t STRETCH_BYTES = 16 << 20;

static wm_status write_at_end(wm_sqlite *store, const wm_blob *blob, int flags, wm_span piece, wm_error *err)
{
    const int descriptor =
        openat(store->payloads, blob->file, O_WRONLY | O_APPEND | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return wm_files_fail("write", errno, err);
    ssize_t written = 0;
    (void)fallocate(descriptor, FALLOC_FL_KEEP_SIZE, (off_t)blob->bytes, (off_t)piece.size); /* as above */
    for (wm_span rest = piece; rest.size > 0 && (written = write(descriptor, rest.data, rest.size)) > 0;) {
        store->file_bytes += written;
        rest = wm_span_from(rest, (size_t)written);
    }
    const int code = written < 0 ? errno : 0;
    /* Writeback of each full stretch starts at once, so that the sync at the end has little to wait for. */
    const size_t stretches = (blob->bytes + piece.size) / STRETCH_BYTES;
    if (stretches > blob->bytes / STRETCH_BYTES)
        (void)sync_file_range(descriptor, 0, (off_t)(stretches * STRETCH_BYTES), SYNC_FILE_RANGE_WRITE);
    close(descriptor);
    return code ? wm_files_fail("write", code, err) : WM_OK;
}

wm_status wm_sqlite_begin_file(wm_store *base, const char *name, wm_span outline, wm_blob *blob, wm_error *err)
{
    snprintf(blob->file, sizeof blob->file, "%s.data", name);
    WM_TRY(write_at_end(wm_sqlite_of(base), blob, O_CREAT | O_EXCL, outline, err));
    blob->bytes = outline.size;
    return WM_OK;
}

wm_status wm_sqlite_extend_file(wm_store *base, const wm_blob *blob, wm_span piece, wm_error *err)
{
    return write_at_end(wm_sqlite_of(base), blob, 0, piece, err);
}

wm_status wm_sqlite_sync(wm_store *base, const char *file, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    const int descriptor = openat(store->payloads, file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? WM_OK : wm_files_fail("sync", errno, err);
    const int code = fdatasync(descriptor) == 0 && fsync(store->payloads) == 0 ? 0 : errno;
    close(descriptor);
    return code ? wm_files_fail("sync", code, err) : WM_OK;
}

static int64_t size_of_file(const wm_sqlite *store, const char *name)
{
    struct stat about;
    return fstatat(store->payloads, name, &about, 0) == 0 ? about.st_size : 0;
}

void wm_sqlite_discard(wm_store *base, const char *file)
{
    wm_sqlite *store = wm_sqlite_of(base);
    const int64_t bytes = size_of_file(store, file);
    if (unlinkat(store->payloads, file, 0) == 0)
        store->file_bytes -= bytes;
}

wm_status wm_files_map(const wm_sqlite *store, const char *name, size_t bytes, wm_span *mapping, wm_error *err)
{
    const int descriptor = openat(store->payloads, name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? WM_NOT_FOUND : wm_files_fail("read", errno, err);
    struct stat about;
    const bool is_short = fstat(descriptor, &about) == 0 && (size_t)about.st_size < bytes;
    void *data = is_short ? MAP_FAILED : mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    const int code = errno;
    close(descriptor);
    if (data == MAP_FAILED)
        return is_short ? WM_NOT_FOUND : wm_files_fail("read", code, err);
    *mapping = (wm_span){data, bytes};
    return WM_OK;
}

wm_status wm_sqlite_open_file(wm_store *base, wm_loaded *loaded, wm_error *err)
{
    const wm_status status =
        wm_files_map(wm_sqlite_of(base), loaded->blob.file, loaded->blob.bytes, &loaded->mapping, err);
    return status == WM_NOT_FOUND ? wm_blob_missing(base, loaded->job_id, err) : status;
}

typedef struct {
    char text[WM_ID_BYTES];
} job_id;

static job_id job_of(const char *name)
{
    job_id id;
    snprintf(id.text, sizeof id.text, "%.*s", (int)strcspn(name, "."), name);
    return id;
}

/* Only such files are ever removed. */
static int is_ours(const struct dirent *entry)
{
    const char *role = strchr(entry->d_name, '.');
    return role &&
           (strcmp(role, ".input") == 0 || strcmp(role, ".result") == 0 || strcmp(role, ".data") == 0 ||
            wm_span_starts(wm_span_of(role + 1), WM_CHECKPOINT_ROLE)) &&
           wm_store_number(job_of(entry->d_name).text) != 0;
}

bool wm_files_exist(int folder)
{
    struct dirent **entries = NULL;
    const int count = scandirat(folder, "payloads", &entries, is_ours, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count > 0;
}

static wm_status find_whether_named(wm_sqlite *store, const char *name, bool *is_named, wm_error *err)
{
    const wm_bound_statement naming = {
        "SELECT 1 FROM data WHERE file = ?1 UNION ALL"
        "  SELECT 1 FROM jobs WHERE number = ?2 AND ?1 IN (payload_file, checkpoint_file)",
        {name},
        {wm_store_number(job_of(name).text)}};
    return wm_connection_finds(&store->writer, naming, is_named, err);
}

static wm_status sweep_file(wm_sqlite *store, const char *name, wm_error *err)
{
    bool is_named = false;
    WM_TRY(find_whether_named(store, name, &is_named, err));
    store->file_bytes += size_of_file(store, name);
    if (!is_named)
        wm_sqlite_discard(&store->base, name);
    return WM_OK;
}

wm_status wm_files_sweep(wm_sqlite *store, wm_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandirat(store->payloads, ".", &entries, is_ours, NULL);
    wm_status status = count < 0 ? wm_files_fail("list", errno, err) : WM_OK;
    for (int i = 0; i < count; i++) {
        if (status == WM_OK)
            status = sweep_file(store, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}
