/* The ranks of a job each reduce their trace to a list, and the lists merge into the job's figures. */
#include "command.h"

#include <glob.h>
#include <sys/stat.h>

#define HEADER "operator,calls,gpu_ns,communication_ns,percent,dispatches"
#define RATES ",flops_per_s,percent_of_peak\n"
#define EXACT "calls,gpu_ns,communication_ns,percent,dispatches"

/* mm has 2,000 FLOPs in 100 ns and 3,000 in 300 ns, on a machine whose ceiling is 40 FLOPs a nanosecond. */
static const char *write_lists(Fixture *fixture)
{
    scratch_write(fixture, "rank0.csv",
                  HEADER RATES
                  "mm,2,100,0,50,4,2e10,50\nbmm,1,60,0,30,1,1e9,2.5\n(no launch),3,40,7,20,3,,\n");
    scratch_write(fixture, "rank1.csv", HEADER RATES "mm,3,300,0,37.5,6,1e10,25\nbmm,1,500,0,62.5,1,,\n");
    return fixture->folder;
}

static void lists_add_up_and_a_rate_needs_every_rank(void **state)
{
    const char *folder = write_lists(*state);
    assert_string_equal(COMMAND_CSV(*state, folder, "--strict"),
                        HEADER RATES "bmm,2,560,0,56,2,,\nmm,5,400,0,40,10,12500000000,31.25\n"
                                     "(no launch),3,40,7,4,3,,\n");
    assert_string_equal(
        COMMAND_CSV(*state, folder, "--by=rank", "--filter=^mm", "--columns=rank,gpu_ns,flops"),
        "rank,gpu_ns,flops\n1,300,3000\n0,100,2000\n");
    assert_string_equal(COMMAND_CSV(*state, folder, "--where=rank == 1", "--columns=operator,percent"),
                        "operator,percent\nbmm,62.5\nmm,37.5\n");
}

static void a_bad_figure_is_refused_with_its_line(void **state)
{
    const char *path = scratch_write(*state, "list.csv", HEADER "\nmm,2,100,0,50,4\nadd,2,-5,0,50,4\n");
    assert_contains(load_error(*state, path), "list.csv:3: gpu_ns must be a number");
    path = scratch_write(*state, "list.csv", HEADER "\nmm,,100,0,50,4\n");
    assert_contains(load_error(*state, path), "list.csv:2: calls must be a number");
}

static void other_tables_are_no_operator_lists(void **state)
{
    static const char *const tables[] = {
        "operator,kernel,calls,gpu_ns,communication_ns,percent,dispatches\nmm,a,2,1,0,50,2\nmm,b,2,1,0,50,"
        "2\n",
        "operator,calls,gpu_ns\nmm,2,100\nadd,1,5\n",
        "operator,calls,minutes,complaints\nAnn,20,100,0\nBob,10,50,1\n",
        "name,kind,depth,calls,self_ns,gpu_ns,communication_ns\nmm,operator,0,2,5,100,0\nadd,api,1,2,5,9,0\n",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const Profile *profile = load(*state, scratch_write(*state, "table.csv", tables[i]));
        assert_null(profile->tables[SUBJECT_OPERATORS]);
        assert_non_null(profile->tables[SUBJECT_RUNS]);
    }
}

/* Reduces each trace as a rank would, and gives the folder of the lists. */
static const char *reduce(Fixture *fixture, const char *pattern, const char *view, const char *by)
{
    StringPool *strings = fixture->engine->strings;
    const char *folder = scratch_path(fixture, by);
    assert_int_equal(mkdir(folder, 0700), 0);
    glob_t traces;
    assert_int_equal(glob(pattern, 0, NULL, &traces), 0);
    for (size_t rank = 0; rank < traces.gl_pathc; rank++)
        COMMAND_OUTPUT(fixture, traces.gl_pathv[rank], "--view", view, "--by", by, "--output",
                       strings_printf(strings, "%s/rank%zu.csv", folder, rank));
    globfree(&traces);
    return folder;
}

