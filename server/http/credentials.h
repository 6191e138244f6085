/* The tokens and the TLS certificate that are in force. One thread opens, reloads and closes them; the other functions
 * may be called from any. */
#pragma once

#include "server/http/certificate.h"
#include "server/http/tokens.h"
#include "server/queue/queue.h"

typedef struct wm_credentials wm_credentials;

/* `exposed` is as for wm_tokens_load. Close them even if this fails. Closing accepts NULL. */
wm_status wm_credentials_open(wm_credentials **opened, const wm_settings *settings, bool exposed, wm_error *err);
void wm_credentials_close(wm_credentials *credentials);

/* Tells the queue which owners have a token, so that only their jobs run. Without a token file, anyone's run. */
wm_status wm_credentials_allow_owners(const wm_credentials *credentials, wm_queue *queue, wm_error *err);

/* Reads the token file and the TLS files again, and tells the queue of the owners. What cannot be used leaves the old
 * one in force, and does not hold up the other. The log says what became of each. */
void wm_credentials_reload(wm_credentials *credentials, wm_queue *queue);

/* Whether clients need a token. No reload changes that. */
bool wm_credentials_has_tokens(const wm_credentials *credentials);

/* Copies the token that has this secret. If there is none, it returns false and leaves `*token` alone. */
bool wm_credentials_find_token(wm_credentials *credentials, wm_span secret, wm_token *token);

/* Changes whenever the tokens are replaced. Read it before finding a token, to know later whether to look again. */
unsigned wm_credentials_tokens_version(const wm_credentials *credentials);

/* The certificate for a new connection, which the caller releases. Only for a server with TLS. */
wm_certificate *wm_credentials_hold_certificate(wm_credentials *credentials);
