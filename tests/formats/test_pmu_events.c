/* Lists of events: what is recognised, the counters of each event, and the text of the metrics. */
#include "support/support.h"

#include <countertop/load/event_list.h>

#include <sys/stat.h>

#if COUNTERTOP_WITH_JSON

/* The JSON is written with ' for ", and ~ for a backslash within a string. */
static const char *write_json(Fixture *fixture, const char *name, const char *json)
{
    Text text = {0};
    for (const char *at = json; *at; at++)
        text_append(&text, *at == '\'' ? span_of("\"") : *at == '~' ? span_of("\\\\") : (Span){at, 1});
    const char *path = scratch_write(fixture, name, text_string(&text));
    text_done(&text);
    return path;
}

static Profile *load_json(Fixture *fixture, const char *json)
{
    return load(fixture, write_json(fixture, "list.json", json));
}

/* Its unit, counters, the unit's counters and `generic`. */
static const char *describe(Fixture *fixture, const Profile *profile, const char *event)
{
    const Table *table = profile->tables[SUBJECT_EVENTS];
    for (size_t row = 0; row < table->row_count; row++)
        if (strcmp(cell_text(fixture, table, "event", row), event) == 0)
            return strings_printf(
                fixture->engine->strings, "%s|%s|%s|%s", cell_text(fixture, table, "pmu", row),
                cell_text(fixture, table, "counters", row), cell_text(fixture, table, "pmu_counters", row),
                cell_text(fixture, table, "generic", row));
    return "no row";
}

#define assert_event(profile, event, expected) \
    assert_string_equal(describe(fixture, profile, event), expected)

static void counters_come_from_codes_and_fields(void **state)
{
    Fixture *fixture = *state;
    const Profile *list = load_json(fixture, "[{'EventName':'PM_CYC','EventCode':'0x1E'},"
                                             "{'EventName':'PM_A','EventCode':'0x0003C04A'},"
                                             "{'EventName':'PM_B','EventCode':'0x600f4'}]");
    assert_null(list->tables[SUBJECT_GROUPS]);
    assert_event(list, "PM_CYC", "cpu||4|");
    assert_event(list, "PM_A", "cpu|3|4|");
    assert_event(list, "PM_B", "cpu|||");
    assert_event(list, "task-clock", "software|||2");
    list = load_json(fixture,
                     "{'Header':{'Version':'1'},'Events':["
                     "{'EventName':'A.B','BriefDescription':'a','Counter':'0,1'},"
                     "{'EventName':'A.C','Counter':'0,1,2'},{'EventName':'A.D','Counter':'Fixed counter 1'},"
                     "{'EventName':'UNC_M','Counter':'0,1','Unit':'iMC'},"
                     "{'MetricName':'m','MetricExpr':'cpu@A.B~,cmask~=2@ + a.d:k + msr@tsc@ + cpu@A.C@'}]}");
    assert_event(list, "A.B", "cpu|0 1|3|");
    assert_event(list, "A.C", "cpu||3|");
    assert_event(list, "A.D", "cpu|||");
    assert_event(list, "UNC_M", "imc||2|");
    assert_event(list, "cpu/A.B,cmask=2/", "cpu|0 1|3|2");
    assert_event(list, "a.d:k", "cpu|||2");
    assert_event(list, "msr/tsc/", "msr|||2");
    assert_contains(list->listed_metrics, "formula `cpu/A.B,cmask=2/` + `a.d:k` + `msr/tsc/` + A.C\n");
}

