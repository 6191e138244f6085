/* The job options that are given as a problem's fields are. No problem's schema describes them. */
#pragma once

typedef struct {
    const char *name;
    const char *usage, *help;
    enum { TAKES_VALUE, IS_SWITCH } form;
} job_option;

extern const job_option job_options[]; /* one with no name ends it */

/* NULL if there is none of that name. */
const job_option *find_job_option(const char *name);
