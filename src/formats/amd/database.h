/* The kinds of SQLite database that hold a profile. Each publishes it, or fails. */
#pragma once

#include <countertop/io/sqlite_file.h>

/* The table that each run of a rocpd database has, followed by the run's own suffix. */
#define ROCPD_DISPATCH_TABLE "rocpd_kernel_dispatch"

bool rocpd_read(Database *database, const NameArray *tables, const Input *input, Task *task);
/* rocprof v1's results.db. */
bool kern_table_read(Database *database, const Input *input, Task *task);