static void perf_list_repeats_metrics_and_has_patterns(void **state)
{
    Fixture *fixture = *state;
    const Profile *list =
        load_json(fixture, "[\n{\n\t'EventName':'cs','EventType':'Software event'},"
                           "{'EventName':'rNNN','EventType':'Raw hardware event descriptor'},"
                           "{'Unit':'cpu_atom','EventName':'a','Encoding':'cpu_atom/event=0x1/'},"
                           "{'Unit':'cpu_core','EventName':'a','Encoding':'cpu_core/event=0x2/'},"
                           "{'MetricGroup':'One','MetricName':'m','MetricExpr':'a / cs','Unit':'cpu_atom'},"
                           "{'MetricGroup':'Two','MetricName':'m','MetricExpr':'a / cs','Unit':'cpu_atom'}]");
    assert_string_equal(list->description, "3 events · 1 metric");
    assert_event(list, "cs", "software|||1");
    assert_event(list, "cpu_core/a/", "cpu_core||4|");
    assert_contains(list->listed_metrics, "section One\nmetric m_atom\n    formula `cpu_atom/a/` / cs\n");
}

static void a_folder_is_one_list_with_the_common_files_above(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(mkdir(scratch_path(fixture, "core"), 0700), 0);
    write_json(fixture, "common.json",
               "[{'EventName':'CPU_CYCLES','EventCode':'0x11','BriefDescription':'Cycle'},"
               "{'EventName':'OTHER','EventCode':'0x12'}]");
    write_json(fixture, "core/a.json", "[{'ArchStdEvent':'cpu_cycles'},\n{'ArchStdEvent':'GONE'}]");
    write_json(fixture, "core/b.json", "[{'EventName':'OWN','EventCode':'0xC0'}]");
    const Profile *list = load(fixture, scratch_path(fixture, "core"));
    assert_int_equal(fixture->profiles.count, 1);
    assert_string_equal(list->description, "3 events · 0 metrics");
    assert_string_equal(cell_text(fixture, list->tables[SUBJECT_EVENTS], "description", 0), "Cycle");
    assert_event(list, "OWN", "cpu||6|");
    assert_contains(notices_text(fixture, list), "a.json:2: GONE has only its name");
    list = load(fixture, scratch_path(fixture, "core/a.json"));
    assert_string_equal(cell_text(fixture, list->tables[SUBJECT_EVENTS], "codes", 0), "0x11");
    write_json(fixture, "core/b.json", "[{'EventName':'OWN','EventCode':'0xC0'},\n{'EventName':7}]");
    assert_contains(load_error(fixture, scratch_path(fixture, "core")), "b.json:2: ");
    write_json(fixture, "core/b.json", "[{'EventName':'OWN','EventCode':'0xC0'}]");
    scratch_write(fixture, "core/runs.csv", "threads,runtime_s\n1,4.5\n2,2.5\n");
    load(fixture, scratch_path(fixture, "core"));
    assert_int_equal(fixture->profiles.count, 3);
}

static void other_json_is_no_list(void **state)
{
    Fixture *fixture = *state;
    static const char *const others[] = {
        "[{'EventName':'Login','User':'a'}]",
        "[{'name':'MetricExpr','args':{'EventName':'A','EventCode':'1'}}]",
        "{'Events':[{'EventName':'A','BriefDescription':'a'}]}",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        Profile *list = NULL;
        assert_true(event_list_load(fixture->engine, write_json(fixture, "x.json", others[i]), &fixture->task,
                                    &list));
        assert_null(list);
    }
}

static void expressions_become_formulas_or_reasons(void **state)
{
    Fixture *fixture = *state;
    const Profile *list = load_json(
        fixture, "[{'MetricName':'ipc','MetricExpr':'a/(b*c)','ScaleUnit':'100%'},"
                 "{'MetricName':'a-b','MetricExpr':'1/IPC if #SMT_on else d_ratio(a, b)'},"
                 "{'MetricName':'rest','MetricExpr':'a/b - c/b','MetricGroup':'G;ipc_group'},"
                 "{'MetricName':'odd','MetricExpr':'a % 2'},{'MetricName':'on_odd','MetricExpr':'odd + 1'},"
                 "{'MetricName':'loop','MetricExpr':'loop'},{'MetricName':'new','MetricExpr':'#later'},"
                 "{'MetricName':'cut','MetricExpr':'min(a,'},"
                 "{'MetricName':'text','MetricExpr':'a','MetricGroup':'x\\nrule y',"
                 "'BriefDescription':'# of a\\nformula 1 ~'}]");
    assert_contains(list->listed_metrics,
                    "metric perf_ipc\n    unit percent\n    formula a / (b * c) * 100\n");
    assert_contains(list->listed_metrics,
                    "$threads_per_core > 1 ? 1 / (perf_ipc / 100) : b == 0 ? 0 : a / b\n");
    assert_contains(list->listed_metrics, "under perf_ipc\n    formula apart(a / b) - apart(c / b)\n");
    assert_contains(list->listed_metrics, "section x rule y\n");
    assert_contains(list->listed_metrics, "about number of a formula 1 /\n    formula a\n");
    assert_string_equal(list->untranslated, "odd\tformulas have no operator %\n"
                                            "on_odd\tit needs odd, which is not translated\n"
                                            "loop\tit depends on itself\n"
                                            "new\tit needs #later, which only perf on that machine knows\n"
                                            "cut\tits expression ends too soon\n");
}

