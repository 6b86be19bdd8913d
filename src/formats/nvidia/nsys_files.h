/* The files that nsys stats --output writes, one for each report. Those without kernels are companions. */
#pragma once

#include "nsys_reports.h"

#define NSYS_REMEDY \
    "for the kernels, run nsys stats --report cuda_gpu_trace --format csv --output . FILE.nsys-rep"

extern const NameRule nsys_file_names[];

/* What a message calls a report that has no kernels. */
const char *nsys_report_name(NsysReport report);
