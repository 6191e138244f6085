/* Payloads to and from memory. A large one is written once, from the arrays themselves, and read by mapping it. */
#include "compute/core/common.h"
#include "server/store/database.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum { LARGEST_BLOB_BYTES = 64 << 10, WRITE_BYTES = 512 << 10 };

static const char *const extensions[] = {[WM_INPUT] = "input", [WM_RESULT] = "result"};

typedef struct {
    char text[WM_ID_BYTES + 8];
} file_name;

static file_name name_of(const char *id, wm_phase phase)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%.*s.%s", WM_ID_BYTES - 1, id, extensions[phase]);
    return name;
}

static wm_status fail_on_file(const char *doing, int code, wm_error *err)
{
    return wm_fail(err, WM_UNAVAILABLE, NULL, "cannot %s the job's data: %s", doing, strerror(code));
}

static void hash_bytes(void *state, const void *bytes, size_t size)
{
    XXH3_128bits_update(state, bytes, size);
}

/* Whether a value was given or is a default makes no difference to the job. */
wm_fingerprint wm_store_fingerprint(const char *problem, const wm_record *input)
{
    wm_record plain = *input;
    for (size_t i = 0; i < plain.count; i++)
        plain.entries[i].value.given = false;
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    hash_bytes(&state, problem, strlen(problem) + 1);
    wm_record_write(&plain, hash_bytes, &state);
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (wm_fingerprint){hash.low64, hash.high64};
}

typedef struct {
    XXH3_state_t hash;
    FILE *file;
} file_sink;

/* In pieces, so that the copy finds in cache what the hash has just read. */
static void write_bytes(void *context, const void *bytes, size_t size)
{
    file_sink *sink = context;
    for (size_t done = 0; done < size && !ferror(sink->file); done += WRITE_BYTES) {
        const size_t piece = WM_MIN(size - done, WRITE_BYTES);
        XXH3_64bits_update(&sink->hash, (const char *)bytes + done, piece);
        fwrite((const char *)bytes + done, 1, piece, sink->file);
    }
}

