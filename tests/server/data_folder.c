#include "tests/server/data_folder.h"

#include <glob.h>
#include <sqlite3.h>

size_t count_payload_files(void)
{
    glob_t found = {0};
    glob(server_file("data/payloads/*"), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

void change_database(const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_open(server_file("data/jobs.sqlite"), &db);
    sqlite3_busy_timeout(db, 60000);
    cr_assert_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}
