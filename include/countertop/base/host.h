/* What this process may use of the machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The cores that affinity and the cgroup allow, but no more than is polite on a shared login node. */
size_t host_default_threads(void);

/* The least of physical memory, the cgroup's limit and the address-space and data limits. */
size_t host_memory_limit(void);

/* Raises the soft limit on open files to the hard one, and gives it. */
size_t host_raise_open_file_limit(void);

/* $TMPDIR, or else /tmp. */
const char *host_temporary_folder(void);

/* The tightest limits of the cgroup named in `membership` (/proc/self/cgroup) and its ancestors, under the
 * mount `root` (/sys/fs/cgroup), in either version's layout. SIZE_MAX where there is none. */
typedef struct CgroupLimits {
    size_t memory;
    size_t cores;
} CgroupLimits;

CgroupLimits cgroup_limits(const char *membership, const char *root);

/* Nanoseconds on a clock that never steps. */
int64_t host_clock(void);
