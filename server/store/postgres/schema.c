/* The tables. What a release has stored must open in every later one: to change them, add a migration. */
#include "compute/core/common.h"
#include "server/store/postgres/database.h"

/* Another node may be migrating, which can read every stored job. */
static const double MIGRATION_S = 3600;

#define JOBS                                                                                                           \
    "CREATE TABLE jobs ("                                                                                              \
    "  id text COLLATE \"C\" PRIMARY KEY, owner bytea NOT NULL, problem text NOT NULL, input bytea NOT NULL,"          \
    "  priority bigint NOT NULL, wanted_device text NOT NULL, timeout_s float8 NOT NULL, created_us bigint NOT NULL,"  \
    "  io_bytes float8 NOT NULL, work_bytes float8 NOT NULL, cpu_s float8 NOT NULL, cpu_preferred boolean NOT NULL,"   \
    "  idempotency_key bytea, fingerprint bytea, demand text NOT NULL, gpu bigint NOT NULL, keep_us bigint NOT NULL,"  \
    "  status text NOT NULL, attempts bigint NOT NULL, device text NOT NULL, started_us bigint NOT NULL,"              \
    "  finished_us bigint NOT NULL, run_s float8 NOT NULL, progress float8 NOT NULL, live bytea,"                      \
    "  error_code text, error_field bytea, error_detail bytea,"                                                        \
    "  payload_bytes bigint NOT NULL, file bigint NOT NULL, record bytea,"                                             \
    "  lease bigint NOT NULL DEFAULT 0, holder text, lease_until timestamptz, stopping boolean NOT NULL DEFAULT false" \
    ") WITH (autovacuum_vacuum_scale_factor = 0.02);"                                                                  \
    "ALTER TABLE jobs ALTER record SET STORAGE EXTERNAL;"                                                              \
    "CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;"              \
    "CREATE INDEX jobs_by_owner ON jobs (owner, id) WHERE owner <> '';"                                                \
    "CREATE INDEX jobs_by_status ON jobs (status, id) WHERE status <> 'succeeded';"                                    \
    "CREATE INDEX jobs_by_expiry ON jobs ((finished_us + keep_us)) WHERE finished_us > 0;"                             \
    "CREATE INDEX tiny_queue ON jobs (priority DESC, id) WHERE status = 'queued' AND demand = 'little';"               \
    "CREATE INDEX cpu_queue ON jobs (priority DESC, id) WHERE status = 'queued' AND demand IN ('cpu', 'either');"      \
    "CREATE INDEX gpu_queue ON jobs (priority DESC, id) WHERE status = 'queued' AND demand IN ('gpu', 'either');"

/* A file has no expiry while a job names it. */
#define FILES                                                                                        \
    "CREATE TABLE files (key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, expires timestamptz);" \
    "CREATE INDEX files_by_expiry ON files (expires) WHERE expires IS NOT NULL;"                     \
    "CREATE TABLE chunks (file bigint, outline boolean, start bigint, bytes bytea NOT NULL,"         \
    "  PRIMARY KEY (file, outline, start));"                                                         \
    "ALTER TABLE chunks ALTER bytes SET STORAGE EXTERNAL;"

#define DEVICES                                                                                              \
    "CREATE TABLE devices (holder text, id text, node bytea NOT NULL, name bytea NOT NULL,"                  \
    "  ordinal bigint NOT NULL, streams bigint NOT NULL, busy bigint NOT NULL, total_bytes float8 NOT NULL," \
    "  used_bytes float8 NOT NULL, host_bytes float8 NOT NULL, lease_until timestamptz NOT NULL,"            \
    "  PRIMARY KEY (holder, id));"

