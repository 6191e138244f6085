#include "tests/cluster/database.h"

#include "tests/server/rows.h"

#include <libpq-fe.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static postgres own;
static const char *name;

postgres *own_postgres(void)
{
    postgres_make(&own);
    name = "postgres";
    return &own;
}

void cluster_finish(void)
{
    if (own.pid > 0)
        postgres_signal_all(&own, SIGCONT);
    server_finish();
    postgres_remove(&own);
}

static const char *url_of(const char *credentials, const char *database)
{
    const char *folder = *own.folder ? own.folder : getenv(POSTGRES_VARIABLE);
    return text("postgresql://%s@:5432/%s?host=%s", credentials, database, folder);
}

static const char *run(const char *url, const char *statements)
{
    PGconn *connection = PQconnectdb(url);
    PGresult *result = PQexec(connection, statements);
    cr_assert(PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK, "%s: %s",
              statements, PQerrorMessage(connection));
    const char *value = text("%s", PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    PQfinish(connection);
    return value;
}

const char *database_url(const char *credentials)
{
    if (!name) {
        name = text("test_%s", strrchr(server_file(""), '-') + 1);
        *strchr(name, '/') = '\0';
        run(url_of("test", "postgres"), text("CREATE DATABASE \"%s\"", name));
    }
    return url_of(credentials, name);
}

const char *store_url(void)
{
    return database_url("test");
}

const char *sql(const char *statements)
{
    return run(store_url(), statements);
}

size_t count_stored_files(void)
{
    return strtoul(sql("SELECT count(*) FROM warpmill.files"), NULL, 10);
}

void damage_stored(wm_span bytes)
{
    const char *hex = "";
    for (size_t i = 0; i < bytes.size; i++)
        hex = text("%s%02x", hex, (unsigned char)bytes.data[i]);
    static const char *const places[][2] = {{"jobs", "record"}, {"chunks", "bytes"}};
    for (size_t i = 0; i < WM_COUNT(places); i++) {
        const char *column = places[i][1], *at = text("position('\\x%s' IN %s) - 1", hex, column);
        sql(text("UPDATE warpmill.%s SET %s = set_byte(%s, %s, %d) WHERE %s >= 0", places[i][0], column, column, at,
                 (unsigned char)*bytes.data ^ 1, at));
    }
}

void start_node(int node, const char *role, words more)
{
    const char *settings[16] = {text("--role=%s", role), "--device=cpu", "--threads=1"};
    for (size_t count = 3; more && *more; more++)
        settings[count++] = *more;
    server_select(node);
    server_start(settings);
}
