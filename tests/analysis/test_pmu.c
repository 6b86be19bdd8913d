/* Plans for POWER groups, and one group in detail. */
#include "view/answers.h"

#include <countertop/analysis/pmu/group_detail.h>
#include <countertop/analysis/pmu/planner.h>

#define POWER5 SAMPLE("power5-groups.txt")
#define assert_plan(fixture, expected, wanted, ...) \
    assert_answer(fixture, expected, "plan", .plan = wanted, __VA_ARGS__)

/* The number of groups, and then the remark if there is one. */
static const char *outline(Fixture *fixture, Query query)
{
    query.view = "plan";
    Result *result = run_query(fixture, query, SHAPE_ROWS);
    const char *text = strings_printf(fixture->engine->strings, "%zu%s%s", result->sheet.row_count,
                                      result->remark ? ": " : "", result->remark ? result->remark : "");
    result_release(result);
    return text;
}

#define assert_outline(fixture, expected, ...) \
    assert_string_equal(outline(fixture, (Query){__VA_ARGS__}), expected)

static void eight_events_take_five_groups(void **state)
{
    static const char wanted[] = "PM_INST_FROM_L1,PM_ST_REF_L1,PM_ST_MISS_L1,PM_LD_MISS_L1,PM_IC_PREF_REQ,"
                                 "PM_0INST_FETCH,PM_FPU_FSQRT,PM_LSU_LDF";
    Fixture *fixture = *state;
    load(fixture, POWER5);
    assert_outline(fixture, "5", .plan = wanted);
    const char *listed = answer(fixture, (Query){"plan", .plan = wanted, .columns = "events"});
    Span rest = span_of(wanted);
    for (Span event; span_next_part(&rest, ',', &event);)
        assert_contains(listed, strings_intern(fixture->engine->strings, event));
}

static void the_events_of_a_preset_share_a_group(void **state)
{
    load(*state, POWER5);
    assert_plan(*state, "131 pm_Dmiss PM_LD_MISS_L1 PM_ST_MISS_L1 hpmcount -g 131 ./program",
                " papi_l1_dcm , Pm_Ld_Miss_L1", );
    /* Groups 43 and 44 count all four events, but the two misses in different runs. */
    assert_outline(*state, "2",
                   .plan = "PM_LD_MISS_L1,PM_ST_MISS_L1,PM_DATA_TABLEWALK_CYC,PM_LSU_DERAT_MISS");
    assert_plan(*state, "43; 44; 131", "PAPI_L1_DCM,PM_DATA_TABLEWALK_CYC,PM_LSU_DERAT_MISS",
                .columns = "group");
}

static void a_plan_uses_only_selected_groups(void **state)
{
    load(*state, POWER5);
    assert_plan(*state, "142", "PAPI_L1_DCM", .criteria = {.patterns = LIST("!^pm_Dmiss$")},
                .columns = "group");
    const Criteria early = {.conditions = LIST("group < 100")};
    assert_plan(*state, "43 PM_LD_MISS_L1; 44 PM_ST_MISS_L1", "PAPI_L1_DCM", .criteria = early,
                .columns = "group,events");
    assert_outline(*state, "2: it takes more than one run to count PAPI_L1_DCM", .criteria = early,
                   .plan = "PAPI_L1_DCM");
    assert_outline(*state,
                   "0: no group counts PM_WORK_HELD; no selected group counts PM_LD_MISS_L1, PM_ST_MISS_L1",
                   .criteria = {.conditions = LIST("group < 0")}, .plan = "PAPI_L1_DCM,PM_WORK_HELD");
}

static void a_metric_brings_those_under_it(void **state)
{
    load(*state, POWER5);
    assert_plan(*state, "1; 5; 28; 29; 30; 31", "cpi_breakdown", .columns = "group");
    assert_outline(*state, "6", .plan = "cpi_breakdown");
    assert_plan(*state,
                "31 pm_fpu_stall PM_RUN_CYC PM_INST_CMPL PM_CMPLU_STALL_FPU PM_CMPLU_STALL_FDIV hpmcount -g "
                "31 ./program",
                "cpi_stall_fpu", );
    assert_plan(*state, "pm_fpu_stall; pm_fxu_stall", "cpi_breakdown", .columns = "name", .sort = "-group",
                .limit = 2);
}

static void an_event_in_no_group_is_named(void **state)
{
    load(*state, POWER5);
    assert_outline(*state, "1: no group counts PM_WORK_HELD",
                   .plan = "pm_work_held,PM_GRP_CMPL,PM_WORK_HELD");
}

