/* Which files make one profile, and how their dispatches line up. */
#include "support/dispatch_text.h"

#include <stdio.h>

#define PASS "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp"
#define TRACE "Dispatch_Id,Kernel_Name,Thread_Id,Start_Timestamp,End_Timestamp\n"
#define COUNTERS "Dispatch_Id,Kernel_Name,Thread_Id,Counter_Name,Counter_Value"
#define TIMED_COUNTERS COUNTERS ",Start_Timestamp,End_Timestamp\n"
#define COPIES "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp\n"
#define STATISTICS "Name,Calls,TotalDurationNs,AverageNs,Percentage\n"

static const Table *dispatches_of(const Fixture *fixture, size_t profile)
{
    assert_true(profile < fixture->profiles.count);
    return fixture->profiles.items[profile]->tables[SUBJECT_DISPATCHES];
}

/* The first profile's dispatches. The test fails unless the path has that many profiles. */
static const Table *load_expecting(Fixture *fixture, const char *path, size_t profiles)
{
    load(fixture, path);
    assert_int_equal(fixture->profiles.count, profiles);
    return dispatches_of(fixture, 0);
}

static const Table *load_folder(Fixture *fixture, size_t profiles)
{
    return load_expecting(fixture, fixture->folder, profiles);
}

static void write_first_pass(Fixture *fixture)
{
    scratch_write(fixture, "pmc_perf_0.csv",
                  PASS ",SQ_WAVES,GRBM_COUNT\n0,f,64,100,110,1,7\n1,g,64,200,220,2,8\n2,f,128,300,330,3,9\n"
                       "3,f,64,400,440,4,10\n");
}

static void passes_join_by_kernel_grid_and_occurrence(void **state)
{
    write_first_pass(*state);
    /* Other ids, another order of launches, and rows that are not in the order of their starts. */
    scratch_write(*state, "pmc_perf_1.csv",
                  PASS ",SQ_INSTS,GRBM_COUNT\n4,f,64,940,941,40,74\n1,f,128,910,911,30,73\n"
                       "2,f,64,920,921,10,71\n3,g,64,930,931,20,72\n");
    const Table *table = load_folder(*state, 1);
    assert_column(table, "dispatch", "0|1|2|3");
    assert_column(table, "SQ_INSTS", "10|20|30|40");
    assert_column(table, "duration_ns", "10|20|30|40");
    assert_column(table, "GRBM_COUNT", "7|8|9|10");
    assert_column(table, "GRBM_COUNT@pmc_perf_1", "71|72|73|74");
    assert_string_equal(all_notices(*state), "");
}

static void a_dispatch_that_a_pass_lacks_keeps_its_row(void **state)
{
    write_first_pass(*state);
    scratch_write(*state, "pmc_perf_1.csv",
                  PASS ",SQ_INSTS\n0,h,64,900,905,50\n1,f,64,910,911,10\n2,f,128,920,921,30\n");
    const Table *table = load_folder(*state, 1);
    assert_column(table, "kernel", "f|g|f|f|h");
    assert_column(table, "SQ_WAVES", "1|2|3|4|");
    assert_column(table, "SQ_INSTS", "10||30||50");
    assert_column(table, "duration_ns", "10|20|30|40|5");
    const char *notices = notices_text(*state, ((Fixture *)*state)->profiles.items[0]);
    assert_contains(notices, "pmc_perf_0.csv: this pass lacks 1 of the 5 dispatches, the first a call of h;");
    assert_contains(notices, "pmc_perf_1.csv: this pass lacks 2 of the 5 dispatches, the first a call of g;");
}

static void times_come_from_the_execution_without_counters(void **state)
{
    write_first_pass(*state);
    scratch_write(*state, "timestamps.csv",
                  PASS "\n1,g,64,1000,1002\n2,f,64,1010,1011\n3,f,64,1020,1024\n4,f,128,1030,1033\n");
    const Table *table = load_folder(*state, 1);
    assert_column(table, "start_ns", "1010|1000|1030|1020");
    assert_column(table, "duration_ns", "1|2|3|4");
    assert_column(table, "time", "10|0|30|20");
}

static void each_level_file_has_its_own_accumulator(void **state)
{
    scratch_write(*state, "pmc_perf.csv", PASS ",SQ_WAVES\n0,f,64,10,20,1\n");
    scratch_write(*state, "SQ_LEVEL_WAVES.csv",
                  PASS ",SQ_WAVES,SQ_LEVEL_WAVES,SQ_ACCUM_PREV_HIRES\n0,f,64,30,90,2,0,500\n");
    scratch_write(*state, "SQ_IFETCH_LEVEL.csv",
                  PASS ",SQ_IFETCH_LEVEL,SQ_ACCUM_PREV_HIRES\n0,f,64,1,99,0,7\n");
    const Table *table = load_folder(*state, 1);
    assert_column(table, "SQ_LEVEL_WAVES_ACCUM", "500");
    assert_column(table, "SQ_IFETCH_LEVEL_ACCUM", "7");
    assert_column(table, "SQ_ACCUM_PREV_HIRES@SQ_IFETCH_LEVEL", "7");
    assert_null(table_find(table, "SQ_ACCUM_PREV_HIRES"));
    assert_column(table, "SQ_WAVES", "1");
    assert_column(table, "duration_ns", "10");
}

