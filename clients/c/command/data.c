#include "data.h"

#include "../href.h"
#include "fetch.h"
#include "listing.h"
#include "report.h"
#include "show_lists.h"

#include <stdio.h>
#include <stdlib.h>

static warpmill_status print_uploaded(const invocation *call, const char *href)
{
    char path[sizeof DATA_ROUTE + DATA_ID_DIGITS], *text = NULL;
    cJSON *document = NULL;
    if (!call->values[JSON]) {
        puts(href);
        return WARPMILL_OK;
    }
    snprintf(path, sizeof path, "%s", strstr(href, DATA_ROUTE));
    TRY(fetch(call, path, &document, &text));
    fputs(text, stdout);
    cJSON_Delete(document);
    free(text);
    return WARPMILL_OK;
}

/* It stops at the first failure, so that the Nth line printed is always the Nth file's. */
warpmill_status upload_files(invocation *call)
{
    warpmill_set_resend(call->client, call->values[RESEND]);
    for (const char **path = call->words; *path; path++) {
        char *href = NULL;
        TRY(report_if_failed(call, warpmill_upload_file(call->client, *path, &href)));
        const warpmill_status status = print_uploaded(call, href);
        free(href);
        fflush(stdout);
        TRY(status);
    }
    return WARPMILL_OK;
}

warpmill_status list_data(invocation *call)
{
    listing list = {"data"};
    const warpmill_status status = listing_fetch(call, 0, &list);
    if (status == WARPMILL_OK && call->values[JSON])
        listing_print_json(&list);
    else if (status == WARPMILL_OK)
        (call->values[QUIET] ? show_data_hrefs : show_data)(list.items);
    listing_free(&list);
    return status;
}