static void a_name_that_cannot_be_planned_is_refused(void **state)
{
    Fixture *fixture = *state;
    load(fixture, POWER5);
    assert_plan(fixture,
                "--plan: there is no event, preset or metric 'PM_WORK_HLD'; did you mean PM_WORK_HELD?",
                "PM_CYC,PM_WORK_HLD", );
    assert_int_equal(fixture->task.error.kind, ERROR_USAGE);
    assert_plan(fixture, "--plan: a name is empty", "PM_CYC,,PM_CYC", );
    assert_contains(answer(fixture, (Query){"plan", .plan = "l2_hit_rate"}),
                    "l2_hit_rate does not come from this file's events: it needs TCC_HIT");
}

static void everything_listed_can_be_planned(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    NameArray names = {0};
    assert_true(plan_list_names(&(QueryContext){fixture->engine, load(fixture, POWER5), &(Query){0}},
                                &fixture->task, &names));
    assert_true(names_have(&names, strings_intern_text(strings, "ipc")));
    assert_true(names_have(&names, strings_intern_text(strings, "cpi_breakdown")));
    assert_false(names_have(&names, strings_intern_text(strings, "l2_hit_rate")));
    Text events = {0};
    size_t presets = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *groups = outline(fixture, (Query){.plan = names.items[i]});
        if (i < 466) text_printf(&events, "%s%s", i > 0 ? "," : "", names.items[i]);
        if (!span_starts_with(span_of(names.items[i]), "PAPI_")) continue;
        assert_string_equal(groups, "1");
        presets++;
    }
    assert_int_equal(presets, 38);
    /* An integer program gives the same number. */
    assert_true(span_starts_with(span_of(outline(fixture, (Query){.plan = text_string(&events)})),
                                 "125: no group counts PM_LSU0_DERAT_MISS, "));
    text_done(&events);
    free(names.items);
}

static void a_search_that_stops_says_so(void **state)
{
    enum { GROUPS = 400, CODES = 60, COUNTERS = 8 };
    Text groups = {0};
    Text wanted = {0};
    uint64_t seed = 3;
    for (unsigned group = 0; group < GROUPS; group++) {
        text_printf(&groups, "#%u,0,0,0,0,0,0,0,0,g%u,Random\n##", group, group);
        for (unsigned counter = 1; counter <= COUNTERS; counter++) {
            const unsigned code = (unsigned)random_below(&seed, CODES);
            text_printf(&groups, "%02X%c", code, counter < COUNTERS ? ',' : '\n');
            if (group < CODES)
                text_printf(&wanted, "%spmc%u:%02X", wanted.length > 0 ? "," : "", counter, code);
        }
        text_add(&groups, "00000000,00000000,00000000,00000000\nRandom\n");
    }
    load_generated(*state, &groups);
    assert_contains(outline(*state, (Query){.plan = text_string(&wanted)}), "the plan may not be minimal");
    text_done(&wanted);
}

static void presets_on_another_processor_come_with_a_warning(void **state)
{
    load(*state, shared_data(*state, "power/power5+/groups"));
    assert_outline(*state, "1", .plan = "PM_LD_MISS_L1");
    assert_outline(*state, "1: presets and metrics are defined for POWER5, and may differ on this processor",
                   .plan = "PAPI_L1_LDM");
}

static const char *detail(Fixture *fixture, Integer group)
{
    Text lines = {0};
    const bool done = explain_group(fixture->profiles.items[0], group, &fixture->task, &lines);
    const char *text = strings_intern_text(fixture->engine->strings,
                                           done ? text_string(&lines) : fixture->task.error.message);
    text_done(&lines);
    return text;
}

