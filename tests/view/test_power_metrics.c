/* PAPI's presets and the CPI breakdown from measured POWER5 events, and apart(), on which the breakdown
 * rests. */
#include "answers.h"
#include "support/own_catalog.h"

#include <countertop/model/sources.h>

typedef struct Count {
    const char *event;
    int64_t value;
} Count;

typedef struct Run {
    unsigned group;
    Count counts[6];
} Run;

#define RUN(group, cycles, ...)                                         \
    {                                                                   \
        group,                                                          \
        {                                                               \
            {"PM_RUN_CYC", cycles}, {"PM_INST_CMPL", 1000}, __VA_ARGS__ \
        }                                                               \
    }

/* 12,000 cycles for 6,000 instructions, so a part is twice its share of its own run's cycles. */
static const Run runs[] = {
    RUN(1, 1000, {"PM_GRP_CMPL", 300}, {"PM_1PLUS_PPC_CMPL", 250}),
    RUN(5, 2000, {"PM_GCT_NOSLOT_CYC", 200}, {"PM_GCT_NOSLOT_IC_MISS", 80}, {"PM_GCT_NOSLOT_BR_MPRED", 60},
        {"PM_GCT_NOSLOT_SRQ_FULL", 10}),
    RUN(28, 4000, {"PM_CMPLU_STALL_LSU", 1400}, {"PM_CMPLU_STALL_REJECT", 400}),
    RUN(29, 500, {"PM_CMPLU_STALL_DCACHE_MISS", 90}, {"PM_CMPLU_STALL_ERAT_MISS", 10}),
    RUN(30, 1500, {"PM_CMPLU_STALL_FXU", 180}, {"PM_CMPLU_STALL_DIV", 15}),
    RUN(31, 3000, {"PM_CMPLU_STALL_FPU", 270}, {"PM_CMPLU_STALL_FDIV", 195}),
};

/* In the catalog's order. */
static const struct {
    const char *name;
    unsigned depth;
    double value;
} tree[] = {
    {"cpi_breakdown", 0, 2},
    {"cpi_completion", 1, 0.6},
    {"cpi_completion_base", 2, 0.5},
    {"cpi_completion_overhead", 2, 0.1},
    {"cpi_empty", 1, 0.2},
    {"cpi_empty_icache", 2, 0.08},
    {"cpi_empty_branch", 2, 0.06},
    {"cpi_empty_store_queue", 2, 0.01},
    {"cpi_empty_other", 2, 0.05},
    {"cpi_stall", 1, 1.2},
    {"cpi_stall_lsu", 2, 0.7},
    {"cpi_stall_lsu_reject", 3, 0.2},
    {"cpi_stall_lsu_reject_erat", 4, 0.04},
    {"cpi_stall_lsu_reject_other", 4, 0.16},
    {"cpi_stall_lsu_dcache", 3, 0.36},
    {"cpi_stall_lsu_other", 3, 0.14},
    {"cpi_stall_fxu", 2, 0.24},
    {"cpi_stall_fxu_divide", 3, 0.02},
    {"cpi_stall_fxu_other", 3, 0.22},
    {"cpi_stall_fpu", 2, 0.18},
    {"cpi_stall_fpu_divide", 3, 0.13},
    {"cpi_stall_fpu_other", 3, 0.05},
    {"cpi_stall_other", 2, 0.08},
};

/* Makes the fixture's profile from plain CSV whose first column is text, and whose others are counts. */
static void hold_runs(Fixture *fixture, const char *csv)
{
    StringPool *strings = fixture->engine->strings;
    ARRAY(Span) lines = {0};
    Span rest = span_of(csv);
    for (Span line; span_next_line(&rest, &line);) ARRAY_PUSH(&lines, line);
    Table *table = table_new(lines.count - 1);
    for (Span name; lines.count > 0 && span_next_part(&lines.items[0], ',', &name);) {
        const bool is_text = table->columns.count == 0;
        Block *block = block_new(table->row_count);
        for (size_t row = 0; row < table->row_count; row++) {
            Span field;
            assert_true(span_next_part(&lines.items[row + 1], ',', &field));
            if (is_text)
                block_set(block, row, value_text(strings_intern(strings, field)));
            else if (field.length > 0)
                block_set_integer(block, row, strtol(field.bytes, NULL, 10));
        }
        table_add_block(table,
                        (Column){strings_intern(strings, name), .type = is_text ? COLUMN_TEXT : COLUMN_NUMBER,
                                 .kind = is_text ? KIND_ATTRIBUTE : KIND_COUNT},
                        block);
    }
    free(lines.items);
    Profile *profile = profile_new("runs", "runs.csv", fixture->skipped);
    profile->tables[SUBJECT_RUNS] = table;
    ARRAY_PUSH(&fixture->profiles, profile);
}

