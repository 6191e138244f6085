/* Each line of the membership file is "id:controllers:path". Version 2 has one line with no controllers, and one tree.
 * Version 1 has a tree for each controller. In a container the deeper folders of the path may be missing, because its
 * own group is mounted as the top. */
#include "server/cgroup.h"

#include "compute/core/text.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's `index`th number, or infinity if there is none: no limit is written as "max" or -1. */
static double limit_in(const char *folder, const char *name, int index)
{
    char path[PATH_MAX + 32], line[128], *at = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    if (!fgets(line, sizeof line, file))
        *line = '\0';
    fclose(file);
    double number = 0;
    for (int i = 0; i <= index; i++)
        number = strtod(at, &at);
    return number > 0 ? number : INFINITY;
}

/* No quota over no period is NaN, which fmin passes over. Past memory.high the kernel all but stops the process. */
static void lower_to_group(wm_cgroup_limits *limits, const char *folder)
{
    static const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes", NULL};
    limits->cores = fmin(limits->cores, limit_in(folder, "cpu.max", 0) / limit_in(folder, "cpu.max", 1));
    limits->cores =
        fmin(limits->cores, limit_in(folder, "cpu.cfs_quota_us", 0) / limit_in(folder, "cpu.cfs_period_us", 0));
    for (const char *const *name = memory_files; *name; name++)
        limits->memory_bytes = fmin(limits->memory_bytes, limit_in(folder, *name, 0));
}

static void lower_up_the_tree(wm_cgroup_limits *limits, const char *mounts, wm_span tree, wm_span path)
{
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%.*s%.*s", mounts, (int)tree.size, tree.data, (int)path.size, path.data);
        lower_to_group(limits, folder);
        const char *slash = memrchr(path.data, '/', path.size);
        if (!slash)
            return;
        path.size = (size_t)(slash - path.data);
    }
}

wm_cgroup_limits wm_cgroup_read(const char *membership, const char *mounts)
{
    wm_cgroup_limits limits = {INFINITY, INFINITY};
    FILE *file = fopen(membership, "re");
    if (!file)
        return limits;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        wm_span path = {line, strcspn(line, "\n")};
        wm_span_split(&path, ':');
        wm_span controllers = wm_span_split(&path, ':');
        if (controllers.size == 0)
            lower_up_the_tree(&limits, mounts, controllers, path);
        while (controllers.size > 0) {
            const wm_span controller = wm_span_split(&controllers, ',');
            if (wm_span_is(controller, "cpu") || wm_span_is(controller, "memory"))
                lower_up_the_tree(&limits, mounts, controller, path);
        }
    }
    fclose(file);
    return limits;
}
