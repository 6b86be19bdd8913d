#include "support/table_text.h"

static void regions_know_their_rank_depth_and_parent(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    const Table *runs =
        load(*state, scratch_write(*state, "rank_000007.json",
                                   "{\"papi_version\":\"7.1.0.0\",\"cpu_info\":\"Some CPU\",\n"
                                   "\"event_definitions\":{\"PAPI_TOT_INS\":{\"type\":\"delta\"},\"watts\":{"
                                   "\"type\":\"instant\"}},\n"
                                   "\"threads\":{\"0\":{\"regions\":{\n"
                                   "\"0\":{\"name\":\"all\",\"parent_region_id\":\"-1\",\"real_time_nsec\":"
                                   "\"2000000000\",\"PAPI_TOT_INS\":\"900\"},\n"
                                   "\"2\":{\"name\":\"step\",\"parent_region_id\":\"1\",\"PAPI_TOT_INS\":\"-"
                                   "3\",\"watts\":\"40\"},\n"
                                   "\"1\":{\"name\":\"step\",\"parent_region_id\":\"0\",\"PAPI_TOT_INS\":{"
                                   "\"region_value\":\"500\",\"read_1\":\"20\"}}}},\n"
                                   "\"1\":{\"regions\":{\"1\":{\"name\":\"lone\",\"parent_region_id\":\"0\","
                                   "\"PAPI_TOT_INS\":\"9007199254740993\"}}}}}\n"))
            ->tables[SUBJECT_RUNS];
    assert_string_equal(table_text(*state, runs),
                        "run|rank|thread|region|depth|runtime_s|real_time_nsec|PAPI_TOT_INS|watts\n"
                        "all #0 r7 t0|7|0|all|0|2|2000000000|900|\n"
                        "step #2 r7 t0|7|0|step|2|||-3|40\n"
                        "step #1 r7 t0|7|0|step|1|||500|\n"
                        "lone #1 r7 t1|7|1|lone|0|||9007199254740993|\n");
    assert_string_equal(cell_text(*state, runs, "parent_run", 0), "");
    assert_string_equal(cell_text(*state, runs, "parent_run", 1), "step #1 r7 t0");
    assert_string_equal(cell_text(*state, runs, "parent_run", 2), "all #0 r7 t0");
    assert_contains(runs_notices(*state), "rank_000007.json:5: PAPI_TOT_INS is negative");
    assert_contains(runs_notices(*state), "the parent of lone #1 r7 t1 is not an earlier region");
    assert_int_equal(runs_column(*state, "watts")->kind, KIND_LEVEL);
    assert_int_equal(runs_column(*state, "PAPI_TOT_INS")->kind, KIND_COUNT);
    assert_string_equal(runs_column(*state, "PAPI_TOT_INS")->meaning, "Instructions that ran to completion.");
}

static void a_file_of_another_name_has_no_rank(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    assert_string_equal(
        runs_of(*state, "{\"papi_version\":\"7\",\n"
                        "\"threads\":{\"0\":{\"regions\":{\"0\":{\"name\":\"a\",\"PAPI_BR_CN\":\"1\"}}}}}"),
        "run|thread|region|depth|PAPI_BR_CN\n"
        "a #0 t0|0|a|0|1\n");
}

static void papi_6_has_a_row_for_all_calls_of_a_region(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    assert_string_equal(
        table_text(*state, load(*state, CASE("opening/papi6.json"))->tables[SUBJECT_RUNS]),
        "run|thread|region|region_count|cycles|PAPI_L1_TCM\nloop #0 t0|0|loop|1|2000000|5000\n");
    assert_string_equal(runs_notices(*state), "");
    static const char content[] =
        "{\"cpu in mhz\":\"2000\",\"event_definitions\":{\"A\":\"delta\",\"W\":\"instant\"},\"threads\":[\n"
        "{\"id\":\"139872\",\"regions\":[\n"
        "{\"a\":{\"region_count\":\"3\",\"cycles\":\"10\",\"A\":{\"total\":\"7\",\"read_1\":\"2\"}}},\n"
        "{\"id\":{\"region_count\":\"1\",\"cycles\":\"20\",\"W\":{\"min\":\"1\",\"avg\":\"4\",\"max\":\"9\"}}"
        "}]},\n"
        "{\"id\":\"139873\",\"regions\":[{\"id\":{\"region_count\":\"2\",\"cycles\":\"30\",\"A\":\"5\"}}]}]}"
        "\n";
    const Table *runs = load(*state, scratch_write(*state, "rank_0002", content))->tables[SUBJECT_RUNS];
    assert_string_equal(table_text(*state, runs), "run|rank|thread|region|region_count|cycles|A|W\n"
                                                  "a #0 r2 t0|2|0|a|3|10|7|\n"
                                                  "id #1 r2 t0|2|0|id|1|20||4\n"
                                                  "id #0 r2 t1|2|1|id|2|30|5|\n");
    assert_string_equal(cell_text(*state, runs, "thread_id", 2), "139873");
    assert_int_equal(runs_column(*state, "W")->kind, KIND_LEVEL);
    assert_int_equal(runs_column(*state, "A")->kind, KIND_COUNT);
    assert_null(table_find(load(*state, scratch_write(*state, "rank_7aQz3x", content))->tables[SUBJECT_RUNS],
                           "rank"));
}

