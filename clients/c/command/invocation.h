/* The parsed command line, which every part of the command is given. In all those parts, a function that returns a
 * status other than WARPMILL_OK has already reported why. */
#pragma once

#include "../shared.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The options, in the order of their table in arguments.c. */
typedef enum {
    OUTPUT,
    FORMAT,
    EXAMPLE,
    KEY,
    LABEL,
    RESEND,
    MAX_WAIT,
    STATUS,
    PROBLEM,
    OWNER,
    LIMIT,
    INLINE,
    JSON,
    QUIET,
    URL,
    TOKEN,
    CA_FILE,
    RETRY_FOR,
    HELP,
    VERSION,
    OPTIONS
} option_id;
#define WITH(option) (1U << (option))

typedef struct {
    const char *values[OPTIONS]; /* NULL if it was not given; the last, for OUTPUT */
    const char **outputs;        /* each -o; NULL ends the list */
    const char **words;  /* all else after the command's name, a problem's fields included; NULL ends the list */
    const char **inputs; /* the files that the request reads; NULL ends the list */
    warpmill_client *client;
} invocation;

/* Whether some -o writes to standard output, so that nothing else may be printed there. */
bool outputs_take_stdout(const invocation *call);
