/* Linked into every sanitized program. By default a finding is printed, and the test still passes. */
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look for these names
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
    return "abort_on_error=1:allocator_may_return_null=1:detect_stack_use_after_return=0";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:halt_on_error=1:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier)
