/* Reading the command line. */
#pragma once

#include "invocation.h"

/* A subcommand. A table of them ends with one that has no name. */
typedef struct {
    const char *name, *operands, *summary;
    warpmill_status (*perform)(invocation *call);
    unsigned options; /* those that it takes beside COMMON_OPTIONS */
    int least_words, most_words;
    bool label_replaces_words; /* --label may be given in place of ids */
} command;

extern const unsigned COMMON_OPTIONS;

/* NULL if there is none of that name. */
const command *find_command(const command *table, const char *name);

/* `*chosen` is NULL if no command was named. The lists in `call` must have room for all of `argv`. */
warpmill_status read_arguments(char **argv, const command *table, invocation *call, const command **chosen);

/* Leaves `*number` unchanged if the option was not given. */
warpmill_status option_number(const invocation *call, option_id option, double *number);

/* Prints the help of each option in the set. */
void list_options(unsigned wanted);
