/* Stored data. Its id is its SHA-256, so the client can ask whether the server has it before sending it. A file is read
 * twice, to hash it and to send it, and is never held whole in memory. */
#include "../href.h"
#include "call.h"
#include "request.h"
#include "spool.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Asking about data does not renew it. What has less than RENEW_WITHIN_S left is sent again, so that it is still there
 * when the caller submits a job. */
enum { CHUNK_BYTES = 256 << 10, RENEW_WITHIN_S = 60 };

/* `source` names the data in messages. */
static warpmill_status hash_part(warpmill_client *client, const wmc_part *part, const char *source,
                                 char id[static DATA_ID_DIGITS + 1])
{
    unsigned char digest[DATA_ID_DIGITS / 2];
    gnutls_hash_hd_t hash = NULL;
    char *chunk = malloc(CHUNK_BYTES);
    if (!chunk || gnutls_hash_init(&hash, GNUTLS_DIG_SHA256) != 0) {
        free(chunk);
        return wmc_fail_memory(client);
    }
    warpmill_status status = WARPMILL_OK;
    ssize_t size = 0;
    for (size_t at = 0; status == WARPMILL_OK && (size = wmc_part_read(part, at, chunk, CHUNK_BYTES)) != 0;
         at += (size_t)size) {
        if (size < 0)
            status = wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "%s shrank, or failed, while it was read", source);
        else if (gnutls_hash(hash, chunk, (size_t)size) != 0)
            status = wmc_fail(client, WARPMILL_SYSTEM, NULL, "cannot compute the SHA-256 of %s", source);
        else if (wmc_stopping(client))
            status = wmc_fail(client, WARPMILL_INTERRUPTED, NULL, "interrupted");
    }
    gnutls_hash_deinit(hash, digest);
    free(chunk);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(id + 2 * i, 3, "%02x", digest[i]);
    return status;
}

static bool expires_soon(const cJSON *data)
{
    struct tm parts = {0};
    return strptime(text_of(data, "expires_at"), "%Y-%m-%dT%H:%M:%S", &parts) &&
           timegm(&parts) < time(NULL) + RENEW_WITHIN_S;
}

/* Makes the call, and reads its reply as a document of stored data, which the caller frees. */
static warpmill_status call_for_data(warpmill_client *client, wmc_call call, cJSON **data)
{
    TRY(wmc_perform(client, &call));
    cJSON_Delete(*data);
    *data = cJSON_Parse(call.text);
    free(call.text);
    if (!data_id_of(text_of(*data, "href")))
        return wmc_fail(client, WARPMILL_UNREACHABLE, NULL, "%s answered, but not with stored data", client->url);
    return WARPMILL_OK;
}

static warpmill_status find_or_send(warpmill_client *client, const warpmill_request *body, const char *id, cJSON **data)
{
    if (!client->resends) {
        char path[sizeof DATA_ROUTE + DATA_ID_DIGITS];
        snprintf(path, sizeof path, DATA_ROUTE "%s", id);
        const warpmill_status status = call_for_data(client, (wmc_call){"GET", path}, data);
        if (status == WARPMILL_OK ? !expires_soon(*data) : client->error.http_status != 404)
            return status;
    }
    return call_for_data(client, (wmc_call){"POST", "/v1/data", body}, data);
}

/* `body` has one part, with no name. */
static warpmill_status store(warpmill_client *client, const warpmill_request *body, const char *source, char **href)
{
    char id[DATA_ID_DIGITS + 1];
    TRY(wmc_request_check(client, body));
    if (body->parts->head_size + body->parts->size == 0)
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "%s: is empty", source);
    TRY(hash_part(client, body->parts, source, id));
    cJSON *data = NULL;
    warpmill_status status = find_or_send(client, body, id, &data);
    if (status == WARPMILL_OK && strcmp(text_of(data, "id"), id) != 0)
        status = wmc_fail(client, WARPMILL_BAD_INPUT, NULL, "%s changed while it was being sent", source);
    if (status == WARPMILL_OK && !(*href = strdup(text_of(data, "href"))))
        status = wmc_fail_memory(client);
    cJSON_Delete(data);
    return status;
}

warpmill_status warpmill_upload_file(warpmill_client *client, const char *path, char **href)
{
    wmc_part part = {0};
    *href = NULL;
    TRY(wmc_open_rereadable(client, path, &part.file, &part.size));
    const warpmill_status status = store(client, &(warpmill_request){.parts = &part}, wmc_file_name(path), href);
    close(part.file);
    return status;
}

warpmill_status warpmill_upload_bytes(warpmill_client *client, const void *bytes, size_t size, char **href)
{
    wmc_part part = {.file = -1, .bytes = bytes, .size = size};
    *href = NULL;
    return store(client, &(warpmill_request){.parts = &part}, "the data", href);
}

warpmill_status warpmill_upload_array(warpmill_client *client, const double *values, int rank, const size_t *shape,
                                      char **href)
{
    *href = NULL;
    warpmill_request *body = warpmill_request_new("");
    warpmill_request_array(body, NULL, values, rank, shape);
    const warpmill_status status = store(client, body, "the array", href);
    warpmill_request_free(body);
    return status;
}

warpmill_status warpmill_delete_data(warpmill_client *client, const char *href)
{
    char path[sizeof DATA_ROUTE + DATA_ID_DIGITS];
    const char *id = data_id_of(href);
    if (!id)
        return wmc_fail(client, WARPMILL_BAD_INPUT, NULL,
                        "\"%.200s\" is not an href of stored data, which is " DATA_ROUTE " and %d hexadecimal digits",
                        href, DATA_ID_DIGITS);
    snprintf(path, sizeof path, DATA_ROUTE "%s", id);
    return wmc_delete(client, path);
}
