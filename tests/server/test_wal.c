/* The write-ahead log of a data folder. */
#include "tests/server/rows.h"

#include <sys/stat.h>

TestSuite(wal, .fini = close_store, .timeout = 120);

Test(wal, unceasing_commits_keep_the_log_short_and_lose_nothing)
{
    enum { ROWS = 800, CELLS = 12500, LONGEST_LOG_BYTES = 16 << 20 }; /* the payloads take three times that */
    static wm_row rows[ROWS];
    open_store(1000);
    for (int i = 0; i < ROWS; i++) {
        rows[i] = ended_as(new_row(), WM_JOB_SUCCEEDED);
        const char *contents = give_payload(&rows[i], CELLS, i);
        cr_assert_not_null(contents);
        MUST(wm_store_commit(store, &(wm_change){rows[i], contents, true}, 1, false, &store_error));
        struct stat log;
        cr_assert(stat(server_file("data/jobs.sqlite-wal"), &log) == 0 && log.st_size <= LONGEST_LOG_BYTES);
    }
    open_store(1000);
    for (int i = 0; i < ROWS; i++)
        assert_payload(&rows[i], CELLS, i);
}
