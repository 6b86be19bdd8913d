/* How batch mode chooses profiles, reports notices and fails. */
#include "command.h"
#include "support/nsys_sample.h"

#define HEADER "Kernel_Name,Start_Timestamp,End_Timestamp\n"

static const char vcopy[] = SAMPLE("mi100-vcopy-channels.txt");
static const char mixbench[] = SAMPLE("mi200-mixbench-timestamps.txt");
static const char samples[] = SAMPLE("");

static const char *write_two_profiles(Fixture *fixture)
{
    scratch_write(fixture, "run.csv", HEADER "old,10,30\n");
    scratch_write(fixture, "run2.csv", HEADER "new,10,15\n");
    return fixture->folder;
}

static void text_puts_each_profile_under_a_heading(void **state)
{
    const char *folder = write_two_profiles(*state);
    scratch_write(*state, "x\033[2J.csv", HEADER "odd,1,2\n");
    const char *text = COMMAND_OUTPUT(*state, folder, "--columns=kernel");
    assert_contains(text, "== run ==\nkernel\nold\n\n== run2 ==\nkernel\nnew\n\n== x");
    assert_lacks(text, "\033");
}

static void other_formats_need_one_profile(void **state)
{
    const char *folder = write_two_profiles(*state);
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, folder, "--format=json"), "--profile: run, run2");
    assert_string_equal(COMMAND_CSV(*state, folder, "--columns=kernel", "--profile=2$"), "kernel\nnew\n");
    assert_string_equal(COMMAND_CSV(*state, folder, "--columns=kernel", "--profile=run"), "kernel\nold\n");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, folder, "--profile=walk"), "none of: run, run2");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, folder, "--profile=("), "--profile '(', column 2");
    assert_string_equal(COMMAND_CSV(*state, samples, "--view=groups", "--columns=group", "--limit=1"),
                        "group\n0\n");
}

/* The bad cell lies beyond what opening samples, in a column that the kernels view does not read. */
static const char *write_late_fault(Fixture *fixture)
{
    Text content = {0};
    text_add(&content, "Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES\n");
    for (int line = 2; line <= 5000; line++) text_printf(&content, "k,1,2,%s\n", line == 4321 ? "oops" : "7");
    const char *path = scratch_write(fixture, "late.csv", text_string(&content));
    text_done(&content);
    return path;
}

static void strict_checks_every_column_and_fails_on_a_notice(void **state)
{
    const char *path = write_late_fault(*state);
    assert_string_equal(COMMAND(*state, path).messages, "");
    assert_contains(COMMAND(*state, path, "--columns=SQ_WAVES").messages, "late.csv:4321: ");
    const CommandOutcome strict = COMMAND(*state, path, "--strict");
    assert_int_equal(strict.kind, ERROR_INPUT);
    assert_string_equal(strict.error, "--strict: 1 notice");
    assert_string_equal(strict.output, "");
    assert_contains(strict.messages, "late.csv:4321: ");
    assert_int_equal(COMMAND(*state, mixbench, "--strict").kind, ERROR_NONE);
}

static void strict_counts_a_shared_notice_once(void **state)
{
    const char *path = write_late_fault(*state);
    assert_string_equal(COMMAND_ERROR(*state, ERROR_INPUT, path, "--baseline", path, "--strict"),
                        "--strict: 1 notice");
}

static void the_notices_view_checks_every_column(void **state)
{
    const CommandOutcome outcome =
        COMMAND(*state, write_late_fault(*state), "--view=notices", "--format=csv");
    assert_contains(outcome.output, "/late.csv,4321,");
    assert_string_equal(outcome.messages, "");
}

static void skipped_files_are_notices_too(void **state)
{
    const char *folder = write_two_profiles(*state);
    scratch_write(*state, "caf\xE9.log", "nothing to see\n");
    assert_contains(COMMAND(*state, folder).messages, ".log:1: skipped: not a known format");
    const CommandOutcome alone = COMMAND(*state, folder, "--view=notices", "--format=csv");
    assert_contains(alone.output, "/café.log,1,skipped: not a known format");
    assert_string_equal(alone.messages, "");
    assert_string_equal(COMMAND_ERROR(*state, ERROR_INPUT, folder, "--view=notices", "--strict"),
                        "--strict: 1 notice");

    write_late_fault(*state);
    const char *both = COMMAND_CSV(*state, folder, "--view=notices");
    assert_contains(both, "/café.log,1,");
    assert_contains(both, "/late.csv,4321,");
    const char *text = COMMAND_OUTPUT(*state, folder, vcopy, "--view=notices");
    assert_contains(text, "== late ==\n");
    assert_contains(strstr(text, "== skipped files ==\n"), "/café.log");
}

