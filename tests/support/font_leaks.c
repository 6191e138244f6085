/* Linked into the sanitized programs that draw pictures. Fontconfig refers to much of its memory by offsets, which the
 * leak checker cannot follow. This is apart from sanitizers.c because warpmill-mpi has suppressions of its own. */
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look for these names
const char *__lsan_default_options(void);
const char *__lsan_default_suppressions(void);

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so\n";
}
// NOLINTEND(bugprone-reserved-identifier)
