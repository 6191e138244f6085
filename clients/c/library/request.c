#include "request.h"

#include "../href.h"
#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void record_error(warpmill_request *request, const char *field, const char *what, const char *why)
{
    if (request->error_status != WARPMILL_OK)
        return;
    request->error_status = WARPMILL_BAD_INPUT;
    snprintf(request->error_field, sizeof request->error_field, "%s", field ? field : "");
    snprintf(request->error_detail, sizeof request->error_detail, "%s: %s", what, why);
}

static void *check_allocation(warpmill_request *request, void *memory)
{
    if (!memory && request->error_status == WARPMILL_OK) {
        record_error(request, NULL, "the request", "out of memory");
        request->error_status = WARPMILL_SYSTEM;
    }
    return memory;
}

warpmill_request *warpmill_request_new(const char *problem)
{
    warpmill_request *request = calloc(1, sizeof *request);
    if (request) {
        request->problem = check_allocation(request, curl_easy_escape(NULL, problem, 0));
        request->query = check_allocation(request, strdup(""));
    }
    return request;
}

void warpmill_request_free(warpmill_request *request)
{
    if (!request)
        return;
    for (wmc_part *part = request->parts, *next; part; part = next) {
        next = part->next;
        if (part->file >= 0)
            close(part->file);
        free(part->name);
        free(part->owned);
        free(part);
    }
    curl_free(request->problem);
    free(request->query);
    free(request->key);
    free(request);
}

void warpmill_request_key(warpmill_request *request, const char *key)
{
    if (!request)
        return;
    free(request->key);
    request->key = check_allocation(request, strdup(key));
}

static wmc_part *add_part(warpmill_request *request, const char *name)
{
    if (!request)
        return NULL;
    wmc_part **end = &request->parts;
    while (*end)
        end = &(*end)->next;
    *end = check_allocation(request, calloc(1, sizeof **end));
    if (*end)
        **end = (wmc_part){.name = name ? check_allocation(request, strdup(name)) : NULL, .file = -1};
    return *end;
}

static void add_text_part(warpmill_request *request, const char *name, const char *value)
{
    wmc_part *part = add_part(request, name);
    if (part && (part->bytes = part->owned = check_allocation(request, strdup(value))))
        part->size = strlen(value);
}

void warpmill_request_text(warpmill_request *request, const char *name, const char *value)
{
    enum { LONGEST_IN_QUERY = 200 };
    if (!request || request->error_status != WARPMILL_OK)
        return;
    /* A job option is read only from the query. A rename may be long, and a label too long is the server's to refuse.
     */
    if (strlen(value) > LONGEST_IN_QUERY && strcmp(name, "rename") != 0 && strcmp(name, "label") != 0) {
        add_text_part(request, name, value);
        return;
    }
    char *left = curl_easy_escape(NULL, name, 0), *right = curl_easy_escape(NULL, value, 0);
    char *longer =
        check_allocation(request, left && right ? wmc_format("%s&%s=%s", request->query, left, right) : NULL);
    curl_free(left);
    curl_free(right);
    free(request->query);
    request->query = longer;
}

void warpmill_request_number(warpmill_request *request, const char *name, double value)
{
    char text[40];
    snprintf(text, sizeof text, "%.17g", value);
    const char *point = localeconv()->decimal_point; /* the program that calls us may have set a locale */
    char *found = strstr(text, point);
    if (found) {
        *found = '.';
        memmove(found + 1, found + strlen(point), strlen(found + strlen(point)) + 1);
    }
    warpmill_request_text(request, name, text);
}

void warpmill_request_href(warpmill_request *request, const char *name, const char *href)
{
    if (!request)
        return;
    if (!href || !is_href(href))
        record_error(request, name, href ? href : "NULL", "is not an href, which is " HREF_FORMS);
    else if (name)
        warpmill_request_text(request, name, href);
    else
        add_text_part(request, NULL, href);
}

