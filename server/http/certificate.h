/* The server's TLS certificate chain and key, as read at one moment. It never changes. Each connection holds the one
 * that it began with, and the last holder frees it, so a reload disturbs no connection. */
#pragma once

#include "server/settings.h"

typedef struct wm_certificate wm_certificate;

/* Reads and checks --tls-cert and --tls-key. The caller is the first holder. */
wm_status wm_certificate_load(wm_certificate **loaded, const wm_settings *settings, wm_error *err);

/* Both may be called from any thread. The second accepts NULL. */
wm_certificate *wm_certificate_hold(wm_certificate *certificate);
void wm_certificate_release(wm_certificate *certificate);

/* Has a gnutls_session_t present it. Call it before the handshake, and hold the certificate while the session lasts. */
bool wm_certificate_present(const wm_certificate *certificate, void *session);
