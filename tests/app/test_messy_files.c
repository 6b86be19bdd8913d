/* Every delimited format, in every way that people save or paste it, gives what was written into it. */
#include "command.h"
#include "messy.h"

#include <stdio.h>

#define NAME "void größe<float, 2>(int, int)"
#define CSV_NAME "\"" NAME "\""
#define TRACE "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,k,10,20\n"

typedef struct Sample {
    const char *file;
    const char *table;
    const char *arguments[3];
    const char *expected;
    const char *beside; /* a trace that the file describes, which is then the one opened */
} Sample;

static const Sample samples[] = {
    {"results.csv",
     "Index~KernelName~gpu-id~BeginNs~EndNs~VALUInsts~SQ_WAVES\n"
     "0~" NAME " [clone .kd]~8~1915914098849134~1915914098850134~12.5~188\n"
     "1~fill~8~1915914098851134~1915914098853134~0.25~1234567\n"
     "2~fill~8~1915914098861134~1915914098864134~1000.75~7654321\n",
     {"--view=dispatches", "--columns=kernel,start_ns,duration_ns,VALUInsts,SQ_WAVES"},
     CSV_NAME ",1915914098849134,1000,12.5,188\nfill,1915914098851134,2000,0.25,1234567\n"
              "fill,1915914098861134,3000,1000.75,7654321\n"},
    {"counter_collection.csv",
     "Dispatch_Id~Agent_Id~Kernel_Name~Counter_Name~Counter_Value\n"
     "1~Agent 2~" NAME "~SQ_WAVES~188\n1~Agent 2~" NAME "~FETCH_SIZE~10.75\n"
     "2~Agent 2~fill~SQ_WAVES~1234567\n2~Agent 2~fill~FETCH_SIZE~12345.25\n",
     {"--view=dispatches", "--columns=kernel,gpu,SQ_WAVES,FETCH_SIZE"},
     CSV_NAME ",2,188,10.75\nfill,2,1234567,12345.25\n"},
    {"results.stats.csv",
     "Name~Calls~TotalDurationNs~AverageNs~Percentage\n" NAME
     "~1000~3000000~3000~75.25\nfill~2~1000000~500000~24.75\n",
     {"--view=kernels", "--columns=kernel,calls,total_ns"},
     CSV_NAME ",1000,3000000\nfill,2,1000000\n"},
    {"memory_copy_trace.csv",
     "Kind~Direction~Correlation_Id~Start_Timestamp~End_Timestamp\n"
     "MEMORY_COPY~MEMORY_COPY_HOST_TO_DEVICE~1~1000000~1000500\nMEMORY_COPY~MEMORY_COPY_DEVICE_TO_HOST~2~"
     "2000000~2000700\n",
     {"--view=timeline", "--columns=lane,start_ns,duration_ns"},
     "copy h2d,1000000,500\ncopy d2h,2000000,700\n"},
    {"hip_api_trace.csv",
     "Domain~Function~Process_Id~Thread_Id~Correlation_Id~Start_Timestamp~End_Timestamp\n"
     "HIP_RUNTIME_API~hipMalloc~1500~1500~1~1000000~1000500\nHIP_RUNTIME_API~hipFree~1500~1500~2~2000000~"
     "2000700\n",
     {"--view=timeline", "--columns=lane,kernel,duration_ns"},
     "api 1500,hipMalloc,500\napi 1500,hipFree,700\n"},
    {"ncu.csv",
     "ID~Process ID~Kernel Name~CC~Section Name~Metric Name~Metric Unit~Metric Value\n"
     "0~16145~" NAME "~8.9~S~Duration~us~1234.5\n0~16145~" NAME "~8.9~S~dram__bytes.sum~byte~4480000\n",
     {"--view=dispatches", "--columns=kernel,duration_ns,`dram__bytes.sum`,CC,`Process ID`"},
     CSV_NAME ",1234500,4480000,8.9,16145\n"},
    {"cuda_gpu_trace.csv",
     "Start (us)~Duration (us)~CorrId~GrdX~Device~Strm~Name\n1000.5~2.25~1~4~V100 (0)~7~" NAME
     "\n2000.5~1500~2~4~V100 (0)~7~fill\n",
     {"--view=dispatches", "--columns=kernel,start_ns,duration_ns"},
     CSV_NAME ",1000500,2250\nfill,2000500,1500000\n"},
    {"cuda_gpu_kern_sum.csv",
     "Time (%)~Total Time (ns)~Instances~Name\n75.5~3000000~1000~" NAME "\n24.5~1000000~2~fill\n",
     {"--view=kernels", "--columns=kernel,calls,total_ns"},
     CSV_NAME ",1000,3000000\nfill,2,1000000\n"},
    {"runs.csv",
     "name~power~PAPI_TOT_INS~PAPI_TOT_CYC\ngröße~12.5~188~376\nb~1000.25~3000000~1000000\nc~7.5~5000000~"
     "2000000\n",
     {"--view=runs", "--columns=name,power,PAPI_TOT_INS,ipc"},
     "größe,12.5,188,0.5\nb,1000.25,3000000,3\nc,7.5,5000000,2.5\n"},
    {"mummi.txt",
     "frequency~papi_tot_cyc~papi_tot_ins~papi_l1_tcm~papiaid~fk_apfid\n"
     "2.4~1000000~3000000~188~5001~7001\n2.8~2000000~5000000~4000~5002~7001\n",
     {"--view=runs", "--columns=frequency,papi_l1_tcm,ipc"},
     "2.4,188,3\n2.8,4000,2.5\n"},
    {"sysinfo.csv",
     "gpu_model~gpu_arch~cu_per_gpu~hbm_bw\nX1~gfx999~1200~1638.4\n",
     {"--derive=c=$cu_count", "--derive=b=$hbm_gb_per_s", "--columns=c,b"},
     "1200,1638.4\n",
     "pmc_perf.csv"},
    {"roofline.csv",
     "device~HBMBw~L2Bw\n0~1387.5~4321.25\n",
     {"--derive=b=$measured_hbm", "--columns=b"},
     "1387.5\n",
     "pmc_perf.csv"},
    {"7_agent_info.csv",
     "Node_Id~Agent_Type~Name~Cu_Count~Volts\n0~CPU~Xeon~64~1.25\n1~GPU~gfx999~1200~0.75\n",
     {"--derive=c=$cu_count", "--columns=c"},
     "1200\n",
     "7_kernel_trace.csv"},
};

