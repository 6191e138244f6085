/* A job that is answered with its result does not wait for the disk. This thread syncs what such jobs have written,
 * soon afterwards and for many of them at once. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/store/sqlite/database.h"
#include "server/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* What is left of the second that docs/server/storage.md promises is the disk's. */
static const double GATHER_S = 0.5;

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

static void *syncer_main(void *argument)
{
    wm_sqlite *store = argument;
    wm_syncer *syncer = &store->syncer;
    pthread_mutex_lock(&syncer->lock);
    while (syncer->due || !syncer->closing) {
        if (!syncer->due) {
            pthread_cond_wait(&syncer->changed, &syncer->lock);
            continue;
        }
        while (!syncer->closing && wm_clock_s() < syncer->noted_s + GATHER_S)
            wm_wait_until(&syncer->changed, &syncer->lock, syncer->noted_s + GATHER_S);
        wm_buffer files = syncer->files;
        syncer->files = (wm_buffer){0};
        syncer->due = false;
        pthread_mutex_unlock(&syncer->lock);
        sync_all(store, &files);
        wm_buffer_free(&files);
        pthread_mutex_lock(&syncer->lock);
    }
    pthread_mutex_unlock(&syncer->lock);
    return NULL;
}

wm_status wm_syncer_start(wm_sqlite *store, wm_error *err)
{
    store->syncer = (wm_syncer){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    WM_TRY(wm_thread_start(&store->syncer.thread, "wm-syncer", syncer_main, store, err));
    store->syncer.started = true;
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
