/* Values that hardware cannot produce are doubted in every output, and no others are. */
#include "command.h"
#include "support/own_catalog.h"

#define TIMED "Kernel_Name,Start_Timestamp,End_Timestamp,"

/* `odd` has twice as many hits as requests, and `noisy` 5 % more, as two passes may give. */
static const char *write_hits(Fixture *fixture)
{
    return scratch_write(fixture, "hits.csv",
                         TIMED "TCC_REQ_sum,TCC_HIT_sum,TCC_MISS_sum\n"
                               "odd,1000,4000,1000,2000,500\n"
                               "noisy,5000,7000,1000,1050,0\n");
}

static const char *doubted_rules(Fixture *fixture, const char *path)
{
    const char *rules = COMMAND_CSV(fixture, path, "--view=findings", "--columns=severity,rule,subject");
    Text kept = {0};
    Span rest = span_of(rules);
    for (Span line; span_next_line(&rest, &line);)
        if (span_starts_with(line, "data,"))
            text_printf(&kept, "%s%.*s", kept.length > 0 ? " " : "", (int)line.length - 5, line.bytes + 5);
    rules = strings_intern_text(fixture->engine->strings, text_string(&kept));
    text_done(&kept);
    return rules;
}

static void text_and_markdown_mark_the_value_and_give_the_reason(void **state)
{
    const char *path = write_hits(*state);
    assert_string_equal(COMMAND_OUTPUT(*state, path, "--columns=kernel,TCC_HIT_sum,l2_hit_rate,TCC_REQ_sum"),
                        "kernel  TCC_HIT_sum   l2_hit_rate   TCC_REQ_sum\n"
                        "odd           2,000?       80.0 %?        1,000\n"
                        "noisy         1,050       100.0 %         1,000\n"
                        "\n"
                        "? 2 figures in TCC_HIT_sum and other columns are in doubt: TCC_HIT_sum is more than "
                        "TCC_REQ_sum, of which it is a part.\n");
    assert_string_equal(
        strchr(COMMAND_OUTPUT(*state, path, "--columns=kernel,l2_hits", "--format=markdown"), '|'),
        "| kernel | l2_hits  |\n"
        "|--------|---------:|\n"
        "| odd    |   2,000? |\n"
        "| noisy  |   1,050  |\n"
        "\n"
        "? 1 figure in l2_hits is in doubt: TCC_HIT_sum is more than TCC_REQ_sum, of which it "
        "is a part.\n");
}

static void csv_and_json_keep_their_numbers_and_get_a_notice(void **state)
{
    const char *path = write_hits(*state);
    const CommandOutcome csv = COMMAND(*state, path, "--columns=kernel,l2_hit_rate", "--format=csv");
    assert_string_equal(csv.output, "kernel,l2_hit_rate\nodd,80\nnoisy,100\n");
    assert_contains(csv.messages, "hits.csv: 1 figure in l2_hit_rate is in doubt: TCC_HIT_sum is more than");
    const CommandOutcome json = COMMAND(*state, path, "--view=dispatches", "--format=json");
    assert_contains(json.output, "\"TCC_HIT_sum\": 2000,");
    assert_contains(json.messages, "1 figure in TCC_HIT_sum is in doubt");
    assert_string_equal(COMMAND(*state, path, "--columns=l2_hits", "--filter=noisy", "--format=csv").messages,
                        "");
    assert_string_equal(COMMAND(*state, path, "--format=csv").messages, "");
    assert_string_equal(doubted_rules(*state, path), "part-above-whole,TCC_HIT_sum");
}

/* Channel 0 of `moved` has more hits than requests only because the two passes placed its data differently.
 */
static void channels_are_judged_by_their_sums(void **state)
{
    const char *path = scratch_write(*state, "channels.csv",
                                     TIMED "TCC_HIT[0],TCC_HIT[1],TCC_REQ[0],TCC_REQ[1]\n"
                                           "odd,1000,4000,900,800,500,500\nmoved,5000,7000,900,0,0,1000\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--columns=TCC_HIT[*]"),
                    "900?         800?\n       900            0\n");
    assert_string_equal(doubted_rules(*state, path), "part-above-whole,l2_hits");
}

static void a_derived_column_inherits_the_doubt(void **state)
{
    const char *output = COMMAND_OUTPUT(*state, write_hits(*state), "--derive=half=l2_hit_rate / 2",
                                        "--derive=twice=2 * TCC_MISS_sum", "--columns=half,twice");
    assert_contains(output, "40?  1,000\n");
}

