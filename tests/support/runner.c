/* Criterion's runner leaks a little of its own. Each test is a process apart, and is still checked. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>

static bool is_runner;

ReportHook(PRE_ALL)(struct criterion_test_set *tests)
{
    is_runner = true;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer looks for this name
int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return is_runner;
}
// NOLINTEND(bugprone-reserved-identifier)
