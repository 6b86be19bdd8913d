/* No false alarms: on each real profile, the rules that fire are all listed here, and the others are quiet.
 */
#include "findings_text.h"

/* `expected` has the names in alphabetical order. */
static void check_rules(Fixture *fixture, const char *path, Criteria criteria, const char *expected)
{
    load(fixture, path);
    NameArray names = {0};
    Span rest = span_of(findings_of(fixture, NULL, "rule", criteria));
    for (Span part; span_next_part(&rest, ';', &part);) {
        const char *name = strings_intern(fixture->engine->strings, span_trim(part));
        if (names_have(&names, name)) continue;
        ARRAY_PUSH(&names, name);
        for (size_t i = names.count - 1; i > 0 && strcmp(names.items[i - 1], name) > 0; i--) {
            names.items[i] = names.items[i - 1];
            names.items[i - 1] = name;
        }
    }
    Text found = {0};
    text_printf(&found, "%s:", path);
    for (size_t i = 0; i < names.count; i++) text_printf(&found, i == 0 ? "%s" : " %s", names.items[i]);
    assert_string_equal(text_string(&found),
                        strings_printf(fixture->engine->strings, "%s:%s", path, expected));
    text_done(&found);
    free(names.items);
}

static void the_real_samples_have_nothing_to_find(void **state)
{
    static const char *const paths[] = {SAMPLE("mi100-vcopy-channels.txt"),
                                        SAMPLE("mi200-mixbench-timestamps.txt"),
                                        SAMPLE("mummi-spmz-systemg.txt"), SAMPLE("mummi-stream-mira.txt")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) check_rules(*state, paths[i], (Criteria){0}, "");
}

/* samples/README.md lists what was put in. */
static void the_synthetic_sample_gives_up_its_faults(void **state)
{
    check_rules(*state, SAMPLE("synthetic-mi300x"), (Criteria){0},
                "below-roofline channel-imbalance exposed-communication idle-gpu memory-bound small-grid");
    const char *camping = findings_of(*state, "channel-imbalance", "subject,evidence", (Criteria){0});
    assert_contains(camping, "transpose_naive");
    assert_contains(camping, "channel 37.");
}

static void profiles_with_counters_raise_only_what_is_true(void **state)
{
    static const char *const cases[][2] = {
        {"workloads/mixbench-mi200", "compute-bound memory-bound"},
        {"workloads/vcopy-mi100", "implied-clock"},
        {"workloads/vcopy-mi100-passes", "implied-clock"},
        {"workloads/vcopy-mi200", "implied-clock"},
        {"workloads/vcopy-mi300a", "implied-clock waves-above-slots"},
        {"workloads/vcopy-mi300x", "implied-clock waves-above-slots"},
        {"workloads/long-form-mi300x", "implied-clock"},
        {"workloads/vcopy-mi350", "halved-registers"},
        {"workloads/vcopy-mi300x-rounded-times", "rounded-timestamps waves-above-slots"},
        {"workloads/pytorch-mi300/pmc_perf.csv", "negative-difference"},
        {"rocprofv3/attention", "halved-registers lds-occupancy"},
        {"rocprofv3/llamacpp/decode_stall_counter_collection.csv", "streams-from-memory"},
        {"rocprof-v1/laplacian/data_movement.csv", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_rules(*state, shared_data(*state, cases[i][0]), (Criteria){0}, cases[i][1]);
}

/* They fill the LDS and the registers on purpose, and keep the matrix units busy. One pass counts more reads
 * of 128 bytes than another counts in all. */
static void tuned_matrix_kernels_are_only_compute_bound(void **state)
{
    check_rules(*state, shared_data(*state, "workloads/pytorch-mi300/pmc_perf.csv"),
                (Criteria){.patterns = LIST("^Cijk|micro_tk"), .machine = "MI325X"},
                "compute-bound negative-difference");
}

/* Its channels are 2.4 times uneven, but get 4,661 requests in all. */
static void a_few_uneven_requests_are_no_camping(void **state)
{
    load(*state, shared_data(*state, "workloads/mixbench-mi200"));
    assert_quiet(*state, "channel-imbalance", .conditions = LIST("dispatch == 1"));
}

static void steady_and_trimmed_traces_are_quiet(void **state)
{
    static const char *const paths[] = {
        "rocprofv3/llamacpp/decode_kernel_trace.csv", "rocprofv3/llamacpp/prefill_kernel_trace.csv",
        "rocprofv3/docs-2024/kernel_trace.csv", "rocprofv3/docs-2025/kernel_trace.csv",
        "rocprof-v1/laplacian/results.csv"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        check_rules(*state, shared_data(*state, paths[i]), (Criteria){0}, "");
}

/* The hybrid processor's small cores count for 1 % of the time, but that is where the program was not. */
/* interval.txt fills its memory for a second before it prefetches, and the mpirun of perf.txt has 0.417 s of
 * CPU time in 0.548 s. */
static void cpu_profiles_raise_only_what_is_true(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    static const char *const cases[][2] = {{"cpu/perf/life_v4_2.txt", "multiplexing"},
                                           {"cpu/perf/german-hybrid.txt", ""},
                                           {"cpu/perf/interval.txt", "phase-change"},
                                           {"cpu/perf/perf.txt", "off-cpu"},
                                           {"cpu/likwid", ""},
                                           {"cpu/papi-4-ranks", ""},
                                           {"cpu/papi-serial", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_rules(*state, shared_data(*state, cases[i][0]), (Criteria){0}, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_real_samples_have_nothing_to_find),
        FIXTURE_TEST(the_synthetic_sample_gives_up_its_faults),
        FIXTURE_TEST(profiles_with_counters_raise_only_what_is_true),
        FIXTURE_TEST(tuned_matrix_kernels_are_only_compute_bound),
        FIXTURE_TEST(a_few_uneven_requests_are_no_camping),
        FIXTURE_TEST(steady_and_trimmed_traces_are_quiet),
        FIXTURE_TEST(cpu_profiles_raise_only_what_is_true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
