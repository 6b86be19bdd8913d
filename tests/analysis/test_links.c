/* From GPU work to its launch, operator and range, and the lists that follow from that. */
#include "support/json_text.h"
#include "support/torch_trace.h"
#include "view/answers.h"

#include <countertop/formula/catalog.h>

#define assert_owners(fixture, expected)                                                      \
    assert_answer(fixture, expected, "dispatches", .columns = "kernel,launch,operator,range", \
                  .sort = "kernel")

#define CALLS "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
#define KERNELS "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp"
#define DISPATCH "KERNEL_DISPATCH,1,1,"

static Profile *load_rocprof(Fixture *fixture, const char *calls, const char *kernels)
{
    scratch_write(fixture, "a_hip_api_trace.csv", calls);
    scratch_write(fixture, "a_kernel_trace.csv", kernels);
    return load(fixture, fixture->folder);
}

static Profile *load_layer(Fixture *fixture)
{
    TorchTrace trace = {0};
    torch_kernel(&trace, "early", NOT_LAUNCHED, 105, 112);
    torch_range(&trace, "forward", 100, 200);
    torch_operator(&trace, "linear", 110, 160);
    torch_operator(&trace, "addmm", 120, 150);
    torch_kernel(&trace, "gemm", 125, 300, 340);
    torch_call(&trace, "cudaMemsetAsync", 130, 135);
    torch_work(&trace, "gpu_memset", "Memset", 340, 343, "");
    torch_kernel(&trace, "nccl_sum", 140, 343, 443);
    torch_kernel(&trace, "bias", 155, 443, 453);
    torch_call(&trace, "cudaGraphLaunch", 170, 460);
    torch_work(&trace, "kernel", "node_a", 455, 465, "");
    torch_work(&trace, "kernel", "node_b", 465, 485, "");
    trace.thread = 1;
    torch_kernel(&trace, "other", 126, 500, 501);
    return load(fixture, torch_write(&trace, fixture));
}

static void work_belongs_to_the_innermost_holder_on_its_thread(void **state)
{
    load_layer(*state);
    assert_owners(*state,
                  "bias cudaLaunchKernel linear forward; early - - forward; "
                  "gemm cudaLaunchKernel addmm forward; nccl_sum cudaLaunchKernel addmm forward; "
                  "node_a cudaGraphLaunch cudaGraphLaunch -; node_b cudaGraphLaunch cudaGraphLaunch -; "
                  "other cudaLaunchKernel cudaLaunchKernel -");
    assert_answer(*state, "-; 174; 202; 287; 0; 5; 373", "dispatches", .columns = "launch_delay_ns",
                  .sort = "start_ns");
}

static void operators_count_calls_and_keep_communication_apart(void **state)
{
    load_layer(*state);
    assert_answer(
        *state,
        "addmm 1 43 100; cudaGraphLaunch 1 30 0; linear 1 10 0; (no launch) 1 7 0; cudaLaunchKernel 1 1 0",
        "operators", .columns = "operator,calls,gpu_ns,communication_ns");
    assert_answer(*state, "linear 10", "operators", {LIST("linear")}, .columns = "operator,gpu_ns");
    assert_answer(*state, "addmm 40", "operators", {LIST("gemm")}, .columns = "operator,gpu_ns");
}

static void self_time_leaves_out_the_children(void **state)
{
    load_layer(*state);
    assert_answer(*state,
                  "cudaGraphLaunch api 1 290 290 290; forward range 1 100 50 100; addmm operator 1 30 23 30; "
                  "linear operator 1 50 19 50; cudaMemsetAsync api 1 5 5 5; cudaLaunchKernel api 4 4 4 1",
                  "host", .columns = "name,kind,calls,total_ns,self_ns,max_ns");
}

static void the_tree_sums_the_work_under_each_row(void **state)
{
    load_layer(*state);
    const char *columns = "name,depth,calls,gpu_ns,communication_ns";
    assert_answer(*state,
                  "forward 0 1 53 100; linear 1 1 53 100; addmm 2 1 43 100; cudaLaunchKernel 3 2 40 100; "
                  "cudaMemsetAsync 3 1 3 0; cudaLaunchKernel 2 1 10 0; cudaGraphLaunch 0 1 30 0; "
                  "(no launch) 0 1 7 0; cudaLaunchKernel 0 1 1 0",
                  "tree", .columns = columns);
    assert_answer(*state, "forward 0 1 43 100; linear 1 1 43 100; addmm 2 1 43 100", "tree", {LIST("addmm")},
                  .columns = columns, .limit = 3);
    /* A selection of host events alone says nothing of the GPU's time. */
    assert_answer(*state, "forward 0 1 - -", "tree", {LIST("forward")}, .columns = columns);
}