static wm_status write_file(wm_store *store, file_name name, const wm_record *record, uint64_t *checksum, wm_error *err)
{
    const int descriptor =
        openat(store->payloads, name.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    file_sink sink = {.file = descriptor < 0 ? NULL : fdopen(descriptor, "w")};
    int code = errno;
    if (sink.file) {
        XXH3_64bits_reset(&sink.hash);
        wm_record_write(record, write_bytes, &sink);
        *checksum = XXH3_64bits_digest(&sink.hash);
        code = ferror(sink.file) ? errno : 0;
        code = fclose(sink.file) != 0 && !code ? errno : code;
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    if (code)
        unlinkat(store->payloads, name.text, 0);
    return code ? fail_on_file("write", code, err) : WM_OK;
}

static void copy_bytes(void *context, const void *bytes, size_t size)
{
    char **to = context;
    *to = mempcpy(*to, bytes, size);
}

wm_status wm_store_stage(wm_store *store, const char *id, wm_phase phase, const wm_record *record, wm_payload *payload,
                         char **blob, wm_error *err)
{
    const size_t bytes = wm_record_bytes(record);
    *payload = (wm_payload){.bytes = bytes, .filed = bytes > LARGEST_BLOB_BYTES};
    *blob = NULL;
    if (payload->filed) {
        WM_TRY(write_file(store, name_of(id, phase), record, &payload->checksum, err));
        store->file_bytes += (int64_t)bytes;
        return WM_OK;
    }
    char *end = *blob = malloc(bytes);
    if (!end)
        return wm_fail_memory(err);
    wm_record_write(record, copy_bytes, &end);
    return WM_OK;
}

wm_status wm_store_sync(wm_store *store, const char *id, wm_phase phase, wm_error *err)
{
    const int file = openat(store->payloads, name_of(id, phase).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT ? WM_OK : fail_on_file("sync", errno, err);
    const int code = fdatasync(file) == 0 && fsync(store->payloads) == 0 ? 0 : errno;
    close(file);
    return code ? fail_on_file("sync", code, err) : WM_OK;
}

static int64_t size_of_file(const wm_store *store, const char *name)
{
    struct stat about;
    return fstatat(store->payloads, name, &about, 0) == 0 ? about.st_size : 0;
}

void wm_store_discard(wm_store *store, const char *id, wm_phase phase)
{
    const file_name name = name_of(id, phase);
    const int64_t bytes = size_of_file(store, name.text);
    if (unlinkat(store->payloads, name.text, 0) == 0)
        store->file_bytes -= bytes;
}

static wm_status damaged(wm_error *err)
{
    return wm_fail(err, WM_INTERNAL, NULL, "the job's stored data is missing or damaged; submit it again");
}

static wm_status map_file(wm_store *store, const wm_row *row, wm_span *mapping, wm_error *err)
{
    const int file = openat(store->payloads, name_of(row->info.id, wm_row_phase(row)).text, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno != ENOENT)
        return fail_on_file("read", errno, err);
    if (file < 0) {
        wm_arena arena = {0};
        const wm_status status = wm_store_find(store, row->info.id, &(wm_row){0}, &arena, err);
        wm_arena_free(&arena);
        return status == WM_OK ? damaged(err) : status;
    }
    struct stat about;
    const bool whole = fstat(file, &about) == 0 && (size_t)about.st_size == row->payload.bytes;
    void *data = whole ? mmap(NULL, row->payload.bytes, PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
    const int code = errno;
    close(file);
    if (data == MAP_FAILED)
        return whole ? fail_on_file("read", code, err) : damaged(err);
    *mapping = (wm_span){data, row->payload.bytes};

    /* A file that was never synced may have lost its contents to a power cut, and there was none in this process. */
    const bool suspect = row->number <= store->inherited && !row->durable;
    return suspect && XXH3_64bits(data, mapping->size) != row->payload.checksum ? damaged(err) : WM_OK;
}

wm_status wm_store_load(wm_store *store, const wm_row *row, const char *blob, wm_loaded *loaded, wm_error *err)
{
    wm_span bytes = {blob, row->payload.bytes};
    if (row->payload.filed) {
        WM_TRY(map_file(store, row, &loaded->mapping, err));
        bytes = loaded->mapping;
    } else if (!blob) {
        WM_TRY(wm_rows_read_blob(store, row, &loaded->arena, &bytes, err));
    } else {
        bytes.data = wm_arena_text(&loaded->arena, bytes, err);
    }
    return bytes.data ? wm_record_read(&loaded->record, bytes, &loaded->arena, err) : WM_UNAVAILABLE;
}

void wm_loaded_release(wm_loaded *loaded)
{
    if (loaded->mapping.data)
        munmap((void *)loaded->mapping.data, loaded->mapping.size);
    loaded->mapping = (wm_span){0};
    wm_arena_free(&loaded->arena);
}

/* Only files named as ours are ever removed. */
static wm_status sweep_file(wm_store *store, const char *name, wm_error *err)
{
    char id[WM_ID_BYTES];
    snprintf(id, sizeof id, "%.*s", (int)strcspn(name, "."), name);
    if (wm_store_number(id) == 0)
        return WM_OK;
    wm_arena arena = {0};
    wm_row row;
    const wm_status status = wm_store_find(store, id, &row, &arena, err);
    wm_arena_free(&arena);
    if (status != WM_OK && status != WM_NOT_FOUND)
        return status;
    for (wm_phase phase = WM_INPUT; phase <= WM_RESULT; phase++)
        if (status == WM_NOT_FOUND || !row.payload.filed || phase != wm_row_phase(&row))
            wm_store_discard(store, id, phase);
    return WM_OK;
}

wm_status wm_payloads_sweep(wm_store *store, wm_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandirat(store->payloads, ".", &entries, NULL, NULL);
    wm_status status = count < 0 ? fail_on_file("list", errno, err) : WM_OK;
    for (int i = 0; i < count; i++)
        store->file_bytes += *entries[i]->d_name == '.' ? 0 : size_of_file(store, entries[i]->d_name);
    for (int i = 0; i < count; i++) {
        if (status == WM_OK)
            status = sweep_file(store, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}