static void other_json_with_threads_is_not_papis(void **state)
{
    assert_lacks(
        load_error(*state, scratch_write(
                               *state, "forum.json",
                               "{\"threads\":[{\"id\":\"1\",\"regions\":[{\"eu\":{\"posts\":\"4\"}}]}]}\n")),
        "PAPI recorded");
}

static void damage_is_refused(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    assert_contains(load_error(*state, scratch_write(*state, "runs.txt",
                                                     "{\"papi_version\":\"7\",\n"
                                                     "\"threads\":{\"0\":{\"regions\":{\"0\":{\n"
                                                     "\"cycles\":\"many\"}}}}}")),
                    "runs.txt:3: the value is not a number");
    assert_contains(
        load_error(*state, scratch_write(*state, "runs.txt",
                                         "{\"papi_version\":\"7\",\n"
                                         "\"threads\":{\"0\":{\"regions\":{\"0\":{\"cycles\":\"1\"")),
        "is cut short");
    assert_contains(load_error(*state, scratch_write(*state, "runs.txt",
                                                     "{\"papi_version\":\"7\",\n"
                                                     "\"threads\":{\"0\":{\"regions\":{}}}}")),
                    "PAPI recorded no regions");
}

static void presets_are_explained_in_any_case(void **state)
{
    assert_string_equal(preset_meaning(((Fixture *)*state)->engine->schema, "papi_l2_dcm"),
                        "Data accesses that did not find their line in the level 2 cache.");
    assert_null(preset_meaning(((Fixture *)*state)->engine->schema, "PAPI_L4_DCM"));
    assert_null(preset_meaning(((Fixture *)*state)->engine->schema, "L2_DCM"));
    load(*state, SAMPLE("mummi-spmz-systemg.txt"));
    assert_contains(runs_column(*state, "papi_tot_cyc")->meaning, "Cycles that the core ran");
}

static void a_real_rank_has_its_totals(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    const Table *runs =
        load(*state, shared_data(*state, "cpu/papi-4-ranks/rank_000001.json"))->tables[SUBJECT_RUNS];
    assert_int_equal(runs->row_count, 10);
    assert_int_equal(integer_total(*state, runs, "PAPI_TOT_INS"), 104383);
}

#define REPORT(count)                                                                            \
    "PAPI-HL Output:\n{\n \"cpu in mhz\":\"2000\",\n \"threads\":[{\"id\":\"9\",\"regions\":[\n" \
    " {\"a\":{\"region_count\":\"1\",\"cycles\":\"" count "\"}}]}]\n"

static void a_log_may_hold_several_reports(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    assert_string_equal(
        runs_of(*state, "step 1\n" REPORT("5") "}\n{\n \"summary\": 1\n}\n" REPORT("7") "}\ndone\n"),
        "run|measurement|thread|region|region_count|cycles\n#1 a #0 t0|1|0|a|1|5\n#2 a #0 t0|2|0|a|1|7\n");
    assert_string_equal(runs_notices(*state), "");
    assert_string_equal(runs_of(*state, REPORT("5") "}\n" REPORT("7")),
                        "run|thread|region|region_count|cycles\na #0 t0|0|a|1|5\n");
    assert_contains(runs_notices(*state), "runs.txt:8: this report is cut short");
    assert_contains(load_error(*state, scratch_write(*state, "runs.txt", "step 1\n" REPORT("x") "}\n")),
                    "runs.txt:6: the value is not a number");
}

static void another_tools_output_after_a_whole_report_is_found(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    Fixture *fixture = *state;
    static const char report[] =
        "{\n  \"papi_version\":\"7.1.0.0\",\n  \"threads\":{\n    \"0\":{\n      \"regions\":{\n"
        "        \"0\":{\n          \"name\":\"a\",\n          \"cycles\":\"5\"\n"
        "        }\n      }\n    }\n  }\n}\n";
    load(fixture, scratch_write(fixture, "alone.json", report));
    assert_int_equal(fixture->profiles.count, 1);
    load(fixture,
         scratch_write(fixture, "log.txt",
                       strings_printf(fixture->engine->strings,
                                      "%s\n Performance counter stats for './a':\n\n  900  instructions\n",
                                      report)));
    assert_int_equal(fixture->profiles.count, 2);
    assert_int_equal(
        cell(fixture, fixture->profiles.items[0]->tables[SUBJECT_RUNS], "instructions", 0).integer, 900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(regions_know_their_rank_depth_and_parent),
        FIXTURE_TEST(a_file_of_another_name_has_no_rank),
        FIXTURE_TEST(papi_6_has_a_row_for_all_calls_of_a_region),
        FIXTURE_TEST(other_json_with_threads_is_not_papis),
        FIXTURE_TEST(damage_is_refused),
        FIXTURE_TEST(presets_are_explained_in_any_case),
        FIXTURE_TEST(a_real_rank_has_its_totals),
        FIXTURE_TEST(a_log_may_hold_several_reports),
        FIXTURE_TEST(another_tools_output_after_a_whole_report_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
