/* The aligned tables that nsys stats prints by default, as the rows that it would have written as CSV. */
#pragma once

#include "nsys_reports.h"

/* The first report of kernels in the text, or else its first report. */
NsysReport nsys_text_report(Span text);
/* Visits the header of each known report, and the rows of those that have kernels. */
bool nsys_text_walk(const Input *input, Task *task, LineVisit visit, void *context);
