#include "tests/server/data_folder.h"

#include <fcntl.h>
#include <glob.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/mman.h>

size_t count_stored_files(void)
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

static int damage_file(const char *path, wm_span bytes)
{
    const int file = open(path, O_RDWR | O_CLOEXEC);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    cr_assert_neq(data, MAP_FAILED, "%s", path);
    int count = 0;
    for (char *at = data; (at = memmem(at, (size_t)(data + size - at), bytes.data, bytes.size)); count++)
        *at ^= 1;
    munmap(data, size);
    close(file);
    return count;
}

void damage_stored(wm_span bytes)
{
    glob_t found = {0};
    glob(server_file("data/payloads/*"), 0, NULL, &found);
    int count = damage_file(server_file("data/jobs.sqlite"), bytes);
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += damage_file(found.gl_pathv[i], bytes);
    globfree(&found);
    cr_assert_gt(count, 0);
}
