/* roofline.csv of Omniperf and rocprof-compute: measured ceilings, with a row for each device. */
#include "description.h"

#include <countertop/io/format.h>

#include <math.h>

#define DEVICE_TOLERANCE 0.05

static const struct {
    const char *constant;
    const char *spellings;
} ceilings[] = {
    {"measured_hbm", "HBMBw"},
    {"measured_l2", "L2Bw"},
    {"measured_l1", "L1Bw"},
    {"measured_lds", "LDSBw"},
    {"measured_valu_f16", "FP16Flops"},
    {"measured_valu_f32", "FP32Flops"},
    {"measured_valu_f64", "FP64Flops"},
    {"measured_mfma_f6f4", "MFMAF6F4Flops|MFMAF6Flops"},
    {"measured_mfma_f8", "MFMAF8Flops"},
    {"measured_mfma_f16", "MFMAF16Flops"},
    {"measured_mfma_bf16", "MFMABF16Flops"},
    {"measured_mfma_f32", "MFMAF32Flops"},
    {"measured_mfma_f64", "MFMAF64Flops"},
};

/* The fields that are read are the device, and then the ceilings. */
enum { DEVICE, FIRST_CEILING, CEILING_COUNT = COUNT_OF(ceilings) };

static bool is_header(const Fields *fields)
{
    return fields_include(fields, "device") && fields_include(fields, "HBMBw|L2Bw");
}

static const HeaderTest header_test = {"Bw", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static bool has_figures(const NamedCsv *csv, size_t row)
{
    for (size_t i = 0; i < CEILING_COUNT; i++)
        if (value_is_number(block_get(csv->values[FIRST_CEILING + i], row))) return true;
    return false;
}

/* Leaves a notice about the ceiling that lies furthest from the first device's. */
static void compare_devices(const NamedCsv *csv, size_t first_row, const Machine *first, const Input *input)
{
    double widest = DEVICE_TOLERANCE;
    size_t widest_row = 0;
    size_t widest_field = 0;
    for (size_t i = 0; i < CEILING_COUNT; i++) {
        for (size_t row = first_row + 1; row < csv->records->row_count; row++) {
            const Value ratio = value_divide(block_get(csv->values[FIRST_CEILING + i], row),
                                             machine_value(first, ceilings[i].constant));
            if (!value_is_number(ratio) || fabs(value_to_real(ratio) - 1) <= widest) continue;
            widest = fabs(value_to_real(ratio) - 1);
            widest_row = row;
            widest_field = FIRST_CEILING + i;
        }
    }
    if (widest_row == 0) return;
    notices_add(input->notices, input->path, origin_line(&csv->origin, widest_row),
                "%s of device %s differs by %.1f %% from that of device %s, whose ceilings are used",
                csv->columns[widest_field]->name, block_get(csv->values[DEVICE], widest_row).text,
                100 * widest, block_get(csv->values[DEVICE], first_row).text);
}

static Machine describe(const NamedCsv *csv, const Input *input)
{
    size_t row = 0;
    while (row + 1 < csv->records->row_count && !has_figures(csv, row)) row++;
    Description description = {input};
    for (size_t i = 0; i < CEILING_COUNT; i++)
        description_set(&description, ceilings[i].constant, block_get(csv->values[FIRST_CEILING + i], row));
    compare_devices(csv, row, &description.machine, input);
    return description.machine;
}

static bool read_ceilings(const Input *input, Task *task)
{
    WantedField wanted[FIRST_CEILING + CEILING_COUNT] = {[DEVICE] = {"device", FIELD_TEXT}};
    for (size_t i = 0; i < CEILING_COUNT; i++) wanted[FIRST_CEILING + i].spellings = ceilings[i].spellings;
    return description_read(&(NamedCsvForm){&header_test, wanted, COUNT_OF(wanted)}, describe, input, task);
}

static const NameRule file_names[] = {{"roofline", NAME_WHOLE, FILE_MACHINE, ".csv"}, {0}};

const Format ceilings_format = {"roofline.csv", recognises, read_ceilings, .when_alone = DESCRIPTION_ALONE,
                                .file_names = file_names};