static const Table *load_counts(Fixture *fixture, const char *counts)
{
    const Profile *profile = load(fixture, scratch_write(fixture, "perf.csv", counts));
    assert_non_null(profile->tables[SUBJECT_EVENTS]);
    return profile->tables[SUBJECT_RUNS];
}

static void counts_get_the_lists_names_at_one_level(void **state)
{
    Fixture *fixture = *state;
    Profile *list = NULL;
    const char *path = write_json(fixture, "list.json",
                                  "[{'EventName':'INST_RETIRED.ANY','EventCode':'1'},{'EventName':'B'},"
                                  "{'MetricName':'m','MetricExpr':'cpu@B~,cmask~=1@'}]");
    assert_true(event_list_load(fixture->engine, path, &fixture->task, &list));
    fixture->options.event_list = list;
    const Table *runs = load_counts(fixture, "5,,inst_retired.any:u,10,100.00,,\n6,,cpu/b/u,10,100.00,,\n"
                                             "7,,cpu/b,cmask=1/u,10,100.00,,\n");
    assert_string_equal(cell_text(fixture, runs, "INST_RETIRED.ANY", 0), "5");
    assert_string_equal(cell_text(fixture, runs, "B", 0), "6");
    assert_string_equal(cell_text(fixture, runs, "cpu/B,cmask=1/", 0), "7");
    runs = load_counts(fixture, "5,,inst_retired.any:u,10,100.00,,\n6,,cpu/b/,10,100.00,,\n");
    assert_string_equal(cell_text(fixture, runs, "B", 0), "6");
    assert_null(table_find(runs, "INST_RETIRED.ANY"));
    profile_release(list);
}

static void linuxs_lists_open_whole(void **state)
{
    Fixture *fixture = *state;
    static const char *const lists[][2] = {{"pmu/powerpc/power8", "960 events · 385 metrics"},
                                           {"pmu/powerpc/power9", "889 events · 328 metrics"},
                                           {"pmu/powerpc/power10", "248 events · 177 metrics"},
                                           {"pmu/x86/amdzen3", "243 events · 13 metrics"},
                                           {"pmu/x86/sapphirerapids", "883 events · 236 metrics"},
                                           {"pmu/arm64/arm/neoverse-n2", "154 events · 0 metrics"}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const Profile *list = load(fixture, shared_data(fixture, lists[i][0]));
        assert_int_equal(fixture->profiles.count, 1);
        assert_string_equal(list->description, lists[i][1]);
        assert_string_equal(notices_text(fixture, list), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(counters_come_from_codes_and_fields),
        FIXTURE_TEST(perf_list_repeats_metrics_and_has_patterns),
        FIXTURE_TEST(a_folder_is_one_list_with_the_common_files_above),
        FIXTURE_TEST(other_json_is_no_list),
        FIXTURE_TEST(expressions_become_formulas_or_reasons),
        FIXTURE_TEST(counts_get_the_lists_names_at_one_level),
        FIXTURE_TEST(linuxs_lists_open_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    return 0;
}

#endif
