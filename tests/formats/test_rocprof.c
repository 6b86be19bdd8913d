/* What the columns of each generation of rocprof CSV become. */
#include "support/dispatch_text.h"

#define TIMED "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp\n"

static const char *shown_columns(Fixture *fixture, const Table *table)
{
    const char *names = "";
    for (size_t i = 0; i < table->columns.count; i++)
        if (!table->columns.items[i].hidden)
            names = strings_printf(fixture->engine->strings, "%s %s", names, table->columns.items[i].name);
    return names + 1;
}

static void the_vcopy_sample_has_its_channels(void **state)
{
    const Table *table = load(*state, SAMPLE("mi100-vcopy-channels.txt"))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "dispatch", "0|1|2");
    assert_column(table, "occurrence", "1|2|3");
    assert_string_equal(cell_text(*state, table, "kernel", 2),
                        "vecCopy(double*, double*, double*, int, int)");
    assert_int_equal(column_total(*state, table, "duration_ns").integer, 61760);
    assert_int_equal(table->channel_sets.count, 4);
    assert_int_equal(cell(*state, table, "TCC_REQ[1]", 0).integer, 8430);
    static const char *const counters[] = {"TCC_HIT", "TCC_MISS"};
    static const Integer totals[] = {188, 262498};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const ChannelSet *set = table_find_channels(table, counters[i]);
        assert_int_equal(set->channels.count, 32);
        Integer total = 0;
        for (size_t k = 0; k < set->channels.count; k++)
            total += cell(*state, table, table->columns.items[set->channels.items[k].column].name, 0).integer;
        assert_int_equal(total, totals[i]);
    }
    assert_contains(notices_so_far(*state), "4: start times and CompleteNs disagree");
}

static void the_mixbench_sample_has_its_times(void **state)
{
    const Table *table = load(*state, SAMPLE("mi200-mixbench-timestamps.txt"))->tables[SUBJECT_DISPATCHES];
    assert_int_equal(table->row_count, 167);
    assert_int_equal(column_total(*state, table, "duration_ns").integer, 42825857);
    assert_int_equal(column_total(*state, table, "occurrence").integer, 167);
    assert_int_equal(
        cell(*state, table, "time", 166).integer + cell(*state, table, "duration_ns", 166).integer, 53267046);
    size_t doubles = 0;
    Integer double_time = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (!strstr(cell_text(*state, table, "kernel", row), "<double")) continue;
        doubles++;
        double_time += cell(*state, table, "duration_ns", row).integer;
    }
    assert_int_equal(doubles, 33);
    assert_int_equal(double_time, 8925839);
    assert_string_equal(all_notices(*state), "");
}

static void every_generation_gives_the_same_standard_columns(void **state)
{
    static const char *const files[] = {
        "Index,KernelName,gpu-id,queue-id,grd,BeginNs,EndNs\n"
        "5,\"f(int, int) [clone .kd]\",2,1,24,100,130\n",
        "Dispatch_ID,GPU_ID,Queue_ID,Grid_Size,Kernel_Name,Start_Timestamp,End_Timestamp\n"
        "5,2,1,24,\"f(int, int) (.kd)\",100,130\n",
        "\"Agent_Id\",\"Queue_Id\",\"Dispatch_Id\",\"Kernel_Name\",\"Start_Timestamp\",\"End_Timestamp\","
        "\"Grid_Size_X\",\"Grid_Size_Y\",\"Grid_Size_Z\"\n\"Agent 2\",1,5,\"f(int, int).kd\",100,130,2,3,4\n",
        "a title\r\n\r\ndispatch;kernel;gpu;queue;start_ns;end_ns;duration_ns;grid size\r\n"
        "5;f(int, int);2;1;100;130;30;24",
        ",Index,Dispatch_ID,KERNEL NAME,GPU ID,Queue ID,grd,BeginNs,EndNs,,\n"
        "0,9,5.0,\" f(int, int) \",2,1,24,100,130,,\n",
    };
    static const char *const cells[][2] = {
        {"dispatch", "5"},   {"kernel", "f(int, int)"}, {"gpu", "2"},          {"queue", "1"},
        {"start_ns", "100"}, {"end_ns", "130"},         {"duration_ns", "30"}, {"grid", "24"}};
    for (size_t i = 0; i < 2 * COUNT_OF(files); i++) {
        ((Fixture *)*state)->options.wants_lanes = i % 2;
        const Table *table = load_dispatches(*state, files[i / 2]);
        for (size_t k = 0; k < COUNT_OF(cells); k++) assert_column(table, cells[k][0], cells[k][1]);
        assert_string_equal(all_notices(*state), "");
    }
}

