/* The AMD metrics: their form, every alternative, the ceilings and some values of small files. */
#include "support/support.h"

#include <countertop/formula/bounds.h>
#include <countertop/model/reading.h>

#include <ctype.h>
#include <math.h>

static const char *const gpus[] = {"MI50", "MI100", "MI250X", "MI300X", "MI355X"};

/* A compiler for the fixture's dispatches, as if they had run on a known GPU. */
typedef struct Bench {
    Machine machine;
    Scope scope;
    Compiler *compiler;
} Bench;

/* `gpu` may be NULL, for no description. */
static void bench_init(Bench *bench, Fixture *fixture, const char *gpu)
{
    StringPool *strings = fixture->engine->strings;
    Error error = {0};
    *bench = (Bench){0};
    assert_true(!gpu || machine_apply_known(&bench->machine, fixture->engine, gpu, &error));
    /* The list of known GPUs lacks this figure for gfx906. */
    assert_true(!gpu || machine_set(&bench->machine, fixture->engine, "sqc_count=100", &error));
    bench->scope = (Scope){.engine = fixture->engine,
                           .table = fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES],
                           .catalog = engine_catalog(fixture->engine),
                           .machine = &bench->machine};
    bench->compiler = compiler_new(strings, &bench->scope);
}

/* One dispatch of 2,000 ns. `counters` holds NAME=VALUE words. */
static void load_dispatch(Fixture *fixture, const char *counters)
{
    Text header = {0};
    Text row = {0};
    text_add(&header, "Kernel_Name,Start_Timestamp,End_Timestamp");
    text_add(&row, "\ngemm,1000,3000");
    Span rest = span_of(counters);
    for (Span word, name; span_next_word(&rest, &word) && span_next_part(&word, '=', &name);) {
        text_printf(&header, ",%.*s", (int)name.length, name.bytes);
        text_printf(&row, ",%.*s", (int)word.length, word.bytes);
    }
    text_printf(&header, "%s\n", text_string(&row));
    load(fixture, scratch_write(fixture, "counters.csv", text_string(&header)));
    text_done(&header);
    text_done(&row);
}

/* NaN where the metric is not ready. */
static double value_of(Fixture *fixture, const char *gpu, const char *name)
{
    Bench bench;
    bench_init(&bench, fixture, gpu);
    const Metric *metric = catalog_find(bench.scope.catalog, name);
    assert_non_null(metric);
    const Attempt *attempt = compile_metric(bench.compiler, metric);
    double value = NAN;
    if (attempt->availability == METRIC_READY) {
        const Column column = program_column(compiler_program(bench.compiler), attempt->compiled.nodes[0]);
        Block *block = NULL;
        assert_true(columns_gather(&fixture->task, &column, 1, &(uint32_t){0}, 1, &block));
        assert_true(value_is_number(block_get(block, 0)));
        value = value_to_real(block_get(block, 0));
        block_release(block);
    }
    compiler_delete(bench.compiler);
    return value;
}

#define assert_metric(fixture, gpu, name, expected) \
    assert_near(value_of(fixture, gpu, name), expected, 1e-9 * (expected))
#define assert_no_metric(fixture, gpu, name) assert_true(isnan(value_of(fixture, gpu, name)))

/* These have no ceilings, and their counters are not all in capitals or share their names. */
static bool is_of_other_hardware(const Metric *metric)
{
    const Span section = span_of(metric->section ? metric->section : "");
    return span_starts_with(span_of(metric->name), "cpu_") || span_is(section, "PAPI presets") ||
           span_is(section, "Processor") || span_is(section, "Top-down") || span_is(section, "Energy") ||
           span_starts_with(section, "NVIDIA");
}

static void every_entry_has_a_unit_and_a_sentence(void **state)
{
    const Catalog *catalog = engine_catalog(((Fixture *)*state)->engine);
    size_t in_summary = 0;
    assert_true(catalog->metrics.count > 300);
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        const Metric *metric = &catalog->metrics.items[i];
        const Span about = span_of(metric->about ? metric->about : "");
        if (!metric->unit_name || !span_ends_with(about, ".") || about.length > 110)
            fail_msg("%s needs a unit, and a sentence of at most 110 characters", metric->name);
        if (!metric->is_part && !metric->section) fail_msg("%s is in no section", metric->name);
        if (is_of_other_hardware(metric)) continue;
        if (metric->in_summary && metric->peaks.count == 0)
            fail_msg("%s has no peak for its bar", metric->name);
        in_summary += metric->in_summary && !metric->rivals;
    }
    assert_in_range(in_summary, 1, 15); /* and the operation rate that is in use */
}