/* A row for each run, with the events of the others left empty. */
static void load_rows(Fixture *fixture)
{
    Text text = {0};
    text_add(&text, "job,group,PM_RUN_CYC,PM_INST_CMPL");
    for (size_t line = 0; line <= COUNT_OF(runs); line++) {
        const Run *own = line > 0 ? &runs[line - 1] : NULL;
        if (own)
            text_printf(&text, "\napp,%u,%ld,%ld", own->group, own->counts[0].value, own->counts[1].value);
        for (const Run *run = runs; run < runs + COUNT_OF(runs); run++) {
            for (size_t i = 2; i < COUNT_OF(run->counts) && run->counts[i].event; i++) {
                text_printf(&text, ",%s", own ? "" : run->counts[i].event);
                if (run == own) text_printf(&text, "%ld", run->counts[i].value);
            }
        }
    }
    text_add_char(&text, '\n');
    hold_runs(fixture, text_string(&text));
    text_done(&text);
}

static void load_wide_row(Fixture *fixture)
{
    Text header = {0};
    Text row = {0};
    text_add(&header, "job");
    for (const Run *run = runs; run < runs + COUNT_OF(runs); run++) {
        for (size_t i = 0; i < COUNT_OF(run->counts) && run->counts[i].event; i++) {
            text_printf(&header, ",%s@%u", run->counts[i].event, run->group);
            text_printf(&row, ",%ld", run->counts[i].value);
        }
    }
    text_printf(&header, "\napp%s\n", text_string(&row));
    text_done(&row);
    hold_runs(fixture, text_string(&header));
    text_done(&header);
}

static void check_tree(Fixture *fixture, const char *by)
{
    for (size_t i = 0; i < COUNT_OF(tree); i++) {
        Result *result = run_query(fixture, (Query){"runs", .by = by, .columns = tree[i].name}, SHAPE_ROWS);
        assert_int_equal(result->sheet.row_count, 1);
        assert_near(value_to_real(cell(fixture, result->sheet.table, tree[i].name, 0)), tree[i].value, 1e-12);
        result_release(result);
    }
}

static void each_run_is_divided_by_its_own_cycles(void **state)
{
    load_rows(*state);
    check_tree(*state, "job");
    assert_answer(*state, "1 0.3 -; 2 - -", "runs", .columns = "cpi_breakdown,cpi_completion,cpi_stall",
                  .limit = 2);
    /* Without group 5, what rests on it is missing. The others have 10,000 cycles for 5,000 instructions. */
    assert_answer(*state, "2 0.6 - -", "runs", {.conditions = LIST("group != 5")}, .by = "job",
                  .columns = "cpi_breakdown,cpi_completion,cpi_empty,cpi_stall");
}

static void one_wide_row_gives_the_same(void **state)
{
    load_wide_row(*state);
    check_tree(*state, NULL);
    check_tree(*state, "job");
}

static void the_catalog_lists_the_tree_in_order(void **state)
{
    Fixture *fixture = *state;
    const Catalog *catalog = engine_catalog(fixture->engine);
    const Metric *root = catalog_find(catalog, tree[0].name);
    for (size_t i = 0; i < COUNT_OF(tree); i++) {
        assert_string_equal(root[i].name, tree[i].name);
        unsigned depth = 0;
        for (const Metric *metric = &root[i]; metric->parent; metric = catalog_find(catalog, metric->parent))
            depth++;
        assert_int_equal(depth, tree[i].depth);
    }
}

