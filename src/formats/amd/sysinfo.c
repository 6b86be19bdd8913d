/* sysinfo.csv of Omniperf and rocprof-compute: a header, and a row that describes the machine. */
#include "description.h"

#include <countertop/io/format.h>

#include <math.h>

/* These follow the constants that the file gives outright, which end with the bandwidth. */
enum {
    MODEL = CONSTANT_HBM_GB_PER_S + 1,
    CHIP_ID,
    MEMORY_PARTITION,
    MEMORY_CLOCK,
    MEMORY_CHANNELS,
    WANTED_COUNT,
};

enum { BYTES_PER_MEMORY_CHANNEL = 32, MI300_MEMORY_CHANNELS = 128, L2_CHANNELS_PER_XCD = 16 };
enum { CUS_PER_OLD_SQC = 3, GFX950_LDS_BANKS = 64 };

static const WantedField wanted[WANTED_COUNT] = {
    [CONSTANT_ARCH] = {"gpu_arch|gpu_soc", FIELD_TEXT},
    [CONSTANT_CU_COUNT] = {"cu_per_gpu|numCU"},
    [CONSTANT_SIMD_PER_CU] = {"simd_per_cu|numSIMD"},
    [CONSTANT_SE_COUNT] = {"se_per_gpu|numSE"},
    [CONSTANT_XCD_COUNT] = {"num_xcd"},
    [CONSTANT_SQC_COUNT] = {"sqc_per_gpu|numSQC"},
    [CONSTANT_PIPE_COUNT] = {"pipes_per_gpu|numPipes"},
    [CONSTANT_WAVE_SIZE] = {"wave_size|waveSize"},
    [CONSTANT_WAVES_PER_CU] = {"max_waves_per_cu|maxWavesPerCU"},
    [CONSTANT_LDS_BANKS] = {"lds_banks_per_cu|LDSBanks"},
    [CONSTANT_L2_CHANNELS] = {"total_l2_chan|totalL2Banks|L2Banks"},
    [CONSTANT_CLOCK_MHZ] = {"max_sclk|sclk"},
    [CONSTANT_HBM_GB_PER_S] = {"hbm_bw|hbmBW"},
    [MODEL] = {"gpu_model|name", FIELD_TEXT},
    [CHIP_ID] = {"gpu_chip_id|chip_id"},
    [MEMORY_PARTITION] = {"memory_partition", FIELD_TEXT},
    [MEMORY_CLOCK] = {"max_mclk|mclk"},
    [MEMORY_CHANNELS] = {"num_hbm_channels"},
};

static bool is_header(const Fields *fields)
{
    return fields_include(fields, wanted[CONSTANT_ARCH].spellings) &&
           fields_include(fields, wanted[CONSTANT_CU_COUNT].spellings);
}

