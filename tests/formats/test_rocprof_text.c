/* The text that rocprof v2 prints, and that v1 keeps. */
#include "support/dispatch_text.h"

#define NEWER(id, pid, start, end, counters)                                                             \
    "Dispatch_ID(" #id "), GPU_ID(2), Process_ID(" #pid "), Grid_Size(4096), Accumulative_VGPR(4), "     \
    "Kernel_Name(\"f(int, char) (.kd)\"), Begin_Timestamp(" #start "), End_Timestamp(" #end ")" counters \
    "\n"

static void records_are_read_among_a_programs_output(void **state)
{
    const Table *table = load_dispatches(
        *state,
        "starting (1)\n" NEWER(
            1, 7, 13386742234691895, 13386742234691996,
            ", TCC_HIT[0](5.000000), VALUBusy(12.500000)") "residual (3)\nstep 2... " NEWER(2, 7,
                                                                                            13386742234692001,
                                                                                            13386742234692008,
                                                                                            ", "
                                                                                            "TCC_HIT[0](6."
                                                                                            "000000), "));
    assert_column(table, "kernel", "f(int, char)|f(int, char)");
    assert_column(table, "start_ns", "13386742234691895|13386742234692001");
    assert_column(table, "duration_ns", "101|7");
    assert_column(table, "grid", "4096|4096");
    assert_column(table, "agprs", "4|4");
    assert_column(table, "TCC_HIT[0]", "5|6");
    assert_column(table, "VALUBusy", "12.5|");
    assert_int_equal(table_find(table, "TCC_HIT[0]")->kind, KIND_COUNT);
    assert_null(table_find(table, "residual"));
    assert_string_equal(all_notices(*state), "");
}

static void older_versions_put_each_counter_on_a_line(void **state)
{
    const Table *table = load_dispatches(
        *state, "dispatch[1], gpu_id(0), grd(64), sig(0), obj(1), kernel-name(\"a\"), start_time(100), "
                "end_time(130)\r\n"
                ", SQ_WAVES (4.000000)\r\n, GRBM_COUNT (90.000000)\r\nall done\r\n  SQ_WAVES (99)\r\n");
    assert_column(table, "duration_ns", "30");
    assert_column(table, "SQ_WAVES", "4");
    assert_column(table, "GRBM_COUNT", "90");
    table = load_dispatches(
        *state, "dispatch[0], gpu-id(8), obj(0x7f00), kernel-name(\"a.kd\"), time(90,100,150,160)\n"
                "  SQ_WAVES (16)\n  TCC_HIT[3] (2)\n");
    assert_column(table, "dispatch", "0");
    assert_column(table, "gpu", "8");
    assert_column(table, "duration_ns", "50");
    assert_column(table, "wait_ns", "10");
    assert_column(table, "TCC_HIT[3]", "2");
}

static void traces_give_kernels_copies_and_calls(void **state)
{
    const Profile *profile = load(
        *state, scratch_write(*state, "out.txt",
                              "Domain(HIP_API_DOMAIN), Function(hipLaunchKernel), Kernel_Name(g(int)), "
                              "Start_Timestamp(10), End_Timestamp(14), Correlation_ID(2)\n"
                              "Domain(HIP_OPS_DOMAIN), Operation_Name(CopyDeviceToHost), "
                              "Start_Timestamp(50), End_Timestamp(58), Correlation_ID(3)\n"
                              "Domain(HIP_OPS_DOMAIN), Operation_Name(KernelExecution), Kernel_Name(g(int)), "
                              "Start_Timestamp(20), End_Timestamp(45), Correlation_ID(2)\n"));
    assert_column(profile->tables[SUBJECT_DISPATCHES], "kernel", "g(int)");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "25");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "kernel", "copy device to host|hipLaunchKernel");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "duration_ns", "8|4");
}

static void passes_that_printed_in_turn_are_joined(void **state)
{
    const Table *table = load_dispatches(*state, NEWER(0, 7, 100, 130, ", SQ_WAVES(4.0)")
                                                     NEWER(0, 9, 900, 990, ", SQ_INSTS(8.0)"));
    assert_column(table, "duration_ns", "30");
    assert_column(table, "SQ_WAVES", "4");
    assert_column(table, "SQ_INSTS", "8");
}

static void damage_costs_a_record_or_a_value_and_is_noted(void **state)
{
    const Table *table = load_dispatches(
        *state,
        NEWER(1, 7, 100, 130, ", SQ_WAVES(many)") "Dispatch_ID(2), Kernel_Name(\"f\"), Begin_Timestamp(2");
    assert_column(table, "dispatch", "1");
    assert_contains(notices_so_far(*state), "1: SQ_WAVES is not a number");
    assert_contains(notices_so_far(*state), "2: row left out: the record is cut short");
}

static void code_and_prose_about_the_format_are_no_records(void **state)
{
    static const char *const texts[] = {
        "out << \"Dispatch_ID(\" << id << \"), Kernel_Name(\" << name << \")\";\n",
        "Each line reads Dispatch_ID(N), Kernel_Name(\"NAME\")\n",
        "dispatch[3](argument);\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(load_error(*state, scratch_write(*state, "a.txt", texts[i])), "not a known format");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(records_are_read_among_a_programs_output),
        FIXTURE_TEST(older_versions_put_each_counter_on_a_line),
        FIXTURE_TEST(traces_give_kernels_copies_and_calls),
        FIXTURE_TEST(passes_that_printed_in_turn_are_joined),
        FIXTURE_TEST(damage_costs_a_record_or_a_value_and_is_noted),
        FIXTURE_TEST(code_and_prose_about_the_format_are_no_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
