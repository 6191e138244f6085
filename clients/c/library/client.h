/* What the library's files share. */
#pragma once

#include "../shared.h"

#include <curl/curl.h>
#include <stdio.h>

struct warpmill_client {
    CURL *curl; /* kept, for its open connection */
    char *url;  /* with no slash at its end */
    char *token, *ca_file;
    double retry_for_s; /* negative until it is set, and NaN if it is set to nonsense */
    bool has_answered, resends;
    size_t inline_elements;

    warpmill_progress_hook *on_progress;
    warpmill_retry_hook *on_retry;
    warpmill_stop_hook *should_stop;
    void *progress_context, *retry_context, *stop_context;

    warpmill_error error; /* points to what follows */
    char code[48], field[96], detail[1024];
};

/* Records an error that is not the server's, and returns `status`. */
warpmill_status wmc_fail(warpmill_client *client, warpmill_status status, const char *field, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
warpmill_status wmc_fail_memory(warpmill_client *client);

/* Records one of the server's problem documents. */
warpmill_status wmc_fail_as(warpmill_client *client, const cJSON *problem);

bool wmc_stopping(const warpmill_client *client);

/* NULL if memory ran out. */
char *wmc_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
