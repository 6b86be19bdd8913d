/* Lack of memory at each site that these runs reach. Each site fails in the first run that meets it. */
#include "starving.h"

#include "support/packing.h"
#include "support/roofline_sample.h"

#include <sys/stat.h>

#define INPUT(name) PROJECT_FOLDER "/tests/faults/inputs/" name
#define PASSES "'" INPUT("passes") "' "
#define ODD_PASSES "'" INPUT("odd_passes") "' "
#define JOB "'" INPUT("job") "' "
#define VCOPY "'" SAMPLE("mi100-vcopy-channels.txt") "' "
#define SPMZ "'" SAMPLE("mummi-spmz-systemg.txt") "' "
#define GROUPS "'" SAMPLE("power5-groups.txt") "' "
#define SYNTHETIC "'" SAMPLE("synthetic-mi300x") "' "
#define WORKLOAD "pmc_perf.csv "
#define TO_FILE " --output " EXPORTED

static const char trace[] = "KernelName,BeginNs,EndNs\nfill,1000,1100\n";

/* Many columns and GPUs, more than a block of rows, and records that are not regular. */
static void write_wide(Fixture *fixture)
{
    enum { COLUMNS = 300, ROWS = 1100, GPUS = 40 };
    Text text = {0};
    text_add(&text, "Index,KernelName,gpu-id,BeginNs,EndNs");
    for (int column = 0; column < COLUMNS; column++) text_printf(&text, ",C%d", column);
    for (int row = 0; row < ROWS; row++) {
        text_printf(&text, "\n%d,%s,%d,%d,%d", row, row % 500 == 7 ? "\"a \"\"b\"\"\"" : "fill", row % GPUS,
                    1000 + 10 * row, 1500 + 10 * row);
        for (int column = row == 900; column < COLUMNS; column++) text_add(&text, ",1");
    }
    text_add(&text, "\n");
    scratch_write_bytes(fixture, ".wide.csv", text_span(&text));
    text_done(&text);
}

static int setup(void **state)
{
    const int failed = starving_setup(state);
    Fixture *fixture = ((Link *)*state)->fixture;
    roofline_sample_write(fixture);
    roofline_sample_measure(fixture);
    write_wide(fixture);
    scratch_write(fixture, ".overlaps.csv",
                  "KernelName,BeginNs,EndNs\nfill,10,90\nscale,20,30\nfill,40,95\n");
    Text utf16 = {0};
    text_add(&utf16, "\xFF\xFE");
    for (const char *c = trace; *c; c++) text_append(&utf16, (Span){(char[]){*c, 0}, 2});
    scratch_write_bytes(fixture, ".utf16.csv", text_span(&utf16));
    text_done(&utf16);
    return failed;
}

static void starve_each(Link *link, const char *const *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) starve(link, commands[i], NULL);
}

static void in_every_export_format(void **state)
{
    static const char *const commands[] = {
        PASSES "--view dispatches --sort -duration_ns" TO_FILE,
        PASSES "--format tsv",
        PASSES "--format json" TO_FILE,
        PASSES "--format markdown" TO_FILE,
        PASSES "--format text" TO_FILE,
        JOB "--view timeline --format trace" TO_FILE,
        JOB "--view timeline --format svg --metric SQ_WAVES --filter gemm" TO_FILE,
        JOB "--view timeline --format text" TO_FILE,
        VCOPY "--view channels --by dispatch --format svg" TO_FILE,
        VCOPY "--view channels --format text",
        WORKLOAD "--view roofline --format svg" TO_FILE,
        WORKLOAD "--view roofline --format text" TO_FILE,
        "--help",
    };
    starve_each(*state, commands, COUNT_OF(commands));
}

static void in_every_reader_of_text(void **state)
{
    static const char *const commands[] = {
        "'" INPUT("vendors") "'",
        "'" INPUT("vendors") "' --view notices",
        "'" INPUT("power") "' --view events",
        "'" SAMPLE("mummi-stream-mira.txt") "'",
        "'" MIXBENCH "' --view findings",
        SPMZ,
        GROUPS,
        JOB "--join rank",
        PASSES "--split pmc --profile perf_0",
        ". --profile pmc_perf",
        "- <" WORKLOAD,
        "'" INPUT("passes/pmc_perf_1.csv") "' '" INPUT("passes/pmc_perf_0.csv") "' --view dispatches",
        "'" INPUT("job/rank0_kernel_trace.csv") "'",
        "'" INPUT("processes") "' --view dispatches",
        "'" INPUT("execution") "' --view dispatches",
        ".wide.csv --view dispatches --columns C299",
        ".utf16.csv",
        "'" INPUT("cpu") "'",
        ODD_PASSES "--view notices",
        ODD_PASSES "--view notices --format text",
        "--profile pmc_perf_2 -- " ODD_PASSES,
    };
    starve_each(*state, commands, COUNT_OF(commands));
}

