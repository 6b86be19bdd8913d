#include <countertop/model/machine.h>

#include <countertop/base/number.h>

static const struct {
    const char *name;
    const char *meaning;
} constants[CONSTANT_COUNT] = {
    [CONSTANT_ARCH] = {"arch", "the architecture"},
    [CONSTANT_CU_COUNT] = {"cu_count", "compute units"},
    [CONSTANT_SIMD_PER_CU] = {"simd_per_cu", "SIMDs in a compute unit"},
    [CONSTANT_SE_COUNT] = {"se_count", "shader engines"},
    [CONSTANT_XCD_COUNT] = {"xcd_count", "compute dies"},
    [CONSTANT_SQC_COUNT] = {"sqc_count", "pairs of instruction and scalar caches"},
    [CONSTANT_PIPE_COUNT] = {"pipe_count", "scheduler pipes"},
    [CONSTANT_WAVE_SIZE] = {"wave_size", "work-items in a wavefront"},
    [CONSTANT_WAVES_PER_CU] = {"waves_per_cu", "wavefronts that a compute unit can hold"},
    [CONSTANT_LDS_BANKS] = {"lds_banks", "LDS banks in a compute unit"},
    [CONSTANT_L2_CHANNELS] = {"l2_channels", "L2 channels on all dies"},
    [CONSTANT_CLOCK_MHZ] = {"clock_mhz", "the highest engine clock, in MHz"},
    [CONSTANT_HBM_GB_PER_S] = {"hbm_gb_per_s", "the theoretical memory bandwidth, in GB/s"},
    [CONSTANT_MEASURED_HBM] = {"measured_hbm", "the measured memory bandwidth, in GB/s"},
    [CONSTANT_MEASURED_L2] = {"measured_l2", "the measured L2 bandwidth, in GB/s"},
    [CONSTANT_MEASURED_L1] = {"measured_l1", "the measured vector L1 bandwidth, in GB/s"},
    [CONSTANT_MEASURED_LDS] = {"measured_lds", "the measured LDS bandwidth, in GB/s"},
    [CONSTANT_MEASURED_VALU_F16] = {"measured_valu_f16", "the measured vector FP16 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_VALU_F32] = {"measured_valu_f32", "the measured vector FP32 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_VALU_F64] = {"measured_valu_f64", "the measured vector FP64 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_MFMA_F6F4] = {"measured_mfma_f6f4", "the measured matrix FP6 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_MFMA_F8] = {"measured_mfma_f8", "the measured matrix FP8 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_MFMA_F16] = {"measured_mfma_f16", "the measured matrix FP16 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_MFMA_BF16] = {"measured_mfma_bf16", "the measured matrix BF16 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_MFMA_F32] = {"measured_mfma_f32", "the measured matrix FP32 rate, in GFLOP/s"},
    [CONSTANT_MEASURED_MFMA_F64] = {"measured_mfma_f64", "the measured matrix FP64 rate, in GFLOP/s"},
};

const char *constant_name(ConstantId id)
{
    return constants[id].name;
}

const char *constant_meaning(ConstantId id)
{
    return constants[id].meaning;
}

static Span without_dollar(Span name)
{
    return span_starts_with(name, "$") ? span_after(name, 1) : name;
}

bool constant_find(Span name, ConstantId *id)
{
    for (*id = 0; *id < CONSTANT_COUNT; (*id)++)
        if (span_is(without_dollar(name), constants[*id].name)) return true;
    return false;
}

bool constant_refuse_unknown(Span name, Error *error)
{
    name = without_dollar(name);
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < CONSTANT_COUNT; i++) suggestion_offer(&suggestion, constants[i].name);
    if (!suggestion.best)
        return error_usage(error, "there is no machine constant '%.*s'; the manual lists them",
                           (int)name.length, name.bytes);
    return error_usage(error, "there is no machine constant '%.*s'; did you mean %s?", (int)name.length,
                       name.bytes, suggestion.best);
}

bool machine_equals(const Machine *a, const Machine *b)
{
    for (ConstantId id = 0; id < CONSTANT_MEASURED_HBM; id++)
        if (value_compare(a->constants[id].value, b->constants[id].value) != 0) return false;
    return a->model && b->model ? strcmp(a->model, b->model) == 0 : a->model == b->model;
}

void machine_merge(Machine *machine, const Machine *other)
{
    if (!machine->model) machine->model = other->model;
    for (size_t i = 0; i < CONSTANT_COUNT; i++)
        if (machine->constants[i].value.tag == VALUE_MISSING) machine->constants[i] = other->constants[i];
}

bool machine_set(Machine *machine, StringPool *strings, const char *assignment, Error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals) return error_usage(error, "write NAME=VALUE, such as cu_count=304");
    const Span name = span_trim(span_between(assignment, equals));
    const Span text = span_trim(span_of(equals + 1));
    ConstantId id = CONSTANT_ARCH;
    if (!constant_find(name, &id)) return constant_refuse_unknown(name, error);
    Value value = value_text(strings_intern_repaired(strings, text));
    if (id == CONSTANT_ARCH && !span_starts_with(text, "gfx"))
        return error_usage(error, "an architecture is written like gfx90a");
    if (id != CONSTANT_ARCH &&
        !(number_parse(text, DECIMAL_POINT, &value) && value_is_number(value) && value_to_real(value) > 0))
        return error_usage(error, "%s needs a number above zero", constants[id].name);
    machine->constants[id] = (Constant){value, "--set"};
    return true;
}
