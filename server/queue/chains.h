/* The queue as it is seen by the thread that checks jobs which have awaited their input. No function here needs a lock.
 */
#pragma once

#include "server/queue/queue.h"

/* Waits until a job may be due, or for a second. False once the queue is draining. */
bool wm_chains_wait(wm_queue *queue);

/* For a stored row that awaits its input; it may wait for the store. With an appraisal the job is to run. Without one
 * it fails with the `verdict`, or goes on waiting if that is WM_NOT_READY or WM_UNAVAILABLE. It returns WM_UNAVAILABLE
 * if the job must be checked again though no other has ended. */
wm_status wm_chains_resolve(wm_queue *queue, const wm_row *stored, const wm_appraisal *appraisal,
                            const wm_error *verdict, wm_error *err);
