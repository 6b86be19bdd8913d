/* Nsight Compute's CSV. */
#include "support/piece.h"
#include "support/piped.h"

#define HEADER                                                                                         \
    "\"ID\",\"Process ID\",\"Kernel Name\",\"Stream\",\"Block Size\",\"Grid Size\",\"Device\",\"CC\"," \
    "\"Section Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\",\"Rule Name\",\"Rule Description\"\n"
#define SCALE "\"0\",\"9\",\"scale(int, int)\",\"7\",\"(32, 4, 1)\",\"(10, 2, 1)\",\"1\",\"8.0\","
#define FILL "\"1\",\"9\",\"fill\",\"13\",\"(64, 1, 1)\",\"(3, 1, 1)\",\"1\",\"8.0\","
#define METRIC(section, name, unit, value) "\"" section "\",\"" name "\",\"" unit "\",\"" value "\",\n"

// clang-format off
static const char details[] =
    "sizes 1,2,3\n==PROF== Connected to process 9 (app)\n" HEADER
    SCALE METRIC("Speed", "Duration", "usecond", "4.83")
    SCALE METRIC("Speed", "Memory Throughput", "%", "14.5")
    SCALE METRIC("Speed", "SM Frequency", "cycle/nsecond", "1.41")
    "step 1, of 2, said \"the program\"\n==PROF== Profiling \"fill\": 0%....100% - 8 passes\n"
    SCALE "\"Speed\",\"\",\"\",\"\",\"Bottleneck\",\"Memory, more than compute.\"\n"
    SCALE METRIC("Memory", "Memory Throughput", "Gbyte/second", "1.07")
    SCALE METRIC("Launch Statistics", "Grid Size", "", "20")
    SCALE METRIC("Metrics", "dram__bytes.sum", "Kbyte", "8.19")
    FILL METRIC("Speed", "Duration", "ms", "1,200.50")
    FILL METRIC("Memory", "Memory Throughput", "Mbyte/s", "3")
    FILL METRIC("Metrics", "dram__bytes.sum", "byte", "9,007,199,254,740,993")
    FILL METRIC("Speed", "SM Frequency", "cycle/usecond", "n/a");
// clang-format on

static const char raw[] =
    "\"ID\",\"Kernel "
    "Name\",\"Stream\",\"device__attribute_display_name\",\"gpu__time_duration.sum\",\"launch__block_size\","
    "\"launch__grid_size\",\"launch__device_id\",\"lts__t_bytes.sum\",\"lts__t_bytes.sum.per_second\",\"sm__"
    "cycles_active.avg\"\n"
    "\"\",\"\",\"\",\"\",\"us\",\"\",\"\",\"\",\"Mbyte\",\"Gbyte/s\",\"cycle\"\n"
    "\"0\",\"scale\",\"7\",\"Model 9\",\"2.50\",\"128\",\"1,000\",\"2\",\"1.25\",\"500\",\"12 (10; 14)\"\n"
    "==PROF== Disconnected\n"
    "\"1\",\"scale\",\"7\",\"Model 9\",\"1.50\",\"128\",\"4\",\"2\",\"no data\",\"0.50\",\"20\"\n";

static void the_long_form_gives_a_row_per_launch_in_base_units(void **state)
{
    const Table *table = load_dispatches(*state, details);
    assert_column(table, "kernel", "scale(int, int)|fill");
    assert_column(table, "dispatch", "0|1");
    assert_column(table, "gpu", "1|1");
    assert_column(table, "queue", "7|13");
    assert_column(table, "process", "9|9");
    assert_column(table, "duration_ns", "4830|1200500000");
    assert_column(table, "workgroup", "128|64");
    assert_column(table, "grid", "2560|192");
    assert_column(table, "dram__bytes.sum", "8190|9007199254740993");
    assert_column(table, "SM Frequency", "1410000000|");
    assert_true(table_find(table, "start_ns")->absent);
    assert_string_equal(all_notices(*state), "");
}

static void metrics_that_share_a_name_stay_apart(void **state)
{
    const Table *table = load_dispatches(*state, details);
    assert_null(table_find(table, "Memory Throughput"));
    assert_column(table, "Memory Throughput (Speed)", "14.5|");
    assert_column(table, "Memory Throughput (Memory)", "1070000000|3000000");
    assert_int_equal(table_find(table, "Memory Throughput (Speed)")->unit, UNIT_PERCENT);
    assert_int_equal(table_find(table, "Memory Throughput (Memory)")->unit, UNIT_BYTE_RATE);
    assert_column(table, "Grid Size", "(10, 2, 1)|(3, 1, 1)");
    assert_column(table, "Grid Size (Launch Statistics)", "20|");
    table = load_dispatches(*state, HEADER SCALE METRIC("A", "Load", "%", "5")
                                        SCALE METRIC("A", "Load", "inst", "6"));
    assert_column(table, "Load (A in %)", "5");
    assert_column(table, "Load (A in inst)", "6");
}

static void the_raw_form_takes_units_from_its_second_row(void **state)
{
    const Fixture *fixture = *state;
    const Table *table = load_dispatches(*state, raw);
    assert_column(table, "duration_ns", "2500|1500");
    assert_column(table, "grid", "128000|512");
    assert_column(table, "gpu", "2|2");
    assert_column(table, "lts__t_bytes.sum", "1250000|");
    assert_column(table, "lts__t_bytes.sum.per_second", "500000000000|500000000");
    assert_column(table, "sm__cycles_active.avg", "12|20");
    assert_int_equal(table_find(table, "lts__t_bytes.sum")->kind, KIND_COUNT);
    assert_int_equal(table_find(table, "lts__t_bytes.sum.per_second")->kind, KIND_LEVEL);
    assert_int_equal(table_find(table, "sm__cycles_active.avg")->kind, KIND_LEVEL);
    assert_int_equal(table_find(table, "launch__grid_size")->kind, KIND_ATTRIBUTE);
    assert_string_equal(fixture->profiles.items[0]->machine.model, "Model 9");
    assert_string_equal(all_notices(*state), "");
}

