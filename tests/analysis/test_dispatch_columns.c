/* The columns that come from a dispatch's name, and from its place in time. */
#include "view/answers.h"

static const char named[] = "Kernel_Name,Start_Timestamp,End_Timestamp\n"
                            "\"void ns::axpy<float, 4>(float*)\",100,160\n"
                            "\"void ns::axpy<double, 4>(double*)\",200,250\n"
                            "ncclDevKernel_AllReduce,300,340\n"
                            "Cijk_Ailk_Bljk,400,430\n"
                            "__amd_rocclr_fillBufferAligned,500,520\n"
                            "prefill,600,610\n";

static void a_family_has_no_template_arguments(void **state)
{
    load_csv(*state, named);
    assert_answer(*state, "ns::axpy 2 110; ncclDevKernel_AllReduce 1 40", "kernels", .by = "family",
                  .columns = "family,calls,total_ns", .limit = 2);
}

static void the_first_rule_that_matches_gives_the_category(void **state)
{
    load_csv(*state, named);
    assert_answer(*state, "other; other; communication; GEMM; copy and fill; other", "dispatches",
                  .columns = "category");
    assert_answer(*state, "other; mine; mine; GEMM; copy and fill; other", "dispatches",
                  {.categories = LIST("mine=double|reduce")}, .columns = "category");
    assert_answer(*state, "GEMM; GEMM; communication; other; copy and fill; other", "dispatches",
                  {.categories = LIST("GEMM=axpy")}, .columns = "category");
    assert_contains(answer(*state, (Query){"kernels", {.categories = LIST("axpy")}}), "NAME=REGEX");
}

static void a_capture_is_its_group_or_else_the_match(void **state)
{
    load_csv(*state, named);
    assert_answer(*state, "- 100; float 60; double 50", "kernels", .by = "/<(\\w+)/",
                  .columns = "capture,total_ns");
    assert_answer(*state, "float, 4 1", "kernels", {.patterns = LIST("float")}, .by = "/\\w+, \\d/",
                  .columns = "capture,calls");
    assert_answer(*state, "200", "dispatches", {.conditions = LIST("capture(kernel, \"<(.)\") == \"d\"")},
                  .columns = "start_ns");
}

static void wait_and_lag_need_four_times_in_order(void **state)
{
    load_csv(*state, "KernelName,DispatchNs,BeginNs,EndNs,CompleteNs\n"
                     "a,90,100,200,230\nb,310,300,400,410\nc,0,500,600,610\nd,690,700,800,790\n");
    assert_answer(*state, "10 30; - -; - -; - -", "dispatches", .columns = "wait_ns,lag_ns");
}

static void the_startup_lasts_until_each_main_kernel_has_run(void **state)
{
    load_csv(*state, "Kernel_Name,Start_Timestamp,End_Timestamp\n"
                     "init,100,900\na,1000,1500\nb,1600,2000\na,2100,2200\nb,2300,2400\n"
                     "tiny,2500,2501\ntiny,2600,2601\nonce,2700,3700\n");
    assert_answer(*state, "1; 1; 1; 0; 0; 0; 0; 0", "dispatches", .columns = "startup");
}

static void a_gap_across_missing_ids_is_unrecorded(void **state)
{
    load_csv(*state, "Dispatch_ID,Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\n"
                     "1,a,1,100,200\n2,a,1,250,300\n3,a,2,310,400\n9,a,1,1000,1100\n");
    assert_answer(*state, "- -; 50 0; - -; 700 600", "dispatches", .columns = "gap_ns,unrecorded_ns");
}

/* The figures of the real traces are from a sweep over their timestamps in Python. */
static void communication_is_mostly_exposed_in_the_json_trace(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    if (!COUNTERTOP_WITH_ZLIB) skip();
    load(*state, shared_data(*state, "rocprofv3/json/908_results.json.gz"));
    assert_answer(*state, "communication 4158756678 3951430401", "kernels", .by = "category",
                  .columns = "category,total_ns,exposed_ns", .limit = 1);
    assert_contains(answer(*state, (Query){"kernels", .by = "category", .columns = "percent", .limit = 1}),
                    "93.628");
}

static void the_grid_parts_two_populations_in_the_decode_trace(void **state)
{
    load(*state, shared_data(*state, "rocprofv3/llamacpp/decode_kernel_trace.csv"));
    assert_answer(*state, "262144 6 98272; 81920 4 37553.5", "kernels",
                  {.patterns = LIST("mul_mat_vec_q<.ggml_type.13, 1, false, false>")}, .by = "grid",
                  .columns = "grid,calls,median_ns");
    assert_answer(*state, "130994606", "kernels", .by = "gpu", .columns = "unrecorded_ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_family_has_no_template_arguments),
        FIXTURE_TEST(the_first_rule_that_matches_gives_the_category),
        FIXTURE_TEST(a_capture_is_its_group_or_else_the_match),
        FIXTURE_TEST(wait_and_lag_need_four_times_in_order),
        FIXTURE_TEST(the_startup_lasts_until_each_main_kernel_has_run),
        FIXTURE_TEST(a_gap_across_missing_ids_is_unrecorded),
        FIXTURE_TEST(communication_is_mostly_exposed_in_the_json_trace),
        FIXTURE_TEST(the_grid_parts_two_populations_in_the_decode_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
