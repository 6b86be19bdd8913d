/* roofline.csv of Omniperf and rocprof-compute: measured ceilings, with a row for each device. */
#include "description.h"

#include <countertop/io/format.h>

#include <math.h>

#define DEVICE_TOLERANCE 0.05

/* The device's column comes first. */
#define FIELD_OF(constant) (1 + (constant)-CONSTANT_MEASURED_HBM)

static const WantedField wanted[FIELD_OF(CONSTANT_COUNT)] = {
    {"device", FIELD_TEXT},
    [FIELD_OF(CONSTANT_MEASURED_HBM)] = {"HBMBw"},
    [FIELD_OF(CONSTANT_MEASURED_L2)] = {"L2Bw"},
    [FIELD_OF(CONSTANT_MEASURED_L1)] = {"L1Bw"},
    [FIELD_OF(CONSTANT_MEASURED_LDS)] = {"LDSBw"},
    [FIELD_OF(CONSTANT_MEASURED_VALU_F16)] = {"FP16Flops"},
    [FIELD_OF(CONSTANT_MEASURED_VALU_F32)] = {"FP32Flops"},
    [FIELD_OF(CONSTANT_MEASURED_VALU_F64)] = {"FP64Flops"},
    [FIELD_OF(CONSTANT_MEASURED_MFMA_F6F4)] = {"MFMAF6F4Flops|MFMAF6Flops"},
    [FIELD_OF(CONSTANT_MEASURED_MFMA_F8)] = {"MFMAF8Flops"},
    [FIELD_OF(CONSTANT_MEASURED_MFMA_F16)] = {"MFMAF16Flops"},
    [FIELD_OF(CONSTANT_MEASURED_MFMA_BF16)] = {"MFMABF16Flops"},
    [FIELD_OF(CONSTANT_MEASURED_MFMA_F32)] = {"MFMAF32Flops"},
    [FIELD_OF(CONSTANT_MEASURED_MFMA_F64)] = {"MFMAF64Flops"},
};

static bool is_header(const Fields *fields)
{
    return fields_include(fields, wanted[0].spellings) && fields_include(fields, "HBMBw|L2Bw");
}

static const HeaderTest header_test = {"Bw", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static bool has_figures(const NamedCsv *csv, size_t row)
{
    for (ConstantId id = CONSTANT_MEASURED_HBM; id < CONSTANT_COUNT; id++)
        if (value_is_number(block_get(csv->values[FIELD_OF(id)], row))) return true;
    return false;
}

/* Leaves a notice about the ceiling that lies furthest from the first device's. */
static void compare_devices(const NamedCsv *csv, size_t first_row, const Machine *first, const Input *input)
{
    double widest = DEVICE_TOLERANCE;
    size_t widest_row = 0;
    size_t widest_field = 0;
    for (ConstantId id = CONSTANT_MEASURED_HBM; id < CONSTANT_COUNT; id++) {
        for (size_t row = first_row + 1; row < csv->records->row_count; row++) {
            const Value ratio =
                value_divide(block_get(csv->values[FIELD_OF(id)], row), first->constants[id].value);
            if (!value_is_number(ratio) || fabs(value_to_real(ratio) - 1) <= widest) continue;
            widest = fabs(value_to_real(ratio) - 1);
            widest_row = row;
            widest_field = FIELD_OF(id);
        }
    }
    if (widest_row == 0) return;
    notices_add(input->notices, input->path, origin_line(&csv->origin, widest_row),
                "%s of device %s differs by %.1f %% from that of device %s, whose ceilings are used",
                csv->columns[widest_field]->name, block_get(csv->values[0], widest_row).text, 100 * widest,
                block_get(csv->values[0], first_row).text);
}

static Machine describe(const NamedCsv *csv, const Input *input)
{
    size_t row = 0;
    while (row + 1 < csv->records->row_count && !has_figures(csv, row)) row++;
    Description description = {input};
    for (ConstantId id = CONSTANT_MEASURED_HBM; id < CONSTANT_COUNT; id++)
        description_set(&description, id, block_get(csv->values[FIELD_OF(id)], row));
    compare_devices(csv, row, &description.machine, input);
    return description.machine;
}

static bool read_ceilings(const Input *input, Task *task)
{
    return description_read(&(NamedCsvForm){&header_test, wanted, COUNT_OF(wanted)}, describe, input, task);
}

const Format ceilings_format = {"roofline.csv", recognises, read_ceilings};
