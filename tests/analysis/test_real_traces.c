/* The shared traces against their reference figures: trace_truth's, nsys's and TraceLens's. */
#include "view/answers.h"

static const char *print(Fixture *fixture, const char *before, const char *after)
{
    return strings_printf(fixture->engine->strings, "%s%s", before, after);
}

static void load_trace(Fixture *fixture, const char *name)
{
    if (COUNTERTOP_WITH_JSON + COUNTERTOP_WITH_ZLIB + COUNTERTOP_WITH_SQLITE < 3) skip();
    load(fixture, shared_data(fixture, print(fixture, "traces/", name)));
}

static Span reference(Fixture *fixture, const char *name)
{
    return span_of(file_content(fixture, shared_data(fixture, print(fixture, "traces/expected/", name))));
}

/* The number or string after the next `key` in a line of JSON, with - for null. It moves past the key. */
static const char *next_value(Fixture *fixture, const char **json, const char *key)
{
    const char *found = strstr(*json, strings_printf(fixture->engine->strings, "\"%s\": ", key));
    assert_non_null(found);
    const char *value = *json = found + strlen(key) + 4;
    if (*value == 'n') return "-";
    return strings_intern(fixture->engine->strings, *value == '"'
                                                        ? (Span){value + 1, strcspn(value + 1, "\"")}
                                                        : (Span){value, strcspn(value, ",}")});
}

/* The values of the keys, again and again up to the key `end`, in the form of `answer`. */
static const char *rows_of(Fixture *fixture, const char *json, const char *keys, const char *end)
{
    const char *rows = "";
    for (;;) {
        Span rest = span_of(keys);
        const char *separator = *rows ? "; " : "";
        for (Span word; span_next_word(&rest, &word); separator = " ") {
            const char *key = strings_intern(fixture->engine->strings, word);
            const char *found = strstr(json, strings_printf(fixture->engine->strings, "\"%s\"", key));
            if (!found || (end && found > strstr(json, end))) return rows;
            rows = print(fixture, print(fixture, rows, separator), next_value(fixture, &json, key));
        }
    }
}

/* CUDA's calls lose the suffix that gives their version. */
static const char *without_version(Fixture *fixture, Span name)
{
    size_t end = name.length;
    while (end > 0 && is_digit(name.bytes[end - 1])) end--;
    const bool has_version = name.length - end >= 4 && span_ends_with((Span){name.bytes, end}, "_v");
    return strings_intern(fixture->engine->strings, (Span){name.bytes, has_version ? end - 2 : name.length});
}

static const char *top_operators(Fixture *fixture, const char *json)
{
    const char *rows = "";
    for (const char *at = strstr(json, "\"top_operators\""); (at = strstr(at, "[\"")) != NULL; at++) {
        const Span name = {at + 2, strcspn(at + 2, "\"")};
        rows =
            strings_printf(fixture->engine->strings, "%s%s%s %lld", rows, *rows ? "; " : "",
                           without_version(fixture, name), strtoll(name.bytes + name.length + 2, NULL, 10));
    }
    return rows;
}

/* Where the program rightly differs from trace_truth. */
typedef struct Difference {
    const char *file;
    const char *steps;    /* where they are from; trace_truth knows only ProfilerStep */
    const char *category; /* that gives kernels the category that they have for trace_truth */
    const char *theirs;   /* an operator's name */
    const char *ours;
} Difference;

static const Difference differences[] = {
    /* Its multimem_all_reduce_kernel is communication, though it is none of trace_truth's three names. */
    {"kineto/b200-inference.json.gz", "annotations", .category = "compute=multimem_all_reduce"},
    {"kineto/rocm-vllm-decode-graph.json.gz", "annotations"},
    {"kineto/rocm-vllm-piecewise.json.gz", "annotations"},
    {"nsys/2gpu-after.sqlite", "repeats"},
    {"nsys/2gpu-before.sqlite", "repeats"},
    {"nsys/power-iteration.sqlite", "repeats"},
    {"nsys/graph-launch.sqlite", "launches of a graph"},
    /* execute_model is a range, and in a format with operators a range owns no work. */
    {"rpd/pytorch-graphs.rpd.gz", "launches of a graph", .theirs = "execute_model", .ours = "hipGraphLaunch"},
};

static void check_trace(Fixture *fixture, const char *json)
{
    const char *file = next_value(fixture, &json, "file");
    load_trace(fixture, file);
    Difference own = {0};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (strcmp(differences[i].file, file) == 0) own = differences[i];
    Criteria criteria = {.categories = {own.category != NULL, {own.category}}};
    assert_answer(fixture,
                  rows_of(fixture, json,
                          "span_ns idle_ns compute_ns exposed_communication_ns exposed_copy_ns",
                          "\"top_operators\""),
                  "breakdown", criteria,
                  .columns = "span_ns,idle_ns,compute_ns,exposed_communication_ns,exposed_copy_ns");

    criteria.conditions = (TextList)LIST("!missing(operator)");
    const char *top = top_operators(fixture, json);
    const char *renamed = own.theirs ? strstr(top, own.theirs) : NULL;
    if (renamed)
        top = strings_printf(fixture->engine->strings, "%.*s%s%s", (int)(renamed - top), top, own.ours,
                             renamed + strlen(own.theirs));
    assert_answer(fixture, top, "operators", criteria, .columns = "operator,gpu_ns", .limit = 3);

    const char *steps = rows_of(fixture, json, "name host_ns gpu_span_ns gpu_busy_ns", "\"idle_causes\"");
    if (!own.steps) {
        assert_answer(fixture, steps, "steps", .columns = "name,duration_ns,gpu_span_ns,busy_ns");
        return;
    }
    assert_string_equal(steps, "");
    Result *result = run_query(fixture, (Query){"steps"}, SHAPE_ROWS);
    assert_contains(result->footnote, own.steps);
    result_release(result);
}

