/* The traces of PyTorch's profiler. */
#include "support/dispatch_text.h"
#include "support/json_text.h"

#define EVENT(cat, name, place, ts, dur, args)                                               \
    "{'ph': 'X', 'cat': '" cat "', 'name': '" name "', " place ", 'ts': " ts ", 'dur': " dur \
    ", 'args': {" args "}}"
#define HOST "'pid': 40, 'tid': 41"
#define STREAM "'pid': 2, 'tid': 7"
#define WORK(cat, name, ts, dur, correlation, more) \
    EVENT(cat, name, STREAM, ts, dur, "'device': 2, 'stream': 7, 'correlation': " correlation more)
#define KERNEL(name, ts, dur) WORK("kernel", name, ts, dur, "1", "")
#define CALL(name, correlation) EVENT("cuda_runtime", name, HOST, "5", "1", "'correlation': " correlation)
#define TRACE(before, events, after) \
    "{'schemaVersion': 1, " before "'traceEvents': [\n" events "\n]" after "}\n"

static const Profile *load_trace(Fixture *fixture, const char *sample)
{
    return load(fixture, scratch_write_json(fixture, "trace.json", sample));
}

static const Table *kernels_of(Fixture *fixture, const char *sample)
{
    return load_trace(fixture, sample)->tables[SUBJECT_DISPATCHES];
}

static const char *trace_error(Fixture *fixture, const char *sample)
{
    return load_error(fixture, scratch_write_json(fixture, "trace.json", sample));
}

static void times_are_exact_and_count_from_the_base(void **state)
{
    const Table *table = kernels_of(
        *state, TRACE("",
                      KERNEL("a", "1712195495519689.047", "0.001") "," KERNEL("b", "7", "0") "," KERNEL(
                          "c", "1.5e3", "2.5") "," KERNEL("d", "'8.25'", "1.0009999999"),
                      ""));
    assert_column(table, "start_ns", "1712195495519689047|7000|1500000|8250");
    assert_column(table, "duration_ns", "1|0|2500|1001");
#define BASE "'baseTimeNanoseconds': 1700000000000000001"
#define EVENTS KERNEL("a", "2.003", "1") "," CALL("cudaLaunchKernel", "1")
    const char *const samples[] = {TRACE(BASE ",", EVENTS, ""), TRACE("", EVENTS, "," BASE)};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const Profile *profile = load_trace(*state, samples[i]);
        assert_column(profile->tables[SUBJECT_DISPATCHES], "start_ns", "1700000000000002004");
        assert_column(profile->tables[SUBJECT_ACTIVITIES], "end_ns", "1700000000000006001");
    }
}

// clang-format off
static const char every_category[] = TRACE("",
    KERNEL("k", "10", "1") ","
    WORK("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", "11", "1", "2", ", 'bytes': 64, 'bandwidth': inf") ","
    WORK("gpu_memset", "Memset (Device)", "12", "1", "3", ", 'bytes': 8") ","
    WORK("gpu_user_annotation", "ProfilerStep#3", "10", "3", "4", "") ","
    WORK("cuda_sync", "Stream Sync", "10", "3", "5", "") ","
    EVENT("python_function", "train.py(3): f", HOST, "1", "9", "") ","
    EVENT("Trace", "PyTorch Profiler (0)", "'pid': 'Spans', 'tid': 'PyTorch Profiler'", "1", "99", "") ","
    "{'ph': 's', 'cat': 'ac2g', 'id': 1, 'ts': 5}, {'ph': 'i', 'name': '[memory]', 'ts': 5},"
    EVENT("cuda_driver", "cuLaunchKernel", HOST, "5", "1", "'correlation': 1, 'bytes': '9'") ","
    EVENT("user_annotation", "forward", HOST, "2", "8", "") ","
    EVENT("cpu_op", "ProfilerStep#3", HOST, "1", "9", "") ","
    EVENT("cpu_op", "ProfilerStep#x", HOST, "1", "9", "") ","
    EVENT("cpu_op", "aten::mm", HOST, "4", "3",
          "'Input Dims': [[8, 4],\n [4, 2]], 'Input type': ['long int', 'float'], 'Concrete Inputs': ['', '1']"),
    "");
