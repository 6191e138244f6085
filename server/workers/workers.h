/* The workers: a thread for each of the queue's slots. */
#pragma once

#include "server/queue/queue.h"

typedef struct wm_workers wm_workers;

/* Close them even if this fails. */
wm_status wm_workers_open(wm_workers **opened, const wm_settings *settings, wm_queue *queue, wm_store *store,
                          wm_error *err);

/* Drain the queue first. Accepts NULL. */
void wm_workers_close(wm_workers *workers);
