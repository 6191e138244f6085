/* What each -o means, and whether it can be done. */
#pragma once

#include "invocation.h"

#include <limits.h>

/* A set of formats has a bit for each, in the order of their names. */
enum { AS_NPY = 1, AS_CSV = 2, AS_JSON = 4, AS_PNG = 8, AS_VTI = 16, AS_GEOJSON = 32, FORMAT_COUNT = 6 };
enum { ARRAY_FORMATS = AS_NPY | AS_CSV | AS_JSON | AS_PNG, TABLE_FORMATS = AS_CSV | AS_JSON };
extern const char *const format_names[FORMAT_COUNT];

#define JOB_FILE "job.json"

typedef struct {
    char output[96]; /* the array, table or group that is meant; empty if none was singled out */
    const char *path;
    bool is_folder;
    unsigned formats; /* just one, unless it is a folder */
} target;

warpmill_status read_target(const invocation *call, const char *word, const cJSON *problem, target *t);

/* Whether the target names this output, or its group. */
bool target_names(const target *t, const char *output);

/* Of the formats that an output can have, those that the folder gets: the ones asked for, or else NPY or CSV. */
unsigned formats_in_folder(const target *t, const char *output, unsigned possible);
void path_in_folder(char path[static PATH_MAX], const target *t, const char *name, const char *format);

/* Checks every -o before a job is submitted or awaited, so that a mistake in one does not waste a run. */
warpmill_status check_outputs(const invocation *call, const cJSON *problem);
