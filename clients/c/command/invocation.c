#include "invocation.h"

bool outputs_take_stdout(const invocation *call)
{
    for (const char **word = call->outputs; *word; word++) {
        const char *path = strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
            return true;
    }
    return false;
}
