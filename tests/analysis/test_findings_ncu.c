/* What ncu's own rules and figures become. The expected values are worked out by hand. */
#include "findings_text.h"

#define AXPY "void axpy<float, (int)2>(float *, int)"
#define HEADER                                                                                               \
    "ID,Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value,Rule Name,Rule Type,Rule Description," \
    "Estimated Speedup Type,Estimated Speedup\n"

/* 40 % of 100 µs and 20 % of 1.9 ms. The first call's other 10 % may be the same time. */
static void the_calls_of_a_kernel_make_one_finding(void **state)
{
    load(*state, CASE("opening/ncu-log.txt"));
    assert_findings(*state, "ncu-memory", "severity,subject,at_stake_ns,evidence,advice",
                    "medium|" AXPY
                    "|420000|ncu says: Loads use 16.0 of 32 bytes. That is the costliest of 2 such calls, "
                    "out of 2. By its estimate, a fix saves 21.0 % of the kernel's time.|Coalesce them. (The "
                    "advice is ncu's.)");
}

static void the_findings_follow_the_filter(void **state)
{
    load(*state, CASE("opening/ncu-log.txt"));
    assert_findings(*state, "ncu-memory", "severity,at_stake_ns,advice",
                    "high|40000|Coalesce them. Stores are strided. Pack them. (The advice is ncu's.)",
                    .conditions = LIST("dispatch == 0"));
    assert_quiet(*state, "ncu-memory", .conditions = LIST("dispatch == 2"));
}

static void only_a_global_estimate_is_a_time(void **state)
{
    load(*state, CASE("opening/ncu-log.txt"));
    assert_findings(
        *state, "ncu-scheduler", "at_stake_ns,evidence",
        "-|ncu says: Few warps are eligible. That is one call out of 2. It estimates a local gain of "
        "90.0 %, which does not tell the time saved.");
    assert_findings(*state, "ncu-occupancy", "subject,at_stake_ns", "scan|-");
    assert_findings(*state, "ncu-bottleneck", "subject,at_stake_ns", AXPY "|-");
}

static void csv_gives_the_same_findings(void **state)
{
    load_csv(*state, HEADER "0,k,GPU Speed Of Light Throughput,Duration,us,200\n"
                            "0,k,SourceCounters,,,,Uncoalesced,OPT,Sectors are wasted.,global,12.5\n"
                            "0,k,SchedulerStats,,,,IssueSlots,OPT,Slots are idle.,local,80\n"
                            "0,k,Mine,,,,Own,WRN,Something is odd.,global,250\n"
                            "1,untimed,SourceCounters,,,,Uncoalesced,OPT,Sectors are wasted.,global,50\n");
    assert_findings(*state, "ncu-source", "subject,at_stake_ns", "k|25000; untimed|-");
    assert_findings(*state, "ncu-scheduler", "at_stake_ns", "-");
    assert_findings(*state, "ncu-other", "at_stake_ns,evidence", "-|ncu says: Something is odd.");
}

static void a_column_with_such_a_name_is_no_advice(void **state)
{
    load_csv(*state, "KernelName,DurationNs,ncu-memory\nk,100,Coalesce them.\n");
    assert_quiet(*state, "ncu-memory");
}

static const char *metrics_of(Fixture *fixture, const char *pattern)
{
    return answer(fixture, (Query){"metrics", .metric_pattern = pattern, .columns = "value"});
}

/* (80 × 100 + 40 × 1,900 + 1 × 500) / 2,500, and (0.5 × 100 + 2.5 × 1,900) / 2,000 GB/s. */
static void percentages_of_the_peak_are_weighted_by_time(void **state)
{
    load(*state, CASE("opening/ncu-log.txt"));
    assert_string_equal(metrics_of(*state, "ncu_memory_throughput"), "33.8");
    assert_string_equal(metrics_of(*state, "ncu_dram_bandwidth"), "2400000000");
    load_csv(*state, HEADER "0,k,S,Duration,us,1\n0,k,Occupancy,Theoretical Occupancy,%,100\n"
                            "1,k,S,Duration,us,3\n1,k,Occupancy,Theoretical Occupancy,%,20\n");
    assert_string_equal(metrics_of(*state, "ncu_theoretical_occupancy"), "40");
}

static void a_rate_is_not_taken_for_the_percentage_of_its_name(void **state)
{
    load_csv(*state, HEADER "0,k,Memory Workload Analysis,Memory Throughput,Gbyte/s,2\n");
    assert_string_equal(metrics_of(*state, "ncu_memory_throughput|ncu_dram_bandwidth"), "-; 2000000000");
}

static void the_three_forms_of_a_real_report_agree(void **state)
{
    static const char *const files[] = {"traces/ncu/matmul-full.txt", "traces/ncu/matmul-full.csv",
                                        "traces/ncu/matmul-full-raw.csv"};
    /* As the text has them. It rounds rates to three digits. */
    static const double expected[] = {78.38,  97.82, 98.40, 19.97, 2.55,  1.88e9, 7.29e9, 787097,
                                      8.92e9, 87.58, 98.18, 65.50, 66.67, 1.56,   39.06,  32};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        load(*state, shared_data(*state, files[i]));
        Span rest = span_of(metrics_of(*state, "^ncu_"));
        size_t count = 0;
        for (Span value; count < COUNT_OF(expected) && span_next_part(&rest, ';', &value); count++)
            assert_near(strtod(value.bytes, NULL) / expected[count], 1, expected[count] > 1e9 ? 3e-3 : 1e-9);
        assert_int_equal(count, COUNT_OF(expected));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_calls_of_a_kernel_make_one_finding),
        FIXTURE_TEST(the_findings_follow_the_filter),
        FIXTURE_TEST(only_a_global_estimate_is_a_time),
        FIXTURE_TEST(csv_gives_the_same_findings),
        FIXTURE_TEST(a_column_with_such_a_name_is_no_advice),
        FIXTURE_TEST(percentages_of_the_peak_are_weighted_by_time),
        FIXTURE_TEST(a_rate_is_not_taken_for_the_percentage_of_its_name),
        FIXTURE_TEST(the_three_forms_of_a_real_report_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