static void the_files_own_names_still_work(void **state)
{
    const Table *table =
        load_dispatches(*state, "SQ_WAVES,Index,KernelName,BeginNs,EndNs,wgr\n7,0,f,10,15,64\n");
    assert_string_equal(shown_columns(*state, table),
                        "dispatch kernel gpu queue start_ns end_ns duration_ns SQ_WAVES wgr");
    assert_column(table, "BeginNs", "10");
    assert_column(table, "kernelname", "f");
    assert_column(table, "gpu", "");
    assert_true(table_find(table, "gpu")->absent);
}

static void only_a_suffix_is_taken_off_a_name(void **state)
{
    assert_column(load_dispatches(*state, "Index,KernelName\n0,a.kd.b\n1,.kd\n2,backd\n3,12\n4,None\n"),
                  "kernel", "a.kd.b|.kd|backd|12|None");
}

static void durations_may_come_alone_or_not_at_all(void **state)
{
    const Table *table = load_dispatches(*state, "KernelName,DurationNs\nf,12\ng,-1\n");
    assert_column(table, "duration_ns", "12|");
    assert_string_equal(all_notices(*state), "3: the duration is negative, so it counts as missing\n");
    table = load_dispatches(*state, "Index,KernelName\n0,f\n1,f\n");
    assert_true(table_find(table, "duration_ns")->absent);
    assert_column(table, "time", "|");
    assert_column(table, "occurrence", "1|2");
}

static void time_and_occurrence_follow_the_starts(void **state)
{
    const Table *table = load_dispatches(*state, TIMED "0,f,500,510\n1,g,300,310\n2,f,0,0\n3,f,200,210\n");
    assert_column(table, "time", "300|100||0");
    assert_column(table, "occurrence", "2|1|3|1");
}

static void timestamps_stay_exact(void **state)
{
    const Table *table = load_dispatches(*state, TIMED "0,f,13386742234691895,13386742234691898\n"
                                                       "1,f,13386742234691901.75,1.3386742234691905e+16\n"
                                                       "2,f,9223372036854775800,9223372036854775807\n"
                                                       "3,f,9223372036854775800,9223372036854775808\n");
    assert_column(table, "start_ns",
                  "13386742234691895|13386742234691902|9223372036854775800|9223372036854775800");
    assert_column(table, "duration_ns", "3|3|7|");
    assert_contains(notices_so_far(*state),
                    "5: End_Timestamp is '9223372036854775808', which is not a 64-bit");
}

static void timestamps_that_a_spreadsheet_rounded_give_no_durations(void **state)
{
    const Table *table =
        load_dispatches(*state, TIMED "0,f,8.1097E+14,8.1097E+14\n1,f,8.1097E+14,8.1098E+14\n");
    assert_column(table, "end_ns", "810970000000000|810980000000000");
    assert_column(table, "duration_ns", "|");
    assert_contains(notices_so_far(*state), "Start_Timestamp is rounded, as in 8.1097E+14");

    table = load_dispatches(*state, "KernelName,BeginNs,EndNs,DurationNs\nf,8.1097E+14,8.1097E+14,450\n");
    assert_column(table, "duration_ns", "450");
    table = load_dispatches(*state, TIMED "0,f,8.10970000012345E+14,8.1097000001239E+14\n");
    assert_column(table, "duration_ns", "45");
    assert_string_equal(all_notices(*state), "");
}

static void zero_and_reversed_timestamps_give_no_duration(void **state)
{
    const Table *table = load_dispatches(*state, TIMED "0,f,0,40\n1,f,0,0\n2,f,90,80\n3,f,70,70\n4,f,,80\n"
                                                       "5,f,50,0\n6,f,0,810970000012345\n");
    assert_column(table, "duration_ns", "40|||0|||");
    assert_string_equal(
        all_notices(*state),
        "3: the timestamps are zero or negative, so the duration is missing (and 2 more like it)\n"
        "4: the dispatch ends before it starts, so its duration is missing\n");
}