/* The sums of `usage` are the jobs queued and the bytes taken. Each session adds to a row of its own, so none waits. */
#define USAGE                                                                                                        \
    "CREATE TABLE usage (session integer PRIMARY KEY, queued bigint NOT NULL, bytes bigint NOT NULL)"                \
    "  WITH (fillfactor = 10);"                                                                                      \
    "CREATE FUNCTION add_usage(bigint, bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN"                            \
    "  INSERT INTO warpmill.usage AS u VALUES (pg_backend_pid(), $1, $2)"                                            \
    "  ON CONFLICT (session) DO UPDATE SET queued = u.queued + $1, bytes = u.bytes + $2;"                            \
    "END $$;"                                                                                                        \
    "CREATE FUNCTION charge(job jobs) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$ SELECT 512 +"                      \
    "  CASE WHEN job.finished_us > 0 THEN job.payload_bytes ELSE greatest(job.payload_bytes, job.io_bytes::bigint) " \
    "END $$;"

/* What follows from a change to a job, whoever makes it. OLD is NULL for an insert, and NEW for a delete. */
#define CONSEQUENCES                                                                                         \
    "CREATE FUNCTION follow_job() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"                              \
    "  PERFORM warpmill.add_usage("                                                                          \
    "    (NEW.status IS NOT DISTINCT FROM 'queued')::int - (OLD.status IS NOT DISTINCT FROM 'queued')::int," \
    "    coalesce(warpmill.charge(NEW), 0) - coalesce(warpmill.charge(OLD), 0));"                            \
    "  IF coalesce(NEW.file, 0) <> coalesce(OLD.file, 0) THEN"                                               \
    "    UPDATE warpmill.files SET expires = CASE WHEN key = OLD.file THEN now() END"                        \
    "    WHERE key IN (OLD.file, NEW.file);"                                                                 \
    "  END IF;"                                                                                              \
    "  IF NEW.status = 'queued' THEN PERFORM pg_notify('warpmill_queued', NEW.demand);"                      \
    "  ELSIF NEW.finished_us > 0 THEN PERFORM pg_notify('warpmill_ended', NEW.id);"                          \
    "  ELSIF NEW.stopping THEN PERFORM pg_notify('warpmill_stop', NEW.id);"                                  \
    "  END IF;"                                                                                              \
    "  RETURN NULL;"                                                                                         \
    "END $$;"                                                                                                \
    "CREATE TRIGGER follow_job AFTER INSERT OR DELETE OR UPDATE OF status, stopping ON jobs"                 \
    "  FOR EACH ROW EXECUTE FUNCTION follow_job();"

/* The trigger has this in its own body, since calling add_usage would double its cost. */
#define ADD_USAGE(values)                                                                                     \
    "  INSERT INTO warpmill.usage AS u (session, owner, queued, bytes) VALUES (pg_backend_pid(), " values ")" \
    "  ON CONFLICT (owner, session) DO UPDATE SET queued = u.queued + excluded.queued, bytes = u.bytes + "    \
    "excluded.bytes;"

#define CHANGE_IN_USAGE                                                                                  \
    "coalesce(NEW.owner, OLD.owner),"                                                                    \
    "(NEW.status IS NOT DISTINCT FROM 'queued')::int - (OLD.status IS NOT DISTINCT FROM 'queued')::int," \
    "coalesce(warpmill.charge(NEW), 0) - coalesce(warpmill.charge(OLD), 0)"

#define ADD_ARGUMENTS ADD_USAGE("$1, $2, $3")
#define ADD_CHANGE ADD_USAGE(CHANGE_IN_USAGE)

