/* Linked into the tests when they are cross-compiled. Criterion runs each test by executing its own program again,
 * which the host's kernel cannot do for another processor's. So these stand before the C library's functions, and put
 * the program under qemu. That needs no change to the host, as registering qemu with binfmt_misc would. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char QEMU[] = "/usr/bin/qemu-aarch64";

enum { MOST_WORDS = 64 };

int execve(const char *path, char *const argv[], char *const envp[])
{
    const char *words[MOST_WORDS] = {QEMU, path};
    for (int i = 1; argv[0] && argv[i]; i++) {
        if (i + 2 == MOST_WORDS)
            abort();
        words[i + 1] = argv[i];
    }
    return (int)syscall(SYS_execve, words[0], words, envp);
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}