static void in_every_view(void **state)
{
    static const char *const commands[] = {
        PASSES "--by '/^(.)/,grid' --where 'kernel ~ \"l\" && SQ_WAVES > 1' --derive 'top=max(TCC_REQ[*])'",
        PASSES "--by category --category mine=fill --match-columns TCC --kind SQ_WAVES=level",
        PASSES "--view dispatches --columns lane,gap_ns,occurrence,startup,exposed_ns,family --sort family",
        VCOPY "--view channels --by kernel --fold-xcds --format csv",
        VCOPY "--view metrics --match-metrics l2 --per wave --machine MI100 --set cu_count=120",
        VCOPY "--derive 'a=median(TCC_REQ[*])+median(TCC_REQ[*]/7)' --derive 'b=stddev(TCC_REQ[*])'",
        VCOPY "--view dispatches --derive 'a=!duration_ns+!TCC_REQ[1]' --where '!missing(duration_ns/2)'",
        SYNTHETIC "--view channels --across queue --metric duration_ns",
        SYNTHETIC "--view timeline --format text --metric l2_hit_rate",
        JOB "--view ranks",
        JOB "--view channels --across rank",
        JOB "--view findings",
        JOB "--view compare --baseline " JOB "--fail-over 5",
        PASSES "--view channels --baseline " PASSES,
        PASSES "--view metrics --baseline " PASSES,
        SPMZ "--view balance",
        SPMZ "--view channels",
        SPMZ "--view correlate --metric ipc",
        SPMZ "--view findings",
        GROUPS "--view presets",
        GROUPS "--view plan --plan PAPI_TOT_INS,PM_LD_MISS_L1,PM_BR_PRED_CR",
        SYNTHETIC "--view findings",
        SPMZ "--view compare --baseline " SPMZ,
        PASSES "--view findings",
        PASSES "--where '!(kernel !~ \"l\")' --derive 'mean=average(SQ_WAVES)*9000000000*9000000000'",
        "'" INPUT("vendors/perf_text.txt") "' --view findings",
        "'" INPUT("vendors/perf_runs.txt") "' --by command --derive 'rate=instructions/cycles'",
        "'" INPUT("vendors/perf_intervals.txt") "' --view timeline",
        ".wide.csv --view timeline --format text --metric C1",
        PASSES "--view dispatches --where 'duration_ns >= median_ns'",
        PASSES "--kind SQ_WAVES=level --columns kernel,SQ_WAVES",
        ".overlaps.csv --view timeline --format text --metric duration_ns",
        ODD_PASSES "--view findings",
        "'" INPUT("cpu/apart.csv") "' --derive 'rate=apart(instructions/cycles)'",
        VCOPY "--view channels --fold-xcds --metric 'TCC_HIT[*]/TCC_REQ[*]' --sort -imbalance",
        VCOPY "--derive 'big=duration_ns*9000000000*9000000000' --by big",
        SPMZ "--view channels --across run --metric ipc --format text",
        SPMZ "--view channels --across run --format text",
        SPMZ "--derive twice=2*papi_tot_ins --view balance",
        SYNTHETIC "--view metrics --format text --baseline " VCOPY,
        GROUPS "--view plan --plan PM_CYC,PM_LD_MISS_L1 --filter pm_utilization",
    };
    starve_each(*state, commands, COUNT_OF(commands));
}

static void in_zlib(void **state)
{
    scratch_write_packed(((Link *)*state)->fixture, ".trace.gz", pack_gzip, trace);
    starve(*state, ".trace.gz", NULL);
}

static void in_zstd(void **state)
{
    scratch_write_packed(((Link *)*state)->fixture, ".trace.zst", pack_zstd, trace);
    starve(*state, ".trace.zst", NULL);
}

static void in_json(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    starve(*state, "'" INPUT("rocprof.json") "' --view dispatches", NULL);
    starve(*state, "'" INPUT("papi.json") "' --by thread", NULL);
}