#define LOG "step 1, residual 0.5, ok\nstep 2, residual 0.25, ok\n"
#define LONG_LOG LOG LOG LOG LOG LOG LOG LOG LOG

static const Mess quiet_messes[] = {
    {"clean"},
    {"tabs", "\t"},
    {"semicolons", ";"},
    {"pipes", "|"},
    {"spaces", " "},
    {"aligned", "  "},
    {"a space after each comma", ", "},
    {"decimal commas", ";", true},
    {"decimal commas in quotes", NULL, true},
    {"commas that group", .grouping = ","},
    {"points that group", "\t", true, "."},
    {"narrow spaces that group", ";", true, "\u202F"},
    {"Latin-1 spaces that group", ";", true, "\u00A0", .encoding = LATIN_1},
    {"188.0", .spelling = WITH_ZERO_FRACTION},
    {"1.88e2", .spelling = WITH_EXPONENT},
    {"CRLF", .line_end = "\r\n"},
    {"CR", .line_end = "\r"},
    {"a byte-order mark", .above = "\uFEFF", .quotes_header = true},
    {"Latin-1", .encoding = LATIN_1},
    {"UTF-16", "\t", .encoding = UTF16_LITTLE, .above = "\uFEFF"},
    {"big-endian UTF-16", .encoding = UTF16_BIG, .above = "\uFEFF"},
    {"upper case", .header_case = to_upper},
    {"lower case", .header_case = to_lower},
    {"stray spaces", .pads_header = true},
    {"stray spaces in quotes", .pads_header = true, .quotes_header = true},
    {"a title", .above = "Friday's run\n\n"},
    {"a title over spaces", "  ", .above = "Friday's run\n\n"},
    {"output above", .above = LONG_LOG},
    {"blank rows", .above = "\n", .inside = "\n,,,\n", .below = "\n\n"},
    {"a repeated header", .repeats_header = true},
    {"a repeated header and mark", .above = "\uFEFF", .inside = "\uFEFF", .repeats_header = true},
    {"a repeated header in quotes, and its mark", .inside = "\uFEFF", .repeats_header = true,
     .quotes_header = true},
    {"an index", .index_name = ""},
    {"an index that pandas has named", .index_name = "Unnamed: 0"},
    {"empty columns", .row_end = ",,,"},
};

