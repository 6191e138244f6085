/* The bearer tokens that clients may send, each with its owner. Only the SHA-256 digest of a secret is kept. */
#pragma once

#include "server/settings.h"
#include "server/store/store.h"

typedef struct {
    uint8_t digest[32];
    char owner[WM_OWNER_BYTES]; /* of the jobs that it makes */
    char label[WM_OWNER_BYTES]; /* for the log; tells nothing of the secret */
    bool is_admin;
} wm_token;

typedef struct {
    wm_token *items;
    size_t count;   /* 0 if the server asks for none */
    wm_arena arena; /* holds the items; the caller frees it, even if loading fails */
} wm_tokens;

/* Those that the settings give. If there are none, and other machines can connect (`exposed`), the one in the data
 * folder, which is made and printed on the first start. Logs each name in --admin that has none. */
wm_status wm_tokens_load(wm_tokens *tokens, const wm_settings *settings, bool exposed, wm_error *err);

/* NULL if there is none. Its time does not depend on how much of any secret is right. */
const wm_token *wm_tokens_find(const wm_tokens *tokens, wm_span secret);
