/* A job's arrays and tables, into memory and into files. */
#include "job.h"

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The address is built here and not taken from `href`, so that the token goes only where the client was pointed. */
static char *address_of(const warpmill_job *job, const char *rest, const char *name, const char *format)
{
    char *id = curl_easy_escape(NULL, warpmill_job_id(job), 0), *array = curl_easy_escape(NULL, name, 0);
    char *path = id && array ? wmc_format("/v1/jobs/%s%s%s%s%s", id, rest, array, *name ? "." : "", format) : NULL;
    curl_free(id);
    curl_free(array);
    return path;
}

/* Fails unless the job succeeded, and replaces an empty name by the main output's. An unknown name is left to the
 * server, whose error lists the valid ones. */
static warpmill_status resolve_name(warpmill_client *client, const warpmill_job *job, const char **name)
{
    TRY(wmc_job_outcome(client, job));
    *name = *name && **name ? *name : warpmill_job_main_output(job);
    return *name ? WARPMILL_OK : wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "the result has no main output; name one");
}

/* Returns the size of the data, or SIZE_MAX if the description makes no sense. */
static size_t describe(const cJSON *about, warpmill_array *array)
{
    const cJSON *side = NULL;
    snprintf(array->dtype, sizeof array->dtype, "%s", text_of(about, "dtype"));
    const char *bits = strpbrk(array->dtype, "123456789");
    size_t bytes = bits ? strtoul(bits, NULL, 10) / 8 : 1;
    array->count = 1;
    cJSON_ArrayForEach (side, member(about, "shape")) {
        if (array->rank == WARPMILL_MAX_RANK || !(side->valuedouble >= 0 && side->valuedouble < 0x1p53))
            return SIZE_MAX;
        array->shape[array->rank] = (size_t)side->valuedouble;
        if (__builtin_mul_overflow(array->count, array->shape[array->rank++], &array->count))
            return SIZE_MAX;
    }
    return __builtin_mul_overflow(bytes, array->count, &bytes) ? SIZE_MAX : bytes;
}

warpmill_status warpmill_read_array(warpmill_client *client, const warpmill_job *job, const char *name,
                                    warpmill_array *array)
{
    *array = (warpmill_array){0};
    TRY(resolve_name(client, job, &name));
    char *path = address_of(job, "/result/", name, "npy");
    wmc_call call = {"GET", path};
    const warpmill_status status = wmc_perform(client, &call);
    free(path);
    TRY(status);

    const unsigned char *file = (const unsigned char *)call.text;
    const size_t bytes = describe(member(member(job->json, "arrays"), name), array);
    const size_t head = call.size >= 10 && memcmp(file, "\x93NUMPY\1", 7) == 0 ? 10U + file[8] + 256U * file[9] : 0;
    if (head == 0 || head > call.size || call.size - head != bytes) {
        free(call.text);
        *array = (warpmill_array){0};
        return wmc_fail(client, WARPMILL_UNREACHABLE, NULL, "%s answered, but not with the array %s", client->url,
                        name);
    }
    array->data = memmove(call.text, call.text + head, bytes);
    return WARPMILL_OK;
}

static warpmill_status fail_writing(warpmill_client *client, const char *path)
{
    return wmc_fail(client, WARPMILL_SYSTEM, NULL, "cannot write %s: %s", path, strerror(errno));
}

/* A table's cells come from users' files, and a terminal would obey the control characters among them. */
static void mask_controls(char *text, size_t size)
{
    unsigned char *bytes = (unsigned char *)text;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == 0xC2 && i + 1 < size && bytes[i + 1] >= 0x80 && bytes[i + 1] < 0xA0) /* U+0080 to U+009F */
            bytes[i] = bytes[i + 1] = '?';
        else if ((bytes[i] < ' ' && bytes[i] != '\n' && bytes[i] != '\t') || bytes[i] == 0x7F)
            bytes[i] = '?';
    }
}

/* Bytes written to a pipe cannot be taken back for a retry, so the whole reply is received first. */
static warpmill_status save_to_stream(warpmill_client *client, wmc_call *call, const char *path)
{
    TRY(wmc_perform(client, call));
    const bool standard = strcmp(path, "-") == 0;
    FILE *stream = standard ? stdout : fopen(path, "we");
    if (stream && isatty(fileno(stream)))
        mask_controls(call->text, call->size);
    bool written = stream && fwrite(call->text, 1, call->size, stream) == call->size;
    written &= stream && (standard ? fflush(stream) : fclose(stream)) == 0;
    const warpmill_status status = written ? WARPMILL_OK : fail_writing(client, standard ? "standard output" : path);
    free(call->text);
    return status;
}

/* A file that is replaced keeps its mode, and a link to it stays a link. */
static warpmill_status save_to_file(warpmill_client *client, wmc_call *call, const char *path, const struct stat *old)
{
    char resolved[PATH_MAX], partial[PATH_MAX + 32];
    const char *target = old && realpath(path, resolved) ? resolved : path;
    snprintf(partial, sizeof partial, "%s.%d.part", target, (int)gettid());
    call->file = fopen(partial, "wxe");
    call->file_name = path;
    if (!call->file)
        return fail_writing(client, path);
    if (old)
        fchmod(fileno(call->file), old->st_mode & 0777);
    warpmill_status status = wmc_perform(client, call);
    free(call->text);
    const bool closed = fclose(call->file) == 0;
    if (status == WARPMILL_OK && (!closed || rename(partial, target) != 0))
        status = fail_writing(client, path);
    if (status != WARPMILL_OK)
        unlink(partial);
    return status;
}

/* Frees `address`. */
static warpmill_status save(warpmill_client *client, char *address, const char *path)
{
    struct stat old;
    wmc_call call = {"GET", address};
    const bool exists = stat(path, &old) == 0;
    const bool stream = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 || (exists && !S_ISREG(old.st_mode));
    const warpmill_status status =
        stream ? save_to_stream(client, &call, path) : save_to_file(client, &call, path, exists ? &old : NULL);
    free(address);
    return status;
}

/* The server validates the format. The check here only keeps it from breaking the URL. */
static warpmill_status save_output(warpmill_client *client, const warpmill_job *job, const char *name,
                                   const char *format, const char *known_formats, const char *path)
{
    TRY(resolve_name(client, job, &name));
    if (!is_word(format))
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "a format is %s, not %.40s", known_formats, format);
    return save(client, address_of(job, "/result/", name, format), path);
}

warpmill_status warpmill_save_array(warpmill_client *client, const warpmill_job *job, const char *name,
                                    const char *format, const char *path)
{
    return save_output(client, job, name, format, "npy, csv, json, png or vti", path);
}

warpmill_status warpmill_save_table(warpmill_client *client, const warpmill_job *job, const char *name,
                                    const char *format, const char *path)
{
    return save_output(client, job, name, format, "csv, json, geojson or png", path);
}

warpmill_status warpmill_save_result(warpmill_client *client, const warpmill_job *job, const char *path)
{
    TRY(wmc_job_outcome(client, job));
    return save(client, address_of(job, "/result", "", ""), path);
}

warpmill_status warpmill_save_job(warpmill_client *client, const warpmill_job *job, const char *path)
{
    return save(client, address_of(job, "?inline=0", "", ""), path);
}
