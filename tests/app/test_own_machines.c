/* The machines and constants that a user adds in the configuration's machines folder. */
#include "command.h"

#include <countertop/app/options.h>

#define CONFIG ".config/countertop/"
#define AGENTS "Agent_Type,Name,Product_Name,Device_Id,Cu_Count,Max_Engine_Clk_Fcompute\n"

static void write_own(Fixture *fixture, const char *name, const char *content)
{
    StringPool *strings = fixture->engine->strings;
    assert_int_equal(
        system(strings_printf(strings, "mkdir -p %s %s %s", scratch_path(fixture, CONFIG "machines"),
                              scratch_path(fixture, CONFIG "metrics"), scratch_path(fixture, "run"))),
        0);
    scratch_write(fixture, strings_printf(strings, CONFIG "%s", name), content);
}

static const char *trace(Fixture *fixture)
{
    return scratch_write(fixture, "run/1_kernel_trace.csv",
                         "Kernel_Name,Start_Timestamp,End_Timestamp\nk,1000,2000\n");
}

/* The formula's value for the one kernel in run/. */
static const char *value_of(Fixture *fixture, const char *option, const char *formula)
{
    trace(fixture);
    return COMMAND_CSV(fixture, scratch_path(fixture, "run"), option, "--columns=x", "--derive",
                       strings_printf(fixture->engine->strings, "x=%s", formula)) +
           strlen("x\n");
}

static const char *refusal_of(Fixture *fixture, const char *option, const char *derivation)
{
    trace(fixture);
    return COMMAND_ERROR(fixture, ERROR_USAGE, scratch_path(fixture, "run"), option, "--derive", derivation);
}

static void a_processor_brings_its_own_constant(void **state)
{
    Fixture *fixture = *state;
    write_own(fixture, "machines/site.txt",
              "version 1\nconstant issue_width\n about instructions in a cycle\n"
              "machine Genoa\n also epyc\n $issue_width 8  # at dispatch\n");
    write_own(fixture, "metrics/site.txt", "metric slots_used\n formula 100 * ipc / $issue_width\n");
    const char *runs = scratch_write(fixture, "runs.csv", "size,PAPI_TOT_CYC,PAPI_TOT_INS\n1,1000,2000\n");
    const CommandOutcome outcome =
        COMMAND(fixture, runs, "--machine=EPYC", "--columns=slots_used", "--format=csv");
    assert_string_equal(outcome.output, "slots_used\n25\n");
    assert_string_equal(outcome.messages, "");
    const CommandOutcome set =
        COMMAND(fixture, runs, "--set=issue_width=4", "--columns=slots_used", "--format=csv");
    assert_string_equal(set.output, "slots_used\n50\n");
    assert_string_equal(set.messages, "");
    assert_contains(COMMAND(fixture, runs, "--machine=MI210").messages, "there are no GPU kernels here");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, runs, "--set=isue_width=4"),
                    "did you mean issue_width?");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, runs, "--machine=Milan"), "MI355X, Genoa");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, runs, "--no-config", "--machine=Genoa"), "no known");
}

static void a_machine_extends_or_amends_a_known_one(void **state)
{
    Fixture *fixture = *state;
    write_own(fixture, "machines/site.txt",
              "machine capped\n $clock_mhz 1500\n extends MI300X\nmachine MI308X\n $clock_mhz 1420\n");
    assert_string_equal(value_of(fixture, "--machine=capped", "$cu_count * $clock_mhz"), "456000\n");
    assert_string_equal(value_of(fixture, "--machine=MI300X", "$clock_mhz"), "2100\n");
    assert_string_equal(value_of(fixture, "--machine=MI308X", "$cu_count * $clock_mhz"), "113600\n");
}

static void a_description_is_matched_with_the_users_machine(void **state)
{
    Fixture *fixture = *state;
    write_own(
        fixture, "machines/site.txt",
        "machine W7900\n chip 0x7448\n $arch gfx1100\n $cu_count 96\n $clock_mhz 2500\n $hbm_gb_per_s 864\n");
    static const char *const matching[] = {AGENTS "GPU,gfx1100,,29768,96,2500\n",
                                           AGENTS "GPU,gfx1100,Radeon PRO W7900,1,96,2500\n",
                                           AGENTS "GPU,gfx1100,,,96,2500\n"};
    for (size_t i = 0; i < COUNT_OF(matching); i++) {
        scratch_write(fixture, "run/1_agent_info.csv", matching[i]);
        assert_string_equal(value_of(fixture, "--strict", "$hbm_gb_per_s"), "864\n");
    }
    static const char *const others[] = {AGENTS "GPU,gfx1100,Radeon PRO W7900X,1,96,2500\n",
                                         AGENTS "GPU,gfx1100,,,84,2500\n"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        scratch_write(fixture, "run/1_agent_info.csv", others[i]);
        assert_contains(refusal_of(fixture, "--strict", "x=$hbm_gb_per_s"), "needs $hbm_gb_per_s");
    }
    scratch_write(fixture, "run/1_agent_info.csv", AGENTS "GPU,gfx1100,,29768,96,1000\n");
    assert_contains(COMMAND(fixture, scratch_path(fixture, "run")).messages,
                    "contradicts the known W7900: clock_mhz is 1000, not 2500");
}

