/* Preloaded into warpmill-tests, this takes Criterion's place and runs the tests one after another in one process.
 * Criterion gives each test a process, and a driver can take over a second to open the GPU for each, one at a time.
 *
 *     LD_PRELOAD=libone_process.so warpmill-tests 'PATTERN'
 *
 * The pattern is matched with suite/test, as by Criterion's --filter. Only tests that leave nothing behind for a
 * `.fini` can run so. A test that fails ends its process, and a new one goes on with the next. */
#include <criterion/criterion.h>
#include <criterion/internal/ordered-set.h>

#include <fnmatch.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TESTS = 4096, TIMEOUT_S = 120 };

static const struct criterion_test *chosen[MOST_TESTS];
static size_t count;
static jmp_buf skipping;

/* What Criterion's macros call. */
void criterion_internal_test_setup(void)
{
}

void criterion_internal_test_main(void (*body)(void))
{
    body();
}

void criterion_internal_test_teardown(void)
{
}

void cri_asserts_passed_incr(void)
{
}

void criterion_send_assert(struct criterion_assert_stats *assertion)
{
    printf("%s:%u: %s\n", assertion->file, assertion->line, assertion->message);
    exit(EXIT_FAILURE);
}

void criterion_skip_test(const char *format, ...)
{
    longjmp(skipping, 1);
}

static void choose(const char *pattern)
{
    const struct criterion_test_set *all = criterion_initialize();
    FOREACH_SET(const struct criterion_suite_set *suite, all->suites)
    {
        if (!suite->tests)
            continue;
        FOREACH_SET(const struct criterion_test *test, suite->tests)
        {
            if (fnmatch(pattern, test->data->identifier_, FNM_EXTMATCH) == 0 && count < MOST_TESTS)
                chosen[count++] = test;
        }
    }
}

static const char *run(const struct criterion_test *test)
{
    if (setjmp(skipping))
        return "SKIP";
    alarm(TIMEOUT_S);
    test->test();
    return "PASS";
}

static void run_from(size_t *next)
{
    for (; *next < count; ++*next) {
        const time_t began = time(NULL);
        const char *outcome = run(chosen[*next]);
        printf("[%s] %s (%.0f s)\n", outcome, chosen[*next]->data->identifier_, difftime(time(NULL), began));
    }
    exit(EXIT_SUCCESS);
}

int main(int words, char **word)
{
    size_t failed = 0, *next = mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (words != 2 || next == MAP_FAILED)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    choose(word[1]);
    for (; *next < count; ++*next) {
        int status = -1;
        const pid_t worker = fork();
        if (worker == 0)
            run_from(next);
        waitpid(worker, &status, 0);
        if (status == 0)
            break;
        printf("[FAIL] %s (status %#x)\n", *next < count ? chosen[*next]->data->identifier_ : "at the exit", status);
        failed++;
    }
    printf("Tested: %zu | Failing: %zu\n", count, failed);
    return count == 0 || failed > 0;
}
