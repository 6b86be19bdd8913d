/* Machines from sysinfo.csv, agent_info.csv and roofline.csv, and their check against the known GPUs. */
#include "support/piece.h"

#include <countertop/model/machine_catalog.h>

#define SYSINFO                                                                                             \
    "gpu_model,gpu_arch,gpu_chip_id,memory_partition,cu_per_gpu,se_per_gpu,num_xcd,total_l2_chan,max_sclk," \
    "max_mclk,hbm_bw\n"
#define AGENTS                                                                                             \
    "Agent_Type,Wave_Front_Size,Num_Xcc,Cu_Count,Num_Shader_Banks,Device_Id,Max_Engine_Clk_Fcompute,Name," \
    "Product_Name\n"                                                                                       \
    "CPU,0,1,96,0,0,0,A processor,A processor\n"

/* Leaves the machine's notices to notices_so_far. */
static const Machine *machine_of(Fixture *fixture, const char *text)
{
    const Profile *profile = piece_of(fixture, "machine.csv", text);
    for (size_t i = 0; i < SUBJECT_COUNT; i++) assert_null(profile->tables[i]);
    return &profile->machine;
}

/* The model and the constants from `first` to `last`: - for a missing one, and ? after a doubtful one. */
static const char *spelled(Fixture *fixture, const Machine *machine, const char *first, const char *last)
{
    const MachineCatalog *catalog = engine_machines(fixture->engine);
    Text text = {0};
    text_add(&text, machine->model ? machine->model : "-");
    for (size_t id = constant_named(catalog, span_of(first), NULL)->index;
         id <= constant_named(catalog, span_of(last), NULL)->index; id++) {
        text_add(&text, machine->constants[id].value.tag == VALUE_MISSING ? " -" : " ");
        value_append_exact(&text, machine->constants[id].value);
        if (machine->constants[id].doubtful) text_add(&text, "?");
    }
    const char *kept = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

/* Model, arch, CUs, SIMDs, SEs, XCDs, SQCs, pipes, wave size, waves, LDS banks, L2 channels, MHz and GB/s. */
#define assert_machine(machine, expected) \
    assert_string_equal(spelled(*state, machine, "arch", "hbm_gb_per_s"), expected)
#define assert_ceilings(machine, expected) \
    assert_string_equal(spelled(*state, machine, "measured_hbm", "measured_mfma_f64"), expected)

static void the_old_spelling_is_completed_from_the_known_gpu(void **state)
{
    const Machine *machine =
        machine_of(*state, "workload_name,gpu_soc,numSE,numCU,numSIMD,waveSize,maxWavesPerCU,sclk,mclk,"
                           "cur_sclk,L2Banks,name,numSQC,hbmBW\n"
                           "a,gfx90a,8,110,4,64,32,1650,1600,800,32,mi200,56,1638.4");
    assert_machine(machine, "MI250X gfx90a 110 4 8 1 56 4 64 32 32 32 1650 1638.4");
    assert_string_equal(machine_find(machine, "clock_mhz")->source, "machine.csv");
    assert_string_equal(machine_find(machine, "lds_banks")->source, "the known MI250X");
    assert_string_equal(notices_so_far(*state), "");
}

static void what_is_missing_is_derived_or_stays_missing(void **state)
{
    static const char *const cases[][2] = {
        {SYSINFO "MI399_A1,gfx942,1,NPS2,200,N/A,5,,0,1000,", "MI399 gfx942 200 - - 5 - - - - - 80 - 2048"},
        {SYSINFO "N/A,gfx942,,,200,-3,,80,,,", "- gfx942 200 - - 5 - - - - - 80 - -"},
        {SYSINFO "mi200,gfx90a,,NA,90,8,,32,1700,1000,1000", "MI200 gfx90a 90 - 8 1 - - - - - 32 1700 1024"},
        /* An MI300X or an MI325X: they differ in nothing that this file gives. */
        {SYSINFO "MI300,gfx942,,NPS1,304,32,8,128,2100,,", "MI300 gfx942 304 - 32 8 - - - - - 128 2100 -"},
        {SYSINFO "MI300,gfx942,,NPS1,304,32,8,128,2100,1500,",
         "MI325X gfx942 304 4 32 8 160 4 64 32 32 128 2100 6144"},
        {SYSINFO "MI300A_A0,gfx940,,NPS1,228,24,6,96,,,",
         "MI300A gfx940 228 4 24 6 120 4 64 32 32 96 2100 5324.8"},
        {SYSINFO "MI50,gfx906,,,64,4,1,16,1800,1000,", "MI60 gfx906 64 4 4 1 24 4 64 40 32 16 1800 1024"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_machine(machine_of(*state, cases[i][0]), cases[i][1]);
        assert_string_equal(notices_so_far(*state), "");
    }
}

static void contradictions_are_doubtful(void **state)
{
    assert_machine(machine_of(*state, SYSINFO "MI300,gfx942,29857,NPS1,304,32,1,16,1990,1300,665.6"),
                   "MI300X gfx942 304 4 32 1? 160 4 64 32 32 16? 1990? 665.6?");
    assert_string_equal(
        notices_so_far(*state),
        "2: the description contradicts the known MI300X: xcd_count is 1, not 8; l2_channels is 16, not 128; "
        "clock_mhz is 1990, not 2100; hbm_gb_per_s is 665.6, not 5324.8. Nothing is computed from such a "
        "value "
        "until --machine MI300X or --set NAME=VALUE settles it\n");
    assert_machine(machine_of(*state, SYSINFO "MI300X_A1,gfx942,,NPS1,38,32,8,128,2000,,"),
                   "MI300X gfx942 38? - 32 8 - - - - - 128 2000 -");
    assert_machine(machine_of(*state, SYSINFO "MI100,gfx90a,,,120,8,1,32,,,"),
                   "MI100 gfx90a? 120 - 8 1 - - - - - 32 - -");
}

static void a_partition_has_its_share(void **state)
{
    assert_machine(machine_of(*state, SYSINFO "MI300X_A1,gfx942,29857,NPS4,38,4,1,16,2100,1300,1331.2"),
                   "MI300X gfx942 38 - 4 1 - - - - - 16 2100 1331.2");
    assert_string_equal(notices_so_far(*state), "");
    assert_machine(machine_of(*state, SYSINFO "MI300X_A1,gfx942,29857,NPS1,38,4,2,32,2100,1300,5324.8"),
                   "MI300X gfx942 38 - 4 2? - - - - - 32? 2100 5324.8");
    assert_contains(notices_so_far(*state),
                    "contradicts 1 of the 8 XCDs of the known MI300X: xcd_count is 2, not 1;");
    assert_lacks(notices_so_far(*state), "--machine");
}

static void faults_in_a_description_are_named(void **state)
{
    machine_of(*state, SYSINFO "MI100,gfx908,,,many,8,1,32,,,\nMI100,gfx908,,,120,8,1,32,,,\n");
    assert_contains(notices_so_far(*state), "2: cu_per_gpu is 'many'");
    assert_contains(notices_so_far(*state), "3: more than one machine");
    assert_contains(piece_error(*state, scratch_write(*state, "a.csv", SYSINFO)),
                    "a.csv:1: a header with no rows");
    assert_contains(piece_error(*state, scratch_write(*state, "b.csv", SYSINFO "MI100,gfx908")),
                    "b.csv:2: row left out");
}

static void agents_give_what_their_gpus_share(void **state)
{
    assert_machine(machine_of(*state, AGENTS "GPU,64,1,104,8,29708,1700,gfx90a,AMD Instinct MI250X/MI250\n"
                                             "GPU,64,1,104,8,29708,1700,gfx90a,AMD Instinct MI250X/MI250\n"),
                   "MI250 gfx90a 104 4 8 1 56 4 64 32 32 32 1700 1638.4");
    assert_string_equal(notices_so_far(*state), "");
    assert_machine(machine_of(*state, AGENTS "GPU,64,1,60,4,26287,1750,gfx906,AMD Radeon VII\n"),
                   "AMD Radeon VII gfx906 60 - 4 1 - - 64 - - - 1750 -");
    assert_machine(machine_of(*state, AGENTS "GPU,64,1,104,8,29711,1700,gfx90a,AMD Instinct MI210\n"
                                             "GPU,64,1,120,8,29580,1502,gfx908,AMD Instinct MI100\n"),
                   "- - - - 8 1 - - 64 - - - - -");
    assert_contains(notices_so_far(*state), "the GPUs differ");
    assert_machine(machine_of(*state, AGENTS), "- - - - - - - - - - - - - -");
}

static void ceilings_are_those_of_the_first_device(void **state)
{
    assert_ceilings(
        machine_of(*state,
                   "device,HBMBw,HBMBwLow,hbmBwHigh,L2Bw,L1Bw,LDSBw,FP32Flops,FP64Flops,MFMABF16Flops,"
                   "MFMAF16Flops,MFMAF32Flops,MFMAF64Flops\n"
                   "0,100.5,99,102,200,300,400,600,700,1100,1000,1200,1300\n"
                   "1,105,99,102,191,300,400,600,700,1100,1000,1200,1300\n"),
        "- 100.5 200 300 400 - 600 700 - - 1000 1100 1200 1300");
    assert_string_equal(notices_so_far(*state), "");
    assert_ceilings(
        machine_of(*state,
                   "device,HBMBw,MALLBw,L2Bw,FP16Flops,MFMAF6Flops,MFMAF6F4Flops,MFMAF8Flops,MFMAF64Flops\n"
                   "2,100,150,200,500,7,800,900,0\n3,106,150,180,500,7,800,900,0\n"),
        "- 100 200 - - 500 - - 800 900 - - - -");
    assert_string_equal(
        notices_so_far(*state),
        "3: L2Bw of device 3 differs by 10.0 % from that of device 2, whose ceilings are used\n");
    assert_ceilings(machine_of(*state, "device,HBMBw\nid,GB/s\n0,100\n"), "- 100 - - - - - - - - - - - -");
}

static void real_descriptions_are_believed_where_they_are_right(void **state)
{
    static const char *const cases[][2] = {
        {"workloads/vcopy-mi100/sysinfo.csv", "MI100 gfx908 120 4 8 1 40 4 64 40 32 32 1502 1228.8"},
        {"workloads/vcopy-mi200/sysinfo.csv", "MI200 gfx90a 104 4 8 1 56 4 64 32 32 32 1700 1638.4"},
        {"workloads/mixbench-mi200/sysinfo.csv", "MI200 gfx90a 104 4 8 1 56 4 64 32 32 32 1700 1638.4"},
        {"workloads/vcopy-mi300a/sysinfo.csv", "MI300A gfx942 228 4 24 6 120 4 64 32 32 96 2100 5324.8"},
        {"workloads/vcopy-mi300x/sysinfo.csv", "MI300X gfx942 304 4 32 8 160 4 64 32 32 128 2100 5324.8"},
        {"workloads/long-form-mi300x/sysinfo.csv", "MI300X gfx942 304 4 32 8 160 4 64 32 32 128 2100 5324.8"},
        {"workloads/pytorch-mi300/sysinfo.csv", "MI325X gfx942 304 4 32 1? 160 4 64 32 32 16? 2100 768?"},
        {"workloads/vcopy-mi100-passes/sysinfo.csv", "MI100 gfx908 120 4 8 1 40 4 64 40 32 32 1502 1228.8"},
        /* Half a GPU: its counters have no channel above 63. */
        {"workloads/vcopy-mi350/sysinfo.csv", "MI350X gfx950 128 4 16 8? 64 4 64 32 64 128? - -"},
        {"rocprofv3/attention/hit_rate_agent_info.csv",
         "MI350X gfx950 256 4 32 8 128 4 64 32 64 128 2200 8000"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Profile *profile = read_piece(fixture, shared_data(fixture, cases[i][0]));
        assert_machine(&profile->machine, cases[i][1]);
        assert_int_equal(notices_count(profile->notices), strchr(cases[i][1], '?') != NULL);
    }
    const Profile *profile =
        read_piece(fixture, shared_data(fixture, "workloads/mixbench-mi200/roofline.csv"));
    assert_near(value_to_real(machine_value(&profile->machine, "measured_valu_f64")), 20438.549, 1e-9);
    assert_int_equal(
        notices_count(
            read_piece(fixture, shared_data(fixture, "workloads/vcopy-mi200/roofline.csv"))->notices),
        0);
}

static void three_compute_units_of_an_mi100_share_a_scalar_cache(void **state)
{
    static const char *const cases[][2] = {{"gfx908,120,8,64", "MI100 40"},
                                           {"gfx908,120,8,30", "MI100 40"},
                                           {"gfx906,60,4,32", "MI50 20"},
                                           {"gfx90a,110,8,56", "MI250X 56"}};
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Machine *machine = machine_of(
            fixture, strings_printf(fixture->engine->strings,
                                    "gpu_arch,cu_per_gpu,se_per_gpu,sqc_per_gpu\n%s\n", cases[i][0]));
        assert_string_equal(spelled(fixture, machine, "sqc_count", "sqc_count"), cases[i][1]);
        assert_string_equal(notices_so_far(fixture), "");
    }
}

static void of_several_machines_only_what_they_share_is_used(void **state)
{
    const Machine *machine =
        machine_of(*state, SYSINFO "New,gfx999,,,100,8,1,32,1500,,\nNew,gfx999,,,100,8,1,32,1900,,\n");
    assert_machine(machine, "New gfx999 100 - 8 1 - - - - - 32 - -");
    assert_contains(notices_so_far(*state),
                    "3: more than one machine is described, and their max_sclk differs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_old_spelling_is_completed_from_the_known_gpu),
        FIXTURE_TEST(what_is_missing_is_derived_or_stays_missing),
        FIXTURE_TEST(contradictions_are_doubtful),
        FIXTURE_TEST(a_partition_has_its_share),
        FIXTURE_TEST(faults_in_a_description_are_named),
        FIXTURE_TEST(agents_give_what_their_gpus_share),
        FIXTURE_TEST(ceilings_are_those_of_the_first_device),
        FIXTURE_TEST(real_descriptions_are_believed_where_they_are_right),
        FIXTURE_TEST(three_compute_units_of_an_mi100_share_a_scalar_cache),
        FIXTURE_TEST(of_several_machines_only_what_they_share_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