static void mmcr1_is_decoded_field_by_field(void **state)
{
    load(*state, POWER5);
    /* 0x015B0001 80848C4C is 00 00 00 01, 01 01 10 11, fifteen zeros and a one, and then 40, 42, 46 and 26,
     * each above a spare bit. */
    assert_string_equal(detail(*state, 3),
                        "group\t3\nname\tpm_clb1\ndescription\tCLB fullness\n"
                        "\nEvents\n"
                        "pmc1\tPM_0INST_CLB_CYC  (code 400C0, IDU, bus byte 0)\n"
                        "pmc2\tPM_2INST_CLB_CYC  (code 400C2, IDU, bus byte 0)\n"
                        "pmc3\tPM_CLB_EMPTY_CYC  (code 410C6, IDU, bus byte 1)\n"
                        "pmc4\tPM_MRK_DATA_FROM_L35_MOD_CYC  (code C70A6, LSU1, bus byte 7)\n"
                        "pmc5\tPM_INST_CMPL  (code 00009, fixed)\n"
                        "pmc6\tPM_RUN_CYC  (code 00005, fixed)\n"
                        "\nRegisters\nMMCR0\t0x00000000\nMMCR1\t0x015B000180848C4C\nMMCRA\t0x00000001\n"
                        "\nMMCR1 by field (bit 0 is the lowest)\n"
                        "TTM0SEL\t0  (bits 63-62: TTM0 passes FPU)\n"
                        "TTM1SEL\t0  (bits 61-60: TTM1 passes IDU)\n"
                        "TTM2SEL\t0  (bits 59-58: LSU1 offers bytes 0 and 1 to lanes 0 and 1)\n"
                        "TTM3SEL\t1  (bits 57-56: LSU1 offers bytes 2 and 7 to lanes 2 and 3)\n"
                        "TD_CP_DBG0SEL\t1  (bits 55-54: lane 0 carries byte 0 of IDU, through TTM1)\n"
                        "TD_CP_DBG1SEL\t1  (bits 53-52: lane 1 carries byte 1 of IDU, through TTM1)\n"
                        "TD_CP_DBG2SEL\t2  (bits 51-50: lane 2 carries byte 2 of LSU0)\n"
                        "TD_CP_DBG3SEL\t3  (bits 49-48: lane 3 carries byte 7 of LSU1)\n"
                        "GRS_L2SEL\t0  (bits 47-46: storage select for L2 events)\n"
                        "GRS_L3SEL\t0  (bits 45-44: storage select for L3 events)\n"
                        "GRS_MCSEL\t0  (bits 43-41: storage select for memory controller events)\n"
                        "GRS_FABSEL\t0  (bits 40-39: storage select for fabric events)\n"
                        "PMC1_ADDER_SEL\t0  (bit 35: pmc1's adder reads lane 0 or 1)\n"
                        "PMC2_ADDER_SEL\t0  (bit 34: pmc2's adder reads lane 0 or 1)\n"
                        "PMC3_ADDER_SEL\t0  (bit 33: pmc3's adder reads lane 0 or 1)\n"
                        "PMC4_ADDER_SEL\t1  (bit 32: pmc4's adder reads lane 2 or 3)\n"
                        "PMC1SEL\t0x40  (bits 31-25: what pmc1 counts)\n"
                        "PMC2SEL\t0x42  (bits 23-17: what pmc2 counts)\n"
                        "PMC3SEL\t0x46  (bits 15-9: what pmc3 counts)\n"
                        "PMC4SEL\t0x26  (bits 7-1: what pmc4 counts)\n");
    assert_contains(detail(*state, 0), "pmc4\tPM_CYC  (code 0000F, direct)\n");
    assert_string_equal(detail(*state, 145), "there is no group 145");
}

/* The codes and the register are decoded separately, and must tell one story. */
static void every_bus_event_is_on_a_lane(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    load(fixture, POWER5);
    size_t routes = 0;
    for (Integer group = 0; group < 145; group++) {
        const char *lines = detail(fixture, group);
        assert_lacks(lines, "other bits");
        for (const char *at = lines; (at = strstr(at + 1, ", bus byte ")); routes++) {
            const char *unit = at;
            while (unit[-1] != ' ') unit--;
            const char *byte = at + strlen(", bus byte ");
            assert_contains(
                lines, strings_printf(strings, "carries byte %c of %.*s", *byte, (int)(at - unit), unit));
            if (byte[1] != ',') continue;
            const char select = byte[strlen("0, storage select ")];
            assert_contains(strstr(lines, "GRS_L2SEL"), strings_printf(strings, "SEL\t%c  (bits 4", select));
        }
    }
    assert_int_equal(routes, 485);
}

static void another_processor_is_not_decoded(void **state)
{
    scratch_write(*state, "events", "#0,v,g,n,n,PM_APPLE,Apples\n##C1088\n");
    load_csv(*state, "#7,0,first,Fruit\n##C1088\n0000000a,12345678,9ABCDEF0,00000001\nFruit\n");
    assert_string_equal(
        detail(*state, 7),
        "group\t7\nname\tfirst\ndescription\tFruit\n\nEvents\npmc1\tPM_APPLE  (code C1088)\n\tApples\n"
        "\nRegisters\nMMCR0\t0x0000000A\nMMCR1\t0x123456789ABCDEF0\nMMCRA\t0x00000001\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(eight_events_take_five_groups),
        FIXTURE_TEST(the_events_of_a_preset_share_a_group),
        FIXTURE_TEST(a_plan_uses_only_selected_groups),
        FIXTURE_TEST(a_metric_brings_those_under_it),
        FIXTURE_TEST(an_event_in_no_group_is_named),
        FIXTURE_TEST(a_name_that_cannot_be_planned_is_refused),
        FIXTURE_TEST(everything_listed_can_be_planned),
        FIXTURE_TEST(a_search_that_stops_says_so),
        FIXTURE_TEST(presets_on_another_processor_come_with_a_warning),
        FIXTURE_TEST(mmcr1_is_decoded_field_by_field),
        FIXTURE_TEST(every_bus_event_is_on_a_lane),
        FIXTURE_TEST(another_processor_is_not_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
