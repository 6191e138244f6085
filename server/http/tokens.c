#include "server/http/tokens.h"

#include "api/formats/unicode.h"
#include "api/options.h"
#include "compute/core/words.h"
#include "server/files.h"
#include "server/log.h"

#include <ctype.h>
#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { RANDOM_BYTES = 24, OWNER_DIGEST_BYTES = 16 };

static bool digest_of(wm_span secret, wm_token *token)
{
    return gnutls_hash_fast(GNUTLS_DIG_SHA256, secret.data, secret.size, token->digest) == 0;
}

const wm_token *wm_tokens_find(const wm_tokens *tokens, wm_span secret)
{
    wm_token offered;
    const wm_token *found = NULL;
    if (!digest_of(secret, &offered))
        return NULL;
    for (const wm_token *token = tokens->items; token < tokens->items + tokens->count; token++)
        if (gnutls_memcmp(token->digest, offered.digest, sizeof offered.digest) == 0)
            found = token;
    return found;
}

/* `where` names the secret in an error, which must never quote it. */
static wm_status add(wm_tokens *tokens, wm_span secret, wm_token *token, const char *where, wm_error *err)
{
    bool plain = secret.size > 0;
    for (size_t i = 0; i < secret.size; i++)
        plain &= isgraph((unsigned char)secret.data[i]) != 0;
    if (!plain)
        return wm_fail(err, WM_INVALID_INPUT, where, "a secret must be one word of ASCII letters, digits and signs");
    const wm_token *duplicate = wm_tokens_find(tokens, secret);
    if (duplicate && strcmp(duplicate->owner, token->owner) != 0)
        return wm_fail(err, WM_INVALID_INPUT, where, "the secret is already that of %s", duplicate->label);
    if (!digest_of(secret, token))
        return wm_fail(err, WM_INTERNAL, where, "GnuTLS cannot compute SHA-256");
    tokens->items[tokens->count++] = *token;
    return WM_OK;
}

/* A secret with no name gets an owner made of a colon and its digest. Names have no colon, so they never collide. */
static wm_status add_line(wm_tokens *tokens, wm_span line, size_t number, wm_error *err)
{
    char where[48];
    snprintf(where, sizeof where, "--token-file, line %zu", number);
    wm_token token = {0};
    if (memchr(line.data, ':', line.size)) {
        const wm_span name = wm_span_trim(wm_span_split(&line, ':'));
        if (name.size == 0 || name.size >= WM_OWNER_BYTES || memchr(name.data, '\0', name.size))
            return wm_fail(err, WM_INVALID_INPUT, where, "an owner's name must have from 1 to %d bytes",
                           WM_OWNER_BYTES - 1);
        if (wm_span_is(name, WM_EVERY_OWNER))
            return wm_fail(err, WM_INVALID_INPUT, where, "an owner cannot be named *, which stands for all owners");
        memcpy(token.owner, name.data, name.size);
        memcpy(token.label, name.data, name.size);
    } else if (digest_of(line, &token)) {
        token.owner[0] = ':';
        gnutls_hex_encode(&(gnutls_datum_t){token.digest, OWNER_DIGEST_BYTES}, token.owner + 1,
                          &(size_t){sizeof token.owner - 1});
        snprintf(token.label, sizeof token.label, "line %zu", number);
    }
    return add(tokens, wm_span_trim(line), &token, where, err);
}

static wm_status add_lines(wm_tokens *tokens, wm_span text, wm_error *err)
{
    const size_t before = tokens->count;
    const char line_end = memchr(text.data, '\n', text.size) ? '\n' : '\r';
    for (size_t number = 1; text.size > 0; number++) {
        const wm_span line = wm_span_trim(wm_span_split(&text, line_end));
        if (line.size > 0 && line.data[0] != '#')
            WM_TRY(add_line(tokens, line, number, err));
    }
    return tokens->count > before ? WM_OK : wm_fail(err, WM_INVALID_INPUT, "--token-file", "holds no token");
}

