#include <countertop/model/machine_catalog.h>

#include <countertop/base/memory.h>

/* A card with two dies is listed by the die, as profilers see it. Within a shader engine, three CUs share
 * an SQC up to the MI100, and two after it. */
static const KnownGpu gpus[] = {
    /* name, arch, CUs, SEs, XCDs, SQCs, waves, LDS banks, L2 channels, MHz, GB/s */
    {"MI50", "gfx906", 60, 4, 1, 20, 40, 32, 16, 1725, 1024},
    {"MI60", "gfx906", 64, 4, 1, 24, 40, 32, 16, 1800, 1024},
    {"MI100", "gfx908", 120, 8, 1, 40, 40, 32, 32, 1502, 1228.8, {0x738C}},
    /* rocprof-compute's name for the whole series stands for what the MI210 and MI250 have in common. */
    {"MI200", "gfx90a", 104, 8, 1, 56, 32, 32, 32, 1700, 1638.4},
    {"MI210", "gfx90a", 104, 8, 1, 56, 32, 32, 32, 1700, 1638.4, {0x740F}},
    {"MI250", "gfx90a", 104, 8, 1, 56, 32, 32, 32, 1700, 1638.4, {0x740C}},
    {"MI250X", "gfx90a", 110, 8, 1, 56, 32, 32, 32, 1700, 1638.4, {0x7408, 0x740C}},
    {"MI300A", "gfx942", 228, 24, 6, 120, 32, 32, 96, 2100, 5324.8, {0x74A0, 0x74B4}},
    {"MI300X", "gfx942", 304, 32, 8, 160, 32, 32, 128, 2100, 5324.8, {0x74A1, 0x74B5, 0x74A9, 0x74BD}},
    {"MI308X", "gfx942", 80, 16, 4, 48, 32, 32, 64, 0, 5324.8, {0x74A2, 0x74B6, 0x74A8, 0x74BC}},
    {"MI325X", "gfx942", 304, 32, 8, 160, 32, 32, 128, 2100, 6144, {0x74A5, 0x74B9}},
    {"MI350X", "gfx950", 256, 32, 8, 128, 32, 64, 128, 2200, 8000, {0x75A0, 0x75B0}},
    {"MI355X", "gfx950", 256, 32, 8, 128, 32, 64, 128, 2400, 8000, {0x75A3, 0x75B3}},
};

const KnownGpu *known_gpu_at(size_t index)
{
    return index < COUNT_OF(gpus) ? &gpus[index] : NULL;
}

const char *known_gpu_name(size_t index)
{
    return index < COUNT_OF(gpus) ? gpus[index].name : NULL;
}

const KnownGpu *known_gpu_named(Span name)
{
    if (span_ends_with(name, "_A0") || span_ends_with(name, "_A1")) name.length -= strlen("_A0");
    if (span_is(name, "MI350")) name = span_of("MI350X");
    if (span_is(name, "MI355")) name = span_of("MI355X");
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (span_is(name, gpus[i].name)) return &gpus[i];
    return NULL;
}

Machine known_gpu_machine(const KnownGpu *gpu, StringPool *strings)
{
    const double figures[CONSTANT_COUNT] = {
        [CONSTANT_CU_COUNT] = gpu->cu_count,
        [CONSTANT_SIMD_PER_CU] = 4,
        [CONSTANT_SE_COUNT] = gpu->se_count,
        [CONSTANT_XCD_COUNT] = gpu->xcd_count,
        [CONSTANT_SQC_COUNT] = gpu->sqc_count,
        [CONSTANT_PIPE_COUNT] = 4,
        [CONSTANT_WAVE_SIZE] = 64,
        [CONSTANT_WAVES_PER_CU] = gpu->waves_per_cu,
        [CONSTANT_LDS_BANKS] = gpu->lds_banks,
        [CONSTANT_L2_CHANNELS] = gpu->l2_channels,
        [CONSTANT_CLOCK_MHZ] = gpu->clock_mhz,
        [CONSTANT_HBM_GB_PER_S] = gpu->hbm_gb_per_s,
    };
    const char *source = strings_printf(strings, "the known %s", gpu->name);
    Machine machine = {gpu->name};
    machine.constants[CONSTANT_ARCH] =
        (Constant){value_text(strings_intern_text(strings, gpu->arch)), source};
    for (size_t i = 0; i < CONSTANT_COUNT; i++)
        if (figures[i] > 0) machine.constants[i] = (Constant){value_real(figures[i]), source};
    return machine;
}

static bool refuse_unknown(const char *name, Error *error)
{
    Text choices = {0};
    for (size_t i = 0; i < COUNT_OF(gpus); i++) text_printf(&choices, "%s%s", i ? ", " : "", gpus[i].name);
    error_usage(error, "there is no known GPU '%.100s'; the choices are %s", name, text_string(&choices));
    text_done(&choices);
    return false;
}

bool machine_apply_known(Machine *machine, StringPool *strings, const char *name, Error *error)
{
    const KnownGpu *gpu = known_gpu_named(span_trim(span_of(name)));
    if (!gpu) return refuse_unknown(name, error);
    Machine known = known_gpu_machine(gpu, strings);
    machine_merge(&known, machine);
    *machine = known;
    return true;
}
