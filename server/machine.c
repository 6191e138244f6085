#include "server/machine.h"

#include "compute/core/text.h"
#include "server/cgroup.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Empty if it cannot be read. */
static void read_line(const char *path, char *line, int capacity)
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, capacity, file))
        *line = '\0';
    if (file)
        fclose(file);
}

static wm_cgroup_limits own_limits(void)
{
    return wm_cgroup_read("/proc/self/cgroup", "/sys/fs/cgroup");
}

int wm_machine_cores(void)
{
    cpu_set_t allowed;
    const double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                             : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(fmin(cores, ceil(own_limits().cores)), 1);
}

double wm_machine_memory_bytes(void)
{
    return fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), own_limits().memory_bytes);
}

/* The second number of statm is the pages that are resident. */
double wm_machine_resident_bytes(void)
{
    char line[128];
    read_line("/proc/self/statm", line, sizeof line);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

#ifdef __aarch64__
/* An Arm processor tells only a part number. */
void wm_machine_name(char *name, int capacity)
{
    wm_text_copy(name, (size_t)capacity, "aarch64");
}
#else
void wm_machine_name(char *name, int capacity)
{
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, words + 4 * i, words + 4 * i + 1, words + 4 * i + 2, words + 4 * i + 3);
    const wm_span brand = wm_span_trim(wm_span_of((const char *)words));
    snprintf(name, (size_t)capacity, "%.*s", (int)brand.size, brand.data);
    wm_text_clean(name);
}
#endif

void wm_machine_network(char *name, int capacity)
{
    char boot[40];
    struct stat network = {0};
    read_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    stat("/proc/self/ns/net", &network);
    snprintf(name, (size_t)capacity, "%.*s/%lu", (int)strcspn(boot, "\n"), boot, (unsigned long)network.st_ino);
}