/* What is left out, or may have been cut off, may get a notice. */
static const Mess noisy_messes[] = {
    {"output inside", .inside = "Iteration 7 done\n"},
    {"output with a quote inside", .inside = "reading \"mesh\n"},
    {"no final line end", .lacks_final_line_end = true},
    {"output below", .below = "Done.\n"},
};

static bool reads_as_written(Fixture *fixture, const Sample *sample, const Mess *mess, bool is_quiet)
{
    const char *path = messy_write(fixture, sample->file, sample->table, mess);
    const char *opened = sample->beside ? scratch_write(fixture, sample->beside, TRACE) : path;
    const CommandOutcome outcome = COMMAND(fixture, "--format=csv", opened, sample->arguments[0],
                                           sample->arguments[1], sample->arguments[2]);
    remove(path);
    const char *rows = outcome.kind == ERROR_NONE ? strchr(outcome.output, '\n') + 1 : outcome.error;
    if (strcmp(rows, sample->expected) == 0 && (!is_quiet || !outcome.messages[0])) return true;
    print_error("%s with %s:\n%s\n%s\n", sample->file, mess->name, rows, outcome.messages);
    return false;
}

static void every_mess_reads_like_the_clean_file(void **state)
{
    size_t failures = 0;
    for (const Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        for (size_t i = 0; i < COUNT_OF(quiet_messes); i++)
            failures += !reads_as_written(*state, sample, &quiet_messes[i], true);
        for (size_t i = 0; i < COUNT_OF(noisy_messes); i++)
            failures += !reads_as_written(*state, sample, &noisy_messes[i], false);
    }
    assert_int_equal(failures, 0);
}

static void signatures_need_no_quotes_between_spaces(void **state)
{
    const char *path = scratch_write(*state, "pasted.txt",
                                     "Dispatch_Id Agent_Id Kernel_Name Start_Timestamp End_Timestamp\n"
                                     "1 Agent 2 " NAME " [clone .kd] 100 300\n2 Agent 2 fill 400 500\n"
                                     "3 Agent 2 unsigned int sum 600 700\n");
    const CommandOutcome outcome = COMMAND(*state, path, "--format=csv", "--columns=kernel,total_ns");
    assert_string_equal(outcome.output, "kernel,total_ns\n" CSV_NAME ",200\nfill,100\n");
    assert_contains(outcome.messages, "pasted.txt:4: row left out: 7 fields, where the header has 5");
}

static void a_rule_under_the_header_is_no_row(void **state)
{
    static const char *const tables[] = {
        "| Kernel_Name | DurationNs |\r\n|---|--:|\r\n| fill | 1,500 |\r\n",
        " Time (%)  Total Time (ns)  Instances  Name\n --------  ---------------  ---------  ----\n"
        "    100.0            1,500          1  fill\n"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        assert_string_equal(COMMAND_CSV(*state, scratch_write(*state, "table.txt", tables[i]), "--strict",
                                        "--columns=kernel,total_ns"),
                            "kernel,total_ns\nfill,1500\n");
}

static void a_pasted_name_is_the_same_kernel(void **state)
{
    const char *path = scratch_write(
        *state, "pasted.csv", "KernelName,DurationNs\nvoid\u00A0fill(int\u00A0*),5\nvoid fill(int *),7\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--columns=kernel,total_ns"),
                        "kernel,total_ns\nvoid fill(int *),12\n");
}

