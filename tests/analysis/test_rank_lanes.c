/* The timeline of a job, whose hosts' clocks do not agree. */
#include "view/answers.h"

#include <countertop/view/timeline.h>

#define TRACE "Dispatch_Id,Kernel_Name,Agent_Id,Queue_Id,Start_Timestamp,End_Timestamp\n"
#define CALLS "Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp\n"

/* Rank 2 lacks dispatch 2, and rank 10 overlaps its two queues. */
static void load_job(Fixture *fixture)
{
    scratch_write(fixture, "rank0_kernel_trace.csv", TRACE "1,f,0,1,1000,1100\n2,f,0,1,1300,1400\n");
    scratch_write(fixture, "rank2_kernel_trace.csv", TRACE "1,f,0,1,500010,500060\n3,f,0,1,500350,500400\n");
    scratch_write(fixture, "rank2_hip_api_trace.csv",
                  CALLS "HIP_RUNTIME_API,hipMalloc,123,123,500000,500005\n");
    scratch_write(fixture, "rank10_kernel_trace.csv",
                  TRACE "1,f,0,1,70,170\n2,ncclKernel_AllReduce,0,2,120,270\n");
    load(fixture, fixture->folder);
}

static void rows_keep_their_timestamps_and_come_by_time(void **state)
{
    load_job(*state);
    assert_answer(*state,
                  "r0 gpu0 q1 1000 1100 100 - f 0 - 0 -; r10 gpu0 q1 70 170 100 - f 10 - 0 -; "
                  "r2 api 123 500000 500005 5 - hipMalloc 2 - 0 -; r2 gpu0 q1 500010 500060 50 - f 2 - 10 -; "
                  "r10 gpu0 q2 120 270 150 - ncclKernel_AllReduce 10 - 50 -; "
                  "r0 gpu0 q1 1300 1400 100 200 f 0 - 300 0; r2 gpu0 q1 500350 500400 50 290 f 2 - 350 290",
                  "timeline");
}

static void each_rank_has_its_own_gpus_and_start_up(void **state)
{
    load_job(*state);
    assert_answer(*state, "0 100 1; 0 100 0; 2 50 1; 2 50 0; 10 50 0; 10 100 0", "dispatches",
                  .columns = "rank,exposed_ns,startup");
    Result *result = run_query(*state, (Query){"timeline"}, SHAPE_PICTURE);
    const Lanes *lanes = result_timeline(result)->lanes;
    static const char *const names[] = {"r0 gpu0 q1", "r2 gpu0 q1", "r10 gpu0 q1", "r10 gpu0 q2",
                                        "r2 api 123"};
    assert_int_equal(lanes->lanes.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_string_equal(lanes->lanes.items[i].name, names[i]);
    assert_int_equal(lanes->devices.count, 3);
    assert_int_equal(lanes->start, 0);
    assert_int_equal(lanes->end, 400);
    assert_int_equal(result_timeline(result)->origin, 0);
    assert_near(value_to_real(lanes_busy_percent(lanes, 0, 400)), (50 + 100 * 100.0 / 110 + 50) / 3, 1e-9);
    assert_near(value_to_real(lanes_busy_percent(lanes, 100, 200)), (0 + 100) / 2.0, 1e-9);
    assert_int_equal(lanes->idles.count, 1);
    assert_string_equal(lanes->idles.items[0].lane->gpu, "r0 gpu0");
    result_release(result);
}

static void the_overview_of_many_ranks_shows_the_straggler(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (int rank = 0; rank < 40; rank++)
        scratch_write(fixture, strings_printf(strings, "%d.csv", rank),
                      rank == 17 ? TRACE "1,f,0,1,1000,1500\n2,f,0,1,9000,11000\n"
                                 : TRACE "1,f,0,1,5000,6000\n");
    load(fixture, fixture->folder);
    Result *result = run_query(fixture, (Query){"timeline"}, SHAPE_PICTURE);
    const Lanes *lanes = result_timeline(result)->lanes;
    assert_near(lanes_busiest_share(lanes, 0, 2000), 0.5, 1e-6);
    assert_true(lanes_busiest_share(lanes, 2000, 8000) == 0);
    assert_near(lanes_busiest_share(lanes, 7000, 10000), 2 / 3.0, 1e-6);
    result_release(result);
}

static void busy_time_is_exact_among_many_ranks(void **state)
{
    Fixture *fixture = *state;
    for (int rank = 0; rank < 40; rank++)
        scratch_write(
            fixture, strings_printf(fixture->engine->strings, "%d.csv", rank),
            TRACE "1,f,0,1,100,110\n2,f,0,2,105,108\n3,f,0,2,109,115\n4,f,0,1,120,125\n5,f,0,2,125,130\n");
    load(fixture, fixture->folder);
    Result *result = run_query(fixture, (Query){"timeline"}, SHAPE_PICTURE);
    const Device *device = &result_timeline(result)->lanes->devices.items[39];
    for (int64_t from = 0; from < 35; from++) {
        for (int64_t to = from, busy = 0; to < 35; to++) {
            assert_int_equal(device_busy_between(device, from, to), busy);
            busy += to < 15 || (to >= 20 && to < 30);
        }
    }
    result_release(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(rows_keep_their_timestamps_and_come_by_time),
        FIXTURE_TEST(each_rank_has_its_own_gpus_and_start_up),
        FIXTURE_TEST(the_overview_of_many_ranks_shows_the_straggler),
        FIXTURE_TEST(busy_time_is_exact_among_many_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