static void a_metric_must_follow_its_parent(void **state)
{
    static const char *const cases[][2] = {
        {"metric a\nunder a\n", "own.txt:2: a must follow a, or a metric that is under it"},
        {"metric a\nformula 1\nmetric b\nformula 1\nmetric c\nunder a\n",
         "own.txt:6: c must follow a, or a metric that is under it"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Catalog catalog = {0};
        assert_string_equal(read_own_catalog(fixture, &catalog, cases[i][0]), cases[i][1]);
        catalog_done(&catalog);
    }
}

static void check_formula(Fixture *fixture, const char *formula, const char *expected)
{
    const char *definition = strings_printf(fixture->engine->strings, "x=%s", formula);
    assert_answer(fixture, expected, "runs", {.derived = LIST(definition)}, .by = "job", .columns = "x");
}

static void apart_folds_over_its_own_rows(void **state)
{
    hold_runs(*state, "job,PM_A,PM_B,PM_CYC\napp,10,,100\napp,,30,40\napp,40,,100\n");
    check_formula(*state, "PM_A / PM_CYC + PM_B / PM_CYC", "-");
    check_formula(*state, "apart(PM_A / PM_CYC) + apart(PM_B / PM_CYC)", "1");
    check_formula(*state, "apart(PM_A) + apart(PM_B)", "80");
    check_formula(*state, "PM_A / apart(PM_CYC)", "0.20833333333333334");
    check_formula(*state, "apart(apart(PM_A) * PM_B) + apart(2)", "1502");
}

static void apart_sums_the_runs_that_have_all_its_names(void **state)
{
    hold_runs(*state, "job,PM_A@1,PM_CYC@1,PM_B@two,PM_CYC@two,pm_a@3,PM_CYC@3\napp,10,100,30,40,40,100\n");
    check_formula(*state, "apart(PM_A / PM_CYC)", "0.25");
    check_formula(*state, "apart(PM_B / PM_CYC)", "0.75");
    check_formula(*state, "apart(PM_CYC)", "240");
    check_formula(*state, "apart(PM_A@1 / PM_CYC@two)", "0.25");
    assert_contains(answer(*state, (Query){"runs", {.derived = LIST("x=apart(PM_A / PM_B)")}}),
                    "there is no column 'PM_A'");
}

static void presets_come_from_events_of_one_run(void **state)
{
    hold_runs(*state, "job,PM_RUN_CYC,PM_INST_CMPL,PM_LD_MISS_L1,PM_ST_MISS_L1,PM_FPU_1FLOP,PM_FPU_FMA\n"
                      "app,100,50,7,2,,\napp,300,50,,,5,20\napp,400,100,9,,,\n");
    assert_answer(*state, "9 16 45 800 0.25", "runs", .by = "job",
                  .columns = "PAPI_L1_DCM,papi_l1_ldm,PAPI_FP_OPS,PAPI_TOT_CYC,ipc");
}

static void a_preset_does_not_hide_the_files_column(void **state)
{
    hold_runs(*state, "job,papi_tot_cyc,papi_tot_ins,PM_RUN_CYC,PM_INST_CMPL\napp,100,50,7,7\n");
    assert_answer(*state, "100 0.5", "runs", .columns = "PAPI_TOT_CYC,ipc");
}

static void mummi_still_has_its_ipc(void **state)
{
    load(*state, SAMPLE("mummi-spmz-systemg.txt"));
    const Query query = {"runs", {.derived = LIST("all=1")}, .by = "all", .columns = "ipc"};
    assert_near(strtod(answer(*state, query), NULL), 1.291160, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_run_is_divided_by_its_own_cycles),
        FIXTURE_TEST(one_wide_row_gives_the_same),
        FIXTURE_TEST(the_catalog_lists_the_tree_in_order),
        FIXTURE_TEST(a_metric_must_follow_its_parent),
        FIXTURE_TEST(apart_folds_over_its_own_rows),
        FIXTURE_TEST(apart_sums_the_runs_that_have_all_its_names),
        FIXTURE_TEST(presets_come_from_events_of_one_run),
        FIXTURE_TEST(a_preset_does_not_hide_the_files_column),
        FIXTURE_TEST(mummi_still_has_its_ipc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