/* Each owner has a queue, and rows of `usage`. `notices` is what nodes tell each other of owners. */
#define OWNERS                                                                                                 \
    "DROP INDEX tiny_queue, cpu_queue, gpu_queue;"                                                             \
    "CREATE INDEX tiny_queue ON jobs (owner, priority DESC, id) WHERE " WM_UNCLAIMED " AND demand = 'little';" \
    "CREATE INDEX cpu_queue ON jobs (owner, priority DESC, id)"                                                \
    "  WHERE " WM_UNCLAIMED " AND demand IN ('cpu', 'either');"                                                \
    "CREATE INDEX gpu_queue ON jobs (owner, priority DESC, id)"                                                \
    "  WHERE " WM_UNCLAIMED " AND demand IN ('gpu', 'either');"                                                \
    "ALTER TABLE usage ADD owner bytea NOT NULL DEFAULT '', DROP CONSTRAINT usage_pkey,"                       \
    "  ADD PRIMARY KEY (owner, session);"                                                                      \
    "DROP FUNCTION add_usage;"                                                                                 \
    "CREATE FUNCTION add_usage(bytea, bigint, bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN" ADD_ARGUMENTS \
    "END $$;"                                                                                                  \
    "CREATE TABLE notices (holder text PRIMARY KEY, serves boolean NOT NULL, allowed_owners bytea NOT NULL,"   \
    "  rates bytea NOT NULL, posted timestamptz NOT NULL, lease_until timestamptz NOT NULL);"

#define CONSEQUENCES_2                                                                                \
    "CREATE OR REPLACE FUNCTION charge(job jobs) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$"         \
    "  SELECT 512 + job.checkpoint_bytes + CASE WHEN job.finished_us > 0 THEN job.payload_bytes"      \
    "    + (position('\\x0a'::bytea IN job.input) > 0)::int * length(job.input)" /* a kept request */ \
    "  ELSE greatest(job.payload_bytes, job.stored_bytes::bigint) END $$;"                            \
    "CREATE OR REPLACE FUNCTION follow_job() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN" ADD_CHANGE \
    "  IF coalesce(NEW.file, 0) <> coalesce(OLD.file, 0)"                                             \
    "    OR coalesce(NEW.checkpoint_file, 0) <> coalesce(OLD.checkpoint_file, 0) THEN"                \
    "    UPDATE warpmill.files"                                                                       \
    "    SET expires = CASE WHEN key IN (NEW.file, NEW.checkpoint_file) THEN NULL ELSE now() END"     \
    "    WHERE key IN (OLD.file, NEW.file, OLD.checkpoint_file, NEW.checkpoint_file);"                \
    "  END IF;"                                                                                       \
    "  IF NEW.finished_us > 0 THEN PERFORM pg_notify('warpmill_ended', NEW.id);"                      \
    "  ELSIF NEW.stopping THEN PERFORM pg_notify('warpmill_stop', NEW.id);"                           \
    "  ELSIF NEW.lease = 0 THEN PERFORM pg_notify('warpmill_queued', NEW.demand);"                    \
    "  END IF;"                                                                                       \
    "  RETURN NULL;"                                                                                  \
    "END $$;"

/* A pin has an expiry until its job is stored. `due` is only ever added to by those who end jobs, so none of them waits
 * for another. */
#define SOURCES                                                                                                       \
    "ALTER TABLE jobs ADD label bytea, ADD keep_s float8 NOT NULL DEFAULT 0, ADD input_form bigint NOT NULL DEFAULT " \
    "0,"                                                                                                              \
    "  ADD was_pinned boolean NOT NULL DEFAULT false;"                                                                \
    "CREATE INDEX jobs_by_label ON jobs (label, id) WHERE label IS NOT NULL;"                                         \
    "CREATE TABLE data (owner bytea, id text COLLATE \"C\", expires_us bigint NOT NULL, file bigint NOT NULL,"        \
    "  bytes bigint NOT NULL, hash bigint NOT NULL, PRIMARY KEY (owner, id));"                                        \
    "CREATE INDEX data_by_expiry ON data (expires_us);"                                                               \
    "CREATE TABLE pins (job text COLLATE \"C\", source text COLLATE \"C\", owner bytea NOT NULL,"                     \
    "  keep_us bigint NOT NULL DEFAULT 0, expires timestamptz DEFAULT now() + interval '1 hour', PRIMARY KEY (job, "  \
    "source));"                                                                                                       \
    "CREATE INDEX pins_by_source ON pins (source);"                                                                   \
    "CREATE INDEX pins_by_expiry ON pins (expires) WHERE expires IS NOT NULL;"                                        \
    "CREATE TABLE due (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, job text NOT NULL,"                    \
    "  since timestamptz NOT NULL DEFAULT now());"

