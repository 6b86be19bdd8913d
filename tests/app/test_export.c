/* The formats of tables, and the care that is taken over the output file. */
#include "command.h"

#include "support/packing.h"

#include <countertop/export/export.h>

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char mixbench[] = SAMPLE("mi200-mixbench-timestamps.txt");

static const char awkward[] = "Kernel_Name,Start_Timestamp,End_Timestamp,\"a,\"\"b\"\"\"\n"
                              "\"f<1, 2>\",1,1501,0.1\n"
                              "\"say \"\"é\"\"\\\",1,2,\n"
                              "\"a\tb|c\",1,3,-3\n"
                              "\"x\ny\033z\",1,4,9007199254740993\n";

static const char *in_format(Fixture *fixture, const char *format, const char *columns)
{
    return COMMAND_OUTPUT(fixture, scratch_write(fixture, "awkward.csv", awkward), "--view=dispatches",
                          columns, "--format", format);
}

#define NAME_AND_ODD "--match-columns=^kernel|^a,"

static void csv_and_tsv_quote_what_needs_it(void **state)
{
    assert_string_equal(in_format(*state, "csv", NAME_AND_ODD), "dispatch,kernel,\"a,\"\"b\"\"\"\n"
                                                                ",\"f<1, 2>\",0.1\n"
                                                                ",\"say \"\"é\"\"\\\",\n"
                                                                ",a\tb|c,-3\n"
                                                                ",\"x\ny\033z\",9007199254740993\n");
    assert_string_equal(in_format(*state, "tsv", "--columns=kernel,duration_ns"), "kernel\tduration_ns\n"
                                                                                  "f<1, 2>\t1500\n"
                                                                                  "\"say \"\"é\"\"\\\"\t1\n"
                                                                                  "\"a\tb|c\"\t2\n"
                                                                                  "\"x\ny\033z\"\t3\n");
    assert_string_equal(in_format(*state, "csv", "--columns=gpu"), "gpu\n\"\"\n\"\"\n\"\"\n\"\"\n");
}

static void csv_quotes_blanks_that_a_reader_would_trim(void **state)
{
    assert_string_equal(COMMAND_CSV(*state, mixbench, "--derive=a=' x'", "--derive=b='\tx'",
                                    "--derive=c='x\t'", "--derive=d=''", "--columns=a,b,c,d", "--limit=1"),
                        "a,b,c,d\n\" x\",'\tx,\"x\t\",\"\"\n");
}

static void json_escapes_and_has_null(void **state)
{
    assert_string_equal(
        in_format(*state, "json", NAME_AND_ODD),
        "[\n"
        "  {\"dispatch\": null, \"kernel\": \"f<1, 2>\", \"a,\\\"b\\\"\": 0.1},\n"
        "  {\"dispatch\": null, \"kernel\": \"say \\\"é\\\"\\\\\", \"a,\\\"b\\\"\": null},\n"
        "  {\"dispatch\": null, \"kernel\": \"a\\u0009b|c\", \"a,\\\"b\\\"\": -3},\n"
        "  {\"dispatch\": null, \"kernel\": \"x\\u000ay\\u001bz\", \"a,\\\"b\\\"\": 9007199254740993}\n"
        "]\n");
    assert_string_equal(in_format(*state, "json", "--limit=0"), "[]\n");
}

static void text_and_markdown_align_and_show_no_control_characters(void **state)
{
    assert_string_equal(in_format(*state, "text", "--columns=kernel,duration_ns,gpu"),
                        "kernel    duration  gpu\n"
                        "f<1, 2>   1,500 ns    -\n"
                        "say \"é\"\\      1 ns    -\n"
                        "a b|c         2 ns    -\n"
                        "x y?z         3 ns    -\n");
    assert_string_equal(strchr(in_format(*state, "markdown", "--columns=kernel,duration_ns"), '|'),
                        "| kernel    | duration |\n"
                        "|-----------|---------:|\n"
                        "| f\\<1, 2\\> | 1,500 ns |\n"
                        "| say \"é\"\\\\ |     1 ns |\n"
                        "| a b\\|c    |     2 ns |\n"
                        "| x y?z     |     3 ns |\n");
}

static void check_round_trip(Fixture *fixture, const char *path, const char *name)
{
    const char *copy = scratch_path(fixture, name);
    COMMAND_OUTPUT(fixture, path, "--view=dispatches", "--output", copy);
    Profile *original = profile_retain(load(fixture, path));
    const Table *before = original->tables[SUBJECT_DISPATCHES];
    const Table *after = load(fixture, copy)->tables[SUBJECT_DISPATCHES];
    assert_int_equal(after->row_count, before->row_count);
    for (size_t i = 0; i < before->columns.count; i++) {
        const Column *column = &before->columns.items[i];
        for (size_t row = 0; !column->hidden && row < before->row_count; row += 1 + row / 8)
            assert_string_equal(cell_text(fixture, after, column->name, row),
                                cell_text(fixture, before, column->name, row));
    }
    profile_release(original);
    assert_string_equal(COMMAND_CSV(fixture, copy, "--view=dispatches"),
                        COMMAND_CSV(fixture, path, "--view=dispatches"));
    assert_string_equal(COMMAND_CSV(fixture, copy), COMMAND_CSV(fixture, path));
}

static void exported_dispatches_read_back(void **state)
{
    check_round_trip(*state, mixbench, "copy.csv");
    check_round_trip(*state, SAMPLE("mi100-vcopy-channels.txt"), "copy.tsv");
    check_round_trip(*state, scratch_write(*state, "awkward.csv", awkward), "copy.csv");
}

