/* What rocprofv3's JSON and its database get alike, where a file lacks a name or has several processes. */
#pragma once

#include <countertop/io/format.h>

/* For a dispatch that the file does not name. Its time was still spent, so it keeps its row. */
Value name_of_kernel_id(StringPool *strings, Value id);
void note_unnamed_kernels(const Input *input);

/* The two hidden columns that say which process a row is from. */
Column process_key_column(void);
Column process_host_column(void);
/* Adds them to a table of one process. `host` may be NULL. */
void table_add_process(Table *table, const char *key, const char *host);