#define CONSEQUENCES_OF_DATA                                                                  \
    "CREATE FUNCTION follow_data() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"              \
    "  PERFORM warpmill.add_usage(coalesce(NEW.owner, OLD.owner), 0,"                         \
    "    coalesce(512 + NEW.bytes, 0) - coalesce(512 + OLD.bytes, 0));"                       \
    "  UPDATE warpmill.files SET expires = CASE WHEN key = NEW.file THEN NULL ELSE now() END" \
    "  WHERE key IN (OLD.file, NEW.file);"                                                    \
    "  RETURN NULL;"                                                                          \
    "END $$;"                                                                                 \
    "CREATE TRIGGER follow_data AFTER INSERT OR DELETE OR UPDATE OF file ON data"             \
    "  FOR EACH ROW EXECUTE FUNCTION follow_data();"

/* These run only for jobs that have hrefs, or that hrefs have named. Data that is locked is being renewed by another.
 */
#define CONSEQUENCES_FOR_CHAINS                                                                                     \
    "CREATE FUNCTION keep_pins() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"                                      \
    "  UPDATE warpmill.pins SET expires = NULL WHERE job = NEW.id;"                                                 \
    "  IF NEW.demand = 'input' THEN INSERT INTO warpmill.due (job) VALUES (NEW.id); END IF;"                        \
    "  RETURN NULL;"                                                                                                \
    "END $$;"                                                                                                       \
    "CREATE TRIGGER keep_pins AFTER INSERT ON jobs FOR EACH ROW WHEN (NEW.input_form > 0 AND NEW.finished_us = 0)"  \
    "  EXECUTE FUNCTION keep_pins();"                                                                               \
    "CREATE FUNCTION follow_end() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"                                     \
    "  WITH released AS (DELETE FROM warpmill.pins WHERE job = NEW.id RETURNING source, keep_us)"                   \
    "  UPDATE warpmill.data d SET expires_us = greatest(d.expires_us, NEW.finished_us + r.keep_us) FROM released r" \
    "  WHERE d.owner = NEW.owner AND d.id = r.source AND EXISTS (SELECT FROM warpmill.data"                         \
    "    WHERE owner = d.owner AND id = d.id AND expires_us > NEW.finished_us FOR UPDATE SKIP LOCKED);"             \
    "  INSERT INTO warpmill.due (job) SELECT job FROM warpmill.pins WHERE source = NEW.id;"                         \
    "  IF FOUND THEN PERFORM pg_notify('warpmill_queued', 'input'); END IF;"                                        \
    "  RETURN NULL;"                                                                                                \
    "END $$;"                                                                                                       \
    "CREATE TRIGGER follow_end AFTER UPDATE OF finished_us ON jobs FOR EACH ROW"                                    \
    "  WHEN (OLD.finished_us = 0 AND NEW.finished_us > 0 AND (NEW.input_form > 0 OR NEW.was_pinned))"               \
    "  EXECUTE FUNCTION follow_end();"

