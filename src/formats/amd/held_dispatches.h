/* Turns a table in memory, with a row per dispatch and rocprof's names for its columns, into dispatches. */
#pragma once

#include <countertop/io/format.h>

/* `rows` needs a text column of kernel names, and has 64-bit integers wherever rocprof has. */
Table *dispatches_from_table(const Input *input, const Table *rows, Task *task);