static void rounded_times_keep_their_nesting(void **state)
{
    TorchTrace trace = {0};
    torch_kernel(&trace, "a", 10, 100, 101);
    torch_operator(&trace, "inner", 10, 11);
    torch_operator(&trace, "outer", 10, 30);
    torch_operator(&trace, "next", 30, 40);
    torch_call(&trace, "instant", 30, 30);
    torch_work(&trace, "kernel", "b", 102, 103, "");
    /* An operator that outlasts the one around it. */
    torch_operator(&trace, "late", 35, 42);
    torch_kernel(&trace, "c", 41, 104, 105);
    load(*state, torch_write(&trace, *state));
    assert_owners(*state, "a cudaLaunchKernel inner -; b instant next -; c cudaLaunchKernel late -");
}

static void a_long_call_finds_its_holder_behind_any_number_of_others(void **state)
{
    TorchTrace trace = {0};
    torch_operator(&trace, "holder", 1, 1000);
    for (int i = 0; i < 100; i++) torch_operator(&trace, "short", 2 + i, 400 - i);
    torch_call(&trace, "long", 200, 900);
    torch_work(&trace, "kernel", "k", 950, 960, "");
    load(*state, torch_write(&trace, *state));
    assert_owners(*state, "k long holder -");
}

static void work_without_a_launch_has_a_range_only_if_one_thread_has_them(void **state)
{
    TorchTrace trace = {0};
    torch_range(&trace, "solve", 10, 50);
    torch_kernel(&trace, "k", NOT_LAUNCHED, 20, 90);
    trace.thread = 1;
    torch_range(&trace, "load", 60, 70);
    load(*state, torch_write(&trace, *state));
    assert_owners(*state, "k - - -");

    torch_range(&trace, "solve", 10, 50);
    torch_kernel(&trace, "k", NOT_LAUNCHED, 20, 90);
    torch_kernel(&trace, "later", NOT_LAUNCHED, 95, 99);
    load(*state, torch_write(&trace, *state));
    assert_owners(*state, "k - solve solve; later - - -");
}

static void the_launch_is_the_hip_call_around_an_hsa_call(void **state)
{
    load_rocprof(*state,
                 CALLS "MARKER_CORE_API,solve,7,7,1,5,90\n"
                       "HIP_RUNTIME_API,hipLaunchKernel,7,7,2,10,40\n"
                       "HSA_AMD_EXT_API,hsa_outer,7,7,3,15,30\n"
                       "HSA_CORE_API,hsa_signal_store,7,7,4,20,25\n"
                       "HSA_CORE_API,hsa_signal_store,7,7,5,50,55\n",
                 KERNELS "\n" DISPATCH "1,a,4,100,110\n" DISPATCH "2,b,5,110,120\n");
    assert_owners(*state, "a hipLaunchKernel solve solve; b - solve solve");
}

static void rocprofv3s_json_links_by_the_internal_id(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    load(*state,
         scratch_write_json(
             *state, "run.json",
             "{'rocprofiler-sdk-tool':[{'kernel_symbols':[{'kernel_id':3,'formatted_kernel_name':'k'}],"
             "'strings':{'buffer_records':[{'operations':['hipLaunchKernel']},{'operations':['"
             "roctxThreadRangeA']}],"
             "'marker_api':[{'key':1,'value':'solve'}]},'buffer_records':{"
             "'marker_api':[{'kind':1,'operation':0,'thread_id':7,'correlation_id':{'internal':1},"
             "'start_timestamp':5,'end_timestamp':50}],"
             "'hip_api':[{'kind':0,'operation':0,'thread_id':7,'correlation_id':{'internal':2},"
             "'start_timestamp':10,'end_timestamp':20}],"
             "'kernel_dispatch':[{'correlation_id':{'internal':2},'start_timestamp':100,'end_timestamp':110,"
             "'dispatch_info':{'kernel_id':3,'dispatch_id':1}}]}}]}"));
    assert_owners(*state, "k hipLaunchKernel solve solve");
}