/* One dispatch has 10 - 12 = -2 writes of 32 bytes, and the two together have 998. */
static void a_group_is_judged_by_its_totals_and_an_extreme_by_its_row(void **state)
{
    const char *path = scratch_write(*state, "writes.csv",
                                     TIMED "TCC_EA0_WRREQ_sum,TCC_EA0_WRREQ_64B_sum\n"
                                           "k,1000,2000,10,12\nk,3000,4000,3000,2000\n");
    assert_string_equal(COMMAND_OUTPUT(*state, path, "--columns=fabric_writes_32b"),
                        "fabric_writes_32b\n              998\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=dispatches", "--columns=fabric_writes_32b"),
                    " -2?\n            1,000\n");
    const char *metrics = COMMAND_OUTPUT(*state, path, "--view=metrics", "--match-metrics=^fabric_writes_32b",
                                         "--columns=value,min,max,note");
    assert_contains(metrics, "499   -2?  1,000  fabric_writes_32b is negative");
    assert_string_equal(doubted_rules(*state, path), "negative-difference,fabric_writes_32b");
}

static void one_wrapped_or_negative_count_spoils_its_total(void **state)
{
    const char *path = scratch_write(*state, "counts.csv",
                                     TIMED "SQ_INSTS_SALU\n"
                                           "negative,1000,2000,-5\nnegative,3000,4000,90\n"
                                           "wrapped,5000,6000,281474976710000\n"
                                           "large,7000,8000,300000000000000\n");
    const char *output = COMMAND_OUTPUT(*state, path, "--columns=kernel,SQ_INSTS_SALU");
    assert_contains(output, " 85?\n");
    assert_contains(output, " 281,474,976,710,000?\n");
    assert_contains(output, " 300,000,000,000,000\n");
    assert_string_equal(doubted_rules(*state, path),
                        "negative-count,SQ_INSTS_SALU wrapped-count,SQ_INSTS_SALU");

    assert_string_equal(doubted_rules(*state, CASE("findings/wrapped-count.csv")),
                        "wrapped-count,DRAM_READS");
    assert_contains(COMMAND_OUTPUT(*state, CASE("findings/wrapped-count.csv"), "--columns=DRAM_READS,ipc"),
                    "?  0.7500\n");
}

static void a_number_that_is_no_counter_may_be_negative(void **state)
{
    const char *path = scratch_write(*state, "own.csv", "size,runtime_s,offset\n1,2,-5\n2,3,-7\n");
    assert_lacks(COMMAND_OUTPUT(*state, path), "?");
    assert_string_equal(doubted_rules(*state, path), "");
}

static void ipc_cannot_pass_the_issue_width(void **state)
{
    const char *path =
        scratch_write(*state, "runs.csv", "size,PAPI_TOT_CYC,PAPI_TOT_INS\n1,1000,40000\n2,1000,8000\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--columns=ipc,cpi"), " 40?  0.0250?\n  8   0.1250\n");
    assert_string_equal(doubted_rules(*state, path), "above-peak,ipc");
    const char *output = COMMAND_OUTPUT(*state, path, "--columns=cpi");
    assert_contains(output, "cpi is well below what the hardware can reach");
    assert_lacks(output, "above");
}

static const char *write_perf(Fixture *fixture, const char *counts)
{
    return scratch_write(
        fixture, "perf.txt",
        strings_printf(fixture->engine->strings,
                       " Performance counter stats for './app':\n\n%s\n 1.0 seconds time elapsed\n", counts));
}

static void misses_and_stalls_cannot_pass_their_wholes(void **state)
{
    static const char *const cases[][3] = {
        {"L1-dcache-load-misses", "L1-dcache-loads", "misses-above-loads"},
        {"L1-icache-load-misses", "L1-icache-loads", "misses-above-loads"},
        {"dTLB-load-misses", "dTLB-loads", "misses-above-loads"},
        {"L1-dcache-store-misses", "L1-dcache-stores", "part-above-whole"},
        {"LLC-store-misses", "LLC-stores", "part-above-whole"},
        {"stalled-cycles-frontend", "cycles", "part-above-whole"},
        {"stalled-cycles-backend", "cycles", "part-above-whole"},
    };
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *far = strings_printf(strings, " 9000 %s\n 1000 %s\n", cases[i][0], cases[i][1]);
        assert_string_equal(doubted_rules(fixture, write_perf(fixture, far)),
                            strings_printf(strings, "%s,%s", cases[i][2], cases[i][0]));
        const char *near = strings_printf(strings, " 1050 %s\n 1000 %s\n", cases[i][0], cases[i][1]);
        assert_string_equal(doubted_rules(fixture, write_perf(fixture, near)), "");
    }
    /* On Intel's cores, iTLB-loads counts only the hits in the second level. */
    assert_string_equal(
        doubted_rules(fixture, write_perf(fixture, " 9000 iTLB-load-misses\n 1000 iTLB-loads\n")), "");
}