static void a_profiles_own_measurement_wins_over_the_catalogs(void **state)
{
    Fixture *fixture = *state;
    write_own(fixture, "machines/site.txt", "machine MI210\n $measured_hbm 1300\n $measured_l2 4000\n");
    scratch_write(fixture, "run/1_agent_info.csv", AGENTS "GPU,gfx90a,,29711,104,1700\n");
    assert_string_equal(value_of(fixture, "--strict", "$measured_hbm"), "1300\n");
    scratch_write(fixture, "run/roofline.csv", "device,HBMBw\n0,1390\n");
    assert_string_equal(value_of(fixture, "--strict", "$measured_hbm + $measured_l2"), "5390\n");
    assert_string_equal(value_of(fixture, "--machine=MI210", "$measured_hbm + $measured_l2"), "5390\n");
}

static void a_faulty_entry_is_left_out_whole_with_a_warning(void **state)
{
    static const char *const cases[][2] = {
        {"\n$cu_count 4\n", "a.txt:2: expected 'machine NAME' or 'constant NAME'"},
        {"machine a b\n", "a.txt:1: a machine's name has"},
        {"machine a\n cu_count 4\n", "a.txt:2: in a machine, expected"},
        {"machine a\n $cu_cont 4\n",
         "a.txt:2: there is no machine constant 'cu_cont'; did you mean cu_count?"},
        {"machine a\n $arch sm_90\n", "a.txt:2: arch is written like gfx90a"},
        {"machine a\n extends a\n", "a.txt:2: there is no known GPU 'a'"},
        {"machine a\n chip 74A1\n", "a.txt:2: a chip id is"},
        {"machine MI210\n $cu_count 1\n $clock_mhz 0\n", "a.txt:3: clock_mhz needs a number above zero"},
        {"constant CU_count\n about x\n", "a.txt:1: there is a constant cu_count already"},
        {"constant a-b\n", "a.txt:1: a constant's name has"},
        {"constant peak\n", "a.txt:1: $peak has a meaning of its own"},
        {"\nconstant a\n tolerance 5\n", "a.txt:2: a has no 'about'"},
        {"constant a\n tolerance -1\n", "a.txt:2: a tolerance is"},
        {"constant a\n unit ns\n", "a.txt:2: in a constant, expected"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_own(fixture, "machines/a.txt",
                  strings_printf(fixture->engine->strings, "%smachine last\n extends MI210\n", cases[i][0]));
        assert_contains(COMMAND(fixture, trace(fixture)).messages, cases[i][1]);
        assert_string_equal(value_of(fixture, "--machine=last", "$cu_count"), "104\n");
        assert_contains(refusal_of(fixture, "--machine=a", "x=1"), "MI355X, last");
    }
    write_own(fixture, "machines/a.txt", "version 2\nmachine future\n");
    assert_contains(COMMAND(fixture, trace(fixture)).messages,
                    "a.txt:1: this program reads machines of version 1");
    assert_contains(refusal_of(fixture, "--machine=future", "x=1"), "no known");
}

static void constants_beyond_the_most_are_refused(void **state)
{
    Fixture *fixture = *state;
    Text text = {0};
    for (int i = 0; i < MOST_CONSTANTS; i++) text_printf(&text, "constant c%d\n about one of many\n", i);
    write_own(fixture, "machines/a.txt", text_string(&text));
    text_done(&text);
    assert_contains(COMMAND(fixture, trace(fixture)).messages, "there may be at most 64 constants");
    assert_string_equal(value_of(fixture, "--set=c0=3", "$c0"), "3\n");
}

static void a_limit_can_name_a_constant_that_starts_like_a_placeholder(void **state)
{
    Fixture *fixture = *state;
    write_own(fixture, "machines/a.txt",
              "constant peak_ipc\n about the most\nmachine narrow\n $peak_ipc 2\n");
    write_own(fixture, "metrics/a.txt",
              "metric rate\n formula ipc\n peak 9\n"
              "limit wide\n says is too high\n when $value > $peak_ipc\n doubt rate\n");
    const char *runs = scratch_write(fixture, "runs.csv", "size,PAPI_TOT_CYC,PAPI_TOT_INS\n1,1000,3000\n");
    assert_contains(COMMAND_OUTPUT(fixture, runs, "--machine=narrow", "--columns=rate"), "is too high");
}

static void the_help_lists_the_users_machines(void **state)
{
    Fixture *fixture = *state;
    write_own(fixture, "machines/a.txt", "machine ours\n");
    Options options;
    assert_true(options_parse(&options, 2, (char *[]){"countertop", "--help"}, &fixture->task.error));
    const char *path = scratch_path(fixture, "help");
    FILE *stream = fopen(path, "we");
    options_print_help(options.help, options.engine, stream);
    fclose(stream);
    options_done(&options);
    assert_contains(file_content(fixture, path), " MI355X ours\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_processor_brings_its_own_constant),
        FIXTURE_TEST(a_machine_extends_or_amends_a_known_one),
        FIXTURE_TEST(a_description_is_matched_with_the_users_machine),
        FIXTURE_TEST(a_profiles_own_measurement_wins_over_the_catalogs),
        FIXTURE_TEST(a_faulty_entry_is_left_out_whole_with_a_warning),
        FIXTURE_TEST(constants_beyond_the_most_are_refused),
        FIXTURE_TEST(a_limit_can_name_a_constant_that_starts_like_a_placeholder),
        FIXTURE_TEST(the_help_lists_the_users_machines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