/* Counters start with a capital. Each is added once, as " NAME=1". */
static void add_counters(Text *counters, const Alternatives *alternatives)
{
    for (size_t i = 0; i < alternatives->count; i++) {
        for (const char *at = alternatives->items[i].formula; *at;) {
            const char *name = at;
            while (is_word(*at) || *at == '@') at++;
            Text word = {0};
            text_printf(&word, " %.*s%s=1", (int)(at - name), name, *at == '[' ? "[0]" : "");
            if (isupper((unsigned char)*name) && !strstr(text_string(counters), text_string(&word)))
                text_append(counters, text_span(&word));
            text_done(&word);
            at += at == name;
        }
    }
}

/* One that names architectures must be ready on each of them, and any other on at least one. */
static void check_alternatives(const Bench *benches, const Metric *metric, const Alternatives *alternatives)
{
    for (size_t i = 0; i < alternatives->count; i++) {
        Metric alone = *metric;
        alone.peaks = (Alternatives){.items = &alternatives->items[i], .count = 1};
        const char *claimed =
            alone.peaks.items->architectures ? alone.peaks.items->architectures : metric->architectures;
        size_t ready = 0;
        for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) {
            const Attempt attempt = compile_peak(benches[gpu].compiler, &alone);
            const char *architecture = machine_value(&benches[gpu].machine, "arch").text;
            const bool must_hold = claimed && architectures_include(claimed, architecture);
            ready += attempt.availability == METRIC_READY;
            if (attempt.availability != METRIC_READY && (must_hold || attempt.availability != METRIC_FOREIGN))
                fail_msg("%s on %s: %s %s", metric->name, architecture, alone.peaks.items->formula,
                         attempt.reason);
        }
        if (ready == 0) fail_msg("%s: %s holds nowhere", metric->name, alone.peaks.items->formula);
    }
}

static void every_alternative_compiles_where_it_claims_to(void **state)
{
    const Catalog *catalog = engine_catalog(((Fixture *)*state)->engine);
    Text counters = {0};
    text_add(&counters, "Grid_Size=1 Workgroup_Size=1 LDS_Per_Workgroup=1 Scratch_Per_Workitem=1 Arch_VGPR=1 "
                        "Accum_VGPR=1 SGPR=1 PAPI_TOT_INS=1 PAPI_TOT_CYC=1");
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        if (span_starts_with(span_of(catalog->metrics.items[i].name), "ncu_") ||
            is_of_other_hardware(&catalog->metrics.items[i]))
            continue;
        add_counters(&counters, &catalog->metrics.items[i].formulas);
        add_counters(&counters, &catalog->metrics.items[i].peaks);
    }
    load_dispatch(*state, text_string(&counters));
    text_done(&counters);

    Bench benches[COUNT_OF(gpus)];
    for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) bench_init(&benches[gpu], *state, gpus[gpu]);
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        const Metric *metric = &catalog->metrics.items[i];
        if (is_of_other_hardware(metric)) continue;
        if (table_find(benches[0].scope.table, metric->name)) fail_msg("%s is also a column", metric->name);
        check_alternatives(benches, metric, &metric->formulas);
        check_alternatives(benches, metric, &metric->peaks);
    }
    for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) compiler_delete(benches[gpu].compiler);
}

