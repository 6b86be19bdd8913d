/* A rule that could not run is told apart from one that found nothing. */
#include "command.h"

#define FINDINGS "--view=findings"

static const char *write_trace(Fixture *fixture, const char *name, const char *columns, const char *cells)
{
    Text text = {0};
    text_printf(&text, "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp%s\n", columns);
    for (int i = 1; i <= 20; i++)
        text_printf(&text, "%d,solve,%d,%d%s\n", i, i * 100000, (i + 1) * 100000, cells);
    const char *path = scratch_write(fixture, name, text_string(&text));
    text_done(&text);
    return path;
}

/* The line of the output that names the rule; empty if none does. */
static const char *line_of(Fixture *fixture, const char *output, const char *rule)
{
    Span rest = span_of(output);
    for (Span line; span_next_line(&rest, &line);)
        if (span_contains(line, "not judged") && span_contains(line, rule))
            return strings_intern(fixture->engine->strings, line);
    return "";
}

static void text_lists_the_rules_with_the_reason_and_the_remedy(void **state)
{
    const char *output = COMMAND_OUTPUT(
        *state, write_trace(*state, "a.csv", ",Grid_Size,Workgroup_Size", ",1000000,256"), FINDINGS);
    assert_contains(output, "No finding, but ");
    assert_contains(line_of(*state, output, "channel-imbalance"), "TCC_REQ");
    assert_contains(line_of(*state, output, "channel-imbalance"), "rocprofv3 --pmc");
    assert_contains(line_of(*state, output, "memory-bound"), "WRITE_SIZE");
    assert_contains(line_of(*state, output, "compute-bound"), "SQ_INSTS_VALU_FMA_F64");
    assert_contains(line_of(*state, output, "small-grid"), "Name the AMD GPU with --machine");
    static const char *const others[] = {"idle-gpu", "straggler", "exposed-communication",
                                         "streams-from-memory", "implied-clock"};
    for (size_t i = 0; i < COUNT_OF(others); i++) assert_string_equal(line_of(*state, output, others[i]), "");
}

static void the_remedy_lets_the_rule_run(void **state)
{
    const char *path = write_trace(*state, "a.csv", ",Grid_Size,Workgroup_Size", ",1000000,256");
    assert_string_equal(
        line_of(*state, COMMAND_OUTPUT(*state, path, FINDINGS, "--machine=MI210"), "small-grid"), "");
    assert_contains(
        line_of(*state, COMMAND_OUTPUT(*state, path, FINDINGS, "--machine=MI100"), "compute-bound"),
        "This GPU has no counters for floating-point operations");
}

static void scripts_get_only_findings_as_rows_and_strict_passes(void **state)
{
    const CommandOutcome outcome =
        COMMAND(*state, write_trace(*state, "a.csv", "", ""), FINDINGS, "--format=csv", "--strict");
    assert_int_equal(outcome.kind, ERROR_NONE);
    assert_string_equal(outcome.output, "severity,rule,subject,evidence,at_stake_ns,advice\n");
    assert_contains(outcome.messages, "countertop: not judged: channel-imbalance");
    assert_lacks(outcome.messages, "notice");
}

static void they_are_listed_beside_findings_too(void **state)
{
    const char *output =
        COMMAND_OUTPUT(*state, CASE("findings/copies-fill-gaps.csv"), FINDINGS, "--format=markdown");
    assert_contains(output, "| exposed-copies |");
    assert_contains(output, "1 rule could not run.\n- not judged: low-throughput");
    assert_lacks(output, "No finding");
}

static void rules_on_time_say_what_keeps_them_from_the_gaps(void **state)
{
    const char *counted = COMMAND_OUTPUT(*state, write_trace(*state, "a.csv", ",SQ_WAVES", ",64"), FINDINGS);
    assert_contains(line_of(*state, counted, "launch-bound"), "Collecting counters");
    const char *untimed = scratch_write(*state, "b.csv", "Dispatch_ID,Kernel_Name,SQ_WAVES\n1,solve,64\n");
    assert_contains(line_of(*state, COMMAND_OUTPUT(*state, untimed, FINDINGS), "outlying-dispatches"),
                    "no durations");
    const char *totals = scratch_write(*state, "c.csv",
                                       "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"
                                       "nccl,100,1000000,10000,100,9000,11000,500\n");
    assert_contains(line_of(*state, COMMAND_OUTPUT(*state, totals, FINDINGS), "exposed-communication"),
                    "Open the kernel trace");
}

static void a_kernel_without_values_is_not_cleared(void **state)
{
    const char *path = scratch_write(*state, "a.csv",
                                     "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,LDSBankConflict\n"
                                     "1,counted,1000,4000,0\n2,left_out,5000,6000,\n");
    assert_contains(
        line_of(*state, COMMAND_OUTPUT(*state, path, FINDINGS, "--machine=MI210"), "lds-bank-conflicts"),
        "kernels that take 25.0 % of the time");
    assert_string_equal(line_of(*state,
                                COMMAND_OUTPUT(*state, path, FINDINGS, "--machine=MI210", "--filter=counted"),
                                "lds-bank-conflicts"),
                        "");
}

static void a_machine_in_doubt_gives_no_all_clear(void **state)
{
    const char *path = shared_data(*state, "workloads/pytorch-mi300/pmc_perf.csv");
    const char *output = COMMAND_OUTPUT(*state, path, FINDINGS);
    assert_lacks(output, "every rule");
    assert_contains(line_of(*state, output, "compute-bound"), "give --machine MI325X");
    assert_string_equal(
        line_of(*state, COMMAND_OUTPUT(*state, path, FINDINGS, "--machine=MI325X"), "compute-bound"), "");
}

static void a_cpu_run_is_not_called_efficient(void **state)
{
    assert_contains(COMMAND_OUTPUT(*state, SAMPLE("mummi-stream-mira.txt"), FINDINGS),
                    "not judged: top-down");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(text_lists_the_rules_with_the_reason_and_the_remedy),
        FIXTURE_TEST(the_remedy_lets_the_rule_run),
        FIXTURE_TEST(scripts_get_only_findings_as_rows_and_strict_passes),
        FIXTURE_TEST(they_are_listed_beside_findings_too),
        FIXTURE_TEST(rules_on_time_say_what_keeps_them_from_the_gaps),
        FIXTURE_TEST(a_kernel_without_values_is_not_cleared),
        FIXTURE_TEST(a_machine_in_doubt_gives_no_all_clear),
        FIXTURE_TEST(a_cpu_run_is_not_called_efficient),
    };
    setenv("COLUMNS", "1000", true); /* so that no sentence is wrapped */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
