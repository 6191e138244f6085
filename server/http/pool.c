#include "server/http/pool.h"

#include "server/threads.h"

#include <stdbool.h>
#include <stdlib.h>

struct wm_pool {
    pthread_mutex_t lock;
    pthread_cond_t ready;
    STAILQ_HEAD(, wm_pool_task) tasks;
    bool closing;
    int started;
    pthread_t threads[];
};

static void *serve(void *argument)
{
    wm_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing || !STAILQ_EMPTY(&pool->tasks)) {
        const wm_pool_task *task = STAILQ_FIRST(&pool->tasks);
        if (!task) {
            pthread_cond_wait(&pool->ready, &pool->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&pool->tasks, in_pool);
        pthread_mutex_unlock(&pool->lock);
        task->run(task->context);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

wm_status wm_pool_open(wm_pool **opened, const char *name, int threads, wm_error *err)
{
    wm_pool *pool = *opened = calloc(1, sizeof *pool + (size_t)threads * sizeof *pool->threads);
    if (!pool)
        return wm_fail_memory(err);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->ready, NULL);
    STAILQ_INIT(&pool->tasks);
    for (; pool->started < threads; pool->started++)
        WM_TRY(wm_thread_start(&pool->threads[pool->started], name, serve, pool, err));
    return WM_OK;
}

void wm_pool_close(wm_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->ready);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}

void wm_pool_add(wm_pool *pool, wm_pool_task *task)
{
    pthread_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(&pool->tasks, task, in_pool);
    pthread_cond_signal(&pool->ready);
    pthread_mutex_unlock(&pool->lock);
}
