#include "targets.h"

#include "report.h"
#include "schema.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const format_names[FORMAT_COUNT] = {"npy", "csv", "json", "png", "vti", "geojson"};

static unsigned format_bit(const char *name, size_t size)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (strlen(format_names[i]) == size && strncasecmp(name, format_names[i], size) == 0)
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
            return report_error(call, WARPMILL_BAD_INPUT, "--format takes npy, csv, json, png, vti and geojson, not %s",
                                list);
        *set |= bit;
    }
    return WARPMILL_OK;
}

/* Whether the schema allows lists of lists. */
static bool may_be_grid(const cJSON *output)
{
    const cJSON *choice = NULL;
    cJSON_ArrayForEach (choice, member(output, "anyOf"))
        if (schema_takes(member(choice, "items"), "array"))
            return true;
    return schema_takes(member(output, "items"), "array");
}

/* None for an output that is no array or table. A table has lat and lon, and so GeoJSON, only for some inputs. */
static unsigned possible_formats(const cJSON *output)
{
    const cJSON *columns = member(output, "properties");
    if (columns)
        return TABLE_FORMATS | (member(columns, "lat") && member(columns, "lon") ? AS_GEOJSON : 0) |
               (cJSON_IsTrue(member(output, "x-picture")) ? AS_PNG : 0);
    if (!schema_takes(output, "array") || schema_takes(member(output, "items"), "string"))
        return 0;
    return ARRAY_FORMATS | (may_be_grid(output) ? AS_VTI : 0);
}

/* Makes the first `size` bytes of `name` the target's output, if that can have one of the formats. */
static void choose_output(const cJSON *problem, const char *name, size_t size, unsigned formats, target *t)
{
    snprintf(t->output, sizeof t->output, "%.*s", (int)size, name);
    if (size >= sizeof t->output || !(possible_formats(schema_field(problem, "output", t->output)) & formats))
        *t->output = '\0';
}

static void choose_table_of_places(const cJSON *problem, target *t)
{
    const cJSON *output = NULL;
    cJSON_ArrayForEach (output, schema_fields(problem, "output"))
        if (!*t->output)
            choose_output(problem, output->string, strlen(output->string), AS_GEOJSON, t);
}

static warpmill_status refuse_name(const invocation *call, const char *word, size_t size, const cJSON *problem)
{
    char names[400] = "";
    const cJSON *output = NULL;
    cJSON_ArrayForEach (output, schema_fields(problem, "output"))
        if (possible_formats(output) && !member(output, "x-group"))
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *names ? ", " : "", output->string);
    cJSON_ArrayForEach (output, member(member(problem, "output"), "patternProperties"))
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s.NAME", *names ? ", " : "",
                 text_of(output, "x-group"));
    return report_error(
        call, WARPMILL_BAD_INPUT,
        "-o %s: the result has no array or table %.*s; it can have %s. For a path with = in it, write ./%s", word,
        (int)size, word, names, word);
}

static warpmill_status check_formats(const invocation *call, const char *word, const cJSON *problem, const target *t)
{
    if (!*t->output && !t->is_folder && t->formats == AS_GEOJSON)
        return report_error(call, WARPMILL_BAD_INPUT,
                            "-o %s: GeoJSON is for a table of places, and the result has none", word);
    const char *name = *t->output     ? t->output
                       : t->is_folder ? NULL
                                      : schema_main_name(schema_fields(problem, "output"));
    const unsigned possible = name ? possible_formats(schema_field(problem, "output", name)) : 0;
    const bool takes_default = t->is_folder && !call->values[FORMAT];
    if (!name || takes_default || (t->formats & possible))
        return WARPMILL_OK;
    return report_error(call, WARPMILL_BAD_INPUT, "-o %s: %s is %s", word, name,
                        possible & AS_VTI       ? "an array, which is saved as npy, csv, json, png or vti"
                        : possible & AS_NPY     ? "an array, which is saved as npy, csv, json or png"
                        : possible & AS_PNG     ? "a table, which is saved as csv, json or png"
                        : possible & AS_GEOJSON ? "a table, which is saved as csv, json or geojson"
                                                : "a table, which is saved as csv or json");
}

