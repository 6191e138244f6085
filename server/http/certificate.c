#include "server/http/certificate.h"

#include "server/files.h"

#include <gnutls/gnutls.h>
#include <stdatomic.h>
#include <stdlib.h>

struct wm_certificate {
    _Atomic int holders;
    gnutls_certificate_credentials_t credentials;
};

static gnutls_datum_t datum_of(wm_span bytes)
{
    return (gnutls_datum_t){(unsigned char *)bytes.data, (unsigned)bytes.size};
}

static wm_status read_files(wm_certificate *certificate, const wm_settings *settings, wm_arena *arena, wm_error *err)
{
    wm_span chain_pem, key_pem;
    WM_TRY(wm_file_read("--tls-cert", settings->tls_cert, &chain_pem, arena, err));
    WM_TRY(wm_file_read("--tls-key", settings->tls_key, &key_pem, arena, err));
    if (chain_pem.size == 0 || key_pem.size == 0)
        return wm_fail(err, WM_INVALID_INPUT, chain_pem.size == 0 ? "--tls-cert" : "--tls-key", "is an empty file");
    const gnutls_datum_t chain = datum_of(chain_pem), key = datum_of(key_pem);
    const int code = gnutls_certificate_set_x509_key_mem(certificate->credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
    if (code < 0)
        return wm_fail(err, WM_INVALID_INPUT, "--tls-cert and --tls-key",
                       "must be a PEM certificate and its key, with no passphrase: %s", gnutls_strerror(code));
    return WM_OK;
}

wm_status wm_certificate_load(wm_certificate **loaded, const wm_settings *settings, wm_error *err)
{
    wm_certificate *certificate = calloc(1, sizeof *certificate);
    if (!certificate || gnutls_certificate_allocate_credentials(&certificate->credentials) < 0) {
        free(certificate);
        return wm_fail_memory(err);
    }
    certificate->holders = 1;
    wm_arena arena = {0};
    const wm_status status = read_files(certificate, settings, &arena, err);
    wm_arena_free(&arena);
    if (status == WM_OK)
        *loaded = certificate;
    else
        wm_certificate_release(certificate);
    return status;
}

wm_certificate *wm_certificate_hold(wm_certificate *certificate)
{
    certificate->holders++;
    return certificate;
}

void wm_certificate_release(wm_certificate *certificate)
{
    if (!certificate || --certificate->holders > 0)
        return;
    gnutls_certificate_free_credentials(certificate->credentials);
    free(certificate);
}

bool wm_certificate_present(const wm_certificate *certificate, void *session)
{
    return gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, certificate->credentials) == 0;
}
