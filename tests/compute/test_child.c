/* Work in a child process: whatever it does, the parent gets an answer. */
#include "compute/cpu/child.h"
#include "tests/support/solve.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

TestSuite(child, .timeout = 120);

static wm_status obey(wm_span order, wm_buffer *output, wm_error *err)
{
    if (wm_span_is(order, "crash"))
        raise(SIGKILL);
    while (wm_span_is(order, "hang"))
        pause();
    if (wm_span_is(order, "grow") && mmap(NULL, 1 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        return wm_fail(err, WM_INVALID_INPUT, "order", "got no memory");
    wm_buffer_append(output, order.data, order.size);
    return WM_OK;
}

WM_CHILD_TASK(obedient, obey);

static bool at_once(void *context)
{
    return true;
}

static wm_status order(const char *words, double most_s, wm_poller *poller, wm_error *err)
{
    wm_buffer output = {0};
    const wm_child_job job = {&wm_child_obedient, wm_span_of(words), most_s, 100 << 20, poller, "order", "obeying"};
    const wm_status status = wm_child_run(&job, &output, err);
    cr_assert(status != WM_OK || (output.size == strlen(words) && memcmp(output.data, words, output.size) == 0));
    wm_buffer_free(&output);
    return status;
}

Test(child, a_crash_a_hang_and_a_cancel_each_end_in_a_refusal)
{
    wm_error err;
    cr_expect_eq(order("echo", 60, NULL, &err), WM_OK, "%s", err.detail);
    cr_expect_eq(order("crash", 60, NULL, &err), WM_EXCEEDS_LIMIT);
    cr_expect_eq(order("hang", 0.2, NULL, &err), WM_EXCEEDS_LIMIT);
    cr_expect_str_eq(err.detail, "order: obeying took more than 0.2 s");
    cr_expect_eq(order("hang", 1000, &(wm_poller){{at_once}}, &err), WM_CANCELLED);
    cr_expect_eq(order("grow", 60, NULL, &err), WM_INVALID_INPUT);
    cr_expect_str_eq(err.detail, "order: got no memory");
}
