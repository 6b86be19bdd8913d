/* Doubts about the data, and rules of the user's own. */
#include "findings_text.h"
#include "support/own_catalog.h"

static void a_counter_cannot_be_zero_beside_its_witness(void **state)
{
    load_csv(
        *state,
        "Dispatch_ID,Kernel_Name,TCC_REQ[0],TCC_REQ[1],TCC_HIT_sum,TCC_ATOMIC_sum,SQ_WAVES,SQ_INSTS_VALU\n"
        "0,a,0,0,5000,0,0,4000\n1,b,0,0,5000,0,64,4000\n");
    assert_findings(
        *state, NULL, "severity,rule,subject,evidence",
        "data|zero-counter|TCC_REQ|It is zero everywhere, which cannot be where TCC_HIT_sum is not.");
    load_csv(*state, "threads,PAPI_TOT_CYC,PAPI_TOT_INS\n1,0,90000\n");
    assert_findings(*state, NULL, "rule,subject,view", "zero-counter|PAPI_TOT_CYC|runs");
}

static void negative_counts_are_found_in_any_column(void **state)
{
    load_csv(*state, "Dispatch_ID,Kernel_Name,SQ_WAVES,TCC_HIT[0],TCC_HIT[1]\n0,a,-5,1,2\n1,b,4,3,-7\n");
    assert_findings(*state, NULL, "rule,subject,evidence,where",
                    "negative-count|SQ_WAVES|1 of its 2 values is negative, down to -5.|SQ_WAVES < 0; "
                    "negative-count|TCC_HIT|1 of its 4 values is negative, down to -7.|min(TCC_HIT[*]) < 0");
    assert_findings(*state, NULL, "subject", "TCC_HIT", .patterns = LIST("b"));
}

static void every_column_is_checked_whatever_the_selection(void **state)
{
    Trace trace = {",SQ_WAVES"};
    trace_add(&trace, 3000, "sound", 0, 1000, ",4");
    trace_add(&trace, 1, "odd", 0, 1000, ",four");
    trace_load(&trace, *state);
    Fixture *fixture = *state;
    assert_lacks(notices_text(fixture, fixture->profiles.items[0]), "SQ_WAVES");
    assert_quiet(fixture, NULL, .conditions = LIST("dispatch < 5"));
    assert_contains(notices_text(fixture, fixture->profiles.items[0]), "SQ_WAVES");
}

static void timestamps_may_be_zero_reversed_equal_or_rounded(void **state)
{
    load_csv(*state, "Kernel_Name,Start_Timestamp,End_Timestamp\n"
                     "a,0,0\na,0,0\na,0,0\nb,9000,8000\nb,9000,8000\nc,9500,9500\nd,10000,20000\n");
    assert_findings(*state, NULL, "severity,rule",
                    "data|zero-timestamps; data|reversed-timestamps; data|equal-timestamps");
    assert_findings(*state, "reversed-timestamps", "evidence",
                    "In 2 of 7 dispatches the end lies before the start, so there is no duration.");
    load_csv(*state, "Kernel_Name,Start_Timestamp,End_Timestamp\na,8.1097E+14,8.1097E+14\n");
    assert_findings(*state, NULL, "rule", "rounded-timestamps");
}

static void passes_must_do_the_same_work(void **state)
{
    Fixture *fixture = *state;
#define HEADER "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp,SQ_INSTS_VALU,"
    scratch_write(fixture, "pmc_perf_0.csv",
                  HEADER "SQ_WAVES\n0,same,64,1000,2000,500000,1\n1,varies,64,3000,4000,500000,1\n");
    scratch_write(fixture, "pmc_perf_1.csv",
                  HEADER "SQ_INSTS\n0,same,64,1000,2000,510000,1\n1,varies,64,3000,4000,900000,1\n");
    load(fixture, fixture->folder);
    assert_findings(
        fixture, NULL, "rule,subject,where,evidence",
        "passes-disagree|varies|kernel == \"varies\" && dispatch == 1|The passes disagree on 1 of its 1 "
        "call; at worst SQ_INSTS_VALU is 500,000, but SQ_INSTS_VALU@pmc_perf_1 is 900,000.");
}

static void events_that_were_seldom_counted_are_doubted(void **state)
{
    load(*state,
         scratch_write(
             *state, "perf.txt",
             "5000,,cycles,900,90.00,,\n7000,,instructions,400,40.00,,\n300,,branches,200,20.00,,\n"));
    assert_findings(
        *state, NULL, "rule,subject,evidence",
        "multiplexing|branches|2 events' counts are scaled up from less than half of the time; this one "
        "from 20.0 %.");
}

