/* The server's flags. Each is also an environment variable: --data-dir is WARPMILLD_DATA_DIR. */
#pragma once

#include "compute/core/memory.h"

#include <stdio.h>

enum { WM_MOST_STREAMS = 128 };
enum { WM_USE_ANY, WM_USE_CPU, WM_USE_CUDA };
enum { WM_ROLE_ALL, WM_ROLE_API, WM_ROLE_WORKER };
enum { WM_LOG_SERVER, WM_LOG_JOBS, WM_LOG_REQUESTS }; /* each includes those before it */

typedef struct {
    const char *host, *data_dir; /* with a store, there is no folder */
    const char *store;           /* a URL, which may hold a password; NULL if not given */
    const char *public_url, *allow_origin, *token, *token_file, *tls_cert, *tls_key; /* NULL if not given */
    const char *admin;  /* names joined by commas; NULL if not given */
    const char *prefix; /* the public URL's path, with no slash at its end; or empty */
    int port, streams, threads, max_queue, max_connections;
    int role;    /* WM_ROLE_* */
    int log;     /* WM_LOG_* */
    int device;  /* WM_USE_* */
    int simd;    /* a wm_simd_level */
    int compile; /* a wm_compiling */
    double max_body_bytes, max_memory_bytes, max_disk_bytes, client_timeout_s, job_timeout_s, keep_s;
    double checkpoint_every_s, lease_s, store_timeout_s;
    bool no_auth;
    bool help, version, openapi, gpus; /* print, and do not serve */
} wm_settings;

/* Texts point into `argv`, the environment or `arena`. */
wm_status wm_settings_read(wm_settings *settings, char **argv, wm_arena *arena, wm_error *err);

void wm_settings_print_help(FILE *to);