static void marked_rows_keep_the_views_order(void **state)
{
    Fixture *fixture = *state;
    Profile *profile = load(fixture, scratch_write(fixture, "awkward.csv", awkward));
    const Query query = {"dispatches", .columns = "duration_ns", .sort = "duration_ns", .limit = SIZE_MAX};
    Result *result = view_run(fixture->engine, profile, &query, SHAPE_ROWS, &fixture->task);
    RowSet *marked = row_set_none(4);
    row_set_add(marked, 0);
    row_set_add(marked, 2);
    const char *path = scratch_path(fixture, "marked.csv");
    Output output;
    assert_true(output_open(&output, path, &fixture->task.error) &&
                export_result(result, marked, &(ExportSetup){export_format_for_path(path)}, &output,
                              &fixture->task) &&
                output_close(&output, true, &fixture->task.error));
    assert_string_equal(file_content(fixture, path), "duration_ns\n2\n1500\n");
    row_set_release(marked);
    result_release(result);
}

#define assert_spared(fixture, ...) \
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, "--format=csv", __VA_ARGS__), "never overwritten")

static void an_input_is_never_overwritten(void **state)
{
    Fixture *fixture = *state;
    const char *path = scratch_write(fixture, "awkward.csv", awkward);
    const char *alias = scratch_path(fixture, "link.csv");
    assert_int_equal(symlink(path, alias), 0);
    assert_spared(fixture, path, "--output", path);
    assert_spared(fixture, path, "--output", alias);
    assert_spared(fixture, fixture->folder, mixbench, "--profile=mixbench", "--output", path);

    const int standard_input = dup(STDIN_FILENO);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    dup2(file, STDIN_FILENO);
    const CommandOutcome redirected = COMMAND(fixture, "-", "--output", path);
    dup2(standard_input, STDIN_FILENO);
    close(standard_input);
    close(file);
    assert_contains(redirected.error, "never overwritten");
    assert_string_equal(file_content(fixture, path), awkward);
}

static void an_events_file_is_an_input_too(void **state)
{
    static const char events[] = "{ counter 1 }\n#0,v,g,n,n,PM_APPLE,Apples\n##0A\nAll the apples\n";
    const char *groups = scratch_write(*state, "groups",
                                       "#7,0,first,Fruit\n##0A\n0000000A,12345678,9ABCDEF0,00000001\nLong\n");
    const char *named = scratch_write(*state, "named", events);
    assert_spared(*state, groups, "--events", named, "--output", named);
    assert_spared(*state, groups, named, "--output", named);
    const char *beside = scratch_write(*state, "events", events);
    assert_spared(*state, groups, "--output", beside);
    assert_string_equal(file_content(*state, named), events);
    assert_string_equal(file_content(*state, beside), events);
}

static void a_failed_export_leaves_the_old_file(void **state)
{
    const char *path = scratch_write(*state, "out.csv", "old\n");
    COMMAND_ERROR(*state, ERROR_USAGE, mixbench, "--where=(", "--output", path);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    /* The first fails in the middle, and the second only when the file is closed. */
    static const char *const limits[] = {"--limit=167", "--limit=20"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, usual.rlim_max}), 0);
        const CommandOutcome outcome = COMMAND(*state, mixbench, limits[i], "--output", path);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_int_equal(outcome.kind, ERROR_INPUT);
        assert_contains(outcome.error, "out.csv: cannot write: File too large");
        assert_string_equal(file_content(*state, path), "old\n");
    }
    glob_t leftovers;
    assert_int_equal(glob(scratch_path(*state, "out.csv?*"), 0, NULL, &leftovers), GLOB_NOMATCH);
    globfree(&leftovers);
}

static void a_replaced_file_keeps_its_mode_and_its_links(void **state)
{
    const char *path = scratch_write(*state, "out.csv", "old\n");
    const char *alias = scratch_path(*state, "link.csv");
    assert_true(chmod(path, 0640) == 0 && symlink(path, alias) == 0);
    COMMAND_OUTPUT(*state, mixbench, "--columns=calls", "--limit=1", "--output", alias);
    assert_string_equal(file_content(*state, path), "calls\n1\n");
    struct stat status;
    assert_true(stat(path, &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
}

static void the_heading_of_a_kernel_list_counts_a_database_s_api_calls(void **state)
{
    const char *path =
        scratch_write_packed(*state, "run.db", pack_database,
                             file_content(*state, PROJECT_FOLDER "/tests/faults/inputs/rocpd.sql"));
    assert_contains(COMMAND_OUTPUT(*state, path, "--format=markdown"), "1 dispatch · 2 activities\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(csv_and_tsv_quote_what_needs_it),
        FIXTURE_TEST(csv_quotes_blanks_that_a_reader_would_trim),
        FIXTURE_TEST(json_escapes_and_has_null),
        FIXTURE_TEST(text_and_markdown_align_and_show_no_control_characters),
        FIXTURE_TEST(the_heading_of_a_kernel_list_counts_a_database_s_api_calls),
        FIXTURE_TEST(exported_dispatches_read_back),
        FIXTURE_TEST(marked_rows_keep_the_views_order),
        FIXTURE_TEST(an_input_is_never_overwritten),
        FIXTURE_TEST(an_events_file_is_an_input_too),
        FIXTURE_TEST(a_failed_export_leaves_the_old_file),
        FIXTURE_TEST(a_replaced_file_keeps_its_mode_and_its_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