static void a_doubt_ranks_by_the_time_that_it_touches(void **state)
{
    Trace trace = {",GRBM_GUI_ACTIVE,Grid_Size,Scratch_Per_Workitem"};
    trace_add(&trace, 1, "large", 0, 600000, ",1000,1000000,1000");
    trace_add(&trace, 1, "doubted", 0, 300000, ",900000,1000000,0");
    trace_add(&trace, 1, "small", 0, 100000, ",1000,1000000,1000");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "severity,subject", "high|large; data|doubted; medium|small",
                    .machine = "MI210");
}

/* The error, or an empty string. */
static const char *add_rules(Fixture *fixture, const char *text)
{
    return read_own_catalog(fixture, (Catalog *)engine_catalog(fixture->engine), text);
}

static void users_add_rules_and_replace_the_built_in_ones(void **state)
{
    assert_string_equal(add_rules(*state,
                                  "rule cold-l2\n when l2_hit_rate < 30\n when calls > 1\n"
                                  " stake total_ns * $cu_count\n stake total_ns / 4\n"
                                  " says {kernel} hits {l2_hit_rate} in {2 * mean_ns as ns}, {1 / 0}.\n"
                                  " advice Tile it.\n view metrics\n shows l2_hit_rate\n"
                                  "rule lacking\n when NO_SUCH_COUNTER > 0\n says Never.\n"
                                  "rule withheld\n when $cu_count > 0\n says Never.\n"
                                  "rule scratch-spill\n when 0\n says Never.\n"
                                  "rule slow-core\n over runs\n when ipc < 0.5\n stake 5e8 * cpu_seconds\n"
                                  " says IPC is {ipc}.\n"),
                        "");
    Trace trace = {",TCC_HIT_sum,TCC_MISS_sum,Grid_Size,Scratch_Per_Workitem"};
    trace_add(&trace, 2, "cold", 0, 4000, ",10,90,64,64");
    trace_add(&trace, 1, "once", 0, 4000, ",10,90,64,64");
    trace_add(&trace, 2, "warm", 0, 4000, ",90,10,64,64");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule,severity,at_stake_ns,evidence,advice,view,metric",
                    "cold-l2|medium|2000|cold hits 10.0 % in 8.00 µs, unknown.|Tile it.|metrics|l2_hit_rate");
    load_csv(*state, "size,runtime_s,PAPI_TOT_CYC,PAPI_TOT_INS\n1,2,3000,6000\n2,2,3000,1000\n");
    assert_findings(*state, NULL, "rule,severity,subject,at_stake_ns,evidence,where",
                    "slow-core|high|#2|1000000000|IPC is 0.333.|run == \"#2\"");
}

static void a_rule_that_makes_no_sense_is_passed_over_with_a_remark(void **state)
{
    assert_string_equal(add_rules(*state, "rule odd\n when kernel > 3\n says Never.\n"), "");
    load_csv(*state, "Kernel_Name,Start_Timestamp,End_Timestamp\na,1000,2000\n");
    Result *result = run_query(*state, (Query){"findings"}, SHAPE_ROWS);
    assert_int_equal(result->sheet.row_count, 0);
    assert_contains(result->remark, "the rule odd was not applied: one side is text");
    result_release(result);
}

static void a_faulty_rule_is_refused_at_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"rule a b\n", "own.txt:1: a rule's name has"},
        {"\nrule a\n says So.\nrule b\n", "own.txt:2: a has no 'when'"},
        {"rule a\n when 1\n", "own.txt:1: a has no 'says'"},
        {"rule a\n when 1 +\n", "own.txt:2: formula '1 +'"},
        {"rule a\n says {calls\n", "own.txt:2: a { has no }"},
        {"rule a\n says {}\n", "own.txt:2: formula ''"},
        {"rule a\n says {calls as apples}\n", "own.txt:2: after 'as' comes"},
        {"rule a\n view kernels\n view runs\n", "own.txt:3: a has 'view' already"},
        {"rule a\n over ranks\n", "own.txt:2: in a rule, expected"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(add_rules(*state, cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_counter_cannot_be_zero_beside_its_witness),
        FIXTURE_TEST(negative_counts_are_found_in_any_column),
        FIXTURE_TEST(every_column_is_checked_whatever_the_selection),
        FIXTURE_TEST(timestamps_may_be_zero_reversed_equal_or_rounded),
        FIXTURE_TEST(passes_must_do_the_same_work),
        FIXTURE_TEST(events_that_were_seldom_counted_are_doubted),
        FIXTURE_TEST(a_doubt_ranks_by_the_time_that_it_touches),
        FIXTURE_TEST(users_add_rules_and_replace_the_built_in_ones),
        FIXTURE_TEST(a_rule_that_makes_no_sense_is_passed_over_with_a_remark),
        FIXTURE_TEST(a_faulty_rule_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
