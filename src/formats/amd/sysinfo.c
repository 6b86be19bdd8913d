/* sysinfo.csv of Omniperf and rocprof-compute: a header, and a row that describes the machine. */
#include "description.h"

#include <countertop/io/format.h>

#include <math.h>

enum { ARCH, CU_COUNT, BANDWIDTH, MODEL, CHIP_ID, MEMORY_PARTITION, MEMORY_CLOCK, MEMORY_CHANNELS };

enum { BYTES_PER_MEMORY_CHANNEL = 32, MI300_MEMORY_CHANNELS = 128, L2_CHANNELS_PER_XCD = 16 };
enum { CUS_PER_OLD_SQC = 3, GFX950_LDS_BANKS = 64 };

/* The first field is the one that every row must have. */
static const struct {
    WantedField field;
    const char *constant; /* the one that it gives outright, or NULL */
} columns[] = {
    [ARCH] = {{"gpu_arch|gpu_soc", FIELD_TEXT}, "arch"},
    [CU_COUNT] = {{"cu_per_gpu|numCU"}, "cu_count"},
    [BANDWIDTH] = {{"hbm_bw|hbmBW"}, "hbm_gb_per_s"},
    [MODEL] = {{"gpu_model|name", FIELD_TEXT}},
    [CHIP_ID] = {{"gpu_chip_id|chip_id"}},
    [MEMORY_PARTITION] = {{"memory_partition", FIELD_TEXT}},
    [MEMORY_CLOCK] = {{"max_mclk|mclk"}},
    [MEMORY_CHANNELS] = {{"num_hbm_channels|num_memory_channels"}},
    {{"simd_per_cu|numSIMD"}, "simd_per_cu"},
    {{"se_per_gpu|numSE"}, "se_count"},
    {{"num_xcd"}, "xcd_count"},
    {{"sqc_per_gpu|numSQC"}, "sqc_count"},
    {{"pipes_per_gpu|numPipes"}, "pipe_count"},
    {{"wave_size|waveSize"}, "wave_size"},
    {{"max_waves_per_cu|maxWavesPerCU"}, "waves_per_cu"},
    {{"lds_banks_per_cu|LDSBanks"}, "lds_banks"},
    {{"total_l2_chan|totalL2Banks|L2Banks"}, "l2_channels"},
    {{"max_sclk|sclk"}, "clock_mhz"},
};

enum { WANTED_COUNT = COUNT_OF(columns) };

static bool is_header(const Fields *fields)
{
    return fields_include(fields, columns[ARCH].field.spellings) &&
           fields_include(fields, columns[CU_COUNT].field.spellings);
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
    const char *arch = machine_architecture(&description->machine);
    return arch && span_starts_with(span_of(arch), prefix);
}

static void set_if_missing(Description *description, const char *constant, Value value)
{
    if (!machine_find(&description->machine, constant)) description_set(description, constant, value);
}

/* Every MI300 has the same memory interface. Some versions state its L2 channels instead, which may be fewer.
 */
static Value memory_channels(const Description *description, Value stated)
{
    if (arch_is(description, "gfx94"))
        return value_integer(MI300_MEMORY_CHANNELS / MAX(description->memory_partitions, 1));
    if (value_is_number(stated) && value_to_real(stated) > 0) return stated;
    const bool one_for_each_l2_channel = arch_is(description, "gfx908") || arch_is(description, "gfx90a");
    return one_for_each_l2_channel ? machine_value(&description->machine, "l2_channels") : value_missing();
}

static void derive(Description *description, const Value *values)
{
    const Machine *machine = &description->machine;
    if (arch_is(description, "gfx90")) set_if_missing(description, "xcd_count", value_integer(1));
    if (arch_is(description, "gfx94") || arch_is(description, "gfx950")) {
        const Value per_xcd = value_integer(L2_CHANNELS_PER_XCD);
        const Value dies = value_divide(machine_value(machine, "l2_channels"), per_xcd);
        if (dies.tag == VALUE_INTEGER) set_if_missing(description, "xcd_count", dies);
        set_if_missing(description, "l2_channels",
                       value_multiply(machine_value(machine, "xcd_count"), per_xcd));
    }
    const Value width = value_multiply(memory_channels(description, values[MEMORY_CHANNELS]),
                                       value_integer(BYTES_PER_MEMORY_CHANNEL));
    set_if_missing(description, "hbm_gb_per_s",
                   value_divide(value_multiply(values[MEMORY_CLOCK], width), value_integer(1000)));
}

/* rocprof-compute assumes two constants that it does not measure. Its SQC count is wrong where three CUs
 * share one, and its table of LDS banks had not caught up with gfx950. */
static void correct_assumptions(Description *description)
{
    const Machine *machine = &description->machine;
    if (arch_is(description, "gfx906") || arch_is(description, "gfx908")) {
        const Value engines = machine_value(machine, "se_count");
        const Value per_engine = value_divide(machine_value(machine, "cu_count"), engines);
        description_unset(description, "sqc_count");
        if (value_is_number(per_engine))
            description_set(
                description, "sqc_count",
                value_multiply(value_real(ceil(value_to_real(per_engine) / CUS_PER_OLD_SQC)), engines));
    }
    if (arch_is(description, "gfx950"))
        description_set(description, "lds_banks", value_integer(GFX950_LDS_BANKS));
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
    if (value_compare(values[BANDWIDTH], values[MEMORY_CLOCK]) == 0) values[BANDWIDTH] = value_missing();
    Description description = {input, origin_line(&csv->origin, 0),
                               .product = values[MODEL].tag == VALUE_TEXT ? values[MODEL].text : NULL,
                               .chip_id = values[CHIP_ID],
                               .memory_partitions = memory_partitions(values[MEMORY_PARTITION])};
    for (size_t i = 0; i < WANTED_COUNT; i++)
        if (columns[i].constant) description_set(&description, columns[i].constant, values[i]);
    derive(&description, values);
    correct_assumptions(&description);
    return description_check(&description);
}

static bool read_sysinfo(const Input *input, Task *task)
{
    WantedField wanted[WANTED_COUNT];
    for (size_t i = 0; i < WANTED_COUNT; i++) wanted[i] = columns[i].field;
    return description_read(&(NamedCsvForm){&header_test, wanted, WANTED_COUNT}, describe, input, task);
}

static const NameRule file_names[] = {{"sysinfo", NAME_WHOLE, FILE_MACHINE, ".csv"}, {0}};

const Format sysinfo_format = {"sysinfo.csv", recognises, read_sysinfo, .when_alone = DESCRIPTION_ALONE,
                               .file_names = file_names};