static void the_profilers_own_percentages_cannot_lie_far_above_100(void **state)
{
    static const struct {
        const char *name;
        int sound;
    } cases[] = {{"MemUnitBusy", 108},
                 {"MemUnitStalled", 108},
                 {"WriteUnitStalled", 108},
                 {"SALUBusy", 108},
                 {"VALUBusy", 190}};
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i].name;
        const char *path =
            scratch_write(fixture, "own.csv", strings_printf(strings, TIMED "%s\nk,1000,9000,250\n", name));
        assert_string_equal(doubted_rules(fixture, path), strings_printf(strings, "above-peak,%s", name));
        path = scratch_write(fixture, "own.csv",
                             strings_printf(strings, TIMED "%s\nk,1000,9000,%d\n", name, cases[i].sound));
        assert_string_equal(doubted_rules(fixture, path), "");
    }
}

static void no_hit_at_all_is_doubted_but_not_one_dispatch_without(void **state)
{
    assert_string_equal(doubted_rules(*state, CASE("findings/zero-hits.csv")), "no-hits,TCC_HIT_sum");
    assert_contains(COMMAND_OUTPUT(*state, CASE("findings/zero-hits.csv"), "--columns=l2_hit_rate"),
                    "0.0 %?");
    const char *path = scratch_write(
        *state, "stream.csv", TIMED "TCC_HIT_sum,TCC_MISS_sum\na,1000,2000,0,65000\nb,3000,4000,9,65000\n");
    assert_lacks(COMMAND_OUTPUT(*state, path, "--columns=l2_hit_rate", "--filter=a"), "?");
    assert_string_equal(doubted_rules(*state, path), "");
}

static void two_groups_that_take_turns_are_no_heavy_multiplexing(void **state)
{
    assert_string_equal(doubted_rules(*state, CASE("findings/even-rotation.csv")), "");
}

static void a_wrapped_grid_is_marked_and_no_rule_reads_it(void **state)
{
    const char *path = CASE("values/wrapped-grid");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=findings", "--columns=rule"),
                        "rule\nwrapped-grid\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--columns=grid,launch_work_items"),
                    "16,384?             16,384?");
}

/* The second has 2^26 wavefronts of one work-item each. */
static void small_grids_and_tiny_workgroups_are_not_wrapped(void **state)
{
    const char *path =
        scratch_write(*state, "grids.csv",
                      TIMED "Grid_Size,Workgroup_Size,SQ_WAVES\n"
                            "small,1000,900000,256,256,4\nmany,1000000,2000000,67108864,1,67108864\n");
    assert_string_equal(
        COMMAND_CSV(*state, path, "--view=findings", "--columns=rule,subject", "--machine=MI300X"),
        "rule,subject\nsmall-grid,small\n");
}

static const char *write_registers(Fixture *fixture, const char *rows)
{
    return scratch_write(fixture, "registers.csv",
                         strings_printf(fixture->engine->strings,
                                        TIMED "Grid_Size,Workgroup_Size,Arch_VGPR,Accum_VGPR\n%s", rows));
}

static void gfx950_without_any_agprs_has_doubtful_registers(void **state)
{
    const char *mi300 = CASE("values/gfx950/mi300-320");
    assert_string_equal(doubted_rules(*state, CASE("values/gfx950/mi355-320")), "halved-registers,vgprs");
    assert_contains(COMMAND_OUTPUT(*state, CASE("values/gfx950/mi355-320"), "--columns=vgprs"), "160?");
    assert_string_equal(COMMAND_CSV(*state, mi300, "--view=findings", "--columns=rule"),
                        "rule\nregister-occupancy\n");
    const char *path =
        write_registers(*state, "a,1000,2000,4194304,256,160,0\nb,3000,4000,4194304,256,28,4\n");
    assert_lacks(COMMAND_OUTPUT(*state, path, "--columns=vgprs", "--machine=MI355X", "--filter=a"), "?");
    path = write_registers(*state, "a,1000,2000,4194304,256,160,0\n");
    assert_lacks(COMMAND_OUTPUT(*state, path, "--columns=vgprs", "--machine=MI300X"), "?");
}

