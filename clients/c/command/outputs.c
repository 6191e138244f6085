/* What each -o means, and saving it. */
#include "command.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const formats[] = {"npy", "csv", "json", "png"};
enum { AS_NPY = 1, AS_CSV = 2 }; /* a set of formats has a bit for each */

static const char JOB_FILE[] = "job.json";

typedef struct {
    char array[64]; /* empty unless the word names one */
    const char *path;
    bool is_folder;
    unsigned formats;
} target;

static unsigned format_bit(const char *name, size_t size)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (strlen(formats[i]) == size && strncasecmp(name, formats[i], size) == 0)
            return 1U << i;
    return 0;
}

/* Leaves `set` as it is unless --format was given. */
static warpmill_status read_formats(const invocation *call, unsigned *set)
{
    const char *list = call->values[FORMAT];
    for (*set = list ? 0 : *set; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        const unsigned bit = format_bit(list, strcspn(list, ","));
        if (!bit)
            return complain(call, WARPMILL_BAD_INPUT, "--format takes npy, csv, json and png, not %s", list);
        *set |= bit;
    }
    return WARPMILL_OK;
}

static bool is_array(const cJSON *outputs, const char *name)
{
    const cJSON *field = member(outputs, name);
    return schema_takes(field, "array") && strcmp(text_of(member(field, "items"), "type"), "string") != 0;
}

/* Does so only if the problem has such an array. */
static bool name_array(target *t, const char *name, size_t size, const cJSON *outputs)
{
    snprintf(t->array, sizeof t->array, "%.*s", (int)size, name);
    if (!is_array(outputs, t->array))
        *t->array = '\0';
    return *t->array;
}

/* Sweeps name their files k=2.npy and Re=100/, so text before an = is an array only if the problem has one so named. */
static warpmill_status read_target(const invocation *call, const char *word, const cJSON *outputs, target *t)
{
    struct stat about;
    const size_t size = strcspn(word, "=");
    *t = (target){.path = word};
    if (word[size] && name_array(t, word, size, outputs))
        t->path += size + 1;

    const bool exists = stat(t->path, &about) == 0, standard = strcmp(t->path, "-") == 0;
    const char *dot = strrchr(t->path, '.');
    t->is_folder = !standard && *t->path && (strchr(t->path, 0)[-1] == '/' || (exists && S_ISDIR(about.st_mode)));
    if (!t->is_folder && dot && (t->formats = format_bit(dot + 1, strlen(dot + 1)))) {
        const char *file = strrchr(t->path, '/') ? strrchr(t->path, '/') + 1 : t->path;
        if (!*t->array)
            name_array(t, file, (size_t)(dot - file), outputs);
        return WARPMILL_OK;
    }
    t->formats = t->is_folder ? AS_NPY : standard || (exists && !S_ISREG(about.st_mode)) ? AS_CSV : 0;
    TRY(read_formats(call, &t->formats));
    if (!*t->path || (!t->is_folder && __builtin_popcount(t->formats) != 1))
        return complain(call, WARPMILL_BAD_INPUT,
                        "-o %s: end it in .npy, .csv, .json or .png, or in / for a folder; or give one --format", word);
    return WARPMILL_OK;
}

static bool same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static void path_in_folder(char path[static PATH_MAX], const target *t, const char *name, const char *format)
{
    snprintf(path, PATH_MAX, "%s%s%s%s%s", t->path, strchr(t->path, 0)[-1] == '/' ? "" : "/", name, format ? "." : "",
             format ? format : "");
}

/* A folder's files get names that the user did not choose, and poisson's output `grid` is also its input. */
static warpmill_status check_inputs_are_spared(const invocation *call, const target *t, const cJSON *outputs)
{
    char path[PATH_MAX];
    for (const char **input = call->inputs; *input; input++) {
        const cJSON *array = NULL;
        path_in_folder(path, t, JOB_FILE, NULL);
        bool clash = same_file(path, *input);
        cJSON_ArrayForEach (array, outputs) {
            for (size_t i = 0; i < COUNT(formats); i++) {
                path_in_folder(path, t, array->string, formats[i]);
                clash |= (t->formats >> i & 1) && is_array(outputs, array->string) && same_file(path, *input);
            }
        }
        if (clash)
            return complain(call, WARPMILL_BAD_INPUT, "-o %s would replace the input %s; choose another folder",
                            t->path, *input);
    }
    return WARPMILL_OK;
}

