/* rocprofv3's JSON. The samples write ' for ", and are put together from the members of a process. */
#include "support/dispatch_text.h"
#include "support/piped.h"

#define METADATA "'metadata':{'pid':77,'command':['a',{'pid':1}]}"
#define AGENTS                                                                                      \
    "'agents':[{'id':{'handle':900},'name':'EPYC','cu_count':128,'node_id':0,'logical_node_id':0}," \
    "{'id':{'handle':901},'name':'gfx90a','cu_count':104,'node_id':4,'logical_node_id':1},"         \
    "{'id':{'handle':902},'name':'gfx942','cu_count':304,'num_xcc':8,'node_id':5,'logical_node_id':2}]"
#define SYMBOLS                                                                                      \
    "'kernel_symbols':[{'kernel_id':0,'kernel_name':'','formatted_kernel_name':'0'},"                \
    "{'kernel_id':5,'kernel_name':'_Z1fi.kd','formatted_kernel_name':'f(int)','arch_vgpr_count':12," \
    "'accum_vgpr_count':4,'sgpr_count':32},{'kernel_id':3,'kernel_name':'fill.kd'}]"
#define LAUNCH(id, kernel)                                                                     \
    "'dispatch_info':{'agent_id':{'handle':902},'queue_id':{'handle':16},'kernel_id':" #kernel \
    ",'dispatch_id':" #id ",'group_segment_size':100,'workgroup_size':{'x':64,'y':2,'z':1},"   \
    "'grid_size':{'x':640,'y':2,'z':3}},'correlation_id':{'internal':1" #id ",'external':0}"
#define TRACED(id, kernel, start, end) \
    "{'thread_id':78,'start_timestamp':" #start ",'end_timestamp':" #end "," LAUNCH(id, kernel) "}"
#define DISPATCHES                                                                                           \
    "'buffer_records':{'kernel_dispatch':[" TRACED(1, 5, 13386742234691895, 13386742234691996) ",\n" TRACED( \
        2, 3, 13386742234692001, 13386742234692008) "]}"
#define COUNTERS                                                                                            \
    "'counters':[{'id':{'handle':7},'name':'TCC_HIT','expression':'','dimensions':["                        \
    "{'name':'DIMENSION_INSTANCE','instance_size':2},{'name':'DIMENSION_XCC','instance_size':2}]},"         \
    "{'id':{'handle':8},'name':'SQ_WAVES','dimensions':[{'name':'DIMENSION_SHADER_ENGINE','instance_size':" \
    "2}]},"                                                                                                 \
    "{'id':{'handle':9},'name':'MemUnitBusy','expression':'a/b'}]"
#define READ(counter, value) "{'counter_id':{'handle':" #counter "},'value':" #value "}"
#define HITS(a, b, c, d) READ(7, a) "," READ(7, b) "," READ(7, c) "," READ(7, d)
#define OTHER_READINGS READ(8, 10.0) "," READ(8, 2e1) "," READ(9, 12.5)
#define TIMED_DATA "'dispatch_data':{'start_timestamp':5,'end_timestamp':9," LAUNCH(2, 3) "}"
#define FIRST_COUNTED "{'records':[" HITS(1.0, 2.0, 3.0, 4.0) "," OTHER_READINGS "]," TIMED_DATA "}"
#define SECOND_COUNTED "{'dispatch_data':{" LAUNCH(1, 5) "},'records':[" HITS(50, 60, 70, 80) "]}"
#define COUNTED "'callback_records':{'counter_collection':[" FIRST_COUNTED "," SECOND_COUNTED "]}"
#define STRINGS                                                                                       \
    "'strings':{'buffer_records':[{'operations':[]},{'operations':['hipFree','hipMalloc']},"          \
    "{'operations':['MEMORY_COPY_NONE','MEMORY_COPY_HOST_TO_DEVICE']},"                               \
    "{'operations':['roctxThreadRangeA','roctxGetThreadId']}],'marker_api':[{'key':23,'value':'step " \
    "\\u00b5'}]}"
#define CALL(kind, operation, id, rest)                                                             \
    "{'kind':" #kind ",'operation':" #operation ",'thread_id':78,'correlation_id':{'internal':" #id \
    "},'start_timestamp':1" #id ",'end_timestamp':300" rest "}"
#define API_CALLS "'hip_api':[" CALL(1, 1, 21, "") "],'memory_copy':[" CALL(2, 1, 22, ",'bytes':4096") "]"
#define MARKERS "'marker_api':[" CALL(3, 0, 23, "") "," CALL(3, 1, 24, "") "]"
#define ODD_CALLS "'rccl_api':[" CALL(1, 2, 25, "") "],'scratch_memory':[" CALL(1, 0, 26, "") "]"
#define CALLS "'buffer_records':{" API_CALLS "," MARKERS "," ODD_CALLS "}"