static void a_wrapped_register_number_limits_no_occupancy(void **state)
{
    const char *path = write_registers(*state, "a,1000,900000,4194304,256,12,4294967292\n");
    assert_string_equal(
        COMMAND_CSV(*state, path, "--view=findings", "--columns=rule,subject", "--machine=MI300X"),
        "rule,subject\nwrapped-registers,agprs\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--columns=vgprs,agprs"), "12  4.2950 G?");
}

/* At the MI210's 1.7 GHz, 10 µs have 17,000 cycles. */
static void cycles_far_beyond_the_clock_put_utilisations_in_doubt(void **state)
{
    const char *path = scratch_write(*state, "cycles.csv",
                                     TIMED "GRBM_GUI_ACTIVE,SQ_ACTIVE_INST_VALU\n"
                                           "a,10000,20000,170000,1768000\nb,30000,40000,20000,1040000\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--columns=valu_utilization", "--machine=MI210"),
                    " 10.0 %?\n          50.0 %\n");
    assert_string_equal(
        COMMAND_CSV(*state, path, "--view=findings", "--columns=rule,subject", "--machine=MI210"),
        "rule,subject\nimplied-clock,a\nimplied-clock,b\n");
}

/* 2,417 wavefronts do not fit 19.72 compute units of 32 slots; the MI200's 1,842 fit 63.09. */
static void more_wavefronts_than_slots_are_doubted_in_a_real_workload(void **state)
{
    const char *columns = "--columns=occupancy,busy_cus,l2_hit_rate";
    assert_contains(COMMAND_OUTPUT(*state, shared_data(*state, "workloads/vcopy-mi300x"), columns),
                    "2,417?     19.72?       33.4 %\n");
    static const char *const sound[] = {"workloads/vcopy-mi100", "workloads/vcopy-mi200",
                                        "workloads/mixbench-mi200"};
    for (size_t i = 0; i < COUNT_OF(sound); i++)
        assert_lacks(
            COMMAND(*state, shared_data(*state, sound[i]), "--view=metrics", "--format=csv").messages,
            "in doubt:");
}

static void a_faulty_limit_is_refused_at_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"limit a\n doubt ipc\n", "own.txt:2: 'doubt' must follow a 'when'"},
        {"limit a\n when $value >\n", "own.txt:2: formula '$value >'"},
        {"limit a\n when $value > $other\n doubt ipc\n", "own.txt:3: the condition has $other"},
        {"limit a\n when 1\n doubt ipc beside\n", "own.txt:3: 'beside' needs a name on each side"},
        {"\nlimit a\n when 1\n doubt ipc\n", "own.txt:2: a has no 'says'"},
        {"limit a\n stake 1\n", "own.txt:2: in a limit, expected"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Catalog catalog = {0};
        assert_contains(read_own_catalog(*state, &catalog, cases[i][0]), cases[i][1]);
        catalog_done(&catalog);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(text_and_markdown_mark_the_value_and_give_the_reason),
        FIXTURE_TEST(csv_and_json_keep_their_numbers_and_get_a_notice),
        FIXTURE_TEST(channels_are_judged_by_their_sums),
        FIXTURE_TEST(a_derived_column_inherits_the_doubt),
        FIXTURE_TEST(a_group_is_judged_by_its_totals_and_an_extreme_by_its_row),
        FIXTURE_TEST(one_wrapped_or_negative_count_spoils_its_total),
        FIXTURE_TEST(a_number_that_is_no_counter_may_be_negative),
        FIXTURE_TEST(ipc_cannot_pass_the_issue_width),
        FIXTURE_TEST(misses_and_stalls_cannot_pass_their_wholes),
        FIXTURE_TEST(the_profilers_own_percentages_cannot_lie_far_above_100),
        FIXTURE_TEST(no_hit_at_all_is_doubted_but_not_one_dispatch_without),
        FIXTURE_TEST(two_groups_that_take_turns_are_no_heavy_multiplexing),
        FIXTURE_TEST(a_wrapped_grid_is_marked_and_no_rule_reads_it),
        FIXTURE_TEST(small_grids_and_tiny_workgroups_are_not_wrapped),
        FIXTURE_TEST(gfx950_without_any_agprs_has_doubtful_registers),
        FIXTURE_TEST(a_wrapped_register_number_limits_no_occupancy),
        FIXTURE_TEST(cycles_far_beyond_the_clock_put_utilisations_in_doubt),
        FIXTURE_TEST(more_wavefronts_than_slots_are_doubted_in_a_real_workload),
        FIXTURE_TEST(a_faulty_limit_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
