#include "support/support.h"

#include <countertop/base/host.h>

#include <sys/resource.h>
#include <sys/stat.h>

/* Writes a file, and the folders above it. */
static void put(Fixture *fixture, const char *name, const char *content)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(fixture, strings_intern(fixture->engine->strings, span_between(name, slash))),
              0700);
    scratch_write(fixture, name, content);
}

static void check_limits(Fixture *fixture, const char *membership, size_t memory, size_t cores)
{
    const CgroupLimits limits =
        cgroup_limits(scratch_write(fixture, "membership", membership), fixture->folder);
    assert_int_equal(limits.memory, memory);
    assert_int_equal(limits.cores, cores);
}

static void version_2_takes_the_tightest_ancestor(void **state)
{
    put(*state, "slurm/memory.max", "8000000\n");
    put(*state, "slurm/cpu.max", "1600000 100000\n");
    put(*state, "slurm/job/memory.max", "5000000\n");
    put(*state, "slurm/job/cpu.max", "max 100000\n");
    put(*state, "slurm/job/step/memory.max", "max\n");
    put(*state, "slurm/job/step/cpu.max", "250000 100000\n");
    put(*state, "slurm/other/memory.max", "1\n");
    check_limits(*state, "0::/slurm/job/step\n", 5000000, 3);
    check_limits(*state, "0::/slurm/job\n", 5000000, 16);
}

static void version_1_has_a_tree_per_controller(void **state)
{
    put(*state, "memory/memory.limit_in_bytes", "9223372036854771712\n");
    put(*state, "memory/user/memory.limit_in_bytes", "4294967296\n");
    put(*state, "cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put(*state, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put(*state, "cpu,cpuacct/batch/cpu.cfs_quota_us", "50000\n");
    put(*state, "cpu,cpuacct/batch/cpu.cfs_period_us", "100000\n");
    check_limits(*state, "9:memory:/user\n4:cpu,cpuacct:/batch\n1:name=systemd:/x\n", 4294967296, 1);
    check_limits(*state, "4:cpu,cpuacct:/\n", SIZE_MAX, SIZE_MAX);
}

static void a_container_sees_its_limits_at_the_root(void **state)
{
    put(*state, "memory.max", "1048576\n");
    put(*state, "cpu.max", "200000 100000\n");
    check_limits(*state, "0::/\n", 1048576, 2);
    check_limits(*state, "0::/docker/not-mounted-here", 1048576, 2);
}

static void nonsense_sets_no_limit(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "job/memory.max", "");
    put(fixture, "job/cpu.max", "100000 0\n");
    check_limits(fixture, "\nnonsense\n0:\n0::/job\n", SIZE_MAX, SIZE_MAX);
    assert_int_equal(cgroup_limits(scratch_path(fixture, "absent"), fixture->folder).memory, SIZE_MAX);
}

static void the_default_thread_count_is_polite(void **state)
{
    assert_in_range(host_default_threads(), 1, 8);
}

static void the_data_limit_bounds_memory(void **state)
{
    const size_t before = host_memory_limit();
    struct rlimit original;
    assert_int_equal(getrlimit(RLIMIT_DATA, &original), 0);
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its shadow memory alone is far above any such limit */
#endif
    assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){before / 2, original.rlim_max}), 0);
    const size_t limited = host_memory_limit();
    struct rlimit in_force;
    assert_int_equal(getrlimit(RLIMIT_DATA, &in_force), 0);
    assert_int_equal(setrlimit(RLIMIT_DATA, &original), 0);
    if (in_force.rlim_cur != before / 2) skip(); /* qemu-user accepts the limit and ignores it */
    assert_int_equal(limited, before / 2);
}

static void the_limit_on_open_files_rises_to_the_hard_one(void **state)
{
    struct rlimit limit;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 200}), 0);
    assert_int_equal(host_raise_open_file_limit(), 200);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(limit.rlim_cur, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(version_2_takes_the_tightest_ancestor),
        FIXTURE_TEST(version_1_has_a_tree_per_controller),
        FIXTURE_TEST(a_container_sees_its_limits_at_the_root),
        FIXTURE_TEST(nonsense_sets_no_limit),
        cmocka_unit_test(the_default_thread_count_is_polite),
        cmocka_unit_test(the_data_limit_bounds_memory),
        cmocka_unit_test(the_limit_on_open_files_rises_to_the_hard_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
