/* A command line that cannot be obeyed says which part is at fault, and writes nothing. */
#include "command.h"

#define HEADER "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp"

typedef struct Refusal {
    const char *options[2];
    const char *message;
} Refusal;

static const char *profile(Fixture *fixture)
{
    return scratch_write(fixture, "new.csv", HEADER ",SQ_WAVES\n1,a,100,110,30\n");
}

static void bad_values_and_formulas_are_named(void **state)
{
    static const Refusal refusals[] = {
        {{"--scale=x"}, "no scale 'x'; choose from median, linear, log, share, change"},
        {{"--threshold=x"}, "--threshold needs a percentage"},
        {{"--fail-over=5"}, "--fail-over needs --baseline"},
        {{"--where=gpu or queue"}, "column 5: write || for that"},
        {{"--where=gpu and queue"}, "column 5: write && for that"},
        {{"--where=gpu ^ 2"}, "column 5: there is no operator ^"},
        {{"--where=zzzzzz(1)"}, "column 1: there is no function 'zzzzzz'"},
        {{"--where=kernel ~ '('"}, "missing closing parenthesis"},
        {{"--set=zzzzzz=1"}, "there is no machine constant 'zzzzzz'"},
        {{"--set=cu_count=0"}, "cu_count needs a number above zero"},
        {{"--set=arch=x"}, "written like gfx90a"},
        {{"--view=timeline", "--metric=kernel"}, "--metric 'kernel', column 1: the track needs one number"},
        {{"--view=correlate", "--metric=kernel"}, "--metric 'kernel', column 1: the metric needs one number"},
    };
    const char *path = profile(*state);
    for (const Refusal *own = refusals; own < refusals + COUNT_OF(refusals); own++)
        assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, path, own->options[0], own->options[1]),
                        own->message);
}

static void a_comparison_needs_its_columns_on_both_sides(void **state)
{
    static const Refusal refusals[] = {
        {{"--columns=nope"}, "--columns 'nope': there is no column"},
        {{"--sort=nope"}, "--sort 'nope': there is no column"},
        {{"--where=SQ_WAVES > 1"}, "in the baseline, --where 'SQ_WAVES > 1'"},
    };
    const char *path = profile(*state);
    const char *old = scratch_write(*state, "old.csv", HEADER "\n1,a,100,105\n");
    for (const Refusal *own = refusals; own < refusals + COUNT_OF(refusals); own++)
        assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, path, "--baseline", old, own->options[0]),
                        own->message);
}

static void a_baseline_must_be_one_profile_of_the_same_kind(void **state)
{
    Fixture *fixture = *state;
    const char *path = profile(fixture);
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, path, "--baseline", SAMPLE("power5-groups.txt")),
                    "the baseline has no kernels or runs");
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, path, "--baseline", SAMPLE("mummi-stream-mira.txt")),
                    "the baseline has no kernels to compare");
    scratch_write(fixture, "old.csv", HEADER "\n1,a,100,105\n");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, path, "--baseline", fixture->folder),
                    "name a file of one: new, old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(bad_values_and_formulas_are_named),
        FIXTURE_TEST(a_comparison_needs_its_columns_on_both_sides),
        FIXTURE_TEST(a_baseline_must_be_one_profile_of_the_same_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