// clang-format on

static void each_category_has_its_kind_or_is_left_out(void **state)
{
    const Profile *profile = load_trace(*state, every_category);
    const Table *kernels = profile->tables[SUBJECT_DISPATCHES];
    assert_column(kernels, "dispatch", "");
    assert_column(kernels, "gpu", "2");
    assert_column(kernels, "queue", "7");
    assert_column(kernels, "correlation", "1");
    const Table *others = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(
        others, "kernel",
        "copy host to device|cuLaunchKernel|forward|ProfilerStep#3|ProfilerStep#x|aten::mm|Memset (Device)");
    assert_column(others, "activity", "copy|api|range|range|operator|operator|fill");
    assert_column(others, "process", "|40|40|40|40|40|");
    assert_column(others, "correlation", "2|1|||||3");
    assert_column(others, "bytes", "64||||||8");
    assert_column(others, "shapes", "|||||[[8,4],[4,2]]|");
    assert_column(others, "input_types", "|||||[\"long int\",\"float\"]|");
    assert_column(others, "arguments", "|||||[\"\",\"1\"]|");
    assert_string_equal(notices_text(*state, profile), "");
}

#define OLD(cat, name) EVENT(cat, name, "'pid': 0, 'tid': 'stream 7'", "9", "0", "'device': 0, 'stream': 7")
// clang-format off
static const char of_2021[] = TRACE("",
    OLD("Kernel", "k") "," OLD("Memset", "m") ","
    EVENT("Runtime", "cudaLaunchKernel", "'pid': 5, 'tid': '55'", "3", "1", "") ","
    EVENT("Operator", "ProfilerStep#6", "'pid': 5, 'tid': 55", "1", "9", "") ","
    EVENT("Operator", "a", "'pid': 5, 'tid': 'main'", "1", "9", "") ","
    EVENT("Operator", "b", "'pid': 5, 'tid': 'loader'", "1", "9", "") ","
    EVENT("Operator", "c", "'pid': 5, 'tid': -2", "1", "9", "") ","
    EVENT("Operator", "d", "'pid': 5, 'tid': 'main'", "1", "9", ""), "");
// clang-format on

static void the_dialect_of_2021_is_read(void **state)
{
    const Profile *profile = load_trace(*state, of_2021);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "queue", "7");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "0");
    const Table *others = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(others, "activity", "api|range|operator|operator|operator|operator|fill");
    assert_column(others, "thread", "55|55|10000000000|10000000001|4294967294|10000000000|");
}

static void a_grid_is_in_work_items_after_any_launch(void **state)
{
#define SIZED(correlation)                     \
    WORK("kernel", "k", "9", "1", correlation, \
         ", 'grid': [512, 2, 1], 'block': [64, 1, 1], 'registers per thread': 32, 'shared memory': 400")
    const Table *table = kernels_of(
        *state, TRACE("",
                      SIZED("1") "," SIZED("2") "," WORK("kernel", "k", "9", "1", "3", "") "," CALL(
                          "hipLaunchKernel", "1") "," CALL("hipExtModuleLaunchKernel", "2"),
                      ""));
    assert_column(table, "grid", "65536|1024|");
    assert_column(table, "workgroup", "64|64|");
    assert_column(table, "vgprs", "32|32|");
    assert_column(table, "lds_per_workgroup", "400|400|");
}

