/* One HTTP call, with its retries. */
#pragma once

#include "client.h"

typedef struct {
    const char *method;
    const char *path;             /* with its query; NULL, as from wmc_format, means that memory ran out */
    const warpmill_request *body; /* for a submission or an upload */
    const char *key;
    FILE *file;            /* takes a successful reply in place of `text`, and is emptied before each attempt */
    const char *file_name; /* for messages */
    bool unstoppable;

    char *text; /* the reply, ending in a NUL; the caller's to free, and NULL if the call failed */
    size_t size;
    int attempts;
    char failed_job[129]; /* the id in the error of a submission whose job failed within the wait */
} wmc_call;

/* Fails only if it is interrupted. */
warpmill_status wmc_pause_until(warpmill_client *client, double until_s, bool unstoppable);

warpmill_status wmc_perform(warpmill_client *client, wmc_call *call);

/* A retry that finds nothing there succeeds, since an attempt whose reply was lost may have removed it. */
warpmill_status wmc_delete(warpmill_client *client, const char *path);
