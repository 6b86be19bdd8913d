/* From paths and folders to named profiles. */
#include "support/support.h"

#include <sys/stat.h>
#include <unistd.h>

static const char rows[] = "Index,KernelName\n0,f\n";

static const char *scratch_folder(Fixture *fixture, const char *name)
{
    const char *path = scratch_path(fixture, name);
    assert_int_equal(mkdir(path, 0700), 0);
    return path;
}

static bool load_all(Fixture *fixture, const char *const *paths, size_t count)
{
    profiles_done(&fixture->profiles);
    const LoadRequest request = {
        fixture->engine, paths, count, fixture->options, fixture->skipped, profiles_keep, &fixture->profiles};
    return load_profiles(&request, &fixture->task);
}

static const char *profile_names(const Fixture *fixture)
{
    const char *names = "";
    for (size_t i = 0; i < fixture->profiles.count; i++)
        names = strings_printf(fixture->engine->strings, "%s %s", names, fixture->profiles.items[i]->name);
    return names + 1;
}

static const char *skipped(Fixture *fixture)
{
    return notices_text(fixture, &(Profile){.notices = fixture->skipped});
}

static void profiles_get_the_shortest_names_that_differ(void **state)
{
    Fixture *fixture = *state;
    scratch_folder(fixture, "a");
    scratch_folder(fixture, "b");
    static const char *const files[] = {"run10.csv", "run2.csv", "a/run.csv", "b/run.csv", "b/only.txt"};
    for (size_t i = 0; i < COUNT_OF(files); i++) scratch_write(fixture, files[i], rows);
    load(fixture, fixture->folder);
    assert_string_equal(profile_names(fixture), "a/run only b/run run2 run10");
}

static void files_that_differ_only_in_extension_keep_it(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "run.csv", rows);
    scratch_write(fixture, "run.txt", rows);
    load(fixture, fixture->folder);
    assert_string_equal(profile_names(fixture), "run.csv run.txt");
}

static void other_files_of_a_folder_are_skipped_with_a_notice(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "a.log", "hello\n");
    scratch_write(fixture, "b.csv", "title\nIndex,KernelName\n");
    scratch_write(fixture, "c.csv", rows);
    scratch_write(fixture, "README.md", "hello\n");
    scratch_folder(fixture, ".git");
    scratch_write(fixture, ".git/d.csv", rows);
    assert_int_equal(mkfifo(scratch_path(fixture, "fifo"), 0600), 0);
    assert_int_equal(symlink("nowhere", scratch_path(fixture, "dangling")), 0);
    load(fixture, fixture->folder);
    assert_string_equal(profile_names(fixture), "c");
    assert_contains(skipped(fixture), "/a.log:1: skipped: not a known format");
    assert_contains(skipped(fixture), "/b.csv:2: skipped: a header with no rows under it\n");
    assert_contains(skipped(fixture), "/fifo: skipped: not a readable file");
    assert_int_equal(notices_count(fixture->skipped), 4);
}

static void a_file_reached_twice_is_one_profile(void **state)
{
    Fixture *fixture = *state;
    const char *path = scratch_write(fixture, "a.csv", rows);
    assert_int_equal(symlink("a.csv", scratch_path(fixture, "latest")), 0);
    assert_int_equal(symlink(".", scratch_path(fixture, "loop")), 0);
    assert_true(load_all(fixture, (const char *[]){path, fixture->folder, path}, 3));
    assert_string_equal(profile_names(fixture), "a");
}

static void a_file_that_was_named_must_open(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "a.csv", rows);
    const char *log = scratch_write(fixture, "b.log", "hello\n");
    assert_false(load_all(fixture, (const char *[]){fixture->folder, log}, 2));
    assert_contains(fixture->task.error.message, "b.log:1: not a known format");
    assert_contains(load_error(fixture, scratch_path(fixture, "absent.csv")), "absent.csv: cannot open");
}

static void a_folder_with_nothing_to_open_says_why(void **state)
{
    Fixture *fixture = *state;
    assert_contains(load_error(fixture, fixture->folder), "the folder has no files to open");
    scratch_write(fixture, "pmc_perf.csv", "Index,KernelName\n");
    assert_contains(load_error(fixture, fixture->folder), "pmc_perf.csv:1: a header with no rows under it");
}

static void the_samples_folder_gives_eight_profiles(void **state)
{
    load(*state, SAMPLE(""));
    assert_string_equal(profile_names(*state), "mi100-vcopy-channels mi200-mixbench-timestamps "
                                               "mummi-spmz-systemg mummi-stream-mira power5-groups "
                                               "synthetic-mi300x synthetic-mummi synthetic-pytorch");
    assert_string_equal(skipped(*state), "");
}

static void a_shells_pattern_opens_like_the_folder(void **state)
{
    Fixture *fixture = *state;
    const char *const paths[] = {
        scratch_write(fixture, "README", "What we ran.\n"),
        scratch_write(fixture, "log.txt", "Profiling pass 1\n"),
        scratch_write(fixture, "plot.py", "import sys\n"),
        scratch_write(fixture, "pmc_dispatch_info.csv", "Dispatch_ID,Kernel_Name,GPU_ID\n0,k,1\n"),
        scratch_write(fixture, "pmc_perf.csv", rows)};
    assert_true(load_all(fixture, paths, COUNT_OF(paths)));
    assert_string_equal(profile_names(fixture), "pmc_perf");
    assert_int_equal(notices_count(fixture->skipped), 0);
    /* Without the workload, each is what the user asked for. */
    assert_true(load_all(fixture, &paths[3], 1));
    assert_string_equal(profile_names(fixture), "pmc_dispatch_info");
    assert_contains(load_error(fixture, paths[0]), "README:1: not a known format");
    assert_contains(load_error(fixture, paths[2]), "plot.py:1: source code or prose");
}

static void an_empty_file_is_missed_only_if_its_name_promises_measurements(void **state)
{
    Fixture *fixture = *state;
    const char *const paths[] = {scratch_write(fixture, "a.csv", rows),
                                 scratch_write(fixture, "job.err", "")};
    load(fixture, fixture->folder);
    assert_int_equal(notices_count(fixture->skipped), 0);
    scratch_write(fixture, "7_kernel_trace.csv", "");
    load(fixture, fixture->folder);
    assert_int_equal(notices_count(fixture->skipped), 1);
    assert_false(load_all(fixture, paths, COUNT_OF(paths)));
    assert_contains(fixture->task.error.message, "job.err: the file is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(profiles_get_the_shortest_names_that_differ),
        FIXTURE_TEST(files_that_differ_only_in_extension_keep_it),
        FIXTURE_TEST(other_files_of_a_folder_are_skipped_with_a_notice),
        FIXTURE_TEST(a_file_reached_twice_is_one_profile),
        FIXTURE_TEST(a_file_that_was_named_must_open),
        FIXTURE_TEST(a_folder_with_nothing_to_open_says_why),
        FIXTURE_TEST(the_samples_folder_gives_eight_profiles),
        FIXTURE_TEST(a_shells_pattern_opens_like_the_folder),
        FIXTURE_TEST(an_empty_file_is_missed_only_if_its_name_promises_measurements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
