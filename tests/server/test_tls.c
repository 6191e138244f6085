/* HTTPS, and changing its certificate while the server runs. */
#include "tests/support/raw.h"

#include <gnutls/x509.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

TestSuite(tls, .fini = server_finish, .timeout = 120);

static void write_pem(const char *name, gnutls_datum_t pem)
{
    write_file(name, (wm_span){(const char *)pem.data, pem.size});
    gnutls_free(pem.data);
}

/* Makes NAME.crt, self-signed for 127.0.0.1, and NAME.key. */
static void make_certificate(const char *name)
{
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_crt_t certificate = NULL;
    gnutls_datum_t pem;
    gnutls_x509_privkey_init(&key);
    gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
    gnutls_x509_crt_init(&certificate);
    gnutls_x509_crt_set_version(certificate, 3);
    gnutls_x509_crt_set_serial(certificate, "\1", 1);
    gnutls_x509_crt_set_dn(certificate, "CN=test", NULL);
    gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_IPADDRESS, &(uint32_t){htonl(INADDR_LOOPBACK)}, 4, 0);
    gnutls_x509_crt_set_activation_time(certificate, time(NULL) - 60);
    gnutls_x509_crt_set_expiration_time(certificate, time(NULL) + 3600);
    gnutls_x509_crt_set_key(certificate, key);
    cr_assert_eq(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0), 0);
    cr_assert_eq(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &pem), 0);
    write_pem(text("%s.crt", name), pem);
    cr_assert_eq(gnutls_x509_privkey_export2(key, GNUTLS_X509_FMT_PEM, &pem), 0);
    write_pem(text("%s.key", name), pem);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
}

Test(tls, https_carries_large_bodies_and_long_polls)
{
    make_certificate("own");
    make_certificate("other");
    const char *flag = text("--tls-cert=%s", server_file("own.crt"));
    server_spawn(WORDS(flag, text("--tls-key=%s", server_file("other.key"))));
    cr_assert(server_wait() == 1 && strstr(server_log(), "do not match"), "%s", server_log());

    trust_certificate(server_file("own.crt"));
    server_start(WORDS("--device=cpu", flag, text("--tls-key=%s", server_file("own.key"))));
    const wm_span psi = get(string(ended(submit("cavity", LARGE)), "arrays.psi.href")).body;
    const reply same =
        request_bytes("POST", "/v1/run/poisson?max_iterations=0", psi, WORDS("Accept: application/x-npy"));
    cr_assert(psi.size > 100000 && same.body.size == psi.size && memcmp(same.body.data, psi.data, psi.size) == 0);
    const int plain = raw_request("GET", "/healthz", 0);
    cr_assert_null(strstr(raw_read(plain), "200"));
    close(plain);
}

/* A connection that stays open. It accepts any certificate, and so serves across a change. */
static gnutls_session_t open_session(gnutls_certificate_credentials_t credentials)
{
    gnutls_session_t session = NULL;
    gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NO_SIGNAL);
    gnutls_set_default_priority(session);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
    const int client = raw_open("");
    gnutls_transport_set_int(session, client);
    return session;
}

static void assert_serves_and_close(gnutls_session_t session)
{
    static const char request[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    char answer[64] = "";
    cr_assert_gt(gnutls_record_send(session, request, strlen(request)), 0);
    while (gnutls_record_recv(session, answer, sizeof answer - 1) == GNUTLS_E_AGAIN)
        continue;
    cr_assert_not_null(strstr(answer, "200 OK"), "%s", answer);
    close(gnutls_transport_get_int(session));
    gnutls_deinit(session);
}

static void reload_and_expect(const char *message)
{
    const size_t before = strlen(server_log());
    server_signal(SIGHUP);
    EVENTUALLY(strstr(server_log() + before, message));
}

static bool presents(const char *certificate)
{
    trust_certificate(server_file(certificate));
    return get("/healthz").status == 200;
}

static void install(const char *name, const char *as_name)
{
    unlink(server_file(as_name));
    cr_assert_eq(symlink(name, server_file(as_name)), 0);
}

Test(tls, a_reload_changes_the_certificate_only_to_a_good_one_and_keeps_connections)
{
    make_certificate("old");
    make_certificate("new");
    install("old.crt", "chain");
    install("old.key", "key");
    trust_certificate(server_file("old.crt"));
    server_start(WORDS("--device=cpu", "--threads=8", text("--tls-cert=%s", server_file("chain")),
                       text("--tls-key=%s", server_file("key")),
                       text("--token-file=%s", write_file("tokens", wm_span_of("ada:one")))));
    gnutls_certificate_credentials_t credentials = NULL;
    gnutls_certificate_allocate_credentials(&credentials);
    gnutls_session_t established = open_session(credentials), only_accepted = open_session(credentials);
    cr_assert_eq(gnutls_handshake(established), 0);

    write_file("empty", wm_span_of(""));
    write_file("tokens", wm_span_of("ada:two"));
    static const char *const cases[][2] = {{"new.crt", "do not match"},
                                           {"empty", "is an empty file"},
                                           {"absent", "cannot read"},
                                           {"tokens", "must be a PEM"}};
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        install(cases[c][0], "chain");
        reload_and_expect(cases[c][1]);
        cr_assert(presents("old.crt"));
    }
    assert_status(request_bytes("GET", "/v1/jobs", (wm_span){0}, WORDS("Authorization: Bearer two")), 200);

    write_file("tokens", wm_span_of(""));
    for (int round = 0; round <= 10; round++) {
        const char *name = round % 2 ? "old" : "new";
        install(text("%s.crt", name), "chain");
        install(text("%s.key", name), "key");
        reload_and_expect("read the certificate");
        cr_assert(presents("old.crt") == (round % 2 == 1) && presents("new.crt") == (round % 2 == 0));
    }
    cr_assert_eq(gnutls_handshake(only_accepted), 0);
    assert_serves_and_close(only_accepted);
    assert_serves_and_close(established);
    gnutls_certificate_free_credentials(credentials);
}
