/* rocpd, the database that rocprofv3 writes. */
#pragma once

#include <countertop/io/sqlite_file.h>

/* Each process has a table of this name, followed by the process's own suffix. */
#define ROCPD_DISPATCH_TABLE "rocpd_kernel_dispatch"

/* Publishes the profile, or fails. `tables` has the names of all the database's tables. */
bool rocpd_read(Database *database, const NameArray *tables, const Input *input, Task *task);
