/* Opening the store at a URL. */
#include "server/store/postgres/database.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double HURRIED_S = 2;

static bool has_numeric_ports(const PQconninfoOption *option)
{
    while (option->keyword && strcmp(option->keyword, "port") != 0)
        option++;
    return !option->val || option->val[strspn(option->val, "0123456789,")] == '\0';
}

/* libpq quotes a URL that it cannot read. And if a password has a bare @ or /, or no host after it, it takes a part of
 * that for the host, the port or the database, which it quotes too. So neither kind gets as far as its messages. */
static wm_status check_url(const char *url, wm_error *err)
{
    const wm_span text = wm_span_of(url);
    if (!wm_span_starts(text, "postgresql://") && !wm_span_starts(text, "postgres://"))
        return wm_fail(err, WM_INVALID_INPUT, "--store", "must be a URL like postgresql://user@host/database");
    const char *authority = strstr(url, "://") + 3, *last_at = strrchr(authority, '@');
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const bool readable = options && (!last_at || last_at == authority + strcspn(authority, "@/"));
    const bool numeric = readable && has_numeric_ports(options);
    PQconninfoFree(options);
    if (readable)
        return numeric ? WM_OK : wm_fail(err, WM_INVALID_INPUT, "--store", "the URL's port is not a number");
    return wm_fail(err, WM_INVALID_INPUT, "--store",
                   "the URL is malformed or has an unknown parameter; in a name or a password, write @ as %%40, / as "
                   "%%2F, & as %%26 and %% as %%25");
}

static void close_store(wm_store *base)
{
    wm_postgres *store = wm_postgres_of(base);
    for (int i = 0; i < WM_POOL_SESSIONS; i++)
        wm_session_close(&store->sessions[i]);
    wm_session_close(&store->listener);
    free(store->url);
    free(store);
}

static double used_bytes(const wm_store *base)
{
    return ((const wm_postgres *)base)->used_bytes;
}

static const wm_store_ops ops = {
    .close = close_store,
    .used_bytes = used_bytes,
    .write_file = wm_postgres_write_file,
    .discard = wm_postgres_discard,
    .open_file = wm_postgres_open_file,
    .fetch = wm_postgres_fetch,
    .begin_file = wm_postgres_begin_file,
    .extend_file = wm_postgres_extend_file,
    .read_contents = wm_postgres_read_contents,
    .find = wm_postgres_find,
    .find_key = wm_postgres_find_key,
    .list = wm_postgres_list,
    .usage = wm_postgres_usage,
    .commit = wm_postgres_commit,
    .clean_up = wm_postgres_clean_up,
    .remove = wm_postgres_remove,
    .expire = wm_postgres_expire,
    .probe = wm_postgres_probe,
    .put_data = wm_postgres_put_data,
    .list_data = wm_postgres_list_data,
    .remove_data = wm_postgres_remove_data,
    .pin = wm_postgres_pin,
    .unpin = wm_postgres_unpin,
    .take_due = wm_postgres_take_due,
    .settle_due = wm_postgres_settle_due,
};

static wm_status prepare(wm_postgres *store, wm_error *err)
{
    wm_session *session = NULL;
    WM_TRY(wm_session_take(store, WM_FOR_ROWS, &session, err));
    const wm_status status = wm_postgres_migrate(session, err);
    wm_session_give(session);
    store->open = true;
    return status;
}

wm_status wm_store_connect(wm_store **opened, const char *url, double keep_s, double patience_s, wm_error *err)
{
    WM_TRY(check_url(url, err));
    wm_postgres *store = malloc(sizeof *store);
    if (!store)
        return wm_fail_memory(err);
    *store = (wm_postgres){.url = strdup(url),
                           .patience_s = patience_s,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .freed = PTHREAD_COND_INITIALIZER,
                           .listener.store = store};
    wm_store_init(&store->base, &ops, keep_s);
    for (int i = 0; i < WM_POOL_SESSIONS; i++)
        store->sessions[i].store = store;
    const wm_status status = store->url ? prepare(store, err) : wm_fail_memory(err);
    if (status == WM_OK)
        *opened = &store->base;
    else
        close_store(&store->base);
    return status;
}

void wm_store_hurry(wm_store *store)
{
    wm_postgres *postgres = wm_postgres_of(store);
    postgres->patience_s = fmin(postgres->patience_s, HURRIED_S);
}