static void each_rank_has_its_own_ids(void **state)
{
    Fixture *fixture = *state;
    for (int rank = 0; rank < 12; rank++) {
        TorchTrace trace = {0};
        torch_operator(&trace, rank == 11 ? "odd" : "usual", 10, 20);
        torch_kernel(&trace, "k", 12, 30, 31 + rank);
        torch_write_rank(&trace, fixture, rank, 12);
    }
    load(fixture, fixture->folder);
    assert_answer(fixture, "usual 11 66; odd 1 12", "operators", .columns = "operator,calls,gpu_ns");
    assert_answer(fixture, "cudaLaunchKernel 12; odd 1; usual 11", "host", .columns = "name,calls",
                  .sort = "name");
}

static void an_id_of_two_processes_links_no_work_that_names_neither(void **state)
{
    load_rocprof(*state,
                 CALLS "HIP_RUNTIME_API,first,7,7,1,10,20\n"
                       "HIP_RUNTIME_API,second,8,8,1,10,20\n"
                       "HIP_RUNTIME_API,third,8,8,2,30,40\n",
                 KERNELS "\n" DISPATCH "1,a,1,100,110\n" DISPATCH "2,b,2,110,120\n");
    assert_owners(*state, "a - - -; b third third -");
}

static void a_users_column_wins_over_a_built_in(void **state)
{
    load_layer(*state);
    const Criteria own = {.derived = LIST("step=7", "range=duration_ns + 1", "operator=duration_ns > 30")};
    assert_answer(*state, "7 8 0", "dispatches", own, .columns = "step,range,operator", .sort = "start_ns",
                  .limit = 1);
    assert_answer(*state, "0 5; 1 2", "kernels", own, "operator", .columns = "operator,calls",
                  .sort = "operator");
    assert_answer(*state, "0 51; 1 40", "operators", own, .columns = "operator,gpu_ns");
    assert_answer(*state, "forward 53", "tree", own, .columns = "name,gpu_ns", .limit = 1);
}

static void a_files_column_wins_over_a_built_in(void **state)
{
    load_rocprof(*state, CALLS "HIP_RUNTIME_API,hipLaunchKernel,7,7,1,10,20\n",
                 KERNELS ",step,operator,range\n" DISPATCH "1,a,1,100,110,5,6,7\n");
    assert_answer(*state, "5 6 7 hipLaunchKernel", "dispatches", .columns = "step,operator,range,launch");
    assert_answer(*state, "6 10", "operators", {LIST("a")}, .columns = "operator,gpu_ns");
}

static void a_users_metric_wins_over_a_built_in(void **state)
{
    Fixture *fixture = *state;
    const CatalogFile own = {"own.txt",
                             "version 1\nsection Mine\nmetric step\n    unit ns\n    about Twice as long.\n"
                             "    formula 2 * duration_ns\n"};
    Notices *faults = notices_new(fixture->engine->strings);
    engine_add_metrics(fixture->engine, &own, 1, faults);
    notices_release(faults);
    load_layer(fixture);
    assert_answer(fixture, "80", "dispatches", {LIST("gemm")}, .columns = "step");
    assert_answer(fixture, "gemm", "kernels", {.conditions = LIST("step == 80")}, .columns = "kernel");
}

static void counters_group_by_range(void **state)
{
    load_rocprof(*state,
                 CALLS "MARKER_CORE_API,solve,7,7,1,5,50\n"
                       "HIP_RUNTIME_API,hipLaunchKernel,7,7,2,10,20\n"
                       "HIP_RUNTIME_API,hipLaunchKernel,7,7,3,30,40\n"
                       "HIP_RUNTIME_API,hipLaunchKernel,7,7,4,60,70\n",
                 KERNELS ",TCC_HIT_sum,TCC_MISS_sum\n" DISPATCH "1,a,2,100,110,10,0\n" DISPATCH
                         "2,b,3,110,130,20,10\n" DISPATCH "3,a,4,130,135,1,1\n");
    assert_answer(*state, "solve 75; - 50", "kernels", .by = "range", .columns = "range,l2_hit_rate");
}

