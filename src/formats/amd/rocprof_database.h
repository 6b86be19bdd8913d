/* The database of rocprof v1. Its table KERN has the CSV's columns. --hip-trace puts the kernels in OPS
 * instead, and the other tables have copies, API calls and ranges. */
#pragma once

#include <countertop/io/sqlite_file.h>

bool rocprof_database_recognises(Database *database);
bool rocprof_database_read(Database *database, const Input *input, Task *task);