static void passes_in_the_long_form_join_too(void **state)
{
    scratch_write(*state, "results_pmc_perf_0.csv",
                  PASS
                  ",Counter_Name,Counter_Value\n0,f,64,10,20,TCC_HIT[0],1.0\n1,g,64,30,50,TCC_HIT[0],2.0\n");
    scratch_write(*state, "results_pmc_perf_1.csv",
                  PASS
                  ",Counter_Name,Counter_Value\n0,g,64,70,71,TCC_HIT[1],4.0\n1,f,64,80,81,TCC_HIT[1],3.0\n");
    const Table *table = load_folder(*state, 1);
    assert_column(table, "TCC_HIT[1]", "3|4");
    assert_column(table, "TCC_HIT@pmc_perf_0[0]", "1|2");
    assert_int_equal(table_find_channels(table, "TCC_HIT")->channels.count, 2);
}

static void one_shared_kernel_does_not_join_two_programs(void **state)
{
    write_first_pass(*state);
    scratch_write(*state, "timestamps.csv", PASS "\n0,g,64,1,2\n1,x,64,3,4\n2,y,64,5,6\n");
    assert_column(load_folder(*state, 2), "duration_ns", "10|20|30|40");
    assert_contains(all_notices(*state), "so it is not joined with them");
}

static void another_experiment_in_a_workload_stays_apart_and_comes_second(void **state)
{
    write_first_pass(*state);
    scratch_write(*state, "old_pmc_perf.csv", PASS ",SQ_INSTS\n0,f,64,1,2,5\n");
    assert_null(table_find(load_folder(*state, 2), "SQ_INSTS"));
}

static void files_are_joined_and_split_by_hand(void **state)
{
    Fixture *fixture = *state;
    write_first_pass(fixture);
    scratch_write(fixture, "timestamps.csv", PASS "\n0,f,64,1,2\n");
    scratch_write(fixture, "extra.csv", PASS ",SQ_INSTS\n0,g,64,1,2,5\n");
    fixture->options.split_pattern = "timestamps";
    assert_column(load_folder(fixture, 3), "duration_ns", "10|20|30|40");
    fixture->options.join_pattern = "(extra|perf_0)\\.csv";
    assert_column(load_folder(fixture, 2), "SQ_INSTS", "|5||");
    fixture->options.join_pattern = "(";
    assert_contains(load_error(fixture, fixture->folder), "--join '('");
}

static void a_named_file_takes_only_its_machine_from_beside_it(void **state)
{
    write_first_pass(*state);
    scratch_write(*state, "timestamps.csv", PASS "\n0,f,64,1,2\n");
    scratch_write(*state, "sysinfo.csv", "workload_name,gpu_arch,cu_per_gpu\nw,gfx90a,104\n");
    const Profile *profile = load(*state, scratch_path(*state, "pmc_perf_0.csv"));
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "10|20|30|40");
    assert_int_equal(machine_value(&profile->machine, "cu_count").integer, 104);
}

static void write_trace(Fixture *fixture)
{
    scratch_write(fixture, "7_kernel_trace.csv", TRACE "2,f,7,300,340\n1,f,7,100,110\n3,g,7,500,520\n");
}

static void the_files_of_one_execution_merge_by_id(void **state)
{
    Fixture *fixture = *state;
    write_trace(fixture);
    scratch_write(fixture, "7_counter_collection.csv", TIMED_COUNTERS "2,f,7,SQ_WAVES,5,300,340\n");
    scratch_write(fixture, "7_memory_copy_trace.csv", COPIES "MEMORY_COPY,HOST_TO_DEVICE,0,1,40,60\n");
    scratch_write(fixture, "7_kernel_stats.csv", STATISTICS "f,2,50,25,71.4\ng,1,20,20,28.6\n");
    const Table *table = load_folder(fixture, 1);
    assert_column(table, "SQ_WAVES", "5||");
    assert_column(table, "time", "260|60|460");
    assert_column(fixture->profiles.items[0]->tables[SUBJECT_ACTIVITIES], "duration_ns", "20");
    assert_int_equal(fixture->profiles.items[0]->files.count, 4);
}