static void a_kernel_list_reads_no_host_events(void **state)
{
    const Profile *profile = load_layer(*state);
    assert_answer(*state, "nccl_sum 100", "kernels", .columns = "kernel,total_ns", .limit = 1);
    result_release(run_query(*state, (Query){"kernels"}, SHAPE_ROWS));
    assert_true(!profile->links.value && !profile->timeline.value);
    assert_answer(*state, "addmm 140", "kernels", .by = "operator", .columns = "operator,total_ns",
                  .limit = 1);
    assert_non_null(profile->links.value);
}

static void an_empty_selection_has_no_rows(void **state)
{
    static const char *const views[] = {"breakdown", "operators",    "host",      "tree",
                                        "steps",     "step-changes", "sequences", "collectives"};
    load_layer(*state);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_answer(*state, "", views[i], {LIST("nothing"), .steps = "forward"});
}

typedef struct Interval {
    int thread;
    int64_t start;
    int64_t end;
} Interval;

enum { HOLDERS = 60 };

static Interval random_interval(uint64_t *seed, uint64_t longest)
{
    const int64_t start = 1 + (int64_t)random_below(seed, 80);
    return (Interval){(int)random_below(seed, 2), start, start + (int64_t)random_below(seed, longest)};
}

/* Of the even or the odd holders, the one that starts last, then the shortest, and then the last written. */
static int innermost(const Interval *holders, int parity, Interval call)
{
    int best = -1;
    for (int i = parity; i < HOLDERS; i += 2) {
        const Interval own = holders[i];
        if (own.thread != call.thread || own.start > call.start || own.end < call.end) continue;
        if (best < 0 || own.start > holders[best].start ||
            (own.start == holders[best].start && own.end <= holders[best].end))
            best = i;
    }
    return best;
}

static void random_overlaps_agree_with_a_search_of_every_event(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (uint64_t round = 1; round <= 30; round++) {
        uint64_t seed = round;
        TorchTrace trace = {0};
        Interval holders[HOLDERS];
        for (int i = 0; i < HOLDERS; i++) {
            holders[i] = random_interval(&seed, 2 * round);
            trace.thread = holders[i].thread;
            (i % 2 ? torch_range : torch_operator)(&trace, strings_printf(strings, "h%d", i),
                                                   holders[i].start, holders[i].end);
        }
        const char *expected = "";
        for (int i = 0; i < 40; i++) {
            const Interval call = random_interval(&seed, 6);
            trace.thread = call.thread;
            torch_call(&trace, "call", call.start, call.end);
            torch_work(&trace, "kernel", "k", 200 + i, 201 + i, "");
            const int owner = innermost(holders, 0, call);
            const int range = innermost(holders, 1, call);
            expected = strings_printf(strings, "%s%s%s %s", expected, i > 0 ? "; " : "",
                                      owner < 0 ? "call" : strings_printf(strings, "h%d", owner),
                                      range < 0 ? "-" : strings_printf(strings, "h%d", range));
        }
        load(fixture, torch_write(&trace, fixture));
        assert_answer(fixture, expected, "dispatches", .columns = "operator,range", .sort = "start_ns");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(work_belongs_to_the_innermost_holder_on_its_thread),
        FIXTURE_TEST(operators_count_calls_and_keep_communication_apart),
        FIXTURE_TEST(self_time_leaves_out_the_children),
        FIXTURE_TEST(the_tree_sums_the_work_under_each_row),
        FIXTURE_TEST(rounded_times_keep_their_nesting),
        FIXTURE_TEST(a_long_call_finds_its_holder_behind_any_number_of_others),
        FIXTURE_TEST(work_without_a_launch_has_a_range_only_if_one_thread_has_them),
        FIXTURE_TEST(the_launch_is_the_hip_call_around_an_hsa_call),
        FIXTURE_TEST(rocprofv3s_json_links_by_the_internal_id),
        FIXTURE_TEST(each_rank_has_its_own_ids),
        FIXTURE_TEST(an_id_of_two_processes_links_no_work_that_names_neither),
        FIXTURE_TEST(a_users_column_wins_over_a_built_in),
        FIXTURE_TEST(a_files_column_wins_over_a_built_in),
        FIXTURE_TEST(a_users_metric_wins_over_a_built_in),
        FIXTURE_TEST(counters_group_by_range),
        FIXTURE_TEST(a_kernel_list_reads_no_host_events),
        FIXTURE_TEST(an_empty_selection_has_no_rows),
        FIXTURE_TEST(random_overlaps_agree_with_a_search_of_every_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
