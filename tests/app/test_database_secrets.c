/* Nsight Systems stores the program's environment, which nothing may show. */
#include "command.h"
#include "support/dispatch_text.h"
#include "support/nsys_sample.h"

#include <countertop/export/export.h>
#include <countertop/view/view.h>

static void no_view_or_export_has_the_environment(void **state)
{
    const char *path = write_nsys_sample(*state, "report.sqlite", "");
    size_t written = 0;
    for (size_t i = 0; view_at(i); i++) {
        for (size_t k = 0; export_format_at(k); k++) {
            const CommandOutcome outcome = COMMAND(*state, path, "--view", view_at(i)->name, "--format",
                                                   export_format_name(export_format_at(k)));
            assert_lacks(outcome.output, NSYS_SECRET);
            assert_lacks(outcome.messages, NSYS_SECRET);
            written += strstr(outcome.output, "scale") != NULL;
        }
    }
    assert_true(written >= 10);
}

/* The explorer's pages show a profile's description, command, notices and cells, hidden ones included. */
static void nothing_that_a_page_shows_has_the_environment(void **state)
{
    const Profile *profile = load(*state, write_nsys_sample(*state, "report.sqlite", ""));
    assert_null(profile->description);
    assert_null(profile->command);
    assert_null(profile->host);
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        const Table *table = profile->tables[subject];
        for (size_t i = 0; table && i < table->columns.count; i++)
            assert_lacks(column_text(*state, table, table->columns.items[i].name), NSYS_SECRET);
    }
    assert_string_equal(all_notices(*state), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(no_view_or_export_has_the_environment),
        FIXTURE_TEST(nothing_that_a_page_shows_has_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
