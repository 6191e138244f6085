/* Opening the data folder. */
#include "compute/core/common.h"
#include "server/store/sqlite/database.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_foreign(const struct dirent *entry)
{
    static const char *const ours[] = {".", "..", "ballast", "lock", "payloads", "token", "token.new", "lost+found"};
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

/* Over NFS only a lock on a regular file that is open for writing reaches other hosts. The folder is locked too, which
 * holds on this host even if someone has deleted that file as stale. */
static wm_status lock_folder(wm_sqlite *store, const char *folder, wm_error *err)
{
    if (flock(store->folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        store->lock = openat(store->folder, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (store->lock >= 0 && flock(store->lock, LOCK_EX | LOCK_NB) == 0)
            return WM_OK;
    }
    if (errno == EWOULDBLOCK)
        return wm_fail(err, WM_UNAVAILABLE, "--data-dir", "another server is using %s", folder);
    return wm_fail(err, WM_UNAVAILABLE, "--data-dir", "cannot use %s, for want of a lock on it: %s", folder,
                   strerror(errno));
}

static bool has_bytes(int folder, const char *name)
{
    struct stat about;
    return fstatat(folder, name, &about, 0) == 0 && about.st_size > 0;
}

/* With a new database, the sweep would take every file for a leftover. */
static wm_status refuse_orphans(const char *folder, wm_error *err)
{
    return wm_fail(
        err, WM_UNAVAILABLE, "--data-dir",
        "%.200s holds jobs' data, but its jobs.sqlite is missing or empty. Put that file back from a backup, "
        "or move the folder away to start with no jobs",
        folder);
}

/* This comes before SQLite is asked, which would delete the log of an empty database. */
static wm_status check_database_is_there(const wm_sqlite *store, const char *folder, wm_error *err)
{
    const bool is_lost = !has_bytes(store->folder, "jobs.sqlite") &&
                         (has_bytes(store->folder, "jobs.sqlite-wal") || wm_files_exist(store->folder));
    return is_lost ? refuse_orphans(folder, err) : WM_OK;
}

static wm_status open_folders(wm_sqlite *store, const char *folder, wm_error *err)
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
    if (store->folder >= 0) {
        WM_TRY(check_database_is_there(store, folder, err));
        WM_TRY(lock_folder(store, folder, err));
    }
    if (store->folder >= 0 && (mkdirat(store->folder, "payloads", S_IRWXU) == 0 || errno == EEXIST))
        store->payloads = openat(store->folder, "payloads", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->payloads < 0)
        return wm_fail(err, WM_UNAVAILABLE, "--data-dir", "cannot use %s: %s", folder, strerror(errno));
    make_private(store->folder);
    return WM_OK;
}

static wm_status open_writer(wm_sqlite *store, const char *folder, const char *path, wm_error *err)
{
    size_t version = 0;
    WM_TRY(wm_connection_open(&store->writer, path, err));
    WM_TRY(wm_schema_version(&store->writer, &version, err));
    if (version == 0 && wm_files_exist(store->folder))
        return refuse_orphans(folder, err);
    return wm_schema_prepare(store, folder, err);
}

static wm_status open_database(wm_sqlite *store, const char *folder, wm_error *err)
{
    /* Counting allocations takes a global lock in each one. This fails, harmlessly, if SQLite is already in use. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s%s/jobs.sqlite", *folder == '/' ? "" : "./", folder);
    wm_status status = open_writer(store, folder, path, err);
    if (status != WM_OK && wm_connection_lacked_room(&store->writer)) {
        wm_connection_close(&store->writer);
        wm_space_drop_ballast(store);
        status = open_writer(store, folder, path, err);
    }
    WM_TRY(status);
    wm_space_reserve_log(store);
    store->syncing = true;
    fsync(store->folder);
    for (int i = 0; i < WM_STORE_READERS; i++)
        WM_TRY(wm_connection_open(&store->readers[i], path, err));

    sqlite3_stmt *query = wm_connection_statement(&store->writer, "SELECT max(number) FROM jobs", err);
    if (!query || sqlite3_step(query) != SQLITE_ROW)
        return wm_connection_fail(&store->writer, err);
    store->base.last_number = sqlite3_column_int64(query, 0);
    sqlite3_reset(query);
    wm_space_measure_rows(store);
    WM_TRY(wm_files_sweep(store, err));
    WM_TRY(wm_syncer_start(store, err));
    return wm_sqlite_remove_by(store, wm_pins_recover, NULL, false, err);
}

static void close_store(wm_store *base)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_syncer_stop(store);
    for (int i = 0; i < WM_STORE_READERS; i++)
        wm_connection_close(&store->readers[i]);
    wm_connection_close(&store->writer);
    if (store->payloads >= 0)
        close(store->payloads);
    if (store->lock >= 0)
        close(store->lock);
    if (store->folder >= 0)
        close(store->folder);
    free(store);
}

static const wm_store_ops ops = {
    .close = close_store,
    .used_bytes = wm_sqlite_used_bytes,
    .check_disk = wm_sqlite_check_disk,
    .write_file = wm_sqlite_write_file,
    .sync = wm_sqlite_sync,
    .discard = wm_sqlite_discard,
    .open_file = wm_sqlite_open_file,
    .begin_file = wm_sqlite_begin_file,
    .extend_file = wm_sqlite_extend_file,
    .read_contents = wm_sqlite_read_contents,
    .find = wm_sqlite_find,
    .find_key = wm_sqlite_find_key,
    .list = wm_sqlite_list,
    .usage = wm_sqlite_usage,
    .commit = wm_sqlite_commit,
    .clean_up = wm_sqlite_clean_up,
    .remove = wm_sqlite_remove,
    .expire = wm_sqlite_expire,
    .probe = wm_sqlite_probe,
    .put_data = wm_sqlite_put_data,
    .list_data = wm_sqlite_list_data,
    .remove_data = wm_sqlite_remove_data,
    .pin = wm_sqlite_pin,
    .unpin = wm_sqlite_unpin,
    .sync_sources = wm_sqlite_sync_sources,
    .take_due = wm_sqlite_take_due,
    .settle_due = wm_sqlite_settle_due,
};

wm_status wm_store_open(wm_store **opened, const char *folder, double keep_s, wm_error *err)
{
    wm_sqlite *store = calloc(1, sizeof *store);
    if (!store)
        return wm_fail_memory(err);
    wm_store_init(&store->base, &ops, keep_s);
    store->folder = store->payloads = store->lock = -1;
    pthread_mutex_init(&store->writer.lock, NULL);
    for (int i = 0; i < WM_STORE_READERS; i++)
        pthread_mutex_init(&store->readers[i].lock, NULL);

    wm_status status = open_folders(store, folder, err);
    if (status == WM_OK)
        status = open_database(store, folder, err);
    if (status == WM_OK)
        *opened = &store->base;
    else
        close_store(&store->base);
    return status;
}
