/* Looking again for a GPU that was missing at the start, as when the server boots before the driver is ready.
 *
 * The CUDA runtime keeps its first answer for as long as the process lives. So a child process does the looking, and
 * when it finds a GPU the server starts afresh, as it does after a device fault. */
#include "compute/core/clock.h"
#include "server/log.h"
#include "server/queue/state.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const double FIRST_PAUSE_S = 1, LONGEST_PAUSE_S = 30, POLL_S = 0.1;

/* False if the server is closing. */
static bool pause_for(wm_queue *queue, double pause_s)
{
    for (const double until_s = wm_clock_s() + pause_s; !queue->closing && wm_clock_s() < until_s;)
        wm_wait_until(&queue->to_monitor, &queue->lock, until_s);
    return !queue->closing;
}

/* Runs `warpmilld --gpus`. Returns its process, or 0. */
static pid_t start_child(void)
{
    pid_t child = 0;
    posix_spawn_file_actions_t quiet;
    if (posix_spawn_file_actions_init(&quiet) != 0)
        return 0;
    const bool started =
        posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO) == 0 &&
        posix_spawn(&child, "/proc/self/exe", &quiet, NULL, (char *[]){"warpmilld", "--gpus", NULL}, environ) == 0;
    posix_spawn_file_actions_destroy(&quiet);
    return started ? child : 0;
}

/* A broken driver can hang the child, so the wait for it must not keep the server from closing. */
static bool child_finds_gpu(wm_queue *queue)
{
    pthread_mutex_unlock(&queue->lock);
    const pid_t child = start_child();
    pthread_mutex_lock(&queue->lock);
    int status = -1;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        if (!pause_for(queue, POLL_S)) {
            kill(child, SIGKILL);
            return false;
        }
    }
    return status == 0;
}

static bool is_gpu_awaited(const wm_queue *queue)
{
    const wm_job *job = wm_lanes_next(queue, WM_LANE_PARKED, NULL);
    while (job && job->row.info.error.status != WM_NO_DEVICE)
        job = wm_lanes_next(queue, WM_LANE_PARKED, job);
    return job || queue->no_gpu.status == WM_UNAVAILABLE;
}

void *wm_gpu_search_main(void *argument)
{
    wm_queue *queue = argument;
    bool found = false;
    double pause_s = FIRST_PAUSE_S;
    pthread_mutex_lock(&queue->lock);
    while (!found && is_gpu_awaited(queue) && pause_for(queue, pause_s)) {
        found = child_finds_gpu(queue);
        pause_s = fmin(1.5 * pause_s, LONGEST_PAUSE_S);
    }
    if (found && !queue->draining) {
        wm_log("a GPU is ready; the server will start afresh to use it");
        queue->ask_for_restart();
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}
