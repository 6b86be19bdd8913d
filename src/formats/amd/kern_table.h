/* rocprof v1's results.db, whose table KERN has the columns of its CSV. */
#pragma once

#include <countertop/io/sqlite_file.h>

/* Publishes the profile, or fails. */
bool kern_table_read(Database *database, const Input *input, Task *task);
