/* A job that is answered with its result does not wait for the disk. This thread syncs what such jobs have written,
 * soon afterwards and for many of them at once.
 *
 * It also does most of each WAL checkpoint, which is the copying of SQLite's log into the database, while commits go
 * on. The log starts again only once all of it is copied, so the writer then copies the little that came meanwhile. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/store/sqlite/database.h"
#include "server/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A job must be synced within a second. This leaves half of that for the disk. */
static const double GATHER_S = 0.5;

/* Copying begins at the first length. At the second, commits wait for it; that is just under the size to which schema.c
 * has the file cut back. */
enum { LONG_LOG_PAGES = 2500, LONGEST_LOG_PAGES = 3900 };

/* A file that is gone needs no syncing. */
static void sync_file(int folder, const char *name)
{
    const int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 ? errno != ENOENT : fdatasync(descriptor) != 0)
        wm_log("cannot sync %s: %s", name, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
}

/* Closing a descriptor drops the process's locks on that file, but SQLite takes none on its log. */
static void sync_all(const wm_sqlite *store, const wm_buffer *files)
{
    for (size_t at = 0; at < files->size; at += strlen(files->data + at) + 1)
        sync_file(store->payloads, files->data + at);
    if (files->failed)
        syncfs(store->payloads);
    else if (files->size > 0)
        fsync(store->payloads);
    sync_file(store->folder, "jobs.sqlite-wal");
}

/* SQLite syncs the database only after a checkpoint that reached the log's end, and so would leave that to the writer.
 * If anything fails here, the writer does the work again. */
static void copy_log(wm_sqlite *store)
{
    wm_connection *checkpointer = &store->checkpointer;
    sqlite3_file *file = NULL;
    pthread_mutex_lock(&checkpointer->lock);
    sqlite3_exec(checkpointer->db, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL, NULL);
    if (sqlite3_file_control(checkpointer->db, "main", SQLITE_FCNTL_FILE_POINTER, &file) == SQLITE_OK && file->pMethods)
        file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
    pthread_mutex_unlock(&checkpointer->lock);
}

/* Called by the writer after each commit, in place of SQLite's automatic checkpoint. */
static int note_log(void *context, sqlite3 *db, const char *name, int pages)
{
    wm_sqlite *store = context;
    wm_syncer *syncer = &store->syncer;
    pthread_mutex_lock(&syncer->lock);
    if (pages < LONG_LOG_PAGES && syncer->wal == WM_WAL_COPIED) {
        syncer->wal = WM_WAL_SHORT;
    } else if (pages >= LONG_LOG_PAGES && syncer->wal == WM_WAL_SHORT) {
        syncer->wal = WM_WAL_COPYING;
        pthread_cond_signal(&syncer->changed);
    }
    const bool copies_rest = syncer->wal == WM_WAL_COPIED || pages >= LONGEST_LOG_PAGES;
    pthread_mutex_unlock(&syncer->lock);
    if (copies_rest) {
        pthread_mutex_lock(&store->checkpointer.lock);
        sqlite3_wal_checkpoint(db, name);
        pthread_mutex_unlock(&store->checkpointer.lock);
    }
    return SQLITE_OK;
}

static void *syncer_main(void *argument)
{
    wm_sqlite *store = argument;
    wm_syncer *syncer = &store->syncer;
    pthread_mutex_lock(&syncer->lock);
    while (syncer->due || !syncer->closing) {
        if (!syncer->due && syncer->wal != WM_WAL_COPYING) {
            pthread_cond_wait(&syncer->changed, &syncer->lock);
            continue;
        }
        while (!syncer->closing && syncer->wal != WM_WAL_COPYING && wm_clock_s() < syncer->noted_s + GATHER_S)
            wm_wait_until(&syncer->changed, &syncer->lock, syncer->noted_s + GATHER_S);
        const bool copies = syncer->wal == WM_WAL_COPYING;
        wm_buffer files = syncer->files;
        syncer->files = (wm_buffer){0};
        syncer->due = false;
        pthread_mutex_unlock(&syncer->lock);
        sync_all(store, &files);
        wm_buffer_free(&files);
        if (copies)
            copy_log(store);
        pthread_mutex_lock(&syncer->lock);
        if (copies)
            syncer->wal = WM_WAL_COPIED;
    }
    pthread_mutex_unlock(&syncer->lock);
    return NULL;
}

wm_status wm_syncer_start(wm_sqlite *store, wm_error *err)
{
    store->syncer = (wm_syncer){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    WM_TRY(wm_thread_start(&store->syncer.thread, "wm-syncer", syncer_main, store, err));
    store->syncer.started = true;
    sqlite3_wal_hook(store->writer.db, note_log, store);
    return WM_OK;
}

void wm_syncer_note(wm_sqlite *store, const char *file)
{
    wm_syncer *syncer = &store->syncer;
    pthread_mutex_lock(&syncer->lock);
    if (file)
        wm_buffer_append(&syncer->files, file, strlen(file) + 1);
    if (!syncer->due) {
        syncer->due = true;
        syncer->noted_s = wm_clock_s();
        pthread_cond_signal(&syncer->changed);
    }
    pthread_mutex_unlock(&syncer->lock);
}

void wm_syncer_stop(wm_sqlite *store)
{
    wm_syncer *syncer = &store->syncer;
    if (!syncer->started)
        return;
    pthread_mutex_lock(&syncer->lock);
    syncer->closing = true;
    pthread_cond_signal(&syncer->changed);
    pthread_mutex_unlock(&syncer->lock);
    pthread_join(syncer->thread, NULL);
}