#define PROCESSES(list) "{'rocprofiler-sdk-tool':[" list "]}"
#define TRACE PROCESSES("{" METADATA "," AGENTS "," SYMBOLS "," DISPATCHES "}")

static const char *write_json(Fixture *fixture, const char *sample)
{
    Text text = {0};
    for (; *sample; sample++) text_add_char(&text, (char)(*sample == '\'' ? '"' : *sample));
    const char *path = scratch_write_bytes(fixture, "run.json", text_span(&text));
    text_done(&text);
    return path;
}

#if COUNTERTOP_WITH_JSON
#define WITH_COUNTERS PROCESSES("{" SYMBOLS "," COUNTERS "," COUNTED "}")

static const Table *load_json(Fixture *fixture, const char *sample)
{
    return load(fixture, write_json(fixture, sample))->tables[SUBJECT_DISPATCHES];
}

static const char *json_error(Fixture *fixture, const char *sample)
{
    return load_error(fixture, write_json(fixture, sample));
}

#define COPY_TO_GPU CALL(2, 1, 22, ",'src_agent_id':{'handle':900},'dst_agent_id':{'handle':902}")
#define LAYERED_CALLS "'hip_api':[" CALL(1, 1, 21, "") "],'hsa_api':[" CALL(1, 0, 22, "") "]"

static void a_copy_has_its_gpu_and_hsas_calls_are_marked(void **state)
{
    const char *path =
        write_json(*state, PROCESSES("{" AGENTS "," STRINGS ",'buffer_records':{'memory_copy':[" COPY_TO_GPU
                                     "]," LAYERED_CALLS "}}"));
    const Table *table = load(*state, path)->tables[SUBJECT_ACTIVITIES];
    assert_column(table, "gpu", "2||");
    assert_column(table, "inner_call", "||1");
}

static void a_trace_is_read_in_any_order_of_keys(void **state)
{
    static const char *const samples[] = {
        TRACE, "\xEF\xBB\xBF\r\n " PROCESSES("{" DISPATCHES "," SYMBOLS "," AGENTS "," METADATA "}")};
    static const char *const columns[][2] = {
        {"dispatch", "1|2"},      {"kernel", "f(int)|fill"},
        {"gpu", "2|2"},           {"start_ns", "13386742234691895|13386742234692001"},
        {"duration_ns", "101|7"}, {"queue", "16|16"},
        {"process", "77|77"},     {"thread", "78|78"},
        {"correlation", "11|12"}, {"grid", "3840|3840"},
        {"workgroup", "128|128"}, {"lds_per_workgroup", "100|100"},
        {"vgprs", "12|"},         {"agprs", "4|"},
        {"sgprs", "32|"}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const Profile *profile = load(*state, write_json(*state, samples[i]));
        for (size_t k = 0; k < COUNT_OF(columns); k++)
            assert_column(profile->tables[SUBJECT_DISPATCHES], columns[k][0], columns[k][1]);
        assert_null(profile->tables[SUBJECT_ACTIVITIES]);
        assert_string_equal(machine_value(&profile->machine, "arch").text, "gfx942");
        assert_int_equal(machine_value(&profile->machine, "cu_count").integer, 304);
        assert_string_equal(all_notices(*state), "");
    }
}

static void counters_join_their_dispatches_and_keep_their_channels(void **state)
{
    const Table *table =
        load_json(*state, PROCESSES("{" DISPATCHES "," COUNTED "," SYMBOLS "," COUNTERS "}"));
    assert_column(table, "duration_ns", "101|7");
    assert_column(table, "TCC_HIT[2]", "70|3");
    assert_column(table, "TCC_HIT_sum", "260|10");
    assert_column(table, "SQ_WAVES", "|30");
    assert_column(table, "MemUnitBusy", "|12.5");
    assert_int_equal(table->channel_sets.count, 1);
    assert_int_equal(table_find_channels(table, "TCC_HIT")->channels.count, 4);
    assert_int_equal(table_find(table, "TCC_HIT_sum")->kind, KIND_COUNT);
    assert_int_equal(table_find(table, "MemUnitBusy")->kind, KIND_LEVEL);
    assert_contains(all_notices(*state), "does not label L2 channels");

    table = load_json(*state, PROCESSES("{" SYMBOLS "," COUNTERS "," COUNTED "," DISPATCHES "}"));
    assert_column(table, "duration_ns", "7|101");
    assert_column(table, "TCC_HIT[3]", "4|80");
    assert_column(load_json(*state, WITH_COUNTERS), "duration_ns", "4|");
}

