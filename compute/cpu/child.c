/* The child's input and output are files in memory, so neither side ever waits for the other to read. */
#include "compute/cpu/child.h"

#include "compute/core/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's descriptors. The last is a pipe that it never writes, whose closing tells the parent that it has ended.
 */
enum { INPUT = 3, OUTPUT, ALIVE, DESCRIPTORS = 3 };

enum { POLL_MS = 20 };

/* The kernel leaves a process at least this much room for its stack to grow into. */
enum { STACK_BYTES = 120 << 20 };

static bool write_all(int file, const void *bytes, size_t size)
{
    for (ssize_t written = 0; size > 0; size -= (size_t)written, bytes = (const char *)bytes + written)
        if ((written = write(file, bytes, size)) <= 0)
            return false;
    return true;
}

static bool read_all(int file, wm_buffer *bytes)
{
    const off_t size = lseek(file, 0, SEEK_END);
    char *room = size < 0 ? NULL : wm_buffer_reserve(bytes, (size_t)size);
    for (ssize_t got = 0; room && bytes->size < (size_t)size; bytes->size += (size_t)got)
        if ((got = pread(file, room + bytes->size, (size_t)size - bytes->size, (off_t)bytes->size)) <= 0)
            return false;
    return room != NULL;
}

static bool limit_memory(size_t more_bytes)
{
    char pages[64] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0 || read(file, pages, sizeof pages - 1) <= 0)
        return false;
    const rlim_t most = strtoull(pages, NULL, 10) * (size_t)getpagesize() + more_bytes;
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 &&
           (limit.rlim_cur <= most || setrlimit(RLIMIT_AS, &(struct rlimit){most, most}) == 0);
}

/* The output is the task's bytes, and then its error. */
void wm_child_serve(const wm_child_task *task, int count, char **words)
{
    if (count != 3 || strcmp(words[1], task->name) != 0)
        return;
    wm_buffer input = {0}, output = {0};
    wm_error err = {WM_OK};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_BYTES && STACK_BYTES <= stack.rlim_max)
        setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_BYTES, stack.rlim_max});
    if (!read_all(INPUT, &input) || !limit_memory(strtoull(words[2], NULL, 10)))
        _exit(EXIT_FAILURE);
    err.status = task->run((wm_span){input.data, input.size}, &output, &err);
    _exit(output.failed || !write_all(OUTPUT, output.data, output.size) || !write_all(OUTPUT, &err, sizeof err));
}

/* Returns 0 or an error number. The child gets no other descriptor, and what its libraries print goes nowhere. */
static int spawn(const wm_child_job *job, const int *files, pid_t *child)
{
    char most_bytes[32];
    snprintf(most_bytes, sizeof most_bytes, "%zu", job->most_bytes);
    char *words[] = {program_invocation_name, (char *)job->task->name, most_bytes, NULL};
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < DESCRIPTORS && !fault; i++)
        fault = posix_spawn_file_actions_adddup2(&actions, files[i], INPUT + i);
    for (int file = 0; file < INPUT && !fault; file++)
        fault = posix_spawn_file_actions_addopen(&actions, file, "/dev/null", O_RDWR, 0);
    fault = fault ? fault : posix_spawn_file_actions_addclosefrom_np(&actions, INPUT + DESCRIPTORS);
    fault = fault ? fault : posix_spawn(child, "/proc/self/exe", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

/* Above those that the child's will have, so that moving one into place cannot overwrite another. */
static int moved_up(int file)
{
    const int moved = file < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, INPUT + DESCRIPTORS);
    if (file >= 0)
        close(file);
    return moved;
}

static wm_status await(const wm_child_job *job, pid_t child, int alive, wm_error *err)
{
    const double deadline_s = wm_clock_s() + job->most_s;
    bool has_ended = false;
    while (!has_ended && wm_clock_s() < deadline_s && !wm_poll(job->poller, WM_POLL_INTERVAL))
        has_ended = poll(&(struct pollfd){alive, POLLIN}, 1, POLL_MS) > 0;
    if (!has_ended)
        kill(child, SIGKILL);
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    WM_TRY(wm_poll_status(job->poller, 0, err));
    if (!has_ended)
        return wm_fail(err, WM_EXCEEDS_LIMIT, job->field, "%s took more than %g s", job->doing, job->most_s);
    if (ending != 0)
        return wm_fail(err, WM_EXCEEDS_LIMIT, job->field,
                       "%s did not finish within %zu MB of memory; it is too large or too deeply nested", job->doing,
                       job->most_bytes >> 20);
    return WM_OK;
}

static wm_status take_output(int file, wm_buffer *output, wm_error *err)
{
    if (!read_all(file, output) || output->size < sizeof *err)
        return wm_fail_memory(err);
    output->size -= sizeof *err;
    memcpy(err, output->data + output->size, sizeof *err);
    return err->status;
}

wm_status wm_child_run(const wm_child_job *job, wm_buffer *output, wm_error *err)
{
    int ends[2] = {-1, -1};
    const bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;
    const int files[DESCRIPTORS] = {moved_up(memfd_create("input", MFD_CLOEXEC)),
                                    moved_up(memfd_create("output", MFD_CLOEXEC)), moved_up(ends[1])};
    const bool is_ready = has_pipe && files[0] >= 0 && files[1] >= 0 && files[2] >= 0 &&
                          write_all(files[0], job->input.data, job->input.size);
    pid_t child = 0;
    const int fault = is_ready ? spawn(job, files, &child) : errno;
    close(files[2]);
    wm_status status = is_ready && !fault ? await(job, child, ends[0], err)
                                          : wm_fail(err, WM_UNAVAILABLE, NULL, "no process could be started for %s: %s",
                                                    job->doing, strerror(fault));
    if (status == WM_OK)
        status = take_output(files[1], output, err);
    close(files[0]);
    close(files[1]);
    close(ends[0]);
    return status;
}
