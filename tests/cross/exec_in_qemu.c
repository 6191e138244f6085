/* Linked into the tests when they are cross-compiled. Criterion runs each test by executing its own program again, and
 * compute/cpu/child.c starts its children likewise, which the host's kernel cannot do for another processor's program.
 * So these stand before the C library's functions, and put the program under qemu. That needs no change to the host, as
 * registering qemu with binfmt_misc would. */
#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char QEMU[] = "/usr/bin/qemu-aarch64";

enum { MOST_WORDS = 64, QEMU_WORDS = 3 };

typedef struct {
    const char *words[MOST_WORDS];
} command;

static command under_qemu(const char *path, char *const argv[])
{
    command made = {{QEMU, "-0", argv[0], path}};
    for (int i = 1; argv[i]; i++) {
        if (i + QEMU_WORDS + 1 == MOST_WORDS)
            abort();
        made.words[i + QEMU_WORDS] = argv[i];
    }
    return made;
}

int execve(const char *path, char *const argv[], char *const envp[])
{
    const command made = under_qemu(path, argv);
    return (int)syscall(SYS_execve, QEMU, made.words, envp);
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

/* To the new qemu, /proc/self/exe would mean itself. */
int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    char program[PATH_MAX];
    const command made = under_qemu(realpath(path, program) ? program : path, argv);
    __typeof__(posix_spawn) *spawn;
    *(void **)&spawn = dlsym(RTLD_NEXT, "posix_spawn");
    return spawn(pid, QEMU, file_actions, attrp, (char *const *)made.words, envp);
}