static void in_sqlite(void **state)
{
    Fixture *fixture = ((Link *)*state)->fixture;
    scratch_write_packed(fixture, ".rocpd.db", pack_database, file_content(fixture, INPUT("rocpd.sql")));
    starve(*state, ".rocpd.db --view dispatches", NULL);
    starve(*state, ".rocpd.db --view timeline --format csv", NULL);
    scratch_write_packed(fixture, ".kern.db", pack_database,
                         "CREATE TABLE KERN (`Index`, KernelName, SQ_WAVES, BeginNs, EndNs);"
                         "INSERT INTO KERN VALUES (0, 'fill', 5, 100, 130), (1, 7, 'oops', 140, '150');");
    starve(*state, ".kern.db --view dispatches", NULL);
}

static void in_the_explorer(void **state)
{
    static const char *const sessions[][2] = {
        {PASSES, "{Enter}{Enter}"},
        {PASSES, "«/fi{Enter}»«=x = SQ_W{Tab}»{Enter}iu"},
        {PASSES, " «e./{Tab}{Ctrl-U}" EXPORTED "{Enter}{Enter}»"},
        {PASSES, "yvyc"},
        {PASSES, "«:save-view kept{Enter}»«:load-view {Tab}»{Enter}"},
        {PASSES, "?«/sort{Enter}»{Esc}I{Esc}!{Esc}tr"},
        {PASSES, "]-«b{Tab}»{Esc}«c{Tab}»{Esc}«:mach{Tab}{Tab}»"},
        {PASSES, "B{Enter}6"},
        {PASSES, "«:{Tab}{Esc}:color {Tab}{Esc}:set {Tab}{Esc}:machine {Tab}{Esc}C{Tab}{Esc}:bind x {Tab}»"},
        {WORKLOAD "--follow", "j"},
        {WORKLOAD, "6 «/l2{Enter}»"},
        {GROUPS, "i"},
        {VCOPY, "«*{Tab}»{Esc}«C{Tab}»{Esc}«:theme {Tab}»{Esc}6  "},
        {VCOPY, "2vvoj"},
        {VCOPY, "2mvocix"},
        {JOB, "3wov.{Enter}«FSQ_WAVES{Enter}»"},
        {JOB, "5{Enter}8{Enter}"},
        {WORKLOAD, "6im7"},
        {SPMZ, "%{Esc}N{Tab}"},
        {SYNTHETIC "--view channels --by dispatch", "oj"},
        {PASSES, "«:copy {Tab}»{Esc}«Cmine=fill{Enter}C{Tab}»{Esc}«:set ount{Tab}»"},
        {PASSES, "«e.{Tab}»{Esc}«:export /dev/null{Enter}»"},
        {"'" INPUT("power") "'", "{Enter}{Esc}v{Enter}{Esc}«L{Tab}»"},
    };
    for (size_t i = 0; i < COUNT_OF(sessions); i++) starve(*state, sessions[i][0], sessions[i][1]);
}

static void in_the_users_own_files(void **state)
{
    Fixture *fixture = ((Link *)*state)->fixture;
    static const char *const folders[] = {"", "/countertop", "/countertop/metrics", "/countertop/themes"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mkdir(strings_printf(fixture->engine->strings, "%s/.config%s", fixture->folder, folders[i]), S_IRWXU);
    scratch_write(fixture, ".config/countertop/config",
                  "theme mine\nbind Ctrl-R reload\nderive twice = 2 * SQ_WAVES\noops\n");
    scratch_write(fixture, ".config/countertop/themes/mine.theme", "color cursor black on yellow\n");
    scratch_write(
        fixture, ".config/countertop/metrics/mine.txt",
        "version 1\nsection Mine\nmetric thrice\n    about Thrice the waves.\n    formula 3 * SQ_WAVES\n");
    starve(*state, PASSES "--columns kernel,twice,thrice", NULL);
    starve(*state, PASSES "--columns kernel,twice,thrice", "«:theme {Tab}»");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_every_export_format),
        cmocka_unit_test(in_every_reader_of_text),
        cmocka_unit_test(in_every_view),
        cmocka_unit_test(in_zlib),
        cmocka_unit_test(in_zstd),
        cmocka_unit_test(in_json),
        cmocka_unit_test(in_sqlite),
        cmocka_unit_test(in_the_explorer),
        cmocka_unit_test(in_the_users_own_files),
    };
    return cmocka_run_group_tests(tests, setup, starving_teardown);
}
