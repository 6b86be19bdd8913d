/* The GPUs whose constants are built in, and the check of a file's description against them. */
#pragma once

#include <countertop/model/machine.h>

/* What differs from one GPU to the next. 0 stands for a figure that is not known. */
typedef struct KnownGpu {
    const char *name;
    const char *arch;
    double cu_count;
    double se_count;
    double xcd_count;
    double sqc_count;
    double waves_per_cu;
    double lds_banks;
    double l2_channels;
    double clock_mhz;
    double hbm_gb_per_s;
    uint16_t chip_ids[4]; /* PCI device ids, which two GPUs may share */
} KnownGpu;

/* NULL past the last. */
const KnownGpu *known_gpu_at(size_t index);
/* Ignores case, and a stepping such as _A1. NULL if there is none. */
const KnownGpu *known_gpu_named(Span name);
/* The whole GPU, unpartitioned. */
Machine known_gpu_machine(const KnownGpu *gpu, StringPool *strings);
