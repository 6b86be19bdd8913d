#include <countertop/base/host.h>

#include <countertop/base/memory.h>
#include <countertop/base/text.h>

#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { POLITE_THREADS = 8 };

/* Reads up to two numbers from a cgroup's file, and gives how many there were. "max" and -1 are none. */
static size_t read_numbers(const char *folder, const char *name, size_t numbers[2])
{
    Text path = {0};
    text_printf(&path, "%s/%s", folder, name);
    FILE *file = fopen(text_string(&path), "re");
    text_done(&path);
    if (!file) return 0;
    char line[64] = "";
    char *at = fgets(line, sizeof line, file);
    fclose(file);
    size_t count = 0;
    while (at && count < 2 && is_digit(*at)) {
        numbers[count++] = strtoull(at, &at, 10);
        at += *at == ' ';
    }
    return count;
}

static void tighten(CgroupLimits *limits, const char *folder)
{
    size_t numbers[2];
    if (read_numbers(folder, "memory.max", numbers) || read_numbers(folder, "memory.limit_in_bytes", numbers))
        limits->memory = MIN(limits->memory, numbers[0]);
    size_t period[2] = {0};
    if (read_numbers(folder, "cpu.max", numbers) == 2)
        period[0] = numbers[1];
    else if (read_numbers(folder, "cpu.cfs_quota_us", numbers))
        read_numbers(folder, "cpu.cfs_period_us", period);
    if (period[0] > 0) limits->cores = MIN(limits->cores, (numbers[0] + period[0] - 1) / period[0]);
}

/* A line of the membership file is "id:controllers:path"; version 2 names no controllers. */
static void tighten_along(CgroupLimits *limits, const char *root, Span line)
{
    Span id = {0};
    Span controllers = {0};
    if (!span_next_part(&line, ':', &id) || !span_next_part(&line, ':', &controllers) || !line.bytes) return;
    Text folder = {0};
    text_printf(&folder, "%s/%.*s", root, (int)controllers.length, controllers.bytes);
    for (Span step; span_next_part(&line, '/', &step);) {
        text_printf(&folder, "/%.*s", (int)step.length, step.bytes);
        tighten(limits, text_string(&folder));
    }
    text_done(&folder);
}

CgroupLimits cgroup_limits(const char *membership, const char *root)
{
    CgroupLimits limits = {SIZE_MAX, SIZE_MAX};
    FILE *file = fopen(membership, "re");
    if (!file) return limits;
    for (char line[4096]; fgets(line, sizeof line, file);)
        tighten_along(&limits, root, span_trim(span_of(line)));
    fclose(file);
    return limits;
}

static CgroupLimits own_cgroup_limits(void)
{
    return cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

size_t host_default_threads(void)
{
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                           : sysconf(_SC_NPROCESSORS_ONLN);
    const size_t quota = own_cgroup_limits().cores;
    return MAX(MIN(MIN((size_t)cores, quota), POLITE_THREADS), 1);
}

size_t host_memory_limit(void)
{
    const size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t allowed = own_cgroup_limits().memory;
    size_t least = MIN(physical, allowed);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0) least = MIN(least, limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0) least = MIN(least, limit.rlim_cur);
    return least;
}

size_t host_raise_open_file_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const bool raised = setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0;
    return raised ? limit.rlim_max : limit.rlim_cur;
}

const char *host_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] ? folder : "/tmp";
}

int64_t host_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
