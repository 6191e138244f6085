/* The command line. getopt cannot read it: which flags take a value is known only once the server has described the
 * problem. So the command's own options are taken out here, and the rest is kept in order for fields.c. */
#include "arguments.h"

#include "report.h"
#include "terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct option {
    const char *name, *letter;
    const char *value; /* NULL for a switch */
    const char *help;
} options[OPTIONS] = {
    [OUTPUT] =
        {"--output", "-o", "PATH",
         "FILE.npy, .csv, .png or .vti saves the main output, or the array or table that the file is named after; "
         "NAME=FILE saves that array or table; FILE.json the whole result; FILE.geojson the table of places; "
         "FOLDER/ every array and table; and - writes to standard output. May be repeated"},
    [FORMAT] = {"--format", NULL, "LIST",
                "of npy, csv, json, png, vti and geojson, for a folder (npy) or standard output (csv). A folder gets a "
                "table as CSV if it can have none of those listed"},
    [EXAMPLE] = {"--example", NULL, NULL, "take the fields that are not given from the problem's example"},
    [KEY] = {"--key", NULL, "TEXT",
             "idempotency key: the same key and fields give the same job, not a second one; jobs lists only the job "
             "that has it"},
    [LABEL] = {"--label", NULL, "TEXT",
               "up to 200 bytes of your own: run and submit put it on the job, and other commands take all your jobs "
               "that have it"},
    [RESEND] = {"--resend", NULL, NULL,
                "send a file even if the server has it, which renews it and repairs a damaged copy"},
    [MAX_WAIT] = {"--max-wait", NULL, "SECONDS", "give up waiting after this long, with exit code 5"},
    [STATUS] = {"--status", NULL, "STATUS", "only queued, running, succeeded, failed or cancelled jobs"},
    [PROBLEM] = {"--problem", NULL, "NAME", "only jobs of this problem"},
    [OWNER] = {"--owner", NULL, "NAME",
               "for an administrator: this owner's jobs in place of your own; '*' for all jobs, or : for those with no "
               "owner"},
    [LIMIT] = {"--limit", NULL, "N", "how many jobs to list (20); 0 lists them all, which is the default with --label"},
    [INLINE] = {"--inline", NULL, "N", "with --json, arrays and tables of more cells are only linked (100000)"},
    [JSON] = {"--json", NULL, NULL, "print the server's JSON, with every digit, in place of a summary"},
    [QUIET] = {"--quiet", "-q", NULL, "print no progress, notes or summary"},
    [URL] = {"--url", NULL, "URL", "the server ($WARPMILL_URL, or http://localhost:8080)"},
    [TOKEN] = {"--token", NULL, "SECRET", "better given as $WARPMILL_TOKEN, which other users cannot see"},
    [CA_FILE] = {"--ca-file", NULL, "FILE", "certificates to trust ($WARPMILL_CA_FILE, or the system's)"},
    [RETRY_FOR] = {"--retry-for", NULL, "SECONDS",
                   "how long to bear with an absent or busy server ($WARPMILL_RETRY_FOR, or 300; 3 until it has "
                   "answered once)"},
    [HELP] = {"--help", "-h", NULL, "show help; after a problem's name, its fields"},
    [VERSION] = {"--version", NULL, NULL, "show the version"},
};

const unsigned COMMON_OPTIONS =
    WITH(JSON) | WITH(QUIET) | WITH(URL) | WITH(TOKEN) | WITH(CA_FILE) | WITH(RETRY_FOR) | WITH(HELP) | WITH(VERSION);

void list_options(unsigned wanted)
{
    for (const struct option *o = options; o < options + OPTIONS; o++)
        if (wanted & WITH(o - options))
            print_wrapped(o->help,
                          printf("  %s%s%s %s", o->letter ? o->letter : "", o->letter ? ", " : "", o->name,
                                 o->value ? o->value : ""),
                          24);
}

const command *find_command(const command *table, const char *name)
{
    for (const command *each = table; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

/* Sets `value` if the word carries one, as --url=U and -oFILE do. */
static const struct option *find_option(const char *word, const char **value)
{
    const size_t size = strcspn(word, "=");
    for (const struct option *o = options; o < options + OPTIONS; o++) {
        if (strlen(o->name) == size && strncmp(word, o->name, size) == 0) {
            *value = word[size] ? word + size + 1 : NULL;
            return o;
        }
        if (o->letter && strncmp(word, o->letter, 2) == 0 && (o->value || !word[2])) {
            *value = word[2] ? word + 2 : NULL;
            return o;
        }
    }
    return NULL;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

static warpmill_status check_operands(const invocation *call, const command *chosen, int count)
{
    const bool label_stands_in = chosen->label_replaces_words && call->values[LABEL];
    if (label_stands_in && count > 0)
        return report_error(call, WARPMILL_BAD_INPUT, "%s takes ids or --label, not both", chosen->name);
    if (!label_stands_in && (count < chosen->least_words || count > chosen->most_words))
        return report_error(call, WARPMILL_BAD_INPUT, "usage: warpmill %s %s%s", chosen->name, chosen->operands,
                            chosen->label_replaces_words ? ", or --label TEXT" : "");
    /* An empty label, as from a variable that is not set, would match every job, or mark none. */
    if (call->values[LABEL] && !*call->values[LABEL])
        return report_error(call, WARPMILL_BAD_INPUT, "--label must not be empty");
    return WARPMILL_OK;
}

static warpmill_status check_use(const invocation *call, const command *chosen)
{
    int count = 0;
    for (int id = 0; id < OPTIONS; id++)
        if (call->values[id] && !((chosen->options | COMMON_OPTIONS) & WITH(id)))
            return report_error(call, WARPMILL_BAD_INPUT, "%s does not take %s", chosen->name, options[id].name);
    for (; call->words[count]; count++)
        if (is_flag(call->words[count]) && (count == 0 || !(chosen->options & WITH(EXAMPLE))))
            return report_error(call, WARPMILL_BAD_INPUT, "%s does not take %s here; see warpmill %s --help",
                                chosen->name, call->words[count], chosen->name);
    return call->values[HELP] ? WARPMILL_OK : check_operands(call, chosen, count);
}

warpmill_status read_arguments(char **argv, const command *table, invocation *call, const command **chosen)
{
    const char **output = call->outputs, **word = call->words;
    for (argv++; *argv; argv++) {
        const char *value = NULL;
        const struct option *o = find_option(*argv, &value);
        if (!o) {
            *word++ = *argv;
            continue;
        }
        if (o->value ? !value && !argv[1] : value != NULL)
            return report_error(call, WARPMILL_BAD_INPUT, o->value ? "%s needs a value" : "%s takes no value", o->name);
        call->values[o - options] = !o->value ? "" : value ? value : *++argv;
        if (o == &options[OUTPUT])
            *output++ = call->values[OUTPUT];
    }
    *chosen = call->words[0] ? find_command(table, call->words[0]) : NULL;
    if (call->words[0] && !*chosen)
        return report_error(call, WARPMILL_BAD_INPUT, "there is no command %s; warpmill --help lists them",
                            call->words[0]);
    if (!*chosen)
        return WARPMILL_OK;
    call->words++;
    return check_use(call, *chosen);
}

warpmill_status option_number(const invocation *call, option_id option, double *number)
{
    char *end = NULL;
    const char *text = call->values[option];
    if (!text)
        return WARPMILL_OK;
    *number = strtod(text, &end);
    if (end == text || *end || !(*number >= 0))
        return report_error(call, WARPMILL_BAD_INPUT, "%s must be a number, at least 0, not %s", options[option].name,
                            text);
    return WARPMILL_OK;
}
