#include "job_options.h"

#include <string.h>

const job_option job_options[] = {
    {"device", "--device DEVICE", "auto, cpu, cuda or cuda:N"},
    {"priority", "--priority N", "from -100 to 100; higher runs first"},
    {"timeout", "--timeout SECONDS", "running time after which the job fails"},
    {"keep_for", "--keep-for SECONDS",
     "how long the job is kept once it has ended; by default, and at most, the server's --keep"},
    {"keep_request", "--keep-request",
     "keep the request, of up to 64 KiB, with the job, so that the web page can fill its form from it", IS_SWITCH},
    {"header", "--header, --no-header",
     "whether CSV files begin with a header row; by default that is told from each file", IS_SWITCH},
    {"decimal", "--decimal MARK",
     "point or comma: the decimal mark of CSV files; by default that is told from each file"},
    {"rename", "--rename LIST",
     "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"},
    {0},
};

const job_option *find_job_option(const char *name)
{
    const job_option *option = job_options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option->name ? option : NULL;
}