/* Folders that are missing will be made, so the nearest that exists must take new files. */
static warpmill_status check_writable(const invocation *call, const target *t)
{
    struct stat about;
    char copy[PATH_MAX], *folder = copy;
    if (strcmp(t->path, "-") == 0 || (!t->is_folder && stat(t->path, &about) == 0 && !S_ISREG(about.st_mode)))
        return WARPMILL_OK;
    snprintf(copy, sizeof copy, "%s", t->path);
    folder = t->is_folder ? folder : dirname(folder);
    int missing = 0;
    while ((missing = stat(folder, &about)) && errno == ENOENT && strcmp(folder, ".") != 0)
        folder = dirname(folder);
    if (!missing && !S_ISDIR(about.st_mode))
        errno = ENOTDIR;
    else if (!missing && access(folder, W_OK | X_OK) == 0)
        return WARPMILL_OK;
    return complain(call, WARPMILL_SYSTEM, "cannot write %s: %s", t->path, strerror(errno));
}

bool outputs_take_stdout(const invocation *call)
{
    for (const char **word = call->outputs; *word; word++) {
        const char *path = strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
            return true;
    }
    return false;
}

warpmill_status check_outputs(const invocation *call, const cJSON *problem)
{
    const cJSON *outputs = schema_fields(problem, "output");
    if (call->values[FORMAT] && !call->outputs[0])
        return complain(call, WARPMILL_BAD_INPUT, "--format goes with -o FOLDER/ or -o -");
    for (const char **word = call->outputs; *word; word++) {
        target t;
        TRY(read_target(call, *word, outputs, &t));
        TRY(check_writable(call, &t));
        if (t.is_folder)
            TRY(check_inputs_are_spared(call, &t, outputs));
    }
    return WARPMILL_OK;
}

/* A failure shows when the file is opened. */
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

static warpmill_status save_array(const invocation *call, const warpmill_job *job, const char *name, const char *format,
                                  const char *path)
{
    make_parents(path);
    TRY(reported(call, warpmill_save_array(call->client, job, name, format, path)));
    return note_saved(call, name ? name : warpmill_job_main_array(job), path);
}

static warpmill_status save_folder(const invocation *call, const warpmill_job *job, const target *t)
{
    char path[PATH_MAX];
    const char *name = NULL;
    for (size_t index = 0; (name = warpmill_job_array(job, index)); index++) {
        for (size_t i = 0; i < COUNT(formats); i++) {
            path_in_folder(path, t, name, formats[i]);
            if ((t->formats >> i & 1) && !strchr(name, '/') && (!*t->array || strcmp(name, t->array) == 0))
                TRY(save_array(call, job, name, formats[i], path));
        }
    }
    path_in_folder(path, t, JOB_FILE, NULL);
    make_parents(path);
    TRY(reported(call, warpmill_save_job(call->client, job, path)));
    return note_saved(call, "the job", path);
}

static warpmill_status save_file(const invocation *call, const warpmill_job *job, const target *t)
{
    const char *format = formats[__builtin_ctz(t->formats)], *name = *t->array ? t->array : NULL;
    if (name || strcmp(format, "json") != 0)
        return save_array(call, job, name, format, t->path);
    make_parents(t->path);
    TRY(reported(call, warpmill_save_result(call->client, job, t->path)));
    return note_saved(call, "the result", t->path);
}

static warpmill_status save_each(const invocation *call, const warpmill_job *job, const cJSON *outputs)
{
    for (const char **word = call->outputs; *word; word++) {
        target t;
        TRY(read_target(call, *word, outputs, &t));
        TRY(t.is_folder ? save_folder(call, job, &t) : save_file(call, job, &t));
    }
    return WARPMILL_OK;
}

warpmill_status save_outputs(const invocation *call, const warpmill_job *job)
{
    cJSON *problem = NULL;
    if (!call->outputs[0])
        return WARPMILL_OK;
    TRY(fetch_problem(call, warpmill_job_problem(job), &problem, NULL));
    const warpmill_status status = save_each(call, job, schema_fields(problem, "output"));
    cJSON_Delete(problem);
    return status;
}