static void doubtful_values_get_no_channel(void **state)
{
    static const char *const changes[][3] = {{READ(7, 60) ",", "", "10|200"},
                                             {"'DIMENSION_XCC'", "'DIMENSION_AID'", "10|260"},
                                             {"'instance_size':2", "'instance_size':16", "10|260"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const Table *table = load_json(*state, replaced(*state, WITH_COUNTERS, changes[i][0], changes[i][1]));
        assert_int_equal(table->channel_sets.count, 0);
        assert_column(table, "TCC_HIT", changes[i][2]);
        assert_contains(all_notices(*state), "TCC_HIT does not have one value for each channel");
    }
}

static void what_cannot_be_added_up_is_not(void **state)
{
    const Table *table = load_json(*state, replaced(*state, WITH_COUNTERS, READ(8, 10.0), READ(9, 50.0)));
    assert_null(table_find(table, "MemUnitBusy"));
    assert_contains(all_notices(*state), "MemUnitBusy is left out");
    table = load_json(*state, replaced(*state, WITH_COUNTERS, READ(7, 2.0), READ(7, null)));
    assert_column(table, "TCC_HIT_sum", "|260");
    assert_column(table, "TCC_HIT[2]", "3|70");
    load_json(*state, replaced(*state, WITH_COUNTERS, READ(9, 12.5), READ(99, 1)));
    assert_contains(all_notices(*state), "counters that the file does not name");
}

static void the_ids_of_one_process_mean_nothing_in_the_next(void **state)
{
    const Table *table = load_json(
        *state, PROCESSES("{" METADATA "," AGENTS "," SYMBOLS "," DISPATCHES "},{'metadata':{'pid':80},"
                          "'kernel_symbols':[{'kernel_id':5,'kernel_name':'g.kd'}]," DISPATCHES "}"));
    assert_column(table, "kernel", "f(int)|fill|g|unnamed kernel 3");
    assert_column(table, "process", "77|77|80|80");
    assert_column(table, "gpu", "2|2|902|902");
    assert_column(table, "rank", "0|0|1|1");
    assert_contains(all_notices(*state), "go by their ids");
}

/* The third record repeats the first one's id too, but is of another kernel. */
static void a_replayed_dispatch_is_traced_once(void **state)
{
    const Table *table =
        load_json(*state, PROCESSES("{" SYMBOLS ",'buffer_records':{'kernel_dispatch':[" TRACED(
                              1, 5, 100, 110) "," TRACED(1, 5, 200, 230) "," TRACED(1, 3, 300, 305) "]}}"));
    assert_column(table, "duration_ns", "10|5");
}

static void activities_open_without_dispatches(void **state)
{
    const Profile *profile =
        load(*state, write_json(*state, PROCESSES("{" CALLS "," STRINGS "," METADATA "}")));
    const Table *table = profile->tables[SUBJECT_ACTIVITIES];
    assert_null(profile->tables[SUBJECT_DISPATCHES]);
    assert_column(table, "kernel", "copy host to device|hipMalloc|roctxGetThreadId|unnamed|step \xC2\xB5");
    assert_column(table, "activity", "copy|api|api|api|range");
    assert_column(table, "duration_ns", "178|179|176|175|177");
    assert_column(table, "bytes", "4096||||");
    assert_column(table, "process", "77|77|77|77|77");
}

static void faults_are_refused_with_their_line(void **state)
{
    static const char *const changes[][3] = {
        {"13386742234692001", "'soon'", "run.json:2: start_timestamp is not a whole 64-bit number, at byte"},
        {"13386742234692001", "1.5", "run.json:2: start_timestamp is not a whole"},
        {"13386742234692001", "9223372036854775808", "run.json:2: start_timestamp is not a whole"},
        {"13386742234692001", "[1]", "run.json:2: start_timestamp is not a whole"},
        {"'fill.kd'", "true", "run.json:1: kernel_name is not text"},
        {",\n", ",\n\n7,",
         "run.json:3: rocprofiler-sdk-tool.[].buffer_records.kernel_dispatch.[] is neither"},
        {",\n", "\n\n\n", "run.json:4: not valid JSON: "},
        {"]}}]}", "]}}", "run.json:2: the JSON is cut short"},
        {"]}}]}", "]}}]}\ndone\n {}", "run.json:4: a second JSON document needs a file of its own"},
        {"]}}]}", "]}}]},", "run.json:2: not valid JSON: it goes on after its closing bracket"},
        {"]}}]}", "]}}]}\n\n}", "run.json:4: not valid JSON: it goes on after its closing bracket"},
        {"'kernel_dispatch'", "'other'", "run.json: it holds no dispatches"},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        assert_contains(json_error(*state, replaced(*state, TRACE, changes[i][0], changes[i][1])),
                        changes[i][2]);
    Text deep = {0};
    text_add(&deep, "{'rocprofiler-sdk-tool':[{'summary':");
    text_repeat(&deep, '[', 100000);
    assert_contains(json_error(*state, text_string(&deep)), "deeper than 64 levels, at byte 97");
    text_done(&deep);
}

/* Several times what is kept for recognising a format. Dispatch i, on line i, takes i ns. */
static void write_long_trace(Fixture *fixture, size_t count, Text *bytes)
{
    Text text = {0};
    text_add(&text, "{'rocprofiler-sdk-tool':[{" SYMBOLS ",'buffer_records':{'kernel_dispatch':[");
    for (size_t i = 1; i <= count; i++)
        text_printf(&text,
                    "{'start_timestamp':1000,'end_timestamp':%zu,'dispatch_info':{'kernel_id':5,'dispatch_id'"
                    ":%zu}}%s",
                    1000 + i, i, i < count ? ",\n" : "]}}]}");
    read_file_bytes(fixture, write_json(fixture, text_string(&text)), bytes);
    text_done(&text);
}

static void a_long_trace_is_read_from_a_file_or_a_pipe(void **state)
{
    enum { COUNT = 8 * BLOCK_ROWS };
    Fixture *fixture = *state;
    Text bytes = {0};
    write_long_trace(fixture, COUNT, &bytes);
    const char *path = scratch_path(fixture, "run.json");
    for (size_t piped = 0; piped <= 1; piped++) {
        const Profile *profile = piped ? load_through_pipe(fixture, text_span(&bytes)) : load(fixture, path);
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        assert_int_equal(table->row_count, COUNT);
        assert_int_equal(column_total(fixture, table, "duration_ns").integer, COUNT * (COUNT + 1) / 2);
    }
    check_cancellation(fixture, path);
    bytes.bytes[bytes.length - 1] = '?';
    assert_contains(load_error(fixture, scratch_write_bytes(fixture, "run.json", text_span(&bytes))),
                    "run.json:8192: not valid JSON");
    text_done(&bytes);
}

static void the_real_trace_has_its_totals(void **state)
{
    if (!COUNTERTOP_WITH_ZLIB) skip();
    const Profile *profile = load(*state, shared_data(*state, "rocprofv3/json/908_results.json.gz"));
    const Table *table = profile->tables[SUBJECT_DISPATCHES];
    assert_int_equal(table->row_count, 43915);
    assert_int_equal(column_total(*state, table, "duration_ns").integer, 4441741378);
    uint64_t queues = 0;
    for (size_t row = 0; row < table->row_count; row++)
        queues |= UINT64_C(1) << (cell(*state, table, "queue", row).integer & 63);
    assert_int_equal(queues, 0x1F << 16);
    assert_string_equal(machine_value(&profile->machine, "arch").text, "gfx950");
}

static void a_renamed_kernel_goes_by_its_range(void **state)
{
    const char *sample = replaced(*state, TRACE, "'external':0", "'external':9");
    const Table *table = load_json(
        *state, replaced(*state, sample, "'agents'",
                         "'strings':{'correlation_id':{'external':[{'key':9,'value':'halo'}]}},'agents'"));
    assert_column(table, "kernel", "halo|fill");
    assert_column(load_json(*state, sample), "kernel", "f(int)|fill");
}

static const struct CMUnitTest tests[] = {
    FIXTURE_TEST(a_renamed_kernel_goes_by_its_range),
    FIXTURE_TEST(a_copy_has_its_gpu_and_hsas_calls_are_marked),
    FIXTURE_TEST(a_trace_is_read_in_any_order_of_keys),
    FIXTURE_TEST(counters_join_their_dispatches_and_keep_their_channels),
    FIXTURE_TEST(doubtful_values_get_no_channel),
    FIXTURE_TEST(what_cannot_be_added_up_is_not),
    FIXTURE_TEST(the_ids_of_one_process_mean_nothing_in_the_next),
    FIXTURE_TEST(a_replayed_dispatch_is_traced_once),
    FIXTURE_TEST(activities_open_without_dispatches),
    FIXTURE_TEST(faults_are_refused_with_their_line),
    FIXTURE_TEST(a_long_trace_is_read_from_a_file_or_a_pipe),
    FIXTURE_TEST(the_real_trace_has_its_totals),
};
#else
static void the_build_says_that_it_lacks_json(void **state)
{
    assert_contains(load_error(*state, write_json(*state, TRACE)), "JSON, which this build cannot read");
}

static const struct CMUnitTest tests[] = {FIXTURE_TEST(the_build_says_that_it_lacks_json)};
#endif

int main(void)
{
    return cmocka_run_group_tests(tests, NULL, NULL);
}