static void check_merging(Fixture *fixture, const char *traces, const char *lists, const char *view,
                          const char *by, const char *columns)
{
    const char *merged = COMMAND_CSV(fixture, lists, "--strict", "--by", by, "--columns", columns);
    const char *whole = COMMAND_CSV(fixture, traces, "--view", view, "--by", by, "--columns", columns);
    /* Rows with equal times may come in another order. */
    assert_int_equal(strlen(merged), strlen(whole));
    Span rest = span_of(whole);
    for (Span line; span_next_line(&rest, &line);)
        assert_contains(merged,
                        strings_printf(fixture->engine->strings, "%.*s\n", (int)line.length, line.bytes));
}

/* One call launches a kernel and a fill, and stays one call. */
static void a_fill_has_its_operators_shapes(void **state)
{
    const char *path = scratch_write(
        *state, "trace.json",
        "{\"schemaVersion\":1,\"traceEvents\":["
        "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"op\",\"pid\":9,\"tid\":9,\"ts\":1,\"dur\":9,"
        "\"args\":{\"Input Dims\":[[4]]}},"
        "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaMemsetAsync\",\"pid\":9,\"tid\":9,\"ts\":2,"
        "\"dur\":1,\"args\":{\"correlation\":1}},"
        "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":9,\"tid\":9,\"ts\":4,"
        "\"dur\":1,\"args\":{\"correlation\":2}},"
        "{\"ph\":\"X\",\"cat\":\"gpu_memset\",\"name\":\"Memset\",\"pid\":0,\"tid\":7,\"ts\":6,\"dur\":2,"
        "\"args\":{\"device\":0,\"stream\":7,\"correlation\":1}},"
        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"pid\":0,\"tid\":7,\"ts\":9,\"dur\":3,"
        "\"args\":{\"device\":0,\"stream\":7,\"correlation\":2}}]}");
    assert_string_equal(
        COMMAND_CSV(*state, path, "--view=operators", "--by=shapes", "--columns=shapes,calls,gpu_ns"),
        "shapes,calls,gpu_ns\n[[4]],1,5000\n");
    assert_string_equal(
        COMMAND_CSV(*state, path, "--view=host", "--by=shapes", "--columns=name,shapes", "--sort=name"),
        "name,shapes\ncudaLaunchKernel,\ncudaMemsetAsync,\nop,[[4]]\n");
}

static void check_job(Fixture *fixture, const char *traces)
{
    const char *files = strings_printf(fixture->engine->strings, "%s/*", traces);
    check_merging(fixture, traces, reduce(fixture, files, "kernels", "kernel"), "kernels", "kernel",
                  "kernel,calls,total_ns,min_ns,max_ns,percent");
    check_merging(fixture, traces, reduce(fixture, files, "operators", "operator"), "operators", "operator",
                  "operator," EXACT ",flops");
    const char *by_shapes = reduce(fixture, files, "operators", "operator,shapes");
    check_merging(fixture, traces, by_shapes, "operators", "operator,shapes",
                  "operator,shapes," EXACT ",flops");
    check_merging(fixture, traces, by_shapes, "operators", "operator", "operator," EXACT ",flops");
}

static void the_samples_lists_equal_its_traces(void **state)
{
    check_job(*state, SAMPLE("synthetic-pytorch"));
}

static void a_real_jobs_lists_equal_its_traces(void **state)
{
    check_job(*state, shared_data(*state, "traces/kineto/dlrm-8-ranks"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(lists_add_up_and_a_rate_needs_every_rank),
        FIXTURE_TEST(a_bad_figure_is_refused_with_its_line),
        FIXTURE_TEST(other_tables_are_no_operator_lists),
        FIXTURE_TEST(a_fill_has_its_operators_shapes),
        FIXTURE_TEST(the_samples_lists_equal_its_traces),
        FIXTURE_TEST(a_real_jobs_lists_equal_its_traces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
