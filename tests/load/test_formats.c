/* What the formats declare about themselves, and the messages that are made of it. */
#include "rank_files.h"

#include <countertop/load/formats.h>

#include <stdio.h>

static void every_format_has_what_the_loader_will_ask_of_it(void **state)
{
    (void)state;
    for (const Format *const *each = all_formats; *each; each++) {
        const Format *format = *each;
        assert_true(format->read || format->when_alone);
        assert_true(!format->starts_live == !format->live_name);
        assert_true(!format->folder || (format->folder->markers && format->folder->leftovers &&
                                        format->folder->pass_folders && format->folder->process_extension));
        for (const NameRule *rule = format->file_names; rule && rule->text; rule++)
            assert_true(rule->role != FILE_MACHINE || (rule->extension && format->when_alone));
    }
}

/* Both files hold the same dispatch, so only their names decide whether they are one profile. */
static void only_declared_names_put_files_together(void **state)
{
    static const char *const cases[][3] = {
        {"pmc_perf_0.csv", "results_SQ_LEVEL_WAVES.csv", "2"},
        {"pmc_perf_0.csv", "pmc_perf_old.csv", "1 1"},
        {"a_kernel_trace.csv", "a_counter_collection.csv", "2"},
        {"a_kernel_trace.csv", "acounter_collection.csv", "1 1"},
        {"a_kernel_trace.csv", "a_results.csv", "2"},
        {"kernel_trace.csv", "results.csv", "1 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *paths[2];
        for (size_t k = 0; k < COUNT_OF(paths); k++)
            paths[k] = scratch_write(*state, cases[i][k], RANK_TRACE "1,f,100,200,1\n");
        assert_string_equal(files_per_profile(*state), cases[i][2]);
        for (size_t k = 0; k < COUNT_OF(paths); k++) assert_int_equal(remove(paths[k]), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_has_what_the_loader_will_ask_of_it),
        FIXTURE_TEST(only_declared_names_put_files_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
