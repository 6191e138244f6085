/* What the command's files share. Every function that returns a status other than WARPMILL_OK has reported why. */
#pragma once

#include "../shared.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The options, in the order of their table in arguments.c. */
typedef enum {
    OUTPUT,
    FORMAT,
    EXAMPLE,
    KEY,
    MAX_WAIT,
    STATUS,
    PROBLEM,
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

typedef struct {
    const char *name, *operands, *summary;
    warpmill_status (*perform)(invocation *call);
    unsigned options; /* beside those that every command takes */
    int least_words, most_words;
} command;

extern const command commands[]; /* the last has no name */

/* arguments.c. `*chosen` is NULL if no command was named. The lists in `call` have room for all of `argv`. */
warpmill_status read_arguments(char **argv, invocation *call, const command **chosen);
warpmill_status option_number(const invocation *call, option_id option, double *number); /* unchanged if not given */
const command *find_command(const char *name);
void list_options(unsigned wanted);
extern const unsigned COMMON_OPTIONS;

/* help.c */
void help_overview(FILE *to);
void help_command(const command *about);
void help_problem(const cJSON *problem);

/* help_columns.c: the lines under a field that is, or may be, a table. They print nothing for another field. */
void help_input_columns(const cJSON *field, int indent);
void help_output_columns(const cJSON *field, int indent);

/* fields.c: the words after the problem's name, as a request. */
warpmill_status read_fields(invocation *call, const cJSON *problem, warpmill_request *request);
bool schema_takes(const cJSON *field, const char *type);
bool has_text(const cJSON *list, const char *text);
bool schema_takes_index_or_name(const cJSON *field); /* as tsp's start does */

/* targets.c. The check is made before a job is submitted or awaited, so that a slip in -o wastes no run. */
warpmill_status check_outputs(const invocation *call, const cJSON *problem);
bool outputs_take_stdout(const invocation *call);

/* outputs.c */
warpmill_status save_outputs(const invocation *call, const warpmill_job *job);

/* show.c */
void show_job(const cJSON *job, bool with_hint);
void show_jobs(const cJSON *jobs);
void show_problems(const cJSON *document);
void show_devices(const cJSON *document);

/* progress.c: the line at the foot of a terminal, and Ctrl-C. */
void progress_attach(const invocation *call);
void progress_clear(void);
int progress_signal(void); /* the one that asked us to stop, or 0 */
void progress_catch_signals(warpmill_client *client);

/* terminal.c */
int terminal_columns(FILE *stream);
/* As fprintf, but with control characters shown as '?', since texts come from files and servers. Returns the width. */
int print_safely(FILE *to, const char *format, ...) __attribute__((format(printf, 2, 3)));
void print_wrapped(const char *text, int column, int indent); /* from `column`; ends the line */
typedef struct {
    char text[40];
} phrase;
phrase phrase_number(double number, int digits);
phrase phrase_duration(double seconds);
phrase phrase_bytes(double bytes);

/* report.c */
warpmill_status complain(const invocation *call, warpmill_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
warpmill_status reported(const invocation *call, warpmill_status status); /* of a call to the library */
void report_warnings(const warpmill_job *job);

/* fetch.c. `text`, if not NULL, gets the reply as it came. */
warpmill_status fetch(const invocation *call, const char *path, cJSON **document, char **text);
warpmill_status fetch_problem(const invocation *call, const char *name, cJSON **problem, char **text);