static const HeaderTest header_test = {"gpu_", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static unsigned memory_partitions(Value mode)
{
    if (mode.tag != VALUE_TEXT || !span_starts_with(span_of(mode.text), "NPS")) return 0;
    const char *digit = mode.text + strlen("NPS");
    return is_digit(digit[0]) && digit[1] == '\0' ? (unsigned)(digit[0] - '0') : 0;
}

static bool arch_is(const Description *description, const char *prefix)
{
    const Value arch = description->machine.constants[CONSTANT_ARCH].value;
    return arch.tag == VALUE_TEXT && span_starts_with(span_of(arch.text), prefix);
}

static void set_if_missing(Description *description, ConstantId id, Value value)
{
    if (description->machine.constants[id].value.tag == VALUE_MISSING)
        description_set(description, id, value);
}

static Value memory_channels(const Description *description, Value stated)
{
    if (value_is_number(stated) && value_to_real(stated) > 0) return stated;
    if (arch_is(description, "gfx94"))
        return value_integer(MI300_MEMORY_CHANNELS / MAX(description->memory_partitions, 1));
    const bool one_for_each_l2_channel = arch_is(description, "gfx908") || arch_is(description, "gfx90a");
    return one_for_each_l2_channel ? description->machine.constants[CONSTANT_L2_CHANNELS].value
                                   : value_missing();
}

static void derive(Description *description, const Value *values)
{
    const Constant *constants = description->machine.constants;
    if (arch_is(description, "gfx90")) set_if_missing(description, CONSTANT_XCD_COUNT, value_integer(1));
    if (arch_is(description, "gfx94") || arch_is(description, "gfx950")) {
        const Value per_xcd = value_integer(L2_CHANNELS_PER_XCD);
        const Value dies = value_divide(constants[CONSTANT_L2_CHANNELS].value, per_xcd);
        if (dies.tag == VALUE_INTEGER) set_if_missing(description, CONSTANT_XCD_COUNT, dies);
        set_if_missing(description, CONSTANT_L2_CHANNELS,
                       value_multiply(constants[CONSTANT_XCD_COUNT].value, per_xcd));
    }
    const Value width = value_multiply(memory_channels(description, values[MEMORY_CHANNELS]),
                                       value_integer(BYTES_PER_MEMORY_CHANNEL));
    set_if_missing(description, CONSTANT_HBM_GB_PER_S,
                   value_divide(value_multiply(values[MEMORY_CLOCK], width), value_integer(1000)));
}

/* rocprof-compute does not measure these. Its SQC count is wrong where three CUs share one, and its table of
 * LDS banks had not caught up with gfx950. */
static void correct_assumptions(Description *description)
{
    Constant *constants = description->machine.constants;
    if (arch_is(description, "gfx906") || arch_is(description, "gfx908")) {
        const Value engines = constants[CONSTANT_SE_COUNT].value;
        const Value per_engine = value_divide(constants[CONSTANT_CU_COUNT].value, engines);
        constants[CONSTANT_SQC_COUNT] = (Constant){0};
        if (value_is_number(per_engine))
            description_set(
                description, CONSTANT_SQC_COUNT,
                value_multiply(value_real(ceil(value_to_real(per_engine) / CUS_PER_OLD_SQC)), engines));
    }
    if (arch_is(description, "gfx950"))
        description_set(description, CONSTANT_LDS_BANKS, value_integer(GFX950_LDS_BANKS));
}

/* Missing where the rows differ, since nothing says which of them describes the profile's machine. */
static Value shared_value(const NamedCsv *csv, size_t field, const Input *input)
{
    const Value first = block_get(csv->values[field], 0);
    for (size_t row = 1; row < csv->records->row_count; row++) {
        if (value_compare(block_get(csv->values[field], row), first) == 0) continue;
        notices_add(input->notices, input->path, origin_line(&csv->origin, row),
                    "more than one machine is described, and their %s differs, so it is not used",
                    csv->columns[field]->name);
        return value_missing();
    }
    return first;
}

static Machine describe(const NamedCsv *csv, const Input *input)
{
    Value values[WANTED_COUNT];
    for (size_t i = 0; i < WANTED_COUNT; i++) values[i] = shared_value(csv, i, input);
    /* Some versions write the memory's clock where its bandwidth belongs. */
    if (value_compare(values[CONSTANT_HBM_GB_PER_S], values[MEMORY_CLOCK]) == 0)
        values[CONSTANT_HBM_GB_PER_S] = value_missing();
    Description description = {input, origin_line(&csv->origin, 0),
                               .product = values[MODEL].tag == VALUE_TEXT ? values[MODEL].text : NULL,
                               .chip_id = values[CHIP_ID],
                               .memory_partitions = memory_partitions(values[MEMORY_PARTITION])};
    for (ConstantId id = 0; id <= CONSTANT_HBM_GB_PER_S; id++) description_set(&description, id, values[id]);
    derive(&description, values);
    correct_assumptions(&description);
    return description_check(&description);
}

static bool read_sysinfo(const Input *input, Task *task)
{
    return description_read(&(NamedCsvForm){&header_test, wanted, WANTED_COUNT}, describe, input, task);
}

const Format sysinfo_format = {"sysinfo.csv", recognises, read_sysinfo};