static wm_status read_text(const char *flag, const char *path, wm_span *text, wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_file_read(flag, path, text, arena, err));
    WM_TRY(wm_unicode_to_utf8(text, NULL, arena, err));
    *text = wm_skip_mark(*text);
    return WM_OK;
}

/* Makes the server's own token. It goes to standard output, once, and never to the log. */
static wm_status make_server_token(const char *path, wm_error *err)
{
    uint8_t random[RANDOM_BYTES];
    char line[2 * RANDOM_BYTES + 2] = "";
    if (gnutls_rnd(GNUTLS_RND_KEY, random, sizeof random) != 0)
        return wm_fail(err, WM_INTERNAL, NULL, "GnuTLS has no random bytes for a token");
    gnutls_hex_encode(&(gnutls_datum_t){random, sizeof random}, line, &(size_t){sizeof line});
    line[sizeof line - 2] = '\n';
    WM_TRY(wm_file_create(path, wm_span_of(line), err));
    printf("Other machines can connect, so clients must send this header:\nAuthorization: Bearer %s", line);
    fflush(stdout);
    return WM_OK;
}

static wm_status read_server_token(const wm_settings *settings, wm_span *secret, wm_arena *arena, wm_error *err)
{
    if (!settings->data_dir)
        return wm_fail(err, WM_INVALID_INPUT, "--store",
                       "other machines can connect, and nodes must agree on their tokens; give --token-file, --token "
                       "or --no-auth");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/token", settings->data_dir);
    if (access(path, F_OK) != 0)
        WM_TRY(make_server_token(path, err));
    wm_log("clients need the token in %s", path);
    return read_text("--data-dir", path, secret, arena, err);
}

/* The secrets themselves are read into `arena`. */
static wm_status read_all(wm_tokens *tokens, const wm_settings *settings, bool exposed, wm_arena *arena, wm_error *err)
{
    wm_span lines = {0}, secret = settings->token ? wm_span_of(settings->token) : (wm_span){0};
    if (settings->token_file)
        WM_TRY(read_text("--token-file", settings->token_file, &lines, arena, err));
    else if (!secret.data && exposed && !settings->no_auth)
        WM_TRY(read_server_token(settings, &secret, arena, err));

    size_t most = 2;
    for (size_t i = 0; i < lines.size; i++)
        most += lines.data[i] == '\n' || lines.data[i] == '\r';
    WM_TRY_ALLOC(&tokens->arena, tokens->items, most, err);
    /* The server's one token owns the same jobs as a server with none, so it can be added, changed or dropped. */
    if (secret.data)
        WM_TRY(add(tokens, wm_span_trim(secret), &(wm_token){.label = "the server's token"},
                   settings->token ? "--token" : "the file token in --data-dir", err));
    return lines.data ? add_lines(tokens, lines, err) : WM_OK;
}

/* A name with no token is not an error, or an administrator's own token could not be revoked. */
static void mark_admins(wm_tokens *tokens, const char *names)
{
    for (wm_span rest = wm_span_of(names); rest.size > 0;) {
        const wm_span name = wm_span_trim(wm_span_split(&rest, ','));
        bool found = false;
        for (wm_token *token = tokens->items; token < tokens->items + tokens->count; token++)
            if (strlen(token->owner) == name.size && memcmp(token->owner, name.data, name.size) == 0)
                token->is_admin = found = true;
        if (!found)
            wm_log("--admin names %.*s, who has no token in --token-file", (int)name.size, name.data);
    }
}

wm_status wm_tokens_load(wm_tokens *tokens, const wm_settings *settings, bool exposed, wm_error *err)
{
    wm_arena secrets = {0};
    *tokens = (wm_tokens){0};
    const wm_status status = read_all(tokens, settings, exposed, &secrets, err);
    wm_arena_free(&secrets);
    if (status == WM_OK && settings->admin && settings->token_file)
        mark_admins(tokens, settings->admin);
    return status;
}
