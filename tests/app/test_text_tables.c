/* Tables of text keep their units and fit the terminal. */
#include "command.h"

#include <countertop/base/utf8.h>

static const char *derived(Fixture *fixture, const char *formula)
{
    const char *path =
        scratch_write(fixture, "one.csv", "Kernel_Name,Start_Timestamp,End_Timestamp\nk,1000,21000\n");
    const char *option = strings_printf(fixture->engine->strings, "--derive=x=%s", formula);
    const char *output = COMMAND_OUTPUT(fixture, path, option, "--columns=x");
    return strings_intern(fixture->engine->strings, span_trim(span_of(strchr(output, '\n') + 1)));
}

static void a_derived_time_keeps_its_unit(void **state)
{
    assert_contains(derived(*state, "duration_ns*2"), "40.0 µs");
    assert_contains(derived(*state, "end_ns-start_ns"), "20.0 µs");
    assert_contains(derived(*state, "total_ns/calls+5us"), "25.0 µs");
    assert_contains(derived(*state, "duration_ns>1us ? duration_ns/4 : 0"), "5.00 µs");
}

static void ratios_and_conversions_have_no_unit(void **state)
{
    static const char *const formulas[] = {
        "duration_ns/duration_ns", "duration_ns/1000",  "duration_ns*1e-6",
        "duration_ns/500ns",       "2/duration_ns",     "duration_ns*duration_ns",
        "duration_ns>5",           "sqrt(duration_ns)", "duration_ns+calls"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) assert_lacks(derived(*state, formulas[i]), "s");
}

static const char *fitted(Fixture *fixture, const char *path, const char *view)
{
    enum { WIDTH = 60 };
    setenv("COLUMNS", "60", true);
    const char *output = COMMAND_OUTPUT(fixture, path, view, "--limit=5");
    unsetenv("COLUMNS");
    Span rest = span_of(output);
    for (Span line; span_next_line(&rest, &line);) assert_true(utf8_width(line) <= WIDTH);
    return output;
}

static void text_fits_and_leaves_no_column_out(void **state)
{
    const char *mixbench = SAMPLE("mi200-mixbench-timestamps.txt");
    const char *kernels = fitted(*state, mixbench, "--view=kernels");
    assert_contains(kernels, "calls");
    assert_contains(kernels, "percent");
    assert_contains(fitted(*state, mixbench, "--view=dispatches"), "CompleteNs");
    assert_contains(fitted(*state, SAMPLE("synthetic-mi300x"), "--view=findings"), "\n    evidence: ");
    assert_contains(fitted(*state, SAMPLE("power5-groups.txt"), "--view=groups"), "mmcra");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_derived_time_keeps_its_unit),
        FIXTURE_TEST(ratios_and_conversions_have_no_unit),
        FIXTURE_TEST(text_fits_and_leaves_no_column_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
