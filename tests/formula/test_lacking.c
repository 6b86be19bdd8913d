/* What a metric says that it lacks is exactly what must be collected. */
#include "support/support.h"

#include <countertop/formula/compile.h>
#include <countertop/model/sources.h>

typedef struct Bench {
    StringPool *strings;
    const Catalog *catalog;
    const Engine *engine;
    Machine machine;
} Bench;

static Bench bench_for(const Fixture *fixture, const char *gpu)
{
    Error error = {0};
    Bench bench = {fixture->engine->strings, engine_catalog(fixture->engine), fixture->engine};
    assert_true(machine_apply_known(&bench.machine, bench.engine, gpu, &error));
    return bench;
}

/* What the metric lacks in a table of these counters; NULL if nothing. NAME[*] is given one channel. */
static const char *lacking(const Bench *bench, const Metric *metric, const NameArray *counters)
{
    Table *table = table_new(1);
    for (size_t i = 0; i < counters->count; i++) {
        const char *name = counters->items[i];
        const char *star = strstr(name, "[*]");
        if (star) name = strings_printf(bench->strings, "%.*s[0]", (int)(star - name), name);
        table_add_block(table, (Column){name, .kind = KIND_COUNT}, block_new(1));
    }
    Compiler *compiler = compiler_new(
        bench->strings, &(Scope){.table = table, .catalog = bench->catalog, &bench->machine, bench->engine});
    const Attempt attempt = *compile_metric(compiler, metric);
    compiler_delete(compiler);
    table_release(table);
    if (attempt.availability == METRIC_FAULTY) fail_msg("%s: %s", metric->name, attempt.reason);
    return attempt.availability == METRIC_LACKS_COUNTER ? attempt.lacking : NULL;
}

/* Collects one option of each need in "A, B and C (or D and E)": the one of that number, or else the first.
 * False if no need has so many. */
static bool collect(const Bench *bench, const char *message, size_t wanted, NameArray *counters)
{
    bool offered = false;
    NameArray named = {0};
    Span needs = span_of(message);
    for (Span need; span_next_part(&needs, ',', &need);) {
        const size_t start = counters->count;
        size_t option = 0;
        for (Span word; span_next_word(&need, &word);) {
            if (span_is(word, "(or") || span_is(word, "or")) {
                if (++option == wanted) counters->count = start;
                continue;
            }
            if (span_is(word, "and")) continue;
            word.length -= span_ends_with(word, ")");
            const char *name = strings_intern(bench->strings, word);
            if (names_have(&named, name)) fail_msg("%s is named twice in: %s", name, message);
            ARRAY_PUSH(&named, name);
            if (option == 0 || option == wanted) ARRAY_PUSH(counters, name);
            offered |= option == wanted;
        }
    }
    free(named.items);
    return offered;
}

/* Every option makes the metric computable, from a file that has `counters`, and those are left as given. */
static void check_options(const Bench *bench, const Metric *metric, NameArray *counters)
{
    const size_t given = counters->count;
    const char *message = lacking(bench, metric, counters);
    assert_true(!message || strlen(message) < ERROR_TEXT_SIZE - 100);
    for (size_t option = 0; message && collect(bench, message, option, counters); option++) {
        const char *still = lacking(bench, metric, counters);
        if (still)
            fail_msg("%s needs %s, and after option %zu still %s", metric->name, message, option, still);
        counters->count = given;
    }
    counters->count = given;
}

static void collecting_what_is_named_makes_every_metric_computable(void **state)
{
    static const char *const gpus[] = {"MI50", "MI100", "MI250X", "MI300X", "MI355X"};
    size_t checked = 0;
    for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) {
        const Bench bench = bench_for(*state, gpus[gpu]);
        for (size_t i = 0; i < bench.catalog->metrics.count; i++) {
            const Metric *metric = &bench.catalog->metrics.items[i];
            NameArray counters = {0};
            const char *message = lacking(&bench, metric, &counters);
            /* ncu's labels have spaces and brackets, so `collect` cannot take the message apart. */
            if (!message || span_starts_with(span_of(metric->name), "ncu_")) continue;
            check_options(&bench, metric, &counters);
            collect(&bench, message, 0, &counters);
            counters.count /= 2;
            check_options(&bench, metric, &counters);
            free(counters.items);
            checked++;
        }
    }
    assert_true(checked > 300 * COUNT_OF(gpus));
}

static const char *lacking_beside(Fixture *fixture, const char *metric, const char *present)
{
    const Bench bench = bench_for(fixture, "MI300X");
    return lacking(&bench, catalog_find(bench.catalog, metric), &(NameArray){&present, 1});
}

static void only_what_is_absent_is_named(void **state)
{
    assert_string_equal(lacking_beside(*state, "l2_hit_rate", "SQ_WAVES"), "TCC_HIT_sum, TCC_MISS_sum");
    assert_string_equal(lacking_beside(*state, "l2_hit_rate", "TCC_HIT_sum"), "TCC_MISS_sum (or TCC_MISS)");
    assert_string_equal(lacking_beside(*state, "fabric_read_latency", "TCC_EA0_RDREQ_sum"),
                        "TCC_EA0_RDREQ_LEVEL_sum");
    assert_string_equal(lacking_beside(*state, "vmem_latency", "SQ_WAVES"),
                        "SQ_INST_LEVEL_VMEM_ACCUM, SQ_INSTS_VMEM");
}

static void each_profilers_spelling_is_offered(void **state)
{
    const char *message = lacking_beside(*state, "ipc", "SQ_WAVES");
    assert_contains(message, " instructions ");
    assert_contains(message, "), PAPI_TOT_CYC (or ");
    assert_contains(message, " cycles ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(collecting_what_is_named_makes_every_metric_computable),
        FIXTURE_TEST(only_what_is_absent_is_named),
        FIXTURE_TEST(each_profilers_spelling_is_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
