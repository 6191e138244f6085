#include "server/store/fetched.h"

#include "compute/core/clock.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT = 256 };

static const double KEEP_S = 600;

struct wm_fetched {
    wm_fetched_list *list; /* NULL if it is not shared */
    wm_blob blob;
    pthread_mutex_t loading;
    wm_loaded loaded;

    int holders; /* the list's lock guards these */
    double used_s;
    TAILQ_ENTRY(wm_fetched) in_list;
};

void wm_fetched_open(wm_fetched_list *list)
{
    pthread_mutex_init(&list->lock, NULL);
    TAILQ_INIT(&list->entries);
}

static void free_entry(wm_fetched *entry)
{
    wm_loaded_release(&entry->loaded);
    free(entry);
}

static void let_go(void *context)
{
    wm_fetched *entry = context;
    wm_fetched_list *list = entry->list;
    if (!list) {
        free_entry(entry);
        return;
    }
    pthread_mutex_lock(&list->lock);
    entry->holders--;
    entry->used_s = wm_clock_s();
    pthread_mutex_unlock(&list->lock);
}

static wm_fetched *new_entry(wm_fetched_list *list, const wm_blob *blob)
{
    wm_fetched *entry = malloc(sizeof *entry);
    if (entry)
        *entry = (wm_fetched){list, *blob, PTHREAD_MUTEX_INITIALIZER};
    return entry;
}

static wm_fetched *hold_shared(wm_fetched_list *list, const wm_blob *blob)
{
    pthread_mutex_lock(&list->lock);
    wm_fetched *entry = TAILQ_FIRST(&list->entries);
    while (entry && (entry->blob.hash != blob->hash || strcmp(entry->blob.file, blob->file) != 0))
        entry = TAILQ_NEXT(entry, in_list);
    if (entry)
        TAILQ_REMOVE(&list->entries, entry, in_list);
    else
        entry = new_entry(list, blob);
    if (entry) {
        entry->holders++;
        TAILQ_INSERT_HEAD(&list->entries, entry, in_list);
    }
    pthread_mutex_unlock(&list->lock);
    return entry;
}

wm_fetched *wm_fetched_hold(wm_fetched_list *list, const wm_blob *blob, bool keeps, wm_arena *arena, wm_error *err)
{
    wm_fetched *entry = keeps && wm_blob_is_file(blob) ? hold_shared(list, blob) : new_entry(NULL, blob);
    if (!entry)
        (void)wm_fail_memory(err);
    return entry && wm_arena_defer(arena, let_go, entry, err) == WM_OK ? entry : NULL;
}

wm_loaded *wm_fetched_lock(wm_fetched *entry)
{
    pthread_mutex_lock(&entry->loading);
    return &entry->loaded;
}

void wm_fetched_unlock(wm_fetched *entry)
{
    pthread_mutex_unlock(&entry->loading);
}

void wm_fetched_trim(wm_fetched_list *list, double most_bytes)
{
    struct wm_fetched_entries unwanted = TAILQ_HEAD_INITIALIZER(unwanted);
    const double since_s = wm_clock_s() - KEEP_S;
    int kept = 0;
    pthread_mutex_lock(&list->lock);
    for (wm_fetched *entry = TAILQ_FIRST(&list->entries), *next = NULL; entry; entry = next) {
        next = TAILQ_NEXT(entry, in_list);
        if (entry->holders > 0)
            continue;
        if ((double)entry->blob.bytes <= most_bytes && entry->used_s > since_s && ++kept <= MOST_KEPT) {
            most_bytes -= (double)entry->blob.bytes;
        } else {
            TAILQ_REMOVE(&list->entries, entry, in_list);
            TAILQ_INSERT_TAIL(&unwanted, entry, in_list);
        }
    }
    pthread_mutex_unlock(&list->lock);
    for (wm_fetched *entry = TAILQ_FIRST(&unwanted), *next = NULL; entry; entry = next) {
        next = TAILQ_NEXT(entry, in_list);
        free_entry(entry);
    }
}
