/* Limits are read from trees of files that are laid out as the kernel's are. */
#include "server/cgroup.h"
#include "tests/support/server.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

TestSuite(cgroup, .fini = server_finish, .timeout = 60);

/* `files` has a path and then a content for each. */
static wm_cgroup_limits limits_of(const char *membership, words files)
{
    for (; *files; files += 2) {
        for (const char *slash = strchr(*files, '/'); slash; slash = strchr(slash + 1, '/'))
            mkdir(server_file(text("%.*s", (int)(slash - *files), *files)), S_IRWXU);
        write_file(files[0], wm_span_of(files[1]));
    }
    return wm_cgroup_read(write_file("membership", wm_span_of(membership)), server_file(""));
}

Test(cgroup, a_slurm_step_has_the_least_of_the_limits_above_it)
{
    const wm_cgroup_limits limits = limits_of(
        "0::/slurm/job_7/step_0\n",
        WORDS("slurm/memory.max", "64000000000\n", "slurm/cpu.max", "250000 100000\n", "slurm/job_7/memory.max",
              "8000000000\n", "slurm/job_7/cpu.max", "800000 100000\n", "slurm/job_7/step_0/memory.max", "max\n",
              "slurm/job_7/step_0/cpu.max", "max 100000\n", "slurm/job_8/memory.max", "1000\n"));
    cr_assert(limits.cores == 2.5 && limits.memory_bytes == 8e9);
}

Test(cgroup, systemds_soft_limit_counts)
{
    const wm_cgroup_limits limits =
        limits_of("0::/a:b.service\n", WORDS("a:b.service/memory.high", "3000\n", "a:b.service/memory.max", "4000\n"));
    cr_assert(isinf(limits.cores) && limits.memory_bytes == 3000);
}

Test(cgroup, version_1_has_a_tree_for_each_controller)
{
    const wm_cgroup_limits limits =
        limits_of("5:cpuset:/other\n4:memory:/slurm/job\n3:cpuacct,cpu:/user\n0::/\n",
                  WORDS("memory/memory.limit_in_bytes", "9223372036854771712\n", "memory/slurm/memory.limit_in_bytes",
                        "5000\n", "cpu/cpu.cfs_quota_us", "-1\n", "cpu/cpu.cfs_period_us", "100000\n",
                        "cpu/user/cpu.cfs_quota_us", "150000\n", "cpu/user/cpu.cfs_period_us", "50000\n"));
    cr_assert(limits.cores == 3 && limits.memory_bytes == 5000);
}

Test(cgroup, a_container_sees_its_own_group_as_the_top)
{
    const wm_cgroup_limits limits =
        limits_of("0::/docker/abc\n", WORDS("memory.max", "7000\n", "cpu.max", "50000 100000\n"));
    cr_assert(limits.cores == 0.5 && limits.memory_bytes == 7000);
}
