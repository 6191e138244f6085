/* Opening the data folder, and naming jobs. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/store/database.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* An id is its job's number and then 96 random bits, in hexadecimal. Rising ids keep inserts at the table's end. */
enum { NUMBER_DIGITS = 14, RANDOM_BYTES = 12, ID_DIGITS = NUMBER_DIGITS + 2 * RANDOM_BYTES };

static const char hexadecimal[] = "0123456789abcdef";

static int is_foreign(const struct dirent *entry)
{
    static const char *const ours[] = {".", "..", "payloads", "token", "token.new", "lost+found"};
    for (size_t i = 0; i < WM_COUNT(ours); i++)
        if (strcmp(entry->d_name, ours[i]) == 0)
            return false;
    return !wm_span_starts(wm_span_of(entry->d_name), "jobs.sqlite");
}

/* A folder that holds other things, as /tmp does, keeps its mode. What the server puts there is private either way. */
static void make_private(int folder)
{
    struct dirent **entries = NULL;
    struct stat about;
    const int count = scandirat(folder, ".", &entries, is_foreign, NULL);
    if (count == 0 && fstat(folder, &about) == 0 && !(about.st_mode & S_ISVTX))
        fchmod(folder, S_IRWXU);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}

static wm_status open_folders(wm_store *store, const char *folder, wm_error *err)
{
    char path[PATH_MAX];
    wm_text_copy(path, sizeof path, folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    if (mkdir(folder, S_IRWXU) == 0 || errno == EEXIST)
        store->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->folder >= 0 && flock(store->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return wm_fail(err, WM_UNAVAILABLE, "--data-dir", "another server is using %s", folder);
    if (store->folder >= 0 && (mkdirat(store->folder, "payloads", S_IRWXU) == 0 || errno == EEXIST))
        store->payloads = openat(store->folder, "payloads", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->payloads < 0)
        return wm_fail(err, WM_UNAVAILABLE, "--data-dir", "cannot use %s: %s", folder, strerror(errno));
    make_private(store->folder);
    return WM_OK;
}

static wm_status open_database(wm_store *store, const char *folder, wm_error *err)
{
    /* Counting allocations takes a global lock in each one. This fails, harmlessly, if SQLite is already in use. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s%s/jobs.sqlite", *folder == '/' ? "" : "./", folder);
    WM_TRY(wm_connection_open(&store->writer, path, err));
    WM_TRY(wm_schema_prepare(&store->writer, folder, err));
    store->syncing = true;
    fsync(store->folder);
    for (int i = 0; i < WM_STORE_READERS; i++)
        WM_TRY(wm_connection_open(&store->readers[i], path, err));

    sqlite3_stmt *query = wm_connection_statement(&store->writer, "SELECT max(number) FROM jobs", err);
    if (!query || sqlite3_step(query) != SQLITE_ROW)
        return wm_connection_fail(&store->writer, err);
    store->last_number = store->inherited = sqlite3_column_int64(query, 0);
    sqlite3_reset(query);
    wm_space_measure_rows(store);
    return wm_payloads_sweep(store, err);
}

wm_status wm_store_open(wm_store **opened, const char *folder, double keep_s, wm_error *err)
{
    wm_store *store = calloc(1, sizeof *store);
    if (!store)
        return wm_fail_memory(err);
    store->folder = store->payloads = -1;
    store->keep_us = (int64_t)(keep_s * 1e6);
    pthread_mutex_init(&store->writer.lock, NULL);
    for (int i = 0; i < WM_STORE_READERS; i++)
        pthread_mutex_init(&store->readers[i].lock, NULL);

    wm_status status = open_folders(store, folder, err);
    if (status == WM_OK)
        status = open_database(store, folder, err);
    if (status == WM_OK)
        *opened = store;
    else
        wm_store_close(store);
    return status;
}

void wm_store_close(wm_store *store)
{
    if (!store)
        return;
    for (int i = 0; i < WM_STORE_READERS; i++)
        wm_connection_close(&store->readers[i]);
    wm_connection_close(&store->writer);
    if (store->payloads >= 0)
        close(store->payloads);
    if (store->folder >= 0)
        close(store->folder);
    free(store);
}

/* A call to the kernel yields the bits for twenty ids. */
static const uint8_t *random_bytes(void)
{
    static _Thread_local uint8_t pool[20 * RANDOM_BYTES];
    static _Thread_local size_t left;
    if (left == 0 && getrandom(pool, sizeof pool, 0) != sizeof pool)
        return NULL;
    left = (left ? left : sizeof pool) - RANDOM_BYTES;
    return pool + left;
}

wm_status wm_store_name(wm_store *store, wm_row *row, wm_error *err)
{
    const uint8_t *random = random_bytes();
    if (!random)
        return wm_fail(err, WM_INTERNAL, NULL, "getrandom failed: %s", strerror(errno));
    row->info.created_us = wm_date_us();
    int64_t last = store->last_number;
    do
        row->number = WM_MAX(last + 1, row->info.created_us);
    while (!atomic_compare_exchange_weak(&store->last_number, &last, row->number));

    char *id = row->info.id;
    for (int digit = NUMBER_DIGITS - 1; digit >= 0; digit--)
        *id++ = hexadecimal[row->number >> 4 * digit & 15];
    for (int digit = 0; digit < 2 * RANDOM_BYTES; digit++)
        *id++ = hexadecimal[random[digit / 2] >> digit % 2 * 4 & 15];
    *id = '\0';
    return WM_OK;
}

int64_t wm_store_number(const char *id)
{
    if (strspn(id, hexadecimal) != ID_DIGITS || id[ID_DIGITS])
        return 0;
    int64_t number = 0;
    for (int digit = 0; digit < NUMBER_DIGITS; digit++)
        number = number << 4 | (strchr(hexadecimal, id[digit]) - hexadecimal);
    return number;
}

int64_t wm_store_expiry_us(const wm_store *store, int64_t finished_us)
{
    return finished_us ? finished_us + store->keep_us : 0;
}