static const char FORMAT_2[] =
    /* How fast each GPU is. A worker that does not say is taken to have an H100. */
    "ALTER TABLE devices ADD multiprocessors bigint NOT NULL DEFAULT 132,"
    "  ADD float64_lanes float8 NOT NULL DEFAULT 64, ADD bytes_per_s float8 NOT NULL DEFAULT 3.35e12;"
    "ALTER TABLE jobs ADD payload_hash bigint NOT NULL DEFAULT 0, ADD runs_alone boolean NOT NULL DEFAULT false,"
    "  ADD retry_us bigint NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs RENAME io_bytes TO stored_bytes;"
    "ALTER TABLE jobs RENAME work_bytes TO device_bytes;"
    "ALTER TABLE jobs ADD host_bytes float8 NOT NULL DEFAULT 0;"
    "UPDATE jobs SET host_bytes = stored_bytes;"
    "ALTER TABLE jobs ADD checkpoint_file bigint NOT NULL DEFAULT 0, ADD checkpoint_bytes bigint NOT NULL DEFAULT 0,"
    "  ADD checkpoint_hash bigint NOT NULL DEFAULT 0, ADD checkpoint_progress float8 NOT NULL DEFAULT 0,"
    "  ADD checkpoint_run_s float8 NOT NULL DEFAULT 0, ADD checkpoint_attempts bigint NOT NULL DEFAULT 0;" OWNERS
        CONSEQUENCES_2 SOURCES CONSEQUENCES_OF_DATA CONSEQUENCES_FOR_CHAINS
    /* A node of format 1 that is still running names keep_us whenever it reads or writes a job. So from here on it is
     * unready, and can neither misread a file nor store one without hashes. */
    "DROP INDEX jobs_by_expiry;"
    "ALTER TABLE jobs ALTER keep_us TYPE bigint USING CASE WHEN finished_us > 0 THEN finished_us + keep_us ELSE 0 END;"
    "ALTER TABLE jobs RENAME keep_us TO expires_us;"
    "CREATE INDEX jobs_by_expiry ON jobs (expires_us) WHERE expires_us > 0;"
    "UPDATE jobs SET error_code = 'internal' WHERE error_code = 'unavailable';"
    /* Such a node could not store the end of what it is running, which is no fault of the job's. */
    "UPDATE jobs SET status = 'queued', attempts = attempts - 1, lease = 0, device = '', started_us = 0, progress = 0,"
    "  live = NULL WHERE status = 'running' AND NOT stopping AND lease_until > now();";

/* Entry i takes the format from version i to i + 1. */
static const struct {
    const char *sql;
    wm_status (*finish)(wm_session *session, wm_error *err); /* may be NULL */
} migrations[] = {{JOBS FILES DEVICES USAGE CONSEQUENCES}, {FORMAT_2, wm_postgres_finish_format_2}};

/* The lock's key is "warpmill" in ASCII. A schema that is there already needs no right to create one. */
static const char BEGIN[] =
    "BEGIN; SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(x'776172706d696c6c'::bigint);"
    "DO $$ BEGIN"
    "  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'warpmill') THEN CREATE SCHEMA warpmill; END IF;"
    "  IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'warpmill' AND tablename = 'format') THEN"
    "    CREATE TABLE warpmill.format AS SELECT 0::bigint AS version;"
    "  END IF;"
    "END $$";

static wm_status migrate(wm_session *session, wm_error *err)
{
    PGresult *result = NULL;
    WM_TRY(wm_session_script(session, BEGIN, err));
    WM_TRY(wm_session_run(session, &(wm_statement){"SELECT max(version) FROM warpmill.format"}, &result, err));
    size_t version = (size_t)wm_take_integer(&(wm_cursor){result});
    PQclear(result);
    if (version > WM_COUNT(migrations))
        return wm_fail(err, WM_UNAVAILABLE, "--store",
                       "the database holds format %zu, from a newer warpmill; this one reads up to %zu", version,
                       WM_COUNT(migrations));
    for (; version < WM_COUNT(migrations); version++) {
        WM_TRY(wm_session_script(session, migrations[version].sql, err));
        if (migrations[version].finish)
            WM_TRY(migrations[version].finish(session, err));
        WM_TRY(wm_session_script(session, "UPDATE format SET version = version + 1", err));
    }
    return wm_session_script(session, "COMMIT", err);
}

/* It is all one transaction, under a lock, so nodes may start together and any of them may die. */
wm_status wm_postgres_migrate(wm_session *session, wm_error *err)
{
    session->extra_patience_s = MIGRATION_S;
    const wm_status status = migrate(session, err);
    session->extra_patience_s = 0;
    return status;
}
