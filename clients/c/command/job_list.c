#include "job_list.h"

#include "arguments.h"
#include "listing.h"
#include "report.h"
#include "show_lists.h"

#include <stdio.h>

enum { LONGEST_OWNER = 63 };

/* An empty name or key, as from a variable that is not set, would list the caller's own jobs, perhaps to cancel them.
 */
static warpmill_status check_filters(const invocation *call)
{
    const char *owner = call->values[OWNER];
    if (owner && (!*owner || strlen(owner) > LONGEST_OWNER))
        return report_error(call, WARPMILL_BAD_INPUT, "--owner must be a name of 1 to %d bytes", LONGEST_OWNER);
    if (call->values[KEY] && !*call->values[KEY])
        return report_error(call, WARPMILL_BAD_INPUT, "--key must not be empty");
    for (option_id filter = STATUS; filter <= PROBLEM; filter++)
        if (call->values[filter] && !is_word(call->values[filter]))
            return report_error(call, WARPMILL_BAD_INPUT, "no job's status or problem is \"%s\"", call->values[filter]);
    return WARPMILL_OK;
}

warpmill_status list_jobs(invocation *call)
{
    double limit = call->values[LABEL] ? 0 : 20; /* a script that asks for a label's jobs means all of them */
    TRY(option_number(call, LIMIT, &limit));
    TRY(check_filters(call));
    listing list = {"jobs"};
    const warpmill_status status = listing_fetch(call, limit, &list);
    if (status == WARPMILL_OK && call->values[JSON])
        listing_print_json(&list);
    else if (status == WARPMILL_OK && call->values[QUIET])
        show_job_ids(list.items);
    else if (status == WARPMILL_OK)
        show_jobs(list.items, call->values[OWNER] && strcmp(call->values[OWNER], "*") == 0);
    if (status == WARPMILL_OK && *list.cursor && !call->values[JSON] && !call->values[QUIET] && fflush(stdout) == 0)
        fputs("There are older jobs; --limit 0 lists them all.\n", stderr);
    listing_free(&list);
    return status;
}
