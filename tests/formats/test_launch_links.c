/* What AMD's formats must give so that work can be linked to its launch. */
#include "support/dispatch_text.h"
#include "support/packing.h"

#define CALLS "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"

static const Profile *load_csv_files(Fixture *fixture, const char *hsa_call)
{
    scratch_write(
        fixture, "7_kernel_trace.csv",
        "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
        "KERNEL_DISPATCH,Agent 2,1,1,gemm,2,200,210\n");
    scratch_write(fixture, "7_hip_api_trace.csv", CALLS "HIP_RUNTIME_API,hsa_lookalike,7,8,1,100,150\n");
    scratch_write(
        fixture, "7_hsa_api_trace.csv",
        strings_printf(fixture->engine->strings, CALLS "HSA_CORE_API,store,7,8,2,110,120\n%s", hsa_call));
    scratch_write(
        fixture, "7_memory_copy_trace.csv",
        "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
        "MEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,Agent 0,Agent 2,3,300,310\n"
        "MEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,3,0,4,320,330\n"
        "MEMORY_COPY,MEMORY_COPY_HOST_TO_HOST,0,1,5,340,350\n");
    return load(fixture, fixture->folder);
}

static void the_csv_files_of_an_execution_share_its_process(void **state)
{
    const Profile *profile = load_csv_files(*state, "");
    const Table *activities = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(profile->tables[SUBJECT_DISPATCHES], "process", "7");
    assert_column(activities, "process", "7|7|7|7|7");
    assert_column(activities, "inner_call", "|1|||");
    assert_column(activities, "gpu", "||2|3|");
}

static void no_process_is_guessed_among_several(void **state)
{
    const Profile *profile = load_csv_files(*state, "HSA_CORE_API,store,9,9,2,110,120\n");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "process", "");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "process", "7|7|9|||");
}

static void the_first_rocprof_links_by_hips_index_alone(void **state)
{
    const char *path = scratch_write_packed(
        *state, "results.db", pack_database,
        "CREATE TABLE HIP (Name, BeginNs, EndNs, pid, tid, `Index`); CREATE TABLE HSA AS SELECT * FROM HIP;"
        "CREATE TABLE OPS (Name, BeginNs, EndNs, pid, tid, `Index`, `dev-id`, `queue-id`);"
        "CREATE TABLE COPY AS SELECT * FROM OPS;"
        "INSERT INTO HIP VALUES ('hipLaunchKernel', 10, 20, 7, 8, 1);"
        "INSERT INTO HSA VALUES ('hsa_init', 11, 12, 7, 8, 1);"
        "INSERT INTO OPS VALUES ('gemm', 30, 40, 7, 8, 1, 2, 0);"
        "INSERT INTO COPY VALUES ('FillBuffer', 50, 60, 7, 8, 2, 2, 0), ('CopyHostToDevice', 70, 80, 7, 8, "
        "3, 2, 1)");
    const Profile *profile = load(*state, path);
    const Table *activities = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(profile->tables[SUBJECT_DISPATCHES], "correlation", "1");
    assert_column(activities, "activity", "copy|fill|api|api");
    assert_column(activities, "correlation", "3|2|1|");
    assert_column(activities, "inner_call", "|||1");
    assert_column(activities, "gpu", "2|2||");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_csv_files_of_an_execution_share_its_process),
        FIXTURE_TEST(no_process_is_guessed_among_several),
        FIXTURE_TEST(the_first_rocprof_links_by_hips_index_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