static void every_trace_agrees_to_the_nanosecond(void **state)
{
    Fixture *fixture = *state;
    Span rest = reference(fixture, "truth.jsonl");
    size_t checked = 0;
    for (Span line; span_next_line(&rest, &line); checked++)
        check_trace(fixture, strings_intern(fixture->engine->strings, line));
    assert_int_equal(checked, 31);
    load_trace(fixture, "kineto/b200-inference.json.gz");
    const long long moved = 2119548; /* trace_truth's time for the operator of that kernel */
    assert_answer(fixture,
                  strings_printf(fixture->engine->strings, "%lld %lld", 10771685LL - moved, 21953LL + moved),
                  "breakdown", .columns = "compute_ns,exposed_communication_ns");
}

/* A field of a line of CSV, before any that is quoted. */
static Span field(Span line, size_t place)
{
    Span part = {0};
    for (size_t i = 0; i <= place; i++) assert_true(span_next_part(&line, ',', &part));
    return span_trim(part);
}

static double number(Span line, size_t place)
{
    return strtod(field(line, place).bytes, NULL);
}

/* Each row is between "; " and ";". */
static const char *listed(Fixture *fixture, Query query)
{
    return print(fixture, print(fixture, "; ", answer(fixture, query)), ";");
}

/* The lines after a reference's header. */
static Span body(Fixture *fixture, const char *folder, const char *name)
{
    Span rest = reference(fixture, print(fixture, folder, name));
    Span header;
    assert_true(span_next_line(&rest, &header) && rest.length > 0);
    return rest;
}

static void api_calls_agree_with_nsys(void **state)
{
    static const char *const names[] = {"2gpu-before", "graph-launch", "old-2023", "power-iteration"};
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        load_trace(fixture, strings_printf(fixture->engine->strings, "nsys/%s.sqlite", names[i]));
        const char *ours = listed(fixture, (Query){"host", .columns = "name,total_ns,calls,max_ns"});
        Span rest = body(fixture, names[i], "/nsys_cuda_api_sum.csv");
        for (Span line; span_next_line(&rest, &line);)
            assert_contains(ours, strings_printf(fixture->engine->strings, "; %s %.0f %.0f %.0f;",
                                                 without_version(fixture, field(line, 8)), number(line, 1),
                                                 number(line, 2), number(line, 6)));
    }
}

static void ranges_on_the_gpu_agree_with_nsys(void **state)
{
    Fixture *fixture = *state;
    load_trace(fixture, "nsys/power-iteration.sqlite");
    const char *columns = "name,gpu_span_ns,duration_ns";
    assert_answer(fixture, "Loop 1773703924 1787801754", "steps", {.steps = "^Loop"}, .columns = columns);
    const char *ours = listed(fixture, (Query){"steps", {.steps = "^Step"}, .columns = columns});
    Span rest = body(fixture, "power-iteration", "/nsys_nvtx_gpu_proj_sum.csv");
    size_t checked = 0;
    for (Span line; span_next_line(&rest, &line);) {
        if (!span_starts_with(line, ":Step")) continue;
        assert_contains(ours, strings_printf(fixture->engine->strings, "; %.*s %.0f %.0f;",
                                             (int)field(line, 0).length - 1, line.bytes + 1, number(line, 2),
                                             number(line, 3)));
        checked++;
    }
    assert_int_equal(checked, 44);
}

/* The number after `start` in rows that `listed` gave. */
static double figure_after(const char *rows, const char *start)
{
    assert_contains(rows, start);
    return strtod(strstr(rows, start) + strlen(start), NULL);
}

/* TraceLens adds microseconds since the trace's base as doubles. */
enum { ROUNDING_NS = 80 };

