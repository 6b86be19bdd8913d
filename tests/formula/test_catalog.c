/* The catalog's form, and what a metric compiles to on a file and a machine. */
#include "support/own_catalog.h"
#include "support/support.h"

#include <countertop/formula/compile.h>
#include <countertop/model/reading.h>

static const char metrics[] = "version 1\n"
                              "section Test  # a comment\n"
                              "part seconds\n formula duration_ns / 1e9\n"
                              "part line\n formula for gfx908 gfx90a: 64\n formula for gfx94x: 128\n"
                              "metric bytes\n unit bytes\n about Bytes read.\n summary\n per dispatch\n"
                              " formula line * \\\n SQ_READS\n formula SQ_WAVES\n peak 2 * $cu_count\n"
                              "metric rate\n formula SQ_READS / seconds\n"
                              "metric share\n formula SQ_READS / $cu_count\n formula 1\n"
                              "metric fallback\n formula SQ_ABSENT\n formula SQ_WAVES\n"
                              "metric lacking\n formula SQ_ABSENT\n formula sum(TCC_GONE[*])\n"
                              "metric old\n for gfx908\n formula SQ_WAVES\n"
                              "metric of_old\n formula old + 1\n"
                              "metric broken\n formula 1 + \"text\"\n";

static const char *read_error(Fixture *fixture, const char *text)
{
    Catalog catalog = {0};
    const char *fault = read_own_catalog(fixture, &catalog, text);
    catalog_done(&catalog);
    return fault;
}