/* AMD's figures, in 1e12 a second. Those of the MI250 are for its two dies. */
static void ceilings_are_the_published_ones(void **state)
{
    static const struct {
        const char *gpu;
        const char *ceiling;
        double published;
    } figures[] = {
        {"MI50", "peak_valu_f64", 6.6},        {"MI100", "peak_valu_f64", 11.5},
        {"MI100", "peak_valu_f32", 23.1},      {"MI100", "peak_mfma_f32", 46.1},
        {"MI100", "peak_mfma_bf16", 92.3},     {"MI100", "peak_mfma_f16", 184.6},
        {"MI250", "peak_valu_f32", 45.3 / 2},  {"MI250", "peak_valu_f64", 45.3 / 2},
        {"MI250", "peak_mfma_f64", 90.5 / 2},  {"MI250", "peak_mfma_bf16", 362.1 / 2},
        {"MI250", "peak_mfma_i8", 362.1 / 2},  {"MI300X", "peak_valu_f64", 81.7},
        {"MI300X", "peak_mfma_f64", 163.4},    {"MI300X", "peak_mfma_bf16", 1307.4},
        {"MI300X", "peak_mfma_f8", 2614.9},    {"MI300X", "peak_mfma_i8", 2614.9},
        {"MI300X", "peak_hbm_bandwidth", 5.3}, {"MI355X", "peak_mfma_f64", 78.6},
        {"MI355X", "peak_mfma_f16", 2516.6},   {"MI355X", "peak_mfma_f8", 5033.2},
        {"MI355X", "peak_mfma_f6f4", 10066.3},
    };
    load_dispatch(*state, "");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_near(value_of(*state, figures[i].gpu, figures[i].ceiling) / 1e12, figures[i].published, 0.05);
    assert_no_metric(*state, "MI100", "peak_mfma_f64");
    assert_no_metric(*state, "MI300X", "peak_mfma_f6f4");
    assert_no_metric(*state, NULL, "peak_valu_f32");
}

static void cycles_are_those_of_one_die(void **state)
{
    load_dispatch(*state, "GRBM_GUI_ACTIVE=8000 SQ_ACTIVE_INST_VALU=228000 SQ_WAVE_CYCLES=50000");
    assert_metric(*state, "MI100", "kernel_cycles", 8000);
    assert_metric(*state, "MI300X", "kernel_cycles", 1000);
    assert_metric(*state, "MI100", "valu_utilization", 23.75);
    assert_metric(*state, "MI300X", "valu_utilization", 75);
    assert_metric(*state, "MI300X", "occupancy", 200);
    assert_no_metric(*state, NULL, "kernel_cycles");
}

static void a_level_is_divided_by_the_count_of_its_own_pass(void **state)
{
    load_dispatch(*state,
                  "SQ_LEVEL_WAVES_ACCUM=600000 GRBM_GUI_ACTIVE=8000 GRBM_GUI_ACTIVE@SQ_LEVEL_WAVES=2400 "
                  "SQ_INST_LEVEL_LDS_ACCUM=900 SQ_INSTS_LDS=9 SQ_INSTS_LDS@SQ_INST_LEVEL_LDS=10 "
                  "SQ_INST_LEVEL_VMEM_ACCUM=2800 SQ_INSTS_VMEM=4");
    assert_metric(*state, "MI250X", "occupancy", 250);
    assert_metric(*state, "MI300X", "occupancy", 2000);
    assert_metric(*state, NULL, "lds_latency", 90);
    assert_metric(*state, NULL, "vmem_latency", 700);
}

static void operations_and_bytes_give_the_intensities(void **state)
{
    load_dispatch(
        *state,
        "SQ_INSTS_VALU_ADD_F16=1 SQ_INSTS_VALU_MUL_F16=2 SQ_INSTS_VALU_TRANS_F16=3 SQ_INSTS_VALU_FMA_F16=4 "
        "SQ_INSTS_VALU_ADD_F32=0 SQ_INSTS_VALU_MUL_F32=0 SQ_INSTS_VALU_TRANS_F32=0 SQ_INSTS_VALU_FMA_F32=10 "
        "SQ_INSTS_VALU_ADD_F64=6 SQ_INSTS_VALU_MUL_F64=0 SQ_INSTS_VALU_TRANS_F64=0 SQ_INSTS_VALU_FMA_F64=0 "
        "SQ_INSTS_VALU_MFMA_MOPS_F16=1 SQ_INSTS_VALU_MFMA_MOPS_BF16=2 SQ_INSTS_VALU_MFMA_MOPS_F32=3 "
        "SQ_INSTS_VALU_MFMA_MOPS_F64=4 SQ_INSTS_VALU_MFMA_MOPS_F8=5 TCP_TOTAL_CACHE_ACCESSES_sum=40 "
        "TCP_TCC_READ_REQ_sum=6 TCP_TCC_WRITE_REQ_sum=2 TCP_TCC_ATOMIC_WITH_RET_REQ_sum=1 "
        "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum=1 FETCH_SIZE=1.5 WRITE_SIZE=0.5");
    assert_metric(*state, NULL, "valu_flops_f16", 896);
    assert_metric(*state, NULL, "flops", 10240);
    assert_metric(*state, NULL, "flop_rate", 5.12e9);
    assert_metric(*state, "MI300X", "intensity_hbm", 5);
    assert_no_metric(*state, "MI355X", "intensity_hbm"); /* its FETCH_SIZE misses the wide reads */
    assert_no_metric(*state, NULL, "intensity_hbm");
    assert_metric(*state, NULL, "l1_hit_rate", 75);
    assert_metric(*state, "MI250X", "intensity_l1", 4);
    assert_metric(*state, "MI300X", "intensity_l1", 2);
    assert_metric(*state, "MI250X", "intensity_l2", 16);
    assert_metric(*state, "MI300X", "intensity_l2", 10);
}