/* From the file's ending, or else from --format. Where no output was named, a file such as times.csv names one. */
static warpmill_status read_path(const invocation *call, const char *word, const cJSON *problem, target *t)
{
    struct stat about;
    const bool exists = stat(t->path, &about) == 0, standard = strcmp(t->path, "-") == 0;
    const char *dot = strrchr(t->path, '.');
    t->is_folder = !standard && *t->path && (strchr(t->path, 0)[-1] == '/' || (exists && S_ISDIR(about.st_mode)));
    if (!t->is_folder && dot && (t->formats = format_bit(dot + 1, strlen(dot + 1)))) {
        const char *file = strrchr(t->path, '/') ? strrchr(t->path, '/') + 1 : t->path;
        if (!*t->output)
            choose_output(problem, file, (size_t)(dot - file), t->formats, t);
        return WARPMILL_OK;
    }
    t->formats = t->is_folder ? AS_NPY : standard || (exists && !S_ISREG(about.st_mode)) ? AS_CSV : 0;
    TRY(read_formats(call, &t->formats));
    if (!*t->path || (!t->is_folder && __builtin_popcount(t->formats) != 1))
        return report_error(
            call, WARPMILL_BAD_INPUT,
            "-o %s: end it in .npy, .csv, .json, .png, .vti or .geojson, or in / for a folder; or give one --format",
            word);
    return WARPMILL_OK;
}

/* Text before an = names an output, unless it has a slash and so is part of the path, as in out/k=2.npy. */
warpmill_status read_target(const invocation *call, const char *word, const cJSON *problem, target *t)
{
    const size_t size = strcspn(word, "=/");
    *t = (target){.path = word};
    if (word[size] == '=') {
        t->path += size + 1;
        choose_output(problem, word, size, ARRAY_FORMATS | TABLE_FORMATS, t);
        if (!*t->output)
            return refuse_name(call, word, size, problem);
    }
    TRY(read_path(call, word, problem, t));
    if (!t->is_folder && t->formats == AS_GEOJSON)
        choose_table_of_places(problem, t);
    return check_formats(call, word, problem, t);
}

bool target_names(const target *t, const char *output)
{
    const size_t size = strlen(t->output);
    return size > 0 && strncmp(t->output, output, size) == 0 && (!output[size] || output[size] == '.');
}

unsigned formats_in_folder(const target *t, const char *output, unsigned possible)
{
    if (*t->output && !target_names(t, output))
        return 0;
    return t->formats & possible ? t->formats & possible : possible & (possible & AS_NPY ? AS_NPY : AS_CSV);
}

void path_in_folder(char path[static PATH_MAX], const target *t, const char *name, const char *format)
{
    snprintf(path, PATH_MAX, "%s%s%s%s%s", t->path, strchr(t->path, 0)[-1] == '/' ? "" : "/", name, format ? "." : "",
             format ? format : "");
}

static bool same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Before the job has run, it is not known whether a table will have places, and so GeoJSON, or an array be a grid, and
 * so VTI. This allows for both. */
static unsigned likely_formats(const target *t, const char *name, const cJSON *output)
{
    const unsigned possible = possible_formats(output);
    return formats_in_folder(t, name, possible) |
           formats_in_folder(t, name, possible & ~(unsigned)(AS_GEOJSON | AS_VTI));
}

/* Whether the folder's file `file` is that of an output. A group's members are not known before the job has run, so
 * this goes from the file to the schema. */
static bool may_be_written(const target *t, const char *file, const cJSON *problem)
{
    char name[sizeof t->output];
    const char *dot = strrchr(file, '.');
    if (!dot)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)(dot - file), file);
    const cJSON *output =
        strchr(name, '.') ? schema_of_members(problem, "output", name) : member(schema_fields(problem, "output"), name);
    return strcmp(file, JOB_FILE) == 0 || (likely_formats(t, name, output) & format_bit(dot + 1, strlen(dot + 1)));
}