static void bad_usage_quotes_the_option_at_fault(void **state)
{
    static const char *const cases[][3] = {
        {"--view=kernels", "--filter=!a(", "--filter '!a(', column 4: missing closing parenthesis"},
        {"--view=kernels", "--where=durtion_ns > 1",
         "column 1: there is no column 'durtion_ns'; did you mean duration_ns?"},
        {"--view=kernels", "--where=1 +\n+", "--where '1 + +', column 5: expected a number"},
        {"--view=kernels", "--where=kernel", "this is text"},
        {"--view=kernels", "--where=TCC_HIT[*] > 1", "a value per channel"},
        {"--view=kernels", "--derive=x = 1 + nope", "--derive 'x = 1 + nope', column 9: there is no column"},
        {"--view=kernels", "--derive=Calls=1", "there is a column Calls already"},
        {"--derive=a=b", "--derive=b=a", "depends on itself"},
        {"--view=kernels", "--kind=SGPR=big", "write NAME=count"},
        {"--view=kernels", "--kind=nope=count", "no column 'nope'"},
        {"--view=kernels", "--columns=kernel,,calls", "a name is empty"},
        {"--view=kernels", "--columns=", "a name is empty"},
        {"--view=kernels", "--sort=-totl_ns", "did you mean total_ns?"},
        {"--view=kernels", "--sort=TCC_HIT", "a value per channel"},
        {"--view=kernels", "--by=nope", "--by 'nope': there is no column"},
        {"--view=kernels", "--match-columns=!a(", "--match-columns '!a(', column 4: "},
        {"--view=kernels", "--metric=TCC_HIT", "the kernels view does not take --metric"},
        {"--view=timeline", "--by=kernel", "the timeline view does not take --by"},
        {"--view=channels", "--metric=duration_ns", "needs a number per channel"},
        {"--view=channels", "--columns=valu", "did you mean value?"},
        {"--view=channels", "--match-columns=(", "--match-columns '(', column 2: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, vcopy, cases[i][0], cases[i][1]), cases[i][2]);
}

static void bad_input_names_the_file_and_the_cause(void **state)
{
    Fixture *fixture = *state;
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, fixture->folder), "has no files to open");
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, scratch_path(fixture, "no\nsuch")),
                    "/no such: cannot open: No such file");
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, scratch_write(fixture, "empty", "")),
                    "/empty: the file is empty");
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, scratch_write(fixture, "prose", "Dear reader,\n")),
                    "/prose:1: not a known format");
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, mixbench, "--view=channels"),
                    "timestamps.txt: nothing for the channels view, which needs");
    assert_contains(
        COMMAND_ERROR(fixture, ERROR_INPUT, mixbench, "--output", scratch_path(fixture, "none/out.csv")),
        "none/out.csv: cannot write: No such file");
}

static void a_column_regex_picks_from_the_files_columns(void **state)
{
    assert_string_equal(COMMAND_CSV(*state, vcopy, "--match-columns=^calls|hit.1]", "--limit=0"),
                        "kernel,calls,TCC_HIT[1]\n");
    assert_string_equal(COMMAND_CSV(*state, vcopy, "--match-columns=!_ns", "--derive=x=1", "--limit=0"),
                        "kernel,calls,percent,x\n");
}

static const char *write_real_valued_trace(Fixture *fixture)
{
    uint64_t seed = 11;
    Text content = {0};
    text_add(
        &content,
        "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp,FetchSize,MemUnitBusy,TCC_REQ[0],TCC_REQ[1]\n");
    for (int row = 0; row < 9000; row++) {
        int draws[6];
        for (size_t i = 0; i < COUNT_OF(draws); i++) draws[i] = (int)random_below(&seed, 100000);
        text_printf(&content, "k%d,%d,%d,%d,%d.1e%d,%d.%d,%d,%d\n", draws[0] % (row % 2 ? 3 : 1500), row % 3,
                    draws[1] + 1, draws[1] + 1 + draws[2] % 99, draws[3], row % 9 - 6, draws[4] % 100,
                    draws[4], draws[5], row);
    }
    const char *path = scratch_write(fixture, "reals.csv", text_string(&content));
    text_done(&content);
    return path;
}

static void results_do_not_depend_on_threads_or_memory(void **state)
{
    static const char *const queries[][3] = {
        {"--view=kernels", "--match-columns=.", "--derive=x=FetchSize / duration_ns"},
        {"--view=dispatches", "--where=duration_ns > mean_ns", "--sort=-MemUnitBusy"},
        {"--view=channels", "--by=queue", "--metric=TCC_REQ[*] / 7 / FetchSize"},
        {"--view=timeline", "--filter=1", "--sort=-gap_ns"},
    };
    static const char *const limits[][2] = {
        {"--threads=2", "--memory=64M"}, {"--threads=7", "--memory=64M"}, {"--threads=2", "--memory=0"}};
    const char *path = write_real_valued_trace(*state);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *const *query = queries[i];
        const char *expected = COMMAND_CSV(*state, path, query[0], query[1], query[2], "--threads=1");
        assert_true(strlen(expected) > 100);
        for (size_t k = 0; k < COUNT_OF(limits); k++)
            assert_int_equal(
                strcmp(COMMAND_CSV(*state, path, query[0], query[1], query[2], limits[k][0], limits[k][1]),
                       expected),
                0);
    }
}

/* The plain list does without a database's API calls. The first kernel starts 250 ns after the first of
 * those. */
static void a_kernel_list_that_names_a_column_sees_the_activities(void **state)
{
    const char *path = write_nsys_sample(*state, "report.sqlite", "");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=kernels"),
                        COMMAND_CSV(*state, path, "--view=kernels", "--strict"));
    assert_contains(COMMAND_CSV(*state, path, "--view=kernels", "--by=launch"), "cudaLaunchKernel");
    assert_contains(COMMAND_CSV(*state, path, "--view=kernels", "--where=time == 250"), "scale<int>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_kernel_list_that_names_a_column_sees_the_activities),
        FIXTURE_TEST(text_puts_each_profile_under_a_heading),
        FIXTURE_TEST(other_formats_need_one_profile),
        FIXTURE_TEST(strict_checks_every_column_and_fails_on_a_notice),
        FIXTURE_TEST(strict_counts_a_shared_notice_once),
        FIXTURE_TEST(the_notices_view_checks_every_column),
        FIXTURE_TEST(skipped_files_are_notices_too),
        FIXTURE_TEST(bad_usage_quotes_the_option_at_fault),
        FIXTURE_TEST(bad_input_names_the_file_and_the_cause),
        FIXTURE_TEST(a_column_regex_picks_from_the_files_columns),
        FIXTURE_TEST(results_do_not_depend_on_threads_or_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