static void a_collective_has_its_bytes(void **state)
{
#define COLLECTIVE(name, type)                              \
    WORK("kernel", "nccl", "9", "1", "1",                   \
         ", 'Collective name': '" name "', 'dtype': '" type \
         "', 'In msg nelems': 10, 'Out msg nelems': 80, 'Group size': 8, 'Process Group Name': '3'")
    const Table *table = kernels_of(
        *state,
        TRACE("",
              COLLECTIVE("allreduce", "Float") "," COLLECTIVE("_allgather_base", "BFloat16") "," COLLECTIVE(
                  "send", "Novel") "," KERNEL("k", "9", "1"),
              ""));
    assert_column(table, "collective_name", "allreduce|_allgather_base|send|");
    assert_column(table, "message_bytes", "40|160||");
    assert_column(table, "group_size", "8|8|8|");
    assert_column(table, "process_group", "3|3|3|");
}

static void counters_are_columns_and_have_no_times(void **state)
{
#define COUNTED(value) \
    EVENT("cuda_profiler_range", "k", STREAM, "9", "121", "'smsp__inst_executed.sum': " value ", 'pin': 1234")
    const Table *table = kernels_of(*state, TRACE("", COUNTED("5") "," COUNTED("7"), ""));
    assert_column(table, "smsp__inst_executed.sum", "5|7");
    assert_int_equal(table_find(table, "smsp__inst_executed.sum")->kind, KIND_COUNT);
    assert_null(table_find(table, "pin"));
    assert_column(table, "duration_ns", "|");
    assert_column(table, "start_ns", "|");
}

static void the_machine_is_known_only_by_name_and_size(void **state)
{
#define DEVICE(id, name, sms, warp) \
    "{'id': " id ", 'name': '" name "', 'numSms': " sms ", 'warpSize': " warp "}"
#define ON(devices) TRACE("", KERNEL("k", "9", "1"), ", 'deviceProperties': [" devices "]")
    const Machine *machine =
        &load_trace(*state, ON(DEVICE("0", "AMD Instinct MI300X VF", "304", "64")))->machine;
    assert_string_equal(machine->model, "MI300X");
    assert_string_equal(machine_architecture(machine), "gfx942");
    assert_int_equal(machine->hardware, HARDWARE_AMD_GPU);
    machine = &load_trace(*state, ON(DEVICE("0", "AMD Instinct MI300X", "38", "64")))->machine;
    assert_null(machine_find(machine, "hbm_gb_per_s"));
    machine = &load_trace(*state, ON(DEVICE("0", "", "304", "64")))->machine;
    assert_null(machine->model);
    assert_int_equal(machine_value(machine, "cu_count").integer, 304);
    machine = &load_trace(*state,
                          ON(DEVICE("0", "NVIDIA T400", "6", "32") "," DEVICE("2", "NVIDIA Z9", "99", "32")))
                   ->machine;
    assert_string_equal(machine->model, "NVIDIA Z9");
    assert_int_equal(machine->hardware, HARDWARE_NVIDIA_GPU);
    machine = &load_trace(*state, ON(DEVICE("0", "AMD Instinct MI210", "104",
                                            "64") "," DEVICE("2", "AMD Instinct MI100", "120", "64")))
                   ->machine;
    assert_null(machine->model);
}

static void a_broken_name_costs_at_most_its_event(void **state)
{
    static const struct {
        const char *name;
        const char *kept; /* NULL if it is lost */
    } names[] = {{"a\1\tb", "a\1\tb"},
                 {"caf\xE9", "caf\u00E9"},
                 {"\\u00e9\\ud83d\\ude00\\\\", "\u00E9\U0001F600\\"},
                 {"C:\\dir"},
                 {"end\\"},
                 {"a'b"},
                 {"f('x')"},
                 {"a', 'b"},
                 {"'}"},
                 {"'[{"},
                 {"\\u12"}};
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t place = 0; place < 3; place++) {
            const char *own[] = {"x", "x", "x"};
            own[place] = names[i].name;
            const Profile *profile =
                load_trace(fixture, strings_printf(strings,
                                                   TRACE("",
                                                         KERNEL("%s", "1", "1") ",\n" KERNEL(
                                                             "%s", "1", "1") ",\n" KERNEL("%s", "1", "1"),
                                                         ", 'baseTimeNanoseconds': 5"),
                                                   own[0], own[1], own[2]));
            const Table *table = profile->tables[SUBJECT_DISPATCHES];
            assert_column(table, "start_ns", names[i].kept ? "1005|1005|1005" : "1005|1005");
            if (names[i].kept)
                assert_string_equal(cell_text(fixture, table, "kernel", place), names[i].kept);
            else
                assert_contains(notices_text(fixture, profile),
                                strings_printf(strings, "trace.json:%zu: event left out", place + 2));
        }
    }
    assert_column(kernels_of(fixture, TRACE("", KERNEL("k", "1", "1"), ", 'traceName': 'C:\\Users\\x.json'")),
                  "kernel", "k");
    const Profile *profile =
        load_trace(fixture, TRACE("", KERNEL("k", "1", "1") ",\n" KERNEL("late", "1e30", "1"), ""));
    assert_contains(notices_text(fixture, profile), "trace.json:3: event left out");
}