static void operators_and_idle_time_agree_with_tracelens(void **state)
{
    /* Its default drops work without a launch, so traces with such work were also run with all kernels. */
    static const char *const traces[][3] = {{"h100-bert", "", ""},
                                            {"mi300x-bert", "", ""},
                                            {"mi300x-qwen", "", "all_kernels_"},
                                            {"a100-ddp-nccl", "all_kernels_", "all_kernels_"},
                                            {"mi300x-resnet-ddp", "all_kernels_", "all_kernels_"},
                                            {"rocm-vllm-decode-graph", "all_kernels_", "all_kernels_"}};
    static const char *const parts[][2] = {{"computation_time", "compute_ns"},
                                           {"exposed_comm_time", "exposed_communication_ns"},
                                           {"idle_time", "idle_ns"},
                                           {"total_time", "span_ns"}};
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        load_trace(fixture, strings_printf(strings, "kineto/%s.json.gz", traces[i][0]));
        /* It follows the trace's arrows, which the fills of this one lack. */
        const Criteria followed = {
            .conditions = {strcmp(traces[i][0], "mi300x-resnet-ddp") == 0, {"launch != \"hipMemsetAsync\""}}};
        const char *ours =
            listed(fixture, (Query){"operators", followed, .columns = "operator,calls,gpu_ns"});
        Span rest = body(fixture, traces[i][0],
                         strings_printf(strings, "/tracelens_%sops_summary.csv", traces[i][1]));
        for (Span line; span_next_line(&rest, &line);)
            assert_near(
                figure_after(ours, strings_printf(strings, "; %s %.0f ",
                                                  strings_intern(strings, field(line, 0)), number(line, 5))),
                1e3 * number(line, 1), ROUNDING_NS);
        rest = body(fixture, traces[i][0],
                    strings_printf(strings, "/tracelens_%sgpu_timeline.csv", traces[i][2]));
        for (size_t k = 0; k < COUNT_OF(parts); k++)
            assert_near(strtod(answer(fixture, (Query){"breakdown", .columns = parts[k][1]}), NULL),
                        1e6 * figure_after(rest.bytes, print(fixture, parts[k][0], ",")), ROUNDING_NS);
    }
}

static void a_products_flops_agree_with_tracelens(void **state)
{
    load_trace(*state, "kineto/mi300x-qwen.json.gz");
    const Criteria product = {.conditions = LIST("shapes == \"[[8944,1024],[1024,2816]]\"")};
    assert_answer(*state, "aten::mm 51581550592", "dispatches", product, .columns = "operator,operator_flops",
                  .limit = 1);
    /* TraceLens gives the mean of the calls' rates, which is a little above the rate of their sum. */
    assert_near(strtod(answer(*state, (Query){"operators", product, .columns = "flops_per_s"}), NULL),
                466.8e12, 0.5e12);
}

static void collectives_agree_with_the_reference(void **state)
{
    Fixture *fixture = *state;
    load_trace(fixture, "kineto/dlrm-8-ranks");
    assert_answer(fixture,
                  rows_of(fixture, reference(fixture, "dlrm-collectives.jsonl").bytes,
                          "collective kernel start_skew_ns last_file shortest_ns end_skew_ns", NULL),
                  "collectives",
                  .columns = "collective,name,start_skew_ns,late_rank,transfer_ns,end_skew_ns");
    load_trace(fixture, "kineto/a100-ddp-nccl.json.gz");
    assert_near(
        figure_after(listed(fixture, (Query){"collectives", .columns = "bytes,transfer_ns,bus_bytes_per_s"}),
                     "; 26550272 2636669 "),
        10.07e9, 0.005e9);
}

static void rocprofv3s_traces_have_calls_sequences_and_steps(void **state)
{
    Fixture *fixture = *state;
    load_trace(fixture, "pftrace/matmul");
    assert_answer(fixture, "650 hipLaunchKernel", "dispatches", .columns = "correlation,launch");
    load_trace(fixture, "../rocprofv3/llamacpp/prefill_kernel_trace.csv");
    assert_answer(fixture, "quantize_mmq_q8_1 mul_mat_q 248", "sequences", .by = "family",
                  .columns = "first,second,count", .limit = 1);
    load_trace(fixture, "../rocprofv3/rocpd/28_results.db");
    const char *calls = listed(fixture, (Query){"host", .columns = "name,total_ns", .limit = 2});
    assert_near(figure_after(calls, "; hipMalloc "), 277e6, 0.5e6);
    assert_near(figure_after(calls, "; hipMemcpy "), 146e6, 0.5e6);
    assert_answer(fixture, "", "dispatches", {.conditions = LIST("missing(launch)")});
    load_trace(fixture, "../rocprofv3/json/908_results.json.gz");
    /* The last step lacks the two copies and two collectives that prepare the next. */
    assert_answer(fixture, "818; 822", "steps", .columns = "dispatches", .sort = "dispatches", .limit = 2);
    assert_answer(fixture, "822", "steps", .columns = "dispatches", .sort = "-dispatches", .limit = 1);
    const Query steady = {
        "dispatches", {.conditions = LIST("!startup")}, .columns = "time", .sort = "time", .limit = 1};
    assert_near(strtod(answer(fixture, steady), NULL), 12.65e9, 0.05e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_trace_agrees_to_the_nanosecond),
        FIXTURE_TEST(api_calls_agree_with_nsys),
        FIXTURE_TEST(ranges_on_the_gpu_agree_with_nsys),
        FIXTURE_TEST(operators_and_idle_time_agree_with_tracelens),
        FIXTURE_TEST(a_products_flops_agree_with_tracelens),
        FIXTURE_TEST(collectives_agree_with_the_reference),
        FIXTURE_TEST(rocprofv3s_traces_have_calls_sequences_and_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