static void output_around_json_is_passed_over(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    static const char report[] =
        "Starting\n{'steps': 3}\n\nPAPI-HL Output:\n{\n\"papi_version\": \"7\", \"threads\": {\"0\": "
        "{\"regions\": "
        "{\"0\": {\"name\": \"all\", \"parent_region_id\": \"-1\", \"PAPI_TOT_INS\": \"%s\"}}}}\n}%s";
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    const char *path = scratch_write(*state, "log", strings_printf(strings, report, "900", " \r\n\n"));
    assert_string_equal(COMMAND_CSV(*state, path, "--strict", "--columns=PAPI_TOT_INS"),
                        "PAPI_TOT_INS\n900\n");
    scratch_write(*state, "log", strings_printf(strings, report, "900", "[0] done, {ok}\n{'loss': 1}\n$ "));
    const CommandOutcome outcome = COMMAND(*state, path, "--format=csv", "--columns=PAPI_TOT_INS");
    assert_string_equal(outcome.output, "PAPI_TOT_INS\n900\n");
    assert_string_equal(outcome.messages, "");
    scratch_write(*state, "log", strstr(strings_printf(strings, report, "900", "[0] done, {ok}\n"), "{\n"));
    assert_contains(COMMAND(*state, path).messages, "log: the text after the JSON is left out");
    scratch_write(*state, "log", strings_printf(strings, report, "9\"00", ""));
    assert_contains(COMMAND_ERROR(*state, ERROR_INPUT, path), "log:6: not valid JSON");
}

static void concatenated_summaries_add_up_in_a_stack(void **state)
{
    const char *path = scratch_write(*state, "sum.csv",
                                     "Time (%),Total Time (ns),Instances,Name\n100,900,3,fill\nTime "
                                     "(%),Total Time (ns),Instances,Name\n100,100,1,fill\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--stack", "--columns=kernel,calls,mean_ns"),
                        "kernel,calls,mean_ns\nfill,4,250\n");
}

static void a_late_number_that_reads_both_ways_is_missing(void **state)
{
    Text text = {0};
    text_add(&text, "name;power\n");
    for (size_t i = 0; i < 300; i++) text_add(&text, "early;7\n");
    text_add(&text, "late;12,5\nlate;1,234\n");
    const char *path = scratch_write(*state, "late.csv", text_string(&text));
    text_done(&text);
    const CommandOutcome outcome =
        COMMAND(*state, path, "--format=csv", "--where=name == \"late\"", "--columns=name,power");
    assert_string_equal(outcome.output, "name,power\nlate,12.5\nlate,\n");
    assert_contains(outcome.messages,
                    "late.csv:303: power is '1,234', which may have a decimal mark or a thousands separator");
}

static void likwid_takes_its_decimal_mark_from_the_whole_file(void **state)
{
    static const char table[] =
        "TABLE~Group 1 Raw~L2~2\nEvent~Counter~HWThread 0\nINSTR_RETIRED_ANY~FIXC0~1234\n"
        "PWR_PKG_ENERGY~PWR0~12.25\n";
    static const Mess messes[] = {{"clean"},
                                  {"German", ";", true, "."},
                                  {"quoted", NULL, true},
                                  {"pipes", "|"},
                                  {"aligned", "  "},
                                  {"stray spaces", .pads_header = true, .quotes_header = true}};
    for (size_t i = 0; i < COUNT_OF(messes); i++)
        assert_string_equal(COMMAND_CSV(*state, messy_write(*state, "likwid.csv", table, &messes[i]),
                                        "--columns=INSTR_RETIRED_ANY,PWR_PKG_ENERGY"),
                            "INSTR_RETIRED_ANY,PWR_PKG_ENERGY\n1234,12.25\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_mess_reads_like_the_clean_file),
        FIXTURE_TEST(signatures_need_no_quotes_between_spaces),
        FIXTURE_TEST(a_rule_under_the_header_is_no_row),
        FIXTURE_TEST(a_pasted_name_is_the_same_kernel),
        FIXTURE_TEST(output_around_json_is_passed_over),
        FIXTURE_TEST(concatenated_summaries_add_up_in_a_stack),
        FIXTURE_TEST(a_late_number_that_reads_both_ways_is_missing),
        FIXTURE_TEST(likwid_takes_its_decimal_mark_from_the_whole_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
