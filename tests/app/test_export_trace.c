/* The timeline as Chrome trace JSON. */
#include "command.h"

#include <countertop/export/export.h>

#define TIMED "Dispatch_Id,Kernel_Name,Agent_Id,Queue_Id,Start_Timestamp,End_Timestamp\n"
#define TRACE(fixture, content, ...) \
    COMMAND_OUTPUT(fixture, scratch_write(fixture, "run.csv", content), "--format=trace", __VA_ARGS__)

static const char late[] = TIMED "1,\"a\"\"\",0,1,13386742234691895,13386742234691896\n"
                                 "2,b,1,1,13386742234692896,13386742236692901\n"
                                 "3,untimed,0,1,,\n";

static void nanoseconds_survive_timestamps_that_a_double_cannot_hold(void **state)
{
    assert_string_equal(
        TRACE(*state, late, "--filter=!^a", "--derive=raw=start_ns+1"),
        "{\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"pid\":2,\"tid\":19,\"name\":\"process_name\",\"args\":{\"name\":\"gpu1\"}},\n"
        "{\"ph\":\"M\",\"pid\":2,\"tid\":19,\"name\":\"process_sort_index\",\"args\":{\"sort_index\":16}},\n"
        "{\"ph\":\"M\",\"pid\":2,\"tid\":19,\"name\":\"thread_name\",\"args\":{\"name\":\"gpu1 q1\"}},\n"
        "{\"ph\":\"M\",\"pid\":2,\"tid\":19,\"name\":\"thread_sort_index\",\"args\":{\"sort_index\":16}},\n"
        "{\"ph\":\"X\",\"pid\":2,\"tid\":19,\"name\":\"b\",\"cat\":\"kernel\",\"ts\":1.001,\"dur\":2000.005,"
        "\"args\":{\"dispatch\":2,\"raw\":\"13386742234692897\"}}\n"
        "],\n\"displayTimeUnit\":\"ns\",\n"
        "\"otherData\":{\"profile\":\"run\",\"origin_ns\":\"13386742234691895\",\"rows_without_times\":1}}"
        "\n");
    assert_contains(
        TRACE(*state, late, "--columns=queue"),
        "\"name\":\"a\\\"\",\"cat\":\"kernel\",\"ts\":0.000,\"dur\":0.001,\"args\":{\"queue\":1}}");
    assert_contains(TRACE(*state, late, "--filter=none"), "{\"traceEvents\":[\n],");
}

static void ranges_nest_and_those_that_cross_get_another_thread(void **state)
{
    const char *trace =
        TRACE(*state,
              "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
              "MARKER_CORE_API,inner,7,7,1,20,30\nMARKER_CORE_API,outer,7,7,2,10,50\n"
              "MARKER_CORE_API,crossing,7,7,3,40,60\nMARKER_CORE_API,later,7,7,4,50,70\n",
              "--view=timeline");
    assert_contains(trace, "\"tid\":2,\"name\":\"outer\",\"cat\":\"range\"");
    assert_contains(trace, "\"tid\":2,\"name\":\"inner\"");
    assert_contains(trace, "\"tid\":3,\"name\":\"crossing\"");
    assert_contains(trace, "\"tid\":2,\"name\":\"later\"");
    assert_contains(trace, "\"tid\":3,\"name\":\"thread_name\",\"args\":{\"name\":\"range 7 +1\"}");
    assert_contains(trace, "\"process_name\",\"args\":{\"name\":\"host\"}");
}

static void kernels_never_nest_and_the_deepest_become_asynchronous(void **state)
{
    Text text = {0};
    text_add(&text, TIMED);
    for (int i = 0; i < 17; i++) text_printf(&text, "%d,k%d,0,1,%d,%d\n", i, i, 100 + i, 200 - i);
    const char *trace = TRACE(*state, text_string(&text), "--columns=dispatch");
    text_done(&text);
    assert_contains(trace, "\"X\",\"pid\":1,\"tid\":3,\"name\":\"k1\"");
    assert_contains(trace, "\"X\",\"pid\":1,\"tid\":17,\"name\":\"k15\"");
    assert_contains(
        trace,
        "{\"ph\":\"b\",\"pid\":1,\"tid\":2,\"name\":\"k16\",\"cat\":\"kernel\",\"id\":\"0x10\",\"ts\":0.016,"
        "\"args\":{\"dispatch\":16}},\n"
        "{\"ph\":\"e\",\"pid\":1,\"tid\":2,\"name\":\"k16\",\"cat\":\"kernel\",\"id\":\"0x10\",\"ts\":0.084}"
        "\n]");
}

static void the_name_implies_it_and_other_views_refuse(void **state)
{
    static const char *const names[][2] = {{"a.trace", "trace"},
                                           {"a.b.trace.json", "trace"},
                                           {"trace.json", "json"},
                                           {"a.trace/b.json", "json"},
                                           {"a.svg", "svg"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ptr_equal(export_format_for_path(names[i][0]), export_format_named(names[i][1]));
    assert_string_equal(COMMAND_ERROR(*state, ERROR_USAGE, "absent", "--format=trace", "--view=kernels"),
                        "trace is not for kernels, but for the timeline view");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(nanoseconds_survive_timestamps_that_a_double_cannot_hold),
        FIXTURE_TEST(ranges_nest_and_those_that_cross_get_another_thread),
        FIXTURE_TEST(kernels_never_nest_and_the_deepest_become_asynchronous),
        FIXTURE_TEST(the_name_implies_it_and_other_views_refuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
