#include "server/http/credentials.h"

#include "server/log.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

struct wm_credentials {
    const wm_settings *settings;
    bool has_tokens;
    _Atomic unsigned tokens_version;

    pthread_rwlock_t lock; /* guards the two below. The reloading thread may read them without it */
    wm_tokens tokens;
    wm_certificate *certificate; /* NULL without TLS */
};

wm_status wm_credentials_open(wm_credentials **opened, const wm_settings *settings, bool exposed, wm_error *err)
{
    wm_credentials *credentials = *opened = malloc(sizeof *credentials);
    if (!credentials)
        return wm_fail_memory(err);
    /* This kind of lock lets a reload in however many requests keep coming. */
    *credentials = (wm_credentials){.settings = settings, .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
    if (settings->tls_cert)
        WM_TRY(wm_certificate_load(&credentials->certificate, settings, err));
    WM_TRY(wm_tokens_load(&credentials->tokens, settings, exposed, err));
    credentials->has_tokens = credentials->tokens.count > 0;
    return WM_OK;
}

void wm_credentials_close(wm_credentials *credentials)
{
    if (!credentials)
        return;
    wm_certificate_release(credentials->certificate);
    wm_arena_free(&credentials->tokens.arena);
    free(credentials);
}

/* Only the token file names owners. Without one the list is empty, which allows everyone. */
static wm_status allow_owners(const wm_tokens *tokens, wm_queue *queue, wm_error *err)
{
    const char **owners = (const char **)calloc(tokens->count + 1, sizeof *owners);
    if (!owners)
        return wm_fail_memory(err);
    size_t count = 0;
    for (const wm_token *token = tokens->items; token < tokens->items + tokens->count; token++)
        if (*token->owner)
            owners[count++] = token->owner;
    const wm_status status = wm_queue_allow_owners(queue, owners, count, err);
    free((void *)owners);
    return status;
}

wm_status wm_credentials_allow_owners(const wm_credentials *credentials, wm_queue *queue, wm_error *err)
{
    return allow_owners(&credentials->tokens, queue, err);
}

/* A start may take its secrets from a pipe. To open that again could block for ever, and the server would not stop. */
static wm_status check_rereadable(const char *flag, const char *path, wm_error *err)
{
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return wm_fail(err, WM_INVALID_INPUT, flag, "%s is not a regular file, so it cannot be read again", path);
    return WM_OK;
}

static wm_status reload_tokens(wm_credentials *credentials, wm_queue *queue, wm_error *err)
{
    WM_TRY(check_rereadable("--token-file", credentials->settings->token_file, err));
    wm_tokens tokens;
    wm_status status = wm_tokens_load(&tokens, credentials->settings, false, err);
    if (status == WM_OK)
        status = allow_owners(&tokens, queue, err);
    if (status == WM_OK) {
        const wm_tokens former = credentials->tokens;
        pthread_rwlock_wrlock(&credentials->lock);
        credentials->tokens = tokens;
        credentials->tokens_version++;
        pthread_rwlock_unlock(&credentials->lock);
        tokens = former;
    }
    wm_arena_free(&tokens.arena);
    return status;
}

static wm_status reload_certificate(wm_credentials *credentials, wm_error *err)
{
    wm_certificate *former = credentials->certificate, *certificate = NULL;
    WM_TRY(check_rereadable("--tls-cert", credentials->settings->tls_cert, err));
    WM_TRY(check_rereadable("--tls-key", credentials->settings->tls_key, err));
    WM_TRY(wm_certificate_load(&certificate, credentials->settings, err));
    pthread_rwlock_wrlock(&credentials->lock);
    credentials->certificate = certificate;
    pthread_rwlock_unlock(&credentials->lock);
    wm_certificate_release(former);
    return WM_OK;
}

void wm_credentials_reload(wm_credentials *credentials, wm_queue *queue)
{
    const wm_settings *settings = credentials->settings;
    wm_error err;
    if (!settings->token_file && !settings->tls_cert)
        wm_log("reload: there is no --token-file or --tls-cert to read");
    if (settings->token_file) {
        if (reload_tokens(credentials, queue, &err) == WM_OK)
            wm_log("reload: read the token file; tokens now in force: %zu", credentials->tokens.count);
        else
            wm_log("reload: kept the old tokens: %s", err.detail);
    }
    if (settings->tls_cert) {
        if (reload_certificate(credentials, &err) == WM_OK)
            wm_log("reload: read the certificate and its key, which new connections will get");
        else
            wm_log("reload: kept the old certificate: %s", err.detail);
    }
}

bool wm_credentials_has_tokens(const wm_credentials *credentials)
{
    return credentials->has_tokens;
}

bool wm_credentials_find_token(wm_credentials *credentials, wm_span secret, wm_token *token)
{
    pthread_rwlock_rdlock(&credentials->lock);
    const wm_token *found = wm_tokens_find(&credentials->tokens, secret);
    if (found)
        *token = *found;
    pthread_rwlock_unlock(&credentials->lock);
    return found != NULL;
}

unsigned wm_credentials_tokens_version(const wm_credentials *credentials)
{
    return credentials->tokens_version;
}

wm_certificate *wm_credentials_hold_certificate(wm_credentials *credentials)
{
    pthread_rwlock_rdlock(&credentials->lock);
    wm_certificate *certificate = wm_certificate_hold(credentials->certificate);
    pthread_rwlock_unlock(&credentials->lock);
    return certificate;
}
