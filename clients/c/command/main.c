/* warpmill: the command-line client. */
#include "arguments.h"
#include "commands.h"
#include "help.h"
#include "progress.h"
#include "report.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUMMARY_INLINE = 2000, JSON_INLINE = 100000 };

static warpmill_status configure(invocation *call)
{
    double retry_for_s = -1, elements = call->values[JSON] ? JSON_INLINE : SUMMARY_INLINE;
    TRY(option_number(call, RETRY_FOR, &retry_for_s));
    TRY(option_number(call, INLINE, &elements));
    call->client = warpmill_open(call->values[URL], call->values[TOKEN]);
    if (!call->client)
        return report_error(call, WARPMILL_SYSTEM, "out of memory");
    if (retry_for_s >= 0)
        warpmill_set_retry_for(call->client, retry_for_s);
    warpmill_set_inline(call->client, (size_t)fmin(elements, 1e15));
    progress_attach(call);
    return call->values[CA_FILE] ? report_if_failed(call, warpmill_set_ca_file(call->client, call->values[CA_FILE]))
                                 : WARPMILL_OK;
}

static warpmill_status dispatch(char **argv, invocation *call)
{
    const command *chosen = NULL;
    TRY(read_arguments(argv, commands, call, &chosen));
    if (call->values[VERSION]) {
        puts("warpmill " WM_VERSION);
        return WARPMILL_OK;
    }
    if (!chosen) {
        help_overview(call->values[HELP] ? stdout : stderr, commands);
        return call->values[HELP] ? WARPMILL_OK : WARPMILL_BAD_INPUT;
    }
    if (call->values[HELP] && !(call->words[0] && chosen->options & WITH(EXAMPLE))) {
        help_command(chosen);
        return WARPMILL_OK;
    }
    TRY(configure(call));
    return (call->values[HELP] ? find_command(commands, "problems") : chosen)->perform(call);
}

int main(int argc, char **argv)
{
    const size_t room = (size_t)argc + 1;
    const char **lists = calloc(3 * room, sizeof *lists);
    if (!lists)
        return WARPMILL_SYSTEM;
    invocation call = {.outputs = lists, .words = lists + room, .inputs = lists + 2 * room};
    warpmill_status status = dispatch(argv, &call);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == WARPMILL_OK)
        status = report_error(&call, WARPMILL_SYSTEM, "cannot write standard output: %s", strerror(errno));
    warpmill_close(call.client);
    free(lists);

    /* Exit by the signal itself, so that a shell loop around this command stops too. */
    if (progress_signal()) {
        signal(progress_signal(), SIG_DFL);
        raise(progress_signal());
    }
    return (int)status;
}