/* It is several times the reader's window, and one event has more tokens than a batch. */
static void a_long_trace_loses_only_its_broken_events(void **state)
{
    enum { COUNT = 6000, BROKEN_EVERY = 100 };
    Text text = {0};
    text_add(&text, "{'schemaVersion': 1, 'traceEvents': [\n");
    for (int i = 1; i <= COUNT; i++)
        text_printf(&text, KERNEL("%s", "%d", "1") ",\n", i % BROKEN_EVERY ? "k" : "a'b", i);
    text_add(&text, "{'args': {'Input Dims': [");
    for (int i = 0; i < COUNT; i++) text_add(&text, "[1], ");
    text_add(&text, "[]]}, 'ph': 'X', 'cat': 'cpu_op', 'name': 'aten::cat', 'ts': 1, 'dur': 1}]}");
    const Profile *profile = load_trace(*state, text_string(&text));
    text_done(&text);
    assert_int_equal(profile->tables[SUBJECT_DISPATCHES]->row_count, COUNT - COUNT / BROKEN_EVERY);
    assert_int_equal(profile->rows_left_out, COUNT / BROKEN_EVERY);
    assert_contains(notices_text(*state, profile), "trace.json:101: event left out");
    assert_int_equal(strlen(cell_text(*state, profile->tables[SUBJECT_ACTIVITIES], "shapes", 0)),
                     4 * COUNT + 4);
}

/* Threads divide a long list where an event seems to end, which here is mostly within a name or an argument.
 */
static void a_long_trace_is_the_same_on_any_number_of_threads(void **state)
{
    enum { COUNT = 12000 };
    Fixture *fixture = *state;
    Text text = {0};
    text_add(&text, "{'schemaVersion': 1, 'traceEvents': [\n");
    for (int i = 1; i <= COUNT; i++)
        text_printf(&text, WORK("kernel", "%s", "%d", "1", "1", "%s") ",\n",
                    i == COUNT / 2      ? "a'b"
                    : i > COUNT * 3 / 4 ? "},{"
                                        : "k",
                    i, i > COUNT * 3 / 4 ? ", 'list': [{'a': 1}, {'ph': 'X'}]" : "");
    text_add(&text, "{}]}");
    Workers workers;
    fixture->task.workers = &workers;
    for (size_t threads = 1; threads <= 4; threads += 3) {
        workers_init(&workers, threads);
        const Profile *profile = load_trace(fixture, text_string(&text));
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        assert_int_equal(table->row_count, COUNT - 1);
        for (size_t row = 0; row < table->row_count; row += 97)
            assert_int_equal(cell(fixture, table, "start_ns", row).integer,
                             (row + 1 + (row + 1 >= COUNT / 2)) * 1000);
        assert_contains(notices_text(fixture, profile), "trace.json:6001: event left out");
    }
    fixture->task.workers = NULL;
    text_done(&text);
}

