/* warpmilld: opens the store, the queue, the workers and the HTTP server, waits for a signal, and closes them in turn.
 */
#include "api/openapi.h"
#include "compute/core/blocks.h"
#include "compute/core/clock.h"
#include "server/http/http.h"
#include "server/log.h"
#include "server/queue/queue.h"
#include "server/settings.h"
#include "server/sizes.h"
#include "server/workers/workers.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RESTART_SIGNAL = SIGUSR1, EXIT_USAGE = 2 };

static void ask_for_restart(void)
{
    kill(getpid(), RESTART_SIGNAL);
}

static wm_status open_store(const wm_settings *settings, wm_store **store, wm_error *err)
{
    if (settings->store)
        return wm_store_connect(store, settings->store, settings->keep_s, settings->store_timeout_s, err);
    return wm_store_open(store, settings->data_dir, settings->keep_s, err);
}

/* Returns the signal that tells the server to stop. */
static int await_stop(const sigset_t *signals, wm_credentials *credentials, wm_queue *queue)
{
    for (;;) {
        const int signal_number = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 1});
        if (signal_number == SIGHUP)
            wm_credentials_reload(credentials, queue);
        else if (signal_number > 0)
            return signal_number;
        wm_blocks_expire(wm_clock_s());
    }
}

/* Returns once a signal has come and all is closed. */
static wm_status serve(const wm_settings *settings, int *signal_number, wm_error *err)
{
    /* Blocked before any thread starts, so that only sigtimedwait sees them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, RESTART_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    umask(S_IRWXG | S_IRWXO);
    WM_TRY(wm_log_open(err));

    /* The port comes first: a server that cannot have it must not start, and so count attempts of, old jobs. */
    wm_listener listener;
    wm_store *store = NULL;
    wm_credentials *credentials = NULL;
    wm_queue *queue = NULL;
    wm_workers *workers = NULL;
    wm_http *http = NULL;
    wm_status status = wm_http_listen(settings, &listener, err);
    if (status == WM_OK)
        status = open_store(settings, &store, err);
    if (status == WM_OK)
        status = wm_credentials_open(&credentials, settings, listener.exposed, err);
    if (status == WM_OK)
        status = wm_queue_open(&queue, settings, store, listener.address, ask_for_restart, err);
    if (status == WM_OK) /* before the workers start, so that no job of an owner without a token begins */
        status = wm_credentials_allow_owners(credentials, queue, err);
    if (status == WM_OK)
        status = wm_workers_open(&workers, settings, queue, store, err);
    if (status == WM_OK)
        status = wm_http_open(&http, &listener, credentials, settings, queue, store, err);
    if (status == WM_OK) {
        wm_http_announce(&listener);
        *signal_number = await_stop(&signals, credentials, queue);
        wm_log("stopping; unfinished jobs stay queued");
    }
    wm_queue_drain(queue);
    wm_workers_close(workers);
    wm_http_close(http);
    wm_queue_close(queue);
    wm_credentials_close(credentials);
    wm_store_close(store);
    wm_log_close();
    if (*signal_number == RESTART_SIGNAL)
        wm_http_keep_socket_for_restart(&listener);
    return status;
}

static int print_openapi(void)
{
    wm_buffer text = {0};
    wm_document_openapi(&text, NULL);
    const bool written = !text.failed && fwrite(text.data, 1, text.size, stdout) == text.size;
    wm_buffer_free(&text);
    return !written;
}

static int print_gpus(void)
{
    wm_error why;
    const int count = wm_gpu_count(&why);
    int usable = 0;
    if (count == 0)
        fprintf(stderr, "warpmilld: there is no GPU to use: %s\n", why.detail);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        wm_gpu gpu;
        if (wm_gpu_open(&gpu, ordinal, &why) != WM_OK) {
            fprintf(stderr, "warpmilld: cuda:%d cannot be used: %s\n", ordinal, why.detail);
            continue;
        }
        printf("cuda:%d %s: %s for jobs, at %.0f GB/s; %d multiprocessors of %g float64 lanes\n", ordinal, gpu.name,
               wm_size_of((double)gpu.usable_bytes).text, gpu.speed.bytes_per_s / 1e9, gpu.speed.multiprocessors,
               gpu.speed.float64_lanes);
        usable++;
    }
    return usable == 0;
}

static int run(char **argv, wm_arena *arena)
{
    wm_settings settings;
    wm_error err;
    if (wm_settings_read(&settings, argv, arena, &err) != WM_OK) {
        fprintf(stderr, "warpmilld: %s\n", err.detail);
        return EXIT_USAGE;
    }
    if (settings.help)
        wm_settings_print_help(stdout);
    else if (settings.version)
        puts("warpmilld " WM_VERSION);
    if (settings.help || settings.version)
        return 0;
    if (settings.openapi)
        return print_openapi();
    if (settings.gpus)
        return print_gpus();

    int signal_number = 0;
    if (serve(&settings, &signal_number, &err) != WM_OK) {
        fprintf(stderr, "warpmilld: %s\n", err.detail);
        return 1;
    }
    if (signal_number == RESTART_SIGNAL) {
        wm_log("starting afresh");
        execvp(argv[0], argv);
        fprintf(stderr, "warpmilld: cannot start %s afresh: %s\n", argv[0], strerror(errno));
        return 1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    wm_arena arena = {0};
    const int status = run(argv, &arena);
    wm_arena_free(&arena);
    return status;
}
