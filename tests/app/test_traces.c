/* What a trace's export keeps, and what no output may show of it. */
#include "command.h"

#include <countertop/export/export.h>

/* The two ranks of a job, which have this wherever a field is not read. */
#define SECRET "hunter2"
#define JOB CASE("traces/secrets")
#define RANK CASE("traces/secrets/a.json")

static bool keeps_secret(CommandOutcome outcome)
{
    assert_lacks(outcome.output, SECRET);
    assert_lacks(outcome.messages, SECRET);
    if (outcome.kind != ERROR_NONE) assert_lacks(outcome.error, SECRET);
    return outcome.kind == ERROR_NONE;
}

static void no_view_or_export_shows_a_secret(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    size_t shown = 0;
    for (size_t view = 0; view_at(view); view++) {
        const char *name = view_at(view)->name;
        for (size_t format = 0; export_format_at(format); format++)
            shown += keeps_secret(COMMAND(*state, JOB, "--view", name, "--format",
                                          export_format_name(export_format_at(format))));
        shown += keeps_secret(COMMAND(*state, RANK, "--view", name, "--columns", "/./"));
    }
    assert_true(shown > 30);
    assert_true(keeps_secret(COMMAND(*state, JOB, "--format=html")));
    assert_true(keeps_secret(COMMAND(*state, JOB, "--view=timeline", "--format=trace")));
}

static void no_fault_shows_a_secret(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    Fixture *fixture = *state;
    const char *whole = file_content(fixture, RANK);
    size_t faults = 0;
    for (const char *at = whole; (at = strstr(at, SECRET)) != NULL && faults < 20; at++, faults++) {
        const char *broken =
            strings_printf(fixture->engine->strings, "%.*s\"%s", (int)(at - whole), whole, at);
        const CommandOutcome outcome =
            COMMAND(fixture, scratch_write(fixture, "broken.json", broken), "--strict");
        assert_false(keeps_secret(outcome));
    }
    assert_int_equal(faults, 20);
}

static void an_export_reads_back_as_it_was(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    static const char *const columns[][2] = {
        {"--view=timeline", "--columns=lane,kernel,start_ns,duration_ns,time"},
        {"--view=dispatches",
         "--columns=kernel,gpu,queue,correlation,grid,workgroup,collective_name,message_bytes"}};
    const char *const paths[] = {RANK, JOB};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *copy = scratch_write(
            *state, "copy.json", COMMAND_OUTPUT(*state, paths[i], "--view=timeline", "--format=trace"));
        for (size_t k = 0; k < COUNT_OF(columns); k++)
            assert_string_equal(
                COMMAND_CSV(*state, copy, columns[k][0], columns[k][1], "--sort=start_ns", "--strict"),
                COMMAND_CSV(*state, paths[i], columns[k][0], columns[k][1], "--sort=start_ns"));
        const Table *others = load(*state, copy)->tables[SUBJECT_ACTIVITIES];
        assert_string_equal(cell_text(*state, others, "gpu", 0), "0");
        assert_string_equal(cell_text(*state, others, "shapes", 5), "[[8,4],[4,2]]");
        assert_string_equal(cell_text(*state, others, "process", 5), "40");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(no_view_or_export_shows_a_secret),
        FIXTURE_TEST(no_fault_shows_a_secret),
        FIXTURE_TEST(an_export_reads_back_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