/* The input that saving to the folder would replace, or NULL. */
static const char *find_replaced_input(const invocation *call, const target *t, const cJSON *problem)
{
    char path[PATH_MAX];
    const char *found = NULL;
    DIR *folder = opendir(t->path);
    for (const struct dirent *file; folder && !found && (file = readdir(folder));) {
        if (!may_be_written(t, file->d_name, problem))
            continue;
        path_in_folder(path, t, file->d_name, NULL);
        for (const char **input = call->inputs; *input; input++)
            found = same_file(path, *input) ? *input : found;
    }
    if (folder)
        closedir(folder);
    return found;
}

/* Saving to a folder must not overwrite an input. That could happen unnoticed, since the user does not choose the
 * files' names: poisson's output `grid` is also one of its inputs. */
static warpmill_status check_inputs_not_overwritten(const invocation *call, const target *t, const cJSON *problem)
{
    const char *input = find_replaced_input(call, t, problem);
    return input ? report_error(call, WARPMILL_BAD_INPUT, "-o %s would replace the input %s; choose another folder",
                                t->path, input)
                 : WARPMILL_OK;
}

/* Whether the file is absent, empty, or an earlier copy of this table, which is told by its first two columns. */
static bool is_replaceable(const char *path, const cJSON *columns, bool is_csv)
{
    char start[512] = "", header[128];
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    const size_t size = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    const cJSON *first = columns->child;
    snprintf(header, sizeof header, is_csv ? "%s,%s" : "{\"%s\":", first->string,
             first->next ? first->next->string : "");
    const char *found = strstr(start, header);
    return size == 0 || (found && (!is_csv || found - start <= (ptrdiff_t)strlen("\xEF\xBB\xBF")));
}

/* A table with no fixed columns is told by the record of the earlier job in its folder, which names it. */
static bool is_of_earlier_job(const target *t, const char *table)
{
    char path[PATH_MAX], key[128], *record = NULL;
    size_t room = 0;
    path_in_folder(path, t, JOB_FILE, NULL);
    snprintf(key, sizeof key, "\"%s\":", table);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool is_named = getdelim(&record, &room, 0, file) > 0 && strstr(record, key);
    free(record);
    fclose(file);
    return is_named;
}

/* A user's own file is often named as a table is, like stops.csv. `wait` and `result` do not know the job's input
 * files, so this goes by what the file holds. */
static warpmill_status check_tables_replace_only_tables(const invocation *call, const target *t, const cJSON *outputs)
{
    char path[PATH_MAX];
    const cJSON *output = NULL;
    cJSON_ArrayForEach (output, outputs) {
        const cJSON *columns = member(output, "properties");
        const unsigned formats = columns ? likely_formats(t, output->string, output) : 0;
        for (size_t i = 0; i < FORMAT_COUNT; i++) {
            path_in_folder(path, t, output->string, format_names[i]);
            if (!(formats >> i & 1) || 1U << i == AS_PNG || access(path, F_OK) != 0)
                continue;
            if (columns->child ? !is_replaceable(path, columns, 1U << i == AS_CSV)
                               : !is_of_earlier_job(t, output->string))
                return report_error(call, WARPMILL_BAD_INPUT,
                                    "-o %s would replace %s, which is not an earlier result; choose another folder",
                                    t->path, path);
        }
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
    return report_error(call, WARPMILL_SYSTEM, "cannot write %s: %s", t->path, strerror(errno));
}

warpmill_status check_outputs(const invocation *call, const cJSON *problem)
{
    const cJSON *outputs = schema_fields(problem, "output");
    if (call->values[FORMAT] && !call->outputs[0])
        return report_error(call, WARPMILL_BAD_INPUT, "--format goes with -o FOLDER/ or -o -");
    for (const char **word = call->outputs; *word; word++) {
        target t;
        TRY(read_target(call, *word, problem, &t));
        TRY(check_writable(call, &t));
        if (t.is_folder) {
            TRY(check_inputs_not_overwritten(call, &t, problem));
            TRY(check_tables_replace_only_tables(call, &t, outputs));
        }
    }
    return WARPMILL_OK;
}
