/* How much of the disk the store takes, and how much is left.
 *
 * Opening the database and deleting a job both need a little room, which another program may have taken. So the store
 * keeps a file of ballast, which it deletes when it finds the disk full, and has room set aside for the log. */
#include "compute/core/common.h"
#include "server/sizes.h"
#include "server/store/sqlite/database.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 32 << 20, /* or a sixteenth of a small disk */
    TRUSTED_BYTES = 64 << 10, /* a job larger than this is worth asking the disk about */
    UNUSED_PAGES = 1024,      /* more than this, and the database shrinks */
    BALLAST_BYTES = 512 << 10,
    LOG_BYTES = 256 << 10, /* enough for deleting any one job */
};

static int64_t ask(wm_connection *writer, const char *pragma)
{
    sqlite3_stmt *query = wm_connection_statement(writer, pragma, &(wm_error){0});
    const int64_t answer = query && sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : -1;
    sqlite3_reset(query);
    return answer;
}

static int64_t unused_pages(wm_sqlite *store)
{
    return ask(&store->writer, "PRAGMA freelist_count");
}

void wm_space_measure_rows(wm_sqlite *store)
{
    const int64_t pages = ask(&store->writer, "PRAGMA page_count"), unused = unused_pages(store);
    if (pages >= 0 && unused >= 0)
        store->row_bytes = (pages - unused) * WM_PAGE_BYTES;
}

/* A file system that does not tell its size is taken to have room. */
static int64_t measure_disk(wm_sqlite *store)
{
    struct statvfs disk;
    int64_t spare = INT64_MAX;
    if (fstatvfs(store->folder, &disk) == 0 && disk.f_blocks > 0)
        spare = (int64_t)(disk.f_bavail * disk.f_frsize) -
                (int64_t)WM_MIN(disk.f_blocks * disk.f_frsize / 16, RESERVE_BYTES);
    store->spare_bytes = spare;
    return spare;
}

static bool make_ballast(const wm_sqlite *store)
{
    const int file = openat(store->folder, "ballast", O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return false;
    const bool made = posix_fallocate(file, 0, BALLAST_BYTES) == 0;
    close(file);
    if (!made)
        unlinkat(store->folder, "ballast", 0);
    return made;
}

void wm_space_drop_ballast(wm_sqlite *store)
{
    unlinkat(store->folder, "ballast", 0);
    store->has_ballast = false;
}

/* SQLite goes by the log's size, which this leaves as it is. */
void wm_space_reserve_log(wm_sqlite *store)
{
    const int file = openat(store->folder, "jobs.sqlite-wal", O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    (void)fallocate(file, FALLOC_FL_KEEP_SIZE, 0, LOG_BYTES);
    close(file);
}

bool wm_space_tidy(wm_sqlite *store)
{
    const int64_t unused = unused_pages(store);
    if (unused > UNUSED_PAGES)
        sqlite3_exec(store->writer.db, "PRAGMA incremental_vacuum(512)", NULL, NULL, NULL);
    wm_space_measure_rows(store);
    if (measure_disk(store) > BALLAST_BYTES && !store->has_ballast)
        store->has_ballast = make_ballast(store);
    return unused > UNUSED_PAGES && unused_pages(store) < unused;
}

double wm_sqlite_used_bytes(const wm_store *base)
{
    const wm_sqlite *store = (const wm_sqlite *)base;
    return (double)(store->file_bytes + store->row_bytes);
}

wm_status wm_sqlite_check_disk(wm_store *base, double bytes, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    const int64_t charge = (int64_t)bytes + WM_PAGE_BYTES;
    if (bytes <= TRUSTED_BYTES && atomic_fetch_sub(&store->spare_bytes, charge) >= charge)
        return WM_OK;
    const double spare = (double)measure_disk(store);
    if (bytes <= spare)
        return WM_OK;
    return wm_fail(err, WM_UNAVAILABLE, NULL, "the disk is full: the job needs %s, and the data folder has room for %s",
                   wm_size_of(bytes).text, wm_size_of(WM_MAX(spare, 0)).text);
}