static void a_trace_that_is_cut_anywhere_is_refused(void **state)
{
    static const char whole[] =
        TRACE("", KERNEL("a", "1", "1") "," KERNEL("b", "2", "10"), ", 'baseTimeNanoseconds': 55");
    Fixture *fixture = *state;
    for (size_t length = sizeof whole - 3; length > sizeof "{'schemaVersion': 1, 'traceEvents'"; length -= 3)
        assert_contains(trace_error(fixture, strings_intern(fixture->engine->strings, (Span){whole, length})),
                        "is cut short");
}

static void other_json_does_not_open(void **state)
{
    assert_contains(trace_error(*state, TRACE("", "", "")), "holds no kernels");
    assert_contains(trace_error(*state, TRACE("", EVENT("python_function", "f", HOST, "1", "1", ""), "")),
                    "holds no kernels");
    assert_contains(trace_error(*state, TRACE("", KERNEL("a'b", "1", "1"), "")),
                    "trace.json:2: the trace holds no readable");
    assert_contains(trace_error(*state, "{'schemaVersion': 1, 'nodes': [{'ph': 'X'}]}"),
                    "not a known format");
    assert_contains(trace_error(*state, "[{'name': 'a', 'ts': 1}]"), "not a known format");
    assert_contains(trace_error(*state, "{'traceEvents': [], 'a': [[1] :, 2]}"), "not valid JSON");
}

static int64_t truth_number(Span line, const char *key)
{
    const char *place = memmem(line.bytes, line.length, key, strlen(key));
    assert_non_null(place);
    return strtoll(place + strlen(key), NULL, 10);
}

static void the_real_traces_agree_with_the_reference(void **state)
{
    static const char start[] = "{\"file\": \"";
    if (COUNTERTOP_WITH_JSON + COUNTERTOP_WITH_ZLIB < 2) skip();
    Fixture *fixture = *state;
    Span rest = span_of(file_content(fixture, shared_data(fixture, "traces/expected/truth.jsonl")));
    size_t checked = 0;
    for (Span line; span_next_line(&rest, &line);) {
        const char *name = line.bytes + strlen(start);
        if (!span_starts_with(span_of(name), "kineto/")) continue;
        const Profile *profile =
            load(fixture, shared_data(fixture, strings_printf(fixture->engine->strings, "traces/%.*s",
                                                              (int)strcspn(name, "\""), name)));
        const Table *kernels = profile->tables[SUBJECT_DISPATCHES];
        const Table *others = profile->tables[SUBJECT_ACTIVITIES];
        Integer total = 0;
        for (size_t row = 0; row < kernels->row_count; row++)
            total += cell(fixture, kernels, "duration_ns", row).integer;
        size_t work = kernels->row_count;
        for (size_t row = 0; table_find(others, "gpu") && row < others->row_count; row++)
            work += cell(fixture, others, "gpu", row).tag == VALUE_INTEGER;
        assert_int_equal(kernels->row_count, truth_number(line, "\"kernels\":"));
        assert_int_equal(total, truth_number(line, "\"kernel_ns\":"));
        assert_int_equal(work, truth_number(line, "\"gpu_operations\":"));
        assert_string_equal(notices_text(fixture, profile), "");
        checked++;
    }
    assert_int_equal(checked, 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(times_are_exact_and_count_from_the_base),
        FIXTURE_TEST(each_category_has_its_kind_or_is_left_out),
        FIXTURE_TEST(the_dialect_of_2021_is_read),
        FIXTURE_TEST(a_grid_is_in_work_items_after_any_launch),
        FIXTURE_TEST(a_collective_has_its_bytes),
        FIXTURE_TEST(counters_are_columns_and_have_no_times),
        FIXTURE_TEST(the_machine_is_known_only_by_name_and_size),
        FIXTURE_TEST(a_broken_name_costs_at_most_its_event),
        FIXTURE_TEST(a_long_trace_loses_only_its_broken_events),
        FIXTURE_TEST(a_long_trace_is_the_same_on_any_number_of_threads),
        FIXTURE_TEST(a_trace_that_is_cut_anywhere_is_refused),
        FIXTURE_TEST(other_json_does_not_open),
        FIXTURE_TEST(the_real_traces_agree_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
