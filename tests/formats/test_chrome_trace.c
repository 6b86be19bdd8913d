/* Chrome traces that Kineto did not write. */
#include "support/dispatch_text.h"
#include "support/json_text.h"

#define PROCESS(pid, name) ",{'ph':'M','name':'process_name','pid':" pid ",'args':{'name':'" name "'}}\n"
#define OF_ROCPROF(pid, name, begin, end)                                                                 \
    ",{'ph':'X','name':'" name "','pid':'" pid "','tid':'9','ts':'1','dur':'1','args':{'BeginNs':'" begin \
    "','EndNs':'" end "','queue-id':'3','dev-id':'2','pid':'517'}}\n"
#define ROCPROF_TRACE                                                                                    \
    "{ 'traceEvents':[{}\n" PROCESS("2", "CPU HIP API") PROCESS("1", "COPY") PROCESS("8", "GPU2")        \
        OF_ROCPROF("8", "fill(int)", "1126", "1606") OF_ROCPROF("8", "<barrier packet>", "1000", "1900") \
            OF_ROCPROF("1", "CopyHostToDevice", "1001", "1009")                                          \
                OF_ROCPROF("2", "hipMalloc", "1010", "1030") "]}"

static const Profile *load_trace(Fixture *fixture, const char *sample)
{
    return load(fixture, scratch_write_json(fixture, "results.json", sample));
}

static void rocprof_has_its_times_in_the_arguments(void **state)
{
    const Profile *profile = load_trace(*state, ROCPROF_TRACE);
    const Table *kernels = profile->tables[SUBJECT_DISPATCHES];
    assert_column(kernels, "kernel", "fill(int)");
    assert_column(kernels, "duration_ns", "480");
    assert_column(kernels, "gpu", "2");
    assert_column(kernels, "queue", "3");
    const Table *others = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(others, "activity", "copy|api");
    assert_column(others, "duration_ns", "8|20");
    assert_column(others, "process", "|517");
    assert_int_equal(profile->machine.hardware, HARDWARE_AMD_GPU);
}

static void it_is_not_read_beside_the_table_that_it_was_made_from(void **state)
{
    Fixture *fixture = *state;
    scratch_write_json(fixture, "results.json", ROCPROF_TRACE);
    scratch_write(fixture, "results.csv", "Index,KernelName,BeginNs,EndNs\n0,fill(int),1126,1606\n");
    const Profile *profile = load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 1);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "480");
    assert_null(profile->tables[SUBJECT_ACTIVITIES]);
    assert_int_equal(notices_count(fixture->skipped), 0);
    /* A PyTorch trace of that name is a recording of its own. */
    scratch_write_json(fixture, "results.json",
                       "{'schemaVersion':1,'traceEvents':[{'ph':'X','cat':'kernel','name':'k','ts':1,'dur':1,"
                       "'args':{'device':0}}]}");
    load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 2);
}

static void rpd_writes_an_array(void **state)
{
#define OF_RPD(pid, name, desc)                                                                              \
    ",{'pid':'" pid "','tid':'5','name':'" name "','ts':'10','dur':'2','ph':'X','args':{'desc':'" desc "'}}" \
    "\n"
    const Profile *profile = load_trace(
        *state,
        "[ {}\n" PROCESS("'2'", "GPU2") PROCESS(
            "'3'", "GPU manager") ",{'name':'thread_name','ph':'M','pid':'70','tid':'5','args':{'"
                                  "name':'Hip 5'}}\n" OF_RPD("2", "k", "KernelExecution")
                                      OF_RPD("2", "FillBuffer", "FillBuffer") OF_RPD("70", "hipFree", "")
                                          OF_RPD("70", "step", "UserMarker")
                                              OF_RPD("2", "step", "UserMarker frame: 1 ops")
                                                  OF_RPD("3", "poll",
                                                         "") ",{'pid':'2','name':'Idle','ph':'C','ts':1}]\n");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "kernel", "k");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "kernel", "hipFree|step|poll|FillBuffer");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "activity", "api|range|range|fill");
}

static void beginnings_and_ends_pair_on_their_thread(void **state)
{
#define HALF(phase, tid, ts, name) "{'ph':'" phase "','pid':1,'tid':" tid ",'ts':" ts name "},\n"
    const Profile *profile =
        load_trace(*state, "[" HALF("B", "1", "0", ",'name':'outer','cat':'app'")
                               HALF("B", "2", "2", ",'name':'other'") HALF("B", "1", "3", ",'name':'inner'")
                                   HALF("E", "2", "4", "") HALF("E", "1", "6", "") HALF("E", "1", "9", "")
                                       HALF("E", "1", "10", "") HALF("B", "1", "11", ",'name':'open'")
                                           HALF("b", "1", "1", ",'id':1,'cat':'net'"));
    assert_null(profile->tables[SUBJECT_DISPATCHES]);
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "kernel", "other|inner|outer");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "duration_ns", "2000|3000|9000");
    assert_contains(notices_text(*state, profile), "2 events are left out");
    assert_contains(notices_text(*state, profile), "lacks its closing bracket");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(rocprof_has_its_times_in_the_arguments),
        FIXTURE_TEST(it_is_not_read_beside_the_table_that_it_was_made_from),
        FIXTURE_TEST(rpd_writes_an_array),
        FIXTURE_TEST(beginnings_and_ends_pair_on_their_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
