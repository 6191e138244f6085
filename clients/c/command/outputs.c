#include "outputs.h"

#include "fetch.h"
#include "report.h"
#include "schema.h"
#include "targets.h"
#include "terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Errors are ignored here, and reported when the file is opened. */
static void make_parents(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0777);
    }
}

static warpmill_status note_saved(const invocation *call, const char *what, const char *path)
{
    if (!call->values[QUIET] && strcmp(path, "-") != 0) {
        print_safely(stderr, "Saved %s as %s", what, path);
        fputc('\n', stderr);
    }
    return WARPMILL_OK;
}

/* A job to save, with the `arrays` and `tables` of its document. */
typedef struct {
    const invocation *call;
    const warpmill_job *job;
    const cJSON *arrays, *tables;
} saver;

static warpmill_status save_output(const saver *s, const char *name, const char *format, const char *path)
{
    make_parents(path);
    const bool is_table = name && member(s->tables, name);
    TRY(report_if_failed(
        s->call, (is_table ? warpmill_save_table : warpmill_save_array)(s->call->client, s->job, name, format, path)));
    return note_saved(s->call, name, path);
}

/* One that is safe as the start of a file's name: a word, or two with a dot between. */
static bool is_output_name(const char *name)
{
    char group[96];
    const char *dot = strchr(name, '.');
    snprintf(group, sizeof group, "%.*s", (int)strcspn(name, "."), name);
    return dot ? is_word(group) && is_word(dot + 1) : is_word(name);
}

/* The array or table that the target names, which for a group is its first member; or NULL. */
static const char *find_named(const saver *s, const target *t)
{
    const cJSON *array = NULL;
    cJSON_ArrayForEach (array, s->arrays)
        if (array->string && target_names(t, array->string))
            return array->string;
    return member(s->tables, t->output) ? t->output : NULL;
}

static warpmill_status save_in_folder(const saver *s, const target *t, const char *name, unsigned possible)
{
    char path[PATH_MAX];
    const unsigned formats = is_output_name(name) ? formats_in_folder(t, name, possible) : 0;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        path_in_folder(path, t, name, format_names[i]);
        if (formats >> i & 1)
            TRY(save_output(s, name, format_names[i], path));
    }
    return WARPMILL_OK;
}

static warpmill_status save_folder(const saver *s, const target *t)
{
    char path[PATH_MAX];
    const char *name = NULL;
    if (*t->output && !find_named(s, t))
        return report_error(s->call, WARPMILL_BAD_INPUT, "the result has no array or table %s", t->output);
    for (size_t index = 0; (name = warpmill_job_array(s->job, index)); index++) {
        const bool is_grid = cJSON_IsTrue(member(member(s->arrays, name), "vti"));
        TRY(save_in_folder(s, t, name, ARRAY_FORMATS | (is_grid ? AS_VTI : 0)));
    }
    for (size_t index = 0; (name = warpmill_job_table(s->job, index)); index++) {
        const cJSON *about = member(s->tables, name), *columns = member(about, "columns");
        const bool has_picture = cJSON_IsTrue(member(about, "picture"));
        const bool has_places = has_text(columns, "lat") && has_text(columns, "lon");
        TRY(save_in_folder(s, t, name, TABLE_FORMATS | (has_places ? AS_GEOJSON : 0) | (has_picture ? AS_PNG : 0)));
    }
    path_in_folder(path, t, JOB_FILE, NULL);
    make_parents(path);
    TRY(report_if_failed(s->call, warpmill_save_job(s->call->client, s->job, path)));
    return note_saved(s->call, "the job", path);
}

static warpmill_status save_file(const saver *s, const target *t)
{
    const char *named = find_named(s, t), *format = format_names[__builtin_ctz(t->formats)];
    if (*t->output) /* if the result lacks it, the server lists what there is */
        return save_output(s, named ? named : t->output, format, t->path);
    if (t->formats != AS_JSON)
        return save_output(s, warpmill_job_main_output(s->job), format, t->path);
    make_parents(t->path);
    TRY(report_if_failed(s->call, warpmill_save_result(s->call->client, s->job, t->path)));
    return note_saved(s->call, "the result", t->path);
}

static warpmill_status save_each(const saver *s, const cJSON *problem)
{
    for (const char **word = s->call->outputs; *word; word++) {
        target t;
        TRY(read_target(s->call, *word, problem, &t));
        TRY(t.is_folder ? save_folder(s, &t) : save_file(s, &t));
    }
    return WARPMILL_OK;
}

warpmill_status save_outputs(const invocation *call, const warpmill_job *job)
{
    cJSON *problem = NULL;
    if (!call->outputs[0])
        return WARPMILL_OK;
    TRY(fetch_problem(call, warpmill_job_problem(job), &problem, NULL));
    cJSON *document = cJSON_Parse(warpmill_job_json(job));
    const saver s = {call, job, member(document, "arrays"), member(document, "tables")};
    const warpmill_status status =
        document ? save_each(&s, problem) : report_error(call, WARPMILL_SYSTEM, "out of memory");
    cJSON_Delete(document);
    cJSON_Delete(problem);
    return status;
}