void warpmill_request_result(warpmill_request *request, const char *name, const char *job_id, const char *output)
{
    if (!request)
        return;
    if (!is_word(job_id)) {
        record_error(request, name, job_id, "is not a job's id");
        return;
    }
    const bool is_named = output && *output;
    char *href = wmc_format(JOBS_ROUTE "%s/result%s%s", job_id, is_named ? "/" : "", is_named ? output : "");
    if (check_allocation(request, href))
        warpmill_request_href(request, name, href);
    free(href);
}

void warpmill_request_bytes(warpmill_request *request, const char *name, const void *bytes, size_t size)
{
    wmc_part *part = add_part(request, name);
    if (part) {
        part->bytes = bytes;
        part->size = size;
    }
}

void warpmill_request_array(warpmill_request *request, const char *name, const double *values, int rank,
                            const size_t *shape)
{
    wmc_part *part = add_part(request, name);
    if (!part)
        return;
    char sides[WARPMILL_MAX_RANK * 21 + 1] = "";
    bool fits = rank >= 0 && rank <= WARPMILL_MAX_RANK;
    part->bytes = (const char *)values;
    part->size = sizeof *values;
    for (int axis = 0, used = 0; fits && axis < rank; axis++) {
        used += snprintf(sides + used, sizeof sides - (size_t)used, "%zu,", shape[axis]);
        fits = !__builtin_mul_overflow(part->size, shape[axis], &part->size);
    }
    if (!fits)
        record_error(request, name, name ? name : "the main input", "has a rank or a shape that no array can have");

    enum { PREAMBLE = 10 };
    part->head_size = sizeof part->head;
    memset(part->head, ' ', sizeof part->head);
    memcpy(part->head, (const uint8_t[]){0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, sizeof part->head - PREAMBLE, 0},
           PREAMBLE);
    const int size = snprintf(part->head + PREAMBLE, sizeof part->head - PREAMBLE,
                              "{'descr': '%cf8', 'fortran_order': False, 'shape': (%s), }",
                              __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', sides);
    part->head[PREAMBLE + size] = ' ';
    part->head[sizeof part->head - 1] = '\n';
}

/* A pipe cannot be read again for a retry, so it is kept. Returns an errno. */
static int read_whole(wmc_part *part, int file)
{
    char chunk[1 << 14];
    FILE *memory = open_memstream(&part->owned, &part->size);
    if (!memory)
        return ENOMEM;
    ssize_t got = 0;
    while ((got = read(file, chunk, sizeof chunk)) > 0 && fwrite(chunk, 1, (size_t)got, memory) == (size_t)got)
        continue;
    const int error_number = got == 0 ? 0 : errno;
    const bool closed = fclose(memory) == 0;
    part->bytes = part->owned;
    return error_number ? error_number : closed ? 0 : ENOMEM;
}

static int open_part(wmc_part *part, const char *path)
{
    if (strcmp(path, "-") == 0)
        return read_whole(part, STDIN_FILENO);
    struct stat about;
    part->file = open(path, O_RDONLY | O_CLOEXEC);
    if (part->file < 0 || fstat(part->file, &about) != 0)
        return errno;
    part->size = (size_t)about.st_size;
    if (S_ISREG(about.st_mode))
        return 0;
    const int error_number = read_whole(part, part->file);
    close(part->file);
    part->file = -1;
    return error_number;
}

void warpmill_request_file(warpmill_request *request, const char *name, const char *path)
{
    wmc_part *part = add_part(request, name);
    const int error_number = part ? open_part(part, path) : 0;
    if (error_number || (part && part->size == 0))
        record_error(request, name, wmc_file_name(path), error_number ? strerror(error_number) : "is empty");
}

warpmill_status wmc_request_check(warpmill_client *client, const warpmill_request *request)
{
    if (!request)
        return wmc_fail_memory(client);
    if (request->error_status != WARPMILL_OK)
        return wmc_fail(client, request->error_status, request->error_field, "%s", request->error_detail);
    return WARPMILL_OK;
}

bool wmc_request_is_bare(const warpmill_request *request)
{
    return request->parts && !request->parts->name && !request->parts->next;
}
