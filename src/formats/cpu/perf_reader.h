/* Reads perf stat's output: tells its lines from the program's own, and one measurement from the next. */
#pragma once

#include <countertop/io/format.h>

#define PERF_BANNER "Performance counter stats for "

/* The header above the counts of -I in text. */
bool perf_is_interval_header(Span line);
bool perf_read(const Input *input, Task *task);