static void a_header_that_is_repeated_without_units_keeps_them(void **state)
{
    const Table *table = load_dispatches(*state, "ID,Kernel Name,gpu__time_duration.sum\n,,us\n"
                                                 "ID,Kernel Name,gpu__time_duration.sum\n0,fill,2.50\n"
                                                 "ID,Kernel Name,gpu__time_duration.sum\n0,fill,7\n");
    assert_column(table, "duration_ns", "2500|7000");
    assert_contains(all_notices(*state),
                    "5: no row of units follows this header, so those above are taken to hold");
}

static void an_old_report_with_decimal_commas_has_its_launch_among_the_metrics(void **state)
{
    const Table *table = load_dispatches(
        *state, "\"ID\",\"Kernel Name\",\"Kernel Time\",\"Stream\",\"Section Name\",\"Metric Name\",\"Metric "
                "Unit\",\"Metric Value\"\n"
                "\"0\",\"k\",\"2020-Jan-01\",\"7\",\"Speed\",\"Duration\",\"usecond\",\"1.002,50\"\n"
                "\"0\",\"k\",\"2020-Jan-01\",\"7\",\"Launch Statistics\",\"Block Size\",\"\",\"1.024\"\n"
                "\"0\",\"k\",\"2020-Jan-01\",\"7\",\"Launch Statistics\",\"Grid Size\",\"\",\"2\"\n");
    assert_column(table, "duration_ns", "1002500");
    assert_column(table, "grid", "2048");
    assert_int_equal(table_find(table, "Block Size")->kind, KIND_ATTRIBUTE);
}

static void appended_reports_keep_their_own_launches(void **state)
{
    const Table *table = load_dispatches(
        *state, HEADER SCALE METRIC("S", "Duration", "ns",
                                    "5") "==PROF== Again\n" HEADER SCALE METRIC("S", "Duration", "ns", "6"));
    assert_column(table, "duration_ns", "5|6");
}

static void damage_is_reported_by_line(void **state)
{
    const Table *table = load_dispatches(
        *state, HEADER SCALE METRIC("S", "Duration", "ns", "5") SCALE METRIC("S", "Duration", "ns", "6")
                    FILL METRIC("S", "Duration", "ns", "soon") FILL "\"S\",\"Cycles\",\"cycle\",\"12");
    assert_column(table, "duration_ns", "5|");
    assert_string_equal(all_notices(*state),
                        "3: Duration has a second value for this launch; the first is used\n"
                        "4: Duration is 'soon', which is not a number, so it is missing\n"
                        "5: row left out: it is cut short, or a quote is misplaced\n");
    assert_contains(load_error(*state, scratch_write(*state, "empty.csv", HEADER)),
                    "empty.csv:1: a header with no rows");
    assert_contains(
        load_error(*state, scratch_write(*state, "summary.csv",
                                         "Kernel Name,Invocations,Metric Name,Minimum\nk,2,Duration,4\n")),
        "leave out --print-summary");
}

static void a_long_report_keeps_its_rows_and_lines(void **state)
{
    enum { LAUNCHES = 30000 };
    Text text = {0};
    text_add(&text, "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\r\n");
    for (int i = 0; i < LAUNCHES; i++) text_printf(&text, "%d,k,Duration,ns,%d\r\n", i, i);
    text_add(&text, "7,k\r\n");
    const Table *table = load_through_pipe(*state, text_span(&text))->tables[SUBJECT_DISPATCHES];
    assert_int_equal(column_total(*state, table, "duration_ns").integer, LAUNCHES * (LAUNCHES - 1) / 2);
    assert_contains(all_notices(*state), "30002: row left out");
    text_done(&text);
}

/* The totals are those of Python's csv module. */
static void real_reports_have_their_totals(void **state)
{
    const Table *table =
        load(*state, shared_data(*state, "nvidia/ncu-long-output0.csv"))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "dram__bytes.sum", "565820784000");
    assert_column(table, "grid", "8388480");
    assert_true(table_find(table, "duration_ns")->absent);
    table = load(*state, shared_data(*state, "nvidia/ncu-raw-vgg11-a100.csv"))->tables[SUBJECT_DISPATCHES];
    assert_int_equal(table->row_count, 111);
    assert_int_equal(column_total(*state, table, "duration_ns").integer, 2424416);
    assert_int_equal(column_total(*state, table, "dram__bytes_read.sum").integer, 1231296512);
    assert_int_equal(column_total(*state, table, "grid").integer, 26134741); /* of launch__thread_count */
    assert_string_equal(all_notices(*state), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_long_form_gives_a_row_per_launch_in_base_units),
        FIXTURE_TEST(metrics_that_share_a_name_stay_apart),
        FIXTURE_TEST(the_raw_form_takes_units_from_its_second_row),
        FIXTURE_TEST(a_header_that_is_repeated_without_units_keeps_them),
        FIXTURE_TEST(an_old_report_with_decimal_commas_has_its_launch_among_the_metrics),
        FIXTURE_TEST(appended_reports_keep_their_own_launches),
        FIXTURE_TEST(damage_is_reported_by_line),
        FIXTURE_TEST(a_long_report_keeps_its_rows_and_lines),
        FIXTURE_TEST(real_reports_have_their_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
