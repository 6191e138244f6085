/* The limits that control groups set on this process: a container's, a Slurm job's or a systemd unit's. */
#pragma once

/* Infinite where there is none. */
typedef struct {
    double cores, memory_bytes;
} wm_cgroup_limits;

/* The least of its own group's and of every group's above that. `membership` is the path of a file like
 * /proc/self/cgroup, and `mounts` that of a folder like /sys/fs/cgroup. */
wm_cgroup_limits wm_cgroup_read(const char *membership, const char *mounts);