static void errors_give_the_file_and_line(void **state)
{
    static const char *const examples[][2] = {
        {"version 2\n", "own.txt:1: this program reads metrics of version 1"},
        {"\n# note\nunit ns\n", "own.txt:3: expected 'section NAME'"},
        {"metric a\n formula 1 + \\\n 2\n colour red\n", "own.txt:4: expected"},
        {"metric a\n formula\n", "own.txt:2: expected"},
        {"metric a\n formula 1\n per wave\n", "own.txt:3: expected"},
        {"metric a\n formula 1\nsection S\n unit ns\n", "own.txt:4: expected"},
        {"\nmetric a\n unit ns\nmetric b\n formula 1\n", "own.txt:2: a has no formula"},
        {"metric a\n formula 1\npart b", "own.txt:3: b has no formula"},
        {"metric a\n formula 1\npart A\n", "own.txt:3: there is a metric A already"},
        {"metric 2a\n", "own.txt:1: a name has letters"},
        {"metric a\n formula 1 +\n", "own.txt:1: in '1 +'"},
        {"metric a-b\n", "own.txt:1: a name has letters"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_contains(read_error(*state, examples[i][0]), examples[i][1]);
}

static void an_entry_keeps_its_properties(void **state)
{
    const Fixture *fixture = *state;
    Catalog catalog = {0};
    assert_string_equal(read_own_catalog(fixture, &catalog, metrics), "");
    const Metric *metric = catalog_find(&catalog, "BYTES");
    assert_string_equal(metric->section, "Test");
    assert_string_equal(metric->about, "Bytes read.");
    assert_string_equal(metric->formulas.items[0].formula, "line * SQ_READS");
    assert_true(metric->unit == UNIT_BYTES && metric->in_summary && metric->per_dispatch && !metric->is_part);
    assert_true(metric->formulas.count == 2 && metric->peaks.count == 1);
    assert_string_equal(catalog_find(&catalog, "line")->formulas.items[0].architectures, "gfx908 gfx90a");
    assert_null(catalog_find(&catalog, "byte"));
    catalog_done(&catalog);
}

static void an_x_in_an_architecture_is_any_one_character(void **state)
{
    assert_true(architectures_include("gfx908 gfx94x", "gfx942"));
    assert_true(architectures_include("gfx90a", "GFX90A"));
    assert_false(architectures_include("gfx908 gfx94x", "gfx950"));
    assert_false(architectures_include("gfx94x", "gfx94"));
    assert_false(architectures_include("gfx10x", "gfx1030"));
}

/* The formula's value on the one dispatch of a file, or else the error. `derived` may be NULL. */
static const char *outcome(Fixture *fixture, const Machine *machine, const char *derived, const char *formula)
{
    StringPool *strings = fixture->engine->strings;
    const Profile *profile = load(
        fixture,
        scratch_write(
            fixture, "run.csv",
            "Kernel_Name,Start_Timestamp,End_Timestamp,SQ_READS,SQ_WAVES,seconds\nk,1,2000000001,6,5,99\n"));
    Catalog catalog = {0};
    Definition definition;
    Error error = {0};
    assert_string_equal(read_own_catalog(fixture, &catalog, metrics), "");
    assert_true(!derived || definition_parse(strings, derived, &definition, &error));
    const Scope scope = {&definition, derived != NULL, NULL,           profile->tables[SUBJECT_DISPATCHES],
                         &catalog,    machine,         fixture->engine};
    Compiler *compiler = compiler_new(strings, &scope);
    Compiled compiled;
    const char *text = NULL;
    if (compile_formula(compiler, formula, &compiled, &error)) {
        Table *table = table_new(1);
        Column column = program_column(compiler_program(compiler), compiled.nodes[0]);
        column.name = "result";
        table_add(table, column);
        text = cell_text(fixture, table, "result", 0);
        table_release(table);
    }
    compiler_delete(compiler);
    catalog_done(&catalog);
    return text ? text : strings_intern_text(strings, error.message);
}

static Machine known(const Fixture *fixture, const char *name)
{
    Machine machine = {0};
    assert_true(machine_apply_known(&machine, fixture->engine, name, &(Error){0}));
    return machine;
}

static void the_architecture_chooses_the_formula(void **state)
{
    const Machine mi100 = known(*state, "MI100");
    const Machine mi300 = known(*state, "MI300X");
    const Machine mi355 = known(*state, "MI355X");
    assert_string_equal(outcome(*state, &mi100, NULL, "bytes"), "384");
    assert_string_equal(outcome(*state, &mi300, NULL, "bytes"), "768");
    assert_string_equal(outcome(*state, &mi355, NULL, "bytes"), "5");
    assert_string_equal(outcome(*state, &mi100, NULL, "of_old"), "6");
    assert_contains(outcome(*state, &mi300, NULL, "of_old"), "of_old does not hold for this architecture");
}

static void a_missing_counter_moves_on_to_the_next_formula(void **state)
{
    assert_string_equal(outcome(*state, NULL, NULL, "fallback"), "5");
    assert_contains(outcome(*state, NULL, NULL, "lacking"), "this file lacks: SQ_ABSENT");
    assert_contains(outcome(*state, NULL, NULL, "broken"), "broken: ");
}

static void a_missing_or_doubtful_constant_withholds_the_metric(void **state)
{
    Machine machine = known(*state, "MI100");
    assert_contains(outcome(*state, NULL, NULL, "bytes"), "bytes needs $arch, from a machine description");
    assert_contains(outcome(*state, NULL, NULL, "old"), "old needs $arch");
    assert_contains(outcome(*state, NULL, NULL, "share"), "share needs $cu_count");
    assert_string_equal(outcome(*state, &machine, NULL, "share"), "0.05");
    machine.constants[machine_find(&machine, "cu_count")->definition->index].doubtful = true;
    assert_contains(outcome(*state, &machine, NULL, "share"), "needs $cu_count, which is in doubt");
    assert_true(machine_set(&machine, ((Fixture *)*state)->engine, "cu_count=3", &(Error){0}));
    assert_string_equal(outcome(*state, &machine, NULL, "share"), "2");
}

static void any_formula_may_name_a_constant(void **state)
{
    const Machine machine = known(*state, "MI300X");
    assert_string_equal(outcome(*state, &machine, NULL, "$CU_count / $xcd_count"), "38");
    assert_string_equal(outcome(*state, &machine, NULL, "$arch == 'gfx942'"), "1");
    assert_contains(outcome(*state, &machine, NULL, "$cu_cuont"), "cu_count?");
    assert_contains(outcome(*state, &machine, NULL, "$measured_hbm"), "from roofline.csv or --set");
}

static void no_column_changes_what_a_metric_means(void **state)
{
    const Machine machine = known(*state, "MI100");
    assert_string_equal(outcome(*state, NULL, NULL, "seconds"), "99");
    assert_string_equal(outcome(*state, NULL, NULL, "rate"), "3");
    assert_string_equal(outcome(*state, &machine, "line=1", "bytes + line"), "385");
    assert_string_equal(outcome(*state, NULL, "sq_absent=1", "fallback"), "5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(errors_give_the_file_and_line),
        FIXTURE_TEST(an_entry_keeps_its_properties),
        FIXTURE_TEST(an_x_in_an_architecture_is_any_one_character),
        FIXTURE_TEST(the_architecture_chooses_the_formula),
        FIXTURE_TEST(a_missing_counter_moves_on_to_the_next_formula),
        FIXTURE_TEST(a_missing_or_doubtful_constant_withholds_the_metric),
        FIXTURE_TEST(any_formula_may_name_a_constant),
        FIXTURE_TEST(no_column_changes_what_a_metric_means),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
