/* The GPU that a profile was taken on: the constants that formulas name with a $. A plain value. */
#pragma once

#include <countertop/base/error.h>
#include <countertop/base/strings.h>
#include <countertop/base/value.h>

typedef enum ConstantId {
    CONSTANT_ARCH, /* text, such as gfx90a; the rest are numbers above zero */
    CONSTANT_CU_COUNT,
    CONSTANT_SIMD_PER_CU,
    CONSTANT_SE_COUNT,
    CONSTANT_XCD_COUNT,
    CONSTANT_SQC_COUNT,
    CONSTANT_PIPE_COUNT,
    CONSTANT_WAVE_SIZE,
    CONSTANT_WAVES_PER_CU,
    CONSTANT_LDS_BANKS,
    CONSTANT_L2_CHANNELS,
    CONSTANT_CLOCK_MHZ,
    CONSTANT_HBM_GB_PER_S,
    /* The ceilings of roofline.csv, in GB/s and in GFLOP/s. */
    CONSTANT_MEASURED_HBM,
    CONSTANT_MEASURED_L2,
    CONSTANT_MEASURED_L1,
    CONSTANT_MEASURED_LDS,
    CONSTANT_MEASURED_VALU_F16,
    CONSTANT_MEASURED_VALU_F32,
    CONSTANT_MEASURED_VALU_F64,
    CONSTANT_MEASURED_MFMA_F6F4,
    CONSTANT_MEASURED_MFMA_F8,
    CONSTANT_MEASURED_MFMA_F16,
    CONSTANT_MEASURED_MFMA_BF16,
    CONSTANT_MEASURED_MFMA_F32,
    CONSTANT_MEASURED_MFMA_F64,
    CONSTANT_COUNT,
} ConstantId;

typedef struct Constant {
    Value value;        /* missing where nothing gives it */
    const char *source; /* a file's name, "the known MI300X" or "--set" */
    bool doubtful;      /* it contradicts the known GPU, so nothing may be computed from it */
} Constant;

/* A zeroed one describes nothing. Its strings are static or interned. */
typedef struct Machine {
    const char *model; /* such as MI300X; may be NULL */
    Constant constants[CONSTANT_COUNT];
} Machine;

/* The name in lower case, without its $: arch, cu_count, measured_valu_f32. */
const char *constant_name(ConstantId id);
const char *constant_meaning(ConstantId id);
/* Ignores case and a leading $. */
bool constant_find(Span name, ConstantId *id);
/* Fails, and suggests the nearest name. */
bool constant_refuse_unknown(Span name, Error *error);

/* Takes over what `other` has and `machine` lacks. */
void machine_merge(Machine *machine, const Machine *other);
/* Whether they describe the same GPU. Where the descriptions came from does not count, nor what was measured.
 */
bool machine_equals(const Machine *a, const Machine *b);
/* For --set: applies "NAME=VALUE", which settles any doubt about that constant. */
bool machine_set(Machine *machine, StringPool *strings, const char *assignment, Error *error);

/* The known GPUs' names in turn; NULL past the last. */
const char *known_gpu_name(size_t index);
/* For --machine: lays a known GPU's constants over the machine's. Measured ceilings stay. */
bool machine_apply_known(Machine *machine, StringPool *strings, const char *name, Error *error);
