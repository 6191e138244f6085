/* Cancelling and deleting all the jobs that have a label. */
#include "call.h"

#include <stdlib.h>

static warpmill_status act_on_label(warpmill_client *client, const char *method, const char *route, const char *label,
                                    size_t *count)
{
    *count = 0;
    if (!*label)
        return wmc_fail(client, WARPMILL_BAD_INPUT, "label", "label: must not be empty");
    char *escaped = curl_easy_escape(NULL, label, 0);
    char *path = escaped ? wmc_format("%s?label=%s", route, escaped) : NULL;
    wmc_call call = {method, path};
    const warpmill_status status = wmc_perform(client, &call);
    curl_free(escaped);
    free(path);
    TRY(status);

    cJSON *reply = cJSON_Parse(call.text);
    const double number = cJSON_GetNumberValue(member(reply, "count"));
    cJSON_Delete(reply);
    free(call.text);
    if (!(number >= 0 && number < 0x1p32))
        return wmc_fail(client, WARPMILL_UNREACHABLE, NULL, "%s answered, but not with a count", client->url);
    *count = (size_t)number;
    return WARPMILL_OK;
}

warpmill_status warpmill_cancel_labelled(warpmill_client *client, const char *label, size_t *count)
{
    return act_on_label(client, "POST", "/v1/jobs/cancel", label, count);
}

warpmill_status warpmill_delete_labelled(warpmill_client *client, const char *label, size_t *count)
{
    return act_on_label(client, "DELETE", "/v1/jobs", label, count);
}