static void a_start_before_the_launch_gets_a_notice(void **state)
{
    load_dispatches(*state, "Index,KernelName,DispatchNs,BeginNs,EndNs,CompleteNs\n"
                            "0,f,10,20,30,40\n1,f,70,60,80,90\n2,f,0,100,110,0\n");
    assert_contains(notices_so_far(*state), "3: start times and DispatchNs disagree");
    assert_lacks(notices_so_far(*state), "CompleteNs");
}

static void columns_get_their_kinds(void **state)
{
    static const struct {
        const char *name;
        const char *value;
        ColumnKind kind;
    } cases[] = {
        {"SQ_WAVES", "16384.0", KIND_COUNT},    {"TCC_HIT[3]", "7", KIND_COUNT},
        {"SQ_WAVES_EQ_64", "7", KIND_COUNT},    {"GRBM_COUNT_13", "7", KIND_COUNT},
        {"FETCH_SIZE", "6.8125", KIND_COUNT},   {"TA_BUSY_avr", "7.5", KIND_COUNT},
        {"MemUnitBusy", "50", KIND_LEVEL},      {"SQ_ODD", "0.5", KIND_LEVEL},
        {"Wave_Size_3", "64", KIND_ATTRIBUTE},  {"Correlation_ID", "7", KIND_ATTRIBUTE},
        {"Grid_Size", "1024", KIND_ATTRIBUTE},  {"obj", "0x7f00", KIND_ATTRIBUTE},
        {"CompleteNs", "123456", KIND_INSTANT},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Table *table =
            load_dispatches(fixture, strings_printf(fixture->engine->strings, "Index,KernelName,%s\n0,f,%s\n",
                                                    cases[i].name, cases[i].value));
        const ColumnKind kind = table_find(table, cases[i].name)->kind;
        if (kind != cases[i].kind) fail_msg("%s is of kind %s", cases[i].name, kind_name(kind));
    }
}

static void counters_come_in_many_spellings(void **state)
{
    const Table *table = load_dispatches(
        *state,
        "Index,KernelName,X\n0,f,16384.0\n1,f,0.00000000e+00\n2,f,\"565,820,784,000\"\n3,f,6.8125000\n"
        "4,f,\n5,f,None\n6,f,<not counted>\n7,f,18446744073709551615\n");
    assert_column(table, "X", "16384|0|565820784000|6.8125||||18446744073709551615");
    assert_string_equal(all_notices(*state), "");
    table = load_dispatches(*state, "Index;KernelName;X\n0;f;12,5\n1;f;1,250\n");
    assert_column(table, "X", "12.5|1.25");
    load_dispatches(*state, "Index;KernelName;X\n0;f;1,250\n");
    assert_contains(notices_so_far(*state), "ambiguous");
}

static void a_repeated_column_name_is_kept_apart(void **state)
{
    const Table *table = load_dispatches(*state, "Index,KernelName,SQ_WAVES,sq_waves\n0,f,1,2\n");
    assert_column(table, "SQ_WAVES", "1");
    assert_column(table, "sq_waves_column4", "2");
    assert_contains(notices_so_far(*state), "1: the header repeats sq_waves");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_vcopy_sample_has_its_channels),
        FIXTURE_TEST(the_mixbench_sample_has_its_times),
        FIXTURE_TEST(every_generation_gives_the_same_standard_columns),
        FIXTURE_TEST(the_files_own_names_still_work),
        FIXTURE_TEST(only_a_suffix_is_taken_off_a_name),
        FIXTURE_TEST(durations_may_come_alone_or_not_at_all),
        FIXTURE_TEST(time_and_occurrence_follow_the_starts),
        FIXTURE_TEST(timestamps_stay_exact),
        FIXTURE_TEST(timestamps_that_a_spreadsheet_rounded_give_no_durations),
        FIXTURE_TEST(zero_and_reversed_timestamps_give_no_duration),
        FIXTURE_TEST(a_start_before_the_launch_gets_a_notice),
        FIXTURE_TEST(columns_get_their_kinds),
        FIXTURE_TEST(counters_come_in_many_spellings),
        FIXTURE_TEST(a_repeated_column_name_is_kept_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