static void wide_reads_are_counted_only_where_a_counter_sees_them(void **state)
{
    load_dispatch(*state, "TCC_EA0_RDREQ_sum=10 TCC_EA0_RDREQ_32B_sum=1 TCC_BUBBLE_sum=7 "
                          "TCC_EA0_WRREQ_sum=5 TCC_EA0_WRREQ_64B_sum=3 TCC_EA0_RDREQ_DRAM_sum=11");
    assert_metric(*state, "MI300X", "fabric_read_bytes", 1056);
    assert_metric(*state, "MI100", "fabric_read_bytes", 608);
    assert_no_metric(*state, "MI355X", "fabric_read_bytes");
    assert_metric(*state, NULL, "fabric_write_bytes", 256);
    assert_metric(*state, NULL, "fabric_remote_reads", 0);
}

static void gfx950_counts_each_width_and_each_pipe(void **state)
{
    load_dispatch(*state, "TCC_EA0_RDREQ_32B_sum=1 TCC_EA0_RDREQ_64B_sum=2 TCC_EA0_RDREQ_128B_sum=7 "
                          "SPI_CS0_WAVE=1 SPI_CS1_WAVE=2 SPI_CS2_WAVE=3 SPI_CS3_WAVE=4");
    assert_metric(*state, "MI355X", "fabric_read_bytes", 1056);
    assert_metric(*state, "MI355X", "wavefronts_launched", 10);
}

static void gfx906_needs_both_its_memory_interfaces(void **state)
{
    load_dispatch(*state,
                  "TCC_EA_RDREQ_sum=10 TCC_EA_RDREQ_32B_sum=2 TCC_EA1_RDREQ_sum=5 TCC_EA1_RDREQ_32B_sum=1 "
                  "TCC_EA_WRREQ_sum=5 TCC_EA_WRREQ_64B_sum=3 TCC_EA_RDREQ_DRAM_sum=8");
    assert_metric(*state, "MI50", "fabric_read_bytes", 864);
    assert_metric(*state, "MI50", "fabric_reads", 15);
    assert_metric(*state, "MI50", "fabric_reads_64b", 12);
    assert_metric(*state, "MI50", "fabric_remote_read_share", 20);
    assert_no_metric(*state, "MI50", "fabric_write_bytes");
    assert_metric(*state, "MI100", "fabric_write_bytes", 256);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_entry_has_a_unit_and_a_sentence),
        FIXTURE_TEST(every_alternative_compiles_where_it_claims_to),
        FIXTURE_TEST(ceilings_are_the_published_ones),
        FIXTURE_TEST(cycles_are_those_of_one_die),
        FIXTURE_TEST(a_level_is_divided_by_the_count_of_its_own_pass),
        FIXTURE_TEST(operations_and_bytes_give_the_intensities),
        FIXTURE_TEST(wide_reads_are_counted_only_where_a_counter_sees_them),
        FIXTURE_TEST(gfx950_counts_each_width_and_each_pipe),
        FIXTURE_TEST(gfx906_needs_both_its_memory_interfaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