static void a_shared_prefix_is_not_enough(void **state)
{
    static const struct {
        const char *name;
        const char *content;
    } others[] = {
        {"7_counter_collection.csv", TIMED_COUNTERS "1,f,7,SQ_WAVES,5,9100,9110\n"},
        {"7_counter_collection.csv", TIMED_COUNTERS "1,g,7,SQ_WAVES,5,100,110\n"},
        {"7_counter_collection.csv", TIMED_COUNTERS "9,f,7,SQ_WAVES,5,100,110\n"},
        {"7_counter_collection.csv", COUNTERS "\n1,f,8,SQ_WAVES,5\n"},
        {"7_memory_copy_trace.csv", COPIES "MEMORY_COPY,HOST_TO_DEVICE,0,1,900000000000,900000000020\n"},
        {"7_kernel_stats.csv", STATISTICS "f,2,51,25.5,71.8\ng,1,20,20,28.2\n"},
    };
    write_trace(*state);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const char *path = scratch_write(*state, others[i].name, others[i].content);
        assert_null(table_find(load_folder(*state, 2), "SQ_WAVES"));
        assert_int_equal(remove(path), 0);
    }
}

static void without_times_the_thread_shows_one_execution(void **state)
{
    write_trace(*state);
    scratch_write(*state, "7_counter_collection.csv", COUNTERS "\n1,f,7,SQ_WAVES,5\n");
    assert_column(load_folder(*state, 1), "SQ_WAVES", "|5|");
}

static void each_process_keeps_its_own_counters(void **state)
{
    write_trace(*state);
    scratch_write(*state, "17_kernel_trace.csv", TRACE "1,h,17,900,910\n");
    scratch_write(*state, "17_counter_collection.csv", TIMED_COUNTERS "1,h,17,SQ_WAVES,5,900,910\n");
    assert_null(table_find(load_folder(*state, 2), "SQ_WAVES"));
    assert_column(dispatches_of(*state, 1), "SQ_WAVES", "5");
}

static void real_folders_hold_their_experiments(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(load_expecting(fixture, shared_data(fixture, "rocprof-v1/laplacian"), 2)->row_count,
                     1004);
    assert_int_equal(dispatches_of(fixture, 1)->row_count, 1004);
    load_expecting(fixture, shared_data(fixture, "workloads/pytorch-mi300"), 2);
    assert_string_equal(fixture->profiles.items[0]->name, "pytorch-mi300");
    assert_string_equal(fixture->profiles.items[1]->name, "no_swizzle_pmc_perf");
    load_expecting(fixture, shared_data(fixture, "rocprofv3/llamacpp"), 4);
    assert_int_equal(dispatches_of(fixture, 1)->row_count, 144);
    assert_int_equal(
        load_expecting(fixture, shared_data(fixture, "workloads/long-form-mi300x"), 1)->row_count, 3);
}

static void real_passes_give_the_counters_of_their_joined_file(void **state)
{
    Fixture *fixture = *state;
    Profile *joined =
        profile_retain(load(fixture, shared_data(fixture, "expected/vcopy-mi100-passes.joined.csv")));
    const Table *expected = joined->tables[SUBJECT_DISPATCHES];
    const Table *table = load_expecting(fixture, shared_data(fixture, "workloads/vcopy-mi100-passes"), 1);
    size_t compared = 0;
    for (size_t i = 0; i < expected->columns.count; i++) {
        const Column *column = &expected->columns.items[i];
        if (column->kind != KIND_COUNT || column->unit != UNIT_NONE) continue;
        assert_column(table, column->name, column_text(fixture, expected, column->name));
        compared++;
    }
    assert_true(compared > 900);
    assert_int_equal(column_total(fixture, table, "duration_ns").integer, 61600);
    profile_release(joined);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(passes_join_by_kernel_grid_and_occurrence),
        FIXTURE_TEST(a_dispatch_that_a_pass_lacks_keeps_its_row),
        FIXTURE_TEST(times_come_from_the_execution_without_counters),
        FIXTURE_TEST(each_level_file_has_its_own_accumulator),
        FIXTURE_TEST(passes_in_the_long_form_join_too),
        FIXTURE_TEST(one_shared_kernel_does_not_join_two_programs),
        FIXTURE_TEST(another_experiment_in_a_workload_stays_apart_and_comes_second),
        FIXTURE_TEST(files_are_joined_and_split_by_hand),
        FIXTURE_TEST(a_named_file_takes_only_its_machine_from_beside_it),
        FIXTURE_TEST(the_files_of_one_execution_merge_by_id),
        FIXTURE_TEST(a_shared_prefix_is_not_enough),
        FIXTURE_TEST(without_times_the_thread_shows_one_execution),
        FIXTURE_TEST(each_process_keeps_its_own_counters),
        FIXTURE_TEST(real_folders_hold_their_experiments),
        FIXTURE_TEST(real_passes_give_the_counters_of_their_joined_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
